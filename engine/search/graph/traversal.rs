//! Numbers the reachable states in breadth-first order, a batch at a time.

use super::Node;
use crate::limits::{Budget, Halt};
use crate::search::store::Interner;
use crate::search::{Measure, Space, Successors};

/// About how many words of successors one batch makes, so that they stay in the cache.
const BATCH_WORDS: usize = 2048;

pub struct Traversal<'t> {
    space: &'t dyn Space,
    budget: &'t Budget,
    pub states: Interner,
    /// The number of states at each depth, up to that of the batch.
    pub by_depth: Vec<u64>,
    batch: std::ops::Range<usize>,
    batch_length: usize,
    layer_end: usize,
    /// For each state of the batch, 1 if it is a goal.
    pub goals: Vec<i64>,
    /// The successors of the batch, and the number of each that has one.
    pub successors: Successors,
    pub targets: Vec<Option<Node>>,
    hashes: Vec<u64>,
}

impl<'t> Traversal<'t> {
    pub fn new(space: &'t dyn Space, starts: &[u64], budget: &'t Budget) -> Result<Traversal<'t>, Halt> {
        let mut states = Interner::new(space.words());
        for start in starts.chunks(space.words()) {
            budget.count(states.intern(start, budget)?.1.into())?;
        }
        let (by_depth, batch, layer_end, goals, successors, targets, hashes) = Default::default();
        Ok(Traversal {
            space,
            budget,
            states,
            by_depth,
            batch,
            batch_length: 1,
            layer_end,
            goals,
            successors,
            targets,
            hashes,
        })
    }

    /// The states of the batch, which are all of one depth.
    pub fn batch(&self) -> &[u64] {
        &self.states.states()[self.batch.start * self.space.words()..self.batch.end * self.space.words()]
    }

    /// Moves on, and says whether there was anything left.
    pub fn next_batch(&mut self) -> Result<bool, Halt> {
        let first = self.batch.end;
        if first == self.states.len() {
            return Ok(false);
        } else if first == self.layer_end {
            self.layer_end = self.states.len();
            self.by_depth.push((self.layer_end - first) as u64);
        }
        self.budget.poll()?;
        self.batch = first..self.layer_end.min(first + self.batch_length);
        let mut goals = std::mem::take(&mut self.goals);
        self.space.measure(Measure::Goal, self.batch(), &mut goals)?;
        self.goals = goals;
        Ok(true)
    }

    /// Finds the successors of the batch. New ones get a number, and are visited later, only if `grows`.
    pub fn expand(&mut self, grows: bool) -> Result<(), Halt> {
        let (known, mut successors) = (self.states.len(), std::mem::take(&mut self.successors));
        self.space.expand(self.batch(), &mut successors)?;
        self.states.prepare(&successors.states, &mut self.hashes, drop);
        self.targets.clear();
        for (state, &hash) in successors.states.chunks_exact(self.space.words()).zip(&self.hashes) {
            let target = if grows {
                Some(self.states.intern_hashed(state, hash, self.budget)?.0)
            } else {
                self.states.find(state)
            };
            self.targets.push(target);
        }
        self.batch_length = (BATCH_WORDS * self.batch.len() / (successors.states.len() + self.batch.len())).max(1);
        self.successors = successors;
        Ok(self.budget.count((self.states.len() - known) as u64)?)
    }
}
