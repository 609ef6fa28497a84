//! A value for each cell.

use super::{Point, Region, Size, Value};
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Grid {
    pub size: Size,
    cells: Cells,
    /// If the grid has thin walls: the cells that can be left in each of `Point::ORTHOGONAL`.
    pub exits: Option<[Arc<Region>; 4]>,
}

#[derive(Clone, Debug)]
enum Cells {
    /// A byte for each cell, as an input's symbols are read. It indexes the palette.
    Coded {
        codes: Vec<u8>,
        palette: Arc<Vec<Value>>,
    },
    Plain(Vec<Value>),
}

impl Grid {
    pub fn new(size: Size, values: Vec<Value>) -> Grid {
        Grid { size, cells: Cells::Plain(values), exits: None }
    }

    pub fn coded(size: Size, codes: Vec<u8>, palette: Arc<Vec<Value>>) -> Grid {
        Grid { size, cells: Cells::Coded { codes, palette }, exits: None }
    }

    pub fn codes(&self) -> Option<(&[u8], &Arc<Vec<Value>>)> {
        if let Cells::Coded { codes, palette } = &self.cells { Some((codes, palette)) } else { None }
    }

    pub fn at(&self, index: usize) -> &Value {
        match &self.cells {
            Cells::Coded { codes, palette } => &palette[usize::from(codes[index])],
            Cells::Plain(values) => &values[index],
        }
    }

    pub fn get(&self, cell: Point) -> Option<&Value> {
        self.size.index(cell).map(|index| self.at(index))
    }

    pub fn at_mut(&mut self, index: usize) -> &mut Value {
        if self.codes().is_some() {
            self.cells = Cells::Plain(self.values().cloned().collect());
        }
        let Cells::Plain(values) = &mut self.cells else { unreachable!("the cells were just made plain") };
        &mut values[index]
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = &Value> {
        (0..self.size.cells()).map(|index| self.at(index))
    }

    /// The cells whose value passes `test`, as a region of the grid's own size.
    pub fn cells_where(&self, test: impl Fn(&Value) -> bool) -> Region {
        let mut region = Region::empty(self.size);
        match &self.cells {
            Cells::Coded { codes, palette } => {
                let wanted = (0..=u8::MAX).zip(palette.iter()).filter(|(_, value)| test(value));
                wanted.for_each(|(code, _)| mark_code(codes, code, &mut region.words));
            }
            Cells::Plain(values) => {
                let passing = values.iter().enumerate().filter(|(_, value)| test(value));
                passing.for_each(|(index, _)| region.words[index / 64] |= 1 << (index % 64));
            }
        }
        region
    }
}

/// The words that are filled together. A stretch without the code is passed over, and its words stay untouched.
const STRETCH: usize = 32;

/// Written so that the compiler compares a vector of bytes at a time.
fn mark_code(codes: &[u8], code: u8, words: &mut [u64]) {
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

impl Ord for Grid {
    fn cmp(&self, other: &Grid) -> Ordering {
        self.size.cmp(&other.size).then_with(|| self.values().cmp(other.values()))
    }
}

impl PartialOrd for Grid {
    fn partial_cmp(&self, other: &Grid) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Grid {
    fn eq(&self, other: &Grid) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Grid {}

impl Hash for Grid {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.values().for_each(|value| value.hash(state));
    }
}
