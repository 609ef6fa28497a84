//! Gives each other candidate a short trial, and decides whether one is to take the lead.

use super::run::{Run, Status};
use super::{Decision, Planner};
use crate::solve::Plan;
use crate::solve::algorithms::Method;
use std::cmp::Ordering;

/// The share for one trial, and the fewest steps that it gets.
const TRIAL_SHARE: f64 = 0.02;
const LEAST_TRIAL: f64 = 10_000.0;
/// A shorter trial is too rough a measure to choose between IDA* and A*.
const TELLING_TRIAL: f64 = 50_000.0;
/// The lead passes to a plan that would take no more than this share of the leader's work. One that would take so many
/// times more sits out the next round.
const CLEAR_LEAD: f64 = 0.6;
const FAR_BEHIND: f64 = 30.0;

impl<'p> Planner<'p> {
    /// For a round that follows so many steps. `None` if the leader is to go on.
    pub(super) fn hold_trials(&mut self, leader: &mut Run<'p>, steps: f64) -> Option<Decision<'p>> {
        let (mut plans, resting, leading) = (self.candidates(), std::mem::take(&mut self.resting), leader.attempt.plan);
        let with_cuts = plans.extract_if(.., |plan| plan.heuristic.is_relaxed).next();
        if let Some(decision) = self.run_beside(with_cuts, leader, steps) {
            return Some(decision);
        } else if let [only] = plans[..] {
            let has_new_dominance = only.method.value == Method::BranchAndBound
                && self.informed().dominance != leader.attempt.facts.dominance;
            return ((!only.is_like(&leading) || has_new_dominance) && self.exhausted.is_empty())
                .then(|| self.lead_by(only));
        }
        // A memoless leader has begun at a high bound, so it takes a trial to compare it with A*.
        plans.retain(|plan| {
            plan.is_memoless() && leading.is_memoless()
                || !plan.is_like(&leading) && resting.iter().all(|own| !own.is_like(plan))
        });
        let (mut trials, mut kept) = (Vec::new(), self.runner_up.take());
        let until = (steps * TRIAL_SHARE).max(LEAST_TRIAL);
        for plan in plans {
            let resumed = kept.take_if(|run| run.attempt.plan.is_like(&plan));
            let mut trial = resumed.unwrap_or_else(|| Run::trial(self.search, self.attempt(plan)));
            match (trial.curve.projected() < until).then(|| trial.step(until, &mut self.spent)) {
                Some(Status::Done(found)) => return Some(Decision::Answer(found, trial.attempt)),
                None | Some(Status::Running(_)) => trials.push(trial),
                _ => {}
            }
        }
        let winner = self.winner(leader, trials, steps)?;
        Some(Decision::Lead(match (winner.can_lead(), winner.attempt.plan.is_memoless() && leading.is_memoless()) {
            (true, _) => winner,
            (_, goes_on) => {
                let mut run = Run::new(self.search, winner.attempt);
                run.curve = if goes_on { std::mem::take(&mut leader.curve) } else { run.curve };
                run
            }
        }))
    }

    /// A search with LM-cut is too slow for a short trial to tell anything. So it goes on beside the leader, with a share
    /// that depends on which of the two has proved more.
    fn run_beside(&mut self, plan: Option<Plan>, leader: &Run, steps: f64) -> Option<Decision<'p>> {
        let (kept, plan) = (self.beside.take(), plan?);
        let share = match kept.as_ref().map(|run| run.curve.bound().cmp(&leader.curve.bound())) {
            Some(Ordering::Greater) => 2.0,
            Some(Ordering::Less) => 0.05,
            _ => 0.2,
        };
        let mut run = kept.unwrap_or_else(|| Run::trial(self.search, self.attempt(plan)));
        match (run.curve.projected() < steps * share).then(|| run.step(steps * share, &mut 0.0)) {
            Some(Status::Done(found)) => return Some(Decision::Answer(found, run.attempt)),
            None | Some(Status::Running(_)) => self.beside = Some(run),
            _ => self.exhausted.push(plan),
        }
        None
    }

    /// The trial that is to take over from the leader, if any. Otherwise the best one is kept for the next round.
    fn winner(&mut self, leader: &Run, mut trials: Vec<Run<'p>>, steps: f64) -> Option<Run<'p>> {
        let (leading, lag) = (leader.attempt.plan, drop_worse_guided(leader, &mut trials, steps));
        let mut memoless = trials.iter().position(|trial| trial.attempt.plan.is_memoless());
        // IDA* goes on from the bound that A* has reached, so it need only measure better.
        if !leading.is_memoless()
            && leading.heuristic.derived > 0
            && lag.is_some_and(|lag| lag < CLEAR_LEAD)
            && let Some(at) = memoless
        {
            return Some(trials.remove(at));
        }
        // A memoless leader loses nothing by taking up new tables, and gives way at any price if A* has measured better.
        let own_trial = memoless.take_if(|_| leading.is_memoless()).map(|at| trials.remove(at));
        let share_of = |trial: &Run| trial.curve.share_of(&leader.curve, steps, self.search.question.shape.step_cost);
        let (bar, renewed) = match own_trial {
            Some(trial) if trial.attempt.plan.is_like(&leading) => (CLEAR_LEAD, None),
            Some(trial) => (CLEAR_LEAD * share_of(&trial).min(0.25), Some(trial)),
            None => (if leading.is_memoless() { f64::INFINITY } else { CLEAR_LEAD }, None),
        };
        let rated: Vec<(f64, Run)> = trials.into_iter().map(|trial| (share_of(&trial), trial)).collect();
        let plans = rated.iter().filter(|(share, _)| *share > FAR_BEHIND).map(|(_, trial)| trial.attempt.plan);
        self.resting.extend(plans.filter(|plan: &Plan| plan.heuristic.derived == 0));
        match rated.into_iter().filter(|(share, _)| !share.is_nan()).min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((share, best)) if share < bar => {
                let (rival, leader) = (best.attempt.plan.method.value.name(), leading.method.value.name());
                if rival != leader && share < 1.0 {
                    self.remark(format!("a trial of {rival} promised {share:.2} times the work of {leader}"));
                }
                return Some(best);
            }
            best => {
                self.runner_up =
                    best.filter(|(share, best)| *share <= FAR_BEHIND && best.can_lead()).map(|(_, best)| best)
            }
        }
        renewed
    }
}

/// IDA* and a search that remembers states differ only in what they repeat, so they are compared as they measure.
/// It gives how many times as many steps IDA* takes.
fn drop_worse_guided(leader: &Run, trials: &mut Vec<Run>, steps: f64) -> Option<f64> {
    let memoless = trials.iter().position(|trial| trial.attempt.plan.is_memoless())?;
    let is_rival = |run: &Run| {
        !run.attempt.plan.is_memoless() && run.attempt.plan.heuristic == trials[memoless].attempt.plan.heuristic
    };
    let rival = trials.iter().position(is_rival);
    let other = rival.map(|at| &trials[at].curve).or(is_rival(leader).then_some(&leader.curve))?;
    let lag = trials[memoless].curve.lag_behind(other);
    let is_telling = steps * TRIAL_SHARE >= TELLING_TRIAL;
    let is_memoless_better = match leader.attempt.plan.is_memoless() {
        true => lag < 2.0 || !is_telling,
        // What IDA* repeats shows only in a long trial, and it loses nothing by taking over from A* later.
        false => lag < 1.0 && is_telling,
    };
    if let Some(worse) = if is_memoless_better { rival } else { Some(memoless) } {
        trials.remove(worse);
    }
    Some(lag)
}
