//! Which specs get a kernel, and that a kernel answers as the general searches do.
//!
//! `--json` makes the engine replay each path on the interpreter, and fail unless it ends in a goal at the stated cost.

use crate::harness::{Ran, costs, engine, root, with_spec};
use fastrand::Rng;
use serde_json::Value as Json;

const KERNEL: &[&str] = &["--json", "--backend", "kernel"];
const BFS: &[&str] = &["--json", "--backend", "interpreter", "--algo", "bfs", "--no-hints"];
const IDDFS: &[&str] = &["--json", "--backend", "interpreter", "--algo", "iddfs", "--no-hints"];

/// Five moves down, four right and a turn.
const FIELD: &str = "7\nBBB0000\n0000000\n0000000\n0000000\n00000E0\n00000E0\n00000E0\n";
const RING: &str = "3 3\n...\n.*.\n...\n";

/// A shipped spec, with each of some pieces of its text replaced wherever it stands.
fn edited(puzzle: &str, edits: &[(&str, &str)]) -> String {
    let spec = std::fs::read_to_string(root().join(format!("puzzles/{puzzle}.puz"))).unwrap();
    edits.iter().fold(spec, |spec, (old, new)| {
        assert!(spec.contains(old), "{puzzle}.puz has no `{old}`");
        spec.replace(old, new)
    })
}

/// Whether a kernel ran when nothing was asked for, and the cost.
#[track_caller]
fn outcome(spec: &str, input: &str) -> (bool, Option<u64>) {
    // A changed rule may make the shipped hints false.
    let answers = with_spec("run", spec, &["--json", "--no-hints"], input).json();
    (answers[0]["stats"]["backend"] == "kernel", costs(&answers)[0])
}

#[track_caller]
fn assert_same_costs(spec: &str, arguments: &[&str], boards: &[String], expected: &[Option<u64>]) {
    let found = costs(&with_spec("run", spec, arguments, boards.concat()).json());
    assert_eq!(found.len(), boards.len());
    for ((board, found), expected) in boards.iter().zip(found).zip(expected) {
        assert_eq!(found, *expected, "with {arguments:?} on\n{board}");
    }
}

/// The kernel's costs, of which a fair share must exist and a fair share not.
#[track_caller]
fn kernel_costs(spec: &str, boards: &[String]) -> Vec<Option<u64>> {
    let found = costs(&with_spec("run", spec, KERNEL, boards.concat()).json());
    let solved = found.iter().flatten().count();
    assert!(solved.min(boards.len() - solved) >= boards.len() / 10, "{solved} of {} are solved", boards.len());
    found
}

fn board_text(cells: &[Vec<u8>]) -> String {
    let rows: String = cells.iter().map(|row| format!("{}\n", String::from_utf8_lossy(row))).collect();
    format!("{} {}\n{rows}", cells.len(), cells[0].len())
}

fn scattered(rng: &mut Rng, rows: usize, columns: usize, [open, blocked]: [u8; 2], percent: u32) -> Vec<Vec<u8>> {
    let mut cell = || if rng.u32(..100) < percent { blocked } else { open };
    (0..rows).map(|_| (0..columns).map(|_| cell()).collect()).collect()
}

/// The log's rules, on any number of boards that need not be square.
fn log_batch_spec() -> String {
    edited("log", &[("input {", "input each case {"), ("n: 3..=4096", "n: 3..=200, m: 3..=200"), ("[n, n]", "[n, m]")])
}

fn forest(rng: &mut Rng, rows: usize, columns: usize) -> String {
    loop {
        let percent = rng.u32(..30);
        let mut cells = scattered(rng, rows, columns, *b"01", percent);
        for symbol in *b"BE" {
            let (down, right) = if rng.bool() { (1, 0) } else { (0, 1) };
            let (row, column) = (rng.usize(..rows - 2 * down), rng.usize(..columns - 2 * right));
            (0..3).for_each(|at| cells[row + at * down][column + at * right] = symbol);
        }
        if cells.concat().iter().filter(|&&cell| cell == b'B').count() == 3 {
            return board_text(&cells);
        }
    }
}

#[test]
fn log_kernel_bfs_and_iddfs_agree() {
    let (mut rng, spec) = (Rng::with_seed(1), log_batch_spec());
    let boards: Vec<String> = (0..256).map(|at| forest(&mut rng, 3 + at % 8, 3 + at / 8 % 8)).collect();
    let expected = kernel_costs(&spec, &boards);
    assert_same_costs(&spec, BFS, &boards, &expected);
    assert_same_costs(&spec, IDDFS, &boards, &expected);
}

