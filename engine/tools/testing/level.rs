//! Solves a level, and holds it against its snapshot.

use super::hints::Examiner;
use super::snapshot::Record;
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
    let (number, mut found) = (case.number, Vec::new());
    let verdict = if let Outcome::Solved(verdict) = answer.outcome { Some(verdict) } else { None };
    if answer.output != record.output {
        let error = error!("the output of case {number} differs");
        found.push(Complaint::new(error).comparing(&record.output, &answer.output));
    }
    let Some(labels) = &record.moves else {
        let solved = || error!("case {number} had no solution, and now has one");
        found.extend(verdict.map(|_| Complaint::new(solved())));
        return Ok(found);
    };
    let best = || Ok(verdict.and_then(|verdict| verdict.best));
    let mut complaint = match verify(solver, case, &solver.budget(case), labels.iter().map(String::as_str), best) {
        Ok(_) => return Ok(found),
        Err(Setback::Untrue(complaint)) => *complaint,
        Err(Setback::Halt(Halt::Fault(fault))) => Complaint::new(fault),
        Err(limit) => return Err(limit),
    };
    complaint.reason.message = format!("the stored solution of case {number} fails: {}", complaint.reason.message);
    found.push(complaint);
    Ok(found)
}
