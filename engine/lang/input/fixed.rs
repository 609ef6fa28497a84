//! Fixed text, which may stand right against the values beside it, as in `x=3,y=4`.

use super::Reader;
use super::cursor::{Cursor, Read};
use super::forms::{is_blank, is_number, is_separator};
use crate::lang::{Format, Value};
use std::ops::Range;

/// Whether `text` begins with `mark`, and that is not just the start of a longer word or number.
fn opens_with(text: &str, mark: &str) -> bool {
    let runs_on = |(a, b): (char, char)| a.is_alphabetic() && b.is_alphabetic() || a.is_numeric() && b.is_numeric();
    text.strip_prefix(mark).is_some_and(|rest| !mark.chars().next_back().zip(rest.chars().next()).is_some_and(runs_on))
}

impl Cursor<'_> {
    /// Whether the first word of this fixed text is next on the line.
    pub fn is_at(&self, text: &str) -> bool {
        text.split_whitespace().next().is_some_and(|mark| opens_with(self.rest().trim_start_matches(is_blank), mark))
    }

    /// Whether the fixed text that follows the value being read is next.
    pub fn is_at_stop(&self) -> bool {
        let past_comma = || self.rest().trim_start_matches(is_separator);
        self.stops.iter().any(|stop| self.is_at(stop) || opens_with(past_comma(), stop))
    }

    /// Whether such text begins here, inside a word that began at `start`. Letters end only a number.
    pub fn stops_at(&self, Range { start, end }: Range<usize>) -> bool {
        self.stops.iter().any(|stop| {
            self.line[end..].starts_with(stop)
                && (!stop.starts_with(char::is_alphanumeric) || is_number(&self.line[start..end]))
        })
    }
}

impl Reader<'_> {
    pub(super) fn fixed(&mut self, text: &str) -> Read<()> {
        for mark in text.split_whitespace() {
            if !self.cursor.is_at(mark) {
                self.cursor.find_content()?;
            }
            let (at, rest) = (self.cursor.at, self.cursor.rest());
            let gap = rest.len() - rest.trim_start_matches(is_blank).len();
            if !self.cursor.is_at(mark) {
                self.literal(mark)?;
                continue;
            } else if gap > 0 && (at == 0 || &rest[..gap] != " ") {
                self.cursor.tolerate(at..at + gap, "more blanks than are needed")?;
            }
            self.cursor.at += gap + mark.len();
        }
        Ok(())
    }

    /// Runs `read`, whose words and lists end where `next` begins.
    pub(super) fn up_to<T>(&mut self, next: Option<&String>, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.cursor.stops.len();
        self.cursor.stops.extend(next.and_then(|text| text.split_whitespace().next()).map(str::to_owned));
        let result = read(self);
        self.cursor.stops.truncate(outer);
        result
    }

    pub(super) fn framed(&mut self, before: &[String], inner: &Format, after: &[String], name: &str) -> Read<Value> {
        before.iter().try_for_each(|text| self.fixed(text))?;
        let value = self.up_to(after.first(), |reader| reader.value(inner, name))?;
        after.iter().try_for_each(|text| self.fixed(text)).map(|()| value)
    }
}
