//! Grids: their size, their rows in turn, and where each cell stood in the text.

use super::Reader;
use super::cursor::{Cursor, Read, is_blank, is_punctuation};
use crate::check::code::Expr;
use crate::check::model::{Alphabet, Format, GridCells, GridFormat};
use crate::limits::Budget;
use crate::source::{Diagnostic, counted};
use crate::value::{Grid, Point, Size, Value};
use std::sync::Arc;

/// Where a field stood in the input.
pub struct Origin {
    pub rows: Vec<RowOrigin>,
    /// The rows in a layer, if the field is a grid.
    pub height: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct RowOrigin {
    pub line: usize,
    /// In characters.
    pub column: usize,
    /// Characters from one cell to the next, or `None` where each cell is a word.
    pub stride: Option<usize>,
}

impl Origin {
    pub fn at(line: usize, column: usize) -> Origin {
        Origin { rows: vec![RowOrigin { line, column, stride: Some(0) }], height: None }
    }

    pub fn is_grid(&self) -> bool {
        self.height.is_some()
    }

    pub fn point(&self, cursor: &Cursor, message: Diagnostic, cell: Option<Point>) -> Diagnostic {
        let [layer, row, along] = cell.unwrap_or_default().axes().map(|axis| axis.max(0) as usize);
        let Some(origin) = self.rows.get(layer * self.height.unwrap_or(0) + row).or(self.rows.first()) else {
            return message;
        };
        cursor.point(message, origin.line, |text| match origin.stride {
            Some(stride) => origin.column + along * stride,
            None => {
                let gaps: Vec<bool> = text.chars().map(|c| is_blank(c) || is_punctuation(c)).collect();
                (0..gaps.len()).filter(|&at| !gaps[at] && (at == 0 || gaps[at - 1])).nth(along).unwrap_or(0)
            }
        })
    }
}

/// A grid as it is being read. Rows may differ in length until it is finished.
#[derive(Default)]
pub struct Draft {
    pub codes: Vec<u8>,
    values: Vec<Value>,
    pub widths: Vec<usize>,
    pub origins: Vec<RowOrigin>,
}

impl Reader<'_> {
    pub(super) fn size(&mut self, sizes: &[Expr]) -> Read<Size> {
        let extents =
            self.evaluate(|machine| sizes.iter().map(|size| machine.int(size)).collect::<Result<Vec<_>, _>>())?;
        let size = extents
            .iter()
            .map(|&extent| usize::try_from(extent).ok())
            .collect::<Option<Vec<_>>>()
            .and_then(|all| Size::new(&all));
        let written = extents.iter().map(i64::to_string).collect::<Vec<_>>().join(" by ");
        let message = format!("a board cannot be {written}: it has at most {} cells", Size::MAX_CELLS);
        size.ok_or_else(|| match self.cursor.number {
            0 => Diagnostic::error(message).at(sizes[0].span).into(),
            _ => self.cursor.error(0..self.cursor.at, message).into(),
        })
    }

    pub(super) fn grid(&mut self, format: &GridFormat, name: &str, to_the_end: bool) -> Read<(Value, Origin)> {
        let stated = (!format.sizes.is_empty()).then(|| self.size(&format.sizes)).transpose()?;
        let digits;
        let alphabet = match &format.cells {
            GridCells::Symbols(_, alphabet) => Some(alphabet),
            GridCells::Digits(range) => {
                digits = Alphabet::new(
                    self.digits(range)?.into_iter().map(|digit| (digit, Value::Int(digit as i64 - '0' as i64))),
                );
                digits.as_ref()
            }
            GridCells::Words(_) => None,
        };
        let budget = Budget::new(&self.limits);
        budget.room_for(stated.map_or(0, Size::cells) * if alphabet.is_some() { 1 } else { size_of::<Value>() })?;
        self.cursor.end_line()?;
        let (mut draft, mut exits) = (Draft::default(), None);
        match (alphabet, stated) {
            (Some(alphabet), Some(size)) if format.thin_walls => {
                exits = Some(self.picture(size, alphabet, name, &mut draft)?)
            }
            (Some(alphabet), None) if format.marker.is_some() => {
                self.marked_rows(format, alphabet, name, &mut draft)?
            }
            _ => self.rows(format, alphabet, stated, name, to_the_end, &mut draft)?,
        }
        let widest = draft.widths.iter().copied().max().unwrap_or(0);
        let size = stated.or(Size::new(&[draft.widths.len(), widest])).ok_or_else(|| self.too_many_cells())?;
        if draft.codes.len() < size.cells() && alphabet.is_some() {
            budget.room_for(size.cells())?;
            draft.pad(size.columns, alphabet.and_then(|alphabet| alphabet.code(' ')).unwrap_or(0));
        }
        self.set_board(size);
        let mut grid = match alphabet {
            Some(alphabet) => Grid::coded(size, draft.codes, alphabet.palette.clone()),
            None => Grid::new(size, draft.values),
        };
        grid.exits = exits;
        Ok((Value::Grid(Arc::new(grid)), Origin { rows: draft.origins, height: Some(size.rows) }))
    }

