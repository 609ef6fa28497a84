//! Games of two players, against published values and plain minimax.

use crate::harness::{engine, engine_in, root, with_spec};
use serde_json::json;

const METHODS: [&[&str]; 3] =
    [&["--disable", "retrograde"], &["--disable", "alpha-beta"], &["--backend", "interpreter"]];

fn tic_tac_toe() -> String {
    let page = std::fs::read_to_string(root().join("docs/games.md")).unwrap();
    page.split("```").nth(1).unwrap().strip_prefix("puz").unwrap().to_owned()
}

/// The values and counts of Connect Four are John Tromp's.
#[test]
fn published_values_and_counts_of_positions() {
    assert!(with_spec("explore", &tic_tac_toe(), &[], "").ok().starts_with("states: 5478\n"));
    assert!(engine(&["explore", "connect"], "4 4").ok().starts_with("states: 161029\n"));
    assert!(engine(&["explore", "connect"], "5 3").ok().starts_with("states: 158911\n"));
    assert_eq!(["5 4", "6 4"].map(|size| engine(&["run", "connect"], size).ok()), ["draw\n", "second\n"]);
}

#[test]
fn nim_is_lost_where_the_heaps_cancel() {
    let mut random = fastrand::Rng::with_seed(1);
    for heaps in (0..30).map(|_| (0..random.u8(1..5)).map(|_| random.u8(..6)).collect::<Vec<_>>()) {
        let winner = if heaps.iter().fold(0, |all, heap| all ^ heap) == 0 { "second\n" } else { "first\n" };
        assert_eq!(
            engine(
                &[&["run", "nim"], METHODS[usize::from(heaps[0]) % 3]].concat(),
                format!("{} {heaps:?}", heaps.len())
            )
            .ok(),
            winner
        );
    }
}

/// A token on a graph. A road may give another turn, and a node with no road is an ending with a value.
const TOKEN: &str = r#"puzzle token
    players first, second
    input each case { n: 1..=9, m: 0..=99, worth: [-9..=9; n], roads: [(from: 0..n, to: 0..n, extra: 0..=1); m] }
    state at: 0..n = 0
    move go(road in roads where road.from == at) as "{road.to}.{road.extra}" {
      at = road.to
      if road.extra == 1 { again }
    }
"#;

/// The value to the first player, by minimax to a depth that every forced ending lies within. `fade` ages it by a move.
fn minimax(worth: &[i64], roads: &[[usize; 3]], fade: i64) -> i64 {
    let mut values = vec![[0, 0]; worth.len()];
    for _ in 0..4 * worth.len() {
        let value = |at: usize, turn: usize| {
            let moves = roads.iter().filter(|road| road[0] == at && (road[1] != at || road[2] == 0));
            let after =
                moves.map(|road| values[road[1]][turn ^ road[2] ^ 1]).map(|value: i64| value - fade * value.signum());
            if turn == 0 { after.max() } else { after.min() }.unwrap_or(worth[at])
        };
        values = (0..worth.len()).map(|at| [value(at, 0), value(at, 1)]).collect();
    }
    values[0][0]
}

#[test]
fn every_method_agrees_with_minimax_on_graphs_with_and_without_cycles() {
    let (mut random, mut input, mut scores, mut wins) =
        (fastrand::Rng::with_seed(2), String::new(), Vec::new(), Vec::new());
    for case in 0..300 {
        let n = random.usize(2..9);
        let worth: Vec<i64> = (0..n).map(|_| random.i64(-3..=3)).collect();
        let mut roads: Vec<_> =
            (0..random.usize(..2 * n)).map(|_| [random.usize(..n), random.usize(..n), random.usize(..4) / 3]).collect();
        roads.retain(|road| case % 2 == 0 || road[0] < road[1]);
        input += &format!("{n} {}\n{worth:?}\n", roads.len());
        input.extend(roads.iter().map(|[from, to, extra]| format!("{from} {to} {extra}\n")));
        scores.push(minimax(&worth, &roads, 0));
        wins.push(minimax(&worth.iter().map(|worth| 1000 * worth.signum()).collect::<Vec<_>>(), &roads, 1));
    }
    let endings = "win first if stuck and worth[at] > 0\nwin second if worth[at] < 0 and stuck\ntie if stuck";
    let answers = |rules: &str, method: &[&str]| {
        with_spec("run", &format!("{TOKEN}{rules}"), &[method, &["--json"]].concat(), &input).json()
    };
    let lines = |rules| answers(rules, &[]).iter().map(|answer| answer["moves"].clone()).collect::<Vec<_>>();
    let (scored_lines, won_lines) = (lines("maximize worth[at]"), lines(endings));
    for method in METHODS {
        for (case, answer) in answers("maximize worth[at]", method).iter().enumerate() {
            assert_eq!(
                (&answer["best"], &answer["moves"]),
                (&json!(scores[case]), &scored_lines[case]),
                "{method:?} {case}"
            );
            assert!(scores[case] == 0 || answer["cost"].is_u64());
        }
        for (case, answer) in answers(endings, method).iter().enumerate() {
            assert_eq!(
                (&answer["best"], &answer["moves"]),
                (&json!(wins[case].signum()), &won_lines[case]),
                "{method:?} {case}"
            );
            assert!(wins[case] == 0 || answer["cost"] == 1000 - wins[case].abs(), "{method:?} {case}");
        }
    }
}

