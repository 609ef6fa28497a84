//! A space seen as one piece on a plane of cells. The rest of a state is its mode.
//!
//! In one mode, a move shifts the piece by a fixed step from each cell of some set. So it can be made from many cells at
//! once, by masking and shifting words.

use super::{Field, low_mask};

/// The columns of a strip, which are the bits of a word.
pub const STRIP_WIDTH: usize = 64;

/// Where a state of one word has the piece's cell.
#[derive(Clone, Copy, Debug)]
pub struct Plane {
    pub row: Field,
    /// It lies below the row.
    pub column: Field,
    pub rows: usize,
    pub columns: usize,
}

impl Plane {
    pub fn cells(&self) -> usize {
        self.rows * self.columns
    }

    pub fn state(&self, mode: u64, row: usize, column: usize) -> u64 {
        mode | (row as u64) << self.row.shift | (column as u64) << self.column.shift
    }

    /// A state's mode, row and column.
    pub fn split(&self, state: u64) -> (u64, usize, usize) {
        let cell = self.state(0, low_mask(self.row.bits) as usize, low_mask(self.column.bits) as usize);
        (state & !cell, self.row.read(&[state]) as usize, self.column.read(&[state]) as usize)
    }
}

/// A set of cells, by a number that its `Shifts` has given it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CellSet(pub u32);

/// From each of these cells, a move leads so many rows down and columns right, and into this mode.
#[derive(Clone, Copy, Debug)]
pub struct Shift {
    pub from: CellSet,
    pub rows: isize,
    pub columns: isize,
    pub mode: u64,
}

pub struct ModeRules {
    pub shifts: Vec<Shift>,
    pub goals: CellSet,
    /// The cells of which the rest says nothing, such as those where a rule may fault.
    pub unknown: CellSet,
}

pub trait Shifts {
    /// `None` if the rules of this mode do not have this form.
    fn rules(&mut self, mode: u64) -> Option<ModeRules>;

    /// A word for each row, with a bit for each cell of the set in one strip. `None` if it is known to have none.
    fn strip(&mut self, cells: CellSet, strip: usize) -> Option<&[u64]>;

    /// The work done since the last call, in operations on a word.
    fn take_effort(&mut self) -> u64;

    /// Frees all that is kept of the sets so far. Their numbers must not be used again.
    fn forget(&mut self);
}

/// Byte `j` of word `i` becomes byte `i` of word `j`.
#[inline(always)]
pub fn transposed(mut words: [u64; 8]) -> [u64; 8] {
    for (apart, low) in [(4, 0x0000_0000_ffff_ffff), (2, 0x0000_ffff_0000_ffff), (1, 0x00ff_00ff_00ff_00ff)] {
        for at in (0..4).map(|pair| pair / apart * 2 * apart + pair % apart) {
            let differ = (words[at] >> (8 * apart) ^ words[at + apart]) & low;
            words[at] ^= differ << (8 * apart);
            words[at + apart] ^= differ;
        }
    }
    words
}
