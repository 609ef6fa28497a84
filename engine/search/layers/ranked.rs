//! Layers as two bits for each state of a perfect ranking, and no list of states (Korf's two-bit breadth-first search).
//!
//! A state is unseen, closed, or in one of two layers that take turns. It keeps no earlier layer, so it gives no path.

use super::{Expander, Findings, Layer, Layers, Visit};
use crate::limits::{Halt, in_parallel};
use crate::search::Query;
use crate::search::nodes::Stop;
use crate::search::store::{Pages, prefetch};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

const BATCH: usize = 256;
/// The words that a thread takes at a time.
const SHARE: usize = 1 << 12;
const LOW_BITS: u64 = 0x5555_5555_5555_5555;

/// Numbers the states of one word, with few gaps.
pub trait Ranking: Sync {
    fn count(&self) -> u64;

    /// Each replaces `out`.
    fn rank(&self, states: &[u64], out: &mut Vec<u64>);
    fn unrank(&self, ranks: &[u64], out: &mut Vec<u64>);
}

pub struct RankedLayers<'q> {
    query: &'q Query<'q>,
    ranking: &'q dyn Ranking,
    marks: Pages,
    depth: usize,
}

/// One thread's part in making a layer.
struct Worker<'w> {
    query: &'w Query<'w>,
    ranking: &'w dyn Ranking,
    marks: &'w [AtomicU64],
    /// Which of a state's two bits marks the new layer.
    bit: u64,
    is_alone: bool,
    expander: Expander,
    ranks: Vec<u64>,
    states: Vec<u64>,
    fresh: usize,
}

impl<'q> RankedLayers<'q> {
    pub fn new(query: &'q Query<'q>, ranking: &'q dyn Ranking) -> Result<RankedLayers<'q>, Stop> {
        let marks = Pages::zeroed(ranking.count().div_ceil(32) as usize, query.budget).or(Err(Stop::Outgrown))?;
        Ok(RankedLayers { query, ranking, marks: marks.touched(), depth: 0 })
    }
}

impl Layers for RankedLayers<'_> {
    fn advance(&mut self) -> Result<Layer, Stop> {
        let (query, ranking, depth, marks) = (self.query, self.ranking, self.depth, self.marks.shared());
        let (threads, taken) =
            (if depth == 0 { 1 } else { (query.threads)().min(marks.len().div_ceil(SHARE)) }, AtomicUsize::new(0));
        let parts = in_parallel(0..threads, |_| {
            let (expander, ranks, states) = Default::default();
            let mut worker = Worker {
                query,
                ranking,
                marks,
                bit: depth as u64 % 2,
                is_alone: threads == 1,
                expander,
                ranks,
                states,
                fresh: 0,
            };
            match depth {
                0 => worker.expander.successors.states = query.starts.to_vec(),
                _ => worker.expand_layer(&taken).inspect_err(|_| taken.store(marks.len(), Relaxed))?,
            }
            worker.mark_successors()?;
            Ok::<_, Halt>((worker.fresh, worker.expander.findings))
        });
        let mut layer = Layer { states: 0, findings: Findings::default() };
        for part in parts {
            let (fresh, findings) = part?;
            layer.states += fresh;
            layer.findings.merge(findings);
        }
        self.depth += 1;
        Ok(layer)
    }

    fn counts_work(&self) -> bool {
        true
    }

    fn read_parents(&self, _: usize, _: &[u64], _: Visit) -> Result<(), Halt> {
        Err(error!("a ranked store keeps no path").into())
    }
}

impl Worker<'_> {
    /// Sets bits, and gives the word as it was.
    #[inline]
    fn set(&self, word: usize, bits: u64) -> u64 {
        if !self.is_alone {
            return self.marks[word].fetch_or(bits, Relaxed);
        }
        let before = self.marks[word].load(Relaxed);
        self.marks[word].store(before | bits, Relaxed);
        before
    }

    fn expand_layer(&mut self, taken: &AtomicUsize) -> Result<(), Halt> {
        let mut batch = Vec::new();
        for first in
            std::iter::repeat_with(|| taken.fetch_add(SHARE, Relaxed)).take_while(|&first| first < self.marks.len())
        {
            for word in first..self.marks.len().min(first + SHARE) {
                let marks = self.marks[word].load(Relaxed);
                let mut open = marks >> (1 - self.bit) & !(marks >> self.bit) & LOW_BITS;
                if open != 0 {
                    self.set(word, open * 3);
                }
                while open != 0 {
                    batch.push(32 * word as u64 + u64::from(open.trailing_zeros() / 2));
                    open &= open - 1;
                }
                if batch.len() >= BATCH {
                    self.expand(&mut batch).and_then(|()| self.mark_successors())?;
                }
            }
            self.query.budget.poll()?;
        }
        self.expand(&mut batch)
    }

    fn expand(&mut self, batch: &mut Vec<u64>) -> Result<(), Halt> {
        self.ranking.unrank(batch, &mut self.states);
        self.expander.expand(self.query, &self.states)?;
        self.query.budget.tally(batch.len() as u64, self.expander.successors.states.len() as u64);
        batch.clear();
        Ok(())
    }

    fn mark_successors(&mut self) -> Result<(), Halt> {
        self.ranking.rank(&self.expander.successors.states, &mut self.ranks);
        self.ranks.iter().for_each(|&rank| prefetch(self.marks, (rank / 32) as usize));
        let mut fresh = 0;
        for &rank in &self.ranks {
            let (word, shift) = ((rank / 32) as usize, 2 * (rank % 32));
            let is_unseen = |marks: u64| u64::from(marks >> shift & 3 == 0);
            let unseen = is_unseen(self.marks[word].load(Relaxed));
            if self.is_alone || unseen == 1 {
                fresh += is_unseen(self.set(word, unseen << (shift + self.bit)));
            }
        }
        self.fresh += fresh as usize;
        Ok(self.query.budget.count(fresh)?)
    }
}
