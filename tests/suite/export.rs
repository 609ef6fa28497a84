//! `engine export` as a user meets it. `engine/codegen/cpp/tests` holds its programs against the engine.

use crate::harness::{engine, engine_in, root, with_spec};
use std::io::Write;
use std::process::Command;
use tempfile::TempDir;

const STAIRS: &str = "puzzle stairs
param stride = 2
input counted cases { top: 0..=99 }
state at: 0..=top = 0
move step { at = min(at + 1, top) }
move leap { if at + stride <= top { at += stride } }
goal at == top
";

/// A folder with the program in it, as `a.out`. Without a compiler a test is skipped, unless `CXX` is set.
fn compiled(program: &str) -> Option<TempDir> {
    let (folder, named) = (tempfile::tempdir().unwrap(), std::env::var("CXX"));
    std::fs::write(folder.path().join("main.cpp"), program).unwrap();
    let mut compiler = Command::new(named.as_deref().unwrap_or("c++"));
    match compiler.current_dir(&folder).args(["-std=c++17", "-Wall", "-Werror", "main.cpp"]).status() {
        Err(_) if named.is_err() => {
            // This goes past the capture of a test's output.
            let test = std::thread::current().name().unwrap_or_default().to_owned();
            writeln!(std::io::stderr().lock(), "skipped, as there is no C++ compiler: {test}").unwrap();
            None
        }
        status => {
            assert!(status.unwrap().success());
            Some(folder)
        }
    }
}

/// Standard output, standard error and the status.
fn run(folder: &TempDir, input: &str) -> (String, String, i32) {
    let path = folder.path().join("input");
    std::fs::write(&path, input).unwrap();
    let ran = Command::new(folder.path().join("a.out")).stdin(std::fs::File::open(path).unwrap()).output().unwrap();
    (String::from_utf8(ran.stdout).unwrap(), String::from_utf8(ran.stderr).unwrap(), ran.status.code().unwrap())
}

#[test]
fn flags_are_built_in() {
    let flags = ["--set", "stride=5", "--without", "step", "--always", "at != 15"];
    let Some(folder) = compiled(&with_spec("export", STAIRS, &flags, "").ok()) else { return };
    assert_eq!(run(&folder, "3\n10\n11\n20\n"), ("2\n-1\n-1\n".into(), "".into(), 0));
}

#[test]
fn an_error_is_one_line_after_the_cases_before_it() {
    let spec = STAIRS.replace("goal at == top", "goal at == top + 0 / (top - 7)");
    let Some(folder) = compiled(&with_spec("export", &spec, &[], "").ok()) else { return };
    for (input, place) in [("2\n4\nten\n", "line 3 of the input"), ("2\n4\n7\n", "line 7")] {
        let (printed, error, status) = run(&folder, input);
        assert_eq!((&*printed, error.lines().count(), status), ("2\n", 1, 2), "{error}");
        assert!(error.contains(place), "{error}");
    }
}

#[test]
fn a_false_hint_counts_only_if_it_is_trusted() {
    let spec = format!("{STAIRS}hint dead at == 2\n");
    for (flags, cost) in [(&[][..], "2\n"), (&["--trust-hints"], "3\n")] {
        let Some(folder) = compiled(&with_spec("export", &spec, flags, "").ok()) else { return };
        assert_eq!(run(&folder, "1\n4\n").0, cost);
    }
}

#[test]
fn text_from_the_spec_stays_text() {
    let spec = concat!(
        "puzzle main\n// a line that would join the next \\\n// ??/\n// */ #error\r\n// \u{202e}\n",
        "state std: 0..=1 = 0\nmove exit as \"\\\");abort();//\" { std = 1 }\ngoal std == 1\n",
        "output \"{moves} %s%n ??/ \\\\ */ 한 🌲 int main() {cost}\"\n",
    );
    let (program, printed) = (with_spec("export", spec, &[], "").ok(), with_spec("run", spec, &[], "").ok());
    assert!(!program.contains(['\u{202e}', '\r']) && printed.contains("abort()"));
    let Some(folder) = compiled(&program) else { return };
    assert_eq!(run(&folder, "").0, printed);
}

#[test]
fn what_cannot_be_exported_is_refused_with_the_reason() {
    let error = with_spec("export", STAIRS, &["--set", "strides=3"], "").refused();
    assert!(error.contains("strides"), "{error}");
    let error = with_spec("export", "(define (domain empty))", &[], "").refused();
    assert!(error.contains("cannot be exported"), "{error}");
}

#[test]
#[cfg(unix)]
fn stress_finds_no_difference_in_the_exported_log() {
    let Some(folder) = compiled(&engine(&["export", "log"], "").ok()) else { return };
    let sample = root().join("puzzles/log/forest.in");
    let flags = ["--seed", "1", "--tries", "40", "--timeout", "1m", "--", "./a.out"];
    let report =
        engine_in(folder.path(), &[&["stress", "log", sample.to_str().unwrap()], &flags[..]].concat(), "").ok();
    assert!(report.starts_with("no difference found"), "{report}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_list_that_outgrows_its_block_in_each_round_leaks_nothing() {
    let spec = "puzzle ring\nstate still = true\nmove stir { still = false }\ngoal still\noutput {\n let ring = list(0..16)\n \
        for i in 0..2000000 { ring = [i] + ring[..15] }\n print ring[15]\n}";
    let Some(folder) = compiled(&with_spec("export", spec, &[], "").ok()) else { return };
    let ran = Command::new("sh").args(["-c", "ulimit -v 100000; ./a.out"]).current_dir(&folder).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&ran.stdout), "1999984\n");
}
