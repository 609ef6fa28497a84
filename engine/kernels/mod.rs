//! Hand-tuned solvers for particular rules. Nothing outside this folder knows a particular puzzle.

use crate::check::model::Model;
use crate::input::Case;
use crate::limits::{Budget, Halt};
use crate::value::Value;

/// A solver whose rules are those of one spec.
pub trait Kernel: Send + Sync {
    fn name(&self) -> &'static str;

    /// What `--stats` calls its search.
    fn algorithm(&self) -> &'static str;

    /// `Ok(Err(reason))` if this case is not one that it can solve, and `Ok(Ok(None))` if the case has no solution.
    fn solve(&self, case: &Case, wants_path: bool, budget: &Budget) -> Result<Result<Option<Solution>, String>, Halt>;
}

pub struct Solution {
    pub cost: u64,
    /// The values of the parameters of `start`.
    pub start: Vec<Value>,
    /// If a path was wanted: each move, by the index of its rule and the values of its parameters.
    pub moves: Vec<(usize, Vec<Value>)>,
}

/// The kernel whose rules have the same structure as the spec's, if there is one.
pub fn matching(_model: &Model) -> Option<Box<dyn Kernel>> {
    None
}
