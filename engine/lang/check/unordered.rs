//! Finds the lists whose order no rule can see, though they are not declared interchangeable.
//!
//! A loop that stops early meets an error in one order and not in another. So where its rounds may fail, they are all
//! run: the sorted list then has an error if any order has.

use super::code::{Expr, ExprKind, Fold, Op, Stmt};
use super::order::{EarlyStop, trace_undeclared};
use super::spec::{Domain, Interchangeable, Spec, Variable};
use super::types::Type;
use crate::lang::Span;
use std::sync::Arc;

/// The same rules with those lists declared. Its labels are not the spec's, as they number the members in sorted order.
pub fn unordered(spec: &Spec) -> Option<Arc<Spec>> {
    spec.start.after.is_none().then_some(())?;
    let found = Vec::from_iter((0..spec.variables.len()).filter_map(|at| Some((at, traced(spec, at)?))));
    let mut merged = (!found.is_empty()).then(|| Spec { timed: None, autonomous: None, ..spec.clone() })?;
    for (at, (singled_out, quantifiers)) in found {
        merged.variables[at].interchangeable = Some(Interchangeable { test: None, singled_out, order_seen: None });
        merged.for_each_rule_mut(&mut |expr| {
            expr.rewrite(&|part| quantifiers.contains(&part.span).then(|| with_every_round(part))?)
        });
    }
    Some(Arc::new(merged))
}

/// The members that rules pick out, and each `any` or `all` that must run every round.
///
/// Lists of numbers are left to the ground rules, which find other symmetries beside. Pieces have names.
fn traced(spec: &Spec, at: usize) -> Option<(Vec<Expr>, Vec<Span>)> {
    let variable = &spec.variables[at];
    let (Domain::Array(item, length), Type::List(ty)) = (&variable.domain, &variable.ty) else { return None };
    let is_number = matches!(**ty, Type::Int | Type::Bool | Type::Enum(..));
    (variable.interchangeable.is_none() && !is_number && !item.has_piece()).then_some(())?;
    let ((singled_out, stops), mut quantifiers) = (trace_undeclared(spec, variable.slot, length.clone())?, Vec::new());
    for stop in stops {
        match stop {
            EarlyStop::Quantifier(expr) => quantifiers.extend(may_fail(&expr, variable).then_some(expr.span)),
            EarlyStop::Loop(stmt) => {
                let mut fails = false;
                stmt.for_each_child(&mut |expr| fails |= may_fail(expr, variable));
                Stmt::walk(&[stmt], &mut |own| {
                    fails |= matches!(own, Stmt::While(..) | Stmt::Cost(_))
                        || matches!(own, Stmt::Assign(place, _) if place.slot != variable.slot && !place.path.is_empty())
                });
                (!fails).then_some(())?;
            }
        }
    }
    Some((singled_out, quantifiers))
}

/// Whether it may have an error for one member of the list and not for another. Only tests and steps of cells cannot.
fn may_fail(expr: &Expr, list: &Variable) -> bool {
    let is_list = |expr: &Expr| matches!(expr.kind, ExprKind::Slot(slot) if slot == list.slot);
    let mut fails =
        !matches!(&list.domain, Domain::Array(item, _) if matches!(**item, Domain::Cell | Domain::Among(_)));
    expr.descend(&mut |part| {
        fails |= match &part.kind {
            _ if part.reads.is_empty() => false,
            ExprKind::Apply(Op::Eq | Op::In | Op::Not | Op::Range | Op::Count, _) => false,
            ExprKind::Apply(Op::Lt | Op::Le | Op::Axis(_) | Op::Insert | Op::Remove, _) => false,
            ExprKind::Apply(Op::Add | Op::Sub, sides) => {
                part.ty == Type::Int && !matches!(sides[0].kind, ExprKind::Apply(Op::Count, _))
            }
            // The tracer has seen that the list is indexed by its own positions.
            ExprKind::Apply(Op::Index, sides) => !is_list(&sides[0]),
            ExprKind::Apply(..) | ExprKind::Block(..) => true,
            _ => false,
        }
    });
    fails
}

fn with_every_round(quantifier: &Expr) -> Option<Expr> {
    let (ExprKind::Fold(fold @ (Fold::All | Fold::Any), binders, body), span) = (&quantifier.kind, quantifier.span)
    else {
        return None;
    };
    let ends = if *fold == Fold::All { (**body).clone().negated() } else { (**body).clone() };
    let count = Expr::fold(Fold::Sum, binders.clone(), Expr::apply(Op::Int, [ends], Type::Int, span), Type::Int, span);
    let never = Expr::apply(Op::Eq, [count, Expr::int(0, span)], Type::Bool, span);
    Some(if *fold == Fold::All { never } else { never.negated() })
}
