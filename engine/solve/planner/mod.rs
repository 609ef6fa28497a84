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
mod learning;
mod run;
mod saved;
mod soundness;
mod trials;

pub use hints::advice_on_unproved;
pub use in_turn::in_turn;
pub use soundness::described;

use super::Algorithm;
use super::algorithms::Method;
use super::answer::Gap;
use super::candidates::{candidates, may_sweep};
use super::job::key_fields;
use super::knowledge::{Learned, Learning, Relaxation};
use super::plan::{Choice, Plan};
use super::search::{Attempt, Search};
use crate::lang::Evaluated;
use crate::limits::{Halt, Limit, locked};
use crate::model::derived::Horizon;
use crate::model::ground::Ungrounded;
use crate::model::{Facts, HintKind};
use crate::search::sweep::Sample;
use crate::search::{Aim, Progress, Solution, Space};
use approximation::Approximation;
use run::{Run, Status};
use std::cell::OnceCell;
use std::sync::Arc;

/// In steps.
pub const FIRST_ROUND: f64 = 50_000.0;
pub const ROUND_GROWTH: f64 = 2.0;
/// A space of so few bits is searched sooner than it is reasoned about.
const MAX_PLAIN_BITS: usize = 20;
/// The steps allowed for the ground rules: a share of those searched, within limits.
pub const GROUNDING_SHARE: f64 = 0.1;
const GROUNDING_STEPS: [u64; 2] = [1 << 15, 1 << 26];
/// For an algorithm that was asked for by name and needs facts, these are spent before it begins.
const ADVANCE_STEPS: f64 = 1e6;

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
    /// A sweep has no bound to compare, so there is no round while one leads.
    postponed_round: f64,
    has_sought_order: bool,
    may_ground: bool,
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
        let derives = !search.solver.options.derives_nothing && !search.starts.is_empty();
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
            next_round: if derives && search.question.shape.bits > MAX_PLAIN_BITS {
                FIRST_ROUND
            } else {
                f64::INFINITY
            },
            most,
            postponed_round: f64::INFINITY,
            has_sought_order: false,
            may_ground: derives,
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

    /// The outer `None` if it has stopped at `most`. `leader` is then the last attempt, in any case.
    pub fn run(&mut self) -> Evaluated<Option<Option<Solution>>> {
        self.run_by(Planner::opening)
    }

    /// As `run`, with this plan in the lead from the first.
    #[cfg(test)]
    pub fn run_with(&mut self, plan: Plan) -> Evaluated<Option<Option<Solution>>> {
        self.run_by(|planner| Ok(planner.obstacle(plan).unwrap_or_else(|| planner.lead_by(plan))))
    }

    fn run_by(
        &mut self,
        opening: impl FnOnce(&mut Self) -> Evaluated<Decision<'p>>,
    ) -> Evaluated<Option<Option<Solution>>> {
        self.recall_incumbent();
        let result = opening(self).and_then(|opening| self.run_from(opening));
        (self.runner_up, self.beside, self.approximation.backward) = (None, None, None);
        self.share();
        self.search.budget.cap_proofs(u64::MAX);
        result
    }

    fn run_from(&mut self, mut decision: Decision<'p>) -> Evaluated<Option<Option<Solution>>> {
        loop {
            decision = match decision {
                Decision::Lead(run) => self.follow(run)?,
                Decision::Answer(found, attempt) if self.is_upheld(found.as_ref(), &attempt) => {
                    self.leader = Some(attempt);
                    return Ok(Some(found));
                }
                Decision::Answer(..) | Decision::Restart => {
                    Decision::Lead(Run::new(self.search, self.plain_attempt()?))
                }
                Decision::Enough => return Ok(None),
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
                Status::Full => {
                    return self.after_filling_memory(run.attempt).map_or_else(|| self.best_so_far(Limit::Memory), Ok);
                }
                // It may have met a state that no move leads to. If the error is real, a plain search will meet it too.
                Status::Failed(Halt::Fault(_)) if run.attempt.learned.knowledge.is_some() => {
                    self.renounce();
                    return Ok(Decision::Restart);
                }
                Status::Failed(Halt::Limit(limit)) => return self.best_so_far(limit),
                Status::Failed(fault) => return Err(fault),
            }
        }
    }

    /// At each of the leader's reports. `None` if it is to go on.
    fn review(&mut self, leader: &mut Run<'p>, progress: Progress) -> Option<Decision<'p>> {
        // What is upcoming is a guess, so it counts for no more than several times what has been done.
        let projected = self.spent + (leader.curve.upcoming / 2.0).min(16.0 * self.spent);
        let mut decision = self.sweep_if_ordered(projected);
        if decision.is_none() && projected >= self.next_round {
            self.next_round = projected * ROUND_GROWTH;
            self.learn(projected, 0);
            self.renounce_if_unfaithful(None);
            decision = self.obstacle(leader.attempt.plan).or_else(|| self.hold_trials(leader, projected));
        }
        self.search.rules.sample.refresh();
        self.note_unproved_hints_if_slow();
        decision
            .or_else(|| self.unseat_unsound_leader(progress.bound))
            .or_else(|| self.approximate(projected))
            .or((projected >= self.most).then_some(Decision::Enough))
    }

    /// Once a search has proved large enough to repay that, it is asked whether every move leads on.
    fn sweep_if_ordered(&mut self, steps: f64) -> Option<Decision<'p>> {
        (steps >= FIRST_ROUND && !std::mem::replace(&mut self.has_sought_order, true)).then_some(())?;
        let (search, facts) = (self.search, self.informed());
        let is_free = search.solver.options.algorithm == Algorithm::Auto && !search.solver.options.approximates();
        (is_free && may_sweep(&facts, &search.question)).then_some(())?;
        Sample::new(&search.rules, &search.starts, search.budget).order(&key_fields(search.problem, &facts).0)?;
        self.facts.is_ordered = true;
        let plan = self.candidates().pop().filter(|plan| plan.method.value == Method::Sweep)?;
        self.postponed_round = std::mem::replace(&mut self.next_round, f64::INFINITY);
        Some(self.lead_by(plan))
    }

    fn appoint(&mut self, attempt: &Attempt) {
        let (search, former) = (self.search, self.leader.replace(attempt.clone()).map(|former| former.plan));
        if let Some(former) = former.filter(|former| !former.has_method_of(&attempt.plan)) {
            let (name, bound) = (former.method.value.name(), search.budget.bound());
            self.remark(format!("{name} led before, until it had searched to a cost of {bound}"));
        }
        let goes_on = attempt.plan.is_memoless() && former.is_some_and(|former| former.is_memoless());
        if !goes_on && search.solver.options.trusts_hints && !HintKind::of(search.problem.spec).is_empty() {
            search.budget.withdraw_bound();
        }
    }

    fn remark(&self, remark: String) {
        locked(&self.search.log).remark(remark);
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

    /// A case begins with what won the last case of its rules, if it may; and derives first if its algorithm needs that.
    fn opening(&mut self) -> Evaluated<Decision<'p>> {
        let (search, options) = (self.search, &self.search.solver.options);
        let plain = Plan::new(&self.facts, &search.question, options);
        let needs_facts = matches!(options.algorithm, Algorithm::Astar | Algorithm::Idastar) || plain.is_err();
        let recalled;
        (recalled, self.learning) = self.next_round.is_finite().then(|| search.inherited()).flatten().unzip();
        let winner = self.learning.as_ref().and_then(|learning| *locked(&learning.winner));
        if recalled.is_some() || needs_facts && self.may_ground && search.question.aim == Aim::Goal {
            recalled.into_iter().for_each(|knowledge| self.take_up(knowledge));
            self.learn(
                if needs_facts { ADVANCE_STEPS } else { 0.0 },
                if plain.is_err() { GROUNDING_STEPS[1] >> 2 } else { 0 },
            );
            let plans = self.candidates();
            let again = plans.iter().find(|plan| winner.is_some_and(|winner| winner.has_method_of(plan)));
            if let Some(&plan) = again.or(plans.last()) {
                return Ok(self.obstacle(plan).unwrap_or_else(|| self.lead_by(plan)));
            } else if self.horizon.is_some() && self.learned.knowledge.is_none() {
                return Ok(Decision::Restart);
            }
        }
        let plan = plain.or_else(|_| Plan::new(&self.informed(), &search.question, options))?;
        let facts = if self.learned.knowledge.is_some() { self.informed() } else { self.facts.clone() };
        Ok(Decision::Lead(Run::new(search, Attempt { plan, facts, learned: self.learned.clone() })))
    }

    /// Elimination gives way to a search, and a search that remembers states to IDA*. Breadth-first search goes to disk.
    fn after_filling_memory(&mut self, Attempt { plan: full, facts, .. }: Attempt) -> Option<Decision<'p>> {
        let (question, options) = (&self.search.question, &self.search.solver.options);
        (options.algorithm == Algorithm::Auto && !full.is_memoless()).then_some(())?;
        if full.method.value == Method::Sweep {
            (self.facts.is_ordered, self.next_round) = (false, self.postponed_round);
            self.search.budget.recount();
            return self.candidates().pop().map(|plan| self.lead_by(plan));
        }
        self.exhausted.push(full);
        self.runner_up = None;
        let plans = self.candidates();
        let with_memo = Plan::by(Choice { value: Method::Idastar, why: "A* filled memory" }, &facts, question, options);
        let next = match full.method.value {
            _ if facts.is_linear && self.exhausted.len() == 1 => plans.last().copied(),
            Method::Bfs => None,
            method => plans
                .into_iter()
                .find(Plan::is_memoless)
                .or(Some(with_memo).filter(|plan| method == Method::Astar && !self.is_exhausted(plan))),
        };
        next.map(|plan| self.lead_by(plan))
    }

    /// An anytime search answers a limit with its incumbent.
    fn best_so_far(&mut self, limit: Limit) -> Evaluated<Decision<'p>> {
        let decision =
            self.search.solver.options.is_anytime.then(|| self.settle_for_incumbent()).flatten().ok_or(limit)?;
        self.gap = self.gap.map(|gap| Gap { limit: Some(limit), ..gap });
        self.search.budget.lift_limits();
        Ok(decision)
    }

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

    fn obstacle(&mut self, plan: Plan) -> Option<Decision<'p>> {
        self.remark(format!("there is no solution: {}", self.reason()?));
        let plan = Plan::new(&Facts::default(), &self.search.question, &self.search.solver.options).unwrap_or(plan);
        Some(Decision::Answer(None, Attempt { plan, facts: Facts::default(), learned: self.learned.clone() }))
    }
}
