//! The native back end: routines of IR, compiled with Cranelift. A state that the code gives up on goes to the interpreter.

mod code;
mod codegen;

mod tiered;

pub use tiered::Tiered;

use super::lower::lower;
use super::{Interpreter, Runner};
use crate::codegen::ir::{Routine, Specialization};
use crate::lang::Cases;
use crate::limits::{Budget, Halt, Limits, locked};
use crate::model::{Signature, Task};
use crate::search::Successors;
use code::host;
use code::{Code, Output};
use codegen::status;
use rustc_hash::FxHashMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// The most routines that are kept for later cases.
const CACHED_ROUTINES: usize = 64;
/// What Cranelift takes. It looks at no limits, so it is not begun without that much to spare.
const BYTES_AN_INSTRUCTION: usize = 2560;
const TIME_AN_INSTRUCTION: Duration = Duration::from_micros(8);

#[derive(Default)]
pub struct CodeCache {
    routines: Mutex<FxHashMap<(Routine, Output), Arc<Code>>>,
    /// By task: what it last came to, which saves lowering it for a like case.
    latest: [Mutex<Option<Latest>>; Task::ALL.len()],
    pub(super) accounts: [Mutex<Account>; Task::ALL.len()],
    /// The states that the interpreter has handled, in all cases.
    pub(super) handled: AtomicU64,
}

/// What it last took to compile a task, and the time spent interpreting it since.
#[derive(Clone, Copy, Default)]
pub(super) struct Account {
    pub price: Duration,
    pub interpreted: Duration,
}

type Latest = (Signature, Result<Lowered, String>);
type Lowered = (Arc<Code>, Arc<Vec<u8>>);

fn affords(routine: &Routine, budget: &Budget) -> bool {
    budget.affords(routine.size() * BYTES_AN_INSTRUCTION, TIME_AN_INSTRUCTION * routine.size() as u32)
}

impl CodeCache {
    fn code(&self, routine: Routine, output: Output, budget: &Budget) -> Result<Arc<Code>, String> {
        let (key, cache) = ((routine, output), || locked(&self.routines));
        if let Some(code) = cache().get(&key) {
            return Ok(code.clone());
        }
        if !affords(&key.0, budget) {
            return Err("compiling would take more time or memory than is left".to_owned());
        }
        let code = Arc::new(Code::compile(&key.0, output)?);
        let mut cache = cache();
        if cache.len() >= CACHED_ROUTINES {
            cache.clear();
        }
        cache.insert(key, code.clone());
        Ok(code)
    }
}

/// One task of one case, ready to run.
pub struct Compiled {
    code: Arc<Code>,
    data: Arc<Vec<u8>>,
    /// The states that went to the interpreter.
    pub bailed: AtomicU64,
}

impl Compiled {
    /// `Err` says why the task is left to the interpreter.
    pub fn new(
        interpreter: &Interpreter,
        task: Task,
        cache: &CodeCache,
        allowed: Duration,
    ) -> Result<Compiled, String> {
        let (problem, budget) = (interpreter.problem, interpreter.budget);
        let left =
            budget.limits.timeout.map_or(allowed, |timeout| timeout.saturating_sub(budget.elapsed()).min(allowed));
        let budget = Budget::new(&Limits { timeout: Some(left), ..budget.limits.clone() });
        // Most inputs have one case. A second is a sign of many, which gain more by sharing code than by its being exact.
        let specialization = if problem.case.number == 1 { Specialization::ToCase } else { Specialization::ToForm };
        let afresh = || {
            let (routine, data) = lower(problem, task, specialization, &budget)?;
            let output = if task.gives_states() {
                Output::Successors { with_costs: problem.gives_costs(task) }
            } else {
                Output::Numbers
            };
            Ok((cache.code(routine, output, interpreter.budget)?, Arc::new(data)))
        };
        let ready = |(code, data): Lowered| Compiled { code, data, bailed: AtomicU64::new(0) };
        if problem.spec.cases == Cases::One {
            return afresh().map(ready);
        }

        let (signature, latest) = (Signature::new(problem, task), &cache.latest[task as usize]);
        let latest = || locked(latest);
        if let Some((_, lowered)) = latest().as_ref().filter(|(own, _)| *own == signature) {
            return lowered.clone().map(ready);
        }
        let lowered = afresh();
        // A case that ran out of time or memory says nothing of the next.
        *latest() = (lowered.is_ok() || budget.poll().is_ok()).then(|| (signature, lowered.clone()));
        lowered.map(ready)
    }

    /// Whether the state that the code stopped at must be interpreted: it bailed, or alone used up a call's rounds.
    fn gives_up(&self, status: i64, made_progress: bool, interpreter: &Interpreter) -> Result<bool, Halt> {
        interpreter.budget.poll()?;
        let gives_up = status == status::BAILED || status == status::OUT_OF_FUEL && !made_progress;
        self.bailed.fetch_add(gives_up.into(), Relaxed);
        Ok(gives_up)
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
