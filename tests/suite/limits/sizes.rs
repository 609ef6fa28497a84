//! Large specs, inputs, solutions and costs.

use super::{ALGORITHMS, COUNTER, Saved};
use crate::harness::{engine, with_spec};

#[test]
fn a_spec_past_a_limit_is_refused() {
    let doubling: String = (1..40).map(|level| format!("def d{level} = d{0} + d{0}\n", level - 1)).collect();
    let binders: Vec<String> = (0..33).map(|at| format!("b{at} in 0..1")).collect();
    for (declarations, words) in [
        (format!("// {}", "x".repeat(1 << 20)), "1 MiB"),
        (format!("let k = {}1{}", "(".repeat(100_000), ")".repeat(100_000)), "nest"),
        (format!("let k = {}1", "1 + ".repeat(100_000)), "deep"),
        (format!("let k = {}1", "- ".repeat(100_000)), "deep"),
        (format!("def d0 = x\n{doubling}always d39 >= 0"), "too large"),
        (format!("let k = count({} where true)", binders.join(", ")), "more than 32"),
        ("let k = [0; 100000000000]".to_owned(), "67108864"),
        ("board[100000, 100000]".to_owned(), "67108864"),
        ("state wide: [0..=255; 200000] = [0; 200000]".to_owned(), "1048576 bits"),
    ] {
        let error = with_spec("run", &format!("{COUNTER}{declarations}\n"), &[], "1\n").refused();
        assert!(error.lines().next().unwrap().contains(words) && error.len() < 2000, "{words}: {error:.2000}");
    }
}

#[test]
fn an_input_past_a_limit_is_refused() {
    let reading = |field: &str, input: &str| {
        let spec = format!(
            "puzzle big\ninput {{\nn: int\nall: {field}\n}}\nstate x = false\nmove go {{ x = true }}\ngoal x\n"
        );
        with_spec("run", &spec, &["--max-memory", "300M"], input).refused()
    };
    assert!(reading("[int; n]", "4000000000\n1\n").contains("cannot have 4000000000 items"));
    assert!(reading("[int; n]", "60000000\n1\n").contains("at item 2 of 60000000"));
    assert!(reading("grid[n, n] of digits 0..=9", "100000\n1\n").contains("cannot be 100000 by 100000"));
    assert!(reading("word", &"7".repeat((1 << 26) + 1)).contains("this line is longer than"));
    assert!(engine(&["run", "sokoban"], "99999999999#|#@$.#|5#\n").refused().contains("more than 67108864 cells"));
}

#[test]
fn many_cases_are_answered_in_order() {
    let input = "1 1\n.\n1 2\n..\n".repeat(10_000);
    let answers: String = (1..=20_000).map(|case| format!("Case {case}: {}\n", 1 - case % 2)).collect();
    assert!(engine(&["run", "fullboard", "--max-memory", "64M"], input).ok() == answers);
}

#[test]
fn a_million_moves_are_found_printed_and_verified() {
    let counter = Saved::new(COUNTER);
    let output = counter.start("run", &["--path"], "1000000\n").finish().ok();
    let moves = output.strip_prefix("1000000\n").unwrap();
    assert!(moves == format!("{}+\n", "+ ".repeat(999_999)));
    let verified = counter.start("verify", &["-", &counter.file("moves", moves)], "1000000\n").finish();
    assert_eq!(verified.ok(), "case 1: valid, 1000000 moves, cost 1000000\n");
}

const TOLLS: &str = "puzzle tolls
input { toll: [int; 3] }
state x: 0..=3 = 0
move pay(by in [1, -1]) {
  require x + by in 0..=3
  cost toll[min(x, x + by)]
  x += by
}
goal x == 3
hint reversible
";

#[test]
fn large_costs_give_the_right_sum_or_an_error() {
    let tolls = Saved::new(TOLLS);
    let edges = [1 << 31, 1 << 32, 1 << 53, 1 << 62].map(|edge: i64| [edge - 1, edge, 1]);
    let extremes =
        [[i64::MAX - 2, 1, 1], [i64::MAX - 1, 1, 1], [i64::MAX, i64::MAX, 2], [i64::MAX; 3], [i64::MAX / 3; 3]];
    for [a, b, c] in edges.into_iter().chain(extremes) {
        for algorithm in ALGORITHMS.into_iter().filter(|&algorithm| algorithm != "bfs") {
            for backend in ["native", "interpreter"] {
                let ran = tolls
                    .start("run", &["--algo", algorithm, "--backend", backend], &format!("{a} {b} {c}\n"))
                    .finish();
                match a.checked_add(b).and_then(|sum| sum.checked_add(c)) {
                    Some(sum) => assert_eq!(ran.stdout, format!("{sum}\n"), "{algorithm}: {}", ran.stderr),
                    None => assert!(ran.refused().contains("the total cost passes"), "{algorithm}"),
                }
            }
        }
    }
}
