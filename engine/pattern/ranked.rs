//! Patterns whose kept values each stand once, under reversible moves: a byte for each way to place them.
//!
//! An index has the kept values' places as its digits. So it is a sum over the items, which a few lookups give for four
//! patterns at once. The values that all patterns keep are its lowest digits, since most moves change only those.

use super::items::{Items, Kept};
use crate::compile::Field;
use crate::eval::Evaluated;
use crate::limits::Budget;
use crate::search::store::{Pages, prefetch};
use crate::space::{DEAD, Space, Successors};
use std::sync::Arc;

pub const LANES: usize = 4;
const MAX_ENTRIES: u64 = 1 << 30;
const MAX_ITEM_BITS: u32 = 12;
/// The states whose entries are fetched together.
const BATCH: usize = 64;

type Sums = [u32; LANES];

/// Sums of a weight for each byte or so of a state.
struct Weights {
    /// Each field, and where its weights begin.
    chunks: Vec<(Field, u64, usize)>,
    weights: Vec<Sums>,
}

impl Weights {
    /// `item` gives the weight of a code at a place. Each bit of the other variables counts in the lanes `has_rest`.
    fn new(items: &Items, has_rest: Sums, item: impl Fn(usize, u64) -> Sums) -> Weights {
        let mut all = Weights { chunks: Vec::new(), weights: Vec::new() };
        let mut add = |field: Field, weight: &dyn Fn(u64) -> Sums| {
            all.chunks.push((field, (1 << field.bits) - 1, all.weights.len()));
            all.weights.extend((0..1 << field.bits).map(weight));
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
    fn sums(&self, state: &[u64]) -> Sums {
        let weight = |&(field, mask, first): &(Field, u64, usize)| {
            self.weights[first + (state[field.word] >> field.shift & mask) as usize]
        };
        self.chunks.iter().map(weight).fold([0; LANES], plus)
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
    /// Searches outwards from the goal. Any state with an index stands for all that have it, so none is blurred.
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
        let (nearness, [home, tally, ..]): (&mut [u8], _) = (bytemuck::cast_slice_mut(&mut pages), weights.sums(goal));
        let (mut layer, mut next, mut successors) = (goal.to_vec(), Vec::new(), Successors::default());
        let (mut batch, mut parents, mut children) = (Vec::new(), Vec::new(), Vec::new());
        nearness[home as usize] = u8::MAX;
        for near in (2..=u8::MAX).rev() {
            while !layer.is_empty() {
                // A state that a free move has since brought nearer was expanded then.
                batch.clear();
                parents.clear();
                let first = layer.len().saturating_sub(2 * BATCH * words);
                children.clear();
                children.extend(layer[first..].chunks_exact(words).map(|state| weights.sums(state)));
                children.iter().for_each(|sums| prefetch(nearness, sums[0] as usize));
                for (state, sums) in layer[first..].chunks_exact(words).zip(&children) {
                    if nearness[sums[0] as usize] == near {
                        batch.extend(state.iter().copied());
                        parents.push(sums[2]);
                    }
                }
                layer.truncate(first);
                space.expand(&batch, &mut successors)?;
                children.clear();
                children.extend(successors.states.chunks_exact(words).map(|state| weights.sums(state)));
                if children.iter().any(|sums| sums[1] != tally) {
                    return Ok(None);
                }
                children.iter().for_each(|sums| prefetch(nearness, sums[0] as usize));
                for (parent, &placed) in parents.iter().enumerate() {
                    for at in successors.of(parent) {
                        let is_paid = !kept.is_additive || children[at][2] != placed;
                        let (entry, offered) = (&mut nearness[children[at][0] as usize], near - u8::from(is_paid));
                        if offered > *entry {
                            *entry = offered;
                            if is_paid { &mut next } else { &mut layer }
                                .extend(successors.state(at, words).iter().copied());
                        }
                    }
                }
                budget.count(parents.len() as u64).and_then(|()| budget.poll())?;
            }
            std::mem::swap(&mut layer, &mut next);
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
            states.chunks_exact(words).zip(&mut indices).for_each(|(state, sums)| *sums = self.weights.sums(state));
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
