//! Keeps the writing out of `def`s from running away.

use super::Checked;
use super::code::Expr;
use crate::lang::syntax::MAX_DEPTH;
use crate::lang::{Diagnostic, Span};

/// The most expressions in a spec, once every use of a `def` is expanded.
pub const MAX_SIZE: usize = 200_000;

#[derive(Default)]
pub struct Expansion {
    depth: usize,
    pub size: usize,
}

impl Expansion {
    /// Counts one more expression, one level down. Only the first to pass a limit is reported.
    pub fn enter(&mut self, span: Span) -> Checked<()> {
        self.size += 1;
        if self.size > MAX_SIZE || self.depth > MAX_DEPTH + MAX_DEPTH / 4 {
            let is_first = std::mem::replace(&mut self.size, 2 * MAX_SIZE) < 2 * MAX_SIZE;
            return Err(is_first.then(|| too_large(span)));
        }
        self.depth += 1;
        Ok(())
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    /// A second use of an expression. It counts, since copies of copies double at each level.
    pub fn copy(&mut self, expr: &Expr) -> Checked<Expr> {
        if self.size > MAX_SIZE {
            return Err(Some(too_large(expr.span)));
        }
        expr.descend(&mut |_| self.size += 1);
        Ok(expr.clone())
    }
}

fn too_large(span: Span) -> Diagnostic {
    let error = error!("the spec is too large or too deep once each `def` is written out").at(span);
    error.hint("keep a value that is used many times in a `let`")
}
