//! The states that a best-first search has met, with the cheapest known way to each, and those still to expand.

use super::queue::Queue;
use super::store::Interner;
use super::{MAX_COST, Query};
use crate::limits::Halt;
use crate::space::{DEAD, Measure, Successors};

const NO_PARENT: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Node {
    cost: u64,
    parent: u32,
    /// Whether it has been reached more cheaply since it was last expanded.
    is_open: bool,
}

pub struct Frontier<'q> {
    query: &'q Query<'q>,
    is_informed: bool,
    pub states: Interner,
    nodes: Vec<Node>,
    pub queue: Queue,
    /// The states taken for expansion, and their numbers.
    pub batch: Vec<u64>,
    pub taken: Vec<u32>,
    /// The states that the last expansion reached more cheaply than before.
    pub improved: Vec<u32>,
    /// Whether a path was given up because its cost overflowed.
    pub overflowed: bool,
    successors: Successors,
    scratch: (Vec<u64>, Vec<i64>),
}

impl<'q> Frontier<'q> {
    pub fn new(query: &'q Query<'q>, starts: &[u64], is_informed: bool) -> Result<Frontier<'q>, Halt> {
        let words = query.space.words();
        let mut frontier = Frontier {
            query,
            is_informed,
            states: Interner::new(words),
            nodes: Vec::new(),
            queue: Queue::new(),
            batch: Vec::new(),
            taken: Vec::new(),
            improved: Vec::new(),
            overflowed: false,
            successors: Successors::default(),
            scratch: Default::default(),
        };
        starts.chunks(words).try_for_each(|start| frontier.reach(start, 0, NO_PARENT))?;
        frontier.enqueue(0)?;
        Ok(frontier)
    }

    pub fn cost(&self, number: u32) -> u64 {
        self.nodes[number as usize].cost
    }

    /// Takes up to `most` states of the least key. The batch may be empty, if all of them were stale.
    pub fn take(&mut self, most: usize) {
        self.batch.clear();
        self.taken.clear();
        for number in self.queue.take(most) {
            if std::mem::take(&mut self.nodes[number as usize].is_open) {
                self.batch.extend(self.states.state(number).iter().copied());
                self.taken.push(number);
            }
        }
    }

    pub fn expand(&mut self) -> Result<(), Halt> {
        let (space, known, mut successors) = (self.query.space, self.nodes.len(), std::mem::take(&mut self.successors));
        let (words, step_cost) = (space.words(), space.step_cost());
        space.expand(&self.batch, &mut successors)?;
        self.improved.clear();
        self.states.prefetch(&successors.states);
        // Backwards, so that the first move of the first state is the next to come out of its bucket.
        for at in (0..self.taken.len()).rev() {
            let parent = self.taken[at];
            for next in successors.of(at).rev() {
                match self.cost(parent).checked_add(successors.cost(next, step_cost)).filter(|&cost| cost <= MAX_COST) {
                    Some(cost) => self.reach(successors.state(next, words), cost, parent)?,
                    None => self.overflowed |= self.states.find(successors.state(next, words)).is_none(),
                }
            }
        }
        self.successors = successors;
        self.enqueue(known)
    }

    #[inline]
    fn reach(&mut self, state: &[u64], cost: u64, parent: u32) -> Result<(), Halt> {
        let (node, (number, is_new)) =
            (Node { cost, parent, is_open: true }, self.states.intern(state, self.query.budget)?);
        match is_new {
            true => self.nodes.push(node),
            false if cost < self.cost(number) => self.nodes[number as usize] = node,
            false => return Ok(()),
        }
        self.improved.push(number);
        Ok(())
    }

    fn enqueue(&mut self, known: usize) -> Result<(), Halt> {
        let (states, bounds) = &mut self.scratch;
        if self.is_informed {
            states.clear();
            self.improved.iter().for_each(|&number| states.extend(self.states.state(number).iter().copied()));
            self.query.space.measure(Measure::Bound, states, bounds)?;
        }
        for (at, &number) in self.improved.iter().enumerate() {
            match if self.is_informed { bounds[at] } else { 0 } {
                DEAD => {}
                bound => self.queue.push(self.nodes[number as usize].cost + bound as u64, number),
            }
        }
        self.query.budget.count((self.nodes.len() - known) as u64)?;
        Ok(self.query.budget.poll()?)
    }

    /// The states from this one back to a start.
    pub fn trace(&self, number: u32) -> Vec<u64> {
        let ancestors = std::iter::successors(Some(number), |&child| {
            Some(self.nodes[child as usize].parent).filter(|&parent| parent != NO_PARENT)
        });
        ancestors.flat_map(|number| self.states.state(number)).copied().collect()
    }
}
