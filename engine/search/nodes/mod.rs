//! The open and closed lists of a best-first search. Each store suits some spaces, and the planner picks one.

mod blocks;
mod hashed;
mod table;

pub use blocks::BlockNodes;
pub use hashed::HashedNodes;
pub use table::{TableNodes, suits_table};

use super::{Solution, Successors};
use crate::limits::Halt;

/// Why a search over a store did not end.
#[derive(Debug)]
pub enum Stop {
    /// The space has turned out not to suit this store. `HashedNodes` suits all.
    Outgrown,
    Halt(Halt),
}

impl<E: Into<Halt>> From<E> for Stop {
    fn from(halt: E) -> Stop {
        Stop::Halt(halt.into())
    }
}

pub trait Nodes {
    /// Gives how many states are new, as `open` does.
    fn open_starts(&mut self) -> Result<u64, Stop>;

    /// The least cost and bound of an open node.
    fn least_estimate(&mut self) -> Option<u64>;

    /// Replaces `batch` with the states of some nodes of that estimate. There may be none, if all were stale.
    fn close_batch(&mut self, batch: &mut Vec<u64>);

    /// Opens each successor of the last batch that is reached more cheaply than before. Gives how many states are new.
    fn open(&mut self, batch: &[u64], successors: &mut Successors) -> Result<u64, Stop>;

    /// The node of a state of the last batch.
    fn node(&self, at: usize) -> u32;

    fn solution(&self, node: u32) -> Solution;

    /// With no open node left: an error if that does not prove that nothing else can be reached.
    fn check_exhausted(&self) -> Result<(), Halt> {
        Ok(())
    }
}
