//! A graph that holds every best solution and little else, for a case whose whole graph may be out of reach.

use super::{Reach, StateGraph};
use crate::lang::Evaluated;
use crate::limits::{Budget, Halt};
use crate::search::nodes::HashedNodes;
use crate::search::{Measure, Shape, Space, Successors};
use crate::solve::Solver;
use crate::solve::replay::Walker;

impl StateGraph {
    /// The states and edges that can lie on a solution of this cost, within the spec's cap on moves.
    pub fn tight(solver: &Solver, walker: &mut Walker, cost: u64, budget: &Budget) -> Evaluated<StateGraph> {
        budget.recount();
        solver.with_least_costs(walker, cost, budget, |query, nodes| {
            budget.recount();
            StateGraph::aimed(solver, &Tight { inner: query.space, nodes }, query.starts, Reach::default(), budget)
        })
    }
}

/// A space with only the moves that reach a state at its least cost.
struct Tight<'s> {
    inner: &'s dyn Space,
    nodes: &'s HashedNodes<'s>,
}

impl Space for Tight<'_> {
    fn shape(&self) -> Shape {
        self.inner.shape()
    }

    fn expand(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        let (Shape { words, step_cost, .. }, mut is_tight) = (self.shape(), Vec::new());
        self.inner.expand(states, out)?;
        for (parent, before) in states.chunks(words).map(|state| self.nodes.closed_cost(state)).enumerate() {
            let total = |at: usize| before.map(|before| before + out.cost(at, step_cost));
            is_tight.extend(
                out.of(parent).map(|at| before.is_some() && self.nodes.closed_cost(out.state(at, words)) == total(at)),
            );
        }
        out.retain(words, |at| is_tight[at]);
        Ok(())
    }

    fn measure(&self, what: Measure, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        self.inner.measure(what, states, out)
    }
}
