//! `cargo bench`: counts every state of three shipped puzzles with the engine, and with the pathfinding crate given
//! states that are packed by hand. Both use one thread. The engine's time is that of its whole process.

use pathfinding::prelude::bfs_reach;
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Instant;

const ROUNDS: usize = 3;

fn nibble(state: u64, at: u64) -> u64 {
    state >> (4 * at) & 15
}

fn in_order(count: u64) -> u64 {
    (0..count).map(|at| at << (4 * at)).sum()
}

/// Two bits for each disc, the smallest lowest, say which of four pegs it is on.
fn hanoi<const DISCS: u64>() -> usize {
    let moves = |&state: &u64| {
        let mut tops = [DISCS; 4];
        (0..DISCS).rev().for_each(|disc| tops[(state >> (2 * disc) & 3) as usize] = disc);
        let pairs = (0..4).flat_map(|from| (0..4).map(move |to| (from, to)));
        pairs
            .filter(move |&(from, to)| tops[from] < tops[to])
            .map(move |(from, to)| state ^ ((from ^ to) as u64) << (2 * tops[from]))
    };
    bfs_reach(0, moves).count()
}

/// Four bits for each cell, and the gap's cell in the top four.
fn tiles<const ROWS: u64, const COLUMNS: u64>() -> usize {
    let moves = |&state: &u64| {
        let gap = nibble(state, 15);
        let beside = [
            gap.checked_sub(COLUMNS),
            Some(gap + COLUMNS).filter(|&cell| cell < ROWS * COLUMNS),
            (!gap.is_multiple_of(COLUMNS)).then(|| gap - 1),
            (gap % COLUMNS + 1 < COLUMNS).then_some(gap + 1),
        ];
        beside.into_iter().flatten().map(move |cell| {
            let tile = nibble(state, cell);
            state ^ tile << (4 * cell) ^ tile << (4 * gap) ^ (gap ^ cell) << 60
        })
    };
    bfs_reach(in_order(ROWS * COLUMNS), moves).count()
}

/// Four bits for each pancake, the top one lowest.
fn pancake<const COUNT: u64>() -> usize {
    const LOW_NIBBLES: u64 = 0x0f0f_0f0f_0f0f_0f0f;
    let moves = |&state: &u64| {
        let reversed = ((state & LOW_NIBBLES) << 4 | state >> 4 & LOW_NIBBLES).swap_bytes();
        (2..=COUNT).map(move |flipped| state >> (4 * flipped) << (4 * flipped) | reversed >> (64 - 4 * flipped))
    };
    bfs_reach(in_order(COUNT), moves).count()
}

fn engine(puzzle: &str, input: &str) -> usize {
    let mut command = Command::new(env!("CARGO_BIN_EXE_engine"));
    command.args(["explore", puzzle, "--json", "--threads", "1"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().expect("the engine starts");
    child.stdin.take().expect("its input is a pipe").write_all(input.as_bytes()).expect("it reads its input");
    let output = child.wait_with_output().expect("it ends");
    let census: serde_json::Value = serde_json::from_slice(&output.stdout).expect("it prints JSON");
    census["states"].as_u64().expect("it counts every state") as usize
}

/// The count, and the seconds of the quickest round.
fn timed(count: impl Fn() -> usize) -> (usize, f64) {
    let round = |_| {
        let began = Instant::now();
        (count(), began.elapsed().as_secs_f64())
    };
    (0..ROUNDS).map(round).min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is a round")
}

fn compare(puzzle: &str, size: &str, input: &str, by_hand: fn() -> usize) {
    let ((states, ours), (their_states, theirs)) = (timed(|| engine(puzzle, input)), timed(by_hand));
    assert_eq!(states, their_states, "the counts of {puzzle} differ");
    println!("{:<14} {states:>10} {ours:>8.3} s {theirs:>10.3} s {:>7.2}", format!("{puzzle} {size}"), ours / theirs);
}

fn main() {
    println!("{:<14} {:>10} {:>10} {:>12} {:>7}", "puzzle", "states", "engine", "pathfinding", "ratio");
    compare("hanoi", "11x4", "11 4\n", hanoi::<11>);
    compare("tiles", "2x5", &format!("2 5\n{}", "0 1 2 3 4\n5 6 7 8 9\n".repeat(2)), tiles::<2, 5>);
    compare("pancake", "10", "10\n1 2 3 4 5 6 7 8 9 10\n", pancake::<10>);
}
