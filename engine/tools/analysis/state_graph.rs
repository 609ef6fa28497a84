//! Every reachable state, numbered in breadth-first order, with the edges between them.

use super::adjacency::Adjacency;
use super::{Node, pace, table};
use crate::lang::eval::Evaluated;
use crate::limits::{Budget, Limit};
use crate::search::space::{Measure, Space, Successors};
use crate::search::store::Interner;
use crate::solve::Solver;
use crate::solve::replay::{Path, Position, Walker};

/// About how many words of successors one batch makes, so that they stay in the cache.
const BATCH_WORDS: usize = 2048;

pub struct StateGraph {
    states: Interner,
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
    /// With more edges and words of states than this, building stops as if at the limit on states.
    pub size: Option<usize>,
}

impl StateGraph {
    /// The graph of a case's rules, on through goals, with no hint and no cap on moves applied.
    pub fn of(solver: &Solver, walker: &mut Walker, reach: Reach, budget: &Budget) -> Evaluated<StateGraph> {
        let starts: Vec<u64> = walker.starts()?.into_iter().flat_map(|(_, start)| start.state).collect();
        let rules = solver.rules(walker.problem, budget)?;
        let mut graph = StateGraph::build(&rules, &starts, reach, budget)?;
        if let Some(objective) = &solver.spec.objective {
            graph.aim_at_best(&rules, objective.maximize, solver.spec.goal.is_some(), budget)?;
        }
        Ok(graph)
    }

    pub fn build(space: &dyn Space, starts: &[u64], reach: Reach, budget: &Budget) -> Evaluated<StateGraph> {
        let (words, step_cost) = (space.words(), space.step_cost());
        let mut graph = StateGraph {
            states: Interner::new(words),
            forward: Adjacency::new(step_cost),
            by_depth: Vec::new(),
            is_goal: Vec::new(),
            best_value: None,
            is_whole: true,
        };
        for start in starts.chunks(words) {
            let is_new = graph.states.intern(start, budget)?.1;
            budget.count(is_new.into())?;
        }
        let (mut out, mut moves, mut goals, mut batch) = (Successors::default(), Vec::new(), Vec::new(), 1);
        while graph.forward.nodes() < graph.len() {
            let (layer_end, depth) = (graph.len(), graph.by_depth.len());
            graph.by_depth.push((layer_end - graph.forward.nodes()) as u64);
            budget.prove(depth as u64);
            while graph.forward.nodes() < layer_end {
                budget.poll()?;
                let (first, known) = (graph.forward.nodes(), graph.len());
                let parents = &graph.states.states()[first * words..layer_end.min(first + batch) * words];
                space.measure(Measure::Goal, parents, &mut goals)?;
                graph.is_goal.extend(goals.iter().map(|&goal| goal != 0));
                space.expand(parents, &mut out)?;
                graph.states.prefetch(&out.states);
                let grows = reach.depth.is_none_or(|most| depth < most);
                for parent in 0..goals.len() {
                    moves.clear();
                    for at in out.of(parent) {
                        let state = out.state(at, words);
                        let node = if grows { Some(graph.states.intern(state, budget)?.0) } else { graph.find(state) };
                        graph.is_whole &= node.is_some();
                        moves.extend(node.map(|node| (node, out.cost(at, step_cost))));
                    }
                    graph.forward.push(&mut moves);
                }
                budget.count((graph.len() - known) as u64)?;
                if reach.size.is_some_and(|most| graph.len() * words + graph.forward.edges() > most) {
                    return Err(Limit::States.into());
                }
                batch = (BATCH_WORDS * goals.len() / (out.states.len() + goals.len())).max(1);
            }
        }
        Ok(graph)
    }

    /// Makes goals of just the states with the best objective, of those that are goals already if `at_goal`.
    pub(super) fn aim_at_best(
        &mut self,
        space: &dyn Space,
        maximize: bool,
        at_goal: bool,
        budget: &Budget,
    ) -> Evaluated<()> {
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

    /// Nodes from a start onwards, as moves.
    pub fn path(&self, nodes: &[Node], walker: &mut Walker) -> Evaluated<Path> {
        // A cap on moves may have added a word to each state.
        let words = walker.problem.layout.words;
        let states: Vec<u64> = nodes.iter().flat_map(|&node| &self.state(node)[..words]).copied().collect();
        walker.follow_states(&states, |real, found| Ok(real == found))
    }

    /// A node with its pieces named as some way to it leaves them.
    pub fn position(&self, node: Node, walker: &mut Walker, budget: &Budget) -> Evaluated<Position> {
        if walker.problem.alike.iter().all(Vec::is_empty) {
            return Ok(walker.position(self.state(node).to_vec()));
        }
        let route = self.route(&|_| true, &|other| other == node, budget)?.ok_or_else(|| walker.lost())?;
        Ok(self.path(&route, walker)?.end().clone())
    }

    /// The fewest moves from a start to a node that `arrives`, leaving only nodes that it `passes`.
    pub fn route(
        &self,
        passes: &dyn Fn(Node) -> bool,
        arrives: &dyn Fn(Node) -> bool,
        budget: &Budget,
    ) -> Evaluated<Option<Vec<Node>>> {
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
