//! The least cost from each state of a graph to a goal.

use super::{Adjacency, Node, Reach, StateGraph, table};
use crate::limits::{Budget, Halt, Limit};
use crate::search::store::{Interner, Queue};
use crate::search::{DEAD, MAX_COST, Space};

const NEVER: u64 = u64::MAX;
/// Stands for any cost above the greatest.
const TOO_LARGE: u64 = MAX_COST + 1;

pub struct Distances(Vec<u64>);

impl Distances {
    pub fn to_goal(graph: &StateGraph, budget: &Budget) -> Result<Distances, Halt> {
        Distances::along(graph, &graph.forward.reversed(budget)?, budget)
    }

    pub fn along(graph: &StateGraph, backward: &Adjacency, budget: &Budget) -> Result<Distances, Halt> {
        let costs = dijkstra(&graph.is_goal, backward, budget)?;
        if costs.contains(&TOO_LARGE) {
            return Err(error!("the cost from a state to a goal passes {MAX_COST}").into());
        }
        Ok(Distances(costs))
    }

    /// `None` for a dead end.
    pub fn of(&self, node: Node) -> Option<u64> {
        Some(self.0[node as usize]).filter(|&cost| cost != NEVER)
    }
}

/// The distances of a small space as lower bounds, without its edges.
pub struct CostTable {
    /// In order of depth.
    pub states: Interner,
    /// By a state's number. `DEAD` where no goal can be reached, and cut down where it is too large to hold.
    pub costs: Vec<i64>,
}

impl CostTable {
    /// `None` if more than `most` states can be reached.
    pub fn new(space: &dyn Space, starts: &[u64], most: usize, budget: &Budget) -> Result<Option<CostTable>, Halt> {
        let reach = Reach { states: Some(most), is_auxiliary: true, ..Reach::default() };
        let Some(StateGraph { states, forward, is_goal, .. }) = StateGraph::build(space, starts, reach, budget)? else {
            return Ok(None);
        };
        let backward = forward.reversed(budget)?;
        drop(forward);
        let bound = |cost: u64| if cost == NEVER { DEAD } else { cost.min(DEAD as u64 - 1) as i64 };
        Ok(Some(CostTable { states, costs: dijkstra(&is_goal, &backward, budget)?.into_iter().map(bound).collect() }))
    }

    pub fn cost(&self, state: &[u64]) -> Option<i64> {
        self.states.find(state).map(|node| self.costs[node as usize])
    }
}

/// From all the goals at once. The nodes are numbered already, so it needs none of the stores of `astar`.
fn dijkstra(is_goal: &[bool], backward: &Adjacency, budget: &Budget) -> Result<Vec<u64>, Limit> {
    let mut costs = table(NEVER, is_goal.len(), budget)?;
    let (mut queue, mut batch) = (Queue::new(), Vec::new());
    for goal in (0..is_goal.len()).filter(|&node| is_goal[node]) {
        costs[goal] = 0;
        queue.push(0, goal as Node);
    }
    while let Some((cost, _)) = queue.least() {
        budget.poll()?;
        batch.clear();
        batch.extend(queue.take(4096).filter(|&node| costs[node as usize] == cost));
        for (source, price) in batch.iter().flat_map(|&node| backward.from(node)) {
            let offered = cost.saturating_add(price).min(TOO_LARGE);
            if offered < costs[source as usize] {
                costs[source as usize] = offered;
                queue.push(offered, source);
            }
        }
    }
    Ok(costs)
}
