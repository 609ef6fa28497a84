//! Seeks a good solution beside the exact search, for a caller who will take one that is not proved best.
//!
//! The exact search goes on raising the lower bound. Now and then these searches get as many steps as all the work so
//! far, to lower the incumbent: the best solution yet. The search ends once the two are near enough.

use super::backward::Backward;
use super::run::{GUIDED_WEIGHT, weight_of_moves};
use super::{Decision, FIRST_ROUND, Planner};
use crate::checkpoint::Log;
use crate::heuristic::RelaxedPlans;
use crate::lang::Evaluated;
use crate::limits::{Halt, Limit};
use crate::model::Facts;
use crate::search::branch_and_bound::Optimism;
use crate::search::capped::Capped;
use crate::search::nodes::Stop;
use crate::search::weighted_astar::{self, Order};
use crate::search::{Aim, Progress, Query, Solution, branch_and_bound, finish, neighborhood, preferred, run_while};
use crate::solve::answer::Gap;
use crate::solve::knowledge::{Learned, Relaxation};
use crate::solve::search::Attempt;
use crate::solve::{Job, Plan};

/// The exact search then gets this share of as many steps.
const EXACT_SHARE: f64 = 0.4;
/// The shares of the two directions, where both seek the first solution. Going backwards finds most of them.
const BACKWARD_SHARE: f64 = 2.0;
const FORWARD_SHARE: f64 = 0.5;
const FIRST_WEIGHT: f64 = 5.0;
/// After each success, the weight keeps this share of what it has above 1.
const WEIGHT_DECAY: f64 = 0.7;
/// The steps that a state of a neighborhood takes, to be listed and then searched.
const NEIGHBOR_STEPS: f64 = 40.0;
const WIDTH_GROWTH: usize = 3;

/// Hears a search's reports, and says whether it has steps left.
type GoesOn<'g> = &'g dyn Fn(Progress) -> bool;

pub struct Approximation<'p> {
    /// The steps at which it next has its turn.
    next_round: f64,
    rounds: usize,
    incumbent: Option<Solution>,
    /// How the last search was set up.
    attempt: Option<Attempt>,
    /// The attempts whose bounds the answer may rest on, beside the last leader's.
    pub relied_on: Vec<Attempt>,
    /// Whether hints that are not proved guide the last search, which then proves nothing; and whether they have misled one.
    is_guessing: bool,
    is_misled: bool,
    pub(super) backward: Option<Backward<'p>>,
    weight: f64,
    width: usize,
    /// No solution costs less, and none has a better value.
    least_cost: u64,
    best_possible: Option<i64>,
    kept: Option<Log>,
}

impl Default for Approximation<'_> {
    fn default() -> Self {
        Approximation {
            next_round: FIRST_ROUND,
            rounds: 0,
            incumbent: None,
            attempt: None,
            relied_on: Vec::new(),
            is_guessing: false,
            is_misled: false,
            backward: None,
            weight: FIRST_WEIGHT,
            width: 1,
            least_cost: 0,
            best_possible: None,
            kept: None,
        }
    }
}

impl Approximation<'_> {
    pub fn has_incumbent(&self) -> bool {
        self.incumbent.is_some()
    }

    /// The incumbent stays, since it is made of real moves, or is replayed.
    pub fn forget_facts(&mut self) {
        self.backward = None;
        self.attempt.iter_mut().for_each(|attempt| attempt.learned = Learned::default());
    }

    pub fn forget_bounds(&mut self) {
        (self.least_cost, self.best_possible) = (0, None);
    }
}

/// Only the excess is rounded, so that a factor of 1 is exact for the largest numbers too.
fn is_within(more: u64, less: u64, factor: f64) -> bool {
    more.saturating_sub(less) as f64 <= (factor - 1.0) * less as f64
}

