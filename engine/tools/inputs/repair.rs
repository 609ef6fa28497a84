//! Makes a value fit its format again, once a size or a range before it has changed.

use super::grid_draft::{GridDraft, sources};
use super::palette::Palettes;
use super::{below, pick};
use crate::lang::{Expr, Format, GridCells, GridFormat, Length, Machine, Size, Value};
use fastrand::Rng;
use std::collections::BTreeSet;

/// What one field is edited and fitted with. Wherever a method gives `None`, this attempt at a level is given up.
pub struct Repairer<'a> {
    /// Knows the fields before this one.
    pub machine: Machine<'a>,
    pub rng: &'a mut Rng,
    pub palettes: &'a Palettes,
    /// The level's fields before the edit, from which a value may be borrowed.
    pub donors: &'a [Value],
    /// How far along each axis a grid or a list grows or is cut. All fields share it, so that their rows stay in step.
    pub cuts: [f64; 3],
    /// How many cells and items may still be made.
    pub room: usize,
}

/// What a number, a named value or a letter may be.
pub enum Choices {
    Numbers(i64, i64),
    Listed(Vec<Value>),
}

impl Choices {
    pub fn has(&self, value: &Value) -> bool {
        match self {
            Choices::Numbers(low, high) => value.as_int().is_some_and(|number| (*low..=*high).contains(&number)),
            Choices::Listed(values) => values.contains(value),
        }
    }

    /// Every order of magnitude is as likely as any other.
    pub fn any(&self, rng: &mut Rng) -> Option<Value> {
        match *self {
            Choices::Listed(ref values) => pick(rng, values).cloned(),
            Choices::Numbers(low, high) if low > high => None,
            Choices::Numbers(low, high) => {
                let reach = i64::MAX >> rng.u32(high.abs_diff(low).leading_zeros().saturating_sub(1).min(62)..63);
                let middle = 0.clamp(low, high);
                let near = middle.saturating_sub(reach).max(low)..=middle.saturating_add(reach).min(high);
                Some(Value::Int(rng.i64(near)))
            }
        }
    }

    fn fitted(&self, value: &Value, rng: &mut Rng) -> Option<Value> {
        match (self, value) {
            (Choices::Numbers(low, high), Value::Int(number)) if low <= high => {
                Some(Value::Int(*number.clamp(low, high)))
            }
            _ if self.has(value) => Some(value.clone()),
            _ => self.any(rng),
        }
    }

    /// Replaces each item that is missing or out of range with one that is not in use, so a permutation stays one.
    fn complete(&self, items: &mut [Value], rng: &mut Rng) {
        if items.iter().all(|item| self.has(item)) {
            return;
        }
        let used: BTreeSet<Value> = items.iter().cloned().collect();
        let mut unused: Vec<Value> = match self {
            Choices::Numbers(low, high) => {
                let first = (*low).max(0.min(high.saturating_sub(items.len() as i64)));
                (first..=*high).take(2 * items.len()).map(Value::Int).collect()
            }
            Choices::Listed(values) => values.clone(),
        };
        unused.retain(|value| !used.contains(value));
        for item in items.iter_mut().filter(|item| !self.has(item)) {
            if !unused.is_empty() {
                *item = unused.swap_remove(below(rng, unused.len()));
            }
        }
    }
}

/// The letters or digits of a word, or the items of a list.
pub fn parts(value: &Value) -> Vec<Value> {
    match value {
        Value::Text(text) => text.chars().map(Value::symbol).collect(),
        _ => value.as_slice().unwrap_or_default().to_vec(),
    }
}

/// The reverse of `parts`, for a value of this format.
pub fn joined(format: &Format, parts: Vec<Value>) -> Value {
    match format {
        Format::Word(_) | Format::Line => Value::text(&parts.iter().map(Value::to_string).collect::<String>()),
        _ => Value::list(parts),
    }
}

fn are_distinct(items: &[Value]) -> bool {
    let mut seen = BTreeSet::new();
    items.iter().all(|item| seen.insert(item))
}

