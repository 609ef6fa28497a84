//! What users stored with a release must keep working. `tests/releases` holds each release's specs and snapshots as they
//! were then, and they are never edited.

use crate::harness::{engine, files, root};

#[test]
fn the_specs_and_snapshots_of_the_first_release_still_pass() {
    let specs = files(&root().join("tests/releases/1"), "puz");
    assert_eq!(specs.len(), 22);
    let arguments: Vec<&str> = ["test"].into_iter().chain(specs.iter().map(|spec| spec.to_str().unwrap())).collect();
    let report = engine(&arguments, "").ok();
    assert_eq!(report.lines().last(), Some("51 passed, 0 failed"));
}
