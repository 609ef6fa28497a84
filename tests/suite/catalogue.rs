//! The shipped specs, on their examples and levels.

use crate::harness::{engine, engine_in, files, root};
use std::fs;
use std::path::PathBuf;

fn specs() -> Vec<PathBuf> {
    files(&root().join("puzzles"), "puz")
}

fn name(spec: &std::path::Path) -> &str {
    spec.file_stem().unwrap().to_str().unwrap()
}

#[test]
fn every_example_and_snapshot_holds_from_the_binary_alone() {
    let (specs, elsewhere) = (specs(), tempfile::tempdir().unwrap());
    let names: Vec<&str> = specs.iter().map(|spec| name(spec)).collect();
    let ran = engine_in(elsewhere.path(), &[&["test"], &names[..]].concat(), "");
    assert_eq!(ran.status, 0, "{}{}", ran.stdout, ran.stderr);
    for name in names {
        assert!(ran.stdout.contains(&format!("ok      {name}.puz \"")), "{name} has no example");
        assert!(ran.stdout.contains(&format!("ok      {name}/")), "{name} has no level");
    }
}

/// The level's settings as flags, and the output that its snapshot holds.
fn stored(level: &std::path::Path) -> (Vec<String>, String) {
    let snapshot = fs::read_to_string(level.with_extension("snap")).unwrap();
    let after = |prefix: &'static str| snapshot.lines().filter_map(move |line| line.strip_prefix(prefix));
    (
        after("set ").map(|setting| format!("--set={setting}")).collect(),
        after("| ").map(|line| format!("{line}\n")).collect(),
    )
}

#[test]
fn every_back_end_and_algorithm_agrees_or_declines() {
    let algorithms = ["bfs", "iddfs", "dijkstra", "astar", "idastar", "bidirectional"];
    let mut choices: Vec<Vec<&str>> = vec![vec!["--backend", "kernel"], vec!["--backend", "native", "--no-hints"]];
    choices.extend(["interpreter", "native"].map(|backend| vec!["--backend", backend]));
    choices.extend(algorithms.map(|algorithm| vec!["--backend", "native", "--algo", algorithm]));
    let mut answered = vec![0; choices.len()];
    for spec in specs() {
        for level in files(&spec.with_extension(""), "in") {
            let (settings, expected) = stored(&level);
            let mut given = vec![name(&spec), level.to_str().unwrap()];
            given.extend(settings.iter().map(String::as_str));
            for (choice, count) in choices.iter().zip(&mut answered) {
                let ran = engine(&[&["run", "--json"], &given[..], choice].concat(), "");
                if ["cannot give the exact answer", "no kernel has", "a game", "seeks a value"]
                    .iter()
                    .any(|why| ran.stderr.contains(why))
                {
                    ran.refused();
                    continue;
                }
                let (mut outputs, mut paths) = (String::new(), String::new());
                for case in ran.json() {
                    let labels = case["moves"].as_array().map(|all| all.iter().map(|label| label.as_str().unwrap()));
                    outputs += &format!("{}\n", case["output"].as_str().unwrap());
                    paths +=
                        &format!("{}\n", labels.map_or("-".to_owned(), |labels| labels.collect::<Vec<_>>().join(" ")));
                }
                assert_eq!(outputs, expected, "{given:?} {choice:?}");
                let verified = engine(&[&["verify"], &given[..], &["-"]].concat(), paths);
                assert!(verified.status == 0 || verified.stderr.contains("has `roll`"), "{verified:?}");
                *count += 1;
            }
        }
    }
    assert!(!answered.contains(&0), "{choices:?} answered {answered:?}");
}

#[test]
fn the_list_and_the_manual_name_every_puzzle() {
    let (listing, page) = (engine(&["list"], "").ok(), fs::read_to_string(root().join("docs/catalogue.md")).unwrap());
    assert_eq!(listing.lines().count(), specs().len());
    for (spec, line) in specs().iter().zip(listing.lines()) {
        let (listed, summary) = line.split_once(' ').unwrap();
        assert_eq!(listed, name(spec));
        assert!(summary.trim().ends_with('.'), "{listed} does not open with a sentence");
        assert!(page.contains(&format!("(../puzzles/{listed}.puz)")), "docs/catalogue.md lacks {listed}");
    }
}

#[test]
fn the_specs_stay_short() {
    let is_code = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with("//");
    let length = |spec: &PathBuf| {
        let text = fs::read_to_string(spec).unwrap();
        text.lines().take_while(|line| !line.starts_with("about ")).filter(is_code).count()
    };
    let mut lengths: Vec<usize> = specs().iter().map(length).collect();
    lengths.sort_unstable();
    assert!(
        lengths[lengths.len() / 2] <= 30 && lengths[lengths.len() - 2] <= 85 && lengths[lengths.len() - 1] <= 110,
        "{lengths:?}"
    );
}
