//! The codes of a grid as a region for each code.
//!
//! With few codes that is smaller than a byte a cell, and it is the form in which rules ask for them. The regions are
//! filled as rows are read, while those are still in the cache.

use crate::lang::{Region, Size, ones};
use std::sync::Arc;

const MAX_PLANES: usize = 6;
const MIN_CELLS: usize = 1 << 16;

#[derive(Clone, Debug)]
pub struct Planes {
    size: Size,
    pub regions: Vec<(u8, Arc<Region>)>,
    /// The cells taken so far: a multiple of 64, or all of them.
    filled: usize,
}

impl Planes {
    /// `None` where bytes would do as well.
    pub fn new(size: Size, codes: &[u8]) -> Option<Planes> {
        (size.cells() >= MIN_CELLS && codes.len() <= MAX_PLANES).then(|| Planes::of(size, codes))
    }

    pub fn of(size: Size, codes: &[u8]) -> Planes {
        Planes { size, regions: codes.iter().map(|&code| (code, Arc::new(Region::empty(size)))).collect(), filled: 0 }
    }

    pub fn codes(&self) -> Vec<u8> {
        let mut codes = vec![0; self.size.cells()];
        for (code, region) in &self.regions {
            ones(&region.words).for_each(|at| codes[at] = *code);
        }
        codes
    }

    pub fn take(&mut self, codes: &mut Vec<u8>) {
        let missing = self.size.cells() - self.filled;
        let count = if codes.len() >= missing { missing } else { codes.len() / 64 * 64 };
        for (code, region) in &mut self.regions {
            mark_code(&codes[..count], *code, &mut Arc::make_mut(region).words[self.filled / 64..]);
        }
        codes.drain(..count);
        self.filled += count;
    }

    pub fn code_at(&self, index: usize) -> u8 {
        self.regions.iter().find(|(_, region)| region.has(index)).map_or(0, |(code, _)| *code)
    }

    pub fn union(&self, codes: &[u8]) -> Arc<Region> {
        let wanted = self.regions.iter().filter(|(code, _)| codes.contains(code)).map(|(_, region)| region.clone());
        let all = wanted.reduce(|mut all, region| {
            Arc::make_mut(&mut all).combine(&region, |a, b| a | b);
            all
        });
        all.unwrap_or_else(|| Arc::new(Region::empty(self.size)))
    }
}

/// The words that are filled together. A stretch without the code is passed over, and its words stay untouched.
const STRETCH: usize = 32;

/// Sets the bit of each cell with this code. Written so that the compiler compares a vector of bytes at a time.
pub fn mark_code(codes: &[u8], code: u8, words: &mut [u64]) {
    let mark = |block: &[u8; 64]| {
        let hits = block.map(|byte| u8::from(byte == code));
        // The product gathers the low bit of each of eight bytes into the top byte.
        let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        hits.as_chunks().0.iter().rev().fold(0, |word, eight| word << 8 | gather(eight))
    };
    for (words, codes) in words.chunks_mut(STRETCH).zip(codes.chunks(64 * STRETCH)) {
        if memchr::memchr(code, codes).is_some() {
            let (blocks, rest) = codes.as_chunks();
            words.iter_mut().zip(blocks).for_each(|(word, block)| *word |= mark(block));
            for (at, &byte) in rest.iter().enumerate() {
                words[blocks.len()] |= u64::from(byte == code) << at;
            }
        }
    }
}
