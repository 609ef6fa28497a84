//! A place in the input: it moves by words and by lines, and makes the errors that point there.

use super::lines::{Lines, MAX_LINE_BYTES};
use crate::limits::{Halt, Limit, Limits};
use crate::source::{Diagnostic, Span, shortened};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

/// How much of a case's text is kept, to be quoted if a later check fails.
const KEPT_BYTES: usize = 1 << 20;

pub type Read<T> = Result<T, Halt>;

pub struct Cursor<'r> {
    name: String,
    lines: Lines<'r>,
    limits: Limits,
    pub strict: bool,
    pub line: String,
    pub number: usize,
    /// The offset in `line` of what is still to be read.
    pub at: usize,
    /// Whether `line` is done with. The next is not read until it is needed.
    spent: bool,
    ended: bool,
    kept: Vec<(usize, String)>,
    kept_bytes: usize,
}

pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')
}

/// The ASCII character that a full-width or typographic one stands for.
pub fn plain(c: char) -> char {
    match c {
        '\u{ff01}'..='\u{ff5e}' => char::from((c as u32 - 0xfee0) as u8),
        '\u{2212}' => '-',
        '\u{3001}' => ',',
        '\u{2019}' | '\u{2032}' => '\'',
        _ if is_blank(c) && c != '\t' => ' ',
        _ => c,
    }
}

pub fn is_punctuation(c: char) -> bool {
    matches!(plain(c), ',' | ';')
}

/// The forms that `c` may have been meant as, the nearest first.
pub fn forms(c: char) -> impl Iterator<Item = char> {
    let c = plain(c);
    [c].into_iter().chain(c.to_lowercase().take(1)).chain(c.to_uppercase().take(1))
}

