//! Assignments that keep most of what their place holds, such as `push` or `+=` on a set. Back ends make them in place.

use super::code::{Expr, ExprKind, Op, Place};
use super::types::Type;
use crate::lang::Value;

/// A position in a list.
#[derive(Clone, Copy)]
pub enum Cut<'e> {
    Front,
    Back,
    At(&'e Expr),
}

pub enum Edit<'e> {
    /// The list up to `start`, then the new items, and then the list from `end` on.
    Splice {
        list: &'e Expr,
        start: Cut<'e>,
        new: Option<&'e Expr>,
        end: Cut<'e>,
    },
    Member {
        set: &'e Expr,
        member: &'e Expr,
        is_added: bool,
    },
}

impl<'e> Edit<'e> {
    pub fn of(place: &Place, value: &'e Expr) -> Option<Edit<'e>> {
        let ExprKind::Apply(op, operands) = &value.kind else { return None };
        let splice = |list, start, new, end| Some(Edit::Splice { list, start, new, end });
        match (op, &operands[..], &value.ty) {
            (Op::Insert | Op::Remove, [set, member], _) if place.is_read_by(set) => {
                Some(Edit::Member { set, member, is_added: *op == Op::Insert })
            }
            (Op::Slice, _, Type::List(_)) => match (head(place, value), tail(place, value)) {
                (Some((list, start)), _) => splice(list, start, None, Cut::Back),
                (_, tail) => tail.and_then(|(list, end)| splice(list, Cut::Front, None, end)),
            },
            (Op::Add, [first, second], Type::List(_)) => match (head(place, first), tail(place, second), &first.kind) {
                (Some((list, start)), Some((_, end)), _) => splice(list, start, None, end),
                (Some((list, start)), None, _) => splice(list, start, Some(second), Cut::Back),
                (None, Some((_, end)), ExprKind::Apply(Op::Add, two))
                    if let Some((list, start)) = head(place, &two[0]) =>
                {
                    splice(list, start, Some(&two[1]), end)
                }
                (None, tail, _) => tail.and_then(|(list, end)| splice(list, Cut::Front, Some(first), end)),
            },
            _ => None,
        }
    }
}

/// The list and where this part of it ends, if it begins at the front.
fn head<'e>(place: &Place, part: &'e Expr) -> Option<(&'e Expr, Cut<'e>)> {
    match &part.kind {
        ExprKind::Apply(Op::Slice, own) if matches!(own[1].kind, ExprKind::Literal(Value::Int(0))) => {
            place.is_read_by(&own[0]).then_some((&own[0], Cut::At(&own[2])))
        }
        _ => place.is_read_by(part).then_some((part, Cut::Back)),
    }
}

/// The list and where this part of it begins, if it goes on to the back.
fn tail<'e>(place: &Place, part: &'e Expr) -> Option<(&'e Expr, Cut<'e>)> {
    match &part.kind {
        ExprKind::Apply(Op::Slice, own) if let ExprKind::Apply(Op::Count, of) = &own[2].kind => {
            (place.is_read_by(&own[0]) && place.is_read_by(&of[0])).then_some((&own[0], Cut::At(&own[1])))
        }
        _ => place.is_read_by(part).then_some((part, Cut::Front)),
    }
}

impl Place {
    fn is_read_by(&self, expr: &Expr) -> bool {
        let root = self.path.iter().try_rfold(expr, |part, (op, keys)| match &part.kind {
            ExprKind::Apply(own @ (Op::Index | Op::Field(_)), operands) if own == op => {
                are_alike(&operands[1..], keys).then_some(&operands[0])
            }
            _ => None,
        });
        root.is_some_and(|root| matches!(root.kind, ExprKind::Slot(slot) if slot == self.slot))
    }
}

/// Whether they plainly have the same values.
pub fn are_alike(ours: &[Expr], theirs: &[Expr]) -> bool {
    let is_alike = |(a, b): (&Expr, &Expr)| match (&a.kind, &b.kind) {
        (ExprKind::Literal(a), ExprKind::Literal(b)) => a == b,
        (ExprKind::Constant(a), ExprKind::Constant(b)) | (ExprKind::Slot(a), ExprKind::Slot(b)) => a == b,
        (ExprKind::Cached(_, inner), _) => are_alike(std::slice::from_ref(inner), std::slice::from_ref(b)),
        (_, ExprKind::Cached(_, inner)) => are_alike(std::slice::from_ref(a), std::slice::from_ref(inner)),
        (ExprKind::Apply(op, a), ExprKind::Apply(other, b)) => op == other && are_alike(a, b),
        _ => false,
    };
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(is_alike)
}

/// Whether a test is made of nothing but logic and `==`, between sides that pass this check.
pub fn only_compares(test: &Expr, is_safe: &dyn Fn(&Expr) -> bool) -> bool {
    match &test.kind {
        ExprKind::Literal(Value::Bool(_)) => true,
        ExprKind::Apply(Op::Eq, sides) => sides.iter().all(is_safe),
        ExprKind::Apply(Op::Not, inner) => only_compares(&inner[0], is_safe),
        ExprKind::If(parts) => parts.iter().all(|part| only_compares(part, is_safe)),
        _ => false,
    }
}
