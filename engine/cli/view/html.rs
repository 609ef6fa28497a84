//! Joins the page's HTML, style, script and data into one file.

use serde_json::Value as Json;

const TEMPLATE: &str = include_str!("../../web/page/index.html");
const STYLE: &str = include_str!("../../web/page/style.css");

/// Each after those that it imports. They become one module, so no two may declare the same name, and none may import
/// a package.
const MODULES: &[&str] = &[
    include_str!("../../web/page/dom.js"),
    include_str!("../../web/page/storage.js"),
    include_str!("../../web/page/theme.js"),
    include_str!("../../web/page/level.js"),
    include_str!("../../web/page/moves.js"),
    include_str!("../../web/page/table.js"),
    include_str!("../../web/page/game.js"),
    include_str!("../../web/page/graph.js"),
    include_str!("../../web/page/outline.js"),
    include_str!("../../web/page/motion.js"),
    include_str!("../../web/page/looks.js"),
    include_str!("../../web/page/sprites.js"),
    include_str!("../../web/page/camera.js"),
    include_str!("../../web/page/board.js"),
    include_str!("../../web/page/layout.js"),
    include_str!("../../web/page/gestures.js"),
    include_str!("../../web/page/map.js"),
    include_str!("../../web/page/chart.js"),
    include_str!("../../web/page/explorer.js"),
    include_str!("../../web/page/intent.js"),
    include_str!("../../web/page/steering.js"),
    include_str!("../../web/page/panel.js"),
    include_str!("../../web/page/player.js"),
    include_str!("../../web/page/keys.js"),
    include_str!("../../web/page/main.js"),
];

pub fn page(data: &Json) -> String {
    let code = MODULES.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
    let script = code.collect::<Vec<_>>().join("\n");
    let page = TEMPLATE
        .replacen(r#"<link rel="stylesheet" href="style.css">"#, &format!("<style>\n{STYLE}</style>"), 1)
        .replacen(r#" src="main.js">"#, &format!(">\n{script}\n"), 1);
    with_data(&page, data)
}

/// The data goes in last, so that nothing in it is taken for a part of the page.
pub fn with_data(page: &str, data: &Json) -> String {
    // In JSON a `<` stands only in a string, where this means the same and cannot close the element.
    let data = data.to_string().replace('<', "\\u003c");
    page.replacen(r#"type="application/json">null"#, &format!(r#"type="application/json">{data}"#), 1)
}
