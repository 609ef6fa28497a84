//! Iterative deepening: IDA*, which is IDDFS when it has no heuristic.
//!
//! Each pass goes depth first through the states whose cost and bound stay within a threshold. That order is always kept,
//! so where moves cost the same the path is the first best one in the order of the moves, whatever the bound.
//!
//! With a memo it runs on one thread. Without, the first few layers are listed once, and in each pass the threads take
//! those roots a group at a time. The solution under the earliest group counts.

mod memo;

use super::store::{Interner, append, same};
use super::{DEAD, MAX_COST, Measure, Query, Searched, Solution, Successors, cost_overflow, finish, reversed};
use crate::checkpoint::Passes;
use crate::limits::{Halt, in_parallel, locked};
use crate::sorting::SharedSort;
use memo::Memo;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// The states of one level that are expanded together, so that their table lookups overlap.
const BATCH: usize = 256;
const BATCH_WITH_MEMO: usize = 16;
const WORK_BETWEEN_COUNTS: u64 = 1 << 13;
const LEAST_ROOTS: usize = 2000;
const MAX_ROOT_DEPTH: usize = 24;
/// The share of the roots that each round of a pass goes up to. The first rounds show how long the pass will be.
const ROUNDS: [usize; 4] = [1024, 128, 16, 1];
/// A round is cut into about so many groups of roots, if it will take this much work.
const GROUPS: usize = 128;
const PARALLEL_WORK: u64 = 1 << 17;
/// A round with no memo that is not cut up reports its progress once it has taken this much, which is more than was foreseen.
const OVERRUN: u64 = 4 * PARALLEL_WORK;
/// Threads cannot report. So a group that takes so many times what was foreseen, and at least so much, is done again with reports.
const GROUP_OVERRUN: [u64; 2] = [32, 1 << 15];
const NONE: u32 = u32::MAX;
/// In place of a next threshold.
const EXHAUSTED: u64 = u64::MAX;

#[derive(Clone, Copy)]
struct Node {
    cost: u64,
    parent: u32,
    /// The position of its move among the successors of its parent.
    last_move: u32,
}

impl Node {
    #[inline(always)]
    fn estimate(&self, bound: i64) -> u64 {
        if bound == DEAD { EXHAUSTED } else { self.cost.saturating_add(bound as u64).min(MAX_COST + 1) }
    }
}

/// A tree of states, with each node's parent before it.
#[derive(Clone, Default)]
struct Stack {
    states: Vec<u64>,
    nodes: Vec<Node>,
}

/// For each move, those that need not follow it, as bits. It is used in the states that have all the moves.
pub type Redundant<'r> = Option<&'r [u128]>;

/// A solution, or the least estimate past the threshold.
type Passed = Result<Result<Solution, u64>, Halt>;

struct Walk<'w> {
    query: &'w Query<'w>,
    redundant: Redundant<'w>,
    memo: Option<&'w mut Memo>,
    threshold: u64,
    next_threshold: u64,
    stack: Stack,
    offered: Stack,
    /// For each level of the stack, its first node and its next to expand.
    levels: Vec<(usize, usize)>,
    successors: Successors,
    limits: Vec<i64>,
    numbers: Vec<i64>,
    /// The states expanded and generated that the budget has not heard of, and the sum of those that it has.
    work: [u64; 2],
    counted: u64,
    /// It gives up once it has counted more.
    most_counted: u64,
}

/// The memo holds at most so many states, and fewer if memory runs short.
pub async fn with_memo(query: &Query<'_>, capacity: usize, mut passes: Passes) -> Searched {
    let (mut memo, mut threshold) = (Memo::new(query, capacity), 0);
    let first = Node { cost: 0, parent: NONE, last_move: NONE };
    let starts = Stack { states: query.starts.to_vec(), nodes: vec![first; query.starts.len() / query.space.words()] };
    while threshold <= MAX_COST {
        query.report(threshold, 0).await;
        memo.begin_pass();
        let mut walk = Walk { memo: Some(&mut memo), ..Walk::new(query, None, threshold, Stack::default()) };
        match passes.part((threshold, 0), query.budget, walk.below(starts.clone(), Some(0), || false)).await? {
            Ok(solution) => return Ok(Some(solution)),
            Err(next) => threshold = next,
        }
    }
    no_solution(threshold)
}

