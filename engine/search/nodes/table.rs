//! A cost for every value of a state that is few bits, and for a path a parent too. A node is the state itself.
//!
//! A state that is reached again more cheaply is opened again, so the heuristic need not be consistent.

use super::{Nodes, Stop};
use crate::search::store::{Pages, Queue, compact, prefetch};
use crate::search::{DEAD, MAX_COST, Query, Shape, Solution, Successors};
use std::hint::select_unpredictable;
use std::marker::PhantomData;

const BATCH: usize = 256;
/// A table of up to this many entries is near enough that fetching ahead gains nothing.
const CACHED_ENTRIES: usize = 1 << 16;

/// What the table holds of a state: zero if it has not been met, and more the cheaper it is. The lowest bit says that it
/// has been expanded at that cost.
pub trait Mark: bytemuck::Pod + Ord + Into<u64> {
    const LARGEST: u64;

    fn of(mark: u64) -> Self;
}

impl Mark for u32 {
    const LARGEST: u64 = u32::MAX as u64;

    fn of(mark: u64) -> u32 {
        mark as u32
    }
}

impl Mark for u64 {
    const LARGEST: u64 = MAX_COST;

    fn of(mark: u64) -> u64 {
        mark
    }
}

pub struct TableNodes<'q, M> {
    query: Query<'q>,
    marks: Pages,
    /// Each is one more than a state, or zero for a start.
    parents: Pages,
    queue: Queue,
    /// The last batch, with the cost of each.
    closed: Vec<(u32, u64)>,
    /// The successors that were opened last, at first each with its parent in the high half.
    opened: Vec<u64>,
    bounds: Vec<i64>,

    width: PhantomData<M>,
}

pub fn suits_table(shape: Shape) -> bool {
    shape.words == 1 && shape.bits <= 28
}

fn cost_of<M: Mark>(mark: M) -> u64 {
    (M::LARGEST - mark.into()) / 2
}

impl<'q, M: Mark> TableNodes<'q, M> {
    pub fn new(query: &Query<'q>) -> Result<TableNodes<'q, M>, Stop> {
        let (entries, parent_bytes) = (1usize << query.space.shape().bits, if query.wants_path { 4 } else { 0 });
        query.budget.room_for(entries * (size_of::<M>() + parent_bytes)).or(Err(Stop::Outgrown))?;
        let table = |bytes: usize| Pages::reserved((entries * bytes).div_ceil(8)).or(Err(Stop::Outgrown));
        let (closed, opened, bounds, width) = Default::default();
        Ok(TableNodes {
            query: *query,
            marks: table(size_of::<M>())?,
            parents: table(parent_bytes)?,
            queue: Queue::new(),
            closed,
            opened,
            bounds,
            width,
        })
    }

    fn marks(&self) -> &[M] {
        bytemuck::cast_slice(&self.marks)
    }

    /// Lowers the marks, and fills `opened`. Gives how many states are new, or `None` if a cost does not fit.
    fn relax(&mut self, successors: &mut Successors) -> Option<u64> {
        const NOT_CHEAPER: u64 = u64::MAX;
        let marks: &mut [M] = bytemuck::cast_slice_mut(&mut self.marks);
        std::mem::swap(&mut self.opened, &mut successors.states);
        let (mut first, mut new, mut highest) = (0, 0, 0);
        for (&(parent, so_far), &end) in self.closed.iter().zip(&successors.ends) {
            let range = std::mem::replace(&mut first, end as usize)..end as usize;
            for (state, &step) in self.opened[range.clone()].iter_mut().zip(&successors.costs[range]) {
                let (cost, mark) = (so_far + step, &mut marks[*state as usize]);
                let (known, offered) = (*mark, M::of((M::LARGEST - 1).wrapping_sub(cost.wrapping_mul(2))));
                *mark = known.max(offered);
                *state = select_unpredictable(offered > known, u64::from(parent) << 32 | *state, NOT_CHEAPER);
                new += u64::from(known.into() == 0);
                highest |= cost;
            }
        }
        let count = compact(&mut self.opened, |opened| opened != NOT_CHEAPER);
        self.opened.truncate(count);
        (highest <= M::LARGEST / 4).then_some(new)
    }
}

impl<M: Mark> Nodes for TableNodes<'_, M> {
    fn open_starts(&mut self) -> Result<u64, Stop> {
        self.closed = vec![(u32::MAX, 0)];
        self.open(&[], &mut Successors::of_nothing(self.query.starts, 1))
    }

    fn least_estimate(&mut self) -> Option<u64> {
        self.queue.least().map(|(estimate, _)| estimate)
    }

    fn close_batch(&mut self, batch: &mut Vec<u64>) {
        const STALE: u64 = u64::MAX;
        let marks: &mut [M] = bytemuck::cast_slice_mut(&mut self.marks);
        self.closed.clear();
        self.closed.extend(self.queue.take(BATCH).map(|state| (state, 0)));
        for (state, cost) in &mut self.closed {
            let mark = &mut marks[*state as usize];
            *cost = select_unpredictable((*mark).into() & 1 == 0, cost_of(*mark), STALE);
            *mark = M::of((*mark).into() | 1);
        }
        let count = compact(&mut self.closed, |(_, cost)| cost != STALE);
        self.closed.truncate(count);
        batch.clear();
        batch.extend(self.closed.iter().map(|&(state, _)| u64::from(state)));
    }

    fn open(&mut self, _: &[u64], successors: &mut Successors) -> Result<u64, Stop> {
        if self.marks().len() > CACHED_ENTRIES {
            successors.states.iter().for_each(|&state| prefetch(self.marks(), state as usize));
        }
        if let Some(cost) = self.query.space.shape().step_cost {
            successors.costs.resize(successors.states.len(), cost);
        }
        let new = self.relax(successors).ok_or(Stop::Outgrown)?;
        if self.query.wants_path {
            let parents: &mut [u32] = bytemuck::cast_slice_mut(&mut self.parents);
            self.opened
                .iter()
                .for_each(|&opened| parents[opened as u32 as usize] = ((opened >> 32) as u32).wrapping_add(1));
        }
        self.opened.iter_mut().for_each(|opened| *opened &= u64::from(u32::MAX));
        self.query.bounds(&self.opened, &mut self.bounds)?;
        let marks: &[M] = bytemuck::cast_slice(&self.marks);
        // Backwards, so that the first move of the first state is the next to come out of its bucket.
        for (&state, &bound) in self.opened.iter().zip(&self.bounds).rev().filter(|(_, bound)| **bound != DEAD) {
            self.queue.push(cost_of(marks[state as usize]) + bound as u64, state as u32);
        }
        Ok(new)
    }

    fn node(&self, at: usize) -> u32 {
        self.closed[at].0
    }

    fn solution(&self, node: u32) -> Solution {
        let parents: &[u32] = bytemuck::cast_slice(&self.parents);
        let ancestors = std::iter::successors(Some(node), |&child| parents.get(child as usize)?.checked_sub(1));
        let mut states: Vec<u64> = ancestors.map(u64::from).collect();
        states.reverse();
        Solution { cost: cost_of(self.marks()[node as usize]), states, best: None }
    }
}
