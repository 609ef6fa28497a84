//! Contest programs for `engine stress` to judge: `contestant PUZZLE [MISTAKE]`. Without a mistake each is right.

use std::collections::{HashSet, VecDeque};
use std::process::Command;
use std::time::Duration;

type Board = Vec<Vec<u8>>;

const STEPS: [(i32, i32); 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];

fn at(board: &Board, row: i32, column: i32) -> Option<u8> {
    board.get(row as usize)?.get(column as usize).copied()
}

fn cells(board: &Board, symbol: u8) -> Vec<(i32, i32)> {
    let all = (0..board.len() as i32).flat_map(|row| (0..board[0].len() as i32).map(move |column| (row, column)));
    all.filter(|&(row, column)| at(board, row, column) == Some(symbol)).collect()
}

fn log(board: &Board, mistake: &str) -> i32 {
    // The middle cell, and whether the log lies along a row.
    let pose = |symbol| Some(cells(board, symbol)).map(|line| (line[1].0, line[1].1, line[0].0 == line[1].0)).unwrap();
    let is_clear = |row, column| at(board, row, column).is_some_and(|cell| cell != b'1');
    let fits = |(row, column, is_flat)| {
        (-1..=1).all(|by| if is_flat { is_clear(row, column + by) } else { is_clear(row + by, column) })
    };
    let (mut seen, mut queue, exit) = (HashSet::new(), VecDeque::from([(pose(b'B'), 0)]), pose(b'E'));
    while let Some(((row, column, is_flat), moves)) = queue.pop_front() {
        if (row, column, is_flat) == exit {
            return moves;
        }
        if !seen.insert((row, column, is_flat && mistake != "orientation")) {
            continue;
        }
        let shifts = STEPS.map(|(down, right)| (row + down, column + right, is_flat));
        let has_corners =
            [-1, 1].iter().all(|down| is_clear(row + down, column - 1) && is_clear(row + down, column + 1));
        let turn = (has_corners || mistake == "corners").then_some((row, column, !is_flat));
        queue.extend(shifts.into_iter().chain(turn).filter(|&next| fits(next)).map(|next| (next, moves + 1)));
    }
    if mistake == "minus-one" { -1 } else { 0 }
}

/// Lowers `best` if the ball can visit the cells that are `left` in fewer moves.
fn roll(board: &mut Board, (row, column): (i32, i32), left: usize, moves: i32, best: &mut i32, may_stop: bool) {
    if left == 0 || moves >= *best {
        *best = moves.min(*best);
        return;
    }
    for (down, right) in STEPS {
        let ahead = (1..).map(|far| (row + down * far, column + right * far));
        let run: Vec<(i32, i32)> = ahead.take_while(|&(row, column)| at(board, row, column) == Some(b'.')).collect();
        for (passed, &end) in run.iter().enumerate() {
            board[end.0 as usize][end.1 as usize] = b'*';
            if may_stop || passed + 1 == run.len() {
                roll(board, end, left - passed - 1, moves + 1, best, may_stop);
            }
        }
        run.iter().for_each(|&(row, column)| board[row as usize][column as usize] = b'.');
    }
}

fn fullboard<'a>(mut words: impl Iterator<Item = &'a str>, mistake: &str) {
    let (mut case, mut best) = (0, i32::MAX);
    while let (Some(rows), Some(_)) = (words.next(), words.next()) {
        let mut board: Board = words.by_ref().take(rows.parse().unwrap()).map(Vec::from).collect();
        if mistake != "left-over" {
            best = i32::MAX;
        }
        let open = cells(&board, b'.');
        for &(row, column) in open.iter().filter(|_| open.len() > 1 || mistake != "one-cell") {
            board[row as usize][column as usize] = b'*';
            roll(&mut board, (row, column), open.len() - 1, 0, &mut best, mistake == "stops-early");
            board[row as usize][column as usize] = b'.';
        }
        case += 1;
        // A judge minds neither the spaces nor the line ends.
        print!("Case {case}:  {} \r\n", if best == i32::MAX { -1 } else { best });
    }
}

/// Starts a child that holds a lock on `held` for as long as it lives.
fn leave_a_child() {
    let file = std::fs::File::create("held").unwrap();
    file.lock_shared().unwrap();
    drop(Command::new(std::env::current_exe().unwrap()).arg("sleep").stdin(file).spawn());
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).chain([String::new()]).collect();
    let (puzzle, mistake) = (arguments[0].as_str(), arguments[1].as_str());
    let sleep = || std::thread::sleep(Duration::from_secs(300));
    if puzzle == "sleep" {
        return sleep();
    }
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    if puzzle == "fullboard" {
        return fullboard(input.split_whitespace(), mistake);
    }
    let board: Board = input.split_whitespace().skip(1).map(Vec::from).collect();
    if matches!(mistake, "hangs" | "floods" | "leaves") {
        leave_a_child();
    }
    match mistake {
        "small-array" => assert!(board.len() <= 6, "the board does not fit"),
        "hangs" => sleep(),
        "floods" => loop {
            println!("{}", "\x1b[2J".repeat(1000));
        },
        _ => {}
    }
    println!("{}", log(&board, mistake));
}
