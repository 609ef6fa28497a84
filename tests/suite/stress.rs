//! `engine stress`, on the programs of `tests/programs`.
#![cfg(unix)]

use crate::harness::{ENGINE, Ran, engine, engine_in, root, with_spec};
use serde_json::Value as Json;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

/// Every faulty program is right on its sample.
const LOG: &str = "5\nBBB00\n00000\n00000\n00000\n00EEE\n";
const FULLBOARD: &str = "2 3\n...\n...\n";

static CONTESTANT: LazyLock<String> = LazyLock::new(|| {
    let (source, built) =
        (root().join("tests/programs/contestant.rs"), format!("{}/contestant", env!("CARGO_TARGET_TMPDIR")));
    let status = Command::new("rustc")
        .args(["--edition=2024", "-Copt-level=1", "-Dwarnings", "-o", &built])
        .arg(source)
        .status();
    assert!(status.unwrap().success());
    built
});

fn stress_in(folder: &Path, puzzle: &str, mistake: &str, flags: &[&str]) -> Ran {
    let patience: &[&str] = if flags.contains(&"--timeout") { &[] } else { &["--timeout", "5m"] };
    let arguments = [&["stress", puzzle, "-", "--seed", "1"], flags, patience, &["--", &CONTESTANT, puzzle, mistake]];
    engine_in(folder, &arguments.concat(), if puzzle == "log" { LOG } else { FULLBOARD })
}

fn stress(puzzle: &str, mistake: &str, flags: &[&str]) -> Ran {
    stress_in(root(), puzzle, mistake, flags)
}

#[track_caller]
fn failure(ran: Ran, status: &str) -> Json {
    assert_eq!(ran.status, 1, "{ran:?}");
    let report: Json = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(report["status"], status, "{report}");
    report
}

/// The shrunk input, which must be a true counterexample with no more cells than this.
#[track_caller]
fn caught(puzzle: &str, mistake: &str, most_cells: usize) -> String {
    let report = failure(stress(puzzle, mistake, &["--json"]), "wrong");
    let input = report["input"].as_str().unwrap();
    assert!((2..=1000).contains(&report["inputs"].as_u64().unwrap()), "{report}");
    assert_eq!(report["expected"], engine(&["run", puzzle, "--strict"], input).ok());
    let words = |key: &str| report[key].as_str().unwrap().split_whitespace().collect::<Vec<_>>();
    assert_ne!(words("expected"), words("output"));
    let cells: usize = input.lines().skip(1).filter(|line| !line.contains(' ')).map(str::len).sum();
    assert!(cells <= most_cells, "{input}");
    input.to_owned()
}

#[test]
fn a_turn_that_ignores_the_corners_is_caught() {
    assert_eq!(caught("log", "corners", 25).matches('1').count(), 1);
}

#[test]
fn a_visited_set_that_ignores_orientation_is_caught() {
    assert!(!caught("log", "orientation", 16).contains('1'));
}

#[test]
fn minus_one_for_zero_is_caught() {
    caught("log", "minus-one", 16);
}

#[test]
fn a_ball_that_may_stop_early_is_caught() {
    caught("fullboard", "stops-early", 12);
}

#[test]
fn the_board_with_one_open_cell_is_caught() {
    assert_eq!(caught("fullboard", "one-cell", 1), "1 1\n.\n");
}

#[test]
fn state_left_from_the_case_before_is_caught() {
    assert_eq!(caught("fullboard", "left-over", 3).lines().filter(|line| line.contains(' ')).count(), 2);
}

#[test]
fn a_right_program_passes_on_inputs_of_every_kind() {
    let report = &stress("log", "", &["--json"]).json()[0];
    assert_eq!((&report["status"], &report["inputs"]), (&"passed".into(), &1000.into()));
    assert!(report["solvable"].as_u64() > Some(300) && report["unsolvable"].as_u64() > Some(100), "{report}");
    let summary = stress("fullboard", "", &["--tries", "300", "--max-size", "40"]).ok();
    for part in ["no difference found\ntried 300 inputs with", "at no cost", "unsolvable", "at an end of its range"] {
        assert!(summary.contains(part), "{summary}");
    }
}

#[test]
fn a_seed_repeats_a_run_on_any_number_of_threads() {
    let [alone, together] = ["1", "5"].map(|threads| stress("log", "corners", &["--threads", threads]).stdout);
    assert_eq!(alone, together);
    for part in ["wrong answer\n\ninput:\n", "the spec prints:\n", "the command prints:\n", "the spec's solution:\n"] {
        assert!(alone.contains(part), "{alone}");
    }
}

#[test]
fn a_crash_is_shrunk_to_the_least_board_that_causes_it() {
    let ran = stress("log", "small-array", &[]);
    assert_eq!(ran.status, 1);
    assert!(ran.stdout.starts_with("crash: exit status 101\n\ninput:\n7\n"), "{}", ran.stdout);
    assert!(ran.stdout.contains("the board does not fit"), "{}", ran.stdout);
}

/// Runs a program that starts a child, and checks that no such child lives on.
fn with_a_child(mistake: &str, flags: &[&str]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let ran = stress_in(folder.path(), "log", mistake, flags);
    let held = std::fs::File::open(folder.path().join("held")).unwrap();
    let pause = || std::thread::sleep(std::time::Duration::from_millis(50));
    assert!((0..600).any(|_| held.try_lock().inspect_err(|_| pause()).is_ok()), "a child is still running");
    ran
}

#[test]
fn a_program_that_hangs_is_ended_with_its_children() {
    failure(with_a_child("hangs", &["--json", "--timeout", "300ms"]), "timeout");
}

#[test]
fn a_program_that_floods_is_ended_with_its_children() {
    let ran = with_a_child("floods", &[]);
    assert!(ran.status == 1 && ran.stdout.starts_with("too much output"), "{ran:?}");
    assert!(ran.stdout.len() < 3000 && !ran.stdout.contains('\x1b'));
}

#[test]
fn a_child_that_is_left_behind_is_ended_and_not_waited_for() {
    with_a_child("leaves", &["--tries", "5"]).ok();
}

#[test]
fn the_command_is_given_to_no_shell() {
    let error = engine(&["stress", "log", "-", "--", "echo 5"], LOG).refused();
    assert!(error.contains("cannot run `echo 5`") && error.contains("no shell"), "{error}");
}

#[test]
fn a_bad_sample_is_refused_and_a_hard_one_is_stopped() {
    assert!(engine(&["stress", "log", "-", "--", "true"], "3\nBBB\n000\nEE0\n").refused().contains("line of three"));
    let ran = engine(&["stress", "hanoi", "-", "--max-states", "50", "--", "true"], "9 3\n");
    assert!(ran.status == 3 && ran.stderr.contains("--max-states"), "{ran:?}");
}

#[test]
fn a_spec_with_few_inputs_ends_early_and_its_own_fault_is_not_the_programs() {
    let spec = "puzzle count\ninput { n: 0..=5 }\nstate x: 0..=3 = n\nmove down as \"d\" {\nrequire x > 0\nx -= 1\n}\ngoal x == 0\n";
    let ran = with_spec("stress", spec, &["-", "--timeout", "5m", "--", ENGINE, "run", "spec.puz"], "2\n");
    assert!(ran.stderr.contains("`x` cannot be") && ran.stderr.contains("no further input"), "{ran:?}");
    let summary = ran.ok();
    assert!(summary.contains("tried 4 inputs") && summary.contains("2 inputs left out"), "{summary}");
}
