//! Range analysis: the least and greatest value of a node, which removes the checks that cannot fail.

use super::{Binary, Unary};

pub type Range = (i64, i64);

pub const ANY: Range = (i64::MIN, i64::MAX);

pub fn of_bits(bits: u32) -> Range {
    if bits >= 64 { ANY } else { (0, ((1u64 << bits) - 1) as i64) }
}

/// All the bits up to the highest of a number that is not negative.
pub fn smeared(number: i64) -> i64 {
    of_bits(64 - number.leading_zeros()).1
}

/// The range of `+`, `-`, `*` or `<<`, if it cannot wrap.
pub fn exact(op: Binary, a: Range, b: Range) -> Option<Range> {
    let corner = |x: i64, y: i64| match op {
        Binary::Add => x.checked_add(y),
        Binary::Sub => x.checked_sub(y),
        Binary::Shl => (0..63).contains(&y).then(|| x.checked_mul(1 << y))?,
        _ => x.checked_mul(y),
    };
    let corners = [corner(a.0, b.0)?, corner(a.0, b.1)?, corner(a.1, b.0)?, corner(a.1, b.1)?];
    Some((corners.into_iter().min()?, corners.into_iter().max()?))
}

pub fn unary(op: Unary, a: Range) -> Range {
    let width = if a.0 >= 0 { 64 - i64::from(a.1.leading_zeros()) } else { 64 };
    match op {
        Unary::Ones => (0, width),
        Unary::TrailingZeros if a.0 > 0 => (0, width - 1),
        _ => (0, 64),
    }
}

pub fn binary(op: Binary, a: Range, b: Range) -> Range {
    let truth = |surely: bool, never: bool| (i64::from(surely), i64::from(!never));
    let (unsigned, is_shift) = (a.0 >= 0 && b.0 >= 0, b.0 >= 0 && b.1 < 64);
    match op {
        Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl => exact(op, a, b).unwrap_or(ANY),
        Binary::Quotient if unsigned => (a.0 / b.1.max(1), a.1 / b.0.max(1)),
        Binary::And if unsigned => (0, a.1.min(b.1)),
        Binary::And if a.0 >= 0 || b.0 >= 0 => (0, if a.0 >= 0 { a.1 } else { b.1 }),
        Binary::Or if unsigned => (a.0.max(b.0), smeared(a.1 | b.1)),
        Binary::Xor if unsigned => (0, smeared(a.1 | b.1)),
        Binary::Shr | Binary::Sar if a.0 >= 0 && is_shift => (a.0 >> b.1, a.1 >> b.0),
        Binary::Shr | Binary::Sar if a.0 >= 0 => (0, a.1),
        Binary::Shr if is_shift && b.0 > 0 => of_bits(64 - b.0 as u32),
        Binary::Sar if is_shift && b.0 == b.1 => (a.0 >> b.0, a.1 >> b.0),
        Binary::Min => (a.0.min(b.0), a.1.min(b.1)),
        Binary::Max => (a.0.max(b.0), a.1.max(b.1)),
        Binary::Eq => truth(false, a.1 < b.0 || b.1 < a.0),
        Binary::Ne => truth(a.1 < b.0 || b.1 < a.0, false),
        Binary::Lt => truth(a.1 < b.0, a.0 >= b.1),
        Binary::Le => truth(a.1 <= b.0, a.0 > b.1),
        Binary::Below => truth(unsigned && a.1 < b.0, unsigned && a.0 >= b.1),
        Binary::NotBelow => truth(unsigned && a.0 >= b.1, unsigned && a.1 < b.0),
        _ => ANY,
    }
}
