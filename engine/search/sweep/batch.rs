//! The moves of the next few states of a sweep, made in the hope that no other state will turn up among them.

use super::Failure;
use super::cell::Cell;
use super::fused::Pass;
use crate::search::store::append;
use crate::search::{Aim, Measure, Query, Successors};

const MAX_SIZE: usize = 256;

#[derive(Default)]
pub struct Batch {
    size: usize,
    keys: Vec<u64>,
    cells: Vec<Cell>,
    states: Vec<u64>,
    endings: Vec<i64>,
    /// Whether a path must stop at an ending, as one to a goal does. One to a best value may go on.
    stops: bool,
    step_cost: Option<u64>,
    /// The states that it goes on from, with their successors and the keys of those.
    open: Vec<u64>,
    successors: Successors,
    next_keys: Vec<u64>,
    /// How many have been taken, of the states and of the open ones.
    taken: [usize; 2],
}

impl Batch {
    pub fn forget(&mut self) {
        self.keys.truncate(self.taken[0]);
    }

    pub fn is_next(&self, key: u64) -> bool {
        self.keys.get(self.taken[0]) == Some(&key)
    }

    pub fn expand(
        &mut self,
        query: &Query,
        pass: Pass,
        live: impl Iterator<Item = (u64, Cell)>,
    ) -> Result<(), Failure> {
        let (shape, words) = (query.space.shape(), query.space.words());
        self.size = if self.taken[0] < self.keys.len() { self.taken[0] } else { (2 * self.size + 1).min(MAX_SIZE) };
        (self.taken, self.stops, self.step_cost) = ([0; 2], pass.aim == Aim::Goal, shape.step_cost);
        self.keys.clear();
        self.cells.clear();
        for (key, cell) in live.take(self.size) {
            self.keys.push(key);
            self.cells.push(cell);
        }
        pass.order.states(&self.keys, words, &mut self.states);
        self.states
            .chunks_exact_mut(words)
            .zip(&self.cells)
            .for_each(|(state, &cell)| pass.format.complete(cell, state));
        query.space.measure(Measure::Goal, &self.states, &mut self.endings)?;
        if !pass.aim.needs_goal() {
            self.endings.fill(1);
        }
        self.open.clear();
        let open = self.states.chunks_exact(words).zip(&self.endings).filter(|(_, ends)| !self.stops || **ends == 0);
        open.for_each(|(state, _)| append(&mut self.open, state));
        query.space.expand(&self.open, &mut self.successors)?;
        pass.order.keys(&self.successors.states, words, &mut self.next_keys)
    }

    /// The next state, whether a path may end there, and the key, the state and the cost of each of its moves.
    #[inline]
    pub fn take(&mut self) -> (&[u64], bool, impl Iterator<Item = (u64, &[u64], u64)>) {
        let ([at, open], words) = (self.taken, self.states.len() / self.cells.len());
        let is_ending = self.endings[at] != 0;
        let is_open = !(self.stops && is_ending);
        self.taken = [at + 1, open + usize::from(is_open)];
        let Batch { states, successors, next_keys, step_cost, .. } = &*self;
        let moves = if is_open { successors.of(open) } else { 0..0 };
        let moves = moves.map(move |to| (next_keys[to], successors.state(to, words), successors.cost(to, *step_cost)));
        (&states[at * words..][..words], is_ending, moves)
    }
}
