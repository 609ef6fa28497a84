//! Keeps only the definitions that a program needs.

use rustc_hash::FxHashMap;

/// A file of the runtime has a blank line between two definitions, and none inside one.
pub fn definitions_in(file: &str) -> impl Iterator<Item = String> {
    let definitions =
        Vec::from_iter(Vec::from_iter(file.lines()).split(|line| line.is_empty()).map(|lines| lines.join("\n")));
    definitions.into_iter()
}

pub fn is_word_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Code,
    Comment,
    Quoted,
}

pub fn parts(mut text: &str) -> impl Iterator<Item = (Part, &str)> {
    std::iter::from_fn(move || {
        let (first, mut is_escaped) = (text.chars().next()?, false);
        let opens = |rest: &str| rest.starts_with(['"', '\'']) || rest.starts_with("//");
        let (part, length) = match first {
            '"' | '\'' => {
                let closes = |c: char| {
                    let was_escaped = is_escaped;
                    is_escaped = !was_escaped && c == '\\';
                    c == first && !was_escaped
                };
                (Part::Quoted, text[1..].find(closes).map(|end| end + 2))
            }
            _ if opens(text) => (Part::Comment, text.find('\n')),
            _ => (Part::Code, text.char_indices().map(|(at, _)| at).find(|&at| opens(&text[at..]))),
        };
        let (own, rest) = text.split_at(length.unwrap_or(text.len()));
        text = rest;
        Some((part, own))
    })
}

pub fn code_of(text: &str) -> String {
    parts(text).filter(|(part, _)| *part == Part::Code).map(|(_, code)| code).collect()
}

/// Those before its parameters, its body or its value.
pub fn defined_names(code: &str) -> Vec<String> {
    let mut depth = 0;
    let is_outside = |c: &char| {
        depth += i32::from(matches!(c, '<' | '[')) - i32::from(matches!(c, '>' | ']'));
        depth == 0
    };
    let opening: String = code.chars().filter(is_outside).take_while(|c| !"({=;".contains(*c)).collect();
    // A class may name its base.
    let opening = opening.split(" : ").next().unwrap_or_default();
    opening
        .split(',')
        .filter_map(|own| own.split(|c| !is_word_part(c)).rfind(|word| !word.is_empty()))
        .map(str::to_owned)
        .collect()
}

/// Each word, and whether it names a member.
fn words(code: &str) -> impl Iterator<Item = (&str, bool)> {
    let is_member = move |word: &str| {
        let before = &code[..word.as_ptr().addr() - code.as_ptr().addr()];
        [".", "::", "->"].iter().any(|mark| before.ends_with(mark))
    };
    code.split(|c| !is_word_part(c)).filter(|word| !word.is_empty()).map(move |word| (word, is_member(word)))
}

fn mentioned_names(code: &str) -> impl Iterator<Item = &str> {
    words(code).filter_map(|(word, is_member)| (!is_member).then_some(word))
}

pub fn member_names(code: &str) -> impl Iterator<Item = &str> {
    words(code).filter_map(|(word, is_member)| is_member.then_some(word))
}

/// Those that the last needs, in their order.
pub fn linked(definitions: &[String]) -> Vec<&String> {
    let codes = Vec::from_iter(definitions.iter().map(|text| code_of(text)));
    let mut by_name = FxHashMap::<String, Vec<usize>>::default();
    for (at, code) in codes.iter().enumerate() {
        defined_names(code).into_iter().for_each(|name| by_name.entry(name).or_default().push(at));
    }
    let (mut is_needed, mut pending) = (vec![false; codes.len()], vec![codes.len() - 1]);
    while let Some(at) = pending.pop() {
        if !std::mem::replace(&mut is_needed[at], true) {
            pending.extend(mentioned_names(&codes[at]).filter_map(|name| by_name.remove(name)).flatten());
        }
    }
    definitions.iter().zip(is_needed).filter_map(|(text, is_needed)| is_needed.then_some(text)).collect()
}
