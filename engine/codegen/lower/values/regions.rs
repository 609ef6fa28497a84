//! Operations on regions that depend on the state.

use super::columns::Column;
use super::symbolic::{Frame, Slice, Sym};
use super::{Emits, Lowered, Values, unsupported};
use crate::codegen::ir::{Binary, Part, V};
use crate::lang::{Board, Op, Point, Value};
use crate::model::domain::Form;
use std::rc::Rc;

/// The longest ray that is unrolled.
const MAX_RAY: i64 = 64;

fn region(words: Vec<V>) -> Sym {
    Sym::Bits(Frame::Board, words.into())
}

impl Values<'_> {
    pub fn distance_at(&mut self, planes: &[Sym], cell: &Sym) -> Lowered {
        let Some(board) = self.board else { return unsupported("there is no board") };
        let cell = self.present(cell)?;
        self.cell_number(&cell, board.size).and_then(|(inside, _)| self.code.ensure(inside))?;
        let bits = planes.iter().map(|plane| self.contains(plane, &cell)).collect::<Lowered<Vec<V>>>()?;
        let parts: Vec<Part> = (0..).zip(&bits[1..]).map(|(shift, &value)| Part { value, shift, bits: 1 }).collect();
        let distance = self.code.assemble(&parts);
        self.maybe(bits[0], self.int_sym(distance))
    }

    pub fn ray(&mut self, from: &Sym, step: &Sym, through: &Sym) -> Lowered {
        let longest =
            self.board.filter(|board| !board.wraps_at_all()).and_then(|board| board.size.axes().into_iter().max());
        let Some(longest @ ..=MAX_RAY) = longest else { return self.long_ray(from, step, through) };
        let stays = self.equal(step, &Sym::Known(Value::Dir(Point::default())))?;
        let (mut goes_on, mut cell, mut cells, mut tests) =
            (self.code.not(stays), from.clone(), Vec::new(), Vec::new());
        while goes_on != V::ZERO && (cells.len() as i64) < longest {
            cell = self.apply(Op::Add, &[cell, step.clone()])?;
            goes_on = self.contains(through, &cell).map(|inside| self.code.and(goes_on, inside))?;
            cells.push(cell.clone());
            tests.push(goes_on);
        }
        let length = self.code.joined(Binary::Add, &tests, V::ZERO);
        Ok(self.sequence(Form::List, length, cells))
    }

    /// Its length comes from a loop, and each of its cells from that cell's number.
    fn long_ray(&mut self, from: &Sym, step: &Sym, through: &Sym) -> Lowered {
        let Some(board) = self.board else { return unsupported("there is no board") };
        let longest = if board.wraps_at_all() {
            board.size.cells() as i64
        } else {
            board.size.axes().into_iter().max().unwrap_or(0)
        };
        let column = Rc::new(Column::Ray { from: Sym::Cell(self.axes(from)?), step: Sym::Dir(self.axes(step)?) });
        let first = self.fetched(&column, V::ZERO)?;
        let length = self.repeat(&[(V::ZERO, (0, longest))], |this, count| {
            // On a board that wraps, a ray ends before it meets itself.
            let (next, is_later) = (this.fetched(&column, count[0])?, this.code.lt(0, count[0]));
            let (is_home, is_first) = (this.equal(&next, from)?, this.equal(&next, &first)?);
            let is_again = this.code.and(is_later, is_first);
            let ends = this.code.or(is_home, is_again);
            let goes_on = this.code.not(ends);
            this.code.while_true(goes_on)?;
            this.contains(through, &next).and_then(|inside| this.code.while_true(inside))?;
            let longer = this.code.add(count[0], 1);
            this.code.ensure_between(longer, 0, longest).map(|()| vec![longer])
        })?;
        Ok(Sym::Slice(Slice { form: Form::List, column, first: V::ZERO, length: length[0] }))
    }

    /// `None` if there is no rule for this operation on a region.
    pub fn on_regions(&mut self, op: Op, operands: &[Sym], board: &Board) -> Lowered<Option<Sym>> {
        Ok(Some(match (op, operands) {
            (Op::Shifted, [area, Sym::Known(Value::Dir(step))]) => {
                self.bits(area, &Frame::Board).map(|words| region(self.code.shifted(&words, *step, board)))?
            }
            (Op::Shifted, [area, step @ Sym::Pick(..)]) if step.candidates().count() <= 8 => {
                let mut result = area.clone();
                for each in step.candidates().cloned().map(Sym::Known) {
                    let (is_it, moved) = (self.equal(step, &each)?, self.apply(op, &[area.clone(), each])?);
                    result = self.merge(is_it, &moved, &result)?;
                }
                result
            }
            (Op::Touching, [area]) => return self.on_regions(op, &[area.clone(), Sym::Known(Value::Int(1))], board),
            (Op::Touching, [area, Sym::Known(Value::Int(least @ 1..=6))]) => self
                .bits(area, &Frame::Board)
                .map(|words| region(self.code.touching(&words, *least as usize, board)))?,
            (Op::Flood | Op::Distances, [from, through, given @ ..]) => {
                let direction = |step: &Value| if let Value::Dir(step) = step { Some(*step) } else { None };
                let steps = match given {
                    [] => Some(board.steps()),
                    [Sym::Known(steps)] => steps.as_slice().and_then(|steps| steps.iter().map(direction).collect()),
                    _ => None,
                };
                let Some(steps) = steps else { return Ok(None) };
                let (seed, through) = (self.bits(from, &Frame::Board)?, self.bits(through, &Frame::Board)?);
                match op {
                    _ if seed.is_empty() => return Ok(None),
                    Op::Flood => region(self.code.flood(seed, &through, &steps, board)?),
                    _ => Sym::Distances(
                        self.code.distances(seed, &through, &steps, board)?.into_iter().map(region).collect(),
                    ),
                }
            }
            _ => return Ok(None),
        }))
    }
}
