//! A sweep from the starts, which passes each state's least cost on to its successors.
//!
//! Only the states between the one at hand and the farthest that a move has reached are kept, in a ring.

use super::{Failure, Order};
use crate::limits::Budget;
use crate::search::nodes::Stop;
use crate::search::store::{Pages, append, prefetch};
use crate::search::{Aim, Field, MAX_COST, Measure, Query, Solution, Successors, Tally};

const MAX_BATCH: usize = 256;
const MAX_RING: usize = 1 << 27;
/// A ring of more cells is too large for the cache.
const CACHED_RING: usize = 1 << 17;
/// A space is too sparse to sweep once so many keys have been passed, and so many more for each state.
const FREE_KEYS: u64 = 1 << 27;
const KEYS_A_STATE: u64 = 1 << 10;

/// What goes along with a state's cost.
#[derive(Clone, Copy)]
pub enum Carried {
    Nothing,
    /// The number of cheapest paths, modulo a number if one is given.
    Ways(Option<u64>),
    /// A running total, which is no part of the key: its field, its greatest code, and whether more is better.
    Total(Field, u64, bool),
}

#[derive(Default)]
pub struct Swept {
    /// With no states.
    pub solution: Option<Solution>,
    pub ways: u64,
}

/// A cost and what goes along with it, in one word or two.
trait Cell: bytemuck::Pod {
    const MAX_COST: u64;

    fn of(cost: u64, carried: u64) -> Self;

    fn parts(self) -> (u64, u64);
}

impl Cell for u64 {
    const MAX_COST: u64 = u32::MAX as u64;

    fn of(cost: u64, carried: u64) -> u64 {
        cost << 32 | carried
    }

    fn parts(self) -> (u64, u64) {
        (self >> 32, self & u64::from(u32::MAX))
    }
}

impl Cell for [u64; 2] {
    const MAX_COST: u64 = MAX_COST;

    fn of(cost: u64, carried: u64) -> [u64; 2] {
        [cost, carried]
    }

    fn parts(self) -> (u64, u64) {
        self.into()
    }
}

/// The states that have been reached and not yet passed.
struct Ring<C> {
    cells: Pages,
    is_live: Vec<u64>,
    mask: u64,
    live: usize,
    /// No live key is less.
    first: u64,
    cell: std::marker::PhantomData<C>,
}

impl<C: Cell> Ring<C> {
    fn new(length: usize, first: u64, budget: &Budget) -> Result<Ring<C>, Failure> {
        (length <= MAX_RING).then_some(()).ok_or(Stop::Outgrown)?;
        budget.room_for(length * size_of::<C>() / 2)?;
        let (cells, is_live) = (Pages::reserved(length * size_of::<C>() / 8)?, vec![0; length / 64]);
        Ok(Ring { cells, is_live, mask: length as u64 - 1, live: 0, first, cell: std::marker::PhantomData })
    }

    fn get(&self, key: u64) -> C {
        bytemuck::cast_slice(&self.cells)[(key & self.mask) as usize]
    }

    /// Replaces `keys` with the least live ones.
    fn least(&self, most: usize, keys: &mut Vec<u64>) {
        let (wanted, mut base, mut from) = (most.min(self.live), self.first & !63, u64::MAX << (self.first % 64));
        keys.clear();
        while keys.len() < wanted {
            let mut bits = self.is_live[((base & self.mask) / 64) as usize] & std::mem::replace(&mut from, u64::MAX);
            while bits != 0 && keys.len() < wanted {
                keys.push(base + u64::from(bits.trailing_zeros()));
                bits &= bits - 1;
            }
            base += 64;
        }
    }

    /// Makes room for this key.
    fn reach(&mut self, key: u64, budget: &Budget) -> Result<(), Failure> {
        if key - self.first > self.mask {
            let (length, mut keys) = (usize::try_from(key - self.first + 1).or(Err(Stop::Outgrown))?, Vec::new());
            let mut larger = Ring::<C>::new(length.min(MAX_RING + 1).next_power_of_two(), self.first, budget)?;
            self.least(usize::MAX, &mut keys);
            keys.into_iter().for_each(|key| _ = larger.offer(key, self.get(key), |known, _| known));
            *self = larger;
        }
        Ok(())
    }

    /// Says whether the key is new.
    #[inline(always)]
    fn offer(&mut self, key: u64, offered: C, merge: impl FnOnce(C, C) -> C) -> bool {
        let at = (key & self.mask) as usize;
        let (cell, bits) = (&mut bytemuck::cast_slice_mut(&mut self.cells)[at], &mut self.is_live[at / 64]);
        let is_new = *bits >> (at % 64) & 1 == 0;
        *bits |= 1 << (at % 64);
        *cell = if is_new { offered } else { merge(*cell, offered) };
        self.live += usize::from(is_new);
        is_new
    }

    #[inline(always)]
    fn pass(&mut self, key: u64) -> (u64, u64) {
        self.is_live[((key & self.mask) / 64) as usize] &= !(1 << (key % 64));
        (self.live, self.first) = (self.live - 1, key);
        self.get(key).parts()
    }
}

