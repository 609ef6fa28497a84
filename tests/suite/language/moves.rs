//! Moves, definitions, starts, goals and output.

use super::{output, path, size};
use crate::harness::with_spec;

const COUNTER: &str = "state n: 0..=20 = 0\nalways n <= 20";

#[test]
fn ranges_depend_on_the_state_and_on_earlier_parameters() {
    let spec = format!("{COUNTER}\nmove add(a in 1..=n + 1, b in 0..a where b % 2 == 0) {{ n += a + b }}\ngoal n == 8");
    assert_eq!(path(&spec, ""), "add(1,0) add(2,0) add(3,2)");
}

#[test]
fn parameters_may_be_subsets_or_pairs() {
    let spec = format!("{COUNTER}\nmove add(part in subsets([1, 4, 9], 2)) {{ n += sum(part) }}\ngoal n == 13");
    assert_eq!(path(&spec, ""), "add(4+9)");
    let spec =
        format!("{COUNTER}\nmove go((from, to) in [(0, 5), (5, 9), (1, 9)] where from == n) {{ n = to }}\ngoal n == 9");
    assert_eq!(path(&spec, ""), "go(0,5) go(5,9)");
}

#[test]
fn two_parameters_over_one_list_take_different_members() {
    let spec = "state xs: [0..=9; 2] = [1, 0]
        move add(a in xs, b in xs) as \"{number(a)}+{number(b)}\" {
          a += b
          require a <= 9
        }
        goal 2 in xs
        limit 2 moves";
    assert_eq!(output(spec, ""), "2");
}

#[test]
fn choose_sees_what_the_move_has_done() {
    let spec = format!("{COUNTER}\nmove go {{\nn += 3\nchoose times in 1..=n\nn *= times\n}}\ngoal n == 9");
    assert_eq!(path(&spec, ""), "go(3)");
}

#[test]
fn repeat_makes_a_move_of_each_round_until_one_fails() {
    let spec = |goal: u32| {
        format!(
            "{COUNTER}\nmove run {{\nrequire n == 0\nrepeat k in 2..=9 {{\nn += 1\nrequire n != 5\ncost n\n}}\n}}\ngoal n == {goal}"
        )
    };
    assert_eq!([1, 2, 4, 6].map(|goal| output(&spec(goal), "")), ["-1", "3", "10", "-1"]);
}

#[test]
fn loops_branch_and_break() {
    let spec = "state n: 0..=999 = 0
        move go {
          require n == 0
          for a in 1..=9, b in 1..=2 {
            if a == 3 { break } else if b == 1 { n += 1 } else { n += 10 }
          }
          while true {
            n += 100
            if n > 300 { break }
          }
        }
        goal n > 0
        output \"{n}\"";
    assert_eq!(output(spec, ""), "322");
}

#[test]
fn functions_copy_and_procedures_assign_their_arguments() {
    let spec = "state a: 0..=99 = 12
        state b: 0..=99 = 0
        def total = a + b
        def odd_part(x) {
          while x % 2 == 0 { x /= 2 }
          return x
        }
        def pay(from, to, amount) {
          require amount <= from
          from, to = from - amount, to + amount
          cost amount
        }
        move go { pay(a, b, odd_part(total)) }
        goal a == 6
        output \"{cost} {a} {b}\"";
    assert_eq!(output(spec, ""), "6 6 6");
}

#[test]
fn tables_and_relations_come_from_the_input() {
    let spec = "input { roads: [(from: word, to: word); end] }
        let price = {'a': 1, 'b': 50, 'c': 2, 'd': 3}
        let leads = {town: [road.to for road in roads where road.from == town] for town in price}
        state at: closure(town in ['a']: leads[town]) = 'a'
        move go(to in leads[at]) as \"{to}\" {
          at = to
          cost price[to]
        }
        goal at == 'd'
        output \"{cost}: {join(moves, '>')}\" else \"no way\"";
    assert_eq!(output(spec, "a b\nb d\na c\nc d"), "5: c>d");
    assert_eq!(output(spec, "a b\nd a"), "no way");
}

