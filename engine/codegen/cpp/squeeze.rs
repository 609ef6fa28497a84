//! Shortens a program that a judge would refuse, and gives up no more of its layout than it must.

use super::linking::{Part, code_of, defined_names, is_word_part, member_names, parts};
use rustc_hash::{FxHashMap, FxHashSet};

/// First the comments go, then the spaces within lines, then the indentation, and last the names.
pub fn to_fit(definitions: &[&String], room: usize) -> String {
    let steps: [&dyn Fn(&str) -> String; 4] =
        [&without_comments, &without_spaces, &|code| code.replace('\t', ""), &|code| {
            with_short_names(code, &Vec::from_iter(definitions.iter().flat_map(|own| defined_names(&code_of(own)))))
        }];
    steps.into_iter().fold(laid_out(definitions), |code, shorten| if code.len() > room { shorten(&code) } else { code })
}

/// Definitions of one line stand together.
fn laid_out(definitions: &[&String]) -> String {
    let (mut program, mut follows_short) = (String::new(), false);
    for text in definitions {
        let is_short = !text.contains('\n');
        program.extend([if is_short && follows_short { "" } else { "\n" }, text, "\n"]);
        follows_short = is_short;
    }
    program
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

/// A capital and then small letters or digits, which no header of the program takes for a name.
fn short_name(number: u32) -> String {
    let rest = std::iter::successors(Some(number / 26), |rest| Some(rest / 36)).take_while(|&rest| rest > 0);
    let capital = char::from(b'A' + (number % 26) as u8);
    std::iter::once(capital).chain(rest.filter_map(|rest| char::from_digit(rest % 36, 36))).collect()
}

fn with_short_names(code: &str, defined: &[String]) -> String {
    let plain = code_of(code);
    let (members, mut short) = (Vec::from_iter(member_names(&plain)), FxHashMap::<&str, String>::default());
    let may_go = |word: &str| {
        word.ends_with('_') || word != "main" && defined.iter().any(|own| own == word) && !members.contains(&word)
    };
    let taken = FxHashSet::from_iter(plain.split(|c| !is_word_part(c)));
    let mut free = (0..).map(short_name).filter(|name| !taken.contains(name.as_str()));
    let mut out = String::new();
    for (part, text) in parts(code) {
        for piece in text.split_inclusive(|c| !is_word_part(c)) {
            let (word, rest) = piece.split_at(piece.find(|c| !is_word_part(c)).unwrap_or(piece.len()));
            let word = if part == Part::Code && may_go(word) {
                short.entry(word).or_insert_with(|| free.next().unwrap_or_default())
            } else {
                word
            };
            out.extend([word, rest]);
        }
    }
    out
}
