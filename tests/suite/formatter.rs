//! `engine fmt`: its layout, that it keeps meaning and comments, and that it loses no file.

use crate::harness::{engine, engine_in, files, root};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::fs;

const UNTIDY: &str = include_str!("formatter/untidy.puz");

fn formatted(text: &str) -> String {
    engine(&["fmt", "-"], text).ok()
}

/// The length of the text in double quotes that `rest` begins with.
fn quoted_length(rest: &str) -> usize {
    let mut at = 1;
    while !rest[at..].starts_with('"') {
        if rest[at..].starts_with('{') {
            while !rest[at..].starts_with('}') {
                at += token_length(&rest[at..]);
            }
        }
        at = rest.ceil_char_boundary(at + 1 + usize::from(rest[at..].starts_with('\\')));
    }
    at + 1
}

fn token_length(rest: &str) -> usize {
    let run = |test: fn(char) -> bool| rest.len() - rest.trim_start_matches(test).len();
    let marks = ["..=", "..", "==", "!=", "<=", ">=", "<<", ">>", "=>", "+=", "-=", "*=", "/=", "%=", "^=", "|=", "&="];
    match rest.chars().next().unwrap() {
        '/' if rest.starts_with("//") => run(|c| c != '\n'),
        '"' if rest.starts_with("\"\"\"") => rest[3..].find("\"\"\"").unwrap() + 6,
        '"' => quoted_length(rest),
        '\'' => rest[1..].find('\'').unwrap() + 2,
        '.' if !rest.starts_with("..") => 1 + token_length(&rest[1..]),
        c if c.is_alphanumeric() || c == '_' => run(|c| c.is_alphanumeric() || c == '_'),
        c => marks.iter().find(|mark| rest.starts_with(**mark)).map_or(c.len_utf8(), |mark| mark.len()),
    }
}

/// Cuts a text into tokens and single spaces, by rules written apart from the engine's.
fn tokens(mut rest: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while !rest.is_empty() {
        let (token, after) = rest.split_at(token_length(rest));
        tokens.push(token);
        rest = after;
    }
    tokens
}

/// The comments, and the code less its white space and commas.
fn substance(text: &str) -> (Vec<String>, Vec<String>) {
    let kept = tokens(text).into_iter().filter(|token| !token.trim().is_empty() && *token != ",");
    let unindented = |token: &str| token.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    kept.map(unindented).partition(|token| token.starts_with("//"))
}

/// The spec with other spacing, and with a line end wherever `ending` gives one and the grammar allows it.
fn disturbed(spec: &str, seed: u64, ending: impl Fn(&mut fastrand::Rng) -> Option<String>) -> String {
    let (mut random, mut open, mut out) = (fastrand::Rng::with_seed(seed), Vec::new(), String::new());
    let tokens = tokens(spec);
    for (at, &token) in tokens.iter().enumerate() {
        let previous = if at == 0 { "" } else { tokens[at - 1] };
        let is_bare =
            !token.trim().is_empty() && !token.starts_with("//") && !out.trim_end_matches([' ', '\t']).ends_with('\n');
        let is_free =
            matches!(open.last(), Some(&("(" | "["))) && !token.starts_with('.') && previous != "not" && token != "in";
        if is_bare && (is_free || previous == "{" || ["and", "or", "then", "}"].contains(&token)) {
            out += &ending(&mut random).unwrap_or_default();
        }
        match token {
            "(" | "[" | "{" => open.push(token),
            ")" | "]" | "}" => drop(open.pop()),
            "\n" if !previous.starts_with("//") => {
                out += ending(&mut random).unwrap_or_default().trim_end_matches('\n')
            }
            _ => {}
        }
        out += if token == " " { [" ", "   ", "\t"][random.usize(..3)] } else { token };
    }
    out
}

fn any_comment(random: &mut fastrand::Rng) -> Option<String> {
    let number = random.u32(..);
    let endings = [
        format!(" // \"{number} ({{ \n"),
        format!("\n\n/// 주석 {number}\n//\n"),
        "\n".to_owned(),
        "\n\n\n".to_owned(),
    ];
    endings.into_iter().nth(random.usize(..24))
}

fn shipped() -> Vec<String> {
    files(&root().join("puzzles"), "puz").iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}

