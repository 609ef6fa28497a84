//! Search problems unlike the catalogue's, written from the manual alone. Their answers are published ones, or come
//! from a plain search written here.

use crate::harness::{engine, files, root};
use fastrand::Rng;
use std::collections::{BTreeSet, HashSet};
use std::hash::Hash;

/// The output, on which the back ends must agree.
#[track_caller]
fn run(name: &str, flags: &[&str], input: &str) -> String {
    let spec = format!("tests/unseen/{name}.puz");
    let [reference, native] = ["interpreter", "native"]
        .map(|backend| engine(&[&["run", &spec, "--strict", "--backend", backend], flags].concat(), input).ok());
    assert_eq!(reference, native, "{input}");
    reference.trim_end().to_owned()
}

fn least_cost<S: Ord + Hash + Clone>(
    start: S,
    moves: impl Fn(&S) -> Vec<(S, u32)>,
    is_goal: impl Fn(&S) -> bool,
) -> Option<u32> {
    let (mut open, mut done) = (BTreeSet::from([(0, start)]), HashSet::new());
    while let Some((cost, state)) = open.pop_first() {
        if is_goal(&state) {
            return Some(cost);
        } else if done.insert(state.clone()) {
            open.extend(moves(&state).into_iter().map(|(next, price)| (cost + price, next)));
        }
    }
    None
}

fn or_else(cost: Option<u32>, otherwise: &str) -> String {
    cost.map_or(otherwise.to_owned(), |cost| cost.to_string())
}

#[test]
fn the_specs_are_formatted_and_draw_no_warning() {
    for spec in files(&root().join("tests/unseen"), "puz") {
        engine(&["fmt", "--check", spec.to_str().unwrap()], "").ok();
        assert_eq!(engine(&["check", spec.to_str().unwrap()], "").stderr, "");
    }
}

/// The examples of Advent of Code: 2022 day 24, 2016 day 11, 2015 day 22 and 2025 day 10.
#[test]
fn advent_puzzles_have_their_published_answers() {
    assert_eq!(run("blizzard", &[], ">>.<^<\n.<..<<\n>v.><>\n<^v^^>\n"), "18");
    assert_eq!(run("elevator", &[], "4\n2 H chip L chip\n1 H generator\n1 L generator\n0\n"), "11");
    let duel = |boss| {
        run("wizard", &["--set", "health=10", "--set", "purse=250"], &format!("Hit Points: {boss}\nDamage: 8\n"))
    };
    assert_eq!([duel(13), duel(14)], ["226", "641"]);
    let machines = "[.##.] (3) (1,3) (2) (2,3) (0,2) (0,1) {3,5,4,7}\n\
                    [...#.] (0,2,3,4) (2,3) (0,4) (0,1,2) (1,2,3,4) {7,5,12,7,2}\n";
    assert_eq!(engine(&["run", "tests/unseen/factory.puz"], machines).ok(), "2\n3\n");
    assert_eq!(run("factory", &[], &machines.replace(',', " ")), "2\n3");
}

/// The samples of Full Tank? (NCPC 2007) and Prime Path (NWERC 2006).
#[test]
fn contest_problems_have_their_published_answers() {
    let towns = "5 5\n10 10 20 12 13\n0 1 9\n0 2 8\n1 2 1\n1 3 11\n2 3 7\n";
    assert_eq!(run("fulltank", &[], &format!("{towns}10 0 3\n")), "170");
    assert_eq!(run("fulltank", &[], &format!("{towns}20 1 4\n")), "impossible");
    assert_eq!(run("primepath", &[], "3\n1033 8179\n1373 8017\n1033 1033\n"), "6\n7\n0");
}

/// A random map of 6 by 6 cells, with `S` at the top left and `E` at the bottom right.
fn map(seed: u64, symbols: &[u8]) -> (String, impl Fn((i32, i32)) -> Option<u8>) {
    let mut rng = Rng::with_seed(seed);
    let mut cells: Vec<u8> = (0..36).map(|_| symbols[rng.usize(..symbols.len())]).collect();
    (cells[0], cells[35]) = (b'S', b'E');
    let text = cells.chunks(6).map(|row| String::from_utf8_lossy(row) + "\n").collect();
    let is_inside = |n| (0..6).contains(&n);
    (text, move |(row, column)| (is_inside(row) && is_inside(column)).then(|| cells[(row * 6 + column) as usize]))
}

