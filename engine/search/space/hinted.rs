//! A space made smaller by the author's hints: dead states are dropped, and symmetric ones are merged.

use super::{Field, Measure, Space, Successors};
use crate::limits::Halt;
use indexmap::IndexSet;

pub struct Hinted<'s> {
    pub inner: &'s dyn Space,
    pub drops_dead: bool,
    pub merges: bool,
}

impl Hinted<'_> {
    /// Applies the hints to a batch of successors.
    pub fn reduce(&self, out: &mut Successors) -> Result<(), Halt> {
        let words = self.words();
        if self.drops_dead {
            let mut dead = Vec::new();
            self.inner.measure(Measure::Dead, &out.states, &mut dead)?;
            out.retain(words, |at| dead[at] == 0);
        }
        if self.merges {
            // Any image will do as the stand-in. The least is the same for all of them if the symmetries form a group.
            let mut images = Successors::default();
            self.inner.images(&out.states, &mut images)?;
            for (at, state) in out.states.chunks_exact_mut(words).enumerate().filter(|_| !images.states.is_empty()) {
                let own = &images.states[images.of(at).start * words..images.of(at).end * words];
                match state {
                    [word] => *word = own.iter().fold(*word, |least, &image| least.min(image)),
                    _ => own.chunks_exact(words).min().into_iter().for_each(|least| {
                        if *least < *state {
                            state.copy_from_slice(least)
                        }
                    }),
                }
            }
        }
        Ok(())
    }
}

impl Space for Hinted<'_> {
    fn words(&self) -> usize {
        self.inner.words()
    }

    fn bits(&self) -> usize {
        self.inner.bits()
    }

    fn step_cost(&self) -> Option<u64> {
        self.inner.step_cost()
    }

    fn bound_may_grow(&self) -> bool {
        self.inner.bound_may_grow()
    }

    fn busy_field(&self) -> Option<Field> {
        self.inner.busy_field()
    }

    fn bounds_of_block(&self, state: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        self.inner.bounds_of_block(state, out)
    }

    fn expand(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        self.inner.expand(states, out)?;
        self.reduce(out)
    }

    fn measure(&self, what: Measure, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        self.inner.measure(what, states, out)
    }
}

/// The state, and all that its symmetries lead to.
pub fn orbit(space: &dyn Space, state: &[u64]) -> Result<IndexSet<Vec<u64>>, Halt> {
    let (mut orbit, mut images, mut next) = (IndexSet::from([state.to_vec()]), Successors::default(), 0);
    while let Some(state) = orbit.get_index(next) {
        space.images(state, &mut images)?;
        orbit.extend(images.states.chunks(space.words()).map(<[u64]>::to_vec));
        next += 1;
    }
    Ok(orbit)
}
