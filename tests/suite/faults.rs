//! Specs and inputs that invite a wrong answer in silence. Each must give the right one, or say what is amiss.

use crate::harness::{Ran, engine, with_spec};

fn run(name: &str, more: &[&str], input: &str) -> Ran {
    engine(&[&["run", &format!("tests/suite/faults/{name}.puz")], more].concat(), input)
}

#[test]
fn what_is_derived_follows_the_interpreter() {
    for (name, cost) in [("any-short-circuit", "61\n"), ("closure-leak", "62\n"), ("table-local", "43\n")] {
        for algorithm in ["auto", "astar"] {
            let ran = run(name, &["--algo", algorithm], "");
            assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), (cost, ""), "{name}");
        }
    }
}

#[test]
fn an_error_in_a_rule_is_not_taken_for_a_refusal() {
    for algorithm in ["auto", "astar"] {
        let error = run("domain-error-hidden", &["--algo", algorithm], "").refused();
        assert!(error.contains("`coins`") && error.contains("collect"), "{error}");
    }
}

#[test]
fn a_stale_hint_decides_nothing() {
    let boards = "4 6\n.*....\n......\n*.....\n...*..\n5 5\n*.*..\n.....\n.....\n....*\n.....\n";
    assert_eq!(run("stale-hint-fullboard", &[], boards).ok(), "Case 1: 11\nCase 2: 10\n");
    assert_ne!(run("stale-hint-fullboard", &["--trust-hints"], boards).ok(), "Case 1: 11\nCase 2: 10\n");
}

#[test]
fn a_hint_that_only_guides_leaves_the_bound_on_a_value_true() {
    assert_eq!(run("stale-dead-start", &["--within", "1.1"], "").ok(), "26000\n");
}

#[test]
fn a_cost_past_the_largest_int_is_an_error_under_every_plan() {
    let lights = "puzzle p\nstate on: [bool; 22] = [true; 22]\ngoal on == [false; 22]\n\
        move press(i in 0..22) {\n on[i] = not on[i]\n cost 500000000000000000 }";
    let pancakes = "puzzle p\nstate p: [0..9; 9] = [3, 7, 1, 8, 0, 5, 2, 6, 4]\ngoal p == [n for n in 0..9]\n\
        move flip(n in 2..=9) {\n p[..n] = reversed(p[..n])\n cost 1300000000000000000 }";
    let plans = [&[][..], &["--algo", "idastar"], &["--algo", "astar"], &["--within", "1.5"], &["--anytime"]];
    for (spec, flags) in plans.map(|flags| (pancakes, flags)).into_iter().chain([(lights, &[][..])]) {
        assert!(with_spec("run", spec, flags, "").refused().contains("the total cost passes"), "{flags:?}");
    }
}

#[test]
fn a_count_reports_no_error_that_lies_below_the_nearest_goal() {
    let spec =
        "puzzle p\nstate x: 1..=1000000000 = 1\nmove grow(b in 0..=1) { x = 2 * x + b }\noutput \"{cost} {solutions}\"";
    assert_eq!(with_spec("run", &format!("{spec}\ngoal x == 300000"), &[], "").ok(), "18 1\n");
    let tight = spec.replace("1000000000", "200000");
    assert!(with_spec("run", &format!("{tight}\ngoal x == 300000"), &[], "").refused().contains("`x` cannot be"));
}

#[test]
fn a_row_without_the_marker_is_a_row_wherever_it_stands() {
    for (board, cost) in [
        ("hhhhhh\nh...Oh\n#A...#\n######\n", "2\n"),
        ("######\n#A...#\nh...Oh\nhhhhhh\n", "2\n"),
        ("#A...#\n......\n......\n#...O#\n", "2\n"),
        ("Level one\n\nh..O\n#A.#\n\nLevel two\n\nA..O\n", "2\n1\n"),
    ] {
        assert_eq!(run("marker-top-rows", &[], board).ok(), cost, "{board}");
    }
}

#[test]
fn a_damaged_row_without_the_marker_is_an_error() {
    for board in [
        "#A...#\nh..?.h\n#...O#\n",
        "A.#\n..0\n",
        "A..#\nO,..\n",
        "A...#\n.. .O\n",
        "A..\n.x.\n.O#\n",
        "#A..O\n.XX..\n#A..O\n",
        "#A..\n..O. spot\n",
    ] {
        assert!(run("marker-top-rows", &[], board).refused().contains("<stdin>:2:"), "{board}");
    }
}

#[test]
fn prose_that_is_made_of_symbols_is_no_board() {
    let level = "#####\n#@$.#\n#####\n";
    for prose in ["12b\n", "Avoid this:\n\n$$\n$$\n\n", "Legend:\n@\n$\n.\n\n"] {
        assert_eq!(engine(&["run", "sokoban"], format!("{prose}{level}\n{prose}{level}")).ok(), "1\n1\n", "{prose}");
    }
    let spec = "puzzle p\ninput each case {\n m: grid of { floor '. ', wall '#', key 'a'..='z', door 'A'..='Z' } with marker '#' }\noutput \"{m.rows}\"";
    assert_eq!(with_spec("run", spec, &[], "Intro\n\n###\n#a#\n\nSecond maze\n\n###\n").ok(), "2\n1\n");
    let lone = run("marker-top-rows", &[], "#A.O\n\nAO\n\n#A.O\n");
    assert!(lone.stdout == "1\n1\n1\n" && lone.stderr.contains("a board begins here"), "{lone:?}");
}

