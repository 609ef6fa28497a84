//! Indexes, sweeps and clocks give the answers of a search that has none of them.

use crate::harness::with_spec;
use crate::lowered::numbers;
use fastrand::Rng;
use serde_json::Value as Json;

/// The answers and their statistics. The output must not depend on the shortcut.
#[track_caller]
fn agreed(spec: &str, input: &str, shortcut: &str, flags: &[&str]) -> Vec<Json> {
    let run = |more: &[&str]| with_spec("run", spec, &[&["--json"], flags, more].concat(), input).json();
    let (with, without) = (run(&[]), run(&["--disable", shortcut]));
    let outputs = |answers: &[Json]| Vec::from_iter(answers.iter().map(|answer| answer["output"].clone()));
    assert_eq!(outputs(&with), outputs(&without), "{spec}");
    with
}

fn maps(random: &mut Rng) -> String {
    let mut map = || {
        let mut cells = Vec::from_iter((0..48).map(|_| if random.u8(..5) == 0 { '#' } else { '.' }));
        ['*', '~', '@'].into_iter().for_each(|symbol| cells[random.usize(..48)] = symbol);
        cells.chunks(8).flat_map(|row| row.iter().chain(&['\n'])).collect::<String>()
    };
    (0..40).map(|_| map()).collect()
}

#[test]
fn a_region_that_spreads_becomes_a_clock_only_where_earlier_is_never_worse() {
    let opening = "puzzle fire
        input each case { map: grid[6, 8] of { open '.@*~', wall '#', me '@', fire '*', water '~' } }
        piece me = one(map.me)
        state hot: region = map.fire
        state wet: region = map.water
        goal me.column == 0 or me.row == 5 and me.column > 5\n";
    let step = |rest: &str| format!("move step(d in orthogonal) {{\nme += d\n{rest}\n}}\n");
    for (rules, has_clock) in [
        (step("hot += touching(hot) & map.open\nrequire me in map.open and me not in hot"), true),
        (step("require me in map.open - hot\nhot = hot | (touching(hot) - map.wall)") + "limit 3 moves", true),
        (
            step("")
                + "board wraps\nafter {\nhot |= touching(hot)\nwet |= map.open & touching(wet)\n}\nalways me not in hot | wet",
            true,
        ),
        (
            step(
                "hot += touching(hot) & map.open\nrequire me in map.cells and not any(e in [up, left]: me + e in hot)",
            ),
            true,
        ),
        (step("hot += touching(hot) & map.open\nrequire me in map.open and (me in hot or me.row < 3)"), false),
        (step("hot += touching(hot) & map.open\nrequire me in map.open - hot") + "move wait {}", false),
        (step("hot += touching(hot) & map.open\nrequire me in map.open - hot\nhot -= me + d"), false),
    ] {
        let answers = agreed(&format!("{opening}{rules}"), &maps(&mut Rng::with_seed(1)), "clock", &[]);
        assert_eq!(answers[0]["stats"]["remarks"].to_string().contains("a clock"), has_clock, "{rules}");
        assert!(answers.iter().any(|answer| answer["cost"].as_u64() > Some(1)), "{rules}");
    }
}

#[test]
fn an_index_meets_the_same_items_in_the_same_order() {
    let random = &mut Rng::with_seed(2);
    let input = format!("400\n{}", numbers(1200, || random.u32(1..=60)));
    for (binder, test) in
        [("where f.a == at", "true"), ("", "at == f.a and f.w > 9"), ("where f.a == at or f.b == at", "f.w != 7")]
    {
        let spec = format!(
            "puzzle routes\ninput {{ m: int, flights: [(a: int, b: int, w: int); m] }}\nstate at: 1..=60 = 1
            move fly(f in flights {binder}) {{\nrequire {test}\nat = f.a + f.b - at\ncost f.w\n}}
            goal at == 60\noutput \"{{moves}} {{solutions}} {{[r.cost for r in reached]}}\""
        );
        agreed(&spec, &input, "index", &[]);
        assert!(with_spec("explain", &spec, &[], &input).ok().contains("index"), "{spec}");
    }
}

#[test]
fn a_sweep_gives_least_costs_counts_totals_and_winners() {
    let random = &mut Rng::with_seed(3);
    let input = numbers(400, || random.u32(1..=9));
    let grid = "puzzle p\ninput { w: [int; 400] }\nstate x: 0..400 = 0\nstate y: 0..400 = 399\n";
    let moves = |rest: &str| {
        format!(
            "move go(a in 0..=2, b in 0..=2 where a + b > 0) {{\nrequire x + a < 400 and y >= b\nx += a\ny -= b\n{rest}\n}}\n"
        )
    };
    let end = "goal x == 399 and y == 0\n";
    for rules in [
        moves("cost w[x] * w[y]") + end,
        moves("cost 0") + end + "output \"{solutions % 1000003}\"",
        "state sum: 0..=99999 = 0\nmaximize sum\n".to_owned() + &moves("sum += w[x] * w[y] % 7") + end,
        "players first, second\n".to_owned() + &moves("require w[x] != w[y]"),
    ] {
        let answers = agreed(&format!("{grid}{rules}"), &input, "sweep", &["--no-path"]);
        assert_eq!(answers[0]["stats"]["algorithm"], "sweep", "{rules}");
    }
    // One rare move leads back, and is the cheap way.
    let back = "move back {\nrequire x == 390 and y == 7\nx = 3\ny = 0\ncost 0\n}\ngoal x == 3 and y == 0\n";
    agreed(
        &format!("{grid}{}{back}", moves("cost if x < 4 and y < 9 then 99999 else w[x]")),
        &input,
        "sweep",
        &["--no-path"],
    );
}

