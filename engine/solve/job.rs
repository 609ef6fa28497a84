//! Runs a plan's method on its store.

use super::Options;
use super::algorithms::Method;
use super::plan::{Plan, Store};
use super::search::Notes;
use crate::checkpoint::{CaseCheckpoint, Passes};
use crate::codegen::Runner;
use crate::limits::{Limit, locked};
use crate::model::derived::Derived;
use crate::model::{Domain, Facts, Field, Problem};
use crate::search::bfs::Layered;
use crate::search::branch_and_bound::{self, Optimism};
use crate::search::capped::Capped;
use crate::search::deepening::{self, Redundant};
use crate::search::layers::{Peers, Ranking};
use crate::search::nodes::{BlockNodes, HashedNodes, Stop, TableNodes};
use crate::search::sweep::{self, Carried, Sample, Sum};
use crate::search::{Aim, BlockHeuristic, MAX_COST, Query, Searched, Solution, Space, cost_overflow};
use crate::search::{astar, bidirectional, bidirectional_bfs};
use std::hash::Hash;
use std::sync::Mutex;

type Found = Result<Option<Solution>, Stop>;

/// All that an algorithm is given.
#[derive(Clone, Copy)]
pub struct Job<'j> {
    pub plan: &'j Plan,
    pub query: &'j Query<'j>,
    pub facts: &'j Facts,
    pub options: &'j Options,
    /// `None` for a space that is not a spec's.
    pub runner: Option<&'j dyn Runner>,
    pub extras: Extras<'j>,
}

/// What only some algorithms need.
#[derive(Clone, Copy, Default)]
pub struct Extras<'a> {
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
    pub notes: Option<&'a Mutex<Notes>>,
    /// Asked when memory is full.
    #[cfg_attr(not(hosted), expect(dead_code))]
    pub may_spill: Option<&'a (dyn Fn() -> bool + Sync)>,
}

