//! Picks the algorithm, from the spec and the case alone, and refuses one that would not be exact.

use super::Algorithm;
use crate::lang::eval::Evaluated;
use crate::lang::source::Diagnostic;
use crate::limits::Budget;
use crate::model::{Fixed, Problem};

/// Past this many bits a reversible space is taken to be too large for A* to remember.
const MAX_ASTAR_BITS: usize = 48;

/// What is known of a case that bears on how to search it.
pub struct Traits {
    pub has_equal_costs: bool,
    pub seeks_best: bool,
    pub is_capped: bool,
    pub has_bound: bool,
    pub is_reversible: bool,
    pub has_goal_state: bool,
    pub bits: usize,
}

impl Traits {
    /// The algorithm, and why.
    pub fn choose(&self, asked: Algorithm) -> Result<(Algorithm, &'static str), Diagnostic> {
        if asked != Algorithm::Auto {
            return match self.objection(asked) {
                Some(why) => Err(Diagnostic::error(format!("`{}` cannot give the exact answer: {why}", asked.name()))
                    .hint("leave the choice to `auto`")),
                None => Ok((asked, "it was asked for")),
            };
        }
        let is_informed = self.has_bound && !self.seeks_best;
        Ok(if is_informed && self.is_reversible && self.bits > MAX_ASTAR_BITS && self.has_equal_costs {
            (Algorithm::Idastar, "there is a lower bound, and the space is reversible and too large to remember")
        } else if is_informed {
            (Algorithm::Astar, "there is a lower bound")
        } else if self.objection(Algorithm::Bidirectional).is_none() {
            (Algorithm::Bidirectional, "the moves are reversible and the goal is one state")
        } else if self.has_equal_costs {
            (Algorithm::Bfs, "all moves cost the same")
        } else {
            (Algorithm::Dijkstra, "moves differ in cost")
        })
    }

    fn objection(&self, algorithm: Algorithm) -> Option<&'static str> {
        match algorithm {
            Algorithm::Bfs if !self.has_equal_costs => Some("the moves of this spec differ in cost"),
            Algorithm::Auto | Algorithm::Bfs | Algorithm::Dijkstra => None,
            _ if self.seeks_best => Some("this spec seeks the best value, so every state must be visited"),
            Algorithm::Bidirectional if !self.is_reversible => Some("it needs `hint reversible`"),
            Algorithm::Bidirectional if !self.has_goal_state => {
                Some("it needs a goal that says `variable == value` of every state variable")
            }
            Algorithm::Bidirectional if self.is_capped => Some("this spec has a limit on moves"),
            _ => None,
        }
    }
}

/// The goal's states, if the goal gives every variable a value: that one state, or none if the rest of the goal or an
/// `always` rules it out.
pub fn goal_states(problem: &Problem, budget: &Budget) -> Evaluated<Option<Vec<u64>>> {
    let (fixed, mut machine) = (Fixed::new(problem, budget), problem.machine(budget));
    let Some(state) = fixed.whole().filter(|_| problem.spec.goal.is_some()) else { return Ok(None) };
    problem.layout.unpack(state, &mut machine.slots, machine.context.board, &mut Vec::new());
    for condition in problem.spec.always.iter().chain(&problem.spec.goal) {
        if !machine.test(condition)? {
            return Ok(Some(Vec::new()));
        }
    }
    Ok(Some(state.to_vec()))
}
