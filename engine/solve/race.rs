//! Reasons about a case in proportion to the searching that it has taken, and lets the best plan lead.
//!
//! A plain search leads at first, so an easy case pays nothing. At each milestone of work, a share of as much goes to
//! deriving facts, to larger tables, and to a short trial of each other plan. How fast each raises the lower bound says
//! how much it would take to go further, and the lead passes to one that would take clearly less. All of it is counted in
//! steps and not in seconds, so that a run repeats.

use super::Algorithm;
use super::knowledge::{Aid, Learning};
use super::plan::{Plan, Wants};
use super::search::{Attempt, Log, Search};
use crate::heuristic::Gains;
use crate::lang::{Cases, Evaluated};
use crate::limits::{Effort, Halt, Limit, locked};
use crate::model::derived::Orbits;
use crate::model::ground::Ungrounded;
use crate::model::{Basis, Facts, HintKind};
use crate::search::{Aim, Progress, Solution, Space};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

pub const FIRST_MILESTONE: f64 = 50_000.0;
pub const MILESTONE_GROWTH: f64 = 2.0;
/// Plans are compared on the way to a bound that would take the leader this many times its work so far.
const HORIZON: f64 = 4.0;
/// A space of so few bits is searched sooner than it is reasoned about.
const MAX_PLAIN_BITS: usize = 20;
/// The steps allowed for the ground rules: a share of those searched, within limits.
pub const GROUNDING_SHARE: f64 = 0.1;
const GROUNDING_STEPS: [u64; 2] = [1 << 15, 1 << 26];
/// For an algorithm that was asked for by name and needs facts, these are spent before it begins.
const ADVANCE_STEPS: f64 = 1e6;
/// The shares for tables, while they lead and while they do not, and for one trial.
const TABLE_SHARES: [f64; 2] = [0.7, 0.2];
const TRIAL_SHARE: f64 = 0.02;
const LEAST_TRIAL: f64 = 10_000.0;
/// The lead passes to a plan that would take no more than this share of the leader's work. One that would take so many
/// times more sits out the next milestone.
const CLEAR_LEAD: f64 = 0.6;
const FAR_BEHIND: f64 = 30.0;

/// The steps after which a search had proved each lower bound.
#[derive(Default)]
struct Curve {
    points: Vec<(u64, f64)>,
    /// The steps that it has taken, and those that it is about to.
    spent: f64,
    upcoming: f64,
}

enum Verdict {
    Ended(Option<Solution>, Attempt),
    Switch(Attempt),
    /// As much has been done as was asked for.
    Enough,
}

pub struct Race<'r> {
    search: &'r Search<'r>,
    /// What is known without deriving, hints included.
    facts: Facts,
    pub aid: Aid,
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
}

/// About how many steps a plan takes for each state that it expands or generates.
fn weight(plan: &Plan, aid: &Aid) -> f64 {
    let merging = aid.orbits().filter(|_| plan.symmetry == Basis::Proved).map_or(0.0, Orbits::price);
    merging
        + match plan.algorithm.value.algorithm {
            _ if plan.is_lean() => 1.5,
            Algorithm::Bfs => 0.8,
            Algorithm::Bidirectional if aid.predecessors().is_none() => 1.8,
            _ if plan.heuristic.are_any() => 5.5,
            _ => 5.0,
        }
}

impl Curve {
    fn note(&mut self, progress: Progress, steps: f64, weight: f64) {
        (self.spent, self.upcoming) = (self.spent + steps, progress.upcoming as f64 * weight);
        if self.points.last().is_none_or(|&(bound, _)| progress.bound > bound) {
            self.points.push((progress.bound, self.spent.max(LEAST_TRIAL / 100.0)));
        }
    }

    fn bound(&self) -> u64 {
        self.points.last().map_or(0, |&(bound, _)| bound)
    }

    /// The least by which the bound has been seen to rise.
    fn stride(&self) -> Option<u64> {
        self.points.windows(2).map(|two| two[1].0 - two[0].0).next_back()
    }

    /// How many times as many steps as another it takes, at the highest bound where the two can be compared.
    fn lag_behind(&self, other: &Curve) -> f64 {
        let (least, are_level) = (self.bound().min(other.bound()), self.bound() == other.bound());
        let steps = |curve: &Curve| {
            let point = curve.points.iter().find(|&&(bound, _)| bound > least || are_level && bound == least);
            point.map_or(curve.spent + curve.upcoming, |&(_, steps)| steps)
        };
        steps(self) / steps(other)
    }

