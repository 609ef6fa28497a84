//! Turns a spec on its own inputs: makes valid levels from a sample, to test a program or to find harder ones.
//!
//! A level is varied as values, written in the spec's format, and read again. So the reader and the spec's checks
//! alone decide what is valid, and an edit need only be likely to pass them.

mod constraints;
mod edit;
mod generator;
pub(super) mod grid_draft;
mod grid_edit;
mod layout;
mod outline;
pub(super) mod palette;
mod repair;
#[cfg(test)]
mod tests;
mod writer;

pub use constraints::Freedom;
pub use generator::{Generator, Level, room_to_edit};

use crate::lang::{Case, Evaluated};
use crate::limits::{Budget, Limits};
use crate::solve::{Answer, Outcome, Solver};

/// Solves a case within these limits. To be stopped by one is an error.
pub(super) fn solved(solver: &Solver, case: &Case, limits: &Limits, wants_path: bool) -> Evaluated<Answer> {
    let answer = solver.run(case, &Budget::new(limits), wants_path)?;
    match answer.outcome {
        Outcome::Stopped(limit) => Err(limit.into()),
        _ => Ok(answer),
    }
}

pub(super) fn cost_of(answer: &Answer) -> Option<u64> {
    answer.verdict().map(|verdict| verdict.cost)
}

/// A choice that is the same on every machine, whatever the width of `usize`.
pub(super) fn below(rng: &mut fastrand::Rng, count: usize) -> usize {
    rng.u64(..count.max(1) as u64) as usize
}

pub(super) fn pick<'a, T>(rng: &mut fastrand::Rng, items: &'a [T]) -> Option<&'a T> {
    items.get(below(rng, items.len()))
}