struct Sweep<'s, C> {
    query: &'s Query<'s>,
    order: &'s Order,
    carried: Carried,
    ring: Ring<C>,
    /// The score, the cost, and the ways of the best ending so far.
    best: Option<(i64, u64, u64)>,
    /// Of the batch: its keys, its states, which of those are goals, and the ones that are expanded.
    keys: Vec<u64>,
    states: Vec<u64>,
    goals: Vec<i64>,
    open: Vec<u64>,
    successors: Successors,
    next_keys: Vec<u64>,
}

pub async fn forward(query: &Query<'_>, order: Order, carried: Carried) -> Result<Swept, Failure> {
    let is_narrow = match carried {
        Carried::Nothing => true,
        Carried::Ways(modulus) => modulus.is_some_and(|modulus| modulus <= 1 << 32),
        Carried::Total(_, most, _) => most < 1 << 32,
    };
    if is_narrow && let Some(swept) = Sweep::<u64>::run(query, &order, carried).await? {
        return Ok(swept);
    }
    Ok(Sweep::<[u64; 2]>::run(query, &order, carried).await?.ok_or(Stop::Outgrown)?)
}

impl<'s, C: Cell> Sweep<'s, C> {
    /// `None` if a cost or a count does not fit a cell.
    async fn run(query: &'s Query<'s>, order: &'s Order, carried: Carried) -> Result<Option<Swept>, Failure> {
        let (mut sweep, mut tally) = (Sweep::<C>::begun(query, order, carried)?, Tally::new(query));
        let (mut batch, mut passed, began) = (1, 0, sweep.ring.first);
        while sweep.ring.live > 0 {
            sweep.expand(batch)?;
            let Some(done) = sweep.pass_batch()? else { return Ok(None) };
            let growth = if done < sweep.keys.len() { 0 } else { done / 8 + 1 };
            (batch, passed) = ((done + growth).min(MAX_BATCH), passed + done as u64);
            query.budget.count(done as u64)?;
            if tally.add(&sweep.successors) {
                (sweep.ring.first - began <= FREE_KEYS + KEYS_A_STATE * passed).then_some(()).ok_or(Stop::Outgrown)?;
                tally.report(0).await?;
            }
        }
        let best = |score| matches!(query.aim, Aim::Best { .. }).then(|| query.aim.score(score));
        let solution = sweep.best.map(|(score, cost, _)| Solution { cost, states: Vec::new(), best: best(score) });
        Ok(Some(Swept { solution, ways: sweep.best.map_or(0, |(.., ways)| ways) }))
    }

    fn begun(query: &'s Query<'s>, order: &'s Order, carried: Carried) -> Result<Self, Failure> {
        let (words, (mut keys, states, goals, open, successors, next_keys)): (_, (Vec<u64>, _, _, _, _, _)) =
            (query.space.words(), Default::default());
        query.budget.recount();
        order.keys(query.starts, words, &mut keys)?;
        let mut ring = Ring::new(64, keys.iter().copied().min().unwrap_or(0), query.budget)?;
        for (&key, start) in keys.iter().zip(query.starts.chunks(words)) {
            let own = match carried {
                Carried::Nothing => 0,
                Carried::Ways(modulus) => 1 % modulus.unwrap_or(2),
                Carried::Total(field, ..) => field.read(start),
            };
            ring.reach(key, query.budget)?;
            ring.offer(key, C::of(0, own), |known, offered| merged(carried, known, offered, &mut false));
        }
        Ok(Sweep { query, order, carried, ring, best: None, keys, states, goals, open, successors, next_keys })
    }

    /// A path to a goal ends there, and one to a best value may go on.
    fn ends_at(&self, at: usize) -> bool {
        self.query.aim == Aim::Goal && self.goals[at] != 0
    }

    /// Makes the moves of the next states, in the hope that no other will turn up among them.
    fn expand(&mut self, batch: usize) -> Result<(), Failure> {
        let (space, words) = (self.query.space, self.query.space.words());
        self.ring.least(batch, &mut self.keys);
        self.order.states(&self.keys, words, &mut self.states);
        if let Carried::Total(field, ..) = self.carried {
            let each = self.states.chunks_exact_mut(words).zip(&self.keys);
            each.for_each(|(state, &key)| field.write(state, self.ring.get(key).parts().1));
        }
        space.measure(Measure::Goal, &self.states, &mut self.goals)?;
        let mut open = std::mem::take(&mut self.open);
        open.clear();
        let has_ending = (0..self.keys.len()).any(|at| self.ends_at(at));
        if has_ending {
            self.states
                .chunks(words)
                .enumerate()
                .filter(|(at, _)| !self.ends_at(*at))
                .for_each(|(_, state)| append(&mut open, state));
        }
        space.expand(if has_ending { &open } else { &self.states }, &mut self.successors)?;
        self.open = open;
        self.order.keys(&self.successors.states, words, &mut self.next_keys)?;
        if self.ring.mask as usize >= CACHED_RING {
            let cells: &[C] = bytemuck::cast_slice(&self.ring.cells);
            self.next_keys.iter().for_each(|key| prefetch(cells, (key & self.ring.mask) as usize));
        }
        Ok(())
    }