impl Job<'_> {
    pub async fn solve(&self) -> Searched {
        let capped = Capped::new(self.query, self.plan.max_moves);
        let found = Job { query: &capped.query(), ..*self }.in_some_store().await?;
        Ok(capped.restored(found))
    }

    /// The same job as a side search, which leaves no remark, nothing in a checkpoint or on disk, and needs no other process.
    pub fn aside(&self) -> Self {
        Job { extras: Extras { checkpoint: None, peers: None, notes: None, may_spill: None, ..self.extras }, ..*self }
    }

    pub(super) fn remark(&self, remark: &str) {
        self.extras.notes.inspect(|notes| locked(notes).remark(remark.to_owned()));
    }

    async fn in_some_store(&self) -> Searched {
        let mut plan = *self.plan;
        loop {
            match (Job { plan: &plan, ..*self }).run().await {
                Ok(found) => return Ok(found),
                Err(Stop::Halt(halt)) => return Err(halt),
                Err(Stop::Outgrown) => plan = plan.with_next_store(),
            }
            self.remark(plan.store.why);
            self.query.budget.recount();
        }
    }

    async fn run(&self) -> Found {
        let Job { query, plan, facts, extras, .. } = *self;
        Ok(match plan.method.value {
            Method::Bfs => {
                let Layered { by_depth, solution } = self.breadth_first().await?;
                if let Some(notes) = extras.notes {
                    locked(notes).by_depth = by_depth;
                }
                solution
            }
            Method::Dijkstra | Method::Astar | Method::AstarWithCuts => self.best_first().await?,
            Method::Iddfs | Method::Idastar => {
                // Where costs differ, which path is found may depend on what the passes before have left in the memo.
                let may_skip = !query.wants_path || query.space.shape().step_cost.is_some();
                let passes = if may_skip { self.passes() } else { self.aside().passes() };
                deepening::with_memo(query, plan.memo_states, passes).await?
            }
            Method::MemolessIdastar => {
                deepening::without_memo(query, extras.redundant, extras.least, self.passes()).await?
            }
            Method::Bidirectional => self.two_way().await?,
            Method::BranchAndBound => branch_and_bound::search(query, &facts.dominance, extras.optimism).await?,
            Method::Elimination => by_elimination(self)?,
            Method::Sweep => self.sweep().await?,
            other => unreachable!("{} never leads", other.name()),
        })
    }

    async fn best_first(&self) -> Found {
        let (query, tries_beams) = (self.query, self.plan.tries_beams);
        match (self.plan.store.value, self.extras.block_heuristic.zip(self.facts.block_field)) {
            (Store::Table, _) => best_first_in_table(query, tries_beams).await,
            (Store::Blocks, Some((heuristic, field))) => {
                astar::search(query, &mut BlockNodes::new(query, heuristic, field), tries_beams).await
            }
            _ => astar::search(query, &mut HashedNodes::new(query, None), tries_beams).await,
        }
    }

    /// Where the space turns out not to suit it, it stops as if memory were full.
    async fn sweep(&self) -> Found {
        let (query, Some(runner)) = (self.query, self.runner) else { return Err(Limit::Memory.into()) };
        let (fields, carried) = key_fields(runner.problem(), self.facts);
        let sample = Sample::new(query.space, query.starts, query.budget);
        match sample.sweep(&fields, async |order| sweep::forward(query, order, carried).await).await {
            Err(Stop::Outgrown) => Err(Limit::Memory.into()),
            swept => Ok(swept?.solution),
        }
    }

    async fn two_way(&self) -> Found {
        let (goals, backward) = self.extras.far_end.ok_or_else(|| error!("the search has no goals to begin from"))?;
        match self.query.space.shape().step_cost {
            Some(step_cost) => Ok(bidirectional_bfs::search(self.query, backward, goals, step_cost).await?),
            None => bidirectional::search(self.query, backward, goals).await,
        }
    }

    /// Tells apart the searches of one case that see different states.
    pub(super) fn space_key(&self) -> impl Hash {
        let Plan { pruning, heuristic, symmetry, .. } = *self.plan;
        let claims = (pruning.is_stated, pruning.has_patterns, heuristic.is_stated, heuristic.has_patterns);
        (self.query.starts, self.query.aim == Aim::Census, claims, symmetry as u8)
    }

    fn passes(&self) -> Passes {
        let key = (self.space_key(), self.plan.is_memoless(), self.extras.redundant.is_some());
        Passes::new(self.extras.checkpoint.map(|checkpoint| checkpoint.log("passes", key)), self.plan.heuristic.derived)
    }
}

/// The fields that a sweep tells states apart by: all but a running total, which it carries along.
pub fn key_fields(problem: &Problem, facts: &Facts) -> (Vec<Field>, Carried) {
    match problem.rule_facts.total.zip(facts.dominance.total) {
        Some((at, (field, is_more_better)))
            if let Domain::Range { low, high } = problem.layout.variables[at].domain =>
        {
            (
                problem.layout.fields_but(at),
                Carried::Sum(Sum { field, is_more_better, greatest: Some(high.abs_diff(low)) }),
            )
        }
        _ => (problem.layout.fields(), Carried::Nothing),
    }
}

/// It begins with a hash table, so that a small search pays for no large table. Its costs are as narrow as will do.
async fn best_first_in_table(query: &Query<'_>, tries_beams: bool) -> Found {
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
        result = astar::search(query, &mut nodes, tries_beams).await;
    }
    if begun_again(&result) {
        result = astar::search(query, &mut TableNodes::<u32>::new(query)?, tries_beams).await;
    }
    if begun_again(&result) {
        result = astar::search(query, &mut TableNodes::<u64>::new(query)?, tries_beams).await;
    }
    result
}

/// The cheapest of the solutions from each start. Where the equations have too many, it stops as if memory were full.
fn by_elimination(job: &Job) -> Found {
    let (query, words, mut best) = (job.query, job.query.space.words(), None::<Solution>);
    let Some(Derived { ground, counters: Some(counters), .. }) = job.extras.derived else { return Ok(None) };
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