    pub(super) fn too_many_cells(&self) -> Diagnostic {
        self.cursor.error(0..1, format!("this grid has more than {} cells", Size::MAX_CELLS))
    }

    fn rows(
        &mut self,
        format: &GridFormat,
        alphabet: Option<&Alphabet>,
        stated: Option<Size>,
        name: &str,
        to_the_end: bool,
        draft: &mut Draft,
    ) -> Read<()> {
        let lines = stated.map(|size| {
            if size.cells() == 0 {
                0
            } else if format.one_line {
                1
            } else {
                size.layers * size.rows
            }
        });
        let mut width = stated.map(|size| if format.one_line { size.cells() } else { size.columns });
        let allowed = match &format.cells {
            GridCells::Words(word) if let Format::Among(values) = &**word => Some(self.allowed(values.as_ref())?),
            _ => None,
        };
        let (symbols, budget) = (alphabet.map(super::rows::Symbols::new), Budget::new(&self.limits));
        // Where a space is a cell, a line of spaces is a row.
        let blank_rows = lines.is_some() && alphabet.is_some_and(|alphabet| alphabet.code(' ').is_some());
        draft.codes.reserve(stated.filter(|_| alphabet.is_some()).map_or(0, Size::cells));
        while lines.is_none_or(|lines| draft.widths.len() < lines) {
            let row = draft.widths.len();
            let between_layers = row > 0 && stated.is_some_and(|size| row.is_multiple_of(size.rows));
            let present = match lines {
                _ if blank_rows && self.cursor.load()? && !self.cursor.line.is_empty() => true,
                None if row > 0 && !to_the_end => self.cursor.load()? && !self.cursor.at_line_end(),
                _ => self.cursor.find_content(between_layers || row == 0 && stated.is_none() && !to_the_end)?,
            };
            if !present && lines.is_none() && row > 0 {
                break;
            } else if !present {
                let of = lines
                    .filter(|&lines| lines > 1)
                    .map_or(String::new(), |lines| format!("row {} of {lines} of ", row + 1));
                return Err(self.cursor.cut_off(&format!("{of}the grid `{name}`")).into());
            }
            match (&symbols, &allowed) {
                (Some(symbols), _) if format.run_length => self.run_length_rows(symbols, name, draft)?,
                (Some(symbols), _) => self.row(symbols, width, name, draft)?,
                (_, allowed) => {
                    let before = draft.values.len();
                    while let (false, Some(allowed)) = (self.cursor.at_line_end(), allowed) {
                        draft.values.push(self.among(allowed, name)?);
                    }
                    draft.widths.push(draft.values.len() - before);
                    draft.origins.push(RowOrigin { line: self.cursor.number, column: 0, stride: None });
                }
            }
            for &found in &draft.widths[row..] {
                let expected = if format.ragged { width.unwrap_or(found) } else { *width.get_or_insert(found) };
                if found > expected || found < expected && !format.ragged {
                    let end = self.cursor.line.trim_end().len();
                    return Err(self
                        .cursor
                        .error(
                            end..end,
                            format!("expected {} in this row of `{name}`, found {found}", counted(expected, "cell")),
                        )
                        .into());
                }
            }
            if draft.codes.len() + draft.values.len() > Size::MAX_CELLS {
                return Err(self.too_many_cells().into());
            } else if lines.is_none() && row % 64 == 63 {
                budget.room_for(1 << 20)?;
            }
            self.cursor.end_line()?;
            self.cursor.drop_line();
        }
        if let (true, Some(size), Some(&only)) = (format.one_line, stated, draft.origins.first()) {
            let row =
                |row: usize| RowOrigin { column: only.column + row * size.columns * only.stride.unwrap_or(0), ..only };
            draft.origins = (0..size.layers * size.rows).map(row).collect();
        }
        Ok(())
    }
}

impl Draft {
    fn pad(&mut self, columns: usize, filler: u8) {
        let mut padded = Vec::with_capacity(self.widths.len() * columns);
        let mut rest = &self.codes[..];
        for (row, &width) in self.widths.iter().enumerate() {
            padded.extend_from_slice(rest.split_off(..width).unwrap_or_default());
            padded.resize((row + 1) * columns, filler);
        }
        self.codes = padded;
    }
}
