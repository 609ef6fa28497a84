//! The notations of other people's level files and solutions.

use crate::harness::{engine, with_spec};

fn run(puzzle: &str, input: &str) -> String {
    engine(&["run", puzzle], input).ok()
}

#[track_caller]
fn refused(puzzle: &str, input: &str, words: &str) {
    let error = engine(&["run", puzzle], input).refused();
    assert!(error.contains(words), "{error}");
}

const CORRIDOR: &str = "######\n#@ $.#\n######\n";

#[test]
fn the_sok_format() {
    assert_eq!(run("sokoban", &format!("::::\n:: as in 5#|#@$.#|5# ::\n\nYard\n\n{CORRIDOR}")), "2\n");
    assert_eq!(
        run("sokoban", "#######\n#p b.B#\n#######\n\n######\n#Pb  #\n# b .#\n#    #\n######\n"),
        run("sokoban", "#######\n#@ $.*#\n#######\n\n######\n#+$  #\n# $ .#\n#    #\n######\n")
    );
    assert_eq!(run("sokoban", "9#|#@2(2(-))$.#|9#\n\n2(5#|)#@$.#|5#\n"), "5\n1\n");
    assert_eq!(run("sokoban", "#####\n# @ #\n## ##\n * *\n## ####\n#  $ .#\n#######\n"), "6\n");
    assert_eq!(run("sokoban", " ****\n#@ $.#\n ****\n"), "2\n");
    assert_eq!(run("sokoban", &format!("{CORRIDOR}-\n######\n\n####\n-\n{CORRIDOR}")), "2\n2\n");
    refused("sokoban", "6#|#@2(-$.#|6#\n", "a `)` to close this");
    refused("sokoban", "6#|#@99999(99999())$.#|6#\n", "a symbol in the brackets");
    refused("sokoban", "6#|#@99999(99999(9999-))$.#|6#\n", "more than 67108864 cells");
}

#[test]
fn a_rule_between_two_levels_is_no_row() {
    for rule in ["-", "------", "* * *", "......"] {
        assert_eq!(run("sokoban", &format!("{rule}\n{CORRIDOR}{rule}\n{CORRIDOR}{rule}\n")), "2\n2\n", "{rule}");
    }
}

#[test]
fn an_xml_collection_is_named() {
    let levels = "<Levels>\n<Level Id=\"1\">\n<L>#####</L>\n<L>#@$.#</L>\n<L>#####</L>\n</Level>\n</Levels>\n";
    for puzzle in ["sokoban", "log", "rushhour"] {
        refused(puzzle, &format!("<?xml version=\"1.0\"?>\n{levels}"), "this input is XML");
        refused(puzzle, levels, "this input is XML");
    }
}

#[test]
fn solutions_as_players_write_them() {
    let level = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&level, "########\n#@  $ .#\n########\n").unwrap();
    let verify = |moves: &str| engine(&["verify", "sokoban", level.path().to_str().unwrap(), "-"], moves);
    for moves in ["rrRR", "2r2R", "rr 2R", "2(r)RR", "r r R R"] {
        assert_eq!(verify(moves).ok(), "case 1: valid, 4 moves, cost 4\n", "{moves}");
    }
    for (moves, reason) in
        [("3r2R", "move 3, `r`,"), ("rrR2", "a symbol after it"), ("99999999999999999999l", "move 1")]
    {
        let ran = verify(moves);
        assert!(ran.status == 1 && ran.stderr.contains(reason), "{ran:?}");
    }
}

const JAM: &str = "..B.....B...AAB...........CCC.......";

#[test]
fn rush_hour_boards() {
    let rows: String = JAM.as_bytes().chunks(6).map(|row| format!("{}\n", str::from_utf8(row).unwrap())).collect();
    let database = engine(&["run", "rushhour"], format!("03 {} 32\n{JAM},7\n", JAM.replace('.', "o")));
    assert_eq!(database.stderr.matches("the numbers beside each board are skipped").count(), 1);
    assert_eq!(database.ok(), "3\n3\n");
    assert_eq!(run("rushhour", &format!("{rows}\n{JAM}\n{rows}")), "3\n3\n3\n");
    assert_eq!(run("rushhour", &JAM.replace('A', "X")), "3\n");
    assert_eq!(engine(&["run", "rushhour", "--set", "red=C"], JAM).ok(), "1\n");
}

