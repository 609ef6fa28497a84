//! Alpha-beta search with null windows and a transposition table. The table compares whole states.
//!
//! Every bound that it finds rests on lines that end, so it holds in a game with cycles too. But it cannot see that a
//! line never ends: at a great depth it gives up.

use super::{Game, Judge, WIN};
use crate::limits::Limit;
use crate::search::nodes::Stop;
use crate::search::store::{Interner, hash, same};
use crate::search::{Measure, Successors, Symmetry};

const MAX_DEPTH: usize = 2000;
const MAX_HELD: usize = 1 << 21;
const HISTORY_BITS: u32 = 16;
const NODES_BETWEEN_POLLS: u64 = 256;

pub struct AlphaBeta<'a> {
    game: &'a Game<'a>,
    symmetry: Option<&'a dyn Symmetry>,
    positions: Interner,
    /// The least and the most that each is worth.
    bounds: Vec<(i64, i64)>,
    /// How often a move has decided a position, and been tried in one. A move is known by the bits that it changes.
    history: Vec<(u32, u32)>,
    nodes: u64,
    /// Whether it tries the last move first, where experience says nothing.
    is_reversed: bool,
    /// The moves of the positions on the line that is being searched.
    held: usize,
    spare: Vec<Frame>,
}

#[derive(Default)]
struct Frame {
    successors: Successors,
    tests: Vec<i64>,
    /// The moves that are left to search: the index of each in the history, and its position among the successors.
    open: Vec<(usize, usize)>,
}

/// Whether a position is worth at least so much, and the bound that its moves have given so far.
struct Window {
    is_first: bool,
    least: i64,
    best: Option<i64>,
}

impl Window {
    /// Says whether this move settles the question.
    fn take(&mut self, value: i64) -> bool {
        self.best = Some(self.best.map_or(value, |best| if self.is_first { best.max(value) } else { best.min(value) }));
        (value >= self.least) == self.is_first
    }
}

