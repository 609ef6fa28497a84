//! Tables in the state. One is stored as the list of its values, and its keys are a constant.

use super::code::{Expr, ExprKind, Op};
use super::types::Type;
use super::{Checked, Checker};
use crate::lang::Span;

/// The list of the values and the list of the keys, if this is a table of the state.
pub fn parts(table: &Expr) -> Option<(&Expr, &Expr)> {
    if let ExprKind::Apply(Op::Keyed, parts) = &table.kind { Some((&parts[0], &parts[1])) } else { None }
}

/// What a loop over the collection meets, without building a table to get at its keys.
pub fn looped(collection: Expr) -> Expr {
    match (parts(&collection), &collection.ty) {
        (Some((_, keys)), Type::Table(key, _)) => {
            Expr { span: collection.span, ty: Type::List(key.clone()), ..keys.clone() }
        }
        _ => collection,
    }
}

/// An entry as a place: without the test that its key is there.
pub fn unguarded(place: Expr) -> Expr {
    match place.kind {
        ExprKind::If(parts) => {
            let [_, entry, _] = *parts;
            entry
        }
        _ => place,
    }
}

impl Checker<'_> {
    /// The values of a table, in the order of its keys.
    pub fn values_of(&mut self, table: Expr, value: &Type, span: Span) -> Checked<Expr> {
        Ok(match parts(&table) {
            Some((values, _)) => Expr { span, ..values.clone() },
            None => Expr::apply(Op::Gather, [self.expansion.copy(&table)?, table], Type::list(value.clone()), span),
        })
    }

    pub fn entry(&mut self, values: &Expr, keys: &Expr, key: Expr, ty: Type, span: Span) -> Checked<Expr> {
        let [values, keys] = [values, keys].map(|part| Expr { span, ..part.clone() });
        let is_there = Expr::apply(Op::In, [self.expansion.copy(&key)?, keys.clone()], Type::Bool, span);
        let position = Expr::apply(Op::Find, [keys, key], Type::Int, span);
        let entry = Expr::apply(Op::Index, [values, position], ty.clone(), span);
        Ok(Expr::choice(is_there, entry, Expr::none(span), ty, span))
    }
}
