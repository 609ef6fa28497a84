//! Facts and bounds that are derived from plain rules, and claims that turn out false, as a user meets them.

use crate::harness::{costs, engine, engine_in, root, shuffled, with_spec};
use serde_json::{Value, json};

/// Far fewer than a blind search of any of these cases would take.
const FEW_STATES: [&str; 3] = ["--json", "--max-states", "3000000"];

fn solved(puzzle: &str, input: &str, more: &[&str]) -> Value {
    engine(&[&["run", puzzle], &FEW_STATES[..], more].concat(), input).json().remove(0)
}

fn words(numbers: &[usize]) -> String {
    numbers.iter().map(usize::to_string).collect::<Vec<_>>().join(" ")
}

fn tiles(side: usize, start: &[usize]) -> String {
    let rows = |tiles: &[usize]| tiles.chunks(side).map(|row| words(row) + "\n").collect::<String>();
    format!("{side} {side}\n{}{}", rows(start), rows(&Vec::from_iter(0..side * side)))
}

fn shipped(name: &str) -> String {
    std::fs::read_to_string(root().join(format!("puzzles/{name}.puz"))).unwrap()
}

const FIFTEEN: [usize; 16] = [4, 1, 7, 2, 9, 8, 3, 11, 14, 0, 10, 5, 13, 12, 15, 6];

#[test]
fn an_invariant_shows_that_there_is_no_solution_and_says_why() {
    let odd = |side: usize| tiles(side, &[&[0, 2, 1], &Vec::from_iter(3..side * side)[..]].concat());
    let lights = "5 5\n10000\n00000\n00000\n00000\n00000\n".to_owned();
    let french = "7 7\n##ooo##\n#ooooo#\nooooooo\nooo.ooo\nooooooo\n#ooooo#\n##ooo##\n".to_owned();
    for (puzzle, input) in [("tiles", odd(4)), ("tiles", odd(5)), ("lightsout", lights), ("pegs", french)] {
        let answer = solved(puzzle, &input, &[]);
        assert_eq!(answer["status"], "unsolvable", "{puzzle}");
        assert!(answer["stats"]["remarks"].to_string().contains("no move changes"), "{answer}");
    }
    assert_eq!(engine(&["run", "tiles", "--no-derive", "--max-states", "200000"], odd(4)).status, 3);
}

#[test]
fn hard_cases_are_solved_from_plain_rules() {
    let stack = format!("30\n{}\n", words(&shuffled(&mut fastrand::Rng::with_seed(3), 1..=30)));
    assert!((25..=33).contains(&solved("pancake", &stack, &[])["cost"].as_u64().unwrap()));
    let lights = solved("lightsout", "6 6\n101111\n011110\n011000\n101010\n111101\n111101\n", &[]);
    assert_eq!((&lights["cost"], &lights["stats"]["algorithm"]), (&json!(22), &json!("elimination")));
    assert_eq!(solved("cube3", "F R' B2 D L U' R2 F' D2\n", &[])["cost"], 9);
}

#[test]
fn every_way_to_search_agrees_and_the_path_does_not_depend_on_threads() {
    let input = tiles(4, &FIFTEEN);
    let answers = ["auto", "astar", "idastar"]
        .map(|name| ["1", "3"].map(|threads| solved("tiles", &input, &["--algo", name, "--threads", threads])));
    for [alone, together] in &answers {
        assert_eq!((&alone["status"], &alone["cost"]), (&json!("solved"), &answers[0][0]["cost"]));
        assert_eq!(alone["moves"], together["moves"]);
    }
}

#[test]
fn a_bound_spares_most_of_what_a_blind_search_expands() {
    let input = tiles(3, &[8, 6, 7, 2, 5, 4, 3, 0, 1]);
    let [blind, guided] = ["bfs", "astar"].map(|name| solved("tiles", &input, &["--algo", name]));
    let count = |answer: &Value, key: &str| answer["stats"][key].as_u64().unwrap();
    assert_eq!(blind["cost"], guided["cost"]);
    assert!(
        10 * count(&guided, "expanded") < count(&blind, "expanded")
            && count(&guided, "generated") > count(&guided, "expanded")
    );
}

#[test]
fn two_way_search_reads_one_way_moves_backwards_towards_several_goals() {
    let spec = "puzzle turn\nstate row: [0..7; 7] = [3, 6, 0, 5, 2, 4, 1]\nmove turn { row = rotated(row, 1) }\nmove cycle { row[..3] = rotated(row[..3], 1) }\ngoal row[..4] == [0, 1, 2, 3]";
    let [two_way, plain] =
        ["bidirectional", "bfs"].map(|name| with_spec("run", spec, &["--json", "--algo", name], "").json());
    assert!(costs(&plain)[0] > Some(4) && costs(&two_way) == costs(&plain));
    assert!(
        with_spec("run", spec, &["--algo", "bidirectional", "--no-derive"], "").refused().contains("read backwards")
    );
}

