//! Arrays as a state packs them, read and assigned at computed indices.

use super::lists::MAX_ITEMS;
use super::symbolic::Array;
use super::{Lowered, Lowerer};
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

impl Lowerer<'_> {
    /// Whether every assignment to it was at a known index.
    pub fn is_static(&self, array: &Array) -> bool {
        array.length <= MAX_ITEMS / 16 && array.writes.iter().all(|(index, _)| self.ir.constant(*index).is_some())
    }

    /// The field that holds an item, and the item's shift in it.
    fn locate(&mut self, array: &Array, index: V) -> (V, V) {
        let share = per_field(array.bits()) as i64;
        let (field, rank) = match array.fields.len() {
            1 => (V::ZERO, index),
            _ => {
                let index = self.ir.bounded(index, (0, array.length as i64 - 1));
                let field = self.ir.apply(Binary::Quotient, index, share);
                let before = self.ir.mul(field, share);
                (field, self.ir.sub(index, before))
            }
        };
        (field, self.ir.mul(rank, i64::from(array.bits())))
    }

    pub fn read(&mut self, array: &Array, index: V) -> Lowered {
        let (field, shift) = self.locate(array, index);
        let word = self.ir.nth(&array.fields, field);
        let code = match self.ir.constant(shift) {
            Some(shift) => self.ir.extract(word, shift as u32 % 64, array.bits()),
            None => {
                let shifted = self.ir.shr(word, shift);
                self.ir.and(shifted, low_mask(array.bits()) as i64)
            }
        };
        let mut value = self.decode(&array.item, &[code])?;
        for (written, item) in &array.writes {
            let is_same = self.ir.eq(index, *written);
            value = self.merge(is_same, item, &value)?;
        }
        Ok(value)
    }

    /// The fields with every assignment made. It bails if one is out of range.
    pub fn flushed(&mut self, array: &Array) -> Lowered<Vec<V>> {
        let mut fields = array.fields.clone();
        for (index, item) in &array.writes {
            let (parts, (field, shift)) = (self.encode_scalar(&array.item, item)?, self.locate(array, *index));
            let code = self.ir.assemble(&parts);
            let (mask, placed) = (self.ir.shl(low_mask(array.bits()) as i64, shift), self.ir.shl(code, shift));
            for (word, at) in fields.iter_mut().zip(0i64..) {
                let (cleared, is_here) = (self.ir.without(*word, mask), self.ir.eq(field, at));
                let changed = self.ir.or(cleared, placed);
                *word = self.ir.select(is_here, changed, *word);
            }
            self.check_size()?;
        }
        Ok(fields)
    }
}