/// A dynamic program over two counters and a set, with each thing that fused code must leave to the sweep itself.
fn dynamic_program(random: &mut Rng) -> String {
    let mut one_of = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    let step = one_of(&["+", "-"]);
    let (start, end) = if step == "+" { ("0", "99") } else { ("99", "0") };
    let cost = one_of(&["0", "1", "w[x] % 3", "w[x] * w[y]", "w[x] * 90000000000"]);
    let amount = one_of(&["w[x] - w[y]", "w[y] * 70000000000 - b", "1"]);
    let (adds, question) = match one_of(&["cost", "ways", "ways", "gain", "total", "value"]) {
        "cost" => (String::new(), "output \"{cost}\"".to_owned()),
        "ways" => (
            String::new(),
            format!("output \"{{cost}} {{solutions {}}}\"", one_of(&["% 7", "% 1000003", "% 9000000000000000000", ""])),
        ),
        "gain" => (format!("gain {amount}"), format!("{} gain", one_of(&["maximize", "minimize"]))),
        "total" => {
            let range = one_of(&["-9000000000000000000..9000000000000000000", "-900000000000000..900000000000000"]);
            (format!("got += {amount}"), format!("state got: {range} = 3\n{} got", one_of(&["maximize", "minimize"])))
        }
        _ => (String::new(), "maximize w[x] * w[y] + count(seen)".to_owned()),
    };
    let rare = one_of(&["", "move wait { cost 0 }", "move leap {\nrequire x == 40 and w[y] == 4\nx = 98\ncost 2\n}"]);
    let goal =
        one_of(&["x == 99 and y == END", "x >= 97 and w[y] > 2", "x == 99 and count(seen) == 3"]).replace("END", end);
    format!(
        "puzzle p\ninput {{ w: [int; 100] }}\nstate x: 0..100 = 0\nstate y: 0..100 = {start}\nstate seen: set of 0..3 = {{0}}\n{question}
        move go(a in 0..=1, b in 0..=2 where a + b > 0) {{
            require x + a < 100 and y {step} b in 0..100\nx += a\ny {step}= b\nseen += w[x] * w[y] % 3\ncost {cost}\n{adds}
        }}\n{rare}\ngoal {goal}\n"
    )
}

#[test]
fn a_sweep_with_the_moves_fused_in_gives_what_a_search_does() {
    let mut fused = 0;
    for seed in 0..std::env::var("SWEEPS").map_or(60, |count| count.parse().unwrap()) {
        let random = &mut Rng::with_seed(seed);
        let (spec, input) = (dynamic_program(random), numbers(100, || random.u32(1..=9)));
        let run =
            |flags: [&str; 2]| with_spec("run", &spec, &[&["--json", "--no-path"], &flags[..]].concat(), &input).json();
        let answers = [["--backend", "native"], ["--disable", "specialize"], ["--disable", "sweep"]].map(run);
        let [by_fused, by_batches, by_search] =
            answers.each_ref().map(|all| ["output", "cost"].map(|key| &all[0][key]));
        assert_eq!([by_fused, by_batches], [by_search; 2], "seed {seed}: {spec}");
        fused += usize::from(answers[0][0]["stats"]["remarks"].to_string().contains("compiled into the sweep"));
    }
    assert!(fused > 30, "{fused}");
}

#[test]
fn a_loop_over_the_input_folds_into_tests_of_a_set() {
    let random = &mut Rng::with_seed(4);
    let input = numbers(300, || random.u32(..16));
    for (begins, test) in [
        ("0..16", "c in left"),
        ("1..16", "c not in left or c == t"),
        ("0..16", "c in left and (c + 1) % 16 not in left"),
    ] {
        let spec = format!(
            "puzzle runs\ninput {{ s: [int; 300] }}\nstate left: set of 0..16 = set({begins})
            move take(t in left) {{
                let inside = false
                for c in s where {test} {{\nif c == t and not inside {{ cost 1 }}\ninside = c == t\n}}
                left -= t
            }}\ngoal is_empty(left)"
        );
        let answers = agreed(&spec, &input, "sweep", &["--no-path", "--backend", "native"]);
        assert!(answers[0]["stats"]["remarks"].to_string().contains("compiled into the sweep"), "{spec}");
    }
}

#[test]
fn a_stopped_case_says_where_the_time_went_and_what_is_too_wide() {
    let spec = "puzzle wide\nboard[300, 300]\nstate lit: region = {}\nmove light(c in board.cells) { lit += c }\ngoal count(lit) == 9000";
    let note = with_spec("run", spec, &["--timeout", "1s"], "").stderr;
    assert!(note.contains("the time went on") && note.contains("`lit` takes 90,000 bits"), "{note}");
}
