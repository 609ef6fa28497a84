//! Dynamic programming over an array, for a space in which every move leads on in some order of the states.
//!
//! The order is guessed from a sample of moves. A sweep holds every move that it makes against it, so an answer rests on
//! no guess: at a move that leads back, the order is mended or the sweep gives up.

mod batch;
mod cell;
mod forward;
mod fused;
mod game;
mod order;
mod ring;

pub use cell::{Carried, Format, Sum};
pub use forward::forward;
pub use fused::{Call, Fused, Pass, Stopped, mark};
pub use game::GameValues;
pub use order::Order;
pub use ring::BLOCK;

use super::nodes::Stop;
use super::walk::random_walks;
use super::{Field, Space, Successors};
use crate::limits::{Budget, Halt};

const WALKS: usize = 8;
const WALK_LENGTH: usize = 24;
const MAX_SAMPLE: usize = 1 << 12;
const MAX_ORDERS: usize = 6;

/// From a state to another.
type Edge = [Vec<u64>; 2];

/// Why a sweep has not ended.
pub enum Failure {
    Backwards(Edge),
    /// The order has no place for this state.
    Unforeseen(Vec<u64>),
    /// A cost, a count or a sum does not fit its cell.
    Overflow,
    Stop(Stop),
}

impl<E: Into<Stop>> From<E> for Failure {
    fn from(stop: E) -> Failure {
        match stop.into() {
            // A sweep makes moves that a search would not come to. If the error is real, the search will meet it too.
            Stop::Halt(Halt::Fault(_) | Halt::Limit(crate::limits::Limit::Memory)) => Failure::Stop(Stop::Outgrown),
            stop => Failure::Stop(stop),
        }
    }
}

/// The moves from the states of a few walks.
pub struct Sample {
    edges: Vec<Edge>,
    /// How many moves those states have on average.
    pub branching: usize,
}

impl Sample {
    /// It is empty if the walks meet an error or a limit.
    pub fn new(space: &dyn Space, starts: &[u64], budget: &Budget) -> Sample {
        let walks = random_walks(space, starts, WALKS, WALK_LENGTH, budget).unwrap_or_default();
        let (states, mut next) =
            (Vec::from_iter(walks.into_iter().flatten().flat_map(|(state, _)| state)), Successors::default());
        if space.expand(&states, &mut next).is_err() {
            return Sample { edges: Vec::new(), branching: 0 };
        }
        let (words, next) = (space.words(), &next);
        let moves = states
            .chunks(words)
            .enumerate()
            .flat_map(|(at, from)| next.of(at).map(move |to| [from, next.state(to, words)]));
        let thinned = moves.step_by(next.states.len() / words / MAX_SAMPLE + 1);
        Sample {
            edges: thinned.map(|edge| edge.map(<[u64]>::to_vec)).collect(),
            branching: next.states.len() / states.len().max(1),
        }
    }

    pub fn order(&self, fields: &[Field]) -> Option<Order> {
        Order::fitting(fields, &self.edges)
    }

    /// Runs a sweep in one order after another, each of which also fits the move that the last one did not.
    pub async fn sweep<T>(
        mut self,
        fields: &[Field],
        sweep: impl AsyncFn(Order) -> Result<T, Failure>,
    ) -> Result<T, Stop> {
        for _ in 0..MAX_ORDERS {
            match sweep(self.order(fields).ok_or(Stop::Outgrown)?).await {
                Ok(result) => return Ok(result),
                Err(Failure::Stop(stop)) => return Err(stop),
                Err(Failure::Overflow) => break,
                Err(Failure::Backwards(edge)) => self.edges.push(edge),
                Err(Failure::Unforeseen(state)) => self.edges.push([state.clone(), state]),
            }
        }
        Err(Stop::Outgrown)
    }
}
