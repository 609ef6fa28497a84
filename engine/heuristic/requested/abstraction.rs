//! A domain abstraction, for any pattern of values: those that it does not keep all become one, and what is left is
//! searched in full.

use super::items::{Items, Kept};
use crate::lang::Evaluated;
use crate::limits::{Budget, Halt};
use crate::model::PartialState;
use crate::search::graph::CostTable;
use crate::search::{Measure, Shape, Space, Successors};

pub const MAX_STATES: usize = 1 << 24;

struct Abstraction {
    items: Items,
    kept: Kept,
    /// The code that stands for all the others.
    other: u64,
}

impl Abstraction {
    fn apply(&self, states: &mut [u64], words: usize) {
        for state in states.chunks_exact_mut(words) {
            for place in &self.items.places {
                let code = place.read(state);
                place.write(state, if self.kept.all().any(|kept| kept == code) { code } else { self.other });
            }
        }
    }

    fn applied(&self, states: &[u64], words: usize) -> Vec<u64> {
        let mut states = states.to_vec();
        self.apply(&mut states, words);
        states
    }

    fn is_paid(&self, from: &[u64], to: &[u64]) -> bool {
        let displaces = |(a, b): (u64, u64)| a != b && (self.kept.own.contains(&a) || self.kept.own.contains(&b));
        !self.kept.is_additive || self.items.codes(from).zip(self.items.codes(to)).any(displaces)
    }
}

/// The puzzle as the pattern sees it.
struct AbstractSpace<'v> {
    inner: &'v dyn Space,
    abstraction: &'v Abstraction,
    goal: PartialState,
}

impl Space for AbstractSpace<'_> {
    fn shape(&self) -> Shape {
        Shape { step_cost: None, ..self.inner.shape() }
    }

    fn expand(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        let (words, step_cost) = (self.words(), self.inner.shape().step_cost);
        self.inner.expand(states, out)?;
        self.abstraction.apply(&mut out.states, words);
        out.costs.resize(out.states.len() / words, step_cost.unwrap_or(0));
        for (parent, from) in states.chunks(words).enumerate() {
            for at in out.of(parent) {
                out.costs[at] *= u64::from(self.abstraction.is_paid(from, out.state(at, words)));
            }
        }
        Ok(())
    }

    fn measure(&self, _: Measure, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        let is_goal =
            |state: &[u64]| (0..state.len()).all(|at| (state[at] ^ self.goal.state[at]) & self.goal.mask[at] == 0);
        *out = states.chunks(self.words()).map(|state| is_goal(state).into()).collect();
        Ok(())
    }
}

pub struct AbstractCosts {
    abstraction: Abstraction,
    table: CostTable,
}

impl AbstractCosts {
    /// `None` if it has too many states.
    pub fn new(
        items: &Items,
        kept: &Kept,
        space: &dyn Space,
        starts: &[u64],
        goal: &PartialState,
        budget: &Budget,
    ) -> Evaluated<Option<AbstractCosts>> {
        let words = space.words();
        // A value that is really in use, so that it is in range. If there is none, there is nothing to merge.
        let mut codes = starts.chunks(words).chain([&goal.state[..]]).flat_map(|state| items.codes(state));
        let is_dropped = |code: &u64| kept.all().all(|own| own != *code);
        let other = codes.find(is_dropped).or_else(|| (0..).find(is_dropped)).unwrap_or(0);
        let abstraction = Abstraction { items: items.clone(), kept: kept.clone(), other };
        let view = AbstractSpace {
            inner: space,
            abstraction: &abstraction,
            goal: PartialState { state: abstraction.applied(&goal.state, words), ..goal.clone() },
        };
        let table = CostTable::new(&view, &abstraction.applied(starts, words), MAX_STATES, budget)?;
        Ok(table.map(|table| AbstractCosts { abstraction, table }))
    }

    /// Whether it has an entry for all that these starts lead to.
    pub fn covers(&self, starts: &[u64], words: usize) -> bool {
        self.abstraction.applied(starts, words).chunks(words).all(|start| self.table.cost(start).is_some())
    }

    pub fn join(&self, states: &[u64], words: usize, bounds: &mut [i64], join: impl Fn(i64, i64) -> i64) {
        let states = self.abstraction.applied(states, words);
        self.table.states.prefetch(&states);
        for (state, bound) in states.chunks_exact(words).zip(bounds) {
            *bound = join(*bound, self.table.cost(state).unwrap_or(0));
        }
    }

    pub fn bytes(&self) -> usize {
        self.table.states.states().len() * 8 + self.table.costs.len() * 32
    }
}
