//! The table of algorithms: what each is called, when it is exact, and how it is run.

use super::Options;
use super::plan::{Plan, Question, Store};
use crate::checkpoint::{CaseCheckpoint, Passes};
use crate::codegen::Runner;
use crate::limits::{Halt, Limit};
use crate::model::derived::Derived;
use crate::model::{Basis, Facts};
use crate::search::branch_and_bound::{self, Optimism};
use crate::search::capped::{uncounted, within_cap};
use crate::search::idastar::{self, Redundant};
use crate::search::layers::{Peers, Ranking};
use crate::search::nodes::{BlockNodes, HashedNodes, Stop, TableNodes};
use crate::search::{Aim, BlockHeuristic, MAX_COST, Query, Solution, Space, cost_overflow};
use crate::search::{astar, bidirectional, bidirectional_bfs, iddfs};
use std::hash::Hash;

/// How to search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Algorithm {
    /// Chosen from the spec and the case.
    #[default]
    Auto,
    /// Breadth-first search, for moves that all cost the same.
    Bfs,
    /// Iterative deepening with a memo table.
    Iddfs,
    /// Dijkstra's algorithm.
    Dijkstra,
    /// A*, guided by derived bounds and the spec's hints.
    Astar,
    /// Iterative-deepening A*, guided in the same way.
    Idastar,
    /// From both ends at once, for moves that can be read backwards and goals that can be listed.
    Bidirectional,
}

pub struct Entry {
    pub algorithm: Algorithm,
    pub name: &'static str,
    pub takes_heuristic: bool,
    /// Why it would not give the exact answer, if it would not.
    pub objection: fn(&Facts, &Question) -> Option<&'static str>,
    pub run: fn(&Job) -> Result<Option<Solution>, Stop>,
}

const fn entry(
    (algorithm, name, takes_heuristic): (Algorithm, &'static str, bool),
    objection: fn(&Facts, &Question) -> Option<&'static str>,
    run: fn(&Job) -> Result<Option<Solution>, Stop>,
) -> Entry {
    Entry { algorithm, name, takes_heuristic, objection, run }
}

pub static ALGORITHMS: [Entry; 6] = [
    entry((Algorithm::Bfs, "bfs", false), needs_equal_costs, |job| Ok(job.breadth_first()?.solution)),
    entry((Algorithm::Iddfs, "iddfs", false), needs_goal, deepening),
    entry((Algorithm::Dijkstra, "dijkstra", false), |_, _| None, best_first),
    entry((Algorithm::Astar, "astar", true), needs_goal, best_first),
    entry((Algorithm::Idastar, "idastar", true), needs_goal, deepening),
    entry((Algorithm::Bidirectional, "bidirectional", false), needs_both_ends, from_both_ends),
];

/// These have no name of their own on the command line: the planner takes them where facts allow.
pub static LEAN_IDASTAR: Entry = entry((Algorithm::Idastar, "idastar", true), needs_goal, lean_deepening);
pub static BRANCH_AND_BOUND: Entry = entry((Algorithm::Auto, "branch-and-bound", false), |_, _| None, with_dominance);
pub static ELIMINATION: Entry = entry((Algorithm::Auto, "elimination", false), needs_goal, by_elimination);

/// These only name an approximation. `race/approximation.rs` chooses each one's weight or width.
pub static WEIGHTED_ASTAR: Entry = entry((Algorithm::Astar, "weighted-astar", true), needs_goal, best_first);
pub static BEAM: Entry = entry((Algorithm::Auto, "beam", false), |_, _| None, with_dominance);

impl Algorithm {
    /// `None` for `Auto`.
    pub(super) fn entry(self) -> Option<&'static Entry> {
        ALGORITHMS.iter().find(|entry| entry.algorithm == self)
    }

    pub(crate) fn name(self) -> &'static str {
        self.entry().map_or("auto", |entry| entry.name)
    }

    pub(crate) fn named() -> Vec<(&'static str, Algorithm)> {
        let all = [Algorithm::Auto].into_iter().chain(ALGORITHMS.iter().map(|entry| entry.algorithm));
        all.map(|algorithm| (algorithm.name(), algorithm)).collect()
    }
}

fn needs_equal_costs(_: &Facts, question: &Question) -> Option<&'static str> {
    question.shape.step_cost.is_none().then_some("the moves of this spec differ in cost")
}

