//! Cells, directions and pieces.

use super::{Lowerer, Val};
use crate::codegen::middle::heap::LENGTH;
use crate::codegen::middle::{Binary, Int};
use crate::lang::{Op, Point, Type, Value};

impl<'b> Lowerer<'b> {
    pub fn by_axis(&self, point: &Val<'b>, map: impl Fn(usize, Int<'b>) -> Int<'b>) -> Val<'b> {
        Val::new(point.ty.clone(), point.words.iter().enumerate().map(|(at, &axis)| map(at, axis)).collect())
    }

    /// It has the type of the first.
    pub fn sum(&self, point: &Val<'b>, step: &Val<'b>) -> Val<'b> {
        self.by_axis(point, |at, axis| axis + step.words[at])
    }

    pub fn wrapped(&self, cell: &Val<'b>) -> Val<'b> {
        let wraps = |at: usize| {
            let axis = at + 3 - self.shapes.axes;
            self.shapes.has_board && axis > 0 && self.spec.wraps[axis]
        };
        self.by_axis(cell, |at, axis| if wraps(at) { axis.modulo(self.extents()[at]) } else { axis })
    }

    fn within_reach(&self, point: Val<'b>) -> Val<'b> {
        for &axis in &point.words {
            self.inlined("check reach", [axis], |[axis]| {
                self.code.ensure(axis.wrapping_sub(-Point::REACH).below(2 * Point::REACH + 1));
                []
            });
        }
        point
    }

    pub fn stepped(&self, cell: &Val<'b>, step: &Val<'b>) -> Val<'b> {
        self.within_reach(self.wrapped(&self.sum(cell, step)))
    }

    /// The given directions, or those to a cell's neighbours.
    pub fn steps(&self, given: Option<&Val<'b>>) -> Val<'b> {
        let listed = |more: &[Point]| {
            let steps = Value::list(Point::ORTHOGONAL.iter().chain(more).copied().map(Value::Dir));
            self.literal(&steps, &Type::list(Type::Dir))
        };
        match given {
            Some(given) => self.mapped(given, &Type::Dir, |step| self.present(&step)),
            None if self.shapes.axes == 2 => listed(&[]),
            None => self.selected(self.extents()[0].gt(1), &listed(&[Point::ABOVE, Point::BELOW]), &listed(&[])),
        }
    }

    pub fn each_of_piece(&self, piece: &Val<'b>, body: impl FnOnce(Val<'b>)) {
        let parts = self.parts(piece);
        self.each_in_list(parts[1].word(), &Type::Dir, |offset| body(self.wrapped(&self.sum(&parts[2], &offset))));
    }

    pub fn clockwise(&self, step: &Val<'b>) -> Val<'b> {
        let row = self.shapes.axes - 2;
        Val::new(Type::Dir, [&step.words[..row], &[step.words[row + 1], -step.words[row]]].concat())
    }

    /// The operands are not `none`.
    pub fn geometry(&self, op: Op, operands: &[Val<'b>]) -> Option<Val<'b>> {
        use Type::{Cell, Dir, Int, Piece};
        let (first, types) = (operands.first()?, Vec::from_iter(operands.iter().map(|operand| &operand.ty)));
        let signed = || self.by_axis(&operands[1], |_, axis| if op == Op::Sub { -axis } else { axis });
        Some(match (op, &types[..]) {
            (Op::Add | Op::Sub, [Cell, Dir]) => self.stepped(first, &signed()),
            (Op::Add | Op::Sub, [Piece, Dir]) => {
                let mut parts = self.parts(first);
                parts[2] = self.stepped(&parts[2], &signed());
                self.joined(&Piece, &parts)
            }
            (Op::Add | Op::Sub, [Dir, Dir]) | (Op::Sub, [Cell, Cell]) => {
                self.within_reach(Val { ty: Dir, ..self.sum(first, &signed()) })
            }
            (Op::Mul, [Dir, Int]) => {
                self.within_reach(self.by_axis(first, |_, axis| axis.checked(Binary::Mul, operands[1].word())))
            }
            (Op::Neg, [Dir]) => self.by_axis(first, |_, axis| -axis),
            (Op::Clockwise, [Dir]) => self.clockwise(first),
            (Op::Anticlockwise, [Dir]) => self.clockwise(&self.clockwise(&self.clockwise(first))),
            (Op::Axis(axis), [Cell | Dir]) => {
                Val::int((axis + self.shapes.axes).checked_sub(3).map_or(self.int(0), |at| first.words[at]))
            }
            (Op::Extent(axis), [Type::Grid(..)]) => {
                Val::int((axis + self.shapes.axes).checked_sub(3).map_or(self.int(1), |at| first.words[at]))
            }
            (Op::Cell | Op::Dir, [Int, ..]) => {
                let layer = vec![self.int(0); self.shapes.axes - operands.len()];
                let point =
                    self.within_reach(Val::new(Dir, [layer, operands.iter().map(Val::word).collect()].concat()));
                if op == Op::Cell { self.wrapped(&Val { ty: Cell, ..point }) } else { point }
            }
            (Op::Manhattan, [Cell, Cell]) => {
                let distances = first.words.iter().zip(&operands[1].words).map(|(&a, &b)| (a - b).abs());
                Val::int(distances.reduce(|sum, distance| sum + distance)?)
            }
            (Op::Neighbors, [Cell, ..]) => self.neighbors(first, &self.steps(operands.get(1))),
            (Op::Ray, [Cell, Dir, _]) => self.ray(first, &operands[1], &operands[2]),
            (Op::Square, [Cell, Int]) => self.square(first, operands[1].word()),
            (Op::Lines, [Dir]) => self.lines(first),
            (_, [Piece, ..]) => self.on_piece(op, operands)?,
            _ => return None,
        })
    }

    fn neighbors(&self, cell: &Val<'b>, steps: &Val<'b>) -> Val<'b> {
        let (extents, found) = (self.extents(), self.empty_list(&Type::Cell));
        self.each(steps, |step| {
            let next = self.wrapped(&self.sum(cell, &step));
            self.code.when(self.is_inside(&next, &extents), || self.push(&found, next.clone()));
        });
        found
    }

    fn square(&self, middle: &Val<'b>, reach: Int<'b>) -> Val<'b> {
        let side = reach.checked(Binary::Mul, 2).checked(Binary::Add, 1).max(0);
        self.filled(&Type::Cell, side.checked(Binary::Mul, side), |at| {
            self.stepped(middle, &self.flat(Type::Dir, at / side - reach, at % side - reach))
        })
    }

    pub fn flat(&self, ty: Type, row: Int<'b>, column: Int<'b>) -> Val<'b> {
        Val::new(ty, [vec![self.int(0); self.shapes.axes - 2], vec![row, column]].concat())
    }

    fn lines(&self, step: &Val<'b>) -> Val<'b> {
        let (code, extents, lines) = (self.code, &self.extents(), self.empty_list(&Type::list(Type::Cell)));
        code.ensure(!self.equal(step, &self.point(Point::default(), &Type::Dir)));
        code.count(0, self.volume(extents), |number| {
            let next = self.variables(&self.numbered_cell(number, extents));
            let before = self.sum(&next, &self.by_axis(step, |_, axis| -axis));
            code.when(!self.is_inside(&before, extents), || {
                let line = self.empty_list(&Type::Cell);
                let advance = || {
                    self.push(&line, next.clone());
                    self.point_at(&next, &self.sum(&next, step));
                };
                code.as_long_as(|| self.is_inside(&next, extents), advance);
                self.push(&lines, line);
            });
        });
        lines
    }

    /// On a board that wraps, it ends before it meets itself.
    fn ray(&self, from: &Val<'b>, step: &Val<'b>, through: &Val<'b>) -> Val<'b> {
        let (cells, first) = (self.empty_list(&Type::Cell), self.stepped(from, step));
        let next = self.variables(&first);
        self.code.repeat(|end| {
            let has_come_round =
                self.equal(&next, from) | (cells.word().load(LENGTH).gt(0) & self.equal(&next, &first));
            self.code.leave_if(has_come_round, end);
            self.code.leave_unless(self.contains(through, &next), end);
            self.push(&cells, next.clone());
            self.point_at(&next, &self.stepped(&next, step));
        });
        cells
    }
}
