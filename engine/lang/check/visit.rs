//! Walks over the typed tree.

use super::code::{Binder, Button, Expr, ExprKind, Jump, Paint, Slot, Stmt};

/// One walk over the expressions directly inside a node, written once for reading and once for rewriting.
macro_rules! children {
    ($name:ident $(, $mut:tt)?) => {
        impl Expr {
            pub fn $name(&$($mut)? self, visit: &mut dyn FnMut(&$($mut)? Expr)) {
                match &$($mut)? self.kind {
                    ExprKind::Literal(_) | ExprKind::Constant(_) | ExprKind::Slot(_) => {}
                    ExprKind::Cached(_, inner) | ExprKind::Number(_, inner) => visit(inner),
                    ExprKind::Apply(_, operands) => operands.into_iter().for_each(visit),
                    ExprKind::If(parts) => (&$($mut)? **parts).into_iter().for_each(visit),
                    ExprKind::Else(parts) => (&$($mut)? **parts).into_iter().for_each(visit),
                    ExprKind::Fold(_, binders, body) => {
                        binders.into_iter().for_each(|binder| binder.$name(visit));
                        visit(body);
                    }
                    ExprKind::Block(body, value) => {
                        body.into_iter().for_each(|stmt| stmt.$name(visit));
                        visit(value);
                    }
                }
            }
        }

        impl Binder {
            pub fn $name(&$($mut)? self, visit: &mut dyn FnMut(&$($mut)? Expr)) {
                std::iter::once(&$($mut)? self.source).chain(&$($mut)? self.filter).for_each(visit);
            }
        }

        impl Stmt {
            pub fn $name(&$($mut)? self, visit: &mut dyn FnMut(&$($mut)? Expr)) {
                match self {
                    Stmt::Let(_, expr) | Stmt::Require(expr) | Stmt::Cost(expr) | Stmt::Print(expr) => visit(expr),
                    Stmt::Assign(place, value) => {
                        (&$($mut)? place.path).into_iter().flat_map(|(_, keys)| keys).chain([value]).for_each(visit)
                    }
                    Stmt::If(condition, then, otherwise) => {
                        visit(condition);
                        then.into_iter().chain(otherwise).for_each(|stmt| stmt.$name(visit));
                    }
                    Stmt::While(condition, inner) => {
                        visit(condition);
                        inner.into_iter().for_each(|stmt| stmt.$name(visit));
                    }
                    Stmt::For(binders, inner) => {
                        binders.into_iter().for_each(|binder| binder.$name(visit));
                        inner.into_iter().for_each(|stmt| stmt.$name(visit));
                    }
                    Stmt::Body(inner) => inner.into_iter().for_each(|stmt| stmt.$name(visit)),
                    Stmt::Paint(paint) => {
                        let Paint { cells, symbol, look, .. } = &$($mut)? **paint;
                        std::iter::once(cells).chain(symbol).chain(look).for_each(visit)
                    }
                    Stmt::Button(button) => {
                        let Button { label, text, taps, key } = &$($mut)? **button;
                        std::iter::once(label).chain(text).chain(taps).chain(key).for_each(visit)
                    }
                    Stmt::Jump(_) => {}
                }
            }
        }
    };
}

children!(for_each_child);
children!(for_each_child_mut, mut);

impl Expr {
    /// Visits this expression and every part of it.
    pub fn descend(&self, visit: &mut dyn FnMut(&Expr)) {
        visit(self);
        self.for_each_child(&mut |child| child.descend(visit));
    }

    /// Makes it read another slot in place of one.
    pub fn redirect(&mut self, from: Slot, to: Slot) {
        self.for_each_child_mut(&mut |child| child.redirect(from, to));
        let kind = match std::mem::replace(&mut self.kind, ExprKind::Slot(to)) {
            ExprKind::Slot(slot) if slot == from => ExprKind::Slot(to),
            other => other,
        };
        *self = Expr::new(kind, self.ty.clone(), self.span);
    }

    /// Appends each constant that it reads.
    pub fn constants_read(&self, found: &mut Vec<usize>) {
        self.descend(&mut |part| found.extend(if let ExprKind::Constant(at) = part.kind { Some(at) } else { None }));
    }
}

impl Stmt {
    /// Visits these statements and those nested in them, but not those inside expressions.
    pub fn walk<'a>(body: &'a [Stmt], visit: &mut dyn FnMut(&'a Stmt)) {
        for stmt in body {
            visit(stmt);
            match stmt {
                Stmt::If(_, then, otherwise) => [then, otherwise].into_iter().for_each(|arm| Stmt::walk(arm, visit)),
                Stmt::While(_, inner) | Stmt::For(_, inner) | Stmt::Body(inner) => Stmt::walk(inner, visit),
                _ => {}
            }
        }
    }

    /// The variables that one round of a loop hands to the next: those that it assigns and does not declare.
    pub fn carried(body: &[Stmt]) -> Vec<Slot> {
        let (mut assigned, mut declared) = (Vec::new(), Vec::new());
        Stmt::walk(body, &mut |stmt| match stmt {
            Stmt::Assign(place, _) => assigned.push(place.slot),
            Stmt::Let(slot, _) => declared.push(*slot),
            Stmt::For(binders, _) => declared.extend(binders.iter().map(|binder| binder.slot)),
            _ => {}
        });
        assigned.sort_unstable();
        assigned.dedup();
        assigned.retain(|slot| !declared.contains(slot));
        assigned
    }

    /// Whether a jump of this kind may lead out of these statements.
    pub fn may_jump(body: &[Stmt], jump: Jump) -> bool {
        body.iter().any(|stmt| match stmt {
            Stmt::Jump(own) => *own == jump,
            Stmt::If(_, then, otherwise) => Stmt::may_jump(then, jump) || Stmt::may_jump(otherwise, jump),
            Stmt::While(_, inner) | Stmt::For(_, inner) => jump == Jump::Return && Stmt::may_jump(inner, jump),
            _ => false,
        })
    }
}
