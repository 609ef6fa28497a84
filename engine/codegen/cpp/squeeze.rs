//! Shortens a program that a judge would refuse, and gives up no more of its layout than it must.

use super::linking::{Part, defined_names, is_word_part, member_names, parts};
use rustc_hash::FxHashMap;

/// First the comments go, then the spaces within lines, then the indentation, and last the names.
pub fn to_fit(code: String, room: usize) -> String {
    let steps = [without_comments, without_spaces, without_indentation, with_short_names];
    steps.into_iter().fold(code, |code, shorten| if code.len() > room { shorten(&code) } else { code })
}

fn without_comments(code: &str) -> String {
    let kept: String = parts(code).filter(|(part, _)| *part != Part::Comment).map(|(_, text)| text).collect();
    kept.lines().map(str::trim_end).filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect()
}

/// A space stays between two words, and between two signs that could make another.
fn without_spaces(code: &str) -> String {
    let kind = |c: char| (c.is_ascii_alphanumeric() || "_'\"".contains(c), "+-*/&|<>=:!.".contains(c));
    let squeeze = |text: &str| {
        let letters = Vec::from_iter(text.chars());
        let is_needed = |at: usize| match (at.checked_sub(1).map(|before| letters[before]), letters.get(at + 1)) {
            (Some(before), Some(&after)) => kind(before) == kind(after) && kind(before) != (false, false),
            _ => true,
        };
        String::from_iter((0..letters.len()).filter(|&at| letters[at] != ' ' || is_needed(at)).map(|at| letters[at]))
    };
    parts(code).map(|(part, text)| if part == Part::Code { squeeze(text) } else { text.to_owned() }).collect()
}

/// Each definition gets one line.
fn without_indentation(code: &str) -> String {
    let lines = code.lines().flat_map(|line| {
        if line.starts_with(['\t', '}']) || line == "public:" { [" ", line.trim_start()] } else { ["\n", line] }
    });
    without_spaces(&lines.chain(["\n"]).collect::<String>())
}

/// For a program with a line for each definition.
fn with_short_names(code: &str) -> String {
    let plain = super::linking::code_of(code);
    let (members, mut short) = (Vec::from_iter(member_names(&plain)), FxHashMap::<&str, String>::default());
    let defined = Vec::from_iter(plain.lines().flat_map(defined_names));
    let may_go = |word: &str| {
        word.ends_with('_') || word.len() > 4 && defined.iter().any(|own| own == word) && !members.contains(&word)
    };
    let mut out = String::new();
    for (part, text) in parts(code) {
        for piece in text.split_inclusive(|c| !is_word_part(c)) {
            let (word, rest) = piece.split_at(piece.find(|c| !is_word_part(c)).unwrap_or(piece.len()));
            let number = short.len();
            let word = if part == Part::Code && may_go(word) {
                short.entry(word).or_insert_with(|| format!("z{number:x}"))
            } else {
                word
            };
            out.extend([word, rest]);
        }
    }
    out
}