/// No solution may cost less than `least`. With none, this is a trial: it begins at 0, and can be paused at any time.
pub async fn without_memo(
    query: &Query<'_>,
    redundant: Redundant<'_>,
    least: Option<u64>,
    mut passes: Passes,
) -> Searched {
    let (top, first_root) = first_layers(query)?;
    let (roots, mut threshold) = (top.nodes.len() - first_root, least.unwrap_or(0));
    while threshold <= MAX_COST {
        let (began, mut next_threshold, mut done) = (query.budget.work(), EXHAUSTED, 0);
        for end in ROUNDS.map(|share| roots.div_ceil(share)) {
            let work_each = (query.budget.work() - began) / done.max(1) as u64;
            query.report(threshold, work_each * (roots - done) as u64).await;
            let (own, new_walk) =
                (first_root + done..first_root + end, || Walk::new(query, redundant, threshold, top.clone()));
            let round = async {
                let (passed, left) = match least.is_none() || work_each * (own.len() as u64) < PARALLEL_WORK {
                    true => (Ok(Err(EXHAUSTED)), vec![own]),
                    false => on_all_threads(query, &top, own, work_each, &new_walk),
                };
                let Ok(Err(next_threshold)) = passed else { return passed };
                Walk { next_threshold, ..new_walk() }.below(top.parts(&left), Some(OVERRUN), || false).await
            };
            // Where there are few roots, a round may have none.
            match if done < end { passes.part((threshold, end), query.budget, round).await? } else { Err(EXHAUSTED) } {
                Ok(solution) => return Ok(Some(solution)),
                Err(next) => (next_threshold, done) = (next_threshold.min(next), end),
            }
        }
        threshold = next_threshold;
    }
    no_solution(threshold)
}

