//! `engine generate`.

use crate::harness::{Ran, engine, with_spec};

const LOG: &str = "6\nBBB000\n000000\nEEE000\n000000\n000000\n000000\n";
const RUSH_HOUR: &str = "ooooBoooooBoAAooBooooooooooooooooooo\n";

fn generate(puzzle: &str, sample: &str, tries: u32, flags: &[&str]) -> Ran {
    engine(&[&["generate", puzzle, "-", "--seed", "1", "--tries", &tries.to_string()], flags].concat(), sample)
}

fn costs(puzzle: &str, input: &str) -> Vec<u64> {
    let answers = engine(&["run", puzzle, "--strict", "--json"], input).json();
    answers.iter().map(|answer| answer["cost"].as_u64().unwrap()).collect()
}

/// The level that is found must have the sample's size, and cost what is claimed.
#[track_caller]
fn lengthens(puzzle: &str, sample: &str, tries: u32, least: u64) {
    let ran = generate(puzzle, sample, tries, &["--max-states", "500"]);
    let cost = costs(puzzle, &ran.stdout)[0];
    assert!(cost >= least && costs(puzzle, sample)[0] * 2 <= least, "{ran:?}");
    assert!(ran.stderr.starts_with(&format!("best cost {cost} after {tries} tries")), "{ran:?}");
    let extents = |text: &str| (text.trim_end().lines().count(), text.lines().map(str::len).max());
    assert_eq!(extents(&ran.ok()), extents(sample));
}

#[test]
fn rush_hour_gets_longer() {
    lengthens("rushhour", RUSH_HOUR, 100, 6);
}

#[test]
fn log_gets_longer() {
    lengthens("log", LOG, 600, 12);
}

#[test]
fn sokoban_gets_longer() {
    lengthens("sokoban", "######\n#    #\n#.$@ #\n#    #\n#    #\n######\n", 300, 15);
}

#[test]
fn klotski_gets_longer() {
    lengthens("klotski", "3 4\nAAB.\n.CB.\n....\n..AA\n....\n....\n", 40, 14);
}

#[test]
fn the_start_moves_to_the_hardest_position() {
    // Five pancakes take at most five flips, and the tiles of a 2x3 board at most 21 slides.
    assert_eq!(costs("pancake", &generate("pancake", "5\n1 2 3 4 5\n", 1, &[]).ok()), [5]);
    assert_eq!(costs("tiles", &generate("tiles", "2 3\n1 2 3\n4 5 0\n1 2 3\n4 5 0\n", 12, &[]).ok()), [21]);
}

#[test]
fn a_seed_repeats_a_run_on_any_number_of_threads() {
    let run = |threads| generate("log", LOG, 150, &["--threads", threads, "--count", "3"]).ok();
    assert_eq!(run("1"), run("5"));
    assert_ne!(run("1"), engine(&["generate", "log", "-", "--seed", "2", "--tries", "150", "--count", "3"], LOG).ok());
}

#[test]
fn a_unique_level_has_one_best_solution() {
    for (puzzle, sample) in [("log", LOG), ("fullboard", "3 3\n...\n...\n...\n"), ("crucible", "111\n111\n111\n")] {
        let ran = generate(puzzle, sample, 150, &["--unique", "--count", "3", "--json"]);
        for level in ran.json() {
            let analysis = &engine(&["analyze", puzzle, "--json"], level["input"].as_str().unwrap()).json()[0];
            assert_eq!((&analysis["solutions"], &analysis["cost"]), (&"1".into(), &level["cost"]), "{level}");
        }
    }
}

#[test]
fn several_levels_make_one_input_and_the_search_ends_at_the_top_of_the_range() {
    let ran = generate("bloxorz", "3 5\nX..O.\n.....\n.....\n0 0\n", 1_000_000, &["--cost", "3..=5", "--count", "4"]);
    assert!(!ran.stderr.contains("1,000,000"), "{ran:?}");
    assert_eq!(costs("bloxorz", &ran.ok()), [5; 4]);
}

#[test]
fn an_unsolvable_sample_leads_to_a_solvable_level() {
    let ran = generate("log", "4\nBBB0\n1111\nEEE0\n0000\n", 100, &[]);
    assert!(ran.stderr.contains("the sample is unsolvable") && costs("log", &ran.stdout)[0] > 2, "{ran:?}");
}

