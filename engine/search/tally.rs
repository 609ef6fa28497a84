//! Counts the work of a search that goes a batch at a time, and reports it now and then.

use super::{Query, Successors};
use crate::limits::Limit;

/// Where costs are all different, a batch is one state, and reading the clock for each would take as long as expanding it.
const WORK_BETWEEN_REPORTS: usize = 1024;
const BATCH_WORK: usize = 32;

pub struct Tally<'t> {
    query: &'t Query<'t>,
    words: usize,
    expanded: usize,
    /// In words.
    generated: usize,
    batches: usize,
    between_reports: usize,
}

impl<'t> Tally<'t> {
    pub fn new(query: &'t Query<'t>) -> Tally<'t> {
        let between_reports = if query.has_slow_heuristic() { 0 } else { WORK_BETWEEN_REPORTS };
        Tally { query, between_reports, words: query.space.words(), expanded: 0, generated: 0, batches: 0 }
    }

    /// Says whether it is time to report.
    #[inline]
    pub fn add(&mut self, successors: &Successors) -> bool {
        self.expanded += successors.ends.len();
        self.generated += successors.states.len();
        self.batches += 1;
        self.generated + BATCH_WORK * self.batches >= self.between_reports
    }

    pub async fn report(&mut self, bound: u64) -> Result<(), Limit> {
        self.flush();
        self.query.budget.poll()?;
        self.query.report(bound, 0).await;
        Ok(())
    }

    fn flush(&mut self) {
        self.query.budget.tally(self.expanded as u64, (self.generated / self.words) as u64);
        (self.expanded, self.generated, self.batches) = (0, 0, 0);
    }
}

impl Drop for Tally<'_> {
    fn drop(&mut self) {
        self.flush();
    }
}
