//! A cap on moves, for searches that go by cost: the moves made so far become one more word of the state.

use super::{Measure, Space, Successors};
use crate::limits::Halt;

pub struct Capped<'s> {
    pub inner: &'s dyn Space,
    pub most: u64,
}

impl Capped<'_> {
    /// The inner space's states, as states of this one with no moves made.
    pub fn widened(&self, states: &[u64]) -> Vec<u64> {
        states.chunks(self.inner.words()).flat_map(|state| state.iter().copied().chain([0])).collect()
    }

    pub fn narrowed(&self, states: &[u64]) -> Vec<u64> {
        states.chunks(self.words()).flat_map(|state| &state[..state.len() - 1]).copied().collect()
    }
}

impl Space for Capped<'_> {
    fn words(&self) -> usize {
        self.inner.words() + 1
    }

    fn bits(&self) -> usize {
        self.words() * 64
    }

    fn step_cost(&self) -> Option<u64> {
        self.inner.step_cost()
    }

    fn bound_may_grow(&self) -> bool {
        self.inner.bound_may_grow()
    }

    fn expand(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        let (words, mut own) = (self.inner.words(), Successors::default());
        out.clear();
        for (state, made) in states.chunks(words + 1).map(|state| (&state[..words], state[words])) {
            if made < self.most {
                self.inner.expand(state, &mut own)?;
                own.retain_changed(state);
                out.states.extend(own.states.chunks(words).flat_map(|next| next.iter().copied().chain([made + 1])));
                out.costs.extend(&own.costs);
            }
            out.ends.push((out.states.len() / (words + 1)) as u32);
        }
        Ok(())
    }

    fn measure(&self, what: Measure, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        self.inner.measure(what, &self.narrowed(states), out)
    }
}

impl Successors {
    fn retain_changed(&mut self, parent: &[u64]) {
        let changed: Vec<bool> = self.states.chunks(parent.len()).map(|next| next != parent).collect();
        self.retain(parent.len(), |at| changed[at]);
    }
}
