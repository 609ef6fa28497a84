//! Narrows a range such as `v in 1..=m`, where a test such as `abs(v - last) <= 1` lets only a few of its numbers pass.
//!
//! The tests stay where they are. At least one number is always left, so an error that does not depend on it is still met.

use super::code::{Binder, Expr, ExprKind, Op, Slot};
use super::edit::{are_alike, only_compares};
use super::types::Type;
use crate::lang::Value;

/// A window that is wider saves little.
const MAX_REACH: i64 = 8;

struct Narrower<'e> {
    slot: Slot,
    ends: [&'e Expr; 2],
    /// What has been worked out with no error, whatever the number.
    worked_out: Vec<&'e Expr>,
}

/// `tests` are what a number must pass, in order.
pub fn narrowed<'e>(binder: &'e Binder, tests: impl Iterator<Item = &'e Expr>) -> Option<Expr> {
    let (first, last) = binder.source.as_range().filter(|_| binder.source.reads.is_empty())?;
    let (mut narrower, mut is_telling) =
        (Narrower { slot: binder.slot, ends: [first, last], worked_out: Vec::new() }, false);
    for test in tests {
        if let Some(ends) = narrower.window(test) {
            return Some(Expr::apply(Op::Range, ends, binder.source.ty.clone(), binder.source.span));
        } else if !is_telling {
            narrower.note_first_steps(test);
        }
        is_telling |= test.reads.contains(&binder.slot);
        (!is_telling || narrower.cannot_fail(test)).then_some(())?;
    }
    None
}

impl<'e> Narrower<'e> {
    fn is_own(&self, expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::Slot(slot) if slot == self.slot)
    }

    fn is_other_atom(&self, expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::Slot(_) | ExprKind::Constant(_) | ExprKind::Literal(_)) && !self.is_own(expr)
    }

    fn note_first_steps(&mut self, test: &'e Expr) {
        match &test.kind {
            ExprKind::If(parts) => self.note_first_steps(&parts[0]),
            ExprKind::Apply(Op::Not, inner) => self.note_first_steps(&inner[0]),
            ExprKind::Apply(Op::Eq, sides) => {
                self.worked_out.extend(sides.iter().filter(|side| !side.reads.contains(&self.slot)))
            }
            _ => {}
        }
    }

    fn cannot_fail(&self, test: &Expr) -> bool {
        let is_known = |side: &Expr| {
            self.worked_out.iter().any(|own| are_alike(std::slice::from_ref(own), std::slice::from_ref(side)))
        };
        only_compares(test, &|side| self.is_own(side) || self.is_other_atom(side) || is_known(side))
    }

    /// The least and the greatest number that may pass.
    fn window(&self, test: &Expr) -> Option<[Expr; 2]> {
        match &test.kind {
            ExprKind::If(parts) if matches!(parts[1].kind, ExprKind::Literal(Value::Bool(true))) => {
                // The window is worked out before any test has passed.
                let unaided = Narrower { worked_out: Vec::new(), ..*self };
                (!parts[0].reads.contains(&self.slot) && unaided.cannot_fail(&parts[0])).then_some(())?;
                self.window(&parts[2]).map(|window| self.unless(&parts[0], window))
            }
            ExprKind::Apply(op @ (Op::Le | Op::Lt), sides) => {
                let (ExprKind::Apply(Op::Abs, of), &ExprKind::Literal(Value::Int(most @ 0..=MAX_REACH))) =
                    (&sides[0].kind, &sides[1].kind)
                else {
                    return None;
                };
                let ExprKind::Apply(Op::Sub, two) = &of[0].kind else { return None };
                let at = (0..2).find(|&at| self.is_other_atom(&two[at]) && self.is_own(&two[1 - at]))?;
                Some(self.around(&two[at], (most - i64::from(*op == Op::Lt)).max(0)))
            }
            _ => None,
        }
    }

    /// A number that is outside the range may be `none`, or so large that a difference overflows.
    fn around(&self, middle: &Expr, reach: i64) -> [Expr; 2] {
        let ([first, last], span) = (self.ends, middle.span);
        let apply = |op, a: Expr, b: &Expr, ty| Expr::apply(op, [a, b.clone()], ty, span);
        let window = [(Op::Max, -reach, first), (Op::Min, reach, last)]
            .map(|(op, by, end)| apply(op, middle.clone().plus(by), end, Type::Int));
        let range = apply(Op::Range, first.clone(), last, Type::list(Type::Int));
        self.unless(&apply(Op::In, middle.clone(), &range, Type::Bool).negated(), window)
    }

    /// The whole range where the test holds.
    fn unless(&self, test: &Expr, [least, most]: [Expr; 2]) -> [Expr; 2] {
        [(self.ends[0], least), (self.ends[1], most)]
            .map(|(end, own)| Expr::choice(test.clone(), end.clone(), own, Type::Int, test.span))
    }
}
