//! A smaller space with the same least costs: dead states are dropped, and symmetric ones are merged.

use super::{DEAD, Heuristic, Measure, Shape, Space, Successors};
use crate::limits::Halt;

pub trait Symmetry: Sync {
    /// Replaces each state with one that is as far from a goal, and that stands for its other images too.
    fn canonicalize(&self, states: &mut [u64]) -> Result<(), Halt>;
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
        self.symmetry.map_or(Ok(()), |symmetry| symmetry.canonicalize(&mut out.states))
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
