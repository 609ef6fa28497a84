//! The cells of a grid of words, kept in the least room that their range allows.

use super::field::Allowed;
use crate::lang::{Grid, Size, Value};
use std::sync::Arc;

#[derive(Default)]
pub enum WordCells {
    /// Numbers of a short range, as their codes. Those lie with the draft's, as a legend's do.
    Coded {
        low: i64,
        palette: Arc<Vec<Value>>,
    },
    Numbers(Vec<i32>),
    Values(Vec<Value>),
    /// The grid is not one of words.
    #[default]
    Symbols,
}

impl WordCells {
    pub fn new(allowed: &Allowed) -> WordCells {
        let fits = |number: &i64| i32::try_from(*number).is_ok();
        match allowed {
            Allowed::Numbers(range) if range.end().abs_diff(*range.start()) < 256 => {
                WordCells::Coded { low: *range.start(), palette: Arc::new(range.clone().map(Value::Int).collect()) }
            }
            Allowed::Numbers(range) if fits(range.start()) && fits(range.end()) => WordCells::Numbers(Vec::new()),
            _ => WordCells::Values(Vec::new()),
        }
    }

    pub fn palette(&self) -> Option<&Arc<Vec<Value>>> {
        if let WordCells::Coded { palette, .. } = self { Some(palette) } else { None }
    }

    pub fn bytes_a_cell(&self) -> usize {
        match self {
            WordCells::Coded { .. } | WordCells::Symbols => 1,
            WordCells::Numbers(_) => size_of::<i32>(),
            WordCells::Values(_) => size_of::<Value>(),
        }
    }

    #[inline]
    pub fn push_number(&mut self, number: i64, codes: &mut Vec<u8>) {
        match self {
            WordCells::Coded { low, .. } => codes.push((number - *low) as u8),
            WordCells::Numbers(numbers) => numbers.push(number as i32),
            _ => self.push(Value::Int(number), codes),
        }
    }

    pub fn push(&mut self, value: Value, codes: &mut Vec<u8>) {
        match (self, value) {
            (WordCells::Values(values), value) => values.push(value),
            (cells @ (WordCells::Coded { .. } | WordCells::Numbers(_)), Value::Int(number)) => {
                cells.push_number(number, codes)
            }
            _ => unreachable!("a word was read as the cells allow"),
        }
    }

    /// `None` if the cells are codes.
    pub fn into_grid(self, size: Size) -> Option<Grid> {
        match self {
            WordCells::Numbers(numbers) => Some(Grid::of_numbers(size, numbers)),
            WordCells::Values(values) => Some(Grid::new(size, values)),
            _ => None,
        }
    }
}