fn no_solution(next_threshold: u64) -> Searched {
    if next_threshold == EXHAUSTED { Ok(None) } else { Err(cost_overflow()) }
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

/// Also gives the groups that it has given up on.
fn on_all_threads<'w>(
    query: &Query,
    top: &Stack,
    roots: Range<usize>,
    work_each: u64,
    new_walk: &(impl Fn() -> Walk<'w> + Sync),
) -> (Passed, Vec<Range<usize>>) {
    let (size, left) = (roots.len().div_ceil(GROUPS).max(1), Mutex::new(Vec::new()));
    let most_counted = (GROUP_OVERRUN[0] * size as u64).saturating_mul(work_each).max(GROUP_OVERRUN[1]);
    let (taken, first_ended) = (AtomicUsize::new(roots.start), AtomicUsize::new(usize::MAX));
    let results = in_parallel(0..(query.threads)().min(GROUPS), |_| {
        let mut walk = Walk { most_counted, ..new_walk() };
        loop {
            let first = taken.fetch_add(size, Relaxed);
            if first >= roots.end.min(first_ended.load(Relaxed)) {
                return (usize::MAX, Ok(Err(walk.next_threshold)));
            }
            let group = first..roots.end.min(first + size);
            let passed =
                finish(walk.below(top.parts(std::slice::from_ref(&group)), None, || first_ended.load(Relaxed) < first));
            locked(&left).extend((std::mem::take(&mut walk.counted) > most_counted).then_some(group));
            if !matches!(passed, Ok(Err(_))) {
                first_ended.fetch_min(first, Relaxed);
                return (first, passed);
            }
        }
    });
    let rank =
        |(first, passed): &(usize, Passed)| (*first, passed.as_ref().ok().and_then(|own| own.as_ref().err().copied()));
    let mut left = std::mem::take(&mut *locked(&left));
    left.sort_on(|group| group.start);
    (results.into_iter().min_by_key(rank).map_or(Ok(Err(EXHAUSTED)), |(_, passed)| passed), left)
}

impl Stack {
    fn parts(&self, ranges: &[Range<usize>]) -> Stack {
        let (words, mut parts) = (self.states.len() / self.nodes.len().max(1), Stack::default());
        for nodes in ranges {
            parts.states.extend_from_slice(&self.states[nodes.start * words..nodes.end * words]);
            parts.nodes.extend_from_slice(&self.nodes[nodes.clone()]);
        }
        parts
    }

    /// The states from a node back to its start.
    fn ancestors(&self, node: u32, words: usize) -> impl Iterator<Item = &[u64]> {
        let real = |node: u32| (node != NONE).then_some(node as usize);
        std::iter::successors(real(node), move |&child| real(self.nodes[child].parent))
            .map(move |node| &self.states[node * words..][..words])
    }
}

impl<'w> Walk<'w> {
    /// `stack` holds the ancestors of the roots.
    fn new(query: &'w Query<'w>, redundant: Redundant<'w>, threshold: u64, stack: Stack) -> Walk<'w> {
        let (memo, offered, levels, successors, limits, numbers, work, counted) = Default::default();
        let next_threshold = EXHAUSTED;
        Walk {
            query,
            redundant,
            memo,
            threshold,
            next_threshold,
            stack,
            offered,
            levels,
            successors,
            limits,
            numbers,
            work,
            counted,
            most_counted: u64::MAX,
        }
    }

    /// It reports its progress once it has done so much work, if that is given.
    async fn below(&mut self, roots: Stack, reports_after: Option<u64>, is_needless: impl Fn() -> bool) -> Passed {
        let (words, batch_length) =
            (self.query.space.words(), if self.memo.is_some() { BATCH_WITH_MEMO } else { BATCH });
        self.offered = roots;
        self.descend()?;
        let mut found = None;
        while let Some((first, next)) = self.levels.last_mut().filter(|_| found.is_none()) {
            let batch = *next..self.stack.nodes.len().min(*next + batch_length);
            *next = batch.end;
            if batch.is_empty() || is_needless() || self.counted > self.most_counted {
                self.stack.nodes.truncate(*first);
                self.stack.states.truncate(*first * words);
                self.levels.pop();
                continue;
            }
            found = self.visit(batch)?;
            if self.work[0] + self.work[1] > WORK_BETWEEN_COUNTS {
                self.count()?;
                if let Some(least) = reports_after.filter(|&least| self.counted > least) {
                    // An overrun is likely to go on for as long again.
                    self.query.report(self.threshold, if least > 0 { self.counted } else { 0 }).await;
                }
            }
        }
        self.count().map(|()| found.ok_or(self.next_threshold))
    }

    fn count(&mut self) -> Result<(), Halt> {
        let [expanded, generated] = std::mem::take(&mut self.work);
        self.query.budget.tally(expanded, generated);
        self.counted += expanded + generated;
        Ok(self.query.budget.count(expanded).and_then(|()| self.query.budget.poll())?)
    }

    fn visit(&mut self, batch: Range<usize>) -> Result<Option<Solution>, Halt> {
        let (space, Stack { states, nodes }) = (self.query.space, &self.stack);
        let (words, step_cost) = (space.words(), space.shape().step_cost);
        let state = |node: usize| &states[node * words..][..words];
        let own = &states[batch.start * words..batch.end * words];
        space.measure(Measure::Goal, own, &mut self.numbers)?;
        if let Some(goal) = self.numbers.iter().position(|&goal| goal != 0).map(|at| batch.start + at) {
            let backwards: Vec<u64> = self.stack.ancestors(goal as u32, words).flatten().copied().collect();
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
        match self.query.heuristic.filter(|_| self.memo.is_none()) {
            Some(heuristic) => heuristic.bounds_up_to(states, Some(&self.limits), &mut self.numbers)?,
            None => self.query.bounds(states, &mut self.numbers)?,
        }
        if let Some(memo) = &mut self.memo {
            let thresholds = [self.threshold, self.next_threshold];
            memo.drop_repeats(self.query, (states, nodes), &mut self.numbers, &self.stack, thresholds)?;
        }
        let mut kept = 0;
        for at in 0..nodes.len() {
            let estimate = nodes[at].estimate(self.numbers[at]);
            let is_within = estimate <= self.threshold;
            self.next_threshold = self.next_threshold.min(if is_within { EXHAUSTED } else { estimate });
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
