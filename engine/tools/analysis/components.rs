//! Strongly connected components: the groups of states that can all be reached from each other.

use super::{Adjacency, Node, pace};
use crate::limits::{Budget, Limit};
use petgraph::visit::{Dfs, DfsPostOrder, GraphBase, IntoNeighbors, VisitMap, Visitable};
use std::cell::Cell;

/// The order, the marks and petgraph's stack, at worst.
const BYTES_PER_NODE: usize = 32;

/// How many components there are, and the size of the largest. It is Kosaraju's algorithm, which petgraph's own would
/// run with a list for each component.
pub fn census(forward: &Adjacency, backward: &Adjacency, budget: &Budget) -> Result<(usize, usize), Limit> {
    budget.room_for(forward.nodes() * BYTES_PER_NODE)?;
    let [forward, backward] =
        &[forward, backward].map(|edges| Watched { edges, budget, steps: Cell::new(0), stop: Cell::new(Ok(())) });
    let (mut walk, mut finished) = (DfsPostOrder::empty(backward), Vec::new());
    for root in 0..backward.edges.nodes() as Node {
        walk.move_to(root);
        while let Some(node) = walk.next(backward) {
            finished.push(backward.stop.get().map(|()| node)?);
        }
    }
    let (mut walk, mut count, mut largest) = (Dfs::empty(forward), 0, 0);
    for root in finished.into_iter().rev() {
        walk.move_to(root);
        let size = std::iter::from_fn(|| walk.next(forward)).count();
        (count, largest) = forward.stop.get().map(|()| (count + usize::from(size > 0), largest.max(size)))?;
    }
    Ok((count, largest))
}

/// A graph for petgraph's walks, which cannot be stopped. Once a limit is met it has no more edges, so they soon end.
struct Watched<'g> {
    edges: &'g Adjacency,
    budget: &'g Budget,
    steps: Cell<usize>,
    stop: Cell<Result<(), Limit>>,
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
        Marks(vec![false; self.edges.nodes()])
    }

    fn reset_map(&self, marks: &mut Marks) {
        marks.0.fill(false);
    }
}

impl<'g> IntoNeighbors for &'g Watched<'_> {
    type Neighbors = std::iter::Copied<std::slice::Iter<'g, Node>>;

    fn neighbors(self, node: Node) -> Self::Neighbors {
        let step = self.steps.replace(self.steps.get() + 1);
        self.stop.set(self.stop.get().and_then(|()| pace(step, self.budget)));
        if self.stop.get().is_ok() { self.edges.targets(node) } else { &[] }.iter().copied()
    }
}
