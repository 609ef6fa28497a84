//! Statements.

use super::binder::many_binders;
use super::code::{Expr, Jump, Place, Slot, Stmt};
use super::expansion::MAX_SIZE;
use super::scope::Binding;
use super::types::Type;
use super::{Checked, Checker, Nested, Role, Stage, fail};
use crate::lang::syntax::ast::{self, ExprKind as Ast, Name, Pattern, StmtKind};
use crate::lang::{Diagnostic, Span};

pub fn unused_value(span: Span) -> Diagnostic {
    error!("this value is not used").at(span).hint("write `require ...` to test it, or `name = ...` to keep it")
}

impl<'a> Checker<'a> {
    pub fn block(&mut self, block: &'a ast::Block) -> Vec<Stmt> {
        let mut out = Vec::new();
        self.scoped(|checker| checker.statements(&block.kind, &mut out));
        out
    }

    pub fn statements(&mut self, body: &'a [ast::Stmt], out: &mut Vec<Stmt>) {
        for stmt in body {
            let result = self.nested(stmt.span, |checker| checker.statement(stmt, out));
            if let (None, StmtKind::Let(pattern, _)) = (self.mistakes.report(result), &stmt.kind) {
                self.scope.declare_broken(pattern, Role::Local);
            }
        }
    }

    pub fn stored(&mut self, value: Expr, out: &mut Vec<Stmt>) -> Slot {
        let slot = self.scope.new_slot(value.ty.clone());
        out.push(Stmt::Let(slot, value));
        slot
    }

    /// Works the value out now, and gives a read of it.
    pub fn kept(&mut self, value: Expr, out: &mut Vec<Stmt>) -> Expr {
        let (span, slot) = (value.span, self.stored(value, out));
        self.scope.slot(slot, span)
    }

    fn allow(&self, word: &str, stage: Stage, span: Span) -> Checked<()> {
        let home = if stage != Stage::Rules { "`draw`" } else { "a move, `before` or `after`" };
        let error = error!("`{word}` belongs in {home}").at(span);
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
                if self.stage != Stage::Text {
                    self.mistakes.warn_of_hiding(pattern, &self.scope);
                }
                if let Pattern::Tuple(_) = pattern {
                    whole = self.kept(whole, out);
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
            StmtKind::Gain(amount) => {
                self.allow("gain", Stage::Rules, span)?;
                self.gain(amount)?
            }
            StmtKind::Roll(..) => {
                let error = error!("`roll` belongs directly in a move's body").at(span);
                return fail(error.hint("to roll only sometimes, write `roll d in if test then 1..=6 else [0]` there"));
            }
            StmtKind::If { arms, otherwise } => self.branch(arms, otherwise.as_ref())?,
            StmtKind::While { settles, test, body } => {
                self.rehearse(body, |checker| drop(checker.while_loop(test, body)));
                let (test, mut body) = self.while_loop(test, body)?;
                if *settles {
                    self.allow("settle", Stage::Rules, span)?;
                    body = [self.cycle_test(&body, span, out), body].concat();
                }
                Stmt::While(test, body)
            }
            StmtKind::For(binders, body) => {
                self.rehearse(body, |checker| drop(checker.for_loop(binders, body)));
                self.scoped(|checker| checker.for_loop(binders, body))?
            }
            StmtKind::Break => self.leave_loop("break", Jump::Break, span)?,
            StmtKind::Continue => self.leave_loop("continue", Jump::Continue, span)?,
            StmtKind::Return(value) => self.leave_body(value.as_ref(), span, out)?,
            StmtKind::Repeat(..) | StmtKind::Choose(_) => {
                let error = error!("`choose` and `repeat` belong directly in a move's body").at(span);
                return fail(error.hint(
                    "they make several moves of one: move this out of the `if` or loop, and filter it with `where`",
                ));
            }
            StmtKind::Paint { cells, symbol, color, look } => {
                self.allow("paint", Stage::Drawing, span)?;
                self.paint(cells, symbol.as_ref(), color.as_ref(), look.as_ref())?
            }
            StmtKind::Button { label, text, taps, key } => {
                self.allow("button", Stage::Drawing, span)?;
                self.button(label, text.as_ref(), taps, key.as_ref())?
            }
            StmtKind::Print(line) => {
                self.allow("print", if self.stage == Stage::Text { Stage::Text } else { Stage::Drawing }, span)?;
                Stmt::Print(self.hole(line)?)
            }
            StmtKind::Assign { targets, operator, values } => {
                return self.assignment(targets, *operator, values, span, out);
            }
            StmtKind::Expr(ast::Expr { kind: Ast::Call(name, arguments), .. }) => {
                return self.procedure(name, arguments, span, out);
            }
            StmtKind::Expr(value) => match &value.kind {
                Ast::Name(text)
                    if matches!(self.scope.peek(text).map(|entry| &entry.binding), Some(Binding::Def(..))) =>
                {
                    return self.procedure(&Name { text: text.clone(), span }, &[], span, out);
                }
                Ast::Name(text) if let ("again", Some(slot), None) = (&**text, self.again, self.scope.peek(text)) => {
                    self.allow("again", Stage::Rules, span)?;
                    Stmt::Assign(Place { slot, path: Vec::new(), span }, Expr::truth(true, span))
                }
                Ast::Infix("==", ..) => {
                    let error = error!("`==` compares, and nothing uses its answer").at(span);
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
        let (condition, then) = (self.mistakes.report(condition), self.block(&arms[0].1));
        let rest = match arms.get(1) {
            Some((next, _)) => vec![self.nested(next.span, |checker| checker.branch(&arms[1..], otherwise))?],
            None => otherwise.map(|block| self.block(block)).unwrap_or_default(),
        };
        Ok(Stmt::If(condition.ok_or(None)?, then, rest))
    }

    /// A loop that assigns `let best = none` or `let seen = []` tells their types only as it goes, so it is
    /// checked once for those alone.
    fn rehearse(&mut self, body: &ast::Block, check: impl FnOnce(&mut Self)) {
        if self.scope.untyped_variables().any(|name| self.effects.assigns(&body.kind, name)) {
            let (errors, size) = (self.mistakes.errors.len(), self.expansion.size);
            self.scoped(check);
            // Running out of room is reported once only.
            if self.expansion.size - size < MAX_SIZE {
                self.mistakes.errors.truncate(errors);
            }
        }
    }

    fn while_loop(&mut self, condition: &'a ast::Expr, body: &'a ast::Block) -> Checked<(Expr, Vec<Stmt>)> {
        let condition = self.expect(condition, &Type::Bool);
        let body = self.loop_body(body);
        Ok((condition?, body))
    }

    fn for_loop(&mut self, binders: &'a [ast::Binder], body: &'a ast::Block) -> Checked<Stmt> {
        many_binders(binders)?;
        let mut checked = Vec::new();
        for at in 0..binders.len() {
            // A loop's member is read where it stands, so it needs no copy.
            checked.push(self.choice(&binders[at..], &body.kind, false)?.binder);
        }
        Ok(Stmt::For(checked, self.loop_body(body)))
    }
}
