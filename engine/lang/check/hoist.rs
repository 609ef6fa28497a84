//! Marks the parts of rules that are the same for a whole case, so that each is worked out once.

use super::code::{Expr, ExprKind};
use super::spec::{Setup, Spec};

pub fn cache_constants(spec: &mut Spec) {
    let mut count = 0;
    for step in &mut spec.setup {
        match step {
            // This runs once, so only what its loops repeat is worth keeping.
            Setup::Let { value, .. } => descend(value, &mut count),
            Setup::Check { binders, condition, .. } if !binders.is_empty() => mark(condition, &mut count),
            Setup::Check { condition, .. } => descend(condition, &mut count),
            _ => {}
        }
    }
    let visit = &mut |expr: &mut Expr| mark(expr, &mut count);
    for rule in spec.moves.values_mut().chain(&mut spec.hints.symmetries) {
        visit(&mut rule.label);
        rule.steps.iter_mut().for_each(|step| step.for_each_child_mut(visit));
    }
    for body in [&mut spec.before, &mut spec.after].into_iter().chain(&mut spec.draw) {
        body.iter_mut().for_each(|stmt| stmt.for_each_child_mut(visit));
    }
    let hints = &mut spec.hints;
    let tests = [&mut spec.always, &mut hints.bounds, &mut hints.dead, &mut hints.unsolvable].into_iter().flatten();
    let initial = spec.variables.values_mut().map(|variable| &mut variable.initial);
    let objective = spec.objective.iter_mut().map(|objective| &mut objective.value);
    tests.chain(initial).chain(&mut spec.goal).chain(objective).for_each(visit);
    // A block that prints reads no slot, and yet must run.
    if let Some(output) = &mut spec.output {
        descend(&mut output.solved, &mut count);
    }
    spec.cached = count;
}

fn mark(expr: &mut Expr, count: &mut usize) {
    descend(expr, count);
    if expr.reads.is_empty() && !matches!(expr.kind, ExprKind::Literal(_) | ExprKind::Constant(_)) {
        let inner = std::mem::replace(expr, Expr::none(expr.span));
        (expr.ty, expr.kind) = (inner.ty.clone(), ExprKind::Cached(*count, Box::new(inner)));
        *count += 1;
    }
}

fn descend(expr: &mut Expr, count: &mut usize) {
    let repeats = !expr.reads.is_empty()
        || expr.as_range().is_some()
        || matches!(expr.kind, ExprKind::Fold(..) | ExprKind::Block(..));
    expr.for_each_child_mut(&mut |child| if repeats { mark(child, count) } else { descend(child, count) });
}
