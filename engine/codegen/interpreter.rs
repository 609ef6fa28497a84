//! The reference back end: it unpacks each state, runs the checked rules on values, and packs what they leave.

use super::Runner;
use crate::lang::{Attempt, COST, Evaluated, Machine, Move, Spec};
use crate::limits::Budget;
use crate::model::{Problem, Task};
use crate::search::{DEAD, Successors};
use std::sync::atomic::Ordering::Relaxed;

#[derive(Clone, Copy)]
pub struct Interpreter<'p> {
    pub problem: &'p Problem<'p>,
    pub budget: &'p Budget,
}

impl<'p> Interpreter<'p> {
    /// Runs `visit` with each state unpacked in turn.
    fn unpacked(
        &self,
        states: &[u64],
        mut visit: impl FnMut(&mut Machine<'p>, &[u64]) -> Evaluated<()>,
    ) -> Evaluated<()> {
        let (mut machine, mut codes) = (self.problem.machine(self.budget), Vec::new());
        let result = states.chunks(self.problem.layout.words).try_for_each(|state| {
            machine.step()?;
            self.problem.layout.unpack(state, &mut machine.slots, machine.context.board, &mut codes);
            visit(&mut machine, state)
        });
        self.budget.interpreted_steps.fetch_add(machine.steps, Relaxed);
        result
    }

    /// Packs the variables that the rule may have changed.
    fn pack(&self, rule: &Move, machine: &Machine, state: &mut [u64], codes: &mut Vec<u64>) -> Evaluated<()> {
        let variables = self.problem.layout.variables.iter().enumerate();
        let mut written = variables.filter(|(_, stored)| rule.writes.contains(&stored.slot));
        written.try_for_each(|(at, _)| self.problem.store(at, &machine.slots, state, codes, None))
    }
}

/// The number that a task gives the state in the slots.
pub fn number_of(spec: &Spec, task: Task, machine: &mut Machine) -> Evaluated<i64> {
    let hints = &spec.hints;
    match task {
        Task::Goal => spec.goal.as_ref().map_or(Ok(false), |goal| machine.test(goal)).map(i64::from),
        Task::Dead => {
            hints.dead.iter().try_fold(0, |dead, test| Ok(if dead == DEAD || machine.test(test)? { DEAD } else { 0 }))
        }
        Task::Bound => hints
            .bounds
            .iter()
            .try_fold(0, |most: i64, bound| Ok(most.max(machine.eval(bound)?.as_int().unwrap_or(DEAD)))),
        Task::Best => hints.best.as_ref().map_or(Ok(0), |best| machine.int(best)),
        _ => spec.objective.as_ref().map_or(Ok(0), |objective| machine.int(&objective.value)),
    }
}

impl Runner for Interpreter<'_> {
    fn problem(&self) -> &Problem<'_> {
        self.problem
    }

    fn successors(&self, task: Task, states: &[u64], out: &mut Successors) -> Evaluated<()> {
        let (problem, spec, mut codes) = (self.problem, self.problem.spec, Vec::new());
        let rules: Vec<(&str, &Move)> = match task {
            Task::Images => spec.hints.symmetries.iter().map(|rule| ("symmetry", rule)).collect(),
            _ => spec.moves.iter().map(|(name, rule)| (name.as_str(), rule)).collect(),
        };
        out.clear();
        self.unpacked(states, |machine, state| {
            for &(name, rule) in &rules {
                let mut commit = |machine: &mut Machine, attempt: Attempt| {
                    let (Attempt::Made, first) = (attempt, out.states.len()) else { return Ok(()) };
                    out.states.extend_from_slice(state);
                    out.costs
                        .extend(problem.gives_costs(task).then(|| machine.slots[COST].as_int().unwrap_or(0) as u64));
                    self.pack(rule, machine, &mut out.states[first..], &mut codes)
                };
                let ran = match task {
                    Task::Images => machine.transform(rule, &mut commit),
                    _ => machine.attempt(spec, rule, &mut commit),
                };
                ran.map_err(|halt| problem.in_context(halt, &Problem::in_move(name, rule, machine), state))?;
            }
            out.ends.push((out.states.len() / state.len()) as u32);
            Ok(())
        })
    }

    fn numbers(&self, task: Task, states: &[u64], out: &mut Vec<i64>) -> Evaluated<()> {
        let doing = match task {
            Task::Goal => "in the goal",
            Task::Objective => "in the value to be made best",
            _ => "in a hint",
        };
        out.clear();
        self.unpacked(states, |machine, state| {
            let number = number_of(self.problem.spec, task, machine);
            out.push(number.map_err(|halt| self.problem.in_context(halt, doing, state))?);
            Ok(())
        })
    }
}
