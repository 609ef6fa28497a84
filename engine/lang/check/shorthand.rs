//! Built-in functions that are short for an expression of other operations.

use super::binder::indices;
use super::builtins::Builtin;
use super::call::misfit;
use super::code::{Binder, Expr, ExprKind, Fold, Op};
use super::expr::pair;
use super::types::Type;
use super::{Checked, Checker, Typed, fail, table};
use crate::lang::source::Span;

impl Checker<'_> {
    pub fn shorthand(&mut self, builtin: &Builtin, values: Vec<Typed>, span: Span) -> Checked<Typed> {
        let are_many = values.iter().all(|value| value.ty.item().is_some());
        match (builtin.name, &values[..]) {
            ("keys", [table @ Typed { ty: Type::Table(key, _), .. }]) => {
                Ok(Typed::apply(Op::List, [table::looped(table.clone()).expr], Type::List(key.clone()), span))
            }
            ("values", [Typed { expr, ty: Type::Table(_, value) }]) => {
                // Wrapped, so that the result is never taken for the variable.
                let values = Box::new(self.values_of(expr.clone(), span));
                Ok(Typed { expr: Expr::new(ExprKind::Block(Vec::new(), values), span), ty: Type::List(value.clone()) })
            }
            ("enumerate", [_]) | ("zip", [_, _]) if are_many => self.paired(values, span),
            _ => fail(misfit(builtin, &values, span)),
        }
    }

    /// The items of two collections side by side, or those of one beside their indices.
    fn paired(&mut self, collections: Vec<Typed>, span: Span) -> Checked<Typed> {
        let (mut lets, mut counts, slot) = (Vec::new(), Vec::new(), self.new_slot(Type::Int));
        let mut sides = vec![Typed { expr: Expr::slot(slot, span), ty: Type::Int }];
        for collection in collections.into_iter().map(table::looped) {
            self.forbid_identity(&collection)?;
            let item = collection.item()?;
            let list = match collection.ty {
                Type::List(_) => collection,
                _ => Typed::apply(Op::List, [collection.expr], Type::list(item.clone()), span),
            };
            let list = Expr::slot(self.stored(list, &mut lets), span);
            counts.push(Expr::apply(Op::Count, [list.clone()], span));
            sides.push(Typed::apply(Op::Index, [list, Expr::slot(slot, span)], item, span));
        }
        let count = counts.into_iter().reduce(|a, b| Expr::apply(Op::Min, [a, b], span)).ok_or(None)?;
        let (second, first) = sides.pop().zip(sides.pop()).ok_or(None)?;
        let (item, binder) = (pair(first, second), Binder { slot, source: indices(count, span), filter: None });
        let pairs = Expr::new(ExprKind::Fold(Fold::List, vec![binder], Box::new(item.expr)), span);
        Ok(Typed { expr: Expr::new(ExprKind::Block(lets, Box::new(pairs)), span), ty: Type::list(item.ty) })
    }
}