impl<'p> Planner<'p> {
    /// Says what is to happen if the exact search need not go on.
    pub(super) fn approximate(&mut self, projected: f64) -> Option<Decision<'p>> {
        let search = self.search;
        search.approximates().then_some(())?;
        if projected >= self.approximation.next_round && !self.is_near_enough() {
            let effort = (projected / GUIDED_WEIGHT) as u64;
            self.approximation.rounds += 1;
            let attempt = self.approximate_attempt(effort);
            self.approximation.attempt = Some(attempt.clone());
            let setups =
                self.leader.iter().chain([&attempt]).map(|own| Attempt { learned: Learned::default(), ..own.clone() });
            self.approximation.relied_on.extend(setups);
            match search.question.aim {
                Aim::Goal => {
                    let is_hopeless = self.lower_cost(&attempt, projected);
                    if is_hopeless {
                        return Some(Decision::Answer(None, attempt));
                    }
                }
                _ => self.improve_value(&attempt, projected),
            }
            self.approximation.next_round = self.spent.max(projected) + EXACT_SHARE * projected;
        }
        self.is_near_enough().then(|| self.settle_for_incumbent())?
    }

    /// Hints that are not proved guide it until there is a solution, and after that if nothing else can.
    fn approximate_attempt(&mut self, effort: u64) -> Attempt {
        let (search, learned) =
            (self.search, Learned { relaxation: self.relaxation_in_turn(), ..self.learned.clone() });
        let attempt = |facts: Facts| {
            let mut plan = Plan::approximate(&facts, &search.question, &search.solver.options, effort);
            plan.heuristic.is_relaxed = learned.relaxation.is_some();
            Attempt { plan, facts, learned: learned.clone() }
        };
        let proved = attempt(self.informed());
        let can_prove = self.approximation.has_incumbent() && proved.plan.heuristic.are_any();
        let guessing = (!can_prove && !self.approximation.is_misled).then(|| self.guesses()).flatten().map(attempt);
        self.approximation.is_guessing = guessing.is_some();
        guessing.unwrap_or(proved)
    }

    /// Relaxed plans and tables take turns to guide the search for a first solution, since no measure says which is better at that.
    fn relaxation_in_turn(&self) -> Option<Relaxation> {
        let is_due = self.learned.bound.is_none() || self.approximation.rounds.is_multiple_of(2);
        let may_guide = is_due && self.learned.knowledge.is_some() && !self.approximation.has_incumbent();
        self.relaxation.clone().flatten().filter(|_| may_guide)
    }

    /// Ends the search with the incumbent, if there is one.
    pub(super) fn settle_for_incumbent(&mut self) -> Option<Decision<'p>> {
        let Approximation { incumbent, attempt, least_cost, best_possible, .. } = &mut self.approximation;
        let (found, attempt) = incumbent.take().zip(attempt.clone())?;
        self.search.budget.prove(*least_cost);
        let is_proved = found.best.is_none() && self.search.budget.bound() >= found.cost;
        self.gap = (!is_proved).then_some(Gap { limit: None, best_possible: *best_possible });
        Some(Decision::Answer(Some(found), attempt))
    }

    fn is_near_enough(&mut self) -> bool {
        let Approximation { incumbent, least_cost, best_possible, .. } = &mut self.approximation;
        *least_cost = self.search.budget.bound().max(*least_cost);
        let within = self.search.solver.options.within;
        match (incumbent, self.search.question.aim) {
            (Some(found), Aim::Best { maximize, .. }) => {
                let Some(((best, bound), factor)) = found.best.zip(*best_possible).zip(within) else { return false };
                let (less, more) = if maximize { (best, bound) } else { (bound, best) };
                less >= 0 && is_within(more.max(0) as u64, less as u64, factor)
            }
            (Some(found), _) => is_within(found.cost, *least_cost, within.unwrap_or(1.0)),
            (None, _) => false,
        }
    }

    /// Says whether it has shown that there is no solution.
    fn lower_cost(&mut self, attempt: &Attempt, steps: f64) -> bool {
        let has_searched_backwards =
            !self.approximation.has_incumbent() && self.search_backwards(attempt, steps * BACKWARD_SHARE).is_some();
        let end = self.spent + steps * if has_searched_backwards { FORWARD_SHARE } else { 1.0 };
        for (order, share) in [(Order::Weighted(self.weight()), 0.3), (Order::Greedy, 1.0)] {
            let is_too_slow = attempt.plan.heuristic.is_relaxed && !matches!(order, Order::Greedy);
            if self.approximation.incumbent.is_none() && !is_too_slow {
                let has_ended = self.weighted_search(attempt, order, share * (end - self.spent)).is_ok();
                if has_ended && self.approximation.incumbent.is_none() {
                    return true;
                }
            }
        }
        if self.approximation.incumbent.is_none() || attempt.plan.heuristic.is_relaxed {
            return false;
        }
        let size = (steps / 3.0 / NEIGHBOR_STEPS) as usize;
        while self.spent < end && !self.is_near_enough() && self.shorten(attempt, size) {}
        while !self.is_near_enough() {
            let (weight, left) = (self.weight(), (end - self.spent).max(steps / 2.0));
            // Finding none proves the incumbent best only within the horizon, so it may still not be near enough.
            if !self.weighted_search(attempt, Order::Weighted(weight), left).is_ok_and(|has_found| has_found) {
                break;
            }
            self.approximation.weight = 1.0 + (weight - 1.0) * WEIGHT_DECAY;
        }
        false
    }

    /// `None` if the case cannot be searched so, or not yet.
    fn search_backwards(&mut self, attempt: &Attempt, steps: f64) -> Option<()> {
        let (search, knowledge) = (self.search, attempt.learned.knowledge.as_ref());
        let derived = &knowledge.filter(|_| attempt.plan.max_moves.is_none())?.derived;
        let mut backward = self.approximation.backward.take().or_else(|| Backward::new(search, derived, steps))?;
        match backward.resume(steps, &mut self.spent).ok()? {
            Some(found) => drop(self.offer(found)),
            None => self.approximation.backward = Some(backward),
        }
        Some(())
    }

    /// A greater weight than the factor asked for often comes within it too, and far sooner. A lesser one is never needed.
    fn weight(&self) -> f64 {
        self.approximation.weight.max(self.search.solver.options.within.unwrap_or(1.0))
    }

    /// Says whether it has found a better solution. It is an error if the search did not end within so many steps, or its
    /// finding nothing proves nothing.
    fn weighted_search(&mut self, attempt: &Attempt, order: Order, steps: f64) -> Evaluated<bool> {
        let to_beat = self.approximation.incumbent.as_ref().map(|found| found.cost);
        let ceiling = to_beat.map(|cost| cost.saturating_sub(1));
        let found = self.within_steps(attempt, steps, |job, goes_on| {
            let capped = Capped::new(job.query, job.plan.max_moves);
            let found = match attempt.learned.relaxation.as_ref().filter(|_| job.plan.heuristic.is_relaxed) {
                Some(own) => {
                    run_while(preferred::search(&capped.query(), &mut RelaxedPlans::new(&own.relaxed)), goes_on)
                }
                None => run_while(weighted_astar::search(&capped.query(), order, ceiling), goes_on),
            };
            Ok(capped.restored(found.ok_or(Limit::Interrupted)??))
        });
        if self.approximation.is_guessing && matches!(found, Ok(None) | Err(Halt::Fault(_))) {
            self.approximation.is_misled = true;
            return Err(Limit::Interrupted.into());
        }
        let Some(found) = found? else {
            self.search.budget.prove(to_beat.unwrap_or(0));
            return Ok(false);
        };
        Ok(self.offer(found))
    }

    /// Says whether so many states near the incumbent held a cheaper one.
    fn shorten(&mut self, attempt: &Attempt, size: usize) -> bool {
        let Some(path) = self.approximation.incumbent.clone().filter(|_| attempt.plan.max_moves.is_none()) else {
            return false;
        };
        let search = |job: &Job, _: GoesOn| match neighborhood::search(job.query, &path.states, size) {
            Err(Stop::Halt(halt)) => Err(halt),
            found => Ok(found.ok().flatten()),
        };
        self.within_steps(attempt, f64::INFINITY, search).ok().flatten().is_some_and(|found| self.offer(found))
    }

    /// Runs ever wider beams. They cannot show that there is no solution.
    fn improve_value(&mut self, attempt: &Attempt, steps: f64) {
        let (end, starts, mut is_whole) = (self.spent + steps, &self.search.starts[..], true);
        while is_whole && self.spent < end && !self.is_near_enough() {
            let Approximation { width, is_guessing, .. } = self.approximation;
            let beam = |job: &Job, goes_on: GoesOn| {
                let (capped, optimism) = (Capped::new(job.query, job.plan.max_moves), job.extras.optimism);
                let [gains, stated] =
                    [optimism.gains, optimism.stated].map(|bound| bound.map(|own| capped.widened(own)));
                let widened =
                    Optimism { gains: gains.as_ref().map(|own| own as _), stated: stated.as_ref().map(|own| own as _) };
                let (found, is_whole) =
                    branch_and_bound::beam(&capped.query(), &job.facts.dominance, widened, width, goes_on);
                let proved = Optimism { stated: optimism.stated.filter(|_| !is_guessing), ..optimism };
                // A hint that is only a guess may have dropped some of the job's starts.
                let every_start = &Query { starts, ..*job.query };
                Ok((capped.restored(found), is_whole, branch_and_bound::best_possible(every_start, proved)?))
            };
            let Ok(result) = self.within_steps(attempt, end - self.spent, beam) else { break };
            let found;
            (found, is_whole, self.approximation.best_possible) = result;
            found.map(|found| self.offer(found));
            self.approximation.width = width.saturating_mul(if is_whole { WIDTH_GROWTH } else { 1 });
            is_whole &= self.approximation.width < usize::MAX;
        }
    }

    fn within_steps<T>(
        &mut self,
        attempt: &Attempt,
        steps: f64,
        work: impl FnOnce(&Job, GoesOn) -> Evaluated<T>,
    ) -> Evaluated<T> {
        let (search, began) = (self.search, self.search.budget.work());
        let relaxed = attempt.learned.relaxed_steps();
        let taken = || {
            (search.budget.work() - began) as f64 * (GUIDED_WEIGHT + weight_of_moves(search))
                + attempt.learned.relaxed_steps()
                - relaxed
        };
        let cap = self.approximation.is_guessing.then(|| search.budget.cap_proofs(0));
        let result = finish(search.with_job(attempt, async |job| work(job, &|_| taken() < steps)));
        cap.map(|cap| search.budget.cap_proofs(cap));
        self.spent += taken();
        result
    }

    /// Says whether it is better than the incumbent, and so takes its place.
    fn offer(&mut self, found: Solution) -> bool {
        let aim = self.search.question.aim;
        let merit = |found: &Solution| (found.best.map(|best| aim.score(best)), std::cmp::Reverse(found.cost));
        let Approximation { incumbent, kept, backward, .. } = &mut self.approximation;
        if incumbent.as_ref().is_some_and(|known| merit(known) >= merit(&found)) {
            return false;
        }
        if let Some(log) = kept {
            self.search.save_solution(&found, log);
        }
        (*incumbent, *backward) = (Some(found), None);
        true
    }

    /// An anytime search goes on from the solution that an earlier run came to.
    pub(super) fn recall_incumbent(&mut self) -> Option<()> {
        let search = self.search;
        let log = search
            .checkpoint
            .as_ref()
            .filter(|_| search.approximates() && search.solver.options.is_anytime)?
            .solution_log();
        self.approximation.incumbent = Some(search.saved_solution(self.approximation.kept.insert(log))?);
        self.approximation.attempt = Some(self.approximate_attempt(0));
        Some(())
    }
}
