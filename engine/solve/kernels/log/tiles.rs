//! The board in tiles of 8x8 cells.

use super::poses::{ACROSS, UPRIGHT};
use crate::lang::{Point, Region};
use crate::limits::{Budget, Limit};
use crate::search::plane::transposed;
use crate::search::store::Pages;

/// A tile's words are the poses that fit and have not been met, by lie, then `TURNS` and `ENTRY`.
pub type Tile = [u64; 4];
/// The cells about which the log may turn.
pub const TURNS: usize = 2;
/// Zero at first, and the search's to use.
pub const ENTRY: usize = 3;

/// Tiles are numbered in reading order. Those of the board have a margin of empty ones on every side.
#[derive(Clone, Copy)]
pub struct Tiling {
    pub stride: usize,
    pub count: usize,
}

impl Tiling {
    pub fn of(clear: &Region) -> Tiling {
        // An odd stride spreads a column of tiles over the cache's sets.
        let stride = (clear.size.columns.div_ceil(8) + 1) | 1;
        Tiling { stride, count: stride * (clear.size.rows.div_ceil(8) + 2) }
    }

    /// The tile and the bit of a cell on the board, or one step off it.
    pub fn locate(self, cell: Point) -> (usize, u64) {
        let tile = ((cell.row >> 3) as isize + 1) * self.stride as isize + (cell.column >> 3) as isize;
        (tile as usize, 1 << ((cell.row & 7) * 8 + (cell.column & 7)))
    }

    pub fn fill(self, clear: &Region, budget: &Budget) -> Result<Pages, Limit> {
        let mut pages = Pages::zeroed(self.count * size_of::<Tile>() / 8, budget)?;
        let bands = pages.as_chunks_mut().0.chunks_mut(self.stride).skip(1);
        for (band, top) in bands.zip((0..clear.size.rows as i64).step_by(8)) {
            budget.poll_clock()?;
            for (tiles, left) in band.chunks_mut(RUN).zip((0..clear.size.columns as i64).step_by(8 * RUN)) {
                fill_run(tiles, clear, top, left);
            }
        }
        Ok(pages)
    }
}

/// The tiles whose cells, with one more on each side, fit in a word for each row.
const RUN: usize = 7;

/// Fills the tiles from the one with this corner on.
fn fill_run(tiles: &mut [Tile], clear: &Region, top: i64, left: i64) {
    let fits_across = |row: u64| row & row >> 1 & row >> 2;
    let (mut above, mut middle) = (cells_from(clear, top - 1, left - 1), cells_from(clear, top, left - 1));
    let mut rows = [[0; 8]; 3];
    for (at, row) in (0..8).zip(top..) {
        let below = cells_from(clear, row + 1, left - 1);
        let upright = above & middle & below;
        (rows[ACROSS][at], rows[UPRIGHT][at], rows[TURNS][at]) =
            (fits_across(middle), upright >> 1, fits_across(upright));
        (above, middle) = (middle, below);
    }
    for (word, rows) in rows.into_iter().enumerate() {
        tiles.iter_mut().zip(transposed(rows)).for_each(|(tile, cells)| tile[word] = cells);
    }
}

/// The 64 cells of a row from a column on, which may be -1. None off the board is set.
#[inline(always)]
fn cells_from(clear: &Region, row: i64, column: i64) -> u64 {
    let [_, rows, columns] = clear.size.axes();
    let on_board = !0 >> (64 - (columns - column).min(64)) & !u64::from(column < 0);
    if (0..rows).contains(&row) { clear.window(row * columns + column) & on_board } else { 0 }
}
