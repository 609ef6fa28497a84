//! The states that a best-first search has met, with the cheapest known way to each, and those still to expand.

use super::queue::Queue;
use super::store::{Interner, Pile, append, hash, prefetch};
use super::{MAX_COST, Query};
use crate::limits::Halt;
use crate::search::space::{DEAD, Measure, Successors};

const NO_PARENT: u32 = u32::MAX;

/// The two halves of a cost, and the parent.
type Node = [u32; 3];
/// Above any cost, in its high half: the state has been reached more cheaply since it was last expanded.
const OPEN: u32 = 1 << 31;

pub struct Frontier<'q> {
    query: &'q Query<'q>,
    is_informed: bool,
    pub states: Interner,
    nodes: Pile<Node>,
    pub queue: Queue,
    /// The states taken for expansion, and their numbers.
    pub batch: Vec<u64>,
    pub taken: Vec<u32>,
    /// The states that the last expansion reached more cheaply than before.
    pub improved: Vec<u32>,
    /// Whether a path was given up because its cost overflowed.
    pub overflowed: bool,
    successors: Successors,
    hashes: Vec<u64>,
    scratch: (Vec<u64>, Vec<i64>),
}

impl<'q> Frontier<'q> {
    pub fn new(query: &'q Query<'q>, starts: &[u64], is_informed: bool) -> Result<Frontier<'q>, Halt> {
        let words = query.space.words();
        let mut frontier = Frontier {
            query,
            is_informed,
            states: Interner::new(words),
            nodes: Pile::new(),
            queue: Queue::new(),
            batch: Vec::new(),
            taken: Vec::new(),
            improved: Vec::new(),
            overflowed: false,
            successors: Successors::default(),
            hashes: Vec::new(),
            scratch: Default::default(),
        };
        starts.chunks(words).try_for_each(|start| frontier.reach(start, hash(start), 0, NO_PARENT))?;
        frontier.enqueue(0)?;
        Ok(frontier)
    }

    #[inline]
    pub fn cost(&self, number: u32) -> u64 {
        let [low, high, _] = self.nodes[number as usize];
        u64::from(high & !OPEN) << 32 | u64::from(low)
    }

    /// Takes up to `most` states of the least key. The batch may be empty, if all of them were stale.
    pub fn take(&mut self, most: usize) {
        self.batch.clear();
        self.taken.clear();
        self.taken.extend(self.queue.take(most));
        for &number in &self.taken {
            prefetch(&self.nodes, number as usize);
            self.states.prefetch_state(number);
        }
        self.taken.retain(|&number| {
            let high = &mut self.nodes[number as usize][1];
            std::mem::replace(high, *high & !OPEN) & OPEN != 0
        });
        self.taken.iter().for_each(|&number| append(&mut self.batch, self.states.state(number)));
    }

    pub fn expand(&mut self) -> Result<(), Halt> {
        let (space, known, mut successors) = (self.query.space, self.nodes.len(), std::mem::take(&mut self.successors));
        let (words, step_cost) = (space.words(), space.step_cost());
        space.expand(&self.batch, &mut successors)?;
        // Each may be stored, and copied once more for its bound.
        self.query.budget.room_for(2 * 8 * successors.states.len())?;
        self.improved.clear();
        let mut hashes = std::mem::take(&mut self.hashes);
        self.states.prepare(&successors.states, &mut hashes, |number| prefetch(&self.nodes, number as usize));
        // Backwards, so that the first move of the first state is the next to come out of its bucket.
        for at in (0..self.taken.len()).rev() {
            let (parent, so_far) = (self.taken[at], self.cost(self.taken[at]));
            for next in successors.of(at).rev() {
                match so_far.checked_add(successors.cost(next, step_cost)).filter(|&cost| cost <= MAX_COST) {
                    Some(cost) => self.reach(successors.state(next, words), hashes[next], cost, parent)?,
                    None => self.overflowed |= self.states.find(successors.state(next, words)).is_none(),
                }
            }
        }
        (self.successors, self.hashes) = (successors, hashes);
        self.enqueue(known)
    }

    #[inline(always)]
    fn reach(&mut self, state: &[u64], hash: u64, cost: u64, parent: u32) -> Result<(), Halt> {
        let (node, (number, is_new)) = (
            [cost as u32, (cost >> 32) as u32 | OPEN, parent],
            self.states.intern_hashed(state, hash, self.query.budget)?,
        );
        match is_new {
            true => self.nodes.append(&[node], self.query.budget)?,
            false if cost < self.cost(number) => self.nodes[number as usize] = node,
            false => return Ok(()),
        }
        self.improved.push(number);
        Ok(())
    }

    fn enqueue(&mut self, known: usize) -> Result<(), Halt> {
        let (mut states, mut bounds) = std::mem::take(&mut self.scratch);
        if self.is_informed {
            states.clear();
            self.improved.iter().for_each(|&number| append(&mut states, self.states.state(number)));
            self.query.space.measure(Measure::Bound, &states, &mut bounds)?;
        }
        for (at, &number) in self.improved.iter().enumerate() {
            match if self.is_informed { bounds[at] } else { 0 } {
                DEAD => {}
                bound => self.queue.push(self.cost(number) + bound as u64, number),
            }
        }
        self.scratch = (states, bounds);
        self.query.budget.count((self.nodes.len() - known) as u64)?;
        Ok(self.query.budget.poll()?)
    }

    /// The states from this one back to a start.
    pub fn trace(&self, number: u32) -> Vec<u64> {
        let ancestors = std::iter::successors(Some(number), |&child| {
            Some(self.nodes[child as usize][2]).filter(|&parent| parent != NO_PARENT)
        });
        ancestors.flat_map(|number| self.states.state(number)).copied().collect()
    }
}
