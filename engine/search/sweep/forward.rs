//! A sweep from the starts, which passes each state's cell on to its successors, a run of keys at a time.

use super::batch::Batch;
use super::cell::{Carried, Cell, Format};
use super::fused::{Call, Fused, Pass, mark};
use super::ring::Ring;
use super::{Failure, Order};
use crate::search::nodes::Stop;
use crate::search::{Aim, Measure, Query, Solution};
use std::ops::Range;

/// A space is too sparse to sweep once so many keys have been passed, and so many more for each state.
const FREE_KEYS: u64 = 1 << 27;
const KEYS_A_STATE: u64 = 1 << 10;
/// In states and moves.
const WORK_BETWEEN_REPORTS: u64 = 1 << 14;

#[derive(Default)]
pub struct Swept {
    /// With no states.
    pub solution: Option<Solution>,
    pub ways: u64,
}

struct Sweep<'s> {
    query: &'s Query<'s>,
    pass: Pass<'s>,
    ring: Ring,
    /// The score and the cell of the best ending so far.
    best: Option<(i64, Cell)>,
    /// Of the run at hand: the keys at which a path may end, and its states and moves.
    endings: Vec<u64>,
    tallies: [u64; 2],
    batch: Batch,
    words: Vec<u64>,
    marks: Vec<i64>,
}

pub async fn forward(query: &Query<'_>, order: Order, carried: Carried) -> Result<Swept, Failure> {
    if query.starts.is_empty() {
        return Ok(Swept::default());
    }
    let sweep = async |format| Sweep::begun(query, Pass { order: &order, format, aim: query.aim })?.run().await;
    let format = Format::narrowest(carried, query.starts);
    match sweep(format).await {
        Err(Failure::Overflow) if format.words() == 1 => sweep(Format { low_bits: None, ..format }).await,
        ended => ended,
    }
}

impl<'s> Sweep<'s> {
    fn begun(query: &'s Query<'s>, pass: Pass<'s>) -> Result<Self, Failure> {
        let (Pass { order, format, .. }, mut keys) = (pass, Vec::new());
        query.budget.recount();
        order.keys(query.starts, query.space.words(), &mut keys)?;
        let first = keys.iter().copied().min().unwrap_or(0);
        let mut ring = Ring::new(format, first..first + order.longest_step + 1, query.budget)?;
        for (&key, start) in keys.iter().zip(query.starts.chunks(query.space.words())) {
            ring.offer(key, format.of_start(start), query.budget)?;
        }
        let (endings, tallies, batch, words, marks) = Default::default();
        Ok(Sweep { query, pass, ring, best: None, endings, tallies, batch, words, marks })
    }

    async fn run(mut self) -> Result<Swept, Failure> {
        let (query, began, mut fused) = (self.query, self.ring.first, None::<Box<dyn Fused>>);
        let (mut work, mut next_report, mut next_request) = (0, 0, 0);
        while let Some(run) = self.ring.next_run() {
            if fused.is_none() && work >= next_request {
                (fused, next_request) = (query.space.fused(self.pass, work), 2 * work);
            }
            match &mut fused {
                Some(fused) => self.pass_fused(run.clone(), &mut **fused)?,
                None => self.pass_in_batches(run.clone(), 0)?,
            }
            self.note_endings()?;
            self.ring.release(run);
            let [states, moves] = std::mem::take(&mut self.tallies);
            query.budget.tally(states, moves);
            query.budget.count(states)?;
            work += states + moves + 1;
            if work >= next_report {
                let is_dense = self.ring.first - began <= FREE_KEYS + KEYS_A_STATE * query.budget.states();
                is_dense.then_some(()).ok_or(Stop::Outgrown)?;
                next_report = work + WORK_BETWEEN_REPORTS;
                query.budget.poll()?;
                query.report(0, 0).await;
            }
        }
        self.result()
    }

    /// A state that costs more than a goal leads to no better one.
    fn floor(&self) -> i64 {
        self.best.filter(|_| self.query.aim == Aim::Goal).map_or(1, |(_, cell)| cell[0])
    }

