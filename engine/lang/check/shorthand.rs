//! Built-in functions that are short for an expression of other operations.

use super::binder::indices;
use super::builtins::Builtin;
use super::call::misfit;
use super::code::{Binder, Expr, Op};
use super::expr::pair;
use super::types::Type;
use super::{Checked, Checker, fail, table};
use crate::lang::Span;

impl Checker<'_> {
    pub fn shorthand(&mut self, builtin: &Builtin, values: Vec<Expr>, span: Span) -> Checked<Expr> {
        let are_many = values.iter().all(|value| value.ty.item().is_some());
        match (builtin.name, &values[..]) {
            ("keys", [table @ Expr { ty: Type::Table(key, _), .. }]) => {
                Ok(Expr::apply(Op::List, [table::looped(table.clone())], Type::List(key.clone()), span))
            }
            // Wrapped, so that the result is never taken for the variable.
            ("values", [table @ Expr { ty: Type::Table(_, value), .. }]) => {
                Ok(self.values_of(table.clone(), value, span)?.after(Vec::new(), span))
            }
            ("enumerate", [_]) | ("zip", [_, _]) if are_many => self.paired(values, span),
            _ => fail(misfit(builtin, &values, span)),
        }
    }

    /// The items of two collections side by side, or those of one beside their indices.
    fn paired(&mut self, collections: Vec<Expr>, span: Span) -> Checked<Expr> {
        let (mut lets, mut counts, slot) = (Vec::new(), Vec::new(), self.scope.new_slot(Type::Int));
        let mut sides = vec![self.scope.slot(slot, span)];
        for collection in collections.into_iter().map(table::looped) {
            self.forbid_identity(&collection)?;
            let item = collection.item()?;
            let list = match collection.ty {
                Type::List(_) => collection,
                _ => Expr::apply(Op::List, [collection], Type::list(item.clone()), span),
            };
            let list = self.kept(list, &mut lets);
            counts.push(list.clone().count(span));
            sides.push(Expr::apply(Op::Index, [list, self.scope.slot(slot, span)], item, span));
        }
        let count = counts.into_iter().reduce(|a, b| Expr::apply(Op::Min, [a, b], Type::Int, span)).ok_or(None)?;
        let (second, first) = sides.pop().zip(sides.pop()).ok_or(None)?;
        let (item, binder) = (pair(first, second), Binder::new(slot, indices(count, span), None));
        Ok(item.for_each(vec![binder], span).after(lets, span))
    }
}
