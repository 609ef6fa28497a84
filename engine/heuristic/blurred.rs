//! Any pattern of values: those that it does not keep all become one, and what is left is searched in full.

use super::items::{Items, Kept};
use super::survey::Survey;
use crate::lang::eval::Evaluated;
use crate::limits::{Budget, Halt};
use crate::model::Fixed;
use crate::search::space::{Measure, Space, Successors};

pub const MAX_STATES: usize = 1 << 24;

struct Blur {
    items: Items,
    kept: Kept,
    /// The code that stands for all the others.
    other: u64,
}

impl Blur {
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
struct View<'v> {
    inner: &'v dyn Space,
    blur: &'v Blur,
    goal: Fixed,
}

impl Space for View<'_> {
    fn words(&self) -> usize {
        self.inner.words()
    }

    fn bits(&self) -> usize {
        self.inner.bits()
    }

    fn step_cost(&self) -> Option<u64> {
        None
    }

    fn expand(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        let (words, step_cost) = (self.words(), self.inner.step_cost());
        self.inner.expand(states, out)?;
        self.blur.apply(&mut out.states, words);
        out.costs.resize(out.states.len() / words, step_cost.unwrap_or(0));
        for (parent, from) in states.chunks(words).enumerate() {
            for at in out.of(parent) {
                out.costs[at] *= u64::from(self.blur.is_paid(from, out.state(at, words)));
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

pub struct Blurred {
    blur: Blur,
    survey: Survey,
}

impl Blurred {
    /// `None` if it has too many states.
    pub fn new(
        items: &Items,
        kept: &Kept,
        space: &dyn Space,
        starts: &[u64],
        goal: &Fixed,
        budget: &Budget,
    ) -> Evaluated<Option<Blurred>> {
        let words = space.words();
        // A value that is really in use, so that it is in range. If there is none, there is nothing to blur.
        let mut codes = starts.chunks(words).chain([&goal.state[..]]).flat_map(|state| items.codes(state));
        let is_dropped = |code: &u64| kept.all().all(|own| own != *code);
        let other = codes.find(is_dropped).or_else(|| (0..).find(is_dropped)).unwrap_or(0);
        let blur = Blur { items: items.clone(), kept: kept.clone(), other };
        let view =
            View { inner: space, blur: &blur, goal: Fixed { state: blur.applied(&goal.state, words), ..goal.clone() } };
        let survey = Survey::new(&view, &blur.applied(starts, words), MAX_STATES, budget)?;
        Ok(survey.map(|survey| Blurred { blur, survey }))
    }

    /// Whether it has an entry for all that these starts lead to.
    pub fn covers(&self, starts: &[u64], words: usize) -> bool {
        self.blur.applied(starts, words).chunks(words).all(|start| self.survey.cost(start).is_some())
    }

    pub fn join(&self, states: &[u64], words: usize, bounds: &mut [i64], join: impl Fn(i64, i64) -> i64) {
        let states = self.blur.applied(states, words);
        self.survey.states.prefetch(&states);
        for (state, bound) in states.chunks_exact(words).zip(bounds) {
            *bound = join(*bound, self.survey.cost(state).unwrap_or(0));
        }
    }

    pub fn bytes(&self) -> usize {
        self.survey.states.states().len() * 8 + self.survey.costs.len() * 32
    }
}
