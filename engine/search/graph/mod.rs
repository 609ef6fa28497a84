//! Every reachable state, numbered in breadth-first order, with the edges between them.
//!
//! The edges are our own, at 4 bytes each. petgraph's `Graph` takes 16, its `Csr` cannot be built a row at a time, and its
//! algorithms cannot be stopped. It finds the strong components over a view of ours, and holds the graphs that are exported.

mod adjacency;
mod distance;
mod traversal;

pub use adjacency::Adjacency;
pub use distance::{CostTable, Distances};
pub use traversal::Traversal;

use super::nodes::Stop;
use super::store::Interner;
use super::{Measure, Space};
use crate::limits::{Budget, Halt, Limit};

/// A state's number in a graph.
pub type Node = u32;

/// Polls the budget at a small share of the steps of a tight loop.
pub fn pace(step: usize, budget: &Budget) -> Result<(), Limit> {
    if step.is_multiple_of(1024) { budget.poll() } else { Ok(()) }
}

/// A table that is known to fit in the memory allowed.
pub fn table<T: Clone>(value: T, length: usize, budget: &Budget) -> Result<Vec<T>, Limit> {
    budget.room_for(length * size_of::<T>())?;
    Ok(vec![value; length])
}

pub struct StateGraph {
    pub states: Interner,
    pub forward: Adjacency,
    /// The number of states at each depth. The starts are depth 0.
    pub by_depth: Vec<u64>,
    pub is_goal: Vec<bool>,
    /// Where the spec maximizes or minimizes: the best value here. The goals are the states that have it.
    pub best_value: Option<i64>,
    /// False if a state lay beyond the depth asked for.
    pub is_whole: bool,
}

/// How far to build a graph.
#[derive(Clone, Copy, Default)]
pub struct Reach {
    pub depth: Option<usize>,
    /// The most states, and the most edges and words of states together.
    pub states: Option<usize>,
    pub size: Option<usize>,
    /// Whether the graph only serves another search, so that its depth is not to be shown as progress.
    pub is_auxiliary: bool,
}

impl StateGraph {
    /// `None` if it is larger than `reach` allows.
    pub fn build(space: &dyn Space, starts: &[u64], reach: Reach, budget: &Budget) -> Result<Option<StateGraph>, Halt> {
        match StateGraph::grow(space, starts, reach, budget)? {
            (graph, None) => Ok(Some(graph)),
            (_, Some(Stop::Outgrown)) => Ok(None),
            (_, Some(Stop::Halt(halt))) => Err(halt),
        }
    }

    /// As much as could be built, and what stopped that. The last states then have no row of edges.
    pub fn grow(
        space: &dyn Space,
        starts: &[u64],
        reach: Reach,
        budget: &Budget,
    ) -> Result<(StateGraph, Option<Stop>), Halt> {
        let shape = space.shape();
        let mut traversal = Traversal::new(space, starts, budget)?;
        let mut forward = Adjacency::new(shape.step_cost);
        let (mut is_goal, mut is_whole, mut moves) = (Vec::new(), true, Vec::new());
        let mut add_batches = || {
            while traversal.next_batch()? {
                let depth = traversal.by_depth.len() - 1;
                if !reach.is_auxiliary {
                    budget.prove(depth as u64);
                }
                traversal.expand(reach.depth.is_none_or(|most| depth < most))?;
                is_goal.extend(traversal.goals.iter().map(|&goal| goal != 0));
                is_whole &= !traversal.targets.contains(&None);
                for parent in 0..traversal.goals.len() {
                    let edge = |at| Some((traversal.targets[at]?, traversal.successors.cost(at, shape.step_cost)));
                    moves.clear();
                    moves.extend(traversal.successors.of(parent).filter_map(edge));
                    forward.push(&mut moves);
                }
                let states = traversal.states.len();
                if reach.states.is_some_and(|most| states > most)
                    || reach.size.is_some_and(|most| states * shape.words + forward.edges() > most)
                {
                    return Err(Stop::Outgrown);
                }
            }
            Ok(())
        };
        let stop = add_batches().err();
        let (Traversal { states, by_depth, .. }, is_whole) = (traversal, is_whole && stop.is_none());
        Ok((StateGraph { states, forward, by_depth, is_goal, best_value: None, is_whole }, stop))
    }

    /// Makes goals of just the states with the best objective, of those that are goals already if `at_goal`.
    pub fn aim_at_best(
        &mut self,
        space: &dyn Space,
        maximize: bool,
        at_goal: bool,
        budget: &Budget,
    ) -> Result<(), Halt> {
        let (mut values, mut value) = (table(None, self.len(), budget)?, Vec::new());
        for node in (0..self.len()).filter(|&node| !at_goal || self.is_goal[node]) {
            pace(node, budget)?;
            space.measure(Measure::Objective, self.state(node as Node), &mut value)?;
            values[node] = value.first().copied();
        }
        let known = values.iter().flatten().copied();
        self.best_value = if maximize { known.max() } else { known.min() };
        self.is_goal = values.iter().map(|value| value.is_some() && *value == self.best_value).collect();
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.states.len()
    }

    pub fn nodes(&self) -> std::ops::Range<Node> {
        0..self.len() as Node
    }

    pub fn starts(&self) -> std::ops::Range<Node> {
        0..self.by_depth.first().map_or(0, |&starts| starts as Node)
    }

    /// The fewest moves from a start to each node in turn.
    pub fn depths(&self) -> impl Iterator<Item = u32> {
        self.by_depth.iter().zip(0..).flat_map(|(&count, depth)| std::iter::repeat_n(depth, count as usize))
    }

    pub fn state(&self, node: Node) -> &[u64] {
        self.states.state(node)
    }

    pub fn find(&self, state: &[u64]) -> Option<Node> {
        self.states.find(state)
    }

    /// The fewest moves from a start to a node that `arrives`, leaving only nodes that it `passes`.
    pub fn route(
        &self,
        passes: &dyn Fn(Node) -> bool,
        arrives: &dyn Fn(Node) -> bool,
        budget: &Budget,
    ) -> Result<Option<Vec<Node>>, Limit> {
        let (mut parents, mut queue) = (table(Node::MAX, self.len(), budget)?, Vec::from_iter(self.starts()));
        self.starts().for_each(|start| parents[start as usize] = start);
        let mut next = 0;
        while let Some(&node) = queue.get(next) {
            pace(next, budget)?;
            if arrives(node) {
                let back = |&node: &Node| Some(parents[node as usize]).filter(|&parent| parent != node);
                let mut route: Vec<Node> = std::iter::successors(Some(node), back).collect();
                route.reverse();
                return Ok(Some(route));
            }
            for &target in if passes(node) { self.forward.targets(node) } else { &[] } {
                if parents[target as usize] == Node::MAX {
                    parents[target as usize] = node;
                    queue.push(target);
                }
            }
            next += 1;
        }
        Ok(None)
    }
}
