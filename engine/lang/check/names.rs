//! Looks up names without types, where those are not to be had: in a `def` before its use, and beyond a mistake.

use super::builtins::builtin;
use super::scope::Binding;
use super::{Checker, MAX_ERRORS, Role, fail};
use crate::lang::source::Span;
use crate::lang::syntax::ast::{Binder, Block, Def, DefBody, Expr, ExprKind, Item, ItemKind, Stmt, StmtKind, TextPart};

impl Checker<'_> {
    pub fn names_in_item(&mut self, item: &Item) {
        match &item.kind {
            ItemKind::Def(Def { parameters, body, .. }) => {
                parameters.iter().flatten().for_each(|name| self.declare(name, Role::Parameter, Binding::Broken));
                match body {
                    DefBody::Expr(value) => self.names_in([value]),
                    DefBody::Block(block) => self.names_in_block(block),
                }
            }
            ItemKind::Move { parameters, label, body, .. } => {
                self.names_in_binders(parameters);
                body.kind.iter().for_each(|stmt| self.names_in_statement(stmt));
                self.names_in(label);
            }
            ItemKind::Before(body) | ItemKind::After(body) | ItemKind::Draw(body) => self.names_in_block(body),
            ItemKind::Always(value) | ItemKind::Goal(value) | ItemKind::Objective { value, .. } => {
                self.names_in([value])
            }
            _ => {}
        }
    }

    fn names_in_block(&mut self, block: &Block) {
        self.scoped(|checker| block.kind.iter().for_each(|stmt| checker.names_in_statement(stmt)));
    }

    fn names_in_binders(&mut self, binders: &[Binder]) {
        for binder in binders {
            self.names_in([&binder.source]);
            self.declare_broken(&binder.pattern, Role::Bound);
            self.names_in(&binder.filter);
        }
    }

    fn names_in_statement(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Let(pattern, value) => {
                self.names_in([value]);
                self.declare_broken(pattern, Role::Local);
            }
            StmtKind::If { arms, otherwise } => {
                self.names_in(arms.iter().map(|(test, _)| test));
                arms.iter().map(|(_, arm)| arm).chain(otherwise).for_each(|arm| self.names_in_block(arm));
            }
            StmtKind::While(test, body) => {
                self.names_in([test]);
                self.names_in_block(body);
            }
            StmtKind::For(binders, body) => self.scoped(|checker| {
                checker.names_in_binders(binders);
                checker.names_in_block(body);
            }),
            StmtKind::Repeat(counter, range, body) => {
                self.names_in([range]);
                self.declare(counter, Role::Counter, Binding::Broken);
                self.names_in_block(body);
            }
            StmtKind::Choose(binders) => self.names_in_binders(binders),
            StmtKind::Require(value) | StmtKind::Cost(value) | StmtKind::Print(value) | StmtKind::Expr(value) => {
                self.names_in([value])
            }
            StmtKind::Return(value) => self.names_in(value),
            StmtKind::Paint { cells, symbol, .. } => self.names_in([cells, symbol]),
            StmtKind::Assign { targets, values, .. } => self.names_in(targets.iter().chain(values)),
            StmtKind::Break | StmtKind::Continue => {}
        }
    }

    fn names_in<'e>(&mut self, values: impl IntoIterator<Item = &'e Expr>) {
        values.into_iter().for_each(|value| self.scoped(|checker| checker.names_in_expr(value)));
    }

    fn names_in_expr(&mut self, expr: &Expr) {
        let parts: Vec<&Expr> = match &expr.kind {
            ExprKind::Int(_) => Vec::new(),
            ExprKind::Name(name) => return self.require_name(name, expr.span),
            ExprKind::Text(parts) => parts
                .iter()
                .filter_map(|part| if let TextPart::Hole(hole) = part { Some(hole) } else { None })
                .collect(),
            ExprKind::Prefix(_, inner) | ExprKind::Member(inner, _) | ExprKind::Parens(inner) => vec![inner],
            ExprKind::Infix(_, a, b) | ExprKind::Index(a, b) | ExprKind::Copies(a, b) => vec![a, b],
            ExprKind::If(test, then, otherwise) => vec![test, then, otherwise],
            ExprKind::Slice { of, start, end, .. } => {
                [of].into_iter().chain(start).chain(end).map(|part| &**part).collect()
            }
            ExprKind::Record(entries) => entries.iter().map(|(_, value)| value).collect(),
            ExprKind::Call(name, arguments) => {
                let is_def = self.peek(&name.text).is_some_and(|entry| self.symbols[entry.symbol].role == Role::Def);
                if is_def || builtin(&name.text).is_none() {
                    self.require_name(&name.text, name.span);
                }
                arguments.iter().collect()
            }
            ExprKind::Fold(name, binders, body) => {
                if builtin(&name.text).is_none() {
                    self.require_name(&name.text, name.span);
                }
                self.names_in_binders(binders);
                body.as_deref().into_iter().collect()
            }
            ExprKind::List(items, binders) | ExprKind::Set(items, binders) => {
                self.names_in_binders(binders);
                items.iter().collect()
            }
            ExprKind::Table(entries, binders) => {
                self.names_in_binders(binders);
                entries.iter().flat_map(|(key, value)| [key, value]).collect()
            }
        };
        self.names_in(parts);
    }

    fn require_name(&mut self, name: &str, span: Span) {
        if self.look_up(name, span).is_none()
            && builtin(name).is_none()
            && !self.names_board(name)
            && self.errors.len() < MAX_ERRORS
        {
            self.report::<()>(fail(self.unknown_name(name, span)));
        }
    }
}
