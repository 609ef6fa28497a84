//! Numbers states from 0 as they are met.

use super::{PagedList, Pages, after, hash, home, prefetch, room_to_grow, same};
use crate::limits::{Budget, Limit};

pub struct Interner {
    words: usize,
    states: PagedList<u64>,
    count: usize,
    /// The high half of a state's hash, over its number plus one. Zero is free.
    slots: Pages,
    /// The count at which the slots are to grow.
    most: usize,
}

const NUMBER: u64 = u32::MAX as u64;

impl Interner {
    pub fn new(words: usize) -> Interner {
        Interner { words, states: PagedList::new(), count: 0, slots: Pages::small(1 << 8), most: 1 << 7 }
    }

    /// It depends only on the half of the hash that a slot keeps.
    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        home(hash & !NUMBER, self.slots.len())
    }

    pub fn len(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn state(&self, number: u32) -> &[u64] {
        &self.states[number as usize * self.words..][..self.words]
    }

    /// Every state, in the order of their numbers.
    pub fn states(&self) -> &[u64] {
        &self.states
    }

    /// Starts fetching the slots that these states will probe.
    pub fn prefetch(&self, states: &[u64]) {
        if self.slots.len() > 1 << 15 {
            states.chunks_exact(self.words).for_each(|state| prefetch(&self.slots, self.home(hash(state))));
        }
    }

    pub fn prefetch_state(&self, number: u32) {
        prefetch(&self.states, number as usize * self.words);
    }

    /// Hashes a batch, and starts fetching all that interning it will read. `likely` gets each number that it may find.
    #[inline]
    pub fn prepare(&self, states: &[u64], hashes: &mut Vec<u64>, mut likely: impl FnMut(u32)) {
        hashes.clear();
        match self.words {
            1 => hashes.extend(states.iter().map(|&state| hash(&[state]))),
            words => hashes.extend(states.chunks_exact(words).map(hash)),
        }
        let slots = &*self.slots;
        if slots.len() > 1 << 16 {
            hashes.iter().for_each(|hash| prefetch(slots, self.home(*hash)));
            for hash in hashes {
                let entry = slots[self.home(*hash)];
                let number = if entry ^ *hash <= NUMBER { (entry as u32).wrapping_sub(1) } else { 0 };
                self.prefetch_state(number);
                likely(number);
            }
        }
    }

    /// The state's number, or the free slot where it belongs.
    #[inline(always)]
    fn probe(&self, state: &[u64], hash: u64) -> Result<u32, usize> {
        let (slots, mut slot) = (&*self.slots, self.home(hash));
        loop {
            match slots[slot] {
                0 => return Err(slot),
                entry if (entry ^ hash) <= NUMBER && same(self.state(entry as u32 - 1), state) => {
                    return Ok(entry as u32 - 1);
                }
                _ => slot = after(slot, slots.len()),
            }
        }
    }

    #[inline]
    pub fn find(&self, state: &[u64]) -> Option<u32> {
        self.probe(state, hash(state)).ok()
    }

    /// The state's number, and whether it is new.
    #[inline]
    pub fn intern(&mut self, state: &[u64], budget: &Budget) -> Result<(u32, bool), Limit> {
        self.intern_hashed(state, hash(state), budget)
    }

    #[inline(always)]
    pub fn intern_hashed(&mut self, state: &[u64], hash: u64, budget: &Budget) -> Result<(u32, bool), Limit> {
        if self.count >= self.most {
            self.grow(budget)?;
        }
        let slot = match self.probe(state, hash) {
            Ok(number) => return Ok((number, false)),
            Err(slot) => slot,
        };
        self.states.append(state, budget)?;
        self.count += 1;
        self.slots[slot] = hash & !NUMBER | self.count as u64;
        Ok((self.count as u32 - 1, true))
    }

    #[cold]
    fn grow(&mut self, budget: &Budget) -> Result<(), Limit> {
        let wanted = self.slots.len() * if self.slots.len() < 1 << 18 { 4 } else { 2 };
        let room =
            if wanted as u64 > NUMBER + 1 { Err(Limit::Memory) } else { room_to_grow(&self.slots, wanted, budget) };
        let (larger, _claim) = match room {
            Err(Limit::Memory) if self.most < self.slots.len() / 8 * 7 => {
                self.most = self.slots.len() / 8 * 7;
                return Ok(());
            }
            room => room?,
        };
        let old = std::mem::replace(&mut self.slots, Pages::reserved(larger)?);
        // A large table is let fill further, since fresh memory then costs more than a longer probe.
        self.most = (larger / 8 * if self.count < 1 << 21 { 4 } else { 5 }).max(self.count + 1);
        let slots = &mut *self.slots;
        old.drain(|entries| {
            for &entry in entries.iter().filter(|&&entry| entry != 0) {
                let mut slot = home(entry & !NUMBER, larger);
                while slots[slot] != 0 {
                    slot = after(slot, larger);
                }
                slots[slot] = entry;
            }
            // It is not stopped half way, since a caller may go on to read the states that it has.
            Ok(())
        })
    }
}
