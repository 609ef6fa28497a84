//! A move for a game that is too large to solve: iterative deepening of alpha-beta search, for as long as the budget lasts.
//!
//! A position at the horizon is worth its score, or else 0. Moves that look equally good are told apart by random play.

use super::Game;
use crate::limits::Halt;
use crate::search::{Measure, Successors};
use crate::sorting::SharedSort;
use fastrand::Rng;

const MAX_DEPTH: usize = 200;
/// The moves of all random games together, and of one.
const RANDOM_MOVES: u64 = 40_000;
const LONGEST_RANDOM_GAME: usize = 200;

impl Game<'_> {
    /// The position after the best move that is found. `None` at an ending.
    pub fn look_ahead(&self, state: &[u64]) -> Result<Option<Vec<u64>>, Halt> {
        let (mut moves, sign) = (self.moves(state)?, self.sign(state));
        if moves.len() < 2 {
            return Ok(moves.pop());
        }
        let mut improve = || {
            // These come first, so that a small budget still finds a win or a loss in one move.
            (0..2).try_for_each(|depth| self.put_best_first(&mut moves, sign, depth))?;
            let mut ranked = self.ranked_by_random_play(&moves, sign)?;
            (2..MAX_DEPTH)
                .try_for_each(|depth| self.put_best_first(&mut ranked, sign, depth).map(|()| moves.clone_from(&ranked)))
        };
        match improve() {
            Err(Halt::Fault(fault)) => Err(fault.into()),
            _ => Ok(moves.into_iter().next()),
        }
    }

    fn moves(&self, state: &[u64]) -> Result<Vec<Vec<u64>>, Halt> {
        let mut successors = Successors::default();
        self.space.expand(state, &mut successors)?;
        Ok(successors.states.chunks(state.len()).filter(|&next| next != state).map(<[u64]>::to_vec).collect())
    }

    fn sign(&self, state: &[u64]) -> i64 {
        if self.is_first_to_move(state) { 1 } else { -1 }
    }

    fn count_position(&self) -> Result<(), Halt> {
        self.budget.count(1)?;
        Ok(if self.budget.states().is_multiple_of(64) { self.budget.poll() } else { Ok(()) }?)
    }

    /// Of equal moves it takes the first. It changes nothing if the budget ends.
    fn put_best_first(&self, moves: &mut [Vec<u64>], sign: i64, depth: usize) -> Result<(), Halt> {
        let (mut best, mut window) = (0, [i64::MIN, i64::MAX]);
        for (at, next) in moves.iter().enumerate() {
            let value = self.minimax(next, depth, window)?;
            if narrow(&mut window, sign, value) {
                best = at;
            }
        }
        moves[..=best].rotate_right(1);
        Ok(())
    }

    /// The value, or the end of the window that it lies beyond. A win with more depth to spare is worth more.
    fn minimax(&self, state: &[u64], depth: usize, mut window: [i64; 2]) -> Result<i64, Halt> {
        self.count_position()?;
        let moves = if depth == 0 { Vec::new() } else { self.moves(state)? };
        if moves.is_empty() {
            let is_judged = depth > 0 || self.is_scored || self.is_goal(state)?;
            let value = if is_judged { self.value_of_ending(state)? } else { 0 };
            return Ok(if self.is_scored { value } else { value + value.signum() * depth as i64 });
        }
        let sign = self.sign(state);
        for next in &moves {
            let value = self.minimax(next, depth - 1, window)?;
            if narrow(&mut window, sign, value) && window[0] >= window[1] {
                break;
            }
        }
        Ok(window[usize::from(sign < 0)])
    }

    fn is_goal(&self, state: &[u64]) -> Result<bool, Halt> {
        let mut goal = Vec::new();
        self.space.measure(Measure::Goal, state, &mut goal).map(|()| goal[0] != 0)
    }

    fn ranked_by_random_play(&self, moves: &[Vec<u64>], sign: i64) -> Result<Vec<Vec<u64>>, Halt> {
        let (mut totals, mut rng) = (Vec::from_iter(moves.iter().map(|next| (0, next))), Rng::with_seed(0));
        let last = self.budget.states() + RANDOM_MOVES;
        let has_time = || self.budget.limits.timeout.is_none_or(|timeout| self.budget.elapsed() < timeout / 3);
        while self.budget.states() < last && has_time() {
            for (total, next) in &mut totals {
                *total += i128::from(sign) * i128::from(self.random_result(next, &mut rng)?);
            }
        }
        totals.sort_on(|(total, _)| -total);
        Ok(totals.into_iter().map(|(_, next)| next.clone()).collect())
    }

    fn random_result(&self, start: &[u64], rng: &mut Rng) -> Result<i64, Halt> {
        let mut state = start.to_vec();
        for _ in 0..LONGEST_RANDOM_GAME {
            self.count_position()?;
            let mut moves = self.moves(&state)?;
            if moves.is_empty() {
                return Ok(self.result(self.value_of_ending(&state)?));
            }
            state = moves.swap_remove(rng.u64(..moves.len() as u64) as usize);
        }
        Ok(0)
    }
}

/// Moves the mover's end of the window up to this value. Says whether that is a gain.
fn narrow([low, high]: &mut [i64; 2], sign: i64, value: i64) -> bool {
    let (is_gain, end) = if sign > 0 { (value > *low, low) } else { (value < *high, high) };
    if is_gain {
        *end = value;
    }
    is_gain
}
