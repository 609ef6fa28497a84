//! The statements of `draw`.

use super::code::{Button, Color, Expr, Paint, Stmt};
use super::expr::plain_text;
use super::types::Type;
use super::{Checked, Checker, fail};
use crate::lang::nearest;
use crate::lang::syntax::ast::{self, Name};

/// What a sprite is made of. `page/looks.js` has the colour of each.
const PIXELS: &str = ".#+-roygcbpinawk";
const MOST_PIXELS_ACROSS: usize = 16;

impl<'a> Checker<'a> {
    pub fn paint(
        &mut self,
        cells: &'a ast::Expr,
        symbol: Option<&'a ast::Expr>,
        color: Option<&Name>,
        look: Option<&'a ast::Expr>,
    ) -> Checked<Stmt> {
        look.into_iter().try_for_each(check_sprite)?;
        Ok(Stmt::Paint(Box::new(Paint {
            cells: self.painted_cells(cells)?,
            symbol: symbol.map(|symbol| self.expr(symbol)).transpose()?,
            color: color.map(self::color).transpose()?,
            look: look.map(|look| self.expr(look)).transpose()?,
            is_scenery: false,
        })))
    }

    pub fn button(
        &mut self,
        label: &'a ast::Expr,
        text: Option<&'a ast::Expr>,
        taps: &'a [ast::Expr],
        key: Option<&'a ast::Expr>,
    ) -> Checked<Stmt> {
        if text.is_none() && taps.is_empty() && key.is_none() {
            let error = error!("this button says nothing of its move").at(label.span);
            return fail(error.hint("add `as \"text\"`, `at cells` or `key 'k'`"));
        }
        Ok(Stmt::Button(Box::new(Button {
            label: self.expect(label, &Type::Text)?,
            text: text.map(|text| self.expect(text, &Type::Text)).transpose()?,
            taps: taps.iter().map(|cells| self.painted_cells(cells)).collect::<Checked<_>>()?,
            key: key.map(|key| self.key(key)).transpose()?,
        })))
    }

    fn painted_cells(&mut self, cells: &'a ast::Expr) -> Checked<Expr> {
        let cells = self.expr(cells)?;
        if cells.ty.is_cells() { Ok(cells) } else { fail(cells.mismatch("a cell, piece, region or list of them")) }
    }

    fn key(&mut self, key: &'a ast::Expr) -> Checked<Expr> {
        let key = self.expr(key)?;
        match key.ty {
            Type::Text | Type::Int | Type::Dir => Ok(key),
            _ => fail(key.mismatch("the text or the number to type, or a direction")),
        }
    }
}

/// Only a sprite that is written out can be checked. In any other, a page leaves out what it does not know.
fn check_sprite(look: &ast::Expr) -> Checked<()> {
    let Some(text) = plain_text(look).ok().filter(|text| text.contains('\n')) else { return Ok(()) };
    let rows: Vec<&str> = text.split('\n').collect();
    let error = match text.chars().find(|&pixel| pixel != '\n' && !PIXELS.contains(pixel)) {
        Some(pixel) => error!("`{pixel}` is not a pixel of a sprite").hint(
            "`.` is clear, `#` the paint's colour, `+` lighter and `-` darker; the other colours are roygcbpinawk",
        ),
        None if rows.iter().any(|row| row.len() != rows[0].len()) => error!("the rows of this sprite differ in length"),
        None if rows.len().max(rows[0].len()) > MOST_PIXELS_ACROSS => {
            error!("a sprite has at most {MOST_PIXELS_ACROSS} rows and {MOST_PIXELS_ACROSS} columns")
        }
        None => return Ok(()),
    };
    fail(error.at(look.span))
}

fn color(name: &Name) -> Checked<Color> {
    let known = Color::NAMED.iter().find(|(spelling, _)| *spelling == name.text).map(|&(_, color)| color);
    let error = error!("no colour is named `{}`", name.text).at(name.span);
    let spellings = Color::NAMED.map(|(spelling, _)| spelling);
    known.ok_or_else(|| match nearest(&name.text, spellings) {
        Some(meant) => Some(error.hint(format!("did you mean `{meant}`?"))),
        None => Some(error.hint(format!("the colours are {}", spellings.join(", ")))),
    })
}
