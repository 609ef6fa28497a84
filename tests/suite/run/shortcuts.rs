//! Pattern databases and pieces that keep to a line change no answer, on random specs. `SEEDS=0..500` tries more.

use crate::harness::{shuffled, with_spec};
use fastrand::Rng;

fn seeds(usual: u64) -> impl Iterator<Item = Rng> {
    let asked = std::env::var("SEEDS").unwrap_or(format!("0..{usual}"));
    let (first, end) = asked.split_once("..").expect("SEEDS is a range, such as 0..1000");
    (first.parse().unwrap()..end.parse().unwrap()).map(Rng::with_seed)
}

fn one_of<'t>(random: &mut Rng, choices: &[&'t str]) -> &'t str {
    choices[random.usize(..choices.len())]
}

/// How many tables were used.
fn check_patterns(spec: &str, input: &str) -> usize {
    let expected = with_spec("run", spec, &["--no-hints", "--no-derive"], input).ok();
    let tables_used = |(algorithm, more): (&str, &[&str])| {
        let ran = with_spec("run", spec, &[&["--algo", algorithm, "--stats", "--trust-hints"], more].concat(), input);
        assert_eq!(ran.stdout, expected, "{algorithm}\n{spec}\n{input}\n{}", ran.stderr);
        ran.stderr.matches("came in").count() + ran.stderr.matches("a table of").count()
    };
    let with_hints_alone = ["astar", "idastar", "dijkstra"].map(|algorithm| (algorithm, &["--no-derive"][..]));
    with_hints_alone.into_iter().chain([("astar", &[][..])]).map(tables_used).sum()
}

/// The moves turn cycles of places, or slide items into a gap. Only then does a move displace one item, as a sum needs.
fn permutation_puzzle(random: &mut Rng) -> (String, String) {
    let (n, is_reversible, slides, is_weighed) =
        (random.usize(4..=6), random.bool(), random.bool(), random.u8(..3) == 0);
    let mut spec = format!("puzzle p\ninput each case {{ given: [0..{n}; {n}], target: [0..{n}; {n}] }}\n");
    spec += &format!("state row: [0..{n}; {n}] = given\nstate flag = false\n");
    for rule in 0..random.usize(n - 2..=2 * n) {
        let cost = if is_weighed { one_of(random, &["cost 0", "cost 1", "cost 5"]) } else { "" };
        let (length, flag) = (if slides { 2 } else { random.usize(2..=4) }, one_of(random, &["", "flag = not flag"]));
        let mut cycle = shuffled(random, 0..n)[..length].to_vec();
        for way in 0..=usize::from(is_reversible) {
            let gap = if slides { format!("require row[{}] == 0", cycle[0]) } else { String::new() };
            spec += &format!(
                "move m{rule}_{way} {{\n{gap}\nrow[{cycle:?}] = rotated(row[{cycle:?}], 1)\n{flag}\n{cost}\n}}\n"
            );
            cycle.reverse();
        }
    }
    let items = ["[x for x in target where x != 0]".to_owned(), format!("{:?}", shuffled(random, 1..n))];
    let (items, kind) = (&items[random.usize(..2)], if slides && random.bool() { "sum" } else { "max" });
    spec +=
        &format!("goal row == target {}\n", one_of(random, &["", "and flag == false", "and flag == true", "and flag"]));
    spec += &format!("hint {kind} row keeps chunks({items}, {})\n", random.usize(1..=3));
    spec += one_of(random, &["", "", "limit 4 moves\n"]);
    spec += if is_reversible { "hint reversible\n" } else { "" };
    let case = |_| {
        [(); 2].map(|()| shuffled(random, 0..n).iter().map(|item| format!("{item} ")).collect::<String>()).concat()
            + "\n"
    };
    (spec, (0..8).map(case).collect())
}