    /// The first bound that would take several times these steps to prove. Plans are compared by their way to there.
    fn horizon(&self, steps: f64, stride: u64) -> u64 {
        let mut bounds =
            (1..32).map(|power| self.bound().saturating_add(stride.saturating_mul((1.5f64.powi(power) as u64).max(1))));
        bounds.find(|&bound| self.steps_to(bound, stride) >= HORIZON * steps).unwrap_or(self.bound() + stride)
    }

    /// The steps that proving a higher bound would take in all, if they go on growing as they lately have.
    fn steps_to(&self, target: u64, stride: u64) -> f64 {
        let Some(&(bound, steps)) = self.points.last() else { return f64::INFINITY };
        let (next, least) = (bound.saturating_add(self.stride().unwrap_or(stride)), self.spent + self.upcoming);
        let earlier = self.points.iter().rev().find(|(_, own)| 8.0 * own <= steps).unwrap_or(&self.points[0]);
        let rate = |(from, before): (u64, f64), to: u64, after: f64| (after / before).ln() / (to - from).max(1) as f64;
        let rate = rate(*earlier, bound, steps).max(rate(*earlier, next, least.max(steps)));
        (steps * (rate * (target - bound) as f64).exp()).max(least * (rate * target.saturating_sub(next) as f64).exp())
    }
}

