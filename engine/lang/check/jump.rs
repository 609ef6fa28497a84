//! `break`, `continue` and `return`, and the bodies that they leave.

use super::binder::contains;
use super::code::{Expr, Jump, Place, Slot, Stmt};
use super::{Checked, Checker, Nested, fail};
use crate::lang::syntax::ast::{self, Name, StmtKind};
use crate::lang::{Diagnostic, Span};

/// What a jump could leave from here.
#[derive(Clone, Copy, Default)]
pub struct Enclosing {
    is_in_loop: bool,
    is_in_body: bool,
    /// Where `return` puts its value, if the body gives one.
    result: Option<Slot>,
}

pub fn gives_value(body: &[ast::Stmt]) -> bool {
    contains(body, &|stmt| matches!(stmt, StmtKind::Return(Some(_))))
}

pub fn may_return(body: &[ast::Stmt]) -> bool {
    contains(body, &|stmt| matches!(stmt, StmtKind::Return(_)))
}

fn always_returns(body: &[ast::Stmt]) -> bool {
    body.iter().any(|stmt| match &stmt.kind {
        StmtKind::Return(_) => true,
        StmtKind::If { arms, otherwise: Some(last) } => {
            arms.iter().map(|(_, arm)| arm).chain([last]).all(|arm| always_returns(&arm.kind))
        }
        _ => false,
    })
}

impl<'a> Checker<'a> {
    pub fn loop_body(&mut self, body: &'a ast::Block) -> Vec<Stmt> {
        let was_in_loop = std::mem::replace(&mut self.enclosing.is_in_loop, true);
        let checked = self.block(body);
        self.enclosing.is_in_loop = was_in_loop;
        checked
    }

    /// Statements that a `return` ends.
    pub fn body(&mut self, body: &'a [ast::Stmt], result: Option<Slot>) -> Vec<Stmt> {
        let outer = std::mem::replace(&mut self.enclosing, Enclosing { is_in_loop: false, is_in_body: true, result });
        let mut checked = Vec::new();
        self.scoped(|checker| checker.statements(body, &mut checked));
        self.enclosing = outer;
        if may_return(body) { vec![Stmt::Body(checked)] } else { checked }
    }

    /// The value that a `def` gives once its statements have run.
    pub fn function_body(&mut self, name: &Name, body: &'a [ast::Stmt], out: &mut Vec<Stmt>) -> Checked<Expr> {
        if let Some((ast::Stmt { kind: StmtKind::Return(Some(value)), .. }, before)) = body.split_last()
            && !may_return(before)
        {
            self.statements(before, out);
            return self.expr(value);
        }
        if !always_returns(body) {
            let error = error!("`{}` may reach its end without a value", name.text).at(name.span);
            return fail(error.hint("make its last line a `return`"));
        }
        let result = self.stored(Expr::none(name.span), out);
        out.extend(self.body(body, Some(result)));
        // With mistakes about, a result of no known type would only give more of them.
        let result = self.scope.slot(result, name.span);
        if self.mistakes.errors.is_empty() || result.ty.is_known() { Ok(result) } else { Err(None) }
    }

    pub fn leave_loop(&self, word: &str, jump: Jump, span: Span) -> Checked<Stmt> {
        if !self.enclosing.is_in_loop {
            let error = error!("`{word}` belongs in a `while` or a `for`").at(span);
            return fail(error.hint("to end a move or a `repeat` where a test fails, write `require test`"));
        }
        Ok(Stmt::Jump(jump))
    }

    pub fn leave_body(&mut self, value: Option<&'a ast::Expr>, span: Span, out: &mut Vec<Stmt>) -> Checked<Stmt> {
        let refuse = |message: &str, hint: &str| fail(Diagnostic::error(message).at(span).hint(hint));
        match (self.enclosing.result, value) {
            _ if !self.enclosing.is_in_body => refuse(
                "`return` belongs in a `def`, or in a move below its last `choose` or `repeat`",
                "write `require test` to forbid a move, or put the rest of it in an `if`",
            ),
            (Some(_), None) => refuse(
                "this `return` gives no value, but another in the same `def` does",
                "give it one, such as `none`",
            ),
            (None, Some(_)) => {
                refuse("a move gives no value", "write `require test` to forbid it, or `return` alone to end it here")
            }
            (None, None) => Ok(Stmt::Jump(Jump::Return)),
            (Some(slot), Some(value)) => {
                let value = self.expr(value)?.coerced(&self.scope.slot_types[slot]);
                let value = value.map_err(|error| error.map(|e| e.note("every `return` must give the same type")))?;
                self.scope.slot_types[slot] = value.ty.clone();
                out.push(Stmt::Assign(Place { slot, path: Vec::new(), span: value.span }, value));
                Ok(Stmt::Jump(Jump::Return))
            }
        }
    }
}
