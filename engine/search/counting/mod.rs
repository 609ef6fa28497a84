//! How many cheapest paths lead to a goal, and how many goals there are. Two moves between the same states are two.

mod breadth_first;
mod dijkstra;
mod tree;
mod ways;

pub use dijkstra::Survey;
pub use ways::Ways;

use super::capped::Capped;
use super::nodes::Stop;
use super::sweep::{self, Carried, Sample};
use super::{Field, Query, Solution, finish};
use crate::limits::Halt;
use dijkstra::Keeps;

#[derive(Clone, Copy)]
pub struct Counting {
    pub modulus: Option<u64>,
    pub wants_goals: bool,
    pub max_moves: Option<u64>,
}

/// When a search that stores the states leaves the count to another.
#[derive(Clone, Copy)]
pub enum GivesUp {
    Never,
    OnManyStates,
    /// On states that turn out to be many and seldom met twice.
    OnTrees,
}

pub struct Counts {
    pub solution: Option<Solution>,
    pub solutions: Ways,
    pub goals: Option<u64>,
}

pub fn survey(query: &Query, max_moves: Option<u64>, may_use_bitmap: bool) -> Result<Survey, Halt> {
    match breadth_first::step_cost(query.space.shape()).filter(|_| max_moves.is_none() && may_use_bitmap) {
        Some(step_cost) => breadth_first::survey(query, step_cost),
        None => dijkstra::survey(query, max_moves, Keeps::Costs),
    }
}

/// A survey that also says, of each state, how many cheapest paths it has and from which starts.
pub fn arrivals(query: &Query, stops_at_ties: bool) -> Result<Survey, Halt> {
    dijkstra::survey(query, None, Keeps::Arrivals { stops_at_ties })
}

pub fn depth_first(query: &Query, counting: Counting) -> Result<Counts, Stop> {
    match tree::count(query, counting) {
        // It looks below the nearest goal too. If an error lies above that, the stored search will meet it.
        Ok(None) | Err(Halt::Fault(_)) => Err(Stop::Outgrown),
        Ok(Some(counts)) => Ok(counts),
        Err(limit) => Err(limit.into()),
    }
}

/// It gives no path, and no count of goals.
pub fn swept(query: &Query, counting: Counting, fields: &[Field]) -> Result<Counts, Stop> {
    let (sample, carried) = (Sample::new(query.space, query.starts, query.budget), Carried::Ways(counting.modulus));
    let swept = finish(sample.sweep(fields, async |order| sweep::forward(query, order, carried).await))?;
    Ok(Counts { solution: swept.solution, solutions: Ways::Few(swept.ways), goals: None })
}

pub fn stored(query: &Query, counting: Counting, gives_up: GivesUp) -> Result<Counts, Stop> {
    let capped = Capped::new(query, counting.max_moves);
    let (solution, solutions) = dijkstra::paths(&capped.query(), counting.modulus, gives_up)?;
    let mut goals = None;
    if counting.wants_goals {
        query.budget.recount();
        goals = Some(dijkstra::survey_unless_tree(query, counting.max_moves, Keeps::Costs, gives_up)?.goals);
    }
    Ok(Counts { solution: capped.restored(solution), solutions, goals })
}
