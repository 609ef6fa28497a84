//! Walks over the typed tree.

use super::code::{Binder, Button, Expr, ExprKind, Jump, Paint, Slot, Stmt};
use super::spec::{Spec, Step};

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
        self.rewrite(&|own| {
            let is_it = matches!(own.kind, ExprKind::Slot(slot) if slot == from);
            is_it.then(|| Expr::new(ExprKind::Slot(to), own.ty.clone(), own.span))
        });
    }

    /// Replaces each part for which there is another, the innermost first.
    pub fn rewrite(&mut self, replacement: &dyn Fn(&Expr) -> Option<Expr>) {
        self.for_each_child_mut(&mut |child| child.rewrite(replacement));
        *self = replacement(self).unwrap_or_else(|| {
            Expr::new(std::mem::replace(&mut self.kind, ExprKind::Slot(0)), self.ty.clone(), self.span)
        });
    }

    /// Appends each constant that it reads.
    pub fn constants_read(&self, found: &mut Vec<usize>) {
        self.descend(&mut |part| found.extend(if let ExprKind::Constant(at) = part.kind { Some(at) } else { None }));
    }
}

impl Step {
    pub fn for_each_child_mut(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        match self {
            Step::Run(stmt) => stmt.for_each_child_mut(visit),
            Step::Choose(binder) => binder.for_each_child_mut(visit),
            Step::Repeat { least, most, body, .. } => {
                [least, most].into_iter().for_each(&mut *visit);
                body.iter_mut().for_each(|stmt| stmt.for_each_child_mut(visit));
            }
        }
    }
}

impl Spec {
    /// Visits the outermost expressions of the moves, the conditions, the goal and the objective.
    pub fn for_each_rule_mut(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        self.moves.values_mut().flat_map(|rule| &mut rule.steps).for_each(|step| step.for_each_child_mut(visit));
        self.before.iter_mut().chain(&mut self.after).for_each(|stmt| stmt.for_each_child_mut(visit));
        let objective = self.objective.iter_mut().map(|objective| &mut objective.value);
        self.always.iter_mut().chain(&mut self.goal).chain(objective).for_each(visit);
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

    /// The locals that they bind.
    pub fn declared(body: &[Stmt]) -> Vec<Slot> {
        let mut slots = Vec::new();
        Stmt::walk(body, &mut |stmt| match stmt {
            Stmt::Let(slot, _) => slots.push(*slot),
            Stmt::For(binders, _) => slots.extend(binders.iter().map(|binder| binder.slot)),
            _ => {}
        });
        slots
    }

    /// The variables that one round of a loop hands to the next: those that it assigns and does not declare.
    pub fn carried(body: &[Stmt]) -> Vec<Slot> {
        let (mut assigned, declared) = (Vec::new(), Stmt::declared(body));
        Stmt::walk(body, &mut |stmt| {
            assigned.extend(if let Stmt::Assign(place, _) = stmt { Some(place.slot) } else { None })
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
