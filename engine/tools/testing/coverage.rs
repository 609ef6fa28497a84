//! Walks a level until every move has been made and a goal has been met, to learn whether they ever are.

use crate::lang::{Attempt, Case, Diagnostic, Evaluated, Span, Spec, shortened};
use crate::search::graph::Traversal;
use crate::solve::Solver;
use crate::solve::replay::Walker;

/// The furthest that a move has come, over all cases.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Progress {
    /// Its parameters never had values.
    Untried,
    /// With the last condition in the text that refused it.
    Refused(Span),
    /// It ran to its end, and changed nothing.
    Idle,
    Made,
}

pub struct Coverage<'m> {
    spec: &'m Spec,
    /// For each variable, in the case whose state is widest.
    pub bits: Vec<usize>,
    moves: Vec<Progress>,
    has_start: bool,
    has_goal: bool,
    is_capped: bool,
}

impl<'m> Coverage<'m> {
    pub fn new(spec: &'m Spec) -> Coverage<'m> {
        let moves = vec![Progress::Untried; spec.moves.len()];
        Coverage { spec, bits: Vec::new(), moves, has_start: false, has_goal: spec.goal.is_none(), is_capped: false }
    }

    pub fn is_satisfied(&self) -> bool {
        self.has_goal && self.moves.iter().all(|&progress| progress == Progress::Made)
    }

    pub fn add(&mut self, solver: &Solver, case: &Case) -> Evaluated<()> {
        let budget = solver.budget(case);
        let problem = solver.problem(case, &budget)?;
        if self.bits.is_empty() || problem.layout.bits > self.bits.iter().sum() {
            self.bits = problem.layout.variables.iter().map(|stored| stored.bits()).collect();
        }
        let mut walker = Walker::new(&problem, &budget);
        let starts = walker.starts()?;
        let Some((_, first)) = starts.first() else { return Ok(()) };
        self.has_start = true;
        // This makes the labels too, so that a faulty one shows now and not only with `--path`.
        walker.turns(first)?;
        let cap = self.spec.move_limit.as_ref().map(|moves| walker.machine.int(moves)).transpose()?;
        let (rules, starts) = (
            if self.spec.valuation.is_some() {
                solver.general_rules(&problem, &budget)
            } else {
                solver.rules(&problem, &budget)
            }?,
            Vec::from_iter(starts.into_iter().flat_map(|(_, start)| start.state)),
        );
        let mut traversal = Traversal::new(&rules, &starts, &budget)?;
        while !self.is_satisfied() && traversal.next_batch()? {
            self.has_goal |= traversal.goals.contains(&1);
            if cap.is_some_and(|cap| traversal.by_depth.len() as i64 > cap) {
                self.is_capped = true;
                continue;
            }
            // A fault in a move is reported by `expand`, with its context, so it is only put off here.
            let tried =
                traversal.batch().chunks(problem.layout.words).try_for_each(|state| self.try_moves(&mut walker, state));
            traversal.expand(true).and(tried)?;
        }
        Ok(())
    }

    fn try_moves(&mut self, walker: &mut Walker, state: &[u64]) -> Evaluated<()> {
        let (problem, mut codes) = (walker.problem, Vec::new());
        walker.machine.uses_indexes = false;
        let pending = self.spec.moves.values().zip(&mut self.moves).filter(|(_, best)| **best != Progress::Made);
        for (rule, best) in pending {
            walker.load(state);
            walker.machine.attempt(problem.spec, rule, &mut |machine, attempt| {
                let progress = match attempt {
                    Attempt::Refused(condition) => Progress::Refused(condition.span),
                    Attempt::Made => {
                        let mut after = state.to_vec();
                        for variable in 0..problem.layout.variables.len() {
                            problem.store(variable, &machine.slots, &mut after, &mut codes, None)?;
                        }
                        if after == state { Progress::Idle } else { Progress::Made }
                    }
                };
                *best = progress.max(*best);
                Ok(())
            })?;
        }
        Ok(())
    }

    /// `stopped_by` is the flag whose limit cut the walk short, which leaves what was not seen an open question.
    pub fn findings(&self, stopped_by: Option<&str>) -> Vec<Diagnostic> {
        let finding = |certain: String, open: String| match stopped_by {
            Some(flag) => Diagnostic::remark(format!("{open} in the states that were visited"))
                .hint(format!("raise --{flag} to visit more")),
            None if self.is_capped => {
                Diagnostic::warning(format!("{certain} on this level, within the `limit` on moves"))
            }
            None => Diagnostic::warning(format!("{certain} on this level")),
        };
        if !self.has_start {
            let finding = finding("there is no start".to_owned(), "there was no start".to_owned());
            return vec![
                finding.note("a start needs a case, a value for each parameter of `start`, and every `always` to hold"),
            ];
        }
        let mut findings = Vec::new();
        for ((name, rule), progress) in self.spec.moves.iter().zip(&self.moves) {
            let reason = match progress {
                Progress::Made => continue,
                Progress::Untried => "there is never a value for it to choose".to_owned(),
                Progress::Refused(test) => {
                    format!("it never gets past `{}`", shortened(self.spec.sources.slice(*test), 80))
                }
                Progress::Idle => "where it is allowed, it changes nothing".to_owned(),
            };
            let finding =
                finding(format!("the move `{name}` never applies"), format!("the move `{name}` did not apply"));
            findings.push(finding.at(rule.span).note(reason));
        }
        if let Some(goal) = self.spec.goal.as_ref().filter(|_| !self.has_goal) {
            findings.push(finding("the goal is never met".to_owned(), "the goal was not met".to_owned()).at(goal.span));
        }
        findings
    }
}
