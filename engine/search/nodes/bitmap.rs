//! One bit for each closed state, where states are few bits and only the cost is wanted.
//!
//! No cost is stored, so the table stays in the cache. A state is queued once for each way to it, and closed the first
//! time that it comes out. That is right only if no move lowers the estimate, which is checked on every move.

use super::{Nodes, Stop};
use crate::search::store::{Pages, Queue, prefetch};
use crate::search::{DEAD, MAX_COST, Query, Shape, Solution, Successors};

const BATCH: usize = 256;
/// With more moves than this from a state, on average, a queue of all the ways would outgrow a table of the best.
const MAX_BRANCHING: u64 = 16;

/// A queued state. Its cost is its estimate less its bound.
#[derive(Clone, Copy, Default)]
struct Entry {
    state: u32,
    bound: u32,
}

pub struct BitmapNodes<'q> {
    query: Query<'q>,
    is_closed: Pages,
    queue: Queue<Entry>,
    /// The last batch, and its estimate.
    batch: Vec<Entry>,
    estimate: u64,
    /// How many more entries may be queued.
    credit: u64,
    bounds: Vec<i64>,
    /// Successors that are not closed, each with how far it raises the estimate.
    offers: Vec<(Entry, u32)>,
}

impl<'q> BitmapNodes<'q> {
    pub fn suit(shape: Shape) -> bool {
        shape.words == 1 && shape.bits <= 28
    }

    pub fn new(query: &Query<'q>) -> Result<BitmapNodes<'q>, Stop> {
        let words = (1usize << query.space.shape().bits).div_ceil(64);
        Ok(BitmapNodes {
            query: *query,
            is_closed: Pages::zeroed(words, query.budget).or(Err(Stop::Outgrown))?,
            queue: Queue::new(),
            batch: vec![Entry::default()],
            estimate: 0,
            credit: query.starts.len() as u64 + (1 << 16),
            bounds: Vec::new(),
            offers: Vec::new(),
        })
    }

    /// Fills `offers`, and gives their number. `None` if an estimate falls, or does not fit its entry.
    fn gather_offers(&mut self, successors: &Successors) -> Option<usize> {
        let is_closed = &*self.is_closed;
        self.offers.resize(self.offers.len().max(successors.states.len()), Default::default());
        let (mut count, mut first, mut high_bits) = (0, 0, 0);
        for (parent, &end) in self.batch.iter().zip(&successors.ends) {
            let range = std::mem::replace(&mut first, end as usize)..end as usize;
            let moves = successors.states[range.clone()].iter().zip(&successors.costs[range.clone()]);
            for ((&state, &cost), &bound) in moves.zip(&self.bounds[range]).filter(|(_, bound)| **bound != DEAD) {
                // A fall in the estimate wraps to a large rise.
                let rise = (cost + bound as u64).wrapping_sub(parent.bound.into());
                high_bits |= (rise | bound as u64) >> 32;
                // Whether it is closed cannot be predicted, so each is written, and then counted or not.
                self.offers[count] = (Entry { state: state as u32, bound: bound as u32 }, rise as u32);
                count += (!is_closed[(state >> 6) as usize] >> (state & 63) & 1) as usize;
            }
        }
        (high_bits == 0).then_some(count)
    }
}

impl Nodes for BitmapNodes<'_> {
    fn open_starts(&mut self) -> Result<u64, Stop> {
        self.open(&[], &mut Successors::of_nothing(self.query.starts, 1))
    }

    fn least_estimate(&mut self) -> Option<u64> {
        self.estimate = self.queue.least()?.0;
        Some(self.estimate)
    }

    fn close_batch(&mut self, states: &mut Vec<u64>) {
        let (is_closed, batch) = (&mut *self.is_closed, &mut self.batch);
        batch.clear();
        batch.extend(self.queue.take(BATCH));
        batch.iter().for_each(|entry| prefetch(is_closed, (entry.state >> 6) as usize));
        let mut fresh = 0;
        for at in 0..batch.len() {
            let (word, bit) = (&mut is_closed[(batch[at].state >> 6) as usize], 1 << (batch[at].state & 63));
            batch[fresh] = batch[at];
            fresh += usize::from(std::mem::replace(word, *word | bit) & bit == 0);
        }
        batch.truncate(fresh);
        self.credit += MAX_BRANCHING * fresh as u64;
        states.clear();
        states.extend(batch.iter().map(|entry| u64::from(entry.state)));
    }

    /// A state counts as new when it is closed, since only then is it known to be.
    fn open(&mut self, batch: &[u64], successors: &mut Successors) -> Result<u64, Stop> {
        successors.states.iter().for_each(|&state| prefetch(&self.is_closed, (state >> 6) as usize));
        if let Some(cost) = self.query.space.shape().step_cost {
            successors.costs.resize(successors.states.len(), cost);
        }
        self.query.bounds(&successors.states, &mut self.bounds)?;
        let count = self.gather_offers(successors).filter(|_| self.estimate <= MAX_COST / 2).ok_or(Stop::Outgrown)?;
        self.credit = self.credit.checked_sub(count as u64).ok_or(Stop::Outgrown)?;
        self.offers[..count].iter().for_each(|&(entry, rise)| self.queue.push(self.estimate + u64::from(rise), entry));
        Ok(batch.len() as u64)
    }

    fn node(&self, at: usize) -> u32 {
        at as u32
    }

    fn solution(&self, node: u32) -> Solution {
        Solution { cost: self.estimate - u64::from(self.batch[node as usize].bound), states: Vec::new(), best: None }
    }
}
