//! Counts depth-first, with no memory of states, where all moves cost the same.
//!
//! That counts paths rightly in any space, but takes a state once for each path to it. So a sample of the states is
//! watched, and the search gives up if they come again and again.

use super::{Counting, Counts, Ways};
use crate::limits::{Halt, in_parallel};
use crate::search::nodes::Stop;
use crate::search::store::{Interner, hash, same};
use crate::search::{MAX_COST, Measure, Query, Solution, Successors, cost_overflow};
use rustc_hash::FxHashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

const BATCH: usize = 128;
/// The estimate of the tree follows so many states of each depth. A space that is deeper is taken to have cycles.
const SAMPLE_WIDTH: usize = 512;
const MAX_DEPTH: usize = 1024;
/// A goal may lie far above the leaves, so the tree is cut at depths that each multiply the work by this.
const DEEPENING: f64 = 64.0;
/// The threads share out the first depth that has so many states.
const SHARED_STATES: f64 = 32.0 * BATCH as f64;
const WATCHED_STATES: usize = 2048;
const MAX_VISITS_EACH: u64 = 4;

/// `None` if the space is not enough of a tree.
pub fn count(query: &Query, counting: Counting) -> Result<Option<Counts>, Halt> {
    let cap = counting.max_moves.map_or(usize::MAX, |most| most as usize);
    let Some(sizes) = estimated_sizes(query, counting.wants_goals, cap)? else { return Ok(None) };
    let shared_depth = sizes.iter().position(|&size| size >= SHARED_STATES).unwrap_or(0);
    let cuts = if counting.wants_goals { Vec::new() } else { cuts(&sizes) };
    for deepest in cuts.into_iter().chain([cap]) {
        let (tickets, nearest, is_given_up) =
            (AtomicUsize::new(0), AtomicUsize::new(usize::MAX), AtomicBool::new(false));
        let tree = Tree { query, counting, deepest, shared_depth, tickets, nearest, is_given_up };
        let Some(walks) = tree.walk_all()? else { return Ok(None) };
        if tree.nearest.load(Relaxed) < usize::MAX || deepest == cap {
            return tree.counts(walks).map(Some);
        }
        query.budget.recount();
    }
    Ok(None)
}

/// About how many paths there are of each length, from an evenly thinned sample of each depth.
fn estimated_sizes(query: &Query, through_goals: bool, cap: usize) -> Result<Option<Vec<f64>>, Halt> {
    let (words, mut sizes, mut weight) = (query.space.words(), Vec::new(), 1.0);
    let (mut layer, mut scratch) = (Successors::of_nothing(query.starts, words), Scratch::default());
    while !layer.states.is_empty() && sizes.len() <= cap {
        query.budget.poll()?;
        if sizes.len() == MAX_DEPTH {
            return Ok(None);
        }
        let (all, kept) = (layer.states.len() / words, SAMPLE_WIDTH.min(layer.states.len() / words));
        sizes.push(weight * all as f64);
        weight *= all as f64 / kept as f64;
        let sample: Vec<u64> = (0..kept).flat_map(|at| layer.state(at * all / kept, words)).copied().collect();
        query.space.measure(Measure::Goal, &sample, &mut scratch.tests)?;
        scratch.expand(query, &sample, through_goals, &mut layer)?;
    }
    Ok(Some(sizes))
}

/// The depths at which to look for a goal before the whole tree is walked, the least first.
fn cuts(sizes: &[f64]) -> Vec<usize> {
    let work_to = |depth: usize| sizes[..=depth].iter().sum::<f64>();
    let shallower = |&depth: &usize| (0..depth).rfind(|&cut| work_to(cut) * DEEPENING <= work_to(depth));
    let mut cuts: Vec<usize> = std::iter::successors(sizes.len().checked_sub(1), shallower).skip(1).collect();
    cuts.reverse();
    cuts
}

#[derive(Default)]
struct Scratch {
    /// For each state of a batch, whether it is a goal.
    tests: Vec<i64>,
    open: Vec<u64>,
}

