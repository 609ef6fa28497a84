//! The moves of a space and the work of a sweep on them, compiled as one.

use super::{Format, Order};
use crate::search::Aim;

/// What fused code is to do.
#[derive(Clone, Copy)]
pub struct Pass<'p> {
    pub order: &'p Order,
    pub format: Format,
    pub aim: Aim,
}

/// What it leaves for each key that it takes up.
pub mod mark {
    pub const STATE: i64 = 1;
    pub const ENDING: i64 = 2;
}

pub struct Call<'c> {
    /// The keys, with no field inverted, and a mark for each, which begins as 0.
    pub words: &'c [u64],
    pub marks: &'c mut [i64],
    /// See `Ring`.
    pub arrays: [&'c mut [u64]; 2],
    pub end: u64,
    /// A state is passed over if the first number of its cell is less.
    pub floor: i64,
}

/// Where fused code has stopped: at the end, or at a state with anything unusual.
pub struct Stopped {
    pub at: usize,
    /// The moves that it has made in all, and those of them that are from that state.
    pub moves: usize,
    pub begun: usize,
}

pub trait Fused {
    /// Passes on the cells of the keys from position `next` on.
    fn run(&mut self, call: Call, next: usize) -> Stopped;
}
