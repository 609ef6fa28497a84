//! The reference back end: it unpacks each state, runs the checked rules on values, and packs what they leave.

use crate::lang::check::code::{ExprKind, Stmt};
use crate::lang::check::spec::{COST, Move, Spec, Step};
use crate::lang::eval::{Attempt, Evaluated, Machine};
use crate::lang::value::Value;
use crate::limits::{Budget, Halt};
use crate::model::Problem;
use crate::search::space::{DEAD, Measure, Space, Successors};

pub struct Interpreter<'p> {
    pub problem: &'p Problem<'p>,
    pub budget: &'p Budget,
    step_cost: Option<u64>,
}

/// The cost of every move, where the spec's text alone shows them to be equal.
pub fn step_cost(spec: &Spec) -> Option<u64> {
    let mut surcharge = false;
    [&spec.before, &spec.after]
        .into_iter()
        .for_each(|body| Stmt::walk(body, &mut |stmt| surcharge |= matches!(stmt, Stmt::Cost(_))));
    let fixed = |rule: &Move| {
        let mut priced = 0;
        rule.walk(&mut |stmt| priced += usize::from(matches!(stmt, Stmt::Cost(_))));
        let literal = |step: &Step| match step {
            Step::Run(Stmt::Cost(amount)) if let ExprKind::Literal(Value::Int(amount)) = amount.kind => Some(amount),
            _ => None,
        };
        if priced == 0 { Some(rule.base_cost) } else { rule.steps.iter().find_map(literal).filter(|_| priced == 1) }
    };
    let first = fixed(spec.moves.first()?.1)?;
    (!surcharge && first > 0 && spec.moves.values().all(|rule| fixed(rule) == Some(first))).then_some(first as u64)
}

impl<'p> Interpreter<'p> {
    pub fn new(problem: &'p Problem<'p>, budget: &'p Budget) -> Interpreter<'p> {
        Interpreter { problem, budget, step_cost: step_cost(problem.spec) }
    }

    /// Runs `visit` with each state unpacked in turn.
    fn unpacked(
        &self,
        states: &[u64],
        mut visit: impl FnMut(&mut Machine<'p>, &[u64]) -> Evaluated<()>,
    ) -> Evaluated<()> {
        let (mut machine, mut codes) = (self.problem.machine(self.budget), Vec::new());
        states.chunks(self.words()).try_for_each(|state| {
            machine.step()?;
            self.problem.layout.unpack(state, &mut machine.slots, machine.context.board, &mut codes);
            visit(&mut machine, state)
        })
    }

    pub(super) fn successors(&self, states: &[u64], out: &mut Successors, symmetries: bool) -> Evaluated<()> {
        let (problem, spec, mut codes) = (self.problem, self.problem.spec, Vec::new());
        let rules: Vec<(&str, &Move)> = match symmetries {
            true => spec.hints.symmetries.iter().map(|rule| ("symmetry", rule)).collect(),
            false => spec.moves.iter().map(|(name, rule)| (name.as_str(), rule)).collect(),
        };
        out.clear();
        self.unpacked(states, |machine, state| {
            for &(name, rule) in &rules {
                let mut commit = |machine: &mut Machine, attempt: Attempt| {
                    let (Attempt::Made, first) = (attempt, out.states.len()) else { return Ok(()) };
                    out.states.extend_from_slice(state);
                    for (at, _) in problem
                        .layout
                        .variables
                        .iter()
                        .enumerate()
                        .filter(|(_, stored)| rule.writes.contains(&stored.slot))
                    {
                        problem.store(at, &machine.slots, &mut out.states[first..], &mut codes, None)?;
                    }
                    if self.step_cost.is_none() && !symmetries {
                        out.costs.push(machine.slots[COST].as_int().unwrap_or(0) as u64);
                    }
                    Ok(())
                };
                let ran = if symmetries {
                    machine.transform(rule, &mut commit)
                } else {
                    machine.attempt(spec, rule, &mut commit)
                };
                ran.map_err(|halt| problem.in_context(halt, &Problem::in_move(name, rule, machine), state))?;
            }
            out.ends.push((out.states.len() / state.len()) as u32);
            Ok(())
        })
    }
}

/// One measure of the state in the slots.
pub fn measured(spec: &Spec, what: Measure, machine: &mut Machine) -> Evaluated<i64> {
    match what {
        Measure::Goal => spec.goal.as_ref().map_or(Ok(false), |goal| machine.test(goal)).map(i64::from),
        Measure::Dead => {
            spec.hints.dead.iter().try_fold(false, |dead, test| Ok(dead || machine.test(test)?)).map(i64::from)
        }
        Measure::Bound => spec
            .hints
            .bounds
            .iter()
            .try_fold(0, |most: i64, bound| Ok(most.max(machine.eval(bound)?.as_int().unwrap_or(DEAD)))),
        Measure::Objective => spec.objective.as_ref().map_or(Ok(0), |objective| machine.int(&objective.value)),
    }
}

impl Space for Interpreter<'_> {
    fn words(&self) -> usize {
        self.problem.layout.words
    }

    fn bits(&self) -> usize {
        self.problem.layout.bits
    }

    fn step_cost(&self) -> Option<u64> {
        self.step_cost
    }

    fn expand(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        self.successors(states, out, false)
    }

    fn images(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        self.successors(states, out, true)
    }

    fn measure(&self, what: Measure, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        let doing = match what {
            Measure::Goal => "in the goal",
            Measure::Dead | Measure::Bound => "in a hint",
            Measure::Objective => "in the value to be made best",
        };
        out.clear();
        self.unpacked(states, |machine, state| {
            out.push(
                measured(self.problem.spec, what, machine)
                    .map_err(|halt| self.problem.in_context(halt, doing, state))?,
            );
            Ok(())
        })
    }
}
