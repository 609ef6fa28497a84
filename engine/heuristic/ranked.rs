//! Patterns whose kept values each stand once, under reversible moves: a byte for each way to place them.
//!
//! An index has the kept values' places as its digits. So it is a sum over the items, which a few lookups give for four
//! patterns at once. The values that all patterns keep are its lowest digits, since most moves change only those.

use super::items::{Items, Kept};
use crate::lang::Evaluated;
use crate::limits::Budget;
use crate::model::Field;
use crate::search::store::{Pages, append, prefetch};
use crate::search::{DEAD, Space, Successors};
use std::sync::Arc;

pub const LANES: usize = 4;
const MAX_ENTRIES: u64 = 1 << 30;
const MAX_ITEM_BITS: u32 = 8;
/// The states whose entries are fetched together.
const BATCH: usize = 64;

type Sums = [u32; LANES];

/// Sums of a weight for each byte or so of a state.
struct Weights {
    chunks: Vec<Chunk>,
}

struct Chunk {
    word: usize,
    shift: u32,
    weights: [Sums; 256],
}

impl Weights {
    /// `item` gives the weight of a code at a place. Each bit of the other variables counts in the lanes `has_rest`.
    fn new(items: &Items, has_rest: Sums, item: impl Fn(usize, u64) -> Sums) -> Weights {
        let mut all = Weights { chunks: Vec::new() };
        let mut add = |Field { word, shift, bits }: Field, weight: &dyn Fn(u64) -> Sums| {
            let weights = std::array::from_fn(|byte| weight(byte as u64 & ((1 << bits) - 1)));
            all.chunks.push(Chunk { word, shift, weights });
        };
        let mut first = 0;
        while let Some(&Field { word, shift, bits }) = items.places.get(first) {
            let adjoins = |&(place, rank): &(&Field, u32)| {
                *place == Field { word, shift: shift + rank * bits, bits } && (rank == 0 || (rank + 1) * bits <= 8)
            };
            let count = items.places[first..].iter().zip(0..).take_while(adjoins).count();
            add(Field { word, shift, bits: bits * count as u32 }, &|codes| {
                let each = |rank: usize| item(first + rank, codes >> (rank as u32 * bits) & ((1 << bits) - 1));
                (0..count).map(each).fold([0; LANES], plus)
            });
            first += count;
        }
        let mut below = 0;
        for field in &items.rest {
            for low in (0..field.bits).step_by(8) {
                let byte = Field { shift: field.shift + low, bits: (field.bits - low).min(8), ..*field };
                add(byte, &|code| has_rest.map(|has| has * ((code as u32) << (below + low))));
            }
            below += field.bits;
        }
        all
    }

    #[inline]
    fn sum(&self, states: &[u64], words: usize, out: &mut [Sums]) {
        let weight = |chunk: &Chunk, word: u64| chunk.weights[usize::from((word >> chunk.shift) as u8)];
        // The bytes of one full word are the commonest case, and need no shift to be read from memory.
        if let (1, Ok(bytes)) = (words, <&[Chunk; 8]>::try_from(&self.chunks[..]))
            && bytes.iter().zip(0..).all(|(chunk, at)| chunk.shift == 8 * at)
        {
            for (state, sums) in states.iter().zip(out) {
                *sums = (0..8)
                    .fold([0; LANES], |sums, at| plus(sums, bytes[at].weights[usize::from(state.to_le_bytes()[at])]));
            }
            return;
        }
        for (state, sums) in states.chunks_exact(words).zip(out) {
            *sums = self.chunks.iter().fold([0; LANES], |sums, chunk| plus(sums, weight(chunk, state[chunk.word])));
        }
    }

    fn sum_into(&self, states: &[u64], words: usize, out: &mut Vec<Sums>) {
        out.resize(states.len() / words, [0; LANES]);
        self.sum(states, words, out);
    }
}

#[inline]
fn plus(a: Sums, b: Sums) -> Sums {
    std::array::from_fn(|lane| a[lane].wrapping_add(b[lane]))
}

/// The weight of the digit that a code's place is, or 0 if it is not kept.
fn digit(items: &Items, kept: &Kept, code: u64) -> u32 {
    kept.all().position(|own| own == code).map_or(0, |rank| span(items, rank) as u32)
}

/// How many indices so many digits make.
fn span(items: &Items, digits: usize) -> u64 {
    (items.places.len() as u64).saturating_pow(digits as u32).saturating_mul(1 << items.rest_bits().min(40))
}

/// Whether a pattern can have such a table, given states that must have an index.
pub fn suits(items: &Items, kept: &Kept, states: &[&[u64]]) -> bool {
    let (digits, length) = (kept.all().count(), items.places.len() as u32);
    let stands_once = |code: u64| states.iter().all(|state| items.codes(state).filter(|&own| own == code).count() == 1);
    span(items, digits) <= MAX_ENTRIES
        && (length + 1).checked_pow(digits as u32).is_some()
        && items.places.iter().all(|place| (1..=MAX_ITEM_BITS).contains(&place.bits))
        && kept.all().all(stands_once)
}

/// Each byte is the complement of a number of moves, so that a fresh zero stands for no way at all.
pub struct Distances(Pages);