#[test]
fn an_anytime_search_goes_on_past_the_cost_at_which_an_error_may_lie() {
    let spec = "puzzle p\nstate d: [0..=39; 5] = [0; 5]\nstate t: 0..=1 = 0\ngoal d == [4; 5]\n\
        move turn(i in 0..5, s in [1, -1]) { d[i] = (d[i] + s) % 40 }\nmove bad {\n require d == [9; 5]\n t += 2 }";
    assert_eq!(with_spec("run", spec, &["--algo", "bfs", "--anytime", "--timeout", "1m"], "").ok(), "20\n");
}

fn printing(declarations: &str, text: &str) -> Ran {
    let rules = "state at: 0..=1 = 0\nmove go { at = 1 }\ngoal at == 1";
    with_spec("run", &format!("puzzle p\nlet n = 5\n{declarations}\n{rules}\noutput \"{text}\""), &[], "")
}

#[test]
fn a_caret_that_is_meant_as_a_power_is_refused() {
    for (written, right) in
        [("1000 % (10^9 + 7)", "pow(10, 9)"), ("3 * 2 ^ 20", "pow(2, 20)"), ("2^n - 1", "pow(2, n)")]
    {
        let error = printing("", &format!("{{{written}}}")).refused();
        assert!(error.contains(right), "{error}");
    }
    let ran = printing("", "{(10)^9} {n ^ 1} {n ^ 2} {n ^ n}");
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("3 4 7 0\n", ""));
}

#[test]
fn what_may_be_a_slip_is_named_on_every_run() {
    for (declarations, text, warning) in [
        ("let cost = 9", "{cost}", "hides the result"),
        ("let moves = 9", "{moves}", "hides the result"),
        ("let case = 9", "{case}", "hides the result"),
        ("", "{n^2}", "not a power"),
        ("", "{n ^ 2 + n}", "not a power"),
        ("let half = n // 2", "{half}", "does not divide"),
        ("let half = n // 2  // rounded down", "{half}", "does not divide"),
        ("let mean = sum([n, 1]) // count([n, 1])", "{mean}", "does not divide"),
        ("let even = n // 2 == 3 or n < 0", "{even}", "does not divide"),
        ("", "{cost else 0 + 1}", "belongs to the `else`"),
    ] {
        let ran = printing(declarations, text);
        assert!(ran.status == 0 && ran.stderr.contains(warning), "{text}: {ran:?}");
    }
    for remark in ["of a ticket", "left", "0 or 1", "1-based", "0..n", "1, 2, 3"] {
        assert_eq!(printing(&format!("let cost = 9 // {remark}"), "{n}").stderr, "");
    }
    assert_eq!(engine(&["fmt", "-"], "let v = a^2 + b ^ c\n").ok(), "let v = a^2 + b ^ c\n");
}

#[test]
fn a_rule_that_sees_the_order_of_a_list_keeps_its_members_apart() {
    let opening = "puzzle p\nboard[1, 6]\nstate xs: [cell; 2] = [cell(0, 4), cell(0, 0)]\nstate n: 0..=99 = 0\n";
    let step = "move m(i in 0..count(xs)) as \"{i}\" {\nxs[i] += right\nrequire xs[i] in board.cells\n}\n";
    let stopping = "if x.column == 4 { n = 1 }\nlet t = 0\nif x.column == 0 {\nt = 1\nbreak\n}";
    let overwriting = "let w = \"70002\"\nn = 0\nfor k in [x.column for x in xs] {\nn += int(w[k])\nw = \"00000\"\n}";
    for (rules, cost) in [
        (format!("start after [\"0\"]\n{step}goal cell(0, 1) in xs"), "1\n"),
        (format!("{step}goal 0 in closure(i in 0..2 where xs[i].column == 4: [9; 0])"), "0\n"),
        (format!("move m {{\nfor x in xs {{\n{stopping}\n}}\n}}\ngoal n == 1"), "1\n"),
        (format!("move m {{\n{overwriting}\n}}\ngoal n == 2"), "1\n"),
    ] {
        assert_eq!(with_spec("run", &format!("{opening}{rules}"), &[], "").ok(), cost, "{rules}");
    }
}

#[test]
fn a_rewriting_of_the_rules_hides_no_error() {
    let cells = "board[1, 6]\nstate xs: [cell; 2] = [cell(0, 4), cell(0, 0)]\nstate hit = false\n";
    let dials = "state s: [0..=1000000; 4] = [3, 0, 0, 0]\nstate p: 0..=9 = 0\nmove a(by in 1..=2) { p += by }\n";
    for (rules, error) in [
        (format!("{cells}move m {{ hit = any(x in xs: 8 / (4 - x.column) == 2) }}\ngoal hit"), "divided by zero"),
        (format!("{cells}move m {{\nfor x in xs {{ require 8 / (4 - x.column) > 2 }}\n}}\ngoal hit"), "divided by zero"),
        (format!("{dials}after {{ s = [s[0] - 1, 6 / (s[0] - 1), 0, 0] }}\nalways p < 3\ngoal p == 9"), "divided by zero"),
        ("let x = 8 - 9223372036854775807 - 1\nstate p: 0..=99 = 0\nmove a(v in 1..=99 where abs(v - x) <= 1) { p = v }\ngoal p == 9".to_owned(), "overflows"),
    ] {
        let refusal = with_spec("run", &format!("puzzle p\n{rules}"), &["--backend", "native"], "").refused();
        assert!(refusal.contains(error), "{refusal}");
    }
}
