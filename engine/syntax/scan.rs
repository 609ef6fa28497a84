//! A pass before the grammar: it blanks comments, joins lines inside ( ) and [ ], and pairs brackets and quotes.
//!
//! Every byte keeps its offset. Nesting is capped here, because the parser's own stack guard trips at a depth that varies.

use crate::source::{Diagnostic, Span};

pub const MAX_BYTES: usize = 1 << 20;
pub const MAX_NESTING: usize = 64;

pub struct Scanned {
    pub text: String,
    pub comments: Vec<Span>,
    /// The offsets of the lines that begin a declaration.
    pub item_starts: Vec<usize>,
}

pub fn scan(source: &str) -> Result<Scanned, Diagnostic> {
    if source.len() > MAX_BYTES {
        return Err(Diagnostic::error("the spec is larger than 1 MiB").hint("put large tables in the input"));
    }
    let mut scanned = Scanned { text: String::with_capacity(source.len()), comments: Vec::new(), item_starts: vec![0] };
    let mut open: Vec<(char, usize)> = Vec::new();
    let (mut at, mut nesting_words) = (0, 0);
    while let Some(c) = source[at..].chars().next() {
        let rest = &source[at..];
        let inside = open.last().map(|&(opener, _)| opener);
        let (mut length, mut blank) = (c.len_utf8(), false);
        match c {
            '\n' if open.iter().any(|&(opener, _)| opener == '"') => return Err(unclosed(open[open.len() - 1])),
            '\\' if inside == Some('"') => length += rest[1..].chars().next().map_or(0, char::len_utf8),
            '"' if inside == Some('"') => drop(open.pop()),
            _ if inside == Some('"') && c != '{' => {}
            '"' if rest.starts_with("\"\"\"") => length = 6 + rest[3..].find("\"\"\"").ok_or(unclosed((c, at)))?,
            '\'' => match rest[1..].find(['\'', '\n']) {
                Some(inner) if rest[1 + inner..].starts_with('\'') => length = inner + 2,
                _ => return Err(unclosed((c, at))),
            },
            '/' if rest.starts_with("//") => {
                (length, blank) = (rest.find('\n').unwrap_or(rest.len()), true);
                scanned.comments.push(Span::new(at, at + length));
            }
            '"' | '(' | '[' | '{' => open.push((c, at)),
            ')' | ']' | '}' => match open.pop() {
                Some((opener, _)) if closer(opener) == c => {}
                Some(pending) => return Err(unclosed(pending).note(format!("`{c}` comes first"))),
                None => return Err(Diagnostic::error(format!("this `{c}` closes nothing")).at(Span::new(at, at + 1))),
            },
            '\n' if matches!(inside, Some('(' | '[')) => blank = true,
            '\n' => {
                let next = rest.trim_start();
                let continues = ["else ", "then ", "and ", "or "].iter().any(|word| next.starts_with(word));
                nesting_words *= usize::from(continues || source[..at].ends_with("else"));
                if open.is_empty() && !continues && rest[1..].starts_with(char::is_alphabetic) {
                    scanned.item_starts.push(at + 1);
                }
                // A run of blank lines is taken at once, so that looking past it costs no more than its length.
                length = rest[..rest.len() - next.len()].rfind('\n').unwrap_or(0).max(1);
                scanned.text.extend(rest[..length].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
                at += length;
                continue;
            }
            _ if c.is_whitespace() => blank = true,
            _ if c.is_alphabetic() => {
                length = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
                nesting_words += usize::from(["if", "of", "optional"].contains(&&rest[..length]));
            }
            _ => {}
        }
        if open.len() > MAX_NESTING || nesting_words > 2 * MAX_NESTING {
            return Err(too_deep(Span::new(at, at + length)));
        }
        match blank {
            true => scanned.text.extend(std::iter::repeat_n(' ', length)),
            false => scanned.text.push_str(&rest[..length]),
        }
        at += length;
    }
    open.last().map_or(Ok(scanned), |&pending| Err(unclosed(pending)))
}

pub fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error("this is nested too deeply").at(span).hint("name its parts with `let`")
}

fn closer(opener: char) -> char {
    match opener {
        '(' => ')',
        '[' => ']',
        '{' => '}',
        quote => quote,
    }
}

fn unclosed((opener, at): (char, usize)) -> Diagnostic {
    Diagnostic::error(format!("this `{opener}` is never closed"))
        .at(Span::new(at, at + 1))
        .hint(format!("add the matching `{}`", closer(opener)))
}
