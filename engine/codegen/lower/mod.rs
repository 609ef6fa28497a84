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
mod loops;
mod statement;
mod values;
mod words;

use super::ir::{Routine, Specialization, Stmt, V};
use crate::lang::{Slot, Span};
use crate::limits::Budget;
use crate::model::{Problem, Task};
use crate::search::DEAD;
use emitter::{Emits, Emitter};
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

    /// How many times over the code being lowered is unrolled.
    copies: usize,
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

/// The routine and its data, or why the task is left to the interpreter.
pub fn lower(
    problem: &Problem,
    task: Task,
    specialization: Specialization,
    budget: &Budget,
) -> Result<(Routine, Vec<u8>), String> {
    let mut lowerer = Lowerer {
        problem,
        values: Values::new(Emitter::new(specialization, budget), problem.machine(budget)),
        slots: [vec![Sym::NONE; problem.spec.slots], vec![Sym::FALSE; 3]].concat(),
        words: Vec::new(),
        loaded: Vec::new(),

        copies: 1,
        is_sketch: false,
    };
    match lowerer.task(task, problem.gives_costs(task)) {
        Ok(()) | Err(Stop::Unreachable) => Ok(lowerer.values.code.finish(problem.layout.words)),
        Err(Stop::Unsupported(why, None)) => Err(why.to_owned()),
        Err(Stop::Unsupported(why, Some(span))) => {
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