#[test]
fn ranked_states_are_counted_as_hashed_ones_are() {
    for (puzzle, input) in
        [("tiles", tiles(3, &Vec::from_iter(0..9))), ("pancake", "9\n1 2 3 4 5 6 7 8 9\n".to_owned())]
    {
        let count = |more: &[&str]| engine(&[&["explore", puzzle, "--json"], more].concat(), &input).json().remove(0);
        let (ranked, hashed) = (count(&["--threads", "2"]), count(&["--disable", "ranks"]));
        assert_eq!(ranked["by_depth"], hashed["by_depth"]);
        assert!(
            ranked["stats"]["remarks"].to_string().contains("two bits") && !hashed.to_string().contains("two bits"),
            "{ranked}"
        );
    }
}

#[test]
fn explain_tells_what_is_proved_from_what_is_claimed() {
    let spec = shipped("hanoi") + "hint reversible\nhint bound if on[5] == 1 then 9 else 0\n";
    let explained = with_spec("explain", &spec, &["--json"], "6 4").json().remove(0);
    let facts: Vec<(&str, bool)> = explained["facts"]
        .as_array()
        .unwrap()
        .iter()
        .map(|fact| (fact["kind"].as_str().unwrap(), fact["proved"] == true))
        .collect();
    for wanted in [("reversible", true), ("symmetry", true), ("bound", true), ("bound", false)] {
        assert!(facts.contains(&wanted), "{wanted:?} is not in {explained}");
    }
    assert!(!facts.contains(&("reversible", false)));
    assert_eq!(engine(&["explain", "hanoi", "--no-derive", "--json"], "6 4").json()[0]["facts"], json!([]));
}

#[test]
fn hints_that_came_along_with_a_changed_rule_are_refuted() {
    let one_way =
        shipped("sokoban").replace("  if player in boxes {\n", "  if player in boxes {\n    require d != up\n");
    let mirrored = one_way
        + "hint symmetry(turn in symmetries(floor)) {\n  player = turn[player]\n  boxes = {turn[c] else c for c in boxes}\n}\n";
    let wrapping = shipped("fullboard").replace("start(first", "board wraps\nstart(first");
    for (spec, level, output) in
        [(mirrored, "###\n#.#\n# #\n#@#\n#$#\n#.#\n###\n", "1\n"), (wrapping, "1 3\n.*.\n", "Case 1: 1\n")]
    {
        for algorithm in ["auto", "astar"] {
            let ran = with_spec("run", &spec, &["--algo", algorithm], level);
            assert!(ran.stdout == output && ran.stderr.contains("this hint is false"), "{ran:?}");
        }
    }
}

#[test]
fn an_answer_says_which_hints_it_assumes() {
    let spec = "puzzle far\ninput { far: int }\nstate x: 0..=5000 = 0\nstate y: 0..=5000 = 0\nmove across { x = min(x + 1, 5000) }\nmove along { y = min(y + 1, 5000) }\ngoal x == far and y == far\nhint bound abs(far - x) + abs(far - y)";
    let [quick, hard] =
        ["5", "900"].map(|far| with_spec("run", spec, &["--json", "--trust-hints"], far).json().remove(0));
    let wary = with_spec("run", spec, &["--json"], "900").json().remove(0);
    assert_eq!([&wary["cost"], &wary["optimal"], &wary["assumes"]], [&json!(1800), &json!(true), &json!([])]);
    let stopped = with_spec("run", spec, &["--max-states", "200000"], "900");
    assert!(stopped.status == 3 && stopped.stderr.contains("on line 8: --trust-hints uses it"), "{stopped:?}");
    assert_eq!([&quick["cost"], &quick["optimal"], &quick["assumes"]], [&json!(10), &json!(true), &json!([])]);
    assert_eq!([&hard["cost"], &hard["optimal"], &hard["assumes"]], [&json!(1800), &json!(false), &json!([8])]);
}

