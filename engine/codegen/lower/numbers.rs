//! Checked arithmetic. A check that the ranges rule out is never made.

use super::lists::guarded_list;
use super::symbolic::Sym;
use super::{Lowered, Lowerer};
use crate::codegen::ir::{Binary, V};
use crate::lang::check::code::Op;
use crate::model::domain::bits_for;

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
            (Op::Digits, &[number]) => return self.digits(number, 1).map(Some),
            (Op::Digits, &[number, width]) if let Some(width @ ..=18) = self.ir.constant(width) => {
                return self.digits(number, width).map(Some);
            }
            (Op::Pow, &[base, exponent]) if self.ir.constant(base).is_none() || self.bounds(exponent).1 > 64 => {
                self.power(base, exponent)?
            }
            (Op::Sqrt, &[number]) => self.root(number)?,
            (Op::Gcd, &[a, b]) => self.gcd(a, b)?,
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

    /// The number, known from here on not to be negative.
    fn natural(&mut self, number: V, most: i64) -> Lowered<V> {
        self.ensure_between(number, 0, most)?;
        Ok(self.ir.bounded(number, (0, self.bounds(number).1.clamp(0, most))))
    }

    fn digits(&mut self, number: V, width: i64) -> Lowered {
        let number = self.natural(number, i64::MAX)?;
        let count = i64::from(self.ir.range(number).1.max(1).ilog10() + 1).max(width);
        let (mut rest, ten, mut digits) = (number, self.ir.int(10), Vec::new());
        for place in 0..count {
            let is_written = if place < width.max(1) { V::ONE } else { self.ir.ne(rest, 0) };
            let (higher, digit) = self.divided(rest, ten)?;
            digits.push((is_written, self.int_sym(digit)));
            rest = higher;
        }
        Ok(guarded_list(digits.into_iter().rev().collect()))
    }

    /// The number that a list of digits spells.
    pub fn spelled(&mut self, digits: &Sym) -> Lowered {
        let (mut number, ten) = (V::ZERO, self.ir.int(10));
        for (is_there, digit) in self.guarded_items(digits)? {
            let longer = self.under(is_there, |this| {
                let digit = this.int(&digit).and_then(|digit| this.natural(digit, 9))?;
                this.checked(Binary::Mul, number, ten).and_then(|shifted| this.checked(Binary::Add, shifted, digit))
            })?;
            number = self.ir.select(is_there, longer.unwrap_or(number), number);
        }
        Ok(self.int_sym(number))
    }

    /// By squaring. A square that overflows is an error only if the exponent has a higher bit to use it.
    fn power(&mut self, mut base: V, exponent: V) -> Lowered<V> {
        let (exponent, mut result) = (self.natural(exponent, 63)?, V::ONE);
        for bit in 0..bits_for(self.ir.range(exponent).1 as u64) {
            let (is_set, has_more) = (self.ir.extract(exponent, bit, 1), self.ir.le(2 << bit, exponent));
            let factor = self.ir.select(is_set, base, 1);
            result = self.checked(Binary::Mul, result, factor)?;
            base = self.under(has_more, |this| this.checked(Binary::Mul, base, base))?.unwrap_or(base);
        }
        Ok(result)
    }

    fn root(&mut self, number: V) -> Lowered<V> {
        let (number, mut root) = (self.natural(number, (1 << 62) - 1)?, V::ZERO);
        for bit in (0..bits_for(self.ir.range(number).1 as u64).div_ceil(2)).rev() {
            let larger = self.ir.add(root, 1 << bit);
            let square = self.ir.mul(larger, larger);
            let fits = self.ir.le(square, number);
            root = self.ir.select(fits, larger, root);
        }
        Ok(root)
    }

    fn gcd(&mut self, a: V, b: V) -> Lowered<V> {
        let (a, b) = (self.magnitude(a)?, self.magnitude(b)?);
        let (most, slots) =
            (self.ir.range(a).1.max(self.ir.range(b).1), [a, b].map(|each| self.push_slot(Sym::Int(each))));
        self.looped(&slots, None, &mut |this, _| {
            let (a, b) = (this.int(&this.slots[slots[0]].clone())?, this.int(&this.slots[slots[1]].clone())?);
            let goes_on = this.ir.lt(0, b);
            this.while_true(goes_on)?;
            (this.slots[slots[0]], this.slots[slots[1]]) = (Sym::Int(b), Sym::Int(this.divided(a, b)?.1));
            Ok(V::ZERO)
        })?;
        let divisor = self.slots.split_off(slots[0]).swap_remove(0);
        self.int(&divisor).map(|divisor| self.ir.bounded(divisor, (0, most)))
    }

    /// The Euclidean quotient and remainder.
    pub fn divided(&mut self, a: V, b: V) -> Lowered<(V, V)> {
        if self.bounds(b).0 >= 0 {
            return self.divided_by_positive(a, b);
        }
        let (is_negative, size) = (self.ir.lt(b, 0), self.magnitude(b)?);
        let (quotient, remainder) = self.divided_by_positive(a, size)?;
        let opposite = self.under(is_negative, |this| this.checked(Binary::Sub, V::ZERO, quotient))?;
        Ok((self.ir.select(is_negative, opposite.unwrap_or(quotient), quotient), remainder))
    }

    fn divided_by_positive(&mut self, a: V, b: V) -> Lowered<(V, V)> {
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