#[test]
fn a_red_car_that_may_be_the_wrong_one_gets_a_note() {
    let board = JAM.replace('A', "X").replace('C', "A");
    let ran = engine(&["run", "rushhour"], &board);
    assert!(ran.stderr.starts_with("note: this is solved for A") && ran.stdout == "1\n", "{ran:?}");
    let ran = engine(&["run", "rushhour", "--set", "red=X"], &board);
    assert_eq!((&*ran.stdout, &*ran.stderr), ("3\n", ""));
}

#[test]
fn a_board_in_one_letter_case_is_refused_where_that_hides_a_difference() {
    assert_eq!(run("rushhour", &JAM.to_lowercase()), "3\n");
    refused("rushhour", &JAM.replace('B', "O").to_lowercase(), "this could be `o` or `O`");
    refused("rushhour", &JAM.replace('B', "X").to_lowercase(), "this could be `x` or `X`");
}

#[test]
fn grids_and_lists_of_numbers() {
    for start in [
        "4 1 3 0 2 5 7 8 6",
        "413025786",
        "413\n025\n786",
        "[4, 1, 3, 0, 2, 5, 7, 8, 6]",
        "((4, 1, 3), (0, 2, 5), (7, 8, 6))",
        "[\n  [4,1,3],\n  [0,2,5],\n  [7,8,6]\n]",
        "[[4 1 3]\n [0 2 5]\n [7 8 6]]",
        "[4, 1, 3]\n[0, 2, 5]\n[7, 8, 6]",
    ] {
        let input = format!("3 3\n{start}\n1 2 3\n4 5 6\n7 8 0\n");
        assert_eq!(run("tiles", &input), "5\n", "{start}");
        assert!(engine(&["run", "tiles", "--strict"], input).refused().contains("exact layout"), "{start}");
    }
    assert_eq!(run("pancake", "3\n[2, 3, 1]\n"), "2\n");
    refused("tiles", "2 3\n[[1, 2], [3, 4], [5, 0]]\n", "expected 3 cells in this row of `first`, found 2");
    refused("tiles", "2 2\n[1, 2, 3, 0, 4]\n", "`]` at the end of `first`");
    refused("tiles", "2 2\n1 2 3 3\n", "<stdin>:2:7");
    refused("merge", "4\n1024\n2 2 2 2\n", "4 digits with no blanks");
}

#[test]
fn cube_scrambles() {
    let same = "D U'\nL R' x\n(R U) (U' R')\nU2' U2\nx U x' F'\ny R y' B'\nz U z' L'\nRw r'\n";
    assert_eq!(run("cube2", same), "0\n".repeat(8));
    assert_eq!(run("cube3", same), format!("2\n2\n{}", "0\n".repeat(6)));
    assert_eq!(run("cube3", "r x' L'\nd y U'\nf z' B'\nr u\n"), "0\n0\n0\n2\n");
    // The solution is for the cube as it is held at the end.
    assert_eq!(engine(&["run", "cube3", "--path"], "R y\n").ok(), "1\nF'\n");
    let wide = engine(&["run", "cube2"], "r u\n");
    assert!(wide.stdout == "0\n" && wide.stderr.contains("wide turn"), "{wide:?}");
    for scramble in ["[R, U]", "(R U)'", "(R U", "R U)", "R3"] {
        refused("cube2", scramble, "expected");
    }
    let joined = "(RUR'U')6\n((R U)2 F)2 F'U'R'U'R'F'(U'R')2\nRw2r2\n";
    assert_eq!([run("cube2", joined), run("cube3", joined)], ["0\n0\n0\n"; 2]);
    assert_eq!(run("cube3", "M R' L x\nE U' D y\nS F B' z'\nM2 M' M'\nM' U S2\n"), "0\n0\n0\n0\n5\n");
}

