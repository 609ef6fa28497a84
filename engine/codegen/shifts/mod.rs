//! Reads the rules of a `Plane` off the routines for the moves and the goal, by running them on all cells at once.
//!
//! So it serves any wording of the rules that lowers to code without a loop.

mod bits;
mod cases;
mod sets;
mod sum;
mod tables;

use super::ir::{Binary, Node, Specialization, Stmt, V};
use super::lower::{Lowering, lower};
use crate::limits::Budget;
use crate::model::{Problem, Task};
use crate::search::plane::{CellSet, ModeRules, Plane, Shift, Shifts};
use crate::search::{Field, low_mask};
use cases::Evaluator;
use sets::{ALL, NONE, Sets};

use sum::Sum;
use tables::Tables;

pub struct Derivation {
    plane: Plane,
    /// The moves and the goal.
    routines: [(Vec<Node>, Vec<Stmt>, Tables); 2],
    sets: Sets,
    /// The state of each cell, in the mode zero.
    cell: Sum,
}

impl Derivation {
    pub fn new(problem: &Problem, plane: Plane, budget: &Budget) -> Option<Derivation> {
        let routine = |task: Task| {
            let Lowering { routine, tables, .. } = lower(problem, task, Specialization::ToCase, &[], budget).ok()?;
            Some((routine.nodes, routine.body, Tables::new(routine.tables, tables)))
        };
        let terms = |length: usize, field: Field| {
            (length > 1).then(|| (0..length as i64).map(|at| at << field.shift).collect())
        };
        Some(Derivation {
            plane,
            routines: [routine(Task::Moves)?, routine(Task::Goal)?],
            sets: Sets::new(plane),
            cell: Sum { terms: [terms(plane.rows, plane.row), terms(plane.columns, plane.column)], constant: 0 },
        })
    }
}

impl Shifts for Derivation {
    fn rules(&mut self, mode: u64) -> Option<ModeRules> {
        let mut rules = ModeRules { shifts: Vec::new(), goals: NONE, unknown: NONE };
        for (nodes, body, tables) in &mut self.routines {
            let (state, known) = (Sum { constant: mode as i64, ..self.cell.clone() }, vec![None; nodes.len()]);
            let evaluator = Evaluator { nodes, tables, sets: &mut self.sets, state, known, truths: Default::default() };
            Runner { evaluator, plane: self.plane, cell: &self.cell, rules: &mut rules }.run(body, ALL)?;
        }
        Some(rules)
    }

    fn strip(&mut self, cells: CellSet, strip: usize) -> Option<&[u64]> {
        self.sets.rows_of(cells, strip)
    }

    fn take_effort(&mut self) -> u64 {
        std::mem::take(&mut self.sets.effort)
    }

    fn forget(&mut self) {
        self.sets.forget();
    }
}

/// Runs statements on a set of cells, and notes what they come to.
struct Runner<'r> {
    evaluator: Evaluator<'r>,
    plane: Plane,
    cell: &'r Sum,
    rules: &'r mut ModeRules,
}

impl Runner<'_> {
    fn run(&mut self, body: &[Stmt], mut cells: CellSet) -> Option<()> {
        for stmt in body {
            match stmt {
                _ if cells == NONE => break,
                Stmt::Block(inner) => self.run(inner, cells)?,
                Stmt::Require(test) | Stmt::Expect(test) => {
                    cells = self.evaluator.holds(*test).map(|holds| self.sets().and(cells, holds))?
                }
                Stmt::Bail(test, _) => self.rules.unknown = self.with_those(self.rules.unknown, cells, *test)?,
                Stmt::Yield(test) => self.rules.goals = self.with_those(self.rules.goals, cells, *test)?,
                Stmt::Emit(words, _) => self.emit(words[0], cells)?,
                _ => return None,
            }
        }
        Some(())
    }

    fn sets(&mut self) -> &mut Sets {
        self.evaluator.sets
    }

    /// The set, with those of the cells where the test holds.
    fn with_those(&mut self, set: CellSet, cells: CellSet, test: V) -> Option<CellSet> {
        let those = self.evaluator.holds(test).map(|holds| self.sets().and(cells, holds))?;
        Some(self.sets().or(set, those))
    }

    fn emit(&mut self, successor: V, cells: CellSet) -> Option<()> {
        for (own, state) in self.evaluator.cases(successor)?.iter() {
            let cells = self.sets().and(cells, *own);
            for (own, change) in self.evaluator.constants(&Sum::binary(Binary::Sub, state, self.cell)?)? {
                let cells = self.sets().and(cells, own);
                self.add_shifts(cells, change as u64);
            }
        }
        Some(())
    }

    /// From these cells, the successor is the cell's own bits plus `change`. A field of that is a step forwards, or else
    /// one backwards that borrows from the bits above. Only one of them stays on the board from any one cell.
    fn add_shifts(&mut self, cells: CellSet, change: u64) {
        let Plane { row, column, rows, columns } = self.plane;
        for (right, change) in steps(change, column, columns) {
            for (down, mode) in steps(change, row, rows) {
                let across = self.sets().along(1, |at| at.wrapping_add_signed(right) < columns);
                let along = self.sets().along(0, |at| at.wrapping_add_signed(down) < rows);
                let stays = self.sets().and(across, along);
                let from = self.sets().and(stays, cells);
                let is_alike = |shift: &Shift| (shift.rows, shift.columns, shift.mode) == (down, right, mode);
                match self.rules.shifts.iter().position(is_alike) {
                    Some(at) => self.rules.shifts[at].from = self.evaluator.sets.or(self.rules.shifts[at].from, from),
                    None => self.rules.shifts.push(Shift { from, rows: down, columns: right, mode }),
                }
            }
        }
    }
}

/// The steps that a field of a change may stand for, each with what is then left of the change.
fn steps(change: u64, field: Field, length: usize) -> impl Iterator<Item = (isize, u64)> {
    let forwards = field.read(&[change]) as isize;
    let both = [forwards, forwards - low_mask(field.bits) as isize - 1].into_iter();
    both.filter(move |step| step.unsigned_abs() < length)
        .map(move |step| (step, change.wrapping_sub((step as u64) << field.shift)))
}
