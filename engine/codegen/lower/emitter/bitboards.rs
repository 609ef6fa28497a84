//! Regions as bitboards: they move and spread over the board a word of cells at a time.

use super::Emits;
use super::Emitter;
use crate::codegen::ir::{ANY, Binary, V};
use crate::codegen::lower::Lowered;
use crate::lang::{Board, Point};
use crate::model::domain::bits_for;

impl Emitter<'_> {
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

    pub fn shifted(&mut self, words: &[V], step: Point, board: &Board) -> Vec<V> {
        let parts = shift_parts(board, step);
        (0..words.len()).map(|at| self.shifted_word(words, at, &parts)).collect()
    }

    pub fn touching(&mut self, words: &[V], least: usize, board: &Board) -> Vec<V> {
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

    pub fn is_occupied(&mut self, words: &[V]) -> V {
        let all = self.ir.joined(Binary::Or, words, V::ZERO);
        self.ir.ne(all, 0)
    }

    /// Runs `round` on some bitboards until the first stops growing. It is given the number of the round, from 1.
    fn until_fixed(&mut self, boards: &[Vec<V>], round: impl Fn(&mut Self, &mut [Vec<V>], V)) -> Lowered<Vec<Vec<V>>> {
        let words = boards[0].len().max(1);
        let split = |carried: &[V]| carried[2..].chunks(words).map(<[V]>::to_vec).collect::<Vec<_>>();
        let counters = [(V::ONE, (0, 1)), (V::ONE, (1, 1 << 32))];
        let initial: Vec<_> = counters.into_iter().chain(boards.iter().flatten().map(|&word| (word, ANY))).collect();
        let last = self.repeat(&initial, |this, carried| {
            let (grew, number, mut boards) = (carried[0], carried[1], split(carried));
            this.while_true(grew)?;
            round(this, &mut boards, number);
            let gained: Vec<V> =
                boards[0].iter().zip(&carried[2..]).map(|(&now, &before)| this.ir.xor(now, before)).collect();
            Ok([vec![this.is_occupied(&gained), this.ir.add(number, 1)], boards.concat()].concat())
        })?;
        Ok(split(&last))
    }

    /// The cells that `entered` reaches by any number of steps within one word. A step moves a cell's number by `by`,
    /// and `open` holds the cells that it may land on.
    fn occluded_fill(&mut self, mut entered: V, mut open: V, by: i64) -> V {
        if by == 1 {
            // Adding a cell to the run of open cells that it lies in carries to the run's end, and clears what it crosses.
            let first = self.ir.and(entered, open);
            let carried = self.ir.add(open, first);
            let crossed = self.ir.without(open, carried);
            return self.ir.or(entered, crossed);
        }
        // Kogge-Stone: the reach doubles, while `open` keeps the cells that have so many open cells behind them.
        let shift = if by < 0 { Binary::Shr } else { Binary::Shl };
        for reach in (0..5).map(|power| by.abs() << power).filter(|reach| (1..32).contains(reach)) {
            let further = self.ir.apply(shift, entered, reach);
            let crossed = self.ir.and(further, open);
            let behind = self.ir.apply(shift, open, reach);
            entered = self.ir.or(entered, crossed);
            open = self.ir.and(open, behind);
        }
        entered
    }

    /// Only the end matters, so a round goes as far as it cheaply can: each word feeds the next in the step's direction.
    pub fn flood(&mut self, seed: Vec<V>, through: &[V], steps: &[Point], board: &Board) -> Lowered<Vec<V>> {
        let round = |this: &mut Self, boards: &mut [Vec<V>], _| {
            let (words, count) = (&mut boards[0], through.len());
            for parts in steps.iter().map(|&step| shift_parts(board, step)) {
                let Some((by, landing)) = parts.first() else { continue };
                for at in (0..count).map(|rank| if *by < 0 { count - 1 - rank } else { rank }) {
                    let moved = this.shifted_word(words, at, &parts);
                    let entered = this.ir.and(moved, through[at]);
                    let open = this.ir.and(through[at], landing[at] as i64);
                    let filled = this.occluded_fill(entered, open, *by);
                    words[at] = this.ir.or(words[at], filled);
                }
            }
        };
        Ok(self.until_fixed(&[seed], round)?.swap_remove(0))
    }

    /// The cells that are reached, and then for each bit of a distance the cells where it is set.
    pub fn distances(&mut self, seed: Vec<V>, through: &[V], steps: &[Point], board: &Board) -> Lowered<Vec<Vec<V>>> {
        let round = |this: &mut Self, boards: &mut [Vec<V>], distance: V| {
            let beside: Vec<Vec<V>> = steps.iter().map(|&step| this.shifted(&boards[0], step, board)).collect();
            for (at, &through) in through.iter().enumerate() {
                let near =
                    this.ir.joined(Binary::Or, &beside.iter().map(|words| words[at]).collect::<Vec<V>>(), V::ZERO);
                let entered = this.ir.and(near, through);
                let gained = this.ir.without(entered, boards[0][at]);
                boards[0][at] = this.ir.or(boards[0][at], gained);
                for (bit, plane) in (0..).zip(&mut boards[1..]) {
                    let is_set = this.ir.extract(distance, bit, 1);
                    let marked = this.ir.select(is_set, gained, 0);
                    plane[at] = this.ir.or(plane[at], marked);
                }
            }
        };
        let planes = vec![vec![V::ZERO; seed.len()]; bits_for(board.size.cells() as u64) as usize];
        self.until_fixed(&[vec![seed], planes].concat(), round)
    }
}

/// For each distance by which a step moves cells' numbers, the cells that land so.
fn shift_parts(board: &Board, step: Point) -> Vec<(i64, Vec<u64>)> {
    board.shift_parts(step).into_iter().map(|(by, landing)| (by, landing.words)).collect()
}
