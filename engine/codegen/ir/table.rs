//! Tables of constants, and functions of one small index as lookups in them.

use super::range::{ANY, Range};
use super::{Builder, Node, V};
use std::hash::BuildHasher;

const UNIFORM_ENTRIES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Table {
    /// Little-endian, with as many entries as a power of two.
    pub bytes: Vec<u8>,
    /// The bytes of one entry. One of fewer than eight is unsigned.
    pub width: usize,
}

impl Table {
    fn entry(&self, index: i64) -> i64 {
        let (at, mut bytes) = ((index as usize).wrapping_mul(self.width) & (self.bytes.len() - 1), [0; 8]);
        bytes[..self.width].copy_from_slice(&self.bytes[at..at + self.width]);
        i64::from_le_bytes(bytes)
    }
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
        let fits = |&bytes: &usize| !is_uniform && low >= 0 && high >> (8 * bytes) == 0;
        let width = [1, 2, 4].into_iter().find(fits).unwrap_or(8);
        let length = if is_uniform { UNIFORM_ENTRIES } else { entries.len().next_power_of_two() };
        let mut bytes = Vec::with_capacity(length * width + 8);
        for at in 0..length {
            bytes.extend_from_slice(&entries.get(at).copied().flatten().unwrap_or(low).to_le_bytes());
            bytes.truncate((at + 1) * width);
        }
        self.load(Table { bytes, width }, index, (low, high))
    }

    /// A constant that may differ from case to case.
    pub fn datum(&mut self, number: i64) -> V {
        if !self.is_shared() || number == 0 {
            return self.int(number);
        }
        self.load(Table { bytes: number.to_le_bytes().to_vec(), width: 8 }, V::ZERO, ANY)
    }

    pub fn byte_at(&mut self, index: V, mut bytes: Vec<u8>) -> V {
        let high = bytes.iter().fold(0, |high, &byte| byte.max(high));
        bytes.resize(bytes.len().next_power_of_two(), 0);
        self.load(Table { bytes, width: 1 }, index, (0, high.into()))
    }

    /// Makes a table for `bit_at`.
    pub fn bit_table(&mut self, words: &[u64]) -> u32 {
        let mut bytes = vec![0; words.len().next_power_of_two() * 8];
        bytes.as_chunks_mut().0.iter_mut().zip(words).for_each(|(eight, word)| *eight = word.to_le_bytes());
        self.table(Table { bytes, width: 8 }, V::ONE)
    }

    pub fn bit_at(&mut self, table: u32, position: V) -> V {
        let index = if self.tables[table as usize].bytes.len() == 8 { V::ZERO } else { self.shr(position, 6) };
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
