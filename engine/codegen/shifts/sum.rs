//! A number that depends on a cell as the sum of a term for its row, a term for its column and a constant.

use crate::codegen::ir::Binary;
use std::rc::Rc;

/// A number for each row, or for each column.
pub type Terms = Rc<[i64]>;

#[derive(Clone, PartialEq)]
pub struct Sum {
    /// By axis: rows, then columns. `None` for all zeros.
    pub terms: [Option<Terms>; 2],
    pub constant: i64,
}

/// Runs `body` with the operation as a constant, so that its loop has no test of which it is.
macro_rules! for_operation {
    ($op:expr, |$fixed:ident| $body:expr, $($name:ident)*) => {
        match $op {
            $(Binary::$name => { const $fixed: Binary = Binary::$name; $body })*
        }
    };
}

fn each(op: Binary, pairs: impl Iterator<Item = (i64, i64)>) -> Terms {
    for_operation!(op, |OP| pairs.map(|(a, b)| OP.fold(a, b)).collect(),
        Add Sub Mul MulHigh Quotient And Or Xor Shl Shr Sar Min Max Eq Ne Lt Le Below NotBelow)
}

impl Sum {
    pub fn of(constant: i64) -> Sum {
        Sum { terms: [None, None], constant }
    }

    pub fn along(axis: usize, terms: Terms) -> Sum {
        let mut sum = Sum::of(0);
        match terms.iter().all(|&term| term == terms[0]) {
            true => sum.constant = terms[0],
            false => sum.terms[axis] = Some(terms),
        }
        sum
    }

    pub fn as_constant(&self) -> Option<i64> {
        (self.terms == [None, None]).then_some(self.constant)
    }

    /// The one axis that it depends on, with its terms.
    pub fn only_axis(&self) -> Option<(usize, &Terms)> {
        match &self.terms {
            [Some(terms), None] => Some((0, terms)),
            [None, Some(terms)] => Some((1, terms)),
            _ => None,
        }
    }

    /// How many terms it has.
    pub fn size(&self) -> u64 {
        self.terms.iter().flatten().map(|terms| terms.len() as u64).sum()
    }

    /// `None` if it depends on both axes.
    pub fn map(&self, function: impl Fn(i64) -> i64) -> Option<Sum> {
        if let Some(constant) = self.as_constant() {
            return Some(Sum::of(function(constant)));
        }
        let (axis, terms) = self.only_axis()?;
        Some(Sum::along(axis, terms.iter().map(|term| function(term.wrapping_add(self.constant))).collect()))
    }

    /// The part of each axis, and the constant, as sums of their own.
    pub fn parts(&self) -> [Sum; 3] {
        let [rows, columns] = self.terms.clone();
        [Sum { terms: [rows, None], constant: 0 }, Sum { terms: [None, columns], constant: 0 }, Sum::of(self.constant)]
    }

    /// Every bit that it may have set, if it depends on one axis at most.
    pub fn bits(&self) -> Option<i64> {
        let all =
            |(_, terms): (usize, &Terms)| terms.iter().fold(0, |bits, term| bits | term.wrapping_add(self.constant));
        self.as_constant().or_else(|| self.only_axis().map(all))
    }

    /// It as a sum of a part for the rows and a part for the columns that have no bit in common, as the fields of a state
    /// do not. With each comes the bits that it may have.
    pub fn as_fields(&self) -> Option<[(Sum, i64); 2]> {
        [0, 1].into_iter().find_map(|with_constant| {
            let [rows, columns, _] = self.parts();
            let mut parts = [rows, columns];
            parts[with_constant].constant = self.constant;
            let [(rows, high), (columns, low)] =
                parts.map(|part| (part.bits().unwrap_or(-1), part)).map(|(bits, part)| (part, bits));
            (high & low == 0 && high | low >= 0).then_some([(rows, high), (columns, low)])
        })
    }

    /// `None` if the result is not a sum.
    pub fn binary(op: Binary, a: &Sum, b: &Sum) -> Option<Sum> {
        let plus = |parts: &[Option<Sum>]| {
            parts.iter().try_fold(Sum::of(0), |sum, part| Sum::binary(Binary::Add, &sum, part.as_ref()?))
        };
        match (op, a.as_constant(), b.as_constant()) {
            (_, Some(a), Some(b)) => Some(Sum::of(op.fold(a, b))),
            (Binary::Add | Binary::Sub, ..) => Some(Sum::axis_by_axis(op, a, b)),
            _ if let Some(sum) = Sum::on_one_axis(op, a, b) => Some(sum),
            (Binary::Mul | Binary::Shl, _, Some(_)) => plus(&a.parts().map(|part| Sum::binary(op, &part, b))),
            (Binary::And | Binary::Shr | Binary::Sar, _, Some(_)) => {
                plus(&a.as_fields()?.map(|(part, _)| Sum::binary(op, &part, b)))
            }
            (Binary::Or | Binary::Xor, ..) if a.bits()? & b.bits()? == 0 => Sum::binary(Binary::Add, a, b),
            _ => None,
        }
    }

    fn axis_by_axis(op: Binary, a: &Sum, b: &Sum) -> Sum {
        let mut sum = Sum::of(op.fold(a.constant, b.constant));
        for axis in 0..2 {
            let own = match (&a.terms[axis], &b.terms[axis]) {
                (terms, None) | (None, terms) if op == Binary::Add || b.terms[axis].is_none() => {
                    sum.terms[axis] = terms.clone();
                    continue;
                }
                (Some(a), Some(b)) => Sum::along(axis, each(op, a.iter().copied().zip(b.iter().copied()))),
                (_, b) => {
                    Sum::along(axis, b.iter().flat_map(|terms| terms.iter()).map(|term| term.wrapping_neg()).collect())
                }
            };
            sum.constant = sum.constant.wrapping_add(own.constant);
            sum.terms[axis] = own.terms[axis].clone();
        }
        sum
    }

    fn on_one_axis(op: Binary, a: &Sum, b: &Sum) -> Option<Sum> {
        let (p, q) = (a.constant, b.constant);
        Some(match (a.only_axis(), b.only_axis()) {
            (Some((axis, x)), Some((other, y))) if axis == other => {
                Sum::along(axis, each(op, x.iter().zip(y.iter()).map(|(x, y)| (x.wrapping_add(p), y.wrapping_add(q)))))
            }
            (Some((axis, x)), _) if b.as_constant().is_some() => {
                Sum::along(axis, each(op, x.iter().map(|x| (x.wrapping_add(p), q))))
            }
            (_, Some((axis, y))) if a.as_constant().is_some() => {
                Sum::along(axis, each(op, y.iter().map(|y| (p, y.wrapping_add(q)))))
            }
            _ => return None,
        })
    }
}
