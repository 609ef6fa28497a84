//! Several members of a list of the state, chosen together: `load in subsets(items, 1..=2)`.

use super::binder::indices;
use super::code::{Binder, Expr, ExprKind, Op, Slot};
use super::scope::Binding;
use super::types::Type;
use super::{Checked, Checker, Role};
use crate::lang::Span;
use crate::lang::syntax::ast::{self, ExprKind as Ast, Name, Pattern};

impl<'a> Checker<'a> {
    /// Makes `subsets(list)` range over sets of positions, so that two equal members are still two.
    pub fn subsets_of_members(&mut self, name: &Name, source: &Expr) -> Option<(Slot, Expr)> {
        let ExprKind::Apply(Op::Subsets, operands) = &source.kind else { return None };
        let (ExprKind::Slot(list), Type::List(_)) = (&operands[0].kind, &operands[0].ty) else { return None };
        let list = Some(*list).filter(|&list| self.scope.is_state(list))?;
        let (mut operands, span) = (operands.clone(), source.span);
        operands[0] = indices(operands[0].clone().count(span), span);
        let positions = self.scope.new_slot(Type::set(Type::Int));
        self.scope.declare(name, Role::Bound, Binding::Members { list, positions });
        Some((positions, Expr::apply(Op::Subsets, operands, Type::list(Type::set(Type::Int)), span)))
    }

    /// If the binder ranges over such a choice, its name stands for each member itself.
    pub fn over_members(&mut self, binder: &'a ast::Binder) -> Checked<Option<Binder>> {
        let (Ast::Name(chosen), Pattern::Name(name)) = (&binder.source.kind, &binder.pattern) else { return Ok(None) };
        let Some(&Binding::Members { list, positions }) = self.scope.peek(chosen).map(|entry| &entry.binding) else {
            return Ok(None);
        };
        self.scope.look_up(chosen, binder.source.span);
        let (each, place) = self.each_member(list, positions, name.span);
        self.scope.declare(name, Role::Bound, Binding::Member { place, copy: None });
        Ok(Some(Binder { filter: self.filter(binder)?, ..each }))
    }

    pub fn each_member(&mut self, list: Slot, positions: Slot, span: Span) -> (Binder, Expr) {
        let (slot, list) = (self.scope.new_slot(Type::Int), self.scope.slot(list, span));
        let ty = list.ty.item().unwrap_or(Type::Unknown);
        let member = Expr::apply(Op::Index, [list, self.scope.slot(slot, span)], ty, span);
        (Binder::new(slot, self.scope.slot(positions, span), None), member)
    }

    /// The list of their values.
    pub fn chosen_members(&mut self, list: Slot, positions: Slot, span: Span) -> Expr {
        let (each, member) = self.each_member(list, positions, span);
        member.for_each(vec![each], span)
    }
}