fn box_puzzle(random: &mut Rng) -> (String, String) {
    let spec = format!(
        "puzzle boxes
        input each case {{ map: grid[4, 5] of {{ wall '#', floor '.', target 'x', box '$', player '@' }} }}
        {}
        let open = map.cells - map.wall
        piece walker = one(map.player)
        state boxes: set of open = map.box
        move step(d in {}) {{
          walker += d
          require walker in open
          if walker in boxes {{
            require walker + d in open - boxes
            boxes = boxes - walker + (walker + d)
            {}
          }}
        }}
        goal boxes within map.target
        hint max boxes keeps any {}",
        one_of(random, &["", "board wraps horizontally"]),
        one_of(random, &["orthogonal", "hexagonal"]),
        one_of(random, &["", "cost 2"]),
        random.usize(1..=3)
    );
    let case = |_| {
        let cells = shuffled(random, "@$$xxxx##...........".chars());
        cells.chunks(5).flat_map(|row| row.iter().chain(&['\n'])).collect::<String>()
    };
    (spec, (0..6).map(case).collect())
}

#[test]
fn patterns_of_values_keep_the_least_cost() {
    let puzzles = seeds(10).map(|mut random| permutation_puzzle(&mut random));
    assert!(puzzles.map(|(spec, input)| check_patterns(&spec, &input)).sum::<usize>() > 0);
}

#[test]
fn patterns_of_members_keep_the_least_cost() {
    let puzzles = seeds(4).map(|mut random| box_puzzle(&mut random));
    assert!(puzzles.map(|(spec, input)| check_patterns(&spec, &input)).sum::<usize>() > 0);
}

#[test]
fn pieces_that_keep_to_a_line_lose_no_state() {
    let tests = [
        "true",
        "car.width > 1",
        "car.height == 1",
        "count(car) == 2",
        "car.name == 'A'",
        "car.center.row > 1",
        "flag",
    ];
    let steps = [
        "d",
        "-d",
        "right",
        "down",
        "clockwise(d)",
        "d * 2",
        "dir(car.height - 1, car.width - 1)",
        "if flag then d else up",
    ];
    let filters = ["true", "d.row == 0", "(d.row == 0) == (car.width > 1)", "d == up and car.name != 'B'"];
    let mut narrowed = 0;
    for mut random in seeds(40) {
        let random = &mut random;
        let statement = |random: &mut Rng| {
            let (test, step, other) = (one_of(random, &tests), one_of(random, &steps), one_of(random, &steps));
            let forms = [
                format!("car += {step}"),
                format!("require {test}\ncar -= {step}"),
                format!("if {test} {{ car += {step} }} else {{ car += {other} }}"),
                format!("let e = {step}\nif {test} {{ e = {other} }}\ncar += e"),
                format!("repeat k in 1..=2 {{\ncar += {step}\nrequire {test}\n}}"),
                format!("for k in 0..2 where {test} {{\ncar += {step}\nbreak\n}}"),
            ];
            let filter = one_of(random, &filters);
            format!("(car in cars, d in orthogonal where {filter}) {{\n{}\n}}", forms[random.usize(..forms.len())])
        };
        let spec = format!(
            "puzzle cars\ninput {{ map: grid[3, 4] of {{ floor '.', car 'A'..='C' }} }}\n{}\npiece cars = pieces(map, map.car)\n{}
            state flag = false\nmove toggle {{ flag = not flag }}\nmove slide{}
            always all(car in cars: car within map.cells)\ngoal false\n",
            one_of(random, &["", "", "board wraps vertically"]),
            one_of(random, &["", "interchangeable cars"]),
            statement(random)
        );
        // Any symmetry turns the narrowing off.
        let [plain, wide] = ["", "hint symmetry { flag = flag }"].map(|hint| {
            with_spec("explore", &format!("{spec}{hint}"), &["--json"], "AA.C\n...C\n.BB.\n").json().remove(0)
        });
        assert_eq!(plain["by_depth"], wide["by_depth"], "{spec}");
        // Two cars have 9 places each and the flag has 2. The third has 8, or 12 on a board that wraps.
        let all_places = if spec.contains("wraps") { 13 } else { 12 };
        assert_eq!((&wide["status"], &wide["stats"]["bits"]), (&"complete".into(), &all_places.into()), "{spec}");
        let has_moved = plain["states"].as_u64().unwrap() > 2;
        narrowed += usize::from(has_moved && plain["stats"]["bits"].as_u64().unwrap() < all_places);
    }
    assert!(narrowed >= 3, "only {narrowed} specs moved a car on a narrowed track");
}
