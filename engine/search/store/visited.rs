//! The states that a breadth-first search has met.
//!
//! It begins as one hash table. It becomes a bitmap once that would not be much larger, and is cut into shards with a
//! lock each when several threads first need it.

use super::table::OpenAddressed;
use super::{Interner, Pages, compact, part_of, prefetch, prefetch_to_write};
use crate::limits::{Budget, Limit, locked};
use crate::search::Shape;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

/// How many times larger than the table a bitmap may be to replace it, and how many times if it is a small one.
const BITMAP_ALLOWANCE: usize = 4;
const SMALL_BITMAP_ALLOWANCE: usize = 16;
const SMALL_BITMAP_WORDS: usize = 4 << 20;
/// A bitmap of up to this many words is near enough that fetching ahead gains nothing.
const CACHED_WORDS: usize = 1 << 20;
/// A state of so few bits gets a byte, and a bitmap of so few words is used from the start.
const FIRST_BITMAP_WORDS: usize = 1 << 12;
const MAX_FLAGGED_BITS: usize = 15;
/// How many candidates a thread gathers for a shard before it takes the lock.
const BUFFERED: usize = 2048;
/// So many words of candidates could pass the memory cap between two looks at it.
const HEAVY_BATCH: usize = 1 << 15;

pub struct Visited {
    words: usize,
    bitmap_words: Option<usize>,
    store: Store,
}

enum Store {
    /// A byte for each state, where there are very few. It is for one thread.
    Flags(Vec<bool>),
    Bitmap(Pages),
    Shards(Vec<Mutex<Shard>>),
}

/// Aligned so that two shards' locks never share a cache line.
#[repr(align(128))]
pub enum Shard {
    One(OpenAddressed<1>),
    Two(OpenAddressed<2>),
    /// With the words of a state, and room for a batch of hashes.
    Wide(Interner, usize, Vec<u64>),
}

impl Shard {
    fn new(words: usize) -> Mutex<Shard> {
        Mutex::new(match words {
            1 => Shard::One(OpenAddressed::new()),
            2 => Shard::Two(OpenAddressed::new()),
            _ => Shard::Wide(Interner::new(words), words, Vec::new()),
        })
    }

    fn insert(&mut self, candidates: &[u64], fresh: &mut Vec<u64>, budget: &Budget) -> Result<(), Limit> {
        match self {
            Shard::One(table) => table.insert(candidates, fresh, budget),
            Shard::Two(table) => table.insert(candidates, fresh, budget),
            Shard::Wide(interner, words, hashes) => candidates.chunks(*words * 64).try_for_each(|batch| {
                interner.prepare(batch, hashes, drop);
                for (state, &hash) in batch.chunks_exact(*words).zip(&*hashes) {
                    if interner.intern_hashed(state, hash, budget)?.1 {
                        fresh.extend_from_slice(state);
                    }
                }
                Ok(())
            }),
        }
    }

    fn cut(&self, count: usize, words: usize, budget: &Budget) -> Result<Vec<Mutex<Shard>>, Limit> {
        let mut parts: Vec<_> = (0..count).map(|_| Shard::new(words)).collect();
        // A table lists its states in the order of their slots, so they would pile up at the front of a smaller one.
        parts.iter_mut().try_for_each(|part| match (self, owned(part)) {
            (Shard::One(whole), Shard::One(part)) => part.reserve(whole.used() / count, budget),
            (Shard::Two(whole), Shard::Two(part)) => part.reserve(whole.used() / count, budget),
            _ => Ok(()),
        })?;
        let (mut inserter, mut ignored) = (Inserter::sharded(&parts, words), Vec::new());
        self.each(&mut |state| {
            ignored.clear();
            inserter.insert(state, &mut ignored, budget)
        })?;
        inserter.flush(&mut ignored, budget)?;
        Ok(parts)
    }

    fn each<E>(&self, visit: &mut dyn FnMut(&[u64]) -> Result<(), E>) -> Result<(), E> {
        match self {
            Shard::One(table) => table.states().try_for_each(|state| visit(&state)),
            Shard::Two(table) => table.states().try_for_each(|state| visit(&state)),
            Shard::Wide(interner, words, _) => interner.states().chunks(*words).try_for_each(visit),
        }
    }
}

fn owned(shard: &mut Mutex<Shard>) -> &mut Shard {
    shard.get_mut().unwrap_or_else(PoisonError::into_inner)
}

impl Visited {
    pub fn may_be_bitmap(shape: Shape) -> bool {
        shape.words == 1 && shape.bits <= 36.min(usize::BITS as usize - 1)
    }

