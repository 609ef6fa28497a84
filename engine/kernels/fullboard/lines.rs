//! A set of cells as a word for each row and again for each column, so that a roll either way lies in one word.

use crate::value::{Point, Region, ones};

/// The most rows and columns.
pub const SIDE: usize = 64;
/// The empty lines on each side of the board, which let a cell beside the ball look at its own neighbours.
const MARGIN: usize = 2;

pub const ROWS: usize = 0;
pub const COLUMNS: usize = 1;

pub struct Lines {
    pub rows: usize,
    pub columns: usize,
    words: [[u64; SIDE + 2 * MARGIN]; 2],
}

impl Lines {
    pub fn of(cells: &Region) -> Lines {
        let (rows, columns) = (cells.size.rows, cells.size.columns);
        let mut lines = Lines { rows, columns, words: [[0; _]; 2] };
        for row in 0..rows {
            lines.flip(ROWS, row, cells.window((row * columns) as i64) & !0 >> (SIDE - columns));
        }
        lines
    }

    /// A line, in the middle of the two on each side of it.
    #[inline(always)]
    pub fn around(&self, axis: usize, line: usize) -> [u64; 5] {
        *self.words[axis][line % SIDE..].first_chunk().expect("a line has a margin")
    }

    /// Adds or removes some cells of one line.
    #[inline(always)]
    pub fn flip(&mut self, axis: usize, line: usize, mut cells: u64) {
        self.words[axis][line % SIDE + MARGIN] ^= cells;
        while cells != 0 {
            self.words[axis ^ 1][cells.trailing_zeros() as usize + MARGIN] ^= 1 << line;
            cells &= cells - 1;
        }
    }

    /// Each row with its number, in the middle of the two on each side of it.
    pub fn each_row(&self) -> impl Iterator<Item = (usize, [u64; 5])> {
        (0..self.rows).map(|row| (row, self.around(ROWS, row)))
    }

    pub fn cells(&self) -> impl Iterator<Item = Point> {
        let words = &self.words[ROWS][MARGIN..][..self.rows];
        ones(words).map(|at| Point::flat((at / SIDE) as i32, (at % SIDE) as i32))
    }
}

/// The cells of a line that have at most one neighbour.
#[inline(always)]
pub fn dead_ends(before: u64, line: u64, after: u64) -> u64 {
    let (left, right) = (line << 1, line >> 1);
    line & !(before & after | left & right | (before | after) & (left | right))
}
