//! `break`, `continue` and `return`. Each is rewritten as setting a flag, which guards the statements that it skips.

use super::binder::contains;
use super::code::{Expr, Place, Slot, Stmt};
use super::types::Type;
use super::{Checked, Checker, Typed, fail};
use crate::lang::source::{Diagnostic, Span};
use crate::lang::syntax::ast::{self, Name, StmtKind};
use crate::lang::value::Value;

/// Something that can be left early. It has a flag only if its body may do so.
#[derive(Clone, Copy)]
pub enum Exit {
    /// `round` ends the round under way, and is there only if the body has a `continue`.
    Loop {
        flag: Option<Slot>,
        round: Option<Slot>,
    },
    Def {
        flag: Option<Slot>,
        result: Option<Slot>,
    },
}

impl Exit {
    /// Its flags, the one that guards its statements first.
    fn flags(&self) -> impl Iterator<Item = Slot> + use<> {
        let flags = match *self {
            Exit::Loop { flag, round } => [round, flag],
            Exit::Def { flag, .. } => [flag, None],
        };
        flags.into_iter().flatten()
    }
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

/// Whether `wanted` is among these statements, outside any inner loop.
fn holds(body: &[ast::Stmt], wanted: &StmtKind) -> bool {
    body.iter().any(|stmt| match &stmt.kind {
        StmtKind::If { arms, otherwise } => {
            arms.iter().map(|(_, arm)| arm).chain(otherwise).any(|arm| holds(&arm.kind, wanted))
        }
        kind => kind == wanted,
    })
}

/// Whether one of these statements may leave the loop that holds them.
fn may_leave(body: &[ast::Stmt]) -> bool {
    holds(body, &StmtKind::Break) || may_return(body)
}

fn assigned(slot: Slot, value: Expr) -> Stmt {
    Stmt::Assign(Place { slot, path: Vec::new(), span: value.span }, value)
}

fn raised(flag: Slot, span: Span) -> Stmt {
    assigned(flag, Expr::literal(Value::Bool(true), span))
}

impl<'a> Checker<'a> {
    fn new_flag(&mut self, span: Span, out: &mut Vec<Stmt>) -> Slot {
        self.stored(Typed { expr: Expr::literal(Value::Bool(false), span), ty: Type::Bool }, out)
    }

    /// The flag that must guard what follows this statement.
    pub fn flag_set_by(&self, stmt: &ast::Stmt) -> Option<Slot> {
        let stmt = std::slice::from_ref(stmt);
        self.exits.last()?.flags().next().filter(|_| may_leave(stmt) || holds(stmt, &StmtKind::Continue))
    }

    /// The test that the loop has not been left, if it can be, and its body.
    pub fn loop_body(&mut self, body: &'a ast::Block, out: &mut Vec<Stmt>) -> (Option<Expr>, Vec<Stmt>) {
        let flag = may_leave(&body.kind).then(|| self.new_flag(body.span, out));
        let mut checked = Vec::new();
        let round = holds(&body.kind, &StmtKind::Continue).then(|| self.new_flag(body.span, &mut checked));
        self.exits.push(Exit::Loop { flag, round });
        checked.extend(self.block(body));
        self.exits.pop();
        (flag.map(|slot| Expr::slot(slot, body.span).negated()), checked)
    }

    pub fn def_body(&mut self, body: &'a [ast::Stmt], result: Option<Slot>, span: Span, out: &mut Vec<Stmt>) {
        let flag = may_return(body).then(|| self.new_flag(span, out));
        self.exits.push(Exit::Def { flag, result });
        self.statements(body, out);
        self.exits.pop();
    }

    /// Statements of a rule, which a `return` ends.
    pub fn rule_body(&mut self, body: &'a [ast::Stmt], span: Span) -> Vec<Stmt> {
        let mut out = Vec::new();
        self.scoped(|checker| checker.def_body(body, None, span, &mut out));
        out
    }

    /// The value that a `def` gives once its statements have run.
    pub fn function_body(&mut self, name: &Name, body: &'a [ast::Stmt], out: &mut Vec<Stmt>) -> Checked<Typed> {
        if let Some((ast::Stmt { kind: StmtKind::Return(Some(value)), .. }, before)) = body.split_last()
            && !may_return(before)
        {
            self.statements(before, out);
            return self.expr(value);
        }
        if !always_returns(body) {
            let error = Diagnostic::error(format!("`{}` may reach its end without a value", name.text)).at(name.span);
            return fail(error.hint("make its last line a `return`"));
        }
        let result = self.stored(Typed { expr: Expr::literal(Value::None, name.span), ty: Type::Unknown }, out);
        self.def_body(body, Some(result), name.span, out);
        // With mistakes about, a result of no known type would only give more of them.
        let is_sound = self.errors.is_empty() || self.slot_types[result].is_known();
        is_sound.then(|| Typed { expr: Expr::slot(result, name.span), ty: self.slot_types[result].clone() }).ok_or(None)
    }

    pub fn leave_loop(&self, word: &str, span: Span, out: &mut Vec<Stmt>) -> Checked<()> {
        let Some(&Exit::Loop { flag, round }) = self.exits.last() else {
            let error = Diagnostic::error(format!("`{word}` belongs in a `while` or a `for`")).at(span);
            return fail(error.hint("to end a move or a `repeat` where a test fails, write `require test`"));
        };
        out.extend(round.into_iter().chain(flag.filter(|_| word == "break")).map(|flag| raised(flag, span)));
        Ok(())
    }

    pub fn leave_def(&mut self, value: Option<&'a ast::Expr>, span: Span, out: &mut Vec<Stmt>) -> Checked<()> {
        let Some(&Exit::Def { result, .. }) = self.exits.first() else {
            let error =
                Diagnostic::error("`return` belongs in a `def`, or in a move below its last `choose` or `repeat`")
                    .at(span);
            return fail(error.hint("write `require test` to forbid a move, or put the rest of it in an `if`"));
        };
        if let Some(result) = result {
            let lacking =
                Diagnostic::error("this `return` gives no value, but another in the same `def` does").at(span);
            let value = self.expr(value.ok_or(lacking.hint("give it one, such as `none`"))?)?;
            let value = value.coerced(&self.slot_types[result]);
            let value = value.map_err(|error| error.map(|e| e.note("every `return` must give the same type")))?;
            self.slot_types[result] = value.ty;
            out.push(assigned(result, value.expr));
        } else if value.is_some() {
            let error = Diagnostic::error("a move gives no value").at(span);
            return fail(error.hint("write `require test` to forbid it, or `return` alone to end it here"));
        }
        out.extend(self.exits.iter().flat_map(Exit::flags).map(|flag| raised(flag, span)));
        Ok(())
    }
}
