//! The rules of meaning in `docs/language.md`.

use super::{fails, output, path, size};
use crate::harness::with_spec;

/// One move, made once from `n = 1`.
fn once(body: &str) -> String {
    format!(
        "state n: -9..=9 = 1\nstate xs: [0..=9; 2] = [3, 4]\nmove go {{\n{body}\n}}\ngoal n != 1\noutput \"{{n}}\" else \"refused\""
    )
}

#[test]
fn types_are_checked_before_anything_runs() {
    fails(&once("if false { n = 'a' }"), "", &["expected an int, found text"]);
    fails("state n = 0\nmove go { n += 1 }\ngoal n == 1", "", &["every state variable needs a finite range"]);
}

#[test]
fn before_body_after_and_always_run_in_that_order() {
    let spec = "state trace: 0..=9999 = 0
        after { trace = trace * 10 + 3 }
        always trace in [0, 1234]
        move go { trace = trace * 10 + 2 }
        after { trace = trace * 10 + 4 }
        before { trace = trace * 10 + 1 }
        goal trace > 0
        output \"{trace}\"";
    assert_eq!(output(spec, ""), "1234");
}

#[test]
fn a_failed_require_undoes_the_whole_move() {
    let spec = "state n: 0..=9 = 0
        state ticks: 0..=9 = 0
        before { ticks += 1 }
        move add(k in 1..=3) {
          n += k
          cost k
          require k != 1
        }
        after { require n != 2 }
        goal n > 0
        output \"{n} {ticks} {cost}\"";
    assert_eq!(output(spec, ""), "3 1 3");
}

#[test]
fn a_move_that_changes_nothing_is_no_edge() {
    assert_eq!(size(&once("n += 1\nn -= 1"), ""), (1, 0));
    assert_eq!(size("state t: 0..3 = 0\nmove wait {}\nafter { t = (t + 1) % 3 }\ngoal false", ""), (3, 3));
}

#[test]
fn a_start_must_meet_the_conditions() {
    assert_eq!(output("state n: 0..=1 = 0\nmove go { n = 1 }\nalways n == 1\ngoal true", ""), "-1");
}

#[test]
fn division_is_euclidean() {
    let results = ["-7 * n / 2", "-7 * n % 2", "7 * n / -2", "-7 * n / -2", "-7 * n % (-4 * n) + 1", "-7 * n >> 1"];
    assert_eq!(
        results.map(|value| output(&once(&format!("n = {value}")), "")),
        ["-4", "refused", "-3", "4", "2", "-4"]
    );
}

#[test]
fn and_or_if_and_else_work_out_only_what_they_need() {
    for value in [
        "int(n > 5 and xs[n + 5] == 0) + 2",
        "int(n < 5 or 1 / (n - 1) == 0) + 1",
        "if n == 1 then 2 else xs[n + 5]",
        "(n + 1) else xs[n + 5]",
    ] {
        assert_eq!(output(&once(&format!("n = {value}")), ""), "2", "{value}");
    }
}

#[test]
fn ranges_are_checked_when_a_move_ends() {
    assert_eq!(output(&once("n += 1000\nxs[0] = -n\nn -= 995\nxs[0] += 1001"), ""), "6");
    assert_eq!(output(&once("n += 1000\nrequire n < 9"), ""), "refused");
}

#[test]
fn cells_off_the_board_are_values_that_cannot_be_stored() {
    let spec = |body: &str| {
        format!("board[2, 2]\npiece at = cell(0, 0)\nmove go {{\n{body}\n}}\ngoal at != cell(0, 0)\noutput \"{{at}}\"")
    };
    let excursion =
        "at += left * 5\nrequire at not in region(square(cell(0, 0), 9)) and at.column == -5\nat += right * 6";
    assert_eq!(output(&spec(excursion), ""), "0,1");
    fails(&spec("at += left"), "", &["`at` cannot be (0,-1)", "off the board"]);
}

