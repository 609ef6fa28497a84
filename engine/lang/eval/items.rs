//! What a loop over a value meets.

use super::{Evaluated, unfit};
use crate::lang::{Board, Point, Value};

pub enum Items<'a> {
    Slice(std::slice::Iter<'a, Value>),
    Made(Box<dyn Iterator<Item = Value> + 'a>),
}

impl Iterator for Items<'_> {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        match self {
            Items::Slice(items) => items.next().cloned(),
            Items::Made(items) => items.next(),
        }
    }
}

pub fn items<'a>(value: &'a Value, board: Option<&'a Board>) -> Evaluated<Items<'a>> {
    Ok(Items::Made(match value {
        Value::List(items) | Value::Set(items) => return Ok(Items::Slice(items.iter())),
        Value::Region(region) => Box::new(region.cells().map(Value::Cell)),
        Value::Grid(grid) => Box::new(grid.owned_values()),
        Value::Table(entries) => Box::new(entries.iter().map(|(key, _)| key.clone())),
        Value::Text(text) => Box::new(text.chars().map(Value::symbol)),
        Value::Piece(piece) => Box::new(piece.cells(board).map(Value::Cell)),
        _ => return unfit(&[value]),
    }))
}

pub fn count(value: &Value) -> Evaluated<usize> {
    Ok(match value {
        Value::List(items) | Value::Set(items) => items.len(),
        Value::Region(region) => region.count(),
        Value::Grid(grid) => grid.size.cells(),
        Value::Table(entries) => entries.len(),
        Value::Text(text) => text.chars().count(),
        Value::Piece(piece) => piece.shape.offsets.len(),
        _ => return unfit(&[value]),
    })
}

/// Visits the cells that a cell, a piece, a region or a collection of them covers.
pub fn cells_of(value: &Value, board: Option<&Board>, visit: &mut impl FnMut(Point)) {
    match value {
        Value::Cell(cell) => visit(*cell),
        Value::Piece(piece) => piece.cells(board).for_each(visit),
        Value::Region(region) => region.cells().for_each(visit),
        Value::List(items) | Value::Set(items) => items.iter().for_each(|item| cells_of(item, board, visit)),
        _ => {}
    }
}
