//! The explicit state graph, and what is computed on it.

mod advice;
mod best;
mod bottlenecks;
mod components;
mod diagram;
mod game;
mod groups;
mod idle;
mod state_graph;
mod summary;
mod tight;
mod tour;

pub use advice::{Advice, Adviser};
pub use best::{Best, Count};
pub use diagram::{Diagram, Place, Scope, ToGoal, diagram};
pub use game::{GameGraph, Worth};
pub use groups::groups;
pub use idle::Idle;
pub use summary::{Analysis, DeadEnds};
pub use tour::Tour;

use crate::search::graph::{Adjacency, pace, table};
pub use crate::search::graph::{Distances, Node, Reach, StateGraph};
