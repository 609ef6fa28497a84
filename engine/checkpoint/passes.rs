//! The parts of iterative deepening that have ended with no solution.
//!
//! One that is kept is passed over, and its work is counted as if it had been done. So all that goes by the count of
//! work happens as it would in an unbroken run.

use super::Log;
use crate::limits::{Budget, Halt};

pub struct Passes {
    log: Option<Log>,
    /// Which bound guides the search, since that decides how much work a part is.
    guide: u64,
}

impl Passes {
    pub fn new(log: Option<Log>, guide: usize) -> Passes {
        Passes { log, guide: guide as u64 }
    }

    /// `search` gives a solution, or the next threshold.
    pub async fn part<T>(
        &mut self,
        (threshold, part): (u64, usize),
        budget: &Budget,
        search: impl Future<Output = Result<Result<T, u64>, Halt>>,
    ) -> Result<Result<T, u64>, Halt> {
        let Some(log) = &mut self.log else { return search.await };
        let key = [threshold, part as u64, self.guide];
        let heads = || log.entries.iter().map(|entry| &entry.head[..]);
        // A pass that was finished holds whichever bound there is now.
        let is_finished = heads().any(|head| head[0] > threshold);
        let like = |words: usize| heads().find(|head| head[..words] == key[..words]);
        if let Some([_, _, _, next, work @ ..]) = like(3).or(like(2).filter(|_| is_finished)) {
            budget.add_work(work)?;
            return Ok(Err(*next));
        }
        let (added, result) = (budget.meter(), search.await);
        if let Ok(Err(next)) = result {
            log.write(&[&key[..], &[next], &added()].concat(), &[]);
        }
        result
    }
}
