//! Solves a level, and holds it against its snapshot.

use super::hints::Examiner;
use super::snapshot::Record;
use super::solution::Verified;
use super::{Complaint, Setback, Tried, verify};
use crate::lang::{Case, Diagnostic, Reader, counted};
use crate::limits::Halt;
use crate::solve::{Answer, Outcome, Solver};

/// Once this many cases have been complained of, the others are only counted.
const MAX_CASES_SHOWN: usize = 3;

pub struct Comparison {
    /// What a new snapshot would hold.
    pub fresh: Vec<Record>,
    /// Empty if the stored one is still true.
    pub complaints: Vec<Complaint>,
}

pub fn try_level(solver: &Solver, cases: Reader, stored: &[Record]) -> Tried<Comparison> {
    let (examiner, mut fresh, mut complaints, mut differing) = (Examiner::new(solver), Vec::new(), Vec::new(), 0);
    for case in cases {
        let case = case?;
        let answer = examiner.solve(&case)?;
        if let Some(record) = stored.get(fresh.len()) {
            let found = differences(solver, &case, &answer, record)?;
            differing += usize::from(!found.is_empty());
            complaints.extend(found.into_iter().filter(|_| differing <= MAX_CASES_SHOWN));
        }
        let moves = answer.path.as_ref().map(|path| path.labels().map(str::to_owned).collect());
        fresh.push(Record { output: answer.output, moves });
    }
    if differing > MAX_CASES_SHOWN {
        complaints.push(Complaint::new(Diagnostic::remark(format!("{differing} cases differ in all"))));
    }
    if fresh.len() != stored.len() {
        let message = format!("the level has {}, but the snapshot has {}", counted(fresh.len(), "case"), stored.len());
        complaints.push(Complaint::new(Diagnostic::error(message)));
    }
    Ok(Comparison { fresh, complaints })
}

fn differences(solver: &Solver, case: &Case, answer: &Answer, record: &Record) -> Tried<Vec<Complaint>> {
    let number = case.number;
    let verdict = if let Outcome::Solved(verdict) = answer.outcome { Some(verdict) } else { None };
    let best = || Ok(verdict.and_then(|verdict| verdict.best));
    let replayed = record
        .moves
        .as_ref()
        .map(|labels| verify(solver, case, &solver.budget(case), labels.iter().map(String::as_str), best, true));
    let failed = |mut complaint: Complaint| {
        complaint.reason.message = format!("the stored solution of case {number} fails: {}", complaint.reason.message);
        Some(complaint)
    };
    let (stored, complaint) = match replayed {
        None => (None, verdict.map(|_| Complaint::new(error!("case {number} had no solution, and now has one")))),
        Some(Ok(stored)) => (Some(stored), None),
        Some(Err(Setback::Untrue(complaint))) => (None, failed(*complaint)),
        Some(Err(Setback::Halt(Halt::Fault(fault)))) => (None, failed(Complaint::new(fault))),
        Some(Err(limit)) => return Err(limit),
    };
    // The engine may now find another best solution, so an output that shows one is made from the stored one.
    let is_best = |stored: &Verified| verdict.is_some_and(|verdict| verdict.cost == stored.cost);
    let output = stored.filter(is_best).and_then(|stored| stored.output).unwrap_or_else(|| answer.output.clone());
    let differs = || Complaint::new(error!("the output of case {number} differs")).comparing(&record.output, &output);
    Ok((output != record.output).then(differs).into_iter().chain(complaint).collect())
}
