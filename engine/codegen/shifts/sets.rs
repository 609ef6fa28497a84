//! Sets of cells as formulas, and their bits a strip at a time.

use super::bits::{Bits, Run};
use crate::lang::ones;
use crate::search::at_full_speed;
use crate::search::plane::{CellSet, Plane, STRIP_WIDTH};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::rc::Rc;

pub const NONE: CellSet = CellSet(0);
pub const ALL: CellSet = CellSet(1);

#[derive(PartialEq, Eq, Hash)]
enum Formula {
    /// The cells whose row and column each have their bit set.
    Product {
        rows: Rc<[u64]>,
        columns: Rc<[u64]>,
    },
    /// The cells whose bit is set in one of the tables.
    Lookup {
        table: usize,
        runs: [Vec<Run>; 2],
    },
    Not(CellSet),
    And(CellSet, CellSet),
    Or(CellSet, CellSet),
}

#[derive(Clone, Copy)]
enum Strip {
    /// Every row has these bits.
    Even(u64),
    /// Where in the buffer its rows begin.
    Rows(usize),
}

pub struct Sets {
    plane: Plane,
    formulas: IndexSet<Formula, FxBuildHasher>,
    pub tables: Vec<Bits>,
    /// The strip that was asked for last, and what has been worked out in it.
    strip: usize,
    known: FxHashMap<CellSet, Strip>,
    buffer: Vec<u64>,
    pub effort: u64,
}

fn bits(length: usize, holds: impl Fn(usize) -> bool) -> Rc<[u64]> {
    let word =
        |first: usize| (first..length.min(first + 64)).fold(0, |word, at| word | u64::from(holds(at)) << (at % 64));
    (0..length).step_by(64).map(word).collect()
}

impl Sets {
    pub fn new(plane: Plane) -> Sets {
        let mut sets = Sets {
            plane,
            formulas: IndexSet::default(),
            tables: Vec::new(),
            strip: 0,
            known: FxHashMap::default(),
            buffer: Vec::new(),
            effort: 0,
        };
        sets.forget();
        sets
    }

    pub fn forget(&mut self) {
        let uniform = |holds: bool| Formula::Product {
            rows: bits(self.plane.rows, |_| holds),
            columns: bits(self.plane.columns, |_| holds),
        };
        self.formulas = IndexSet::from_iter([uniform(false), uniform(true)]);
        self.strip = usize::MAX;
    }

    fn intern(&mut self, formula: Formula) -> CellSet {
        let is_empty = |bits: &[u64]| bits.iter().all(|&word| word == 0);
        match &formula {
            Formula::Product { rows, columns } if is_empty(rows) || is_empty(columns) => NONE,
            _ => CellSet(self.formulas.insert_full(formula).0 as u32),
        }
    }

    fn sides(&self, set: CellSet) -> Option<[Rc<[u64]>; 2]> {
        let Formula::Product { rows, columns } = &self.formulas[set.0 as usize] else { return None };
        Some([rows.clone(), columns.clone()])
    }

    /// The cells whose row (axis 0) or column (axis 1) passes a test.
    pub fn along(&mut self, axis: usize, holds: impl Fn(usize) -> bool) -> CellSet {
        let (mut sides, length) =
            (self.sides(ALL).expect("the whole plane is a product"), [self.plane.rows, self.plane.columns][axis]);
        sides[axis] = bits(length, holds);
        self.effort += length as u64;
        let [rows, columns] = sides;
        self.intern(Formula::Product { rows, columns })
    }

    pub fn lookup(&mut self, table: usize, runs: [Vec<Run>; 2]) -> CellSet {
        self.intern(Formula::Lookup { table, runs })
    }

    pub fn not(&mut self, set: CellSet) -> CellSet {
        match (set, &self.formulas[set.0 as usize]) {
            (NONE, _) => ALL,
            (ALL, _) => NONE,
            (_, Formula::Not(inner)) => *inner,
            _ => self.intern(Formula::Not(set)),
        }
    }

    fn are_opposite(&self, a: CellSet, b: CellSet) -> bool {
        self.formulas[a.max(b).0 as usize] == Formula::Not(a.min(b))
    }

    pub fn and(&mut self, a: CellSet, b: CellSet) -> CellSet {
        let both = |a: &[u64], b: &[u64]| a.iter().zip(b).map(|(a, b)| a & b).collect();
        match (a.min(b), a.max(b)) {
            (NONE, _) => NONE,
            (ALL, other) => other,
            _ if a == b => a,
            _ if self.are_opposite(a, b) => NONE,
            _ if let (Some(a), Some(b)) = (self.sides(a), self.sides(b)) => {
                self.intern(Formula::Product { rows: both(&a[0], &b[0]), columns: both(&a[1], &b[1]) })
            }
            (a, b) => self.intern(Formula::And(a, b)),
        }
    }