#[test]
fn log_kernel_agrees_across_the_edges_of_tiles_and_words() {
    let (mut rng, spec, mut boards) = (Rng::with_seed(2), log_batch_spec(), Vec::new());
    for long in [15, 16, 17, 55, 56, 57, 63, 64, 65, 112, 113, 128] {
        for short in [3, 8, 9, 17] {
            boards.extend([forest(&mut rng, long, short), forest(&mut rng, short, long)]);
        }
    }
    assert_same_costs(&spec, BFS, &boards, &kernel_costs(&spec, &boards));
}

fn step([row, column]: [usize; 2], way: usize) -> [usize; 2] {
    [row.wrapping_add_signed([-1, 1, 0, 0][way]), column.wrapping_add_signed([0, 0, -1, 1][way])]
}

/// Changes a cell if it is on the board and holds `old`.
fn change(cells: &mut [Vec<u8>], [row, column]: [usize; 2], old: u8, new: u8) -> bool {
    let cell = cells.get_mut(row).and_then(|row| row.get_mut(column)).filter(|cell| **cell == old);
    cell.map(|cell| *cell = new).is_some()
}

/// A board that has a solution: the ball digs it, and leaves an obstacle wherever it chooses to stop.
fn dug(rng: &mut Rng, rows: usize, columns: usize) -> Vec<Vec<u8>> {
    let (mut cells, mut ball) = (vec![vec![b'?'; columns]; rows], [rng.usize(..rows), rng.usize(..columns)]);
    change(&mut cells, ball, b'?', b'.');
    for _ in 0..200 {
        let (way, from, mut reach) = (rng.usize(..4), ball, rng.usize(1..=rows.max(columns)));
        while reach > 0 && change(&mut cells, step(ball, way), b'?', b'.') {
            (ball, reach) = (step(ball, way), reach - 1);
        }
        if ball != from {
            change(&mut cells, step(ball, way), b'?', b'*');
        }
    }
    cells.iter_mut().flatten().filter(|cell| **cell == b'?').for_each(|cell| *cell = b'*');
    cells
}

/// In turn: solvable, solvable but for one changed cell, and open with a few obstacles.
fn ball_board(rng: &mut Rng, kind: usize, rows: usize, columns: usize) -> Vec<Vec<u8>> {
    let mut cells = if kind % 3 < 2 { dug(rng, rows, columns) } else { scattered(rng, rows, columns, *b".*", 4) };
    if kind % 3 == 1 {
        cells[rng.usize(..rows)][rng.usize(..columns)] ^= b'.' ^ b'*';
    }
    cells
}

/// The fewest rolls from a cell, with no pruning at all.
fn fewest_rolls(cells: &mut [Vec<u8>], ball: [usize; 2], left: usize) -> Option<u64> {
    let roll = |way| {
        let (mut at, mut length) = (ball, 0);
        while change(cells, step(at, way), b'.', b'+') {
            (at, length) = (step(at, way), length + 1);
        }
        let rest = if length > 0 { fewest_rolls(cells, at, left - length) } else { None };
        while at != ball {
            change(cells, at, b'+', b'.');
            at = step(at, way ^ 1);
        }
        rest.map(|rolls| rolls + 1)
    };
    if left == 0 { Some(0) } else { (0..4).filter_map(roll).min() }
}

fn fewest_rolls_from_anywhere(mut cells: Vec<Vec<u8>>) -> Option<u64> {
    let (open, columns) = (cells.concat().iter().filter(|&&cell| cell == b'.').count(), cells[0].len());
    let starts = (0..cells.len() * columns).map(|at| [at / columns, at % columns]);
    let from = |start| {
        let rolls = change(&mut cells, start, b'.', b'+').then(|| fewest_rolls(&mut cells, start, open - 1))?;
        change(&mut cells, start, b'+', b'.');
        rolls
    };
    starts.filter_map(from).min()
}

#[test]
fn fullboard_kernel_bfs_and_iddfs_agree() {
    let (mut rng, spec) = (Rng::with_seed(3), edited("fullboard", &[]));
    let boards: Vec<String> =
        (0..150).map(|at| board_text(&ball_board(&mut rng, at, 1 + at % 5, 1 + at / 5 % 7))).collect();
    let expected = kernel_costs(&spec, &boards);
    assert_same_costs(&spec, BFS, &boards, &expected);
    assert_same_costs(&spec, IDDFS, &boards, &expected);
}