/// Values of every form, often too long for a line.
fn any_value() -> impl Strategy<Value = String> {
    let forms = [
        "A + B * C",
        "A-B--C",
        "(A and not B or C)",
        "(A == B)",
        "(A not in B)",
        "(A..B)",
        "(A else B)",
        "f(A, B, C)",
        "f(A)",
        "[A, B]",
        "[A; B]",
        "{A, B,}",
        "{A: B}",
        "(p: A, q: B).q",
        "xs[A][B..][..=C]",
        "(if A then B else C)",
        "[A for i in B where C]",
        "{A for (i, j) in B, k in C}",
        "{A: B for i in C}",
        "sum(i in A where B: C)",
    ];
    let leaf = prop::sample::select(
        &["1", "1_000", "x", "a_rather_long_name.row", "'//'", "\"{x} // \\\"\"", "한글", "[]"][..],
    );
    leaf.prop_map(str::to_owned).prop_recursive(4, 60, 3, move |inner| {
        (prop::sample::select(forms.to_vec()), [inner.clone(), inner.clone(), inner])
            .prop_map(|(form, [a, b, c])| form.replace('A', &a).replace('B', &b).replace('C', &c))
    })
}

fn any_spec() -> impl Strategy<Value = String> {
    let places = &[
        "let v = @\n",
        "check @ else 'no' at @\n",
        "state s: [set of @; @] = @\n",
        "input { a: 1..=@, b: [0..@; line] }\n",
        "move m(i in @ where @) { if @ { a, b = @, @ } else { cost @ }\nfor i in @, j in @ where @ { f(@) } }\n",
    ][..];
    let generated = (prop::sample::select(places), any_value()).prop_map(|(place, value)| place.replace('@', &value));
    prop_oneof![3 => generated, 1 => Just(UNTIDY.to_owned()), 1 => prop::sample::select(shipped())]
}

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn formatting_keeps_code_and_comments_and_is_stable(spec in any_spec(), seed: u64) {
        let written = disturbed(&spec, seed, any_comment);
        let once = formatted(&written);
        prop_assert_eq!(substance(&once), substance(&written));
        prop_assert_eq!(formatted(&once), once);
    }

    #[test]
    fn spacing_and_line_breaks_do_not_change_the_result(spec in any_spec(), seed: u64) {
        let bare: String = tokens(&spec).into_iter().filter(|token| !token.starts_with("//")).collect();
        let broken = disturbed(&bare, seed, |random| random.bool().then(|| "\n".to_owned()));
        prop_assert_eq!(formatted(&broken), formatted(&bare));
    }
}

#[test]
fn a_formatted_spec_still_passes_its_examples() {
    let folder = tempfile::tempdir().unwrap();
    for (seed, spec) in shipped().iter().enumerate() {
        fs::write(folder.path().join(format!("{seed}.puz")), formatted(&disturbed(spec, seed as u64, any_comment)))
            .unwrap();
    }
    engine_in(folder.path(), &["test", "."], "").ok();
}

#[test]
fn every_form_has_its_layout() {
    insta::with_settings!({ snapshot_path => "formatter", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!("tidy", formatted(UNTIDY));
    });
}

#[test]
fn input_fields_keep_their_lines() {
    assert_eq!(formatted("input { a: int,b: int,\nc: int }"), "input {\n  a: int, b: int\n  c: int\n}\n");
}

#[test]
fn only_a_file_that_parses_is_rewritten() {
    let folder = tempfile::tempdir().unwrap();
    let texts = [("broken.puz", "goal  (1"), ("loose.puz", "goal  1\r\n"), ("tidy.puz", "goal 1\n")];
    texts.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let read = || texts.map(|(name, _)| fs::read_to_string(folder.path().join(name)).unwrap());
    let ran = engine_in(folder.path(), &["fmt", "--check", "loose.puz", "tidy.puz"], "");
    assert_eq!((ran.status, ran.stdout.as_str()), (1, "loose.puz\n"));
    assert_eq!(read(), texts.map(|(_, text)| text));
    assert!(engine_in(folder.path(), &["fmt", "broken.puz", "loose.puz"], "").refused().contains("broken.puz:1:7"));
    assert_eq!(read(), ["goal  (1", "goal 1\r\n", "goal 1\n"]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_respected() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("file.puz"), folder.path().join("link.puz"));
    fs::write(&file, "goal  1").unwrap();
    symlink(&file, &link).unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o444)).unwrap();
    assert!(engine_in(folder.path(), &["fmt", "link.puz"], "").refused().contains("read-only"));
    assert_eq!(fs::read_to_string(&file).unwrap(), "goal  1");
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    engine_in(folder.path(), &["fmt", "link.puz"], "").ok();
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&file).unwrap(), "goal 1\n");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
}
