//! Going through a collection: unrolled where it is short, and otherwise in a loop.

use super::symbolic::{Array, Frame, Sym};
use super::{Lowered, Lowerer};
use crate::codegen::ir::{Binary, Unary, V};
use crate::lang::check::code::{Binder, Op, Slot};
use crate::lang::value::Value;
use crate::model::domain::Form;
use std::collections::BTreeMap;
use std::rc::Rc;

/// The most copies of one piece of code, over all the loops around it.
pub const MAX_COPIES: usize = 400;
/// A collection that varies is unrolled only up to this many items, since the absent ones cost as much.
const MAX_GUARDED: usize = 8;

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
        count <= 2 || count.saturating_mul(self.copies) <= MAX_COPIES
    }

    pub fn source(&mut self, binder: &Binder) -> Lowered<Source> {
        if let Some((first, last)) = binder.source.as_range() {
            let (first, last) = (self.number(first)?, self.number(last)?);
            let ((low, least), (most, high)) = (self.bounds(first), self.bounds(last));
            let count = high.saturating_sub(low).saturating_add(1).max(0) as usize;
            if !self.may_unroll(count) || count > 2 * MAX_GUARDED && (low, most) != (least, high) {
                return Ok(Source::Numbers(first, last));
            }
            let item = |number: i64| {
                let tests = [self.ir.le(first, number), self.ir.le(number, last)];
                (self.ir.all(&tests), Sym::Known(Value::Int(number)))
            };
            return Ok(Source::Unrolled((low..=high).map(item).collect()));
        }
        let collection = self.expr(&binder.source).and_then(|collection| self.present(&collection))?;
        let context = self.machine.context;
        let count = |value: &Value| {
            context.apply(Op::Count, &[value]).ok().and_then(|count| count.as_int()).unwrap_or(0) as usize
        };
        let longest = collection.candidates().map(count).max().unwrap_or(0);
        match &collection {
            Sym::Bits(frame, words) if !self.universe(frame).is_ok_and(|members| members.len() <= MAX_GUARDED) => {
                Ok(Source::Members(frame.clone(), words.clone()))
            }
            Sym::Array(array) if !self.may_unroll(array.length) => {
                let flat = Array { form: Form::List, ..(**array).clone() };
                Ok(Source::Indexed(V::ZERO, self.ir.int(array.length as i64 - 1), Sym::Array(flat.into())))
            }
            Sym::Known(_) | Sym::Pick(..)
                if !self.may_unroll(longest) || matches!(collection, Sym::Pick(..)) && longest > MAX_GUARDED =>
            {
                // The lists lie end to end, and each entry knows where its own begins and ends.
                let (mut all, mut starts) = (Vec::new(), BTreeMap::new());
                for list in collection.candidates() {
                    if !starts.contains_key(list) {
                        starts.insert(list, all.len() as i64);
                        all.extend(context.listed(list).or_else(|halt| self.halted(halt))?);
                    }
                }
                let first = self.looked_up(&collection, |list| starts.get(list).copied())?;
                let last = self.looked_up(&collection, |list| Some(starts.get(list)? + count(list) as i64 - 1))?;
                Ok(Source::Indexed(first, last, Sym::Known(Value::list(all))))
            }
            _ => self.guarded_items(&collection).map(Source::Unrolled),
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
        let mut round = |this: &mut Self, more: V, item: &dyn Fn(&mut Self) -> Lowered| {
            let wanted = goes_on(this)?;
            let both = this.ir.and(more, wanted);
            this.while_true(both)?;
            this.slots[slot] = item(this)?;
            body(this, V::ONE)
        };
        match source {
            Source::Unrolled(items) => {
                let outer = self.copies;
                self.copies = outer.saturating_mul(items.len().max(1));
                let result =
                    items.into_iter().filter(|(is_there, _)| *is_there != V::ZERO).try_for_each(|(is_there, item)| {
                        self.slots[slot] = item;
                        self.check_size().and_then(|()| body(self, is_there))
                    });
                self.copies = outer;
                result
            }
            Source::Numbers(first, last) | Source::Indexed(first, last, _) => {
                self.ensure_between(last, i64::MIN, i64::MAX - 1)?;
                let ((low, least), high) = (self.bounds(first), self.bounds(last).1.min(i64::MAX - 1));
                self.looped(changing, Some((first, (low, least.max(high + 1)))), &mut |this, counter| {
                    let more = this.ir.le(counter, last);
                    round(this, more, &|this| {
                        let number = Sym::Int(this.ir.bounded(counter, (low, high)));
                        if let Source::Indexed(.., list) = &source { this.index(list, &number) } else { Ok(number) }
                    })?;
                    Ok(this.ir.add(counter, 1))
                })
            }
            Source::Members(frame, words) => {
                (0i64..).zip(words.iter()).filter(|(_, word)| **word != V::ZERO).try_for_each(|(at, &word)| {
                    let (low, high) = self.ir.range(word);
                    self.looped(
                        changing,
                        Some((word, if low < 0 { (i64::MIN, i64::MAX) } else { (0, high) })),
                        &mut |this, rest| {
                            let more = this.ir.ne(rest, 0);
                            round(this, more, &|this| {
                                let zeros = this.ir.unary(Unary::TrailingZeros, rest);
                                let zeros = this.ir.bounded(zeros, (0, 63));
                                let position = this.ir.add(zeros, 64 * at);
                                this.member_at(&frame, position)
                            })?;
                            let lowered = this.ir.apply(Binary::Sub, rest, 1);
                            Ok(this.ir.and(rest, lowered))
                        },
                    )
                })
            }
        }
    }

    /// Whether the item in the binder's slot is there and passes its filter.
    pub fn passes(&mut self, binder: &Binder, is_there: V) -> Lowered<V> {
        let Some(filter) = &binder.filter else { return Ok(is_there) };
        let holds = self.under(is_there, |this| this.test(filter))?.unwrap_or(V::ZERO);
        Ok(self.ir.and(is_there, holds))
    }
}
