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

    /// As `bounds`, but where limits are given, it may stop at any bound that is above a state's limit.
    fn bounds_up_to(&self, states: &[u64], _limits: Option<&[i64]>, out: &mut Vec<i64>) -> Result<(), Halt> {
        self.bounds(states, out)
    }

    /// Numbers for a greedy search, in which less is nearer. They may be on any scale, but `DEAD` must still be true.
    fn guesses(&self, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        self.bounds(states, out)
    }

    /// Whether a bound takes far longer than a move, so that a search should go a state at a time.
    fn is_slow(&self) -> bool {
        false
    }
}

pub struct Greatest<'g>(pub &'g dyn Heuristic, pub &'g dyn Heuristic);

impl Heuristic for Greatest<'_> {
    fn is_slow(&self) -> bool {
        self.0.is_slow() || self.1.is_slow()
    }

    fn bounds(&self, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        self.bounds_up_to(states, None, out)
    }

    fn bounds_up_to(&self, states: &[u64], limits: Option<&[i64]>, out: &mut Vec<i64>) -> Result<(), Halt> {
        let mut others = Vec::new();
        self.0.bounds_up_to(states, limits, out)?;
        self.1.bounds_up_to(states, limits, &mut others)?;
        out.iter_mut().zip(others).for_each(|(bound, other)| *bound = other.max(*bound));
        Ok(())
    }

    fn guesses(&self, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        let mut others = Vec::new();
        self.0.guesses(states, out).and_then(|()| self.1.guesses(states, &mut others))?;
        out.iter_mut().zip(others).for_each(|(guess, other)| *guess = other.max(*guess));
        Ok(())
    }
}

/// A heuristic that gives the bounds for every value of one small field at once.
pub trait BlockHeuristic: Sync {
    /// Replaces `out` with the state's bound for each value of the field, or with nothing if the state is dead.
    fn block_bounds(&self, state: &[u64], field: Field, out: &mut Vec<i64>) -> Result<(), Halt>;
}
