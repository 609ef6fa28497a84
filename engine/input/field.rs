//! Numbers, words, lists and records.

use super::Reader;
use super::cursor::{Read, forms, is_blank, plain};
use super::grid::Origin;
use crate::check::code::Expr;
use crate::check::model::{Format, Length};
use crate::limits::{Budget, Halt};
use crate::source::listed;
use crate::value::{MAX_ITEMS, Value};
use std::ops::{Range, RangeInclusive};

/// What a word of the input may be.
pub enum Allowed {
    Numbers(RangeInclusive<i64>),
    /// Each with its spelling, in the order of the spellings.
    Values(Vec<(String, Value)>),
}

impl Reader<'_> {
    /// `to_the_end` is whether nothing in the input follows this field.
    pub(super) fn field(&mut self, format: &Format, name: &str, to_the_end: bool) -> Read<(Value, Origin)> {
        if let Format::Grid(grid) = format {
            return self.grid(grid, name, to_the_end);
        }
        if !matches!(format, Format::List(..)) {
            self.cursor.find_content(false)?;
        }
        let (line, pending) = (self.cursor.number, self.cursor.at_line_end());
        let column = self.cursor.line[..self.cursor.at].chars().count()
            + self.cursor.rest().chars().take_while(|&c| is_blank(c)).count();
        let value = self.value(format, name)?;
        Ok((value, if pending { Origin::at((line + 1).min(self.cursor.number), 0) } else { Origin::at(line, column) }))
    }

    fn value(&mut self, format: &Format, name: &str) -> Read<Value> {
        Ok(match format {
            Format::Among(values) => {
                let allowed = self.allowed(values.as_ref())?;
                self.among(&allowed, name)?
            }
            Format::Word(symbols) => Value::text(&self.word(symbols.as_deref(), name)?),
            Format::Letters(symbols) => Value::list(self.word(symbols.as_deref(), name)?.chars().map(Value::symbol)),
            Format::Digits(range) => {
                let digits = self.digits(range)?;
                Value::list(self.word(Some(&digits), name)?.bytes().map(|digit| Value::Int(i64::from(digit - b'0'))))
            }
            Format::Line => {
                let start = self.cursor.peek_word(&|| format!("a line for `{name}`"), &|_| true)?.start;
                let text = self.cursor.line[start..].trim_end_matches(is_blank);
                self.cursor.at = start + text.len();
                Value::text(text)
            }
            Format::Literal(text, value) => {
                self.literal(text).and_then(|()| self.evaluate(|machine| machine.eval(value)))?
            }
            Format::Either(choices) => self.either(choices, name)?,
            Format::List(item, length) => self.list(item, length, name)?,
            Format::Record(fields) => {
                let outer = self.fields.len();
                let read = fields.iter().try_for_each(|(field, slot, format)| {
                    self.value(format, field).map(|value| self.fields.push((*slot, value)))
                });
                let record = Value::record(self.fields.drain(outer..).map(|(_, value)| value));
                read.map(|()| record)?
            }
            Format::Grid(grid) => self.grid(grid, name, false)?.0,
        })
    }

    pub(super) fn allowed(&mut self, values: Option<&Expr>) -> Read<Allowed> {
        let Some(values) = values else { return Ok(Allowed::Numbers(i64::MIN..=i64::MAX)) };
        self.evaluate(|machine| match values.as_range() {
            Some((first, last)) => Ok(Allowed::Numbers(machine.int(first)?..=machine.int(last)?)),
            None => {
                let all = machine.eval(values)?;
                let mut spelled: Vec<_> =
                    machine.context.items(&all)?.map(|value| (value.to_string(), value)).collect();
                spelled.sort();
                Ok(Allowed::Values(spelled))
            }
        })
    }

    pub(super) fn digits(&mut self, range: &Expr) -> Read<Vec<char>> {
        let allowed = self.allowed(Some(range))?;
        let is_allowed = |digit: &char| match &allowed {
            Allowed::Numbers(range) => range.contains(&(*digit as i64 - '0' as i64)),
            Allowed::Values(values) => values.iter().any(|(spelling, _)| spelling.parse() == Ok(*digit)),
        };
        Ok(('0'..='9').filter(is_allowed).collect())
    }

    pub(super) fn among(&mut self, allowed: &Allowed, name: &str) -> Read<Value> {
        let values = match allowed {
            Allowed::Numbers(range) => return self.number(range.clone(), &|| format!("`{name}`")).map(Value::Int),
            Allowed::Values(values) => values,
        };
        let wanted = || format!("{} for `{name}`", choices(values.iter().map(|(spelling, _)| format!("`{spelling}`"))));
        let range = self.cursor.peek_word(&wanted, &|c| values.iter().any(|(spelling, _)| spelling.contains(c)))?;
        let word = &self.cursor.line[range.clone()];
        let value = match values.binary_search_by(|(spelling, _)| spelling.as_str().cmp(word)) {
            Ok(at) => &values[at].1,
            Err(_) => match values.iter().filter(|(spelling, _)| resembles(word, spelling)).collect::<Vec<_>>()[..] {
                [(_, only)] => self.cursor.tolerate(range.clone(), "a word in another form").map(|()| only)?,
                _ => return Err(self.cursor.unexpected(range, &wanted()).into()),
            },
        };
        self.cursor.at = range.end;
        Ok(value.clone())
    }

    pub(super) fn number(&mut self, allowed: RangeInclusive<i64>, name: &dyn Fn() -> String) -> Read<i64> {
        let wanted = || match (*allowed.start(), *allowed.end()) {
            (i64::MIN, i64::MAX) => format!("a whole number for {}", name()),
            (low, i64::MAX) => format!("a number of at least {low} for {}", name()),
            (low, high) => format!("a number from {low} to {high} for {}", name()),
        };
        let range = self.cursor.peek_word(&wanted, &|_| false)?;
        self.refuse_thousands(&range)?;
        let word = &self.cursor.line[range.clone()];
        let parsed = word.parse().ok().or_else(|| word.chars().map(plain).collect::<String>().parse().ok());
        let Some(number) = parsed.filter(|number| allowed.contains(number)) else {
            return Err(self.cursor.unexpected(range, &wanted()).into());
        };
        if self.cursor.strict && word != number.to_string() {
            self.cursor.tolerate(range.clone(), "a number in another form")?;
        }
        self.cursor.at = range.end;
        Ok(number)
    }

    /// `1,000` could be one number or two, where commas are not all that parts the numbers of the line.
    fn refuse_thousands(&self, word: &Range<usize>) -> Read<()> {
        let line = &self.cursor.line;
        let Some(after) = line[word.end..].strip_prefix(',').filter(|_| word.len() <= 3) else { return Ok(()) };
        let is_group = after.bytes().take_while(u8::is_ascii_digit).count() == 3;
        if is_group && (after.starts_with('0') || line.trim_matches(is_blank).contains(|c| is_blank(c) || c == ';')) {
            let error = self.cursor.error(word.start..word.end + 4, "this could be one number or two");
            return Err(error.hint("write one number without the comma, or two with a space between them").into());
        }
        Ok(())
    }

    fn word(&mut self, symbols: Option<&[char]>, name: &str) -> Read<String> {
        let fits = |c: &char| symbols.is_none_or(|symbols| symbols.contains(c));
        let range = self.cursor.peek_word(&|| format!("a word for `{name}`"), &|c| fits(&c))?;
        let mut word = String::new();
        for (at, c) in self.cursor.line[range.clone()].char_indices() {
            let here = range.start + at..range.start + at + c.len_utf8();
            let Some(meant) = std::iter::once(c).chain(forms(c)).find(fits) else {
                return Err(self
                    .cursor
                    .unexpected(here, &format!("{} in `{name}`", described(symbols.unwrap_or_default())))
                    .into());
            };
            if meant != c {
                self.cursor.tolerate(here, "a letter in another form")?;
            }
            word.push(meant);
        }
        self.cursor.at = range.end;
        Ok(word)
    }

    pub(super) fn literal(&mut self, text: &str) -> Read<()> {
        for expected in text.split_whitespace() {
            let range = self.cursor.peek_word(&|| format!("`{expected}`"), &|c| expected.contains(c))?;
            match &self.cursor.line[range.clone()] {
                word if word == expected => {}
                word if resembles(word, expected) => self.cursor.tolerate(range.clone(), "a word in another form")?,
                _ => return Err(self.cursor.unexpected(range, &format!("`{expected}`")).into()),
            }
            self.cursor.at = range.end;
        }
        Ok(())
    }

    /// A choice that fits exactly wins over an earlier one that fits only in another form.
    fn either(&mut self, formats: &[Format], name: &str) -> Read<Value> {
        let wanted = || format!("{} for `{name}`", choices(formats.iter().map(summary)));
        let first = self.cursor.peek_word(&wanted, &|_| false)?;
        let (line, at, strict) = (self.cursor.number, self.cursor.at, self.cursor.strict);
        let word = self.cursor.line[first.clone()].to_owned();
        let is_near_miss = |format: &&Format| match format {
            Format::Literal(text, _) => {
                text.split_whitespace().next().is_some_and(|opening| !word.starts_with(opening))
            }
            Format::Word(Some(symbols)) | Format::Letters(Some(symbols)) => !word.chars().all(|c| symbols.contains(&c)),
            _ => false,
        };
        let order = formats
            .iter()
            .filter(|format| !is_near_miss(format))
            .chain(formats.iter().filter(is_near_miss).filter(|_| !strict));
        let mut farthest = None;
        for format in order {
            match self.value(format, name) {
                Err(Halt::Fault(fault)) if self.cursor.number == line => {
                    farthest = (self.cursor.at > at).then_some(fault).or(farthest);
                    self.cursor.at = at;
                }
                result => return result,
            }
        }
        Err(farthest.unwrap_or_else(|| self.cursor.unexpected(first, &wanted())).into())
    }

    fn list(&mut self, item: &Format, length: &Length, name: &str) -> Read<Value> {
        let count = match length {
            Length::Exactly(count) => self.evaluate(|machine| machine.int(count))?,
            _ => 0,
        };
        if !(0..=MAX_ITEMS as i64).contains(&count) {
            return Err(self
                .cursor
                .error(0..self.cursor.at, format!("`{name}` cannot have {count} items: the most is {MAX_ITEMS}"))
                .into());
        }
        let allowed = if let Format::Among(values) = item { Some(self.allowed(values.as_ref())?) } else { None };
        let (mut items, budget, mut last_place) = (Vec::new(), Budget::new(&self.limits), None);
        loop {
            let more = match length {
                Length::Exactly(_) => items.len() < count as usize,
                Length::ToLineEnd if items.is_empty() && (self.cursor.at == 0 || self.cursor.is_between_lines()) => {
                    self.cursor.find_content(false)?
                }
                Length::ToLineEnd => !self.cursor.at_line_end(),
                Length::ToInputEnd => self.cursor.find_content(false)?,
            };
            let place = Some((self.cursor.number, self.cursor.at));
            if !more || !matches!(length, Length::Exactly(_)) && std::mem::replace(&mut last_place, place) == place {
                return Ok(Value::list(items));
            }
            if items.len().is_multiple_of(1 << 12) {
                budget.room_for(1 << 20)?;
            }
            let read = match &allowed {
                Some(allowed) => self.among(allowed, name),
                None => self.value(item, name),
            };
            let of_count = |number: usize| {
                if count > 0 { format!("at item {number} of {count}") } else { format!("at item {number}") }
            };
            items.push(read.map_err(|halt| halt.map_fault(|fault| fault.note(of_count(items.len() + 1))))?);
        }
    }
}

