//! Breadth-first search of a space whose states have clocks that count the moves, where to be earlier is never worse.
//! A state is visited once, whatever its clocks say.

use super::graph::{Node, table};
use super::store::{Interner, append, compact};
use super::{Field, Measure, Query, Successors};
use crate::limits::{Halt, Limit};

const BATCH: usize = 256;
const MAX_BITMAP_BITS: u32 = 28;

enum Seen {
    Bitmap(Vec<u64>),
    Hashed(Interner),
}

struct Search<'s> {
    query: &'s Query<'s>,
    words: usize,
    clocks: &'s [Field],
    seen: Seen,
    /// In the order of their discovery, with their clocks at 0. Parents are kept only for a path.
    states: Vec<u64>,
    parents: Vec<Node>,
}

/// The fewest moves to a goal, and the states on the way if the query wants them. The clocks are the last fields.
pub fn search(query: &Query, clocks: &[Field], most_moves: Option<u64>) -> Result<Option<(u64, Vec<u64>)>, Halt> {
    let (words, budget) = (query.space.words(), query.budget);
    let seen = match clocks {
        [first, ..] if words == 1 && first.bits > 0 && first.shift <= MAX_BITMAP_BITS => {
            Seen::Bitmap(table(0, (1usize << first.shift).div_ceil(64), budget)?)
        }
        _ => Seen::Hashed(Interner::new(words)),
    };
    let mut search = Search { query, words, clocks, seen, states: Vec::new(), parents: Vec::new() };
    search.add(&mut Successors::of_nothing(query.starts, words), 0)?;
    let (mut next, mut batch, mut goals, mut successors) = (0, Vec::new(), Vec::new(), Successors::default());
    for depth in 0..=most_moves.unwrap_or(u64::MAX) {
        let end = search.states.len() / words;
        if next == end {
            break;
        }
        for first in (std::mem::replace(&mut next, end)..end).step_by(BATCH) {
            search.states[first * words..end.min(first + BATCH) * words].clone_into(&mut batch);
            search.set_clocks(&mut batch, depth);
            query.space.measure(Measure::Goal, &batch, &mut goals)?;
            if let Some(at) = goals.iter().position(|&goal| goal != 0) {
                return Ok(Some((depth, search.path_to(first + at, depth))));
            } else if Some(depth) != most_moves {
                query.space.expand(&batch, &mut successors)?;
                budget.tally(goals.len() as u64, (successors.states.len() / words) as u64);
                search.add(&mut successors, first)?;
            }
        }
        budget.prove((depth + 1).saturating_mul(query.space.shape().step_cost.unwrap_or(0)));
    }
    Ok(None)
}

impl Search<'_> {
    fn set_clocks(&self, states: &mut [u64], time: u64) {
        self.clocks
            .iter()
            .for_each(|clock| states.chunks_exact_mut(self.words).for_each(|state| clock.write(state, time)));
    }

    /// `first` is the number of the first state that was expanded.
    fn add(&mut self, successors: &mut Successors, first: usize) -> Result<(), Halt> {
        let (known, budget) = (self.states.len(), self.query.budget);
        self.set_clocks(&mut successors.states, 0);
        let mut is_new = |state: &[u64]| match &mut self.seen {
            Seen::Bitmap(bits) => {
                let (word, bit) = (&mut bits[state[0] as usize / 64], 1 << (state[0] % 64));
                Ok(std::mem::replace(word, *word | bit) & bit == 0)
            }
            Seen::Hashed(states) => states.intern(state, budget).map(|(_, is_new)| is_new),
        };
        if self.words == 1 && !self.query.wants_path {
            let mut limit = Ok(());
            let count =
                compact(&mut successors.states, |state| is_new(&[state]).map_err(|met| limit = Err(met)) == Ok(true));
            self.states.extend(limit.map(|()| &successors.states[..count])?);
        } else {
            for parent in 0..successors.ends.len() {
                for state in successors.of(parent).map(|at| successors.state(at, self.words)) {
                    if is_new(state)? {
                        append(&mut self.states, state);
                        self.parents.extend(self.query.wants_path.then_some((first + parent) as Node));
                    }
                }
            }
        }
        Node::try_from(self.states.len() / self.words).or(Err(Limit::Memory))?;
        budget.count(((self.states.len() - known) / self.words) as u64)?;
        Ok(budget.poll()?)
    }

    fn path_to(&self, mut node: usize, depth: u64) -> Vec<u64> {
        let mut path = vec![0; if self.query.wants_path { (depth as usize + 1) * self.words } else { 0 }];
        for (time, state) in path.chunks_exact_mut(self.words).enumerate().rev() {
            state.copy_from_slice(&self.states[node * self.words..][..self.words]);
            self.set_clocks(state, time as u64);
            node = self.parents[node] as usize;
        }
        path
    }
}
