//! `keeps any N`: the cost of the puzzle with only a few members of a set left, for every such few.

use super::survey::Survey;
use crate::compile::{Field, Layout};
use crate::eval::Evaluated;
use crate::limits::Budget;
use crate::space::{DEAD, Space};

/// The most members that are taken together.
pub const MAX_TOGETHER: usize = 4;
/// The members of one state that are looked at. Leaving some out only weakens the bound.
const MAX_MEMBERS: usize = 64;
const MAX_ENTRIES: usize = 1 << 27;
const MAX_STATES: usize = 1 << 25;
/// The entry of a dead state. One that was never reached has 0.
const NO_WAY: u16 = u16::MAX;

/// A state as the members of a set, and the rest of it as one number.
#[derive(Clone)]
pub struct Split {
    set: Vec<Field>,
    rest: Vec<Field>,
    rest_bits: u32,
    /// How many members there could be.
    places: usize,
}

pub struct Subsets {
    split: Split,
    together: usize,
    /// `offsets[k][m]` is what member `m` adds to an index as the `k`th least: subsets are numbered with no gaps.
    offsets: Vec<Vec<usize>>,
    entries: Vec<u16>,
}

fn choose(all: usize, some: usize) -> usize {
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

    #[inline]
    fn read<'m>(&self, state: &[u64], members: &'m mut [usize; MAX_MEMBERS]) -> (&'m [usize], usize) {
        let mut count = 0;
        for (word, field) in self.set.iter().enumerate() {
            let mut bits = field.read(state);
            while bits != 0 && count < MAX_MEMBERS {
                members[count] = 64 * word + bits.trailing_zeros() as usize;
                (count, bits) = (count + 1, bits & (bits - 1));
            }
        }
        (&members[..count], self.rest.iter().fold(0, |rest, field| rest << field.bits | field.read(state) as usize))
    }

    /// Appends the state with each choice of `together` of its members.
    fn thinned(&self, state: &[u64], members: &[usize], together: usize, out: &mut Vec<u64>) {
        if together == 0 {
            return out.extend_from_slice(state);
        }
        for (at, member) in members.iter().enumerate() {
            let (field, mut fuller) = (self.set[member / 64], state.to_vec());
            field.write(&mut fuller, field.read(state) | 1 << (member % 64));
            self.thinned(&fuller, &members[..at], together - 1, out);
        }
    }
}

impl Subsets {
    /// `None` if the table would be too large.
    pub fn new(
        split: &Split,
        together: usize,
        space: &dyn Space,
        starts: &[u64],
        budget: &Budget,
    ) -> Evaluated<Option<Subsets>> {
        let Some(length) = split.entries(together) else { return Ok(None) };
        let (words, mut members, mut thinned) = (space.words(), [0; MAX_MEMBERS], Vec::new());
        for start in starts.chunks(words) {
            let mut bare = start.to_vec();
            split.set.iter().for_each(|field| field.write(&mut bare, 0));
            split.thinned(&bare, split.read(start, &mut members).0, together, &mut thinned);
            budget.poll()?;
        }
        let Some(survey) = Survey::new(space, &thinned, MAX_STATES, budget)? else { return Ok(None) };
        budget.room_for(2 * length)?;
        let offsets = |rank| (0..split.places).map(|member| choose(member, rank) << split.rest_bits).collect();
        let (offsets, mut entries): (Vec<Vec<usize>>, _) = ((1..=together).map(offsets).collect(), vec![0; length]);
        for (state, &cost) in survey.states.states().chunks(words).zip(&survey.costs) {
            let (members, rest) = split.read(state, &mut members);
            if members.len() == together {
                let index = members.iter().zip(&offsets).map(|(&member, offsets)| offsets[member]).sum::<usize>();
                entries[index + rest] = if cost == DEAD { NO_WAY } else { cost.min(i64::from(NO_WAY - 1)) as u16 };
            }
        }
        Ok(Some(Subsets { split: split.clone(), together, offsets, entries }))
    }

    pub fn raise(&self, states: &[u64], words: usize, bounds: &mut [i64]) {
        let mut members = [0; MAX_MEMBERS];
        for (state, bound) in states.chunks_exact(words).zip(bounds) {
            let (members, rest) = self.split.read(state, &mut members);
            let greatest = match self.together {
                1 => self.single(members, rest),
                2 => self.pair(members, rest),
                3 => self.over(2, members, rest, Self::pair),
                _ => self.over(3, members, rest, |this, members, index| this.over(2, members, index, Self::pair)),
            };
            *bound = (*bound).max(if greatest == NO_WAY { DEAD } else { greatest.into() });
        }
    }

    #[inline(always)]
    fn single(&self, members: &[usize], index: usize) -> u16 {
        members.iter().fold(0, |most, &member| most.max(self.entries[index + (member << self.split.rest_bits)]))
    }

    #[inline(always)]
    fn pair(&self, members: &[usize], index: usize) -> u16 {
        self.over(1, members, index, Self::single)
    }

    /// The greatest entry with each member in turn as the one of this rank, and `lesser` choosing from those below it.
    #[inline(always)]
    fn over(
        &self,
        rank: usize,
        members: &[usize],
        index: usize,
        lesser: impl Fn(&Self, &[usize], usize) -> u16,
    ) -> u16 {
        let offsets = &self.offsets[rank];
        (rank..members.len()).fold(0, |most, at| most.max(lesser(self, &members[..at], index + offsets[members[at]])))
    }
}