/// Whether `word` is `spelling` in the other letter case or in full-width forms.
fn resembles(word: &str, spelling: &str) -> bool {
    word.chars().count() == spelling.chars().count()
        && word.chars().zip(spelling.chars()).all(|(c, meant)| forms(c).any(|form| form == meant))
}

fn choices(all: impl Iterator<Item = String>) -> String {
    let mut shown: Vec<String> = all.take(13).collect();
    if shown.len() == 13 {
        shown[12] = "another of the values allowed".to_owned();
    }
    listed(&shown, "or")
}

/// Symbols in words, with runs as ranges: `` `.`, `#` or `a` to `f` ``.
pub fn described(symbols: &[char]) -> String {
    let runs = symbols.chunk_by(|&a, &b| a.is_alphanumeric() && a as u32 + 1 == b as u32);
    choices(runs.flat_map(|run| match run {
        [first, _, .., last] => vec![format!("`{first}` to `{last}`")],
        short => short.iter().map(|symbol| format!("`{symbol}`")).collect(),
    }))
}

fn summary(format: &Format) -> String {
    match format {
        Format::Literal(text, _) => format!("`{text}`"),
        Format::Word(Some(symbols)) | Format::Letters(Some(symbols)) => format!("a word of {}", described(symbols)),
        Format::Among(_) | Format::Digits(_) => "a value in range".to_owned(),
        Format::Record(fields) => fields.first().map_or(String::new(), |(_, _, first)| summary(first)),
        Format::List(item, _) => summary(item),
        _ => "a word".to_owned(),
    }
}
