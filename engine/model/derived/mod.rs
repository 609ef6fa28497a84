//! What the ground rules prove of a case. A proof that runs out of effort is left out, and nothing is ever guessed.
//!
//! Proofs use the rules narrowed by the reachable pairs, so they hold only of states that `Derived::admits`. Those about
//! resources use the rules as they are.

mod automorphism;
mod commuting;
mod congruences;
mod conserved;
mod consistency;
mod dominance;
mod horizon;
mod inverse;
mod lattice;
mod linear;
mod orbits;
mod ranks;
mod reachable;
mod space;
mod statements;
mod symmetry;

pub use commuting::{Counters, redundant_pairs};
pub use congruences::Congruences;
pub use conserved::{Conserved, routing};
pub use dominance::Resource;
pub use horizon::Horizon;
pub use linear::Invariant;
pub use orbits::Orbits;
pub use ranks::Ranks;
pub use reachable::{Atom, Reachable};
pub use space::GroundSpace;
pub use statements::Statement;
pub use symmetry::Symmetries;

use super::Problem;
use super::ground::{Code, Ground, Rule, RuleIndex, Ungrounded, Var};
use crate::limits::{Budget, Effort};
use std::sync::OnceLock;

/// Once there are rules, each proof may take this many times the effort that was allowed for them, and at least so much.
const PROOF_SHARE: u64 = 4;
const LEAST_PROOF_EFFORT: u64 = 1 << 22;

#[derive(Debug)]
pub struct Derived {
    /// Its conditions say all that `reachable` adds to them, and no rule or goal is left that can never apply.
    pub ground: Ground,
    pub reachable: Reachable,
    pub conserved: Conserved,
    pub invariants: Vec<Invariant>,
    /// The rules read backwards.
    pub predecessors: Option<Vec<Rule>>,
    /// Every move can be undone at the same cost.
    pub is_reversible: bool,
    pub symmetries: Symmetries,
    pub resources: Vec<Resource>,
    /// The variables whose codes never fall, or never rise, with whether they rise.
    pub one_way: Vec<(Var, bool)>,
    pub counters: Option<Counters>,
    rule_index: OnceLock<RuleIndex>,
}

impl Derived {
    /// The facts hold of every state that can be reached from one that `admits` passes, as these starts do, within its `horizon`.
    pub fn new(problem: &Problem, starts: &[u64], allowed: u64, budget: &Budget) -> Result<Derived, Ungrounded> {
        let mut ground = Ground::new(problem, &Effort::new(allowed, budget))?;
        let effort = || Effort::new(allowed.saturating_mul(PROOF_SHARE).max(LEAST_PROOF_EFFORT), budget);
        let starts: Vec<Vec<Code>> = starts.chunks(problem.layout.words).map(|start| ground.codes(start)).collect();
        let reachable = Reachable::new(&ground, &starts, effort).ok_or(Ungrounded::TooLong)?;
        let whole = reachable.narrow_rules(&mut ground, &effort()).ok_or(Ungrounded::TooLong)?;
        let conserved = Conserved::new(&ground, &reachable, &starts);
        let distinct = conserved.distinct_classes();
        let find =
            |ground: &mut Ground, test| ground.find_goals(problem, test, &distinct, &Effort::new(allowed, budget));
        let mut classes = Vec::new();
        for test in problem.spec.game.iter().flat_map(|game| &game.distinctions) {
            find(&mut ground, Some(test)).ok_or(Ungrounded::TooLong)?;
            reachable.narrow_goals(&mut ground);
            classes.push(std::mem::take(&mut ground.goals));
        }
        find(&mut ground, problem.spec.goal.as_ref()).ok_or(Ungrounded::TooLong)?;
        // These speak also of states that are never reached, so they take the rules and goals as they were.
        let resources = dominance::resources(problem, &ground, &whole, &effort());
        reachable.narrow_goals(&mut ground);
        // Such a set has bounds of its own, and its moves can seldom be undone.
        let has_member_set = resources.iter().any(|own| own.is_member_set(&conserved));
        let predecessors =
            (!has_member_set).then(|| inverse::predecessors(&ground.rules, &reachable, &effort())).flatten();
        let (moves, undoing) = (inverse::Cover::new(&ground.rules, &reachable), effort());
        let is_reversible =
            predecessors.as_ref().is_some_and(|back| back.iter().all(|rule| moves.has(rule.clone(), &undoing)));
        let classes: Vec<&[_]> = std::iter::once(&ground.goals).chain(&classes).map(Vec::as_slice).collect();
        let mut derived = Derived {
            invariants: linear::invariants(&ground, &reachable, &conserved, &effort()),
            is_reversible,
            symmetries: Symmetries::new(&ground, &classes, &reachable, &conserved, &effort()).unwrap_or_default(),
            one_way: dominance::one_way(&ground, &reachable),
            counters: Counters::new(&ground, &reachable),
            rule_index: OnceLock::new(),
            predecessors,
            resources,
            conserved,
            reachable,
            ground,
        };
        derived.narrow_hazards(&effort()).ok_or(Ungrounded::TooLong)?;
        // The image of a state may have a move that was not followed, even where the state's own sums rule that out.
        if derived.ground.hazards.iter().any(|hazard| hazard.cause == super::ground::Cause::NotFollowed) {
            derived.symmetries = Symmetries::default();
        }
        Ok(derived)
    }