#[test]
fn fullboard_pruning_loses_no_solution() {
    let mut rng = Rng::with_seed(4);
    let drawn = |bits: usize, rows, columns, bit: fn(usize, usize) -> usize| {
        (0..rows).map(|row| (0..columns).map(|column| b".*"[bits >> bit(row, column) & 1]).collect()).collect()
    };
    let every_3x4 = (0..1 << 12).map(|bits| drawn(bits, 3, 4, |row, column| row * 4 + column));
    let diagonal = |row: usize, column: usize| row.max(column) * (row.max(column) + 1) / 2 + row.min(column);
    let every_mirrored_4x4 = (0..1 << 10).map(|bits| drawn(bits, 4, 4, diagonal));
    let middling = (0..1500).map(|at| (at, 4 + at % 8, 4 + at / 8 % 8));
    let widest = (0..48).map(|at| if at % 2 == 0 { (at, 64, 1 + at / 12) } else { (at, 1 + at / 12, 64) });
    let random = middling.chain(widest).map(|(at, rows, columns)| ball_board(&mut rng, at, rows, columns));
    let (boards, expected): (Vec<_>, Vec<_>) = every_3x4
        .chain(every_mirrored_4x4)
        .chain(random)
        .map(|cells| (board_text(&cells), fewest_rolls_from_anywhere(cells)))
        .unzip();
    assert_same_costs(&edited("fullboard", &[]), KERNEL, &boards, &expected);
}

#[test]
fn names_layout_and_presentation_keep_the_log_kernel() {
    let spec = "
        puzzle timber // Other names, symbols, labels and output; no checks; and the moves in another order.
        input { side: 3..=9, yard: grid[side, side] of { grass '0', stump '1', from 'B', to 'E' } }
        def room = yard.grass | yard.from | yard.to
        piece beam = rigid(yard.from)
        move spin as \"spin\" {
          require square(beam.center, 1) within room
          beam = rotated(beam) }
        move slide(way in orthogonal) { beam += way
          require beam within room }
        goal yard.to within beam
        hint reversible
        output \"{count(moves)} moves, to {beam.center.row}\" else \"never\"";
    assert_eq!(outcome(spec, FIELD), (true, Some(10)));
    let shown = with_spec("run", spec, &["--backend", "kernel", "--path"], FIELD).ok();
    assert!(shown.starts_with("10 moves, to 5\n") && shown.contains("spin") && shown.contains("slide(D)"), "{shown}");
}

#[test]
fn names_layout_and_presentation_keep_the_fullboard_kernel() {
    let spec = "
        puzzle paint
        input { h: 1..=9, w: 1..=9, floor: grid[h, w] of { bare '.', post '*' } }
        let todo = floor.cells - floor.post
        start(entry in todo) as \"from{entry.row}{entry.column}\"
        state dry: set of todo = todo - entry
        piece brush = entry
        move sweep(way in orthogonal) {
          require brush + way in dry
          // On until something is in the way.
          while brush + way in dry { brush += way
            dry -= brush }
        }
        goal is_empty(dry)";
    assert_eq!(outcome(spec, RING), (true, Some(4)));
}

/// Each edit must leave the case to a general search, which finds the changed puzzle's cost.
#[track_caller]
fn assert_dropped(puzzle: &str, changes: &[(&str, &str, &str, Option<u64>)]) {
    for &(old, new, input, cost) in changes {
        let spec = edited(puzzle, &[(old, new)]);
        assert_eq!(outcome(&spec, input), (false, cost), "with `{new}`");
        with_spec("run", &spec, KERNEL, input).refused();
    }
}

