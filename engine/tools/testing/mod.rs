//! Holds a spec to what is claimed of it: given moves, its examples, and the snapshots of its levels.

mod complaint;
mod coverage;
mod example;
mod hints;
mod level;
mod refusal;
mod snapshot;
mod solution;

pub use complaint::Complaint;
pub use coverage::Coverage;
pub use example::try_example;
pub use level::try_level;
pub use snapshot::Snapshot;
pub use solution::verify;

use crate::lang::source::Diagnostic;
use crate::limits::{Halt, Limit};

/// Why a claim was not borne out.
pub enum Setback {
    Untrue(Box<Complaint>),
    /// It could not be tried to the end.
    Halt(Halt),
}

pub type Tried<T = ()> = Result<T, Setback>;

impl From<Complaint> for Setback {
    fn from(complaint: Complaint) -> Setback {
        Setback::Untrue(Box::new(complaint))
    }
}

impl From<Halt> for Setback {
    fn from(halt: Halt) -> Setback {
        Setback::Halt(halt)
    }
}

impl From<Limit> for Setback {
    fn from(limit: Limit) -> Setback {
        Setback::Halt(limit.into())
    }
}

impl From<Diagnostic> for Setback {
    fn from(fault: Diagnostic) -> Setback {
        Setback::Halt(fault.into())
    }
}
