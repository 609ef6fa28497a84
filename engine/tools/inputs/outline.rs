//! The outline of a level: the walls along its edge, and whatever lies outside them.
//!
//! No spec says what a wall is. It is taken to be the commonest symbol on the edge, apart from the ground and from what moves.

use super::grid_draft::GridDraft;
use crate::lang::{Point, Region, Value};
use std::collections::{BTreeMap, BTreeSet};

/// The share of the edge that a symbol must hold to be a wall, and that which makes it a frame, whose gaps are kept too.
const WALL_SHARE: f64 = 0.25;
const FRAME_SHARE: f64 = 0.75;

struct Survey<'s> {
    draft: &'s GridDraft,
    ground: &'s Value,
}

/// `moving` has the cells that the state covers at the start.
pub fn outline(draft: &GridDraft, ground: &Value, moving: &[Point]) -> Region {
    let survey = Survey { draft, ground };
    let movable: BTreeSet<&Value> = moving.iter().filter_map(|&cell| draft.get(cell)).collect();
    let outside = survey.outside();
    let edge = survey.edge(&outside);
    let mut counts = BTreeMap::<&Value, usize>::new();
    for symbol in edge.iter().filter_map(|&cell| draft.get(cell)) {
        *counts.entry(symbol).or_default() += 1;
    }
    counts.retain(|symbol, _| !survey.is_blank(symbol) && !movable.contains(symbol));
    let share = |count: usize| count as f64 / edge.len() as f64;
    let commonest = counts.into_iter().max_by_key(|(_, count)| *count).filter(|(_, count)| share(*count) >= WALL_SHARE);
    let Some((wall, count)) = commonest else { return Region::empty(draft.size) };
    let is_wall = |cell: Point| draft.get(cell) == Some(wall);
    // A thick wall is kept whole.
    let is_solid =
        |cell: Point| is_wall(cell) && survey.beside(cell).all(|other| is_wall(other) || outside.contains(other));
    let beyond = survey.flood(edge.iter().copied(), &is_solid);
    let beyond = Region::of(draft.size, beyond.cells().chain(outside.cells()));
    let walls = survey.edge(&beyond).into_iter().filter(|&cell| is_wall(cell));
    let gaps = edge.iter().copied().filter(|_| share(count) >= FRAME_SHARE);
    Region::of(draft.size, beyond.cells().chain(walls).chain(gaps))
}

impl Survey<'_> {
    fn cells(&self) -> impl Iterator<Item = Point> {
        (0..self.draft.cells.len()).map(|index| self.draft.size.cell(index))
    }

    fn is_blank(&self, symbol: &Value) -> bool {
        symbol == self.ground || !symbol.is_some()
    }

    fn beside(&self, cell: Point) -> impl Iterator<Item = Point> {
        Point::ORTHOGONAL.into_iter().map(move |step| cell + step).filter(|&other| self.draft.get(other).is_some())
    }

    /// The other cells that touch this region or the side of the grid, if only at a corner.
    fn edge(&self, outside: &Region) -> Vec<Point> {
        let is_out = |cell: Point| self.draft.get(cell).is_none() || outside.contains(cell);
        let touches = |cell: Point| Point::ORTHOGONAL.iter().chain(&Point::DIAGONAL).any(|&step| is_out(cell + step));
        self.cells().filter(|&cell| !is_out(cell) && touches(cell)).collect()
    }

    fn flood(&self, seeds: impl IntoIterator<Item = Point>, passes: &dyn Fn(Point) -> bool) -> Region {
        let (mut reached, mut pending) = (Region::empty(self.draft.size), Vec::from_iter(seeds));
        while let Some(cell) = pending.pop() {
            if !reached.contains(cell) && passes(cell) {
                reached.put(cell, true);
                pending.extend(self.beside(cell));
            }
        }
        reached
    }

    /// The blank areas at the side of the grid that one symbol shuts off from all other things.
    fn outside(&self) -> Region {
        let is_blank = |cell: Point| self.draft.get(cell).is_some_and(|symbol| self.is_blank(symbol));
        let symbols = |cells: &mut dyn Iterator<Item = Point>| {
            BTreeSet::from_iter(cells.filter(|&cell| !is_blank(cell)).filter_map(|cell| self.draft.get(cell))).len()
        };
        let (mut outside, mut seen) = (Region::empty(self.draft.size), Region::empty(self.draft.size));
        let has_things = symbols(&mut self.cells()) > 1;
        for seed in self.edge(&outside).into_iter().filter(|&cell| has_things && is_blank(cell)) {
            if !seen.contains(seed) {
                let area = self.flood([seed], &is_blank);
                let is_shut_off = symbols(&mut area.cells().flat_map(|cell| self.beside(cell))) == 1;
                area.cells().for_each(|cell| seen.put(cell, true));
                area.cells().for_each(|cell| outside.put(cell, is_shut_off));
            }
        }
        outside
    }
}
