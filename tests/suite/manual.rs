//! Runs every spec and command that the README and `docs/` show.
//!
//! - A `console` block holds `$ command` lines, each followed by its output: standard output, then standard error.
//!   A line of `...` stands for any lines, and `...` within a line for any text. A line that begins `> ` straight after
//!   a command continues it. The commands of one page share a scratch folder, which holds a copy of `puzzles/`.
//!   A command must exit with 0, unless it ends with a comment such as `# exits 2`.
//! - A `puz` block is a whole spec, which must check. With a first line `// file: NAME.puz` it is saved for later commands.
//! - A `puz-fragment` block must parse as declarations.

use crate::harness::{ENGINE, engine_in, files, root};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

fn pages() -> Vec<PathBuf> {
    [vec![root().join("README.md")], files(&root().join("docs"), "md")].concat()
}

pub struct Block {
    pub language: String,
    line: usize,
    pub text: String,
}

pub fn blocks(page: &Path) -> Vec<Block> {
    let text = fs::read_to_string(page).unwrap();
    let (mut lines, mut blocks) = (text.lines().enumerate(), Vec::new());
    while let Some((at, line)) = lines.next() {
        if let Some((indent, language)) = line.split_once("```").filter(|(indent, _)| indent.trim().is_empty()) {
            let body = lines.by_ref().map(|(_, line)| line).take_while(|line| line.trim() != "```");
            let text = body.map(|line| format!("{}\n", line.strip_prefix(indent).unwrap_or(line))).collect();
            blocks.push(Block { language: language.to_owned(), line: at + 1, text });
        }
    }
    blocks
}

fn line_fits(pattern: &str, line: &str) -> bool {
    let Some((opening, more)) = pattern.split_once("...") else { return pattern == line };
    line.strip_prefix(opening).is_some_and(|rest| {
        (0..=rest.len()).filter_map(|skipped| rest.get(skipped..)).any(|tail| line_fits(more, tail))
    })
}

fn fits(patterns: &[&str], lines: &[&str]) -> bool {
    match (patterns, lines) {
        (["...", more @ ..], _) => (0..=lines.len()).any(|skipped| fits(more, &lines[skipped..])),
        ([pattern, more @ ..], [line, rest @ ..]) => line_fits(pattern, line) && fits(more, rest),
        _ => patterns.is_empty() && lines.is_empty(),
    }
}

fn trimmed(text: &str) -> Vec<&str> {
    text.trim_end().lines().map(str::trim_end).collect()
}

fn shell(command: &str, folder: &Path) -> (String, Option<i32>) {
    let others = std::env::var_os("PATH").unwrap_or_default();
    let own = Path::new(ENGINE).parent().unwrap().to_owned();
    let path = std::env::join_paths([own].into_iter().chain(std::env::split_paths(&others))).unwrap();
    let mut sh = Command::new("sh");
    let ran = sh.args(["-c", command]).current_dir(folder).env("PATH", path).stdin(Stdio::null()).output().unwrap();
    (String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned(), ran.status.code())
}

fn run_session(session: &str, folder: &Path) -> Result<(), String> {
    let session = session.strip_prefix("$ ").ok_or("a console block begins with `$ `")?;
    for exchange in session.split("\n$ ") {
        let joined = exchange.lines().skip(1).take_while(|line| line.starts_with("> ")).count();
        let lines = trimmed(exchange);
        let (command, expected) = lines.split_at(joined + 1);
        let command = command.join("\n").replace("\n> ", "\n");
        let (actual, status) = shell(&command, folder);
        if status != command.split_once("# exits ").map_or(Some(0), |(_, stated)| stated.parse().ok()) {
            return Err(format!("$ {command}\n--- it exited with {status:?}"));
        }
        if !fits(expected, &trimmed(&actual)) {
            return Err(format!("$ {command}\n--- the page says\n{}\n--- it printed\n{actual}", expected.join("\n")));
        }
    }
    Ok(())
}

