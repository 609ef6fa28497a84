//! Who leads at first, and who follows a leader that cannot go on.

use super::run::Run;
use super::{Decision, FIRST_ROUND, Planner};
use crate::lang::Evaluated;
use crate::limits::{Limit, locked};
use crate::model::HintKind;
use crate::search::Aim;
use crate::search::sweep::Sample;
use crate::solve::Algorithm;
use crate::solve::algorithms::Method;
use crate::solve::answer::Gap;
use crate::solve::candidates::{Role, may_sweep, plans};
use crate::solve::job::key_fields;
use crate::solve::plan::Plan;
use crate::solve::search::Attempt;

/// For an algorithm that needs facts and has not earned them, these are spent before it begins.
const ADVANCE_STEPS: f64 = 1e6;
/// For the ground rules, where it cannot run at all without them.
const NEEDED_GROUNDING: u64 = 1 << 24;

impl<'p> Planner<'p> {
    /// A plain search, unless the case has facts at once.
    pub(super) fn opening(&mut self) -> Evaluated<Decision<'p>> {
        let (search, options) = (self.search, &self.search.solver.options);
        let plain = Plan::new(&self.facts, &search.question, options);
        let is_guided = matches!(options.algorithm, Algorithm::Astar | Algorithm::Idastar);
        let (has_inherited, needs_facts) = (self.inherit(), is_guided || plain.is_err());
        if has_inherited || needs_facts && self.may_ground && search.question.aim == Aim::Goal {
            self.learn(
                if needs_facts { ADVANCE_STEPS } else { 0.0 },
                if plain.is_err() { NEEDED_GROUNDING } else { 0 },
            );
            if let Some(decision) = self.informed_opening() {
                return Ok(decision);
            }
        }
        let plan = plain.or_else(|_| Plan::new(&self.informed(), &search.question, options))?;
        let facts = if self.learned.knowledge.is_some() { self.informed() } else { self.facts.clone() };
        Ok(Decision::Lead(Run::new(search, Attempt { plan, facts, learned: self.learned.clone() })))
    }

    /// Takes up the facts and tables of an earlier case with the same rules, and says whether there was one.
    fn inherit(&mut self) -> bool {
        let may_inherit = self.next_round.is_finite() && self.search.question.aim != Aim::Census;
        let Some((knowledge, learning)) = may_inherit.then(|| self.search.inherited()).flatten() else { return false };
        self.learning = Some(learning);
        self.take_up(knowledge);
        true
    }

    /// What won the last such case leads, if it may.
    fn informed_opening(&self) -> Option<Decision<'p>> {
        let (plans, winner) = (self.candidates(), self.learning.as_ref().and_then(|own| *locked(&own.winner)));
        let again = plans.iter().find(|plan| winner.is_some_and(|winner| winner.has_method_of(plan)));
        match again.or(plans.last()) {
            Some(&plan) => Some(self.obstacle(plan).unwrap_or_else(|| self.lead_by(plan))),
            None => (self.horizon.is_some() && self.learned.knowledge.is_none()).then_some(Decision::Restart),
        }
    }

    /// Once a search has proved large enough to repay that, it is asked whether every move leads on.
    pub(super) fn sweep_if_ordered(&mut self, steps: f64) -> Option<Decision<'p>> {
        (steps >= FIRST_ROUND && !std::mem::replace(&mut self.has_sought_order, true)).then_some(())?;
        let (search, facts) = (self.search, self.informed());
        let is_free = search.solver.options.algorithm == Algorithm::Auto && !search.approximates();
        (is_free && may_sweep(&facts, &search.question)).then_some(())?;
        Sample::new(&search.rules, &search.starts, search.budget).order(&key_fields(search.problem, &facts).0)?;
        self.facts.is_ordered = true;
        self.candidates().pop().filter(Plan::is_sweep).map(|plan| self.lead_by(plan))
    }

    pub(super) fn appoint(&mut self, attempt: &Attempt) {
        let (search, former) = (self.search, self.leader.replace(attempt.clone()).map(|former| former.plan));
        if let Some(former) = former.filter(|former| !former.has_method_of(&attempt.plan)) {
            let (name, bound) = (former.method.value.name(), search.budget.bound());
            self.remark(format!("{name} led before, until it had searched to a cost of {bound}"));
        }
        // A census that begins again counts every state anew.
        if search.question.aim == Aim::Census && former.is_some() {
            search.budget.forget();
        }
        let goes_on = attempt.plan.is_memoless() && former.is_some_and(|former| former.is_memoless());
        if !goes_on && search.solver.options.trusts_hints && !HintKind::of(search.problem.spec).is_empty() {
            search.budget.withdraw_bound();
        }
    }

    /// If no other plan can take over, an anytime search answers with its incumbent.
    pub(super) fn after_limit(&mut self, limit: Limit, stopped: Attempt) -> Evaluated<Decision<'p>> {
        let options = &self.search.solver.options;
        let successor = match limit {
            _ if options.algorithm != Algorithm::Auto => None,
            Limit::Memory => self.after_filling_memory(stopped),
            Limit::States if options.outlasts_plain_search => self.guided_successor(stopped.plan),
            _ => None,
        };
        if let Some(plan) = successor {
            return Ok(self.lead_by(plan));
        }
        let decision = options.is_anytime.then(|| self.settle_for_incumbent()).flatten().ok_or(limit)?;
        self.gap = self.gap.map(|gap| Gap { limit: Some(limit), ..gap });
        self.search.budget.lift_limits();
        Ok(decision)
    }

    /// Elimination and a sweep give way to a search, and a search that remembers states to IDA*. Breadth-first search
    /// goes to disk.
    fn after_filling_memory(&mut self, Attempt { plan: full, facts, .. }: Attempt) -> Option<Plan> {
        let (question, options) = (&self.search.question, &self.search.solver.options);
        if full.is_memoless() {
            return None;
        } else if full.is_sweep() {
            self.facts.is_ordered = false;
            self.search.budget.recount();
            return self.candidates().pop();
        }
        self.exhausted.push(full);
        self.runner_up = None;
        let (left, with_memo) = (self.candidates(), plans(Role::Fallback, &facts, question, options).next());
        match full.method.value {
            _ if facts.is_linear && self.exhausted.len() == 1 => left.last().copied(),
            Method::Bfs => None,
            method => left
                .into_iter()
                .find(Plan::is_memoless)
                .or(with_memo.filter(|plan| method == Method::Astar && !self.is_exhausted(plan))),
        }
    }

    /// A limit on states may stop a plain search before it has earned a bound. A* then begins again with one.
    fn guided_successor(&mut self, stopped: Plan) -> Option<Plan> {
        (self.search.question.aim == Aim::Goal && !stopped.heuristic.are_any()).then_some(())?;
        self.search.budget.recount();
        self.learn(ADVANCE_STEPS, 0);
        self.candidates().into_iter().find(|plan| plan.method.value == Method::Astar && plan.heuristic.are_any())
    }
}
