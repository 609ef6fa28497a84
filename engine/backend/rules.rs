//! A case's rules as a space: interpreted, compiled, or interpreted until compiling would pay.

use super::Interpreter;
use super::native::{CodeCache, Compiled, host};
use crate::compile::{Program, Task};
use crate::limits::{Budget, Halt};
use crate::source::{Diagnostic, counted};
use crate::space::{Measure, Space, Successors};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// The states and successors that the interpreter handles in about the time that compiling takes: for the first case,
/// and for later ones, which mostly find their machine code in the cache.
const PATIENCE: [u64; 2] = [1500, 150];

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
    patience: u64,
    interpreted: AtomicU64,
    /// In the order of `TASKS`.
    compiled: [OnceLock<Result<Compiled, String>>; Task::COUNT],
    compile_nanoseconds: AtomicU64,
}

impl<'p> Rules<'p> {
    fn new(program: &'p Program<'p>, budget: &'p Budget, cache: Option<&'p CodeCache>, patience: u64) -> Rules<'p> {
        let (interpreted, compiled, compile_nanoseconds) = Default::default();
        Rules {
            interpreter: Interpreter::new(program, budget),
            cache,
            patience,
            interpreted,
            compiled,
            compile_nanoseconds,
        }
    }

    pub fn interpreted(program: &'p Program<'p>, budget: &'p Budget) -> Rules<'p> {
        Rules::new(program, budget, None, 0)
    }

    pub fn native(program: &'p Program<'p>, budget: &'p Budget, cache: &'p CodeCache) -> Result<Rules<'p>, Diagnostic> {
        host().map_err(|why| Diagnostic::error(format!("this machine cannot run native code: {why}")))?;
        Ok(Rules::new(program, budget, Some(cache), 0))
    }

    pub fn adaptive(program: &'p Program<'p>, budget: &'p Budget, cache: &'p CodeCache) -> Rules<'p> {
        Rules::new(program, budget, Some(cache), PATIENCE[usize::from(program.case.number > 1)])
    }

    pub fn name(&self) -> &'static str {
        let is_forced = self.cache.is_some() && self.patience == 0;
        if is_forced || self.compiled.iter().any(|task| matches!(task.get(), Some(Ok(_)))) {
            "native"
        } else {
            "interpreter"
        }
    }

    pub fn compile_time(&self) -> Duration {
        Duration::from_nanos(self.compile_nanoseconds.load(Relaxed))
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

    #[cold]
    fn compile<'s>(
        &self,
        task: Task,
        slot: &'s OnceLock<Result<Compiled, String>>,
        states: &[u64],
    ) -> Option<&'s Compiled> {
        let (cache, count) = (self.cache.filter(|_| !states.is_empty())?, (states.len() / self.words()) as u64);
        if self.interpreted.fetch_add(count, Relaxed) + count < self.patience {
            return None;
        }
        let compile = || {
            let (began, compiled) = (Instant::now(), Compiled::new(&self.interpreter, task, cache));
            self.compile_nanoseconds.fetch_add(began.elapsed().as_nanos() as u64, Relaxed);
            compiled
        };
        slot.get_or_init(compile).as_ref().ok()
    }

    #[inline]
    fn successors(&self, task: Task, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        if let Some(code) = self.code(task, states) {
            return code.successors(task, &self.interpreter, states, out);
        }
        self.interpreter.successors(states, out, task == Task::Images)?;
        self.interpreted.fetch_add((out.states.len() / self.words()) as u64, Relaxed);
        Ok(())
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

    fn images(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        self.successors(Task::Images, states, out)
    }

    fn measure(&self, what: Measure, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        match self.code(Task::Measure(what), states) {
            Some(code) => code.measure(what, &self.interpreter, states, out),
            None => self.interpreter.measure(what, states, out),
        }
    }
}
