//! A greedy search from the goals to a start, for a puzzle with a set of members to move.
//!
//! Members that must be packed into place in the right order mislead a forward search, since each looks near its end
//! wherever it goes in first. Backwards they only have to be taken out.

use crate::heuristic::{MAX_TOGETHER, Split, Subsets};
use crate::lang::Evaluated;
use crate::limits::{Effort, Halt};
use crate::model::derived::{Derived, GroundSpace};
use crate::search::weighted_astar::{self, Order};
use crate::search::{
    Aim, Heuristic, Measure, Pausable, Query, Searched, Shape, Solution, Space, Successors, resume, reversed,
};
use crate::solve::knowledge::MAX_GOAL_STATES;
use crate::solve::search::Search;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// The steps that a state takes to expand or generate, and a subset to look up. An entry of a table takes one to fill.
const STATE_STEPS: f64 = 8.0;
const LOOKUP_STEPS: f64 = 0.03;
/// A table may take so many times the steps of a turn, since it serves every later turn too.
const TABLE_SHARE: f64 = 2.0;

pub struct Backward<'b> {
    search: &'b Search<'b>,
    space: Arc<Reversed>,
    goals: Arc<[u64]>,
    split: Split,
    /// It goes on from turn to turn, until a table comes in that keeps more members together.
    run: Option<Pausable<'b, Searched>>,
    together: usize,
}

/// The rules read backwards, with the starts for goals.
struct Reversed {
    predecessors: GroundSpace,
    starts: FxHashSet<Vec<u64>>,
}

struct Guide {
    table: Subsets,
    words: usize,
}

impl<'b> Backward<'b> {
    /// `None` if the case does not suit it, or takes more steps to read backwards.
    pub fn new(search: &'b Search<'b>, derived: &Arc<Derived>, steps: f64) -> Option<Backward<'b>> {
        let split = Split::new(&search.problem.layout, derived.member_set()?.variable);
        let (shape, effort) = (search.rules.shape(), Effort::new(steps as u64, search.budget));
        let goals = derived.goal_states(shape.words, MAX_GOAL_STATES, &effort)?.into();
        let predecessors = GroundSpace::new(derived, &derived.inverse_rules(&effort)?, shape);
        let starts = search.starts.chunks(shape.words).map(<[u64]>::to_vec).collect();
        Some(Backward {
            search,
            space: Arc::new(Reversed { predecessors, starts }),
            goals,
            split,
            run: None,
            together: 0,
        })
    }

    /// Searches for about so many steps more, and adds those that it takes to `spent`. After an error it is of no use.
    /// That it finds nothing proves nothing.
    pub fn resume(&mut self, steps: f64, spent: &mut f64) -> Searched {
        *spent += self.grow_table(steps)?;
        let (Some(run), Search { budget, starts, rules, .. }) = (&mut self.run, self.search) else { return Ok(None) };
        let weight = STATE_STEPS + LOOKUP_STEPS * self.split.subsets(starts, rules.words(), self.together) as f64;
        let began = budget.work();
        let taken = || (budget.work() - began) as f64 * weight;
        let ended = resume(run.as_mut(), |_| taken() < steps);
        *spent += taken();
        self.run.take_if(|_| ended.is_some());
        let found = ended.transpose()?.flatten();
        Ok(found.map(|found| Solution { states: reversed(&found.states, rules.words()), ..found }))
    }

    /// Begins again if so many steps pay for a larger table. Gives the steps that this took.
    fn grow_table(&mut self, steps: f64) -> Evaluated<f64> {
        let (Search { budget, starts, rules, .. }, split, words) =
            (self.search, &self.split, self.search.rules.words());
        let sizes = (self.together + 1..=split.members(starts, words).min(MAX_TOGETHER)).rev();
        let mut prices = sizes.filter_map(|together| Some((together, split.entries(together)? as f64)));
        let Some((together, price)) = prices.find(|(_, price)| *price <= steps * TABLE_SHARE) else { return Ok(0.0) };
        (self.run, self.together) = (None, together);
        let Some(table) = Subsets::from_starts(split, together, rules, starts, budget)? else { return Ok(price) };
        let (space, goals, guide) = (self.space.clone(), self.goals.clone(), Guide { table, words });
        self.run = Some(Box::pin(async move {
            let (space, heuristic, threads) = (&*space, Some(&guide as _), &|| 1);
            let query = Query {
                space,
                heuristic,
                starts: &goals,
                budget,
                aim: Aim::Goal,
                wants_path: true,
                threads,
                share: None,
            };
            weighted_astar::search(&query, Order::Greedy, None).await
        }));
        Ok(price)
    }
}

impl Space for Reversed {
    fn shape(&self) -> Shape {
        self.predecessors.shape()
    }

    fn expand(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        self.predecessors.expand(states, out)
    }

    fn measure(&self, _: Measure, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        *out = states.chunks_exact(self.words()).map(|state| self.starts.contains(state).into()).collect();
        Ok(())
    }
}

impl Heuristic for Guide {
    /// The table counts moves, which bounds no cost.
    fn bounds(&self, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        out.clear();
        out.resize(states.len() / self.words, 0);
        Ok(())
    }

    fn guesses(&self, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        self.bounds(states, out).map(|()| self.table.add_all(states, self.words, out))
    }
}
