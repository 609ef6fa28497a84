//! Numbers that are each a sum of one term for every variable, such as a table's index or a mirrored state.
//!
//! The variables that share a byte are looked up together, and eight sums are added at once.

use super::{Bits, Code, Var, Variable};
use crate::model::Field;
use crate::model::domain::low_mask;

pub const LANES: usize = 8;
pub type Lanes = [u32; LANES];
const CHUNK_BITS: u32 = 8;

pub struct Additive {
    words: usize,
    /// Each with the lanes for every value of its bits.
    chunks: Vec<(Bits, Vec<Lanes>)>,
}

#[inline(always)]
fn plus(mut sums: Lanes, terms: &Lanes) -> Lanes {
    for lane in 0..LANES {
        sums[lane] = sums[lane].wrapping_add(terms[lane]);
    }
    sums
}

impl Additive {
    /// `term` is asked only of valid codes.
    pub fn new(variables: &[Variable], words: usize, term: impl Fn(Var, Code) -> Lanes) -> Additive {
        let mut chunks: Vec<(Bits, Vec<Lanes>)> = Vec::new();
        for (var, variable) in variables.iter().enumerate() {
            let (Bits { low, high }, valid) = (variable.bits, variable.valid());
            let own = |code: usize| if valid.contains(code) { term(var, code as Code) } else { [0; LANES] };
            let terms: Vec<Lanes> = (0..1 << (low.bits + high.bits)).map(own).collect();
            match chunks.last_mut() {
                _ if terms.iter().all(|lanes| *lanes == [0; LANES]) => {}
                Some((Bits { low: last, high: Field { bits: 0, .. } }, sums))
                    if (last.word, last.shift + last.bits, high.bits) == (low.word, low.shift, 0)
                        && last.bits + low.bits <= CHUNK_BITS =>
                {
                    *sums = terms.iter().flat_map(|term| sums.iter().map(|sum| plus(*sum, term))).collect();
                    last.bits += low.bits;
                }
                _ => chunks.push((variable.bits, terms)),
            }
        }
        Additive { words, chunks }
    }

    /// Replaces `out` with the sums of each state.
    #[inline(always)]
    pub fn sums(&self, states: &[u64], out: &mut Vec<Lanes>) {
        out.clear();
        out.resize(states.len() / self.words, [0; LANES]);
        let mut rest = &self.chunks[..];
        // Four chunks at a time spare three of every four loads and stores of the sums.
        while let Some((group, later)) =
            rest.split_first_chunk::<4>().filter(|(group, _)| group.iter().all(|own| own.0.high.bits == 0))
        {
            let fields = group.each_ref().map(|(bits, terms)| (bits.low, low_mask(bits.low.bits), &terms[..]));
            for (state, sums) in states.chunks_exact(self.words).zip(&mut *out) {
                let mut own = *sums;
                for (field, mask, terms) in fields {
                    own = plus(own, &terms[(state[field.word] >> field.shift & mask) as usize]);
                }
                *sums = own;
            }
            rest = later;
        }
        for (bits, terms) in rest {
            for (state, sums) in states.chunks_exact(self.words).zip(&mut *out) {
                *sums = plus(*sums, &terms[usize::from(bits.read(state))]);
            }
        }
    }
}
