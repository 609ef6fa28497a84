//! Running totals: a variable that moves only add to, and that only the objective reads.

use crate::lang::{Expr, ExprKind, Op, Slot, Spec, Stmt};
use crate::model::Task;

/// `code` has the statements of each task.
pub fn running_total(spec: &Spec, code: &[Vec<Stmt>]) -> Option<usize> {
    let ExprKind::Slot(slot) = spec.objective.as_ref()?.value.kind else { return None };
    let is_total = [Task::Moves, Task::Goal].iter().all(|&task| only_add_to(&code[task as usize], slot));
    spec.variables.values().position(|variable| variable.slot == slot).filter(|_| is_total)
}

fn only_add_to(body: &[Stmt], total: Slot) -> bool {
    let ignores = |expr: &Expr| !expr.reads.contains(&total);
    body.iter().all(|stmt| match stmt {
        Stmt::Assign(place, value) if place.slot == total => is_increased(value, total),
        Stmt::If(test, then, otherwise) => ignores(test) && only_add_to(then, total) && only_add_to(otherwise, total),
        Stmt::While(test, inner) => ignores(test) && only_add_to(inner, total),
        Stmt::For(binders, inner) => {
            let mut parts = binders.iter().flat_map(|binder| std::iter::once(&binder.source).chain(&binder.filter));
            parts.all(ignores) && only_add_to(inner, total)
        }
        Stmt::Body(inner) => only_add_to(inner, total),
        other => {
            let mut is_blind = true;
            other.for_each_child(&mut |expr| is_blind &= ignores(expr));
            is_blind
        }
    })
}

/// Whether the value is the total, plus or minus what does not depend on it.
fn is_increased(value: &Expr, total: Slot) -> bool {
    let holds = |sum: &Expr, amount: &Expr| is_increased(sum, total) && !amount.reads.contains(&total);
    match &value.kind {
        ExprKind::Slot(slot) => *slot == total,
        ExprKind::Apply(Op::Add, sides) => holds(&sides[0], &sides[1]) || holds(&sides[1], &sides[0]),
        ExprKind::Apply(Op::Sub, sides) => holds(&sides[0], &sides[1]),
        _ => false,
    }
}
