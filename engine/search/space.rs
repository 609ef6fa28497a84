//! What a search needs of a puzzle: packed states, and the moves between them.

use super::sweep::{Fused, Pass};
use crate::limits::Halt;

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// A state is so many words, and a batch of states is those words end to end.
    pub words: usize,
    /// How many bits a state takes. If it is one word, they are its lowest.
    pub bits: usize,
    /// The cost of every move, if all cost the same.
    pub step_cost: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// 1 for a goal, and otherwise 0.
    Goal,
    /// The value to maximize or minimize.
    Objective,
}

/// Calls take batches, so that native code runs in a tight loop and tables can be prefetched.
pub trait Space: Sync {
    fn shape(&self) -> Shape;

    /// Replaces `out` with the moves from each state, in the same order on every back end. A state may be
    /// listed among its own successors, which is no edge.
    fn expand(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt>;

    /// Replaces `out` with a number for each state.
    fn measure(&self, what: Measure, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt>;

    /// For one-word states: replaces `out` with those successors whose bit in `seen` was clear, and sets their bits. It
    /// may stop after any state, and gives the number that it did. `expand` is for the rest.
    fn expand_unseen(&self, _states: &[u64], _seen: &mut [u64], out: &mut Successors) -> Result<usize, Halt> {
        out.clear();
        Ok(0)
    }

    /// Code for a sweep, if there can be any and a sweep that has made so many moves would repay it.
    fn fused(&self, _: Pass, _work: u64) -> Option<Box<dyn Fused>> {
        None
    }

    fn words(&self) -> usize {
        self.shape().words
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Successors {
    pub states: Vec<u64>,
    /// The cost of each, or nothing where the space has a `step_cost`.
    pub costs: Vec<u64>,
    /// For each state expanded, how many successors it and those before it have.
    pub ends: Vec<u32>,
}

impl Successors {
    /// These states, as the successors at no cost of one state that does not exist.
    pub fn of_nothing(states: &[u64], words: usize) -> Successors {
        let count = states.len() / words;
        Successors { states: states.to_vec(), costs: vec![0; count], ends: vec![count as u32] }
    }

    pub fn clear(&mut self) {
        self.states.clear();
        self.costs.clear();
        self.ends.clear();
    }

    /// The positions of the successors of the state at this position in the batch.
    #[inline]
    pub fn of(&self, parent: usize) -> std::ops::Range<usize> {
        parent.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[parent] as usize
    }

    #[inline]
    pub fn state(&self, at: usize, words: usize) -> &[u64] {
        &self.states[at * words..][..words]
    }

    #[inline]
    pub fn cost(&self, at: usize, step_cost: Option<u64>) -> u64 {
        step_cost.unwrap_or_else(|| self.costs[at])
    }

    /// Keeps the successors whose position passes the test.
    pub fn retain(&mut self, words: usize, keep: impl Fn(usize) -> bool) {
        let (mut at, mut kept) = (0, 0);
        for end in &mut self.ends {
            while at < *end as usize {
                if keep(at) {
                    match words {
                        1 => self.states[kept] = self.states[at],
                        _ => self.states.copy_within(at * words..(at + 1) * words, kept * words),
                    }
                    if !self.costs.is_empty() {
                        self.costs[kept] = self.costs[at];
                    }
                    kept += 1;
                }
                at += 1;
            }
            *end = kept as u32;
        }
        self.states.truncate(kept * words);
        self.costs.truncate(kept);
    }
}
