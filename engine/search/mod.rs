//! The search algorithms. They know a puzzle only as a `Space`.

mod beam;
pub mod best_first;
pub mod bfs;
pub mod bidirectional;
mod blocks;
pub mod deepening;
mod flat;
mod frontier;
mod layer;
pub mod queue;
pub mod space;
pub mod spill;
pub mod store;
#[cfg(test)]
mod tests;

use crate::lang::source::Diagnostic;
use crate::limits::{Budget, Halt};
use crate::search::space::Space;

#[derive(Clone, Copy)]
pub struct Query<'q> {
    pub space: &'q dyn Space,
    pub starts: &'q [u64],
    pub budget: &'q Budget,
    pub aim: Aim,
    pub wants_path: bool,
    /// How many threads are free to use just now.
    pub threads: &'q (dyn Fn() -> usize + Sync),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    Goal,
    /// The best objective, among goals alone if `at_goal`, and the least cost to it.
    Best {
        maximize: bool,
        at_goal: bool,
    },
    /// Every state.
    Census,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub cost: u64,
    /// From a start to the end. It may be empty if no path was asked for.
    pub states: Vec<u64>,
    pub best: Option<i64>,
}

/// `Ok(None)` is a proof that there is no solution.
pub type Searched = Result<Option<Plan>, Halt>;

/// What a search gives that suits only some spaces.
enum Attempt {
    Ended(Option<Plan>),
    Declined,
}

/// The greatest cost, since a spec's integers are signed.
const MAX_COST: u64 = i64::MAX as u64;

fn cost_overflow() -> Halt {
    Diagnostic::error(format!("the total cost passes {MAX_COST}, the largest 64-bit integer")).into()
}

impl Aim {
    /// An objective as a score in which more is better, and back again.
    fn score(self, objective: i64) -> i64 {
        if matches!(self, Aim::Best { maximize: false, .. }) { !objective } else { objective }
    }
}

/// States in the opposite order.
fn reversed(states: &[u64], words: usize) -> Vec<u64> {
    states.rchunks(words).flatten().copied().collect()
}