fn run_block(block: &Block, folder: &Path) -> Result<(), String> {
    let saved_as = block.text.lines().next().and_then(|line| line.strip_prefix("// file: "));
    let (command, name) = match block.language.as_str() {
        "console" => return run_session(&block.text, folder),
        "puz" => ("check", saved_as.unwrap_or(".block.puz")),
        "puz-fragment" => ("fmt", ".block.puz"),
        _ => return Ok(()),
    };
    fs::write(folder.join(name), &block.text).unwrap();
    let ran = engine_in(folder, &[command, name], "");
    if saved_as.is_none() {
        fs::remove_file(folder.join(name)).unwrap();
    }
    if ran.status == 0 { Ok(()) } else { Err(ran.stderr) }
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path() {
            folder if folder.is_dir() => copy_folder(&folder, &to.join(entry.file_name())),
            file => drop(fs::copy(file, to.join(entry.file_name())).unwrap()),
        }
    }
}

/// Set `PAGE` to a file's name to run that page alone.
#[test]
fn every_spec_and_command_does_what_its_page_says() {
    let (only, mut faults, mut count) = (std::env::var_os("PAGE"), Vec::new(), 0);
    for page in pages().iter().filter(|page| only.as_ref().is_none_or(|name| page.ends_with(name))) {
        let scratch = tempfile::tempdir().unwrap();
        copy_folder(&root().join("puzzles"), &scratch.path().join("puzzles"));
        copy_folder(&root().join("tests/pddl"), &scratch.path().join("tests/pddl"));
        for block in blocks(page) {
            let fault = run_block(&block, scratch.path()).err();
            faults.extend(fault.map(|fault| format!("{}:{}\n{fault}", page.display(), block.line)));
            count += 1;
        }
    }
    assert!(count > 0, "no block was found");
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

fn anchor(heading: &str) -> String {
    let kept = heading.trim_start_matches('#').trim().chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split("```").step_by(2).flat_map(|part| part.split('`').step_by(2)).collect();
        let targets = prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for target in targets.filter(|target| !target.contains("://")) {
            let (file, heading) = target.split_once('#').unwrap_or((target, ""));
            let path = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = |text: String| text.lines().any(|line| line.starts_with('#') && anchor(line) == heading);
            if !path.exists() || !heading.is_empty() && !fs::read_to_string(path).is_ok_and(has_heading) {
                broken.push(format!("{}: {target}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn a_folder_uses_only_those_that_the_architecture_lists_above_it() {
    fn sources(folder: &Path) -> Vec<PathBuf> {
        let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let paths = paths.filter(|path| path.file_stem().unwrap() != "tests" && !path.ends_with("node_modules"));
        paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
    }
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let table = page.split("\n## ").next().unwrap();
    let order: Vec<&str> = table.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect();
    for entry in fs::read_dir(root().join("engine")).unwrap() {
        let folder = entry.unwrap().path();
        if !folder.is_dir() {
            continue;
        }
        let rank = order.iter().position(|name| folder.ends_with(name)).expect("the page lists every folder");
        for file in sources(&folder).into_iter().filter(|file| file.extension().is_some_and(|own| own == "rs")) {
            let code = fs::read_to_string(&file).unwrap();
            // Messages are needed by all.
            let code = code.replace("crate::lang::source::", "");
            let used = order[rank + 1..].iter().find(|later| code.contains(&format!("crate::{later}::")));
            assert_eq!(used, None, "{}", file.display());
        }
    }
}

#[test]
fn dots_stand_for_any_text_and_nothing_else_does() {
    assert!(fits(&["a", "...", "d ... s"], &["a", "b", "c", "d 0.1 s"]));
    assert!(!fits(&["a", "...", "d"], &["a", "b"]));
    assert!(!fits(&["a"], &["a", "b"]));
    assert!(!fits(&["a ... s"], &["a 1 ms"]));
}
