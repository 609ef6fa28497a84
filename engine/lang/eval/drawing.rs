//! What the statements of `draw` make.

use super::{Evaluated, Machine};
use crate::lang::check::code;
use crate::lang::{Color, Expr, Point, Value};

/// One thing that a drawing has made.
pub enum Mark {
    Paint(Painted),
    /// Paint with no symbol, which only a page shows.
    Overlay(Painted),
    Button(Button),
    Line(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Painted {
    pub cells: Vec<Point>,
    pub symbol: String,
    pub color: Option<Color>,
    /// What a page shows in place of the symbol.
    pub look: Option<String>,
    /// Whether it is one cell or one piece, which moves as a whole.
    pub rigid: bool,
    /// Whether it is the same in every state.
    pub is_scenery: bool,
}

/// One way for a player to make the move of a label, if that is legal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Button {
    pub label: String,
    pub text: Option<String>,
    /// A cell of each is tapped in turn.
    pub taps: Vec<Vec<Point>>,
    /// Its characters are typed in turn.
    pub keys: Option<String>,
    pub direction: Option<Point>,
}

impl Painted {
    /// The first cell and the length of each run of its cells along a row.
    pub fn runs(&self) -> Vec<(Point, usize)> {
        let mut cells = self.cells.clone();
        cells.sort_unstable();
        cells.dedup();
        cells.chunk_by(|&left, &right| left + Point::RIGHT == right).map(|run| (run[0], run.len())).collect()
    }
}

impl Machine<'_> {
    pub(super) fn paint(
        &mut self,
        code::Paint { cells, symbol, color, look, is_scenery }: &code::Paint,
    ) -> Evaluated<()> {
        let shape = self.eval(cells)?;
        let (cells, rigid) = (self.context.cells(&shape)?, matches!(shape, Value::Cell(_) | Value::Piece(_)));
        if !cells.is_empty() {
            let mark = if symbol.is_some() { Mark::Paint } else { Mark::Overlay };
            let (symbol, look) = (self.optional_text(symbol)?.unwrap_or_default(), self.optional_text(look)?);
            self.marks.push(mark(Painted { cells, symbol, color: *color, look, rigid, is_scenery: *is_scenery }));
        }
        Ok(())
    }

    pub(super) fn button(&mut self, code::Button { label, text, taps, key }: &code::Button) -> Evaluated<()> {
        let mut button = Button { label: self.text(label)?, text: self.optional_text(text)?, ..Button::default() };
        for cells in taps {
            let cells = self.eval(cells)?;
            button.taps.push(self.context.cells(&cells)?);
        }
        match key.as_ref().map(|key| self.eval(key)).transpose()? {
            Some(Value::Dir(step)) => button.direction = Some(step),
            key => button.keys = key.filter(Value::is_some).map(|keys| keys.to_string()),
        }
        self.marks.push(Mark::Button(button));
        Ok(())
    }

    fn optional_text(&mut self, text: &Option<Expr>) -> Evaluated<Option<String>> {
        text.as_ref().map(|text| self.text(text)).transpose()
    }
}
