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
pub use solution::{Play, verify};

use crate::lang::{Diagnostic, Sources, check};
use crate::limits::{Halt, Limit};
use crate::solve::Solver;

/// Why a claim was not borne out.
#[derive(derive_more::From)]
pub enum TestError {
    #[from(Complaint)]
    Untrue(Box<Complaint>),
    /// It could not be tried to the end.
    #[from(Halt, Limit, Diagnostic)]
    Halt(Halt),
}

pub type Tried<T = ()> = Result<T, TestError>;

/// A solver for the spec with these declarations added, if there are any.
pub fn amended(solver: &Solver, amendments: &[String]) -> Result<Option<Solver>, Diagnostic> {
    if amendments.is_empty() {
        return Ok(None);
    }
    let spec = check::amended(&solver.spec, amendments).into_spec().map_err(|mut errors| errors.swap_remove(0))?;
    Ok(Some(Solver::new(&spec.into(), solver.options.clone())))
}

impl TestError {
    pub fn quoted(self, spec: &Sources) -> TestError {
        match self {
            TestError::Untrue(complaint) => complaint.quoted(spec).into(),
            TestError::Halt(halt) => halt.map_fault(|fault| spec.quoted(fault)).into(),
        }
    }
}
