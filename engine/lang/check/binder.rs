//! `name in values`, and the patterns that take a record apart.

use super::code::{Binder, Expr, ExprKind, Op, Slot, Stmt};
use super::expr::offset;
use super::scope::Binding;
use super::types::Type;
use super::{Checked, Checker, Role, Stage, Typed, fail, table};
use crate::lang::source::{Diagnostic, Span, counted};
use crate::lang::syntax::ast::{self, ExprKind as Ast, Pattern, StmtKind};
use crate::lang::value::Value;

/// Each binder is a level of recursion for whatever runs it.
pub const MAX_BINDERS: usize = 32;

pub fn too_many_binders(span: Span) -> Diagnostic {
    Diagnostic::error(format!("more than {MAX_BINDERS} names range over values here")).at(span)
}

/// One binder of a move or a loop, with what must run before its filter.
pub struct Choice {
    pub binder: Binder,
    pub copy: Option<Stmt>,
    /// The list of the state that it ranges over.
    pub list: Option<Slot>,
}

impl<'a> Checker<'a> {
    /// Binders whose names stand for values. They stay in scope.
    pub fn binders(&mut self, binders: &'a [ast::Binder]) -> Checked<Vec<Binder>> {
        self.many_binders(binders)?;
        binders
            .iter()
            .map(|binder| self.expr(&binder.source).and_then(|source| self.bind_items(binder, source)))
            .collect()
    }

    pub fn many_binders(&self, binders: &[ast::Binder]) -> Checked<()> {
        Self::distinct(binders.iter().flat_map(|binder| binder.pattern.names()))?;
        binders.get(MAX_BINDERS).map_or(Ok(()), |extra| fail(too_many_binders(extra.source.span)))
    }

    fn bind_items(&mut self, binder: &'a ast::Binder, source: Typed) -> Checked<Binder> {
        let (ty, source) = (source.item()?, table::looped(source));
        let slot = self.new_slot(ty.clone());
        let item = Typed { expr: Expr::slot(slot, source.expr.span), ty };
        self.bind_pattern(&binder.pattern, item, Role::Bound, |_, part| Binding::Fixed(part))?;
        Ok(Binder { slot, source: source.expr, filter: self.filter(binder)? })
    }

    fn filter(&mut self, binder: &'a ast::Binder) -> Checked<Option<Expr>> {
        binder.filter.as_ref().map(|filter| self.expect(filter, &Type::Bool)).transpose()
    }

    pub fn bind_pattern(
        &mut self,
        pattern: &Pattern,
        whole: Typed,
        role: Role,
        mut bind: impl FnMut(&mut Self, Typed) -> Binding<'a>,
    ) -> Checked<()> {
        for (name, part) in pattern.names().iter().zip(parts_of(pattern, whole)?) {
            let binding = bind(self, part);
            self.declare(name, role, binding);
        }
        Ok(())
    }

    /// A binder of a move or a `for`. Over a list that can be assigned, its name stands for the member itself.
    /// `binders` are this one and those after it.
    pub fn choice(&mut self, binders: &'a [ast::Binder], body: &[ast::Stmt], is_parameter: bool) -> Checked<Choice> {
        let binder = &binders[0];
        let source = self.expr(&binder.source)?;
        let (span, ty) = (source.expr.span, source.item()?);
        let list = match source.expr.kind {
            ExprKind::Slot(slot) if self.is_state(slot) => Some(slot),
            _ => None,
        };
        let (name, assigned) = match &binder.pattern {
            Pattern::Name(name) => (name, self.assigns_through(&binders[1..], body, &name.text)),
            Pattern::Tuple(_) => {
                return Ok(Choice { binder: self.bind_items(binder, source)?, copy: None, list: None });
            }
        };
        let by_position = assigned && self.is_place(&binder.source)
            || list.is_some() && (is_parameter || self.stage == Stage::Drawing);
        if !by_position || !matches!(source.ty, Type::List(_)) {
            return Ok(Choice { binder: self.bind_items(binder, source)?, copy: None, list: None });
        }
        let slot = self.new_slot(Type::Int);
        let place = Typed::apply(Op::Index, [source.expr.clone(), Expr::slot(slot, span)], ty.clone(), name.span);
        self.declare(name, Role::Bound, Binding::Member { place: place.clone(), copy: None });
        let filter = self.filter(binder)?;
        let copy = (!assigned).then(|| self.new_slot(ty));
        self.declare(name, Role::Bound, Binding::Member { place: place.clone(), copy });
        let binder = Binder { slot, source: indices(Expr::apply(Op::Count, [source.expr], span), span), filter };
        Ok(Choice { binder, copy: copy.map(|copy| Stmt::Let(copy, place.expr)), list })
    }

    /// Whether the expression names a variable, or a part of one.
    pub fn is_place(&self, expr: &ast::Expr) -> bool {
        let binding = root(expr).and_then(|name| self.peek(name)).map(|entry| &entry.binding);
        matches!(binding, Some(Binding::Variable(_) | Binding::Alias(_) | Binding::Member { .. }))
    }
}

pub fn indices(count: Expr, span: Span) -> Expr {
    Expr::apply(Op::Range, [Expr::literal(Value::Int(0), span), offset(count, -1)], span)
}

/// The name at the root of `name[i].field`.
pub fn root(expr: &ast::Expr) -> Option<&str> {
    match &expr.kind {
        Ast::Name(name) => Some(name),
        Ast::Member(of, _) | Ast::Index(of, _) | Ast::Slice { of, .. } | Ast::Parens(of) => root(of),
        _ => None,
    }
}

/// Whether some statement of `body`, at any depth, passes the test.
pub fn contains(body: &[ast::Stmt], test: &dyn Fn(&StmtKind) -> bool) -> bool {
    body.iter().any(|stmt| {
        test(&stmt.kind)
            || match &stmt.kind {
                StmtKind::If { arms, otherwise } => {
                    arms.iter().map(|(_, arm)| arm).chain(otherwise).any(|arm| contains(&arm.kind, test))
                }
                StmtKind::While(_, inner) | StmtKind::For(_, inner) | StmtKind::Repeat(_, _, inner) => {
                    contains(&inner.kind, test)
                }
                _ => false,
            }
    })
}

/// The value for each name of the pattern.
pub fn parts_of(pattern: &Pattern, whole: Typed) -> Checked<Vec<Typed>> {
    match (pattern, &whole.ty) {
        (Pattern::Name(_), _) => Ok(vec![whole]),
        (Pattern::Tuple(names), Type::Record(fields)) if names.len() == fields.len() => {
            let part =
                |at: usize| Typed::apply(Op::Field(at), [whole.expr.clone()], fields[at].1.clone(), names[at].span);
            Ok((0..names.len()).map(part).collect())
        }
        (Pattern::Tuple(names), _) => {
            let error = whole.mismatch(&format!("a record of {}", counted(names.len(), "value")));
            fail(error.hint("names in parentheses take a record apart: give any other value one name"))
        }
    }
}
