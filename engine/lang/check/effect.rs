//! Which names a body assigns. That decides whether a name stands for a place, or for a copy of what is there.

use super::assignment::REMOVERS;
use super::binder::root;
use crate::lang::syntax::ast::{Binder, Def, DefBody, Expr, ExprKind, Stmt, StmtKind};
use std::collections::HashMap;

/// A binder's names hide those outside it. One that ranges over a watched name is watched in its turn.
fn bind<'n>(watched: &mut Vec<&'n str>, binders: &'n [Binder]) {
    for binder in binders {
        let is_member = root(&binder.source).is_some_and(|name| watched.contains(&name));
        let names = || binder.pattern.names().iter().map(|name| name.text.as_str());
        watched.retain(|name| names().all(|own| own != *name));
        watched.extend(names().filter(|_| is_member));
    }
}

#[derive(Default)]
pub struct Effects {
    /// For each `def`, whether it assigns each of its parameters.
    assigned_parameters: HashMap<String, Vec<bool>>,
}

impl Effects {
    /// Whether `body` may assign `name`: directly, through a procedure, or through a loop over it.
    pub fn assigns(&self, body: &[Stmt], name: &str) -> bool {
        self.assigns_through(&[], body, name)
    }

    /// As `assigns`, for a body that stands under these binders.
    pub fn assigns_through(&self, binders: &[Binder], body: &[Stmt], name: &str) -> bool {
        let mut watched = vec![name];
        bind(&mut watched, binders);
        self.assigns_any(body, watched)
    }

    /// Records which parameters a `def` assigns, for the calls below it.
    pub fn note(&mut self, def: &Def) {
        let body = if let DefBody::Block(block) = &def.body { &block.kind[..] } else { &[] };
        let assigned = def.parameters.iter().flatten().map(|name| self.assigns(body, &name.text)).collect();
        self.assigned_parameters.insert(def.name.text.clone(), assigned);
    }

    fn assigns_any<'n>(&self, body: &'n [Stmt], mut watched: Vec<&'n str>) -> bool {
        body.iter().any(|stmt| {
            let is_watched = |expr: &Expr| root(expr).is_some_and(|name| watched.contains(&name));
            let handed_on = match &stmt.kind {
                StmtKind::Let(_, value) => std::slice::from_ref(value),
                StmtKind::Assign { values, .. } | StmtKind::Expr(Expr { kind: ExprKind::Call(_, values), .. }) => {
                    values
                }
                _ => &[],
            };
            let is_taken = |value: &Expr| {
                matches!(&value.kind, ExprKind::Call(callee, arguments)
                    if REMOVERS.contains(&callee.text.as_str()) && arguments.first().is_some_and(is_watched))
            };
            match &stmt.kind {
                _ if handed_on.iter().any(is_taken) => true,
                StmtKind::Assign { targets, .. } => targets.iter().any(is_watched),
                StmtKind::Expr(Expr { kind: ExprKind::Call(callee, arguments), .. }) => {
                    let is_assigned = |at: usize| match self.assigned_parameters.get(&callee.text) {
                        Some(assigned) if !assigned.is_empty() => assigned.get(at) == Some(&true),
                        _ => at == 0 || callee.text == "swap",
                    };
                    arguments.iter().enumerate().any(|(at, argument)| is_assigned(at) && is_watched(argument))
                }
                StmtKind::If { arms, otherwise } => arms
                    .iter()
                    .map(|(_, arm)| arm)
                    .chain(otherwise)
                    .any(|arm| self.assigns_any(&arm.kind, watched.clone())),
                StmtKind::While { body: inner, .. } | StmtKind::Repeat(_, _, inner) => {
                    self.assigns_any(&inner.kind, watched.clone())
                }
                StmtKind::For(binders, inner) => {
                    let mut watched = watched.clone();
                    bind(&mut watched, binders);
                    self.assigns_any(&inner.kind, watched)
                }
                StmtKind::Choose(binders) | StmtKind::Roll(binders, _) => {
                    bind(&mut watched, binders);
                    false
                }
                StmtKind::Let(pattern, _) => {
                    watched.retain(|name| pattern.names().iter().all(|own| own.text != *name));
                    false
                }
                _ => false,
            }
        })
    }
}