    /// Gives how many of the batch came before any state that has turned up since.
    fn pass_batch(&mut self) -> Result<Option<usize>, Failure> {
        let (mut least_new, mut expanded, mut overflows) = (u64::MAX, 0, false);
        let (shape, carried) = (self.query.space.shape(), self.carried);
        for at in 0..self.keys.len() {
            let key = self.keys[at];
            if least_new < key {
                return Ok((!overflows).then_some(at));
            }
            let (cost, own) = self.ring.pass(key);
            if self.goals[at] != 0 || !self.query.aim.needs_goal() {
                overflows |= !self.note_ending(at, cost, own)?;
            }
            let moves = if self.ends_at(at) { continue } else { self.successors.of(expanded) };
            expanded += 1;
            if self.query.aim == Aim::Goal && self.best.is_some_and(|(_, least, _)| cost > least) {
                continue;
            }
            for next in moves {
                let (next_key, cost) = (self.next_keys[next], cost + self.successors.cost(next, shape.step_cost));
                let own = if let Carried::Total(..) = carried { self.total_after(at, next, own)? } else { own };
                if next_key.wrapping_sub(key).wrapping_sub(1) >= self.ring.mask && !self.make_way(at, next)? {
                    continue;
                }
                overflows |= cost > C::MAX_COST;
                let is_new = self.ring.offer(next_key, C::of(cost, own), |known, offered| {
                    merged(carried, known, offered, &mut overflows)
                });
                least_new = if is_new { least_new.min(next_key) } else { least_new };
            }
            if overflows {
                return Ok(None);
            }
        }
        Ok((!overflows).then_some(self.keys.len()))
    }

    fn state(&self, at: usize) -> &[u64] {
        let words = self.states.len() / self.keys.len();
        &self.states[at * words..][..words]
    }

    /// The total may have improved since the move was made. One that leaves its domain is an error for a search to report.
    #[inline(always)]
    fn total_after(&self, at: usize, next: usize, total: u64) -> Result<u64, Stop> {
        let Carried::Total(field, most, _) = self.carried else { return Ok(total) };
        let words = self.query.space.words();
        let [before, after] =
            [&self.states[at * words..], &self.successors.states[next * words..]].map(|state| field.read(state));
        u64::try_from(i128::from(total) + i128::from(after) - i128::from(before))
            .ok()
            .filter(|&total| total <= most)
            .ok_or(Stop::Outgrown)
    }

    /// For a move that does not lead on within the ring. Says whether it is a move at all.
    #[cold]
    fn make_way(&mut self, at: usize, next: usize) -> Result<bool, Failure> {
        let [from, to] = [self.state(at), self.successors.state(next, self.query.space.words())];
        match self.next_keys[next] {
            _ if from == to => Ok(false),
            key if key == self.keys[at] => Err(Stop::Outgrown.into()),
            key if key < self.keys[at] => Err(Failure::Backwards([from.to_vec(), to.to_vec()])),
            key => self.ring.reach(key, self.query.budget).map(|()| true),
        }
    }

    /// Says whether the ways still fit.
    fn note_ending(&mut self, at: usize, cost: u64, own: u64) -> Result<bool, Failure> {
        let mut score = 0;
        if self.query.aim != Aim::Goal {
            let words = self.query.space.words();
            self.open.clear();
            append(&mut self.open, &self.states[at * words..][..words]);
            if let Carried::Total(field, _, is_more_better) = self.carried {
                // Of two totals, the better code is the better value.
                if self.best.is_some_and(|(.., known)| known != own && (known > own) == is_more_better) {
                    return Ok(true);
                }
                field.write(&mut self.open, own);
            }
            let mut value = Vec::new();
            self.query.space.measure(Measure::Objective, &self.open, &mut value)?;
            score = self.query.aim.score(value[0]);
        }
        let mut overflows = false;
        self.best = Some(match self.best {
            Some((known, least, ways)) if (known, least) == (score, cost) => {
                (score, cost, merged::<[u64; 2]>(self.carried, [cost, ways], [cost, own], &mut overflows)[1])
            }
            Some(best @ (known, least, _)) if known > score || known == score && least < cost => best,
            _ => (score, cost, own),
        });
        Ok(!overflows)
    }
}

/// What a state has, once a second way leads to it.
#[inline(always)]
fn merged<C: Cell>(carried: Carried, known: C, offered: C, overflows: &mut bool) -> C {
    let ((cost, own), (other_cost, other)) = (known.parts(), offered.parts());
    let is_better = match carried {
        Carried::Ways(modulus) if cost == other_cost => {
            let (sum, has_wrapped) = own.overflowing_add(other);
            *overflows |= has_wrapped;
            return C::of(cost, modulus.map_or(sum, |modulus| sum.min(sum.wrapping_sub(modulus))));
        }
        Carried::Total(.., is_more_better) if own != other => (other > own) == is_more_better,
        _ => other_cost < cost,
    };
    std::hint::select_unpredictable(is_better, offered, known)
}
