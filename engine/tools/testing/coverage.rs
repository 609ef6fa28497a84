//! Walks a level until every move has been made and a goal has been met, to learn whether they ever are.

use crate::lang::check::spec::Spec;
use crate::lang::eval::{Attempt, Evaluated};
use crate::lang::input::Case;
use crate::lang::source::{Diagnostic, Span, shortened};
use crate::limits::Budget;
use crate::model::Problem;
use crate::search::space::{Measure, Space, Successors};
use crate::search::store::Interner;
use crate::solve::Solver;
use crate::solve::replay::Walker;

/// How many states are expanded at once.
const BATCH: usize = 64;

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
        let problem = Problem::new(case, &budget)?;
        if self.bits.is_empty() || problem.layout.bits > self.bits.iter().sum() {
            self.bits = problem.layout.variables.iter().map(|stored| stored.bits()).collect();
        }
        let (mut walker, mut seen) = (Walker::new(&problem, &budget), Interner::new(problem.layout.words));
        let starts = walker.starts()?;
        for (_, start) in &starts {
            admit(&start.state, &mut seen, &budget)?;
        }
        let Some((_, first)) = starts.first() else { return Ok(()) };
        self.has_start = true;
        // This makes the labels too, so that a faulty one shows now and not only with `--path`.
        walker.turns(first)?;
        let cap = self.spec.move_limit.as_ref().map(|moves| walker.machine.int(moves)).transpose()?;
        self.walk(&solver.rules(&problem, &budget)?, &mut walker, seen, cap.unwrap_or(i64::MAX), &budget)
    }

    fn walk(
        &mut self,
        rules: &impl Space,
        walker: &mut Walker,
        mut seen: Interner,
        cap: i64,
        budget: &Budget,
    ) -> Evaluated<()> {
        let (words, mut successors, mut goals) = (rules.words(), Successors::default(), Vec::new());
        let (mut next, mut layer_end, mut depth) = (0, seen.len(), 0);
        while next < seen.len() && !self.is_satisfied() {
            budget.poll()?;
            if next == layer_end {
                (layer_end, depth) = (seen.len(), depth + 1);
            }
            let batch = seen.states()[next * words..layer_end.min(next + BATCH) * words].to_vec();
            next += batch.len() / words;
            rules.measure(Measure::Goal, &batch, &mut goals)?;
            self.has_goal |= goals.contains(&1);
            if depth >= cap {
                self.is_capped = true;
                continue;
            }
            rules.expand(&batch, &mut successors)?;
            batch.chunks(words).try_for_each(|state| self.try_moves(walker, state))?;
            successors.states.chunks(words).try_for_each(|state| admit(state, &mut seen, budget))?;
        }
        Ok(())
    }

    fn try_moves(&mut self, walker: &mut Walker, state: &[u64]) -> Evaluated<()> {
        let (problem, mut codes) = (walker.problem, Vec::new());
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
                    format!("it never gets past `{}`", shortened(self.spec.source.slice(*test), 80))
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

fn admit(state: &[u64], seen: &mut Interner, budget: &Budget) -> Evaluated<()> {
    let (_, is_new) = seen.intern(state, budget)?;
    Ok(budget.count(u64::from(is_new))?)
}
