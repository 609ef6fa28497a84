//! Case to answer: picks a back end and an algorithm, runs them, and replays what they find.

mod algorithms;
mod answer;
mod batch;
mod candidates;
mod case_order;
mod checkpoint;
mod count;
mod cross_check;
mod explain;
mod game;
mod hints;
mod job;
mod kernel;
pub mod kernels;
mod knowledge;
mod layered;
mod options;
mod plan;
mod planner;
pub mod replay;
mod rewritten;
mod search;
mod sharing;
mod solving;
#[cfg(test)]
mod tests;
mod value;

pub use algorithms::Algorithm;
pub use answer::{Answer, Census, Gap, Outcome, Stats};
pub use batch::Batch;
pub use explain::Explanation;
pub use game::{Prospect, game_of};
pub use job::Job;
pub use options::{Backend, Options, Shortcut};
pub use plan::{Plan, Question, Room, Wants};
pub use planner::advice_on_unproved;
pub use value::Ratings;

use crate::checkpoint::Fingerprint;
use crate::codegen::native::{CodeCache, Tiered};
use crate::codegen::{Interpreter, Rules};
use crate::lang::{Asked, Case, Diagnostic, ErrorKind, Evaluated, Reader, Settings, Spec, Value};
use crate::limits::{Budget, Halt};
use crate::model::{Problem, RuleFacts};
use kernels::Kernel;
use replay::{Findings, Printout};
use sharing::Shared;
use std::sync::{Arc, OnceLock};

/// Solves the cases of one spec, from any number of threads, and keeps what they can share.
pub struct Solver {
    pub spec: Arc<Spec>,
    pub options: Options,
    rule_facts: Arc<RuleFacts>,
    kernel: OnceLock<Option<Kernel>>,
    rewritten: rewritten::Solvers,
    fingerprint: OnceLock<Fingerprint>,
    code: CodeCache,
    shared: Arc<Shared>,
}

impl Solver {
    pub fn new(spec: &Arc<Spec>, options: Options) -> Solver {
        let (kernel, rewritten, fingerprint, code, shared) = Default::default();
        let (spec, rule_facts) = (spec.clone(), Arc::new(RuleFacts::of(spec)));
        Solver { spec, options, rule_facts, kernel, rewritten, fingerprint, code, shared }
    }

    pub fn problem<'c>(&'c self, case: &'c Case, budget: &Budget) -> Evaluated<Problem<'c>> {
        Problem::new(case, &self.rule_facts, budget)
    }

    /// The budget of a case, less what reading it has used.
    pub fn budget(&self, case: &Case) -> Budget {
        Budget::resumed(&self.options.limits, case.spent)
    }

    /// The case's rules on the chosen back end, with no hint and no cap on moves applied.
    pub fn rules<'p>(&'p self, problem: &'p Problem<'p>, budget: &'p Budget) -> Evaluated<Rules<'p>> {
        if self.options.backend == Backend::Kernel {
            let error = error!("a kernel only finds solutions, and does not list states");
            return Err(error.hint("leave the back end to `auto`").into());
        } else if self.spec.valuation.is_some() {
            let error = error!("this takes a graph of plain moves, and this spec has `gain` or `roll`");
            return Err(error
                .hint("`run`, `play` and `test` take it, and its output can read each state's `value`")
                .into());
        }
        self.general_rules(problem, budget)
    }

    /// As `rules`, for a caller that does not mind labels in the states.
    pub fn general_rules<'p>(&'p self, problem: &'p Problem<'p>, budget: &'p Budget) -> Evaluated<Rules<'p>> {
        let interpreter = Interpreter { problem, budget };
        Ok(match self.options.backend {
            Backend::Interpreter => Rules::new(interpreter),
            backend => {
                let (is_eager, specializes) = (backend == Backend::Native, self.options.allows(Shortcut::Specialize));
                Rules::new(Tiered::new(interpreter, &self.code, is_eager, specializes)?)
            }
        })
    }

    /// A fault as the user sees it.
    pub fn explained(&self, fault: Diagnostic, case: &Case) -> Diagnostic {
        let cause = if fault.span.is_some() { ErrorKind::Rule } else { ErrorKind::Usage };
        let fault = self.spec.sources.quoted(fault).blaming(cause);
        if case.number > 1 { fault.note(format!("in case {}", case.number)) } else { fault }
    }

    pub fn run(&self, case: &Case, budget: &Budget, wants_path: bool) -> Result<Answer, Diagnostic> {
        let wants_path = wants_path || self.spec.needs_path();
        let _place = wants_path.then(|| self.take_place(case));
        let (result, stats) =
            self.with_room(case, budget, |room, stats| self.answer(case, budget, wants_path, room, stats));
        match result {
            Ok((Findings { verdict, path, values, reached, .. }, (output, entry))) => Ok(Answer {
                outcome: verdict.map_or(Outcome::Unsolvable, Outcome::Solved),
                output,
                entry,
                path,
                values,
                reached,
                stats,
            }),
            Err(Halt::Limit(limit)) => Ok(Answer::stopped(limit, stats)),
            Err(Halt::Fault(fault)) => Err(self.explained(fault, case)),
        }
    }

    /// What the spec prints after the last case, from each answer's entry.
    pub fn summary(&self, settings: &Settings, entries: Vec<Value>) -> Evaluated<Option<Printout>> {
        let mut reader = Reader::new(&self.spec, "", std::io::empty(), settings, &self.options.limits);
        replay::summary(reader.parameters()?, entries, &Budget::new(&self.options.limits))
    }

    pub fn explore(&self, case: &Case, budget: &Budget) -> Result<Census, Diagnostic> {
        let (result, stats) =
            self.with_room(case, budget, |room, stats| self.census(&self.problem(case, budget)?, budget, room, stats));
        match result {
            Ok(by_depth) => Ok(Census { by_depth: Ok(by_depth), stats }),
            Err(Halt::Limit(limit)) => Ok(Census { by_depth: Err(limit), stats }),
            Err(Halt::Fault(fault)) => Err(self.explained(fault, case)),
        }
    }

    fn check_algorithm(&self) -> Result<(), Diagnostic> {
        let mismatch = match self.options.algorithm {
            Algorithm::Auto => return Ok(()),
            _ if self.spec.valuation.is_some() => "finds the least cost, and this spec seeks a value",
            _ if self.spec.game.is_some() => "finds paths for one player, and this is a game",
            _ => return Ok(()),
        };
        Err(error!("`{}` {mismatch}", self.options.algorithm.name()).hint("leave the choice to `auto`"))
    }

    /// Only a search for one solution can settle for less, or be shared among processes.
    fn check_question(&self) -> Result<(), Diagnostic> {
        let what = match (self.options.approximates(), &self.options.peers) {
            (true, _) => "only a search for one solution can stop short of the best",
            (_, Some(_)) => "processes share only a breadth-first search for one solution",
            _ => return self.check_algorithm(),
        };
        if self.spec.valuation.is_some() {
            Err(error!("{what}, and this spec has `gain` or `roll`"))
        } else if self.spec.game.is_some() {
            Err(error!("{what}, and this is a game"))
        } else if self.spec.asks(|asked| !matches!(asked, Asked::Path(_))) {
            Err(error!("{what}, and this spec's output counts or lists states"))
        } else {
            Ok(())
        }
    }
}
