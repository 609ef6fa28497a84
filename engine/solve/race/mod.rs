//! Reasons about a case in proportion to the searching that it has taken, and lets the best plan lead.
//!
//! A plain search leads at first, so an easy case pays nothing. At each milestone of work, a share of as much goes to
//! deriving facts, to larger tables, and to a short trial of each other plan. How fast each raises the lower bound says
//! how much it would take to go further, and the lead passes to one that would take clearly less. All of it is counted in
//! steps and not in seconds, so that a run repeats.

mod approximation;
mod backward;
mod challenge;
mod curve;
mod hints;
mod learning;
mod saved;
mod soundness;

pub use hints::advice_on_unproved;
pub use soundness::described;

use super::Algorithm;
use super::answer::Gap;
use super::knowledge::{Aid, Learning};
use super::plan::Plan;
use super::search::{Attempt, Log, Search};
use crate::lang::Evaluated;
use crate::limits::{Halt, Limit, locked};
use crate::model::derived::{Horizon, Orbits};
use crate::model::{Basis, Facts, HintKind};
use crate::search::{Aim, Progress, Solution, Space};
use approximation::Approximation;
use curve::Curve;
use std::sync::{Arc, Mutex, PoisonError};

pub const FIRST_MILESTONE: f64 = 50_000.0;
/// The steps that a state expanded or generated counts as, in a search that a heuristic guides.
const GUIDED_WEIGHT: f64 = 5.5;
pub const MILESTONE_GROWTH: f64 = 2.0;
/// A space of so few bits is searched sooner than it is reasoned about.
const MAX_PLAIN_BITS: usize = 20;
/// The steps allowed for the ground rules: a share of those searched, within limits.
pub const GROUNDING_SHARE: f64 = 0.1;
const GROUNDING_STEPS: [u64; 2] = [1 << 15, 1 << 26];
/// For an algorithm that was asked for by name and needs facts, these are spent before it begins.
const ADVANCE_STEPS: f64 = 1e6;

enum Verdict {
    Ended(Option<Solution>, Attempt),
    Switch(Attempt),
    /// Begin again with nothing derived.
    Restart,
    /// As much has been done as was asked for.
    Enough,
}

pub struct Race<'r> {
    search: &'r Search<'r>,
    /// What is known without deriving, trusted hints included.
    facts: Facts,
    /// The other hints that are not refuted, and those of them whose proof may only need more effort.
    untrusted: Vec<HintKind>,
    to_prove: Vec<HintKind>,
    pub aid: Aid,
    pub horizon: Option<Horizon>,
    pub log: Log,
    pub leader: Option<Attempt>,
    curve: Curve,
    /// The budget's measure of work when that of the leader was last counted.
    counted_work: u64,
    /// The steps of all searches so far, and the steps at which to reason next and to stop.
    spent: f64,
    milestone: f64,
    most: f64,
    may_ground: bool,
    learning: Arc<Learning>,
    /// The plans that have filled memory, and those that sit out a milestone.
    exhausted: Vec<Plan>,
    resting: Vec<Plan>,
    verdict: Option<Verdict>,
    pub approximation: Approximation,
    /// Present if it has ended with a solution that is not proved best.
    pub gap: Option<Gap>,
    /// Whether it has taken up the tables that another input left in the checkpoint.
    has_adopted_tables: bool,
}

/// About how many steps a plan takes for each state that it expands or generates.
fn weight(plan: &Plan, aid: &Aid) -> f64 {
    let merging = aid.orbits().filter(|_| plan.symmetry == Basis::Proved).map_or(0.0, Orbits::price);
    merging
        + match plan.algorithm.value.algorithm {
            _ if plan.is_lean() => 1.5,
            Algorithm::Bfs => 0.8,
            Algorithm::Bidirectional if aid.predecessors().is_none() => 1.8,
            _ if plan.heuristic.are_any() => GUIDED_WEIGHT,
            _ => 5.0,
        }
}

