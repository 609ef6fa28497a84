//! Finds the `paint`s that no state has a say in, so that a page can tell the ground from the pieces on it.

use super::code::{Expr, Slot, Stmt};
use super::spec::Spec;
use std::collections::BTreeSet;

pub fn mark(spec: &mut Spec) {
    let mut taint = Taint { slots: spec.variables.values().map(|variable| variable.slot).collect() };
    if let Some(body) = &mut spec.draw {
        taint.block(body, false);
    }
}

/// The slots whose values may differ from one state to another.
struct Taint {
    slots: BTreeSet<Slot>,
}

impl Taint {
    fn varies(&self, expr: &Expr) -> bool {
        expr.reads.iter().any(|slot| self.slots.contains(slot))
    }

    fn bind(&mut self, slot: Slot, varies: bool) {
        if varies {
            self.slots.insert(slot)
        } else {
            self.slots.remove(&slot)
        };
    }

    /// `is_conditional` is whether the state decides if the block runs. Returns whether it decides on a jump in it.
    fn block(&mut self, body: &mut [Stmt], is_conditional: bool) -> bool {
        let mut may_have_left = false;
        for stmt in body {
            may_have_left |= self.statement(stmt, is_conditional || may_have_left);
        }
        may_have_left
    }

    fn statement(&mut self, stmt: &mut Stmt, is_conditional: bool) -> bool {
        let mut varies = is_conditional;
        stmt.for_each_child(&mut |part| varies |= self.varies(part));
        match stmt {
            Stmt::Paint(paint) => paint.is_scenery = !varies,
            Stmt::Let(slot, _) => self.bind(*slot, varies),
            Stmt::Assign(place, _) => self.slots.extend(varies.then_some(place.slot)),
            Stmt::If(test, then, otherwise) => {
                let is_conditional = is_conditional || self.varies(test);
                return self.block(then, is_conditional) | self.block(otherwise, is_conditional);
            }
            Stmt::For(binders, inner) => {
                let mut is_conditional = is_conditional;
                for binder in binders {
                    is_conditional |= self.varies(&binder.source);
                    self.bind(binder.slot, is_conditional);
                    is_conditional |= binder.filter.as_ref().is_some_and(|filter| self.varies(filter));
                }
                self.rounds(inner, is_conditional);
            }
            Stmt::While(test, inner) => self.rounds(inner, is_conditional || self.varies(test)),
            Stmt::Body(inner) => drop(self.block(inner, is_conditional)),
            Stmt::Jump(_) => return is_conditional,
            Stmt::Require(_) | Stmt::Cost(_) | Stmt::Button(_) | Stmt::Print(_) => {}
        }
        false
    }

    /// What one round assigns, the next may read. So a loop that assigns anything from the state is all conditional.
    fn rounds(&mut self, body: &mut [Stmt], is_conditional: bool) {
        let mut carries = self.block(body, is_conditional);
        Stmt::walk(body, &mut |stmt| {
            carries |= matches!(stmt, Stmt::Assign(place, _) if self.slots.contains(&place.slot))
        });
        if carries && !is_conditional {
            self.block(body, true);
        }
    }
}
