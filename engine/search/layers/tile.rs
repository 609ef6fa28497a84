//! A plane cut into tiles of 8x8 cells. A tile is a word, with a byte for each row.

use crate::search::plane::{Plane, STRIP_WIDTH, transposed};

pub const SIDE: usize = 8;

/// The tiles across a strip.
const ACROSS: usize = STRIP_WIDTH / SIDE;

/// Tiles are numbered strip by strip, and in reading order within each. So tiles that are near share a page of memory.
#[derive(Clone, Copy)]
pub struct Tiling {
    pub plane: Plane,
    pub strips: usize,
    /// The rows of tiles.
    pub height: usize,
}

/// Those cells of a tile that one step takes into the same tile.
#[derive(Clone, Copy, Default)]
pub struct Part {
    pub cells: u64,
    /// How far the step turns their bits to the left.
    pub rotation: u32,
    /// They land so many tiles on. That includes `across` to the right, which may lead into the next strip.
    tiles: isize,
    across: usize,
    to_next_strip: usize,
}

impl Part {
    #[inline(always)]
    pub fn landing(&self, tile: usize) -> usize {
        tile.wrapping_add_signed(self.tiles).wrapping_add((tile % ACROSS + self.across) / ACROSS * self.to_next_strip)
    }

    /// The most that it changes the number of a tile by.
    pub fn reach(&self) -> usize {
        self.tiles.unsigned_abs() + self.to_next_strip
    }
}

impl Tiling {
    pub fn of(plane: Plane) -> Tiling {
        Tiling { plane, strips: plane.columns.div_ceil(STRIP_WIDTH), height: plane.rows.div_ceil(SIDE) }
    }

    pub fn tiles_a_strip(self) -> usize {
        self.height * ACROSS
    }

    pub fn tiles(self) -> usize {
        self.strips * self.tiles_a_strip()
    }

    /// The mode of a state, its tile and its bit there.
    pub fn locate(self, state: u64) -> (u64, usize, u64) {
        let (mode, row, column) = self.plane.split(state);
        let tile = column / STRIP_WIDTH * self.tiles_a_strip() + row / SIDE * ACROSS + column / SIDE % ACROSS;
        (mode, tile, 1 << (row % SIDE * SIDE + column % SIDE))
    }

    pub fn states(self, mode: u64, tile: usize, cells: u64) -> impl Iterator<Item = u64> {
        let (top, left) =
            (tile / ACROSS % self.height * SIDE, tile / self.tiles_a_strip() * STRIP_WIDTH + tile % ACROSS * SIDE);
        let rests = std::iter::successors(Some(cells), |rest| Some(rest & rest.wrapping_sub(1)));
        let bits = rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize);
        bits.map(move |bit| self.plane.state(mode, top + bit / SIDE, left + bit % SIDE))
    }

    /// Fills the tiles of a strip from a word for each of its rows.
    #[inline(always)]
    pub fn fill(self, tiles: &mut [u64], rows: &[u64]) {
        for (band, rows) in tiles.as_chunks_mut().0.iter_mut().zip(rows.chunks(SIDE)) {
            let padded = || std::array::from_fn(|at| rows.get(at).copied().unwrap_or(0));
            *band = transposed(rows.first_chunk().copied().unwrap_or_else(padded));
        }
    }

    /// One, two or four parts.
    pub fn parts(self, rows: isize, columns: isize) -> Vec<Part> {
        // Along one axis: the places that stay together, how far they move within a tile, and how many tiles they cross.
        let along = |step: isize| {
            let (tiles, within) = (step.div_euclid(SIDE as isize), step.rem_euclid(SIDE as isize));
            let split = SIDE as isize - within;
            [(0..split, within, tiles), (split..SIDE as isize, -split, tiles + 1)]
                .into_iter()
                .filter(|(places, ..)| !places.is_empty())
        };
        let mut parts = Vec::new();
        for (own_rows, down, bands) in along(rows) {
            for (own_columns, right, across) in along(columns) {
                let row: u64 = own_columns.map(|column| 1 << column).sum();
                let (strips, across) = (across.div_euclid(ACROSS as isize), across.rem_euclid(ACROSS as isize));
                parts.push(Part {
                    cells: own_rows.clone().map(|at| row << (at * SIDE as isize)).sum(),
                    rotation: (down * SIDE as isize + right).rem_euclid(64) as u32,
                    tiles: strips * self.tiles_a_strip() as isize + bands * ACROSS as isize + across,
                    across: across as usize,
                    to_next_strip: self.tiles_a_strip() - ACROSS,
                });
            }
        }
        parts
    }
}
