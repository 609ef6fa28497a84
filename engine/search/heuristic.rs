//! Lower bounds on the cost to a goal.

use super::Field;
use crate::limits::Halt;

/// The bound of a state from which no goal can be reached.
pub const DEAD: i64 = i64::MAX;

/// It must be admissible: no way to a goal costs less than it says. It need not be consistent, and it may grow as a
/// search goes on.
pub trait Heuristic: Sync {
    /// Replaces `out` with a bound for each state.
    fn bounds(&self, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt>;
}

/// A heuristic that gives the bounds for every value of one small field at once.
pub trait BlockHeuristic: Sync {
    /// Replaces `out` with the state's bound for each value of the field, or with nothing if the state is dead.
    fn block_bounds(&self, state: &[u64], field: Field, out: &mut Vec<i64>) -> Result<(), Halt>;
}