impl Scratch {
    /// Leaves out the moves that change nothing.
    fn expand(&mut self, query: &Query, states: &[u64], through_goals: bool, out: &mut Successors) -> Result<(), Halt> {
        let (words, mut parents) = (query.space.words(), states);
        if !through_goals && self.tests.iter().any(|&test| test != 0) {
            self.open.clear();
            let open = states.chunks(words).zip(&self.tests).filter(|(_, test)| **test == 0);
            open.for_each(|(state, _)| self.open.extend(state));
            parents = &self.open;
        }
        query.space.expand(parents, out)?;
        let is_idle = |(at, parent): (usize, &[u64])| out.of(at).any(|next| same(out.state(next, words), parent));
        if parents.chunks(words).enumerate().any(is_idle) {
            let mut is_move = Vec::with_capacity(out.states.len());
            for (at, parent) in parents.chunks(words).enumerate() {
                is_move.extend(out.of(at).map(|next| out.state(next, words) != parent));
            }
            out.retain(words, |at| is_move[at]);
        }
        Ok(())
    }
}

struct Tree<'t> {
    query: &'t Query<'t>,
    counting: Counting,
    deepest: usize,
    shared_depth: usize,
    /// Every thread walks the top of the tree, and takes those batches of the shared depth whose numbers it draws.
    tickets: AtomicUsize,
    /// The least depth of a goal so far.
    nearest: AtomicUsize,
    is_given_up: AtomicBool,
}

/// One thread's part.
struct Walk {
    is_first: bool,
    batches: usize,
    ticket: usize,
    paths_by_depth: Vec<u64>,
    goals: Interner,
    repeats: Repeats,
    scratch: Scratch,
    spare: Vec<Successors>,
}