#[test]
fn faults_name_the_line_the_move_and_the_state() {
    for (body, message, line) in [
        ("n = (9223372036854775807 + n) % 2", "overflows a 64-bit integer", 5),
        ("n = (n + 1) * 4611686018427387904 % 2", "overflows a 64-bit integer", 5),
        ("n = (-9223372036854775807 - n) / -n % 2", "overflows a 64-bit integer", 5),
        ("n = (n << 63) % 2", "overflows a 64-bit integer", 5),
        ("n = n << n + 63", "a shift takes 0 to 63 places", 5),
        ("n = 1 / (n - 1)", "divided by zero", 5),
        ("n = 1 % (n - 1)", "divided by zero", 5),
        ("n = xs[n + 1]", "there is no index 2 in 2 items", 5),
        ("xs[n - 2] = 0", "there is no index -1 in 2 items", 5),
        ("n = first(x in xs where x > 5) + 1", "`none`", 5),
        ("n = one(xs)", "expected exactly one", 5),
        ("n = 2\ncost -n", "the cost -2 is negative", 6),
        ("n += 9", "`n` cannot be 10", 2),
        ("xs[n] = 10", "`xs` cannot hold 10", 3),
        ("push(xs, 1)", "3 items", 3),
    ] {
        fails(&once(body), "", &[message, &format!("tiny.puz:{line}:"), "in the move `go`", "n = 1, xs = [3 4]"]);
    }
}

#[test]
fn an_endless_loop_is_a_fault() {
    fails(&once("while n == 1 {}"), "", &["never ends", "tiny.puz:5:", "in the move `go`", "n = 1"]);
    fails(&once("while n > 0 { n += 1 }"), "", &["10000000 times", "tiny.puz:5:", "in the move `go`", "n = 1"]);
}

#[test]
fn rules_cannot_tell_interchangeable_members_apart() {
    let spec = |body: &str| {
        format!("state xs: [0..=1; 2] = [0, 0]\ninterchangeable xs\nmove go(x in xs) {{ {body} }}\ngoal false")
    };
    for body in ["xs[0] = 1", "x = first(xs)", "x = find(xs, 0)", "require xs == [1, 0]", "require [1, 0] < xs"] {
        fails(&spec(body), "", &["a rule cannot go by their order"]);
    }
    for (body, states) in [("require xs == [0; 2]\nx = 1", 2), ("require sorted(xs) != [0, 1]\nx = 1", 2), ("x = 1", 3)]
    {
        assert_eq!(size(&spec(body), "").0, states, "{body}");
    }
    fails(&spec("x = number(x) - 1"), "", &["a rule cannot ask which member is which"]);
}

#[test]
fn output_has_the_inputs_own_order_of_interchangeable_members() {
    let spec = "state xs: [0..=9; 3] = [5, 1, 3]
        interchangeable xs
        move grow(x in xs where x == 1) as \"{number(x)}\" { x = 9 }
        goal 9 in xs
        output \"{moves}: {xs}\"";
    assert_eq!(output(spec, ""), "2: 5 9 3");
}

#[test]
fn a_label_is_one_word_and_picks_out_one_move_where_it_is_read() {
    let spec = |label: &str| format!("state n: 0..=2 = 0\nmove go(k in 1..=2) as \"{label}\" {{ n = k }}\ngoal n == 2");
    assert_eq!(path(&spec("to{k}"), ""), "to2");
    fails(&spec("to {k}"), "", &["cannot be a label"]);
    fails(&spec("-"), "", &["cannot be a label"]);
    assert_eq!(path(&spec("to"), ""), "to");
    let read_back = with_spec("play", &format!("puzzle p\n{}", spec("to")), &[], "to");
    assert!(format!("{}{}", read_back.stdout, read_back.stderr).contains("have the label `to`"));
}

