//! Keeps `docs/builtins.md` equal to the table that the checker and the editor read.

use crate::lang::{BUILTINS, Builtin};

const OPENING: &str = "\
# Built-ins

Every name that a spec can use without declaring it. [language.md](language.md) has the operators and the members.

| In a signature | Stands for |
| --- | --- |
| `T`, `K` | Any one type |
| `many T` | Anything that can be looped over: a list, range, set, region, piece, grid (its values), table (its keys) or text (its letters) |
| `cells`, `region` | A cell, a piece, a region, or a list of them |
| `x in items` | One or more [binders](language.md#binders), each with an optional `where` |
";

const CLOSING: &str = "
This page is made from `engine/lang/check/builtins.rs` by `UPDATE_DOCS=1 cargo test --lib reference`.
";

fn row(builtin: &Builtin) -> String {
    format!("| `{}` | {} |\n", builtin.forms().collect::<Vec<_>>().join("`<br>`"), builtin.doc)
}

fn page() -> String {
    let section = |group: &[Builtin]| {
        let rows: String = group.iter().map(row).collect();
        format!("\n## {}\n\n| Name | Meaning |\n| --- | --- |\n{rows}", group[0].group)
    };
    let sections: String = BUILTINS.chunk_by(|a, b| a.group == b.group).map(section).collect();
    [OPENING, &sections, CLOSING].concat()
}

#[test]
fn the_page_of_builtins_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/builtins.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, page()).unwrap();
    }
    let stored = std::fs::read_to_string(path).unwrap();
    assert!(stored == page(), "docs/builtins.md is stale: run `UPDATE_DOCS=1 cargo test --lib reference`");
}
