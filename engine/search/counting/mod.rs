//! How many cheapest paths lead to a goal, and how many goals there are. Two moves between the same states are two.

mod dijkstra;
mod tree;
mod ways;

pub use dijkstra::{Survey, survey};
pub use ways::Ways;

use super::capped::Capped;
use super::nodes::Stop;
use super::{Query, Solution};
use crate::limits::Halt;

#[derive(Clone, Copy)]
pub struct Counting {
    pub modulus: Option<u64>,
    pub wants_goals: bool,
    pub max_moves: Option<u64>,
}

pub struct Counts {
    pub solution: Option<Solution>,
    pub solutions: Ways,
    pub goals: Option<u64>,
}

pub fn depth_first(query: &Query, counting: Counting) -> Result<Counts, Stop> {
    match tree::count(query, counting) {
        // It looks below the nearest goal too. If an error lies above that, the stored search will meet it.
        Ok(None) | Err(Halt::Fault(_)) => Err(Stop::Outgrown),
        Ok(Some(counts)) => Ok(counts),
        Err(limit) => Err(limit.into()),
    }
}

/// With `leaves_trees`, it gives up on states that turn out to be many and seldom met twice.
pub fn stored(query: &Query, counting: Counting, leaves_trees: bool) -> Result<Counts, Stop> {
    let capped = Capped::new(query, counting.max_moves);
    let (solution, solutions) = dijkstra::paths(&capped.query(), counting.modulus, leaves_trees)?;
    let mut goals = None;
    if counting.wants_goals {
        query.budget.recount();
        goals = Some(dijkstra::survey_unless_tree(query, counting.max_moves, leaves_trees)?.goals);
    }
    Ok(Counts { solution: capped.restored(solution), solutions, goals })
}
