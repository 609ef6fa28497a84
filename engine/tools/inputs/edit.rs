//! One random change to a number, a word, a list or a record.

use super::repair::{Choices, Repairer, joined, parts};
use super::{below, pick};
use crate::lang::{Format, Length, Value};

impl Repairer<'_> {
    /// The result may have to be fitted again.
    pub fn edit(&mut self, format: &Format, value: &Value) -> Option<Value> {
        match format {
            Format::Among(values) => self.choices(values.as_ref()).and_then(|choices| self.other(&choices, value)),
            Format::Literal(..) => Some(value.clone()),
            Format::Word(_) | Format::Letters(_) | Format::Digits(_) | Format::Line => self.edit_word(format, value),
            Format::Either(formats) if self.rng.bool() => {
                self.spelling(formats, value).and_then(|own| self.edit(own, value))
            }
            Format::Either(formats) => pick(self.rng, formats).and_then(|other| self.fit(other, &Value::None)),
            Format::Record(fields) => {
                let (mut values, at) = (parts(value), below(self.rng, fields.len()));
                for ((_, slot, _), value) in fields.iter().zip(&values) {
                    self.machine.slots[*slot] = value.clone();
                }
                values[at] = self.edit(&fields.get(at)?.2, values.get(at)?)?;
                Some(Value::record(values))
            }
            Format::List(item, length) => self.edit_list(item, length, parts(value)).map(Value::list),
            Format::Framed(_, inner, _) => self.edit(inner, value),
            Format::Grid(format) => self.edit_grid(format, value),
        }
    }

    /// A number near this one, at an end of the range, from elsewhere in the level, or anywhere.
    pub fn other(&mut self, choices: &Choices, value: &Value) -> Option<Value> {
        let (&Choices::Numbers(low, high), &Value::Int(number)) = (choices, value) else {
            return choices.any(self.rng);
        };
        Some(Value::Int(match self.rng.u8(..16) {
            0..3 => number.saturating_add(1),
            3..6 => number.saturating_sub(1),
            6 => number.saturating_add(self.rng.i64(-4..=4)),
            7 => number.saturating_mul(2),
            8 => number / 2,
            9 | 10 => low,
            11 => high,
            12 | 13 => self.borrowed(&|part| choices.has(part))?.as_int()?,
            _ => choices.any(self.rng)?.as_int()?,
        }))
    }

    /// A field of the level or a part of one, if a random way down meets one that is wanted.
    fn borrowed(&mut self, is_wanted: &dyn Fn(&Value) -> bool) -> Option<Value> {
        let mut value = pick(self.rng, self.donors)?;
        while !is_wanted(value) {
            value = match value {
                Value::Grid(grid) => grid.values().nth(below(self.rng, grid.size.cells()))?,
                _ => pick(self.rng, value.as_slice()?)?,
            };
        }
        Some(value.clone())
    }

    fn edit_word(&mut self, format: &Format, word: &Value) -> Option<Value> {
        let (choices, mut letters) = (self.letters(format, word)?, parts(word));
        let is_word = |other: &Value| {
            std::mem::discriminant(other) == std::mem::discriminant(word)
                && parts(other).iter().all(|at| choices.has(at))
        };
        let (other, count) = (self.borrowed(&is_word), letters.len());
        let at = below(self.rng, count);
        let letter = match other.as_ref().map(parts).filter(|_| self.rng.u8(..4) > 0) {
            Some(donor) => donor.get(at).or(donor.last()).cloned(),
            None => choices.any(self.rng),
        };
        match self.rng.u8(..8) {
            0 if other.is_some() => return other,
            1 => letters.insert(below(self.rng, count + 1), letter?),
            2 if count > 1 => drop(letters.remove(at)),
            3 if count > 1 => letters.swap(at, below(self.rng, count)),
            _ => *letters.get_mut(at)? = letter?,
        }
        Some(joined(format, letters))
    }

    fn edit_list(&mut self, item: &Format, length: &Length, mut items: Vec<Value>) -> Option<Vec<Value>> {
        let (count, is_free) = (items.len(), !matches!(length, Length::Exactly(_)));
        let (a, b) = (below(self.rng, count), below(self.rng, count));
        match self.rng.u8(if is_free { 0 } else { 4 }..12) {
            0 | 1 => {
                let new = self.another(item, &items)?;
                items.insert(below(self.rng, count + 1), new);
            }
            _ if count == 0 => return None,
            2 => drop(items.remove(a)),
            3 => drop(items.drain(a.min(b)..=a.max(b))),
            4 | 5 => items.swap(a, b),
            6 => items[a.min(b)..=a.max(b)].reverse(),
            7..10 if let Ok([Value::List(from), Value::List(to)]) = items.get_disjoint_mut([a, b]) => {
                let (mut giver, mut taker) = (from.to_vec(), to.to_vec());
                self.trade(&mut giver, &mut taker)?;
                (items[a], items[b]) = (Value::list(giver), Value::list(taker));
            }
            _ => items[a] = self.edit(item, &items[a])?,
        }
        Some(items)
    }

    /// Moves or swaps a member between two lists, which keeps how many there are of each value.
    fn trade(&mut self, from: &mut Vec<Value>, to: &mut Vec<Value>) -> Option<()> {
        let at = below(self.rng, from.len());
        let given = from.get_mut(at)?;
        match below(self.rng, to.len() + 1) {
            place if place < to.len() => std::mem::swap(given, &mut to[place]),
            _ => to.push(from.remove(at)),
        }
        Some(())
    }
}
