//! What the grids of a level must keep of the sample's.

use super::grid_draft::GridDraft;
use super::outline::outline;
use super::palette::Palette;
use crate::lang::{Diagnostic, GridCells, GridFormat, Point, Region, Value, listed};
use std::ops::RangeInclusive;

/// What the user has asked for. A thing is the name of a class, or some symbols.
#[derive(Default)]
pub struct Freedom {
    /// The rows and the columns that may change, counted from 1. Without any, all but the outline may.
    pub areas: Vec<[RangeInclusive<u64>; 2]>,
    /// The things that stay where they are, those whose number is kept, and those whose number is free.
    pub pinned: Vec<String>,
    pub kept: Vec<String>,
    pub varied: Vec<String>,
}

type Symbols = Vec<Value>;

/// On one grid.
pub struct Constraints {
    sample: GridDraft,
    /// The cells that stay as they are.
    fixed: Region,
    keeps_outer_walls: bool,
    pinned: Vec<Symbols>,
    counted: Vec<Symbols>,
}

fn classes(format: &GridFormat) -> impl Iterator<Item = (&str, &[Value])> {
    let legend = if let GridCells::Symbols(legend, _) = &format.cells { &legend[..] } else { &[] };
    legend.iter().map(|(name, symbols)| (name.as_str(), symbols.as_slice().unwrap_or_default()))
}

/// The symbols that a thing stands for on a grid of this format. In a grid of numbers it is one number.
fn symbols_of(thing: &str, format: &GridFormat) -> Symbols {
    let is_known = |symbol: &Value| classes(format).any(|(_, symbols)| symbols.contains(symbol));
    match classes(format).find(|(name, _)| *name == thing) {
        Some((_, symbols)) => symbols.to_vec(),
        None if classes(format).next().is_none() => thing.parse().map(Value::Int).into_iter().collect(),
        None => Some(Symbols::from_iter(thing.chars().map(Value::symbol)))
            .filter(|all| all.iter().all(is_known))
            .unwrap_or_default(),
    }
}

impl Freedom {
    /// Refuses what means nothing on any of these grids.
    pub fn check(&self, grids: &[(&GridFormat, GridDraft)]) -> Result<(), Diagnostic> {
        let mut things = self.pinned.iter().chain(&self.kept).chain(&self.varied);
        if let Some(thing) = things.find(|thing| grids.iter().all(|(format, _)| symbols_of(thing, format).is_empty())) {
            let names = grids.iter().flat_map(|(format, _)| classes(format)).map(|(name, _)| format!("`{name}`"));
            let names = Vec::from_iter(indexmap::IndexSet::<String>::from_iter(names));
            let hint = (!names.is_empty()).then(|| format!("give some symbols, or {}", listed(&names, "or")));
            let error = error!("`{thing}` is no class or symbol of a grid in the input");
            return Err(hint.into_iter().fold(error, Diagnostic::hint));
        }
        let has_cells = |area| grids.iter().any(|(_, draft)| cells(draft).any(|cell| holds(area, cell)));
        match self.areas.iter().all(has_cells) {
            true => Ok(()),
            false => Err(error!("an area has no cell of a grid in the input").hint("rows and columns count from 1")),
        }
    }
}

fn cells(draft: &GridDraft) -> impl Iterator<Item = Point> {
    (0..draft.cells.len()).map(|index| draft.size.cell(index))
}

fn holds([rows, columns]: &[RangeInclusive<u64>; 2], cell: Point) -> bool {
    let [_, row, column] = cell.axes().map(|at| at as u64 + 1);
    rows.contains(&row) && columns.contains(&column)
}

fn count(draft: &GridDraft, symbols: &[Value]) -> usize {
    draft.cells.iter().filter(|symbol| symbols.contains(symbol)).count()
}

/// What the sample has just one of: a class, a symbol, and a class of such symbols, as heroes with a letter each are.
fn singles(sample: &GridDraft, format: &GridFormat) -> Vec<Symbols> {
    let mut singles = Vec::new();
    for (name, symbols) in classes(format) {
        // Where classes overlap, a symbol stands for two things on one cell, and may come and go.
        let overlaps = classes(format).any(|(other, own)| other != name && own.iter().any(|own| symbols.contains(own)));
        let lone = symbols.iter().map(|symbol| vec![symbol.clone()]).filter(|own| !overlaps && count(sample, own) == 1);
        let lone: Vec<Symbols> = lone.collect();
        singles.extend((count(sample, symbols) == lone.len().max(1)).then(|| symbols.to_vec()));
        singles.extend(lone);
    }
    singles
}

impl Constraints {
    /// `moving` has the cells that the state covers at the start.
    pub fn new(
        sample: GridDraft,
        format: &GridFormat,
        palette: &Palette,
        moving: &[Point],
        freedom: &Freedom,
    ) -> Constraints {
        let resolved = |things: &[String]| Vec::from_iter(things.iter().map(|thing| symbols_of(thing, format)));
        let (mut counted, varied) = (singles(&sample, format), resolved(&freedom.varied));
        counted.retain(|own| !varied.iter().any(|free| is_meant(own, free)));
        counted.extend(resolved(&freedom.kept));
        let is_fixed = |cell: &Point| !freedom.areas.iter().any(|area| holds(area, *cell));
        let fixed = match freedom.areas[..] {
            [] => outline(&sample, &palette.ground, moving),
            _ => Region::of(sample.size, cells(&sample).filter(is_fixed)),
        };
        Constraints {
            fixed,
            keeps_outer_walls: freedom.areas.is_empty(),
            pinned: resolved(&freedom.pinned),
            counted,
            sample,
        }
    }

    /// An edited grid, with the cells that may not change put back. Most edits of an area would otherwise be lost.
    pub fn restored(&self, grid: &Value) -> Option<Value> {
        let mut draft = GridDraft::of(grid).filter(|draft| draft.size == self.sample.size)?;
        for (cell, old) in cells(&self.sample).zip(&self.sample.cells) {
            let (own, is_fixed) = (draft.get_mut(cell)?, self.fixed.contains(cell));
            if is_fixed || self.pinned.iter().any(|symbols| symbols.contains(own) != symbols.contains(old)) {
                own.clone_from(old);
            }
            for (side, open) in self.sample.exits.iter().flatten().enumerate() {
                if is_fixed || self.keeps_outer_walls && self.sample.get(cell + Point::ORTHOGONAL[side]).is_none() {
                    draft.set_side(cell, side, open.contains(cell));
                }
            }
        }
        Some(draft.into_value())
    }

    pub fn admit(&self, grid: &Value) -> bool {
        let keeps_counts =
            |draft: GridDraft| self.counted.iter().all(|own| count(&draft, own) == count(&self.sample, own));
        GridDraft::of(grid).is_some_and(keeps_counts) && self.restored(grid).as_ref() == Some(grid)
    }
}

/// Whether the one has all the symbols of the other. Classes that only overlap are different things.
fn is_meant(a: &[Value], b: &[Value]) -> bool {
    a.iter().all(|symbol| b.contains(symbol)) || b.iter().all(|symbol| a.contains(symbol))
}
