//! The specialised tier: routines of the word IR, compiled with Cranelift, or in a browser to WebAssembly. A state
//! that the code gives up on goes to a lower tier.

mod cache;
mod code;
#[cfg(hosted)]
mod codegen;
pub(super) mod convention;
#[cfg(hosted)]
mod jit;
mod tiered;

pub use cache::CodeCache;
#[cfg(hosted)]
pub use jit::isa_for;
pub use tiered::Tiered;

use super::Runner;
use super::lower::sweep;
#[cfg(not(hosted))]
use super::wasm::Function;
use crate::limits::{Budget, Halt};
use crate::model::{Problem, Task};
use crate::search::Successors;
use crate::search::sweep::{Call, Fused, Stopped};
use cache::affords;
use code::{Code, Data};
use convention::status;
#[cfg(hosted)]
use jit::Function;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};

/// One task of one case, ready to run.
pub struct Compiled {
    code: Arc<Code>,
    data: Data,
    /// The states that it gave up on.
    bailed: AtomicU64,
    /// Why the latest did.
    status: AtomicI64,
}

impl Compiled {
    fn new(code: Arc<Code>, data: Data) -> Compiled {
        Compiled { code, data, bailed: AtomicU64::new(0), status: AtomicI64::new(0) }
    }

    /// Whether the state that the code stopped at must go to another tier: it bailed, or alone used up a call's rounds.
    fn gives_up(&self, status: i64, made_progress: bool, budget: &Budget) -> Result<bool, Halt> {
        budget.poll()?;
        let gives_up = status >= status::BAILED || status == status::OUT_OF_FUEL && !made_progress;
        if gives_up {
            self.status.store(status, Relaxed);
            self.bailed.fetch_add(1, Relaxed);
        }
        Ok(gives_up)
    }

    /// Why it gave up on the latest state.
    fn excuse(&self, problem: &Problem) -> String {
        match self.code.bails.get((self.status.load(Relaxed) - status::BAILED) as usize) {
            Some(&place) => {
                format!(
                    "on line {}, a value is outside what specialised code holds",
                    problem.spec.sources.line_of(place)
                )
            }
            None => "a loop has too many rounds".to_owned(),
        }
    }

    #[inline]
    pub fn successors(
        &self,
        task: Task,
        (fallback, budget): (&dyn Runner, &Budget),
        states: &[u64],
        out: &mut Successors,
    ) -> Result<(), Halt> {
        out.clear();
        loop {
            let (words, first) = (fallback.problem().layout.words, out.ends.len());
            let status = self.code.expand(&self.data, states, None, out);
            if status == status::DONE {
                return Ok(());
            } else if self.gives_up(status, out.ends.len() > first, budget)? {
                let mut own = Successors::default();
                fallback.successors(task, &states[out.ends.len() * words..][..words], &mut own)?;
                out.states.extend(own.states);
                out.costs.extend(own.costs);
                out.ends.push((out.states.len() / words) as u32);
            } else if status == status::FULL {
                let larger = (2 * out.states.capacity()).max(16 * words).max(1 << 10);
                budget.room_for(8 * larger)?;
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
        (fallback, budget): (&dyn Runner, &Budget),
        states: &[u64],
        out: &mut Vec<i64>,
    ) -> Result<(), Halt> {
        let (words, mut first) = (fallback.problem().layout.words, 0);
        out.resize(if words == 1 { states.len() } else { states.len() / words }, 0);
        loop {
            let (status, next) = self.code.measure(&self.data, states, first, out);
            if status == status::DONE {
                return Ok(());
            }
            let gives_up = self.gives_up(status, next > first, budget)?;
            if gives_up {
                let mut own = Vec::new();
                fallback.numbers(task, &states[next * words..][..words], &mut own)?;
                out[next] = own[0];
            }
            first = next + usize::from(gives_up);
        }
    }
}

impl Fused for Compiled {
    fn run(&mut self, call: Call, next: usize) -> Stopped {
        (self.data.inputs[sweep::END], self.data.inputs[sweep::FLOOR]) = (call.end, call.floor as u64);
        self.code.sweep(&self.data, call, next)
    }
}
