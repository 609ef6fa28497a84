//! Breadth-first search by tiles gives what it gives state by state: the same layers, the same path and the same errors.

use crate::harness::{root, with_spec};
use crate::lowered::{numbers, spec};
use fastrand::Rng;

const GAVE_UP: &str = "began again";

/// Rows of these symbols, each as likely as it is frequent there, with the two corners drawn over.
fn board(rows: usize, columns: usize, symbols: &str, [first, last]: [&str; 2]) -> String {
    let random = &mut Rng::with_seed(columns as u64);
    let mut lines: Vec<String> = (0..rows)
        .map(|_| {
            (0..columns).filter_map(|_| random.choice(symbols.as_bytes()).map(|&symbol| char::from(symbol))).collect()
        })
        .collect();
    for (at, line) in first.lines().enumerate() {
        lines[at].replace_range(..line.len(), line);
    }
    for (at, line) in last.lines().rev().enumerate() {
        lines[rows - 1 - at].replace_range(columns - line.len().., line);
    }
    lines.join("\n") + "\n"
}

/// Gives the remarks of the run by tiles.
#[track_caller]
fn compared(command: &str, spec: &str, input: &str) -> String {
    let [mut tiled, mut plain] = ["beam", "tiles"].map(|off| {
        with_spec(command, spec, &["--json", "--backend", "native", "--disable", off], input).json().remove(0)
    });
    let remarks = [&mut plain, &mut tiled].map(|result| result["stats"].take()["remarks"].to_string());
    assert_eq!(tiled, plain);
    assert!(command == "explore" || tiled["status"] == "solved", "{tiled}");
    assert!(!remarks[0].contains("a tile of cells") && remarks[1].contains("a tile of cells"), "{remarks:?}");
    remarks[1].clone()
}

#[track_caller]
fn check(spec: &str, input: &str) {
    for command in ["explore", "run"] {
        assert!(!compared(command, spec, input).contains(GAVE_UP));
    }
}

#[test]
fn a_piece_with_a_little_more_state_moves_by_tiles() {
    let log = std::fs::read_to_string(root().join("puzzles/log.puz")).unwrap();
    check(&log, &format!("256\n{}", board(256, 256, "00000000000000000001", ["BBB0\n0000\n0000", "0000\n0000\n0EEE"])));
    check(&spec("die"), &format!("171 195\n{}", board(171, 195, "............#135", ["S..\n...", "...\n..G"])));
    check(&spec("wallbreak"), &format!("130 257 3\n{}", board(130, 257, "0001", ["0", "0"])));
    let random = &mut Rng::with_seed(1);
    let ground: String =
        (0..260).map(|row| numbers(270, || u32::from(random.u8(..6) == 0 && row % 259 != 0))).collect();
    check(&spec("robot"), &format!("260 270\n{ground}1 1 1\n260 270 2\n"));
}

#[test]
fn long_steps_wrap_round_the_board_and_pass_between_layers() {
    let spec = "
        puzzle leaper
        input { map: grid[2, 150, 221] of { floor '.', wall '#' } }
        board wraps
        piece at = cell(0, 0, 0)
        move leap(d in orthogonal + [dir(-11, 70), dir(9, -3), above, below]) {
          at += d
          require at in map.floor
        }
        goal at == cell(1, 149, 220)
    ";
    check(spec, &board(300, 221, "....#", [".", "."]));
}

#[test]
fn masks_that_change_with_time_are_made_and_dropped_as_it_passes() {
    let valley: String = board(160, 320, "....<>", ["", ""]).lines().map(|row| format!("#{row}#\n")).collect();
    let wall = "#".repeat(320);
    assert!(!compared("run", &spec("blizzard"), &format!("#.{wall}\n{valley}{wall}.#\n")).contains(GAVE_UP));
}

#[test]
fn rules_that_are_not_shifts_are_searched_state_by_state() {
    let walk = |more: &str| {
        format!(
            "puzzle p\nboard[200, 200]\npiece at = cell(0, 0)\nmove go(d in orthogonal) {{\n at += d\n {more} }}\ngoal at == cell(150, 90)"
        )
    };
    assert!(compared("run", &walk("require at in board.cells and at.row * at.column % 7 != 3"), "").contains(GAVE_UP));
    let [tiled, plain] = ["beam", "tiles"].map(|off| with_spec("run", &walk(""), &["--disable", off], "").refused());
    assert!(tiled.contains("off the board") && tiled.lines().next() == plain.lines().next(), "{tiled}");
}
