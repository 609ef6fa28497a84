//! Solves a level, and holds it against its snapshot.

use super::hints::Examiner;
use super::snapshot::Record;
use super::solution::{Verified, can_verify};
use super::{Complaint, Snapshot, TestError, Tried, verify};
use crate::lang::{Case, Diagnostic, Reader, Settings, counted, shortened};
use crate::limits::Halt;
use crate::solve::{Answer, Solver};
use std::collections::{BTreeMap, VecDeque};

/// Once this many cases have been complained of, the others are only counted.
const MAX_CASES_SHOWN: usize = 3;
const MAX_SOLUTION_SHOWN: usize = 2000;

pub struct Comparison {
    /// What a new snapshot would hold.
    pub records: Vec<Record>,
    pub summary: Option<String>,
    /// Empty if the stored one is still true.
    pub complaints: Vec<Complaint>,
}

/// The records that no case has met yet. A case meets the first of its title or, in a snapshot with none, the first.
struct Unmet<'s> {
    by_title: BTreeMap<Option<String>, VecDeque<&'s Record>>,
    has_titles: bool,
}

impl<'s> Unmet<'s> {
    fn of(stored: &'s Snapshot) -> Unmet<'s> {
        let mut by_title = BTreeMap::<_, VecDeque<_>>::new();
        stored.records.iter().for_each(|record| by_title.entry(record.title.clone()).or_default().push_back(record));
        Unmet { by_title, has_titles: stored.has_titles() }
    }

    fn take(&mut self, case: &Case) -> Option<&'s Record> {
        self.by_title.get_mut(&case.title.clone().filter(|_| self.has_titles))?.pop_front()
    }
}

pub fn try_level(solver: &Solver, cases: Reader, settings: &Settings, stored: &Snapshot) -> Tried<Comparison> {
    let (examiner, mut unmet) = (Examiner::new(solver), Unmet::of(stored));
    let (mut records, mut entries, mut by_case) = (Vec::new(), Vec::new(), Vec::new());
    for case in cases {
        let case = case?;
        let answer = examiner.solve(&case)?;
        by_case.push(match unmet.take(&case) {
            Some(record) => differences(solver, &case, &answer, record)?,
            None if unmet.has_titles => vec![Complaint::new(error!("case {} is not in the snapshot", case.name()))],
            None => Vec::new(),
        });
        records.push(Record { title: case.title, moves: labels(&answer), output: answer.output.text });
        entries.push(answer.entry);
    }
    let gone = |record: &Record| error!("the level no longer has \"{}\"", record.title.as_deref().unwrap_or_default());
    let left = unmet.by_title.values().flatten().filter(|_| unmet.has_titles);
    by_case.extend(left.map(|record| vec![Complaint::new(gone(record))]));
    by_case.retain(|complaints| !complaints.is_empty());
    let differing = by_case.len();
    let mut complaints: Vec<Complaint> = by_case.into_iter().take(MAX_CASES_SHOWN).flatten().collect();
    if differing > MAX_CASES_SHOWN {
        complaints.push(Complaint::new(Diagnostic::remark(format!("{differing} cases differ in all"))));
    }
    if records.len() != stored.records.len() && !unmet.has_titles {
        let (cases, stored) = (counted(records.len(), "case"), stored.records.len());
        complaints.push(Complaint::new(error!("the level has {cases}, but the snapshot has {stored}")));
    }
    let summary = solver.summary(settings, entries)?.map(|summary| summary.text);
    if summary != stored.summary {
        let [expected, actual] = [&stored.summary, &summary].map(|text| text.as_deref().unwrap_or_default());
        complaints.push(Complaint::new(error!("the summary differs")).comparing(expected, actual));
    }
    Ok(Comparison { records, summary, complaints })
}

fn labels(answer: &Answer) -> Option<Vec<String>> {
    answer.path.as_ref().map(|path| path.labels().map(str::to_owned).collect())
}

fn differences(solver: &Solver, case: &Case, answer: &Answer, record: &Record) -> Tried<Vec<Complaint>> {
    let (name, verdict) = (case.name(), answer.verdict());
    let best = || Ok(verdict.and_then(|verdict| verdict.best));
    let replay = |labels: &Vec<String>| {
        verify(
            solver,
            case,
            &solver.budget(case),
            super::Play { labels: labels.iter().map(String::as_str), skips_bumps: false },
            best,
            Some(answer),
        )
    };
    let failed = |mut complaint: Complaint| {
        complaint.reason.message = format!("the stored solution of case {name} fails: {}", complaint.reason.message);
        Some(complaint)
    };
    let with_solution = |error: Diagnostic| {
        let labels = labels(answer).filter(|labels| !labels.is_empty()).map(|labels| labels.join(" "));
        let note = labels.map(|labels| format!("the new solution is {}", shortened(&labels, MAX_SOLUTION_SHOWN)));
        Complaint::new(note.into_iter().fold(error, Diagnostic::note))
    };
    let has_line =
        can_verify(&solver.spec) && (verdict.is_none() || solver.spec.valuation.is_none() || answer.cost().is_some());
    let (stored, complaint) = match record.moves.as_ref().filter(|_| has_line).map(replay) {
        None if !has_line => (None, None),
        None => (None, verdict.map(|_| with_solution(error!("case {name} had no solution, and now has one")))),
        Some(Ok(stored)) => (Some(stored), None),
        Some(Err(TestError::Untrue(complaint))) => (None, failed(*complaint)),
        Some(Err(TestError::Halt(Halt::Fault(fault)))) => (None, failed(Complaint::new(fault))),
        Some(Err(limit)) => return Err(limit),
    };
    let stored_cost =
        stored.as_ref().map(|stored| stored.cost).or(record.moves.as_ref().map(|labels| labels.len() as u64));
    let is_shorter = verdict.zip(stored_cost).is_some_and(|(verdict, stored)| verdict.cost < stored);
    // The engine may now find another best solution, so an output that shows one is made from the stored one.
    let is_best = |stored: &Verified| verdict.is_some_and(|verdict| verdict.cost == stored.cost);
    let output = stored.filter(is_best).and_then(|stored| stored.output).unwrap_or_else(|| answer.output.text.clone());
    let differs = || {
        let error = error!("the output of case {name} differs");
        if is_shorter { with_solution(error) } else { Complaint::new(error) }.comparing(&record.output, &output)
    };
    Ok((output != record.output).then(differs).into_iter().chain(complaint).collect())
}
