//! Statements.

use super::code::{Color, Expr, Slot, Stmt};
use super::expr::MAX_SIZE;
use super::scope::{Binding, Entry};
use super::types::Type;
use super::{Checked, Checker, Role, Stage, Typed, fail};
use crate::lang::source::{Diagnostic, Span, nearest};
use crate::lang::syntax::ast::{self, ExprKind as Ast, Name, Pattern, StmtKind};

pub fn unused_value(span: Span) -> Diagnostic {
    Diagnostic::error("this value is not used")
        .at(span)
        .hint("write `require ...` to test it, or `name = ...` to keep it")
}

impl<'a> Checker<'a> {
    pub fn block(&mut self, block: &'a ast::Block) -> Vec<Stmt> {
        let mut out = Vec::new();
        self.scoped(|checker| checker.statements(&block.kind, &mut out));
        out
    }

    pub fn statements(&mut self, body: &'a [ast::Stmt], out: &mut Vec<Stmt>) {
        let mut guard = None;
        for stmt in body {
            let first = out.len();
            let result = self.nested(stmt.span, |checker| checker.statement(stmt, out));
            if let (None, StmtKind::Let(pattern, _)) = (self.report(result), &stmt.kind) {
                self.declare_broken(pattern, Role::Local);
            }
            if let Some(flag) = guard {
                let guarded = out.split_off(first);
                out.push(Stmt::If(Expr::slot(flag, stmt.span), Vec::new(), guarded));
            }
            guard = guard.or(self.flag_set_by(stmt));
        }
    }

    pub fn stored(&mut self, value: Typed, out: &mut Vec<Stmt>) -> Slot {
        let slot = self.new_slot(value.ty);
        out.push(Stmt::Let(slot, value.expr));
        slot
    }

    fn allow(&self, word: &str, stage: Stage, span: Span) -> Checked<()> {
        let home = if stage == Stage::Drawing { "`draw`" } else { "a move, `before` or `after`" };
        let error = Diagnostic::error(format!("`{word}` belongs in {home}")).at(span);
        match self.own_slots {
            Some(_) => fail(
                error
                    .note("a `def` that returns a value can do nothing else")
                    .hint("move this line to where the `def` is used"),
            ),
            None if self.stage != stage && word == "print" => fail(
                error.hint("`output \"...\"` says what a solved case prints, and `draw { ... }` how a state looks"),
            ),
            None if self.stage != stage => fail(error),
            None => Ok(()),
        }
    }

    fn statement(&mut self, stmt: &'a ast::Stmt, out: &mut Vec<Stmt>) -> Checked<()> {
        let span = stmt.span;
        let checked = match &stmt.kind {
            StmtKind::Let(pattern, value) => {
                let mut whole = self.taken(value, out)?;
                self.warn_of_hiding(pattern);
                if let Pattern::Tuple(_) = pattern {
                    whole.expr = Expr::slot(self.stored(whole.clone(), out), value.span);
                }
                return self.bind_pattern(pattern, whole, Role::Local, |checker, part| {
                    Binding::Variable(checker.stored(part, out))
                });
            }
            StmtKind::Require(condition) => {
                self.allow("require", Stage::Rules, span)?;
                Stmt::Require(self.expect(condition, &Type::Bool)?)
            }
            StmtKind::Cost(amount) => {
                self.allow("cost", Stage::Rules, span)?;
                Stmt::Cost(self.expect(amount, &Type::Int)?)
            }
            StmtKind::If { arms, otherwise } => self.branch(arms, otherwise.as_ref())?,
            StmtKind::While(condition, body) => {
                self.rehearse(body, |checker| drop(checker.while_loop(condition, body, &mut Vec::new())));
                self.while_loop(condition, body, out)?
            }
            StmtKind::For(binders, body) => {
                self.rehearse(body, |checker| drop(checker.for_loop(binders, body, &mut Vec::new())));
                self.scoped(|checker| checker.for_loop(binders, body, out))?
            }
            StmtKind::Break => return self.leave_loop("break", span, out),
            StmtKind::Continue => return self.leave_loop("continue", span, out),
            StmtKind::Return(value) => return self.leave_def(value.as_ref(), span, out),
            StmtKind::Repeat(..) | StmtKind::Choose(_) => {
                let error = Diagnostic::error("`choose` and `repeat` belong directly in a move's body").at(span);
                return fail(error.hint(
                    "they make several moves of one: move this out of the `if` or loop, and filter it with `where`",
                ));
            }
            StmtKind::Paint { cells, symbol, color } => {
                self.allow("paint", Stage::Drawing, span)?;
                let cells = self.expr(cells)?;
                if !cells.ty.is_cells() {
                    return fail(cells.mismatch("a cell, piece, region or list of them"));
                }
                Stmt::Paint {
                    cells: cells.expr,
                    symbol: self.expr(symbol)?.expr,
                    color: color.as_ref().map(self::color).transpose()?,
                }
            }
            StmtKind::Print(line) => {
                self.allow("print", Stage::Drawing, span)?;
                Stmt::Print(self.expr(line)?.expr)
            }
            StmtKind::Assign { targets, operator, values } => {
                return self.assignment(targets, *operator, values, span, out);
            }
            StmtKind::Expr(ast::Expr { kind: Ast::Call(name, arguments), .. }) => {
                return self.procedure(name, arguments, span, out);
            }
            StmtKind::Expr(value) => match &value.kind {
                Ast::Name(text) if matches!(self.peek(text).map(|entry| &entry.binding), Some(Binding::Def(..))) => {
                    return self.procedure(&Name { text: text.clone(), span }, &[], span, out);
                }
                Ast::Infix("==", ..) => {
                    let error = Diagnostic::error("`==` compares, and nothing uses its answer").at(span);
                    return fail(error.hint("write `=` to assign, or put `require` in front to demand it"));
                }
                _ => return self.expr(value).and_then(|_| fail(unused_value(span))),
            },
        };
        out.push(checked);
        Ok(())
    }

