//! Tiered execution: each task is compiled when it is first run, or interpreted until compiling would pay.

use super::cache::Account;
use super::code::host;
use super::{CodeCache, Compiled};
use crate::codegen::shifts::Derivation;
use crate::codegen::{Interpreter, Report, Runner};
use crate::lang::{Diagnostic, counted};
use crate::limits::{Budget, Halt, Limits, locked};
use crate::model::{Problem, Task};
use crate::search::Successors;
use crate::search::plane::{Plane, Shifts};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

/// The states and successors that the interpreter handles in about the time that compiling takes.
const PATIENCE: u64 = 1500;
/// Rules that are slow to interpret are compiled after this long, however few states they have met.
const LONGEST_WAIT: Duration = Duration::from_millis(100);
/// Compiling that last took less, as when it found its code in the cache, is not waited for.
const SMALL_PRICE: Duration = Duration::from_micros(500);

/// Past this, compiling would cost more than it could be trusted to repay.
const MAX_TIME: Duration = Duration::from_secs(3);

/// By task.
const NAMES: [&str; Task::ALL.len()] = [
    "the moves",
    "the symmetries",
    "the goal",
    "the test for dead states",
    "the bound",
    "the objective",
    "the best value",
];

pub struct Tiered<'p> {
    interpreter: Interpreter<'p>,
    cache: &'p CodeCache,
    is_eager: bool,
    /// By task.
    compiled: [OnceLock<Result<Compiled, String>>; Task::ALL.len()],
    /// By task: whether the cache has been asked for an earlier case's code.
    has_asked: [AtomicBool; Task::ALL.len()],
    has_shifts: AtomicBool,
    compile_time: Mutex<Duration>,
}

impl<'p> Tiered<'p> {
    /// With `is_eager`, nothing is interpreted that can be compiled.
    pub fn new(interpreter: Interpreter<'p>, cache: &'p CodeCache, is_eager: bool) -> Result<Tiered<'p>, Diagnostic> {
        if is_eager {
            host().map_err(|why| error!("this machine cannot run native code: {why}"))?;
        }
        Ok(Tiered {
            interpreter,
            cache,
            is_eager,
            compiled: Default::default(),
            has_asked: Default::default(),
            has_shifts: AtomicBool::new(false),
            compile_time: Mutex::default(),
        })
    }

    #[inline]
    fn code(&self, task: Task, states: &[u64]) -> Option<&Compiled> {
        let slot = &self.compiled[task as usize];
        match slot.get() {
            Some(compiled) => compiled.as_ref().ok(),
            None => self.compile(task, slot, states),
        }
    }

    /// Compiles once the interpreter has taken as long, over all cases, as compiling last did. So neither takes much more
    /// time than the other, whether the cases are many and small or the rules are slow to compile.
    #[cold]
    fn compile<'s>(
        &self,
        task: Task,
        slot: &'s OnceLock<Result<Compiled, String>>,
        states: &[u64],
    ) -> Option<&'s Compiled> {
        let cache = Some(self.cache).filter(|_| !states.is_empty())?;
        if !self.has_asked[task as usize].swap(true, Relaxed)
            && let Some(shared) = cache.shared(&self.interpreter, task)
        {
            return slot.get_or_init(|| shared).as_ref().ok();
        }
        let account = || locked(&cache.accounts[task as usize]);
        let Account { interpreted, price } = *account();
        let is_worth_it = cache.handled.load(Relaxed) + (states.len() / self.problem().layout.words) as u64 >= PATIENCE
            || interpreted >= LONGEST_WAIT;
        if !(self.is_eager || is_worth_it && (interpreted >= price || price < SMALL_PRICE)) {
            return None;
        }
        let mut total = locked(&self.compile_time);
        if slot.get().is_none() {
            let allowed = if self.is_eager { MAX_TIME } else { (interpreted * 4).clamp(LONGEST_WAIT, MAX_TIME) };
            let (budget, began) = (self.interpreter.budget, self.interpreter.budget.elapsed());
            let left = budget.limits.timeout.map_or(allowed, |timeout| timeout.saturating_sub(began).min(allowed));
            let own_budget = Budget::new(&Limits { timeout: Some(left), ..budget.limits.clone() });
            let (compiled, price) = (cache.compile(&self.interpreter, task, &own_budget), budget.elapsed() - began);
            (*total, *account()) = (*total + price, Account { interpreted: Duration::ZERO, price });
            // What ran out of time is tried again later, with more.
            if compiled.is_ok() || price < allowed || allowed == MAX_TIME {
                slot.get_or_init(|| compiled);
            }
        }
        slot.get()?.as_ref().ok()
    }

    /// `work` gives the number of states that it handled.
    fn interpret(&self, task: Task, work: impl FnOnce() -> Result<usize, Halt>) -> Result<(), Halt> {
        let began = self.interpreter.budget.elapsed();
        let handled = work()?;
        if let Some(Err(why)) = self.compiled[task as usize].get() {
            self.interpreter
                .budget
                .note_slowness(|| format!("the interpreter is running {}: {why}", NAMES[task as usize]));
        } else {
            self.cache.handled.fetch_add(handled as u64, Relaxed);
            locked(&self.cache.accounts[task as usize]).interpreted += self.interpreter.budget.elapsed() - began;
        }
        Ok(())
    }
}

