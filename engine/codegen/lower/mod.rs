//! Checked rules to IR, by partial evaluation on one case.
//!
//! What the case fixes is worked out now, by the interpreter's own evaluator. So is whatever depends on one small
//! index, which becomes a table. The rest is lowered by its structure. Conditions are predicated and not branched on.

mod binder;
mod closure;
mod commit;
mod emitter;
mod expr;
mod fold;
pub mod inputs;
mod loops;
mod statement;
pub mod sweep;
mod values;

use super::ir::{Routine, Specialization, Stmt, V};
use crate::lang::{Expr, Slot, Span};
use crate::limits::Budget;
use crate::model::{Problem, Task};
use crate::search::DEAD;
use crate::search::sweep::Pass;
use emitter::{Emits, Emitter};
use inputs::Input;
use std::rc::Rc;
use values::{Code, Merges, Sym, Values};

enum Stop {
    /// No run gets past this point: it has bailed, or failed a `require`.
    Unreachable,
    /// With the innermost expression that it was found in.
    Unsupported(&'static str, Option<Span>),
}

type Lowered<T = Sym> = Result<T, Stop>;

fn unsupported<T>(why: &'static str) -> Lowered<T> {
    Err(Stop::Unsupported(why, None))
}

fn reachable<T>(result: Lowered<T>) -> Lowered<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Stop::Unreachable) => Ok(None),
        Err(unsupported) => Err(unsupported),
    }
}

/// Walks the typed tree. `Values` does the operations, and its `Emitter` writes the code.
struct Lowerer<'a> {
    problem: &'a Problem<'a>,
    values: Values<'a>,
    /// By slot. After the spec's own come a flag for each kind of jump, and then the results of folds.
    slots: Vec<Sym>,
    /// The words of the state, and each variable as it was read from them, with its fields.
    words: Vec<V>,
    loaded: Vec<(Sym, Rc<[Code]>)>,
    /// Present if the state is read from a sweep's key instead.
    swept: Option<sweep::Swept<'a>>,

    strategy: Strategy,
    /// The constants that the code is given when it runs. It gets each expression that reads them and no state.
    varying: &'a [usize],
    inputs: Vec<Input>,
    /// What each input has come to, by the expression's address.
    given: Vec<(*const Expr, Sym)>,
    /// How many times over the code being lowered is unrolled.
    copies: usize,
    /// How many rounds the loops around it may make, and the most for any code so far.
    rounds: usize,
    most_rounds: usize,
    /// Whether the code will be thrown away, and only what it changes is wanted. No block changes anything.
    is_sketch: bool,
}

impl<'a> Emits<'a> for Lowerer<'a> {
    fn code(&mut self) -> &mut Emitter<'a> {
        &mut self.values.code
    }
}

impl<'a> Merges<'a> for Lowerer<'a> {
    fn values(&mut self) -> &mut Values<'a> {
        &mut self.values
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Strategy {
    /// The most copies of one piece of code, over all the loops around it.
    pub most_copies: usize,
    /// See `Values::most_tabulated`.
    pub most_tabulated: usize,
    pub most_nodes: usize,
    /// A set that varies is unrolled only up to so many members, since the absent ones cost as much.
    pub most_guarded: usize,
    pub joins_tests: bool,
}

const FIRST: Strategy = Strategy {
    most_copies: 400,
    most_tabulated: 1 << 12,
    most_nodes: 20_000,
    most_guarded: binder::MAX_GUARDED,
    joins_tests: false,
};

/// Each is tried until one serves: unrolled, then with loops, and then with tables of any size.
pub const STRATEGIES: [Strategy; 4] = [
    FIRST,
    Strategy { most_copies: 4, most_nodes: 60_000, ..FIRST },
    Strategy { most_tabulated: usize::MAX, most_nodes: 60_000, ..FIRST },
    Strategy { most_copies: 1, most_tabulated: usize::MAX, most_nodes: 200_000, ..FIRST },
];

/// With every item known, a loop over the input may fold into a few tests of the state.
const UNROLLED: Strategy =
    Strategy { most_copies: 1 << 14, most_nodes: 100_000, most_guarded: 64, joins_tests: true, ..FIRST };
/// It is tried for a sweep that may take so many steps, and kept if it seems so many times as quick.
const LEAST_UNROLLED_STEPS: u128 = 1 << 28;
const UNROLLING_GAIN: u128 = 8;

pub struct Lowering {
    pub routine: Routine,
    pub tables: Vec<u8>,
    pub inputs: Vec<Input>,
    most_rounds: usize,
}

impl Lowering {
    /// About the most that a state takes.
    fn steps(&self) -> u128 {
        self.routine.size() as u128 * self.most_rounds as u128
    }
}

#[derive(Clone, Copy)]
enum Job<'j> {
    Task(Task),
    Sweep(Pass<'j>),
}

/// `Err` says why the task is left to the interpreter.
pub fn lower(
    problem: &Problem,
    task: Task,
    specialization: Specialization,
    varying: &[usize],
    budget: &Budget,
) -> Result<Lowering, String> {
    lower_job(problem, Job::Task(task), specialization, varying, budget)
}

