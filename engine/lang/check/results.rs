//! The results that an output can ask for, and those of them that are no plain ints: counts and decimals.

use super::code::{Expr, ExprKind, Fold, Op, Slot, Stmt};
use super::member::member;
use super::operator::infix;
use super::scope::Binding;
use super::spec::{Asked, CountView};
use super::types::Type;
use super::{Checked, Checker, Role, fail};
use crate::lang::Span;
use crate::lang::decimals::DEFAULT_PLACES;
use crate::lang::syntax::ast::Name;

pub type Reading = fn(Expr) -> Expr;

pub const SOLUTIONS: &str = "solutions";

/// The number of solutions may not fit an int. It is the int that its digits spell, except where it is only written,
/// compared or divided with remainder.
#[derive(Default)]
pub struct Results {
    pub digits: Option<Slot>,
    pub expectation: Option<Slot>,
    pub views: Vec<(Slot, Asked)>,
    /// The names of the results.
    pub offered: Vec<&'static str>,
    /// Types of records, each with a field that holds such a number, and what that is read as.
    pub fields: Vec<(Type, &'static str, Reading)>,
}

pub fn count_of(digits: Expr) -> Expr {
    let span = digits.span;
    Expr::apply(Op::CountInt, [digits], Type::Int, span)
}

pub fn is_count(value: &Expr) -> bool {
    matches!(value.kind, ExprKind::Apply(Op::CountInt, _))
}

/// The digits of a count, and any other value as it is.
pub fn written(value: Expr) -> Expr {
    match value.kind {
        ExprKind::Apply(Op::CountInt, mut digits) => digits.remove(0),
        _ => value,
    }
}

/// A fraction's two ints, or an expectation's bounds, to the usual number of places.
pub fn rounded(number: impl IntoIterator<Item = Expr>, span: Span) -> Expr {
    Expr::apply(
        Op::Rounded,
        Vec::from_iter(number.into_iter().chain([Expr::int(DEFAULT_PLACES, span)])),
        Type::Text,
        span,
    )
}

/// `values` are such a decimal or an int, and the places that are wanted of it.
pub fn decimal(op: Op, mut values: Vec<Expr>, span: Span) -> Checked<Expr> {
    let (places, number) = (values.remove(1).coerced(&Type::Int)?, values.remove(0));
    let mut operands = match number.kind {
        ExprKind::Apply(Op::Rounded, mut operands) => operands.drain(..operands.len() - 1).collect(),
        _ if number.ty == Type::Int => vec![number, Expr::int(1, span)],
        _ => return fail(number.mismatch("an int, or `best` or a state's `value` itself")),
    };
    operands.push(places);
    Ok(Expr::apply(op, operands, Type::Text, span))
}

/// A decimal is text, in which 10 comes before 9. `holders` are the slots that may have one.
pub fn refuse_ordered_decimals(output: &Expr, mut holders: Vec<Slot>) -> Checked<()> {
    let holds = |expr: &Expr, holders: &[Slot]| {
        let mut has_decimal = expr.reads.iter().any(|slot| holders.contains(slot));
        expr.descend(&mut |part| has_decimal |= matches!(part.kind, ExprKind::Apply(Op::Rounded | Op::Truncated, _)));
        has_decimal && expr.ty.has_part(&|ty| *ty == Type::Text)
    };
    let mut ordered = None;
    output.descend(&mut |part| {
        let mut note = |slot: Slot, value: &Expr| holders.extend(holds(value, &holders).then_some(slot));
        let compared = match &part.kind {
            ExprKind::Block(body, _) => {
                return Stmt::walk(body, &mut |stmt| match stmt {
                    Stmt::Let(slot, value) => note(*slot, value),
                    Stmt::Assign(place, value) => note(place.slot, value),
                    Stmt::For(binders, _) => binders.iter().for_each(|binder| note(binder.slot, &binder.source)),
                    _ => {}
                });
            }
            ExprKind::Fold(fold, binders, body) => {
                binders.iter().for_each(|binder| note(binder.slot, &binder.source));
                if matches!(fold, Fold::Min | Fold::Max) { std::slice::from_ref(&**body) } else { &[] }
            }
            ExprKind::Apply(Op::Lt | Op::Le | Op::Min | Op::Max | Op::Sorted | Op::SortByKey, operands) => operands,
            _ => &[],
        };
        ordered = ordered.or(compared.iter().any(|value| holds(value, &holders)).then_some(part.span));
    });
    let refusal = |span| error!("a decimal is text, which has not the order of numbers").at(span);
    ordered.map_or(Ok(()), |span| fail(refusal(span).hint("make it an int first, as in `scaled(best, 6)`")))
}

impl Checker<'_> {
    /// As `infix`, but exact for a count of any size.
    pub fn exact_infix(&mut self, operator: &str, left: Expr, right: Expr, span: Span) -> Checked<Expr> {
        let are_ints = left.ty == Type::Int && right.ty == Type::Int;
        match operator {
            "%" if are_ints && is_count(&left) => Ok(self.remainder(written(left), right, span)),
            "%" if let ExprKind::Apply(Op::Rounded, operands) = &left.kind
                && matches!(operands[0].kind, ExprKind::Slot(slot) if Some(slot) == self.results.expectation)
                && right.reads.is_empty() =>
            {
                Ok(self.ask(Asked::Residue(right.coerced(&Type::Int)?), Type::Int, span))
            }
            "==" | "!=" | "<" | "<=" | ">" | ">=" if are_ints && (is_count(&left) || is_count(&right)) => {
                let order = Expr::apply(Op::CountOrder, [left, right].map(written), Type::Int, span);
                infix(operator, order, Expr::int(0, span), span)
            }
            _ => infix(operator, left, right, span),
        }
    }

    /// The search can count modulo a constant, which is quicker than keeping every digit.
    fn remainder(&mut self, digits: Expr, modulus: Expr, span: Span) -> Expr {
        match digits.kind {
            ExprKind::Slot(slot) if Some(slot) == self.results.digits && modulus.reads.is_empty() => {
                self.ask(Asked::Solutions(CountView::Modulo(modulus)), Type::Int, span)
            }
            _ => Expr::apply(Op::CountRem, [digits, modulus], Type::Int, span),
        }
    }

    /// As `member`, which is a count or a decimal where a record holds one.
    pub fn exact_member(&self, of: Expr, name: &Name, span: Span) -> Checked<Expr> {
        let special = self.results.fields.iter().find(|(ty, field, _)| *ty == of.ty && *field == name.text);
        member(of, name, span).map(special.map_or(std::convert::identity as _, |(.., read)| *read))
    }

    pub fn ask(&mut self, asked: Asked, ty: Type, span: Span) -> Expr {
        let slot = self.scope.new_slot(ty);
        self.results.views.push((slot, asked));
        self.scope.slot(slot, span)
    }

    /// A name of the author's hides it.
    pub fn offer(&mut self, word: &'static str, value: Expr) {
        self.results.offered.push(word);
        if self.scope.peek(word).is_none() {
            self.scope.declare(
                &Name { text: word.to_owned(), span: value.span },
                Role::Solution,
                Binding::Fixed(value),
            );
        }
    }
}
