//! A routine's tables, and the tables of bits that are made from them.

use super::bits::Bits;
use super::sets::Sets;
use crate::codegen::ir::{TablePlace, entry_of};
use crate::lang::mark_code;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Each value of a table, with the number of the table of bits that says where it stands.
type ByValue = Rc<[(i64, usize)]>;

pub struct Tables {
    places: Vec<TablePlace>,
    data: Vec<u8>,
    as_bits: FxHashMap<u32, usize>,
    by_value: FxHashMap<u32, Option<ByValue>>,
}

fn add(words: Vec<u64>, sets: &mut Sets) -> usize {
    sets.tables.push(Bits::new(words));
    sets.tables.len() - 1
}

impl Tables {
    pub fn new(places: Vec<TablePlace>, data: Vec<u8>) -> Tables {
        Tables { places, data, as_bits: FxHashMap::default(), by_value: FxHashMap::default() }
    }

    fn bytes(&self, table: u32) -> &[u8] {
        let place = self.places[table as usize];
        &self.data[place.offset..][..place.entries * place.width]
    }

    pub fn is_of_words(&self, table: u32) -> bool {
        self.places[table as usize].width == 8
    }

    pub fn entry(&self, table: u32, index: i64) -> i64 {
        let place = self.places[table as usize];
        entry_of(self.bytes(table), place.width, index as usize & (place.entries - 1))
    }

    /// The number that the sets know a table of words by.
    pub fn bits(&mut self, table: u32, sets: &mut Sets) -> usize {
        if !self.as_bits.contains_key(&table) {
            let words = self.bytes(table).as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect();
            self.as_bits.insert(table, add(words, sets));
        }
        self.as_bits[&table]
    }

    /// `None` unless it is a long table of bytes, with at most so many different values.
    pub fn by_value(&mut self, table: u32, most: usize, sets: &mut Sets) -> Option<ByValue> {
        if !self.by_value.contains_key(&table) {
            let (bytes, place) = (self.bytes(table), self.places[table as usize]);
            let mut is_present = [false; 256];
            bytes.iter().for_each(|&byte| is_present[usize::from(byte)] = true);
            let values: Vec<u8> = (0..=u8::MAX).filter(|&value| is_present[usize::from(value)]).collect();
            let marked = |&value: &u8| {
                let mut words = vec![0; bytes.len() / 64];
                mark_code(bytes, value, &mut words);
                (value.into(), add(words, sets))
            };
            let suits = place.width == 1 && place.entries >= 64 && values.len() <= most;
            self.by_value.insert(table, suits.then(|| values.iter().map(marked).collect()));
        }
        self.by_value[&table].clone()
    }
}
