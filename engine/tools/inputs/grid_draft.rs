//! A grid in a form that is easy to change.

use crate::lang::{Grid, Point, Region, Size, Value};
use std::sync::Arc;

/// Indices of `Point::ORTHOGONAL`. A side's opposite differs in the lowest bit.
pub const UP: usize = 0;
pub const DOWN: usize = 1;
pub const LEFT: usize = 2;
pub const RIGHT: usize = 3;

/// A symbol with no more cells than this is taken for a piece, which must not grow with its grid.
const PIECE_CELLS: usize = 4;

#[derive(Clone)]
pub struct GridDraft {
    pub size: Size,
    pub cells: Vec<Value>,
    /// If the grid has thin walls: the cells that can be left by each side.
    pub exits: Option<[Region; 4]>,
}

/// For each place of a row whose length changes at the fraction `cut`, the old places that it covers, as a range.
/// That of a new place is empty.
pub fn sources(old: usize, new: usize, cut: f64) -> impl Iterator<Item = (usize, usize)> + Clone {
    let at = (cut * (old.min(new) + 1) as f64) as usize;
    (0..new).map(move |place| match place {
        _ if place < at => (place, place + 1),
        _ if place + old < at + new => (at, at),
        _ => (place + old - new, place + old - new + 1),
    })
}

impl GridDraft {
    pub fn of(value: &Value) -> Option<GridDraft> {
        let Value::Grid(grid) = value else { return None };
        let exits = grid.exits.as_ref().map(|exits| exits.each_ref().map(|open| Region::clone(open)));
        Some(GridDraft { size: grid.size, cells: grid.values().cloned().collect(), exits })
    }

    pub fn single(cell: &Value, has_thin_walls: bool) -> GridDraft {
        let size = Size { layers: 1, rows: 1, columns: 1 };
        GridDraft {
            size,
            cells: vec![cell.clone()],
            exits: has_thin_walls.then(|| [(); 4].map(|()| Region::empty(size))),
        }
    }

    pub fn into_value(self) -> Value {
        let mut grid = Grid::new(self.size, self.cells);
        grid.exits = self.exits.map(|exits| exits.map(Arc::new));
        Value::Grid(Arc::new(grid))
    }

    pub fn get(&self, cell: Point) -> Option<&Value> {
        self.size.index(cell).map(|index| &self.cells[index])
    }

    pub fn get_mut(&mut self, cell: Point) -> Option<&mut Value> {
        self.size.index(cell).map(|index| &mut self.cells[index])
    }

    /// Opens or closes one side of a cell, for both of the cells that share it.
    pub fn set_side(&mut self, cell: Point, side: usize, is_open: bool) {
        if let Some(exits) = &mut self.exits {
            exits[side].put(cell, is_open);
            exits[side ^ 1].put(cell + Point::ORTHOGONAL[side], is_open);
        }
    }

    /// With lines put in or taken out at `cuts`. A new cell between two that are alike is like them, so that walls
    /// stay whole, and any other is `ground`. With no `ground`, every new cell is `none`.
    pub fn resized(&self, size: Size, cuts: [f64; 3], ground: Option<&Value>) -> GridDraft {
        let (old, new) = (self.size.axes(), size.axes());
        let spans =
            [0, 1, 2].map(|axis| sources(old[axis] as usize, new[axis] as usize, cuts[axis]).collect::<Vec<_>>());
        // The old cells on either side of a new cell, which are one and the same for a cell that is kept.
        let beside = |cell: Point| {
            let spans = [0, 1, 2].map(|axis| spans[axis][cell.axes()[axis] as usize]);
            let point = |place: &dyn Fn((usize, usize)) -> i64| {
                Point::from_axes([0, 1, 2].map(|axis| place(spans[axis]).min(old[axis] - 1).max(0))).unwrap_or_default()
            };
            let is_kept = spans.iter().all(|(first, end)| first < end);
            (point(&|(_, end)| end as i64 - 1), point(&|(first, _)| first as i64), is_kept)
        };
        let is_common = |value: &Value| self.cells.iter().filter(|own| *own == value).nth(PIECE_CELLS).is_some();
        let points = || (0..size.cells()).map(|index| size.cell(index));
        let cells = points().map(|cell| {
            let (before, after, is_kept) = beside(cell);
            let extends = |value: &Value| ground.is_some() && self.get(after) == Some(value) && is_common(value);
            let copied = self.get(before).filter(|value| is_kept || extends(value));
            copied.or(ground).cloned().unwrap_or_default()
        });
        let exits = self.exits.as_ref().map(|_| [(); 4].map(|()| Region::full(size)));
        let mut draft = GridDraft { size, cells: cells.collect(), exits };
        let Some(exits) = &self.exits else { return draft };
        for (cell, side) in points().flat_map(|cell| [UP, DOWN, LEFT, RIGHT].map(|side| (cell, side))) {
            let ((source, _, is_kept), step) = (beside(cell), Point::ORTHOGONAL[side]);
            let is_inside = |cell: &Point| self.get(*cell).is_some();
            let is_closed = match size.index(cell + step) {
                None => std::iter::successors(Some(source), |&cell| Some(cell + step).filter(is_inside))
                    .last()
                    .is_some_and(|border| !exits[side].contains(border)),
                Some(_) => is_kept && is_inside(&(source + step)) && !exits[side].contains(source),
            };
            if is_closed {
                draft.set_side(cell, side, false);
            }
        }
        draft
    }
}
