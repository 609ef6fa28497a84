//! IDA* with no memory of states, on every core. It suits a space with a good bound and few ways to each state.
//!
//! The first few layers are listed once, without duplicates. In each pass the threads take those roots a group at a time,
//! and the solution under the earliest group counts. Depth-first order is kept, so where moves cost the same the path is
//! the first best one in the order of the moves, whatever the bound and the number of threads.

use super::nodes::Stop;
use super::store::{Interner, append, same};
use super::{DEAD, MAX_COST, Measure, Query, Solution, Successors, cost_overflow, reversed};
use crate::checkpoint::Passes;
use crate::limits::{Halt, in_parallel};
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// The states of one level that are expanded together, so that their table lookups overlap.
const BATCH: usize = 256;
const LEAST_ROOTS: usize = 2000;
const MAX_ROOT_DEPTH: usize = 24;
/// The share of the roots that each round of a pass goes up to. The first rounds show how long the pass will be.
const ROUNDS: [usize; 4] = [1024, 128, 16, 1];
/// A round is cut into about so many groups of roots, if it will take this much work.
const GROUPS: usize = 128;
const PARALLEL_WORK: u64 = 1 << 17;
/// A round that is not cut up reports its progress once it has taken this much, which is more than was foreseen.
const OVERRUN: u64 = 4 * PARALLEL_WORK;
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Node {
    cost: u64,
    parent: u32,
    /// The position of its move among the successors of its parent.
    last_move: u32,
}

/// A tree of states, with each node's parent before it.
#[derive(Clone, Default)]
struct Stack {
    states: Vec<u64>,
    nodes: Vec<Node>,
}

/// For each move, those that need not follow it, as bits. It is used in the states that have all the moves.
pub type Redundant<'r> = Option<&'r [u128]>;

struct Walk<'w> {
    query: &'w Query<'w>,
    redundant: Redundant<'w>,
    threshold: u64,
    /// The least estimate past the threshold.
    next_threshold: u64,
    stack: Stack,
    offered: Stack,
    /// For each level of the stack, its first node and its next to expand.
    levels: Vec<(usize, usize)>,
    successors: Successors,
    limits: Vec<i64>,
    numbers: Vec<i64>,
    work: [u64; 2],
    /// The work of the round so far, if this walk does it all. Reports from several would depend on their timing.
    sole_work: Option<u64>,
}

/// No solution may cost less than `least`. With none, this is a trial: it begins at 0, and can be ended at any time.
pub fn search(
    query: &Query,
    redundant: Redundant,
    least: Option<u64>,
    mut passes: Passes,
) -> Result<Option<Solution>, Stop> {
    let (top, first_root) = first_layers(query)?;
    let (roots, mut threshold) = (top.nodes.len() - first_root, least.unwrap_or(0));
    while threshold <= MAX_COST {
        let (began, mut next_threshold, mut done) = (query.budget.work(), u64::MAX, 0);
        for end in ROUNDS.map(|share| roots.div_ceil(share)) {
            let work_each = (query.budget.work() - began) / done.max(1) as u64;
            query.report(threshold, work_each * (roots - done) as u64)?;
            let groups = if least.is_none() || work_each * ((end - done) as u64) < PARALLEL_WORK { 1 } else { GROUPS };
            let search = || round(query, redundant, threshold, &top, first_root + done..first_root + end, groups);
            // Where there are few roots, a round may have none.
            match if done < end { passes.part((threshold, end), query.budget, search)? } else { Err(u64::MAX) } {
                Ok(solution) => return Ok(Some(solution)),
                Err(next) => (next_threshold, done) = (next_threshold.min(next), end),
            }
        }
        threshold = next_threshold;
    }
    if threshold == u64::MAX { Ok(None) } else { Err(cost_overflow().into()) }
}

