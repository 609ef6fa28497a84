//! The board's shape: how cells are numbered, and what lies past an edge.

use super::{Point, Region};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Size {
    pub layers: usize,
    pub rows: usize,
    pub columns: usize,
}

impl Size {
    pub const MAX_CELLS: usize = 1 << 26;

    /// From one extent (a single row), two or three. `None` if there would be too many cells.
    pub fn new(extents: &[usize]) -> Option<Size> {
        let mut all = [1; 3];
        all.get_mut(3usize.checked_sub(extents.len())?..)?.copy_from_slice(extents);
        all.iter()
            .try_fold(1usize, |cells, &extent| cells.checked_mul(extent.max(1)).filter(|&n| n <= Size::MAX_CELLS))?;
        Some(Size { layers: all[0], rows: all[1], columns: all[2] })
    }

    pub fn cells(self) -> usize {
        self.layers * self.rows * self.columns
    }

    pub fn axes(self) -> [i64; 3] {
        [self.layers, self.rows, self.columns].map(|extent| extent as i64)
    }

    pub fn index(self, cell: Point) -> Option<usize> {
        let [layer, row, column] = [cell.layer, cell.row, cell.column].map(|axis| axis as u32 as usize);
        (layer < self.layers && row < self.rows && column < self.columns)
            .then(|| (layer * self.rows + row) * self.columns + column)
    }

    pub fn cell(self, index: usize) -> Point {
        let (line, column) = (index / self.columns, index % self.columns);
        Point { layer: (line / self.rows) as i32, row: (line % self.rows) as i32, column: column as i32 }
    }

    /// How far a step moves a cell's number.
    pub fn stride(self, step: [i64; 3]) -> i64 {
        (step[0] * self.rows as i64 + step[1]) * self.columns as i64 + step[2]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Board {
    pub size: Size,
    /// By axis: layers, rows, columns.
    pub wraps: [bool; 3],
}

impl Board {
    pub fn wraps_at_all(&self) -> bool {
        self.wraps != [false; 3]
    }

    pub fn wrap(&self, cell: Point) -> Point {
        let along = |axis: usize, at: i32, extent: usize| match self.wraps[axis] && extent > 0 {
            true => at.rem_euclid(extent as i32),
            false => at,
        };
        Point {
            layer: cell.layer,
            row: along(1, cell.row, self.size.rows),
            column: along(2, cell.column, self.size.columns),
        }
    }

    /// The steps to a cell's neighbours: four, or six if the board has layers.
    pub fn steps(&self) -> Vec<Point> {
        let vertical = [Point::ABOVE, Point::BELOW].into_iter().filter(|_| self.size.layers > 1);
        Point::ORTHOGONAL.into_iter().chain(vertical).collect()
    }

    /// A shift of every cell by `step`, as shifts of cell numbers, each with the cells that it may land on.
    pub fn shift_parts(&self, step: Point) -> Vec<(i64, Region)> {
        let extents = self.size.axes();
        let choices = |axis: usize| match self.wraps[axis] && extents[axis] > 0 {
            true => [0, extents[axis]].map(|back| step.axes()[axis].rem_euclid(extents[axis]) - back).to_vec(),
            false => vec![step.axes()[axis]],
        };
        let mut parts = Vec::new();
        for row in choices(1) {
            for column in choices(2) {
                let by = [step.layer.into(), row, column];
                let landing = [0, 1, 2].map(|axis| by[axis].max(0)..extents[axis] + by[axis].min(0));
                if landing.iter().all(|range| !range.is_empty()) {
                    parts.push((self.size.stride(by), Region::block(self.size, landing)));
                }
            }
        }
        parts
    }

    pub fn shifted(&self, region: &Region, step: Point) -> Region {
        let parts = self.shift_parts(step).into_iter().map(|(by, mut landing)| {
            landing.keep_moved(region, by);
            landing
        });
        let joined = parts.reduce(|mut all, part| {
            all.combine(&part, |a, b| a | b);
            all
        });
        joined.unwrap_or_else(|| Region::empty(self.size))
    }
}
