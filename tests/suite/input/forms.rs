//! Every shipped level, saved and typed in every form.

use crate::harness::{files, root};
use puz::{Error, Options, Spec};
use std::fs::read_to_string;

/// The text as editors and systems save it.
pub fn saved(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let windows = text.replace('\n', "\r\n");
    let utf16 = |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{windows}").encode_utf16().flat_map(unit).collect();
    vec![
        ("CRLF", windows.clone().into()),
        ("CR", text.replace('\n', "\r").into()),
        ("a byte order mark", format!("\u{feff}{text}").into()),
        ("UTF-16 LE", utf16(u16::to_le_bytes)),
        ("UTF-16 BE", utf16(u16::to_be_bytes)),
        ("no last newline", text.trim_end().into()),
        ("Ctrl-Z", format!("{windows}\u{1a}").into()),
        ("Ctrl-Z with no newline", format!("{}\u{1a}", text.trim_end()).into()),
    ]
}

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

fn full_width(c: char) -> char {
    match c {
        ' ' => '\u{3000}',
        '!'..='~' => char::from_u32(c as u32 + 0xfee0).unwrap(),
        _ => c,
    }
}

/// The text as people type it, in the forms to which this puzzle gives no meaning of its own.
fn typed(puzzle: &str, text: &str) -> Vec<(&'static str, String)> {
    let is_numbers = |line: &str| line.chars().all(|c| c == ' ' || c.is_ascii_digit());
    let among_numbers = |gap| each_line(text, |line| line.replace(' ', if is_numbers(line) { gap } else { " " }));
    let cells_apart = |gap| {
        let apart = |line: &str| line.chars().map(String::from).collect::<Vec<_>>().join(gap);
        each_line(text, |line| if line.contains(' ') { line.to_owned() } else { apart(line) })
    };
    let other_case = |c: char| if c.is_lowercase() { c.to_ascii_uppercase() } else { c.to_ascii_lowercase() };
    let forms: [(&str, String, &[&str]); 16] = [
        ("blank lines before", format!("\n \n{text}"), &[]),
        ("blank lines after", format!("{text}\n\t\n\n"), &[]),
        ("blank lines between", text.replace('\n', "\n\n"), &["belay", "chute", "snakebird", "sokoban"]),
        ("trailing blanks", text.replace('\n', " \t\n"), &[]),
        ("indentation", each_line(text, |line| format!("   {line}")), &["sokoban"]),
        ("indentation by tabs", each_line(text, |line| format!("\t{line}")), &[]),
        ("tabs", among_numbers("\t"), &[]),
        ("commas", among_numbers(","), &[]),
        ("commas and spaces", among_numbers(", "), &[]),
        ("semicolons", among_numbers(";"), &[]),
        ("no-break spaces", text.replace(' ', "\u{a0}"), &[]),
        ("full-width forms", text.chars().map(full_width).collect(), &[]),
        ("spaces between cells", cells_apart(" "), &["ladder", "ricochet", "sokoban"]),
        ("commas between cells", cells_apart(","), &["ladder", "ricochet", "sokoban"]),
        (
            "the other case",
            text.chars().map(other_case).collect(),
            &["belay", "cube2", "cube3", "keys", "klotski", "rushhour", "sokoban"],
        ),
        (
            "a title",
            format!("Level 12: the last\n{text}"),
            &["belay", "chute", "crucible", "cube2", "cube3", "ladder", "rushhour", "snakebird", "sokoban"],
        ),
    ];
    let applies = |(_, changed, except): &(&str, String, &[&str])| changed != text && !except.contains(&puzzle);
    forms.into_iter().filter(applies).map(|(form, changed, _)| (form, changed)).collect()
}

/// A spec with the same `input` block, which prints every field.
fn echoing(spec: &str) -> Spec {
    let (head, rest) = spec.split_once("\ninput ").unwrap();
    let head = head.lines().filter(|line| !line.starts_with("players ")).collect::<Vec<_>>().join("\n");
    let block = rest.split_once("\n}\n").unwrap().0;
    let is_field = |line: &&str| line.split_whitespace().next().is_some_and(|first| first.ends_with(':'));
    let outside_lists = block.lines().filter(is_field).filter_map(|line| line.split('[').next());
    let names = outside_lists.flat_map(str::split_whitespace).filter_map(|word| word.strip_suffix(':'));
    let mut shown: Vec<String> = names.map(|name| format!("{{{name}}}")).collect();
    shown.extend(block.contains("thin_walls").then(|| "{[exits(board, d) for d in orthogonal]}".to_owned()));
    let rules = format!("state done = true\nmove undo {{ done = false }}\ngoal done\noutput \"{}\"", shown.join(" / "));
    assert!(!shown.is_empty(), "{block}");
    Spec::parse("echo.puz", &format!("{head}\ninput {block}\n}}\n{rules}\n")).unwrap()
}

fn answers(spec: &Spec, input: &[u8]) -> Result<Vec<String>, Error> {
    spec.cases(input, &Options::new().threads(1)).map(|case| Ok(case?.solve()?.output().to_owned())).collect()
}

#[test]
fn every_form_is_read_as_the_clean_one_and_strict_refuses_it() {
    let (mut faults, mut tried) = (Vec::new(), 0);
    for path in files(&root().join("puzzles"), "puz") {
        let spec = echoing(&read_to_string(&path).unwrap());
        let is_exact = |input: &[u8]| spec.cases(input, &Options::new().strict(true)).all(|case| case.is_ok());
        let level = &files(&path.with_extension(""), "in")[0];
        let pack = read_to_string(level).unwrap();
        // A strict reader takes no titles, so of a pack that has them this keeps the first level.
        let first_level =
            |titled: &str| titled.split_inclusive('\n').skip(1).take_while(|line| *line != "\n").collect();
        let text: String = pack.strip_prefix(';').map_or(pack.clone(), first_level);
        let clean = answers(&spec, text.as_bytes()).unwrap();
        assert!(is_exact(text.as_bytes()), "{}", level.display());
        let typed = typed(spec.name(), &text).into_iter().map(|(form, text)| (form, text.into_bytes()));
        for (form, bytes) in saved(&text).into_iter().chain(typed) {
            match answers(&spec, &bytes) {
                Ok(found) if found == clean => {}
                other => faults.push(format!("{} with {form}: {other:?}", level.display())),
            }
            // Whatever stands around the levels of a collection is a comment.
            if is_exact(&bytes) && !(spec.name() == "sokoban" && form.starts_with("blank lines")) {
                faults.push(format!("{} with {form} passes as exact", level.display()));
            }
            tried += 1;
        }
    }
    assert!(faults.is_empty() && tried > 400, "of {tried}:\n{}", faults.join("\n"));
}

#[test]
fn a_form_with_a_meaning_of_its_own_keeps_it() {
    let run = |puzzle, input| crate::harness::engine(&["run", puzzle], input).ok();
    assert_eq!(run("keys", "1 3\n0a1\n"), "2\n");
    assert_eq!(run("keys", "1 3\n0A1\n"), "-1\n");
    assert_eq!(run("sokoban", "#####\n#@$.#\n#####\n"), "1\n");
    assert_eq!(run("sokoban", "#######\n#@ $ .#\n#######\n"), "3\n");
    assert_eq!(run("cube2", "R U\n"), "2\n");
    assert_eq!(run("cube2", "R\nU\n"), "1\n1\n");
}