fn needs_goal(_: &Facts, question: &Question) -> Option<&'static str> {
    (question.aim != Aim::Goal).then_some("this spec seeks the best value, so every state must be visited")
}

fn needs_both_ends(facts: &Facts, question: &Question) -> Option<&'static str> {
    needs_goal(facts, question)
        .or((facts.reversible == Basis::Unknown && !facts.has_predecessors)
            .then_some("the moves cannot be read backwards, and there is no `hint reversible` with --trust-hints"))
        .or(facts.goal_states.is_none().then_some("the goal states are too many to list"))
        .or(question.cap.map(|_| "this spec has a limit on moves"))
}

/// All that an algorithm is given.
#[derive(Clone, Copy)]
pub struct Job<'j> {
    pub plan: &'j Plan,
    pub query: &'j Query<'j>,
    pub facts: &'j Facts,
    pub options: &'j Options,
    /// `None` for a space that is not a spec's.
    pub runner: Option<&'j dyn Runner>,
    pub aids: Aids<'j>,
}

/// What only some algorithms need.
#[derive(Clone, Copy, Default)]
pub struct Aids<'a> {
    pub block_heuristic: Option<&'a dyn BlockHeuristic>,
    /// The goals, and the space that leads back from them.
    pub far_end: Option<(&'a [u64], &'a dyn Space)>,
    pub redundant: Redundant<'a>,
    pub optimism: Optimism<'a>,
    pub ranking: Option<&'a dyn Ranking>,
    pub derived: Option<&'a Derived>,
    /// No solution costs less. A trial is not told.
    pub least: Option<u64>,
    pub checkpoint: Option<&'a CaseCheckpoint>,
    pub peers: Option<&'a dyn Peers>,
}

impl Job<'_> {
    /// Carries out the plan. A change of store on the way is added to `remarks`.
    pub fn solve(&self, remarks: &mut Vec<String>) -> Result<Option<Solution>, Halt> {
        self.in_some_store(remarks, |job| job.under_cap(|query| (job.plan.algorithm.value.run)(&Job { query, ..*job })))
    }

    /// Runs a search within the plan's cap on moves.
    pub fn under_cap<E>(
        &self,
        search: impl FnOnce(&Query) -> Result<Option<Solution>, E>,
    ) -> Result<Option<Solution>, E> {
        let Some(most) = self.plan.max_moves else { return search(self.query) };
        let without_counts =
            |found: Solution| Solution { states: uncounted(&found.states, self.query.space.words()), ..found };
        within_cap(self.query, most, search).map(|found| found.map(without_counts))
    }

    /// The same job as a side search, which leaves nothing in a checkpoint and needs no other process.
    pub fn aside(&self) -> Self {
        Job { aids: Aids { checkpoint: None, peers: None, ..self.aids }, ..*self }
    }

    /// The states at each depth.
    pub fn census(&self, remarks: &mut Vec<String>) -> Result<Vec<u64>, Halt> {
        self.in_some_store(remarks, |job| Ok(job.breadth_first()?.by_depth))
    }

    fn in_some_store<T>(&self, remarks: &mut Vec<String>, search: impl Fn(&Job) -> Result<T, Stop>) -> Result<T, Halt> {
        match search(self) {
            Ok(found) => Ok(found),
            Err(Stop::Halt(halt)) => Err(halt),
            Err(Stop::Outgrown) => {
                let plan = &self.plan.with_next_store();
                remarks.push(plan.store.why.to_owned());
                self.query.budget.recount();
                Job { plan, ..*self }.in_some_store(remarks, search)
            }
        }
    }

    /// Tells apart the searches of one case that see different states.
    pub(super) fn space_key(&self) -> impl Hash {
        let Plan { pruning, heuristic, symmetry, .. } = *self.plan;
        let claims = (pruning.is_stated, pruning.has_patterns, heuristic.is_stated, heuristic.has_patterns);
        (self.query.starts, self.query.aim == Aim::Census, claims, symmetry as u8)
    }

    fn passes(&self) -> Passes {
        let key = (self.space_key(), self.plan.is_lean(), self.aids.redundant.is_some());
        Passes::new(self.aids.checkpoint.map(|checkpoint| checkpoint.log("passes", key)), self.plan.heuristic.derived)
    }
}

