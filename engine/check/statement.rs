//! Statements. `break`, `+=` and the built-in procedures are rewritten here into simpler ones.

use super::binder::root;
use super::call::with_usage;
use super::code::{Color, Expr, ExprKind, Op, Place, Slot, Stmt};
use super::expr::offset;
use super::operator::infix;
use super::scope::Binding;
use super::types::Type;
use super::{Checked, Checker, Stage, Typed, fail};
use crate::source::{Diagnostic, Span, counted};
use crate::syntax::ast::{self, ExprKind as Ast, Name, Pattern, StmtKind};
use crate::value::Value;

pub fn unused_value(span: Span) -> Diagnostic {
    Diagnostic::error("this value is not used")
        .at(span)
        .hint("write `require ...` to test it, or `name = ...` to keep it")
}

/// Whether one of these statements may break out of the loop that holds them.
fn breaks(body: &[ast::Stmt]) -> bool {
    body.iter().any(|stmt| match &stmt.kind {
        StmtKind::Break => true,
        StmtKind::If { arms, otherwise } => {
            arms.iter().map(|(_, arm)| arm).chain(otherwise).any(|arm| breaks(&arm.kind))
        }
        _ => false,
    })
}

impl<'a> Checker<'a> {
    pub fn block(&mut self, block: &'a ast::Block) -> Vec<Stmt> {
        let mut out = Vec::new();
        self.scoped(|checker| checker.statements(&block.kind, &mut out));
        out
    }

    pub fn statements(&mut self, body: &'a [ast::Stmt], out: &mut Vec<Stmt>) {
        let mut may_have_broken = false;
        for stmt in body {
            let first = out.len();
            let result = self.nested(stmt.span, |checker| checker.statement(stmt, out));
            if let (None, StmtKind::Let(pattern, _)) = (self.report(result), &stmt.kind) {
                self.declare_broken(pattern);
            }
            if let (true, Some(&Some(flag))) = (may_have_broken, self.breaks.last()) {
                let guarded = out.split_off(first);
                out.push(Stmt::If(Expr::slot(flag, stmt.span), Vec::new(), guarded));
            }
            may_have_broken |= breaks(std::slice::from_ref(stmt));
        }
    }

    pub fn declare_broken(&mut self, pattern: &Pattern) {
        match pattern {
            Pattern::Name(name) => self.declare(name, "local name", Binding::Broken),
            Pattern::Tuple(names) => names.iter().for_each(|name| self.declare(name, "local name", Binding::Broken)),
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
            Some(_) => fail(error.note("a `def` that returns a value can do nothing else")),
            None if self.stage != stage => fail(error),
            None => Ok(()),
        }
    }

