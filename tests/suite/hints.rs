//! Hints and pattern databases: true ones change no cost, and `engine test` shows false ones up.

use crate::harness::{costs, engine, shuffled, with_spec};
use serde_json::Value;

fn states(answer: &Value) -> u64 {
    answer["stats"]["states"].as_u64().unwrap()
}

fn line(numbers: &[usize]) -> String {
    numbers.iter().map(usize::to_string).collect::<Vec<_>>().join(" ") + "\n"
}

/// Runs with the hints under each algorithm that takes a bound, and checks that a table was in use.
#[track_caller]
fn assert_patterns_keep_costs(spec: &str, input: &str) {
    let plain = costs(&with_spec("run", spec, &["--json", "--no-hints", "--no-derive"], input).json());
    assert!(plain.iter().flatten().count() > 0, "no case has a solution");
    for algorithm in ["astar", "idastar"] {
        let answers = with_spec("run", spec, &["--json", "--algo", algorithm, "--threads", "1"], input).json();
        let remarks: String = answers.iter().map(|answer| answer["stats"]["remarks"].to_string()).collect();
        assert!(remarks.contains("a table of"), "{remarks}");
        assert_eq!(costs(&answers), plain, "{algorithm}");
    }
}

const SLIDING: &str = "puzzle sliding
input each case { first: grid[2, 4] of 0..8, target: grid[2, 4] of 0..8 }
state board: grid of 0..8 = first
def gap = find(board, 0)
move slide(d in orthogonal) as \"{d}\" {
  require gap - d in board.cells
  swap(board[gap], board[gap - d])
}
goal board == target
hint sum board keeps chunks([tile for tile in target where tile != 0], 3)
";

/// Solvable boards, each with a goal of its own labels.
fn sliding_cases(count: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(5);
    let case = |_| {
        let tiles = shuffled(&mut rng, 1..8);
        let mut start = tiles.clone();
        for _ in 0..20 {
            let at = rng.usize(..5);
            start[at..at + 3].rotate_left(1);
        }
        line(&[start, vec![0]].concat()) + &line(&[tiles, vec![0]].concat())
    };
    (0..count)
        .map(case)
        .collect::<String>()
        .replace(' ', "\n")
        .lines()
        .collect::<Vec<_>>()
        .chunks(4)
        .map(|row| row.join(" ") + "\n")
        .collect()
}

#[test]
fn added_patterns_keep_costs_with_and_without_reversible_moves() {
    assert_patterns_keep_costs(&format!("{SLIDING}hint reversible"), &sliding_cases(12));
    assert_patterns_keep_costs(SLIDING, &sliding_cases(12));
}

#[test]
fn the_path_does_not_depend_on_which_case_built_a_table() {
    let (spec, input) = (format!("{SLIDING}hint reversible"), sliding_cases(12));
    let cases: Vec<String> = input.lines().collect::<Vec<_>>().chunks(4).map(|rows| rows.join("\n")).collect();
    for algorithm in ["astar", "idastar"] {
        let run = |input: &str| with_spec("run", &spec, &["--path", "--trust-hints", "--algo", algorithm], input).ok();
        assert_eq!(run(&input), cases.iter().map(|case| run(case)).collect::<String>(), "{algorithm}");
    }
}

const ROOM: &str = "########\n#      #\n# $ $$ #\n#  # @ #\n# .. . #\n#      #\n########\n";

#[test]
fn members_alone_show_dead_squares_and_deadlocks() {
    let run =
        |level: &str, more: &[&str]| engine(&[&["run", "sokoban", "--json"], more].concat(), level).json().remove(0);
    let plain = run(ROOM, &["--no-derive"]);
    for algorithm in ["auto", "bfs"] {
        let derived = run(ROOM, &["--algo", algorithm]);
        assert_eq!(derived["cost"], plain["cost"]);
        assert!(states(&derived) < states(&plain), "{derived} against {plain}");
    }
    // Side by side against a wall, two boxes are stuck, though either alone could reach a target.
    let stuck = "#########\n#..  $$ #\n#       #\n# $ $ $ #\n#  $    #\n# ....@ #\n#       #\n#########\n";
    let rules = std::fs::read_to_string(crate::harness::root().join("puzzles/sokoban.puz")).unwrap();
    let [alone, paired] = [1, 2].map(|kept| {
        with_spec(
            "run",
            &format!("{rules}hint max boxes keeps any {kept}"),
            &["--json", "--algo", "bfs", "--no-derive", "--trust-hints"],
            stuck,
        )
        .json()
        .remove(0)
    });
    assert_eq!([&alone["status"], &paired["status"]], ["unsolvable"; 2]);
    assert!(states(&paired) * 2 < states(&alone), "{paired} against {alone}");
}

