//! Nodes in blocks, for spaces in which most moves change only one small field, as when a player walks among things
//! that stay put.
//!
//! The states that differ in that field alone form a block: a short array, with all its bounds worked out at once.
//! Only a move that leaves its block needs the hash table.

use super::{Nodes, Stop};
use crate::limits::{Halt, Limit};
use crate::search::store::{Interner, PagedList, Queue, append, prefetch};
use crate::search::{BlockHeuristic, DEAD, Field, Query, Solution, Successors, low_mask, reversed};

const BATCH: usize = 128;

// An entry holds a bound, over the least cost so far, over whether the state is still to be expanded.
const OPEN: u32 = 1;
const UNREACHED: u32 = (1 << 19) - 1;
const BOUND_SHIFT: u32 = 20;
const NO_WAY: u32 = u32::MAX >> BOUND_SHIFT;

fn cost_of(entry: u32) -> u32 {
    entry >> 1 & UNREACHED
}

/// A node's number is that of its block, over its value of the field.
pub struct BlockNodes<'q> {
    query: Query<'q>,
    heuristic: &'q dyn BlockHeuristic,
    field: Field,
    /// For each word of a state, the bits that are not the field's.
    outside: Vec<u64>,
    /// States with the field at zero.
    blocks: Interner,
    entries: PagedList<u32>,
    /// Empty unless a path is wanted. A start is its own parent.
    parents: PagedList<u32>,
    queue: Queue,
    /// The last batch.
    closed: Vec<u32>,
    /// New states that are not yet counted.
    met: u64,
    scratch: Scratch,
}

#[derive(Default)]
struct Scratch {
    /// The moves that leave their block: each one's place among the successors, its cost and its parent.
    leaving: Vec<(usize, u32, u32)>,
    bare: Vec<u64>,
    hashes: Vec<u64>,
    bounds: Vec<i64>,
    entries: Vec<u32>,
}

impl<'q> BlockNodes<'q> {
    pub const MAX_FIELD_BITS: u32 = 8;

    pub fn new(query: &Query<'q>, heuristic: &'q dyn BlockHeuristic, field: Field) -> BlockNodes<'q> {
        let mut outside = vec![u64::MAX; query.space.words()];
        field.write(&mut outside, 0);
        BlockNodes {
            query: *query,
            heuristic,
            field,
            blocks: Interner::new(outside.len()),
            outside,
            entries: PagedList::new(),
            parents: PagedList::new(),
            queue: Queue::new(),
            closed: Vec::new(),
            met: 0,
            scratch: Scratch::default(),
        }
    }

    /// Opens the successors that stay in their block, and sets the others aside.
    fn open_within_blocks(&mut self, batch: &[u64], successors: &Successors) -> Result<(), Stop> {
        let (shape, inside) = (self.query.space.shape(), low_mask(self.field.bits) as u32);
        self.scratch.bare.clear();
        for (at, state) in batch.chunks_exact(shape.words).enumerate().rev() {
            let parent = self.closed[at];
            let so_far = u64::from(cost_of(self.entries[parent as usize]));
            for at in successors.of(at) {
                let (cost, next) = (so_far + successors.cost(at, shape.step_cost), successors.state(at, shape.words));
                if cost >= UNREACHED.into() {
                    return Err(Stop::Outgrown);
                } else if next.iter().zip(state).zip(&self.outside).all(|((a, b), outside)| (a ^ b) & outside == 0) {
                    self.relax(parent & !inside | self.field.read(next) as u32, cost as u32, parent);
                } else {
                    self.scratch.leaving.push((at, cost as u32, parent));
                    self.scratch.bare.extend(next.iter().zip(&self.outside).map(|(word, outside)| word & outside));
                }
            }
        }
        Ok(())
    }

    fn open_anywhere(&mut self, state: &[u64], cost: u32, parent: Option<u32>) -> Result<(), Halt> {
        if let Some(node) = self.number(state)? {
            self.relax(node, cost, parent.unwrap_or(node));
        }
        Ok(())
    }

    /// Makes the state's block if it has none, unless the state is dead.
    fn number(&mut self, state: &[u64]) -> Result<Option<u32>, Halt> {
        let (Scratch { bare, bounds, entries, .. }, field, budget) = (&mut self.scratch, self.field, self.query.budget);
        bare.clear();
        append(bare, state);
        field.write(bare, 0);
        let (known, own) = (self.blocks.find(bare), field.read(state) as u32);
        if let Some(block) = known {
            return Ok(Some(block << field.bits | own));
        }
        self.heuristic.block_bounds(state, field, bounds)?;
        if bounds.is_empty() {
            return Ok(None);
        } else if self.entries.len() > u32::MAX as usize / 2 {
            return Err(Limit::Memory.into());
        }
        let capped = |&bound: &i64| if bound == DEAD { NO_WAY } else { bound.min(i64::from(NO_WAY - 1)) as u32 };
        entries.clear();
        entries.extend(bounds.iter().map(|bound| capped(bound) << BOUND_SHIFT | UNREACHED << 1));
        self.entries.append(entries, budget)?;
        self.parents.append(if self.query.wants_path { entries } else { &[] }, budget)?;
        Ok(Some(self.blocks.intern(bare, budget)?.0 << field.bits | own))
    }

    #[inline(always)]
    fn relax(&mut self, number: u32, cost: u32, parent: u32) {
        let entry = &mut self.entries[number as usize];
        let (known, bound) = (cost_of(*entry), *entry >> BOUND_SHIFT);
        if cost < known && bound != NO_WAY {
            *entry = bound << BOUND_SHIFT | cost << 1 | OPEN;
            self.met += u64::from(known == UNREACHED);
            self.queue.push((cost + bound).into(), number);
            if self.query.wants_path {
                self.parents[number as usize] = parent;
            }
        }
    }

    #[inline(always)]
    fn append_state(&self, number: u32, states: &mut Vec<u64>) {
        let (first, field) = (states.len(), self.field);
        append(states, self.blocks.state(number >> field.bits));
        states[first + field.word] |= u64::from(number & ((1 << field.bits) - 1)) << field.shift;
    }
}