#[test]
fn members_whose_order_a_rule_can_see_are_kept_apart() {
    let counters = |declaration: &str, test: &str, goal: &str| {
        format!(
            "puzzle p\nstate xs: [0..=5; 3] = [3, 0, 1]\n{declaration}\ndef head(ys) = ys[0]\nmove inc(x in xs) as \"{{number(x)}}\" {{\n let copy = xs\n require x < 5 and {test}\n x += 1\n}}\ngoal {goal}"
        )
    };
    let tests = ["copy[0] >= 3", "head(copy) >= 3", "last(reversed(xs)) >= 3", "[y + 1 for y in xs][0] >= 4"];
    let mut specs = Vec::from(tests.map(|test| (counters("interchangeable xs", test, "5 in xs"), "2\n")));
    specs.push((counters("interchangeable x in xs where x > 0", "count(copy) > 0", "xs[0] == 4"), "1\n"));
    let march = "move march {\n for g in guards {\n  if g + right in board.cells and g + right not in guards { g += right }\n }\n}";
    specs.push((format!("puzzle p\nboard[1, 4]\npiece guards = [cell(0, 1), cell(0, 0)]\ninterchangeable guards\n{march}\ngoal cell(0, 2) in guards and cell(0, 1) in guards"), "1\n"));
    for (spec, output) in specs {
        let ran = with_spec("run", &spec, &[], "");
        assert!(ran.stdout == output && ran.stderr.contains("kept apart"), "{spec}\n{ran:?}");
    }
    let blind = counters("interchangeable xs", "max(copy) >= 3 and sorted(xs)[0] < 9", "5 in xs");
    assert_eq!(
        with_spec("run", &format!("{blind}\nafter {{\n for x in xs {{ x = min(x, 5) }}\n}}"), &[], "").stderr,
        ""
    );
}

const MINE: &str = "puzzle mine
state time: 0..=22 = 22
state diggers: 1..=23 = 1
state ore: 0..=300 = 0
state gold: 0..=9000 = 0
before {
  require time > 0
  time -= 1
}
move dig { ore += diggers }
move hire {
  require ore >= 2
  ore -= 2
  diggers += 1
}
move sell(amount in 1..=6) as \"sell{amount}\" {
  require ore >= amount
  ore -= amount
  gold += amount * time
}
maximize gold
";

#[test]
fn branch_and_bound_gives_the_best_value_at_the_least_cost() {
    let plain = with_spec("run", MINE, &["--json", "--no-derive"], "").json().remove(0);
    // The first release ignored hints under `maximize`, so a false one must still do no harm.
    for hint in ["", "hint best gold + 3 * time * time", "hint dead time < 20\nhint bound 99"] {
        let answer = with_spec("run", &format!("{MINE}{hint}"), &["--json"], "").json().remove(0);
        assert_eq!([&answer["best"], &answer["cost"]], [&plain["best"], &plain["cost"]], "{hint}");
        assert_eq!(answer["stats"]["algorithm"], "branch-and-bound", "{hint}");
    }
}

#[test]
fn a_snapshot_whose_output_shows_another_best_solution_still_passes() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    std::fs::create_dir(folder.path().join("hop")).unwrap();
    write(
        "hop.puz",
        "puzzle hop\nstate at: 0..=9 = 0\nmove hop(by in 1..=2) as \"{by}\" { at = min(at + by, 9) }\ngoal at == 3\noutput \"{join(moves, '+')}\"",
    );
    write("hop/first.in", "");
    for (output, moves, status) in [("1+2", "1 2", 0), ("2+1", "2 1", 0), ("2+1", "1 2", 1), ("1+1+1", "1 1 1", 1)] {
        write("hop/first.snap", &format!("puz snapshot 1\n\ncase 1\n| {output}\nmoves {moves}\n"));
        assert_eq!(engine_in(folder.path(), &["test", "hop.puz"], "").status, status, "{output} by {moves}");
    }
}

#[test]
fn explain_says_why_it_proves_nothing() {
    let wide = "puzzle p\nstate n: 0..1000000 = 0\nmove up { n += 1 }\ngoal n == 5";
    assert!(with_spec("explain", wide, &[], "").ok().contains("because a variable has too many values"));
}

#[test]
fn a_search_whose_solutions_have_one_length_does_not_sweep_the_layers() {
    let clues = "000000050\n300000000\n000070000\n000000004\n008000000\n000200000\n060000000\n000001000\n000000900\n";
    let ran = engine(&["run", "tests/suite/faults/sudoku-few-clues.puz", "--max-states", "8000000"], clues);
    assert_eq!(ran.ok(), "72\n");
}

#[test]
fn counting_arguments_settle_a_case_at_once() {
    let limit = ["--max-states", "5000000", "--stats"];
    let ran = engine(&[&["run", "jugs"], &limit[..]].concat(), "3 7001\n14000 25006 36022\n");
    assert!(ran.stdout == "-1\n" && ran.stderr.contains("no move changes `water[0]` modulo 2"), "{ran:?}");
    let tour = "puzzle tour\nboard[7, 7]\npiece horse = cell(2, 3)\nstate seen: region = {horse}
move jump(d in knight) { horse += d\n require horse in board.cells - seen\n seen += horse }\ngoal seen == board.cells";
    let ran = with_spec("run", tour, &limit, "");
    assert!(
        ran.stdout == "-1\n" && ran.stderr.contains("no move changes a weighted sum over `horse`, `seen`"),
        "{ran:?}"
    );
}