    /// `bitmap_bits` are those of a state of one word, if the set may become a bitmap.
    pub fn new(words: usize, bitmap_bits: Option<usize>) -> Visited {
        if let Some(bits @ ..=MAX_FLAGGED_BITS) = bitmap_bits {
            return Visited { words, bitmap_words: None, store: Store::Flags(vec![false; 1 << bits]) };
        }
        let bitmap_words = bitmap_bits.map(|bits| (1usize << bits).div_ceil(64));
        if let Some(length @ ..=FIRST_BITMAP_WORDS) = bitmap_words {
            return Visited { words, bitmap_words: None, store: Store::Bitmap(Pages::small(length)) };
        }
        Visited { words, bitmap_words, store: Store::Shards(vec![Shard::new(words)]) }
    }

    /// Moves to a bitmap if it is time to. Call it between layers.
    #[inline]
    pub fn tune(&mut self, budget: &Budget) -> Result<(), Limit> {
        let (Some(words), Store::Shards(shards)) = (self.bitmap_words, &mut self.store) else { return Ok(()) };
        let bytes: usize =
            shards.iter_mut().map(|shard| if let Shard::One(table) = owned(shard) { table.bytes() } else { 0 }).sum();
        if words * 8 > bytes * if words <= SMALL_BITMAP_WORDS { SMALL_BITMAP_ALLOWANCE } else { BITMAP_ALLOWANCE } {
            return Ok(());
        }
        self.bitmap_words = None;
        if let Ok(mut bitmap) = Pages::zeroed(words, budget).map(Pages::touched) {
            for shard in shards {
                owned(shard).each(&mut |state| {
                    bitmap[(state[0] >> 6) as usize] |= 1 << (state[0] & 63);
                    Ok::<_, Limit>(())
                })?;
            }
            self.store = Store::Bitmap(bitmap);
        }
        Ok(())
    }

    /// Passes all of the states to a visitor, a batch at a time.
    #[cfg(hosted)]
    pub fn read<E>(&self, visit: &mut dyn FnMut(&[u64]) -> Result<(), E>) -> Result<(), E> {
        let mut batch = Vec::new();
        let mut add = |state: &[u64]| {
            batch.extend_from_slice(state);
            if batch.len() < BUFFERED { Ok(()) } else { visit(&std::mem::take(&mut batch)) }
        };
        match &self.store {
            Store::Flags(flags) => (0..).zip(flags).filter(|(_, flag)| **flag).try_for_each(|(at, _)| add(&[at])),
            Store::Bitmap(bitmap) => (0..).zip(&**bitmap).filter(|(_, word)| **word != 0).try_for_each(|(at, word)| {
                (0..64).filter(|bit| word >> bit & 1 == 1).try_for_each(|bit| add(&[at << 6 | bit]))
            }),
            Store::Shards(shards) => shards.iter().try_for_each(|shard| locked(shard).each(&mut add)),
        }?;
        visit(&batch)
    }

    /// The first of these states that the set has. It must not have been cut into shards.
    pub fn first_known<'s>(&self, states: &'s [u64]) -> Option<&'s [u64]> {
        let at = match &self.store {
            Store::Flags(flags) => states.iter().position(|&state| flags[state as usize]),
            Store::Bitmap(bitmap) => {
                states.iter().for_each(|&state| prefetch(bitmap, (state >> 6) as usize));
                states.iter().position(|&state| bitmap[(state >> 6) as usize] >> (state & 63) & 1 == 1)
            }
            Store::Shards(shards) => match &*locked(&shards[0]) {
                Shard::One(table) => table.first_known(states),
                Shard::Two(table) => table.first_known(states),
                Shard::Wide(interner, words, _) => {
                    interner.prefetch(states);
                    states.chunks_exact(*words).position(|state| interner.find(state).is_some())
                }
            },
        };
        at.map(|at| &states[at * self.words..][..self.words])
    }

    /// Access for one thread.
    pub fn inserter(&mut self) -> Inserter<'_> {
        match &mut self.store {
            Store::Flags(flags) => Inserter::Flags(flags),
            Store::Bitmap(bitmap) => Inserter::Bitmap(bitmap),
            Store::Shards(shards) => match &mut shards[..] {
                [only] => Inserter::Whole(owned(only)),
                several => Inserter::sharded(several, self.words),
            },
        }
    }

    /// Access for each of up to so many threads.
    pub fn inserters(&mut self, threads: usize, budget: &Budget) -> Result<Vec<Inserter<'_>>, Limit> {
        let words = self.words;
        match &mut self.store {
            Store::Flags(flags) => Ok(vec![Inserter::Flags(flags)]),
            Store::Bitmap(bitmap) => {
                let bitmap = bitmap.shared();
                Ok((0..threads).map(|_| Inserter::SharedBitmap(bitmap)).collect())
            }
            Store::Shards(shards) => {
                if let [whole] = &mut shards[..] {
                    *shards = owned(whole).cut((threads * 8).next_power_of_two().min(256), words, budget)?;
                }
                Ok((0..threads).map(|_| Inserter::sharded(shards, words)).collect())
            }
        }
    }
}

