//! A space as positions, choices and outcomes.
//!
//! A successor says in a few fields of its own what the move to it gained, and how likely it was. Those are read here and
//! cleared, so they tell no states apart.

use super::{Outcome, Position};
use crate::limits::{Budget, Halt};
use crate::search::store::{append, same};
use crate::search::{Field, Measure, Space, Successors};
use num_bigint::BigUint;

#[derive(Clone, Copy, PartialEq)]
pub enum Reward {
    /// What the moves gain. In a game the mover does, and the value is the first player's lead.
    Gain,
    /// What they add to a score that the first player wants to be great.
    Score,
    /// What they cost, on the way to a goal.
    Cost,
    /// 1 for ending in a goal, or in a win of the first player.
    Success,
    /// The objective of the last state.
    Objective,
}

pub struct Process<'p> {
    pub space: &'p dyn Space,
    pub budget: &'p Budget,
    pub reward: Reward,
    pub maximizes: bool,
    pub has_goal: bool,
    /// With the code that stands for no gain.
    pub gain: Option<(Field, u64)>,
    /// The share and the whole.
    pub odds: Option<[Field; 2]>,
    /// In a game: where a state says whose turn it is, and the code of the first player.
    pub turn: Option<(Field, u64)>,
}

/// What some states can do.
#[derive(Default)]
pub struct Expanded {
    /// For each state, with the end of its outcomes.
    pub positions: Vec<(Position, usize)>,
    pub outcomes: Vec<Outcome>,
    /// The state that each outcome leads to.
    pub targets: Vec<u64>,
    moves: Moves,
}

/// For each of some states: whether it is a goal, and its successors with their labels.
#[derive(Default)]
pub struct Moves {
    pub goals: Vec<i64>,
    pub successors: Successors,
    open: Vec<u64>,
}

/// For outcomes with these shares and wholes, whether each is the last of its choice: the chances of those add up to 1.
pub fn choice_ends() -> impl FnMut(u64, u64) -> bool {
    let (mut sum, mut common, mut mixed) = (0u64, 0, None::<[BigUint; 2]>);
    move |share, whole| {
        if mixed.is_none() && (sum == 0 || whole == common) {
            (sum, common) = (if sum + share < whole { sum + share } else { 0 }, whole);
            return sum == 0;
        }
        mixed = added(mixed.take(), [std::mem::take(&mut sum), common], [share, whole]);
        mixed.is_none()
    }
}

/// The sum of two fractions, unless that is 1. The first is `long`, or else `short`.
#[cold]
fn added(long: Option<[BigUint; 2]>, short: [u64; 2], [share, whole]: [u64; 2]) -> Option<[BigUint; 2]> {
    let [above, below] = long.unwrap_or_else(|| short.map(BigUint::from));
    Some([above * whole + &below * share, below * whole]).filter(|[above, below]| above != below)
}