/// The layers, and where the last begins. That is the first if costs differ, and none is past one that has a goal.
fn first_layers(query: &Query) -> Result<(Stack, usize), Halt> {
    let (space, words) = (query.space, query.space.words());
    let (mut seen, mut nodes, mut first) = (Interner::new(words), Vec::new(), 0);
    let (mut successors, mut goals) = (Successors::default(), Vec::new());
    for start in query.starts.chunks(words) {
        nodes.extend(seen.intern(start, query.budget)?.1.then_some(Node { cost: 0, parent: NONE, last_move: NONE }));
    }
    for depth in 1..=MAX_ROOT_DEPTH as u64 {
        let layer = &seen.states()[first * words..];
        space.measure(Measure::Goal, layer, &mut goals)?;
        let Some(step_cost) = space.shape().step_cost.filter(|_| goals.len() < LEAST_ROOTS && !goals.contains(&1))
        else {
            break;
        };
        space.expand(layer, &mut successors)?;
        query.budget.tally(goals.len() as u64, (successors.states.len() / words) as u64);
        for (at, parent) in (first as u32..nodes.len() as u32).enumerate() {
            for next in successors.of(at) {
                let node = Node { cost: depth.saturating_mul(step_cost), parent, last_move: NONE };
                nodes.extend(seen.intern(successors.state(next, words), query.budget)?.1.then_some(node));
            }
        }
        first += goals.len();
    }
    Ok((Stack { states: seen.states().to_vec(), nodes }, first))
}

/// A solution, or the next threshold.
fn round(
    query: &Query,
    redundant: Redundant,
    threshold: u64,
    top: &Stack,
    roots: Range<usize>,
    groups: usize,
) -> Result<Result<Solution, u64>, Halt> {
    let size = roots.len().div_ceil(groups).max(1);
    let (taken, first_ended) = (AtomicUsize::new(roots.start), AtomicUsize::new(usize::MAX));
    let results = in_parallel(0..(query.threads)().min(groups), |_| {
        let (offered, levels, successors, limits, numbers, work) = Default::default();
        let mut walk = Walk {
            query,
            redundant,
            threshold,
            next_threshold: u64::MAX,
            stack: top.clone(),
            offered,
            levels,
            successors,
            limits,
            numbers,
            work,
            sole_work: (groups == 1).then_some(0),
        };
        loop {
            let first = taken.fetch_add(size, Relaxed);
            if first >= roots.end.min(first_ended.load(Relaxed)) {
                return Err(walk.next_threshold);
            } else if let Some(ended) =
                walk.below(first..roots.end.min(first + size), || first_ended.load(Relaxed) < first).transpose()
            {
                first_ended.fetch_min(first, Relaxed);
                return Ok((first, ended));
            }
        }
    });
    let next = results.iter().filter_map(|result| result.as_ref().err()).copied().min().unwrap_or(u64::MAX);
    results.into_iter().flatten().min_by_key(|(first, _)| *first).map_or(Ok(Err(next)), |(_, ended)| ended.map(Ok))
}

