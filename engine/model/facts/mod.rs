//! What is known of a case. The rules prove some of it, and the spec's hints claim the rest.
//!
//! The planner, the layout and the heuristics read it from here, and never ask whether hints are trusted.

mod compared;
mod goal;
mod rules;
mod track;

pub use goal::PartialState;
pub use rules::RuleFacts;
pub use track::keep_to_tracks;

use super::{Field, Problem};
use crate::lang::{Evaluated, Keeps, Machine, Step};
use crate::limits::{Budget, Halt};
use crate::search::plane::Plane;
use std::sync::Arc;

#[derive(Debug, Default)]
pub struct Facts {
    pub rules: Arc<RuleFacts>,
    /// What every goal has in common.
    pub goal: PartialState,
    /// Where a state has the cell of a piece on a large board.
    pub plane: Option<Plane>,
    /// Every move can be undone at the same cost.
    pub is_reversible: bool,
    /// All the goals, where a search could begin from them.
    pub goal_states: Option<Vec<u64>>,
    /// The images of a state are as far from a goal as it is.
    pub is_symmetric: bool,
    /// There is a lower bound, a test for dead states, and a test for hopeless starts.
    pub has_bound: bool,
    pub has_dead_test: bool,
    pub has_start_test: bool,
    /// There are abstractions whose costs are lower bounds, and some of them keep members of a set.
    pub has_patterns: bool,
    pub has_member_patterns: bool,
    /// All of the state but a set, if that is one field and the set's patterns are the only bound.
    pub block_field: Option<Field>,
}

impl Facts {
    /// Those that need no hint.
    pub fn proved(problem: &Problem, budget: &Budget) -> Facts {
        Facts {
            rules: problem.rule_facts.clone(),
            goal: PartialState::of_goal(problem, budget),
            plane: problem.layout.plane(),
            ..Facts::default()
        }
    }

    /// Adds what the hints claim.
    pub fn with_hints(mut self, problem: &Problem, budget: &Budget) -> Evaluated<Facts> {
        let (hints, mut machine) = (&problem.spec.hints, problem.machine(budget));
        self.is_reversible = hints.reversible.is_some();
        if self.is_reversible {
            self.goal_states = self.goal.states(problem, &mut machine)?;
        }
        self.is_symmetric = has_symmetry(problem, &mut machine)?;
        self.has_bound = !hints.bounds.is_empty();
        self.has_dead_test = !hints.dead.is_empty();
        self.has_start_test = !hints.unsolvable.is_empty();
        self.has_patterns = !hints.patterns.is_empty();
        self.has_member_patterns = hints.patterns.iter().any(|hint| matches!(hint.keeps, Keeps::Any(_)));
        if let [only] = &hints.patterns[..]
            && self.has_member_patterns
            && !self.has_bound
            && let [field] = problem.layout.fields_but(only.variable)[..]
        {
            self.block_field = Some(field);
        }
        Ok(self)
    }
}

/// Whether some symmetry may apply to this case. Most boards have none, and then nothing is spent on them.
fn has_symmetry(problem: &Problem, machine: &mut Machine) -> Evaluated<bool> {
    for rule in &problem.spec.hints.symmetries {
        let Some(Step::Choose(binder)) = rule.steps.first() else { return Ok(true) };
        let mut reads = binder.source.reads.iter().chain(binder.filter.iter().flat_map(|filter| &filter.reads));
        let mut applies = reads.any(|&slot| slot != binder.slot);
        if !applies {
            machine.each::<Halt>(std::slice::from_ref(binder), &mut |_| Ok(!std::mem::replace(&mut applies, true)))?;
        }
        if applies {
            return Ok(true);
        }
    }
    Ok(false)
}
