//! What has been derived for a case, and the keeping of it for other cases that have the same rules.

use super::case_order::LOOKAHEAD;
use super::cross_check::{CrossCheck, horizon};
use super::plan::{Plan, Wants};
use super::search::{Attempt, Search};
use crate::codegen::Rules;
use crate::heuristic::{DeleteRelaxation, DerivedBound, Gains, Learner, requests};
use crate::lang::{Evaluated, Spec, counted};
use crate::limits::{Effort, Halt, locked};
use crate::model::derived::{Congruences, Derived, GroundSpace, Horizon, Orbits, Ranks, Resource, redundant_pairs};
use crate::model::ground::Ungrounded;
use crate::model::{Basis, Facts, HintKind, Signature, Task};
use crate::search::walk::random_walks;
use crate::search::{Aim, Measure, Shape, Space, Successors};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};

/// The most goals that a search begins from, and the steps allowed for listing them.
pub const MAX_GOAL_STATES: usize = 1 << 12;
const GOAL_EFFORT: u64 = 1 << 20;
/// From each end there are so many walks of this length, and every few states of each is a sample.
const SAMPLE_WALKS: usize = 32;
const WALK_LENGTH: usize = 96;
const SAMPLE_SPACING: usize = 3;
/// They may take so many times the learner's own effort, since they serve all its later tables.
const WALK_SHARE: u64 = 4;
const MAX_SKIPPED_EFFORT: u64 = 1 << 20;
const MAX_CHECK_EFFORT: u64 = 1 << 20;
const CONGRUENCE_EFFORT: u64 = 1 << 18;
const MAX_KEPT: usize = 4;

/// The facts, with what it takes to use them.
pub struct Knowledge {
    pub derived: Arc<Derived>,
    /// The effort that was allowed for the ground rules.
    pub price: u64,
    orbits: Option<Orbits>,
    goal_states: Option<Arc<[u64]>>,
    predecessors: Option<GroundSpace>,
    redundant: Option<Vec<u128>>,
    /// The spec or its rewriting, and what its moves and its goal take from the case.
    spec: Arc<Spec>,
    signatures: [Signature; 2],
    /// The bounds that cases have in common where no path is wanted.
    shared: Arc<Learning>,
    /// The bound that the latest case ended with, and its version.
    pub latest_bound: Mutex<(Option<Arc<DerivedBound>>, usize)>,
}

#[derive(Default)]
pub struct Learning {
    pub learner: Mutex<Option<Learner>>,
    /// The steps that finished cases have searched for with these bounds, and the plan that won last.
    pub earned: AtomicU64,
    pub winner: Mutex<Option<Plan>>,
}

/// What one attempt has of all that.
#[derive(Clone, Default)]
pub struct Learned {
    pub knowledge: Option<Arc<Knowledge>>,
    pub bound: Option<Arc<DerivedBound>>,
    pub gains: Option<Arc<Gains>>,
    pub ranks: Option<Arc<Ranks>>,
    /// Present while LM-cut gives more than the tables do, and the work so far pays for a trial of it.
    pub relaxation: Option<Relaxation>,
    /// How many bounds there have been.
    pub version: usize,
    pub proved_hints: Vec<HintKind>,
}

#[derive(Clone)]
pub struct Relaxation {
    pub relaxed: Arc<DeleteRelaxation>,
    /// What LM-cut gives the first start, and the steps that it has taken for that.
    pub bound: i64,
    pub price: f64,
}

#[derive(Default)]
pub struct Library {
    /// The latest last.
    kept: Mutex<Vec<Arc<Knowledge>>>,
    /// The most effort that has been too little for some case.
    too_little: AtomicU64,
    /// Whether the ground rules of some case have differed from its moves. Nothing is derived after that.
    is_discredited: AtomicBool,
}

impl Library {
    /// Gives back the memory, for a case that needs it, and says whether there was any.
    pub fn clear(&self) -> bool {
        !std::mem::take(&mut *locked(&self.kept)).is_empty()
    }
}

impl Learned {
    pub fn derived(&self) -> Option<&Derived> {
        self.knowledge.as_ref().map(|knowledge| &*knowledge.derived)
    }

    /// What the relaxation has taken so far, which no tally of states counts.
    pub fn relaxed_steps(&self) -> f64 {
        self.relaxation.as_ref().map_or(0.0, |own| own.relaxed.steps())
    }

    pub fn orbits(&self) -> Option<&Orbits> {
        self.knowledge.as_ref()?.orbits.as_ref()
    }

