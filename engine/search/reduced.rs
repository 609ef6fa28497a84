//! A smaller space with the same least costs: dead states are dropped, and symmetric ones are merged.

use super::{DEAD, Heuristic, Measure, Shape, Space, Successors};
use crate::limits::Halt;
use indexmap::IndexSet;

pub trait Symmetry: Sync {
    /// Replaces `out` with the states that are as far from a goal as each of these.
    fn images(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt>;

    /// The state, and all that its images lead to.
    fn orbit(&self, state: &[u64]) -> Result<IndexSet<Vec<u64>>, Halt> {
        let (mut orbit, mut images, mut next) = (IndexSet::from([state.to_vec()]), Successors::default(), 0);
        while let Some(member) = orbit.get_index(next) {
            self.images(member, &mut images)?;
            orbit.extend(images.states.chunks(state.len()).map(<[u64]>::to_vec));
            next += 1;
        }
        Ok(orbit)
    }
}

pub struct Reduced<'s> {
    pub inner: &'s dyn Space,
    /// A state is dropped if this says that it is dead.
    pub dead_test: Option<&'s dyn Heuristic>,
    pub symmetry: Option<&'s dyn Symmetry>,
}

impl Reduced<'_> {
    pub fn reduce(&self, out: &mut Successors) -> Result<(), Halt> {
        let words = self.words();
        if let Some(dead_test) = self.dead_test {
            let mut bounds = Vec::new();
            dead_test.bounds(&out.states, &mut bounds)?;
            out.retain(words, |at| bounds[at] != DEAD);
        }
        if let Some(symmetry) = self.symmetry {
            let mut images = Successors::default();
            symmetry.images(&out.states, &mut images)?;
            for (at, state) in out.states.chunks_exact_mut(words).enumerate().filter(|_| !images.states.is_empty()) {
                canonicalize(state, &images.states[images.of(at).start * words..images.of(at).end * words]);
            }
        }
        Ok(())
    }
}

/// Any image will do to stand for the state. The least is the same for all of them if the symmetries form a group.
#[inline]
fn canonicalize(state: &mut [u64], images: &[u64]) {
    if let [word] = state {
        *word = images.iter().fold(*word, |least, &image| least.min(image));
    } else if let Some(least) = images.chunks_exact(state.len()).min().filter(|&least| *least < *state) {
        state.copy_from_slice(least);
    }
}

impl Space for Reduced<'_> {
    fn shape(&self) -> Shape {
        self.inner.shape()
    }

    fn expand(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        self.inner.expand(states, out)?;
        self.reduce(out)
    }

    fn measure(&self, what: Measure, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        self.inner.measure(what, states, out)
    }
}
