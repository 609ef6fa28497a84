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

pub struct DeadEnds {
    pub count: usize,
    pub ruin: Option<Vec<Node>>,
}

impl DeadEnds {
    pub fn of(graph: &StateGraph, to_goal: &Distances, is_solvable: bool, budget: &Budget) -> Evaluated<DeadEnds> {
        let is_dead = |node: Node| to_goal.of(node).is_none();
        let count = graph.nodes().filter(|&node| is_dead(node)).count();
        let route = || graph.route(&|node| !graph.is_goal[node as usize], &is_dead, budget);
        Ok(DeadEnds { count, ruin: (count > 0 && is_solvable).then(route).transpose()?.flatten() })
    }
}

impl Analysis {
    pub fn of(graph: &StateGraph, budget: &Budget) -> Evaluated<Analysis> {
        let backward = graph.forward.reversed(budget)?;
        let to_goal = Distances::along(graph, &backward, budget)?;
        let (components, largest_component) = components::census(&graph.forward, &backward, budget)?;
        drop(backward);
        let best = Best::new(graph, &to_goal);
        let (cost, solutions, solution) = (best.cost, best.count(budget)?, best.first(budget)?);
        let DeadEnds { count: dead_ends, ruin } = DeadEnds::of(graph, &to_goal, cost.is_some(), budget)?;
        let living = graph.nodes().filter_map(|node| Some((node, to_goal.of(node)?)));
        Ok(Analysis {
            goals: graph.is_goal.iter().filter(|&&is_goal| is_goal).count(),
            cost,
            solutions,
            dead_ends,
            ruin,
            bottlenecks: bottlenecks(graph, solution.as_deref().unwrap_or_default(), budget)?,
            solution,
            components,
            largest_component,
            hardest: living.min_by_key(|&(_, cost)| Reverse(cost)),
            to_goal,
        })
    }

    /// After how many moves of the solution each bottleneck stands.
    pub fn bottleneck_steps(&self) -> Vec<usize> {
        let mut bottlenecks = self.bottlenecks.iter().peekable();
        let steps = self.solution.iter().flatten().enumerate();
        steps.filter(|(_, node)| bottlenecks.next_if_eq(node).is_some()).map(|(step, _)| step).collect()
    }
}
