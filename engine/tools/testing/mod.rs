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

use crate::lang::Diagnostic;
use crate::limits::{Halt, Limit};

/// Why a claim was not borne out.
#[derive(derive_more::From)]
pub enum Setback {
    #[from(Complaint)]
    Untrue(Box<Complaint>),
    /// It could not be tried to the end.
    #[from(Halt, Limit, Diagnostic)]
    Halt(Halt),
}

pub type Tried<T = ()> = Result<T, Setback>;
