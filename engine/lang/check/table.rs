//! Tables in the state. One is stored as the list of its values, and its keys are a constant.

use super::code::{Expr, ExprKind, Op};
use super::types::Type;
use super::{Checked, Checker, Typed, fail};
use crate::lang::source::{Diagnostic, Span};
use crate::lang::value::Value;

/// The list of the values and the list of the keys, if this is a table of the state.
pub fn parts(table: &Expr) -> Option<(&Expr, &Expr)> {
    if let ExprKind::Apply(Op::Keyed, parts) = &table.kind { Some((&parts[0], &parts[1])) } else { None }
}

/// What a loop over the collection meets, without building a table to get at its keys.
pub fn looped(collection: Typed) -> Typed {
    match (parts(&collection.expr), &collection.ty) {
        (Some((_, keys)), Type::Table(key, _)) => {
            Typed { expr: Expr { span: collection.expr.span, ..keys.clone() }, ty: Type::List(key.clone()) }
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
    pub fn values_of(&mut self, table: Expr, span: Span) -> Expr {
        match parts(&table) {
            Some((values, _)) => Expr { span, ..values.clone() },
            None => Expr::apply(Op::Gather, [self.copy(&table), table], span),
        }
    }

    /// The keys that a variable has for good, given its initial value.
    pub fn fixed_keys(&mut self, initial: &Expr) -> Checked<Expr> {
        if !initial.reads.is_empty() {
            let error = Diagnostic::error("a table in the state must start the same way in every start");
            return fail(error.at(initial.span).hint("work it out from the input and from `let`s alone"));
        }
        let span = initial.span;
        let constant = self.spec.constants.len();
        self.spec.constants.push(("keys".to_owned(), Type::list(Type::Unknown)));
        let value = Expr::apply(Op::List, [self.copy(initial)], span);
        self.spec.setup.push(super::spec::Setup::Let { constant, value });
        Ok(Expr::new(ExprKind::Constant(constant), span))
    }

    pub fn entry(&mut self, values: &Expr, keys: &Expr, key: Expr, span: Span) -> Expr {
        let [values, keys] = [values, keys].map(|part| Expr { span, ..part.clone() });
        let is_there = Expr::apply(Op::In, [self.copy(&key), keys.clone()], span);
        let entry = Expr::apply(Op::Index, [values, Expr::apply(Op::Find, [keys, key], span)], span);
        Expr::choice(is_there, entry, Expr::literal(Value::None, span), span)
    }
}