#[test]
fn cat_and_mouse_agrees_with_minimax() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..40 {
        let n = random.usize(3..8);
        let edges: Vec<_> = (0..random.usize(n..2 * n)).map(|_| [random.usize(..n), random.usize(..n)]).collect();
        let (mut roads, mut worth) = (Vec::new(), Vec::new());
        for (turn, mouse, cat) in (0..2 * n * n).map(|at| (at / (n * n), (at / n + 1) % n, (at + 2) % n)) {
            let number = |mouse: usize, cat: usize| (1 - turn) * n * n + (mouse + n - 1) % n * n + (cat + n - 2) % n;
            let ends = edges.iter().flat_map(|&[a, b]| [(a, b), (b, a)]).filter(|_| mouse != 0 && mouse != cat);
            let moves = ends.filter(|&(from, to)| if turn == 0 { from == mouse } else { from == cat && to != 0 });
            roads.extend(
                moves.map(|(_, to)| [worth.len(), if turn == 0 { number(to, cat) } else { number(mouse, to) }, 0]),
            );
            worth.push(if mouse == 0 || mouse != cat && turn == 1 { 1 } else { -1 });
        }
        let input: String =
            edges.iter().fold(format!("{n} {}\n", edges.len()), |all, [a, b]| format!("{all}{a} {b}\n"));
        assert_eq!(
            engine(&["run", "catmouse"], &input).ok(),
            ["cat\n", "draw\n", "mouse\n"][(minimax(&worth, &roads, 0) + 1) as usize],
            "{input}"
        );
    }
}

#[test]
fn a_symmetry_is_used_only_if_it_keeps_the_winner() {
    let heaps = "puzzle heaps\nplayers first, second\nstate h: [0..=6; 4] = [5; 4]\nmove take(i in 0..4, k in 1..=2) {\nrequire h[i] >= k\nh[i] -= k\n}\n";
    // The moves treat all four heaps alike, and these endings do not.
    for endings in ["", "win first if h[0] + h[1] == 0\nwin second if h[2] + h[3] == 0"] {
        let run = |flags: &[&str]| {
            with_spec("run", &format!("{heaps}{endings}"), &[flags, &["--json"]].concat(), "").json().remove(0)
        };
        let (plain, searched) = (run(&[]), run(&[METHODS[0], &["--disable", "sweep"]].concat()));
        assert_eq!((&plain["winner"], &plain["moves"]), (&searched["winner"], &searched["moves"]));
        let remarks = searched["stats"]["remarks"].to_string();
        assert_eq!(remarks.contains("and 1 set of like things"), endings.is_empty(), "{remarks}");
    }
}

#[test]
fn the_engine_takes_the_other_side() {
    let level = "puzzles/nim/three-five-seven.in";
    let played = engine(&["play", "nim", level], "3-7 undo 3-7 1-3").ok();
    assert_eq!(played.matches("The engine played 2-2.").count(), 2, "{played}");
    assert!(played.contains("The engine played 2-3. Game over: second wins."), "{played}");
    assert!(engine(&["play", "nim", level, "--as", "second"], "hint").ok().contains("With best play first wins."));
    assert!(engine(&["play", "nim", level, "--as", "third"], "").refused().contains("`first` or `second`"));
}

#[test]
fn a_game_is_analysed_drawn_and_verified() {
    let report = engine(&["analyze", "nim", "--json"], "2 1 2").json().remove(0);
    assert_eq!((&report["winner"], &report["cost"], &report["goals"]), (&json!("first"), &json!(3), &json!(2)));
    let winning = report["openings"].as_array().unwrap().iter().filter(|opening| opening["winner"] == "first");
    assert_eq!(winning.map(|opening| &opening["move"]).collect::<Vec<_>>(), ["2-1"]);
    assert!(engine(&["view", "nim", "-o", "-"], "2 1 2").ok().contains("With best play first wins in 3 moves"));
    assert_eq!(engine(&["graph", "nim", "--best"], "2 1 2").ok().matches("->").count(), 3);
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("level"), "2 1 2").unwrap();
    let verify = |moves| engine_in(folder.path(), &["verify", "nim", "level", "-"], moves);
    assert_eq!(verify("2-1 1-1 2-1").status, 0);
    assert!(verify("2-2 1-1").stderr.contains("second wins, but with best play first wins"));
    assert!(verify("2-1").stderr.contains("not over"));
}

#[test]
fn what_a_game_cannot_have_is_refused() {
    for (rules, words) in [
        ("goal at == 1", "does not say who wins"),
        ("minimize at", "write `maximize`"),
        ("maximize at\ntie if at == 1", "won by that score"),
        ("limit 3 moves", "a game has no `limit`"),
        ("after { cost 2 }", "have no `cost`"),
        ("tie if stuck or at == 1", "`stuck` stands alone"),
        ("move skip { turn = first }", "turn"),
    ] {
        let error = with_spec("check", &format!("{TOKEN}{rules}"), &[], "").refused();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn the_else_of_an_output_is_for_a_draw() {
    let spec = "puzzle p\nplayers a, b\nstate x = false\nmove flip { x = not x }\noutput \"{winner}\" else \"level\"";
    assert_eq!(with_spec("run", spec, &[], "").ok(), "level\n");
    assert_eq!(with_spec("run", &format!("{spec}\nwin a if x"), &[], "").ok(), "a\n");
}

#[test]
fn a_variant_gives_a_score_in_place_of_a_winner() {
    let spec = "puzzle p extends catmouse\ngoal mouse_at != 1\nmaximize mouse_at";
    assert_eq!(with_spec("run", spec, &[], "5 3\n1 3\n1 4\n2 3").ok(), "4\n");
}

#[test]
fn the_best_line_does_not_stall_a_game_that_has_a_score() {
    let spec = "puzzle stall
        players a, b
        state done = false
        move wait {}
        move stop { done = true }
        goal done
        maximize 5
        output \"{best} {cost else 'endless'} {moves}\"";
    for flags in METHODS {
        assert_eq!(with_spec("run", spec, flags, "").ok(), "5 1 stop\n");
    }
}
