use super::{Error, Message, Options};
use crate::lang::{Diagnostic, Evaluated, input};
use crate::limits::{Budget, locked, with_deep_stack};
use crate::model::Problem;
use crate::solve::replay::Walker;
use crate::solve::{Solver, Stats};
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

/// One case of an input, with the options that it was read under. It is cheap to clone, and any thread may solve it.
#[derive(Clone)]
pub struct Case(Arc<Cached>);

struct Parts {
    solver: Arc<Solver>,
    input: Arc<input::Case>,
    notes: Vec<Message>,
    warnings: Mutex<Vec<Message>>,
    /// Where the spec maximizes or minimizes, the best value, once it is known.
    target: OnceLock<Option<i64>>,
}

/// Made for the first step, and kept for the others.
type LazyProblem<'c> = OnceLock<Problem<'c>>;

self_cell::self_cell!(
    struct Cached {
        owner: Parts,
        #[not_covariant]
        dependent: LazyProblem,
    }
);

impl Case {
    fn new(solver: Arc<Solver>, input: Arc<input::Case>, notes: Vec<Message>) -> Case {
        let warnings = Mutex::new(solver.spec.cautions.iter().map(Message::of).collect());
        Case(Arc::new(Cached::new(Parts { solver, input, notes, warnings, target: OnceLock::new() }, |_| {
            OnceLock::new()
        })))
    }

    pub(super) fn read(solver: &Arc<Solver>, input: input::Case, notes: &[Diagnostic]) -> Case {
        Case::new(solver.clone(), Arc::new(input), notes.iter().map(Message::of).collect())
    }

    /// The same case, to be searched under other options. Those that bear on reading it are not looked at.
    pub fn with_options(&self, options: &Options) -> Case {
        let Parts { input, notes, .. } = self.0.borrow_owner();
        Case::new(Arc::new(Solver::new(&input.spec, options.solving.clone())), input.clone(), notes.clone())
    }

    /// Its position in the input, from 1.
    pub fn number(&self) -> usize {
        self.input().number
    }

    /// What its pack calls it.
    pub fn title(&self) -> Option<&str> {
        self.input().title.as_deref()
    }

    /// Remarks on how it was read, where its text could be taken in two ways.
    pub fn notes(&self) -> &[Message] {
        &self.0.borrow_owner().notes
    }

    /// What `engine run` would warn of, in the spec and in the searches of this case so far, such as a false hint or a
    /// checkpoint that could not be written.
    pub fn warnings(&self) -> Vec<Message> {
        locked(&self.0.borrow_owner().warnings).clone()
    }

    pub(super) fn keep_warnings(&self, stats: &Stats) {
        let mut known = locked(&self.0.borrow_owner().warnings);
        for warning in stats.warnings() {
            let message = Message::of(&self.solver().explained(warning.clone(), self.input()));
            if !known.contains(&message) {
                known.push(message);
            }
        }
    }

    /// The number of reachable states at each depth, as `engine explore` counts them.
    pub fn explore(&self) -> Result<Vec<u64>, Error> {
        let census = with_deep_stack(|| self.solver().explore(self.input(), &self.budget())).map_err(Error::of)?;
        self.keep_warnings(&census.stats);
        census.by_depth.map_err(Error::of)
    }

    pub(super) fn solver(&self) -> &Solver {
        &self.0.borrow_owner().solver
    }

    pub(super) fn input(&self) -> &input::Case {
        &self.0.borrow_owner().input
    }

    pub(super) fn target(&self) -> &OnceLock<Option<i64>> {
        &self.0.borrow_owner().target
    }

    pub(super) fn budget(&self) -> Budget {
        self.solver().budget(self.input())
    }

    pub(super) fn walk<T>(&self, work: impl FnOnce(&mut Walker, &Budget) -> Evaluated<T>) -> Result<T, Error> {
        let budget = &self.budget();
        let done = with_deep_stack(|| {
            self.0.with_dependent(|Parts { solver, input, .. }, kept| {
                let problem = match kept.get() {
                    Some(problem) => problem,
                    None => solver.problem(input, budget).map(|made| kept.get_or_init(|| made))?,
                };
                work(&mut Walker::new(problem, budget), budget)
            })
        });
        done.map_err(|halt| Error::of(halt.map_fault(|fault| self.solver().explained(fault, self.input()))))
    }
}

impl fmt::Debug for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Case").field("number", &self.number()).finish_non_exhaustive()
    }
}
