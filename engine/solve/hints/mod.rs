//! Runs the planner under the hints of a case. One that is neither refuted nor proved is assumed only if the caller trusts
//! it, and then only where a plain search is slow.

mod audit;
mod sampled;

use super::algorithms::Method;
use super::plan::{Plan, Question, Wants};
use super::planner::{Ending, Planner};
use super::search::{Attempt, Search};
use super::{Algorithm, Job, Options, Stats};
use crate::heuristic::{MemberTables, Setting, requests};
use crate::lang::{Diagnostic, Evaluated, Span};
use crate::limits::{Halt, Limit};
use crate::model::{Basis, HintKind};
use crate::search::walk::random_walks;
use crate::search::{Aim, Progress, Query, Solution, Space, run_while};
use std::collections::BTreeSet;

/// A case is quick if a plain search ends within so many words of states.
const QUICK_WORK: u64 = 1 << 17;
const WALKS: usize = 16;
const WALK_LENGTH: usize = 24;

/// The solution if there is one, and the attempt that found it.
pub type Ended = (Option<Solution>, Attempt);

/// The hints that are not refuted, and a warning for each that is.
pub struct Claims {
    pub standing: Vec<HintKind>,
    are_trusted: bool,
    pub warnings: Vec<Diagnostic>,
}

impl Claims {
    pub fn trusted(&self) -> &[HintKind] {
        if self.are_trusted { &self.standing } else { &[] }
    }

    pub fn untrusted(&self) -> &[HintKind] {
        if self.are_trusted { &[] } else { &self.standing }
    }

    fn stands(&self, kind: HintKind) -> bool {
        self.standing.contains(&kind)
    }

    fn refute(&mut self, kind: HintKind, span: Option<Span>, why: String) {
        let mut warning =
            Diagnostic::warning(format!("this hint is false: {why}")).note("the case is solved without it");
        warning.span = span;
        self.warnings.extend(self.stands(kind).then_some(warning));
        self.standing.retain(|&own| own != kind);
    }
}

