//! Checked arithmetic. A check that the ranges rule out is never made.

use super::symbolic::Sym;
use super::{Lowered, Lowerer};
use crate::check::code::Op;
use crate::compile::ir::{Binary, V};

impl Lowerer<'_> {
    /// `None` if there is no rule for this operation on ints.
    pub fn on_ints(&mut self, op: Op, operands: &[Sym]) -> Lowered<Option<Sym>> {
        let numbers = operands.iter().map(|operand| self.int(operand)).collect::<Lowered<Vec<V>>>()?;
        let result = match (op, &numbers[..]) {
            (Op::Add, &[a, b]) => self.checked(Binary::Add, a, b)?,
            (Op::Sub, &[a, b]) => self.checked(Binary::Sub, a, b)?,
            (Op::Mul, &[a, b]) => self.checked(Binary::Mul, a, b)?,
            (Op::Neg, &[a]) => self.checked(Binary::Sub, V::ZERO, a)?,
            (Op::Abs, &[a]) => self.magnitude(a)?,
            (Op::Sign, &[a]) => {
                let capped = self.ir.min(a, 1);
                self.ir.max(capped, -1)
            }
            (Op::Div, &[a, b]) => self.divided(a, b)?.0,
            (Op::Rem, &[a, b]) => self.divided(a, b)?.1,
            (Op::And, &[a, b]) => self.ir.and(a, b),
            (Op::Or, &[a, b]) => self.ir.or(a, b),
            (Op::Xor, &[a, b]) => self.ir.xor(a, b),
            (Op::Shl, &[a, b]) => self.ensure_between(b, 0, 63).and_then(|()| self.checked(Binary::Shl, a, b))?,
            (Op::Shr, &[a, b]) => self.ensure_between(b, 0, 63).map(|()| self.ir.binary(Binary::Sar, a, b))?,
            (Op::Min, all) => self.ir.joined(Binary::Min, all, V::ZERO),
            (Op::Max, all) => self.ir.joined(Binary::Max, all, V::ZERO),
            _ => return Ok(None),
        };
        Ok(Some(self.int_sym(result)))
    }

    pub fn checked(&mut self, op: Binary, a: V, b: V) -> Lowered<V> {
        let result = self.ir.binary(op, a, b);
        if !self.ir.may_wrap(op, a, b) {
            return Ok(result);
        }
        let fits = match op {
            Binary::Mul => {
                let (high, sign) = (self.ir.binary(Binary::MulHigh, a, b), self.ir.apply(Binary::Sar, result, 63));
                self.ir.eq(high, sign)
            }
            Binary::Shl => {
                let back = self.ir.binary(Binary::Sar, result, b);
                self.ir.eq(back, a)
            }
            _ => {
                // It overflowed if the result's sign differs from `a`'s when the operands' signs say that it cannot.
                let (turned, mixed) = (self.ir.xor(a, result), self.ir.xor(a, b));
                let wrong = if op == Binary::Add { self.ir.without(turned, mixed) } else { self.ir.and(turned, mixed) };
                self.ir.le(0, wrong)
            }
        };
        self.ensure(fits).map(|()| result)
    }

    pub fn magnitude(&mut self, a: V) -> Lowered<V> {
        let negated = self.checked(Binary::Sub, V::ZERO, a)?;
        let larger = self.ir.max(a, negated);
        Ok(self.ir.bounded(larger, (0, self.ir.range(larger).1.max(0))))
    }

    /// The Euclidean quotient and remainder. A divisor that is not positive is left to the interpreter.
    pub fn divided(&mut self, a: V, b: V) -> Lowered<(V, V)> {
        self.ensure_between(b, 1, i64::MAX)?;
        let ((low, high), divisor) = (self.ir.range(a), self.ir.constant(b));
        if let Some(by) = divisor.filter(|by| by.count_ones() == 1) {
            return Ok((self.ir.apply(Binary::Sar, a, i64::from(by.ilog2())), self.ir.and(a, by - 1)));
        }
        let quotient = match divisor {
            _ if low >= 0 => self.ir.binary(Binary::Quotient, a, b),
            Some(by) if low > -(1 << 28) && high < 1 << 28 && by < 1 << 28 => {
                let lift = (-low + by - 1) / by;
                let lifted = self.ir.add(a, lift * by);
                let quotient = self.ir.binary(Binary::Quotient, lifted, b);
                self.ir.sub(quotient, lift)
            }
            _ => {
                // Below zero, the complement of the quotient is the quotient of the complement.
                let sign = self.ir.apply(Binary::Sar, a, 63);
                let folded = self.ir.xor(a, sign);
                let quotient = self.ir.binary(Binary::Quotient, folded, b);
                self.ir.xor(quotient, sign)
            }
        };
        let product = if self.ir.is_bool(quotient) { self.ir.select(quotient, b, 0) } else { self.ir.mul(quotient, b) };
        let remainder = self.ir.sub(a, product);
        Ok((quotient, self.ir.bounded(remainder, (0, self.ir.range(b).1.max(1) - 1))))
    }
}
