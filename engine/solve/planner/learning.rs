//! Spends a share of the work done on facts and tables, and shares those among cases.

use super::Planner;
use crate::heuristic::{DeleteRelaxation, Gains, LandmarkCut};
use crate::limits::{Effort, locked};
use crate::model::derived::Ranks;
use crate::model::ground::Ungrounded;
use crate::search::layers::Ranking;
use crate::search::{Aim, Heuristic, Space};
use crate::solve::knowledge::Relaxation;
use crate::solve::search::Search;
use crate::solve::{Algorithm, Room, Shortcut, Wants};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// A space of so few bits is searched sooner than it is reasoned about, and a bitmap of so few is as good as a ranking.
const MAX_PLAIN_BITS: usize = 20;
const MAX_UNRANKED_BITS: usize = 28;
/// Every layer reads a whole table of ranks, so that takes over only once there is a state for every so many entries.
const RANKS_A_STATE: u64 = 1 << 11;
/// The steps allowed for the ground rules: a share of those searched, within limits.
const GROUNDING_SHARE: f64 = 0.1;
const GROUNDING_STEPS: [u64; 2] = [1 << 15, 1 << 26];
/// The share for tables, while they lead and while they do not.
const TABLE_SHARES: [f64; 2] = [0.7, 0.2];
const MAX_PRICED_WORDS: usize = 8;
const LEAST_RELAXED_STEPS: f64 = 1e6;
/// LM-cut is tried once the work so far would have paid for so many states.
const LEAST_CUT_TRIAL: f64 = 100.0;

impl Search<'_> {
    /// A census can use no fact but a ranking, which lets it count in less memory.
    pub(super) fn may_gain_by_facts(&self) -> bool {
        let (shape, has_total) = (self.question.shape, self.problem.rule_facts.total.is_some());
        let may_rank = self.solver.options.allows(Shortcut::Ranks) && self.question.room == Room::Memory && !has_total;
        match self.question.aim {
            Aim::Census => may_rank && shape.words == 1 && shape.bits > MAX_UNRANKED_BITS,
            _ => shape.bits > MAX_PLAIN_BITS,
        }
    }
}

