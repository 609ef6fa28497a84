//! The native back end: routines of IR, compiled with Cranelift. A state that the code gives up on goes to the interpreter.

mod cache;
mod code;
mod codegen;
mod tiered;

pub use cache::CodeCache;
pub use tiered::Tiered;

use super::{Interpreter, Runner};
use crate::limits::{Budget, Halt};
use crate::model::{Problem, Task};
use crate::search::Successors;
use cache::affords;
use code::{Code, Data};
use codegen::status;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};

/// So many states take the interpreter a noticeable time.
const MANY_BAILS: u64 = 50_000;

/// One task of one case, ready to run.
pub struct Compiled {
    code: Arc<Code>,
    data: Data,
    /// The states that went to the interpreter.
    bailed: AtomicU64,
    /// Why the latest did.
    status: AtomicI64,
}

impl Compiled {
    fn new(code: Arc<Code>, data: Data) -> Compiled {
        Compiled { code, data, bailed: AtomicU64::new(0), status: AtomicI64::new(0) }
    }

    /// Whether the state that the code stopped at must be interpreted: it bailed, or alone used up a call's rounds.
    fn gives_up(&self, status: i64, made_progress: bool, interpreter: &Interpreter) -> Result<bool, Halt> {
        interpreter.budget.poll()?;
        let gives_up = status >= status::BAILED || status == status::OUT_OF_FUEL && !made_progress;
        if gives_up {
            self.status.store(status, Relaxed);
            if self.bailed.fetch_add(1, Relaxed) == MANY_BAILS {
                interpreter.budget.note_slowness(|| {
                    format!("the interpreter is running many states: {}", self.excuse(interpreter.problem))
                });
            }
        }
        Ok(gives_up)
    }

    /// Why the latest state went to the interpreter.
    fn excuse(&self, problem: &Problem) -> String {
        match self.code.bails.get((self.status.load(Relaxed) - status::BAILED) as usize) {
            Some(&place) => {
                format!("on line {}, a value is outside what native code holds", problem.spec.sources.line_of(place))
            }
            None => "a loop has too many rounds".to_owned(),
        }
    }

    #[inline]
    pub fn successors(
        &self,
        task: Task,
        interpreter: &Interpreter,
        states: &[u64],
        out: &mut Successors,
    ) -> Result<(), Halt> {
        out.clear();
        loop {
            let (words, first) = (interpreter.problem.layout.words, out.ends.len());
            let status = self.code.expand(&self.data, states, None, out);
            if status == status::DONE {
                return Ok(());
            } else if self.gives_up(status, out.ends.len() > first, interpreter)? {
                let mut own = Successors::default();
                interpreter.successors(task, &states[out.ends.len() * words..][..words], &mut own)?;
                out.states.extend(own.states);
                out.costs.extend(own.costs);
                out.ends.push((out.states.len() / words) as u32);
            } else if status == status::FULL {
                let larger = (2 * out.states.capacity()).max(16 * words).max(1 << 10);
                interpreter.budget.room_for(8 * larger)?;
                out.states.reserve(larger - out.states.len());
            }
        }
    }

    /// See `Space::expand_unseen`. It stops at a state that needs the interpreter, or more room than `out` has.
    #[inline]
    pub fn unseen(
        &self,
        budget: &Budget,
        states: &[u64],
        seen: &mut [u64],
        out: &mut Successors,
    ) -> Result<usize, Halt> {
        let Some(code) = self.code.unseen_only(|routine| affords(routine, budget)) else { return Ok(0) };
        if code.expand(&self.data, states, Some(seen), out) != status::DONE {
            budget.poll()?;
        }
        Ok(out.ends.len())
    }

    #[inline]
    pub fn numbers(
        &self,
        task: Task,
        interpreter: &Interpreter,
        states: &[u64],
        out: &mut Vec<i64>,
    ) -> Result<(), Halt> {
        let (words, mut first) = (interpreter.problem.layout.words, 0);
        out.resize(if words == 1 { states.len() } else { states.len() / words }, 0);
        loop {
            let (status, next) = self.code.measure(&self.data, states, first, out);
            if status == status::DONE {
                return Ok(());
            }
            let gives_up = self.gives_up(status, next > first, interpreter)?;
            if gives_up {
                let mut own = Vec::new();
                interpreter.numbers(task, &states[next * words..][..words], &mut own)?;
                out[next] = own[0];
            }
            first = next + usize::from(gives_up);
        }
    }
}
