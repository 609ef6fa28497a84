//! The values that a spec computes with.

mod board;
mod display;
mod grid;
mod piece;
mod point;
mod region;
mod sequence;

pub use board::{Board, Size};
pub use grid::{Grid, mark_code};
pub use piece::{Piece, Shape};
pub use point::Point;
pub use region::{Region, ones};
pub use sequence::Sequence;

use std::sync::Arc;

/// The most items in one list or set, and the most bytes in one text.
pub const MAX_ITEMS: usize = 1 << 26;

/// Two values that mean the same are equal: an empty set of cells is always `Set`, never `Region`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    #[default]
    None,
    Bool(bool),
    Int(i64),
    Cell(Point),
    Dir(Point),
    Text(Arc<str>),
    Variant(Arc<Variant>),
    Piece(Piece),
    List(Arc<Sequence>),
    Record(Arc<Sequence>),
    /// In ascending order.
    Set(Arc<Sequence>),
    Region(Arc<Region>),
    Grid(Arc<Grid>),
    /// In ascending order of keys.
    Table(Arc<Sequence<(Value, Value)>>),
}

/// One of the values of an enum.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variant {
    /// Its place among its enum's names in alphabetical order, which is how sets and tables list them.
    pub rank: usize,
    pub name: String,
}

impl Value {
    /// The variants of an enum that has these names.
    pub fn variants(names: &[&str]) -> Vec<Value> {
        let mut sorted = names.to_vec();
        sorted.sort_unstable();
        let variant =
            |name: &&str| Variant { rank: sorted.partition_point(|other| other < name), name: name.to_string() };
        names.iter().map(variant).map(Arc::new).map(Value::Variant).collect()
    }

    pub fn text(text: &str) -> Value {
        Value::Text(text.into())
    }

    pub fn symbol(symbol: char) -> Value {
        Value::text(symbol.encode_utf8(&mut [0; 4]))
    }

    pub fn list(items: impl IntoIterator<Item = Value>) -> Value {
        Value::List(Arc::new(items.into_iter().collect()))
    }

    pub fn record(fields: impl IntoIterator<Item = Value>) -> Value {
        Value::Record(Arc::new(fields.into_iter().collect()))
    }

    pub fn region(region: impl Into<Arc<Region>>) -> Value {
        let region = region.into();
        if region.is_empty() { Value::Set(Arc::default()) } else { Value::Region(region) }
    }

    /// The set of `items`. Cells make a region if there is a board, and those off the board are left out.
    pub fn set(mut items: Vec<Value>, board: Option<&Board>) -> Value {
        items.retain(|item| *item != Value::None);
        if let (Some(Value::Cell(_)), Some(board)) = (items.first(), board) {
            return Value::region(Region::of(board.size, items.iter().filter_map(Value::as_cell)));
        }
        items.sort_unstable();
        items.dedup();
        Value::Set(Arc::new(items.into()))
    }

    pub fn is_some(&self) -> bool {
        !matches!(self, Value::None)
    }

    /// The letters of text, or of a variant's name.
    pub fn word(&self) -> Option<&str> {
        match self {
            Value::Text(text) => Some(text),
            Value::Variant(variant) => Some(&variant.name),
            _ => None,
        }
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Value::Int(number) = self { Some(*number) } else { None }
    }

    pub fn as_cell(&self) -> Option<Point> {
        if let Value::Cell(cell) = self { Some(*cell) } else { None }
    }

    /// The items of a list, a record or a set that is not a region.
    pub fn as_slice(&self) -> Option<&[Value]> {
        if let Value::List(items) | Value::Record(items) | Value::Set(items) = self { Some(items) } else { None }
    }
}

/// Stricter than `==`, for which grids that differ only in their thin walls are equal.
pub fn are_same(a: &Value, b: &Value) -> bool {
    fn have_same_walls(a: &Value, b: &Value) -> bool {
        match (a, b) {
            (Value::Grid(a), Value::Grid(b)) => a.exits == b.exits,
            (Value::Table(a), Value::Table(b)) => {
                Arc::ptr_eq(a, b) || a.iter().zip(b.iter()).all(|((_, a), (_, b))| have_same_walls(a, b))
            }
            (Value::List(a) | Value::Record(a) | Value::Set(a), Value::List(b) | Value::Record(b) | Value::Set(b)) => {
                Arc::ptr_eq(a, b) || a.iter().zip(b.iter()).all(|(a, b)| have_same_walls(a, b))
            }
            _ => true,
        }
    }
    a == b && have_same_walls(a, b)
}