impl<'r> Race<'r> {
    /// It stops once the searches have taken `most` steps.
    pub fn new(search: &'r Search<'r>, facts: Facts, untrusted: &[HintKind], most: f64) -> Race<'r> {
        let derives = !search.solver.options.derives_nothing && !search.starts.is_empty();
        Race {
            search,
            facts,
            untrusted: untrusted.to_vec(),
            to_prove: untrusted.to_vec(),
            aid: Aid::default(),
            horizon: None,
            log: Log::default(),
            leader: None,
            curve: Curve::default(),
            counted_work: 0,
            spent: 0.0,
            milestone: if derives && search.question.shape.bits > MAX_PLAIN_BITS {
                FIRST_MILESTONE
            } else {
                f64::INFINITY
            },
            most,
            may_ground: derives,
            learning: Arc::default(),
            exhausted: Vec::new(),
            resting: Vec::new(),
            verdict: None,
            approximation: Approximation::default(),
            gap: None,
            has_adopted_tables: false,
        }
    }

    /// The outer `None` if it has stopped at `most`. `leader` is then the last attempt, in any case.
    pub fn run(mut self) -> (Evaluated<Option<Option<Solution>>>, Race<'r>) {
        self.recall_incumbent();
        let opening = self.opening();
        self.run_from(opening)
    }

    /// As `run`, with this plan in the lead from the first.
    #[cfg(test)]
    pub fn run_with(mut self, plan: Plan) -> (Evaluated<Option<Option<Solution>>>, Race<'r>) {
        let opening = self.obstacle(plan).unwrap_or_else(|| Verdict::Switch(self.attempt(plan)));
        self.run_from(Ok(opening))
    }

    fn run_from(self, opening: Evaluated<Verdict>) -> (Evaluated<Option<Option<Solution>>>, Race<'r>) {
        let race = Mutex::new(self);
        let result = opening.and_then(|opening| Race::lead(&race, opening));
        let race = race.into_inner().unwrap_or_else(PoisonError::into_inner);
        race.share();
        race.search.budget.cap_proofs(u64::MAX);
        (result, race)
    }

    fn lead(race: &Mutex<Race>, mut verdict: Verdict) -> Evaluated<Option<Option<Solution>>> {
        let search = locked(race).search;
        loop {
            let attempt = match verdict {
                Verdict::Switch(attempt) => attempt,
                Verdict::Restart => locked(race).plain_attempt()?,
                Verdict::Enough => return Ok(None),
                Verdict::Ended(found, attempt) => {
                    let mut race = locked(race);
                    if race.is_upheld(found.as_ref(), &attempt) {
                        race.leader = Some(attempt);
                        return Ok(Some(found));
                    }
                    race.plain_attempt()?
                }
            };
            locked(race).appoint(&attempt);
            let mut log = Log::default();
            let result =
                search.carry_out(&attempt, &|progress| locked(race).review(progress), &mut log, |job, remarks| {
                    job.solve(remarks)
                });
            let mut race = locked(race);
            race.count(Progress { bound: 0, upcoming: 0 });
            race.log.building += log.building;
            race.log.remarks.extend(log.remarks);
            verdict = match (race.verdict.take(), result) {
                (Some(verdict), _) => verdict,
                (None, Ok(found)) => Verdict::Ended(found, attempt),
                (None, Err(halt)) => match race.after_setback(attempt, halt) {
                    Ok(next) => Verdict::Switch(next),
                    Err(halt) => race.best_so_far(halt)?,
                },
            };
        }
    }

    fn appoint(&mut self, attempt: &Attempt) {
        let goes_on = attempt.plan.is_lean() && self.leader.as_ref().is_some_and(|leader| leader.plan.is_lean());
        if let Some(leader) =
            self.leader.replace(attempt.clone()).filter(|leader| !leader.plan.has_algorithm_of(&attempt.plan))
        {
            let (name, bound) = (leader.plan.algorithm.value.name, self.search.budget.bound());
            self.log.remarks.push(format!("{name} led before, until a lower bound of {bound}"));
        }
        if !goes_on {
            self.curve = Curve::default();
            if self.search.solver.options.trusts_hints && !HintKind::of(self.search.problem.spec).is_empty() {
                self.search.budget.withdraw_bound();
            }
        }
        self.counted_work = self.search.budget.work();
    }

    pub fn informed(&self) -> Facts {
        self.search.informed(self.facts.clone(), &self.aid)
    }

    pub fn attempt(&self, plan: Plan) -> Attempt {
        Attempt { plan, facts: self.informed(), aid: self.aid.clone() }
    }

    pub fn candidates(&self) -> Vec<Plan> {
        let (search, mut facts) = (self.search, self.informed());
        facts.is_linear &= self.exhausted.is_empty();
        let mut plans = Plan::candidates(&facts, &search.question, &search.solver.options);
        plans.retain(|plan| self.exhausted.iter().all(|full| !full.has_algorithm_of(plan)));
        plans
    }

    fn opening(&mut self) -> Evaluated<Verdict> {
        let (search, options) = (self.search, &self.search.solver.options);
        let plain = Plan::new(&self.facts, &search.question, options);
        let needs_facts = matches!(options.algorithm, Algorithm::Astar | Algorithm::Idastar) || plain.is_err();
        let recalled = (self.milestone.is_finite() && self.may_borrow()).then(|| search.recalled()).flatten();
        let winner = recalled.as_ref().and_then(|knowledge| *locked(&knowledge.shared.winner));
        if recalled.is_some() || needs_facts && self.may_ground && search.question.aim == Aim::Goal {
            recalled.into_iter().for_each(|knowledge| self.take_up(knowledge));
            self.learn(
                if needs_facts { ADVANCE_STEPS } else { 0.0 },
                if plain.is_err() { GROUNDING_STEPS[1] >> 2 } else { 0 },
            );
            let plans = self.candidates();
            let again = plans.iter().find(|plan| winner.is_some_and(|winner| winner.has_algorithm_of(plan)));
            if let Some(&plan) = again.or(plans.last()) {
                return Ok(self.obstacle(plan).unwrap_or_else(|| Verdict::Switch(self.attempt(plan))));
            }
        }
        if self.horizon.is_some() && self.aid.knowledge.is_none() {
            return Ok(Verdict::Restart);
        }
        let facts = self.informed();
        let plan = plain.or_else(|_| Plan::new(&facts, &search.question, options))?;
        Ok(Verdict::Switch(Attempt {
            plan,
            facts: if self.aid.knowledge.is_some() { facts } else { self.facts.clone() },
            aid: self.aid.clone(),
        }))
    }

    /// What goes on when the leader has failed.
    fn after_setback(&mut self, failed: Attempt, halt: Halt) -> Evaluated<Attempt> {
        let search = self.search;
        match halt {
            // It may have met a state that no move leads to. If the error is real, a plain search will meet it too.
            Halt::Fault(_) if failed.aid.knowledge.is_some() => {
                self.renounce();
                self.plain_attempt()
            }
            Halt::Limit(Limit::Memory)
                if search.solver.options.algorithm == Algorithm::Auto && !failed.plan.is_lean() =>
            {
                self.exhausted.push(failed.plan);
                let (plans, has_ended) =
                    (self.candidates(), |plan: &Plan| self.exhausted.iter().any(|full| full.has_algorithm_of(plan)));
                let was_astar = failed.plan.algorithm.value.algorithm == Algorithm::Astar;
                let deepening = Plan::without_memory(&failed.facts, &search.question, &search.solver.options)
                    .filter(|plan| was_astar && !has_ended(plan));
                let next = match failed.facts.is_linear && self.exhausted.len() == 1 {
                    true => plans.last().copied(),
                    false => plans
                        .iter()
                        .find(|plan| plan.is_lean() && failed.plan.algorithm.value.algorithm != Algorithm::Bfs)
                        .copied()
                        .or(deepening),
                };
                next.map(|plan| self.attempt(plan)).ok_or(halt)
            }
            _ => Err(halt),
        }
    }

    /// An anytime search answers a limit with its incumbent.
    fn best_so_far(&mut self, halt: Halt) -> Evaluated<Verdict> {
        let (Halt::Limit(limit), true) = (&halt, self.search.solver.options.is_anytime) else { return Err(halt) };
        let limit = Some(*limit);
        let verdict = self.settle_for_incumbent().ok_or(halt)?;
        self.gap = self.gap.map(|gap| Gap { limit, ..gap });
        self.search.budget.lift_limits();
        Ok(verdict)
    }

    fn count(&mut self, progress: Progress) {
        let (work, weight) =
            (self.search.budget.work(), self.leader.as_ref().map_or(1.0, |leader| weight(&leader.plan, &leader.aid)));
        let steps = (work - std::mem::replace(&mut self.counted_work, work)) as f64 * weight;
        self.curve.note(progress, steps, weight);
        self.spent += steps;
    }

    /// Says whether the leader is to go on.
    fn review(&mut self, progress: Progress) -> bool {
        self.count(progress);
        // What is upcoming is a guess, so it counts for no more than several times what has been done.
        let outlook = self.spent + (self.curve.upcoming / 2.0).min(16.0 * self.spent);
        if outlook >= self.milestone {
            self.milestone = outlook * MILESTONE_GROWTH;
            self.learn(outlook, 0);
            self.renounce_if_unfaithful(None);
            self.verdict = self.challenge(outlook);
            self.counted_work = self.search.budget.work();
        }
        self.search.rules.sample.refresh();
        self.note_unproved_hints_if_slow();
        if self.verdict.is_none() {
            self.verdict = self.unseat_unsound_leader(progress.bound);
        }
        if self.verdict.is_none() {
            self.verdict = self.approximate(outlook);
        }
        if self.verdict.is_none() && outlook >= self.most {
            self.verdict = Some(Verdict::Enough);
        }
        self.verdict.is_none()
    }

    /// Why no start can reach a goal, if an invariant shows that.
    pub fn reason(&self) -> Option<String> {
        let derived =
            self.aid.derived().filter(|_| self.search.problem.spec.goal.is_some() && self.horizon.is_none())?;
        let is_hopeless = || self.search.hopeful(&self.informed()).is_ok_and(<[u64]>::is_empty);
        if self.aid.proved_hints.contains(&HintKind::Unsolvable) && is_hopeless() {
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

    fn obstacle(&mut self, plan: Plan) -> Option<Verdict> {
        self.log.remarks.push(format!("there is no solution: {}", self.reason()?));
        let plan = Plan::new(&Facts::default(), &self.search.question, &self.search.solver.options).unwrap_or(plan);
        Some(Verdict::Ended(None, Attempt { plan, facts: Facts::default(), aid: self.aid.clone() }))
    }
}
