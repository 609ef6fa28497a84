//! `gain` and `roll`: values against plain dynamic programs, and what the other commands make of them.

use crate::harness::{engine, engine_in, with_spec};
use crate::lowered::{numbers, spec};
use fastrand::Rng;

fn run(spec: &str, input: &str) -> String {
    let [swept, stored] = [&[][..], &["--disable", "sweep", "--backend", "interpreter"]]
        .map(|flags| with_spec("run", spec, flags, input).ok());
    assert_eq!(swept, stored);
    swept
}

fn lead(row: &[i64]) -> i64 {
    let mut best = vec![0; row.len() + 1];
    for length in 1..=row.len() {
        best =
            (0..=row.len() - length).map(|at| (row[at] - best[at + 1]).max(row[at + length - 1] - best[at])).collect();
    }
    best[0]
}

#[test]
fn a_game_with_gains_agrees_with_its_recurrence_and_with_a_score_in_the_state() {
    let scored =
        spec("deque").replace("move take", "state lead: -sum(a)..=sum(a) = 0\nmaximize lead\nmove take").replace(
            "gain if front then a[low] else a[high - 1]",
            "lead += (if front then a[low] else a[high - 1]) * if turn == taro then 1 else -1",
        );
    for length in [1, 2, 9, 200] {
        let random = &mut Rng::with_seed(length);
        let row = Vec::from_iter((0..length).map(|_| random.i64(1..1_000_000_000)));
        let (input, expected) = (format!("{length} {row:?}").replace(['[', ']', ','], ""), format!("{}\n", lead(&row)));
        assert_eq!(run(&spec("deque"), &input), expected);
        assert_eq!(with_spec("run", &scored, &["--timeout", "20s"], &input).ok(), expected);
    }
}

#[test]
fn a_knapsack_is_swept_and_its_path_verifies() {
    let random = &mut Rng::with_seed(1);
    let (items, mut best) = (Vec::from_iter((0..40).map(|_| (random.usize(1..200), random.u32(..1000)))), [0; 1501]);
    for &(weight, worth) in &items {
        (weight..best.len()).rev().for_each(|room| best[room] = best[room].max(best[room - weight] + worth));
    }
    let input = items.iter().fold("40 1500\n".to_owned(), |all, (weight, worth)| format!("{all}{weight} {worth}\n"));
    let swept = engine(&["run", "knapsack", "--json", "--no-path"], &input).json().remove(0);
    assert_eq!((&swept["best"], &swept["stats"]["algorithm"]), (&best[1500].into(), &"sweep".into()));
    let verify = |moves: &str| engine(&["verify", "knapsack", "puzzles/knapsack/six.in", "-"], moves);
    verify("leave take leave take take leave").ok();
    assert!(verify("leave leave leave leave take leave").stderr.contains("the moves reach 5, but the best is 17"));
}

const TOLLS: &str = "puzzle tolls
input { n: int, m: int, roads: [(a: int, b: int, pay: int); m] }
state at: 1..=n = 1
move go(r in roads where r.a == at) as \"{r.b}\" {
  at = r.b
  gain r.pay
}
goal at == n
";

#[test]
fn a_cycle_that_gains_is_unbounded_only_on_a_way_to_the_goal() {
    let [on_the_way, aside, losing] = ["3 3 1 2 1 2 2 1 2 3 1", "3 3 1 2 1 2 2 1 1 3 -4", "3 3 1 2 5 2 1 -6 2 3 1"];
    assert_eq!(
        [on_the_way, aside, losing, "2 0"].map(|input| run(TOLLS, input)),
        ["unbounded\n", "-4\n", "6\n", "-1\n"]
    );
    assert_eq!(run(&format!("{TOLLS}minimize gain"), losing), "unbounded\n");
    assert_eq!(run(&format!("{TOLLS}output \"{{best}} by {{moves}}\""), on_the_way), "unbounded\n");
    assert_eq!(run(&format!("{TOLLS}output \"{{if unbounded then -1 else best}}\""), on_the_way), "-1\n");
    assert_eq!(run(&format!("{TOLLS}output \"{{[r.value for r in reached]}}\""), aside), "-4 none 0\n");
}

