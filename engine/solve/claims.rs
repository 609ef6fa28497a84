//! Tests the hints of a case. One that is neither refuted nor proved is assumed only if the caller trusts it, and then
//! only where a plain search is slow.

use super::algorithms::Method;
use super::plan::{Plan, Question, Wants};
use super::planner::{Ending, Planner};
use super::replay::Walker;
use super::search::{Attempt, Search};
use super::{Algorithm, Options, Stats};
use crate::heuristic::{MemberTables, Setting, requests};
use crate::lang::{Attempt as Tried, Diagnostic, Evaluated, Expr, Span};
use crate::limits::{Halt, Limit};
use crate::model::{Basis, HintKind};
use crate::search::walk::{Visit, random_walks};
use crate::search::{Aim, DEAD, Measure, Progress, Query, Solution, Space, Successors, run_while};
use indexmap::IndexSet;
use std::collections::BTreeSet;

/// A case is quick if a plain search ends within so many words of states.
const QUICK_WORK: u64 = 1 << 17;
const WALKS: usize = 16;
const WALK_LENGTH: usize = 24;
/// A longer solution is not held against the hints.
const MAX_CHECKED_STATES: usize = 1 << 14;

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

/// The symmetry hint that gives a state its image of this number.
pub fn symmetry_giving(walker: &mut Walker, state: &[u64], image: usize) -> Evaluated<Option<Span>> {
    let mut made = 0;
    walker.load(state);
    for rule in &walker.problem.spec.hints.symmetries {
        walker.machine.transform(rule, &mut |_, attempt| {
            made += usize::from(matches!(attempt, Tried::Made));
            Ok(())
        })?;
        if made > image {
            return Ok(Some(rule.span));
        }
    }
    Ok(None)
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
            let attempts = std::iter::once(attempt).chain(&planner.approximation.leaned_on);
            let lines: BTreeSet<usize> = attempts.flat_map(|own| self.assumed(own, claims, drops_starts)).collect();
            stats.assumes = lines.into_iter().collect();
            self.record(attempt, stats);
        }
        stats.remarks.extend(planner.why_nothing_is_derived().filter(|_| planner.reason().is_none()));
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
            super::Job { query: &Query { wants_path: true, ..*job.query }, ..*job }.aside().solve().await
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

    fn test_on_solution(&self, found: &Solution, claims: &mut Claims) -> Evaluated<()> {
        let (words, mut successors) = (self.rules.words(), Successors::default());
        if claims.standing.is_empty() || found.states.len() / words > MAX_CHECKED_STATES {
            return Ok(());
        }
        self.rules.expand(&found.states[..found.states.len().saturating_sub(words)], &mut successors)?;
        let mut walk: Vec<Visit> = found.states.chunks(words).map(|state| (state.to_vec(), 0)).collect();
        for (at, (state, cost)) in walk.iter_mut().skip(1).enumerate() {
            let ways = successors.of(at).filter(|&next| successors.state(next, words) == state);
            // Where states were merged, the move is not known, and no move costs more than the whole.
            *cost = ways
                .map(|next| successors.cost(next, self.question.shape.step_cost))
                .min()
                .or(self.question.shape.step_cost)
                .unwrap_or(found.cost);
        }
        self.test_on_way(&walk, claims)
    }

    fn test_on_walks(&self, walks: &[Vec<Visit>], claims: &mut Claims) -> Evaluated<()> {
        let mut goals = Vec::new();
        for walk in walks {
            let states: Vec<u64> = walk.iter().flat_map(|(state, _)| state).copied().collect();
            self.rules.measure(Measure::Goal, &states, &mut goals)?;
            let end = if self.problem.spec.goal.is_some() {
                goals.iter().position(|&goal| goal != 0)
            } else {
                Some(walk.len() - 1)
            };
            end.map_or(Ok(()), |end| self.test_on_way(&walk[..=end], claims))?;
            if claims.stands(HintKind::Reversible) {
                self.test_undoing(walk, claims)?;
            }
            for (state, _) in walk.iter().step_by(3) {
                if claims.stands(HintKind::Symmetry) {
                    self.test_images(state, claims)?;
                }
            }
        }
        Ok(())
    }

    /// The way ends in a goal, so none of its states is dead, or farther from one than the rest of the way.
    fn test_on_way(&self, way: &[Visit], claims: &mut Claims) -> Evaluated<()> {
        let (hints, mut walker, mut left) = (&self.problem.spec.hints, Walker::new(self.problem, self.budget), 0u64);
        let Some((end, _)) = way.last() else { return Ok(()) };
        let reached = walker.number(crate::model::Task::Objective, end)?;
        for (at, (state, cost)) in way.iter().enumerate().rev() {
            walker.load(state);
            let tests = [
                (HintKind::Dead, &hints.dead[..]),
                (HintKind::Unsolvable, if at == 0 { &hints.unsolvable } else { &[] }),
                (HintKind::Bound, &hints.bounds),
                (HintKind::Best, hints.best.as_slice()),
            ];
            for (kind, hint) in tests.into_iter().flat_map(|(kind, hints)| hints.iter().map(move |hint| (kind, hint))) {
                if claims.stands(kind) {
                    let why = self
                        .objection(kind, hint, &mut walker, left, reached)
                        .map_err(|halt| self.problem.in_context(halt, "in a hint", state))?;
                    why.into_iter().for_each(|why| claims.refute(kind, Some(hint.span), why));
                }
            }
            left = left.saturating_add(*cost);
        }
        Ok(())
    }

    /// What is wrong with a hint in the walker's state, from which a way of this cost ends with this objective.
    fn objection(
        &self,
        kind: HintKind,
        hint: &Expr,
        walker: &mut Walker,
        cost: u64,
        reached: i64,
    ) -> Evaluated<Option<String>> {
        let despite = |claim: &str| format!("it says {claim}, where a goal can be reached at a cost of {cost}");
        Ok(match (kind, self.question.aim) {
            (HintKind::Best, Aim::Best { maximize, .. }) => {
                let best = walker.machine.int(hint)?;
                (best != reached && (best < reached) == maximize)
                    .then(|| format!("it says {best} at best, where {reached} can be reached"))
            }
            (HintKind::Bound, _) => match walker.machine.eval(hint)?.as_int().unwrap_or(DEAD) {
                DEAD => Some(despite("that there is no way")),
                bound => (bound > 0 && bound as u64 > cost).then(|| despite(&format!("at least {bound}"))),
            },
            _ => walker.machine.test(hint)?.then(|| despite("that there is no way")),
        })
    }

    fn test_undoing(&self, walk: &[Visit], claims: &mut Claims) -> Evaluated<()> {
        for two in walk.windows(2).filter(|two| two[0].0 != two[1].0) {
            let ((before, _), (after, cost)) = (&two[0], &two[1]);
            if !self.moves(after)?.iter().any(|(back, price)| back == before && price <= cost) {
                claims.refute(
                    HintKind::Reversible,
                    self.problem.spec.hints.reversible,
                    format!("no move undoes one that costs {cost}, at that cost"),
                );
            }
        }
        Ok(())
    }

    fn moves(&self, state: &[u64]) -> Evaluated<Vec<Visit>> {
        let mut successors = Successors::default();
        self.rules.expand(state, &mut successors)?;
        let visit =
            |at| (successors.state(at, state.len()).to_vec(), successors.cost(at, self.question.shape.step_cost));
        Ok(successors.of(0).map(visit).collect())
    }

    /// A state and its image must both be goals or neither, and have moves of the same costs to states that are images.
    fn test_images(&self, state: &[u64], claims: &mut Claims) -> Evaluated<()> {
        let (least, mut images, mut goals) = (
            |state: &[u64]| Ok::<_, Halt>(self.rules.orbit(state)?.into_iter().min()),
            Successors::default(),
            Vec::new(),
        );
        let mut outlook = |state: &[u64]| {
            let (own, mut moves) = (least(state)?, IndexSet::new());
            for (next, cost) in self.moves(state)? {
                moves.extend(Some((least(&next)?, cost)).filter(|(next, _)| *next != own));
            }
            self.rules.measure(Measure::Goal, state, &mut goals).map(|()| (goals[0], moves))
        };
        self.rules.images(state, &mut images)?;
        let own = if images.states.is_empty() { return Ok(()) } else { outlook(state)? };
        for (at, image) in images.states.chunks(state.len()).enumerate() {
            if outlook(image)? != own {
                let span = symmetry_giving(&mut Walker::new(self.problem, self.budget), state, at)?;
                claims.refute(
                    HintKind::Symmetry,
                    span,
                    "a state and its image differ in their moves, or in being a goal".to_owned(),
                );
            }
        }
        Ok(())
    }
}
