//! The explicit state graph, and what is computed on it.

mod adjacency;
mod advice;
mod analysis;
mod best;
mod bottlenecks;
mod components;
mod diagram;
mod distance;
mod hints;
mod idle;
mod state_graph;
mod tight;
mod tour;

pub use advice::{Advice, Adviser};
pub use analysis::Analysis;
pub use best::{Best, Count};
pub use diagram::{Diagram, Place, Scope, diagram};
pub use distance::Distances;
pub use idle::Idle;
pub use state_graph::{Reach, StateGraph};
pub use tour::Tour;

use crate::limits::{Budget, Limit};

/// A state's number in a graph.
pub type Node = u32;

/// Polls the budget at a small share of the steps of a tight loop.
fn pace(step: usize, budget: &Budget) -> Result<(), Limit> {
    if step.is_multiple_of(1024) { budget.poll() } else { Ok(()) }
}

/// A table that is known to fit in the memory allowed.
fn table<T: Clone>(value: T, length: usize, budget: &Budget) -> Result<Vec<T>, Limit> {
    budget.room_for(length * size_of::<T>())?;
    Ok(vec![value; length])
}
