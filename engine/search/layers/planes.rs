//! Room for many planes of tiles, side by side on huge pages, which are far cheaper to fill than small ones.

use super::tile::Tiling;
use crate::limits::Budget;
use crate::search::nodes::Stop;
use crate::search::store::Pages;

/// The least words of a block: a huge page.
const BLOCK_WORDS: usize = 1 << 18;

pub struct Planes {
    length: usize,
    /// A block has as many planes as two to this power.
    block_bits: u32,
    blocks: Vec<Pages>,
    count: usize,
    /// How many have ever been used, and so may not be zeros.
    used: usize,
}

impl Planes {
    pub fn new(tiling: Tiling) -> Planes {
        // An odd number of cache lines spreads one tile of all the planes over the cache's sets.
        let length = (tiling.tiles().div_ceil(8) | 1) * 8;
        Planes {
            length,
            block_bits: (4 * BLOCK_WORDS).div_ceil(length).next_power_of_two().ilog2(),
            blocks: Vec::new(),
            count: 0,
            used: 0,
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Adds a plane of zeros, and gives its number. Without the memory, another store may do.
    pub fn add(&mut self, budget: &Budget) -> Result<usize, Stop> {
        budget.room_for(8 * self.length).or(Err(Stop::Outgrown))?;
        if self.count >> self.block_bits == self.blocks.len() {
            self.blocks.push(Pages::reserved(self.length << self.block_bits).or(Err(Stop::Outgrown))?);
        } else if self.count < self.used {
            self.get_mut(self.count).fill(0);
        }
        self.count += 1;
        self.used = self.used.max(self.count);
        Ok(self.count - 1)
    }

    pub fn clear(&mut self) {
        self.count = 0;
    }

    #[inline(always)]
    fn place(&self, plane: usize) -> (usize, std::ops::Range<usize>) {
        let first = (plane & ((1 << self.block_bits) - 1)) * self.length;
        (plane >> self.block_bits, first..first + self.length)
    }

    #[inline(always)]
    pub fn get(&self, plane: usize) -> &[u64] {
        let (block, words) = self.place(plane);
        &self.blocks[block][words]
    }

    #[inline(always)]
    pub fn get_mut(&mut self, plane: usize) -> &mut [u64] {
        let (block, words) = self.place(plane);
        &mut self.blocks[block][words]
    }
}
