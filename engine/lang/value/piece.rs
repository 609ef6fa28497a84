//! A rigid shape at a place on the board.

use super::{Board, Point};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape {
    /// The symbol that the input drew it with. Empty for a piece that has none or is interchangeable.
    pub name: Arc<str>,
    /// From the first cell, in reading order. Never empty.
    pub offsets: Vec<Point>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Piece {
    pub shape: Arc<Shape>,
    /// The first cell.
    pub at: Point,
}

impl Shape {
    /// The corners of the bounding box, as offsets.
    pub fn bounds(&self) -> (Point, Point) {
        let corner = |pick: fn(i32, i32) -> i32| {
            self.offsets.iter().fold(Point::default(), |a, b| Point {
                layer: pick(a.layer, b.layer),
                row: pick(a.row, b.row),
                column: pick(a.column, b.column),
            })
        };
        (corner(i32::min), corner(i32::max))
    }
}

impl Piece {
    pub fn new(name: Arc<str>, mut cells: Vec<Point>) -> Option<Piece> {
        cells.sort_unstable();
        cells.dedup();
        let at = *cells.first()?;
        Some(Piece { shape: Arc::new(Shape { name, offsets: cells.into_iter().map(|cell| cell - at).collect() }), at })
    }

    pub fn cells<'a>(&'a self, board: Option<&'a Board>) -> impl Iterator<Item = Point> + 'a {
        let cells = self.shape.offsets.iter().map(|&offset| self.at + offset);
        cells.map(move |cell| board.map_or(cell, |board| board.wrap(cell)))
    }

    /// The middle of the bounding box, rounded up and to the left.
    pub fn center(&self) -> Point {
        let (low, high) = self.shape.bounds();
        let sum = low + high;
        self.at + Point { layer: sum.layer >> 1, row: sum.row >> 1, column: sum.column >> 1 }
    }

    pub fn moved_to(&self, at: Point) -> Piece {
        Piece { shape: self.shape.clone(), at }
    }

    pub fn named(&self, name: Arc<str>) -> Piece {
        Piece { shape: Arc::new(Shape { name, offsets: self.shape.offsets.clone() }), at: self.at }
    }

    /// The piece with its shape transformed and its center where it was.
    pub fn transformed(&self, transform: impl Fn(Point) -> Point) -> Piece {
        let cells = self.shape.offsets.iter().map(|&offset| transform(offset)).collect();
        let turned = Piece::new(self.shape.name.clone(), cells).expect("a shape has a cell");
        turned.moved_to(turned.at + (self.center() - turned.center()))
    }

    pub fn mirrored(&self) -> Piece {
        self.transformed(|offset| Point { column: -offset.column, ..offset })
    }
}
