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
    pub may_go_depth_first: bool,
}

pub struct Counts {
    pub solution: Option<Solution>,
    pub solutions: Ways,
    pub goals: Option<u64>,
    pub is_depth_first: bool,
}

/// Stores the states, unless they turn out to be many and seldom met twice.
pub fn count(query: &Query, counting: Counting) -> Result<Counts, Halt> {
    let mut leaves_trees = counting.may_go_depth_first && query.space.shape().step_cost.is_some();
    loop {
        match stored(query, counting, leaves_trees) {
            Ok(counts) => return Ok(counts),
            Err(Stop::Halt(halt)) => return Err(halt),
            Err(Stop::Outgrown) => leaves_trees = false,
        }
        query.budget.recount();
        match tree::count(query, counting) {
            Ok(Some(counts)) => return Ok(counts),
            // It looks below the nearest goal too. If an error lies above that, the stored search will meet it.
            Ok(None) | Err(Halt::Fault(_)) => {}
            Err(limit) => return Err(limit),
        }
        query.budget.recount();
    }
}

fn stored(query: &Query, counting: Counting, leaves_trees: bool) -> Result<Counts, Stop> {
    let capped = Capped::new(query, counting.max_moves);
    let (solution, solutions) = dijkstra::paths(&capped.query(), counting.modulus, leaves_trees)?;
    let mut goals = None;
    if counting.wants_goals {
        query.budget.recount();
        goals = Some(dijkstra::survey_unless_tree(query, counting.max_moves, leaves_trees)?.goals);
    }
    Ok(Counts { solution: capped.restored(solution), solutions, goals, is_depth_first: false })
}
