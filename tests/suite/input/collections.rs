//! Levels that stand among titles and comments.

use crate::harness::{engine, root};
use puz::{Options, Spec};

#[test]
fn titles_and_comments_part_the_levels() {
    let collection =
        b"Collection #7, by Ren\xe9\n\n; 1\n'First'\n#####\n#@$.#\n#####\nTitle: Level #1\nAuthor: Me\n \n\
        ; 2 ###\n  ####\n###  ##\n#@ $ .#\n#######\nComment:\nsee #3\n\n\
        --####\n###--#\n#.$_@#\n######\n; run lengths\n7#|#@2-$.#|7#\n\n5#\n#@$.#\n5#\n";
    assert_eq!(engine(&["run", "sokoban"], collection).ok(), "1\n3\n2\n3\n1\n");
}

/// The top of this level would pass as a level of its own.
const ROOMS: &str = "#####\n#@$.#\n#####\n#####\n# * #\n#####\n";

#[test]
fn a_damaged_row_never_splits_a_level() {
    let spec =
        Spec::parse("sokoban.puz", &std::fs::read_to_string(root().join("puzzles/sokoban.puz")).unwrap()).unwrap();
    let first_error = |text: &str| spec.cases(text.as_bytes(), &Options::new()).next().unwrap().err();
    assert!(first_error(ROOMS).is_none());
    for (at, _) in ROOMS.match_indices(|c| c != '\n') {
        for slip in ["x", "?", ";", "é", "\t"] {
            let (before, after) = (&ROOMS[..at], &ROOMS[at + 1..]);
            let damaged = format!("{before}{slip}{after}");
            let only_trails = ["\t", ";"].contains(&slip) && after.starts_with('\n');
            assert!(first_error(&damaged).is_some() || only_trails, "{damaged}");
        }
        for cut in [at, at + 1] {
            let remarked = format!("{} see here {}", &ROOMS[..cut], &ROOMS[cut..]);
            assert!(first_error(&remarked).is_some(), "{remarked}");
        }
    }
}

#[test]
fn a_damaged_level_on_one_line_is_no_title() {
    for level in ["5#|#@$. see here #|5#", "first 5#|#@$.#|5#", "5#|#@$.#|5# last"] {
        let error = engine(&["run", "sokoban"], format!("Level #1 | easy\n{level}\n\n5#|#@$.#|5#\n")).refused();
        assert!(error.contains("<stdin>:2:"), "{error}");
    }
}
