//! The cells of a forward sweep, from the key at hand to the farthest that a move has reached.

use super::Failure;
use super::cell::{Cell, Format};
use crate::limits::Budget;
use crate::search::nodes::Stop;
use crate::search::store::Pages;
use std::ops::Range;

/// So many keys share a flag, which says that one of them has been reached.
pub const BLOCK: u64 = 16;
const MAX_RUN: u64 = 1 << 10;
const LENGTHS: [u64; 2] = [256, 1 << 27];

pub struct Ring {
    format: Format,
    cells: Pages,
    flags: Pages,
    /// A power of two.
    length: u64,
    /// The keys before this block have been passed.
    pub first: u64,
}

impl Ring {
    pub fn new(format: Format, keys: Range<u64>, budget: &Budget) -> Result<Ring, Failure> {
        let first = keys.start / BLOCK * BLOCK;
        let length = (keys.end - first).next_power_of_two().max(LENGTHS[0]);
        let words = if length <= LENGTHS[1] { length as usize * format.words() } else { Err(Stop::Outgrown)? };
        budget.room_for(words * 4)?;
        Ok(Ring {
            format,
            cells: Pages::reserved(words)?,
            flags: Pages::reserved((length / BLOCK) as usize)?,
            length,
            first,
        })
    }

    /// The first key that has no place.
    pub fn end(&self) -> u64 {
        self.first + self.length
    }

    /// The cells and the flags, for fused code.
    pub fn arrays(&mut self) -> [&mut [u64]; 2] {
        [&mut self.cells, &mut self.flags]
    }

    #[inline]
    fn place(&self, key: u64) -> usize {
        (key & (self.length - 1)) as usize * self.format.words()
    }

    #[inline]
    fn block(&self, key: u64) -> usize {
        ((key & (self.length - 1)) / BLOCK) as usize
    }

    #[inline]
    pub fn get(&self, key: u64) -> Cell {
        self.format.read(&self.cells[self.place(key)..])
    }

    #[inline]
    fn set(&mut self, key: u64, cell: Cell) {
        let (place, block) = (self.place(key), self.block(key));
        self.format.write(cell, &mut self.cells[place..]);
        self.flags[block] = 1;
    }

    #[inline]
    pub fn offer(&mut self, key: u64, offered: Option<Cell>, budget: &Budget) -> Result<(), Failure> {
        if key >= self.end() {
            self.grow(key, budget)?;
        }
        let merged = offered.and_then(|offered| self.format.merged(self.get(key), offered));
        self.set(key, merged.ok_or(Failure::Overflow)?);
        Ok(())
    }

    #[cold]
    fn grow(&mut self, key: u64, budget: &Budget) -> Result<(), Failure> {
        let mut larger = Ring::new(self.format, self.first..key + 1, budget)?;
        for block in self.blocks(self.first..self.end()).filter(|&block| self.is_flagged(block)) {
            (block..block + BLOCK).for_each(|key| larger.set(key, self.get(key)));
        }
        *self = larger;
        Ok(())
    }

    fn blocks(&self, keys: Range<u64>) -> impl Iterator<Item = u64> + use<> {
        (keys.start / BLOCK..keys.end / BLOCK).map(|block| block * BLOCK)
    }

    fn is_flagged(&self, key: u64) -> bool {
        self.flags[self.block(key)] != 0
    }

    /// The next flagged blocks that lie side by side.
    pub fn next_run(&mut self) -> Option<Range<u64>> {
        self.first = self.blocks(self.first..self.end()).find(|&block| self.is_flagged(block))?;
        let most = self.first + MAX_RUN.min(self.length / 4);
        Some(self.first..self.blocks(self.first..most).find(|&block| !self.is_flagged(block)).unwrap_or(most))
    }

    /// Frees the places of a run for later keys.
    pub fn release(&mut self, run: Range<u64>) {
        for key in self.blocks(run.clone()) {
            let (place, block) = (self.place(key), self.block(key));
            self.cells[place..][..BLOCK as usize * self.format.words()].as_chunks_mut().0.fill([0; BLOCK as usize]);
            self.flags[block] = 0;
        }
        self.first = run.end;
    }
}
