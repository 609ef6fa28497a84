//! Time, states, memory, Ctrl-C and closed pipes, on every command, algorithm and back end.

#[cfg(target_os = "linux")]
mod memory;
mod sizes;

use crate::harness::{Ran, engine, with_spec};
use crate::running::Running;
use tempfile::TempDir;

/// Walks to a corner in six dimensions, in six times `far` moves. Every algorithm applies to it.
const WALK: &str = r#"puzzle walk
input each case { far: 0..=1000000 }
state at: [0..=1000000; 6] = [0; 6]
move step(axis in 0..6, by in [1, -1]) {
  at[axis] += by
  require at[axis] in 0..=far
}
goal at == [far; 6]
hint reversible
output "{cost}" else "no way"
"#;
const ENDLESS: &str = "1000000\n";
const ALGORITHMS: [&str; 6] = ["bfs", "iddfs", "dijkstra", "astar", "idastar", "bidirectional"];

const COUNTER: &str = "puzzle counter
input each case { n: 0..=1000000 }
state x: 0..=n = 0
move add as \"+\" {
  require x < n
  x += 1
}
goal x == n
";

/// A spec on disk, with a folder for whatever else a command writes.
struct Saved {
    folder: TempDir,
    spec: String,
}

impl Saved {
    fn new(spec: &str) -> Saved {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("spec.puz");
        std::fs::write(&path, spec).unwrap();
        Saved { spec: path.to_str().unwrap().to_owned(), folder }
    }

    /// Writes a file beside the spec, and gives its path.
    fn file(&self, name: &str, text: &str) -> String {
        let path = self.folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        path.to_str().unwrap().to_owned()
    }

    fn start(&self, command: &str, arguments: &[&str], input: &str) -> Running {
        let mut running = Running::start(&[&[command, &self.spec], arguments].concat());
        running.write(input);
        running
    }
}

#[track_caller]
fn assert_stopped(ran: &Ran, cause: &str) {
    assert!(ran.status == 3 && ran.stdout.ends_with("stopped\n"), "{ran:?}");
    assert!(
        ran.stderr.contains(&format!("was stopped by {cause}")) && ran.stderr.contains("hint: raise --"),
        "{ran:?}"
    );
}

const LIMITS: [([&str; 2], &str); 2] =
    [(["--timeout", "50ms"], "the time limit of 50ms"), (["--max-states", "2000"], "the limit of 2,000 states")];

#[test]
fn every_algorithm_and_back_end_stops() {
    let walk = Saved::new(WALK);
    for algorithm in ALGORITHMS {
        for backend in ["native", "interpreter"] {
            for (limit, cause) in LIMITS {
                let arguments = [&["--algo", algorithm, "--trust-hints", "--backend", backend], &limit[..]].concat();
                assert_stopped(&walk.start("run", &arguments, ENDLESS).finish(), cause);
            }
        }
    }
}

#[test]
fn every_command_stops() {
    let walk = Saved::new(WALK);
    for (limit, cause) in LIMITS {
        for (command, more) in [("explore", None), ("analyze", None), ("graph", None), ("graph", Some("--best"))] {
            let arguments: Vec<&str> = limit.into_iter().chain(more).collect();
            assert_stopped(&walk.start(command, &arguments, ENDLESS).finish(), cause);
        }
    }
}

#[test]
fn the_commands_that_take_files_stop() {
    let walk = Saved::new(WALK);
    let (page, level) = (walk.file("page.html", ""), walk.file("far.in", ENDLESS));
    let moves = walk.file("moves", &"step(0,1) ".repeat(200_000));
    for (limit, cause) in LIMITS {
        assert_stopped(&walk.start("view", &[&level, "-o", &page, limit[0], limit[1]], "").finish(), cause);
        assert_eq!(walk.start("check", &["--level", &level, limit[0], limit[1]], "").finish().status, 3);
    }
    assert_stopped(&walk.start("verify", &[&level, &moves, "--timeout", "10ms"], "").finish(), "the time limit");
    for (command, more) in [("generate", &[][..]), ("stress", &["--", "true"])] {
        let ran = walk.start(command, &[&[&level, "--max-states", "2000"], more].concat(), "").finish();
        assert!(ran.status == 3 && ran.stderr.contains("stopped by --max-states"), "{ran:?}");
    }
    std::fs::create_dir(walk.folder.path().join("spec")).unwrap();
    walk.file("spec/far.in", ENDLESS);
    let ran = walk.start("test", &["--update", "--max-states", "2000"], "").finish();
    assert!(ran.status == 3 && !walk.folder.path().join("spec/far.snap").exists(), "{ran:?}");
}