fn best_first(job: &Job) -> Result<Option<Solution>, Stop> {
    let (query, tries_beams) = (job.query, job.plan.tries_beams);
    match (job.plan.store.value, job.aids.block_heuristic.zip(job.facts.block_field)) {
        (Store::Table, _) => best_first_in_table(query, tries_beams),
        (Store::Blocks, Some((heuristic, field))) => {
            astar::search(query, &mut BlockNodes::new(query, heuristic, field), tries_beams)
        }
        _ => astar::search(query, &mut HashedNodes::new(query, None), tries_beams),
    }
}

/// It begins with a hash table, so that a small search pays for no large table. Its costs are as narrow as will do.
fn best_first_in_table(query: &Query, tries_beams: bool) -> Result<Option<Solution>, Stop> {
    /// The table takes over once there is a state for every so many of its entries: sooner, if it is a small one.
    const ENTRIES_A_STATE: usize = 32;
    const ENTRIES_A_STATE_IF_SMALL: usize = 256;
    const SMALL_BITS: usize = 23;
    /// A table of so few bits is as quick to clear as a hash table is to set up.
    const TINY_BITS: usize = 16;
    let begun_again =
        |result: &Result<_, Stop>| matches!(result, Err(Stop::Outgrown)).then(|| query.budget.recount()).is_some();
    let bits = query.space.shape().bits;
    let mut result = Err(Stop::Outgrown);
    if bits > TINY_BITS {
        let mut nodes = HashedNodes::new(query, None);
        nodes.most_states = (1 << bits) / if bits <= SMALL_BITS { ENTRIES_A_STATE_IF_SMALL } else { ENTRIES_A_STATE };
        result = astar::search(query, &mut nodes, tries_beams);
    }
    if begun_again(&result) {
        result = astar::search(query, &mut TableNodes::<u32>::new(query)?, tries_beams);
    }
    if begun_again(&result) {
        result = astar::search(query, &mut TableNodes::<u64>::new(query)?, tries_beams);
    }
    result
}

fn deepening(job: &Job) -> Result<Option<Solution>, Stop> {
    // Where costs differ, which path is found may depend on what the passes before have left in the memo.
    let may_skip = !job.query.wants_path || job.query.space.shape().step_cost.is_some();
    let passes = if may_skip { job.passes() } else { job.aside().passes() };
    Ok(iddfs::search(job.query, job.plan.memo_states, passes)?)
}

fn from_both_ends(job: &Job) -> Result<Option<Solution>, Stop> {
    let (goals, backward) = job.aids.far_end.ok_or_else(|| error!("the search has no goals to begin from"))?;
    match job.query.space.shape().step_cost {
        Some(step_cost) => Ok(bidirectional_bfs::search(job.query, backward, goals, step_cost)?),
        None => bidirectional::search(job.query, backward, goals),
    }
}

fn lean_deepening(job: &Job) -> Result<Option<Solution>, Stop> {
    idastar::search(job.query, job.aids.redundant, job.aids.least, job.passes())
}

fn with_dominance(job: &Job) -> Result<Option<Solution>, Stop> {
    branch_and_bound::search(job.query, &job.facts.dominance, job.aids.optimism)
}

/// The cheapest of the solutions from each start. Where the equations have too many, it stops as if memory were full.
fn by_elimination(job: &Job) -> Result<Option<Solution>, Stop> {
    let (query, words, mut best) = (job.query, job.query.space.words(), None::<Solution>);
    let Some(Derived { ground, counters: Some(counters), .. }) = job.aids.derived else { return Ok(None) };
    for start in query.starts.chunks(words) {
        let (mut codes, mut found) = (ground.codes(start), Solution { cost: 0, states: start.to_vec(), best: None });
        let Some(uses) = counters.solve(&codes, query.budget)?.ok_or(Limit::Memory)? else { continue };
        for rule in ground.rules.iter().zip(uses).flat_map(|(rule, times)| std::iter::repeat_n(rule, times.into())) {
            codes = rule.applied(&codes);
            found.states.extend(ground.packed(&codes, words));
            found.cost = found.cost.saturating_add(rule.cost);
        }
        best = best.filter(|best| best.cost <= found.cost).or(Some(found));
    }
    if best.as_ref().is_some_and(|best| best.cost > MAX_COST) { Err(cost_overflow().into()) } else { Ok(best) }
}
