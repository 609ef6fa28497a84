//! Gives each other candidate a short trial, and decides whether one is to take the lead.

use super::memoless::{self, Comparison};
use super::run::{Run, Status};
use super::{Decision, Planner};
use crate::solve::Plan;
use crate::solve::algorithms::Method;
use std::cmp::Ordering;

/// The share for one trial, and the fewest steps that it gets.
const TRIAL_SHARE: f64 = 0.02;
const LEAST_TRIAL: f64 = 10_000.0;
/// The lead passes to a plan that would take no more than this share of the work that the leader has left. One that would take so many
/// times more sits out the next round.
pub const CLEAR_LEAD: f64 = 0.6;
const FAR_BEHIND: f64 = 30.0;
/// New tables are taken to leave IDA* no more than this share of its work.
const NEW_TABLES_SHARE: f64 = 0.25;
/// What LM-cut gets beside the leader, as it has proved more than that, as much, or less.
const SHARES_BESIDE: [f64; 3] = [2.0, 0.2, 0.05];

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
            Some(Ordering::Greater) => SHARES_BESIDE[0],
            Some(Ordering::Equal) | None => SHARES_BESIDE[1],
            Some(Ordering::Less) => SHARES_BESIDE[2],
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
        let (step_cost, leading) = (self.search.question.shape.step_cost, leader.attempt.plan.method.value.name());
        let share_of = |trial: &Run| trial.curve.share_of(&leader.curve, steps, step_cost);
        let (bar, otherwise) = match memoless::compare(leader, &mut trials, steps * TRIAL_SHARE) {
            Comparison::Level => (CLEAR_LEAD, None),
            Comparison::TakesOver(trial, ratio) => {
                self.remark(format!("a trial of idastar took {ratio:.2} times the work of {leading}"));
                return Some(trial);
            }
            Comparison::HasNewTables(trial) => (CLEAR_LEAD * share_of(&trial).min(NEW_TABLES_SHARE), Some(trial)),
            Comparison::GivesWay => (f64::INFINITY, None),
        };
        let rated = Vec::from_iter(trials.into_iter().map(|trial| (share_of(&trial), trial)));
        let far_behind = rated.iter().filter(|(share, _)| *share > FAR_BEHIND).map(|(_, trial)| trial.attempt.plan);
        self.resting.extend(far_behind.filter(|plan| plan.heuristic.derived == 0));
        let best = rated.into_iter().filter(|(share, _)| !share.is_nan()).min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((share, best)) = best else { return otherwise };
        if share >= bar {
            self.runner_up = (share <= FAR_BEHIND && best.can_lead()).then_some(best);
            return otherwise;
        }
        let rival = best.attempt.plan.method.value.name();
        if rival != leading && share < 1.0 {
            let share = if share < 0.01 { "under 0.01".to_owned() } else { format!("{share:.2}") };
            self.remark(format!("a trial of {rival} promised {share} times the work of {leading}"));
        }
        Some(best)
    }
}
