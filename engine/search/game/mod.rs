//! Games of two players with perfect information. A value is what a position is worth to the first player.
//!
//! Where a game is only won, lost or tied, a win is worth `WIN` less the moves that it takes, so that the winner hurries
//! and the loser holds out. Play that never ends is worth 0.

mod alpha_beta;
mod lookahead;
mod retrograde;

pub use alpha_beta::AlphaBeta;
pub use retrograde::Retrograde;

use super::nodes::Stop;
use super::{Field, Measure, Space, Successors};
use crate::limits::{Budget, Halt};
use rustc_hash::FxHashSet;

const WIN: i64 = 1 << 40;

/// A position with no moves is an ending, and its objective is its score, or 1, 0 or -1.
#[derive(Clone, Copy)]
pub struct Game<'g> {
    pub space: &'g dyn Space,
    pub budget: &'g Budget,
    /// Where a state says whose turn it is, and the code of the first player.
    pub turn: (Field, u64),
    pub is_scored: bool,
}

/// Best play by both sides.
pub struct Line {
    /// From the position itself on. If play never ends, up to the first that comes again.
    pub states: Vec<u64>,
    pub is_endless: bool,
}

pub trait Judge {
    /// Whether the position is worth at least so much.
    fn is_worth(&mut self, state: &[u64], least: i64) -> Result<bool, Stop>;

    /// Whether a move brings the end nearer, which a player who is ahead on score must see to where there are cycles.
    fn makes_progress(&self, _from: &[u64], _to: &[u64]) -> bool {
        true
    }
}

impl Game<'_> {
    pub fn is_first_to_move(&self, state: &[u64]) -> bool {
        self.turn.0.read(state) == self.turn.1
    }

    pub fn ending(&self, objective: i64) -> i64 {
        if self.is_scored { objective } else { objective * WIN }
    }

    fn value_of_ending(&self, state: &[u64]) -> Result<i64, Halt> {
        let mut objective = Vec::new();
        self.space.measure(Measure::Objective, state, &mut objective).map(|()| self.ending(objective[0]))
    }

    /// What a value comes to one move earlier, and one move later.
    pub fn earlier(&self, value: i64) -> i64 {
        if self.is_scored { value } else { value - value.signum() }
    }

    fn later(&self, value: i64) -> i64 {
        if self.is_scored { value } else { value + value.signum() }
    }

    /// The score, or 1, 0 or -1.
    pub fn result(&self, value: i64) -> i64 {
        if self.is_scored { value } else { value.signum() }
    }

    /// The moves until a win, where the value says that.
    pub fn moves_left(&self, value: i64) -> Option<u64> {
        (!self.is_scored && value != 0).then(|| (WIN - value.abs()) as u64)
    }

    /// At each turn, the first move that keeps the value. `Outgrown` if that goes round a cycle which would not keep it,
    /// and the judge cannot tell the way out.
    pub fn line(&self, judge: &mut dyn Judge, start: &[u64], value: i64) -> Result<Line, Stop> {
        for hurries in [false, true] {
            let line = self.line_from(judge, start, value, hurries)?;
            if !line.is_endless || value == 0 {
                return Ok(line);
            }
        }
        Err(Stop::Outgrown)
    }

    fn line_from(&self, judge: &mut dyn Judge, start: &[u64], mut value: i64, hurries: bool) -> Result<Line, Stop> {
        let (mut line, mut met) = (Line { states: start.to_vec(), is_endless: false }, FxHashSet::default());
        let (mut state, mut successors) = (start.to_vec(), Successors::default());
        while met.insert(state.clone()) {
            self.budget.poll()?;
            self.space.expand(&state, &mut successors)?;
            let (is_first, mut best) = (self.is_first_to_move(&state), None);
            value = self.later(value);
            for next in successors.states.chunks(state.len()).filter(|&next| next != state) {
                let keeps = match is_first {
                    true => judge.is_worth(next, value)?,
                    false => value == i64::MAX || !judge.is_worth(next, value + 1)?,
                };
                if keeps && (!hurries || judge.makes_progress(&state, next)) {
                    best = Some(next.to_vec());
                    break;
                }
            }
            let Some(next) = best else { return Ok(line) };
            line.states.extend(&next);
            state = next;
        }
        Ok(Line { is_endless: true, ..line })
    }
}
