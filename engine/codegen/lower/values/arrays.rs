//! Arrays as a state packs them, read and assigned at computed indices.

use super::lists::MAX_ITEMS;
use super::symbolic::Array;
use super::{Lowered, Values};
use crate::codegen::ir::{Binary, V};
use crate::model::domain::{Domain, low_mask, per_field};

impl Array {
    pub fn domain(&self) -> Domain {
        Domain::Array { item: Box::new(self.item.clone()), length: self.length, form: self.form }
    }

    fn bits(&self) -> u32 {
        self.item.scalar_bits().unwrap_or(0)
    }
}

impl Values<'_> {
    /// Whether every assignment to it was at a known index.
    pub fn is_static(&self, array: &Array) -> bool {
        array.length <= MAX_ITEMS / 16 && array.writes.iter().all(|(index, _)| self.code.constant(*index).is_some())
    }

    /// The field that holds an item, and the item's shift in it.
    fn locate(&mut self, array: &Array, index: V) -> (V, V) {
        let share = per_field(array.bits()) as i64;
        let (field, rank) = match array.fields.len() {
            1 => (V::ZERO, index),
            _ => {
                let index = self.code.bounded(index, (0, array.length as i64 - 1));
                let field = self.code.apply(Binary::Quotient, index, share);
                let before = self.code.mul(field, share);
                (field, self.code.sub(index, before))
            }
        };
        (field, self.code.mul(rank, i64::from(array.bits())))
    }

    pub fn read(&mut self, array: &Array, index: V) -> Lowered {
        let (field, shift) = self.locate(array, index);
        let word = self.code.nth(&array.fields, field);
        let code = match self.code.constant(shift) {
            Some(shift) => self.code.extract(word, shift as u32 % 64, array.bits()),
            None => {
                let shifted = self.code.shr(word, shift);
                self.code.and(shifted, low_mask(array.bits()) as i64)
            }
        };
        let mut value = self.decode(&array.item, &[code])?;
        for (written, item) in &array.writes {
            let is_same = self.code.eq(index, *written);
            value = self.merge(is_same, item, &value)?;
        }
        Ok(value)
    }

    /// The fields with every assignment made. It bails if one is out of range.
    pub fn flushed(&mut self, array: &Array) -> Lowered<Vec<V>> {
        let mut fields = array.fields.clone();
        for (index, item) in &array.writes {
            let (parts, (field, shift)) = (self.encode_scalar(&array.item, item)?, self.locate(array, *index));
            let code = self.code.assemble(&parts);
            let (mask, placed) = (self.code.shl(low_mask(array.bits()) as i64, shift), self.code.shl(code, shift));
            for (word, at) in fields.iter_mut().zip(0i64..) {
                let (cleared, is_here) = (self.code.without(*word, mask), self.code.eq(field, at));
                let changed = self.code.or(cleared, placed);
                *word = self.code.select(is_here, changed, *word);
            }
            self.code.check_size()?;
        }
        Ok(fields)
    }
}
