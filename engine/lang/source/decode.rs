//! A whole file to text.

use super::{Diagnostic, Source, Span};

/// It is UTF-8, unless a byte order mark says that it is UTF-16.
pub fn decode_all(name: &str, bytes: &[u8]) -> Result<Source, Diagnostic> {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    let source = Source::new(name, &text);
    match source.text.find(|c| c == '\0' || is_damaged && c == char::REPLACEMENT_CHARACTER) {
        None => Ok(source),
        Some(at) => Err(error!("this is not text in UTF-8, or in UTF-16 with a byte order mark")
            .at(Span::new(at, at))
            .hint("save the file as UTF-8")
            .within(&source)),
    }
}
