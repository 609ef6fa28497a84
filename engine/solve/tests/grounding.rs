//! Holds the ground rules, as they come from the grounder, against the interpreter on any state that the domains allow.

use super::facts::{Held, require};
use super::{EFFORT, Tally, count, unstructured, with_search};
use crate::codegen::tests::{described, samples};
use crate::lang::BUILTINS;
use crate::limits::{Effort, Halt};
use crate::model::ground::{Cause, Code, Ground, Hazard, conditions_hold};
use crate::search::{Measure, Space, Successors};
use crate::solve::search::Search;
use fastrand::Rng;
use std::collections::BTreeSet;

const STATES: usize = 30;
/// With the words of the built-ins, these are all that a rule can be made of.
const STATEMENTS: [&str; 16] = [
    "let", "require", "cost", "if", "else", "match", "while", "for", "break", "continue", "return", "choose", "repeat",
    "before", "after", "def",
];

fn is_met(hazards: &[Hazard], cause: Cause, codes: &[Code]) -> bool {
    hazards.iter().any(|hazard| hazard.cause == cause && conditions_hold(&hazard.conditions, codes))
}

/// A move must fail in just the states of its hazards. The goal may have hazards to spare.
fn hold_state(search: &Search, ground: &Ground, of_moves: usize, state: &[u64], tally: &mut Tally) -> Held {
    let (codes, mut successors, mut is_goal) = (ground.codes(state), Successors::default(), Vec::new());
    let (of_moves, of_goal) = ground.hazards.split_at(of_moves);
    match search.rules.expand(state, &mut successors) {
        Err(Halt::Limit(_)) => count(tally, "state: too long"),
        _ if is_met(of_moves, Cause::NotFollowed, &codes) => count(tally, "state: not followed"),
        Err(Halt::Fault(_)) => {
            count(tally, "state: error");
            require(
                is_met(of_moves, Cause::Error, &codes) || search.problem.rule_facts.total.is_some(),
                "a hidden error",
            )?
        }
        Ok(()) => {
            count(tally, "state: moves");
            require(!is_met(of_moves, Cause::Error, &codes), "an error that is none")?;
            let cost = |at| successors.cost(at, search.rules.shape().step_cost);
            let real = successors.of(0).map(|at| (ground.codes(successors.state(at, state.len())), cost(at)));
            let by_rules = ground.rules.iter().filter(|rule| rule.applies(&codes)).map(|rule| {
                let mut next = ground.packed(&rule.applied(&codes), state.len());
                search.problem.layout.sort_members(&mut next);
                (ground.codes(&next), rule.cost)
            });
            let is_move = |(next, _): &(Vec<Code>, u64)| *next != codes;
            require(real.filter(is_move).collect::<BTreeSet<_>>() == by_rules.filter(is_move).collect(), "moves")?
        }
    }
    match search.rules.measure(Measure::Goal, state, &mut is_goal) {
        Err(Halt::Limit(_)) => Ok(()),
        _ if is_met(of_goal, Cause::NotFollowed, &codes) || search.problem.spec.goal.is_none() => Ok(()),
        Err(Halt::Fault(_)) => require(is_met(of_goal, Cause::Error, &codes), "a hidden error in the goal"),
        Ok(()) => require(ground.is_goal(state, |_, _| false) == (is_goal[0] != 0), "goal"),
    }
}

/// Says whether the case has ground rules.
pub fn hold_grounding(search: &Search, random: &mut Rng, tally: &mut Tally) -> Result<bool, &'static str> {
    let (problem, effort) = (search.problem, || Effort::new(EFFORT, search.budget));
    let Ok(mut ground) = Ground::new(problem, &effort()) else { return Ok(false) };
    let of_moves = ground.hazards.len();
    if ground.find_goals(problem, problem.spec.goal.as_ref(), &[], &effort()).is_none() {
        return Ok(false);
    }
    let mut machine = problem.machine(search.budget);
    for state in (0..STATES).filter_map(|_| samples::state(problem, random)).chain([search.starts.clone()]) {
        problem.layout.unpack(&state, &mut machine.slots, machine.context.board, &mut Vec::new());
        if problem.spec.always.iter().all(|condition| machine.test(condition).unwrap_or(false)) {
            hold_state(search, &ground, of_moves, &state, tally)
                .inspect_err(|_| println!("in {}", described(problem, &state)))?;
        }
    }
    Ok(true)
}

/// The words of the rules, which begin with the first `def` or `move`.
fn has_word(spec: &str, word: &str) -> bool {
    let rules = spec.lines().skip_while(|line| !line.starts_with("def ") && !line.starts_with("move "));
    let mut lines = rules.filter(|line| !line.starts_with("//") && !line.starts_with("hint "));
    lines.any(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_').any(|own| own == word))
}

#[test]
fn every_built_in_and_statement_is_grounded_as_the_interpreter_runs_it() {
    const SPECS_A_WORD: usize = 3;
    super::on_deep_stack(|| {
        let specs: Vec<(String, String)> = (0..12_000).map(|seed| unstructured(&mut Rng::with_seed(seed))).collect();
        let (mut tally, mut verdicts) = (Tally::new(), vec![None; specs.len()]);
        for word in BUILTINS.iter().map(|builtin| builtin.name).chain(STATEMENTS) {
            let using = specs.iter().zip(&mut verdicts).filter(|((spec, _), _)| has_word(spec, word));
            let mut is_grounded = |(spec, input): &(String, String)| {
                let held =
                    with_search(spec, input, |search| hold_grounding(search, &mut Rng::with_seed(0), &mut tally));
                held.unwrap_or(Ok(false)).unwrap_or_else(|kind| panic!("{kind}:\n{spec}\n{input}"))
            };
            let grounded =
                using.filter_map(|(case, known)| known.get_or_insert_with(|| is_grounded(case)).then_some(()));
            assert_eq!(
                grounded.take(SPECS_A_WORD).count(),
                SPECS_A_WORD,
                "too few random specs with `{word}` are grounded"
            );
        }
        assert!(tally["state: error"] > 100 && tally["state: moves"] > tally["state: error"], "{tally:?}");
    });
}