pub fn lower_sweep(problem: &Problem, pass: Pass, budget: &Budget) -> Result<Lowering, String> {
    let (job, specialization) = (Job::Sweep(pass), Specialization::ToCase);
    let looped = lower_job(problem, job, specialization, &[], budget)?;
    let is_long = looped.most_rounds > 1 && looped.steps() << pass.order.bits.min(32) >= LEAST_UNROLLED_STEPS;
    let unrolled = is_long.then(|| lower_by(UNROLLED, problem, job, specialization, &[], budget).ok()).flatten();
    Ok(unrolled.filter(|unrolled| unrolled.steps() * UNROLLING_GAIN < looped.steps()).unwrap_or(looped))
}

fn lower_job(
    problem: &Problem,
    job: Job,
    specialization: Specialization,
    varying: &[usize],
    budget: &Budget,
) -> Result<Lowering, String> {
    let mut failure = String::new();
    #[cfg(not(test))]
    let strategies = STRATEGIES;
    #[cfg(test)]
    let strategies = super::tests::FIRST_STRATEGY.get().into_iter().chain(STRATEGIES);
    for strategy in strategies {
        match lower_by(strategy, problem, job, specialization, varying, budget) {
            Err(why) if budget.poll().is_ok() => failure = why,
            result => return result,
        }
    }
    Err(failure)
}

fn lower_by(
    strategy: Strategy,
    problem: &Problem,
    job: Job,
    specialization: Specialization,
    varying: &[usize],
    budget: &Budget,
) -> Result<Lowering, String> {
    let mut code = Emitter::new(specialization, strategy.most_nodes, budget);
    code.joins_tests = strategy.joins_tests;
    let mut lowerer = Lowerer {
        problem,
        values: Values::new(code, problem.machine(budget), strategy.most_tabulated),
        slots: [vec![Sym::NONE; problem.spec.slots], vec![Sym::FALSE; 3]].concat(),
        words: Vec::new(),
        loaded: Vec::new(),
        swept: None,
        strategy,
        varying,
        inputs: Vec::new(),
        given: Vec::new(),
        copies: 1,
        rounds: 1,
        most_rounds: 1,
        is_sketch: false,
    };
    let (lowered, words) = match job {
        Job::Task(task) => (lowerer.task(task, problem.gives_costs(task)), problem.layout.words),
        Job::Sweep(pass) => (lowerer.sweep(pass), 1),
    };
    match lowered {
        Ok(()) | Err(Stop::Unreachable) => {
            let (routine, tables) = lowerer.values.code.finish(words);
            Ok(Lowering { routine, tables, inputs: lowerer.inputs, most_rounds: lowerer.most_rounds })
        }
        Err(Stop::Unsupported(why, span)) => {
            let span = span.unwrap_or(lowerer.values.code.place);
            Err(format!("on line {}, {why}", problem.spec.sources.line_of(span)))
        }
    }
}

impl Lowerer<'_> {
    fn task(&mut self, task: Task, with_costs: bool) -> Lowered<()> {
        let spec = self.problem.spec;
        self.load()?;
        let number = match task {
            Task::Moves => return spec.moves.values().try_for_each(|rule| self.rule(rule, true, with_costs)),
            Task::Images => return spec.hints.symmetries.iter().try_for_each(|rule| self.rule(rule, false, false)),
            Task::Goal => spec.goal.as_ref().map_or(Ok(V::ZERO), |goal| self.test(goal))?,
            Task::Objective => {
                spec.objective.as_ref().map_or(Ok(V::ZERO), |objective| self.number(&objective.value))?
            }
            Task::Best => spec.hints.best.as_ref().map_or(Ok(V::ZERO), |best| self.number(best))?,
            Task::Dead => {
                let is_dead = spec.hints.dead.iter().try_fold(V::ZERO, |dead, test| {
                    let alive = self.values.code.not(dead);
                    let also = self.under(alive, |this| this.test(test))?.unwrap_or(V::ZERO);
                    Ok(self.values.code.select(dead, V::ONE, also))
                })?;
                self.values.code.mul(is_dead, DEAD)
            }
            Task::Bound => spec.hints.bounds.iter().try_fold(V::ZERO, |most, bound| {
                let bound = self.expr(bound)?;
                let bound = match self.values.optional(&bound)? {
                    (is_some, Some(value)) => {
                        self.values.int(&value).map(|value| self.values.code.select(is_some, value, DEAD))?
                    }
                    (_, None) => self.values.code.int(DEAD),
                };
                Ok(self.values.code.max(most, bound))
            })?,
        };
        self.values.code.emit(Stmt::Yield(number));
        Ok(())
    }

    /// Lowers a block of its own, which a failed `require` leaves.
    fn block(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<()>) -> Lowered<()> {
        if self.is_sketch {
            return Ok(());
        }
        let (outer, slots) = (self.values.code.enter(), self.slots.clone());
        let result = reachable(lower(self));
        let mut inner = self.values.code.leave(outer);
        self.slots = slots;
        while inner.pop_if(|last| matches!(last, Stmt::Require(_) | Stmt::Expect(_))).is_some() {}
        if !inner.is_empty() {
            self.values.code.emit(Stmt::Block(inner));
        }
        result.map(drop)
    }

    fn push_slot(&mut self, value: Sym) -> Slot {
        self.slots.push(value);
        self.slots.len() - 1
    }
}
