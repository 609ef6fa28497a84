//! A set of cells as a word for each row and again for each column, so that a roll either way lies in one word.

use crate::lang::{Point, Region, ones};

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
            let word = cells.window((row * columns) as i64) & run(0, columns);
            lines.words[ROWS][row + MARGIN] = word;
            for (column, across) in lines.words[COLUMNS][MARGIN..][..columns].iter_mut().enumerate() {
                *across |= (word >> column & 1) << row;
            }
        }
        lines
    }

    /// A line, in the middle of the two on each side of it.
    #[inline(always)]
    pub fn around(&self, axis: usize, line: usize) -> [u64; 5] {
        *self.words[axis][line % SIDE..].first_chunk().expect("a line has a margin")
    }

    /// Adds or removes a run of cells in one line.
    #[inline(always)]
    pub fn flip(&mut self, axis: usize, line: usize, first: usize, length: usize) {
        self.words[axis][line % SIDE + MARGIN] ^= run(first, length);
        self.words[axis ^ 1][first + MARGIN..][..length].iter_mut().for_each(|word| *word ^= 1 << line);
    }

    /// Each row with its number, in the middle of the two on each side of it.
    pub fn each_row(&self) -> impl Iterator<Item = (usize, [u64; 5])> {
        (0..self.rows).map(|row| (row, self.around(ROWS, row)))
    }

    /// The cells, less those that a mirror of the whole set takes to an earlier one.
    pub fn cells_up_to_symmetry(&self) -> Vec<Point> {
        let (rows, columns) =
            (&self.words[ROWS][MARGIN..][..self.rows], &self.words[COLUMNS][MARGIN..][..self.columns]);
        let needed = |lines: &[u64]| if lines.iter().eq(lines.iter().rev()) { lines.len().div_ceil(2) } else { SIDE };
        let (width, is_diagonal_a_mirror) = (needed(columns), rows == columns);
        let cells = ones(rows).map(|at| (at / SIDE, at % SIDE));
        let height = needed(rows);
        let kept =
            cells.filter(|&(row, column)| row < height && column < width && !(is_diagonal_a_mirror && column < row));
        kept.map(|(row, column)| Point::flat(row as i32, column as i32)).collect()
    }
}

/// The bits of a run of 1 to 64 cells.
#[inline(always)]
pub fn run(first: usize, length: usize) -> u64 {
    !0 >> (SIDE - length) << first
}

/// The cells of a line that have at most one neighbour.
#[inline(always)]
pub fn dead_ends(before: u64, line: u64, after: u64) -> u64 {
    let (left, right) = (line << 1, line >> 1);
    line & !(before & after | left & right | (before | after) & (left | right))
}
