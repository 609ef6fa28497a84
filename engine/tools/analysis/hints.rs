//! The hints that a search for particular paths may use. Symmetries are not among them, since they merge paths.

use crate::search::space::{Hinted, Space};
use crate::solve::Solver;

pub fn has_bound(solver: &Solver) -> bool {
    solver.trusts_hints() && !solver.spec.hints.bounds.is_empty()
}

pub fn without_dead<'s>(solver: &Solver, inner: &'s dyn Space) -> Hinted<'s> {
    Hinted { inner, drops_dead: solver.trusts_hints() && !solver.spec.hints.dead.is_empty(), merges: false }
}
