//! Weighted A* and greedy best-first search, which trust the heuristic more than the cost so far and so find a solution
//! sooner, though not the best.

use super::store::{Interner, PagedList, append};
use super::{DEAD, MAX_COST, Measure, Query, Searched, Solution, Space, Successors, Tally, cost_overflow};
use crate::limits::{Budget, Halt};
use std::collections::BTreeMap;

const BATCH: usize = 16;
/// A weight counts in parts of this size, rounded down.
const WEIGHT_UNIT: u64 = 64;
const NO_PARENT: u64 = u32::MAX as u64;
/// The words of a node: its cost, its bound, and its parent.
const NODE: usize = 3;
/// Beside the parent: the state has been reached more cheaply since it was last expanded.
const OPEN: u64 = 1 << 32;

#[derive(Clone, Copy)]
pub enum Order {
    /// By the heuristic's guess alone. No state is expanded twice, so nothing is proved of the cost.
    Greedy,
    /// By the cost and so many times the bound. A solution costs at most so many times the least.
    Weighted(f64),
}

struct Frontier {
    order: Order,
    ceiling: Option<u64>,
    /// Whether a state was left out only because its cost is too large to hold.
    has_overflowed: bool,
    states: Interner,
    nodes: PagedList<u64>,
    /// Priorities fall as well as rise, which a radix heap does not allow.
    open: BTreeMap<u64, Vec<u32>>,
    bounds: Vec<i64>,
}

/// Seeks a solution that costs no more than `ceiling`. `Ok(None)` proves that there is none, if the search is weighted
/// or there is no ceiling.
pub async fn search(query: &Query<'_>, order: Order, ceiling: Option<u64>) -> Searched {
    let (space, mut successors, mut tally) = (query.space, Successors::default(), Tally::new(query));
    let (states, nodes, open, bounds) = (Interner::new(space.words()), PagedList::new(), BTreeMap::new(), Vec::new());
    let mut frontier = Frontier { order, ceiling, has_overflowed: false, states, nodes, open, bounds };
    frontier.open(query, &[NO_PARENT as u32], &Successors::of_nothing(query.starts, space.words()), None)?;
    let (mut batch, mut goals) = (Vec::new(), Vec::new());
    while frontier.take_batch(&mut batch, if query.has_slow_heuristic() { 1 } else { BATCH }) {
        let states = frontier.listed(&batch);
        space.measure(Measure::Goal, &states, &mut goals)?;
        if let Some(at) = goals.iter().position(|&goal| goal != 0) {
            frontier.prove_bound(query.budget, &batch);
            return Ok(Some(frontier.solution(space, batch[at])?));
        }
        space.expand(&states, &mut successors)?;
        frontier.open(query, &batch, &successors, space.shape().step_cost)?;
        if tally.add(&successors) {
            tally.report(0).await?;
        }
    }
    if frontier.has_overflowed { Err(cost_overflow()) } else { Ok(None) }
}

impl Frontier {
    fn node(&mut self, number: u32) -> &mut [u64] {
        &mut self.nodes[number as usize * NODE..][..NODE]
    }

    fn listed(&self, numbers: &[u32]) -> Vec<u64> {
        let mut states = Vec::new();
        numbers.iter().for_each(|&number| append(&mut states, self.states.state(number)));
        states
    }

    /// Closes some nodes of the least priority, the latest first. Says whether any was left in the queue.
    fn take_batch(&mut self, batch: &mut Vec<u32>, size: usize) -> bool {
        let Some(mut least) = self.open.first_entry() else { return false };
        let bucket = least.get_mut();
        batch.clear();
        batch.extend(bucket.drain(bucket.len().saturating_sub(size)..).rev());
        if bucket.is_empty() {
            least.remove();
        }
        batch.retain(|&number| {
            let links = &mut self.node(number)[2];
            std::mem::replace(links, *links & !OPEN) & OPEN != 0
        });
        true
    }

