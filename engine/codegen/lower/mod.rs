//! Checked rules to IR, by partial evaluation on one case.
//!
//! What the case fixes is worked out now, by the interpreter's own evaluator. So is whatever depends on one small
//! index, which becomes a table. The rest is lowered by its structure. Conditions are predicated and not branched on.

mod arrays;
mod binder;
mod carry;
mod closure;
mod codec;
mod collections;
mod commit;
mod erosion;
mod expr;
mod facts;
mod fold;
mod groups;
mod lists;
mod matching;
mod merge;
mod numbers;
mod operation;
mod order;
mod picks;
mod points;
mod regions;
mod sets;
mod statement;
mod symbolic;
mod words;

use super::ir::{Builder, Routine, Stmt, V};
use crate::lang::check::code::Slot;
use crate::lang::eval::Machine;
use crate::lang::source::Span;
use crate::lang::value::{Board, Value};
use crate::limits::{Budget, Halt};
use crate::model::{DEAD, Measure, Problem, Task};
use std::rc::Rc;
use symbolic::Sym;

/// Past this, compiling would cost more than it could be trusted to repay.
const MAX_NODES: usize = 60_000;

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

struct Lowerer<'a> {
    problem: &'a Problem<'a>,
    machine: Machine<'a>,
    board: Option<&'a Board>,
    ir: Builder,
    /// By slot. Folds keep their results in further slots at the end.
    slots: Vec<Sym>,
    /// The words of the state, and each variable as it was read from them, with its fields.
    words: Vec<V>,
    loaded: Vec<(Sym, Rc<[codec::Code]>)>,
    /// The statements of the innermost block or loop so far.
    body: Vec<Stmt>,
    /// Whether the code being lowered takes effect.
    guard: V,
    /// Tests that are known to hold here.
    facts: Vec<V>,
    /// How many times over the code being lowered is unrolled.
    copies: usize,
    /// Whether the code will be thrown away, and only what it changes is wanted. No block changes anything.
    is_sketch: bool,
    memo: picks::Memo,
}

/// The routine and its data, or why the task is left to the interpreter.
pub fn lower(problem: &Problem, task: Task, with_costs: bool, budget: &Budget) -> Result<(Routine, Vec<u8>), String> {
    let mut lowerer = Lowerer {
        problem,
        machine: problem.machine(budget),
        board: problem.case.constants.board.as_ref(),
        ir: Builder::new(problem.case.number > 1),
        slots: vec![Sym::Known(Value::None); problem.spec.slots],
        words: Vec::new(),
        loaded: Vec::new(),
        body: Vec::new(),
        guard: V::ONE,
        facts: Vec::new(),
        copies: 1,
        is_sketch: false,
        memo: Default::default(),
    };
    match lowerer.task(task, with_costs) {
        Ok(()) | Err(Stop::Unreachable) => Ok(lowerer.ir.finish(lowerer.body, problem.layout.words)),
        Err(Stop::Unsupported(why, None)) => Err(why.to_owned()),
        Err(Stop::Unsupported(why, Some(span))) => Err(format!("on line {}, {why}", problem.spec.source.line_of(span))),
    }
}

impl Lowerer<'_> {
    fn task(&mut self, task: Task, with_costs: bool) -> Lowered<()> {
        let spec = self.problem.spec;
        self.load()?;
        let number = match task {
            Task::Moves => return spec.moves.values().try_for_each(|rule| self.rule(rule, true, with_costs)),
            Task::Images => return spec.hints.symmetries.iter().try_for_each(|rule| self.rule(rule, false, false)),
            Task::Measure(Measure::Goal) => spec.goal.as_ref().map_or(Ok(V::ZERO), |goal| self.test(goal))?,
            Task::Measure(Measure::Objective) => {
                spec.objective.as_ref().map_or(Ok(V::ZERO), |objective| self.number(&objective.value))?
            }
            Task::Measure(Measure::Dead) => spec.hints.dead.iter().try_fold(V::ZERO, |dead, test| {
                let alive = self.ir.not(dead);
                let also = self.under(alive, |this| this.test(test))?.unwrap_or(V::ZERO);
                Ok(self.ir.select(dead, V::ONE, also))
            })?,
            Task::Measure(Measure::Bound) => spec.hints.bounds.iter().try_fold(V::ZERO, |most, bound| {
                let bound = self.expr(bound)?;
                let bound = match self.optional(&bound)? {
                    (is_some, Some(value)) => self.int(&value).map(|value| self.ir.select(is_some, value, DEAD))?,
                    (_, None) => self.ir.int(DEAD),
                };
                Ok(self.ir.max(most, bound))
            })?,
        };
        self.body.push(Stmt::Yield(number));
        Ok(())
    }

    fn check_size(&mut self) -> Lowered<()> {
        if self.ir.len() > MAX_NODES || self.body.len() > MAX_NODES {
            return unsupported("the code would be too large");
        }
        self.machine.step().or_else(|halt| self.halted(halt))
    }

    /// What it means that the evaluator gave no value: an error for the interpreter to report, if a run gets here.
    fn halted<T>(&mut self, halt: Halt) -> Lowered<T> {
        match halt {
            Halt::Fault(_) => self.fail(),
            Halt::Limit(_) => unsupported("compiling took too much time or memory"),
        }
    }

    fn push_slot(&mut self, value: Sym) -> Slot {
        self.slots.push(value);
        self.slots.len() - 1
    }
}