impl<'r> Cursor<'r> {
    pub fn new(name: &str, lines: Lines<'r>, strict: bool, limits: &Limits) -> Cursor<'r> {
        let (name, limits, line) = (name.to_owned(), limits.clone(), String::new());
        Cursor {
            name,
            lines,
            limits,
            strict,
            line,
            number: 0,
            at: 0,
            spent: true,
            ended: false,
            kept: Vec::new(),
            kept_bytes: 0,
        }
    }

    /// Makes the next line current if this one is done with, and says whether there is one.
    pub fn load(&mut self) -> Read<bool> {
        if !self.spent || self.ended {
            return Ok(!self.ended);
        }
        if self.limits.interrupt.load(Relaxed) {
            return Err(Limit::Interrupted.into());
        }
        let unreadable = |error| Diagnostic::error(format!("cannot read {}: {error}", self.name));
        let Some(bytes) = self.lines.next().map_err(unreadable)? else {
            self.ended = true;
            return Ok(false);
        };
        if self.kept_bytes < KEPT_BYTES && self.number > 0 {
            self.kept_bytes += self.line.len() + 32;
            self.kept.push((self.number, self.line.clone()));
        }
        (self.number, self.at, self.spent) = (self.number + 1, 0, false);
        self.line.clear();
        let text = std::str::from_utf8(bytes);
        let damaged = text.err().map(|error| error.valid_up_to()).or(bytes.ends_with(&[0]).then(|| bytes.len() - 1));
        if let Some(at) = damaged {
            self.line = String::from_utf8_lossy(bytes).into_owned();
            let error = self.error(at..at + 1, "expected text, found binary data");
            return Err(error.hint("the input must be UTF-8, or UTF-16 with a byte order mark").into());
        }
        self.line.push_str(text.unwrap_or_default());
        if self.line.len() > MAX_LINE_BYTES {
            self.line = shortened(&self.line, 40);
            return Err(self.error(0..1, format!("this line is longer than {MAX_LINE_BYTES} bytes")).into());
        }
        if let Some(oddity) = self.lines.oddity {
            self.tolerate(self.line.len()..self.line.len(), oddity)?;
        }
        Ok(true)
    }

    /// Accepts a departure from the exact layout, unless the reader is strict.
    pub fn tolerate(&self, range: Range<usize>, what: &str) -> Read<()> {
        let error = || {
            self.error(range, format!("expected the exact layout, found {what}"))
                .note("the input is being read strictly")
        };
        if self.strict { Err(error().into()) } else { Ok(()) }
    }

    pub fn rest(&self) -> &str {
        if self.spent { "" } else { &self.line[self.at..] }
    }

    pub fn is_between_lines(&self) -> bool {
        self.spent
    }

    pub fn drop_line(&mut self) {
        (self.spent, self.at) = (true, self.line.len());
    }

    /// Whether only blanks and punctuation are left of a line that has been begun.
    pub fn at_line_end(&self) -> bool {
        self.spent || self.rest().chars().all(|c| is_blank(c) || self.at > 0 && is_punctuation(c))
    }

    /// Leaves a line that has been begun, which must have nothing more on it.
    pub fn end_line(&mut self) -> Read<()> {
        if self.spent || self.at == 0 {
            return Ok(());
        }
        if !self.at_line_end() {
            let extra = self
                .word_from(self.at + self.rest().find(|c| !is_blank(c) && !is_punctuation(c)).unwrap_or(0), &|_| false);
            return Err(self.unexpected(extra, "the end of the line").into());
        }
        if !self.rest().is_empty() {
            self.tolerate(self.at..self.line.len(), "more after the last value")?;
        }
        self.drop_line();
        Ok(())
    }

    /// Moves to the next line that has something left on it, and says whether there is one.
    pub fn find_content(&mut self, blanks_expected: bool) -> Read<bool> {
        while self.load()? {
            if !self.at_line_end() {
                return Ok(true);
            }
            if self.at == 0 && !(blanks_expected && self.line.is_empty()) {
                self.tolerate(0..self.line.len(), "a blank line")?;
            }
            self.end_line()?;
            self.drop_line();
        }
        Ok(false)
    }

    /// The range of the next word. `in_word` says which commas and semicolons belong to it.
    pub fn peek_word(&mut self, wanted: &dyn Fn() -> String, in_word: &dyn Fn(char) -> bool) -> Read<Range<usize>> {
        if !self.find_content(false)? {
            return Err(self.cut_off(&wanted()).into());
        }
        let is_gap = |c: char| is_blank(c) || self.at > 0 && is_punctuation(c) && !in_word(c);
        let start = self.at + self.rest().find(|c| !is_gap(c)).unwrap_or(0);
        let gap = &self.line[self.at..start];
        if gap != if self.at == 0 { "" } else { " " } {
            if gap.chars().filter(|&c| is_punctuation(c)).count() > 1 {
                return Err(self.error(self.at..start, format!("expected {}, found an empty field", wanted())).into());
            }
            self.tolerate(
                self.at..start,
                if self.at == 0 { "indentation" } else { "values that are not one space apart" },
            )?;
        }
        Ok(self.word_from(start, in_word))
    }

    pub fn word_from(&self, start: usize, in_word: &dyn Fn(char) -> bool) -> Range<usize> {
        let mut ends =
            self.line[start..].char_indices().skip(1).filter(|&(_, c)| is_blank(c) || is_punctuation(c) && !in_word(c));
        start..ends.next().map_or(self.line.len(), |(length, _)| start + length)
    }

    pub fn error(&self, range: Range<usize>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).quoting(
            &self.name,
            self.number.max(1),
            &self.line,
            Span::new(range.start, range.end),
        )
    }

    pub fn unexpected(&self, range: Range<usize>, wanted: &str) -> Diagnostic {
        let found = shortened(&self.line[range.clone()], 40);
        self.error(range, format!("expected {wanted}, found `{found}`"))
    }

    pub fn cut_off(&self, wanted: &str) -> Diagnostic {
        let what = if self.number == 0 { "the input is empty" } else { "the input ends" };
        self.error(self.line.len()..self.line.len(), format!("expected {wanted}, but {what}"))
    }

    /// Points a message at a line read earlier. `column` finds the character in its text.
    pub fn point(&self, message: Diagnostic, line: usize, column: impl FnOnce(&str) -> usize) -> Diagnostic {
        let kept = self.kept.iter().find(|(number, _)| *number == line).map(|(_, text)| text);
        match kept.or((line == self.number).then_some(&self.line)) {
            Some(text) => {
                let at = text.char_indices().nth(column(text)).map_or(text.len(), |(at, _)| at);
                message.quoting(&self.name, line, text, Span::new(at, at + 1))
            }
            None if line == 0 => message,
            None => message.note(format!("at {}:{line}:{}", self.name, column("") + 1)),
        }
    }

    pub fn forget(&mut self) {
        self.kept.clear();
        self.kept_bytes = 0;
    }
}