impl<'a> AlphaBeta<'a> {
    pub fn new(game: &'a Game<'a>, symmetry: Option<&'a dyn Symmetry>) -> AlphaBeta<'a> {
        let (positions, history) = (Interner::new(game.space.words()), vec![(0, 0); 1 << HISTORY_BITS]);
        AlphaBeta {
            game,
            symmetry,
            positions,
            bounds: Vec::new(),
            history,
            nodes: 0,
            is_reversed: false,
            held: 0,
            spare: Vec::new(),
        }
    }

    /// Narrows the value down by one test after another. Unless `is_exact`, a win may be any win for that side.
    pub fn value(&mut self, state: &[u64], is_exact: bool) -> Result<i64, Stop> {
        let (mut low, mut high) = (i64::MIN, i64::MAX);
        while low < high && (is_exact || self.game.result(low) != self.game.result(high)) {
            let least = match (low, high) {
                (..=0, 1..) => 1,
                (..0, 0) => 0,
                (_, i64::MAX) => low + 1,
                (i64::MIN, _) => high,
                _ => low.midpoint(high).max(low + 1),
            };
            let bound = self.bound(state, least)?;
            (low, high) = if bound >= least { (bound, high) } else { (low, bound) };
        }
        Ok(if low > 0 { low } else { high })
    }

    fn bound(&mut self, state: &[u64], least: i64) -> Result<i64, Stop> {
        let mut state = state.to_vec();
        self.symmetry.map_or(Ok(()), |symmetry| symmetry.canonicalize(&mut state))?;
        match self.search(&state, least, 0) {
            // Moves are often listed by size, and the small ones make for the longest games.
            Err(Stop::Outgrown) if !std::mem::replace(&mut self.is_reversed, true) => self.search(&state, least, 0),
            result => result,
        }
    }

    /// A bound from the table that says whether the position is worth `least`.
    fn recalled(&self, state: &[u64], least: i64) -> Option<i64> {
        let (low, high) = self.bounds[self.positions.find(state)? as usize];
        if low >= least { Some(low) } else { (high < least).then_some(high) }
    }

    /// A lower bound that is at least `least`, or else an upper bound that is below it.
    fn search(&mut self, state: &[u64], least: i64, depth: usize) -> Result<i64, Stop> {
        if !self.game.is_scored && !(1 - WIN..=WIN).contains(&least) {
            return Ok(least.signum() * WIN);
        } else if let Some(bound) = self.recalled(state, least) {
            return Ok(bound);
        } else if depth > MAX_DEPTH || self.held > MAX_HELD && !self.is_reversed {
            return Err(Stop::Outgrown);
        }
        let mut frame = self.spare.pop().unwrap_or_default();
        let mut window = Window { is_first: self.game.is_first_to_move(state), least, best: None };
        if !self.is_settled_by_looking(state, &mut window, &mut frame)? {
            self.held += frame.open.len();
            let searched = self.search_moves(&mut window, &mut frame, depth);
            self.held -= frame.open.len();
            searched?;
        }
        self.spare.push(frame);
        let bound = window.best.map_or_else(|| self.game.value_of_ending(state), Ok)?;
        self.remember(state, bound, bound >= least)?;
        Ok(bound)
    }

    /// Takes the moves that end the game or lead to a known position, and leaves the others open.
    fn is_settled_by_looking(&mut self, state: &[u64], window: &mut Window, frame: &mut Frame) -> Result<bool, Stop> {
        let (game, Frame { successors, tests, open }) = (self.game, frame);
        game.space.expand(state, successors)?;
        self.count_node(successors.states.len() / state.len())?;
        open.clear();
        for (at, next) in successors.states.chunks(state.len()).enumerate().filter(|(_, next)| !same(next, state)) {
            let change = next.iter().zip(state).fold(u64::from(window.is_first), |key, (a, b)| hash(&[key, a ^ b]));
            open.push(((change >> (64 - HISTORY_BITS)) as usize, at));
        }
        self.symmetry.map_or(Ok(()), |symmetry| symmetry.canonicalize(&mut successors.states))?;
        self.positions.prefetch(&successors.states);
        game.space.measure(Measure::Goal, &successors.states, tests)?;
        let mut kept = 0;
        for index in 0..open.len() {
            let next = successors.state(open[index].1, state.len());
            let known = match tests[open[index].1] {
                0 => self.recalled(next, game.later(window.least)),
                _ => Some(game.value_of_ending(next)?),
            };
            match known {
                Some(value) if window.take(game.earlier(value)) => return Ok(true),
                Some(_) => {}
                None => (open[kept], kept) = (open[index], kept + 1),
            }
        }
        open.truncate(kept);
        Ok(false)
    }

    fn search_moves(&mut self, window: &mut Window, frame: &mut Frame, depth: usize) -> Result<(), Stop> {
        let (game, words) = (self.game, self.game.space.words());
        let failures = |&(entry, _): &(usize, usize)| {
            let (decided, tried) = self.history[entry];
            ((u64::from(tried - decided) + 1) << 20) / (u64::from(tried) + 2)
        };
        if self.is_reversed {
            frame.open.reverse();
        }
        frame.open.sort_by_key(failures);
        for &(entry, at) in &frame.open {
            let value = self.search(frame.successors.state(at, words), game.later(window.least), depth + 1)?;
            let (decides, (decided, tried)) = (window.take(game.earlier(value)), self.history[entry]);
            // Old experience fades.
            let fading = u32::from(tried >= 1 << 12);
            self.history[entry] = ((decided >> fading) + u32::from(decides), (tried >> fading) + 1);
            if decides {
                break;
            }
        }
        Ok(())
    }

    fn count_node(&mut self, successors: usize) -> Result<(), Limit> {
        self.nodes += 1;
        self.game.budget.tally(1, successors as u64);
        self.game.budget.count(1)?;
        if !self.nodes.is_multiple_of(NODES_BETWEEN_POLLS) {
            return Ok(());
        }
        self.game.budget.poll().or_else(|limit| self.forget_if_full(limit))
    }

    /// The table only saves time, so a full one begins again.
    fn forget_if_full(&mut self, limit: Limit) -> Result<(), Limit> {
        if limit != Limit::Memory || self.bounds.len() < 1 << HISTORY_BITS {
            return Err(limit);
        }
        (self.positions, self.bounds) = (Interner::new(self.game.space.words()), Vec::new());
        Ok(())
    }

    fn remember(&mut self, state: &[u64], bound: i64, is_lower: bool) -> Result<(), Limit> {
        let (number, is_new) = match self.positions.intern(state, self.game.budget) {
            Ok(interned) => interned,
            Err(limit) => return self.forget_if_full(limit),
        };
        self.bounds.extend(is_new.then_some((i64::MIN, i64::MAX)));
        let (low, high) = &mut self.bounds[number as usize];
        if is_lower {
            *low = bound.max(*low)
        } else {
            *high = bound.min(*high)
        }
        Ok(())
    }
}

impl Judge for AlphaBeta<'_> {
    fn is_worth(&mut self, state: &[u64], least: i64) -> Result<bool, Stop> {
        Ok(self.bound(state, least)? >= least)
    }
}
