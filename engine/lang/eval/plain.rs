//! Plain arithmetic and comparisons, worked out on numbers with no `Value` made on the way. They are most of what a
//! heavy `let`, such as a list of primes, spends its time on.

use super::Machine;
use crate::lang::{Expr, ExprKind, Op, Value};

impl Machine<'_> {
    /// `None` for any other expression, and for one that faults. The full evaluator has the last word on those.
    #[inline(always)]
    pub(super) fn plain_int(&self, expr: &Expr) -> Option<i64> {
        match &expr.kind {
            ExprKind::Apply(op, operands) => self.plain_operation(*op, operands),
            _ => self.ready(expr).and_then(Value::as_int),
        }
    }

    fn plain_operation(&self, op: Op, operands: &[Expr]) -> Option<i64> {
        let (Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Rem, [a, b]) = (op, operands) else { return None };
        let (a, b) = (self.plain_int(a)?, self.plain_int(b)?);
        match op {
            Op::Add => a.checked_add(b),
            Op::Sub => a.checked_sub(b),
            Op::Mul => a.checked_mul(b),
            Op::Div => a.checked_div_euclid(b),
            _ => a.checked_rem_euclid(b),
        }
    }

    #[inline]
    pub(super) fn plain_test(&self, expr: &Expr) -> Option<bool> {
        let ExprKind::Apply(op, operands) = &expr.kind else { return None };
        match (op, &operands[..]) {
            (Op::Not, [inner]) => self.plain_test(inner).map(|holds| !holds),
            (Op::Eq, [a, b]) => Some(self.plain_int(a)? == self.plain_int(b)?),
            (Op::Lt, [a, b]) => Some(self.plain_int(a)? < self.plain_int(b)?),
            (Op::Le, [a, b]) => Some(self.plain_int(a)? <= self.plain_int(b)?),
            _ => None,
        }
    }
}