#[test]
fn the_best_ratio_is_that_of_the_best_of_all_paths() {
    fn best(edges: &[[u32; 3]], at: u32, [sum, count]: [u32; 2]) -> u64 {
        let onward =
            edges.iter().filter(|edge| edge[0] == at).map(|edge| best(edges, edge[1], [sum + edge[2], count + 1]));
        onward.max().unwrap_or_else(|| u64::from(sum) * 1_000_000 / u64::from(count))
    }
    for seed in 0..10 {
        let random = &mut Rng::with_seed(seed);
        let edges = Vec::from_iter((0..24).map(|at| [at % 8 + 1, random.u32(at % 8 + 2..=9), random.u32(1..100)]));
        let (input, expected) = (format!("9 24 {edges:?}").replace(['[', ']', ','], ""), best(&edges, 1, [0, 0]));
        assert_eq!(run(&spec("nicepath"), &input), format!("{}.{:06}\n", expected / 1_000_000, expected % 1_000_000));
    }
}

/// AtCoder's samples for Sushi, and the figure of Neller and Presser (2004) for Pig.
#[test]
fn expectations_are_the_published_ones() {
    assert_eq!(run(&spec("sushi"), "10\n1 3 2 3 3 2 3 2 1 3"), "54.480644\n");
    assert_eq!(run(&spec("sushi"), "3\n1 1 1"), "5.500000\n");
    let random = &mut Rng::with_seed(2);
    run(&spec("sushi"), &format!("40\n{}", numbers(40, || random.u32(1..=3))));
    assert_eq!(engine(&["run", "pig"], "100").ok(), "0.5306\n");
}

const RUIN: &str = "puzzle ruin
input { p: word, most: int }
state purse: 0..=most = 1
move bet(stake in 1..=min(purse, most - purse)) as \"bet{stake}\" {
  roll wins in [true, false] weight if wins then scaled(p, 2) else 100 - scaled(p, 2)
  purse += if wins then stake else -stake
}
goal purse == most
";

#[test]
fn chances_are_best_over_the_choices_and_costs_may_be_infinite() {
    // Bold play is best with a poor coin, and timid play with a good one.
    assert_eq!(run(&format!("{RUIN}maximize chance"), "0.4 4"), "0.160000\n");
    assert_eq!(run(&format!("{RUIN}maximize chance"), ".6 4"), "0.415385\n");
    assert_eq!(run(&format!("{RUIN}maximize purse"), "0.40 4"), "0.640000\n");
    assert_eq!(run(RUIN, "0.4 4"), "infinite\n");
    assert_eq!(run(&format!("{RUIN}output \"{{best}}\" else \"never\""), "0.4 4"), "never\n");
    assert_eq!(run(RUIN, "1 4"), "2.000000\n");
    let each =
        format!("{RUIN}maximize chance\noutput \"{{[rounded(r.value, 2) for r in sorted(r in reached: r.purse)]}}\"");
    assert_eq!(run(&each, "0.4 4"), "0.00 0.16 0.40 0.64 1.00\n");
    let refusal = |rest: &str, input| with_spec("run", &format!("{RUIN}{rest}"), &[], input).refused();
    assert!(refusal("maximize chance\noutput \"{best % 7}\"", "0.4 4").contains("has a choice to make"));
    assert!(refusal("", "1.5 4").contains("the weight of a roll cannot be -50"));
    assert!(refusal("", "0.125 4").contains("`0.125` has more than 2 places"));
}

#[test]
fn a_rare_event_on_a_cycle_is_solved_though_there_is_a_choice() {
    let sixes = "puzzle sixes\nstate run: 0..=12 = 0\nmove throw {\nroll face in 1..=6\nrun = if face == 6 then run + 1 else 0\n}
        move reset { run = 0 }\ngoal run == 12\noutput \"{rounded(best, 0)}\"";
    assert_eq!(run(sixes, ""), format!("{}\n", (1..=12).map(|length| 6u64.pow(length)).sum::<u64>()));
}

#[test]
fn only_digits_that_are_proved_are_printed() {
    let asking = |what: &str| with_spec("run", &format!("{RUIN}maximize chance\noutput \"{{{what}}}\""), &[], "0.6 4");
    let long = asking("rounded(best, 30)");
    assert!(
        long.stderr.contains("30 were asked for")
            && "0.415384615384615384".starts_with(&long.stdout[..long.stdout.len() - 2])
    );
    assert_eq!(
        asking("[rounded(-1, 8, 2), truncated(2, -3, 2), rounded(5, 2, 0), rounded(-1, 1000, 2)]").ok(),
        "-0.13 -0.66 3 0.00\n"
    );
}

