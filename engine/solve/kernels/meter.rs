//! Passes a kernel's count of states to the budget in batches, since a state takes less time than a look at the clock.

use crate::limits::{Budget, Limit};

const BATCH: u64 = 1 << 13;

pub struct Meter<'b> {
    budget: &'b Budget,
    unreported: u64,
    batch: u64,
}

impl<'b> Meter<'b> {
    pub fn new(budget: &'b Budget) -> Meter<'b> {
        Meter { budget, unreported: 0, batch: budget.limits.max_states.map_or(BATCH, |most| (most / 64).min(BATCH)) }
    }

    /// Counts newly met states. No solution costs less than `bound`.
    #[inline(always)]
    pub fn count(&mut self, states: u64, bound: u64) -> Result<(), Limit> {
        self.unreported += states;
        if self.unreported > self.batch { self.report(bound) } else { Ok(()) }
    }

    /// Call this when the search ends, too.
    #[cold]
    pub fn report(&mut self, bound: u64) -> Result<(), Limit> {
        self.budget.prove(bound);
        self.budget.count(std::mem::take(&mut self.unreported))?;
        // A kernel asks for its memory before it searches.
        self.budget.poll_clock()
    }
}
