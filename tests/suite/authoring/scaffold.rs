//! `new`, `completions` and the help.

use super::{Desk, assert_has};
use crate::harness::{engine, root};

#[test]
fn a_new_puzzle_passes_its_tests_and_is_clean() {
    let desk = Desk::with(&[]);
    assert_eq!(desk.run("new maze").ok(), "maze.puz\nmaze/first.in\nmaze/first.snap\n");
    assert_has(&desk.run("test").ok(), "2 passed, 0 failed");
    assert_has(&desk.read("maze.puz").unwrap(), "\npuzzle maze\n");
    desk.run("fmt --check maze.puz").ok();
    let checked = desk.run("check maze.puz");
    assert!(checked.status == 0 && !checked.stderr.contains("warning"), "{checked:?}");
}

#[test]
fn a_name_may_be_a_path_or_no_identifier() {
    let desk = Desk::with(&[]);
    for (given, file, name) in [
        ("a/b/ice-maze.puz", "a/b/ice-maze.puz", "ice_maze"),
        ("1938", "1938.puz", "_1938"),
        ("v1.2", "v1.2.puz", "v1_2"),
        ("미로/", "미로.puz", "미로"),
    ] {
        desk.run(&format!("new {given} --from log")).ok();
        assert_has(&desk.read(file).unwrap(), &format!("\npuzzle {name}\n"));
        assert_has(&desk.run(&format!("test {file}")).ok(), "forest.in");
    }
    assert_has(&desk.run("new ..").refused(), "cannot name a puzzle");
    assert_has(&desk.run("new x --from sokobon").refused(), "did you mean `sokoban`?");
}

#[test]
fn new_overwrites_nothing() {
    let desk = Desk::with(&[("a.puz", "mine"), ("b/first.in", "mine")]);
    assert_has(&desk.run("new a").refused(), "a.puz exists already");
    assert_has(&desk.run("new b").refused(), "b exists already");
    let found = ["a.puz", "a/first.in", "b.puz", "b/first.in"].map(|name| desk.read(name));
    assert_eq!(found, [Some("mine".to_owned()), None, None, Some("mine".to_owned())]);
}

#[test]
fn completions_know_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = engine(&["completions", shell], "").ok();
        assert!(script.contains("verify") && script.contains("max-states"), "{shell}");
    }
    engine(&["completions", "cmd"], "").refused();
}

#[test]
fn every_command_has_an_example_and_the_manual_has_every_flag() {
    let (help, page) =
        (engine(&["--help"], "").ok(), std::fs::read_to_string(root().join("docs/commands.md")).unwrap());
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let named = listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    let commands: Vec<&str> = named.filter(|command| *command != "help").collect();
    assert!(commands.contains(&"run") && commands.contains(&"generate"), "{commands:?}");
    for command in commands {
        let help = engine(&[command, "--help"], "").ok();
        assert_has(help.split_once("Example").map_or("", |(_, example)| example), &format!("engine {command}"));
        assert!(page.contains(&format!("\n## {command}\n")), "docs/commands.md lacks `{command}`");
        let own = std::fs::read_to_string(root().join(format!("docs/{command}.md"))).unwrap_or_default();
        let options = help.lines().filter(|line| line.trim_start().starts_with('-'));
        for flag in options.filter_map(|line| line.split([' ', ',', ']']).find(|word| word.starts_with("--"))) {
            assert!(page.contains(flag) || own.contains(flag), "the manual lacks `{command} {flag}`");
        }
    }
}