#[test]
fn every_state_has_its_count_its_starts_or_its_winner() {
    let line = "puzzle line\nstart(s in [0, 4])\nstate x: 0..=4 = s\nstate y: 0..=1 = 0
        move along(d in [-1, 1]) { x += d }\nmove climb { y += 1 }\nalways x in 0..=4 and y <= 1\n";
    let top =
        "output \"{['' + text(r.ways) + ':' + join(r.starts) for r in sorted(r in reached where r.y == 1: r.x)]}\"";
    assert_eq!(run(&format!("{line}{top}"), ""), "1:0 2:0 6:04 2:4 1:4\n");
    assert_eq!(run(&format!("{line}stop at ties\n{top}"), ""), "1:0 2:0 4:04 2:4 1:4\n");
    let stones = "puzzle stones\nplayers a, b\nstate n: 0..=7 = 7\nmove take(k in 1..=min(n, 2)) { n -= k }
        output \"{sorted(set(r in reached where r.winner != r.turn: r.n))}\"";
    assert_eq!(run(stones, ""), "0 3 6\n");
}

#[test]
fn rules_run_at_the_start() {
    let spec = "puzzle drop\nstate h: 0..=9 = 7\ndef fall { while h % 4 != 0 { h -= 1 } }\nstart { fall }\nmove climb { h += 1 }\ngoal h == 8";
    assert_eq!(run(spec, ""), "4\n");
}

#[test]
fn play_rates_each_choice_and_repeats_its_dice() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("ten"), "10").unwrap();
    let play = |seed| engine_in(folder.path(), &["play", "pig", "ten", "--seed", seed], "throw hold").stdout;
    assert!(play("1") == play("1") && ["2", "3", "4"].into_iter().any(|seed| play(seed) != play("1")));
    assert!(play("1").contains("throw: 0.7094\n"), "{}", play("1"));
    let packed = engine(&["play", "knapsack", "puzzles/knapsack/six.in"], "take undo").ok();
    assert_eq!(packed.matches("  take: 16\n  leave: 17\n").count(), 2, "{packed}");
}

#[test]
fn what_has_no_meaning_is_refused_by_name() {
    for command in
        [&["analyze"][..], &["graph"], &["explore"], &["view", "-o", "-"], &["run", "--all"], &["run", "--within", "2"]]
    {
        assert!(engine(&[command, &["snakes"]].concat(), "5 0").refused().contains("`gain` or `roll`"), "{command:?}");
    }
    for (rules, said) in [
        ("move m {\nroll d in 1..=2\nrequire d > 1\n}", "cannot be refused after its `roll`"),
        ("move m { roll d in 1..=2 }\nwithout m where d == 1", "cannot be refused after its `roll`"),
        ("move m {\nroll d in 1..=2\nchoose e in 1..=2\n}", "cannot choose after its `roll`"),
        ("move m { roll d in 1..=2 }\nalways n > 0", "has no `always`"),
        ("move m { roll d in 1..=2 }\noutput \"{n}\"", "no one last state"),
        ("move m { roll d in 1..=2 }\noutput \"{max([r.value for r in reached])}\"", "has not the order of numbers"),
        ("move m {\nroll d in 0..2\nroll e in 0..d\n}", "this roll has no outcome"),
        ("move m { gain 1 }\nmaximize n", "leaves out what the moves gain"),
        ("move m { n += 1 }\nstart { require n > 0 }", "can only change the state"),
        ("move m { n += 1 }\nstart { gain 1 }", "`gain` belongs in a move"),
        ("move m { cost -1 }", "says `gain amount`"),
        ("move m { n = float(n) }", "`scaled(word, 2)`"),
        ("def f(k) = f(k - 1)\nmove m { n = f(n) }", "with `gain` or `roll`"),
    ] {
        let refusal =
            with_spec("run", &format!("puzzle p\nstate n: 0..=9 = 0\ngoal n == 9\n{rules}"), &[], "").refused();
        assert!(refusal.contains(said), "{refusal}");
    }
}
