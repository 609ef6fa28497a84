//! A state as the members of a set, and the rest of it as one number.

use crate::lang::Evaluated;
use crate::limits::Budget;
use crate::model::{Field, Layout};

/// The members of one state that are looked at. Leaving some out only weakens the bound.
pub const MAX_MEMBERS: usize = 64;
const MAX_ENTRIES: usize = 1 << 27;

#[derive(Clone)]
pub struct Split {
    set: Vec<Field>,
    rest: Vec<Field>,
    pub(super) rest_bits: u32,
    /// How many members there could be.
    pub(super) places: usize,
}

pub fn choose(all: usize, some: usize) -> usize {
    (0..some).fold(1, |ways: usize, taken| ways.saturating_mul(all.saturating_sub(taken)) / (taken + 1))
}

impl Split {
    pub fn new(layout: &Layout, variable: usize) -> Split {
        let (set, rest) = (layout.variables[variable].fields.clone(), layout.fields_but(variable));
        let bits = |fields: &[Field]| fields.iter().map(|field| field.bits).sum::<u32>();
        Split { rest_bits: bits(&rest), places: bits(&set) as usize, set, rest }
    }

    /// The size of the table for so many members, if it is not too large.
    pub fn entries(&self, together: usize) -> Option<usize> {
        let entries = choose(self.places, together).checked_mul(1usize.checked_shl(self.rest_bits)?)?;
        (entries <= MAX_ENTRIES).then_some(entries)
    }

    /// The most members that any of these states has.
    pub fn members(&self, states: &[u64], words: usize) -> usize {
        states.chunks(words).map(|state| self.read(state, &mut [0; MAX_MEMBERS]).0.len()).max().unwrap_or(0)
    }

    /// Visits the members of a state in order, and gives the rest of it.
    #[inline(always)]
    pub(super) fn visit(&self, state: &[u64], mut visit: impl FnMut(usize)) -> usize {
        for (word, field) in self.set.iter().enumerate() {
            let mut bits = field.read(state);
            while bits != 0 {
                visit(64 * word + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
        }
        self.rest.iter().fold(0, |rest, field| rest << field.bits | field.read(state) as usize)
    }

    #[inline(always)]
    pub(super) fn read<'m>(&self, state: &[u64], members: &'m mut [usize; MAX_MEMBERS]) -> (&'m [usize], usize) {
        let mut count = 0;
        let rest = self.visit(state, |member| {
            if count < MAX_MEMBERS {
                (members[count], count) = (member, count + 1);
            }
        });
        (&members[..count], rest)
    }

    /// The subsets that each lookup of these states visits, at most.
    pub fn subsets(&self, states: &[u64], words: usize, together: usize) -> usize {
        choose(self.members(states, words), together)
    }

    /// Each state with each choice of `together` of its members.
    pub(super) fn thinned(
        &self,
        states: &[u64],
        words: usize,
        together: usize,
        budget: &Budget,
    ) -> Evaluated<Vec<u64>> {
        let (mut members, mut thinned) = ([0; MAX_MEMBERS], Vec::new());
        for state in states.chunks(words) {
            let mut bare = state.to_vec();
            self.set.iter().for_each(|field| field.write(&mut bare, 0));
            self.filled(&bare, self.read(state, &mut members).0, together, &mut thinned);
            budget.poll()?;
        }
        Ok(thinned)
    }

    /// Appends the state with each choice of `together` of these members added.
    fn filled(&self, state: &[u64], members: &[usize], together: usize, out: &mut Vec<u64>) {
        if together == 0 {
            return out.extend_from_slice(state);
        }
        for (at, member) in members.iter().enumerate() {
            let (field, mut fuller) = (self.set[member / 64], state.to_vec());
            field.write(&mut fuller, field.read(state) | 1 << (member % 64));
            self.filled(&fuller, &members[..at], together - 1, out);
        }
    }
}
