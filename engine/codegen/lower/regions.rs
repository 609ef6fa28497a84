//! Regions that move and spread over the board, a word of cells at a time.

use super::symbolic::{Frame, Sym};
use super::{Lowered, Lowerer, unsupported};
use crate::codegen::ir::{Binary, Part, V};
use crate::lang::check::code::Op;
use crate::lang::value::{Board, Point, Value};
use crate::model::domain::{Form, bits_for};

/// The longest ray that is compiled.
const MAX_RAY: i64 = 64;

fn region(words: Vec<V>) -> Sym {
    Sym::Bits(Frame::Board, words.into())
}

impl Lowerer<'_> {
    /// One word of the region moved by a step.
    fn shifted_word(&mut self, words: &[V], at: usize, parts: &[(i64, Vec<u64>)]) -> V {
        parts.iter().fold(V::ZERO, |result, (by, landing)| {
            let from = at as i64 * 64 - by;
            let word = |index: i64| words.get(index as usize).copied().unwrap_or(V::ZERO);
            let low = self.ir.shr(word(from >> 6), from & 63);
            let high = if from & 63 == 0 { V::ZERO } else { self.ir.shl(word((from >> 6) + 1), 64 - (from & 63)) };
            let moved = self.ir.or(low, high);
            let landed = self.ir.and(moved, landing[at] as i64);
            self.ir.or(result, landed)
        })
    }

    fn shifted(&mut self, words: &[V], step: Point, board: &Board) -> Vec<V> {
        let parts = shift_parts(board, step);
        (0..words.len()).map(|at| self.shifted_word(words, at, &parts)).collect()
    }

    fn touching(&mut self, words: &[V], least: usize, board: &Board) -> Vec<V> {
        // `having[k]` holds the cells with more than k of the neighbours seen so far.
        let mut having = vec![vec![V::ZERO; words.len()]; least];
        for step in board.steps() {
            for (at, beside) in self.shifted(words, step, board).into_iter().enumerate() {
                for k in (0..least).rev() {
                    let gained = if k == 0 { beside } else { self.ir.and(having[k - 1][at], beside) };
                    having[k][at] = self.ir.or(having[k][at], gained);
                }
            }
        }
        having.pop().unwrap_or_default()
    }

    /// Runs `round` on the cells reached, and on `extra` regions that start empty, until it reaches no more.
    fn spread(&mut self, seed: Vec<V>, extra: usize, round: impl Fn(&mut Self, &mut [Vec<V>], V)) -> Lowered<Vec<Sym>> {
        let (grew, words) = (self.push_slot(Sym::Known(Value::Bool(true))), seed.len());
        self.push_slot(region(seed));
        self.slots.extend(std::iter::repeat_n(region(vec![V::ZERO; words]), extra));
        let changing: Vec<usize> = (grew..self.slots.len()).collect();
        self.looped(&changing, (extra > 0).then_some((V::ONE, (1, 1 << 32))), &mut |this, count| {
            let goes_on = this.scalar(&this.slots[grew].clone())?;
            this.while_true(goes_on)?;
            let each = changing[1..].iter().map(|&slot| this.bits(&this.slots[slot].clone(), &Frame::Board));
            let mut regions = each.collect::<Lowered<Vec<_>>>()?;
            let before = regions[0].clone();
            round(this, &mut regions, count);
            let gained: Vec<V> = regions[0].iter().zip(before).map(|(&now, before)| this.ir.xor(now, before)).collect();
            this.slots[grew] = Sym::Bool(this.is_occupied(&gained));
            changing[1..].iter().zip(regions).for_each(|(&slot, words)| this.slots[slot] = region(words));
            Ok(this.ir.add(count, 1))
        })?;
        Ok(self.slots.split_off(grew).split_off(1))
    }

    /// Only the end matters, so a round goes as far as it cheaply can: each word feeds the next in the step's direction.
    fn flood(&mut self, seed: Vec<V>, through: &[V], steps: &[Point], board: &Board) -> Lowered {
        let round = |this: &mut Self, regions: &mut [Vec<V>], _| {
            let words = &mut regions[0];
            for &step in steps {
                let (parts, count) = (shift_parts(board, step), words.len());
                let by = parts.first().map_or(0, |(by, _)| *by);
                for at in (0..count).map(|rank| if by < 0 { count - 1 - rank } else { rank }) {
                    let moved = this.shifted_word(words, at, &parts);
                    let mut entered = this.ir.and(moved, through[at]);
                    let mut runs = this.ir.and(through[at], parts.first().map_or(0, |(_, landing)| landing[at] as i64));
                    if by == 1 {
                        // Adding a cell to the run that it lies in carries to the run's end.
                        let first = this.ir.and(entered, runs);
                        let carried = this.ir.add(runs, first);
                        let crossed = this.ir.without(runs, carried);
                        entered = this.ir.or(entered, crossed);
                    }
                    // Otherwise the reach within a word doubles, while `runs` keeps the cells with that many behind them.
                    let shift = if by < 0 { Binary::Shr } else { Binary::Shl };
                    for reach in
                        (0..5).map(|power| by.abs() << power).filter(|reach| by != 1 && (1..32).contains(reach))
                    {
                        let further = this.ir.apply(shift, entered, reach);
                        let (crossed, behind) = (this.ir.and(further, runs), this.ir.apply(shift, runs, reach));
                        (entered, runs) = (this.ir.or(entered, crossed), this.ir.and(runs, behind));
                    }
                    words[at] = this.ir.or(words[at], entered);
                }
            }
        };
        Ok(self.spread(seed, 0, round)?.swap_remove(0))
    }

    fn distances(&mut self, seed: Vec<V>, through: &[V], steps: &[Point], board: &Board) -> Lowered {
        let round = |this: &mut Self, regions: &mut [Vec<V>], distance: V| {
            let beside: Vec<Vec<V>> = steps.iter().map(|&step| this.shifted(&regions[0], step, board)).collect();
            for (at, &through) in through.iter().enumerate() {
                let near =
                    this.ir.joined(Binary::Or, &beside.iter().map(|words| words[at]).collect::<Vec<V>>(), V::ZERO);
                let entered = this.ir.and(near, through);
                let gained = this.ir.without(entered, regions[0][at]);
                regions[0][at] = this.ir.or(regions[0][at], gained);
                for (bit, plane) in (0..).zip(&mut regions[1..]) {
                    let is_set = this.ir.extract(distance, bit, 1);
                    let marked = this.ir.select(is_set, gained, 0);
                    plane[at] = this.ir.or(plane[at], marked);
                }
            }
        };
        Ok(Sym::Distances(self.spread(seed, bits_for(board.size.cells() as u64) as usize, round)?.into()))
    }

    pub fn distance_at(&mut self, planes: &[Sym], cell: &Sym) -> Lowered {
        let Some(board) = self.board else { return unsupported("there is no board") };
        let cell = self.present(cell)?;
        self.cell_number(&cell, board.size).and_then(|(inside, _)| self.ensure(inside))?;
        let bits = planes.iter().map(|plane| self.contains(plane, &cell)).collect::<Lowered<Vec<V>>>()?;
        let parts: Vec<Part> = (0..).zip(&bits[1..]).map(|(shift, &value)| Part { value, shift, bits: 1 }).collect();
        let distance = self.ir.assemble(&parts);
        self.maybe(bits[0], self.int_sym(distance))
    }

    pub fn ray(&mut self, from: &Sym, step: &Sym, through: &Sym) -> Lowered {
        let longest =
            self.board.filter(|board| !board.wraps_at_all()).and_then(|board| board.size.axes().into_iter().max());
        let Some(longest @ ..=MAX_RAY) = longest else { return unsupported("a ray on this board cannot be compiled") };
        let stays = self.equal(step, &Sym::Known(Value::Dir(Point::default())))?;
        let (mut goes_on, mut cell, mut cells, mut tests) = (self.ir.not(stays), from.clone(), Vec::new(), Vec::new());
        while goes_on != V::ZERO && (cells.len() as i64) < longest {
            cell = self.apply(Op::Add, &[cell, step.clone()])?;
            goes_on = self.contains(through, &cell).map(|inside| self.ir.and(goes_on, inside))?;
            cells.push(cell.clone());
            tests.push(goes_on);
        }
        let length = self.ir.joined(Binary::Add, &tests, V::ZERO);
        Ok(self.sequence(Form::List, length, cells))
    }

    /// `None` if there is no rule for this operation on a region.
    pub fn on_regions(&mut self, op: Op, operands: &[Sym], board: &Board) -> Lowered<Option<Sym>> {
        Ok(Some(match (op, operands) {
            (Op::Shifted, [area, Sym::Known(Value::Dir(step))]) => {
                self.bits(area, &Frame::Board).map(|words| region(self.shifted(&words, *step, board)))?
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
            (Op::Touching, [area, Sym::Known(Value::Int(least @ 1..=6))]) => {
                self.bits(area, &Frame::Board).map(|words| region(self.touching(&words, *least as usize, board)))?
            }
            (Op::Flood | Op::Distances, [from, through, given @ ..]) => {
                let direction = |step: &Value| if let Value::Dir(step) = step { Some(*step) } else { None };
                let steps = match given {
                    [] => Some(board.steps()),
                    [Sym::Known(steps)] => steps.as_slice().and_then(|steps| steps.iter().map(direction).collect()),
                    _ => None,
                };
                let Some(steps) = steps else { return Ok(None) };
                let (seed, through) = (self.bits(from, &Frame::Board)?, self.bits(through, &Frame::Board)?);
                (if op == Op::Flood { Self::flood } else { Self::distances })(self, seed, &through, &steps, board)?
            }
            _ => return Ok(None),
        }))
    }
}

/// For each distance by which a step moves cells' numbers, the cells that land so.
fn shift_parts(board: &Board, step: Point) -> Vec<(i64, Vec<u64>)> {
    board.shift_parts(step).into_iter().map(|(by, landing)| (by, landing.words)).collect()
}
