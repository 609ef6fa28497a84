//! What users stored with a release must keep working. `tests/releases` holds each release's specs and snapshots as they
//! were then, and they are never edited.

use crate::harness::{engine, files, root};

/// The last line of `engine test`.
fn tested(release: &str, count: usize) -> String {
    let specs = files(&root().join("tests/releases").join(release), "puz");
    assert_eq!(specs.len(), count);
    let arguments: Vec<&str> = ["test"].into_iter().chain(specs.iter().map(|spec| spec.to_str().unwrap())).collect();
    engine(&arguments, "").ok().lines().last().unwrap().to_owned()
}

#[test]
fn the_specs_and_snapshots_of_the_first_release_still_pass() {
    assert_eq!(tested("1", 22), "51 passed, 0 failed");
}

#[test]
fn the_specs_and_snapshots_of_the_second_release_still_pass() {
    assert_eq!(tested("2", 30), "68 passed, 0 failed");
}

/// Runs on a copy of a checkpoint that another build wrote, within a limit that no search could keep to.
fn from_checkpoint(arguments: &[&str]) -> crate::harness::Ran {
    let copy = tempfile::tempdir().unwrap();
    for file in files(&root().join("tests/releases/checkpoint"), "ckpt") {
        std::fs::copy(&file, copy.path().join(file.file_name().unwrap())).unwrap();
    }
    let level = ["run", "tests/releases/2/tiles.puz", "tests/releases/checkpoint/tiles.in", "--max-states", "1"];
    engine(&[&level, arguments, &["--checkpoint", copy.path().to_str().unwrap()]].concat(), "")
}

#[test]
fn a_checkpoint_keeps_its_answers_and_best_solution_through_an_upgrade() {
    let ran = from_checkpoint(&["--anytime"]);
    assert_eq!((ran.status, ran.stdout.as_str()), (3, "31\n169\n"), "{ran:?}");
    assert!(ran.stderr.contains("the cost of 169 is not proved least"), "{ran:?}");
}