#[test]
fn a_path_found_under_symmetry_replays_on_the_real_board() {
    let level = "#######\n#.   .#\n# $ $ #\n#  @  #\n# $ $ #\n#.   .#\n#######\n";
    let answers = [&[][..], &["--no-derive"]]
        .map(|more| engine(&[&["run", "sokoban", "--json"], more].concat(), level).json().remove(0));
    assert_eq!(answers[0]["cost"], answers[1]["cost"]);
    let moves: Vec<&str> =
        answers[0]["moves"].as_array().unwrap().iter().map(|label| label.as_str().unwrap()).collect();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("moves"), moves.join(" ")).unwrap();
    engine(&["verify", "sokoban", "-", folder.path().join("moves").to_str().unwrap()], level).ok();
}

#[test]
fn an_exact_bound_is_met_by_a_beam() {
    let english = "7 7\n##ooo##\n##ooo##\nooooooo\nooo.ooo\nooooooo\n##ooo##\n##ooo##\n";
    let answer = &engine(&["run", "pegs", "--max-states", "3000000", "--json"], english).json()[0];
    assert!(answer["cost"] == 31 && answer["optimal"] == true, "the hint is proved, and not assumed: {answer}");
    // One pass of IDA* never ends here, so its trial must be cut short.
    assert!(engine(&["explain", "pegs", "--timeout", "1m"], english).ok().contains("astar, because"));
}

#[test]
fn a_bound_that_is_not_consistent_still_gives_the_least_cost() {
    // The bound holds back the cheap way to 2, so that a search meets the dear way first.
    let spec = "puzzle detour
state at: 0..=3 = 0
move go(e in [(0, 1, 1), (0, 2, 3), (1, 2, 1), (2, 3, 5)]) {
  let (from, to, price) = e
  require at == from
  at = to
  cost price
}
goal at == 3
hint bound [0, 6, 0, 0][at]";
    assert_eq!(with_spec("run", spec, &["--algo", "astar", "--trust-hints"], "").ok(), "7\n");
}

#[test]
fn a_value_that_two_added_patterns_keep_is_paid_for_once() {
    let twice = SLIDING.replace("chunks([tile for tile in target where tile != 0], 3)", "[[1, 2, 2], [2, 3], [4]]");
    assert_patterns_keep_costs(&twice, &sliding_cases(12));
}

#[test]
fn patterns_that_cannot_be_built_are_refused() {
    let stranger = SLIDING.replace("chunks([tile for tile in target where tile != 0], 3)", "[[1, 9]]");
    assert!(with_spec("run", &stranger, &[], sliding_cases(1)).refused().contains("`board` never holds 9"));
}

#[test]
fn each_kind_of_false_hint_is_drawn() {
    let spec = "puzzle track
state at: 0..=5 = 1
state marks: set of 0..=5 = {2, 4}
state order: [1..=3; 3] = [3, 1, 2]
move step(by in [1, -1]) {
  require at + by in 0..=5
  at += by
}
move collect {
  require at in marks
  marks -= at
}
move turn { order = rotated(order, 1) }
goal at == 5 and count(marks) == 1 and order == [1, 2, 3]
example \"the only level\" { output \"7\" }
";
    let report = |hint: &str| {
        let ran = with_spec("test", &format!("{spec}hint {hint}\n"), &[], "");
        assert_eq!(ran.status, 1, "{hint}: {}", ran.stderr);
        format!("hint {hint}\n{}{}", ran.stdout, ran.stderr)
    };
    with_spec("test", &format!("{spec}hint bound 5 - at\nhint max order keeps [[1]]\n"), &[], "").ok();
    let hints = ["bound 6 - at", "dead at == 0", "unsolvable at == 1", "reversible", "symmetry { at = 5 - at }"];
    insta::assert_snapshot!(hints.map(report).join("\n"));
}

#[test]
fn auto_solves_a_case_in_memory_that_dijkstra_runs_out_of() {
    let arguments = ["run", "hanoi", "--max-memory", "48M", "--max-disk", "0", "--threads", "1"];
    assert_eq!(engine(&[&arguments[..], &["--algo", "dijkstra", "--disable", "table"]].concat(), "13 3").status, 3);
    assert_eq!(engine(&arguments, "13 3").ok(), "8191\n");
}
