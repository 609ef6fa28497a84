//! A* for spaces in which most moves change only one small field, as when a player walks among things that stay put.
//!
//! The states that differ in that field alone form a block: a short array, with all its bounds worked out at once.
//! Only a move that leaves its block needs the hash table.

use super::queue::Queue;
use super::store::{Interner, Pile, append, prefetch};
use super::{Aim, Attempt, Plan, Query, reversed};
use crate::limits::{Halt, Limit};
use crate::search::space::{DEAD, Field, Measure, Successors};

const MAX_FIELD_BITS: u32 = 8;
const BATCH: usize = 128;

// An entry holds a bound, over the least cost so far, over whether the state is still to be expanded.
const OPEN: u32 = 1;
const UNREACHED: u32 = (1 << 19) - 1;
const BOUND_SHIFT: u32 = 20;
const NO_WAY: u32 = u32::MAX >> BOUND_SHIFT;

fn cost_of(entry: u32) -> u32 {
    entry >> 1 & UNREACHED
}

/// A state's number is that of its block, over its value of the field.
struct Blocks<'q> {
    query: &'q Query<'q>,
    field: Field,
    /// States with the field at zero.
    blocks: Interner,
    entries: Pile<u32>,
    /// Empty unless a path is wanted. A start is its own parent.
    parents: Pile<u32>,
    queue: Queue,
    met: u64,
    scratch: (Vec<u64>, Vec<i64>, Vec<u32>),
}

pub fn search(query: &Query, is_informed: bool) -> Result<Attempt, Halt> {
    let (space, words) = (query.space, query.space.words());
    let suits = |field: &Field| is_informed && field.bits <= MAX_FIELD_BITS && query.aim == Aim::Goal;
    let Some(field) = space.busy_field().filter(suits) else {
        return Ok(Attempt::Declined);
    };
    let (blocks, entries, parents, queue) = (Interner::new(words), Pile::new(), Pile::new(), Queue::new());
    let mut search = Blocks { query, field, blocks, entries, parents, queue, met: 0, scratch: Default::default() };
    for start in query.starts.chunks(words) {
        if let Some(number) = search.number(start)? {
            search.reach(number, 0, number);
        }
    }
    search.run()
}

impl Blocks<'_> {
    fn run(&mut self) -> Result<Attempt, Halt> {
        let (space, budget, field) = (self.query.space, self.query.budget, self.field);
        let (words, step_cost, inside) = (space.words(), space.step_cost(), (1u32 << field.bits) - 1);
        let (mut taken, mut batch, mut goals, mut successors) =
            (Vec::new(), Vec::new(), Vec::new(), Successors::default());
        let (mut leaving, mut bare, mut hashes) = (Vec::new(), Vec::new(), Vec::new());
        let outside: Vec<u64> =
            (0..words).map(|at| !(u64::from(inside * u32::from(at == field.word)) << field.shift)).collect();
        while let Some((key, _)) = self.queue.least() {
            taken.clear();
            taken.extend(self.queue.take(BATCH));
            for &number in &taken {
                [number.wrapping_sub(8), number + 8]
                    .into_iter()
                    .for_each(|near| prefetch(&self.entries, near as usize));
                self.blocks.prefetch_state(number >> field.bits);
            }
            taken.retain(|&number| {
                let entry = &mut self.entries[number as usize];
                std::mem::replace(entry, *entry & !OPEN) & OPEN != 0
            });
            batch.clear();
            taken.iter().for_each(|&number| self.append_state(number, &mut batch));
            space.measure(Measure::Goal, &batch, &mut goals)?;
            if let Some(goal) = goals.iter().position(|&goal| goal != 0) {
                return Ok(Attempt::Ended(Some(self.plan(taken[goal]))));
            }
            budget.prove(key);
            space.expand(&batch, &mut successors)?;
            for (at, (&parent, state)) in taken.iter().zip(batch.chunks_exact(words)).enumerate().rev() {
                let so_far = u64::from(cost_of(self.entries[parent as usize]));
                for at in successors.of(at) {
                    let (cost, next) = (so_far + successors.cost(at, step_cost), successors.state(at, words));
                    if cost >= UNREACHED.into() {
                        return Ok(Attempt::Declined);
                    } else if next.iter().zip(state).zip(&outside).all(|((a, b), outside)| (a ^ b) & outside == 0) {
                        self.reach(parent & !inside | field.read(next) as u32, cost as u32, parent);
                    } else {
                        leaving.push((at, cost as u32, parent));
                        bare.extend(next.iter().zip(&outside).map(|(word, outside)| word & outside));
                    }
                }
            }
            // Moves that leave their block wait until here, so that their lookups overlap.
            self.blocks.prepare(&bare, &mut hashes, |block| {
                prefetch(&self.entries, ((block as usize) << field.bits) + inside as usize / 2)
            });
            bare.clear();
            for (at, cost, parent) in leaving.drain(..) {
                self.number(successors.state(at, words))?
                    .into_iter()
                    .for_each(|number| self.reach(number, cost, parent));
            }
            budget.count(std::mem::take(&mut self.met)).and_then(|()| budget.poll())?;
        }
        Ok(Attempt::Ended(None))
    }

    /// Makes the state's block if it has none, unless the state is dead.
    fn number(&mut self, state: &[u64]) -> Result<Option<u32>, Halt> {
        let ((bare, bounds, entries), field, budget) = (&mut self.scratch, self.field, self.query.budget);
        bare.clear();
        append(bare, state);
        field.write(bare, 0);
        let (known, own) = (self.blocks.find(bare), field.read(state) as u32);
        if let Some(block) = known {
            return Ok(Some(block << field.bits | own));
        }
        self.query.space.bounds_of_block(state, bounds)?;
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
    fn reach(&mut self, number: u32, cost: u32, parent: u32) {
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

    fn plan(&self, goal: u32) -> Plan {
        let parent = |&child: &u32| self.parents.get(child as usize).copied().filter(|&parent| parent != child);
        let mut backwards = Vec::new();
        std::iter::successors(Some(goal), parent).for_each(|number| self.append_state(number, &mut backwards));
        let states = reversed(&backwards, self.query.space.words());
        Plan { cost: cost_of(self.entries[goal as usize]).into(), states, best: None }
    }
}
