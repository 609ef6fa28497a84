//! The value of a state, defined by its moves: the best choice of the mean of its outcomes' rewards and values.
//!
//! A `Process` says what the choices and outcomes are, and an `Arithmetic` what a value is. Where the moves only lead on,
//! `sweep` needs no graph. Otherwise a `Graph` is solved one strong component at a time.

mod elimination;
mod expectation;
mod graph;
mod interval;
mod iteration;
mod modular;
mod policy;
mod process;
mod sweep;
#[cfg(test)]
mod tests;
mod totals;

pub use expectation::Expectation;
pub use graph::Graph;
use interval::Interval;
pub use modular::Modular;
pub use process::{Process, Reward, choice_ends};
pub use sweep::{best_way, sweep};
pub use totals::{Total, Totals, best_ratio};

use super::graph::Node;
use crate::limits::Halt;

/// One way in which a move can turn out. Its chance is `share / whole`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Outcome {
    pub reward: i64,
    pub cost: u64,
    pub share: u64,
    pub whole: u64,
    /// Whether it is the last of its choice.
    pub is_last: bool,
}

#[derive(Clone, Copy)]
pub struct Position {
    /// Whether the player to move wants the value to be great.
    pub maximizes: bool,
    /// What it is worth to end here, if play may or must.
    pub ending: Option<i64>,
}

pub trait Arithmetic {
    type Value: bytemuck::Pod;

    /// Each outcome comes with the value that it leads to, or `None` if it stays. It gives `None` if that takes `solve_cycles`.
    fn value(
        &self,
        position: Position,
        outcomes: impl Iterator<Item = (Outcome, Option<Self::Value>)>,
    ) -> Result<Option<Self::Value>, Halt>;

    /// Fills in the values of a strong component. All else that it leads to has its value.
    fn solve_cycles(&self, graph: &Graph, component: &[Node], values: &mut [Self::Value]) -> Result<(), Halt>;
}
