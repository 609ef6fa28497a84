//! Ends a search at once where an invariant shows that there is no solution.

use super::{Decision, Planner};
use crate::model::{Facts, HintKind};
use crate::search::{Aim, Space};
use crate::solve::Plan;
use crate::solve::search::Attempt;

impl<'p> Planner<'p> {
    /// Why no start can reach a goal, if an invariant shows that.
    pub fn reason(&self) -> Option<String> {
        if self.ungrounded.is_some() && self.learned.knowledge.is_none() {
            return self.by_congruence.get_or_init(|| self.search.obstacle_by_congruence()).clone();
        }
        let derived =
            self.learned.derived().filter(|_| self.search.problem.spec.goal.is_some() && self.horizon.is_none())?;
        let is_hopeless = || self.search.hopeful(&self.informed()).is_ok_and(<[u64]>::is_empty);
        if self.learned.proved_hints.contains(&HintKind::Unsolvable) && is_hopeless() {
            return Some("a hint says so, and is proved".to_owned());
        }
        let reasons: Vec<String> = self
            .search
            .starts
            .chunks(self.search.rules.words())
            .map(|start| derived.obstacle(start))
            .collect::<Option<_>>()?;
        reasons.into_iter().next()
    }

    pub(super) fn obstacle(&self, plan: Plan) -> Option<Decision<'p>> {
        (self.search.question.aim != Aim::Census).then_some(())?;
        self.remark(format!("there is no solution: {}", self.reason()?));
        let plan = Plan::new(&Facts::default(), &self.search.question, &self.search.solver.options).unwrap_or(plan);
        Some(Decision::Answer(None, Attempt { plan, facts: Facts::default(), learned: self.learned.clone() }))
    }
}
