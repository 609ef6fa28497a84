use crate::harness::{engine, shuffled, with_spec};
use serde_json::{Value as Json, json};

/// A board of sliding tiles that a long random walk has left, and the board that it began with.
fn scrambled(random: &mut fastrand::Rng, rows: usize, columns: usize) -> String {
    let (sorted, mut gap) = ((0..rows * columns).collect::<Vec<_>>(), 0usize);
    let mut tiles = sorted.clone();
    for _ in 0..2000 {
        let next = random.usize(..tiles.len());
        if (gap / columns).abs_diff(next / columns) + (gap % columns).abs_diff(next % columns) == 1 {
            tiles.swap(std::mem::replace(&mut gap, next), next);
        }
    }
    let line = |tiles: &[usize]| tiles.iter().map(usize::to_string).collect::<Vec<_>>().join(" ");
    format!("{rows} {columns}\n{}\n{}\n", line(&tiles), line(&sorted))
}

fn number(answer: &Json, key: &str) -> f64 {
    answer[key].as_f64().unwrap_or_else(|| panic!("{key} in {answer}"))
}

fn assert_verifies(spec: &str, input: &str, answer: &Json) {
    let level = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&level, input).unwrap();
    let moves: Vec<&str> = answer["moves"].as_array().unwrap().iter().flat_map(Json::as_str).collect();
    let verdict = &engine(&["verify", spec, level.path().to_str().unwrap(), "-", "--json"], moves.join(" ")).json()[0];
    assert_eq!([&verdict["status"], &verdict["cost"]], [&json!("valid"), &answer["cost"]]);
}

#[test]
fn the_least_cost_lies_between_the_bound_and_an_answer_within_the_factor() {
    let (mut random, mut unproved) = (fastrand::Rng::with_seed(18), 0);
    for factor in [1.0, 1.2, 1.5, 2.0, 3.0, 10.0] {
        let input = scrambled(&mut random, 3, 4);
        let least = number(&engine(&["run", "tiles", "--json"], &input).json()[0], "cost");
        let answer = &engine(&["run", "tiles", "--json", "--within", &factor.to_string()], &input).json()[0];
        let (cost, bound) = (number(answer, "cost"), number(answer, "lower_bound"));
        assert!(bound <= least && least <= cost && cost <= factor * bound, "{least}: {answer}");
        assert_eq!(answer["optimal"], cost == bound);
        assert_verifies("tiles", &input, answer);
        unproved += usize::from(cost > bound);
    }
    assert!(unproved > 0, "no search stopped short");
}

#[test]
fn an_anytime_search_gives_its_best_at_a_limit_and_says_what_is_open() {
    let input = scrambled(&mut fastrand::Rng::with_seed(1), 5, 5);
    let ran = engine(&["run", "tiles", "--anytime", "--max-states", "3000000", "--json"], &input);
    assert!(ran.status == 3 && ran.stderr.contains("is not proved least\n  lower bound:"), "{ran:?}");
    let answer: Json = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(
        [&answer["status"], &answer["optimal"], &answer["limit"]],
        [&json!("solved"), &json!(false), &json!("max-states")]
    );
    assert!(number(&answer, "lower_bound") < number(&answer, "cost"));
    assert_verifies("tiles", &input, &answer);
}

#[test]
fn an_anytime_search_that_ends_has_proved_its_answer() {
    let input = scrambled(&mut fastrand::Rng::with_seed(2), 3, 4);
    let (exact, anytime) = (engine(&["run", "tiles"], &input), engine(&["run", "tiles", "--anytime"], &input));
    assert_eq!((anytime.status, anytime.stdout, anytime.stderr), (0, exact.ok(), String::new()));
    let swapped = "3 4\n0 2 1 3 4 5 6 7 8 9 10 11\n0 1 2 3 4 5 6 7 8 9 10 11";
    assert_eq!(engine(&["run", "tiles", "--within", "2"], swapped).ok(), "-1\n");
}

/// The far end of the corridor must be filled first. Going forwards, 20 million states do not find that.
const CORRIDOR: &str = "\
##############
#......      #
######## $ $ #
#    #   #   #
# $    $   $ #
#   # @#  $  #
#   #  #     #
##############
";

