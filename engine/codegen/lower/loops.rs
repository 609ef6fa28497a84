//! Loops. The body is lowered again and again until the way that each value is carried reaches a fixed point.

use super::values::{Carry, Patched, Sym};
use super::{Lowered, Lowerer, reachable, unsupported};
use crate::codegen::ir::{self, Stmt, V};
use crate::lang::check::code::{self};
use crate::lang::{ExprKind, Op, Slot, Value};
use crate::model::domain::Domain;

const MAX_PASSES: usize = 12;

/// A loop's own counter: its first value and its range. The body is given it, and returns the next.
pub type Counter = Option<(V, (i64, i64))>;

/// The statements around a loop are set aside during a pass, so lowering cannot stop there and go on elsewhere.
fn carriable<T>(result: Lowered<T>) -> Lowered<T> {
    reachable(result)?.map_or(unsupported("a value that this loop changes cannot be compiled"), Ok)
}

impl Lowerer<'_> {
    /// How the statements will need a slot to be carried, if they plainly move one listed piece of the state.
    fn foreseen(&self, slot: Slot, statements: &[code::Stmt], declared: Option<&Domain>) -> Option<Carry> {
        let mut places = Vec::new();
        code::Stmt::walk(statements, &mut |stmt| match stmt {
            code::Stmt::Assign(place, _) if place.slot == slot => places.push(&place.path[..]),
            _ => {}
        });
        let ([[(Op::Index, keys)]], Sym::Items(_, items), Domain::Tuple { parts, .. }) =
            (&places[..], &self.slots[slot], declared?)
        else {
            return None;
        };
        let ExprKind::Slot(key) = keys[0].kind else { return None };
        let Sym::Known(Value::Int(at)) = self.slots[key] else { return None };
        let (Sym::Pick(_, choices), domain @ Domain::OneOf(own)) = (items.get(at as usize)?, parts.get(at as usize)?)
        else {
            return None;
        };
        let mut carries = vec![Carry::Unchanged; items.len()];
        carries[at as usize] = Carry::Coded(domain.clone());
        (choices.domain.as_ref() == Some(own)).then_some(Carry::Parts(carries))
    }

    /// The indices of a list's patches after a round, if it has more of them and they are the same in every round.
    fn new_patches(&self, before: &Sym, after: &Sym, first_node: usize) -> Option<Vec<V>> {
        let (before, after) = (Patched::of(before)?, Patched::of(after)?);
        let is_fixed = |index: &V| !self.values.code.varies_since(*index, first_node);
        let is_new = before.items == after.items && before.patches.len() < after.patches.len();
        Some(after.indices()).filter(|indices| is_new && indices.iter().all(is_fixed))
    }

    pub fn looped(
        &mut self,
        changing: &[Slot],
        counter: Counter,
        body: &mut dyn FnMut(&mut Self, V) -> Lowered<V>,
    ) -> Lowered<()> {
        self.looped_over(&[], changing, counter, body)
    }

    /// `statements` are those of the body that change the slots. Reading them may save a pass.
    pub fn looped_over(
        &mut self,
        statements: &[code::Stmt],
        changing: &[Slot],
        counter: Counter,
        body: &mut dyn FnMut(&mut Self, V) -> Lowered<V>,
    ) -> Lowered<()> {
        let first_node = self.values.code.len();
        let mut initial: Vec<Sym> = changing.iter().map(|&slot| self.slots[slot].clone()).collect();
        let declared = |slot: &Slot| {
            self.problem.layout.variables.iter().find(|stored| stored.slot == *slot).map(|stored| &stored.domain)
        };
        let declared: Vec<_> = changing.iter().map(declared).collect();
        let foreseen =
            changing.iter().zip(&declared).map(|(&slot, &declared)| self.foreseen(slot, statements, declared));
        let mut carries: Vec<Carry> = foreseen.map(|carry| carry.unwrap_or(Carry::Unchanged)).collect();
        for pass in 0..MAX_PASSES {
            let (outer, mut inside) = (self.values.code.enter_loop(), Vec::new());
            let count = counter.map_or(V::ZERO, |(_, range)| self.values.code.carried(range));
            let entering = carriable(self.values.received(&initial, &carries, &mut inside))?;
            changing.iter().zip(&entering).for_each(|(&slot, value)| self.slots[slot] = value.clone());

            let (was_sketch, is_sketch) = (self.is_sketch, pass == 0 && carries.contains(&Carry::Unchanged));
            self.is_sketch |= is_sketch;
            let next_count = reachable(body(self, count));
            self.is_sketch = was_sketch;
            let next_count = next_count?;
            let leaving: Vec<Sym> = changing.iter().map(|&slot| self.slots[slot].clone()).collect();
            let (mut wider, mut next) = (carries.clone(), None);
            let added =
                |at: usize| self.new_patches(&entering[at], &leaving[at], first_node).map(|indices| (at, indices));
            if let Some((at, indices)) = (0..changing.len()).find_map(added).filter(|_| next_count.is_some()) {
                self.values.code.leave(outer);
                let Some(list) = Patched::of(&initial[at]) else { break };
                initial[at] = Sym::Patched(self.values.with_indices(&list, &indices)?.into());
                carries[at] = Carry::Unchanged;
                continue;
            }
            if next_count.is_some() {
                for at in 0..changing.len() {
                    wider[at] =
                        carriable(self.values.widened(&carries[at], &entering[at], &leaving[at], declared[at]))?;
                }
                next = if wider == carries { reachable(self.values.sent(&leaving, &carries))? } else { None };
            }
            let statements = self.values.code.leave(outer);
            if std::mem::replace(&mut carries, wider) != carries || is_sketch {
                continue;
            }
            let (first, mut after) = (self.values.sent(&initial, &carries)?, Vec::new());
            let results = self.values.received(&initial, &carries, &mut after)?;
            changing.iter().zip(results).for_each(|(&slot, value)| self.slots[slot] = value);
            let next = next.unwrap_or_else(|| inside.clone());
            let mut all: Vec<ir::Carry> = (0..inside.len())
                .map(|at| ir::Carry { inside: inside[at], after: after[at], initial: first[at], next: next[at] })
                .collect();
            all.extend(counter.map(|(initial, range)| ir::Carry {
                inside: count,
                after: self.values.code.carried(range),
                initial,
                next: next_count.unwrap_or(count),
            }));
            self.values.code.emit(Stmt::Loop(all, statements));
            return Ok(());
        }
        unsupported("the values that this loop changes have no small range")
    }
}
