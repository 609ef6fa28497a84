//! A problem to a `Space`: by the interpreter, which is the reference, or as machine code, which is general or specialised.
//!
//! The general tier, `baseline`, compiles `middle`: an IR with loops and a heap, which has the sizes as data. It also runs slow
//! `let`s and outputs. For the last tier, `lower` runs the tree on partly known values, into a total `ir` on words that tracks
//! ranges, and cases with one layout share that code. A built-in with no rule there becomes a table, for up to 4096
//! combinations of operands. A browser has no baseline, and `wasm` in place of Cranelift.
//!
//! Machine code reports no error: such a state goes to the interpreter. Many moves that only test and set constants, as a
//! planning task has, run from a table (`flat.rs`). `shifts` reads moves on a board off the IR.

#[cfg(hosted)]
pub mod baseline;
pub mod cpp;
mod flat;
mod interpreter;
mod ir;
mod lower;
mod middle;
pub mod native;
mod sample;
mod shifts;
#[cfg(test)]
pub mod tests;
#[cfg(not(hosted))]
pub mod wasm;

use indexmap::IndexSet;
pub use interpreter::{Interpreter, number_of};

use crate::limits::Halt;
use crate::model::{Problem, Task};
use crate::search::plane::{Plane, Shifts};
use crate::search::sweep::{Fused, Pass};
use crate::search::{Heuristic, Measure, Shape, Space, Successors, Symmetry};
use sample::Sample;
use std::time::Duration;

/// A way to run the tasks of one problem. Every one gives the same results, in the same order, and the same errors.
pub trait Runner: Sync {
    fn problem(&self) -> &Problem<'_>;

    /// Replaces `out` with the states that the task gives for each of these.
    fn successors(&self, task: Task, states: &[u64], out: &mut Successors) -> Result<(), Halt>;

    /// Replaces `out` with the task's number for each state.
    fn numbers(&self, task: Task, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt>;

    /// See `Space::expand_unseen`.
    fn unseen_successors(&self, _states: &[u64], _seen: &mut [u64], _out: &mut Successors) -> Result<usize, Halt> {
        Ok(0)
    }

    /// See `Space::fused`.
    fn fused(&self, _: Pass, _work: u64) -> Option<Box<dyn Fused>> {
        None
    }

    /// The moves and the goal as shifts of the plane's cells, if they can be compiled.
    fn shifts(&self, _: Plane) -> Option<Box<dyn Shifts>> {
        None
    }

    fn report(&self) -> Report {
        Report { backend: "interpreter", ..Report::default() }
    }
}

#[derive(Default)]
pub struct Report {
    /// What ran the moves.
    pub backend: &'static str,
    pub compile_time: Duration,
    /// What was left to the interpreter and why, and what was fused.
    pub remarks: Vec<String>,
}

/// A problem's rules as the searches see them, with no hint and no cap on moves applied.
pub struct Rules<'p> {
    pub runner: Box<dyn Runner + 'p>,
    pub sample: Sample,
    shape: Shape,
}

impl<'p> Rules<'p> {
    pub fn new(runner: impl Runner + 'p) -> Rules<'p> {
        let Problem { layout, rule_facts, .. } = runner.problem();
        let shape = Shape { words: layout.words, bits: layout.bits, step_cost: rule_facts.step_cost };
        Rules { runner: Box::new(runner), sample: Sample::default(), shape }
    }

    /// Replaces `out` with the states that the hints' symmetries make of each of these.
    pub fn images(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        self.runner.successors(Task::Images, states, out)
    }

    /// The state, and all that its images lead to.
    pub fn orbit(&self, state: &[u64]) -> Result<IndexSet<Vec<u64>>, Halt> {
        let (mut orbit, mut images, mut next) = (IndexSet::from([state.to_vec()]), Successors::default(), 0);
        while let Some(member) = orbit.get_index(next) {
            self.images(member, &mut images)?;
            orbit.extend(images.states.chunks(state.len()).map(<[u64]>::to_vec));
            next += 1;
        }
        Ok(orbit)
    }

    /// `Task::Bound`, `Task::Dead` or `Task::Best`.
    pub fn heuristic(&self, task: Task) -> impl Heuristic {
        Stated(&*self.runner, task)
    }
}

struct Stated<'r>(&'r dyn Runner, Task);

impl Heuristic for Stated<'_> {
    fn bounds(&self, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        self.0.numbers(self.1, states, out)
    }
}

impl Space for Rules<'_> {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn expand(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        self.sample.offer(states, self.shape.words);
        self.runner.successors(Task::Moves, states, out)
    }

    fn expand_unseen(&self, states: &[u64], seen: &mut [u64], out: &mut Successors) -> Result<usize, Halt> {
        out.clear();
        self.sample.offer(states, self.shape.words);
        self.runner.unseen_successors(states, seen, out)
    }

    fn fused(&self, pass: Pass, work: u64) -> Option<Box<dyn Fused>> {
        self.runner.fused(pass, work)
    }

    fn measure(&self, what: Measure, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        self.runner.numbers(if what == Measure::Goal { Task::Goal } else { Task::Objective }, states, out)
    }
}

/// Any image will do to stand for the state. The least is the same for all of them if the hints' symmetries form a group.
impl Symmetry for Rules<'_> {
    fn canonicalize(&self, states: &mut [u64]) -> Result<(), Halt> {
        let (words, mut images) = (self.words(), Successors::default());
        self.images(states, &mut images)?;
        for (at, state) in states.chunks_exact_mut(words).enumerate().filter(|_| !images.states.is_empty()) {
            if let Some(least) = images.of(at).map(|at| images.state(at, words)).min().filter(|&least| *least < *state)
            {
                state.copy_from_slice(least);
            }
        }
        Ok(())
    }
}
