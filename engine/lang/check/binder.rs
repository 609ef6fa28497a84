//! `name in values`, and the patterns that take a record apart.

use super::code::{Binder, Expr, ExprKind, Op, Slot, Stmt};
use super::scope::{Binding, distinct};
use super::types::Type;
use super::{Checked, Checker, Role, Stage, fail, table};
use crate::lang::syntax::ast::{self, ExprKind as Ast, Pattern, StmtKind};
use crate::lang::{Diagnostic, Span, counted};

/// Each binder is a level of recursion for whatever runs it.
pub const MAX_BINDERS: usize = 32;

pub fn too_many_binders(span: Span) -> Diagnostic {
    error!("more than {MAX_BINDERS} names range over values here").at(span)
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
        many_binders(binders)?;
        binders
            .iter()
            .map(|binder| match self.over_members(binder)? {
                Some(over_members) => Ok(over_members),
                None => self.expr(&binder.source).and_then(|source| self.bind_items(binder, source)),
            })
            .collect()
    }

    fn bind_items(&mut self, binder: &'a ast::Binder, source: Expr) -> Checked<Binder> {
        let (ty, source) = (source.item()?, table::looped(source));
        let slot = self.scope.new_slot(ty);
        let item = self.scope.slot(slot, source.span);
        self.bind_pattern(&binder.pattern, item, Role::Bound, |_, part| Binding::Fixed(part))?;
        Ok(Binder::new(slot, source, self.filter(binder)?))
    }

    pub fn filter(&mut self, binder: &'a ast::Binder) -> Checked<Option<Expr>> {
        binder.filter.as_ref().map(|filter| self.expect(filter, &Type::Bool)).transpose()
    }

    pub fn bind_pattern(
        &mut self,
        pattern: &Pattern,
        whole: Expr,
        role: Role,
        mut bind: impl FnMut(&mut Self, Expr) -> Binding<'a>,
    ) -> Checked<()> {
        for (name, part) in pattern.names().iter().zip(parts_of(pattern, whole)?) {
            let binding = bind(self, part);
            self.scope.declare(name, role, binding);
        }
        Ok(())
    }

    /// A binder of a move or a `for`. Over a list that can be assigned, its name stands for the member itself.
    /// `binders` are this one and those after it.
    pub fn choice(&mut self, binders: &'a [ast::Binder], body: &[ast::Stmt], is_parameter: bool) -> Checked<Choice> {
        let binder = &binders[0];
        if let Some(binder) = self.over_members(binder)? {
            return Ok(Choice { binder, copy: None, list: None });
        }
        let source = self.expr(&binder.source)?;
        let (span, ty) = (source.span, source.item()?);
        let list = match source.kind {
            ExprKind::Slot(slot) if self.scope.is_state(slot) => Some(slot),
            _ => None,
        };
        let (name, assigned) = match &binder.pattern {
            Pattern::Name(name) => (name, self.effects.assigns_through(&binders[1..], body, &name.text)),
            Pattern::Tuple(_) => {
                return Ok(Choice { binder: self.bind_items(binder, source)?, copy: None, list: None });
            }
        };
        if let Some((slot, source)) = assigned.then(|| self.subsets_of_members(name, &source)).flatten() {
            return Ok(Choice { binder: Binder::new(slot, source, self.filter(binder)?), copy: None, list: None });
        }
        let by_position = assigned && self.scope.is_place(&binder.source)
            || list.is_some() && (is_parameter || self.stage == Stage::Drawing);
        if !by_position || !matches!(source.ty, Type::List(_)) {
            return Ok(Choice { binder: self.bind_items(binder, source)?, copy: None, list: None });
        }
        let slot = self.scope.new_slot(Type::Int);
        let place = Expr::apply(Op::Index, [source.clone(), self.scope.slot(slot, span)], ty.clone(), name.span);
        self.scope.declare(name, Role::Bound, Binding::Member { place: place.clone(), copy: None });
        let filter = self.filter(binder)?;
        let copy = (!assigned).then(|| self.scope.new_slot(ty));
        self.scope.declare(name, Role::Bound, Binding::Member { place: place.clone(), copy });
        let binder = Binder::new(slot, indices(source.count(span), span), filter);
        Ok(Choice { binder, copy: copy.map(|copy| Stmt::Let(copy, place)), list })
    }
}

pub fn indices(count: Expr, span: Span) -> Expr {
    Expr::apply(Op::Range, [Expr::int(0, span), count.plus(-1)], Type::list(Type::Int), span)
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
                StmtKind::While { body: inner, .. } | StmtKind::For(_, inner) | StmtKind::Repeat(_, _, inner) => {
                    contains(&inner.kind, test)
                }
                _ => false,
            }
    })
}

/// The value for each name of the pattern.
pub fn parts_of(pattern: &Pattern, whole: Expr) -> Checked<Vec<Expr>> {
    match (pattern, &whole.ty) {
        (Pattern::Name(_), _) => Ok(vec![whole]),
        (Pattern::Tuple(names), Type::Record(fields)) if names.len() == fields.len() => {
            let part = |at: usize| Expr::apply(Op::Field(at), [whole.clone()], fields[at].1.clone(), names[at].span);
            Ok((0..names.len()).map(part).collect())
        }
        (Pattern::Tuple(names), _) => {
            let error = whole.mismatch(&format!("a record of {}", counted(names.len(), "value")));
            fail(error.hint("names in parentheses take a record apart: give any other value one name"))
        }
    }
}

pub fn many_binders(binders: &[ast::Binder]) -> Checked<()> {
    distinct(binders.iter().flat_map(|binder| binder.pattern.names()))?;
    binders.get(MAX_BINDERS).map_or(Ok(()), |extra| fail(too_many_binders(extra.source.span)))
}
