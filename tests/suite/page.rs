//! What `engine view` writes. How the page behaves in a browser is tested in tests/web.

use crate::harness::{Ran, engine, root};
use serde_json::{Value as Json, json};

fn view(arguments: &[&str], input: impl AsRef<[u8]>) -> (Ran, Option<String>) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("page.html");
    let ran = engine(&[&["view", "-o", file.to_str().unwrap()], arguments].concat(), input);
    (ran, std::fs::read_to_string(file).ok())
}

fn data(page: &str) -> Json {
    let (_, rest) = page.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn a_page_holds_everything_it_needs() {
    let (ran, page) = view(&["hanoi"], "3 3");
    assert_eq!((ran.status, ran.stdout.as_str(), ran.stderr.as_str()), (0, "", ""));
    let page = page.unwrap();
    for outside in [" src=", "stylesheet", "\nimport "] {
        assert!(!page.contains(outside), "{outside}");
    }
    let data = data(&page);
    assert_eq!(data["positions"].as_array().unwrap().len(), 27);
    assert_eq!([&data["solution"], &data["notes"]], [&json!([0, 1, 2, 3, 4, 5, 6, 7]), &json!([])]);
}

#[test]
fn a_spec_cannot_close_the_script() {
    let level = std::fs::read_to_string(root().join("tests/web/hostile.in")).unwrap();
    let page = view(&["tests/web/hostile.puz"], &level).1.unwrap();
    assert_eq!(page.matches("</script>").count(), 2);
    assert!(!page.contains("<!--") && !page.contains("<img") && !page.contains('\x1b'));
    assert_eq!(data(&page)["shapes"][0]["symbol"], level.lines().next().unwrap());
}

#[test]
fn a_large_graph_is_shown_in_part_and_says_so() {
    let counter = "puzzle counter
        state n: 0..40000 = 0
        move grow(by in 1..=2) as \"{by}\" { require 2 * n + by < 40000
          n = 2 * n + by }
        goal n == 39999";
    let spec = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&spec, counter).unwrap();
    let (ran, page) = view(&[spec.path().to_str().unwrap()], "");
    let note = "The graph is too large to show whole. Of its 40,000 states, the page has the 5,016 states around the solution.";
    assert_eq!((ran.stderr.trim_end(), &data(&page.unwrap())["notes"]), (note, &json!([note])));
}

#[test]
fn a_graph_beyond_the_limits_leaves_the_solution_to_show() {
    let level = "7\n2 1 3 4 5 7 6";
    let (ran, page) = view(&["pancake", "--max-states", "500"], level);
    assert!(ran.status == 0 && ran.stderr.starts_with("The graph is too large to build."), "{ran:?}");
    let cost: u64 = engine(&["run", "pancake"], level).ok().trim().parse().unwrap();
    assert_eq!(data(&page.unwrap())["solution"].as_array().unwrap().len() as u64, cost + 1);
    let (ran, page) = view(&["pancake", "--max-states", "2"], level);
    assert_eq!((ran.status, ran.stdout.as_str(), page), (3, "stopped\n", None));
}

#[test]
fn a_page_never_replaces_its_own_input() {
    let level = tempfile::NamedTempFile::new().unwrap();
    let path = level.path().to_str().unwrap();
    std::fs::write(path, "3 3").unwrap();
    assert!(engine(&["view", "hanoi", path, "-o", path], "").refused().contains("would overwrite"));
    assert_eq!(std::fs::read_to_string(path).unwrap(), "3 3");
}

#[test]
fn a_page_states_the_goal_and_says_if_it_cannot_be_reached() {
    let data = data(&view(&["jugs"], "2 3\n2 4").1.unwrap());
    assert!(data["about"].as_str().unwrap().contains("Measure the wanted amount"));
    assert!(data["texts"].as_array().unwrap().contains(&json!("wanted: 3 in any jug")));
    assert_eq!(data["notes"], json!(["This level cannot be solved: no way leads to a goal."]));
}

#[test]
fn a_game_holds_every_case_or_says_why_not() {
    let site = tempfile::tempdir().unwrap();
    let game = |arguments: &[&str], input: &str| {
        view(&[&["--game", "--site", site.path().to_str().unwrap()], arguments].concat(), input)
    };
    assert!(game(&["hanoi"], "3 3").0.stderr.contains("engine/web/build"));
    std::fs::copy(root().join("engine/web/site/game.html"), site.path().join("game.html")).unwrap();
    let pack = data(&game(&["rushhour", "puzzles/rushhour/jams.in", "--set", "red=A"], "").1.unwrap());
    assert_eq!(pack["levels"][1], json!({ "title": "jams 2", "input": 0, "case": 1 }));
    assert_eq!(pack["params"], json!({ "red": "A" }));
    let (levels, jams) = (site.path().join("levels"), root().join("puzzles/rushhour/jams.in"));
    std::fs::create_dir(&levels).unwrap();
    ["a.in", "b.in"].into_iter().for_each(|file| _ = std::fs::copy(&jams, levels.join(file)).unwrap());
    let listed = json!({ "params": { "red": "A" }, "levels": [{ "file": "b.in", "name": "The first?" }] });
    std::fs::write(site.path().join("playground.json"), listed.to_string()).unwrap();
    let pack = data(&game(&["rushhour", levels.to_str().unwrap()], "").1.unwrap());
    assert_eq!((&pack["params"], &pack["levels"][0]["title"]), (&listed["params"], &json!("The first? 1")));
    for (arguments, input, why) in
        [(&["hanoi"][..], "3 x", "<stdin>:1:3"), (&["hanoi", "--without", "carry"], "3 3", "one file")]
    {
        let (ran, page) = game(arguments, input);
        assert!(ran.status == 2 && ran.stderr.contains(why) && page.is_none(), "{ran:?}");
    }
}