#[test]
fn members_that_must_be_packed_in_order_are_solved_from_the_goal() {
    let with_spare_target = CORRIDOR.replace("#...... ", "#.......");
    for level in [CORRIDOR, &with_spare_target] {
        let ran = engine(&["run", "sokoban", "--within", "100", "--max-states", "2000000", "--json"], level);
        assert_verifies("sokoban", level, &ran.json()[0]);
    }
}

#[test]
fn a_way_from_the_goal_has_the_costs_of_the_moves_and_keeps_to_their_cap() {
    let rules = include_str!("../../../puzzles/sokoban.puz");
    let flags = ["--within", "100", "--max-states", "2000000", "--json"];
    let dear_pushes = rules.replace("boxes = boxes - player", "cost 7\n    boxes = boxes - player");
    let answer = &with_spec("run", &dear_pushes, &flags, CORRIDOR).json()[0];
    let moves = answer["moves"].as_array().unwrap().iter().flat_map(Json::as_str);
    let price = |label: &str| if label == label.to_uppercase() { 7.0 } else { 0.0 };
    assert_eq!(number(answer, "cost"), moves.map(price).sum::<f64>());

    let capped = format!("{rules}\nlimit 100 moves");
    let ran = with_spec("run", &capped, &flags, CORRIDOR);
    assert!(ran.status == 3 && !ran.stdout.contains("solved"), "{ran:?}");
}

#[test]
fn a_value_is_improved_too() {
    let spec = "puzzle round
        input { n: 1..=40, height: [0..1000; n] }
        state seen: set of 0..n = {0}
        state here: 0..n = 0
        state climbed: 0..100000 = 0
        move go(to in 0..n where to not in seen) as \"{to}\" {
          climbed += abs(height[to] - height[here])
          seen += {to}
          here = to
        }
        maximize climbed";
    let heights = shuffled(&mut fastrand::Rng::with_seed(3), (0..30).map(|height| (height * 30).to_string()));
    let ran = with_spec(
        "run",
        spec,
        &["--anytime", "--max-states", "1000000", "--json"],
        format!("30 {}", heights.join(" ")),
    );
    assert!(ran.status == 3 && ran.stderr.contains("is not proved best"), "{ran:?}");
    let answer: Json = serde_json::from_str(&ran.stdout).unwrap();
    let route = std::iter::once("0").chain(answer["moves"].as_array().unwrap().iter().flat_map(Json::as_str));
    let met: Vec<f64> = route.map(|place| heights[place.parse::<usize>().unwrap()].parse().unwrap()).collect();
    assert_eq!(number(&answer, "best"), met.windows(2).map(|two| (two[0] - two[1]).abs()).sum::<f64>());
    // Visiting the places in a random order climbs about 9,000.
    assert!(number(&answer, "best") > 12_000.0, "{answer}");
}

#[test]
fn a_beam_asks_its_bound_of_real_states_under_a_cap_on_moves() {
    // The hint divides by zero in any state that no move leads to.
    let spec = "puzzle p\nstate d: [0..=63; 5] = [0; 5]\nstate on = true\nlimit 30 moves\nmaximize d[0] * d[1]\n\
        move turn(i in 0..5) { d[i] += 1 }\nmove stay { on = true }\nhint best 9999 / (if on then 1 else 0)";
    let ran = with_spec("run", spec, &["--anytime", "--max-states", "200000", "--json"], "");
    let answer: Json = serde_json::from_str(&ran.stdout).unwrap();
    assert!(answer["status"] == "solved" && number(&answer, "best") > 0.0, "{ran:?}");
}

#[test]
fn only_a_search_for_one_solution_can_settle_for_less() {
    assert!(engine(&["run", "queens", "--anytime"], "6").refused().contains("counts or lists states"));
    assert!(
        engine(&["run", "nim", "--within", "2", "puzzles/nim/three-five-seven.in"], "")
            .refused()
            .contains("this is a game")
    );
    assert!(engine(&["run", "hanoi", "--within", "0.5"], "3 3").refused().contains("at least 1"));
}
