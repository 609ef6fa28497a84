//! Indexes, sweeps and clocks give the answers of a search that has none of them.

use crate::harness::with_spec;
use crate::lowered::numbers;
use fastrand::Rng;
use serde_json::Value as Json;

/// The answers and their statistics. The output must not depend on the shortcut.
#[track_caller]
fn agreed(spec: &str, input: &str, shortcut: &str, flags: &[&str]) -> Vec<Json> {
    agreed_without(spec, input, &["--disable", shortcut], flags)
}

#[track_caller]
fn agreed_without(spec: &str, input: &str, switch: &[&str], flags: &[&str]) -> Vec<Json> {
    let run = |more: &[&str]| with_spec("run", spec, &[&["--json"], flags, more].concat(), input).json();
    let (with, without) = (run(&[]), run(switch));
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
fn a_counter_becomes_a_clock_only_where_earlier_is_never_worse() {
    let opening = "puzzle late
        input each case { map: grid[6, 8] of { open '.@*~', wall '#', me '@', fire '*' } }
        let ruin = grid(c in map.cells: min(f in [map.fire][0] else {}: 2 * manhattan(c, f) + 1) else 99)
        piece me = one(map.me)
        state t: 2..=40 = 3
        state fuel: 0..=6 = 6
        goal me.column == 0 or me.row == 5 and me.column > 5\n";
    let step = |rest: &str| format!("move step(d in orthogonal) {{\nme += d\nrequire me in map.open\n{rest}\n}}\n");
    for (rules, has_clock) in [
        (step("t += 1\nrequire t - 3 < ruin[me] and t < 30"), true),
        (step("require fuel > 0\nfuel -= 1") + "always not (fuel + me.row < 2)", true),
        (step("require fuel >= 1\nfuel -= 1\nt += 1\nrequire me.row == 0 or t <= ruin[me] + fuel"), true),
        (step("t += 1\nrequire t < 30 and (t > 5 or me.row > 0)"), false),
        (step("t += 1\nrequire t < 30 and t != ruin[me]"), false),
        (step("require fuel > 0\nfuel -= 1\nif me in map.fire { fuel = 6 }"), false),
        (step("t += 1\nrequire t < ruin[me] and t < 30") + "move slip { me = cell(me.row, 1) }", false),
    ] {
        let answers = agreed(&format!("{opening}{rules}"), &maps(&mut Rng::with_seed(1)), "clock", &[]);
        assert_eq!(remarks(&answers[0]).contains("a clock"), has_clock, "{rules}");
        assert!(answers.iter().any(|answer| answer["cost"].as_u64() > Some(1)), "{rules}");
    }
    let far = "puzzle far\nstate at: 0..=9 = 0\nstate t: 0..=5 = 0\nmove go {\nat += 1\nt += 1\n}\ngoal at == 9";
    assert!(with_spec("run", far, &[], "").refused().contains("`t` cannot be 6"));
}

fn remarks(answer: &Json) -> String {
    answer["stats"]["remarks"].to_string()
}

#[test]
fn variables_that_change_by_themselves_become_a_clock() {
    let opening = "puzzle rain
        input each case { map: grid[6, 8] of { open '.@', wall '#*', me '@', water '~' } }
        piece me = one(map.me)
        state walls: region = map.wall
        state wet: region = map.water
        state t: 0..=9 = 0
        always me in map.cells and me not in walls
        goal me.column == 0 and me not in wet or me.row == 5 and me.column > 5\n";
    let step = |rest: &str| format!("move step(d in orthogonal) {{\nme += d\n{rest}\n}}\n");
    let fall = "walls = shifted(walls, down)\nwet = shifted(wet, left)";
    for (rules, has_clock) in [
        (step("") + &format!("move wait {{}}\nafter {{\n{fall}\n}}"), true),
        (
            step(&format!("require me not in walls\n{fall}\ncost 1 + me.row")) + &format!("move wait {{\n{fall}\n}}"),
            true,
        ),
        (step(fall) + "move slip { me += left * 2 }\nboard wraps", true),
        (
            step(
                "t = (t + 1) % 3\nlet way = [up, left, down][t]\nwalls = shifted(walls, way)\nwet ^= walls\nrequire t < 2 or d != up",
            ),
            true,
        ),
        (step("walls = shifted(walls, d)\nwet = shifted(wet, left)"), false),
        (step(fall) + "move dig { walls -= me + left }", false),
        (step("let old = walls\nwalls = shifted(old, down)\nwet = old\nrequire me not in old"), false),
    ] {
        let answers = agreed(&format!("{opening}{rules}"), &maps(&mut Rng::with_seed(4)), "clock", &[]);
        assert_eq!(remarks(&answers[0]).contains("a clock"), has_clock, "{rules}");
        assert!(answers.iter().any(|answer| answer["cost"].as_u64() > Some(1)), "{rules}");
    }
}

#[test]
fn a_clock_goes_on_as_far_as_the_search_does_and_leaves_errors_as_they_are() {
    let spec = "puzzle wait\ninput { n: int }\nstate at: 0..=1 = 0\nstate dials: [0..=50000; 5] = [0; 5]
        move go(to in 0..=1) { at = to }\nafter { dials[0] += 1 }\ngoal at == 1 and dials[0] == n";
    let answers = agreed(spec, "40000", "clock", &["--no-path"]);
    assert!(answers[0]["cost"] == 40000 && remarks(&answers[0]).contains("a clock"), "{answers:?}");
    assert!(with_spec("run", spec, &[], "60000").stderr.contains("`dials` cannot hold 50001"));
}

#[test]
fn members_that_no_rule_tells_apart_are_merged_and_keep_their_labels() {
    let random = &mut Rng::with_seed(5);
    let mut case = || {
        let mut balls = ["1", "1", "2", "2", "3", "3"];
        random.shuffle(&mut balls);
        balls.join(" ") + "\n"
    };
    let input = String::from_iter((0..12).map(|_| case()));
    let pour = |range: &str, at: &str, rest: &str| {
        format!(
            "move pour(a in {range}, b in {range} where a != b) as \"{{a}}>{{b}}\" {{
            require not is_empty(tubes[a{at}]) and count(tubes[b{at}]) < 3\npush(tubes[b{at}], pop(tubes[a{at}]))\n{rest}\n}}\n"
        )
    };
    let sorted = "goal all(t in tubes: is_empty(t) or count(t) == 2 and t[0] == t[1])";
    for (rules, is_merged) in [
        (pour("0..n", "", "") + sorted, true),
        (pour("1..=n", " - 1", "cost count(tubes[a - 1])") + sorted, true),
        (pour("0..count(tubes)", "", "") + sorted + " and is_empty(tubes[0])", true),
        (pour("0..n", "", "cost 1 + a") + sorted, false),
        (pour("0..n", "", "require a < b or b == 0") + sorted, false),
        (pour("0..n - 1", "", "") + sorted, false),
        (pour("0..n", "", "") + "goal tubes == [[1, 1], [], [2, 2], [3, 3]]", false),
        (pour("0..n", "", "") + sorted + " and first(t in tubes where not is_empty(t): t[0]) == 3", false),
    ] {
        let spec = format!(
            "puzzle balls\ninput each case {{ given: [[int; 2]; 3] }}\nlet n = 4
            state tubes: [list of 1..=3 max 3; n] = given + [[]]\n{rules}"
        );
        // Each path is replayed on the spec's own states, by its labels' moves.
        let answers = agreed_without(&spec, &input, &["--no-derive"], &[]);
        assert_eq!(remarks(&answers[0]).contains("order of `tubes`"), is_merged, "{rules}");
        assert!(answers.iter().any(|answer| answer["cost"].as_u64() > Some(2)), "{rules}");
    }
}

