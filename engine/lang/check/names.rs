//! Looks up names without types, where those are not to be had: in a `def` before its use, and beyond a mistake.

use super::builtins::builtin;
use super::mistakes::Mistakes;
use super::scope::{Binding, Role, Scope};
use crate::lang::Span;
use crate::lang::syntax::ast::{Binder, Block, Def, DefBody, Expr, ExprKind, Item, ItemKind, Stmt, StmtKind, TextPart};

pub struct NameResolver<'r, 'a> {
    pub scope: &'r mut Scope<'a>,
    pub mistakes: &'r mut Mistakes,
    /// Whether the objective may be a word such as `gain`.
    pub is_valuation: bool,
}

impl NameResolver<'_, '_> {
    /// `sight` is how many names were in scope before the item was checked.
    pub fn resolve(&mut self, item: &Item, sight: usize) {
        self.scope.hidden.push(sight..self.scope.len());
        self.scoped(|resolver| resolver.item(item));
        self.scope.hidden.pop();
    }

    fn scoped(&mut self, resolve: impl FnOnce(&mut Self)) {
        let outer = self.scope.len();
        resolve(self);
        self.scope.truncate(outer);
    }

    fn item(&mut self, item: &Item) {
        match &item.kind {
            ItemKind::Def(Def { parameters, body, .. }) => {
                parameters.iter().flatten().for_each(|name| self.scope.declare(name, Role::Parameter, Binding::Broken));
                match body {
                    DefBody::Expr(value) => self.exprs([value]),
                    DefBody::Block(block) => self.block(block),
                }
            }
            ItemKind::Move { parameters, label, body, .. } => {
                self.binders(parameters);
                body.kind.iter().for_each(|stmt| self.statement(stmt));
                self.exprs(label);
            }
            ItemKind::StartRules(body) | ItemKind::Before(body) | ItemKind::After(body) | ItemKind::Draw(body) => {
                self.block(body)
            }
            ItemKind::Always(value) | ItemKind::Goal(value) => self.exprs([value]),
            ItemKind::Objective { value, .. } if !self.is_valuation => self.exprs([value]),
            _ => {}
        }
    }

    fn block(&mut self, block: &Block) {
        self.scoped(|resolver| block.kind.iter().for_each(|stmt| resolver.statement(stmt)));
    }

    fn binders(&mut self, binders: &[Binder]) {
        for binder in binders {
            self.exprs([&binder.source]);
            self.scope.declare_broken(&binder.pattern, Role::Bound);
            self.exprs(&binder.filter);
        }
    }

    fn statement(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Let(pattern, value) => {
                self.exprs([value]);
                self.scope.declare_broken(pattern, Role::Local);
            }
            StmtKind::If { arms, otherwise } => {
                self.exprs(arms.iter().map(|(test, _)| test));
                arms.iter().map(|(_, arm)| arm).chain(otherwise).for_each(|arm| self.block(arm));
            }
            StmtKind::While { test, body, .. } => {
                self.exprs([test]);
                self.block(body);
            }
            StmtKind::For(binders, body) => self.scoped(|resolver| {
                resolver.binders(binders);
                resolver.block(body);
            }),
            StmtKind::Repeat(counter, range, body) => {
                self.exprs([range]);
                self.scope.declare(counter, Role::Counter, Binding::Broken);
                self.block(body);
            }
            StmtKind::Choose(binders) => self.binders(binders),
            StmtKind::Roll(binders, weight) => {
                self.binders(binders);
                self.exprs(weight);
            }
            StmtKind::Require(value)
            | StmtKind::Cost(value)
            | StmtKind::Gain(value)
            | StmtKind::Print(value)
            | StmtKind::Expr(value) => self.exprs([value]),
            StmtKind::Return(value) => self.exprs(value),
            StmtKind::Paint { cells, symbol, look, .. } => self.exprs([cells].into_iter().chain(symbol).chain(look)),
            StmtKind::Button { label, text, taps, key } => {
                self.exprs([label].into_iter().chain(text).chain(taps).chain(key))
            }
            StmtKind::Assign { targets, values, .. } => self.exprs(targets.iter().chain(values)),
            StmtKind::Break | StmtKind::Continue => {}
        }
    }

    fn exprs<'e>(&mut self, values: impl IntoIterator<Item = &'e Expr>) {
        values.into_iter().for_each(|value| self.scoped(|resolver| resolver.expr(value)));
    }

    fn expr(&mut self, expr: &Expr) {
        let parts: Vec<&Expr> = match &expr.kind {
            ExprKind::Int(_) => Vec::new(),
            ExprKind::Name(name) => return self.require_name(name, expr.span),
            ExprKind::Text(parts) => parts
                .iter()
                .filter_map(|part| if let TextPart::Hole(hole) = part { Some(hole) } else { None })
                .collect(),
            ExprKind::Prefix(_, inner) | ExprKind::Member(inner, _) | ExprKind::Parens(inner) => vec![inner],
            ExprKind::Infix(_, a, b) | ExprKind::Index(a, b) | ExprKind::Copies(a, b) => vec![a, b],
            ExprKind::Matches(subject, patterns) => std::iter::once(&**subject).chain(patterns).collect(),
            ExprKind::Unmatched(..) => Vec::new(),
            ExprKind::If(test, then, otherwise) => vec![test, then, otherwise],
            ExprKind::Slice { of, start, end, .. } => {
                [of].into_iter().chain(start).chain(end).map(|part| &**part).collect()
            }
            ExprKind::Record(entries) => entries.iter().map(|(_, value)| value).collect(),
            ExprKind::Call(name, arguments) => {
                if self.scope.role_of(&name.text) == Some(Role::Def) || builtin(&name.text).is_none() {
                    self.require_name(&name.text, name.span);
                }
                arguments.iter().collect()
            }
            ExprKind::Fold(name, binders, body) => {
                if builtin(&name.text).is_none() {
                    self.require_name(&name.text, name.span);
                }
                self.binders(binders);
                body.as_deref().into_iter().collect()
            }
            ExprKind::List(items, binders) | ExprKind::Set(items, binders) => {
                self.binders(binders);
                items.iter().collect()
            }
            ExprKind::Table(entries, binders) => {
                self.binders(binders);
                entries.iter().flat_map(|(key, value)| [key, value]).collect()
            }
        };
        self.exprs(parts);
    }

    fn require_name(&mut self, name: &str, span: Span) {
        if self.scope.look_up(name, span).is_none()
            && builtin(name).is_none()
            && !self.scope.names_board(name)
            && !self.mistakes.is_full()
        {
            self.mistakes.add(self.scope.unknown_name(name, span));
        }
    }
}
