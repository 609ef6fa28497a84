//! What a designer asks of a level.

use super::bottlenecks::bottlenecks;
use super::{Best, Count, Distances, Node, StateGraph, components};
use crate::lang::Evaluated;
use crate::limits::Budget;
use std::cmp::Reverse;

pub struct Analysis {
    pub to_goal: Distances,
    pub goals: usize,
    pub cost: Option<u64>,
    pub solutions: Count,
    /// One of the best.
    pub solution: Option<Vec<Node>>,
    pub dead_ends: usize,
    /// The fewest moves that lead to a dead end before any goal, if the level has a solution.
    pub ruin: Option<Vec<Node>>,
    pub bottlenecks: Vec<Node>,
    pub components: usize,
    pub largest_component: usize,
    /// The state that is farthest from a goal, of those that reach one, and its cost.
    pub hardest: Option<(Node, u64)>,
}

impl Analysis {
    pub fn of(graph: &StateGraph, budget: &Budget) -> Evaluated<Analysis> {
        let backward = graph.forward.reversed(budget)?;
        let to_goal = Distances::along(graph, &backward, budget)?;
        let sizes = components::sizes(&graph.forward, &backward, budget)?;
        drop(backward);
        let best = Best::new(graph, &to_goal);
        let (cost, solutions, solution) = (best.cost, best.count(budget)?, best.first(budget)?);
        let is_dead = |node: Node| to_goal.of(node).is_none();
        let dead_ends = graph.nodes().filter(|&node| is_dead(node)).count();
        let can_be_ruined = dead_ends > 0 && cost.is_some();
        let living = graph.nodes().filter_map(|node| Some((node, to_goal.of(node)?)));
        Ok(Analysis {
            goals: graph.is_goal.iter().filter(|&&is_goal| is_goal).count(),
            cost,
            solutions,
            dead_ends,
            ruin: match can_be_ruined {
                true => graph.route(&|node| !graph.is_goal[node as usize], &is_dead, budget)?,
                false => None,
            },
            bottlenecks: bottlenecks(graph, solution.as_deref().unwrap_or_default(), budget)?,
            solution,
            components: sizes.len(),
            largest_component: sizes.into_iter().max().unwrap_or(0),
            hardest: living.min_by_key(|&(_, cost)| Reverse(cost)),
            to_goal,
        })
    }
}
