//! Counts states by depth. Once that has taken a while, it looks for a ranking to count them in less memory.

use super::cross_check::derive_for_all_states;
use super::knowledge::Aid;
use super::race::{FIRST_MILESTONE, GROUNDING_SHARE, MILESTONE_GROWTH};
use super::search::{Attempt, Log, Search};
use super::{Plan, Room, Shortcut, Stats};
use crate::lang::Evaluated;
use crate::limits::locked;
use crate::model::Facts;
use crate::model::derived::Ranks;
use crate::model::ground::Ungrounded;
use crate::search::Progress;
use crate::search::layers::Ranking;
use std::sync::{Arc, Mutex};

/// A bitmap of so few bits is as good as a ranking.
const MAX_BITMAP_BITS: usize = 28;
/// Every layer reads the whole table, so it takes over only once there is a state for every so many of its entries.
const ENTRIES_A_STATE: u64 = 1 << 11;
const GROUNDING_STEPS: std::ops::RangeInclusive<u64> = 1 << 16..=1 << 21;

/// How far the search for a ranking is.
enum Prospect {
    /// To be tried at so much work.
    Due(f64),
    Found(Arc<Ranks>),
    None,
}

impl Search<'_> {
    pub fn count(&self, stats: &mut Stats) -> Evaluated<Vec<u64>> {
        let (options, shape) = (&self.solver.options, self.question.shape);
        let may_rank = shape.words == 1
            && shape.bits > MAX_BITMAP_BITS
            && self.question.room == Room::Memory
            && self.problem.rule_facts.total.is_none();
        let is_allowed = !options.derives_nothing && options.allows(Shortcut::Ranks);
        let prospect = Mutex::new(if may_rank && is_allowed { Prospect::Due(FIRST_MILESTONE) } else { Prospect::None });
        let (mut attempt, mut log) = (self.first_attempt(&[])?, Log::default());
        self.begin(stats);
        let review = |progress: Progress| !self.is_time_to_rank(&mut locked(&prospect), progress);
        let mut counted = self.carry_out(&attempt, &review, &mut log, |job, remarks| job.census(remarks));
        if let (Err(crate::limits::Halt::Limit(_)), Prospect::Found(ranks), Ok(())) =
            (&counted, &*locked(&prospect), self.budget.poll_clock())
        {
            let facts = Facts { is_ranked: true, ..attempt.facts };
            attempt = Attempt {
                plan: Plan::new(&facts, &self.question, options)?,
                facts,
                aid: Aid { ranks: Some(ranks.clone()), ..Aid::default() },
            };
            self.budget.forget();
            counted = self.carry_out(&attempt, &|_| true, &mut log, |job, remarks| job.census(remarks));
        }
        self.record(&attempt, log, stats);
        counted
    }

    fn is_time_to_rank(&self, prospect: &mut Prospect, progress: Progress) -> bool {
        let work = (self.budget.work() + progress.upcoming) as f64;
        if matches!(*prospect, Prospect::Due(milestone) if work >= milestone) {
            let allowed = ((work * GROUNDING_SHARE) as u64).max(*GROUNDING_STEPS.start());
            *prospect = match derive_for_all_states(&self.rules, &self.starts, allowed, self.budget) {
                Ok(Some(derived)) => {
                    Ranks::new(&derived, &self.starts).map_or(Prospect::None, |ranks| Prospect::Found(Arc::new(ranks)))
                }
                Err(Ungrounded::TooLong) if GROUNDING_STEPS.contains(&allowed) => {
                    Prospect::Due(work * MILESTONE_GROWTH)
                }
                _ => Prospect::None,
            };
        }
        matches!(prospect, Prospect::Found(ranks) if ranks.count() / ENTRIES_A_STATE <= self.budget.states())
    }
}