#[test]
fn a_march_over_hexes_equals_a_plain_search() {
    for seed in 0..6 {
        let (text, at) = map(seed, b"..ff~");
        let moves = |&(row, column): &(i32, i32)| {
            let west = column - 1 + row % 2;
            let beside = [(row, column - 1), (row, column + 1)];
            let all = [row - 1, row + 1].into_iter().flat_map(|row| [(row, west), (row, west + 1)]).chain(beside);
            let entered = |cell| Some((cell, if at(cell).filter(|&symbol| symbol != b'~')? == b'f' { 3 } else { 1 }));
            all.filter_map(entered).collect()
        };
        let cost = least_cost((0, 0), moves, |&cell| cell == (5, 5));
        assert_eq!(run("hexmarch", &[], &format!("6 6\n{text}")), or_else(cost, "-1"), "{text}");
    }
}

#[test]
fn a_maze_with_costly_turns_equals_a_plain_search() {
    for seed in 0..6 {
        let (text, at) = map(seed, b"...#");
        let moves = |&(cell, (down, right)): &((i32, i32), (i32, i32))| {
            let ahead = Some((cell.0 + down, cell.1 + right)).filter(|&next| at(next).is_some_and(|c| c != b'#'));
            let turns = [((cell, (right, -down)), 1000), ((cell, (-right, down)), 1000)];
            ahead.map(|next| ((next, (down, right)), 1)).into_iter().chain(turns).collect()
        };
        let cost = least_cost(((0, 0), (0, 1)), moves, |&(cell, _)| cell == (5, 5));
        assert_eq!(run("reindeer", &[], &text), or_else(cost, "-1"), "{text}");
    }
}

#[test]
fn an_escape_from_the_minotaur_equals_a_plain_search() {
    let mut answers = HashSet::new();
    for seed in 0..12 {
        // Cells are at the odd places of the picture, so a step goes two places.
        let mut rng = Rng::with_seed(seed);
        let mut symbol = |row: usize, column: usize| match (row % 2, column % 2) {
            (0, 0) => b'+',
            (1, 1) => b'.',
            _ if !row.is_multiple_of(10) && !column.is_multiple_of(10) && rng.u8(..10) >= 3 => b' ',
            (0, _) => b'-',
            _ => b'|',
        };
        let mut picture: Vec<Vec<u8>> = (0..11).map(|row| (0..11).map(|at| symbol(row, at)).collect()).collect();
        (picture[1][1], picture[9][5], picture[7][9]) = (b'T', b'M', b'E');
        let step = |(row, column): (i32, i32), (down, right): (i32, i32)| {
            let is_open = picture[(row + down) as usize][(column + right) as usize] == b' ';
            is_open.then_some((row + 2 * down, column + 2 * right))
        };
        let chase = |beast: (i32, i32), hero: (i32, i32)| {
            let (down, right) = ((hero.0 - beast.0).signum(), (hero.1 - beast.1).signum());
            step(beast, (0, right)).or(step(beast, (down, 0))).unwrap_or(beast)
        };
        let moves = |&(hero, beast): &_| {
            let places = [(0, 1), (1, 0), (0, -1), (-1, 0)].into_iter().filter_map(|d| step(hero, d)).chain([hero]);
            let after = places.map(|hero| ((hero, chase(chase(beast, hero), hero)), 1));
            after.filter(|((hero, beast), _)| hero != beast).collect()
        };
        let answer = or_else(least_cost(((1, 1), (9, 5)), moves, |&(hero, _)| hero == (7, 9)), "eaten");
        let text: String = picture.iter().map(|row| String::from_utf8_lossy(row) + "\n").collect();
        assert_eq!(run("theseus", &[], &format!("5 5\n{text}")), answer, "{text}");
        answers.insert(answer);
    }
    assert!(answers.len() > 2, "{answers:?}");
}

#[test]
fn shunting_equals_a_plain_search() {
    // Three sidings, and then the engine's own track.
    const ROOM: [usize; 4] = [3, 2, 2, 2];
    let moves = |tracks: &[Vec<u8>; 4]| {
        let mut next = Vec::new();
        for (from, to) in (0..3).flat_map(|siding| [(siding, 3), (3, siding)]) {
            let mut tracks = tracks.clone();
            while let Some(wagon) = tracks[from].pop().filter(|_| tracks[to].len() < ROOM[to]) {
                tracks[to].push(wagon);
                next.push((tracks.clone(), 1));
            }
        }
        next
    };
    for order in [[3, 2, 1], [5, 1, 4], [2, 4, 3]] {
        let cost = least_cost([vec![1, 2, 3], vec![4, 5], vec![], vec![]], moves, |tracks| tracks[0] == order);
        let input = format!("5 2 3\n3 3 1 2 3\n2 2 4 5\n2 0\n3 {} {} {}\n", order[0], order[1], order[2]);
        assert_eq!(run("inglenook", &[], &input), or_else(cost, "-1"));
    }
}
