//! Going through a collection: unrolled where it is short, and otherwise in a loop.

use super::values::{Array, Frame, Sym};
use super::{Emits, Lowered, Lowerer};
use crate::codegen::ir::{Binary, Unary, V};
use crate::lang::{Binder, Expr, Op, Slot, Value};
use crate::model::domain::{Form, bits_for};
use std::collections::BTreeMap;
use std::rc::Rc;

/// A collection that varies is unrolled only up to this many items, since the absent ones cost as much.
pub const MAX_GUARDED: usize = 8;
const MAX_UNINDEXED: usize = 24;

pub enum Source {
    /// Each item, with whether it is there.
    Unrolled(Vec<(V, Sym)>),
    /// The numbers from the first up to and including the second.
    Numbers(V, V),
    /// The items of a list at such numbers.
    Indexed(V, V, Sym),
    /// The members of a masked set.
    Members(Frame, Rc<[V]>),
}

pub type Body<'b, 'a> = &'b mut dyn FnMut(&mut Lowerer<'a>, V) -> Lowered<()>;

impl<'a> Lowerer<'a> {
    pub fn may_unroll(&self, count: usize) -> bool {
        count <= 2 || count.saturating_mul(self.copies) <= self.strategy.most_copies
    }

    /// A short list is better unrolled whole than looked up.
    pub fn candidates(&mut self, binder: &Binder) -> Lowered<Source> {
        let machine = &mut self.values.machine;
        let mut count = || match binder.source.as_range() {
            Some((first, last)) => {
                usize::try_from(machine.int(last).ok()?.saturating_sub(machine.int(first).ok()?)).ok()
            }
            None => machine.eval(&binder.source).ok()?.as_slice().map(<[Value]>::len),
        };
        let is_long = binder.indexed.is_some() && count().is_some_and(|count| count > MAX_UNINDEXED);
        self.source(binder.candidates(is_long && self.values.machine.uses_indexes))
    }

    pub fn source(&mut self, values: &Expr) -> Lowered<Source> {
        if let Some((first, last)) = values.as_range() {
            let (first, last) = (self.number(first)?, self.number(last)?);
            let ((low, least), (most, high)) = (self.values.code.bounds(first), self.values.code.bounds(last));
            let count = high.saturating_sub(low).saturating_add(1).max(0) as usize;
            if !self.may_unroll(count) || count > 2 * MAX_GUARDED && (low, most) != (least, high) {
                return Ok(Source::Numbers(first, last));
            }
            let item = |number: i64| {
                let tests = [self.values.code.le(first, number), self.values.code.le(number, last)];
                (self.values.code.all(&tests), Sym::Known(Value::Int(number)))
            };
            return Ok(Source::Unrolled((low..=high).map(item).collect()));
        }
        let collection = self.expr(values).and_then(|collection| self.values.present(&collection))?;
        let context = self.values.machine.context;
        let count = |value: &Value| {
            context.apply(Op::Count, &[value]).ok().and_then(|count| count.as_int()).unwrap_or(0) as usize
        };
        let longest = collection.candidates().map(count).max().unwrap_or(0);
        let most_guarded = self.strategy.most_guarded;
        match &collection {
            Sym::Bits(frame, words)
                if !self.values.universe(frame).is_ok_and(|members| members.len() <= most_guarded) =>
            {
                Ok(Source::Members(frame.clone(), words.clone()))
            }
            Sym::Slice(slice) => {
                Ok(Source::Indexed(V::ZERO, self.values.code.sub(slice.length, 1), collection.clone()))
            }
            Sym::Array(array) if !self.may_unroll(array.length) => {
                let flat = Array { form: Form::List, ..(**array).clone() };
                Ok(Source::Indexed(V::ZERO, self.values.code.int(array.length as i64 - 1), Sym::Array(flat.into())))
            }
            Sym::Known(_) | Sym::Pick(..)
                if !self.may_unroll(longest) || matches!(collection, Sym::Pick(..)) && longest > MAX_GUARDED =>
            {
                // The lists lie end to end, and each entry knows where its own begins and ends.
                let (mut all, mut starts) = (Vec::new(), BTreeMap::new());
                for list in collection.candidates() {
                    if !starts.contains_key(list) {
                        starts.insert(list, all.len() as i64);
                        all.extend(context.listed(list).or_else(|halt| self.values.code.halted(halt))?);
                    }
                }
                let first = self.values.looked_up(&collection, |list| starts.get(list).copied())?;
                let last =
                    self.values.looked_up(&collection, |list| Some(starts.get(list)? + count(list) as i64 - 1))?;
                Ok(Source::Indexed(first, last, Sym::Known(Value::list(all))))
            }
            _ => self.values.guarded_items(&collection).map(Source::Unrolled),
        }
    }

