//! A picture of one position, and that picture as text.

use crate::lang::{Button, Painted, Point, Region, Size, printable};
use std::sync::Arc;
use unicode_width::UnicodeWidthStr;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Drawing {
    /// The extent of the picture, if it has one, and the cell at its top left.
    pub frame: Option<(Size, Point)>,
    /// Without a board, the frame is as large as the paint.
    pub has_board: bool,
    /// If the board has thin walls: the cells that can be left in each of `Point::ORTHOGONAL`.
    pub exits: Option<[Arc<Region>; 4]>,
    /// Later ones lie on top.
    pub shapes: Vec<Painted>,
    /// Only for pages, where they lie over the shapes and may lie outside the frame.
    pub overlays: Vec<Painted>,
    pub buttons: Vec<Button>,
    /// Text that goes under the picture.
    pub lines: Vec<String>,
}

impl Drawing {
    pub fn text(&self) -> String {
        self.styled(&|symbol, _| symbol.to_owned())
    }

    /// The first and the last cell of the picture.
    pub fn corners(&self) -> Option<[Point; 2]> {
        self.frame.map(|(size, corner)| [corner, corner + size.cell(size.cells() - 1)])
    }

    /// Each thin wall, as a cell and the step that it bars.
    pub fn walls(&self) -> Vec<(Point, Point)> {
        let (Some((size, _)), Some(exits)) = (self.frame, &self.exits) else { return Vec::new() };
        let sides = exits.iter().zip(Point::ORTHOGONAL);
        sides
            .flat_map(|(open, step)| (0..size.cells()).filter(|&at| !open.has(at)).map(move |at| (size.cell(at), step)))
            .collect()
    }

    /// As `text`, with each symbol passed through `style`. Control characters are spelled out first.
    pub fn styled(&self, style: &dyn Fn(&str, &Painted) -> String) -> String {
        let mut lines = self.frame.map(|(size, corner)| self.picture(size, corner, style)).unwrap_or_default();
        lines.extend(self.lines.iter().map(|line| printable(line).into_owned()));
        lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
    }

    fn picture(&self, size: Size, corner: Point, style: &dyn Fn(&str, &Painted) -> String) -> Vec<String> {
        let symbols: Vec<String> =
            self.shapes.iter().map(|shape| printable(&shape.symbol).replace(['\n', '\t'], " ")).collect();
        let mut top = vec![u32::MAX; size.cells()];
        for (at, shape) in self.shapes.iter().enumerate() {
            shape.cells.iter().filter_map(|&cell| size.index(cell - corner)).for_each(|index| top[index] = at as u32);
        }
        let width = symbols.iter().map(|symbol| symbol.width()).max().unwrap_or(1).max(1);
        let between =
            if symbols.iter().any(|symbol| symbol.width() > 1 && symbol.chars().count() > 1) { " " } else { "" };
        let cell = |index: usize| match symbols.get(top[index] as usize) {
            Some(symbol) => " ".repeat(width - symbol.width()) + &style(symbol, &self.shapes[top[index] as usize]),
            None => format!("{:>width$}", "."),
        };
        let mut lines = Vec::new();
        for line in 0..size.layers * size.rows {
            let row = line * size.columns..(line + 1) * size.columns;
            lines.extend((line > 0 && line % size.rows == 0).then(String::new));
            let Some([up, down, left, right]) = &self.exits else {
                lines.push(row.map(cell).collect::<Vec<_>>().join(between));
                continue;
            };
            let across = |open: &Region| {
                row.clone()
                    .map(|index| (if open.has(index) { " " } else { "-" }).repeat(width) + "+")
                    .collect::<String>()
            };
            let side = |open: &Region, index: usize| if open.has(index) { " " } else { "|" };
            lines.extend((line == 0).then(|| format!("+{}", across(up))));
            lines.push(
                side(left, row.start).to_owned()
                    + &row.clone().map(|index| cell(index) + side(right, index)).collect::<String>(),
            );
            lines.push(format!("+{}", across(down)));
        }
        lines
    }
}
