//! Damages a text as a person might, a word or a line at a time. Changed bytes seldom leave a spec that checks.

use fastrand::Rng;

/// Words that can stand in for each other, and mostly leave the types as they were.
const KINDS: &[&str] = &[
    "0 1 2 3 4 5 7 31 32 63 64 65 255 256 65536 2147483647 2147483648 4294967296 9223372036854775807 (-1) none",
    "+ - * / % & | ^ << >>",
    "== != < <= > >=",
    "= += -= ^= *=",
    ".. ..=",
    "and or",
    "true false",
    "all any",
    "min max sum count first last one",
    "abs sign sqrt",
    "gcd pow min max",
    "list set sorted reversed",
    "up down left right above",
    "orthogonal diagonal around knight spatial hexagonal",
    "clockwise anticlockwise",
    "rotated mirrored",
    "within covers",
    "pop pop_front",
    "maximize minimize",
    "row column",
    "if while",
];

/// Names, numbers and operators, and what lies between them.
fn tokens(text: &str) -> Vec<&str> {
    let class = |c: char| (c.is_alphanumeric() || c == '_', "+-*/%&|^<>=!.".contains(c));
    let (mut tokens, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let run = rest.find(|c| class(c) != class(first)).unwrap_or(rest.len());
        let (token, after) = rest.split_at(if class(first) == (false, false) { first.len_utf8() } else { run });
        tokens.push(token);
        rest = after;
    }
    tokens
}

pub fn slip(text: &str, random: &mut Rng) -> String {
    let by_line = random.u8(..5) == 0;
    let mut parts = if by_line { text.split_inclusive('\n').collect() } else { tokens(text) };
    let visible: Vec<usize> = (0..parts.len()).filter(|&at| !parts[at].trim().is_empty()).collect();
    let (Some(&at), Some(&other)) = (random.choice(&visible), random.choice(&visible)) else { return text.to_owned() };
    let is_name = |part: &str| part.starts_with(char::is_alphabetic);
    let kind_of = |part: &str| match part.starts_with(|c: char| c.is_ascii_digit()) {
        true => Some(&KINDS[0]),
        false => KINDS.iter().find(|kind| kind.split(' ').any(|word| word == part)),
    };
    match random.u8(..if by_line { 3 } else { 12 }) {
        0 => drop(parts.remove(at)),
        1 => parts.insert(at, parts[other]),
        2 => parts.swap(at, other),
        3..6 => {
            let near = parts[at.saturating_sub(30)..=at].iter().copied().filter(|part| is_name(part));
            parts[at] = random.choice(near.collect::<Vec<_>>()).unwrap_or(parts[other]);
        }
        _ => {
            let kinds: Vec<_> = visible.iter().filter_map(|&at| Some((at, kind_of(parts[at])?))).collect();
            if let Some((at, kind)) = random.choice(kinds) {
                parts[at] = random.choice(kind.split(' ').collect::<Vec<_>>()).unwrap_or_default();
            }
        }
    }
    parts.concat()
}