    fn statement(&mut self, stmt: &'a ast::Stmt, out: &mut Vec<Stmt>) -> Checked<()> {
        let span = stmt.span;
        let checked = match &stmt.kind {
            StmtKind::Let(pattern, value) => {
                let mut whole = self.expr(value)?;
                if let Pattern::Tuple(_) = pattern {
                    whole.expr = Expr::slot(self.stored(whole.clone(), out), value.span);
                }
                return self.bind_pattern(pattern, whole, |checker, part| Binding::Variable(checker.stored(part, out)));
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
                let condition = self.expect(condition, &Type::Bool);
                let (flag, body) = self.loop_body(body, out);
                Stmt::While(
                    flag.map(Expr::negated).into_iter().chain([condition?]).reduce(Expr::and).ok_or(None)?,
                    body,
                )
            }
            StmtKind::For(binders, body) => self.scoped(|checker| checker.for_loop(binders, body, out))?,
            StmtKind::Break => match self.breaks.last() {
                Some(&Some(slot)) => {
                    Stmt::Assign(Place { slot, path: Vec::new(), span }, Expr::literal(Value::Bool(true), span))
                }
                _ => return fail(Diagnostic::error("`break` belongs in a `while` or a `for`").at(span)),
            },
            StmtKind::Repeat(..) | StmtKind::Choose(_) => {
                let error = Diagnostic::error("`choose` and `repeat` belong directly in a move's body").at(span);
                return fail(
                    error.hint("they make several moves of one, so they cannot stand inside another statement"),
                );
            }
            StmtKind::Return(_) => {
                let error = Diagnostic::error("`return` can only be the last line of a `def`").at(span);
                return fail(error.hint("keep the result in a `let`, and leave a loop with `break`"));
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

    /// The body, and the flag that its `break` sets if it has one.
    fn loop_body(&mut self, body: &'a ast::Block, out: &mut Vec<Stmt>) -> (Option<Expr>, Vec<Stmt>) {
        let unset = Typed { expr: Expr::literal(Value::Bool(false), body.span), ty: Type::Bool };
        let flag = breaks(&body.kind).then(|| self.stored(unset, out));
        self.breaks.push(flag);
        let checked = self.block(body);
        self.breaks.pop();
        (flag.map(|slot| Expr::slot(slot, body.span)), checked)
    }

    fn for_loop(&mut self, binders: &'a [ast::Binder], body: &'a ast::Block, out: &mut Vec<Stmt>) -> Checked<Stmt> {
        self.many_binders(binders)?;
        let mut checked = Vec::new();
        for binder in binders {
            // A loop's member is read where it stands, so it needs no copy.
            checked.push(self.choice(binder, &body.kind, false)?.binder);
        }
        Ok(match self.loop_body(body, out) {
            (Some(flag), body) => Stmt::For(checked, vec![Stmt::If(flag, Vec::new(), body)]),
            (None, body) => Stmt::For(checked, body),
        })
    }

    fn assignment(
        &mut self,
        targets: &'a [ast::Expr],
        operator: Option<&str>,
        values: &'a [ast::Expr],
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> Checked<()> {
        if targets.len() != values.len() {
            let message =
                format!("this assigns {} to {}", counted(values.len(), "value"), counted(targets.len(), "place"));
            return fail(Diagnostic::error(message).at(span));
        }
        let mut pairs = Vec::new();
        for (target, value) in targets.iter().zip(values) {
            let (target, value) = (self.target(target)?, self.expr(value)?);
            let value = match operator {
                Some(operator) => infix(operator, target.clone(), value, span)?,
                None => value,
            };
            pairs.push((target, value));
        }
        self.assign_all(pairs, out)
    }

    /// Every index and value is worked out before anything is assigned.
    fn assign_all(&mut self, mut pairs: Vec<(Typed, Typed)>, out: &mut Vec<Stmt>) -> Checked<()> {
        if pairs.len() > 1 {
            for (target, value) in &mut pairs {
                target.expr = self.pinned(target.expr.clone(), out);
                value.expr = Expr::slot(self.stored(value.clone(), out), value.expr.span);
            }
        }
        for (target, value) in pairs {
            let (value, place) = (value.coerced(&target.ty)?, self.place(target.expr)?);
            if place.path.is_empty() {
                self.slot_types[place.slot] = value.ty;
            }
            out.push(Stmt::Assign(place, value.expr));
        }
        Ok(())
    }

    fn target(&mut self, target: &'a ast::Expr) -> Checked<Typed> {
        let typed = self.expr(target)?;
        if self.is_place(target) {
            return Ok(typed);
        }
        let Some((name, entry)) = root(target).and_then(|name| Some((name, self.peek(name)?))) else {
            return fail(Diagnostic::error("only a variable, or a part of one, can be assigned").at(target.span));
        };
        let role = self.symbols[entry.symbol].role;
        let error = Diagnostic::error(format!("the {role} `{name}` cannot be assigned")).at(target.span);
        fail(
            error
                .hint(format!("keep what moves change in a `state` variable, or make a copy with `let copy = {name}`")),
        )
    }

    /// The same place, with its indices fixed at what they are now.
    pub fn pinned(&mut self, place: Expr, out: &mut Vec<Stmt>) -> Expr {
        let ExprKind::Apply(op, mut operands) = place.kind else { return place };
        let mut pinned = vec![self.pinned(operands.remove(0), out)];
        for operand in operands {
            let span = operand.span;
            pinned.push(Expr::slot(self.stored(Typed { expr: operand, ty: Type::Unknown }, out), span));
        }
        Expr::apply(op, pinned, place.span)
    }

    fn place(&self, expr: Expr) -> Checked<Place> {
        let span = expr.span;
        let refuse = |message: &str, hint: &str| fail(Diagnostic::error(message).at(span).hint(hint));
        match expr.kind {
            ExprKind::Slot(slot) if self.own_slots.is_some_and(|first| slot < first) => refuse(
                "a `def` that returns a value cannot change the state",
                "leave out its `return`, and call it on a line of its own",
            ),
            ExprKind::Slot(slot) if self.stage != Stage::Rules && self.is_state(slot) => {
                refuse("only a move, `before` or `after` can change the state", "make a copy with `let`")
            }
            ExprKind::Slot(slot) => Ok(Place { slot, path: Vec::new(), span }),
            ExprKind::Apply(op @ (Op::Index | Op::Field(_) | Op::Gather | Op::Slice), mut operands) => {
                let mut place = self.place(operands.remove(0))?;
                if matches!(place.path.last(), Some((Op::Gather | Op::Slice, _))) {
                    return refuse("a part of a slice cannot be assigned", "index the list itself");
                }
                place.path.push((op, operands));
                Ok(Place { span, ..place })
            }
            _ => refuse("this is worked out from a variable, and cannot be assigned", "assign the whole variable"),
        }
    }

    fn procedure(&mut self, name: &Name, arguments: &'a [ast::Expr], span: Span, out: &mut Vec<Stmt>) -> Checked<()> {
        let builtin = match self.callee(name)? {
            Ok((def, sight)) => return self.expand_procedure(def, sight, arguments, span, out),
            Err(builtin) if builtin.group == "Statements" => builtin,
            Err(_) => return self.call(name, arguments, span).and_then(|_| fail(unused_value(span))),
        };
        let misuse =
            || with_usage(Diagnostic::error(format!("`{}` cannot take these values", builtin.name)).at(span), builtin);
        let target = self.target(arguments.first().ok_or_else(misuse)?)?;
        let (list, int) = (target.expr.clone(), |number| Expr::literal(Value::Int(number), span));
        let count = Expr::apply(Op::Count, [list.clone()], span);
        let value = match (builtin.name, arguments, &target.ty) {
            ("swap", [_, other], _) => {
                let other = self.target(other)?;
                return self.assign_all(vec![(target.clone(), other.clone()), (other, target)], out);
            }
            ("push", [_, item], Type::List(_)) => {
                let item = self.expr(item)?.coerced(&target.item()?)?;
                Typed::apply(Op::Add, [list, Expr::apply(Op::MakeList, [item.expr], span)], Type::list(item.ty), span)
            }
            ("pop", [_], Type::List(_)) => {
                Typed::apply(Op::Slice, [list, int(0), offset(count, -1)], target.ty.clone(), span)
            }
            ("pop_front", [_], Type::List(_)) => {
                Typed::apply(Op::Slice, [list, int(1), count], target.ty.clone(), span)
            }
            _ => return fail(misuse()),
        };
        self.assign_all(vec![(target, value)], out)
    }
}

fn color(name: &Name) -> Checked<Color> {
    let known = Color::NAMED.iter().find(|(spelling, _)| *spelling == name.text).map(|&(_, color)| color);
    let error = Diagnostic::error(format!("no colour is named `{}`", name.text)).at(name.span);
    known.ok_or_else(|| {
        Some(error.hint(format!("the colours are {}", Color::NAMED.map(|(spelling, _)| spelling).join(", "))))
    })
}