    pub fn or(&mut self, a: CellSet, b: CellSet) -> CellSet {
        match (a.min(b), a.max(b)) {
            (NONE, other) => other,
            _ if a == b => a,
            _ if a == ALL || b == ALL || self.are_opposite(a, b) => ALL,
            (a, b) => self.intern(Formula::Or(a, b)),
        }
    }

    pub fn without(&mut self, a: CellSet, b: CellSet) -> CellSet {
        let others = self.not(b);
        self.and(a, others)
    }

    /// See `Shifts::strip`.
    pub fn rows_of(&mut self, set: CellSet, strip: usize) -> Option<&[u64]> {
        if std::mem::replace(&mut self.strip, strip) != strip {
            self.known.clear();
            self.buffer.clear();
        }
        let first = match self.joined(set, ALL, |own, board| own & board) {
            Strip::Even(0) => return None,
            Strip::Even(word) => self.add_rows(word),
            Strip::Rows(first) => first,
        };
        Some(&self.buffer[first..][..self.plane.rows])
    }

    /// Gives where they begin.
    fn add_rows(&mut self, word: u64) -> usize {
        self.effort += self.plane.rows as u64 / 2;
        self.buffer.resize(self.buffer.len() + self.plane.rows, word);
        self.buffer.len() - self.plane.rows
    }

    /// Its bits past the last column may be anything.
    fn strip_of(&mut self, set: CellSet) -> Strip {
        if let Some(&known) = self.known.get(&set) {
            return known;
        }
        let strip = match self.formulas[set.0 as usize] {
            Formula::Product { ref rows, ref columns } => self.product(rows.clone(), columns[self.strip]),
            Formula::Lookup { table, .. } => {
                let first = self.add_rows(0);
                if let Formula::Lookup { runs, .. } = &self.formulas[set.0 as usize] {
                    self.tables[table].read(runs, self.strip * STRIP_WIDTH, &mut self.buffer[first..]);
                }
                Strip::Rows(first)
            }
            Formula::Not(inner) => self.joined(inner, ALL, |inner, _| !inner),
            Formula::And(a, b) => self.joined(a, b, |a, b| a & b),
            Formula::Or(a, b) => self.joined(a, b, |a, b| a | b),
        };
        self.known.insert(set, strip);
        strip
    }

    fn product(&mut self, rows: Rc<[u64]>, word: u64) -> Strip {
        let (others, count): (Vec<u64>, _) = (rows.iter().map(|rows| !rows).collect(), self.plane.rows);
        let mut absent = ones(&others).take_while(|&row| row < count).peekable();
        if word == 0 || absent.peek().is_none() {
            return Strip::Even(word);
        }
        let first = self.add_rows(word);
        absent.for_each(|row| self.buffer[first + row] = 0);
        Strip::Rows(first)
    }

    fn joined(&mut self, a: CellSet, b: CellSet, merge: impl Fn(u64, u64) -> u64) -> Strip {
        match self.strip_of(a) {
            Strip::Even(a) if merge(a, 0) == merge(a, !0) => Strip::Even(merge(a, 0)),
            a => {
                let b = self.strip_of(b);
                self.merged(a, b, merge)
            }
        }
    }

    fn merged(&mut self, a: Strip, b: Strip, merge: impl Fn(u64, u64) -> u64) -> Strip {
        let (rows, [if_clear, if_set]) = match (a, b) {
            (Strip::Even(a), Strip::Even(b)) => return Strip::Even(merge(a, b)),
            (Strip::Rows(a), Strip::Rows(b)) => return self.row_by_row(a, b, merge),
            (Strip::Rows(a), Strip::Even(b)) => (a, [0, !0].map(|a| merge(a, b))),
            (Strip::Even(a), Strip::Rows(b)) => (b, [0, !0].map(|b| merge(a, b))),
        };
        match (if_clear, if_set) {
            (0, u64::MAX) => Strip::Rows(rows),
            _ if if_clear == if_set => Strip::Even(if_set),
            _ => self.row_by_row(rows, rows, |row, _| row & if_set | !row & if_clear),
        }
    }

    fn row_by_row(&mut self, a: usize, b: usize, merge: impl Fn(u64, u64) -> u64) -> Strip {
        let first = self.add_rows(0);
        let (earlier, own) = self.buffer.split_at_mut(first);
        at_full_speed(
            #[inline(always)]
            || {
                for ((row, &a), &b) in own.iter_mut().zip(&earlier[a..]).zip(&earlier[b..]) {
                    *row = merge(a, b);
                }
            },
        );
        Strip::Rows(first)
    }
}