impl Planner<'_> {
    /// Derives what so many steps of searching pay for.
    pub fn learn(&mut self, steps: f64, least_grounding: u64) {
        let (search, began) = (self.search, self.search.budget.elapsed());
        // A step of search is slower on a wide state, and one of grounding is not.
        let width = (1 + search.rules.words().min(MAX_PRICED_WORDS)) as f64 / 2.0;
        let allowed = ((steps * width * GROUNDING_SHARE) as u64)
            .max(least_grounding)
            .clamp(GROUNDING_STEPS[0], GROUNDING_STEPS[1]);
        if self.learned.knowledge.is_none() && self.may_ground {
            match search.derive(allowed) {
                Ok(knowledge) => self.take_up(knowledge),
                Err(why) => {
                    self.may_ground = why == Ungrounded::TooLong && allowed < GROUNDING_STEPS[1];
                    self.ungrounded = Some(why);
                }
            }
        }
        self.prove_hints(allowed);
        let derived = search.budget.elapsed();
        match search.question.aim {
            Aim::Goal => self.build_tables(steps),
            Aim::Best { maximize, .. } => self.build_gains(maximize, steps),
            Aim::Census => self.rank(),
        };
        self.learned.relaxation = self.relax(steps);
        let mut notes = locked(&search.notes);
        notes.deriving += derived - began;
        if self.learned.knowledge.is_some() {
            notes.building += search.budget.elapsed() - derived;
        }
    }

    pub fn why_nothing_is_derived(&self) -> Option<String> {
        let why = self.ungrounded.filter(|_| self.learned.knowledge.is_none() && self.horizon.is_none())?;
        Some(format!("nothing is proved from the moves, because {why}"))
    }

    /// The delete relaxation, if LM-cut gives the first start more than the tables do.
    fn relax(&mut self, steps: f64) -> Option<Relaxation> {
        let (search, options, words) = (self.search, &self.search.solver.options, self.search.rules.words());
        let is_wanted = search.question.aim == Aim::Goal
            && options.algorithm == Algorithm::Auto
            && options.allows(Shortcut::Relaxation);
        let derived = &self.learned.knowledge.as_ref().filter(|_| is_wanted && steps >= LEAST_RELAXED_STEPS)?.derived;
        let (start, mut by_tables) = (search.starts.get(..words).filter(|_| derived.member_set().is_none())?, vec![0]);
        let relaxation = self.relaxation.get_or_insert_with(|| {
            let relaxed = Arc::new(DeleteRelaxation::new(derived)?);
            let mut bounds = Vec::new();
            LandmarkCut { relaxed: &relaxed, words, budget: search.budget }.bounds(start, &mut bounds).ok()?;
            Some(Relaxation { bound: bounds[0], price: relaxed.steps(), relaxed })
        });
        self.learned.bound.iter().try_for_each(|bound| bound.bounds(start, &mut by_tables)).ok()?;
        let is_better =
            |own: &Relaxation| own.bound > by_tables[0] || own.bound == by_tables[0] && self.beside.is_some();
        relaxation.clone().filter(|own| is_better(own) && steps >= own.price * LEAST_CUT_TRIAL)
    }

    /// A census needs no more rounds once it has taken up a ranking, or is known to have none.
    fn rank(&mut self) -> Option<()> {
        let ranks = Ranks::new(self.learned.derived()?, &self.search.starts);
        if ranks.as_ref().is_none_or(|ranks| ranks.count() / RANKS_A_STATE <= self.search.budget.states()) {
            (self.learned.ranks, self.next_round) = (ranks.map(Arc::new), f64::INFINITY);
        }
        Some(())
    }

    fn build_gains(&mut self, maximize: bool, steps: f64) -> Option<()> {
        let (search, derived) = (self.search, self.learned.derived()?);
        search.problem.rule_facts.total.filter(|_| search.solver.options.algorithm == Algorithm::Auto)?;
        let effort = Effort::new((steps * TABLE_SHARES[0]) as u64, search.budget);
        let gains = Gains::new(derived, if maximize { 1 } else { -1 }, &search.starts, search.rules.words(), &effort)?;
        self.learned.gains.as_ref().is_none_or(|known| gains.entries() > 2 * known.entries()).then_some(())?;
        (self.learned.gains, self.learned.version) = (Some(Arc::new(gains)), self.learned.version + 1);
        Some(())
    }

    fn build_tables(&mut self, steps: f64) -> Option<()> {
        let (search, knowledge) = (self.search, self.learned.knowledge.clone()?);
        let (derived, asked) = (&knowledge.derived, search.solver.options.algorithm);
        let is_linear = derived.counters.is_some() && self.exhausted.is_empty() && asked == Algorithm::Auto;
        if is_linear
            || derived.member_set().is_some()
            || !matches!(asked, Algorithm::Auto | Algorithm::Astar | Algorithm::Idastar)
            || self.reason().is_some()
        {
            return None;
        }
        let learning = self.learning.get_or_insert_with(|| search.shared_learning(&knowledge).unwrap_or_default());
        let (mut learner, steps) = (locked(&learning.learner), steps + learning.earned.load(Relaxed) as f64);
        if learner.is_none() {
            *learner = search.new_learner(&knowledge, (steps as u64).max(4 * knowledge.price));
        }
        let learner = learner.as_mut()?;
        if let Some(checkpoint) = &search.checkpoint {
            // Where a path is wanted, the case's own tables must come in as they did before.
            let takes_own = search.question.wants == Wants::Cost;
            learner.adopt(checkpoint, takes_own, search.solver.free_threads(), search.budget);
        }
        let are_behind =
            self.learned.version > 0 && self.leader.as_ref().is_some_and(|leader| leader.plan.heuristic.derived == 0);
        // The more that an answer may cost, the less a better bound is worth beside a better solution.
        let slack = search.solver.options.within.filter(|_| self.approximation.has_incumbent()).unwrap_or(1.0);
        let share = TABLE_SHARES[usize::from(are_behind || !learner.are_tables_useful)] / slack.min(2.0).powi(3);
        learner.improve(
            (steps * share) as u64,
            search.solver.free_threads(),
            search.checkpoint.as_ref(),
            search.budget,
        );
        (self.learned.bound, self.learned.version) = (learner.bound.clone(), learner.versions);
        Some(())
    }

    /// Leaves the bound and the work done to other cases.
    pub(super) fn share(&self) {
        let Some((knowledge, learning)) = self.learned.knowledge.as_ref().zip(self.learning.as_ref()) else { return };
        learning.earned.fetch_add(self.spent as u64, Relaxed);
        *locked(&learning.winner) = self.leader.as_ref().map(|leader| leader.plan);
        *locked(&knowledge.latest_bound) = (self.learned.bound.clone(), self.learned.version);
    }
}
