//! The search algorithms, one a file. They know a puzzle only as a `Space` and a `Heuristic`.

pub mod astar;
mod beam;
pub mod bfs;
pub mod bidirectional;
pub mod bidirectional_bfs;
pub mod branch_and_bound;
pub mod capped;
pub mod counting;
pub mod deepening;
pub mod earliest;
mod field;
pub mod game;
pub mod graph;
mod heuristic;
pub mod layers;
pub mod neighborhood;
pub mod nodes;
mod pausable;
pub mod plane;
pub mod preferred;
mod processor;
mod reduced;
mod space;
pub mod store;
pub mod sweep;
mod tally;
#[cfg(test)]
mod tests;
pub mod values;
pub mod walk;
pub mod weighted_astar;

pub use field::{Field, low_mask};
pub use heuristic::{BlockHeuristic, DEAD, Greatest, Heuristic};
pub use pausable::{Pausable, Progress, finish, resume, run_while};
pub use processor::at_full_speed;
pub use reduced::{Reduced, Symmetry};
pub use space::{Measure, Shape, Space, Successors};

use crate::limits::{Budget, Halt};
use tally::Tally;

#[derive(Clone, Copy)]
pub struct Query<'q> {
    pub space: &'q dyn Space,
    pub heuristic: Option<&'q dyn Heuristic>,
    pub starts: &'q [u64],
    pub budget: &'q Budget,
    pub aim: Aim,
    pub wants_path: bool,
    /// How many threads are free to use just now.
    pub threads: &'q (dyn Fn() -> usize + Sync),
    /// Present if this process holds only a share of a breadth-first search's states.
    pub share: Option<&'q layers::Share<'q>>,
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
pub struct Solution {
    pub cost: u64,
    /// From a start to the end. It may be empty if no path was asked for.
    pub states: Vec<u64>,
    pub best: Option<i64>,
}

/// `Ok(None)` is a proof that there is no solution.
pub type Searched = Result<Option<Solution>, Halt>;

/// The greatest cost, since a spec's integers are signed.
pub const MAX_COST: u64 = i64::MAX as u64;

pub fn cost_overflow() -> Halt {
    error!("the total cost passes {MAX_COST}, the largest 64-bit integer").into()
}

impl Query<'_> {
    pub fn has_slow_heuristic(&self) -> bool {
        self.heuristic.is_some_and(Heuristic::is_slow)
    }

    /// The search can be paused here. It must do so at points that do not depend on threads.
    async fn report(&self, bound: u64, upcoming: u64) {
        self.budget.prove(bound);
        pausable::pause(Progress { bound, upcoming }).await
    }

    /// Passes `take` the candidates that are this process's own: now, or in a later call with those of others.
    #[inline]
    fn route(&self, candidates: &[u64], mut take: impl FnMut(&[u64]) -> Result<(), Halt>) -> Result<(), Halt> {
        match self.share {
            Some(share) => share.route_states(candidates, &mut take),
            None => take(candidates),
        }
    }

    /// Once this process has routed a whole layer's candidates: passes `take` all that are still on their way.
    fn drain(&self, take: layers::Visit) -> Result<(), Halt> {
        self.share.map_or(Ok(()), |share| share.drain(take))
    }

    /// Replaces `out` with the heuristic's bound for each state, which is 0 if there is none.
    #[inline]
    fn bounds(&self, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        let Some(heuristic) = self.heuristic else {
            out.clear();
            out.resize(states.len() / self.space.words(), 0);
            return Ok(());
        };
        heuristic.bounds(states, out)
    }
}

impl Aim {
    /// Whether a state must be a goal to end a solution.
    pub fn needs_goal(self) -> bool {
        !matches!(self, Aim::Best { at_goal: false, .. })
    }

    /// An objective as a score in which more is better, and back again.
    pub fn score(self, objective: i64) -> i64 {
        if matches!(self, Aim::Best { maximize: false, .. }) { !objective } else { objective }
    }
}

/// States in the opposite order.
pub fn reversed(states: &[u64], words: usize) -> Vec<u64> {
    states.rchunks(words).flatten().copied().collect()
}