#[test]
fn merged_cases_share_their_tables_in_order_for_the_command_and_the_library() {
    let spec = "puzzle herd\ninput each case { given: [(r: int, c: int); 4] }\nboard[8, 8]
        state sheep: [cell; 4] = [cell(g.r, g.c) for g in given]\nstate dog: cell = cell(0, 0)
        move walk(i in 0..4, d in orthogonal) {\nsheep[i] += d\nrequire sheep[i] in board.cells\n}
        move run(d in orthogonal) {\ndog += d\nrequire dog in board.cells\n}
        goal dog == cell(7, 7) and all(s in sheep: s == cell(7, 7))";
    let input = "0 1 2 3 1 1 3 0\n2 2 1 0 3 3 0 0\n1 2 3 2 0 1 1 3\n".repeat(2);
    let run = |threads| with_spec("run", spec, &["--json", "--threads", threads], &input).json();
    let paths = |answers: &[Json]| Vec::from_iter(answers.iter().map(|answer| answer["moves"].clone()));
    let alone = run("1");
    assert!(remarks(&alone[5]).contains("order of `sheep`"), "{alone:?}");
    let had_to_earn_tables = |at: usize| remarks(&alone[at]).contains("bfs led before");
    assert!(had_to_earn_tables(0) && !had_to_earn_tables(1), "{alone:?}");
    assert_eq!(paths(&run("4")), paths(&alone));
    let answers = puz::Spec::parse("herd", spec).unwrap().solve(input.as_bytes(), &puz::Options::new().threads(4));
    let labels = |answer: &puz::Answer| Json::from_iter(answer.solution().unwrap().labels());
    assert_eq!(Vec::from_iter(answers.unwrap().iter().map(labels)), paths(&alone));
}