    pub fn predecessors(&self) -> Option<&dyn Space> {
        Some(self.knowledge.as_ref()?.predecessors.as_ref()?)
    }

    pub fn redundant(&self) -> Option<&[u128]> {
        self.knowledge.as_ref()?.redundant.as_deref()
    }

    /// What the bound is made of, in words.
    pub fn bound_parts(&self) -> Vec<String> {
        let gains = self.gains.as_ref().map(|gains| {
            format!("the most that can still be gained, from tables of {}", counted(gains.entries(), "state"))
        });
        self.bound.iter().flat_map(|bound| bound.parts()).chain(gains).collect()
    }
}

impl Search<'_> {
    fn signatures(&self) -> [Signature; 2] {
        [Task::Moves, Task::Goal].map(|task| Signature::new(self.problem, task))
    }

    fn fits(&self, knowledge: &Knowledge) -> bool {
        Arc::ptr_eq(&knowledge.spec, &self.solver.spec)
            && knowledge.signatures == self.signatures()
            && self.starts.chunks(self.rules.words()).all(|start| knowledge.derived.admits(start))
    }

    /// What some other case has derived, if it holds of this one.
    fn recalled(&self) -> Option<Arc<Knowledge>> {
        locked(&self.solver.shared.library.kept).iter().find(|knowledge| self.fits(knowledge)).cloned()
    }

    /// The facts and tables that a case may begin with.
    pub fn inherited(&self) -> Option<(Arc<Knowledge>, Arc<Learning>)> {
        let knowledge = match self.question.wants {
            _ if self.solver.shared.library.is_discredited.load(Relaxed) => None,
            Wants::Cost => self.recalled(),
            _ => {
                let series = self.solver.shared.wait_for_earlier(self.problem.case, LOOKAHEAD, self.budget)?;
                let founder = series.founder.get().filter(|(number, _)| number + LOOKAHEAD <= self.problem.case.number);
                founder.map(|(_, knowledge)| knowledge.clone())
            }
        }?;
        self.shared_learning(&knowledge).map(|learning| (knowledge, learning))
    }

    /// The tables that this case has in common with others, if any.
    pub fn shared_learning(&self, knowledge: &Arc<Knowledge>) -> Option<Arc<Learning>> {
        if self.question.wants == Wants::Cost {
            return Some(knowledge.shared.clone());
        }
        let series = self.solver.shared.wait_for_earlier(self.problem.case, 1, self.budget)?;
        let (_, first) = series.founder.get_or_init(|| (self.problem.case.number, knowledge.clone()));
        self.fits(first).then(|| series.learning.clone())
    }

    /// Runs a check of the ground rules. If it fails, no case uses them again.
    pub fn cross_check(
        &self,
        derived: &Derived,
        check: impl FnOnce(&CrossCheck) -> Result<(), Ungrounded>,
    ) -> Result<(), Ungrounded> {
        check(&CrossCheck::new(derived, &self.rules, self.budget)).inspect_err(|_| {
            self.solver.shared.library.is_discredited.store(true, Relaxed);
            self.solver.shared.library.clear();
        })
    }

    /// `None` if a plain search would meet no hazard.
    pub fn horizon(&self, derived: &Derived) -> Option<Horizon> {
        let horizon = horizon(derived, &self.starts, self.rules.words(), self.budget)?;
        match (self.question.shape.step_cost, self.question.cap) {
            (Some(step), Some(cap)) if cap.saturating_mul(step) < horizon.cost => None,
            (Some(_), _) => Some(horizon),
            // Dijkstra's algorithm may meet an error before a goal of the same cost.
            (None, _) => Some(Horizon { cost: horizon.cost.saturating_sub(1), ..horizon }),
        }
    }

    pub fn derive(&self, allowed: u64) -> Result<Arc<Knowledge>, Ungrounded> {
        if self.solver.shared.library.is_discredited.load(Relaxed) {
            return Err(Ungrounded::Unfaithful);
        }
        // What took more than is allowed must wait, so that a case goes the same way whichever came before it.
        if let Some(knowledge) = self.recalled() {
            return if knowledge.price <= allowed { Ok(knowledge) } else { Err(Ungrounded::TooLong) };
        }
        // Where no path is wanted, a batch need not find out for each case that its rules take more.
        let too_little = &self.solver.shared.library.too_little;
        if self.question.wants == Wants::Cost && allowed < too_little.load(Relaxed).saturating_mul(3) / 2 {
            return Err(Ungrounded::TooLong);
        }
        let derived = Derived::new(self.problem, &self.starts, allowed, self.budget);
        let is_cut_short = matches!(derived, Err(Ungrounded::TooLong)) && self.budget.poll().is_ok();
        too_little.fetch_max(if is_cut_short { allowed.min(MAX_SKIPPED_EFFORT) } else { 0 }, Relaxed);
        #[cfg(test)]
        let derived = derived.map(super::tests::sabotaged);
        let (derived, shape) = (Arc::new(derived?), self.question.shape);
        self.cross_check(&derived, |check| check.on_walks(&self.starts, (allowed / 4).min(MAX_CHECK_EFFORT)))?;
        let is_sorted = !derived.ground.swaps.is_empty();
        let backward = derived.predecessors.as_ref().filter(|_| !derived.is_reversible && !is_sorted);
        let has_far_end = self.problem.spec.goal.is_some() && (derived.is_reversible || backward.is_some());
        let knowledge = Arc::new(Knowledge {
            price: allowed,
            orbits: derived.symmetries.are_far_reaching(&derived.reachable).then(|| Orbits::new(&derived, shape.words)),
            goal_states: has_far_end.then(|| self.goal_states(&derived)).flatten(),
            predecessors: backward.map(|rules| GroundSpace::new(&derived, rules, shape)),
            redundant: self
                .has_ground_order(&derived)
                .then(|| redundant_pairs(&derived.ground, &derived.reachable))
                .flatten(),
            spec: self.solver.spec.clone(),
            signatures: self.signatures(),
            shared: Arc::default(),
            latest_bound: Mutex::default(),
            derived,
        });
        let mut kept = locked(&self.solver.shared.library.kept);
        kept.push(knowledge.clone());
        if kept.len() > MAX_KEPT {
            kept.remove(0);
        }
        Ok(knowledge)
    }

    /// Why there is no solution, for a case without ground rules. The proof is first held against the states of some walks.
    pub fn obstacle_by_congruence(&self) -> Option<String> {
        let effort = Effort::new(CONGRUENCE_EFFORT, self.budget);
        let mut proved = Congruences::new(self.problem, &self.starts, &effort)?;
        let reason = proved.obstacle()?;
        let walks = random_walks(&self.rules, &self.starts, SAMPLE_WALKS, SAMPLE_WALKS, self.budget).ok()?;
        walks.iter().flatten().all(|(state, _)| proved.admits(state) == Some(true)).then_some(reason)
    }

    /// With interchangeable members in the order in which states keep them.
    fn goal_states(&self, derived: &Derived) -> Option<Arc<[u64]>> {
        let mut states =
            derived.goal_states(self.rules.words(), MAX_GOAL_STATES, &Effort::new(GOAL_EFFORT, self.budget))?;
        states.chunks_mut(self.rules.words()).for_each(|state| self.problem.layout.sort_members(state));
        Some(states.into())
    }

    /// Whether the successors of a state are those of the ground rules, one for one.
    fn has_ground_order(&self, Derived { ground, .. }: &Derived) -> bool {
        let (words, mut successors) = (self.rules.words(), Successors::default());
        let Some(start) = self.starts.get(..words).filter(|_| self.problem.rule_facts.has_fixed_choices) else {
            return false;
        };
        let codes = ground.codes(start);
        let expected = ground
            .rules
            .iter()
            .filter(|rule| rule.conditions.is_empty())
            .flat_map(|rule| ground.packed(&rule.applied(&codes), words));
        self.rules.expand(start, &mut successors).is_ok() && expected.eq(successors.states)
    }

    pub fn new_learner(&self, knowledge: &Knowledge, allowed: u64) -> Option<Learner> {
        // Moves read backwards can be far slower than the compiled ones, so the walks must be paid for too.
        let first_goal = knowledge.goal_states.as_deref().and_then(|goals| goals.get(..self.rules.words()));
        let price = knowledge.predecessors.as_ref().zip(first_goal).map_or(0, |(space, goal)| space.price(goal));
        ((price * SAMPLE_WALKS * WALK_LENGTH) as u64 <= allowed.saturating_mul(WALK_SHARE)).then_some(())?;
        let walks = |space, from| random_walks(space, from, SAMPLE_WALKS, WALK_LENGTH, self.budget).ok();
        let backward = knowledge.predecessors.as_ref().map_or(&self.rules as &dyn Space, |space| space);
        // A search meets states at every distance, and those near a goal are found from there.
        let from_goals = knowledge.goal_states.as_deref().and_then(|goals| walks(backward, goals)).unwrap_or_default();
        let walks = [walks(&self.rules, &self.starts)?, from_goals].concat();
        let samples = walks.iter().flat_map(|walk| walk.iter().step_by(SAMPLE_SPACING)).map(|(state, _)| state);
        let samples = samples.flatten().copied().collect();
        let requests =
            if self.solver.options.ignores_hints { Vec::new() } else { requests(self.problem, self.budget).ok()? };
        Learner::new(&knowledge.derived, samples, self.rules.words(), &requests, &Effort::new(allowed, self.budget))
    }

    /// Adds what is proved to what was known or claimed.
    pub fn informed(&self, mut facts: Facts, learned: &Learned) -> Facts {
        let (layout, spec) = (&self.problem.layout, self.problem.spec);
        let total = self
            .problem
            .rule_facts
            .total
            .map(|total| &layout.variables[total])
            .filter(|stored| stored.domain.scalar_bits().is_some());
        facts.dominance.total =
            total.map(|stored| (stored.fields[0], matches!(self.question.aim, Aim::Best { maximize: true, .. })));
        let Some(Knowledge { derived, orbits, goal_states, predecessors, .. }) = learned.knowledge.as_deref() else {
            return facts;
        };
        let numbers = derived
            .resources
            .iter()
            .filter(|own| !own.is_set && own.holds_at_goal && layout.variables[own.variable].fields.len() == 1);
        facts.dominance.resources =
            numbers.map(|own| (layout.variables[own.variable].fields[0], own.is_more_better)).collect();
        facts.derived_bounds = learned.version;
        facts.is_ranked = learned.ranks.is_some();
        if self.question.aim != Aim::Goal {
            return facts;
        }
        facts.has_cuts = learned.relaxation.is_some();
        facts.has_bound |= learned.proved_hints.contains(&HintKind::Bound);
        facts.has_dead_test |= learned.proved_hints.contains(&HintKind::Dead);
        facts.has_start_test |= learned.proved_hints.contains(&HintKind::Unsolvable);
        if goal_states.is_some() {
            facts.reversible = if derived.is_reversible { Basis::Proved } else { Basis::Unknown };
            (facts.goal_states, facts.has_predecessors) = (goal_states.clone(), predecessors.is_some());
        }
        facts.symmetry = if orbits.is_some() { Basis::Proved } else { facts.symmetry };
        facts.has_like_things = !derived.symmetries.alike.is_empty();
        facts.is_linear = derived.counters.is_some();
        facts.member_set = derived.member_set().map(|set| set.variable);
        facts.patterns.retain(|&at| facts.member_set != Some(spec.hints.patterns[at].variable));
        facts.with_blocks(self.problem)
    }

    /// The attempt with the bounds that solving the case has left behind.
    pub fn with_known_bounds(&self, attempt: Attempt) -> Evaluated<Attempt> {
        let holds =
            |knowledge: &Arc<Knowledge>| self.question.aim == Aim::Goal && self.horizon(&knowledge.derived).is_none();
        let mut learned = Learned { knowledge: self.recalled().filter(holds), ..Learned::default() };
        if let Some(knowledge) = learned.knowledge.clone() {
            (learned.bound, learned.version) = locked(&knowledge.latest_bound).clone();
        }
        let facts = self.informed(attempt.facts, &learned);
        Ok(Attempt { plan: Plan::new(&facts, &self.question, &self.solver.options)?, facts, learned })
    }
}

/// The rules, with a goal that asks for no member of the set whose members are taken away.
pub struct RelaxedGoal<'r> {
    rules: &'r Rules<'r>,
    set: Option<(&'r Derived, &'r Resource)>,
}

impl<'r> RelaxedGoal<'r> {
    pub fn new(rules: &'r Rules<'r>, facts: &Facts, learned: &'r Learned) -> RelaxedGoal<'r> {
        let set = learned
            .derived()
            .filter(|_| facts.member_set.is_some())
            .and_then(|derived| Some((derived, derived.member_set()?)));
        RelaxedGoal { rules, set: set.filter(|(_, set)| !set.holds_at_goal) }
    }
}

impl Space for RelaxedGoal<'_> {
    fn shape(&self) -> Shape {
        self.rules.shape()
    }

    fn expand(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        self.rules.expand(states, out)
    }

    fn measure(&self, what: Measure, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        let Some((derived, set)) = self.set else { return self.rules.measure(what, states, out) };
        let is_goal =
            |state: &[u64]| derived.ground.is_goal(state, |var, codes| !codes.contains(0) && set.parts.contains(&var));
        *out = states.chunks(self.words()).map(|state| is_goal(state).into()).collect();
        Ok(())
    }
}
