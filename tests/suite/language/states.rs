//! What a state can hold, and how wide it can be.

use super::{BACKENDS, output, path, size};
use crate::harness::with_spec;

#[test]
fn ints_bools_enums_and_records() {
    let spec = "enum Light { red, amber, green }
        state lamp: (light: Light, level: -1..=1, on: bool) = (light: red, level: 0, on: false)
        move paint(light in Light) { lamp.light = light }
        move dim(by in [-1, 1] where lamp.level + by in -1..=1) { lamp.level += by }
        move flick { lamp.on = not lamp.on }
        goal lamp == (light: green, level: -1, on: true)";
    assert_eq!(output(spec, ""), "3");
    assert_eq!(size(spec, ""), (18, 18 * 2 + 6 * 4 + 18));
}

#[test]
fn a_domain_may_be_sparse_or_text() {
    let spec = "state n: [1, 10, 100, 1000] = 1
        state name: ['a', 'aa', 'aaa', 'aaaa'] = 'a'
        move grow {
          require n < 1000
          n, name = n * 10, name + 'a'
        }
        goal n == 100
        output \"{cost} {name}\"";
    assert_eq!(output(spec, ""), "2 aaa");
}

#[test]
fn arrays_take_slices_gathers_and_simultaneous_assignment() {
    let spec = |body: &str| {
        format!("state xs: [0..4; 4] = [0, 1, 2, 3]\nmove go {{ {body} }}\ngoal xs != [0, 1, 2, 3]\noutput \"{{xs}}\"")
    };
    assert_eq!(output(&spec("xs[1..=3] = reversed(xs[1..])"), ""), "0 3 2 1");
    assert_eq!(output(&spec("xs[[0, 1, 3]] = xs[[3, 0, 1]]"), ""), "3 0 2 1");
    assert_eq!(output(&spec("xs[0], xs[xs[0] + 2] = xs[1], xs[0]"), ""), "1 1 0 3");
    assert_eq!(output(&spec("swap(xs[0], xs[3])"), ""), "3 1 2 0");
    assert_eq!(output(&spec("for x in xs where x > 1 { x -= 2 }"), ""), "0 1 0 1");
    assert_eq!(output(&spec("xs = sorted(x in xs: x % 2)"), ""), "0 2 1 3");
}

#[test]
fn a_grid_of_values() {
    let spec = "input { given: grid of digits 0..=2 }
        state dials: grid of 0..=2 = given
        move bump(line in lines(right) + lines(down)) { for c in line { dials[c] = (dials[c] + 1) % 3 } }
        goal max(dials) == 0";
    assert_eq!(output(spec, "12\n20"), "2");
    assert_eq!(output(spec, "10\n00"), "-1");
    assert_eq!(size(spec, "00\n00").0, 27);
}

#[test]
fn sets() {
    let spec = "state held: set of 'a'..='d' = {'a'}
        move toggle(letter in 'a'..='d') { held ^= letter }
        goal held == {'b', 'c'}";
    assert_eq!(output(spec, ""), "3");
    assert_eq!(size(spec, ""), (16, 64));
}

#[test]
fn a_stack_can_reverse_and_a_queue_cannot() {
    let spec = |end: &str, take: &str| {
        format!(
            "input {{ wanted: [1..=3; 3] }}
            state next: 1..=4 = 1
            state siding: list of 1..=3 max 3 = []
            state gone: 0..=3 = 0
            move enter as \"in\" {{
              require next <= 3
              push(siding, next)
              next += 1
            }}
            move leave as \"out\" {{
              require gone < 3 and {end}(siding) == wanted[gone]
              {take}(siding)
              gone += 1
            }}
            goal gone == 3"
        )
    };
    let (stack, queue) = (spec("last", "pop"), spec("first", "pop_front"));
    assert_eq!(path(&stack, "3 2 1"), "in in in out out out");
    assert_eq!(output(&stack, "3 1 2"), "-1");
    assert_eq!(["1 2 3", "3 2 1"].map(|order| output(&queue, order)), ["6", "-1"]);
}

#[test]
fn unordered_groups_of_numbers_records_sets_and_lists() {
    // Two members with four values each make ten unordered pairs.
    for (domain, initial, change) in [
        ("0..4", "0", "x = (x + 1) % 4"),
        ("(a: bool, b: bool)", "(a: false, b: false)", "x = (a: x.b, b: not x.a)"),
        ("set of 1..=2", "{}", "choose n in 1..=2\nx += n"),
        ("list of [7] max 3", "[]", "if count(x) < 3 { push(x, 7) }"),
    ] {
        let spec = format!(
            "state group: [{domain}; 2] = [{initial}; 2]\ninterchangeable group\nmove go(x in group) {{\n{change}\n}}\ngoal false"
        );
        assert_eq!(size(&spec, "").0, 10, "{domain}");
        assert_eq!(size(&spec.replace("interchangeable group", ""), "").0, 16, "{domain}");
    }
}

/// A lamp is lit at either end of a row, or put out again, so states differ in the first and the last bits alike.
#[test]
fn states_of_every_width() {
    let shapes = [
        ("set of 0..n = {}", "lit ^= i", "i in lit"),
        ("[bool; n] = [false; n]", "lit[i] = not lit[i]", "lit[i]"),
        ("region = {}", "lit ^= cell(0, i)", "cell(0, i) in lit"),
    ];
    for (declared, toggle, is_lit) in shapes {
        let spec = format!(
            "puzzle wide
            input each case {{ n: int }}
            board[1, n]
            let ends = [0, n / 2, n - 2, n - 1]
            state lit: {declared}
            move toggle(i in ends) {{ {toggle} }}
            goal all(i in ends: {is_lit})"
        );
        let widths = [63, 64, 65, 127, 128, 129, 5000];
        let input = widths.map(|width| format!("{width}\n")).concat();
        for backend in BACKENDS.map(|backend| format!("{backend:?}").to_lowercase()) {
            let ask = |command| with_spec(command, &spec, &["--json", "--backend", &backend], &input).json();
            let (solved, explored) = (ask("run"), ask("explore"));
            for (at, width) in widths.into_iter().enumerate() {
                let found = (solved[at]["stats"]["bits"].as_u64(), solved[at]["cost"].as_u64());
                assert_eq!(found, (Some(width), Some(4)), "{declared} on {backend}");
                assert_eq!(explored[at]["by_depth"], serde_json::json!([1, 4, 6, 4, 1]), "{width} bits of {declared}");
            }
        }
    }
}

#[test]
fn numbers_that_fill_or_straddle_words() {
    let spec = "state small: 0..=6 = 0
        state whole: -9223372036854775807 - 1..=9223372036854775807 = 9223372036854775807
        state wide: [0..1 << 43; 3] = [1; 3]
        move go {
          require small < 6
          small += 1
          whole = -1 - whole
          for x in wide { x *= 128 }
        }
        goal small == 5
        output \"{whole} {wide}\"";
    assert_eq!(output(spec, ""), format!("{} {1} {1} {1}", i64::MIN, 1u64 << 35));
}
