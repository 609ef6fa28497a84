//! Which of two values comes first, and sorting by that.

use super::picks::palette;
use super::symbolic::{Kind, Sym};
use super::{Emits, Lowered, Values, unsupported};
use crate::codegen::ir::V;
use crate::lang::Op;
use crate::model::domain::Form;

impl Values<'_> {
    /// Whether `a` comes before `b`, or with `or_equal` not after it. `none` comes before everything.
    pub fn precedes(&mut self, a: &Sym, b: &Sym, or_equal: bool) -> Lowered<V> {
        self.ordered(a, b, if or_equal { V::ONE } else { V::ZERO })
    }

    /// The same, with `tie` for the answer if they are equal.
    fn ordered(&mut self, a: &Sym, b: &Sym, tie: V) -> Lowered<V> {
        let is_sure = !a.may_be_none() && !b.may_be_none();
        let (a, b): (Vec<V>, Vec<V>) = match (a.kind(), b.kind()) {
            (Kind::Int, Kind::Int) | (Kind::Bool, Kind::Bool) if is_sure => {
                (vec![self.scalar(a)?], vec![self.scalar(b)?])
            }
            _ if a.is_listed() && b.is_listed() => {
                let palette = palette(&[a, b]);
                (vec![self.rank(a, &palette)?], vec![self.rank(b, &palette)?])
            }
            _ if !is_sure => {
                let ((has_a, a), (has_b, b)) = (self.optional(a)?, self.optional(b)?);
                let (both, by_presence) = (self.code.and(has_a, has_b), self.numbers_ordered(has_a, has_b, tie));
                let Some((a, b)) = a.zip(b) else { return Ok(by_presence) };
                return self.ordered_if(both, &a, &b, tie, by_presence);
            }
            (Kind::Cell, Kind::Cell) | (Kind::Dir, Kind::Dir) => (self.axes(a)?.into(), self.axes(b)?.into()),
            (Kind::Sequence(form), Kind::Sequence(other)) if form == other => {
                let ((length_a, a), (length_b, b)) = (self.dense(a)?, self.dense(b)?);
                let (shared, by_length) =
                    (self.code.min(length_a, length_b), self.numbers_ordered(length_a, length_b, tie));
                return a.iter().zip(&b).enumerate().rev().try_fold(by_length, |later, (at, (a, b))| {
                    let both = self.code.lt(at as i64, shared);
                    self.ordered_if(both, a, b, later, by_length)
                });
            }
            _ => return unsupported("these values cannot be ordered in native code"),
        };
        Ok(a.into_iter().zip(b).rev().fold(tie, |later, (a, b)| self.numbers_ordered(a, b, later)))
    }

    fn ordered_if(&mut self, test: V, a: &Sym, b: &Sym, tie: V, otherwise: V) -> Lowered<V> {
        let own = self.under(test, |this| this.ordered(a, b, tie))?.unwrap_or(otherwise);
        self.code.check_size().map(|()| self.code.select(test, own, otherwise))
    }

    fn numbers_ordered(&mut self, a: V, b: V, tie: V) -> V {
        let (less, not_more) = (self.code.lt(a, b), self.code.le(a, b));
        self.code.select(tie, not_more, less)
    }

    /// The items of pairs of a key and an item. An insertion sort, which keeps equal keys in their order.
    pub fn sorted_by_key(&mut self, pairs: &Sym) -> Lowered {
        let (length, mut pairs) = self.dense(pairs)?;
        let field = |this: &mut Self, at: usize, pair: &Sym| this.apply(Op::Field(at), std::slice::from_ref(pair));
        for (next, at) in (1..pairs.len()).flat_map(|next| (1..=next).rev().map(move |at| (next, at))) {
            let (is_there, earlier, later) =
                (self.code.lt(next as i64, length), pairs[at - 1].clone(), pairs[at].clone());
            let is_less = self.under(is_there, |this| {
                let (a, b) = (field(this, 0, &later)?, field(this, 0, &earlier)?);
                this.precedes(&a, &b, false)
            })?;
            let swaps = self.code.and(is_there, is_less.unwrap_or(V::ZERO));
            (pairs[at - 1], pairs[at]) = (self.merge(swaps, &later, &earlier)?, self.merge(swaps, &earlier, &later)?);
        }
        let item = |(at, pair): (i64, &Sym)| {
            let is_there = self.code.lt(at, length);
            Ok(self.under(is_there, |this| field(this, 1, pair))?.unwrap_or(Sym::NONE))
        };
        let items = (0..).zip(&pairs).map(item).collect::<Lowered<_>>()?;
        Ok(self.sequence(Form::List, length, items))
    }
}