impl Walk<'_> {
    fn below(&mut self, roots: Range<usize>, is_needless: impl Fn() -> bool) -> Result<Option<Solution>, Halt> {
        let words = self.query.space.words();
        self.offered.states = self.stack.states[roots.start * words..roots.end * words].to_vec();
        self.offered.nodes = self.stack.nodes[roots].to_vec();
        self.descend()?;
        let mut found = None;
        while let Some((first, next)) = self.levels.last_mut().filter(|_| found.is_none()) {
            let batch = *next..self.stack.nodes.len().min(*next + BATCH);
            *next = batch.end;
            if batch.is_empty() || is_needless() {
                self.stack.nodes.truncate(*first);
                self.stack.states.truncate(*first * words);
                self.levels.pop();
                continue;
            }
            found = self.visit(batch)?;
            if self.work[1] > 1 << 13 {
                self.count()?;
            }
        }
        self.count().map(|()| found)
    }

    fn count(&mut self) -> Result<(), Halt> {
        let [expanded, generated] = std::mem::take(&mut self.work);
        self.query.budget.tally(expanded, generated);
        self.sole_work = self.sole_work.map(|work| work + expanded + generated);
        if let Some(work) = self.sole_work.filter(|&work| work > OVERRUN) {
            self.query.report(self.threshold, work)?;
        }
        Ok(self.query.budget.count(expanded).and_then(|()| self.query.budget.poll())?)
    }

    fn visit(&mut self, batch: Range<usize>) -> Result<Option<Solution>, Halt> {
        let (space, Stack { states, nodes }) = (self.query.space, &self.stack);
        let (words, step_cost) = (space.words(), space.shape().step_cost);
        let state = |node: usize| &states[node * words..][..words];
        let own = &states[batch.start * words..batch.end * words];
        space.measure(Measure::Goal, own, &mut self.numbers)?;
        if let Some(goal) = self.numbers.iter().position(|&goal| goal != 0).map(|at| batch.start + at) {
            let ancestors = std::iter::successors(Some(goal), |&node| {
                Some(nodes[node].parent).filter(|&own| own != NONE).map(|own| own as usize)
            });
            let backwards: Vec<u64> = ancestors.flat_map(state).copied().collect();
            return Ok(Some(Solution { cost: nodes[goal].cost, states: reversed(&backwards, words), best: None }));
        }
        space.expand(own, &mut self.successors)?;
        self.offered.states.clear();
        self.offered.nodes.clear();
        for (at, parent) in batch.clone().enumerate() {
            let (node, moves) = (nodes[parent], self.successors.of(at));
            let pairs = self.redundant.filter(|pairs| pairs.len() == moves.len());
            let banned = pairs.and_then(|pairs| pairs.get(node.last_move as usize)).copied().unwrap_or(0);
            // A move that undoes the one before it leads nowhere new.
            let undone = state(if node.parent == NONE { parent } else { node.parent as usize });
            for (last_move, next) in (0u32..).zip(moves) {
                let successor = self.successors.state(next, words);
                if banned >> (last_move & 127) & 1 == 0 && !same(successor, undone) && !same(successor, state(parent)) {
                    append(&mut self.offered.states, successor);
                    let cost = node.cost.saturating_add(self.successors.cost(next, step_cost));
                    self.offered.nodes.push(Node {
                        cost,
                        parent: parent as u32,
                        last_move: pairs.map_or(NONE, |_| last_move),
                    });
                }
            }
        }
        self.work = [self.work[0] + batch.len() as u64, self.work[1] + self.offered.nodes.len() as u64];
        self.descend().map(|()| None)
    }

    /// Pushes a level of the offered states that are within the threshold.
    fn descend(&mut self) -> Result<(), Halt> {
        let (words, first, Stack { states, nodes }) =
            (self.query.space.words(), self.stack.nodes.len(), &mut self.offered);
        self.limits.clear();
        self.limits.extend(nodes.iter().map(|node| (self.threshold as i64).saturating_sub_unsigned(node.cost)));
        match self.query.heuristic {
            Some(heuristic) => heuristic.bounds_up_to(states, Some(&self.limits), &mut self.numbers)?,
            None => self.query.bounds(states, &mut self.numbers)?,
        }
        let mut kept = 0;
        for at in 0..nodes.len() {
            let estimate = if self.numbers[at] == DEAD {
                u64::MAX
            } else {
                nodes[at].cost.saturating_add(self.numbers[at] as u64).min(MAX_COST + 1)
            };
            let is_within = estimate <= self.threshold;
            self.next_threshold = self.next_threshold.min(if is_within { u64::MAX } else { estimate });
            nodes[kept] = nodes[at];
            (0..words).for_each(|word| states[kept * words + word] = states[at * words + word]);
            kept += usize::from(is_within);
        }
        self.stack.nodes.extend_from_slice(&nodes[..kept]);
        self.stack.states.extend_from_slice(&states[..kept * words]);
        self.levels.push((first, first));
        Ok(())
    }
}
