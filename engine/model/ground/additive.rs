//! Numbers that are each a sum of one term for every variable, such as a table's index or a mirrored state.
//!
//! The variables that share a byte are looked up together, and eight sums are added at once.

use super::{Bits, Code, Var, Variable};
use crate::model::Field;

pub const LANES: usize = 8;
pub type Lanes = [u32; LANES];
const CHUNK_BITS: u32 = 8;

/// The states whose sums are made together, in registers.
const TOGETHER: usize = 4;

pub struct Additive {
    words: usize,
    /// Each with the lanes for every value of its bits: those of a byte at most, and the others.
    narrow: Vec<(Field, Box<[Lanes; 1 << CHUNK_BITS]>)>,
    wide: Vec<(Bits, Vec<Lanes>)>,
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
        let (mut narrow, mut wide) = (Vec::<(Field, Vec<Lanes>)>::new(), Vec::new());
        for (var, variable) in variables.iter().enumerate() {
            let (Bits { low, high }, valid) = (variable.bits, variable.valid());
            let own = |code: usize| if valid.contains(code) { term(var, code as Code) } else { [0; LANES] };
            let terms: Vec<Lanes> = (0..1 << (low.bits + high.bits)).map(own).collect();
            match narrow.last_mut() {
                _ if terms.iter().all(|lanes| *lanes == [0; LANES]) => {}
                _ if high.bits > 0 || low.bits > CHUNK_BITS => wide.push((variable.bits, terms)),
                Some((last, sums))
                    if (last.word, last.shift + last.bits) == (low.word, low.shift)
                        && last.bits + low.bits <= CHUNK_BITS =>
                {
                    *sums = terms.iter().flat_map(|term| sums.iter().map(|sum| plus(*sum, term))).collect();
                    last.bits += low.bits;
                }
                _ => narrow.push((low, terms)),
            }
        }
        let padded = |(field, terms): (Field, Vec<Lanes>)| {
            (field, Box::new(std::array::from_fn(|byte| terms[byte % terms.len()])))
        };
        Additive { words, narrow: narrow.into_iter().map(padded).collect(), wide }
    }

    pub fn lookups(&self) -> usize {
        self.narrow.len() + self.wide.len()
    }

    /// Replaces `out` with the sums of each state.
    #[inline(always)]
    pub fn sums(&self, states: &[u64], out: &mut Vec<Lanes>) {
        out.clear();
        let mut groups = states.chunks_exact(TOGETHER * self.words);
        for group in &mut groups {
            out.extend_from_slice(&match self.words {
                1 => self.narrow_sums::<TOGETHER>(group, 1),
                words => self.narrow_sums::<TOGETHER>(group, words),
            });
        }
        for state in groups.remainder().chunks_exact(self.words) {
            out.extend_from_slice(&self.narrow_sums::<1>(state, self.words));
        }
        for (bits, terms) in &self.wide {
            for (state, sums) in states.chunks_exact(self.words).zip(&mut *out) {
                *sums = plus(*sums, &terms[usize::from(bits.read(state))]);
            }
        }
    }

    #[inline(always)]
    fn narrow_sums<const N: usize>(&self, states: &[u64], words: usize) -> [Lanes; N] {
        let (mut sums, mut word, mut current) = ([[0; LANES]; N], usize::MAX, [0; N]);
        for (field, terms) in &self.narrow {
            if field.word != word {
                word = field.word;
                (0..N).for_each(|at| current[at] = states[at * words + word]);
            }
            let mask = (1u64 << field.bits) - 1;
            for at in 0..N {
                sums[at] = plus(sums[at], &terms[usize::from((current[at] >> field.shift & mask) as u8)]);
            }
        }
        sums
    }
}
