//! What `engine check` says of the mistakes that newcomers make, and of rules that do not suit a level.

use crate::harness::{engine, files, root, with_spec};

const COUNTER: &str = "puzzle counter\ninput each case { top: 1..=1000000 }\nstate n: 0..=top = 0\nstate odd = false\n";

#[test]
fn each_report_tells_how_to_mend_the_spec() {
    insta::glob!("mistakes/*.puz", |path| {
        let source = std::fs::read_to_string(path).unwrap();
        let ran = with_spec("check", &source, &[], "");
        assert_eq!(ran.status, if ran.stderr.starts_with("error") { 2 } else { 0 }, "{}", ran.stderr);
        assert!(ran.stderr.contains("hint: "), "{}", ran.stderr);
        insta::with_settings!({ snapshot_path => "mistakes", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!("report", format!("{source}\n=== report\n{}", ran.stderr));
        });
    });
}

#[test]
fn the_shipped_specs_draw_no_warning() {
    let specs = files(&root().join("puzzles"), "puz");
    let arguments: Vec<&str> = ["check"].into_iter().chain(specs.iter().map(|path| path.to_str().unwrap())).collect();
    let ran = engine(&arguments, "");
    assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
}

#[test]
fn a_level_shows_the_bits_and_what_never_happens() {
    let rules = "move add { require n + 2 <= top\n n += 2 }\nmove undo { require n > 0\n require odd\n n -= 1 }\n\
                 move stay { n = n }\nmove jump(k in 1..top - 9) { n = k }\ngoal n == 5\n";
    let ran = with_spec("check", &format!("{COUNTER}{rules}"), &["--level", "-"], "3\n9\n");
    assert_eq!(ran.status, 0);
    insta::with_settings!({ snapshot_path => "mistakes", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!("level", format!("{}\n{}", ran.stdout, ran.stderr));
    });
}

#[test]
fn a_walk_that_is_cut_short_claims_nothing() {
    let spec = format!("{COUNTER}move add {{ require n < top\n n += 1\n odd = not odd }}\ngoal n == top\n");
    let check =
        |arguments: &[&str], level: &str| with_spec("check", &spec, &[&["--level", "-"], arguments].concat(), level);
    let ran = check(&["--max-states", "50"], "100");
    assert_eq!(ran.status, 3);
    assert!(ran.stderr.starts_with("note: the goal was not met in the states that were visited"), "{}", ran.stderr);
    // One case that meets the goal settles it.
    let ran = check(&["--max-states", "50"], "100\n7\n");
    assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
    let capped = with_spec("check", &format!("{spec}limit 6 moves\n"), &["--level", "-"], "7");
    assert!(capped.stderr.starts_with("warning: the goal is never met on this level, within the `limit`"));
    assert_eq!(with_spec("check", &format!("{spec}limit 7 moves\n"), &["--level", "-"], "7").stderr, "");
    assert!(check(&[], "0").refused().contains("<stdin>:1"));
}

/// What a spec prints whose only state is a goal.
fn printed(declarations: &str, output: &str) -> String {
    let spec = format!(
        "puzzle p\n{declarations}\nstate done = true\nmove m {{ done = false }}\ngoal done\noutput \"{output}\""
    );
    with_spec("run", &spec, &[], "").ok()
}

#[test]
fn a_def_may_return_early() {
    let defs = "
        def factors(n) {
          if n < 4 { return [n] }
          for a in 2..n {
            let b = 2
            while b < n {
              if a * b == n { return [a, b] }
              if a * b > n { break }
              b += 1
            }
          }
          if n == 5 { return [] } else { return [0] }
        }
        def halve(n) {
          if n % 2 == 1 { return }
          n /= 2
        }
        def halved(n) {
          for _ in 0..2 { halve(n) }
          return n
        }";
    let output = "{join([join(factors(n), 'x') for n in [3, 12, 5, 7]], ',')}/{halved(6)}/{halved(24)}";
    assert_eq!(printed(defs, output), "3,2x6,,0/3/6\n");
}

#[test]
fn nothing_of_a_loop_runs_after_its_break() {
    let def = "def f(xs) {\n let sum = 0\n for i in 0..9 where xs[i] > 0 {\n sum += xs[i]\n if i == 1 { break }\n }\n return sum\n}";
    assert_eq!(printed(def, "{f([4, 5])}"), "9\n");
}

#[test]
fn a_type_is_learnt_from_a_later_assignment() {
    let defs = "
        def add(items, item) { push(items, item) }
        def lowest(pairs) {
          let best = none
          let seen = [[]; 2]
          for pair in pairs {
            if best == none or pair.0 < best.0 { best = pair }
            add(seen[1], pair)
          }
          return best.1 + seen[1][0].1
        }";
    assert_eq!(printed(defs, "{lowest([(3, 100), (1, 20), (2, 3)])}"), "120\n");
}

#[test]
fn a_loop_name_is_a_copy_unless_it_is_assigned() {
    let defs = "
        def keep(out, item) { push(out, item) }
        def bump(item) { item += 1 }
        def drained(items) {
          let out = []
          for item in items {
            keep(out, item)
            pop(items)
          }
          return out
        }
        def bumped(rows) {
          for row in rows, item in row { bump(item) }
          return flatten(rows)
        }
        let (first_list, second_list) = (drained([1, 2, 3]), bumped([[1], [2, 3]]))";
    assert_eq!(printed(defs, "{first_list}/{second_list}"), "1 2 3/2 3 4\n");
}

#[test]
fn a_loop_in_the_input_may_name_a_value() {
    let input = "puzzle p\ninput {\n xs: [int; 2]\n for x in xs {\n let square = x * x\n check square < 50 else \"{square} is large\"\n }\n}\n";
    let spec = format!("{input}state done = false\nmove m {{ done = true }}\ngoal done\n");
    assert_eq!(with_spec("run", &spec, &[], "3 7").ok(), "1\n");
    assert!(with_spec("run", &spec, &[], "3 8").refused().contains("64 is large"));
}
