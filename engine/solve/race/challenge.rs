//! Gives each other plan a short trial, and decides whether one is to take the lead.

use super::curve::Curve;
use super::{Race, Verdict, weight};
use crate::lang::Evaluated;
use crate::limits::{Halt, Limit, locked};
use crate::search::{Progress, Solution};
use crate::solve::algorithms::Aids;
use crate::solve::search::Log;
use crate::solve::{Algorithm, Job, Plan, Wants};
use std::sync::{Mutex, OnceLock, PoisonError};

/// The share for one trial, and the fewest steps that it gets.
const TRIAL_SHARE: f64 = 0.02;
const LEAST_TRIAL: f64 = 10_000.0;
/// A shorter trial is too rough a measure to unseat IDA*.
const TELLING_TRIAL: f64 = 50_000.0;
/// The lead passes to a plan that would take no more than this share of the leader's work. One that would take so many
/// times more sits out the next milestone.
const CLEAR_LEAD: f64 = 0.6;
const FAR_BEHIND: f64 = 30.0;

impl Race<'_> {
    /// Tries the other plans, and says what is to happen if the leader is not to go on.
    pub(super) fn challenge(&mut self, outlook: f64) -> Option<Verdict> {
        let leader = self.leader.clone()?;
        if let Some(verdict) = self.obstacle(leader.plan) {
            return Some(verdict);
        }
        let (mut plans, resting) = (self.candidates(), std::mem::take(&mut self.resting));
        if let [only] = plans[..] {
            let has_new_dominance = only.algorithm.value.algorithm == Algorithm::Auto
                && self.informed().dominance != leader.facts.dominance;
            return ((!only.is_like(&leader.plan) || has_new_dominance) && self.exhausted.is_empty())
                .then(|| Verdict::Switch(self.attempt(only)));
        }
        // A lean leader has begun at a high bound, so it takes a trial to compare it with A*.
        plans.retain(|plan| {
            plan.is_lean() && leader.plan.is_lean()
                || !plan.is_like(&leader.plan) && resting.iter().all(|own| !own.is_like(plan))
        });
        // With borrowed bounds only the leader is sure to find the same path, so the others can only show that there is none.
        let must_stay = self.search.question.wants != Wants::Cost && self.may_borrow();
        let mut trials = Vec::new();
        for plan in plans {
            match self.trial(plan, (outlook * TRIAL_SHARE).max(LEAST_TRIAL)) {
                (Ok(found), _) if found.is_none() || !must_stay || plan.is_lean() => {
                    return Some(Verdict::Ended(found, self.attempt(plan)));
                }
                (Err(Halt::Limit(Limit::Interrupted)), curve) if !must_stay || plan.is_lean() => {
                    trials.push((plan, curve))
                }
                _ => {}
            }
        }
        self.successor(&leader.plan, trials, outlook).map(|plan| Verdict::Switch(self.attempt(plan)))
    }

    /// The plan that is to take over from the leader, if any.
    fn successor(&mut self, leader: &Plan, mut trials: Vec<(Plan, Curve)>, outlook: f64) -> Option<Plan> {
        let lag = self.drop_worse_guided(leader, &mut trials, outlook);
        // IDA* goes on from the bound that A* has reached, so it need only measure better.
        if !leader.is_lean() && leader.heuristic.derived > 0 && lag.is_some_and(|lag| lag < CLEAR_LEAD) {
            return trials.iter().map(|(plan, _)| *plan).find(Plan::is_lean);
        }
        let renewed = trials.iter().map(|(plan, _)| *plan).find(|plan| plan.is_lean() && leader.is_lean());
        // A lean search loses nothing by taking up new tables, and is dropped only if another guided one measures better.
        let mut best = match renewed {
            Some(plan) => (
                if plan.is_like(leader) { CLEAR_LEAD } else { CLEAR_LEAD / 4.0 },
                Some(plan).filter(|plan| !plan.is_like(leader)),
            ),
            None => (if leader.is_lean() { f64::INFINITY } else { CLEAR_LEAD }, None),
        };
        for (plan, curve) in trials.iter().filter(|(plan, _)| !(plan.is_lean() && leader.is_lean())) {
            let stride = curve.stride().max(self.curve.stride()).or(self.search.question.shape.step_cost).unwrap_or(1);
            let target = self.curve.horizon(outlook, stride).max(curve.bound().saturating_add(stride));
            let ratio =
                curve.steps_to(target, stride) / (self.curve.steps_to(target, stride) - self.curve.spent).max(1.0);

            self.resting.extend((ratio > FAR_BEHIND && plan.heuristic.derived == 0).then_some(*plan));
            best = if ratio < best.0 { (ratio, Some(*plan)) } else { best };
        }
        best.1
    }

    /// IDA* and a search that remembers states differ only in what they repeat, so they are compared as they measure.
    /// It gives how many times as many steps IDA* takes.
    fn drop_worse_guided(&self, leader: &Plan, trials: &mut Vec<(Plan, Curve)>, outlook: f64) -> Option<f64> {
        let lean = trials.iter().position(|(plan, _)| plan.is_lean())?;
        let is_rival = |plan: &Plan| !plan.is_lean() && plan.heuristic == trials[lean].0.heuristic;
        let rival = trials.iter().position(|(plan, _)| is_rival(plan));
        let lag = trials[lean].1.lag_behind(rival.map(|at| &trials[at].1).or(is_rival(leader).then_some(&self.curve))?);
        let is_lean_better =
            if leader.is_lean() { lag < 2.0 || outlook * TRIAL_SHARE < TELLING_TRIAL } else { lag < 1.0 };
        if let Some(worse) = if is_lean_better { rival } else { Some(lean) } {
            trials.remove(worse);
        }
        Some(lag)
    }

    fn trial(&mut self, plan: Plan, most: f64) -> (Evaluated<Option<Solution>>, Curve) {
        let (search, weight) = (self.search, weight(&plan, &self.aid));
        let (began, first_report, curve) = (search.budget.work(), OnceLock::new(), Mutex::new(Curve::default()));
        let review = |progress: Progress| {
            let mut curve = locked(&curve);
            // What a plan does to set itself up says nothing of how its work grows.
            let steps = (search.budget.work() - first_report.get_or_init(|| search.budget.work())) as f64 * weight
                - curve.spent;
            curve.note(progress, steps, weight);
            curve.spent + curve.upcoming / 2.0 < most
        };
        let result = search.carry_out(&self.attempt(plan), &review, &mut Log::default(), |job, remarks| {
            // It must begin low to show how its work grows.
            Job { aids: Aids { least: None, ..job.aids }, ..*job }.aside().solve(remarks)
        });
        self.spent += (search.budget.work() - began) as f64 * weight;
        (result, curve.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}
