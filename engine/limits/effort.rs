//! An allowance for optional work, such as reasoning about the rules.

use super::Budget;
use std::cell::Cell;

const STEPS_BETWEEN_POLLS: u64 = 1 << 14;

/// It counts steps and not seconds, so that a run repeats. A step is about as long as a search takes for one successor.
pub struct Effort<'b> {
    pub budget: &'b Budget,
    allowed: u64,
    spent: Cell<u64>,
}

impl<'b> Effort<'b> {
    pub fn new(allowed: u64, budget: &'b Budget) -> Effort<'b> {
        Effort { budget, allowed, spent: Cell::new(0) }
    }

    /// `None` once the allowance or a limit has run out. The search that goes on then meets that limit itself.
    #[must_use]
    pub fn spend(&self, steps: usize) -> Option<()> {
        let (before, after) = (self.spent.get(), self.spent.get().saturating_add(steps as u64));
        let is_stopped = before / STEPS_BETWEEN_POLLS != after / STEPS_BETWEEN_POLLS && self.budget.poll().is_err();
        self.spent.set(if is_stopped { u64::MAX } else { after });
        (!self.is_spent()).then_some(())
    }

    pub fn spent(&self) -> u64 {
        self.spent.get()
    }

    pub fn left(&self) -> u64 {
        self.allowed.saturating_sub(self.spent.get())
    }

    pub fn is_spent(&self) -> bool {
        self.spent.get() > self.allowed
    }
}
