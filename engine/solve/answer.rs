//! What solving a case gives.

use super::Options;
use crate::codegen::Rules;
use crate::lang::{COST, Case, Diagnostic, Slot, Value};
use crate::limits::{Budget, Limit};
use crate::search::Space;
use crate::search::counting::Survey;
use crate::solve::replay::{Path, Printout, Verdict};
use std::sync::Arc;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Solved(Verdict),
    Unsolvable,
    Stopped(Limit),
}

#[derive(Debug)]
pub struct Answer {
    pub outcome: Outcome,
    /// The spec's output, or `stopped`.
    pub output: Printout,
    /// What the summary keeps of the case.
    pub entry: Value,
    /// Present for a solved case, if it was asked for.
    pub path: Option<Path>,
    /// What else the output has asked for.
    pub values: Vec<(Slot, Value)>,
    pub reached: Option<Arc<Survey>>,
    pub stats: Stats,
}

impl Answer {
    pub fn stopped(limit: Limit, stats: Stats) -> Answer {
        let (outcome, output) = (Outcome::Stopped(limit), Printout::of("stopped".to_owned()));
        Answer { outcome, output, entry: Value::None, path: None, values: Vec::new(), reached: None, stats }
    }

    pub fn verdict(&self) -> Option<Verdict> {
        if let Outcome::Solved(verdict) = self.outcome { Some(verdict) } else { None }
    }

    /// The result of a game whose path was asked for, and that path.
    pub fn best_line(&self) -> Result<(i64, &Path), Limit> {
        match (self.outcome, &self.path) {
            (Outcome::Solved(Verdict { best: Some(result), .. }), Some(path)) => Ok((result, path)),
            (Outcome::Stopped(limit), _) => Err(limit),
            _ => unreachable!("every game has a result"),
        }
    }

    /// Whether it is solved, and nothing is assumed or left open.
    pub fn is_optimal(&self) -> bool {
        self.verdict().is_some() && self.stats.gap.is_none() && self.stats.assumes.is_empty()
    }

    /// What ended the search, with a solution in hand or without one.
    pub fn limit(&self) -> Option<Limit> {
        if let Outcome::Stopped(limit) = self.outcome { Some(limit) } else { self.stats.gap?.limit }
    }

    /// A cost that no solution is below, unless there is none.
    pub fn lower_bound(&self) -> Option<u64> {
        match self.outcome {
            Outcome::Solved(Verdict { cost, .. }) => Some(self.stats.gap.map_or(cost, |_| cost.min(self.stats.bound))),
            Outcome::Stopped(_) => Some(self.stats.bound),
            Outcome::Unsolvable => None,
        }
    }

    /// A game has none if it never ends, or if its line was not asked for.
    pub fn cost(&self) -> Option<u64> {
        self.verdict().filter(|_| !self.values.contains(&(COST, Value::None))).map(|verdict| verdict.cost)
    }
}

/// What is left open by a solution that is not proved best. The bound on its cost is that of the `Stats`.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// The limit that ended the search for a better one, unless it was near enough.
    pub limit: Option<Limit>,
    /// No solution has a better value than this.
    pub best_possible: Option<i64>,
}

#[derive(Debug)]
pub struct Census {
    /// The states at each depth, or the limit that stopped the count.
    pub by_depth: Result<Vec<u64>, Limit>,
    pub stats: Stats,
}

#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub backend: &'static str,
    pub algorithm: &'static str,
    /// Why these ran, and anything else worth knowing, as short phrases.
    pub remarks: Vec<String>,
    pub states: u64,
    /// By the searches, apart from the work on tables. Some stores make successors without counting them.
    pub expanded: u64,
    pub generated: Option<u64>,
    /// The lines of the unproved hints that the answer or the bound rests on.
    pub assumes: Vec<usize>,
    /// The lines of the hints that were left unused for want of a proof.
    pub unproved: Vec<usize>,
    /// Warnings, such as of members that were kept apart; and of hints that have turned out false and were done without.
    pub cautions: Vec<Diagnostic>,
    pub refutations: Vec<Diagnostic>,
    /// No solution costs less than this. For a census, the depth reached.
    pub bound: u64,
    pub gap: Option<Gap>,
    /// Absent where a kernel ran.
    pub bits: Option<usize>,
    /// The variable that takes the most bits of the spec's own state, and those.
    pub widest: Option<(String, usize)>,
    /// Whether a breadth-first search on disk could take over.
    pub(super) can_spill: bool,
    /// The time of each phase, in order.
    pub phases: Vec<(&'static str, Duration)>,
}

impl Stats {
    pub(super) fn new(options: &Options, case: &Case) -> Stats {
        let (backend, algorithm) = (options.backend.name(), options.algorithm.name());
        Stats { backend, algorithm, phases: vec![("setup", case.spent)], ..Stats::default() }
    }

    /// Says what ran the rules, at the end of a search.
    pub(super) fn note_rules(&mut self, rules: &Rules, budget: &Budget) {
        let report = rules.runner.report();
        (self.backend, self.bits) = (report.backend, Some(rules.shape().bits));
        self.remarks.extend(report.remarks);
        self.add_phase("compile", report.compile_time);
        self.end_phase("search", budget.elapsed());
    }

    /// Takes the final counts and warnings.
    pub(super) fn close(&mut self, options: &Options, budget: &Budget, last_phase: &'static str) {
        (self.expanded, self.generated) = budget.tallies();
        (self.states, self.bound) = (budget.states(), budget.bound());
        self.cautions.extend(budget.take_warnings());
        self.cautions.extend(options.checkpoint.iter().flat_map(|checkpoint| checkpoint.take_warnings()));
        self.end_phase(last_phase, budget.elapsed());
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.cautions.iter().chain(&self.refutations)
    }

    /// The states expanded and the successors generated, as far as they were counted. A kernel counts neither.
    pub fn tallies(&self) -> (Option<u64>, Option<u64>) {
        (self.bits.map(|_| self.expanded), self.bits.and(self.generated))
    }

    pub fn time(&self) -> Duration {
        self.phases.iter().map(|(_, time)| *time).sum()
    }

    /// Gives a phase all the time up to `elapsed` that no other has.
    pub(super) fn end_phase(&mut self, name: &'static str, elapsed: Duration) {
        self.add_phase(name, elapsed.saturating_sub(self.time()));
    }

    pub(super) fn add_phase(&mut self, name: &'static str, time: Duration) {
        match self.phases.iter_mut().find(|(phase, _)| *phase == name) {
            Some((_, total)) => *total += time,
            None => self.phases.push((name, time)),
        }
    }
}
