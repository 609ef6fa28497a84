//! The shipped specs.

use crate::harness::engine;

#[test]
fn a_shipped_puzzle_runs_by_name() {
    assert_eq!(engine(&["run", "hanoi"], "3 3\n").ok(), "7\n");
}