    /// Built once for all the cases and checks that share these facts.
    pub fn rule_index(&self) -> &RuleIndex {
        self.rule_index.get_or_init(|| RuleIndex::new(&self.ground.rules, &self.reachable.values))
    }

    pub fn member_set(&self) -> Option<&Resource> {
        self.resources.iter().find(|own| own.is_member_set(&self.conserved))
    }

    /// The rules read backwards, for a case with a member set, which has no `predecessors`.
    pub fn inverse_rules(&self, effort: &Effort) -> Option<Vec<Rule>> {
        inverse::predecessors(&self.ground.rules, &self.reachable, effort)
    }

    /// Whether the facts hold from this state on.
    pub fn admits(&self, state: &[u64]) -> bool {
        let codes = self.ground.codes(state);
        self.reachable.admits(&codes) && self.conserved.admits(&codes)
    }

    /// The state and its images under the maps, end to end.
    pub fn images(&self, state: &[u64]) -> Vec<u64> {
        let (codes, mut all) = (self.ground.codes(state), state.to_vec());
        for map in &self.symmetries.maps {
            let mut image = state.to_vec();
            for (var, code) in codes
                .iter()
                .enumerate()
                .map(|(var, &code)| self.reachable.parts(map[self.reachable.atom(var, code.into())]))
            {
                self.ground.variables[var].bits.write(&mut image, code as Code);
            }
            all.extend(image);
        }
        all
    }

    /// Why no goal can be reached from a state, if an invariant shows that.
    pub fn obstacle(&self, state: &[u64]) -> Option<String> {
        if self.ground.goals.is_empty() {
            return Some("the goal needs values that no moves lead to".to_owned());
        }
        let reasons = linear::obstacles(self, &self.ground.codes(state))?;
        Some(format!("{}, and no goal agrees with the start on that", crate::lang::listed(&reasons, "and")))
    }

    /// Every goal that the facts admit, if there are no more than so many.
    pub fn goal_states(&self, words: usize, most: usize, effort: &Effort) -> Option<Vec<u64>> {
        let (mut pending, mut states) = (self.ground.goals.clone(), Vec::new());
        while let Some(conditions) = pending.pop() {
            effort.spend(4 * self.ground.variables.len()).filter(|()| states.len() / words + pending.len() <= most)?;
            let goal = Rule::testing(conditions);
            let allowed = |var| self.reachable.allowed(&goal, var);
            if !self.conserved.may_hold(allowed) {
                continue;
            }
            match (0..self.ground.variables.len()).find(|&var| super::ground::only(allowed(var)).is_none()) {
                Some(var) => pending.extend(self.reachable.split(&goal, var).map(|goal| goal.conditions)),
                None => {
                    let codes = self.reachable.witness(&goal);
                    let state = self.ground.packed(&codes, words);
                    states.extend(self.admits(&state).then_some(state).into_iter().flatten());
                }
            }
        }
        Some(states)
    }
}