#[test]
fn the_cheapest_path_need_not_be_the_shortest() {
    let spec = format!("{COUNTER}\nmove leap {{\nn += 6\ncost 7\n}}\nmove step {{ n += 1 }}\ngoal n == 6");
    assert_eq!(output(&spec, ""), "6");
    assert_eq!(output(&format!("{spec}\nlimit 5 moves"), ""), "7");
}

#[test]
fn moves_and_cycles_may_cost_nothing() {
    let spec = |goal: &str| {
        format!("{COUNTER}\nmove spin {{\nn = n / 3 * 3 + (n + 1) % 3\ncost 0\n}}\nmove step {{ n += 1 }}\ngoal {goal}")
    };
    assert_eq!(["n == 2", "n == 8", "false"].map(|goal| output(&spec(goal), "")), ["0", "2", "-1"]);
}

#[test]
fn gravity_and_a_pursuer_run_after_every_move() {
    let spec = "input { lead: int }
        state runner: 0..=9 = lead
        state hunter: 0..=20 = 0
        move run { runner += 1 }
        after { hunter += 2 }
        always hunter < runner
        goal runner == 9";
    assert_eq!(["5", "4"].map(|lead| output(spec, lead)), ["4", "-1"]);
    let spec = "input { map: grid of { air '.', rock '#' } }
        piece at = cell(0, 0)
        move walk {
          at += right
          require at in map.air
        }
        after { while at + down in map.air { at += down } }
        goal at.column == 2
        output \"{at}\"";
    assert_eq!(output(spec, "...\n#..\n##.\n###"), "2,2");
}

#[test]
fn the_best_of_several_starts_is_taken() {
    let spec = |label: &str| {
        format!(
            "start(from in [1, 4, 8]) {label}\nstate n: 0..=9 = from\nalways n <= 7\nmove up {{ n += 1 }}\ngoal n >= 6"
        )
    };
    assert_eq!(path(&spec(""), ""), "start(4) up up");
    assert_eq!(path(&spec("as \"@{from}\""), ""), "@4 up up");
}

#[test]
fn a_start_is_reached_by_moves_that_the_input_lists() {
    let spec = "input { opening: [word; line] }
        state n: 0..5 = 0
        start after opening
        move add(k in 1..=2) as \"+{k}\" { n = (n + k) % 5 }
        goal n == 0";
    assert_eq!(path(spec, "+2 +1 +1"), "+1");
    super::fails(spec, "+2 +3", &["move 2 before the start, `+3`, is not legal"]);
}

#[test]
fn the_best_value_within_a_limit_and_at_a_goal() {
    let spec = |aim: &str| {
        format!("{COUNTER}\nmove add {{ n += 3 }}\nmove double {{ n *= 2 }}\n{aim}\noutput \"{{best}} in {{cost}}\"")
    };
    assert_eq!(output(&spec("maximize n\nlimit 3 moves"), ""), "12 in 3");
    assert_eq!(output(&spec("maximize n"), ""), "18 in 4");
    assert_eq!(output(&spec("maximize n\ngoal n % 2 == 1"), ""), "15 in 4");
    assert_eq!(output(&spec("minimize abs(n - 10)"), ""), "1 in 3");
}

#[test]
fn a_cap_on_moves_is_exact() {
    let spec = |cap: u32| format!("{COUNTER}\nmove add {{ n += 1 }}\ngoal n == 3\nlimit {cap} moves");
    assert_eq!([0, 2, 3].map(|cap| output(&spec(cap), "")), ["-1", "-1", "3"]);
    assert_eq!(size(&spec(2), "").0, 21);
}

#[test]
fn a_label_sees_the_state_before_the_move_and_its_locals_after() {
    let spec = format!("{COUNTER}\nmove add as \"{{n}}>{{next}}\" {{\nlet next = n + 2\nn = next\n}}\ngoal n == 4");
    assert_eq!(path(&spec, ""), "0>2 2>4");
}