#[test]
fn a_narrowed_range_keeps_every_number_that_passes() {
    let input = numbers(60, || 0);
    for test in [
        "require xs[i] == 0 or xs[i] == v\nrequire i == 0 or abs(v - last) <= 1",
        "require abs(last - v) < 3 and v != 7",
        "require last == none or abs(v - last) <= 0",
    ] {
        let spec = format!(
            "puzzle fill\ninput {{ xs: [int; 60] }}\nstate i: 0..=60 = 0\nstate last: optional -5..=45 = 42
            move write(v in 1..=40) {{\nrequire i < 60\n{test}\nlast = if v == 40 and i == 9 then 45 else v\ni += 1\n}}
            goal i == 60\noutput \"{{solutions % 1000003}}\" else \"none\""
        );
        for tier in [&["--backend", "native"][..], &["--backend", "native", "--disable", "specialize"]] {
            let run = |flags: &[&str]| with_spec("run", &spec, flags, &input).ok();
            assert_eq!(run(tier), run(&["--backend", "interpreter"]), "{test}");
        }
    }
}

#[test]
fn a_table_of_reached_cells_reads_as_it_is_written() {
    let opening = "puzzle leaps\nboard[70, 70]\npiece at = cell(0, 0)\nstate odd = false
        move leap(d in [dir(0, 1), dir(2, 1), dir(1, -3)]) {\nat += d\nrequire at in board.cells\nODD\n}\n";
    let sum = "print sum(r in -1..=70, c in -1..=70: (far[cell(r, c)] else 999) * (r + 2 * c))";
    for (odd, value, last) in
        [("", "s.cost", sum), ("odd = not odd", "s.at.row", sum), ("", "s.cost", "print count(far)")]
    {
        let spec = format!(
            "{}output {{\nlet far = {{s.at: {value} for s in reached}}\n{last}\n}}",
            opening.replace("ODD", odd)
        );
        agreed_without(&spec, "", &["--backend", "interpreter"], &[]);
    }
    let spec = opening.replace("ODD", "odd = not odd")
        + "move wait { odd = not odd }\noutput {\nlet far = {s.at: s.cost for s in reached}\nprint far[cell(0, 0)]\n}";
    let [compiled, interpreted] =
        [&[][..], &["--backend", "interpreter"]].map(|flags| with_spec("run", &spec, flags, ""));
    assert!(compiled.status == 2 && compiled.stderr.contains("two values for the key"), "{compiled:?}");
    assert_eq!(compiled.stderr, interpreted.stderr);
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
