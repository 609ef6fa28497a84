//! Cells, directions and pieces by their coordinates, for boards too large for tables.

use super::symbolic::{Kind, Sym};
use super::{Lowered, Values, unsupported};
use crate::codegen::ir::{Binary, V};
use crate::lang::{Op, Piece, Point, Region, Size, Value};
use crate::model::domain::Form;
use std::rc::Rc;
use std::sync::Arc;

/// The most cells that a shape is taken apart into.
const MAX_CELLS: usize = 256;

fn as_piece(value: &Value) -> Option<&Piece> {
    if let Value::Piece(piece) = value { Some(piece) } else { None }
}

impl Values<'_> {
    /// The coordinates of a cell, a direction or a piece's first cell.
    pub fn axes(&mut self, value: &Sym) -> Lowered<[V; 3]> {
        let value = self.present(value)?;
        if let Sym::Cell(axes) | Sym::Dir(axes) | Sym::Piece(_, axes) = value {
            return Ok(axes);
        }
        let mut axis = |axis: usize| {
            self.looked_up(&value, |each| match each {
                Value::Cell(point) | Value::Dir(point) | Value::Piece(Piece { at: point, .. }) => {
                    Some(point.axes()[axis])
                }
                _ => None,
            })
        };
        Ok([axis(0)?, axis(1)?, axis(2)?])
    }

    /// A piece as its shape at zero, and its first cell.
    pub fn placed(&mut self, piece: &Sym) -> Lowered<(Sym, [V; 3])> {
        match self.present(piece)? {
            Sym::Piece(shape, at) => Ok(((*shape).clone(), at)),
            listed => Ok((
                self.mapped(&listed, |each| Some(Value::Piece(as_piece(each)?.moved_to(Point::default()))))?,
                self.axes(&listed)?,
            )),
        }
    }

    /// Whether the cell is within `size`, and its number there.
    pub fn cell_number(&mut self, cell: &Sym, size: Size) -> Lowered<(V, V)> {
        if cell.is_listed() {
            let number = |each: &Value| size.index(each.as_cell()?).map(|at| at as i64);
            return Ok((
                self.looked_up(cell, |each| Some(number(each).is_some().into()))?,
                self.looked_up(cell, number)?,
            ));
        }
        let (mut inside, mut number) = (V::ONE, V::ZERO);
        for (axis, extent) in self.axes(cell)?.into_iter().zip(size.axes()) {
            let (fits, scaled) = (self.code.between(axis, 0, extent - 1), self.code.mul(number, extent));
            (inside, number) = (self.code.and(inside, fits), self.code.add(scaled, axis));
        }
        Ok((inside, number))
    }

    /// The cell of this number.
    pub fn numbered_cell(&mut self, number: V, size: Size) -> Sym {
        let mut rest = self.code.bounded(number, (0, size.cells() as i64 - 1));
        let mut axes = [V::ZERO; 3];
        for (axis, extent) in size.axes().into_iter().enumerate().rev() {
            let above = self.code.apply(Binary::Quotient, rest, extent);
            let whole = self.code.mul(above, extent);
            let remainder = self.code.sub(rest, whole);
            (axes[axis], rest) = (self.code.bounded(remainder, (0, extent - 1)), above);
        }
        Sym::Cell(axes)
    }

    fn summed(&mut self, op: Binary, a: [V; 3], b: [V; 3]) -> [V; 3] {
        [0, 1, 2].map(|axis| self.code.binary(op, a[axis], b[axis]))
    }

    fn in_reach(&mut self, axes: [V; 3]) -> Lowered<[V; 3]> {
        let mut checked = |axis: V| {
            self.code
                .ensure_between(axis, -Point::REACH, Point::REACH)
                .map(|()| self.code.bounded(axis, (-Point::REACH, Point::REACH)))
        };
        Ok([checked(axes[0])?, checked(axes[1])?, checked(axes[2])?])
    }

    fn wrapped(&mut self, axes: [V; 3]) -> Lowered<[V; 3]> {
        self.around_edges(axes).and_then(|axes| self.in_reach(axes))
    }

    fn around_edges(&mut self, mut axes: [V; 3]) -> Lowered<[V; 3]> {
        let (extents, wraps) = self.board.map_or(([0; 3], [false; 3]), |board| (board.size.axes(), board.wraps));
        for (axis, extent) in extents.into_iter().enumerate().filter(|&(axis, extent)| wraps[axis] && extent > 0) {
            let extent = self.code.int(extent);
            axes[axis] = self.code.divided(axes[axis], extent)?.1;
        }
        Ok(axes)
    }

    fn stepped(&mut self, axes: [V; 3], step: Point) -> Lowered {
        let step = step.axes().map(|axis| self.code.int(axis));
        let moved = self.summed(Binary::Add, axes, step);
        self.wrapped(moved).map(Sym::Cell)
    }

    /// `None` if there is no rule for this operation, whose first operand is a cell, a direction or a piece.
    pub fn on_points(&mut self, op: Op, operands: &[Sym]) -> Lowered<Option<Sym>> {
        let sign = if op == Op::Sub { Binary::Sub } else { Binary::Add };
        let kinds: Vec<Kind> = operands.iter().map(Sym::kind).collect();
        // Tables keep a small board's cells as indices, which is cheaper than taking them apart.
        if op != Op::Manhattan
            && operands.iter().all(Sym::is_listed)
            && let Ok(joint) = self.jointly(operands)
        {
            return self.apply_listed(op, &joint).transpose();
        }
        let a = self.axes(&operands[0])?;
        Ok(Some(match (op, &kinds[..], operands) {
            (Op::Add | Op::Sub, [Kind::Cell | Kind::Piece | Kind::Dir, Kind::Dir] | [Kind::Cell, Kind::Cell], _) => {
                let b = self.axes(&operands[1])?;
                let sum = self.summed(sign, a, b);
                match kinds[..] {
                    [Kind::Cell, Kind::Dir] => Sym::Cell(self.wrapped(sum)?),
                    [Kind::Piece, _] => Sym::Piece(Rc::new(self.placed(&operands[0])?.0), self.wrapped(sum)?),
                    _ => Sym::Dir(self.in_reach(sum)?),
                }
            }
            (Op::Mul, [Kind::Dir, Kind::Int], [_, times]) => {
                let times = self.int(times)?;
                self.code.ensure_between(times, -Point::REACH, Point::REACH)?;
                let times = self.code.bounded(times, (-Point::REACH, Point::REACH));
                let product = self.summed(Binary::Mul, a, [times; 3]);
                Sym::Dir(self.in_reach(product)?)
            }
            (Op::Neg, [Kind::Dir], _) => Sym::Dir(self.summed(Binary::Sub, [V::ZERO; 3], a)),
            (Op::Clockwise, ..) => Sym::Dir([a[0], a[2], self.code.sub(0, a[1])]),
            (Op::Anticlockwise, ..) => Sym::Dir([a[0], self.code.sub(0, a[2]), a[1]]),
            (Op::Axis(axis), ..) => self.int_sym(a[axis]),
            (Op::Manhattan, _, [_, other]) => {
                let b = self.axes(other)?;
                let apart = self
                    .summed(Binary::Sub, a, b)
                    .into_iter()
                    .map(|axis| self.code.magnitude(axis))
                    .collect::<Lowered<Vec<_>>>()?;
                let total = self.code.joined(Binary::Add, &apart, V::ZERO);
                self.int_sym(total)
            }
            (Op::Square, _, [_, Sym::Known(Value::Int(reach @ 0..8))]) => {
                let offsets = (-*reach as i32..=*reach as i32)
                    .flat_map(|row| (-*reach as i32..=*reach as i32).map(move |column| Point::flat(row, column)));
                Sym::Items(Form::List, offsets.map(|offset| self.stepped(a, offset)).collect::<Lowered<_>>()?)
            }
            (Op::Neighbors, _, [_, given @ ..]) if let Some(board) = self.board => {
                let steps = match given {
                    [Sym::Known(Value::List(steps))] => steps
                        .iter()
                        .filter_map(|step| if let Value::Dir(step) = step { Some(*step) } else { None })
                        .collect(),
                    [] => board.steps(),
                    _ => return Ok(None),
                };
                let mut neighbor =
                    |step| self.stepped(a, step).and_then(|cell| Ok((self.cell_number(&cell, board.size)?.0, cell)));
                Sym::Sparse(None, steps.into_iter().map(&mut neighbor).collect::<Lowered<_>>()?)
            }
            (
                Op::Center | Op::Rotated | Op::Mirrored | Op::Extent(_) | Op::Name | Op::Offsets | Op::Count,
                [Kind::Piece, ..],
                [piece, rest @ ..],
            ) => {
                let shape = self.placed(piece)?.0;
                let joint = self.jointly(&[&[shape], rest].concat())?;
                let Some(at_zero) = self.apply_listed(op, &joint).transpose()? else { return Ok(None) };
                if !matches!(at_zero.kind(), Kind::Cell | Kind::Piece) {
                    return Ok(Some(at_zero));
                }
                let offset = self.axes(&at_zero)?;
                let moved = self.summed(Binary::Add, a, offset);
                let moved = self.wrapped(moved)?;
                if op == Op::Center { Sym::Cell(moved) } else { Sym::Piece(Rc::new(self.placed(&at_zero)?.0), moved) }
            }
            _ => return Ok(None),
        }))
    }

    /// `cell(...)` and `dir(...)`.
    pub fn point_from(&mut self, op: Op, coordinates: &[Sym]) -> Lowered {
        let mut axes = [V::ZERO; 3];
        for (axis, coordinate) in axes.iter_mut().rev().zip(coordinates.iter().rev()) {
            *axis = self.int(coordinate)?;
        }
        let axes = self.in_reach(axes)?;
        if op == Op::Cell { self.wrapped(axes).map(Sym::Cell) } else { Ok(Sym::Dir(axes)) }
    }

    /// Each cell that a piece may have, with whether it has it.
    pub fn piece_cells(&mut self, shape: &Sym, at: [V; 3]) -> Lowered<Vec<(V, Sym)>> {
        let most = shape.candidates().filter_map(as_piece).map(|piece| piece.shape.offsets.len()).max().unwrap_or(0);
        if most > MAX_CELLS {
            return unsupported("this piece has too many cells");
        }
        let cell = |rank: usize| {
            let offset = |each: &Value| as_piece(each)?.shape.offsets.get(rank).copied();
            let (is_there, step) = (
                self.looked_up(shape, |each| Some(offset(each).is_some().into()))?,
                self.mapped(shape, |each| offset(each).or(Some(Point::default())).map(Value::Dir))?,
            );
            let step = self.axes(&step)?;
            let moved = self.summed(Binary::Add, at, step);
            Ok((is_there, Sym::Cell(self.around_edges(moved)?)))
        };
        (0..most).map(cell).collect()
    }

    /// Whether a piece covers all of some fixed cells. For each shape, only a few places can.
    pub fn covers(&mut self, shape: &Sym, at: [V; 3], cells: &[Point]) -> Lowered<V> {
        let Some(&first) = cells.first() else { return Ok(V::ONE) };
        let mut ways = Vec::new();
        for piece in shape.candidates().filter_map(as_piece) {
            let fits =
                |place: &Point| cells.iter().all(|&cell| piece.shape.offsets.binary_search(&(cell - *place)).is_ok());
            for place in piece.shape.offsets.iter().map(|&offset| first - offset).filter(fits) {
                let mut tests = vec![self.equal(shape, &Sym::Known(Value::Piece(piece.clone())))?];
                tests.extend(at.into_iter().zip(place.axes()).map(|(own, wanted)| self.code.eq(own, wanted)));
                ways.push(self.code.all(&tests));
                self.code.check_size()?;
            }
        }
        Ok(self.code.any(&ways))
    }

    /// Whether a piece, or a list of cells that keep their distances, lies within a fixed region. The region is eroded
    /// by the shape now, so that it takes one bit to tell. `None` if the cells have no such shape.
    pub fn fits_within(&mut self, part: &Sym, region: &Arc<Region>) -> Lowered<Option<V>> {
        let Some(board) = self.board.filter(|board| !board.wraps_at_all()) else { return Ok(None) };
        let (shapes, which, at): (Vec<Vec<Point>>, V, [V; 3]) = match part {
            Sym::Piece(shape, at) => {
                let offsets = |value: Option<&Value>| {
                    value.and_then(as_piece).map_or(Vec::new(), |piece| piece.shape.offsets.clone())
                };
                match &**shape {
                    Sym::Pick(index, choices) => {
                        (choices.values.iter().map(|value| offsets(value.as_ref())).collect(), *index, *at)
                    }
                    known => (vec![offsets(known.candidates().next())], V::ZERO, *at),
                }
            }
            Sym::Items(_, cells) if let Some(Sym::Cell(at)) = cells.get(cells.len() / 2) => {
                let offset = |cell: &Sym| {
                    let Sym::Cell(axes) = cell else { return None };
                    let apart = |axis: usize| {
                        let ((base, own), (other, middle)) = (self.code.offset(axes[axis]), self.code.offset(at[axis]));
                        (base == other).then_some(own - middle)
                    };
                    Point::from_axes([apart(0)?, apart(1)?, apart(2)?])
                };
                let Some(offsets) = cells.iter().map(offset).collect() else { return Ok(None) };
                (vec![offsets], V::ZERO, *at)
            }
            _ => return Ok(None),
        };
        if shapes.len() > 16 || shapes.iter().any(|offsets| offsets.len() > MAX_CELLS) {
            return Ok(None);
        }
        let test = self.fits_at(shapes, which, at, region, board)?;
        self.memo.on_board.push((part.clone(), test));
        Ok(Some(test))
    }

    /// Bails unless every cell of the piece is on the board.
    pub fn ensure_on_board(&mut self, piece: &Sym, size: Size) -> Lowered<()> {
        if self.memo.on_board.iter().any(|(proved, test)| proved == piece && self.code.recent_facts().contains(test)) {
            return Ok(());
        }
        let (shape, at) = self.placed(piece)?;
        let (mut tests, wraps) = (Vec::new(), self.board.map_or([false; 3], |board| board.wraps));
        for (axis, extent) in size.axes().into_iter().enumerate().filter(|&(axis, _)| !wraps[axis]) {
            let corners = |each: &Value| {
                as_piece(each)
                    .map(|piece| piece.shape.bounds())
                    .map(|(low, high)| (low.axes()[axis], high.axes()[axis]))
            };
            let low = self.looked_up(&shape, |each| corners(each).map(|(low, _)| low))?;
            let room =
                self.looked_up(&shape, |each| corners(each).map(|(low, high)| (extent - (high - low)).max(0)))?;
            let edge = self.code.add(at[axis], low);
            tests.push(self.code.below(edge, room));
        }
        let inside = self.code.all(&tests);
        self.code.ensure(inside)
    }
}