#[test]
fn output_reads_the_cost_the_moves_and_the_final_state() {
    let spec =
        |goal: u32, template: &str| format!("{COUNTER}\nmove add {{ n += 2 }}\ngoal n == {goal}\noutput {template}");
    assert_eq!(output(&spec(4, r#""{cost * 10}\n\{{moves}\} {n}""#), ""), "20\n{add add} 4");
    assert_eq!(output(&spec(0, r#""{cost}[{moves}]""#), ""), "0[]");
    assert_eq!(output(&spec(3, r#""{cost else 'NO'}""#), ""), "NO");
    super::fails(&spec(3, r#""{cost}""#), "", &["the output would say `none`"]);
}

#[test]
fn true_hints_leave_the_cost_alone() {
    let spec = "state xs: [0..3; 3] = [0, 0, 0]
        move turn(i in 0..3, by in [1, 2]) { xs[i] = (xs[i] + by) % 3 }
        goal xs == [2, 2, 2]";
    for hint in [
        "hint bound count(x in xs where x != 2)",
        "hint dead sum(xs) > 6",
        "hint unsolvable xs[0] == 9",
        "hint reversible",
        "hint symmetry(by in 1..=2) { xs = rotated(xs, by) }",
    ] {
        assert_eq!(output(&format!("{spec}\n{hint}"), ""), "3", "{hint}");
    }
}

/// From `n`, a rule leads on to `2 * n + 1` modulo 12 until it meets 7.
fn chain(word: &str) -> String {
    format!(
        "state n: 0..12 = 2\nstate settle = false
        move go(from in 0..12) as \"{{from}}\" {{
          n = from
          let seen = [0; 40]
          {word} n != 7 {{
            let next = (2 * n + 1) % 12
            seen[next] = 1
            n = next
            if n == 11 {{ continue }}
          }}
          cost 20 - from
        }}
        goal n == 7"
    )
}

#[test]
fn a_loop_that_never_settles_refuses_its_move_or_is_an_error() {
    let settles = |from: i64| std::iter::successors(Some(from), |n| Some((2 * n + 1) % 12)).take(20).any(|n| n == 7);
    let expected: Vec<String> = (0..12).filter(|&from| settles(from)).map(|from| from.to_string()).collect();
    let legal = |case: puz::Case| Ok(case.start()?.moves()?.iter().map(|own| own.label.clone()).collect::<Vec<_>>());
    assert!(expected.len() < 12);
    assert_eq!(super::each(&chain("settle while"), "", legal).unwrap(), [expected]);
    assert_eq!(output(&chain("settle while"), ""), "10");
    super::fails(&chain("while"), "", &["this loop never ends", "`settle while`"]);
    // A variable that only counts the rounds makes each of them new.
    let long = format!("{COUNTER}\nmove add {{\nlet k = 0\nsettle while k < 3000 {{ k += 1 }}\nn += 1 }}\ngoal n == 1");
    assert_eq!(output(&long, ""), "1");
}

#[test]
fn a_loop_that_settles_leaves_members_interchangeable() {
    let spec = |declaration: &str| {
        format!(
            "state xs: [0..6; 2] = [0, 0]\n{declaration}
            move add(x in xs, by in 1..=2) {{ x = (x + by) % 6 }}
            after {{ settle while any(x in xs: x >= 3) {{ xs = [if x >= 3 then 7 - x else x for x in xs] }} }}
            goal sum(xs) == 4"
        )
    };
    // 3 and 4 lead to each other, which leaves the pairs of 0, 1 and 2.
    assert_eq!([size(&spec(""), "").0, size(&spec("interchangeable xs"), "").0], [9, 6]);
}

#[test]
fn general_code_tells_a_long_loop_from_an_endless_one() {
    let solve = |step: &str| {
        let spec = format!(
            "puzzle p\n{COUNTER}\nmove add {{\nlet k = 0\nwhile k < 20000 {{ k = {step} }}\nn += 1 }}\ngoal n == 3"
        );
        with_spec("run", &spec, &["--backend", "native", "--disable", "specialize"], "")
    };
    assert_eq!(solve("k + 1").ok(), "3\n");
    assert!(solve("(k + 1) % 7").refused().contains("this loop never ends"));
}

#[test]
fn verify_names_the_loop_that_would_never_end() {
    let ran =
        with_spec("test", &format!("puzzle p\n{}\nexample \"e\" {{ play \"2\" }}", chain("settle while")), &[], "");
    assert!(format!("{ran:?}").contains("this loop would never end"), "{ran:?}");
}