    /// Lowers `body` for each item, with the binder's slot set and a test of whether the item is there. `changing` are
    /// the slots that it may assign, and `goes_on` may end a loop early.
    pub fn each(
        &mut self,
        slot: Slot,
        source: Source,
        changing: &[Slot],
        goes_on: &dyn Fn(&mut Self) -> Lowered<V>,
        body: Body<'_, 'a>,
    ) -> Lowered<()> {
        let outer = self.rounds;
        self.rounds = outer.saturating_mul(self.rounds_of(&source));
        self.most_rounds = self.most_rounds.max(self.rounds);
        let mut round = |this: &mut Self, more: V, item: &dyn Fn(&mut Self) -> Lowered| {
            let wanted = goes_on(this)?;
            let both = this.values.code.and(more, wanted);
            this.values.code.while_true(both)?;
            this.slots[slot] = item(this)?;
            body(this, V::ONE)
        };
        let result = match source {
            Source::Unrolled(items) => {
                let outer = self.copies;
                self.copies = outer.saturating_mul(items.len().max(1));
                let result =
                    items.into_iter().filter(|(is_there, _)| *is_there != V::ZERO).try_for_each(|(is_there, item)| {
                        self.slots[slot] = item;
                        self.values.code.check_size().and_then(|()| body(self, is_there))
                    });
                self.copies = outer;
                result
            }
            Source::Numbers(first, last) | Source::Indexed(first, last, _) => {
                self.values.code.ensure_between(last, i64::MIN, i64::MAX - 1)?;
                let ((low, least), high) =
                    (self.values.code.bounds(first), self.values.code.bounds(last).1.min(i64::MAX - 1));
                self.looped(changing, Some((first, (low, least.max(high + 1)))), &mut |this, counter| {
                    let more = this.values.code.le(counter, last);
                    round(this, more, &|this| {
                        let number = Sym::Int(this.values.code.bounded(counter, (low, high)));
                        match &source {
                            Source::Indexed(.., Sym::Slice(slice)) => this.values.item_of(slice, counter),
                            Source::Indexed(.., list) => this.values.index(list, &number),
                            _ => Ok(number),
                        }
                    })?;
                    Ok(this.values.code.add(counter, 1))
                })
            }
            Source::Members(frame, words) => {
                (0i64..).zip(words.iter()).filter(|(_, word)| **word != V::ZERO).try_for_each(|(at, &word)| {
                    let (low, high) = self.values.code.range(word);
                    self.looped(
                        changing,
                        Some((word, if low < 0 { (i64::MIN, i64::MAX) } else { (0, high) })),
                        &mut |this, rest| {
                            let more = this.values.code.ne(rest, 0);
                            round(this, more, &|this| {
                                let zeros = this.values.code.unary(Unary::TrailingZeros, rest);
                                let zeros = this.values.code.bounded(zeros, (0, 63));
                                let position = this.values.code.add(zeros, 64 * at);
                                this.values.member_at(&frame, position)
                            })?;
                            let lowered = this.values.code.apply(Binary::Sub, rest, 1);
                            Ok(this.values.code.and(rest, lowered))
                        },
                    )
                })
            }
        };
        self.rounds = outer;
        result
    }

    fn rounds_of(&self, source: &Source) -> usize {
        let code = &self.values.code;
        match source {
            Source::Unrolled(_) => 1,
            Source::Numbers(first, last) | Source::Indexed(first, last, _) => {
                usize::try_from(code.range(*last).1.saturating_sub(code.range(*first).0).max(0))
                    .unwrap_or(usize::MAX)
                    .saturating_add(1)
            }
            Source::Members(_, words) => words.iter().map(|&word| bits_for(code.range(word).1 as u64) as usize).sum(),
        }
    }

    /// Whether the item in the binder's slot is there and passes its filter.
    pub fn passes(&mut self, binder: &Binder, is_there: V) -> Lowered<V> {
        let Some(filter) = &binder.filter else { return Ok(is_there) };
        let holds = self.under(is_there, |this| this.test(filter))?.unwrap_or(V::ZERO);
        Ok(self.values.code.and(is_there, holds))
    }
}