    fn branch(&mut self, arms: &'a [(ast::Expr, ast::Block)], otherwise: Option<&'a ast::Block>) -> Checked<Stmt> {
        let condition = self.expect(&arms[0].0, &Type::Bool);
        let (condition, then) = (self.report(condition), self.block(&arms[0].1));
        let rest = match arms.get(1) {
            Some((next, _)) => vec![self.nested(next.span, |checker| checker.branch(&arms[1..], otherwise))?],
            None => otherwise.map(|block| self.block(block)).unwrap_or_default(),
        };
        Ok(Stmt::If(condition.ok_or(None)?, then, rest))
    }

    /// A loop that assigns `let best = none` or `let seen = []` tells their types only as it goes, so it is
    /// checked once for those alone.
    fn rehearse(&mut self, body: &ast::Block, check: impl FnOnce(&mut Self)) {
        let is_open = |entry: &Entry| {
            matches!(entry.binding, Binding::Variable(slot) if !self.slot_types[slot].is_known())
                && self.assigns(&body.kind, &self.symbols[entry.symbol].name)
        };
        if self.scope.iter().any(is_open) {
            let (errors, size) = (self.errors.len(), self.size);
            self.scoped(check);
            // Running out of room is reported once only.
            if self.size - size < MAX_SIZE {
                self.errors.truncate(errors);
            }
        }
    }

    fn while_loop(&mut self, condition: &'a ast::Expr, body: &'a ast::Block, out: &mut Vec<Stmt>) -> Checked<Stmt> {
        let condition = self.expect(condition, &Type::Bool);
        let (goes_on, body) = self.loop_body(body, out);
        Ok(Stmt::While(goes_on.into_iter().chain([condition?]).reduce(Expr::and).ok_or(None)?, body))
    }

    fn for_loop(&mut self, binders: &'a [ast::Binder], body: &'a ast::Block, out: &mut Vec<Stmt>) -> Checked<Stmt> {
        self.many_binders(binders)?;
        let mut checked = Vec::new();
        for at in 0..binders.len() {
            // A loop's member is read where it stands, so it needs no copy.
            checked.push(self.choice(&binders[at..], &body.kind, false)?.binder);
        }
        let (goes_on, body) = self.loop_body(body, out);
        for binder in &mut checked {
            binder.filter = goes_on.clone().into_iter().chain(binder.filter.take()).reduce(Expr::and);
        }
        Ok(Stmt::For(checked, body))
    }
}

fn color(name: &Name) -> Checked<Color> {
    let known = Color::NAMED.iter().find(|(spelling, _)| *spelling == name.text).map(|&(_, color)| color);
    let error = Diagnostic::error(format!("no colour is named `{}`", name.text)).at(name.span);
    let spellings = Color::NAMED.map(|(spelling, _)| spelling);
    known.ok_or_else(|| match nearest(&name.text, spellings) {
        Some(meant) => Some(error.hint(format!("did you mean `{meant}`?"))),
        None => Some(error.hint(format!("the colours are {}", spellings.join(", ")))),
    })
}
