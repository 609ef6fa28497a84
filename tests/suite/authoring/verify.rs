//! `engine verify`.

use super::{Desk, assert_has, ending_in};
use crate::harness::{Ran, engine, engine_in};

const COUNT: &str = "puzzle count
input each case { target: 0..=9 }
state n: 0..=9 = 0
def fits(k) = k > 0 and n + k <= 9
move add(k in 1..=3) as \"+{k}\" {
  require fits(k)
  n += k
  cost k * k
}
move rest {}
always all(bad in [7, 8]: n != bad)
goal n == target
";

fn verify(spec: &str, input: &str, moves: impl AsRef<[u8]>, flags: &str) -> Ran {
    let desk = Desk::with(&[("count.puz", spec), ("level.in", input)]);
    desk.write("moves", moves);
    desk.run(format!("verify count.puz level.in moves {flags}").trim_end())
}

#[test]
fn any_legal_way_to_a_goal_passes_and_a_dash_skips() {
    let verdicts = "case 1: valid, 2 moves, cost 10\ncase 2: valid, 0 moves, cost 0\ncase 3: skipped\n";
    assert_eq!(verify(COUNT, "4\n0\n7", "+3 +1\n\n-\n", "").ok(), verdicts);
    assert_eq!(verify(COUNT, "4\n0\n7", "\u{feff} +3\t+1 \r\n\r\n - \r\n\r\n", "").ok(), verdicts);
    let utf16: Vec<u8> = "\u{feff}+3 +1\r\n\r\n-".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(verify(COUNT, "4\n0\n7", utf16, "").ok(), verdicts);
    verify(COUNT, "0", "", "").ok();
}

#[test]
fn a_refusal_says_what_failed_with_its_values_and_the_board() {
    let moves = "+3 +3 +3 +1\n+3 +3 +2\nrest\n+4\n+1\n+1 +1";
    insta::assert_snapshot!(ending_in(1, verify(COUNT, &"2\n".repeat(6), moves, "")));
    insta::assert_snapshot!(ending_in(1, engine(&["verify", "log", "puzzles/log/forest.in", "-"], "R R R")));
}

#[test]
fn lines_and_cases_must_match_in_number() {
    assert_has(&ending_in(1, verify(COUNT, "1\n0", "+1\n", "")), "the moves have no line for this case");
    assert_has(&verify(COUNT, "1", "+1\n+1\n", "").refused(), "moves:2:1");
    assert_has(&engine(&["verify", "log", "-", "-"], "").refused(), "cannot both be standard input");
}

#[test]
fn the_limit_on_moves_holds() {
    let spec = format!("{COUNT}limit 2 moves");
    verify(&spec, "3", "+1 +2", "").ok();
    assert_has(&ending_in(1, verify(&spec, "3", "+1 +1 +1", "")), "move 3, `+1`, is past the limit of 2 moves");
}

#[test]
fn a_path_begins_with_its_start() {
    let spec = COUNT.replace("state n: 0..=9 = 0", "start(from in [1, 5, 7]) as \"@{from}\"\nstate n: 0..=9 = from");
    assert_eq!(
        verify(&spec, "6\n5", "@5 +1\n@5", "").ok(),
        "case 1: valid, 1 move, cost 1\ncase 2: valid, 0 moves, cost 0\n"
    );
    assert_has(&ending_in(1, verify(&spec, "1", "", "")), "such as `@1` or `@5`");
    assert_has(&ending_in(1, verify(&spec, "7", "@7", "")), "no start has the label `@7`");
    assert_has(
        &verify(&spec.replace("@{from}", "@"), "1", "@", "").refused(),
        "two different starts have the label `@`",
    );
}

#[test]
fn a_path_must_reach_the_best_value() {
    let spec = COUNT.replace("goal n == target", "maximize n\nlimit target moves");
    verify(&spec, "2", "+3 +3", "").ok();
    assert_has(&ending_in(1, verify(&spec, "2", "+3 +2", "")), "the moves reach 5, but the best is 6");
    assert_has(&ending_in(3, verify(&spec, "2", "+3 +3", "--max-states 1")), "case 1: stopped");
}

#[test]
fn json_has_a_line_for_each_case() {
    let ran = verify(COUNT, "2\n2\n2", "+2\n+1\n-", "--json");
    let expected = r#"{"case":1,"title":null,"status":"valid","cost":4,"reason":null,"limit":null}
{"case":2,"title":null,"status":"invalid","cost":null,"reason":"the moves do not end in a goal","limit":null}
{"case":3,"title":null,"status":"skipped","cost":null,"reason":null,"limit":null}
"#;
    assert_eq!((ran.status, &*ran.stdout), (1, expected));
}

#[test]
fn a_label_cannot_steer_the_terminal() {
    assert!(!ending_in(1, verify(COUNT, "1", "\u{1b}[2J", "")).contains('\u{1b}'));
}

#[test]
fn a_slide_that_is_blocked_on_the_way_names_its_require() {
    let folder = tempfile::tempdir().unwrap();
    let level = folder.path().join("level.in");
    std::fs::write(&level, "............AA.B.....B..............\n").unwrap();
    let ran = crate::harness::engine(&["verify", "rushhour", level.to_str().unwrap(), "-"], "AR3\n");
    assert!(format!("{}{}", ran.stdout, ran.stderr).contains("(2,3) is not in `free`"), "{ran:?}");
}

#[test]
fn bumps_are_passed_over_on_request() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("level"), "######\n#@ $.#\n######\n").unwrap();
    let verify = |flags: &[&str], moves| {
        engine_in(folder.path(), &[&["verify", "sokoban", "level", "-"], flags].concat(), moves)
    };
    assert_eq!(verify(&[], "ulrdRr").status, 1);
    assert_eq!(verify(&["--skip-bumps"], "ulrdRr").ok(), "case 1: valid, 2 moves, cost 2, 4 bumps skipped\n");
    assert_eq!(verify(&["--skip-bumps", "--json"], "2u r R").json()[0]["bumps"], 2);
    // Neither a slip of the hand nor a push that is written as a step is a bump.
    assert!(verify(&["--skip-bumps"], "u r x R").stderr.contains("move 3, `x`, is not legal"));
    assert!(verify(&["--skip-bumps"], "r r").stderr.contains("move 2, `r`, is not legal"));
}
