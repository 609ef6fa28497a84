//! The encodings that specs and inputs may be saved in.

use super::{Diagnostic, Source, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16 { big_endian: bool },
}

impl Encoding {
    /// The encoding that the first bytes announce, and the length of their byte order mark.
    pub fn sniff(start: &[u8]) -> (Encoding, usize) {
        match start {
            [0xef, 0xbb, 0xbf, ..] => (Encoding::Utf8, 3),
            [0xff, 0xfe, ..] => (Encoding::Utf16 { big_endian: false }, 2),
            [0xfe, 0xff, ..] => (Encoding::Utf16 { big_endian: true }, 2),
            _ => (Encoding::Utf8, 0),
        }
    }
}

/// Appends `bytes` as UTF-8, and returns how many it used: a character that is cut short waits for more.
/// A damaged character becomes a byte that is not UTF-8, for the reader to report in its place.
pub fn decode_utf16(bytes: &[u8], big_endian: bool, out: &mut Vec<u8>) -> usize {
    let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
    let mut units: Vec<u16> = bytes.chunks_exact(2).map(|pair| unit([pair[0], pair[1]])).collect();
    units.pop_if(|last| (0xd800..0xdc00).contains(last));
    for decoded in char::decode_utf16(units.iter().copied()) {
        match decoded {
            Ok(c) => out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
            Err(_) => out.push(0xff),
        }
    }
    units.len() * 2
}

/// A whole file as text with plain line ends.
pub fn decode_all(name: &str, bytes: &[u8]) -> Result<Source, Diagnostic> {
    let (encoding, mark) = Encoding::sniff(bytes);
    let mut utf8 = Vec::new();
    match encoding {
        Encoding::Utf8 => utf8.extend_from_slice(&bytes[mark..]),
        Encoding::Utf16 { big_endian } => {
            if decode_utf16(&bytes[mark..], big_endian, &mut utf8) < bytes.len() - mark {
                utf8.push(0xff);
            }
        }
    }
    let source = Source::new(name, &String::from_utf8_lossy(&utf8));
    let damaged = if std::str::from_utf8(&utf8).is_ok() { &['\0'][..] } else { &['\0', '\u{fffd}'] };
    match source.text.find(damaged) {
        None => Ok(source),
        Some(at) => Err(Diagnostic::error("this is not text in UTF-8, or in UTF-16 with a byte order mark")
            .at(Span::new(at, at))
            .hint("save the file as UTF-8")
            .within(&source)),
    }
}
