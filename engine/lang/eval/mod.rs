//! Runs checked code on values. This is the meaning of the language: reading input, replaying a path and the
//! reference back end all use it, and native code falls back on it.

mod arithmetic;
mod bulk;
mod collections;
mod combinations;
pub mod counts;
mod cycle;
pub mod decimals;
mod drawing;
mod expr;
mod geometry;
mod items;
mod matching;
mod moves;
mod operation;
mod plain;
mod regions;
mod statement;
mod tokens;

pub use arithmetic::gcd;
pub use drawing::{Button, Mark, Painted};
pub use items::{cells_of, items};
pub use moves::Attempt;
pub use operation::Context;

use crate::lang::{Board, Diagnostic, Expr, Slot, Spec, Value};
use crate::limits::{Budget, Halt, Limit};
use std::sync::OnceLock;

/// The most rounds of one `while` or `repeat`.
pub const MAX_ROUNDS: u64 = 10_000_000;

pub type Evaluated<T = Value> = Result<T, Halt>;

/// Gives what `Machine::eval` would, by other means.
pub type Evaluator = fn(&Spec, &mut Machine, &Expr) -> Evaluated;

/// What is fixed for one case.
#[derive(Debug)]
pub struct Constants {
    pub board: Option<Board>,
    pub values: Vec<Value>,
    pub uses_indexes: bool,
    /// What works out the `let`s and the output. `None` for the interpreter.
    pub evaluator: Option<Evaluator>,
    cache: Vec<OnceLock<Value>>,
}

impl Constants {
    pub fn new(spec: &Spec) -> Constants {
        let cache = std::iter::repeat_with(OnceLock::new).take(spec.cached).collect();
        Constants {
            board: None,
            values: vec![Value::None; spec.constants.len()],
            uses_indexes: true,
            evaluator: None,
            cache,
        }
    }

    /// The same values, for other rules that read them.
    pub fn for_rules(&self, spec: &Spec) -> Constants {
        let (board, values) = (self.board, self.values.clone());
        Constants { board, values, uses_indexes: self.uses_indexes, evaluator: self.evaluator, ..Constants::new(spec) }
    }

    pub fn has_cached(&self, index: usize) -> bool {
        self.cache[index].get().is_some()
    }
}

pub struct Machine<'a> {
    pub constants: &'a Constants,
    pub context: Context<'a>,
    pub slots: Vec<Value>,
    /// For each list with interchangeable members, where each of them stood in the input.
    pub numbers: Vec<(Slot, Vec<usize>)>,
    /// What `paint` and `print` have made.
    pub marks: Vec<Mark>,
    /// Slots that a move has set aside, to put back before its next choice.
    saved: Vec<Value>,
    /// It is off where the refusals of moves are wanted too.
    pub uses_indexes: bool,
    /// The rounds of loops so far, and those after which it gives up.
    pub steps: u64,
    most_steps: u64,
}

impl<'a> Machine<'a> {
    pub fn new(spec: &Spec, constants: &'a Constants, budget: &'a Budget) -> Machine<'a> {
        Machine {
            constants,
            context: Context { board: constants.board.as_ref(), budget, refuses_none: false },
            slots: vec![Value::None; spec.slots],
            numbers: Vec::new(),
            marks: Vec::new(),
            saved: Vec::new(),
            uses_indexes: constants.uses_indexes,
            steps: 0,
            most_steps: u64::MAX,
        }
    }

    /// Called once a round of every loop, so that limits hold inside a rule.
    pub fn step(&mut self) -> Evaluated<()> {
        self.steps += 1;
        if self.steps.is_multiple_of(64) {
            self.context.budget.poll()?;
            if self.steps > self.most_steps {
                return Err(Limit::Interrupted.into());
            }
        }
        Ok(())
    }

    /// As `eval`, for code that runs once and may be long.
    pub fn eval_once(&mut self, spec: &Spec, expr: &Expr) -> Evaluated {
        match self.constants.evaluator {
            Some(evaluator) => evaluator(spec, self, expr),
            None => self.eval(expr),
        }
    }

    /// `None` if the work takes more than about so many steps. What it has printed is then taken back.
    pub fn within_steps<T>(
        &mut self,
        steps: u64,
        work: impl FnOnce(&mut Self) -> Evaluated<T>,
    ) -> Option<Evaluated<T>> {
        let marks = self.marks.len();
        self.most_steps = self.steps.saturating_add(steps);
        let result = work(self);
        if self.steps > std::mem::replace(&mut self.most_steps, u64::MAX) && result.is_err() {
            self.marks.truncate(marks);
            return None;
        }
        Some(result)
    }
}

#[cold]
fn fault<T>(message: impl Into<String>) -> Evaluated<T> {
    Err(Diagnostic::error(message).into())
}

/// The checker leaves only `none`, and the items of lists that it saw empty, to be caught here.
#[cold]
fn unfit<T>(operands: &[&Value]) -> Evaluated<T> {
    if operands.contains(&&Value::None) {
        let error = error!("a value here is `none`");
        return Err(error.hint("test it with `!= none` first, or give a fallback with `else`").into());
    }
    let values: Vec<String> = operands.iter().map(|value| value.brief()).collect();
    fault(format!("this does not work on {}", values.join(" and ")))
}