#[test]
fn a_time_limit_ends_the_search_with_a_level() {
    let level = engine(&["generate", "log", "-", "--timeout", "1s", "--threads", "1"], LOG).ok();
    assert!(costs("log", &level)[0] >= 2);
}

#[test]
fn a_wish_that_is_not_met_prints_no_level() {
    let ran = generate("log", LOG, 20, &["--cost", "500.."]);
    assert!(ran.status == 3 && ran.stdout.is_empty() && ran.stderr.contains("no level as asked"), "{ran:?}");
}

#[test]
fn bad_requests_are_refused() {
    assert!(generate("log", LOG, 1, &["--cost", "9..=3"]).refused().contains("20..=30"));
    let spec = "puzzle p\nstate done = false\nmove go as \"go\" { done = true }\ngoal done\n";
    assert!(with_spec("generate", spec, &["-"], "").refused().contains("nothing to vary"));
}

const ROOM: &str = "  #####\n###   #\n#  $  #\n# .@  #\n#     #\n#######\n";
/// It has no `check`, so only `generate` keeps a level whole.
const CAVE: &str = "puzzle cave
input { map: grid of { floor '.', wall '#', hero '@', exit 'E', gem '*' } }
piece hero = first(map.hero) else cell(0, 0)
state gems: set of map.gem = map.gem
move step(d in orthogonal) as \"{d}\" { hero += d
  require hero in map.cells - map.wall
  gems -= hero }
goal hero in map.exit and is_empty(gems)";
const CAVE_LEVEL: &str = "######\n#@...#\n#.*..E\n#....#\n######\n";

fn caves(flags: &[&str]) -> Vec<Vec<String>> {
    let arguments = [&["-", "--seed", "1", "--tries", "120", "--count", "4", "--json"], flags].concat();
    let levels = with_spec("generate", CAVE, &arguments, CAVE_LEVEL).json();
    assert!(levels[0]["cost"].as_u64() > Some(5), "{levels:?}");
    levels.iter().map(|level| level["input"].as_str().unwrap().lines().map(str::to_owned).collect()).collect()
}

fn number(rows: &[String], symbol: char) -> usize {
    rows.concat().matches(symbol).count()
}

#[test]
fn a_level_keeps_its_outline_and_its_single_things() {
    for rows in caves(&[]) {
        assert_eq!([&rows[0], &rows[4]], ["######"; 2]);
        assert_eq!(rows[1..4].iter().flat_map(|row| [&row[..1], &row[5..]]).collect::<String>(), "###E##");
        assert_eq!(['@', 'E', '*'].map(|symbol| number(&rows, symbol)), [1; 3], "{rows:?}");
    }
    let room = generate("sokoban", ROOM, 150, &[]).ok();
    assert!(room.starts_with("  #####\n###") && costs("sokoban", &room)[0] > 8, "{room}");
}

#[test]
fn the_user_says_what_may_change() {
    assert!(caves(&["--vary", "gem"]).iter().any(|rows| number(rows, '*') > 1));
    assert!(
        caves(&["--pin", "@", "--keep", "wall"])
            .iter()
            .all(|rows| rows[1].starts_with("#@") && number(rows, '#') == 17)
    );
    assert!(caves(&["--area", "3..=4,2..=5"]).iter().all(|rows| rows[1] == "#@...#"));
    assert!(caves(&["--area", "..,.."]).iter().any(|rows| !rows[2].ends_with('E')));
    let refusal = |flags: &[&str]| with_spec("generate", CAVE, &[&["-"], flags].concat(), CAVE_LEVEL).refused();
    assert!(refusal(&["--pin", "walls"]).contains("`floor`, `wall`, `hero`"));
    assert!(refusal(&["--area", "9,1"]).contains("no cell of a grid"));
    assert!(refusal(&["--area", "3"]).contains("the rows and the columns"));
}

#[test]
fn a_level_can_be_asked_to_break_a_condition() {
    let (sample, keeps_off_ice) = ("######\n#A..a#\n#B.~b#\n######\n", "is_empty(region(climbers) & map.ice)");
    let level = generate("belay", sample, 60, &["--breaks", keeps_off_ice, "--vary", "ice"]).ok();
    let without = &engine(&["run", "belay", "--json", "--always", keeps_off_ice], &level).json()[0]["cost"];
    assert!(without.as_u64().is_none_or(|cost| cost > costs("belay", &level)[0]), "{level}");
    assert!(generate("belay", sample, 1, &["--breaks", "nothing"]).refused().contains("nothing"));
}
