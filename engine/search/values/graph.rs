//! A process with all its states and outcomes stored, and its strong components.

use super::process::Expanded;
use super::{Arithmetic, Outcome, Position, Process};
use crate::limits::{Budget, Halt};
use crate::search::graph::{Node, pace, table};
use crate::search::store::Interner;
use bytemuck::Zeroable;
use indexmap::IndexSet;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxBuildHasher;

const BATCH: usize = 256;
/// What petgraph takes for an edge, and for a node with its component.
const EDGE_BYTES: usize = 16;
const NODE_BYTES: usize = 80;

/// An outcome, by its number among the different ones, and where it leads.
#[derive(Clone, Copy, PartialEq)]
pub struct Edge {
    kind: u32,
    pub target: Node,
}

pub struct Graph<'g> {
    pub budget: &'g Budget,
    /// Breadth first, from the starts.
    pub states: Interner,
    pub starts: std::ops::Range<Node>,
    pub depths: Vec<u64>,
    /// With the end of each one's edges.
    positions: Vec<(Position, usize)>,
    edges: Vec<Edge>,
    kinds: IndexSet<Outcome, FxBuildHasher>,
    /// Each comes after all that it leads to.
    components: Vec<Vec<Node>>,
}

impl<'g> Graph<'g> {
    /// `None` if it has more edges than `most`.
    pub fn new(process: &Process<'g>, starts: &[u64], most: usize) -> Result<Option<Graph<'g>>, Halt> {
        let (words, budget, mut expanded) = (process.space.words(), process.budget, Expanded::default());
        let (depths, positions, edges, kinds, components) = Default::default();
        let mut graph =
            Graph { budget, states: Interner::new(words), starts: 0..0, depths, positions, edges, kinds, components };
        starts.chunks(words).try_for_each(|start| graph.states.intern(start, budget).map(drop))?;
        (graph.starts.end, graph.depths) = (graph.states.len() as Node, vec![0; graph.states.len()]);
        budget.recount();
        while graph.positions.len() < graph.states.len() {
            let batch = graph.positions.len()..graph.states.len().min(graph.positions.len() + BATCH);
            budget.count(batch.len() as u64).and_then(|()| budget.poll())?;
            process.expand(&graph.states.states()[batch.start * words..batch.end * words], &mut expanded)?;
            graph.add(&expanded, words)?;
            if graph.edges.len() > most {
                return Ok(None);
            }
        }
        graph.find_components()?;
        Ok(Some(graph))
    }

    fn add(&mut self, expanded: &Expanded, words: usize) -> Result<(), Halt> {
        let mut first = 0;
        self.states.prefetch(&expanded.targets);
        for &(position, end) in &expanded.positions {
            for at in std::mem::replace(&mut first, end)..end {
                let (target, is_new) = self.states.intern(&expanded.targets[at * words..][..words], self.budget)?;
                let depth = self.depths[self.positions.len()] + 1;
                self.depths.extend(is_new.then_some(depth));
                self.edges.push(Edge { kind: self.kinds.insert_full(expanded.outcomes[at]).0 as u32, target });
            }
            self.positions.push((position, self.edges.len()));
        }
        Ok(())
    }

    fn find_components(&mut self) -> Result<(), Halt> {
        self.budget.room_for(self.edges.len() * EDGE_BYTES + self.len() * NODE_BYTES)?;
        let mut plain = DiGraph::<(), ()>::with_capacity(self.len(), self.edges.len());
        (0..self.len()).for_each(|_| _ = plain.add_node(()));
        for node in 0..self.len() as Node {
            pace(node as usize, self.budget)?;
            self.edges(node).iter().for_each(|edge| _ = plain.add_edge(node.into(), edge.target.into(), ()));
        }
        let numbered = |component: Vec<NodeIndex>| {
            let mut nodes: Vec<Node> = component.into_iter().map(|node| node.index() as Node).collect();
            // Values flow from the later states to the earlier.
            nodes.sort_unstable_by(|a, b| b.cmp(a));
            nodes
        };
        self.components = petgraph::algo::kosaraju_scc(&plain).into_iter().map(numbered).collect();
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.positions.len()
    }

    pub fn position(&self, node: Node) -> Position {
        self.positions[node as usize].0
    }

    pub fn edges(&self, node: Node) -> &[Edge] {
        &self.edges
            [node.checked_sub(1).map_or(0, |before| self.positions[before as usize].1)..self.positions[node as usize].1]
    }

    #[inline]
    pub fn outcome(&self, edge: Edge) -> Outcome {
        self.kinds[edge.kind as usize]
    }

    /// The one choice of each node, unless some node has several.
    pub fn only_policy(&self, nodes: &[Node]) -> Option<Vec<&[Edge]>> {
        nodes.iter().map(|&node| (self.choices(node).count() == 1).then(|| self.edges(node))).collect()
    }

    pub fn choices(&self, node: Node) -> impl Iterator<Item = &[Edge]> {
        self.edges(node).split_inclusive(|&edge| self.outcome(edge).is_last)
    }

    /// As `Arithmetic::value`, for these edges of a node.
    #[inline]
    pub fn value_by<A: Arithmetic>(
        &self,
        arithmetic: &A,
        node: Node,
        edges: &[Edge],
        values: &[A::Value],
    ) -> Result<Option<A::Value>, Halt> {
        let outcomes =
            edges.iter().map(|&edge| (self.outcome(edge), (edge.target != node).then(|| values[edge.target as usize])));
        arithmetic.value(self.position(node), outcomes)
    }

    /// By node.
    pub fn values<A: Arithmetic>(&self, arithmetic: &A) -> Result<Vec<A::Value>, Halt> {
        let mut values = table(A::Value::zeroed(), self.len(), self.budget)?;
        for (number, component) in self.components.iter().enumerate() {
            pace(number, self.budget)?;
            match component[..] {
                [node] if let Some(value) = self.value_by(arithmetic, node, self.edges(node), &values)? => {
                    values[node as usize] = value
                }
                _ => arithmetic.solve_cycles(self, component, &mut values)?,
            }
        }
        Ok(values)
    }
}

/// Where a node stands in a component, whose nodes descend.
pub fn place_in(component: &[Node], node: Node) -> Option<usize> {
    component.binary_search_by(|other| node.cmp(other)).ok()
}
