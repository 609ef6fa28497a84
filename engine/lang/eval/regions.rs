//! Operations on regions and grids.

use super::{Context, Evaluated, cells_of, fault, unfit};
use crate::lang::value::Value::{self, Cell, Dir, Int};
use crate::lang::{Grid, Op, Piece, Point, Region, Size};
use std::collections::BTreeMap;
use std::sync::Arc;

pub fn cell_position(cell: &Value, size: Size) -> Evaluated<usize> {
    let Cell(point) = cell else { return unfit(&[cell]) };
    size.index(*point).map_or_else(|| fault(format!("the cell {} is outside the grid", cell.brief())), Ok)
}

impl Context<'_> {
    /// The cells of the board that a value covers.
    pub fn region(&self, shapes: &Value) -> Evaluated<Arc<Region>> {
        if let Value::Region(region) = shapes {
            return Ok(region.clone());
        }
        let mut region = Region::empty(self.board()?.size);
        cells_of(shapes, self.board, &mut |cell| region.put(cell, true));
        Ok(Arc::new(region))
    }

    /// A region of a grid's own size, as one of the board.
    fn on_board(&self, region: Arc<Region>) -> Evaluated {
        let size = self.board()?.size;
        if region.size == size {
            return Ok(Value::region(region));
        }
        match region.cells().all(|cell| size.index(cell).is_some()) {
            true => Ok(Value::region(Region::of(size, region.cells()))),
            false => fault("this grid reaches past the board, which has the size of the input's first grid"),
        }
    }

    pub(super) fn on_regions(&self, op: Op, operands: &[&Value]) -> Evaluated {
        if self.board.is_some_and(|board| board.size.cells() > 1 << 16) {
            let regions = if op == Op::Touching { 8 } else { 2 };
            self.budget.poll()?;
            self.budget.room_for(self.board()?.size.cells() / 8 * regions)?;
        }
        Ok(match (op, operands) {
            (Op::Region, [shapes]) => Value::region(self.region(shapes)?),
            (Op::Extent(axis), [Value::Grid(grid)]) => Int(grid.size.axes()[axis]),
            (Op::CellsOf, [Value::Grid(grid)]) => self.on_board(Arc::new(Region::full(grid.size)))?,
            (Op::Class, [Value::Grid(grid), Value::List(symbols)]) => {
                self.on_board(grid.cells_where(|value| symbols.contains(value)))?
            }
            (Op::Exits, [Value::Grid(grid), Dir(step)]) => {
                match (&grid.exits, Point::ORTHOGONAL.iter().position(|side| side == step)) {
                    (Some(exits), Some(side)) => self.on_board(exits[side].clone())?,
                    _ => {
                        return fault(
                            "`exits` takes a grid that was read `with thin_walls`, and an orthogonal direction",
                        );
                    }
                }
            }
            (Op::Shifted, [area, Dir(step)]) => Value::region(self.board()?.shifted(&*self.region(area)?, *step)),
            (Op::Touching, [area]) => self.on_regions(op, &[area, &Int(1)])?,
            (Op::Touching, [area, Int(least)]) => Value::region(self.touching(&*self.region(area)?, *least)?),
            (Op::Flood, [from, through, steps @ ..]) => {
                Value::region(self.spread(from, through, steps.first(), &mut |_, _| {})?)
            }
            (Op::Distances, [from, through, steps @ ..]) => {
                let size = self.board()?.size;
                self.room_for(size.cells())?;
                let mut distances = vec![-1; size.cells()];
                self.spread(from, through, steps.first(), &mut |at, distance| distances[at] = distance)?;
                Value::Grid(Arc::new(Grid::of_distances(size, distances)))
            }
            (Op::MakeGrid, [Value::List(pairs)]) if pairs.is_empty() => {
                Value::Grid(Arc::new(Grid::blank(self.board()?.size)))
            }
            (Op::MakeGrid, [pairs]) => {
                let mut grid = self.blank_grid()?;
                for (cell, value) in self.pairs(pairs)? {
                    *grid.at_mut(cell_position(&cell, grid.size)?) = value;
                }
                Value::Grid(Arc::new(grid))
            }
            (Op::Pieces, [grid, area]) => {
                self.room_for(self.region(area)?.count())?;
                let mut groups: BTreeMap<Value, Vec<Point>> = BTreeMap::new();
                for cell in self.region(area)?.cells() {
                    groups.entry(self.index(grid, &Cell(cell))?).or_default().push(cell);
                }
                Value::list(
                    groups
                        .into_iter()
                        .filter_map(|(symbol, cells)| Piece::new(symbol.to_string().into(), cells))
                        .map(Value::Piece),
                )
            }
            (Op::Symmetries, [area]) => self.symmetries(&*self.region(area)?)?,
            _ => return self.numeric(op, operands),
        })
    }

    fn blank_grid(&self) -> Evaluated<Grid> {
        let size = self.board()?.size;
        self.room_for(size.cells())?;
        Ok(Grid::new(size, vec![Value::None; size.cells()]))
    }

    fn touching(&self, area: &Region, least: i64) -> Evaluated<Region> {
        let board = self.board()?;
        let steps = board.steps();
        // `having[k]` holds the cells with at least k of the neighbours seen so far.
        let mut having = vec![Region::empty(board.size); least.clamp(0, steps.len() as i64 + 1) as usize + 1];
        having[0] = Region::full(board.size);
        for step in steps {
            let beside = board.shifted(area, step);
            for k in (1..having.len()).rev() {
                for at in 0..beside.words.len() {
                    having[k].words[at] |= having[k - 1].words[at] & beside.words[at];
                }
            }
        }
        Ok(having.swap_remove(having.len() - 1))
    }

    /// Breadth-first flood, which reports each cell's number and distance.
    fn spread(
        &self,
        from: &Value,
        through: &Value,
        steps: Option<&&Value>,
        visit: &mut impl FnMut(usize, i32),
    ) -> Evaluated<Region> {
        let (board, steps, through) = (self.board()?, self.steps(steps)?, self.region(through)?);
        let mut reached = Arc::unwrap_or_clone(self.region(from)?);
        self.room_for(reached.count())?;
        let (size, wraps) = (board.size, board.wraps_at_all());
        let (mut layer, mut last, mut distance) = (Vec::from_iter(reached.cells()), Vec::new(), 0);
        // From a cell that is this far from every edge, each step adds a fixed number to the index.
        let margins = [0, 1, 2].map(|axis| steps.iter().map(|step| step.axes()[axis].abs()).max().unwrap_or(0));
        let insides = [0, 1, 2].map(|axis| (size.axes()[axis] - 2 * margins[axis]).max(0) as u64);
        let strides = Vec::from_iter(steps.iter().map(|&step| (step, size.stride(step.axes()) as usize)));
        let (open, mut visited) = (&through.words[..], 0usize);
        while !layer.is_empty() {
            std::mem::swap(&mut layer, &mut last);
            let mut count = 0;
            for &cell in &last {
                let (from, axes) = (size.stride(cell.axes()) as usize, cell.axes());
                visit(from, distance);
                visited += 1;
                if visited.is_multiple_of(1 << 12) {
                    self.budget.poll()?;
                }
                if layer.len() < count + steps.len() {
                    layer.resize(2 * count + steps.len(), cell);
                }
                // Whether a cell is new cannot be predicted, so there is no branch on that.
                let mut enter = |next: Point, at: usize| {
                    let fresh = open[at / 64] & !reached.words[at / 64] & 1 << (at % 64);
                    reached.words[at / 64] |= fresh;
                    layer[count] = next;
                    count += usize::from(fresh != 0);
                };
                if (0..3).all(|axis| ((axes[axis] - margins[axis]) as u64) < insides[axis]) {
                    strides.iter().for_each(|&(step, stride)| enter(cell + step, from.wrapping_add(stride)));
                } else {
                    let onward = steps.iter().map(|&step| if wraps { board.wrap(cell + step) } else { cell + step });
                    onward.for_each(|next| size.index(next).into_iter().for_each(|at| enter(next, at)));
                }
            }
            layer.truncate(count);
            distance += 1;
        }
        Ok(reached)
    }

    fn symmetries(&self, area: &Region) -> Evaluated {
        let corner = |cells: &mut dyn Iterator<Item = Point>| {
            cells.reduce(|a, b| Point::flat(a.row.min(b.row), a.column.min(b.column)))
        };
        let mut found: Vec<Value> = Vec::new();
        for (flipped, quarters) in (1..8).map(|kind| (kind >= 4, kind % 4)) {
            self.budget.poll()?;
            let turn = |cell: Point| {
                (0..quarters)
                    .fold(Point { column: if flipped { -cell.column } else { cell.column }, ..cell }, |c, _| {
                        c.clockwise()
                    })
            };
            let (Some(old), Some(new)) = (corner(&mut area.cells()), corner(&mut area.cells().map(turn))) else {
                break;
            };
            let image = |cell: Point| turn(cell) + Point { layer: 0, ..old - new };
            if area.cells().all(|cell| area.contains(image(cell))) && area.cells().any(|cell| image(cell) != cell) {
                let pairs = area.cells().map(|cell| Ok(Value::record([Cell(cell), Cell(image(cell))])));
                let pairs = Value::list(self.gathered(area.count(), pairs)?);
                found.extend(Some(self.on_regions(Op::MakeGrid, &[&pairs])?).filter(|map| !found.contains(map)));
            }
        }
        Ok(Value::list(found))
    }
}
