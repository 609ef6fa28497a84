//! Operations on cells, directions and pieces.

use super::{Context, Evaluated, cells_of, fault, unfit};
use crate::lang::value::Value::{self, Bool, Cell, Dir, Int};
use crate::lang::{Op, Piece, Point, Region};

fn within_reach(point: Option<Point>) -> Evaluated<Point> {
    point.map_or_else(|| fault(format!("a coordinate here is beyond {}", Point::REACH)), Ok)
}

impl Context<'_> {
    fn stepped(&self, cell: Point, step: Point) -> Evaluated<Point> {
        within_reach(self.board.map_or(cell + step, |board| board.wrap(cell + step)).checked())
    }

    /// The given directions, or those to a cell's neighbours.
    pub(super) fn steps(&self, given: Option<&&Value>) -> Evaluated<Vec<Point>> {
        let Some(given) = given else { return Ok(self.board()?.steps()) };
        self.items(given)?.map(|step| if let Dir(step) = step { Ok(step) } else { unfit(&[&step]) }).collect()
    }

    pub(super) fn geometry(&self, op: Op, operands: &[&Value]) -> Evaluated {
        let signed = |step: &Point| if op == Op::Sub { -*step } else { *step };
        let wrapped = |cell: Point| self.stepped(cell, Point::default());
        let placed = |piece: Piece| Evaluated::Ok(Value::Piece(piece.moved_to(wrapped(piece.at)?)));
        Ok(match (op, operands) {
            (Op::Add | Op::Sub, [Cell(cell), Dir(step)]) => Cell(self.stepped(*cell, signed(step))?),
            (Op::Add | Op::Sub, [Value::Piece(piece), Dir(step)]) => {
                Value::Piece(piece.moved_to(self.stepped(piece.at, signed(step))?))
            }
            (Op::Add | Op::Sub, [Dir(a), Dir(b)]) | (Op::Sub, [Cell(a), Cell(b)]) => {
                Dir(within_reach((*a + signed(b)).checked())?)
            }
            (Op::Mul, [Dir(step), Int(times)]) => {
                Dir(within_reach(Point::from_axes(step.axes().map(|axis| axis.saturating_mul(*times))))?)
            }
            (Op::Neg, [Dir(step)]) => Dir(-*step),
            (Op::Clockwise, [Dir(step)]) => Dir(step.clockwise()),
            (Op::Anticlockwise, [Dir(step)]) => Dir(step.clockwise().clockwise().clockwise()),
            (Op::Axis(axis), [Cell(point) | Dir(point)]) => Int(point.axes()[axis]),
            (Op::Cell | Op::Dir, [row, column]) => return self.geometry(op, &[&Int(0), row, column]),
            (Op::Cell, [Int(layer), Int(row), Int(column)]) => {
                Cell(wrapped(within_reach(Point::from_axes([*layer, *row, *column]))?)?)
            }
            (Op::Dir, [Int(layer), Int(row), Int(column)]) => {
                Dir(within_reach(Point::from_axes([*layer, *row, *column]))?)
            }
            (Op::Manhattan, [Cell(a), Cell(b)]) => Int((*a - *b).axes().into_iter().map(i64::abs).sum()),
            (Op::Neighbors, [Cell(cell), given @ ..]) => {
                let board = self.board()?;
                let next = self.steps(given.first())?.into_iter().map(|step| board.wrap(*cell + step));
                Value::list(next.filter(|&next| board.size.index(next).is_some()).map(Cell))
            }
            (Op::Square, [Cell(middle), Int(reach)]) => {
                let side = reach.saturating_mul(2).saturating_add(1).max(0);
                let area = side.saturating_mul(side);
                let offsets = (0..area).map(|at| Point::flat((at / side - reach) as i32, (at % side - reach) as i32));
                Value::list(
                    self.gathered(area as usize, offsets.map(|offset| self.stepped(*middle, offset).map(Cell)))?,
                )
            }
            (Op::Ray, [Cell(from), Dir(step), through]) => {
                let (mut cells, mut next) = (Vec::new(), self.stepped(*from, *step)?);
                // On a board that wraps, a ray ends before it meets itself.
                while next != *from && cells.first() != Some(&Cell(next)) && self.contains(through, &Cell(next))? {
                    self.room_to_grow(cells.len(), 1)?;
                    cells.push(Cell(next));
                    next = self.stepped(next, *step)?;
                }
                Value::list(cells)
            }
            (Op::Lines, [Dir(step)]) if *step == Point::default() => return fault("a line needs a direction"),
            (Op::Lines, [Dir(step)]) => {
                let size = self.board()?.size;
                self.room_for(size.cells())?;
                let on_board = |cell: &Point| size.index(*cell).is_some();
                let line = |first| {
                    std::iter::successors(Some(first), |&cell| Some(cell + *step)).take_while(on_board).map(Cell)
                };
                let (all, mut lines, mut cells) = (Region::full(size), Vec::new(), 0);
                for first in all.cells().filter(|&cell| !on_board(&(cell - *step))) {
                    let line: Vec<Value> = line(first).collect();
                    self.room_to_grow(cells, line.len())?;
                    cells += line.len();
                    lines.push(Value::list(line));
                }
                Value::list(lines)
            }
            (Op::Center, [Value::Piece(piece)]) => Cell(wrapped(piece.center())?),
            (Op::Name, [Value::Piece(piece)]) => Value::Text(piece.shape.name.clone()),
            (Op::Offsets, [Value::Piece(piece)]) => Value::list(piece.shape.offsets.iter().copied().map(Dir)),
            (Op::Extent(axis), [Value::Piece(piece)]) => {
                let (low, high) = piece.shape.bounds();
                Int((high - low).axes()[axis] + 1)
            }
            (Op::Rotated, [piece @ Value::Piece(_)]) => return self.geometry(op, &[piece, &Int(1)]),
            (Op::Rotated, [Value::Piece(piece), Int(quarters)]) => placed(
                piece.transformed(|offset| (0..quarters.rem_euclid(4)).fold(offset, |turned, _| turned.clockwise())),
            )?,
            (Op::Mirrored, [Value::Piece(piece)]) => placed(piece.mirrored())?,
            (Op::Rigid, [shape]) => match Piece::new("".into(), self.cells(shape)?) {
                Some(piece)
                    if piece
                        .shape
                        .offsets
                        .iter()
                        .all(|offset| offset.axes().iter().all(|axis| axis.abs() < Point::REACH / 4)) =>
                {
                    Value::Piece(piece)
                }
                Some(_) => return fault("the cells of this piece are too far apart"),
                None => return fault("a piece needs at least one cell"),
            },
            (Op::IsLine, [Value::Region(region), Int(length)]) if region.count() as i64 != *length => Bool(false),
            (Op::IsLine, [shape, Int(length)]) => {
                let mut cells = self.cells(shape)?;
                cells.sort_unstable();
                let runs = |step: &Point| cells.windows(2).all(|two| two[0] + *step == two[1]);
                Bool(cells.len() as i64 == *length && [Point::RIGHT, Point::DOWN, Point::ABOVE].iter().any(runs))
            }
            _ => return self.on_collections(op, operands),
        })
    }

    pub(super) fn cells(&self, shape: &Value) -> Evaluated<Vec<Point>> {
        self.room_for(super::items::count(shape).unwrap_or(1))?;
        let mut cells = Vec::new();
        cells_of(shape, self.board, &mut |cell| cells.push(cell));
        Ok(cells)
    }
}
