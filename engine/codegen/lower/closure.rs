//! A closure, as a loop over the members that are still to be followed.

use super::values::{Frame, Sym};
use super::{Emits, Lowered, Lowerer, reachable, unsupported};
use crate::codegen::ir::V;
use crate::lang::{Binder, Expr, Op, Sequence, Slot, Type, Value};
use std::collections::BTreeSet;
use std::sync::Arc;

/// A closure over numbers has a bit for so many from zero, or for every index of a constant that it reads. One that meets
/// another number, or a cell off the board, is left to the interpreter.
const NUMBERS: usize = 128;
const MAX_MEMBERS: usize = 4096;

impl Lowerer<'_> {
    pub fn closure(&mut self, binder: &Binder, next: &Expr) -> Lowered {
        let frame = match binder.source.ty.item() {
            Some(Type::Cell) => Frame::Board,
            Some(Type::Int) => Frame::Ranked(Arc::new((0..self.numbers_for(next) as i64).map(Value::Int).collect())),
            _ => Frame::Ranked(self.possible_members(binder, next)?),
        };
        let empty = self.values.bits(&Sym::Known(Value::set(Vec::new(), None)), &frame)?;
        let sets = [(); 2].map(|()| self.push_slot(Sym::Bits(frame.clone(), empty.clone().into())));
        let [seen, pending] = sets;
        self.admit(binder, &binder.source, sets)?;
        self.looped(&sets, None, &mut |this, _| {
            let waiting = this.slots[pending].clone();
            let (is_any, member) = this
                .values
                .apply(Op::First, std::slice::from_ref(&waiting))
                .and_then(|first| this.values.optional(&first))?;
            this.values.code.while_true(is_any)?;
            this.slots[binder.slot] = member.unwrap_or(Sym::NONE);
            this.slots[pending] = this.values.apply(Op::Remove, &[waiting, this.slots[binder.slot].clone()])?;
            this.admit(binder, next, sets).map(|()| V::ZERO)
        })?;
        Ok(self.slots.split_off(seen).swap_remove(0))
    }

    fn numbers_for(&self, next: &Expr) -> usize {
        let mut read = Vec::new();
        next.constants_read(&mut read);
        let end = |constant: usize| match &self.problem.case.constants.values[constant] {
            Value::List(items) => items.len() + 1,
            Value::Table(entries) => entries
                .last()
                .and_then(|(key, _)| key.as_int())
                .map_or(0, |key| (key.max(0) as usize).saturating_add(1)),
            _ => 0,
        };
        read.into_iter().map(end).fold(NUMBERS, usize::max).min(MAX_MEMBERS).next_multiple_of(64)
    }

    /// All that the closure may meet in any state, found by following every way at once until nothing new turns up.
    fn possible_members(&mut self, binder: &Binder, next: &Expr) -> Lowered<Arc<Sequence>> {
        let mut members = BTreeSet::new();
        while members.len() <= MAX_MEMBERS {
            let (known, outer) = (Arc::new(members.iter().cloned().collect::<Sequence>()), self.values.code.enter());
            let code = self.values.code.carried((0, known.len() as i64));
            self.slots[binder.slot] = self.values.member(code, &known);
            let found = reachable(self.possible_items(if known.is_empty() { &binder.source } else { next }));
            self.values.code.leave(outer);
            members.extend(found?.into_iter().flatten());
            if members.len() == known.len() {
                return Ok(known);
            }
        }
        unsupported("this closure may have too many members")
    }

    fn possible_items(&mut self, collection: &Expr) -> Lowered<Vec<Value>> {
        let mut all = Vec::new();
        for (is_there, item) in self.expr(collection).and_then(|items| self.values.guarded_items(&items))? {
            let listed = self.values.under(is_there, |values| values.listed(&item))?;
            all.extend(listed.iter().flat_map(Sym::candidates).filter(|value| value.is_some()).cloned());
        }
        Ok(all)
    }

    /// Adds the values that pass the binder's filter and have not been seen to both sets.
    fn admit(&mut self, binder: &Binder, values: &Expr, sets @ [seen, _]: [Slot; 2]) -> Lowered<()> {
        let source = self.source(values)?;
        self.each(binder.slot, source, &sets, &|_| Ok(V::ONE), &mut |this, is_there| {
            let (member, passes) = (this.slots[binder.slot].clone(), this.passes(binder, is_there)?);
            let is_seen = |this: &mut Self| this.values.contains(&this.slots[seen], &member);
            let was_seen = this.under(passes, is_seen)?.unwrap_or(V::ZERO);
            let is_new = this.values.code.without(passes, was_seen);
            let add = |this: &mut Self| {
                for set in sets {
                    this.slots[set] = this.values.apply(Op::Insert, &[this.slots[set].clone(), member.clone()])?;
                }
                is_seen(this).and_then(|has_its_bit| this.values.code.ensure(has_its_bit))
            };
            this.branch(is_new, &sets, add, |_| Ok(()))
        })
    }
}
