//! The peak that the system saw, against the cap.

use super::{COUNTER, ENDLESS, Saved, WALK, assert_stopped};
use crate::harness::{ENGINE, Ran, root};

const CAP: u64 = 40 << 20;

#[track_caller]
fn within_cap(saved: &Saved, command: &str, arguments: &[&str], input: &str) -> Ran {
    let mut running = saved.start(command, &[&["--max-memory", &CAP.to_string()], arguments].concat(), input);
    running.close_input();
    let mut peak = 0;
    while let Some(so_far) = running.peak_memory() {
        peak = so_far;
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    assert!((1..=CAP).contains(&peak), "{command} {arguments:?} took {peak} bytes");
    running.wait()
}

#[test]
fn every_kind_of_search_stays_under_the_cap() {
    let walk = Saved::new(WALK);
    for algorithm in ["bfs", "iddfs", "astar", "bidirectional"] {
        // Deepening forgets states in place of stopping.
        let (states, cause) = match algorithm {
            "iddfs" => ("300000", "the limit of 300,000 states"),
            _ => ("100000000", "the memory limit of 40 MiB"),
        };
        let arguments = ["--algo", algorithm, "--trust-hints", "--max-disk", "0", "--max-states", states];
        assert_stopped(&within_cap(&walk, "run", &arguments, ENDLESS), cause);
    }
}

#[test]
fn every_command_stays_under_the_cap() {
    let walk = Saved::new(WALK);
    for command in ["explore", "analyze", "graph"] {
        assert_stopped(&within_cap(&walk, command, &["--max-disk", "0"], ENDLESS), "the memory limit of 40 MiB");
    }
}

#[test]
fn a_search_on_disk_stays_under_both_caps_and_leaves_no_file() {
    let walk = Saved::new(WALK);
    let arguments = ["--max-disk", "1M", "--spill-dir", walk.folder.path().to_str().unwrap()];
    let ran = within_cap(&walk, "explore", &arguments, ENDLESS);
    assert!(ran.status == 3 && ran.stderr.contains("the disk limit of 1 MiB"), "{ran:?}");
    assert_eq!(std::fs::read_dir(&walk.folder).unwrap().count(), 1);
}

#[test]
fn general_code_for_long_rules_stays_under_the_cap() {
    let test = |at: usize| format!("if x % 7 == {} and (x > {at} or y) {{ y = not y }}\n", at % 7);
    let spec = |tests: usize| {
        let body = String::from_iter((0..tests).map(test));
        format!("puzzle long\nstate x: 0..=9 = 0\nstate y = false\nmove go {{\n{body}x += 1\n}}\ngoal x == 9\n")
    };
    for tests in [100, 1000] {
        let flags = ["--backend", "native", "--disable", "specialize"];
        assert_eq!(within_cap(&Saved::new(&spec(tests)), "run", &flags, "").ok(), "9\n");
    }
}

#[test]
fn large_values_stay_under_the_cap() {
    for value in
        ["[0; 60000000]", "[[x; 1000] for x in 0..60000]", "{x * x for x in 0..60000000}", "subsets(0..21, 0..=21)"]
    {
        let spec =
            format!("puzzle large\nlet all = {value}\nstate x = false\nmove go {{ x = count(all) > 0 }}\ngoal x\n");
        assert_stopped(&within_cap(&Saved::new(&spec), "run", &[], ""), "the memory limit");
    }
}

#[test]
fn compiling_stays_under_the_cap() {
    let pegs = Saved::new(&std::fs::read_to_string(root().join("puzzles/pegs.puz")).unwrap());
    let board = format!("64 64\n{}", format!("{}\n", "ooo.".repeat(16)).repeat(64));
    let ran = within_cap(&pegs, "run", &["--backend", "native", "--no-hints", "--max-states", "10"], &board);
    assert_stopped(&ran, "the limit of 10 states");
}

#[test]
fn long_results_and_files_of_moves_stay_under_the_cap() {
    let counter = Saved::new(COUNTER);
    let ran = within_cap(&counter, "explore", &["--json"], "1000000\n");
    assert!(ran.status == 3 && ran.stdout.contains("max-memory"), "{ran:?}");
    let moves = counter.file("moves", &"+ ".repeat(10_000_000));
    let error = within_cap(&counter, "verify", &["-", &moves], "1\n").refused();
    assert!(error.contains("too large for the memory limit of 40 MiB"), "{error}");
}

#[test]
fn the_default_cap_heeds_a_limit_on_address_space() {
    let (walk, mut shell) = (Saved::new(WALK), std::process::Command::new("sh"));
    let script = r#"ulimit -v 330000; echo 1000000 | "$0" analyze "$1" --threads 1"#;
    let ended = shell.args(["-c", script, ENGINE, &walk.spec]).output().unwrap();
    let report = String::from_utf8_lossy(&ended.stderr);
    assert!(ended.status.code() == Some(3) && report.contains("stopped by the memory limit"), "{report}");
}

#[test]
fn batches_of_wide_states_stay_under_the_cap() {
    let lights = Saved::new(&std::fs::read_to_string(root().join("puzzles/lightsout.puz")).unwrap());
    let board = format!("48 48\n{}", format!("{}\n", "011".repeat(16)).repeat(48));
    for algorithm in ["bfs", "astar"] {
        let arguments = ["--algo", algorithm, "--threads", "4", "--max-disk", "0"];
        assert_stopped(&within_cap(&lights, "run", &arguments, &board), "the memory limit");
    }
}

#[test]
fn a_large_sample_is_stopped_by_the_limits_and_not_blamed() {
    let maze = Saved::new(
        "puzzle maze\ninput { board: grid of { open '.', wall '#' } }\npiece at = first(board.open)\n\
         move go(d in orthogonal) {\n at += d\n require at in board.open }\ngoal at == last(board.open)",
    );
    let sample = maze.file("large.in", &format!("{}\n", ".".repeat(1500)).repeat(1500));
    for (command, more) in [("generate", &[][..]), ("stress", &["--", "true"])] {
        let ran = within_cap(&maze, command, &[&[sample.as_str(), "--tries", "5"], more].concat(), "");
        assert!(ran.status == 3 && ran.stderr.contains("stopped by --max-memory"), "{ran:?}");
    }
    let ran = maze.start("generate", &[&sample, "--timeout", "5ms"], "").finish();
    assert!(ran.status == 3 && ran.stderr.contains("stopped by --timeout"), "{ran:?}");
}