impl Search<'_> {
    pub fn solve(&self, stats: &mut Stats) -> Evaluated<Ended> {
        self.begin(stats);
        let (mut claims, quick) = self.examine_hints()?;
        let verdict = |found: &Option<Solution>| found.as_ref().map(|found| (found.cost, found.best));
        let result = match quick {
            Some((found, attempt)) if self.solver.options.algorithm == Algorithm::Auto => {
                self.record(&attempt, stats);
                Ok((found, attempt))
            }
            quick => loop {
                let (trusted, remarks) = (claims.trusted().len(), stats.remarks.len());
                let result = self.planned(&claims, stats);
                match (&result, &quick) {
                    (Ok((found, _)), Some((plain, _))) if verdict(found) == verdict(plain) => stats.assumes.clear(),
                    (Ok(_), Some(_)) if stats.gap.is_some() => {}
                    (Ok(_), Some(_)) => self.blame_the_rest(&mut claims),
                    (Ok((Some(found), _)), None) => self.test_on_solution(found, &mut claims)?,
                    _ => {}
                }
                if claims.trusted().len() == trusted {
                    break result;
                } else if let Some(gap) = stats.gap.as_mut().filter(|gap| gap.limit.is_some()) {
                    // There is no time to begin again. The solution stands, and the bounds do not.
                    (gap.best_possible, stats.assumes) = (None, Vec::new());
                    self.budget.withdraw_bound();
                    break result;
                }
                stats.remarks.truncate(remarks);
                self.budget.forget();
            },
        };
        stats.refutations = claims.warnings;
        result
    }

    fn planned(&self, claims: &Claims, stats: &mut Stats) -> Evaluated<Ended> {
        let facts = self.facts(claims.trusted())?;
        let drops_starts = self.hopeful(&facts)?.len() < self.starts.len();
        let mut planner = Planner::new(self, facts, claims.untrusted(), f64::INFINITY);
        let result = planner.run();
        (stats.gap, stats.unproved) = (planner.gap, HintKind::lines(&planner.unproved_hints(), self.problem.spec));
        if let Some(attempt) = &planner.leader {
            let attempts = std::iter::once(attempt).chain(&planner.approximation.relied_on);
            let lines: BTreeSet<usize> = attempts.flat_map(|own| self.assumed(own, claims, drops_starts)).collect();
            stats.assumes = lines.into_iter().collect();
            self.record(attempt, stats);
        }
        stats
            .remarks
            .extend(planner.why_nothing_is_derived().filter(|_| !planner.may_ground && planner.reason().is_none()));
        let Ending::Answer(found) = result? else { unreachable!("its steps have no end") };
        Ok((found, planner.leader.expect("a search that has ended has a leader")))
    }

    /// The lines of the hints that an attempt leans on.
    pub fn assumed(&self, Attempt { plan, facts, .. }: &Attempt, claims: &Claims, drops_starts: bool) -> Vec<usize> {
        let (spec, is_two_way) = (self.problem.spec, plan.method.value == Method::Bidirectional);
        let is_used = |kind: &&HintKind| match kind {
            HintKind::Reversible => is_two_way && facts.reversible == Basis::Claimed,
            HintKind::Bound => plan.heuristic.is_stated,
            HintKind::Dead => plan.pruning.is_stated,
            HintKind::Unsolvable => facts.has_start_test && drops_starts,
            HintKind::Best => facts.has_best_bound && plan.method.value.takes_dominance(),
            HintKind::Symmetry => plan.symmetry == Basis::Claimed,
            HintKind::Pattern => {
                !facts.patterns.is_empty() && (plan.heuristic.has_patterns || plan.pruning.has_patterns)
            }
        };
        HintKind::lines(&claims.trusted().iter().filter(is_used).copied().collect::<Vec<_>>(), spec)
    }

    /// Tests the hints. It also gives the answer, if a plain search is quick to find it.
    pub fn examine_hints(&self) -> Evaluated<(Claims, Option<Ended>)> {
        let standing = if self.solver.options.ignores_hints { Vec::new() } else { HintKind::of(self.problem.spec) };
        let mut claims = Claims { standing, are_trusted: self.solver.options.trusts_hints, warnings: Vec::new() };
        if !self.solver.options.ignores_hints
            && self.question.aim == Aim::Goal
            && !self.problem.spec.hints.patterns.is_empty()
        {
            self.check_patterns()?;
        }
        if claims.standing.is_empty() {
            return Ok((claims, None));
        }
        let quick = self.quickly()?;
        if let Some((Some(found), _)) = &quick {
            self.test_on_solution(found, &mut claims)?;
        }
        let is_answered = quick.is_some() && self.solver.options.algorithm == Algorithm::Auto;
        let walks = if is_answered { 2 } else { WALKS };
        // An error on the way is the search's to report, if it meets it.
        match random_walks(&self.rules, &self.starts, walks, WALK_LENGTH, self.budget)
            .and_then(|walks| self.test_on_walks(&walks, &mut claims))
        {
            Err(Halt::Limit(limit)) if !is_answered => return Err(limit.into()),
            _ if !is_answered => self.budget.forget(),
            _ => {}
        }
        Ok((claims, quick))
    }

    /// A list of all best solutions leans on no hint where a plain search is quick.
    pub fn trusted_for_listing(&self) -> Evaluated<Vec<HintKind>> {
        let (claims, quick) = self.examine_hints()?;
        Ok(if quick.is_some() || self.question.aim != Aim::Goal { Vec::new() } else { claims.trusted().to_vec() })
    }

    /// A pattern that makes no sense is an error, even where no table is needed.
    fn check_patterns(&self) -> Evaluated<()> {
        let (facts, Search { problem, budget, starts, .. }) = (&self.facts(&[HintKind::Pattern])?, self);
        let setting = Setting { problem, facts, space: &self.rules, starts, budget, cache: None, log: &|_, _| {} };
        requests(problem, budget).and_then(|_| MemberTables::new(setting, None).map(drop))
    }

    fn quickly(&self) -> Evaluated<Option<Ended>> {
        let (facts, question) = (self.facts(&[])?, Question { wants: Wants::Path, ..self.question });
        let plan =
            Plan::new(&facts, &question, &Options { algorithm: Algorithm::Auto, ..self.solver.options.clone() })?;
        let (attempt, began) = (Attempt { plan, facts, learned: Default::default() }, self.budget.work());
        let is_quick = |progress: Progress| {
            (self.budget.work() - began + progress.upcoming) * self.rules.words() as u64 <= QUICK_WORK
        };
        let search = self.with_job(&attempt, async |job| {
            Job { query: &Query { wants_path: true, ..*job.query }, ..*job }.aside().solve().await
        });
        match run_while(search, is_quick).unwrap_or(Err(Limit::Interrupted.into())) {
            Ok(found) => Ok(Some((found, attempt))),
            // A hint may keep the search from the state with the error, or within the limit.
            Err(Halt::Fault(_) | Halt::Limit(Limit::States | Limit::Memory)) => Ok(None),
            Err(_) => Ok(self.budget.poll_clock().map(|()| None)?),
        }
    }

    fn blame_the_rest(&self, claims: &mut Claims) {
        for kind in claims.trusted().to_vec() {
            let span = kind.spans(&self.problem.spec.hints).first().copied();
            claims.refute(kind, span, "it, or another, changes the answer".to_owned());
        }
    }
}
