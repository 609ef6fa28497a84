//! Names and text of the spec's, in forms that mean nothing else to a compiler.

use rustc_hash::FxHashSet;

const MAX_WORDS: usize = 5;

/// The identifiers that are taken. Each ends in `_`, as no keyword, macro or name of the runtime does.
#[derive(Clone, Default)]
pub struct Names(FxHashSet<String>);

impl Names {
    pub fn take(&mut self, wanted: &str) -> String {
        let words = wanted.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut stem = Vec::from_iter(words.take(MAX_WORDS)).join("_");
        if !stem.starts_with(|c: char| c.is_ascii_alphabetic()) {
            stem.insert(0, 'v');
        }
        let numbered = (2..).map(|number| format!("{stem}{number}_"));
        let name =
            std::iter::once(format!("{stem}_")).chain(numbered).find(|name| !self.0.contains(name)).unwrap_or_default();
        self.0.insert(name.clone());
        name
    }
}

/// `MakeTable` as `make table`.
pub fn in_words(name: &str) -> String {
    name.chars()
        .flat_map(|c| c.is_ascii_uppercase().then_some(' ').into_iter().chain([c.to_ascii_lowercase()]))
        .collect()
}

/// One line of a comment. Nothing in it may end the line, join the next to it, or reorder what a reader sees.
pub fn comment(text: &str) -> String {
    let is_hidden = |c: char| {
        c.is_control() && c != '\t'
            || matches!(c, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let shown: String =
        text.chars().map(|c| if is_hidden(c) { c.escape_unicode().to_string() } else { c.to_string() }).collect();
    let shown = shown.trim_end();
    format!("// {shown}{}", if shown.ends_with('\\') || shown.ends_with("??/") { " //" } else { "" })
        .trim_end()
        .to_owned()
}

/// What stands between the quotes of a literal of type `char32_t`.
pub fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\'' | '\\' | '?' => format!("\\{c}"),
        '\n' => "\\n".to_owned(),
        ' '..='~' => c.to_string(),
        '\0'..='\u{ff}' => format!("\\{:03o}", c as u32),
        _ => format!("\\U{:08x}", c as u32),
    };
    text.chars().map(escape).collect()
}