    fn open(
        &mut self,
        query: &Query,
        parents: &[u32],
        successors: &Successors,
        step_cost: Option<u64>,
    ) -> Result<(), Halt> {
        let (words, budget, known) = (query.space.words(), query.budget, self.states.len());
        let (may_reopen, mut opened) = (matches!(self.order, Order::Weighted(_)), Vec::new());
        self.states.prefetch(&successors.states);
        for (at, &parent) in parents.iter().enumerate().rev() {
            let so_far = if u64::from(parent) == NO_PARENT { 0 } else { self.node(parent)[0] };
            for next in successors.of(at).rev() {
                let cost = so_far.saturating_add(successors.cost(next, step_cost));
                let node = [cost, 0, u64::from(parent) | OPEN];
                match self.states.intern(successors.state(next, words), budget)? {
                    (_, true) => self.nodes.append(&node, budget)?,
                    (number, false) if may_reopen && cost < self.node(number)[0] => {
                        self.node(number).copy_from_slice(&node);
                        opened.push(number);
                    }
                    _ => {}
                }
            }
        }
        opened.extend(known as u32..self.states.len() as u32);
        budget.count((self.states.len() - known) as u64)?;
        self.enqueue(query, &opened)
    }

    fn enqueue(&mut self, query: &Query, opened: &[u32]) -> Result<(), Halt> {
        let states = self.listed(opened);
        match (self.order, query.heuristic) {
            (Order::Greedy, Some(heuristic)) => heuristic.guesses(&states, &mut self.bounds)?,
            _ => query.bounds(&states, &mut self.bounds)?,
        }
        for (at, &number) in opened.iter().enumerate() {
            let (cost, bound) = (self.node(number)[0], self.bounds[at] as u64);
            let (least, priority) = match self.order {
                Order::Greedy => (cost, bound),
                Order::Weighted(weight) => {
                    let weighted = bound.saturating_mul((weight * WEIGHT_UNIT as f64) as u64);
                    (cost.saturating_add(bound), cost.saturating_mul(WEIGHT_UNIT).saturating_add(weighted))
                }
            };
            if bound == DEAD as u64 || least > self.ceiling.unwrap_or(MAX_COST) {
                self.has_overflowed |= bound != DEAD as u64 && self.ceiling.is_none();
                self.node(number)[2] &= !OPEN;
            } else {
                self.node(number)[1] = bound;
                self.open.entry(priority).or_default().push(number);
            }
        }
        Ok(())
    }

    /// Some node of a best solution is open at its least cost, or in the batch, unless the ceiling has cut it off.
    fn prove_bound(&self, budget: &Budget, batch: &[u32]) {
        let Order::Weighted(_) = self.order else { return };
        let open = self.nodes.chunks(NODE).filter(|node| node[2] & OPEN != 0);
        let nodes = open.chain(batch.iter().map(|&number| &self.nodes[number as usize * NODE..][..NODE]));
        budget.prove(nodes.map(|node| node[0] + node[1]).min().unwrap_or(0));
    }

    /// An ancestor may have become cheaper since the goal was reached, so the cost is added up anew.
    fn solution(&self, space: &dyn Space, goal: u32) -> Result<Solution, Halt> {
        let parent = |&child: &u32| Some(self.nodes[child as usize * NODE + 2] as u32).filter(|&up| up != u32::MAX);
        let backwards: Vec<u32> = std::iter::successors(Some(goal), parent).collect();
        solution_along(space, &self.states, &backwards)
    }
}

/// `backwards` are the numbers of the states from a goal to a start.
pub(super) fn solution_along(space: &dyn Space, states: &Interner, backwards: &[u32]) -> Result<Solution, Halt> {
    let (words, mut moves, mut cost) = (space.words(), Successors::default(), 0u64);
    for two in backwards.windows(2) {
        space.expand(states.state(two[1]), &mut moves)?;
        let ways = moves.of(0).filter(|&next| moves.state(next, words) == states.state(two[0]));
        cost = cost.saturating_add(ways.map(|next| moves.cost(next, space.shape().step_cost)).min().unwrap_or(0));
    }
    let states = backwards.iter().rev().flat_map(|&number| states.state(number)).copied().collect();
    if cost > MAX_COST { Err(cost_overflow()) } else { Ok(Solution { cost, states, best: None }) }
}
