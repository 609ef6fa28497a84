//! Plan neighborhood graph search: the best solution among the states near a known one. It needs no heuristic.

use super::nodes::{HashedNodes, Stop};
use super::store::Interner;
use super::{DEAD, Heuristic, Query, Solution, Successors, Tally, astar, finish};
use crate::limits::Halt;

const BATCH: usize = 256;

/// As a heuristic, it calls every other state dead.
struct Neighborhood(Interner, usize);

impl Heuristic for Neighborhood {
    fn bounds(&self, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        self.0.prefetch(states);
        out.clear();
        out.extend(states.chunks_exact(self.1).map(|state| self.0.find(state).map_or(DEAD, |_| 0)));
        Ok(())
    }
}

/// Takes about `most` states, breadth first from all those of the path. It proves nothing of other solutions.
pub fn search(query: &Query, path: &[u64], most: usize) -> Result<Option<Solution>, Stop> {
    let (words, budget) = (query.space.words(), query.budget);
    let (mut near, mut successors, mut tally) = (Interner::new(words), Successors::default(), Tally::new(query));
    path.chunks(words).try_for_each(|state| near.intern(state, budget).map(drop))?;
    let (mut expanded, mut bounds) = (0, Vec::new());
    while expanded < near.len() && near.len() < most {
        let end = near.len().min(expanded + BATCH);
        let batch = &near.states()[expanded * words..end * words];
        query.bounds(batch, &mut bounds)?;
        let alive = batch.chunks(words).zip(&bounds).filter(|(_, bound)| **bound != DEAD).flat_map(|(state, _)| state);
        query.space.expand(&alive.copied().collect::<Vec<u64>>(), &mut successors)?;
        near.prefetch(&successors.states);
        successors.states.chunks(words).try_for_each(|state| near.intern(state, budget).map(drop))?;
        if tally.add(&successors) {
            finish(tally.report(0))?;
        }
        expanded = end;
    }
    let (near, cap) = (Neighborhood(near, words), budget.cap_proofs(0));
    let query = &Query { heuristic: Some(&near), ..*query };
    let found = finish(astar::search(query, &mut HashedNodes::new(query, None), false));
    budget.cap_proofs(cap);
    found
}
