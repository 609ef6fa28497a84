//! A closure over cells or small numbers, as a loop over the members that are still to be followed.

use super::values::{Frame, Sym};
use super::{Emits, Lowered, Lowerer, unsupported};
use crate::codegen::ir::V;
use crate::lang::{Binder, Expr, Op, Slot, Type, Value};
use std::sync::Arc;

/// A closure that meets another number, or a cell off the board, is left to the interpreter.
const NUMBERS: std::ops::Range<i64> = 0..128;

impl Lowerer<'_> {
    pub fn closure(&mut self, binder: &Binder, next: &Expr) -> Lowered {
        let frame = match binder.source.ty.item() {
            Some(Type::Cell) => Frame::Board,
            Some(Type::Int) => Frame::Ranked(Arc::new(NUMBERS.map(Value::Int).collect())),
            _ => return unsupported("a closure that depends on the state must be over cells or numbers"),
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
