//! The least cost from each state to a goal.

use super::adjacency::Adjacency;
use super::{Node, StateGraph, pace, table};
use crate::lang::eval::Evaluated;
use crate::lang::source::Diagnostic;
use crate::limits::Budget;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

const NEVER: u64 = u64::MAX;

pub struct Distances(Vec<u64>);

impl Distances {
    pub fn to_goal(graph: &StateGraph, budget: &Budget) -> Evaluated<Distances> {
        Distances::along(graph, &graph.forward.reversed(budget)?, budget)
    }

    /// Dijkstra's algorithm from the goals. With equal costs a plain queue is in order already.
    pub(super) fn along(graph: &StateGraph, backward: &Adjacency, budget: &Budget) -> Evaluated<Distances> {
        let (mut costs, mut heap) = (table(NEVER, graph.len(), budget)?, BinaryHeap::new());
        let goals = graph.nodes().filter(|&node| graph.is_goal[node as usize]);
        let mut queue: VecDeque<(u64, Node)> = goals.map(|goal| (0, goal)).collect();
        queue.iter().for_each(|&(_, goal)| costs[goal as usize] = 0);
        for step in 0.. {
            pace(step, budget)?;
            let Some((cost, node)) = queue.pop_front().or_else(|| heap.pop().map(|Reverse(least)| least)) else {
                break;
            };
            if cost > costs[node as usize] {
                continue;
            }
            if cost > i64::MAX as u64 {
                return Err(Diagnostic::error(format!("the cost from a state to a goal passes {}", i64::MAX)).into());
            }
            for (source, price) in backward.from(node) {
                if cost + price < costs[source as usize] {
                    costs[source as usize] = cost + price;
                    match backward.step_cost {
                        Some(_) => queue.push_back((cost + price, source)),
                        None => heap.push(Reverse((cost + price, source))),
                    }
                }
            }
        }
        Ok(Distances(costs))
    }

    /// `None` for a dead end.
    pub fn of(&self, node: Node) -> Option<u64> {
        Some(self.0[node as usize]).filter(|&cost| cost != NEVER)
    }
}