impl Process<'_> {
    /// One who makes every choice, with no dice, may stop at any goal or go on from it.
    pub fn may_stop(&self) -> bool {
        self.odds.is_none() && self.turn.is_none()
    }

    #[inline]
    pub fn is_first_to_move(&self, state: &[u64]) -> bool {
        self.turn.is_none_or(|(field, first)| field.read(state) == first)
    }

    #[inline]
    pub fn clear_labels(&self, state: &mut [u64]) {
        self.gain.iter().for_each(|&(field, nothing)| field.write(state, nothing));
        self.odds.iter().flatten().for_each(|field| field.write(state, 1));
    }

    pub fn is_label(&self, field: Field) -> bool {
        self.gain.iter().map(|(own, _)| own).chain(self.odds.iter().flatten()).any(|own| *own == field)
    }

    /// All but `is_last`, of the move that has led to this state.
    #[inline(always)]
    pub fn outcome(&self, next: &[u64], cost: u64, by_first: bool) -> Outcome {
        let gain = self.gain.map_or(0, |(field, nothing)| field.read(next).wrapping_sub(nothing) as i64);
        let [share, whole] = self.odds.map_or([1, 1], |fields| fields.map(|field| field.read(next)));
        let reward = match self.reward {
            Reward::Gain if !by_first => -gain,
            Reward::Gain | Reward::Score => gain,
            Reward::Cost => cost as i64,
            Reward::Success | Reward::Objective => 0,
        };
        Outcome { reward, cost, share, whole, is_last: true }
    }

    /// Tests the states for goals, and makes the moves of those that play goes on from.
    pub fn make_moves(&self, states: &[u64], out: &mut Moves) -> Result<(), Halt> {
        let words = self.space.words();
        self.space.measure(Measure::Goal, states, &mut out.goals)?;
        let has_ending = !self.may_stop() && out.goals.iter().any(|&goal| goal != 0);
        out.open.clear();
        for (state, _) in
            states.chunks(words).zip(&out.goals).take_while(|_| has_ending).filter(|(_, goal)| **goal == 0)
        {
            append(&mut out.open, state);
        }
        self.space.expand(if has_ending { &out.open } else { states }, &mut out.successors)?;
        if has_ending {
            let (mut ends, mut end) = (out.successors.ends.iter(), 0);
            let mut end_of = |goal: &i64| {
                end = if *goal == 0 { ends.next().copied().unwrap_or(end) } else { end };
                end
            };
            out.successors.ends = out.goals.iter().map(&mut end_of).collect();
        }
        Ok(())
    }

    #[inline]
    pub fn position(&self, state: &[u64], is_goal: bool, has_moves: bool) -> Result<Position, Halt> {
        let ends = if self.may_stop() { is_goal || !self.has_goal } else { !has_moves };
        let ending = if ends { self.ending(state, is_goal)? } else { None };
        Ok(Position { maximizes: self.maximizes == self.is_first_to_move(state), ending })
    }

    pub fn expand(&self, states: &[u64], out: &mut Expanded) -> Result<(), Halt> {
        let shape = self.space.shape();
        self.make_moves(states, &mut out.moves)?;
        self.budget.tally(out.moves.goals.len() as u64, (out.moves.successors.states.len() / shape.words) as u64);
        out.positions.clear();
        out.outcomes.clear();
        out.targets.clear();
        for (at, state) in states.chunks_exact(shape.words).enumerate() {
            let known = out.outcomes.len();
            self.add_outcomes(state, at, shape.step_cost, out)?;
            let position = self.position(state, out.moves.goals[at] != 0, out.outcomes.len() > known)?;
            out.positions.push((position, out.outcomes.len()));
        }
        Ok(())
    }

    /// A choice that can change nothing, and gains nothing, is no move.
    #[inline]
    fn add_outcomes(
        &self,
        state: &[u64],
        parent: usize,
        step_cost: Option<u64>,
        out: &mut Expanded,
    ) -> Result<(), Halt> {
        let (successors, by_first, mut is_last) =
            (&mut out.moves.successors, self.is_first_to_move(state), choice_ends());
        let (mut first, mut is_idle) = (out.outcomes.len(), true);
        for at in successors.of(parent) {
            let cost = successors.cost(at, step_cost);
            let next = &mut successors.states[at * state.len()..][..state.len()];
            let mut outcome = self.outcome(next, cost, by_first);
            outcome.is_last = self.odds.is_none() || is_last(outcome.share, outcome.whole);
            self.clear_labels(next);
            is_idle &= same(next, state) && (self.reward == Reward::Cost || outcome.reward == 0);
            append(&mut out.targets, next);
            out.outcomes.push(outcome);
            if outcome.is_last {
                if std::mem::replace(&mut is_idle, true) {
                    out.outcomes.truncate(first);
                    out.targets.truncate(first * state.len());
                }
                first = out.outcomes.len();
            }
        }
        if first < out.outcomes.len() {
            return Err(error!("the chances of a roll do not add up").note("this is a bug in the engine").into());
        }
        Ok(())
    }

    fn ending(&self, state: &[u64], is_goal: bool) -> Result<Option<i64>, Halt> {
        let objective = || {
            let mut value = Vec::new();
            self.space.measure(Measure::Objective, state, &mut value).map(|()| value[0])
        };
        Ok(match self.reward {
            Reward::Gain | Reward::Score => Some(0),
            Reward::Cost => is_goal.then_some(0),
            Reward::Success if self.turn.is_some() => Some((objective()? > 0).into()),
            Reward::Success => Some(is_goal.into()),
            Reward::Objective => Some(objective()?),
        })
    }
}
