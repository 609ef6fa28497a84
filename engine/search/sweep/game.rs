//! The values of a game's positions, by a sweep back from the last. It first marks the positions that play can reach.

use super::{Failure, Order};
use crate::search::game::{Game, Judge};
use crate::search::nodes::Stop;
use crate::search::store::Pages;
use crate::search::{Measure, Successors};

const BATCH: usize = 128;
/// More than the moves of any line, which has a key for each.
const NARROW_WIN: i64 = 1 << 30;

pub struct GameValues {
    order: Order,
    /// By key, in 32 bits each.
    values: Pages,
    /// What a win is worth less here than elsewhere.
    discount: i64,
}

impl GameValues {
    /// The space must have states of one word.
    pub fn new(game: &Game, start: u64, order: Order) -> Result<GameValues, Failure> {
        let is_reached = reached(game, start, &order)?;
        let mut solved = GameValues {
            values: Pages::zeroed((1usize << order.bits).div_ceil(2), game.budget)?,
            order,
            discount: (game.ending(1) - NARROW_WIN).max(0),
        };
        let (mut keys, mut scratch) = (Vec::new(), Default::default());
        for (word, mut bits) in is_reached.into_iter().enumerate().rev() {
            while let Some(highest) = bits.checked_ilog2() {
                keys.push(64 * word as u64 + u64::from(highest));
                bits ^= 1 << highest;
            }
            if keys.len() >= BATCH || word == 0 {
                solved.settle(game, &keys, &mut scratch)?;
                keys.clear();
            }
        }
        Ok(solved)
    }

    /// The keys descend, and every later position has its value.
    fn settle(
        &mut self,
        game: &Game,
        keys: &[u64],
        scratch: &mut ([Vec<u64>; 2], Successors, Vec<i64>),
    ) -> Result<(), Failure> {
        let ([states, next_keys], successors, objective) = scratch;
        self.order.states(keys, 1, states);
        game.space.expand(states, successors)?;
        game.budget.tally(keys.len() as u64, successors.states.len() as u64);
        game.budget.poll()?;
        self.order.keys(&successors.states, 1, next_keys)?;
        let values: &mut [i32] = bytemuck::cast_slice_mut(&mut self.values);
        for (at, (&key, &state)) in keys.iter().zip(&*states).enumerate() {
            // The complement turns the second player's least into the greatest.
            let (side, own) = (if game.is_first_to_move(&[state]) { 0 } else { -1 }, &next_keys[successors.of(at)]);
            let (mut best, mut least) = (i64::MIN, key);
            for &next in own {
                let value = i64::from(values[next as usize] ^ side);
                (best, least) = (best.max(if next > key { value } else { i64::MIN }), least.min(next));
            }
            if let Some(back) = (least < key).then(|| own.iter().position(|&next| next == least)).flatten() {
                return Err(Failure::Backwards([vec![state], vec![successors.states[successors.of(at).start + back]]]));
            }
            values[key as usize] = match i32::try_from(best).ok() {
                Some(best) => game.earlier((best ^ side).into()) as i32,
                None => {
                    game.space.measure(Measure::Objective, &[state], objective)?;
                    let value = game.ending(objective[0]);
                    (value - value.signum() * self.discount).try_into().or(Err(Failure::Overflow))?
                }
            };
        }
        Ok(())
    }

    /// For a position that play can reach.
    pub fn of(&self, state: &[u64]) -> Result<i64, Stop> {
        let mut key = Vec::new();
        self.order.keys(state, 1, &mut key).or(Err(Stop::Outgrown))?;
        let value = i64::from(bytemuck::cast_slice::<_, i32>(&self.values)[key[0] as usize]);
        Ok(value + value.signum() * self.discount)
    }
}

/// A bit for the key of each position.
fn reached(game: &Game, start: u64, order: &Order) -> Result<Vec<u64>, Failure> {
    let words = |bits: usize| (1usize << bits).div_ceil(64);
    let (mut seen, mut by_key) = (vec![0u64; words(game.space.shape().bits)], vec![0u64; words(order.bits as usize)]);
    let (mut pending, mut successors, mut keys) = (vec![start], Successors::default(), Vec::new());
    seen[start as usize / 64] = 1 << (start % 64);
    game.budget.recount();
    while !pending.is_empty() {
        let batch = pending.split_off(pending.len().saturating_sub(BATCH));
        game.budget.count(batch.len() as u64).and_then(|()| game.budget.poll())?;
        order.keys(&batch, 1, &mut keys)?;
        keys.iter().for_each(|&key| by_key[key as usize / 64] |= 1 << (key % 64));
        let done = game.space.expand_unseen(&batch, &mut seen, &mut successors)?;
        pending.extend_from_slice(&successors.states);
        game.space.expand(&batch[done..], &mut successors)?;
        for &next in &successors.states {
            let (word, bit) = (&mut seen[next as usize / 64], 1 << (next % 64));
            pending.extend((*word & bit == 0).then_some(next));
            *word |= bit;
        }
    }
    Ok(by_key)
}

impl Judge for GameValues {
    fn is_worth(&mut self, state: &[u64], least: i64) -> Result<bool, Stop> {
        Ok(self.of(state)? >= least)
    }
}