impl Distances {
    /// Searches outwards from the goal. Any state with an index stands for all that have it, so no value is merged.
    /// `None` if a move copies or drops a kept value, or a distance outgrows a byte.
    pub fn new(
        items: &Items,
        kept: &Kept,
        space: &dyn Space,
        goal: &[u64],
        budget: &Budget,
    ) -> Evaluated<Option<Distances>> {
        let (words, base) = (space.words(), items.places.len() as u32 + 1);
        // The lanes: the index, how many there are of each kept value, and where the values that are paid for stand.
        let weights = Weights::new(items, [1, 0, 0, 0], |place, code| {
            let (tally, placed) = (kept.all().position(|own| own == code), digit(items, kept, code) * place as u32);
            [
                placed,
                tally.map_or(0, |rank| base.pow(rank as u32)),
                if kept.own.contains(&code) { placed } else { 0 },
                0,
            ]
        });
        let mut pages = Pages::zeroed(span(items, kept.all().count()).div_ceil(8) as usize, budget)?.touched();
        let (nearness, mut at_goal): (&mut [u8], _) = (bytemuck::cast_slice_mut(&mut pages), [[0; LANES]]);
        weights.sum(goal, words, &mut at_goal);
        let [[home, tally, ..]] = at_goal;
        let (mut layer, mut next, mut successors) = (goal.to_vec(), Vec::new(), Successors::default());
        let (mut offers, mut parents, mut children) = (Vec::new(), Vec::new(), Vec::new());
        nearness[home as usize] = u8::MAX;
        for near in (2..=u8::MAX).rev() {
            while !layer.is_empty() {
                let first = layer.len().saturating_sub(4 * BATCH * words);
                weights.sum_into(&layer[first..], words, &mut parents);
                space.expand(&layer[first..], &mut successors)?;
                layer.truncate(first);
                weights.sum_into(&successors.states, words, &mut children);
                if children.iter().fold(0, |differs, sums| differs | sums[1] ^ tally) != 0 {
                    return Ok(None);
                }
                children.iter().for_each(|sums| prefetch(nearness, sums[0] as usize));
                // Whether a successor is new cannot be predicted, so each is noted, and then counted or not.
                offers.resize(offers.len().max(children.len() + 1), (0, 0));
                let (mut count, mut at) = (0, 0);
                for (parent, &end) in parents.iter().zip(&successors.ends) {
                    for child in &children[at..end as usize] {
                        let offered = near - u8::from(!kept.is_additive || child[2] != parent[2]);
                        let known = &mut nearness[child[0] as usize];
                        offers[count] = (at, offered);
                        count += usize::from(offered > std::mem::replace(known, offered.max(*known)));
                        at += 1;
                    }
                }
                for &(at, offered) in &offers[..count] {
                    append(if offered == near { &mut layer } else { &mut next }, successors.state(at, words));
                }
                budget.count(parents.len() as u64).and_then(|()| budget.poll())?;
            }
            // A state that a free move has since brought nearer was expanded then.
            for states in next.chunks(4 * BATCH * words) {
                weights.sum_into(states, words, &mut parents);
                parents.iter().for_each(|sums| prefetch(nearness, sums[0] as usize));
                let each = states.chunks_exact(words).zip(&parents);
                layer.extend(each.filter(|(_, sums)| nearness[sums[0] as usize] < near).flat_map(|(state, _)| state));
            }
            next.clear();
            if layer.is_empty() {
                return Ok(Some(Distances(pages)));
            }
        }
        Ok(None)
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

/// Up to `LANES` patterns of one hint, ready to be looked up.
pub struct Ranked {
    weights: Weights,
    tables: Vec<Arc<Distances>>,
    step_cost: i64,
}

impl Ranked {
    pub fn new(items: &Items, patterns: &[(&Kept, Arc<Distances>)], step_cost: u64) -> Ranked {
        let weights = Weights::new(items, [1; LANES], |place, code| {
            std::array::from_fn(|lane| {
                patterns.get(lane).map_or(0, |(kept, _)| digit(items, kept, code) * place as u32)
            })
        });
        Ranked {
            weights,
            tables: patterns.iter().map(|(_, table)| table.clone()).collect(),
            step_cost: step_cost as i64,
        }
    }

    /// Joins each pattern's bound into `bounds`.
    #[inline]
    pub fn join(&self, states: &[u64], words: usize, bounds: &mut [i64], join: impl Fn(i64, i64) -> i64) {
        let mut indices = [[0; LANES]; BATCH];
        for (states, bounds) in states.chunks(BATCH * words).zip(bounds.chunks_mut(BATCH)) {
            self.weights.sum(states, words, &mut indices);
            for (lane, table) in self.tables.iter().enumerate().take(LANES) {
                let bytes = table.bytes();
                indices[..bounds.len()].iter().for_each(|sums| prefetch(bytes, sums[lane] as usize));
            }
            for (lane, table) in self.tables.iter().enumerate().take(LANES) {
                let bytes = table.bytes();
                for (sums, bound) in indices.iter().zip(&mut *bounds) {
                    let own = match bytes.get(sums[lane] as usize) {
                        Some(0) => DEAD,
                        Some(&near) => i64::from(!near).saturating_mul(self.step_cost).min(DEAD - 1),
                        None => 0,
                    };
                    *bound = join(*bound, own);
                }
            }
        }
    }
}
