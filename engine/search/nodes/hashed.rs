//! Nodes in a hash table, each with its cost and parent. It suits every space.
//!
//! A state that is reached again more cheaply is opened again, so the heuristic need not be consistent.

use super::{Nodes, Stop};
use crate::limits::Halt;
use crate::search::store::{Interner, PagedList, Queue, append, hash, prefetch};
use crate::search::{DEAD, MAX_COST, Query, Solution, Successors, cost_overflow, reversed};

/// A batch grows with the search, from what dives quickly to what hides the wait for memory.
const BATCH: std::ops::RangeInclusive<usize> = 32..=256;
const NO_PARENT: u32 = u32::MAX;
/// The two halves of a cost, and the parent.
type Node = [u32; 3];
/// Above any cost, in its high half: the state has been reached more cheaply since it was last expanded.
const OPEN: u32 = 1 << 31;

pub struct HashedNodes<'q> {
    query: Query<'q>,
    pub states: Interner,
    nodes: PagedList<Node>,
    pub queue: Queue,
    /// No node is opened whose estimate is above this.
    ceiling: u64,
    /// With more states than this, it reports that it is outgrown.
    pub most_states: usize,
    /// Whether a path was given up because its cost overflowed.
    has_overflowed: bool,
    /// The last batch.
    closed: Vec<u32>,
    /// The nodes that were opened last.
    pub opened: Vec<u32>,
    hashes: Vec<u64>,
    opened_states: Vec<u64>,
    bounds: Vec<i64>,
}

impl<'q> HashedNodes<'q> {
    pub fn new(query: &Query<'q>, ceiling: Option<u64>) -> HashedNodes<'q> {
        let (closed, opened, hashes, opened_states, bounds) = Default::default();
        HashedNodes {
            query: *query,
            states: Interner::new(query.space.words()),
            nodes: PagedList::new(),
            queue: Queue::new(),
            ceiling: ceiling.unwrap_or(u64::MAX),
            most_states: usize::MAX,
            has_overflowed: false,
            closed,
            opened,
            hashes,
            opened_states,
            bounds,
        }
    }

    #[inline]
    pub fn cost(&self, node: u32) -> u64 {
        let [low, high, _] = self.nodes[node as usize];
        u64::from(high & !OPEN) << 32 | u64::from(low)
    }

    /// The cost of a state that has been expanded at that cost.
    pub fn closed_cost(&self, state: &[u64]) -> Option<u64> {
        self.states.find(state).filter(|&node| self.nodes[node as usize][1] & OPEN == 0).map(|node| self.cost(node))
    }

    #[inline(always)]
    fn relax(&mut self, state: &[u64], hash: u64, cost: u64, parent: u32) -> Result<(), Halt> {
        let node = [cost as u32, (cost >> 32) as u32 | OPEN, parent];
        let (number, is_new) = self.states.intern_hashed(state, hash, self.query.budget)?;
        match is_new {
            true => self.nodes.append(&[node], self.query.budget)?,
            false if cost < self.cost(number) => self.nodes[number as usize] = node,
            false => return Ok(()),
        }
        self.opened.push(number);
        Ok(())
    }

    /// Bounds are asked for only now, since most successors are known already.
    fn enqueue_opened(&mut self) -> Result<(), Halt> {
        if let Some(heuristic) = self.query.heuristic {
            self.opened_states.clear();
            self.opened.iter().for_each(|&node| append(&mut self.opened_states, self.states.state(node)));
            heuristic.bounds(&self.opened_states, &mut self.bounds)?;
        }
        for (at, &node) in self.opened.iter().enumerate() {
            let bound = self.bounds.get(at).copied().unwrap_or(0);
            let estimate = self.cost(node) + bound as u64;
            if bound != DEAD && estimate <= self.ceiling {
                self.queue.push(estimate, node);
            }
        }
        Ok(())
    }
}

impl Nodes for HashedNodes<'_> {
    fn open_starts(&mut self) -> Result<u64, Stop> {
        for start in self.query.starts.chunks(self.query.space.words()) {
            self.relax(start, hash(start), 0, NO_PARENT)?;
        }
        self.enqueue_opened()?;
        Ok(self.nodes.len() as u64)
    }

    fn least_estimate(&mut self) -> Option<u64> {
        self.queue.least().map(|(estimate, _)| estimate)
    }

    fn close_batch(&mut self, batch: &mut Vec<u64>) {
        self.closed.clear();
        let size = (self.states.len() / 1024).clamp(*BATCH.start(), *BATCH.end());
        self.closed.extend(self.queue.take(if self.query.has_slow_heuristic() { 1 } else { size }));
        for &node in &self.closed {
            prefetch(&self.nodes, node as usize);
            self.states.prefetch_state(node);
        }
        self.closed.retain(|&node| {
            let high = &mut self.nodes[node as usize][1];
            std::mem::replace(high, *high & !OPEN) & OPEN != 0
        });
        batch.clear();
        self.closed.iter().for_each(|&node| append(batch, self.states.state(node)));
    }

    fn open(&mut self, _: &[u64], successors: &mut Successors) -> Result<u64, Stop> {
        let (shape, known) = (self.query.space.shape(), self.nodes.len());
        if known > self.most_states {
            return Err(Stop::Outgrown);
        }
        // Each may be stored, and copied once more for its bound.
        self.query.budget.room_for(2 * 8 * successors.states.len())?;
        self.opened.clear();
        self.states.prepare(&successors.states, &mut self.hashes, |node| prefetch(&self.nodes, node as usize));
        // Backwards, so that the first move of the first state is the next to come out of its bucket.
        for at in (0..self.closed.len()).rev() {
            let (parent, so_far) = (self.closed[at], self.cost(self.closed[at]));
            for next in successors.of(at).rev() {
                let state = successors.state(next, shape.words);
                match so_far.saturating_add(successors.cost(next, shape.step_cost)) {
                    cost if cost > self.ceiling => {}
                    cost if cost > MAX_COST => self.has_overflowed |= self.states.find(state).is_none(),
                    cost => self.relax(state, self.hashes[next], cost, parent)?,
                }
            }
        }
        self.enqueue_opened()?;
        Ok((self.nodes.len() - known) as u64)
    }

    fn node(&self, at: usize) -> u32 {
        self.closed[at]
    }

    fn solution(&self, node: u32) -> Solution {
        let parent = |&child: &u32| Some(self.nodes[child as usize][2]).filter(|&parent| parent != NO_PARENT);
        let ancestors = std::iter::successors(Some(node), parent);
        let backwards: Vec<u64> = ancestors.flat_map(|node| self.states.state(node)).copied().collect();
        Solution { cost: self.cost(node), states: reversed(&backwards, self.query.space.words()), best: None }
    }

    fn check_exhausted(&self) -> Result<(), Halt> {
        if self.has_overflowed { Err(cost_overflow()) } else { Ok(()) }
    }
}
