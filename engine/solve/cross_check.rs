//! Holds the ground rules against the moves that the search runs, before anything that is proved from them decides.

use crate::codegen::Rules;
use crate::lang::{Diagnostic, Value};
use crate::limits::{Budget, Effort, Halt};
use crate::model::Problem;
use crate::model::derived::{Derived, Horizon};
use crate::model::ground::{Cause, Code, Ungrounded, conditions_hold};
use crate::search::store::hash;
use crate::search::{Measure, Space, Successors};

const WALK_LENGTH: u64 = 64;
const MAX_WALKS: usize = 64;
const HORIZON_STEPS: u64 = 1 << 22;

/// The state that it leads to with the running total as it was, its cost, and what it adds to that total.
type Move = (Vec<u64>, u64, i64);

pub struct CrossCheck<'c> {
    derived: &'c Derived,
    rules: &'c Rules<'c>,
    problem: &'c Problem<'c>,
    budget: &'c Budget,
}

pub fn horizon(derived: &Derived, starts: &[u64], words: usize, budget: &Budget) -> Option<Horizon> {
    derived.ground.hazards.first()?;
    let starts: Vec<Vec<Code>> = starts.chunks(words).map(|start| derived.ground.codes(start)).collect();
    derived.horizon(&starts, &Effort::new(HORIZON_STEPS, budget))
}

impl<'c> CrossCheck<'c> {
    pub fn new(derived: &'c Derived, rules: &'c Rules<'c>, budget: &'c Budget) -> CrossCheck<'c> {
        CrossCheck { derived, rules, problem: rules.runner.problem(), budget }
    }

    /// Walks at random for about so many steps of effort.
    pub fn on_walks(&self, starts: &[u64], allowed: u64) -> Result<(), Ungrounded> {
        let (words, effort) = (self.rules.words(), Effort::new(allowed, self.budget));
        for (walk, start) in (0..).zip(starts.chunks(words).cycle().take(MAX_WALKS)) {
            let mut state = start.to_vec();
            for step in 0..WALK_LENGTH {
                let next = self.agreed_successors(&state)?;
                let count = next.len() / words;
                if effort.spend(16 + 8 * count + 2 * self.derived.ground.variables.len()).is_none() {
                    return Ok(());
                }
                let Some(chosen) = hash(&[walk, step]).checked_rem(count as u64) else { break };
                state = next[chosen as usize * words..][..words].to_vec();
            }
        }
        Ok(())
    }

    /// A search also expands states that no move leads to, such as those of its tables. The rules say nothing of those.
    pub fn on_states(&self, states: &[u64]) -> Result<(), Ungrounded> {
        let mut machine = self.problem.machine(self.budget);
        for state in states.chunks(self.rules.words()).filter(|state| self.derived.admits(state)) {
            self.problem.layout.unpack(state, &mut machine.slots, machine.context.board, &mut Vec::new());
            if self.problem.spec.always.iter().all(|condition| machine.test(condition).unwrap_or(false)) {
                self.agreed_successors(state)?;
            }
        }
        Ok(())
    }

    /// The states that the moves lead to, if the ground rules say the same of this one.
    fn agreed_successors(&self, state: &[u64]) -> Result<Vec<u64>, Ungrounded> {
        let (ground, mut successors, mut is_goal) = (&self.derived.ground, Successors::default(), Vec::new());
        let codes = ground.codes(state);
        let has_hazard = |cause: Cause| {
            ground.hazards.iter().any(|hazard| hazard.cause == cause && conditions_hold(&hazard.conditions, &codes))
        };
        let ran = self
            .rules
            .expand(state, &mut successors)
            .and_then(|()| self.rules.measure(Measure::Goal, state, &mut is_goal));
        let difference = match ran {
            _ if has_hazard(Cause::NotFollowed) => return Ok(Vec::new()),
            // A running total is no ground variable, so nothing says when it leaves its domain.
            Err(Halt::Fault(_)) if !has_hazard(Cause::Error) && self.problem.rule_facts.total.is_none() => "an error",
            Err(_) => return Ok(Vec::new()),
            Ok(()) if !self.is_admitted(&codes) => "what can be reached",
            Ok(()) if self.real_moves(state, &successors) != self.ground_moves(state, &codes) => "the moves",
            Ok(()) if self.problem.spec.goal.is_some() && ground.is_goal(state, |_, _| false) != (is_goal[0] != 0) => {
                "the goal"
            }
            Ok(()) => return Ok(successors.states),
        };
        self.report(difference, state);
        Err(Ungrounded::Unfaithful)
    }

    /// As `Derived::admits`, but for the pairs, which take too long for every step.
    fn is_admitted(&self, codes: &[Code]) -> bool {
        let Derived { reachable, conserved, .. } = self.derived;
        codes.iter().zip(&reachable.values).all(|(&code, values)| values.contains(code.into()))
            && conserved.admits(codes)
    }

    fn real_moves(&self, state: &[u64], successors: &Successors) -> Vec<Move> {
        let total = self.problem.rule_facts.total.map(|at| &self.problem.layout.variables[at]);
        let each = successors.of(0).map(|at| {
            let (mut next, mut gain) = (successors.state(at, state.len()).to_vec(), 0);
            if let Some(total) = total {
                let value = |state: &[u64]| {
                    let codes: Vec<u64> = total.fields.iter().map(|field| field.read(state)).collect();
                    Value::as_int(&total.domain.decode(&codes, None)).unwrap_or(0)
                };
                gain = value(&next).wrapping_sub(value(state));
                total.fields.iter().for_each(|field| field.write(&mut next, field.read(state)));
            }
            (next, successors.cost(at, self.rules.shape().step_cost), gain)
        });
        different(each, state)
    }

    fn ground_moves(&self, state: &[u64], codes: &[Code]) -> Vec<Move> {
        let ground = &self.derived.ground;
        let candidates = self.derived.rule_index().candidates(|var| codes[var]).map(|at| &ground.rules[at]);
        let each = candidates.filter(|rule| rule.applies(codes)).map(|rule| {
            let mut next = state.to_vec();
            rule.written(codes).for_each(|(var, code)| ground.variables[var].bits.write(&mut next, code));
            self.problem.layout.sort_members(&mut next);
            (next, rule.cost, rule.gain)
        });
        different(each, state)
    }

    fn report(&self, difference: &str, state: &[u64]) {
        let warning = Diagnostic::warning(format!("the engine's ground rules are wrong about {difference}"));
        let note = "this is a bug in the engine, and not in the spec: nothing that was derived is used, so the answer is right";
        if let Halt::Fault(warning) = self.problem.in_context(warning.into(), note, state) {
            self.budget.warn(warning);
        }
    }
}

/// Each once and in order, without those that change nothing.
fn different(moves: impl Iterator<Item = Move>, from: &[u64]) -> Vec<Move> {
    let mut moves: Vec<Move> = moves.filter(|(next, _, gain)| next != from || *gain != 0).collect();
    moves.sort_unstable();
    moves.dedup();
    moves
}
