//! The rules of each mode as masks of tiles. They are filled a strip at a time, when the search gets there.

use super::planes::Planes;
use super::tile::{Part, Tiling};
use crate::limits::Budget;
use crate::search::at_full_speed;
use crate::search::nodes::Stop;
use crate::search::plane::{CellSet, Shifts};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

/// Masks are kept until there are so many, in at least so many bytes. A mode that counts time is met only once.
const KEPT_MASKS: usize = 128;
const KEPT_BYTES: usize = 4 << 20;

/// A `Shift`, by the number of its mask.
pub struct Move {
    pub from: usize,
    pub mode: u64,
    pub parts: Vec<Part>,
}

pub struct Rules {
    pub moves: Vec<Move>,
    pub goals: usize,
    pub unknown: usize,
    /// By strip: whether all of those masks have been filled there.
    is_filled: Vec<bool>,
}

struct Mask {
    /// It has none until a strip has a cell.
    plane: Option<usize>,
    is_filled: Vec<bool>,
}

pub struct Masks<'s> {
    shifts: Box<dyn Shifts + 's>,
    tiling: Tiling,
    masks: IndexMap<CellSet, Mask, FxBuildHasher>,
    planes: Planes,
    budget: &'s Budget,
    /// The work done, in operations on a word.
    pub effort: i64,
}

impl<'s> Masks<'s> {
    pub fn new(shifts: Box<dyn Shifts + 's>, tiling: Tiling, budget: &'s Budget) -> Masks<'s> {
        Masks { shifts, planes: Planes::new(tiling), budget, tiling, masks: IndexMap::default(), effort: 0 }
    }

    /// Empty if it has no cell in any strip so far.
    #[inline(always)]
    pub fn tiles(&self, mask: usize) -> &[u64] {
        self.masks[mask].plane.map_or(&[], |plane| self.planes.get(plane))
    }

    /// Forgets all the masks if there are too many, and says whether it did. Any `Rules` are then of no use.
    pub fn make_room(&mut self) -> bool {
        let is_full = self.planes.count() > KEPT_MASKS.max(KEPT_BYTES / (8 * self.tiling.tiles()));
        if is_full {
            self.shifts.forget();
            self.masks.clear();
            self.planes.clear();
        }
        is_full
    }

    /// `None` if the rules of the mode are not shifts.
    #[cold]
    pub fn rules(&mut self, mode: u64) -> Option<Rules> {
        let (rules, tiling) = (self.shifts.rules(mode)?, self.tiling);
        let mut number = |cells: CellSet| {
            let entry = self.masks.entry(cells);
            let number = entry.index();
            entry.or_insert_with(|| Mask { plane: None, is_filled: vec![false; tiling.strips] });
            number
        };
        let moves = rules.shifts.iter().map(|shift| Move {
            from: number(shift.from),
            mode: shift.mode,
            parts: tiling.parts(shift.rows, shift.columns),
        });
        let moves = moves.collect();
        Some(Rules {
            moves,
            goals: number(rules.goals),
            unknown: number(rules.unknown),
            is_filled: vec![false; tiling.strips],
        })
    }

    #[inline(always)]
    pub fn fill(&mut self, rules: &mut Rules, strip: usize) -> Result<(), Stop> {
        if !std::mem::replace(&mut rules.is_filled[strip], true) {
            let mut masks = rules.moves.iter().map(|step| step.from).chain([rules.goals, rules.unknown]);
            masks.try_for_each(|mask| self.fill_one(mask, strip))?;
        }
        Ok(())
    }

    #[cold]
    fn fill_one(&mut self, mask: usize, strip: usize) -> Result<(), Stop> {
        let (Some((&cells, mask)), tiling) = (self.masks.get_index_mut(mask), self.tiling) else { return Ok(()) };
        if !std::mem::replace(&mut mask.is_filled[strip], true)
            && let Some(rows) = self.shifts.strip(cells, strip).filter(|rows| rows.iter().any(|&row| row != 0))
        {
            let plane = mask.plane.map_or_else(|| self.planes.add(self.budget), Ok)?;
            mask.plane = Some(plane);
            let tiles = &mut self.planes.get_mut(plane)[strip * tiling.tiles_a_strip()..];
            at_full_speed(
                #[inline(always)]
                || tiling.fill(tiles, rows),
            );
            self.effort += 4 * rows.len() as i64;
        }
        self.effort += self.shifts.take_effort() as i64;
        Ok(())
    }
}
