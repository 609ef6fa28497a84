//! What is known of a case. The rules prove some of it, and the spec's hints claim the rest.
//!
//! The planner, the layout and the heuristics read it from here, and never ask whether hints are trusted.

mod goal;
mod rules;
mod total;
mod track;

use crate::search::branch_and_bound::Dominance;
pub use goal::PartialState;
pub use rules::RuleFacts;
pub use track::keep_to_tracks;

use super::{Field, Problem};
use crate::lang::{Evaluated, Expr, Hints, Keeps, Machine, Span, Spec, Step};
use crate::limits::{Budget, Halt};
use crate::search::plane::Plane;
use std::collections::BTreeSet;
use std::sync::Arc;

/// The kinds of hint. Those of one kind are trusted or dropped together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HintKind {
    Reversible,
    Bound,
    Dead,
    Unsolvable,
    Best,
    Symmetry,
    Pattern,
}

/// On what a fact rests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Basis {
    #[default]
    Unknown,
    Claimed,
    Proved,
}

#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// What every goal has in common.
    pub goal: PartialState,
    /// Where a state has the cell of a piece on a large board.
    pub plane: Option<Plane>,
    /// Every move can be undone at the same cost.
    pub reversible: Basis,
    /// The states before each are known.
    pub has_predecessors: bool,
    /// All the goals, where a search could begin from them.
    pub goal_states: Option<Arc<[u64]>>,
    /// The images of a state are as far from a goal as it is. Some of them may only exchange like things.
    pub symmetry: Basis,
    pub has_like_things: bool,
    /// The order of moves does not matter, and how often to make each is a system of equations.
    pub is_linear: bool,
    /// Whether a sample of the moves all lead on, in some order of the states. A sweep checks that as it goes.
    pub is_ordered: bool,
    pub dominance: Dominance,
    /// The states can be numbered with few gaps.
    pub is_ranked: bool,
    /// The hints give a lower bound, a test for dead states, a test for hopeless starts, and a bound on the objective.
    pub has_bound: bool,
    pub has_dead_test: bool,
    pub has_start_test: bool,
    pub has_best_bound: bool,
    /// How many derived bounds there have been, each better than the last.
    pub derived_bounds: usize,
    /// Whether LM-cut is worth a trial.
    pub has_cuts: bool,
    /// The hints whose patterns of members are taken on trust.
    pub patterns: Vec<usize>,
    /// A set of the state that is proved never to be made harder by taking members away.
    pub member_set: Option<usize>,
    /// All of the state but a set, if that is one field and the set's patterns are the only bound.
    pub block_field: Option<Field>,
}

impl HintKind {
    pub const ALL: [HintKind; 7] = {
        use HintKind::*;
        [Reversible, Bound, Dead, Unsolvable, Best, Symmetry, Pattern]
    };

    /// Those that bear on a spec. Most speak of reaching a goal at the least cost, which `maximize` does not ask for.
    pub fn of(spec: &Spec) -> Vec<HintKind> {
        let applies = |kind: &HintKind| match kind {
            HintKind::Best => spec.objective.is_some(),
            HintKind::Dead => spec.goal.is_some(),
            _ => spec.objective.is_none(),
        };
        HintKind::ALL.into_iter().filter(|kind| applies(kind) && !kind.spans(&spec.hints).is_empty()).collect()
    }

    /// Those of the hints of these kinds, ascending.
    pub fn lines(kinds: &[HintKind], spec: &Spec) -> Vec<usize> {
        let spans = kinds.iter().flat_map(|kind| kind.spans(&spec.hints));
        spans.map(|span| spec.sources.line_of(span)).collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn spans(self, hints: &Hints) -> Vec<Span> {
        let of = |exprs: &[Expr]| exprs.iter().map(|expr| expr.span).collect();
        match self {
            HintKind::Reversible => Vec::from_iter(hints.reversible),
            HintKind::Bound => of(&hints.bounds),
            HintKind::Dead => of(&hints.dead),
            HintKind::Unsolvable => of(&hints.unsolvable),
            HintKind::Best => of(hints.best.as_slice()),
            HintKind::Symmetry => hints.symmetries.iter().map(|rule| rule.span).collect(),
            HintKind::Pattern => member_patterns(hints).map(|at| hints.patterns[at].span).collect(),
        }
    }
}

impl Facts {
    /// Those that need no hint, and take no time.
    pub fn proved(problem: &Problem, budget: &Budget) -> Facts {
        Facts { goal: PartialState::of_goal(problem, budget), plane: problem.layout.plane(), ..Facts::default() }
    }

    /// Adds what the hints of these kinds claim.
    pub fn with_hints(mut self, trusted: &[HintKind], problem: &Problem, budget: &Budget) -> Evaluated<Facts> {
        let mut machine = problem.machine(budget);
        for kind in trusted {
            match kind {
                HintKind::Reversible => {
                    self.reversible = Basis::Claimed;
                    self.goal_states = self.goal.states(problem, &mut machine)?.map(Arc::from);
                }
                HintKind::Bound => self.has_bound = true,
                HintKind::Dead => self.has_dead_test = true,
                HintKind::Unsolvable => self.has_start_test = true,
                HintKind::Best => self.has_best_bound = true,
                HintKind::Symmetry if has_symmetry(problem, &mut machine)? => self.symmetry = Basis::Claimed,
                HintKind::Symmetry => {}
                HintKind::Pattern => self.patterns = member_patterns(&problem.spec.hints).collect(),
            }
        }
        Ok(self.with_blocks(problem))
    }

    /// Works out what follows from the patterns.
    pub fn with_blocks(mut self, problem: &Problem) -> Facts {
        let hinted = self.patterns.iter().map(|&at| problem.spec.hints.patterns[at].variable);
        let sets: Vec<usize> = hinted.chain(self.member_set).collect();
        let is_only_bound = !self.has_bound && self.derived_bounds == 0 && sets.len() == 1;
        self.block_field =
            sets.first().filter(|_| is_only_bound).and_then(|&set| match problem.layout.fields_but(set)[..] {
                [field] => Some(field),
                _ => None,
            });
        self
    }

    pub fn has_patterns(&self) -> bool {
        !self.patterns.is_empty() || self.member_set.is_some()
    }
}

/// The other patterns claim nothing: they are requests for tables that are derived.
fn member_patterns(hints: &Hints) -> impl Iterator<Item = usize> {
    (0..hints.patterns.len()).filter(|&at| matches!(hints.patterns[at].keeps, Keeps::Any(_)))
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
