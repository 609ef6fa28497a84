//! `engine run` and `engine explore`: what they print, and that threads and spilling change none of it.

mod graphs;
mod shortcuts;

use crate::harness::{engine, with_spec};

/// Its 8! states have many best paths, and layers large enough for threads. `padding` makes each state wider.
const SWAPS: &str = r#"
puzzle swaps
param padding = 0
state row: [0..8; 8] = list(0..8)
state ballast: [0..=9223372036854775807; padding] = [1; padding]
move exchange(i in 0..8, j in 0..i) as "{j}{i}" { swap(row[i], row[j]) }
goal row == [1, 2, 3, 4, 5, 6, 7, 0]
"#;
/// The unsigned Stirling numbers of the first kind count permutations by the swaps that they take.
const SWAPS_BY_DEPTH: &str = "states: 40320\ndepth: 7\n0 1\n1 28\n2 322\n3 1960\n4 6769\n5 13132\n6 13068\n7 5040\n";

#[test]
fn a_solution_is_printed_as_labels_drawings_or_json() {
    let run = |flag| {
        engine(&["run", "tiles", flag], "2 2\n0 1\n3 2\n1 2\n3 0\n2 2\n0 1\n2 3\n0 1\n3 2\n2 2\n0 1\n2 3\n0 1\n2 3\n")
    };
    let mut answers = run("--json").json();
    answers.iter_mut().for_each(|answer| assert!(answer.as_object_mut().unwrap().remove("stats").is_some()));
    let json: String = answers.iter().map(|answer| format!("{answer}\n")).collect();
    insta::assert_snapshot!(format!("--path\n{}--show\n{}--json\n{json}", run("--path").ok(), run("--show").ok()));
}

#[test]
fn the_table_and_the_path_are_the_same_for_any_number_of_threads() {
    // Each width has a store of its own.
    for padding in ["--set=padding=0", "--set=padding=1", "--set=padding=2"] {
        let path = |threads| with_spec("run", SWAPS, &["--path", padding, threads], "").ok();
        let alone = path("--threads=1");
        assert!(alone.starts_with("7\n"), "{alone}");
        assert_eq!(path("--threads=5"), alone, "{padding}");
        assert_eq!(with_spec("explore", SWAPS, &[padding, "--threads=2"], "").ok(), SWAPS_BY_DEPTH);
    }
}

#[test]
fn spilling_keeps_the_table_and_the_path_and_leaves_no_files() {
    // About 50 MB of states.
    let spec = r#"
        puzzle doubling
        state x: 0..32749 = 1
        state ballast: [0..=9223372036854775807; 200] = [1; 200]
        move double(carry in 0..=1) as "{carry}" { x = (2 * x + carry) % 32749 }
        goal x % 4000 == 3999 and x > 17000
    "#;
    let folder = tempfile::tempdir().unwrap();
    let run = |command, flags: &[&str]| {
        let always = ["--stats", "--spill-dir", folder.path().to_str().unwrap()];
        let ran = with_spec(command, spec, &[&always, flags].concat(), "");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
        ran
    };
    for (command, flags) in [("explore", &[][..]), ("run", &["--path"])] {
        let (roomy, cramped) = (run(command, flags), run(command, &[flags, &["--max-memory=48M"]].concat()));
        assert!(!roomy.stderr.contains("disk") && cramped.stderr.contains("disk"), "{roomy:?} {cramped:?}");
        assert_eq!(roomy.ok(), cramped.ok());
    }
    let full = run("explore", &["--max-memory=48M", "--max-disk=1M"]);
    assert_eq!((full.stdout.as_str(), full.status), ("stopped\n", 3));
    assert!(full.stderr.contains("the disk limit of 1 MiB") && full.stderr.contains("--max-disk"), "{}", full.stderr);
}