impl Tree<'_> {
    fn walk_all(&self) -> Result<Option<Vec<Walk>>, Halt> {
        let walks = in_parallel(0..(self.query.threads)(), |thread| {
            let (batches, paths_by_depth, repeats, scratch, spare) = Default::default();
            let (ticket, goals) = (self.tickets.fetch_add(1, Relaxed), Interner::new(self.query.space.words()));
            let mut walk =
                Walk { is_first: thread == 0, batches, ticket, paths_by_depth, goals, repeats, scratch, spare };
            self.descend(self.query.starts, 0, &mut walk)
                .map(|()| walk)
                .inspect_err(|_| self.is_given_up.store(true, Relaxed))
        });
        let mut finished = Vec::new();
        for walk in walks {
            match walk {
                Ok(walk) => finished.push(walk),
                Err(Stop::Halt(halt)) => return Err(halt),
                Err(Stop::Outgrown) => {}
            }
        }
        Ok((!self.is_given_up.load(Relaxed)).then_some(finished))
    }

    fn descend(&self, states: &[u64], depth: usize, walk: &mut Walk) -> Result<(), Stop> {
        let (Query { space, budget, .. }, words) = (*self.query, self.query.space.words());
        let mut successors = walk.spare.pop().unwrap_or_default();
        for batch in states.chunks(BATCH * words) {
            if depth == self.shared_depth && !self.takes_next_batch(walk) {
                continue;
            }
            space.measure(Measure::Goal, batch, &mut walk.scratch.tests)?;
            if depth >= self.shared_depth || walk.is_first {
                self.visit(batch, depth, walk)?;
            }
            // Above the shared depth, all threads must make the same batches.
            let is_past_goal = depth >= self.nearest.load(Relaxed).max(self.shared_depth) && !self.counting.wants_goals;
            if depth < self.deepest && !is_past_goal {
                walk.scratch.expand(self.query, batch, self.counting.wants_goals, &mut successors)?;
                budget.tally(successors.ends.len() as u64, (successors.states.len() / words) as u64);
                self.descend(&successors.states, depth + 1, walk)?;
            }
        }
        walk.spare.push(successors);
        Ok(())
    }

    fn takes_next_batch(&self, walk: &mut Walk) -> bool {
        walk.batches += 1;
        let is_own = walk.batches - 1 == walk.ticket;
        if is_own {
            walk.ticket = self.tickets.fetch_add(1, Relaxed);
        }
        is_own
    }

    fn visit(&self, batch: &[u64], depth: usize, walk: &mut Walk) -> Result<(), Stop> {
        let (budget, words) = (self.query.budget, self.query.space.words());
        budget.poll().and_then(|()| budget.count((batch.len() / words) as u64))?;
        if walk.scratch.tests.iter().any(|&test| test != 0) {
            self.nearest.fetch_min(depth, Relaxed);
            walk.paths_by_depth.resize(walk.paths_by_depth.len().max(depth + 1), 0);
            for (goal, _) in batch.chunks(words).zip(&walk.scratch.tests).filter(|(_, test)| **test != 0) {
                walk.paths_by_depth[depth] += 1;
                self.counting.wants_goals.then(|| walk.goals.intern(goal, budget)).transpose()?;
            }
        } else {
            walk.repeats.watch(batch, words);
        }
        let gives_up = walk.repeats.are_many() || depth > 2 * MAX_DEPTH || self.is_given_up.load(Relaxed);
        if gives_up { Err(Stop::Outgrown) } else { Ok(()) }
    }

    fn counts(&self, walks: Vec<Walk>) -> Result<Counts, Halt> {
        let (words, depth) = (self.query.space.words(), self.nearest.load(Relaxed));
        let paths: u64 = walks.iter().filter_map(|walk| walk.paths_by_depth.get(depth)).sum();
        let mut goals = Interner::new(words);
        for goal in walks.iter().flat_map(|walk| walk.goals.states().chunks(words)) {
            goals.intern(goal, self.query.budget)?;
        }
        let mut solution = None;
        if paths > 0 {
            let cost = self.query.space.shape().step_cost.and_then(|step| step.checked_mul(depth as u64));
            let (cost, mut states) = (cost.filter(|&cost| cost <= MAX_COST).ok_or_else(cost_overflow)?, Vec::new());
            self.query.wants_path.then(|| self.first_path(self.query.starts, depth, &mut states)).transpose()?;
            solution = Some(Solution { cost, states, best: None });
        }
        let solutions = Ways::Few(self.counting.modulus.map_or(paths, |modulus| paths % modulus));
        Ok(Counts { solution, solutions, goals: self.counting.wants_goals.then_some(goals.len() as u64) })
    }

    /// Extends `path` by one of these states and so many more, to a goal, and says whether that can be done.
    fn first_path(&self, states: &[u64], moves: usize, path: &mut Vec<u64>) -> Result<bool, Halt> {
        let (mut scratch, mut next) = (Scratch::default(), Successors::default());
        for state in states.chunks(self.query.space.words()) {
            self.query.budget.poll()?;
            path.extend(state);
            let arrives = match moves {
                0 => self
                    .query
                    .space
                    .measure(Measure::Goal, state, &mut scratch.tests)
                    .map(|()| scratch.tests[0] != 0)?,
                _ => {
                    scratch.expand(self.query, state, true, &mut next)?;
                    self.first_path(&next.states, moves - 1, path)?
                }
            };
            if arrives {
                return Ok(true);
            }
            path.truncate(path.len() - state.len());
        }
        Ok(false)
    }
}

/// The visits to each state whose hash is below a bound. The bound halves whenever they are too many to keep.
#[derive(Default)]
struct Repeats {
    halvings: u32,
    visits: FxHashMap<u64, u64>,
    total: u64,
}

impl Repeats {
    #[inline]
    fn watch(&mut self, states: &[u64], words: usize) {
        let most = u64::MAX >> self.halvings;
        for key in states.chunks_exact(words).map(hash).filter(|&key| key <= most) {
            *self.visits.entry(key).or_default() += 1;
            self.total += 1;
        }
        if self.visits.len() > WATCHED_STATES {
            self.halvings += 1;
            self.visits.retain(|&key, _| key <= most / 2);
            self.total = self.visits.values().sum();
        }
    }

    fn are_many(&self) -> bool {
        self.total > MAX_VISITS_EACH * self.visits.len().max(WATCHED_STATES / 2) as u64
    }
}
