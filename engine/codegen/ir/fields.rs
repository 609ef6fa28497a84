//! Fields of bits: taking them out of words, and putting words together.

use super::{Binary, Builder, Node, V};
use crate::model::domain::low_mask;

/// A value of at most `bits` bits, that lies or is to lie `shift` bits up in a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub value: V,
    pub shift: u32,
    pub bits: u32,
}

impl Builder {
    /// The word that `v` is cut from, and where in it. Any node is at least a field of itself.
    pub fn as_field(&self, v: V) -> Part {
        let (inner, bits) = match self.with_constant(v, Binary::And) {
            Some((inner, mask)) if mask as u64 == low_mask(mask.count_ones()) => (inner, mask.count_ones()),
            _ => (v, 64),
        };
        let (value, shift) = match self.with_constant(inner, Binary::Shr) {
            Some((word, shift @ 0..64)) => (word, shift as u32),
            _ => (inner, 0),
        };
        Part { value, shift, bits: bits.min(64 - shift) }
    }

    pub fn extract(&mut self, word: V, shift: u32, bits: u32) -> V {
        let outer = self.as_field(word);
        if bits == 0 || shift >= outer.bits {
            return V::ZERO;
        }
        let shifted = self.shr(outer.value, i64::from(outer.shift + shift));
        self.and(shifted, low_mask(bits.min(outer.bits - shift)) as i64)
    }

    /// A code that is known to be at most `high`. A field of the state always is, so it stays the node that it was.
    pub fn valid_code(&mut self, code: V, high: u64) -> V {
        if matches!(self.node(self.as_field(code).value), Node::State(_)) && self.range(code).0 >= 0 {
            self.narrow(code, high.min(i64::MAX as u64) as i64);
        }
        if self.range(code).0 >= 0 { self.bounded(code, (0, high.min(i64::MAX as u64) as i64)) } else { code }
    }

    /// One word of all the parts. Those that come from one word and move equally far move together, so that a
    /// permutation of fields is a few masks and shifts, and the fields that stay cost one mask between them.
    pub fn assemble(&mut self, parts: &[Part]) -> V {
        if let &[Part { value, shift: 0, bits }] = parts
            && self.range(value).0 >= 0
            && self.range(value).1 as u64 <= low_mask(bits)
        {
            return value;
        }
        let (mut moves, mut terms) = (Vec::<(V, i64, u64)>::new(), Vec::new());
        let (mut constant, mut addend) = (0, 0i64);
        for part in parts.iter().filter(|part| part.bits > 0) {
            let (base, by) = self.offset(part.value);
            let field = self.as_field(base);
            let is_snug =
                field.bits <= part.bits || self.range(base).0 >= 0 && self.range(base).1 as u64 <= low_mask(part.bits);
            if base == V::ZERO {
                constant |= (by & low_mask(part.bits) as i64) << part.shift;
            } else if is_snug
                && (by == 0 || field.shift == part.shift && matches!(self.node(field.value), Node::State(_)))
            {
                addend = addend.wrapping_add(by << part.shift);
                let (distance, mask) = (
                    i64::from(part.shift) - i64::from(field.shift),
                    low_mask(field.bits.min(part.bits)) << field.shift,
                );
                match moves.iter_mut().find(|(word, known, _)| (*word, *known) == (field.value, distance)) {
                    Some((.., all)) => *all |= mask,
                    None => moves.push((field.value, distance, mask)),
                }
            } else {
                terms.push(self.shl(part.value, i64::from(part.shift)));
            }
        }
        for (word, distance, mask) in moves {
            // A lone field has most likely been cut out already.
            let (low, width) = (mask.trailing_zeros(), mask.count_ones());
            let is_lone = distance != 0 && mask >> low == low_mask(width);
            let (kept, distance) = if is_lone {
                (self.extract(word, low, width), distance + i64::from(low))
            } else {
                (self.and(word, mask as i64), distance)
            };
            terms.push(if distance < 0 { self.shr(kept, -distance) } else { self.shl(kept, distance) });
        }
        // The fields do not overlap, so adding them is joining them, and their constants gather into one.
        let word = self.joined(Binary::Add, &terms, V::ZERO);
        self.add(word, constant.wrapping_add(addend))
    }
}
