//! A pattern database: the cost from each state of a projection to a goal, in a byte.

use super::projection::{Projection, Stepper, index_of};
use crate::checkpoint::{Checkpoint, Fingerprint, Log};
use crate::lang::eval::gcd;
use crate::limits::Effort;
use crate::search::at_full_speed;
use crate::search::store::{Pages, prefetch};
use std::sync::Arc;

/// The states whose entries are fetched together.
const BATCH: usize = 128;
/// A byte counts in units so large that a move of the mean price takes at most so many.
const UNITS_A_MOVE: u64 = 6;
/// A smaller table is built about as soon as it is read.
const LEAST_KEPT_ENTRIES: usize = 1 << 17;

/// The cost of a dead state. No sum of true costs reaches it, and no sum of it overflows.
pub const NO_WAY: i64 = 1 << 56;

pub struct PatternDatabase {
    /// The complement of the cost in units, so that a fresh zero stands for a state that was not reached.
    entries: Pages,
    /// What each byte stands for.
    pub costs: Box<[i64; 256]>,
    /// The steps of effort that it took.
    pub price: u64,
}

/// Dijkstra's algorithm from the goals, with a bucket for each cost.
struct Builder<'b> {
    stepper: Stepper,
    entries: &'b mut [u8],
    buckets: Vec<Vec<u64>>,
    /// Whether a state may be put in a bucket and then in an earlier one.
    has_mixed_prices: bool,
    has_overflowed: bool,
    offers: Vec<(u64, u64)>,
}

impl PatternDatabase {
    /// `None` if effort or memory runs out.
    pub fn new(projection: &Projection, effort: &Effort) -> Option<PatternDatabase> {
        let before = effort.spent();
        let mut steps = projection.reversed_steps(effort)?;
        let prices = || steps.iter().map(|step| step.price).filter(|&price| price > 0);
        let mean = prices().fold(0, u64::saturating_add) / prices().count().max(1) as u64;
        // Rounding each price down keeps the bound admissible.
        let unit = prices().fold(0, gcd).max(mean / UNITS_A_MOVE).max(1);
        steps.iter_mut().for_each(|step| step.price = (step.price / unit).min(u8::MAX.into()));
        effort.spend(projection.entries() / 16 + steps.len() * (8 + projection.sizes.iter().sum::<usize>() / 8))?;
        let mut pages = Pages::zeroed(projection.entries().div_ceil(8), effort.budget).ok()?;
        let mut builder = Builder {
            stepper: Stepper::new(&projection.sizes, &steps),
            entries: bytemuck::cast_slice_mut(&mut pages),
            buckets: vec![Vec::new(); u8::MAX.into()],
            has_mixed_prices: steps.iter().any(|step| step.price != steps[0].price),
            has_overflowed: false,
            offers: Vec::new(),
        };
        for goal in &projection.goals {
            effort.spend(goal.iter().map(|values| values.count_ones(..)).product())?;
            builder.offers = builder.stepper.states(goal).into_iter().map(|state| (state, 0)).collect();
            builder.take_offers(0);
        }
        at_full_speed(
            #[inline(always)]
            || builder.run(effort),
        )?;
        let cost = |byte: usize| match byte {
            0 if !builder.has_overflowed => NO_WAY,
            _ => (255 - byte as i64).saturating_mul(unit as i64).min(NO_WAY >> 8),
        };
        Some(PatternDatabase {
            costs: Box::new(std::array::from_fn(cost)),
            entries: pages,
            price: effort.spent() - before,
        })
    }

    /// As `new`, but a large table is read from the checkpoint if it is there, and written to it if not. It goes by the
    /// projection alone, so it serves any spec and input that has the same.
    pub fn kept(
        projection: &Projection,
        effort: &Effort,
        checkpoint: Option<&Arc<Checkpoint>>,
    ) -> Option<PatternDatabase> {
        let Some(checkpoint) = checkpoint.filter(|_| projection.entries() >= LEAST_KEPT_ENTRIES) else {
            return PatternDatabase::new(projection, effort);
        };
        let key = (&projection.sizes, projection.steps.as_slice(), projection.goals.as_slice());
        let mut log = Log::open(checkpoint, "table", Fingerprint::of(key));
        if let Some(entry) = log.entries.first() {
            let (price, costs) = (entry.head[0], Box::new(std::array::from_fn(|byte| entry.head[1 + byte] as i64)));
            effort.spend(price as usize)?;
            let mut entries = Pages::zeroed(projection.entries().div_ceil(8), effort.budget).ok()?;
            log.read_into(entry, bytemuck::cast_slice_mut(&mut entries)).ok()?;
            return Some(PatternDatabase { entries, costs, price });
        }
        let table = PatternDatabase::new(projection, effort)?;
        log.write(&[&[table.price], bytemuck::cast_slice(&table.costs[..])].concat(), table.bytes());
        Some(table)
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.entries)
    }

    #[inline(always)]
    pub fn cost(&self, index: usize) -> i64 {
        self.costs[usize::from(self.bytes()[index])]
    }
}

impl Builder<'_> {
    #[inline(always)]
    fn run(&mut self, effort: &Effort) -> Option<()> {
        let mut batch = Vec::new();
        for cost in 0..self.buckets.len() {
            while !self.buckets[cost].is_empty() {
                let (bucket, entries) = (&mut self.buckets[cost], &*self.entries);
                batch.clear();
                batch.extend(bucket.drain(bucket.len().saturating_sub(BATCH)..));
                if self.has_mixed_prices {
                    bucket.iter().rev().take(BATCH).for_each(|&state| prefetch(entries, index_of(state)));
                    batch.retain(|&state| entries[index_of(state)] == !(cost as u8));
                }
                let mut offers = std::mem::take(&mut self.offers);
                offers.clear();
                for &state in &batch {
                    self.stepper.each(state, |next, price| {
                        prefetch(entries, index_of(next));
                        offers.push((next, price));
                    });
                }
                self.offers = offers;
                effort.spend(batch.len() * (8 + self.stepper.overhead()) / 8 + self.offers.len() * 2 / 3)?;
                self.take_offers(cost as u64);
            }
            self.buckets[cost] = Vec::new();
        }
        Some(())
    }

    #[inline(always)]
    fn take_offers(&mut self, so_far: u64) {
        // Whether an offer is an improvement cannot be predicted, so each is noted, and then counted or not.
        let (offers, entries, mut kept, mut dearest) = (&mut self.offers[..], &mut *self.entries, 0, 0);
        for at in 0..offers.len() {
            let (state, price) = offers[at];
            let (known, offered) = (&mut entries[index_of(state)], 255u64.saturating_sub(so_far + price) as u8);
            offers[kept] = (state, price);
            kept += usize::from(offered > std::mem::replace(known, offered.max(*known)));
            dearest = dearest.max(price);
        }
        self.has_overflowed |= so_far + dearest >= u8::MAX.into();
        for &(state, price) in &offers[..kept] {
            self.buckets[(so_far + price) as usize].push(state);
        }
    }
}