/// One thread's way to add states.
pub enum Inserter<'v> {
    Flags(&'v mut [bool]),
    Bitmap(&'v mut [u64]),
    SharedBitmap(&'v [AtomicU64]),
    Whole(&'v mut Shard),
    Sharded { shards: &'v [Mutex<Shard>], buffers: Vec<Vec<u64>>, words: usize },
}

impl<'v> Inserter<'v> {
    fn sharded(shards: &'v [Mutex<Shard>], words: usize) -> Inserter<'v> {
        Inserter::Sharded { shards, buffers: vec![Vec::new(); shards.len()], words }
    }

    /// The bitmap, if this thread has it alone and it is small enough to need no prefetching.
    #[inline]
    pub fn near_bitmap(&mut self) -> Option<&mut [u64]> {
        match self {
            Inserter::Bitmap(bitmap) if bitmap.len() <= CACHED_WORDS => Some(bitmap),
            _ => None,
        }
    }

    /// Adds the candidates, and appends to `fresh` those that were new: now, or at a later call or `flush`.
    pub fn insert(&mut self, candidates: &[u64], fresh: &mut Vec<u64>, budget: &Budget) -> Result<(), Limit> {
        // A wide state is copied into a buffer, the table and the next layer.
        let _claim = budget.claim(if candidates.len() < HEAVY_BATCH { 0 } else { 3 * 8 * candidates.len() })?;
        let before = fresh.len();
        match self {
            Inserter::Flags(flags) => {
                append_passing(candidates, fresh, |state| !std::mem::replace(&mut flags[state as usize], true))
            }
            Inserter::Whole(shard) => shard.insert(candidates, fresh, budget)?,
            Inserter::Bitmap(bitmap) => {
                let bitmap = &mut **bitmap;
                if bitmap.len() > CACHED_WORDS {
                    candidates.iter().for_each(|&state| prefetch(bitmap, (state >> 6) as usize));
                }
                append_passing(candidates, fresh, |state| {
                    let (word, bit) = (&mut bitmap[(state >> 6) as usize], 1 << (state & 63));
                    std::mem::replace(word, *word | bit) & bit == 0
                });
            }
            Inserter::SharedBitmap(bitmap) => {
                // Plain loads weed out most candidates, and overlap their cache misses, before any locked write.
                let word = |state: u64| &bitmap[(state >> 6) as usize];
                candidates.iter().for_each(|&state| prefetch(bitmap, (state >> 6) as usize));
                append_passing(candidates, fresh, |state| word(state).load(Relaxed) >> (state & 63) & 1 == 0);
                fresh[before..].iter().for_each(|&state| prefetch_to_write(bitmap, (state >> 6) as usize));
                let is_first = |state: u64| word(state).fetch_or(1 << (state & 63), Relaxed) & 1 << (state & 63) == 0;
                let kept = compact(&mut fresh[before..], is_first);
                fresh.truncate(before + kept);
            }
            Inserter::Sharded { shards, buffers, words } => {
                match *words {
                    1 => candidates.iter().for_each(|&state| buffers[part_of(&[state], shards.len())].push(state)),
                    _ => candidates
                        .chunks_exact(*words)
                        .for_each(|state| buffers[part_of(state, shards.len())].extend(state.iter().copied())),
                }
                for (shard, buffer) in shards.iter().zip(buffers).filter(|(_, buffer)| buffer.len() >= BUFFERED) {
                    // A busy shard is passed over for a while, since it may be growing.
                    let taken = if buffer.len() < 16 * BUFFERED { shard.try_lock().ok() } else { shard.lock().ok() };
                    if let Some(mut shard) = taken {
                        shard.insert(buffer, fresh, budget)?;
                        buffer.clear();
                    }
                }
            }
        }
        Ok(())
    }

    pub fn flush(&mut self, fresh: &mut Vec<u64>, budget: &Budget) -> Result<(), Limit> {
        if let Inserter::Sharded { shards, buffers, .. } = self {
            for (shard, buffer) in shards.iter().zip(buffers).filter(|(_, buffer)| !buffer.is_empty()) {
                locked(shard).insert(buffer, fresh, budget)?;
                buffer.clear();
            }
        }
        Ok(())
    }
}

/// Appends the candidates that pass.
#[inline(always)]
fn append_passing(candidates: &[u64], out: &mut Vec<u64>, passes: impl FnMut(u64) -> bool) {
    let before = out.len();
    out.extend_from_slice(candidates);
    let count = compact(&mut out[before..], passes);
    out.truncate(before + count);
}
