//! Values to text, in the exact layout of their format.

use super::grid_draft::{DOWN, LEFT, RIGHT, UP};
use super::layout::Layout;
use super::repair::{Choices, Repairer};
use crate::lang::{Format, Grid, GridCells, GridFormat, Length, Value};
use std::fmt::Write;

/// How much there is to read in a level. Less is simpler.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Weight {
    /// Cells, items and letters.
    pub size: usize,
    /// Walls, cells that are not bare ground, and the magnitudes of numbers.
    clutter: u128,
}

pub struct Writer<'l> {
    layout: &'l Layout,
    text: String,
    /// Whether what comes next needs a blank line before it, to end a grid with no size.
    owes_blank: bool,
    ends_in_layers: bool,
    /// Whether the next word stands right against the last.
    touches: bool,
    pub weight: Weight,
    pub is_at_edge: bool,
}

impl<'l> Writer<'l> {
    pub fn new(layout: &'l Layout) -> Writer<'l> {
        let (text, weight) = Default::default();
        Writer { layout, text, owes_blank: false, ends_in_layers: false, touches: false, weight, is_at_edge: false }
    }

    pub fn finished(mut self, more_may_follow: bool) -> String {
        self.end_line();
        if self.ends_in_layers || self.owes_blank && more_may_follow {
            self.text.push('\n');
        }
        self.text
    }

    pub fn begin_field(&mut self, new_line: bool) {
        if new_line {
            self.end_line();
        }
    }

    pub fn fixed(&mut self, text: &str) {
        let (before, after) = self.layout.touches(text);
        self.touches |= before;
        self.word(text.trim());
        self.touches = after;
    }

    /// Fixed text that goes on the line of the value before it, even if that is a list that runs to the line's end.
    pub fn fixed_in_line(&mut self, text: &str) {
        self.text.truncate(self.text.trim_end_matches('\n').len());
        self.fixed(text);
    }

    fn word(&mut self, word: impl std::fmt::Display) {
        self.resume();
        let gap = if !std::mem::take(&mut self.touches) && self.is_in_line() { " " } else { "" };
        let _ = write!(self.text, "{gap}{word}");
    }

    pub fn line(&mut self, line: &str) {
        self.end_line();
        self.resume();
        self.text.extend([line, "\n"]);
    }

    fn resume(&mut self) {
        self.text.extend(std::mem::take(&mut self.owes_blank).then_some('\n'));
        self.ends_in_layers = false;
    }

    fn is_in_line(&self) -> bool {
        !self.text.is_empty() && !self.text.ends_with('\n')
    }

    fn end_line(&mut self) {
        if self.is_in_line() {
            self.text.push('\n');
        }
    }

    /// Numbers in a list share a line, and other items have a line each, unless it `is_unusual`.
    pub fn field(&mut self, repair: &mut Repairer, format: &Format, value: &Value, is_unusual: bool) -> Option<()> {
        if let (Format::Among(values), Value::Int(number)) = (format, value)
            && let Choices::Numbers(low, high) = repair.choices(values.as_ref())?
        {
            self.is_at_edge |= [low, high].contains(number);
        }
        match format {
            Format::List(item, length) => {
                let is_stacked = matches!(**item, Format::Among(_)) == is_unusual;
                self.list(repair, item, length, value, is_stacked)
            }
            _ => self.value(repair, format, value),
        }
    }

    fn value(&mut self, repair: &mut Repairer, format: &Format, value: &Value) -> Option<()> {
        match (format, value) {
            (Format::Grid(format), Value::Grid(grid)) => self.grid(repair, format, grid)?,
            (Format::List(item, length), _) => {
                let is_stacked = matches!(**item, Format::List(..) | Format::Record(_));
                self.list(repair, item, length, value, is_stacked)?;
            }
            (Format::Record(fields), _) => {
                for ((_, slot, format), value) in fields.iter().zip(value.as_slice()?) {
                    self.value(repair, format, value)?;
                    repair.machine.slots[*slot] = value.clone();
                }
            }
            (Format::Framed(before, inner, after), _) => {
                before.iter().for_each(|text| self.fixed(text));
                self.value(repair, inner, value)?;
                after.iter().for_each(|text| self.fixed_in_line(text));
            }
            (Format::Either(formats), _) => {
                let format = repair.spelling(formats, value)?;
                self.value(repair, format, value)?;
            }
            (Format::Literal(text, _), _) => {
                self.weight.size += 1;
                self.word(text);
            }
            (_, Value::List(letters)) => {
                letters.iter().for_each(|letter| self.weigh(letter));
                self.word(letters.iter().map(Value::to_string).collect::<String>());
            }
            _ => {
                self.weigh(value);
                self.word(value);
                self.begin_field(matches!(format, Format::Line));
            }
        }
        Some(())
    }

    fn weigh(&mut self, value: &Value) {
        self.weight.size += value.word().map_or(1, |word| word.chars().count());
        self.weight.clutter += value.as_int().map_or(0, |number| u128::from(number.unsigned_abs()));
    }

    fn list(
        &mut self,
        repair: &mut Repairer,
        item: &Format,
        length: &Length,
        list: &Value,
        is_stacked: bool,
    ) -> Option<()> {
        let is_one_line = matches!(length, Length::ToLineEnd);
        for value in list.as_slice()? {
            self.value(repair, item, value)?;
            self.begin_field(is_stacked && !is_one_line);
        }
        self.begin_field(is_one_line);
        if matches!(length, Length::ToBlankLine) {
            self.end_line();
            self.owes_blank = true;
        }
        Some(())
    }

    fn grid(&mut self, repair: &Repairer, format: &GridFormat, grid: &Grid) -> Option<()> {
        let (size, ground) = (grid.size, &repair.palettes.of(format)?.ground);
        self.weight.size += size.cells();
        let clutter = |cell: &Value| cell.as_int().map_or(u64::from(cell != ground), i64::unsigned_abs);
        self.weight.clutter += grid.values().map(|cell| u128::from(clutter(cell))).sum::<u128>();
        if format.thin_walls {
            return self.picture(grid);
        }
        let width = if format.one_line { size.cells() } else { size.columns };
        let gap = if matches!(format.cells, GridCells::Words(_)) { " " } else { "" };
        let has_layers = format.sizes.len() == 3 && !format.one_line;
        for first in (0..size.cells()).step_by(width.max(1)) {
            if has_layers && first > 0 && first % (size.rows * size.columns) == 0 {
                self.line("");
            }
            let mut row = String::new();
            // A short row of a ragged grid is filled up with spaces if they are cells, and otherwise with `none`.
            for index in (first..first + width).filter(|&index| grid.at(index).is_some()) {
                let _ = write!(row, "{}{}", if index == first { "" } else { gap }, grid.at(index));
            }
            self.line(if format.ragged { row.trim_end_matches(' ') } else { &row });
        }
        (self.owes_blank, self.ends_in_layers) = (format.sizes.is_empty(), format.sizes.len() == 3);
        Some(())
    }

    fn picture(&mut self, grid: &Grid) -> Option<()> {
        let (exits, size) = (grid.exits.as_ref()?, grid.size);
        self.weight.clutter += exits.iter().map(|open| (size.cells() - open.count()) as u128).sum::<u128>();
        let wall = |side: usize, index: usize, symbol: char| if exits[side].has(index) { ' ' } else { symbol };
        for row in 0..size.rows {
            let cells = row * size.columns..(row + 1) * size.columns;
            let across =
                |side| cells.clone().flat_map(|at| ['+', wall(side, at, '-')]).chain(['+']).collect::<String>();
            if row == 0 {
                self.line(&across(UP));
            }
            let inner: String = cells.clone().map(|at| format!("{}{}", grid.at(at), wall(RIGHT, at, '|'))).collect();
            self.line(&format!("{}{inner}", wall(LEFT, cells.clone().next()?, '|')));
            self.line(&across(DOWN));
        }
        Some(())
    }
}