impl<'r> Race<'r> {
    /// It stops once the searches have taken `most` steps.
    pub fn new(search: &'r Search<'r>, facts: Facts, most: f64) -> Race<'r> {
        let derives = !search.solver.options.derives_nothing && !search.starts.is_empty();
        Race {
            search,
            facts,
            aid: Aid::default(),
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
        }
    }

    /// The outer `None` if it has stopped at `most`. `leader` is then the last attempt, in any case.
    pub fn run(self) -> (Evaluated<Option<Option<Solution>>>, Race<'r>) {
        let race = Mutex::new(self);
        let result = Race::lead(&race);
        let race = race.into_inner().unwrap_or_else(PoisonError::into_inner);
        race.share();
        (result, race)
    }

    fn lead(race: &Mutex<Race>) -> Evaluated<Option<Option<Solution>>> {
        let (search, mut verdict) = {
            let mut race = locked(race);
            (race.search, race.opening()?)
        };
        loop {
            let attempt = match verdict {
                Verdict::Switch(attempt) => attempt,
                Verdict::Enough => return Ok(None),
                Verdict::Ended(found, attempt) => {
                    locked(race).leader = Some(attempt);
                    return Ok(Some(found));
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
                (None, Err(halt)) => Verdict::Switch(race.after_setback(attempt, halt)?),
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
            if !self.search.solver.options.ignores_hints && !HintKind::of(self.search.problem.spec).is_empty() {
                self.search.budget.withdraw_bound();
            }
        }
        self.counted_work = self.search.budget.work();
    }

    /// Whether the bounds may be those that other cases have earned. That must not change which path is found.
    fn may_borrow(&self) -> bool {
        let is_lean = self.leader.as_ref().is_some_and(|leader| leader.plan.is_lean());
        self.search.question.wants == Wants::Cost || self.search.problem.spec.cases != Cases::One && is_lean
    }

    /// Leaves the bounds and the work done to other cases.
    fn share(&self) {
        let Some(shared) = self.aid.knowledge.as_ref().map(|knowledge| &knowledge.shared) else { return };
        if !Arc::ptr_eq(shared, &self.learning) {
            let mut learner = locked(&shared.learner);
            *learner = learner.take().or_else(|| locked(&self.learning.learner).take());
        }
        shared.earned.fetch_add(self.spent as u64, Relaxed);
        *locked(&shared.winner) = self.leader.as_ref().map(|leader| leader.plan);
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
            self.aid.knowledge = recalled;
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
            Halt::Fault(_)
                if failed.aid.knowledge.is_some()
                    && Plan::new(&self.facts, &search.question, &search.solver.options).is_ok() =>
            {
                (self.aid, self.may_ground, self.milestone) = (Aid::default(), false, f64::INFINITY);
                Ok(Attempt {
                    plan: Plan::new(&self.facts, &search.question, &search.solver.options)?,
                    facts: self.facts.clone(),
                    aid: Aid::default(),
                })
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
            self.verdict = self.challenge(outlook);
            self.counted_work = self.search.budget.work();
        }
        if self.verdict.is_none() && outlook >= self.most {
            self.verdict = Some(Verdict::Enough);
        }
        self.verdict.is_none()
    }

    /// Derives what so many steps of searching pay for.
    pub fn learn(&mut self, steps: f64, least_grounding: u64) {
        let (search, began) = (self.search, self.search.budget.elapsed());
        if self.aid.knowledge.is_none() && self.may_ground {
            let allowed =
                ((steps * GROUNDING_SHARE) as u64).max(least_grounding).clamp(GROUNDING_STEPS[0], GROUNDING_STEPS[1]);
            let derived = search.derive(allowed);
            self.may_ground = derived.as_ref().err() != Some(&Ungrounded::TooWide) && allowed < GROUNDING_STEPS[1];
            self.aid.knowledge = derived.ok();
        }
        let derived = search.budget.elapsed();
        self.build_tables(steps);
        self.log.deriving += derived - began;
        if self.aid.knowledge.is_some() {
            self.log.building += search.budget.elapsed() - derived;
        }
    }

    fn build_tables(&mut self, steps: f64) -> Option<()> {
        let (search, knowledge) = (self.search, self.aid.knowledge.clone()?);
        let (derived, asked) = (&knowledge.derived, search.solver.options.algorithm);
        if let Aim::Best { maximize, .. } = search.question.aim {
            let effort = Effort::new((steps * TABLE_SHARES[0]) as u64, search.budget);
            search.problem.rule_facts.total.filter(|_| asked == Algorithm::Auto)?;
            let gains =
                Gains::new(derived, if maximize { 1 } else { -1 }, &search.starts, search.rules.words(), &effort)?;
            self.aid.gains.as_ref().is_none_or(|known| gains.entries() > 2 * known.entries()).then_some(())?;
            (self.aid.gains, self.aid.version) = (Some(Arc::new(gains)), self.aid.version + 1);
            return Some(());
        }
        let is_linear = derived.counters.is_some() && self.exhausted.is_empty() && asked == Algorithm::Auto;
        if is_linear
            || derived.member_set().is_some()
            || !matches!(asked, Algorithm::Auto | Algorithm::Astar | Algorithm::Idastar)
            || self.reason().is_some()
        {
            return None;
        }
        if self.may_borrow() && !Arc::ptr_eq(&knowledge.shared, &self.learning) {
            let mut shared = locked(&knowledge.shared.learner);
            *shared = shared.take().or_else(|| locked(&self.learning.learner).take());
            self.learning = knowledge.shared.clone();
        }
        let (mut learner, steps) = (locked(&self.learning.learner), steps + self.learning.earned.load(Relaxed) as f64);
        if learner.is_none() {
            *learner = search.new_learner(&knowledge, (steps as u64).max(4 * knowledge.price));
        }
        let learner = learner.as_mut()?;
        let are_behind =
            self.aid.version > 0 && self.leader.as_ref().is_some_and(|leader| leader.plan.heuristic.derived == 0);
        let share = TABLE_SHARES[usize::from(are_behind || !learner.are_tables_useful)];
        learner.improve((steps * share) as u64, search.solver.free_threads(), search.budget);
        self.aid.take_bound(learner);
        Some(())
    }

    /// Why no start can reach a goal, if an invariant shows that.
    pub fn reason(&self) -> Option<String> {
        let derived = self.aid.derived().filter(|_| self.search.problem.spec.goal.is_some())?;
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

    /// Tries the other plans, and says what is to happen if the leader is not to go on.
    fn challenge(&mut self, outlook: f64) -> Option<Verdict> {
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
        self.drop_worse_guided(leader, &mut trials);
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
    fn drop_worse_guided(&self, leader: &Plan, trials: &mut Vec<(Plan, Curve)>) {
        let Some(lean) = trials.iter().position(|(plan, _)| plan.is_lean()) else { return };
        let is_rival = |plan: &Plan| !plan.is_lean() && plan.heuristic == trials[lean].0.heuristic;
        let rival = trials.iter().position(|(plan, _)| is_rival(plan));
        let Some(theirs) = rival.map(|at| &trials[at].1).or(is_rival(leader).then_some(&self.curve)) else { return };
        let is_lean_better = trials[lean].1.lag_behind(theirs) < if leader.is_lean() { 2.0 } else { 1.0 };

        if let Some(worse) = if is_lean_better { rival } else { Some(lean) } {
            trials.remove(worse);
        }
    }

    fn trial(&mut self, plan: Plan, most: f64) -> (Evaluated<Option<Solution>>, Curve) {
        let (search, weight) = (self.search, weight(&plan, &self.aid));
        let (began, curve) = (search.budget.work(), Mutex::new(Curve::default()));
        let review = |progress: Progress| {
            let mut curve = locked(&curve);
            let steps = (search.budget.work() - began) as f64 * weight - curve.spent;
            curve.note(progress, steps, weight);
            curve.spent + curve.upcoming / 2.0 < most
        };
        let result = search.carry_out(&self.attempt(plan), &review, &mut Log::default(), |job, remarks| {
            // It must begin low to show how its work grows.
            super::Job { aids: super::algorithms::Aids { least: 0, ..job.aids }, ..*job }.solve(remarks)
        });
        self.spent += (search.budget.work() - began) as f64 * weight;
        (result, curve.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}
