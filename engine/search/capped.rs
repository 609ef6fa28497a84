//! A cap on moves, for searches that go by cost: the moves made so far become one more word of the state.

use super::{Heuristic, Measure, Query, Shape, Solution, Space, Successors};
use crate::limits::Halt;
use std::borrow::Cow;

/// The states that at most so many moves reach, if there is a cap. They are then one word wider than the query's own.
pub struct Capped<'q> {
    inner: &'q Query<'q>,
    most: Option<u64>,
    starts: Vec<u64>,
    heuristic: Option<Widened<'q>>,
}

/// A bound on the query's own states, for those of the capped query.
pub struct Widened<'h> {
    inner: &'h dyn Heuristic,
    /// Those of a state without its count, if it has one.
    words: Option<usize>,
}

impl<'q> Capped<'q> {
    pub fn new(inner: &'q Query<'q>, most: Option<u64>) -> Capped<'q> {
        let with_no_moves = |state: &[u64]| [state, &[0]].concat();
        let starts = most.map(|_| inner.starts.chunks(inner.space.words()).flat_map(with_no_moves).collect());
        let capped = Capped { inner, most, starts: starts.unwrap_or_default(), heuristic: None };
        Capped { heuristic: inner.heuristic.map(|heuristic| capped.widened(heuristic)), ..capped }
    }

    pub fn widened<'h>(&self, inner: &'h dyn Heuristic) -> Widened<'h> {
        Widened { inner, words: self.most.map(|_| self.inner.space.words()) }
    }

    pub fn query(&self) -> Query<'_> {
        let heuristic = self.heuristic.as_ref().map(|heuristic| heuristic as &dyn Heuristic);
        match self.most {
            Some(_) => Query { space: self, heuristic, starts: &self.starts, ..*self.inner },
            None => *self.inner,
        }
    }

    /// A solution of the capped query, as one of the query itself.
    pub fn restored(&self, found: Option<Solution>) -> Option<Solution> {
        let without_counts =
            |found: Solution| Solution { states: uncounted(&found.states, self.inner.space.words()), ..found };
        if self.most.is_some() { found.map(without_counts) } else { found }
    }
}

/// States of so many words, without the count of moves that follows each.
pub fn uncounted(states: &[u64], words: usize) -> Vec<u64> {
    states.chunks(words + 1).flat_map(|state| &state[..words]).copied().collect()
}

impl Space for Capped<'_> {
    fn shape(&self) -> Shape {
        let inner = self.inner.space.shape();
        Shape { words: inner.words + 1, bits: (inner.words + 1) * 64, ..inner }
    }

    fn expand(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        let (words, mut own) = (self.inner.space.words(), Successors::default());
        out.clear();
        for (state, made) in states.chunks(words + 1).map(|state| (&state[..words], state[words])) {
            if Some(made) < self.most {
                self.inner.space.expand(state, &mut own)?;
                // With the count, a move that changes nothing would look like a new state.
                for (at, next) in own.states.chunks(words).enumerate().filter(|(_, next)| *next != state) {
                    out.states.extend(next.iter().copied().chain([made + 1]));
                    out.costs.extend(own.costs.get(at));
                }
            }
            out.ends.push((out.states.len() / (words + 1)) as u32);
        }
        Ok(())
    }

    fn measure(&self, what: Measure, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        self.inner.space.measure(what, &uncounted(states, self.inner.space.words()), out)
    }
}

impl Widened<'_> {
    fn narrowed<'s>(&self, states: &'s [u64]) -> Cow<'s, [u64]> {
        self.words.map_or(states.into(), |words| uncounted(states, words).into())
    }
}

impl Heuristic for Widened<'_> {
    fn bounds(&self, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        self.inner.bounds(&self.narrowed(states), out)
    }

    fn guesses(&self, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        self.inner.guesses(&self.narrowed(states), out)
    }
}
