//! Text as users supply it, places in it, and messages about those places.

mod decode;
mod diagnostic;
mod span;
mod wording;

pub use decode::{Encoding, decode_all, decode_utf16};
pub use diagnostic::{Diagnostic, Severity};
pub use span::Span;
pub use wording::{counted, listed, nearest, printable, shortened};

/// A spec's text, under the name by which messages refer to it.
#[derive(Clone, Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    pub fn new(name: &str, text: &str) -> Source {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let text = text.trim_end().strip_suffix('\u{1a}').map_or(text, |text| text.trim_end_matches('\u{1a}'));
        Source { name: name.to_owned(), text: text.replace("\r\n", "\n").replace('\r', "\n") }
    }

    /// The line that a span begins on, from 1.
    pub fn line_of(&self, span: Span) -> usize {
        self.text[..self.text.floor_char_boundary(span.start as usize)].matches('\n').count() + 1
    }

    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or("")
    }
}
