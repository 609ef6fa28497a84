//! Deals out work in doubling rounds, and lets the plan that measures best lead.
//!
//! A plain search leads at first, so an easy case pays nothing. Each time the work has doubled the leader is paused, and
//! a share of as much goes to deriving facts and tables (`learning.rs`) and to a trial of each other candidate
//! (`trials.rs`). Work is counted in steps and not in seconds, so that a run repeats.

mod approximation;
mod backward;
mod curve;
mod hints;
mod in_turn;
mod leaders;
mod learning;
mod memoless;
mod run;
mod saved;
mod soundness;
mod trials;
mod unsolvable;

pub use hints::advice_on_unproved;
pub use in_turn::in_turn;
pub use soundness::described;

use super::answer::Gap;
use super::candidates::candidates;
use super::knowledge::{Learned, Learning, Relaxation};
use super::plan::Plan;
use super::search::{Attempt, Search};
use crate::lang::Evaluated;
use crate::limits::{Halt, locked};
use crate::model::derived::Horizon;
use crate::model::ground::Ungrounded;
use crate::model::{Facts, HintKind};
use crate::search::{Progress, Solution};
use approximation::Approximation;
use run::{Run, Status};
use std::cell::OnceCell;
use std::sync::Arc;

/// In steps.
const FIRST_ROUND: f64 = 50_000.0;
const ROUND_GROWTH: f64 = 2.0;

pub enum Ending {
    /// `None` if there is no solution.
    Answer(Option<Solution>),
    /// The searches have taken all the steps that they were given.
    Unfinished,
}

/// What happens in place of the leader going on.
enum Decision<'p> {
    Answer(Option<Solution>, Attempt),
    Lead(Run<'p>),
    /// Begin again with nothing derived.
    Restart,
    /// As much has been done as was asked for.
    Enough,
}

pub struct Planner<'p> {
    search: &'p Search<'p>,
    /// What is known without deriving, trusted hints included.
    facts: Facts,
    /// The other hints that are not refuted, and those of them whose proof may only need more effort.
    untrusted: Vec<HintKind>,
    to_prove: Vec<HintKind>,
    pub learned: Learned,
    pub horizon: Option<Horizon>,
    pub leader: Option<Attempt>,
    /// The best trial of the last round, paused.
    runner_up: Option<Run<'p>>,
    /// The search with LM-cut, paused.
    beside: Option<Run<'p>>,
    /// The steps of all searches so far, and the steps at which to begin a round and to stop.
    spent: f64,
    next_round: f64,
    most: f64,
    has_sought_order: bool,
    /// Whether more effort could give ground rules that may be used.
    pub may_ground: bool,
    ungrounded: Option<Ungrounded>,
    by_congruence: OnceCell<Option<String>>,
    /// Made once, for a case that takes long.
    relaxation: Option<Option<Relaxation>>,
    /// Present once it has needed tables.
    learning: Option<Arc<Learning>>,
    /// The plans that have filled memory, and those that sit out a round.
    exhausted: Vec<Plan>,
    resting: Vec<Plan>,
    pub approximation: Approximation<'p>,
    /// Present if it has ended with a solution that is not proved best.
    pub gap: Option<Gap>,
}

