//! A case's rules as a space: interpreted, compiled, or interpreted until compiling would pay.

use super::Interpreter;
use super::native::{Account, CodeCache, Compiled, host};
use crate::lang::source::{Diagnostic, counted};
use crate::limits::{Budget, Halt};
use crate::model::{Problem, Task};
use crate::search::space::{Measure, Space, Successors};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

/// The states and successors that the interpreter handles in about the time that compiling takes.
const PATIENCE: u64 = 1500;
/// Rules that are slow to interpret are compiled after this long, however few states they have met.
const LONGEST_WAIT: Duration = Duration::from_millis(100);
/// Compiling that last took less, as when it found its code in the cache, is not waited for.
const SMALL_PRICE: Duration = Duration::from_micros(500);

/// Past this, compiling would cost more than it could be trusted to repay.
const MAX_TIME: Duration = Duration::from_secs(3);

const TASKS: [(Task, &str); Task::COUNT] = [
    (Task::Moves, "the moves"),
    (Task::Images, "the symmetries"),
    (Task::Measure(Measure::Goal), "the goal"),
    (Task::Measure(Measure::Dead), "the test for dead states"),
    (Task::Measure(Measure::Bound), "the bound"),
    (Task::Measure(Measure::Objective), "the objective"),
];

pub struct Rules<'p> {
    interpreter: Interpreter<'p>,
    /// Absent if nothing is to be compiled.
    cache: Option<&'p CodeCache>,
    is_eager: bool,
    /// In the order of `TASKS`.
    compiled: [OnceLock<Result<Compiled, String>>; Task::COUNT],
    compile_time: Mutex<Duration>,
}

impl<'p> Rules<'p> {
    fn new(problem: &'p Problem<'p>, budget: &'p Budget, cache: Option<&'p CodeCache>, is_eager: bool) -> Rules<'p> {
        let (compiled, compile_time) = Default::default();
        Rules { interpreter: Interpreter::new(problem, budget), cache, is_eager, compiled, compile_time }
    }

    pub fn interpreted(problem: &'p Problem<'p>, budget: &'p Budget) -> Rules<'p> {
        Rules::new(problem, budget, None, false)
    }

    pub fn native(problem: &'p Problem<'p>, budget: &'p Budget, cache: &'p CodeCache) -> Result<Rules<'p>, Diagnostic> {
        host().map_err(|why| Diagnostic::error(format!("this machine cannot run native code: {why}")))?;
        Ok(Rules::new(problem, budget, Some(cache), true))
    }

    pub fn adaptive(problem: &'p Problem<'p>, budget: &'p Budget, cache: &'p CodeCache) -> Rules<'p> {
        Rules::new(problem, budget, Some(cache), false)
    }

    /// The back end that ran the moves.
    pub fn name(&self) -> &'static str {
        if self.compiled[Task::Moves.index()].get().map_or(self.is_eager, Result::is_ok) {
            "native"
        } else {
            "interpreter"
        }
    }

    pub fn compile_time(&self) -> Duration {
        *self.compile_time.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What was left to the interpreter, and why.
    pub fn remarks(&self) -> Vec<String> {
        let remark = |((_, name), task): (&(Task, &str), &OnceLock<Result<Compiled, String>>)| match task.get()? {
            Ok(code) => Some(code.bailed.load(Relaxed))
                .filter(|&states| states > 0)
                .map(|states| format!("the interpreter ran {name} of {}", counted(states, "state"))),
            Err(why) => Some(format!("the interpreter ran {name}: {why}")),
        };
        TASKS.iter().zip(&self.compiled).filter_map(remark).collect()
    }

    #[inline]
    fn code(&self, task: Task, states: &[u64]) -> Option<&Compiled> {
        let slot = &self.compiled[task.index()];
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
        let cache = self.cache.filter(|_| !states.is_empty())?;
        let account = || cache.accounts[task.index()].lock().unwrap_or_else(PoisonError::into_inner);
        let Account { interpreted, price } = *account();
        let is_worth_it = cache.handled.load(Relaxed) + (states.len() / self.words()) as u64 >= PATIENCE
            || interpreted >= LONGEST_WAIT;
        if !(self.is_eager || is_worth_it && (interpreted >= price || price < SMALL_PRICE)) {
            return None;
        }
        let mut total = self.compile_time.lock().unwrap_or_else(PoisonError::into_inner);
        if slot.get().is_none() {
            let allowed = if self.is_eager { MAX_TIME } else { (interpreted * 4).clamp(LONGEST_WAIT, MAX_TIME) };
            let (began, compiled) = (Instant::now(), Compiled::new(&self.interpreter, task, cache, allowed));
            let price = began.elapsed();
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
        let Some(cache) = self.cache.filter(|_| self.compiled[task.index()].get().is_none()) else {
            return work().map(drop);
        };
        let began = Instant::now();
        cache.handled.fetch_add(work()? as u64, Relaxed);
        cache.accounts[task.index()].lock().unwrap_or_else(PoisonError::into_inner).interpreted += began.elapsed();
        Ok(())
    }

    #[inline]
    fn successors(&self, task: Task, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        if let Some(code) = self.code(task, states) {
            return code.successors(task, &self.interpreter, states, out);
        }
        self.interpret(task, || {
            self.interpreter.successors(states, out, task == Task::Images)?;
            Ok((states.len() + out.states.len()) / self.words())
        })
    }
}

impl Space for Rules<'_> {
    fn words(&self) -> usize {
        self.interpreter.words()
    }

    fn bits(&self) -> usize {
        self.interpreter.bits()
    }

    fn step_cost(&self) -> Option<u64> {
        self.interpreter.step_cost()
    }

    fn expand(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        self.successors(Task::Moves, states, out)
    }

    fn expand_unseen(&self, states: &[u64], seen: &mut [u64], out: &mut Successors) -> Result<usize, Halt> {
        out.clear();
        match self.compiled[Task::Moves.index()].get() {
            Some(Ok(code)) => code.unseen(self.interpreter.budget, states, seen, out),
            _ => Ok(0),
        }
    }

    fn images(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        self.successors(Task::Images, states, out)
    }

    fn measure(&self, what: Measure, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        match self.code(Task::Measure(what), states) {
            Some(code) => code.measure(what, &self.interpreter, states, out),
            None => {
                self.interpret(Task::Measure(what), || self.interpreter.measure(what, states, out).map(|()| out.len()))
            }
        }
    }
}