    fn pass_fused(&mut self, run: Range<u64>, fused: &mut dyn Fused) -> Result<(), Failure> {
        let (length, mut next) = ((run.end - run.start) as usize, 0);
        self.words.clear();
        self.words.extend((0..length).map(|at| (run.start + at as u64) ^ self.pass.order.inverted));
        self.marks.clear();
        self.marks.resize(length, 0);
        while next < length {
            let (end, floor) = (self.ring.end(), self.floor());
            let call = Call { words: &self.words, marks: &mut self.marks, arrays: self.ring.arrays(), end, floor };
            let stopped = fused.run(call, next);
            (self.tallies[1], next) = (self.tallies[1] + stopped.moves as u64, stopped.at + 1);
            if stopped.at < length {
                self.marks[stopped.at] = 0;
                self.query.budget.poll()?;
                self.pass_in_batches(run.start + stopped.at as u64..run.start + next as u64, stopped.begun)?;
            }
        }
        let (states, all) =
            self.marks.iter().fold((0, 0), |(count, all), own| (count + (own + 1) as u64 / 2, all | own));
        self.tallies[0] += states;
        if all & mark::ENDING != 0 {
            self.endings.extend(run.zip(&self.marks).filter(|(_, own)| **own == mark::ENDING).map(|(key, _)| key));
        }
        Ok(())
    }

    /// The first `begun` moves have been made already.
    fn pass_in_batches(&mut self, keys: Range<u64>, mut begun: usize) -> Result<(), Failure> {
        let (floor, query, format) = (self.floor(), self.query, self.pass.format);
        self.batch.forget();
        for key in keys.clone() {
            let cell = self.ring.get(key);
            if cell[0] < floor {
                continue;
            } else if !self.batch.is_next(key) {
                let live = (key..keys.end).map(|key| (key, self.ring.get(key))).filter(|(_, cell)| cell[0] >= floor);
                self.batch.expand(query, self.pass, live)?;
            }
            let (from, is_ending, moves) = self.batch.take();
            self.endings.extend(is_ending.then_some(key));
            self.tallies[0] += 1;
            for (next, to, cost) in moves {
                match next.cmp(&key) {
                    std::cmp::Ordering::Less => return Err(Failure::Backwards([from.to_vec(), to.to_vec()])),
                    std::cmp::Ordering::Equal => (from == to).then_some(()).ok_or(Stop::Outgrown)?,
                    _ if begun > 0 => begun -= 1,
                    _ => {
                        self.ring.offer(next, format.after(cell, [from, to], cost), query.budget)?;
                        self.tallies[1] += 1;
                    }
                }
            }
        }
        Ok(())
    }

    /// A sum is its own score, and stands in the cell.
    fn note_endings(&mut self) -> Result<(), Failure> {
        let (Pass { order, format, aim }, mut objectives) = (self.pass, Vec::new());
        if !self.endings.is_empty() && aim != Aim::Goal && !matches!(format.carried, Carried::Sum(_)) {
            order.states(&self.endings, self.query.space.words(), &mut self.words);
            self.query.space.measure(Measure::Objective, &self.words, &mut objectives)?;
        }
        for (at, key) in self.endings.drain(..).enumerate() {
            let (score, cell) = (objectives.get(at).map_or(0, |&own| aim.score(own)), self.ring.get(key));
            self.best = Some(match self.best {
                Some((known, own)) if known == score => (score, format.merged(own, cell).ok_or(Failure::Overflow)?),
                Some(best @ (known, _)) if known > score => best,
                _ => (score, cell),
            });
        }
        Ok(())
    }

    fn result(&self) -> Result<Swept, Failure> {
        let (Some((score, cell)), Pass { format, aim, .. }) = (self.best, self.pass) else {
            return Ok(Swept::default());
        };
        let best = match format.carried {
            _ if aim == Aim::Goal => None,
            Carried::Sum(sum) if sum.greatest.is_none() => Some(format.added(sum, cell)),
            Carried::Sum(_) => {
                let (mut state, mut objective) = (self.query.starts[..self.query.space.words()].to_vec(), Vec::new());
                format.complete(cell, &mut state);
                self.query.space.measure(Measure::Objective, &state, &mut objective)?;
                Some(objective[0])
            }
            _ => Some(aim.score(score)),
        };
        Ok(Swept {
            solution: Some(Solution { cost: format.cost(cell), states: Vec::new(), best }),
            ways: cell[1] as u64,
        })
    }
}