#[test]
fn threads_and_back_ends_print_the_same_solution() {
    let spec = "puzzle lamps
        state lit: set of 0..16 = {}
        move light(i in 0..16) { lit += i }
        goal count(lit) == 9";
    let run = |flags: &[&str]| with_spec("run", spec, &[&["--path"], flags].concat(), "").ok();
    let alone = run(&["--threads", "1", "--backend", "interpreter"]);
    assert!(alone.starts_with("9\nlight("), "{alone}");
    assert_eq!(run(&["--threads", "4"]), alone);
}

#[test]
fn a_false_hint_is_refuted_and_the_case_is_solved_without_it() {
    let spec = "puzzle hinted\nstate n: 0..=2 = 0\nmove go { n = min(n + 1, 2) }\ngoal n == 2\nhint dead n == 1";
    let ran = with_spec("run", spec, &[], "");
    assert!(ran.stdout == "2\n" && ran.stderr.contains("this hint is false") && ran.stderr.contains(":5:"), "{ran:?}");
    assert_eq!(with_spec("run", spec, &["--no-hints"], "").stderr, "");
}

#[test]
fn names_hide_builtins_and_keywords_are_contextual() {
    let spec = "input { goal: int, move: int }
        let up = 2
        def abs(x) = x * up
        state state: 0..=99 = move
        state count: 0..=9 = 0
        move require {
          let cost = abs(state)
          state, count = cost, count + count([7])
        }
        goal state == goal
        output \"{count}\"";
    assert_eq!(output(spec, "24 3"), "3");
    assert_eq!(
        output("state 수: 0..=2 = 0\nmove 더하기 { 수 += 1 }\ngoal 수 == 2\noutput \"{moves}\"", ""),
        "더하기 더하기"
    );
}

#[test]
fn leaving_a_loop_ends_it_however_long_its_range() {
    let spec = |body: &str| format!("state n: 0..=99 = 2\n{body}\ngoal n > 9\noutput \"{{cost}} {{n}}\"");
    let by_return = "def root(x) {
          for i in 1..=1_000_000_000_000 { if i * i > x { return i } }
          return 0
        }
        move go { n += root(n) }";
    assert_eq!(output(&spec(by_return), ""), "3 10");
    let by_break = "move go {
          for i in 0..1_000_000_000_000, j in 0..1_000_000_000_000 {
            n += 1
            if i + j == 2 { break }
          }
        }";
    assert_eq!(output(&spec(by_break), ""), "3 11");
    let by_filter = "move go {
          let done = false
          for _ in 0..9 where not done, _ in 0..4 { n, done = n + 1, true }
          for skips in [true, false, true, false] where not skips { n += 1 }
        }";
    assert_eq!(output(&spec(by_filter), ""), "2 14");
}

#[test]
fn cells_that_depend_on_the_board_come_below_it() {
    let rules = "piece at = cell(0, 0)\nmove go { at += right }";
    for (value, board, goal) in [
        ("{cell(0, 1)}", "board[1, 2]", "{at} == wanted"),
        ("[(place: {cell(0, 1)})]", "input { _map: grid of digits 0..=9 }", "{at} == wanted[0].place"),
        ("cell(0, 3)", "board[1, 2] wraps", "at == wanted"),
    ] {
        fails(&format!("let wanted = {value}\n{board}\n{rules}\ngoal {goal}"), "00", &["the board has no size yet"]);
        assert_eq!(output(&format!("{board}\nlet wanted = {value}\n{rules}\ngoal {goal}"), "00"), "1");
    }
    assert_eq!(output(&format!("let wanted = cell(0, 1)\nboard[1, 2]\n{rules}\ngoal at == wanted"), ""), "1");
}

#[test]
fn a_picture_too_large_to_frame_is_an_error() {
    let spec = "puzzle far\nstate done = false\nmove go { done = true }\ngoal done
        draw { paint [cell(0, 0), cell(100000, 100000)] as 'x' }";
    assert!(with_spec("run", spec, &["--show"], "").refused().contains("this picture would have more than"));
}
