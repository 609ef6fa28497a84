//! Keeps what is derived from deciding more than it proves: it must agree with the moves, and holds only up to its horizon.

use super::{Decision, Planner};
use crate::lang::{Evaluated, Sources};
use crate::model::derived::Horizon;
use crate::model::ground::Cause;
use crate::search::{Aim, Solution, Space};
use crate::solve::knowledge::{Knowledge, Learned};
use crate::solve::search::Attempt;
use crate::solve::{Algorithm, Options, Plan};
use std::sync::Arc;

/// For the walks of a case that takes up the facts of another.
const CHECK_EFFORT: u64 = 1 << 11;
const MAX_CHECKED_PATH: usize = 256;

/// Why what is derived holds no further.
pub fn described(horizon: Horizon, sources: &Sources) -> String {
    let line = sources.line_of(horizon.span);
    match horizon.cause {
        Cause::Error => format!("line {line} may give an error once the cost is {}", horizon.cost),
        Cause::NotFollowed => format!("the ground rules cannot follow line {line}"),
    }
}

impl<'p> Planner<'p> {
    /// Goes on with these facts, as far as they hold of this case.
    pub(super) fn take_up(&mut self, knowledge: Arc<Knowledge>) {
        let search = self.search;
        if search.cross_check(&knowledge.derived, |check| check.on_walks(&search.starts, CHECK_EFFORT)).is_err() {
            return self.renounce();
        }
        self.horizon = search.horizon(&knowledge.derived);
        self.learned.knowledge = Some(knowledge);
        search.budget.cap_proofs(self.horizon.map_or(u64::MAX, |horizon| horizon.cost));
        // The best value is among all states, whatever they cost.
        let cost = if search.question.aim == Aim::Goal { search.budget.bound().max(1) } else { u64::MAX };
        self.renounce_past_horizon(cost);
    }

    /// Drops all that was derived, for good.
    pub(super) fn renounce(&mut self) {
        (self.learned, self.may_ground, self.next_round) = (Learned::default(), false, f64::INFINITY);
        (self.runner_up, self.beside) = (None, None);
        self.approximation.forget_facts();
    }

    /// Says whether it has.
    fn renounce_past_horizon(&mut self, cost: u64) -> bool {
        let passed = self.horizon.filter(|horizon| self.learned.knowledge.is_some() && cost > horizon.cost);
        let Some(horizon) = passed else { return false };
        let why = described(horizon, &self.search.problem.spec.sources);
        self.remark(format!("nothing that was derived is used, because {why}"));
        self.renounce();
        true
    }

    /// Holds the ground rules against some states of the search, and a solution's. Says whether they have been dropped.
    pub(super) fn renounce_if_unfaithful(&mut self, found: Option<&Solution>) -> bool {
        let (search, Some(derived)) = (self.search, self.learned.derived()) else { return false };
        let mut states = search.rules.sample.take();
        states.extend(found.iter().flat_map(|found| &found.states).take(MAX_CHECKED_PATH * search.rules.words()));
        let is_unfaithful = search.cross_check(derived, |check| check.on_states(&states)).is_err();
        if is_unfaithful {
            self.renounce();
            self.approximation.forget_bounds();
            search.budget.withdraw_bound();
        }
        is_unfaithful
    }

    /// What must replace a leader that has proved this bound, if it leans on facts that no longer hold.
    pub(super) fn unseat_unsound_leader(&mut self, bound: u64) -> Option<Decision<'p>> {
        self.renounce_past_horizon(bound);
        if self.learned.knowledge.is_some() {
            return None;
        }
        let relies_on_facts = self.leader.as_ref().is_some_and(|leader| leader.learned.knowledge.is_some());
        if !relies_on_facts {
            self.search.budget.cap_proofs(u64::MAX);
        }
        relies_on_facts.then_some(Decision::Restart)
    }

    /// Whether an attempt's answer stands. One that is not proved best claims no more than the bound, which is capped.
    pub(super) fn is_upheld(&mut self, found: Option<&Solution>, attempt: &Attempt) -> bool {
        if attempt.learned.knowledge.is_none() {
            return true;
        } else if self.gap.is_some_and(|gap| gap.limit.is_some()) {
            self.renounce_if_unfaithful(found);
            return true;
        }
        let cost = if self.gap.is_some() { 0 } else { found.map_or(u64::MAX, |found| found.cost) };
        let is_upheld = self.learned.knowledge.is_some()
            && !self.renounce_past_horizon(cost)
            && !self.renounce_if_unfaithful(found);
        self.gap.take_if(|_| !is_upheld);
        is_upheld
    }

    /// The search that needs nothing derived. An algorithm that was asked for and does gives way to the planner's choice.
    pub(super) fn plain_attempt(&mut self) -> Evaluated<Attempt> {
        let (question, options) = (&self.search.question, &self.search.solver.options);
        self.search.budget.cap_proofs(u64::MAX);
        let plan = Plan::new(&self.facts, question, options).or_else(|_| {
            Plan::new(&self.facts, question, &Options { algorithm: Algorithm::Auto, ..options.clone() })
        })?;
        Ok(Attempt { plan, facts: self.facts.clone(), learned: Learned::default() })
    }
}
