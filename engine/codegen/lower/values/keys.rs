//! Finds a computed value among fixed keys: numbers, letters, cells and directions, records of them, and lists of
//! those or words.
//!
//! A key is read as one number, with a digit for each of its parts. Where those numbers lie close together, a table
//! gives each one's rank. Otherwise a perfect hash function does.

use super::columns::are_identical;
use super::hashing::Hashing;
use super::symbolic::{Kind, Sym};
use super::{Emits, Lowered, Values};
use crate::codegen::ir::{Numbers, Range, V};
use crate::lang::Value;
use crate::model::domain::Form;
use std::rc::Rc;

/// A table of ranks may have so many entries for each key, and so many more.
const ENTRIES_A_KEY: i64 = 16;
const SPARE_ENTRIES: i64 = 1 << 18;

pub struct Keys {
    /// Of each digit.
    ranges: Vec<Range>,

    search: Search,
}

enum Search {
    /// Every number is a key.
    Identity,
    /// A bit for each number that is a key, and the rank of each that is.
    Direct { is_key: u32, ranks: Numbers },
    /// The seed of each bucket, and the number and the rank in each slot.
    Hashed { hash: Hashing, seeds: Numbers, numbers: Numbers, ranks: Numbers },
}

fn letter_digit(value: &Value) -> Option<i64> {
    let Value::Text(text) = value else { return None };
    text.parse::<char>().ok().map(|letter| u32::from(letter).into())
}

fn append_digits(key: &Value, digits: &mut Vec<i64>) -> Option<()> {
    match key {
        Value::Int(number) => digits.push(*number),
        Value::Bool(truth) => digits.push((*truth).into()),
        Value::Cell(point) | Value::Dir(point) => digits.extend(point.axes()),
        Value::Record(fields) => fields.iter().try_for_each(|field| append_digits(field, digits))?,
        other => digits.push(letter_digit(other)?),
    }
    Some(())
}

/// The digits of a list or a word begin with its length, so that those which it lacks can be anything.
fn append_key(key: &Value, digits: &mut Vec<i64>) -> Option<()> {
    match key {
        Value::Text(text) => {
            digits.push(text.chars().count() as i64);
            digits.extend(text.chars().map(|letter| i64::from(u32::from(letter))));
            Some(())
        }
        Value::List(items) => {
            digits.push(items.len() as i64);
            items.iter().try_for_each(|item| append_digits(item, digits))
        }
        _ => append_digits(key, digits),
    }
}

/// Each key as a number, the range of each digit, and how many numbers there could be.
fn numbered<'v>(keys: impl Iterator<Item = &'v Value>) -> Option<(Vec<i64>, Vec<Range>, i64)> {
    let (mut digits, mut ends, mut ranges) = (Vec::new(), vec![0], Vec::<Range>::new());
    for key in keys {
        append_key(key, &mut digits)?;
        for (at, &digit) in digits[ends[ends.len() - 1]..].iter().enumerate() {
            match ranges.get_mut(at) {
                Some((low, high)) => (*low, *high) = (digit.min(*low), digit.max(*high)),
                None => ranges.push((digit, digit)),
            }
        }
        ends.push(digits.len());
    }
    let span =
        ranges.iter().try_fold(1i64, |span, (low, high)| span.checked_mul(high.checked_sub(*low)?.checked_add(1)?))?;
    let number = |ends: &[usize]| {
        let digit = |at: usize, low: i64| digits[ends[0]..ends[1]].get(at).map_or(0, |digit| digit - low);
        ranges.iter().enumerate().fold(0, |number, (at, &(low, high))| number * (high - low + 1) + digit(at, low))
    };
    (!ranges.is_empty()).then(|| (ends.windows(2).map(number).collect(), ranges.clone(), span))
}