impl Nodes for BlockNodes<'_> {
    fn open_starts(&mut self) -> Result<u64, Stop> {
        for start in self.query.starts.chunks(self.outside.len()) {
            self.open_anywhere(start, 0, None)?;
        }
        Ok(std::mem::take(&mut self.met))
    }

    fn least_estimate(&mut self) -> Option<u64> {
        self.queue.least().map(|(estimate, _)| estimate)
    }

    fn close_batch(&mut self, batch: &mut Vec<u64>) {
        self.closed.clear();
        self.closed.extend(self.queue.take(BATCH));
        for &node in &self.closed {
            [node.wrapping_sub(8), node + 8].into_iter().for_each(|near| prefetch(&self.entries, near as usize));
            self.blocks.prefetch_state(node >> self.field.bits);
        }
        self.closed.retain(|&node| {
            let entry = &mut self.entries[node as usize];
            std::mem::replace(entry, *entry & !OPEN) & OPEN != 0
        });
        batch.clear();
        self.closed.iter().for_each(|&node| self.append_state(node, batch));
    }

    fn open(&mut self, batch: &[u64], successors: &mut Successors) -> Result<u64, Stop> {
        self.open_within_blocks(batch, successors)?;
        // Moves that leave their block wait until here, so that their lookups overlap.
        let (bits, Scratch { bare, hashes, .. }) = (self.field.bits, &mut self.scratch);
        self.blocks.prepare(bare, hashes, |block| prefetch(&self.entries, (2 * block as usize + 1) << bits >> 1));
        for at in 0..self.scratch.leaving.len() {
            let (successor, cost, parent) = self.scratch.leaving[at];
            self.open_anywhere(successors.state(successor, self.outside.len()), cost, Some(parent))?;
        }
        self.scratch.leaving.clear();
        Ok(std::mem::take(&mut self.met))
    }

    fn node(&self, at: usize) -> u32 {
        self.closed[at]
    }

    fn solution(&self, node: u32) -> Solution {
        let parent = |&child: &u32| self.parents.get(child as usize).copied().filter(|&parent| parent != child);
        let mut backwards = Vec::new();
        std::iter::successors(Some(node), parent).for_each(|node| self.append_state(node, &mut backwards));
        let states = reversed(&backwards, self.outside.len());
        Solution { cost: cost_of(self.entries[node as usize]).into(), states, best: None }
    }
}
