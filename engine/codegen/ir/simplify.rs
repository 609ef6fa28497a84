//! Algebraic rules. Constants move right and outward, so that neighbouring cells share the work of their index.

use super::range::{exact, smeared};
use super::{Binary, Builder, Node, V};

impl Builder {
    /// `v` as a base and a constant, where the sum cannot wrap.
    fn exact_offset(&self, v: V) -> (V, i64) {
        let (base, by) = self.offset(v);
        if exact(Binary::Add, self.range(base), (by, by)).is_some() { (base, by) } else { (v, 0) }
    }

    pub(super) fn simplified(&mut self, op: Binary, a: V, b: V) -> Option<V> {
        use Binary::*;
        let commutes = matches!(op, Add | Mul | And | Or | Xor | Min | Max | Eq | Ne);
        if commutes && self.constant(a).is_some() {
            return Some(self.binary(op, b, a));
        }
        let ((x, p), (y, q), constant) = (self.offset(a), self.offset(b), self.constant(b));
        let (range_a, range_b) = (self.range(a), self.range(b));
        Some(match (op, constant) {
            (Add | Sub | Or | Xor | Shl | Shr | Sar, Some(0)) | (Mul | Quotient, Some(1)) | (And, Some(-1)) => a,
            (Or, Some(-1)) => b,
            (Or, Some(1)) if self.is_bool(a) => b,
            (Mul, Some(0)) => b,
            (And | Or | Min | Max, _) if a == b => a,
            (Sub | Xor | Ne | Lt | Below, _) if a == b => V::ZERO,
            (Eq | Le | NotBelow, _) if a == b => V::ONE,
            (Min, _) if range_a.1 <= range_b.0 => a,
            (Min, _) if range_b.1 <= range_a.0 => b,
            (Max, _) if range_a.0 >= range_b.1 => a,
            (Max, _) if range_b.0 >= range_a.1 => b,
            (Add, Some(_)) if p != 0 => self.add(x, p.wrapping_add(q)),
            (Sub, Some(by)) => self.add(a, by.wrapping_neg()),
            (Add | Sub, None) if q != 0 || p != 0 && x != V::ZERO => {
                let bases = self.binary(op, x, y);
                self.add(bases, op.fold(p, q))
            }
            (Mul | Shl, Some(by)) if p != 0 => {
                let scaled = self.binary(op, x, b);
                self.add(scaled, op.fold(p, by))
            }
            (Mul, Some(-1)) => self.sub(0, a),
            (Mul, Some(by)) if by > 0 && by.count_ones() == 1 => self.shl(a, i64::from(by.ilog2())),
            (Quotient, Some(by)) if by > 0 => return self.quotient_by(a, by),
            (And, Some(mask)) if range_a.0 >= 0 && smeared(range_a.1) & !mask == 0 => a,
            (And | Or | Xor, Some(outer)) if let Some((inner, first)) = self.with_constant(a, op) => {
                self.apply(op, inner, op.fold(first, outer))
            }
            (Shl | Shr, Some(outer @ 0..64)) if let Some((inner, first @ 0..64)) = self.with_constant(a, op) => {
                match first + outer {
                    total @ ..64 => self.apply(op, inner, total),
                    _ => V::ZERO,
                }
            }
            (Eq | Ne, Some(truth @ (0 | 1))) if self.is_bool(a) => {
                if (truth == 1) == (op == Eq) {
                    a
                } else {
                    self.not(a)
                }
            }
            (Eq | Ne, _) if p != 0 => {
                let moved = self.add(b, p.wrapping_neg());
                self.binary(op, x, moved)
            }
            (Lt | Le, _) => {
                let ((x, p), (y, q)) = (self.exact_offset(a), self.exact_offset(b));
                match () {
                    _ if x == y => self.int(op.fold(p, q)),
                    _ if p != 0 && p == q => self.binary(op, x, y),
                    _ if p != 0 && y == V::ZERO => self.apply(op, x, q.checked_sub(p)?),
                    _ if q != 0 && x == V::ZERO => self.apply(op, p.checked_sub(q)?, y),
                    _ => return None,
                }
            }
            (And | Or, None)
                if self.joins_tests
                    && let Some(test) = self.joined_tests(a, b, op == Or) =>
            {
                test
            }
            (Add | Mul | And | Or | Xor | Min | Max, None) if a > b => self.binary(op, b, a),
            _ => return None,
        })
    }

    /// The operands of `v`, if it is `op` with a constant on the right.
    pub(super) fn with_constant(&self, v: V, op: Binary) -> Option<(V, i64)> {
        match self.node(v) {
            Node::Binary(own, a, b) if own == op => Some((a, self.constant(b)?)),
            _ => None,
        }
    }

    /// Division as a shift, or as a product and a shift where the dividend is small.
    fn quotient_by(&mut self, a: V, by: i64) -> Option<V> {
        let (low, high) = self.range(a);
        if by.count_ones() == 1 {
            return Some(self.shr(a, i64::from(by.ilog2())));
        } else if low < 0 || high >= 1 << 30 || by >= 1 << 30 {
            return None;
        } else if high < 2 * by {
            return Some(self.le(by, a));
        }
        // With 2^shift above high * by, rounding the factor up cannot reach the next whole number.
        let shift = i64::from((high * by).ilog2() + 1);
        let product = self.mul(a, (1 << shift) / by + 1);
        Some(self.shr(product, shift))
    }
}