#[test]
fn the_kernels_stop() {
    let open = format!("{}\n", "0".repeat(300)).repeat(298);
    let forest = format!("300\nBBB{0}\n{open}{0}EEE\n", "0".repeat(297));
    let rows = (0..30).map(|row| (0..30).map(move |column| if (row * 7 + column * 3) % 41 == 5 { '*' } else { '.' }));
    let pillars = rows.fold("30 30\n".to_owned(), |text, row| text + &row.collect::<String>() + "\n");
    for (puzzle, input) in [("log", forest), ("fullboard", pillars)] {
        let run = |limit: [&str; 2]| engine(&["run", puzzle, "--backend", "kernel", limit[0], limit[1]], &input);
        assert_stopped(&run(["--max-states", "100"]), "the limit of 100 states");
        assert_stopped(&run(["--timeout", "0"]), "the time limit");
    }
}

#[test]
fn work_outside_the_search_stops() {
    let slow = "count(a in 0..1000000, b in 0..1000000 where (a * b + n) % 7 == 9)";
    for rules in [
        format!("let k = {slow}\nmove add {{ x += k }}\ngoal x == 1"),
        format!("check {slow} == 0 else \"no\"\nmove add {{ x += 1 }}\ngoal x == 1"),
        format!("move add {{ x += {slow} }}\ngoal x == 1"),
        format!("move add {{ x += 1 }}\ngoal x + {slow} == 1"),
        format!("move add {{ x += 1 }}\ngoal x == 1\nhint bound {slow}"),
        format!("move add {{ x += 1 }}\ngoal x == 1\noutput \"{{{slow}}}\""),
    ] {
        let spec = Saved::new(&format!("puzzle slow\ninput {{ n: 0..=9 }}\nstate x: 0..=9 = 0\n{rules}\n"));
        for backend in ["native", "interpreter"] {
            let ran = spec.start("run", &["--timeout", "50ms", "--backend", backend], "1\n").finish();
            assert_stopped(&ran, "the time limit");
        }
    }
}

#[test]
fn a_stopped_case_proves_a_true_bound_and_later_cases_run() {
    for algorithm in ALGORITHMS {
        let ran = with_spec(
            "run",
            WALK,
            &["--algo", algorithm, "--trust-hints", "--max-states", "5000", "--json"],
            "0\n5\n0\n",
        );
        let cases: Vec<serde_json::Value> = ran.stdout.lines().map(|line| line.parse().unwrap()).collect();
        let outputs: Vec<_> = cases.iter().map(|case| &case["output"]).collect();
        assert_eq!((ran.status, &cases[1]["limit"]), (3, &"max-states".into()), "{algorithm}");
        assert_eq!(outputs, ["0", "stopped", "0"]);
        let bound = cases[1]["lower_bound"].as_u64().unwrap();
        assert!((3..=30).contains(&bound), "{algorithm} proved {bound}");
        assert!(ran.stderr.contains(&format!("any solution costs at least {bound}\n")), "{}", ran.stderr);
    }
}

#[test]
fn waiting_for_input_is_not_on_the_clock() {
    let walk = Saved::new(WALK);
    let mut running = walk.start("run", &["--timeout", "1s"], "0\n");
    assert_eq!(running.line(), "0");
    std::thread::sleep(std::time::Duration::from_millis(1100));
    running.write("1\n");
    assert_eq!(running.finish().ok(), "6\n");
}

#[test]
fn ctrl_c_reports_and_ends_the_run() {
    let walk = Saved::new(WALK);
    for algorithm in ALGORITHMS {
        let mut running = walk.start("run", &["--algo", algorithm, "--trust-hints"], &format!("0\n{ENDLESS}"));
        assert_eq!(running.line(), "0");
        std::thread::sleep(std::time::Duration::from_millis(100));
        running.interrupt();
        let ran = running.wait();
        assert!(ran.status == 130 && ran.stderr.contains("stopped by an interrupt"), "{ran:?}");
        // On a busy machine the second case may not have begun.
        assert_eq!(ran.stdout == "stopped\n", ran.stderr.contains("lower bound"), "{ran:?}");
    }
}

#[test]
fn ctrl_c_ends_a_wait_for_input() {
    let walk = Saved::new(WALK);
    let mut running = walk.start("run", &[], "1\n");
    assert_eq!(running.line(), "6");
    running.interrupt();
    assert_eq!(running.wait().status, 130);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let walk = Saved::new(WALK);
    for (command, arguments) in
        [("run", &["--show"][..]), ("explore", &[]), ("analyze", &["--json"]), ("graph", &["--case", "1"])]
    {
        let mut running = walk.start(command, arguments, "");
        running.close_output();
        running.write(&format!("1\n{ENDLESS}"));
        let ran = running.wait();
        assert_eq!((ran.status, ran.stderr.as_str()), (0, ""), "{command}");
    }
}
