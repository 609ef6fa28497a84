//! Counts states by depth. Once that has taken a while, it looks for a ranking to count them in less memory.

use super::cross_check::derive_for_all_states;
use super::knowledge::Learned;
use super::planner::{FIRST_ROUND, GROUNDING_SHARE, ROUND_GROWTH};
use super::search::{Attempt, Search};
use super::{Plan, Room, Shortcut, Stats};
use crate::lang::Evaluated;
use crate::limits::{Halt, Limit};
use crate::model::Facts;
use crate::model::derived::Ranks;
use crate::model::ground::Ungrounded;
use crate::search::layers::Ranking;
use crate::search::{Progress, finish, run_while};
use std::sync::Arc;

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
        let mut prospect = if may_rank && is_allowed { Prospect::Due(FIRST_ROUND) } else { Prospect::None };
        let mut attempt = self.first_attempt(&[])?;
        self.begin(stats);
        let census = self.with_job(&attempt, async |job| job.census().await);
        let counted = run_while(census, |progress| !self.is_time_to_rank(&mut prospect, progress));
        let mut counted = counted.unwrap_or(Err(Limit::Interrupted.into()));
        if let (Err(Halt::Limit(_)), Prospect::Found(ranks), Ok(())) = (&counted, prospect, self.budget.poll_clock()) {
            let (facts, learned) =
                (Facts { is_ranked: true, ..attempt.facts }, Learned { ranks: Some(ranks), ..Learned::default() });
            attempt = Attempt { plan: Plan::new(&facts, &self.question, options)?, facts, learned };
            self.budget.forget();
            counted = finish(self.with_job(&attempt, async |job| job.census().await));
        }
        self.record(&attempt, stats);
        counted
    }

    fn is_time_to_rank(&self, prospect: &mut Prospect, progress: Progress) -> bool {
        let work = (self.budget.work() + progress.upcoming) as f64;
        if matches!(*prospect, Prospect::Due(next_round) if work >= next_round) {
            let allowed = ((work * GROUNDING_SHARE) as u64).max(*GROUNDING_STEPS.start());
            *prospect = match derive_for_all_states(&self.rules, &self.starts, allowed, self.budget) {
                Ok(Some(derived)) => {
                    Ranks::new(&derived, &self.starts).map_or(Prospect::None, |ranks| Prospect::Found(Arc::new(ranks)))
                }
                Err(Ungrounded::TooLong) if GROUNDING_STEPS.contains(&allowed) => Prospect::Due(work * ROUND_GROWTH),
                _ => Prospect::None,
            };
        }
        matches!(prospect, Prospect::Found(ranks) if ranks.count() / ENTRIES_A_STATE <= self.budget.states())
    }
}
