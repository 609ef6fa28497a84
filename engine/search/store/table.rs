//! Open addressing with linear probing, for states of `W` words that lie in the slots themselves.

use super::{AHEAD, Pages, after, hash, home, prefetch, room_to_grow};
use crate::limits::{Budget, Limit};

pub struct OpenAddressed<const W: usize> {
    slots: Pages,
    used: usize,
    /// A slot of zeros is free, so that state is kept apart.
    has_zero: bool,
    homes: Vec<usize>,
}

impl<const W: usize> OpenAddressed<W> {
    pub fn new() -> OpenAddressed<W> {
        OpenAddressed { slots: Pages::small(W << 8), used: 0, has_zero: false, homes: Vec::new() }
    }

    pub fn bytes(&self) -> usize {
        self.slots.len() * 8
    }

    pub fn used(&self) -> usize {
        self.used
    }

    pub fn states(&self) -> impl Iterator<Item = [u64; W]> {
        self.slots.as_chunks().0.iter().copied().filter(|slot| *slot != [0; W]).chain(self.has_zero.then_some([0; W]))
    }

    /// The position of the first of these states that it has.
    pub fn first_known(&self, states: &[u64]) -> Option<usize> {
        let (slots, states) = (self.slots.as_chunks::<W>().0, states.as_chunks::<W>().0);
        let home_of = |state: &[u64; W]| home(hash(state), slots.len());
        states.iter().take(AHEAD).for_each(|state| prefetch(slots, home_of(state)));
        states.iter().enumerate().position(|(at, state)| {
            states.get(at + AHEAD).into_iter().for_each(|later| prefetch(slots, home_of(later)));
            let mut slot = home_of(state);
            while slots[slot] != [0; W] && slots[slot] != *state {
                slot = after(slot, slots.len());
            }
            if *state == [0; W] { self.has_zero } else { slots[slot] == *state }
        })
    }

    /// Adds the candidates, and appends to `fresh` those that were new.
    pub fn insert(&mut self, candidates: &[u64], fresh: &mut Vec<u64>, budget: &Budget) -> Result<(), Limit> {
        let candidates = candidates.as_chunks::<W>().0;
        self.reserve(candidates.len(), budget)?;
        let (slots, before) = (self.slots.as_chunks_mut::<W>().0, fresh.len());
        let is_large = slots.len() * W > 1 << 15;
        // The homes are worked out once, and run on past the end so that looking ahead needs no test.
        self.homes.clear();
        self.homes.extend(candidates.iter().map(|state| home(hash(state), slots.len())));
        self.homes.extend([0; AHEAD]);
        let ahead = &self.homes[if is_large { AHEAD } else { 0 }..];
        self.homes[..AHEAD].iter().for_each(|&home| prefetch(slots, home));
        fresh.resize(before + candidates.len() * W, 0);
        let (out, mut count, mut scrap) = (fresh[before..].as_chunks_mut::<W>().0, 0, [0; W]);
        for ((state, &home), &later) in candidates.iter().zip(&self.homes).zip(ahead) {
            prefetch(slots, later);
            out[count] = *state;
            if *state == [0; W] {
                count += usize::from(!std::mem::replace(&mut self.has_zero, true));
                continue;
            }
            let mut slot = home;
            let is_free = loop {
                let found = &slots[slot];
                let (all, differs) =
                    found.iter().zip(state).fold((0, 0), |(all, differs), (a, b)| (all | a, differs | (a ^ b)));
                if all.min(differs) == 0 {
                    break all == 0;
                }
                slot = after(slot, slots.len());
            };
            // Whether the state is new cannot be predicted, so there is no branch on it. A known one dirties no line.
            *std::hint::select_unpredictable(is_free, &mut slots[slot], &mut scrap) = *state;
            count += usize::from(is_free);
        }
        fresh.truncate(before + count * W);
        self.used += count;
        Ok(())
    }

    pub fn reserve(&mut self, more: usize, budget: &Budget) -> Result<(), Limit> {
        let (capacity, wanted) = (self.slots.len() / W, self.used + more);
        // Small tables are kept sparse for speed, and large ones are let fill for memory.
        let sixteenths = match self.bytes() {
            ..0x4_0000 => 4,
            0x4_0000..0x1000_0000 => 8,
            _ => 12,
        };
        if wanted * 16 <= capacity * sixteenths {
            return Ok(());
        }
        let larger = (capacity * if self.bytes() < 0x40_0000 { 4 } else { 2 })
            .max((wanted * 2).next_power_of_two().min(more.next_power_of_two() * 4));
        let (words, _claim) = match room_to_grow(&self.slots, larger * W, budget) {
            Err(Limit::Memory) if wanted * 8 <= capacity * 7 => return Ok(()),
            room => room?,
        };
        let old = std::mem::replace(&mut self.slots, Pages::reserved(words / W * W)?);
        let (slots, mut gathered) = (self.slots.as_chunks_mut::<W>().0, [[0; W]; 256]);
        old.drain(|words| {
            for stretch in words.as_chunks::<W>().0.chunks(256) {
                let mut count = 0;
                for state in stretch {
                    gathered[count & 255] = *state;
                    count += usize::from(*state != [0; W]);
                }
                for state in &gathered[..count] {
                    let mut slot = home(hash(state), slots.len());
                    while slots[slot] != [0; W] {
                        slot = after(slot, slots.len());
                    }
                    slots[slot] = *state;
                }
            }
            budget.poll_clock()
        })?;
        self.reserve(more, budget)
    }
}
