//! Whether a shape fits in a fixed region, as one bit of the region eroded by that shape.
//!
//! A bit's position is the shape and the coordinates side by side, as a state holds them, so it is mostly at hand
//! already. The gaps that this leaves after each row and layer are zeros, which spares the test for the board's edge.

use super::{Lowered, Values};
use crate::codegen::ir::{Part, V};
use crate::lang::{Board, Point, Region};
use crate::model::domain::{axis_bits, bits_for, low_mask};
use std::sync::Arc;

impl Values<'_> {
    /// Whether the shape numbered `which` lies within the region when it is placed at `at`. Each shape has the cell zero.
    pub fn fits_at(
        &mut self,
        shapes: Vec<Vec<Point>>,
        which: V,
        at: [V; 3],
        region: &Arc<Region>,
        board: &Board,
    ) -> Lowered<V> {
        let (bits, mut inside) = (axis_bits(board.size), V::ONE);
        let mut parts = Self::coordinate_parts(at, board.size);
        parts.push(Part { value: which, shift: bits.iter().sum(), bits: bits_for(shapes.len() as u64 - 1) });
        for ((axis, extent), bits) in at.into_iter().zip(board.size.axes()).zip(bits) {
            let ((low, high), span) = (self.code.bounds(axis), 1 << bits);
            if low < extent - span || high >= span || self.code.constant(axis).is_some() {
                let fits = self.code.between(axis, 0, extent - 1);
                inside = self.code.and(inside, fits);
            }
        }
        let (table, position) = (self.eroded(shapes, region, board)?, self.code.assemble(&parts));
        let fits = self.code.bit_at(table, position);
        Ok(self.code.and(inside, fits))
    }

    fn eroded(&mut self, shapes: Vec<Vec<Point>>, region: &Arc<Region>, board: &Board) -> Lowered<u32> {
        if let Some((.., table)) = self.memo.eroded.iter().find(|(known, own, _)| *known == shapes && own == region) {
            return Ok(*table);
        }
        let (size, budget, [layer_bits, row_bits, column_bits]) =
            (board.size, self.machine.context.budget, axis_bits(board.size));
        let length = (shapes.len() << (layer_bits + row_bits + column_bits)).div_ceil(64);
        budget.room_for(4 * 8 * length).or_else(|limit| self.code.halted(limit.into()))?;
        let mut words = vec![0; length];
        for (shape, offsets) in shapes.iter().enumerate() {
            let mut eroded = (**region).clone();
            for &offset in offsets.iter().filter(|&&offset| offset != Point::default()) {
                eroded.combine(&board.shifted(region, -offset), |a, b| a & b);
                budget.poll().or_else(|limit| self.code.halted(limit.into()))?;
            }
            for line in 0..size.layers * size.rows {
                let first =
                    ((((shape << layer_bits) + line / size.rows) << row_bits) + line % size.rows) << column_bits;
                for column in (0..size.columns).step_by(64) {
                    let cells = eroded.window((line * size.columns + column) as i64)
                        & low_mask((size.columns - column).min(64) as u32);
                    words[(first + column) / 64] |= cells << (first % 64);
                }
            }
        }
        let table = self.code.bit_table(&words);
        self.memo.eroded.push((shapes, region.clone(), table));
        Ok(table)
    }
}
