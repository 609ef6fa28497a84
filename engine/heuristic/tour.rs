//! The spanning-tree bound, for one walker who has tasks to do in any order, each in its own places.
//!
//! A solution does the tasks one at a time. So it costs at least the way to the first, a tree that joins them all, and
//! the way from the last to a goal. Each of those distances comes from a table of the walker and one task.

use super::factor::{Factored, changed};
use super::lookup::{additive, index_terms};
use super::pattern_database::{NO_WAY, PatternDatabase};
use super::projection::{Projection, Share};
use crate::limits::{Effort, locked};
use crate::model::derived::Derived;
use crate::model::ground::{Additive, NO_CODE, only};
use crate::sorting::SharedSort;
use rustc_hash::FxHashMap;
use std::sync::Mutex;

const MAX_KNOWN_TREES: usize = 1 << 21;
/// Stands for no way. All the links of a tree can still be added.
const FAR: i64 = NO_WAY >> 1;

pub struct Tour {
    /// Its lanes are the walker's place, and the two halves of a bit for each task that is still to do.
    parts: Additive,
    /// For each place, the tasks with their distances, the nearest first.
    nearest: Vec<Vec<(usize, i64)>>,
    /// The least cost from doing one task to doing another, in the cheaper order; and from doing each to a goal.
    between: Vec<Vec<i64>>,
    home: Vec<i64>,
    trees: Mutex<FxHashMap<u64, i64>>,
}

/// A factor with two values, and the one that the goal wants.
type Task = (usize, usize);

impl Tour {
    pub fn new(view: &Factored, derived: &Derived, words: usize, effort: &Effort) -> Option<Tour> {
        let (walker, [goal]) = (view.hub()?, &view.goals[..]) else { return None };
        let task = |at: usize| {
            Some((at, usize::from(only(&goal[at])?))).filter(|_| at != walker && view.factors[at].size() == 2)
        };
        let tasks: Vec<Task> = (0..view.factors.len()).filter_map(task).take(64).collect();
        let (ends, places) = (ends(view, walker, &tasks).filter(|_| tasks.len() > 2)?, view.factors[walker].size());
        let mut ways = Vec::new();
        for &(task, done) in &tasks {
            let mut projection = Projection::new(view, &[walker, task], Share::All, |label| label.cost, effort)?;
            projection.goals =
                [vec![crate::model::ground::codes_of(places, 0..places), goal[task].clone()]].into_iter().collect();
            let table = PatternDatabase::new(&projection, effort)?;
            ways.push((0..places).map(|place| table.cost(place + places * (1 - done)).min(FAR)).collect::<Vec<i64>>());
        }
        let homewards =
            PatternDatabase::new(&Projection::new(view, &[walker], Share::All, |label| label.cost, effort)?, effort)?;
        let after = |task: usize, way: &dyn Fn(usize) -> i64| {
            ends[task].iter().map(|&place| way(place).min(FAR)).min().unwrap_or(FAR)
        };
        let apart = |a: usize, b: usize| after(a, &|place| ways[b][place]).min(after(b, &|place| ways[a][place]));
        let by_distance = |place: usize| {
            let mut nearest: Vec<(usize, i64)> = ways.iter().map(|way| way[place]).enumerate().collect();
            nearest.sort_on(|&(_, distance)| distance);
            nearest
        };
        let [low, high] =
            [0, 1].map(|half| pending_terms(view, tasks.chunks(32).nth(half).unwrap_or_default(), derived));
        Some(Tour {
            parts: additive(&[&index_terms(view, &[walker], derived), &low, &high], derived, words),
            nearest: (0..places).map(by_distance).collect(),
            between: (0..tasks.len()).map(|a| (0..tasks.len()).map(|b| apart(a, b)).collect()).collect(),
            home: (0..tasks.len()).map(|task| after(task, &|place| homewards.cost(place))).collect(),
            trees: Mutex::default(),
        })
    }

    pub fn raise(&self, states: &[u64], bounds: &mut [i64]) {
        let (mut parts, mut trees) = (Vec::new(), locked(&self.trees));
        self.parts.sums(states, &mut parts);
        if trees.len() > MAX_KNOWN_TREES {
            trees.clear();
        }
        for (&[place, low, high, ..], bound) in parts.iter().zip(bounds) {
            let pending = u64::from(low) | u64::from(high) << 32;
            if let Some((_, first)) = self.nearest[place as usize].iter().find(|(task, _)| pending >> task & 1 == 1) {
                *bound = (*bound).max((first + *trees.entry(pending).or_insert_with(|| self.rest(pending))).min(FAR));
            }
        }
    }

    /// The tree, by Prim's algorithm, and the way home.
    fn rest(&self, pending: u64) -> i64 {
        let mut outside: Vec<(i64, usize)> = crate::lang::ones(&[pending]).map(|task| (FAR, task)).collect();
        let mut total = outside.iter().map(|&(_, task)| self.home[task]).min().unwrap_or(0);
        let mut joined = outside.pop().map_or(0, |(_, task)| task);
        loop {
            outside.iter_mut().for_each(|(link, task)| *link = (*link).min(self.between[joined][*task]));
            let Some(next) = (0..outside.len()).min_by_key(|&at| outside[at].0) else { return total };
            let (link, task) = outside.swap_remove(next);
            (total, joined) = (total + link, task);
        }
    }
}

/// For each task, where the walker can be just after it is done. `None` if a move may do two.
fn ends(view: &Factored, walker: usize, tasks: &[Task]) -> Option<Vec<Vec<usize>>> {
    let mut ends = vec![Vec::new(); tasks.len()];
    for label in &view.labels {
        let map = |factor: usize| label.maps.iter().find(|(own, _)| *own == factor).map(|(_, map)| map);
        let is_done =
            |&at: &usize| map(tasks[at].0).is_some_and(|map| changed(map).any(|(_, next)| next == tasks[at].1));
        match ((0..tasks.len()).filter(is_done).collect::<Vec<_>>().as_slice(), map(walker)) {
            ([], _) => {}
            ([task], Some(map)) => {
                ends[*task].extend(map.iter().filter(|&&next| next != NO_CODE).map(|&next| usize::from(next)))
            }
            ([task], None) => ends[*task].extend(0..view.factors[walker].size()),
            _ => return None,
        }
    }
    Some(ends)
}

fn pending_terms(view: &Factored, tasks: &[Task], derived: &Derived) -> Vec<u32> {
    let mut terms = vec![0; derived.reachable.atoms()];
    for (bit, &(task, done)) in tasks.iter().enumerate() {
        for ((var, code), _) in view.factors[task].terms().into_iter().filter(|(_, value)| *value != done) {
            terms[derived.reachable.atom(var, code.into())] += 1 << bit;
        }
    }
    terms
}
