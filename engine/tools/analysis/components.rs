//! Strongly connected components: the groups of states that can all be reached from each other.

use super::{Adjacency, Node, pace};
use crate::limits::{Budget, Limit};
use petgraph::Direction;
use petgraph::visit::{GraphBase, IntoNeighbors, IntoNeighborsDirected, IntoNodeIdentifiers, VisitMap, Visitable};
use std::cell::Cell;

/// The stacks and lists that petgraph keeps, at worst.
const BYTES_PER_NODE: usize = 64;

/// The size of each component.
pub fn sizes(forward: &Adjacency, backward: &Adjacency, budget: &Budget) -> Result<Vec<usize>, Limit> {
    budget.room_for(forward.nodes() * BYTES_PER_NODE)?;
    let graph = Watched { forward, backward, budget, steps: Cell::new(0), stop: Cell::new(None) };
    let components = petgraph::algo::kosaraju_scc(&graph);
    graph.stop.get().map_or_else(|| Ok(components.iter().map(Vec::len).collect()), Err)
}

/// A graph for petgraph's algorithms, which cannot be stopped. Once a limit is met it has no more edges or nodes, so
/// they soon end.
struct Watched<'g> {
    forward: &'g Adjacency,
    backward: &'g Adjacency,
    budget: &'g Budget,
    steps: Cell<usize>,
    stop: Cell<Option<Limit>>,
}

struct Marks(Vec<bool>);

impl VisitMap<Node> for Marks {
    fn visit(&mut self, node: Node) -> bool {
        !std::mem::replace(&mut self.0[node as usize], true)
    }

    fn is_visited(&self, node: &Node) -> bool {
        self.0[*node as usize]
    }

    fn unvisit(&mut self, node: Node) -> bool {
        std::mem::take(&mut self.0[node as usize])
    }
}

impl GraphBase for Watched<'_> {
    type NodeId = Node;
    type EdgeId = (Node, Node);
}

impl Visitable for Watched<'_> {
    type Map = Marks;

    fn visit_map(&self) -> Marks {
        Marks(vec![false; self.forward.nodes()])
    }

    fn reset_map(&self, marks: &mut Marks) {
        marks.0.fill(false);
    }
}

impl<'g> IntoNodeIdentifiers for &'g Watched<'_> {
    type NodeIdentifiers = Box<dyn Iterator<Item = Node> + 'g>;

    fn node_identifiers(self) -> Self::NodeIdentifiers {
        Box::new((0..self.forward.nodes() as Node).take_while(|_| self.stop.get().is_none()))
    }
}

impl<'g> IntoNeighbors for &'g Watched<'_> {
    type Neighbors = std::iter::Copied<std::slice::Iter<'g, Node>>;

    fn neighbors(self, node: Node) -> Self::Neighbors {
        self.neighbors_directed(node, Direction::Outgoing)
    }
}

impl IntoNeighborsDirected for &Watched<'_> {
    type NeighborsDirected = Self::Neighbors;

    fn neighbors_directed(self, node: Node, direction: Direction) -> Self::Neighbors {
        let step = self.steps.replace(self.steps.get() + 1);
        self.stop.set(self.stop.get().or_else(|| pace(step, self.budget).err()));
        let edges = if direction == Direction::Outgoing { self.forward } else { self.backward };
        if self.stop.get().is_some() { &[] } else { edges.targets(node) }.iter().copied()
    }
}
