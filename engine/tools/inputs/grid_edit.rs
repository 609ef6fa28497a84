//! One random change to a grid: to a cell, an area, a whole piece, a thin wall or its size.

use super::grid_draft::GridDraft;
use super::palette::{Classes, Palette};
use super::repair::Repairer;
use super::{below, pick};
use crate::lang::{Board, GridCells, GridFormat, Piece, Point, Region, Size, Value, ones};
use fastrand::Rng;

/// How many places are tried for a piece, in search of one that is bare.
const PLACES: usize = 12;

impl Repairer<'_> {
    pub fn edit_grid(&mut self, format: &GridFormat, grid: &Value) -> Option<Value> {
        let (palette, draft) =
            (self.palettes.of(format)?, GridDraft::of(grid).filter(|draft| !draft.cells.is_empty())?);
        if format.sizes.is_empty() && self.rng.u8(..6) == 0 {
            let mut size = draft.size;
            let extent = if self.rng.bool() { &mut size.rows } else { &mut size.columns };
            *extent = *pick(self.rng, &[*extent + 1, *extent + 1, *extent - 1, *extent - 1, *extent / 2, 1])?;
            self.claim(draft.size.cells(), size.cells())?;
            return Some(draft.resized(size, self.cuts, Some(&palette.ground)).into_value());
        }
        let has_symbols = matches!(format.cells, GridCells::Symbols(..));
        let like = pick(self.rng, &draft.cells)?;
        let ink = match self.rng.u8(..4) {
            0 => like.clone(),
            1 => palette.ground.clone(),
            _ if has_symbols => palette.any(self.rng)?,
            _ => self.cell_choices(format).and_then(|choices| self.other(&choices, like))?,
        };
        let mut painter = Painter { draft, palette, rng: self.rng };
        match painter.rng.u8(..if has_symbols { 20 } else { 9 }) {
            _ if format.thin_walls && painter.rng.u8(..3) == 0 => painter.toggle_wall(),
            0..4 => painter.dot(ink),
            4..7 => painter.swap(),
            7 | 8 => painter.fill(&ink),
            9..13 => painter.move_piece(),
            13..17 => painter.copy_piece(),
            17 | 18 => painter.piece().map(|piece| painter.lift(&piece)),
            _ => painter.reshape_piece(),
        }?;
        Some(painter.draft.into_value())
    }
}

struct Painter<'a> {
    draft: GridDraft,
    palette: &'a Palette,
    rng: &'a mut Rng,
}

/// Some cells that are drawn with one symbol, taken as a thing of one of its classes.
struct Drawn {
    cells: Vec<Point>,
    symbol: Value,
    class: Classes,
}