impl Values<'_> {
    /// Whether the value is among a table's keys or a collection's items, and its position there if so. `None` if they
    /// are not of a kind that has digits.
    pub fn position_among(&mut self, value: &Sym, collection: &Value) -> Lowered<Option<(V, V)>> {
        let Some(digits) = self.key_digits(value)? else { return Ok(None) };
        let Some(keys) = self.keys_of(collection)? else { return Ok(None) };
        let (mut is_within, mut number) = (V::ONE, V::ZERO);
        for (at, &(low, high)) in keys.ranges.iter().enumerate() {
            let (is_there, digit) = digits.get(at).copied().unwrap_or((V::ZERO, V::ZERO));
            let digit = self.code.select(is_there, digit, low);
            let (fits, scaled) = (self.code.between(digit, low, high), self.code.mul(number, high - low + 1));
            let digit = self.code.sub(digit, low);
            (is_within, number) = (self.code.and(is_within, fits), self.code.add(scaled, digit));
        }
        let (is_key, rank) = match keys.search {
            Search::Identity => (V::ONE, number),
            Search::Direct { is_key, ranks } => (self.code.bit_at(is_key, number), self.code.fetch(ranks, number)),
            Search::Hashed { hash, seeds, numbers, ranks } => {
                let slot = hash.emit_slot(&mut self.code, number, seeds);
                let there = self.code.fetch(numbers, slot);
                (self.code.eq(there, number), self.code.fetch(ranks, slot))
            }
        };
        Ok(Some((self.code.and(is_within, is_key), rank)))
    }

    /// As `append_key`. Each digit comes with whether the value has it.
    fn key_digits(&mut self, value: &Sym) -> Lowered<Option<Vec<(V, V)>>> {
        let (mut all, items) = match value {
            _ if value.may_be_none() => return Ok(None),
            Sym::Word(letters) => return self.key_digits(letters),
            _ if value.kind() == Kind::Opaque => return Ok(None),
            _ if value.kind() == Kind::Sequence(Form::List) => {
                let (length, items) = self.dense(value)?;
                (
                    vec![(V::ONE, length)],
                    (0i64..).zip(items).map(|(at, item)| (self.code.lt(at, length), item)).collect(),
                )
            }
            _ => (Vec::new(), vec![(V::ONE, value.clone())]),
        };
        for (is_there, item) in items {
            let mut digits = Vec::new();
            let Some(Some(())) = self.under(is_there, |this| this.append_digits(&item, &mut digits))? else {
                return Ok(None);
            };
            all.extend(digits.into_iter().map(|digit| (is_there, digit)));
        }
        Ok(Some(all))
    }

    fn append_digits(&mut self, value: &Sym, digits: &mut Vec<V>) -> Lowered<Option<()>> {
        match value.kind() {
            _ if value.may_be_none() => return Ok(None),
            Kind::Int | Kind::Bool => digits.push(self.scalar(value)?),
            Kind::Cell | Kind::Dir => digits.extend(self.axes(value)?),
            Kind::Opaque if value.is_listed() && value.candidates().all(|each| letter_digit(each).is_some()) => {
                digits.push(self.looked_up(value, letter_digit)?)
            }
            Kind::Sequence(Form::Record) => {
                for field in self.dense(value)?.1 {
                    let Some(()) = self.append_digits(&field, digits)? else { return Ok(None) };
                }
            }
            _ => return Ok(None),
        }
        Ok(Some(()))
    }

    fn keys_of(&mut self, collection: &Value) -> Lowered<Option<Rc<Keys>>> {
        if let Some((_, keys)) = self.memo.keys.iter().find(|(known, _)| are_identical(known, collection)) {
            return Ok(keys.clone());
        }
        let numbered = match collection {
            Value::Table(entries) => numbered(entries.iter().map(|(key, _)| key)),
            other => numbered(other.as_slice().unwrap_or_default().iter()),
        };
        self.room_for(numbered.as_ref().map_or(0, |(numbers, ..)| numbers.len()) * 8 * ENTRIES_A_KEY as usize)?;
        let keys =
            numbered.map(|(numbers, ranges, span)| Rc::new(Keys { ranges, search: self.search_of(numbers, span) }));
        self.memo.keys.push((collection.clone(), keys.clone()));
        Ok(keys)
    }

    /// Of equal keys, it finds the first.
    fn search_of(&mut self, numbers: Vec<i64>, span: i64) -> Search {
        if numbers.iter().copied().eq(0..span) {
            return Search::Identity;
        } else if span <= ENTRIES_A_KEY * numbers.len() as i64 + SPARE_ENTRIES {
            let (mut ranks, mut bits) = (vec![0u32; span as usize], vec![0; (span as usize).div_ceil(64)]);
            for (rank, &number) in numbers.iter().enumerate().rev() {
                ranks[number as usize] = rank as u32;
                bits[number as usize / 64] |= 1 << (number % 64);
            }
            return Search::Direct {
                is_key: self.code.bit_table(&bits),
                ranks: self.code.store(ranks.iter().map(|&rank| rank.into())),
            };
        }
        let (hash, seeds, ranks) = Hashing::perfect(&numbers);
        Search::Hashed {
            hash,
            seeds: self.code.store(seeds.iter().copied()),
            numbers: self.code.store(ranks.iter().map(|&rank| numbers[rank])),
            ranks: self.code.store(ranks.iter().map(|&rank| rank as i64)),
        }
    }
}