impl<'p> Planner<'p> {
    /// It stops once the searches have taken `most` steps.
    pub fn new(search: &'p Search<'p>, facts: Facts, untrusted: &[HintKind], most: f64) -> Planner<'p> {
        let may_ground = !search.solver.options.derives_nothing && !search.starts.is_empty();
        Planner {
            search,
            facts,
            untrusted: untrusted.to_vec(),
            to_prove: untrusted.to_vec(),
            learned: Learned::default(),
            horizon: None,
            leader: None,
            runner_up: None,
            beside: None,
            spent: 0.0,
            next_round: if may_ground && search.may_gain_by_facts() { FIRST_ROUND } else { f64::INFINITY },
            most,
            has_sought_order: false,
            may_ground,
            ungrounded: None,
            by_congruence: OnceCell::new(),
            relaxation: None,
            learning: None,
            exhausted: Vec::new(),
            resting: Vec::new(),
            approximation: Approximation::default(),
            gap: None,
        }
    }

    /// `leader` is then the last attempt, however it has ended.
    pub fn run(&mut self) -> Evaluated<Ending> {
        self.recall_incumbent();
        let ending = self.opening().and_then(|opening| self.run_from(opening));
        (self.runner_up, self.beside, self.approximation.backward) = (None, None, None);
        self.share();
        self.search.budget.cap_proofs(u64::MAX);
        ending
    }

    /// As `run`, with this plan in the lead from the first.
    #[cfg(test)]
    pub fn run_with(&mut self, plan: Plan) -> Evaluated<Ending> {
        let opening = self.obstacle(plan).unwrap_or_else(|| self.lead_by(plan));
        self.run_from(opening)
    }

    fn run_from(&mut self, mut decision: Decision<'p>) -> Evaluated<Ending> {
        loop {
            decision = match decision {
                Decision::Lead(run) => self.follow(run)?,
                Decision::Answer(found, attempt) if self.is_upheld(found.as_ref(), &attempt) => {
                    self.leader = Some(attempt);
                    return Ok(Ending::Answer(found));
                }
                Decision::Answer(..) | Decision::Restart => {
                    Decision::Lead(Run::new(self.search, self.plain_attempt()?))
                }
                Decision::Enough => return Ok(Ending::Unfinished),
            };
        }
    }

    /// Lets a run lead, until it ends or something is to take its place.
    fn follow(&mut self, mut run: Run<'p>) -> Evaluated<Decision<'p>> {
        self.appoint(&run.attempt);
        loop {
            match run.step(0.0, &mut self.spent) {
                Status::Running(progress) if let Some(decision) = self.review(&mut run, progress) => {
                    return Ok(decision);
                }
                Status::Running(_) => {}
                Status::Done(found) => return Ok(Decision::Answer(found, run.attempt)),
                Status::Stopped(limit) => return self.after_limit(limit, run.attempt),
                // It may have met a state that no move leads to. If the error is real, a plain search will meet it too.
                Status::Failed(_) if run.attempt.learned.knowledge.is_some() => {
                    self.renounce();
                    return Ok(Decision::Restart);
                }
                Status::Failed(fault) => return Err(Halt::Fault(fault)),
            }
        }
    }

    /// At each of the leader's reports. `None` if it is to go on.
    fn review(&mut self, leader: &mut Run<'p>, progress: Progress) -> Option<Decision<'p>> {
        // What is upcoming is a guess, so it counts for no more than several times what has been done.
        let steps = self.spent + (leader.curve.upcoming / 2.0).min(16.0 * self.spent);
        let decision = self.sweep_if_ordered(steps).or_else(|| self.hold_round(leader, steps));
        self.search.rules.sample.refresh();
        self.note_unproved_hints_if_slow();
        decision
            .or_else(|| self.unseat_unsound_leader(progress.bound))
            .or_else(|| self.approximate(steps))
            .or((steps >= self.most).then_some(Decision::Enough))
    }

    /// If one is due. A sweep has no bound to compare, so there is none while it leads.
    fn hold_round(&mut self, leader: &mut Run<'p>, steps: f64) -> Option<Decision<'p>> {
        (steps >= self.next_round && !leader.attempt.plan.is_sweep()).then_some(())?;
        self.next_round = steps * ROUND_GROWTH;
        self.learn(steps, 0);
        self.renounce_if_unfaithful(None);
        self.obstacle(leader.attempt.plan).or_else(|| self.hold_trials(leader, steps))
    }

    fn remark(&self, remark: String) {
        locked(&self.search.notes).remark(remark);
    }

    pub fn informed(&self) -> Facts {
        self.search.informed(self.facts.clone(), &self.learned)
    }

    fn attempt(&self, plan: Plan) -> Attempt {
        Attempt { plan, facts: self.informed(), learned: self.learned.clone() }
    }

    fn lead_by(&self, plan: Plan) -> Decision<'p> {
        Decision::Lead(Run::new(self.search, self.attempt(plan)))
    }

    pub fn candidates(&self) -> Vec<Plan> {
        let (search, mut facts) = (self.search, self.informed());
        facts.is_linear &= self.exhausted.is_empty();
        let mut plans = candidates(&facts, &search.question, &search.solver.options).unwrap_or_default();
        plans.retain(|plan| !self.is_exhausted(plan));
        plans
    }

    fn is_exhausted(&self, plan: &Plan) -> bool {
        self.exhausted.iter().any(|full| full.has_method_of(plan))
    }
}
