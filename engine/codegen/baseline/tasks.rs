//! One task of a search on one case, as a program that takes a state at a time.

use super::code::Code;
use super::host::{Expansion, Host, unpack};
use super::memory::Memory;
use crate::codegen::middle::Program;
use crate::codegen::middle::heap::MOST_ROUNDS;
use crate::codegen::middle::lower::{self, Lowered};
use crate::codegen::{Interpreter, Runner};
use crate::lang::Move;
use crate::lang::eval::MAX_ROUNDS;
use crate::limits::{Halt, locked};
use crate::model::{Stored, Task};
use crate::search::Successors;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

const STATES_A_POLL: usize = 64;
/// The first state with a longer `while` goes to the interpreter, which sees at once if that runs in a circle.
const UNSUSPECTED_ROUNDS: i64 = 1 << 14;

pub struct CompiledTask<'p> {
    interpreter: Interpreter<'p>,
    task: Task,
    lowered: Lowered,
    code: Arc<Code>,
    written: Vec<Vec<&'p Stored>>,
    /// A heap for each thread that has run it.
    heaps: Mutex<Vec<Memory<'p>>>,
    /// The states that went to the interpreter.
    pub failures: AtomicU64,
}

impl<'p> CompiledTask<'p> {
    pub fn new(interpreter: Interpreter<'p>, task: Task) -> Result<CompiledTask<'p>, String> {
        let (problem, mut lowered) = (interpreter.problem, lower::task(interpreter.problem, task));
        let code =
            Code::of(std::mem::replace(&mut lowered.program, Program { functions: Vec::new() }), interpreter.budget)?;
        let written =
            |rule: &Move| problem.layout.variables.iter().filter(|stored| rule.writes.contains(&stored.slot)).collect();
        let written = match task {
            Task::Images => problem.spec.hints.symmetries.iter().map(written).collect(),
            _ => problem.spec.moves.values().map(written).collect(),
        };
        let compiled =
            CompiledTask { interpreter, task, lowered, code, written, heaps: Mutex::default(), failures: 0.into() };
        let heap = compiled.new_heap().or(Err("a value that it reads has no form in machine code"))?;
        locked(&compiled.heaps).push(heap);
        Ok(compiled)
    }

    fn new_heap(&self) -> Result<Memory<'p>, Halt> {
        let Interpreter { problem, budget } = self.interpreter;
        let made = Memory::new(&self.lowered, problem.case.constants.board.map(|board| board.size), budget);
        let mut memory = made.map_err(|limit| limit.unwrap_or(crate::limits::Limit::Memory))?;
        memory.put(MOST_ROUNDS, &[UNSUSPECTED_ROUNDS]);
        Ok(memory)
    }

    /// Gives `take` each state, with the program's result. `None` stands for a failure, and leaves no successor.
    fn run(
        &self,
        states: &[u64],
        out: &mut Successors,
        mut take: impl FnMut(&[u64], Option<i64>, &mut Successors) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let Interpreter { problem, budget } = self.interpreter;
        let idle = locked(&self.heaps).pop();
        let (memory, layout) = (idle.map_or_else(|| self.new_heap(), Ok)?, &problem.layout);
        let gives_costs = problem.gives_costs(self.task);
        let expansion = Expansion { written: &self.written, from: Vec::new(), gives_costs, out: std::mem::take(out) };
        let mut host = Host {
            memory,
            machine: problem.machine(budget),
            requests: &self.lowered.requests,
            reached: None,
            expansion,
        };
        let codes = host.memory.get(self.lowered.port.address) as usize;
        for (number, state) in states.chunks_exact(layout.words).enumerate() {
            unpack(layout, state, &mut host.memory.words[codes..]);
            state.clone_into(&mut host.expansion.from);
            let known = host.expansion.out.states.len();
            let result = self.code.run(&mut host);
            if result.is_none() {
                host.memory.put(MOST_ROUNDS, &[MAX_ROUNDS as i64]);
                host.memory.limit.map_or(Ok(()), Err)?;
                self.failures.fetch_add(1, Relaxed);
                host.expansion.out.states.truncate(known);
                host.expansion.out.costs.truncate(known / layout.words);
            }
            take(state, result, &mut host.expansion.out)?;
            if number % STATES_A_POLL == STATES_A_POLL - 1 {
                budget.poll()?;
            }
        }
        *out = host.expansion.out;
        locked(&self.heaps).push(host.memory);
        Ok(())
    }

    pub fn successors(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        out.clear();
        self.run(states, out, |state, result, out| {
            if result.is_none() {
                let mut own = Successors::default();
                self.interpreter.successors(self.task, state, &mut own)?;
                out.states.extend(own.states);
                out.costs.extend(own.costs);
            }
            out.ends.push((out.states.len() / state.len()) as u32);
            Ok(())
        })
    }

    pub fn numbers(&self, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        out.clear();
        self.run(states, &mut Successors::default(), |state, result, _| {
            let mut own = Vec::new();
            result.map_or_else(|| self.interpreter.numbers(self.task, state, &mut own), |_| Ok(()))?;
            out.extend(result.into_iter().chain(own));
            Ok(())
        })
    }
}
