//! Native code as a user meets it. engine/codegen/tests holds it against the interpreter on random specs.

use crate::harness::with_spec;

/// The table of states and the answer of each case, which must be the interpreter's and come from native code alone.
#[track_caller]
pub fn agreed(spec: &str, input: &str) -> Vec<serde_json::Value> {
    let [expected, got] = ["interpreter", "native"].map(|backend| {
        let run = |command| with_spec(command, spec, &["--json", "--backend", backend], input).json();
        let has_values = spec.contains("  gain ") || spec.contains("  roll ");
        let mut results = [if has_values { Vec::new() } else { run("explore") }, run("run")].concat();
        for result in &mut results {
            let stats = result.as_object_mut().unwrap().remove("stats").unwrap();
            assert!(
                stats["backend"] == backend && !stats["remarks"].to_string().contains("the interpreter ran"),
                "{stats}"
            );
            result["bits"] = stats["bits"].clone();
        }
        results
    });
    assert_eq!(got, expected);
    got
}

#[test]
fn states_of_any_width_keep_their_first_and_last_bits() {
    let spec = r#"
        puzzle lamps
        input each case { width: int }
        state lit: set of 0..width = {}
        move toggle(lamp in {0, 31, 62, min(63, width - 1), width / 2, width - 2, width - 1}) { lit ^= lamp }
        goal lit == {0, width - 1}
    "#;
    let widths = [63, 64, 65, 127, 128, 129, 5000];
    let results = agreed(spec, &widths.map(|width| format!("{width}\n")).concat());
    for (at, width) in widths.into_iter().enumerate() {
        let lamps = std::collections::BTreeSet::from([0, 31, 62, 63.min(width - 1), width / 2, width - 2, width - 1]);
        assert_eq!([&results[at]["bits"], &results[at]["states"]], [width, 1 << lamps.len()].each_ref());
        assert_eq!(results[widths.len() + at]["cost"], 2);
    }
}

#[test]
fn a_computed_index_reaches_every_word_of_a_wide_list() {
    let spec = r#"
        puzzle baton
        input each case { length: int }
        state row: [0..=4; length] = [4] + [0; length - 1]
        move pass(by in [1, 20]) {
          let from = find(row, 4)
          swap(row[from], row[(from + by) % length])
        }
        goal row[length - 1] == 4
    "#;
    let results = agreed(spec, "21\n22\n43\n700");
    let column = |name: &str| results.iter().filter_map(|result| result[name].as_u64()).collect::<Vec<_>>();
    assert_eq!((column("states"), column("cost")), (vec![21, 22, 43, 700], vec![1, 2, 4, 53]));
}

/// The sum of a value over every `a` and `b` from 0 to 5, in the first case and in a later one.
#[track_caller]
fn total(value: &str) -> i64 {
    let spec = format!(
        "puzzle total
        input each case {{ xs: [int; 3] }}
        board[9, 9]
        state a: 0..=6 = 0
        state b: 0..=5 = 0
        state sum: -999999999..=999999999 = 0
        def wide = [1000 * a - b, 77 * b * b, a, b]
        def some = [n for n in wide where n % 3 != 1]
        def word = ['abc'[n / 3 % 3] for n in some]
        def area = {{cell(a, b), cell(b + 3, a + 3), cell(2, 3), cell(2, 4)}}
        move next {{
          require a < 6
          sum += {value}
          a, b = a + (b + 1) / 6, (b + 1) % 6
        }}
        goal a == 6
        output \"{{sum}}\""
    );
    agreed(&spec, "4 9 2\n4 9 2")[3]["output"].as_str().unwrap().parse().unwrap()
}

#[test]
fn an_arm_that_is_not_taken_has_no_effect() {
    assert_eq!(total("if b % 3 == 0 then 1 else a % (b % 3)"), 12 + 6);
}

#[test]
fn a_test_may_guard_an_index_into_a_constant_list() {
    assert_eq!(total("if a < 3 then xs[a] else 100"), 6 * (15 + 300));
    assert_eq!(total("if a - 2 in 0..3 then xs[a - 2] else 100"), 6 * (15 + 300));
}

#[test]
fn the_items_that_a_filter_drops_have_no_effect() {
    assert_eq!(total("count(join([xs[i] for i in [a, b] where i < 3]))"), 2 * 18);
}

