//! Input that must not be answered.

use crate::harness::engine;

/// `place` is the line and the column.
#[track_caller]
fn refused(puzzle: &str, input: impl AsRef<[u8]>, place: &str, words: &str) {
    let ran = engine(&["run", puzzle], input);
    assert_eq!(ran.stdout, "", "{}", ran.stderr);
    let error = ran.refused();
    assert!([&format!("<stdin>:{place}\n"), words, "in case 1"].iter().all(|part| error.contains(part)), "{error}");
}

#[test]
fn an_empty_or_cut_off_input() {
    refused("log", "", "1:1", "expected a number from 3 to 4096 for `n`, but the input is empty");
    refused("fullboard", "\n\n", "2:1", "expected a case, but the input ends");
    refused("sokoban", "; no level\n", "1:11", "expected a case");
    refused("hanoi", "3", "1:2", "for `pegs`, but the input ends");
    refused("log", "3\nBBB\nEEE\n", "3:4", "expected row 3 of 3 of the grid `board`");
    refused("pancake", "3\n2 1\n", "2:4", "at item 3 of 3");
}

#[test]
fn rows_of_the_wrong_length_or_number() {
    refused("log", "3\nBBB\n00\nEEE\n", "3:3", "expected 3 cells in this row of `board`, found 2");
    refused("log", "3\nBBB\n0000\nEEE\n", "3:4", "expected 3 cells in this row of `board`, found 4");
    refused("crucible", "123\n45\n", "2:3", "expected 3 cells");
    refused("merge", "2\n2\n2 2 2\n", "2:2", "expected 2 cells");
    refused("log", "3\nBBB\n000\nEEE\n000\n", "5:1", "a row too many");
    refused("fullboard", "1 2\n..\n..\n", "3:1", "a row too many");
}

#[test]
fn unknown_symbols_and_numbers_out_of_range() {
    refused("log", "3\nBBB\n0x0\nEEE\n", "3:2", "expected `0`, `1`, `B` or `E` in `board`, found `x`");
    refused("log", "3\nBBB\n000\nEE\u{415}\n", "4:3", "(U+0415)");
    refused("hanoi", "3 1\n", "1:3", "expected a number from 2 to 32 for `pegs`, found `1`");
    refused("hanoi", "-3 3\n", "1:1", "found `-3`");
    refused("hanoi", "3 18446744073709551619\n", "1:3", "from 2 to 32");
    refused("hanoi", "3 3.5\n", "1:3", "found `3.5`");
}

#[test]
fn boards_that_break_the_rules_of_their_puzzle() {
    refused("log", "3\nBB0\nB00\nEEE\n", "3:1", "the B cells must form a line of three");
    refused("sokoban", "######\n#@$.@#\n######\n", "2:5", "exactly one player");
    refused("tiles", "2 2\n1 2\n2 0\n1 2\n3 0\n", "3:1", "each tile must appear once in the start");
}

#[test]
fn binary_data() {
    refused("log", b"3\nBB\xff\n", "2:3", "expected text, found binary data");
    refused("log", b"\x7fELF\x02\x01\x01\0\0\0", "1:8", "expected text, found binary data");
    refused("hanoi", b"3\0 \x003\0\n\0", "1:2", "UTF-16 with a byte order mark");
    refused("sokoban", b"#####\n#@$.#\n#####\n\0", "4:1", "binary data");
}

#[test]
fn ambiguous_forms_are_named() {
    refused("bridge", "2 2\n1,000 5\n", "2:1", "this could be one number or two");
    refused("bridge", "2 2\n1,,5\n", "2:2", "an empty field");
    refused("hanoi", "3\u{2028}3\n", "1:2", "a space or the end of a line");
    refused("crucible", "1 23\n4 5 6\n", "1:3", "some cells of this row");
    refused("crucible", "1 2\n34\n", "2:1", "some rows of `heat` have their cells set apart");
    refused("watersort", "2 2\nAa\n-\n", "2:2", "in both letter cases");
    refused("sokoban", "#####\n\t#@$.#\n#####\n", "2:1", "the same tabs");
    refused("sokoban", "######\n#@2$.#\n######\n", "2:3", "the only run-length mark");
}

#[test]
fn a_damaged_header_is_no_title() {
    refused("jugs", "x 6\n4 9 3\n", "1:1", "expected a number for `n`");
}

#[test]
fn the_cases_before_a_bad_one_are_answered() {
    let ran = engine(&["run", "fullboard"], "1 2\n..\n1 2\n.?\n1 1\n.\n");
    assert_eq!(ran.stdout, "Case 1: 1\n");
    let error = ran.refused();
    assert!(error.contains("<stdin>:4:2") && error.contains("in case 2"), "{error}");
    assert!(engine(&["run", "dungeon"], "1 1 2\nSE\n").refused().contains("the closing line `0 0 0`"));
}
