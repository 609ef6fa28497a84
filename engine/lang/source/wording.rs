//! Pieces of English that messages share.

use std::borrow::Cow;

/// `1 move`, `2 moves`.
pub fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// `a`, `a or b`, `a, b or c`.
pub fn listed(items: &[String], conjunction: &str) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [rest @ .., last] => format!("{} {conjunction} {last}", rest.join(", ")),
    }
}

/// The candidate that `word` most plausibly misspells.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let allowed = word.chars().count().div_ceil(3).min(3);
    let lowered = word.to_lowercase();
    let scored = candidates.into_iter().map(|name| (strsim::osa_distance(&lowered, &name.to_lowercase()), name));
    let plausible = |&(edits, _): &(usize, &str)| edits <= allowed && edits < word.chars().count();
    scored.filter(plausible).min_by_key(|&(edits, _)| edits).map(|(_, name)| name)
}

/// The text with each control character but the line end spelled out, so that a terminal shows it and does not obey it.
pub fn printable(text: &str) -> Cow<'_, str> {
    let hidden = |c: char| c.is_control() && c != '\n' && c != '\t';
    if !text.contains(hidden) {
        return Cow::Borrowed(text);
    }
    text.chars().map(|c| if hidden(c) { c.escape_unicode().to_string() } else { c.to_string() }).collect()
}

/// The text, cut to a length that fits in a message.
pub fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((cut, _)) => format!("{}...", &text[..cut]),
        None => text.to_owned(),
    }
}
