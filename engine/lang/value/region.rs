//! A set of cells of the board, a bit for each.

use super::{Point, Size};
use std::ops::Range;

/// The bits past the last cell are zero.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Region {
    pub size: Size,
    pub words: Vec<u64>,
}

/// The positions of the set bits, in ascending order.
pub fn ones(words: &[u64]) -> impl Iterator<Item = usize> + '_ {
    words.iter().enumerate().flat_map(|(at, &word)| {
        let mut rest = word;
        (0..word.count_ones()).map(move |_| {
            let lowest = rest.trailing_zeros() as usize;
            rest &= rest - 1;
            at * 64 + lowest
        })
    })
}

impl Region {
    pub fn empty(size: Size) -> Region {
        Region { size, words: vec![0; size.cells().div_ceil(64)] }
    }

    pub fn full(size: Size) -> Region {
        Region::block(size, size.axes().map(|extent| 0..extent))
    }

    pub fn of(size: Size, cells: impl IntoIterator<Item = Point>) -> Region {
        let mut region = Region::empty(size);
        cells.into_iter().for_each(|cell| region.put(cell, true));
        region
    }

    /// A box of cells, whose ranges must lie on the board.
    pub fn block(size: Size, [layers, rows, columns]: [Range<i64>; 3]) -> Region {
        let mut region = Region::empty(size);
        for layer in layers {
            for row in rows.clone() {
                let [from, to] = [columns.start, columns.end].map(|column| size.stride([layer, row, column]) as usize);
                if from < to {
                    let (first, last) = (from / 64, (to - 1) / 64);
                    let before = region.words[first];
                    region.words[first..=last].fill(!0);
                    region.words[first] = before | !0 << (from % 64);
                    region.words[last] &= !0 >> (63 - (to - 1) % 64);
                }
            }
        }
        region
    }

    pub fn has(&self, index: usize) -> bool {
        self.words[index / 64] >> (index % 64) & 1 == 1
    }

    pub fn contains(&self, cell: Point) -> bool {
        self.size.index(cell).is_some_and(|index| self.has(index))
    }

    /// Adds or removes a cell. One that is off the board changes nothing.
    pub fn put(&mut self, cell: Point, present: bool) {
        if let Some(index) = self.size.index(cell) {
            let word = &mut self.words[index / 64];
            *word = *word & !(1 << (index % 64)) | u64::from(present) << (index % 64);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    pub fn count(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn cells(&self) -> impl Iterator<Item = Point> + '_ {
        ones(&self.words).map(|index| self.size.cell(index))
    }

    pub fn last(&self) -> Option<Point> {
        let at = self.words.iter().rposition(|&word| word != 0)?;
        Some(self.size.cell(at * 64 + self.words[at].ilog2() as usize))
    }

    pub fn is_subset(&self, other: &Region) -> bool {
        self.words.iter().zip(&other.words).all(|(own, theirs)| own & !theirs == 0)
    }

    pub fn combine(&mut self, other: &Region, merge: impl Fn(u64, u64) -> u64) {
        self.words.iter_mut().zip(&other.words).for_each(|(own, &theirs)| *own = merge(*own, theirs));
    }

    /// The 64 bits from bit `from` on, with zeros outside the board.
    pub fn window(&self, from: i64) -> u64 {
        let word = |at: i64| self.words.get(at as usize).copied().unwrap_or(0);
        let (at, shift) = (from >> 6, from & 63);
        word(at) >> shift | word(at + 1) << 1 << (63 - shift)
    }

    /// Keeps the cells whose number, less `by`, is in `other`.
    pub fn keep_moved(&mut self, other: &Region, by: i64) {
        self.words.iter_mut().zip(0..).for_each(|(word, at)| *word &= other.window(at * 64 - by));
    }
}
