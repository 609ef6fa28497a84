//! Tables of constants, and functions of one small index as lookups in them.

use super::range::{ANY, Range, smeared};
use super::{Builder, Node, V};
use std::hash::BuildHasher;

const UNIFORM_ENTRIES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Table {
    /// Little-endian. The entries that they do not reach are zero.
    pub bytes: Vec<u8>,
    /// A power of two.
    pub entries: usize,
    /// The bytes of one entry. One of fewer than eight is unsigned.
    pub width: usize,
}

/// A table that has been made once, to be read at any number of indices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Numbers {
    table: u32,
    range: Range,
}

impl Table {
    fn new(bytes: Vec<u8>, width: usize) -> Table {
        Table { entries: (bytes.len() / width).next_power_of_two(), bytes, width }
    }

    fn of<const WIDTH: usize>(numbers: impl Iterator<Item = i64>) -> Table {
        let entry = |number: i64| std::array::from_fn(|at| (number >> (8 * at)) as u8);
        Table::new(numbers.map(entry).collect::<Vec<[u8; WIDTH]>>().into_flattened(), WIDTH)
    }

    fn narrowest(numbers: impl Iterator<Item = i64>, (low, high): Range) -> Table {
        match high {
            _ if low < 0 => Table::of::<8>(numbers),
            ..0x100 => Table::of::<1>(numbers),
            0x100..0x1_0000 => Table::of::<2>(numbers),
            0x1_0000..0x1_0000_0000 => Table::of::<4>(numbers),
            _ => Table::of::<8>(numbers),
        }
    }

    fn entry(&self, index: i64) -> i64 {
        entry_of(&self.bytes, self.width, index as usize & (self.entries - 1))
    }
}

pub fn entry_of(bytes: &[u8], width: usize, index: usize) -> i64 {
    let entry = bytes.get(index * width..(index + 1) * width).unwrap_or_default();
    entry.iter().rev().fold(0, |number, &byte| number << 8 | i64::from(byte))
}

impl Builder {
    /// The entry at `index`, where `None` marks one that is never asked for.
    pub fn lookup(&mut self, index: V, entries: &[Option<i64>]) -> V {
        let given = || entries.iter().zip(0i64..).filter_map(|(entry, at)| Some((at, (*entry)?)));
        let Some((first_at, first)) = given().next() else { return V::ZERO };
        let (low, high) = given().fold((first, first), |(low, high), (_, entry)| (low.min(entry), high.max(entry)));
        if let Some(at) = self.constant(index) {
            return self.int(entries.get(at as usize).copied().flatten().unwrap_or(first));
        } else if low == high {
            return self.int(low);
        }
        let is_truth = (low, high) == (0, 1);
        if let [Some(zero), Some(one)] = *entries
            && self.is_bool(index)
            && (is_truth || !matches!(one.wrapping_sub(zero), -1 | 1 | 2) || self.is_shared())
        {
            return self.select(index, one, zero);
        }
        let (next_at, next) = given().nth(1).unwrap_or((first_at + 1, first));
        let slope = next.wrapping_sub(first) / (next_at - first_at);
        if !is_truth
            && (!self.is_shared() || slope == 1)
            && given().all(|(at, entry)| entry == first.wrapping_add(slope.wrapping_mul(at - first_at)))
        {
            let scaled = self.mul(index, slope);
            return self.add(scaled, first.wrapping_sub(slope.wrapping_mul(first_at)));
        }
        for rare in [1, 0].into_iter().filter(|_| is_truth && !self.is_shared()) {
            let mut having = given().filter(|&(_, entry)| entry == rare);
            if let (Some((at, _)), None) = (having.next(), having.next()) {
                return if rare == 1 { self.eq(index, at) } else { self.ne(index, at) };
            }
        }
        // In shared code all short tables have one size, so that the code does not depend on what they hold.
        let is_uniform = self.is_shared() && entries.len() <= UNIFORM_ENTRIES;
        let length = if is_uniform { UNIFORM_ENTRIES } else { entries.len().next_power_of_two() };
        let numbers = (0..length).map(|at| entries.get(at).copied().flatten().unwrap_or(low));
        self.load(Table::narrowest(numbers, if is_uniform { ANY } else { (low, high) }), index, (low, high))
    }

    pub fn store(&mut self, numbers: impl Iterator<Item = i64> + Clone) -> Numbers {
        let range = numbers.clone().fold((i64::MAX, i64::MIN), |(low, high), each| (low.min(each), high.max(each)));
        let range = if range.0 <= range.1 { range } else { (0, 0) };
        // What shared code takes for granted must hold for like cases too.
        let range = if self.is_shared() && range.0 >= 0 { (0, smeared(range.1) | 0xff) } else { range };
        Numbers { table: self.table(Table::narrowest(numbers, range), V::ONE), range }
    }

    /// The entry at an index that is known to have one.
    pub fn fetch(&mut self, Numbers { table, range: (low, high) }: Numbers, index: V) -> V {
        let entry = self.ranged(Node::Load { table, index }, (low.min(0), high.max(0)));
        self.bounded(entry, (low, high))
    }

    /// A constant that may differ from case to case.
    pub fn datum(&mut self, number: i64) -> V {
        if !self.is_shared() || number == 0 {
            return self.int(number);
        }
        self.load(Table::new(number.to_le_bytes().to_vec(), 8), V::ZERO, ANY)
    }

    /// Makes a table for `bit_at`.
    pub fn bit_table(&mut self, words: &[u64]) -> u32 {
        self.table(Table::of::<8>(words.iter().map(|&word| word as i64)), V::ONE)
    }

    pub fn bit_at(&mut self, table: u32, position: V) -> V {
        let index = if self.tables[table as usize].entries == 1 { V::ZERO } else { self.shr(position, 6) };
        let word = self.intern(Node::Load { table, index }, ANY);
        let shifted = self.shr(word, position);
        self.and(shifted, 1)
    }

    fn load(&mut self, table: Table, index: V, range: Range) -> V {
        // Which small tables are equal differs from case to case, so shared code merges them only under one index.
        let owner = if self.is_shared() && table.bytes.len() < 1 << 12 { index } else { V::ONE };
        let table = self.table(table, owner);
        self.ranged(Node::Load { table, index }, range)
    }

    fn table(&mut self, table: Table, owner: V) -> u32 {
        let key = (owner, rustc_hash::FxBuildHasher.hash_one(&table));
        self.loads.get(&key).copied().filter(|&number| self.tables[number as usize] == table).unwrap_or_else(|| {
            self.loads.insert(key, self.tables.len() as u32);
            self.tables.push(table);
            self.tables.len() as u32 - 1
        })
    }

    /// The value of `v` when `index` is `at`, if a few operations on that alone make it.
    pub fn probe(&self, v: V, index: V, at: i64) -> Option<i64> {
        self.probe_within(v, index, at, 4)
    }

    fn probe_within(&self, v: V, index: V, at: i64, depth: u32) -> Option<i64> {
        let operand = |operand| self.probe_within(operand, index, at, depth.checked_sub(1)?);
        match self.node(v) {
            _ if v == index => Some(at),
            Node::Const(number) => Some(number),
            Node::Bounded(same, ..) => operand(same),
            Node::Load { table, index } => Some(self.tables[table as usize].entry(operand(index)?)),
            Node::Binary(op, a, b) => Some(op.fold(operand(a)?, operand(b)?)),
            Node::Select(condition, a, b) => Some([operand(b)?, operand(a)?][usize::from(operand(condition)? == 1)]),
            _ => None,
        }
    }
}