#[test]
fn a_piece_straddles_the_edge_of_a_large_board_that_wraps() {
    let spec = r#"
        puzzle drift
        board[33, 35] wraps
        piece bar = rigid([cell(1, 0), cell(2, 0)])
        move rise { bar += up }
        goal bar covers [cell(0, 0), cell(32, 0)] and bar within {cell(0, 0), cell(32, 0)}
    "#;
    let results = agreed(spec, "");
    assert_eq!([&results[0]["states"], &results[1]["cost"]], [33, 2].each_ref());
}

#[test]
fn cases_that_differ_only_in_thin_walls_have_their_own_code() {
    let spec = r#"
        puzzle walls
        input each case { map: grid[1, 2] of { floor '.' } with thin_walls }
        piece walker = cell(0, 0)
        move step(d in orthogonal) {
          require walker in exits(map, d)
          walker += d
        }
        goal walker == cell(0, 1)
    "#;
    let input = ["|.|.|", "|. .|", "|.|.|"].map(|row| format!("+-+-+\n{row}\n+-+-+\n")).concat();
    assert_eq!(with_spec("run", spec, &["--backend", "native", "--threads", "1"], input).ok(), "-1\n1\n-1\n");
}

#[test]
fn values_with_too_many_possibilities_to_list_are_compiled() {
    for value in [
        "int(some < reversed(some)) + 2 * int((a, wide) <= (b, some)) + 4 * int([find(some, 0), a] < [find(wide, 2), b])",
        "min(c in area: (manhattan(c, cell(a, 4)), c)).1.column",
        "sum((i, n) in enumerate(sorted(n in some: n % 4)): i * n)",
        "sum(s in subsets({a, b + 5, 2 * a + b}, 1..=2): count(s) * sum(s))",
        "sum((i, p) in enumerate(permutations(wide[..3])): i * p[1]) + chunks(wide, 3)[1][0] + sum(repeated(some))",
        "list(area)[b % 3].column + count(closure(c in [cell(2, 2)]: [e for e in neighbors(c) where e in area]))",
        "sum(closure(n in [a] where n != 4: [(n + b) % 7, n / 2]))",
        "int(join(word) == 'bab') + 2 * int('ca' in join(word)) + 4 * int(join(word) in ['', 'aa', 'aaaa', 'cba', 'bcab', 'x'])",
        "grid(c in area: c.row * a)[cell(b, 3)] else 50",
        "int(is_line(area - cell(b + 3, a + 3), 3)) + 2 * int(is_line([cell(a, b), cell(3, 3)], 2))",
        "(1000 * a - 2500) / (2 * b - 5) + (a - 3) % (2 * b - 5)",
        "count(area - region(if a > b then cell(a, b) else none))",
        "matching([wide, some, [a, find(some, b)]]) else -1",
        "matching([[manhattan(c, cell(i, i * i)) for i in 0..4] for c in area]) else -1",
        "{cell(1, 2): 5, cell(4, 0): 7}[cell(a, 1000 * b - 1998)] else int(cell(a, b) in square(cell(3, 3), 1))",
    ] {
        assert_ne!(total(value), 0, "{value}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn memory_stays_flat_over_ten_thousand_cases() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::{Command, Stdio};

    // The target is a constant in the code, so a thousand routines are compiled and must be freed.
    let spec = "puzzle count\ninput each case { n: int }\nstate x: 0..=n = n - 3\nmove add { x += 1 }\nalways x <= n\ngoal x == n";
    let file = tempfile::Builder::new().suffix(".puz").tempfile().unwrap();
    std::fs::write(&file, spec).unwrap();
    let mut command = Command::new(crate::harness::ENGINE);
    command.arg("run").arg(file.path()).args(["--backend", "native", "--threads", "1"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut stdin, mut answers) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut peak_kilobytes_after = |thousand: usize| {
        stdin
            .write_all(
                (0..1000).map(|case| format!("{}\n", 3 + 100 * thousand + case / 10)).collect::<String>().as_bytes(),
            )
            .unwrap();
        (0..1000).for_each(|_| assert_eq!(answers.next().unwrap().unwrap(), "3"));
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB"));
        peak.unwrap().parse::<u64>().unwrap()
    };
    let peaks: Vec<u64> = (0..10).map(&mut peak_kilobytes_after).collect();
    drop(stdin);
    assert!(child.wait().unwrap().success());
    assert!(peaks[9] < peaks[1] + 2048, "{peaks:?}");
}