impl Drop for Tiered<'_> {
    fn drop(&mut self) {
        self.cache.latest_states.store(self.interpreter.budget.states(), Relaxed);
    }
}

impl Runner for Tiered<'_> {
    fn problem(&self) -> &Problem<'_> {
        self.interpreter.problem
    }

    fn successors(&self, task: Task, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        if let Some(code) = self.code(task, states) {
            return code.successors(task, &self.interpreter, states, out);
        }
        self.interpret(task, || {
            self.interpreter.successors(task, states, out)?;
            Ok((states.len() + out.states.len()) / self.problem().layout.words)
        })
    }

    fn numbers(&self, task: Task, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        match self.code(task, states) {
            Some(code) => code.numbers(task, &self.interpreter, states, out),
            None => self.interpret(task, || self.interpreter.numbers(task, states, out).map(|()| out.len())),
        }
    }

    fn unseen_successors(&self, states: &[u64], seen: &mut [u64], out: &mut Successors) -> Result<usize, Halt> {
        match self.compiled[Task::Moves as usize].get() {
            Some(Ok(code)) => code.unseen(self.interpreter.budget, states, seen, out),
            _ => Ok(0),
        }
    }

    fn shifts(&self, plane: Plane) -> Option<Box<dyn Shifts>> {
        let (Interpreter { problem, budget }, began) = (self.interpreter, self.interpreter.budget.elapsed());
        let derivation = Derivation::new(problem, plane, budget);
        *locked(&self.compile_time) += budget.elapsed() - began;
        self.has_shifts.store(derivation.is_some(), Relaxed);
        Some(Box::new(derivation?))
    }

    fn report(&self) -> Report {
        let remark = |(name, task): (&str, &OnceLock<Result<Compiled, String>>)| match task.get()? {
            Ok(code) => Some(code.bailed.load(Relaxed)).filter(|&states| states > 0).map(|states| {
                format!("the interpreter ran {name} of {}: {}", counted(states, "state"), code.excuse(self.problem()))
            }),
            Err(why) => Some(format!("the interpreter ran {name}: {why}")),
        };
        let is_native =
            self.compiled[Task::Moves as usize].get().map_or(self.is_eager || self.has_shifts.load(Relaxed), |moves| {
                moves
                    .as_ref()
                    .is_ok_and(|code| code.bailed.load(Relaxed) <= self.interpreter.budget.states().max(2) / 2)
            });
        Report {
            backend: if is_native { "native" } else { "interpreter" },
            compile_time: *locked(&self.compile_time),
            remarks: NAMES.into_iter().zip(&self.compiled).filter_map(remark).collect(),
        }
    }
}