impl Painter<'_> {
    fn cell(&mut self) -> Point {
        self.draft.size.cell(below(self.rng, self.draft.cells.len()))
    }

    fn steps(&self) -> Vec<Point> {
        Board { size: self.draft.size, wraps: [false; 3] }.steps()
    }

    fn step(&mut self) -> Option<Point> {
        let steps = self.steps();
        pick(self.rng, &steps).copied()
    }

    fn toggle_wall(&mut self) -> Option<()> {
        let (cell, side) = (self.cell(), below(self.rng, 4));
        let is_open = self.draft.exits.as_ref()?[side].contains(cell);
        self.draft.set_side(cell, side, !is_open);
        Some(())
    }

    fn dot(&mut self, ink: Value) -> Option<()> {
        let cell = self.cell();
        self.draft.get_mut(cell).map(|cell| *cell = ink)
    }

    fn swap(&mut self) -> Option<()> {
        let (a, size) = (self.cell(), self.draft.size);
        let b = if self.rng.bool() { self.cell() } else { a + self.step()? };
        self.draft.cells.swap(size.index(a)?, size.index(b)?);
        Some(())
    }

    /// Paints a line, a box or the whole grid, solid or speckled. It mostly keeps to cells that are alike.
    fn fill(&mut self, ink: &Value) -> Option<()> {
        let (a, b, size) = (self.cell(), self.cell(), self.draft.size);
        let between = |axis: usize| a.axes()[axis].min(b.axes()[axis])..a.axes()[axis].max(b.axes()[axis]) + 1;
        let area = match below(self.rng, 5) {
            0 => Region::full(size),
            flat @ (1 | 2) => Region::block(
                size,
                [0, 1, 2].map(|axis| match axis == flat {
                    true => a.axes()[axis]..a.axes()[axis] + 1,
                    false => between(axis),
                }),
            ),
            _ => Region::block(size, [0, 1, 2].map(between)),
        };
        let only = self.draft.get(a).cloned().filter(|_| self.rng.u8(..4) > 0);
        let density = *pick(self.rng, &[1.0, 1.0, 0.4, 0.15])?;
        for index in ones(&area.words) {
            if only.as_ref().is_none_or(|only| *only == self.draft.cells[index]) && self.rng.f64() < density {
                self.draft.cells[index] = ink.clone();
            }
        }
        Some(())
    }

    /// Every symbol on the grid is as likely as any other, however few cells it has.
    fn piece(&mut self) -> Option<Drawn> {
        let mut symbols = Vec::<&Value>::new();
        for symbol in self.draft.cells.iter().filter(|symbol| **symbol != self.palette.ground) {
            if !symbols.contains(&symbol) {
                symbols.push(symbol);
            }
        }
        let symbol = (*pick(self.rng, &symbols)?).clone();
        let classes: Vec<usize> = ones(&[self.palette.classes(&symbol)]).collect();
        let (class, mut cells) = (1 << pick(self.rng, &classes)?, self.cells_with(&symbol));
        if self.palette.names(&symbol).is_none() {
            let seed = *pick(self.rng, &cells)?;
            cells = if self.rng.u8(..3) == 0 {
                vec![seed]
            } else {
                self.joined_to(seed, Region::of(self.draft.size, cells))
            };
        }
        Some(Drawn { cells, symbol, class })
    }

    fn cells_with(&self, symbol: &Value) -> Vec<Point> {
        let holding = self.draft.cells.iter().enumerate().filter(|(_, own)| *own == symbol);
        holding.map(|(index, _)| self.draft.size.cell(index)).collect()
    }

    fn joined_to(&self, seed: Point, mut area: Region) -> Vec<Point> {
        let (mut joined, mut pending, steps) = (Vec::new(), vec![seed], self.steps());
        while let Some(cell) = pending.pop() {
            if area.contains(cell) {
                area.put(cell, false);
                joined.push(cell);
                pending.extend(steps.iter().map(|&step| cell + step));
            }
        }
        joined
    }

    fn lift(&mut self, piece: &Drawn) {
        for index in piece.cells.iter().filter_map(|&cell| self.draft.size.index(cell)) {
            let cell = &mut self.draft.cells[index];
            *cell = self.palette.without(cell, piece.class).unwrap_or(&self.palette.ground).clone();
        }
    }

    /// A named piece that is in the way goes as a whole.
    fn put(&mut self, piece: &Drawn) -> Option<()> {
        for &cell in &piece.cells {
            let symbol = self.draft.get(cell)?.clone();
            if symbol != piece.symbol && self.palette.names(&symbol).is_some() {
                self.lift(&Drawn { cells: self.cells_with(&symbol), class: self.palette.classes(&symbol), symbol });
            }
            let under = self.draft.get_mut(cell)?;
            *under = self.palette.with(under, piece.class, &piece.symbol);
        }
        Some(())
    }

    /// The same shape somewhere on the grid, perhaps turned, and mostly on bare ground.
    fn elsewhere(&mut self, cells: &[Point]) -> Option<Vec<Point>> {
        let (shape, size): (Piece, Size) = (Piece::new("".into(), cells.to_vec())?, self.draft.size);
        let (wants_bare, mut found) = (self.rng.u8(..5) > 0, None);
        for _ in 0..PLACES {
            let turned = if self.rng.bool() { shape.transformed(Point::clockwise) } else { shape.clone() };
            let cells: Vec<Point> = turned.moved_to(self.cell()).cells(None).collect();
            if cells.iter().all(|&cell| size.index(cell).is_some()) {
                let is_bare = cells.iter().all(|&cell| self.draft.get(cell) == Some(&self.palette.ground));
                if is_bare || !wants_bare {
                    return Some(cells);
                }
                found = Some(cells);
            }
        }
        found
    }

    fn move_piece(&mut self) -> Option<()> {
        let (piece, step) = (self.piece()?, self.step()?);
        self.lift(&piece);
        let cells = match self.rng.u8(..3) {
            0 => piece.cells.iter().map(|&cell| cell + step).collect(),
            _ => self.elsewhere(&piece.cells)?,
        };
        self.put(&Drawn { cells, ..piece })
    }

    fn copy_piece(&mut self) -> Option<()> {
        let mut piece = self.piece()?;
        if let Some(names) = self.palette.names(&piece.symbol) {
            piece.symbol = names.iter().find(|name| !self.draft.cells.contains(name))?.clone();
        }
        if self.rng.u8(..4) == 0 {
            self.reshape(&mut piece.cells)?;
        }
        let cells = self.elsewhere(&piece.cells)?;
        self.put(&Drawn { cells, ..piece })
    }

    fn reshape_piece(&mut self) -> Option<()> {
        let mut piece = self.piece()?;
        self.lift(&piece);
        self.reshape(&mut piece.cells)?;
        self.put(&piece)
    }

    /// Adds a cell beside the others, or takes one away.
    fn reshape(&mut self, cells: &mut Vec<Point>) -> Option<()> {
        let at = below(self.rng, cells.len());
        let beside = *cells.get(at)? + self.step()?;
        if cells.contains(&beside) {
            cells.remove(at);
        } else {
            cells.push(beside);
        }
        Some(())
    }
}