impl Repairer<'_> {
    pub fn choices(&mut self, values: Option<&Expr>) -> Option<Choices> {
        let Some(values) = values else { return Some(Choices::Numbers(i64::MIN, i64::MAX)) };
        Some(match values.as_range() {
            Some((low, high)) => Choices::Numbers(self.machine.int(low).ok()?, self.machine.int(high).ok()?),
            None => Choices::Listed(self.machine.eval(values).and_then(|all| self.machine.context.listed(&all)).ok()?),
        })
    }

    fn digits(&mut self, range: &Expr) -> Option<Choices> {
        let allowed = self.choices(Some(range))?;
        Some(Choices::Listed((0..=9).map(Value::Int).filter(|digit| allowed.has(digit)).collect()))
    }

    /// What a word of this format is spelled with. Where any letter will do, those of `word` and `a` to `z`.
    pub fn letters(&mut self, format: &Format, word: &Value) -> Option<Choices> {
        match format {
            Format::Digits(range) => self.digits(range),
            Format::Word(Some(symbols)) | Format::Letters(Some(symbols)) => {
                Some(Choices::Listed(symbols.iter().copied().map(Value::symbol).collect()))
            }
            _ => Some(Choices::Listed(('a'..='z').map(Value::symbol).chain(parts(word)).collect())),
        }
    }

    /// What a cell may hold. `None` for a grid of symbols.
    pub fn cell_choices(&mut self, format: &GridFormat) -> Option<Choices> {
        match &format.cells {
            GridCells::Digits(range) => self.digits(range),
            GridCells::Words(word) if let Format::Among(values) = &**word => self.choices(values.as_ref()),
            _ => None,
        }
    }

    pub fn size(&mut self, sizes: &[Expr]) -> Option<Size> {
        let extents = sizes.iter().map(|size| usize::try_from(self.machine.int(size).ok()?).ok());
        Size::new(&extents.collect::<Option<Vec<_>>>()?)
    }

    /// The first of the formats that the value fits as it is.
    pub fn spelling<'f>(&mut self, formats: &'f [Format], value: &Value) -> Option<&'f Format> {
        formats.iter().find(|format| {
            let room = self.room;
            let fits = self.fit(format, value).as_ref() == Some(value);
            self.room = room;
            fits
        })
    }

    /// The value itself if it fits, and otherwise one like it that does. For `none`, a new one.
    pub fn fit(&mut self, format: &Format, value: &Value) -> Option<Value> {
        self.machine.step().ok()?;
        match format {
            Format::Among(values) => self.choices(values.as_ref())?.fitted(value, self.rng),
            Format::Literal(_, meaning) => self.machine.eval(meaning).ok(),
            Format::Word(_) | Format::Letters(_) | Format::Digits(_) | Format::Line => {
                let (choices, mut letters) = (self.letters(format, value)?, parts(value));
                if letters.is_empty() {
                    letters = vec![Value::None; 1 + below(self.rng, 3)];
                }
                let fitted = letters.iter().map(|letter| choices.fitted(letter, self.rng));
                Some(joined(format, fitted.collect::<Option<_>>()?))
            }
            Format::Either(formats) if self.spelling(formats, value).is_some() => Some(value.clone()),
            Format::Either(formats) => pick(self.rng, formats).and_then(|format| self.fit(format, value)),
            Format::Record(fields) => {
                let old = value.as_slice().unwrap_or_default();
                let fitted = fields.iter().enumerate().map(|(at, (_, slot, format))| {
                    self.machine.slots[*slot] = self.fit(format, old.get(at).unwrap_or(&Value::None))?;
                    Some(self.machine.slots[*slot].clone())
                });
                Some(Value::record(fitted.collect::<Option<Vec<_>>>()?))
            }
            Format::List(item, length) => self.fit_list(item, length, value),
            Format::Framed(_, inner, _) => self.fit(inner, value),
            Format::Grid(format) => self.fit_grid(format, value),
        }
    }

    pub fn claim(&mut self, old: usize, new: usize) -> Option<()> {
        self.room = self.room.checked_sub(new.saturating_sub(old))?;
        Some(())
    }

    fn fit_list(&mut self, item: &Format, length: &Length, value: &Value) -> Option<Value> {
        let old = value.as_slice().unwrap_or_default();
        let count = match length {
            Length::Exactly(count) => usize::try_from(self.machine.int(count).ok()?).ok()?,
            _ if value.is_some() => old.len(),
            _ => 1 + below(self.rng, 3),
        };
        self.claim(old.len(), count)?;
        let kept = |(before, after): (usize, usize)| old.get(before).filter(|_| before + 1 == after).cloned();
        let mut items: Vec<Value> =
            sources(old.len(), count, self.cuts[1]).map(|at| kept(at).unwrap_or_default()).collect();
        if let (Format::Among(values), true) = (item, are_distinct(old)) {
            self.choices(values.as_ref())?.complete(&mut items, self.rng);
        }
        let fitted =
            items.iter().map(|value| if value.is_some() { self.fit(item, value) } else { self.another(item, old) });
        Some(Value::list(fitted.collect::<Option<Vec<_>>>()?))
    }

    /// A new item for a list, most often much like one that is there.
    pub fn another(&mut self, format: &Format, items: &[Value]) -> Option<Value> {
        let like = pick(self.rng, items).unwrap_or(&Value::None);
        let like = self.fit(format, like)?;
        if self.rng.u8(..3) == 0 { Some(like) } else { self.edit(format, &like).and_then(|new| self.fit(format, &new)) }
    }

    fn fit_grid(&mut self, format: &GridFormat, value: &Value) -> Option<Value> {
        let ground = &self.palettes.of(format)?.ground;
        let stated = if format.sizes.is_empty() { None } else { Some(self.size(&format.sizes)?) };
        let has_symbols = matches!(format.cells, GridCells::Symbols(..));
        if has_symbols && matches!(value, Value::Grid(grid) if stated.is_none_or(|size| size == grid.size)) {
            return Some(value.clone());
        }
        let old = GridDraft::of(value).unwrap_or_else(|| GridDraft::single(ground, format.thin_walls));
        let size = stated.unwrap_or(old.size);
        self.claim(old.size.cells(), size.cells())?;
        if has_symbols {
            return Some(old.resized(size, self.cuts, Some(ground)).into_value());
        }
        let choices = self.cell_choices(format)?;
        let is_permutation = are_distinct(&old.cells);
        let mut draft = old.resized(size, self.cuts, (!is_permutation).then_some(ground));
        if is_permutation {
            choices.complete(&mut draft.cells, self.rng);
        }
        for cell in &mut draft.cells {
            *cell = choices.fitted(cell, self.rng)?;
        }
        Some(draft.into_value())
    }
}
