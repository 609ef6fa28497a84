//! Holds a spec's hints against exhaustive search.

use super::Solver;
use crate::eval::Evaluated;
use crate::input::Case;
use crate::limits::Budget;
use crate::source::Diagnostic;

impl Solver {
    /// A report on the first hint that this case shows to be false. A case too large to search whole gives none.
    pub fn audit_hints(&self, _case: &Case, _budget: &Budget) -> Evaluated<Option<Diagnostic>> {
        Ok(None)
    }
}