#[test]
fn a_changed_rule_drops_the_log_kernel() {
    const GOAL: &str = "goal log covers board.exit";
    const ROOM: &str = "require square(log.center, 1) within clear";
    const TURN: &str = "log = rotated(log)";
    const BLOCKED: &str = "4\nBBB0\n1111\n0000\nEEE0\n";
    const NARROW: &str = "5\n10101\nBBB00\n101E1\n111E1\n111E1\n";
    let unchanged = [FIELD, BLOCKED, NARROW].map(|input| outcome(&edited("log", &[]), input));
    assert_eq!(unchanged, [(true, Some(10)), (true, None), (true, None)]);
    assert_dropped(
        "log",
        &[
            (ROOM, "require rotated(log) within clear", NARROW, Some(5)),
            (ROOM, "require square(log.center, 1) within board.cells", NARROW, Some(5)),
            ("log.center, 1", "log.center, 4", FIELD, None),
            ("d in orthogonal", "d in orthogonal + diagonal", FIELD, Some(6)),
            ("d in orthogonal", "d in orthogonal where d != down", FIELD, None),
            ("log += d", "log += d * 2", BLOCKED, None),
            (TURN, "log = rotated(log, 2)", FIELD, None),
            (TURN, "log = rotated(log)\n  cost 5", FIELD, Some(14)),
            (GOAL, "goal log.center in board.exit", FIELD, Some(8)),
            (GOAL, "goal not (log covers board.exit)", FIELD, Some(0)),
            (GOAL, "goal log covers region(cell(0, 6))", FIELD, Some(4)),
            (GOAL, "goal log covers board.exit\nlimit 9 moves", FIELD, None),
            (GOAL, "goal log covers board.exit\nalways log.center.row != 3", FIELD, None),
            (GOAL, "goal log covers board.exit\nbefore { require log.center.row < 3 }", FIELD, None),
            (GOAL, "goal log covers board.exit\nafter { require log.center.row < 3 }", FIELD, None),
            (GOAL, "goal log covers board.exit\nboard wraps", BLOCKED, Some(1)),
            (GOAL, "goal log covers board.exit\nstart after [\"D\"]", FIELD, Some(9)),
            ("rigid(board.origin)", "rigid(board.origin - cell(0, 0))", FIELD, None),
            ("board.cells - board.tree", "board.cells - board.tree - cell(0, 1)", FIELD, Some(10)),
        ],
    );
}

#[test]
fn a_changed_rule_drops_the_fullboard_kernel() {
    const GOAL: &str = "goal is_empty(unvisited)";
    const TAIL: &str = "1 5\n.....\n";
    assert_eq!([RING, TAIL].map(|input| outcome(&edited("fullboard", &[]), input)), [(true, Some(4)), (true, Some(1))]);
    assert_dropped(
        "fullboard",
        &[
            ("while ball + d", "if ball + d", RING, Some(7)),
            ("d in orthogonal", "d in [right, down]", RING, None),
            ("unvisited -= ball", "unvisited -= ball\n    cost 1", TAIL, Some(4)),
            ("start(first in board.open)", "start(first in board.open where first.column == 2)", TAIL, None),
            ("start(first in board.open)", "start(first in region(cell(0, 2)))", TAIL, None),
            (GOAL, "goal count(unvisited) <= 1", RING, Some(3)),
            (GOAL, "goal is_empty(unvisited)\nboard wraps", "3 3\n.*.\n***\n.*.\n", Some(3)),
        ],
    );
}

#[test]
fn a_changed_constant_is_followed_by_the_kernel() {
    let spec = edited("log", &[("board.cells - board.tree", "board.cells")]);
    assert_eq!(outcome(&spec, "4\nBBB0\n1111\n0000\nEEE0\n"), (true, Some(3)));
}

#[test]
fn a_case_that_does_not_fit_is_declined_with_the_reason() {
    let (spec, input) = (edited("fullboard", &[("1..=64", "1..=99")]), format!("1 65\n{}\n", ".".repeat(65)));
    assert_eq!(outcome(&spec, &input), (false, Some(1)));
    assert!(with_spec("run", &spec, KERNEL, &input).refused().contains("more than 64 rows or columns"));
}

#[track_caller]
fn stopped(ran: Ran) -> Json {
    assert_eq!(ran.status, 3, "{}", ran.stderr);
    let answer: Json = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(answer["stats"]["backend"], "kernel");
    answer
}

#[test]
fn kernels_stop_at_the_cap_on_states() {
    let answer = stopped(engine(&["run", "log", "--json", "--max-states", "10"], FIELD));
    // The first four layers have 1, 2, 4 and 7 states, and none is the goal.
    assert_eq!((answer["lower_bound"].as_u64(), answer["stats"]["states"].as_u64()), (Some(4), Some(14)));
    let answer = stopped(engine(&["run", "fullboard", "--json", "--max-states", "2"], RING));
    assert_eq!(answer["lower_bound"], 4);
}