#[test]
fn cube_facelets() {
    // The facelets that are drawn after a scramble have the scramble's solution.
    let shown = engine(&["run", "cube3", "--show"], "F D' R2 B\n").ok();
    let net: Vec<&str> = shown.lines().skip_while(|line| *line != "start").skip(1).take(9).collect();
    let face = |(row, column): (usize, usize)| (0..3).map(|at| &net[row + at][column..column + 3]).collect::<String>();
    let faces = [(0, 3), (3, 6), (3, 3), (6, 3), (3, 0), (3, 9)].map(face);
    for facelets in [faces.concat(), faces.join(" "), faces.concat().to_lowercase()] {
        assert_eq!(engine(&["run", "cube3", "--path"], &facelets).ok(), "4\nB' R2 D F'\n");
    }
    let solved = "URFDLB".chars().map(|face| face.to_string().repeat(9)).collect::<String>();
    let with = |changes: &[(usize, &str)]| {
        let mut facelets = solved.clone();
        changes.iter().for_each(|&(at, colour)| facelets.replace_range(at..=at, colour));
        facelets
    };
    assert_eq!(run("cube3", &with(&[(7, "F"), (19, "U")])), "-1\n");
    refused("cube3", &solved[1..], "these are 53");
    refused("cube3", &with(&[(4, "R"), (13, "U")]), "the centres must be");
    refused("cube3", &with(&[(19, "D")]), "no piece has the facelets UD, which stand at UF");
    refused("cube3", &with(&[(19, "R")]), "one piece twice");
}

#[test]
fn connect_four_by_the_columns_played() {
    for position in ["7 6\n44553\n", "7 6 4 4 5 5 3", "7 6\n4, 4\n5, 5\n3\n", "11 4\n9 9 10 10 8\n"] {
        assert_eq!(run("connect", position), "first\n");
    }
    assert_eq!(run("connect", "7 6\n12121232\n"), "second\n");
    refused("connect", "7 6\n448\n", "there is no column 8");
    refused("connect", "11 4\n4455\n", "there is no column 4455");
    refused("connect", "4 2\n111\n", "move 3 before the start, `1`, is not legal");
    refused("connect", "7 6\n12121212\n", "move 8 before the start");
}

#[test]
fn a_word_in_the_other_case_gets_a_note() {
    let spec =
        "puzzle p\ninput { turn: \"R\" | \"U\" }\nstate n = false\nmove go { n = true }\ngoal n\noutput \"{turn}\"";
    let ran = with_spec("run", spec, &[], "r\n");
    assert!(ran.stdout == "R\n" && ran.stderr.contains("`r` was read as `R`"), "{ran:?}");
}

#[test]
fn comments_stand_between_cases_and_not_in_them() {
    assert_eq!(run("fullboard", "; Level 1\n1 2\n..\n\n; Level 2\n; easy\n1 1\n.\n; end\n"), "Case 1: 1\nCase 2: 0\n");
    assert_eq!(run("crucible", "; Level 1\n\n12\n34\n; end\n"), "6\n");
    refused("fullboard", "2 2\n..\n; Level 2\n..\n", "this comment stands inside a case");
}

#[test]
fn a_comma_that_a_word_takes_is_pointed_at() {
    let spec =
        "puzzle p\ninput { to: [word; line] }\nstate at: ['AA', 'DD'] = 'AA'\nmove go(w in to) { at = w }\ngoal false";
    let error = with_spec("run", spec, &[], "DD, AA\n").refused();
    assert!(error.contains("`DD,`, with the mark at its end") && error.contains("<stdin>:1:1"), "{error}");
}

#[test]
fn limits_are_reported_as_what_they_are() {
    let people = |capacity: usize| format!("24 {capacity}\n{}\n", "1 ".repeat(24));
    refused("bridge", &people(24), "24 people have too many parties of up to 24");
    let chain = |links: usize| {
        let arms: String = (1..links).map(|n| format!(" else if n == {n} {{ n += 1 }}")).collect();
        let values: String = (0..links).map(|n| format!("if n == {n} then {n} else ")).collect();
        format!("puzzle p\nstate n: 0..=999 = 0\nmove on {{\nif n == 0 {{ n = 1 }}{arms}\n}}\nmaximize {values}0\n")
    };
    assert_eq!(with_spec("run", &chain(200), &["--backend", "native"], "").ok(), "199\n");
    assert!(with_spec("run", &chain(201), &[], "").refused().contains("more than 200 of `if`"));
}
