//! The best solutions: the least-cost paths from a start to a first goal.

use super::{Distances, Node, StateGraph, pace, table};
use crate::lang::Evaluated;
use crate::limits::{Budget, Limit};
use num_bigint::BigUint;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Count {
    Finite(BigUint),
    /// A best solution can go round a cycle of free moves.
    Infinite,
}

impl std::fmt::Display for Count {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Count::Finite(count) => count.fmt(out),
            Count::Infinite => out.write_str("infinite"),
        }
    }
}

pub struct Best<'g> {
    pub graph: &'g StateGraph,
    pub to_goal: &'g Distances,
    /// `None` if there is no solution.
    pub cost: Option<u64>,
}

impl<'g> Best<'g> {
    pub fn new(graph: &'g StateGraph, to_goal: &'g Distances) -> Best<'g> {
        Best { graph, to_goal, cost: graph.starts().filter_map(|start| to_goal.of(start)).min() }
    }

    /// A search has found this cost, which only a false hint can make differ from the graph's.
    pub fn confirm(&self, cost: u64) -> Evaluated<()> {
        if self.cost == Some(cost) {
            return Ok(());
        }
        let error = error!("listing the solutions gave another cost than the search did");
        Err(error.hint("a hint may be false: run with `--no-hints`").into())
    }

    pub fn begins_at(&self, start: Node) -> bool {
        self.cost.is_some() && self.to_goal.of(start) == self.cost
    }

    fn starts(&self) -> impl Iterator<Item = Node> {
        self.graph.starts().filter(|&start| self.begins_at(start))
    }

    /// Whether a move of this cost is the first of a best way from `from`.
    pub fn takes(&self, from: Node, to: Node, cost: u64) -> bool {
        !self.graph.is_goal[from as usize]
            && self.to_goal.of(to).is_some_and(|rest| Some(rest + cost) == self.to_goal.of(from))
    }

    pub fn next(&self, node: Node) -> impl Iterator<Item = Node> {
        self.graph.forward.from(node).filter(move |&(to, cost)| self.takes(node, to, cost)).map(|(to, _)| to)
    }

    /// The states that lie on a best solution, each with the number of such edges into it.
    fn entries(&self, budget: &Budget) -> Result<Vec<Option<u32>>, Limit> {
        let (mut entries, mut stack) = (table(None, self.graph.len(), budget)?, Vec::from_iter(self.starts()));
        stack.iter().for_each(|&start| entries[start as usize] = Some(0));
        for step in 0.. {
            pace(step, budget)?;
            let Some(node) = stack.pop() else { break };
            for next in self.next(node) {
                stack.extend(entries[next as usize].is_none().then_some(next));
                *entries[next as usize].get_or_insert(0) += 1;
            }
        }
        Ok(entries)
    }

    /// Whether each state lies on a best solution.
    pub fn states(&self, budget: &Budget) -> Result<Vec<bool>, Limit> {
        Ok(self.entries(budget)?.iter().map(Option::is_some).collect())
    }

    /// Counts in topological order. A count can be thousands of digits long, so only those of the frontier are kept.
    pub fn count(&self, budget: &Budget) -> Result<Count, Limit> {
        let (mut entries, mut total) = (self.entries(budget)?, BigUint::ZERO);
        let mut ways: FxHashMap<Node, BigUint> = self.starts().map(|start| (start, BigUint::from(1u8))).collect();
        let mut ready: VecDeque<Node> = self.starts().filter(|&start| entries[start as usize] == Some(0)).collect();
        for step in 0.. {
            pace(step, budget)?;
            let Some(node) = ready.pop_front() else { break };
            let own = ways.remove(&node).unwrap_or_default();
            for next in self.next(node) {
                *ways.entry(next).or_default() += &own;
                let left = &mut entries[next as usize];
                *left = left.map(|left| left - 1);
                ready.extend((*left == Some(0)).then_some(next));
            }
            if self.graph.is_goal[node as usize] {
                total += own;
            }
        }
        // A state that was reached and never became ready waits on a cycle.
        Ok(if ways.is_empty() { Count::Finite(total) } else { Count::Infinite })
    }

    /// One best solution.
    pub fn first(&self, budget: &Budget) -> Result<Option<Vec<Node>>, Limit> {
        let mut first = None;
        self.walk(true, budget, &mut |nodes| {
            first = Some(nodes.to_vec());
            Ok::<_, Limit>(false)
        })?;
        Ok(first)
    }

    /// Visits each best solution that has no state twice, for as long as `visit` returns true.
    pub fn each(&self, budget: &Budget, visit: &mut dyn FnMut(&[Node]) -> Evaluated<bool>) -> Evaluated<()> {
        self.walk(false, budget, visit)
    }

    /// Depth first. With `once`, no state is entered a second time, which finds a solution in linear time.
    fn walk<E: From<Limit>>(
        &self,
        once: bool,
        budget: &Budget,
        visit: &mut dyn FnMut(&[Node]) -> Result<bool, E>,
    ) -> Result<(), E> {
        let (mut is_taken, mut path) = (table(false, self.graph.len(), budget)?, Vec::new());
        // Nodes yet to try, each with the length of the path before it.
        let mut pending: Vec<(Node, usize)> = self.starts().map(|start| (start, 0)).collect();
        pending.reverse();
        for step in 0.. {
            pace(step, budget)?;
            let Some((node, length)) = pending.pop() else { break };
            path.drain(length..).for_each(|left: Node| is_taken[left as usize] = once);
            if std::mem::replace(&mut is_taken[node as usize], true) {
                continue;
            }
            path.push(node);
            if self.graph.is_goal[node as usize] && !visit(&path)? {
                break;
            }
            let before = pending.len();
            pending.extend(self.next(node).map(|next| (next, path.len())));
            pending[before..].reverse();
        }
        Ok(())
    }
}
