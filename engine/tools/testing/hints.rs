//! Solves a case for a test, and holds the spec's hints against a search that has none.

use super::{Complaint, Tried};
use crate::lang::{Case, Hints};
use crate::limits::{Halt, Limit};
use crate::solve::{Answer, Outcome, Solver};

/// A case that takes more states than this in the other way is too large to compare.
const MAX_COMPARED_STATES: u64 = 50_000;

pub struct Examiner<'s> {
    pub solver: &'s Solver,
    /// Present if there are hints to doubt. It trusts them if `solver` does not, and otherwise has none.
    other: Option<Solver>,
}

impl<'s> Examiner<'s> {
    pub fn new(solver: &'s Solver) -> Examiner<'s> {
        let mut options = solver.options.clone();
        let doubts = !options.ignores_hints && has_any(&solver.spec.hints);
        (options.ignores_hints, options.trusts_hints) = (options.trusts_hints, !options.trusts_hints);
        options.limits.max_states = Some(options.limits.max_states.unwrap_or(u64::MAX).min(MAX_COMPARED_STATES));
        Examiner { solver, other: doubts.then(|| Solver::new(&solver.spec, options)) }
    }

    /// An answer with its path, which is never a stopped one.
    pub fn solve(&self, case: &Case) -> Tried<Answer> {
        let solver = self.solver;
        if self.other.is_some() {
            match solver.audit_hints(case, &solver.budget(case)) {
                Ok(None) | Err(Halt::Limit(Limit::States | Limit::Memory)) => {}
                Ok(Some(report)) => return Err(Complaint::new(solver.explained(report, case)).into()),
                Err(halt) => return Err(halt.map_fault(|fault| solver.explained(fault, case)).into()),
            }
        }
        let answer = solver.run(case, &solver.budget(case), true)?;
        if let Outcome::Stopped(limit) = answer.outcome {
            return Err(limit.into());
        }
        if let Some(refuted) = answer.stats.refutations.first() {
            return Err(Complaint::new(solver.explained(refuted.clone(), case)).into());
        }
        let Some(other) = &self.other else { return Ok(answer) };
        match other.run(case, &other.budget(case), false)?.outcome {
            Outcome::Stopped(Limit::States | Limit::Memory) => Ok(answer),
            Outcome::Stopped(limit) => Err(limit.into()),
            outcome if outcome == answer.outcome => Ok(answer),
            outcome => {
                let [plain, hinted] =
                    if other.options.trusts_hints { [answer.outcome, outcome] } else { [outcome, answer.outcome] };
                let error = error!("a hint is false: it changes the answer")
                    .note(format!("without hints {}", described(plain)))
                    .note(format!("with them {}", described(hinted)));
                Err(Complaint::new(solver.explained(error, case)).into())
            }
        }
    }
}

fn has_any(hints: &Hints) -> bool {
    let counts =
        [hints.bounds.len(), hints.dead.len(), hints.unsolvable.len(), hints.symmetries.len(), hints.patterns.len()];
    hints.reversible.is_some() || hints.best.is_some() || counts != [0; 5]
}

fn described(outcome: Outcome) -> String {
    match outcome {
        Outcome::Solved(verdict) => format!("the least cost is {}", verdict.cost),
        _ => "there is no solution".to_owned(),
    }
}
