//! Edges in compressed rows: four bytes each, where petgraph's own `Graph` would take twenty-four.

use super::{Node, pace, table};
use crate::limits::{Budget, Limit};
use std::ops::Range;

pub struct Adjacency {
    /// Where each node's edges begin, and at the end their number.
    rows: Vec<usize>,
    targets: Vec<Node>,
    /// Empty if there is a `step_cost`.
    costs: Vec<u64>,
    pub step_cost: Option<u64>,
}

impl Adjacency {
    pub fn new(step_cost: Option<u64>) -> Adjacency {
        Adjacency { rows: vec![0], targets: Vec::new(), costs: Vec::new(), step_cost }
    }

    pub fn nodes(&self) -> usize {
        self.rows.len() - 1
    }

    pub fn edges(&self) -> usize {
        self.targets.len()
    }

    /// Adds the next node. Of several moves to one target the cheapest is the edge, and a move to itself is none.
    pub fn push(&mut self, moves: &mut Vec<(Node, u64)>) {
        let node = self.nodes() as Node;
        moves.retain(|&(target, _)| target != node);
        moves.sort_unstable();
        moves.dedup_by_key(|(target, _)| *target);
        self.targets.extend(moves.iter().map(|&(target, _)| target));
        if self.step_cost.is_none() {
            self.costs.extend(moves.iter().map(|&(_, cost)| cost));
        }
        self.rows.push(self.targets.len());
    }

    fn row(&self, node: Node) -> Range<usize> {
        self.rows[node as usize]..self.rows[node as usize + 1]
    }

    /// In ascending order.
    pub fn targets(&self, node: Node) -> &[Node] {
        &self.targets[self.row(node)]
    }

    /// Each target with its cost.
    pub fn from(&self, node: Node) -> impl Iterator<Item = (Node, u64)> {
        self.row(node).map(|at| (self.targets[at], self.step_cost.unwrap_or_else(|| self.costs[at])))
    }

    pub fn reversed(&self, budget: &Budget) -> Result<Adjacency, Limit> {
        let mut rows = table(0, self.rows.len(), budget)?;
        for stretch in self.targets.chunks(1 << 14) {
            budget.poll()?;
            stretch.iter().for_each(|&target| rows[target as usize] += 1);
        }
        for node in 1..rows.len() {
            rows[node] += rows[node - 1];
        }
        budget.room_for(size_of_val(&self.targets[..]) + size_of_val(&self.costs[..]))?;
        let (mut targets, mut costs) = (vec![0; self.targets.len()], vec![0; self.costs.len()]);
        // Each row fills from its end, which leaves `rows` at the beginnings.
        for node in (0..self.nodes() as Node).rev() {
            pace(node as usize, budget)?;
            for (target, cost) in self.from(node) {
                let at = &mut rows[target as usize];
                *at -= 1;
                targets[*at] = node;
                if self.step_cost.is_none() {
                    costs[*at] = cost;
                }
            }
        }
        Ok(Adjacency { rows, targets, costs, step_cost: self.step_cost })
    }
}
