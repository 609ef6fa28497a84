//! Says why a condition does not hold: which part of it is false, and the values that it read.

use crate::lang::{Diagnostic, Evaluated, Expr, ExprKind, Fold, Machine, Op, Sources, Value, shortened};
use crate::limits::Halt;

const MAX_VALUES: usize = 8;
/// A longer constant, like a constant region or grid, says less than the drawing does.
const MAX_CONSTANT_BYTES: usize = 40;

/// `condition` must be false for the machine's slots.
pub fn explain(error: Diagnostic, condition: &Expr, machine: &mut Machine, spec: &Sources) -> Evaluated<Diagnostic> {
    let stated = false_conjunct(condition, machine)?;
    let mut reading = Reading { machine, spec, values: Vec::new() };
    let mut error = error.at(stated.span).label("this is false");
    let cause = root_cause(stated, reading.machine)?;
    if cause.span != stated.span {
        error = error.note(format!("because `{}` is false", reading.text(cause)));
    }
    reading.operands(cause, &cause.reads);
    let stray = reading.stray_item(cause)?;
    let values = reading.values.into_iter().take(MAX_VALUES).map(|(text, value)| format!("`{text}` is {value}"));
    Ok(values.chain(stray).fold(error, Diagnostic::note))
}

fn false_conjunct<'e>(condition: &'e Expr, machine: &mut Machine) -> Evaluated<&'e Expr> {
    for conjunct in condition.conjuncts() {
        if !machine.test(conjunct)? {
            return Ok(conjunct);
        }
    }
    Ok(condition)
}

/// Looks into `def`s and `all`s, and leaves their names bound as they were when the test failed.
fn root_cause<'e>(condition: &'e Expr, machine: &mut Machine) -> Evaluated<&'e Expr> {
    let inner = match &condition.kind {
        ExprKind::Block(statements, value) => machine.run_all(statements).map(|()| value)?,
        ExprKind::Fold(Fold::All, binders, test) if test.span != condition.span => {
            machine.each::<Halt>(binders, &mut |machine| machine.test(test)).map(|_| test)?
        }
        _ => return Ok(condition),
    };
    root_cause(false_conjunct(inner, machine)?, machine)
}

struct Reading<'r, 'm> {
    machine: &'r mut Machine<'m>,
    spec: &'r Sources,
    /// As written, and as worked out.
    values: Vec<(String, String)>,
}

impl Reading<'_, '_> {
    fn text(&self, expr: &Expr) -> String {
        shortened(&self.spec.slice(expr.span).split_whitespace().collect::<Vec<_>>().join(" "), 60)
    }

    /// Notes each part that the author wrote inside `whole`, and that reads only the slots in `bound`.
    fn operands(&mut self, whole: &Expr, bound: &[usize]) {
        whole.for_each_child(&mut |part| {
            let part = as_written(part);
            if !whole.span.contains(part.span) || self.values.len() >= MAX_VALUES {
                return;
            }
            if part.span != whole.span && part.reads.iter().all(|slot| bound.contains(slot)) {
                self.note(part);
            }
            if !part.reads.is_empty() || part.as_range().is_some() || part.span == whole.span {
                self.operands(part, bound);
            }
        });
    }

    fn note(&mut self, part: &Expr) {
        // A part that the condition skipped may have no value.
        let Ok(value) = self.machine.eval(part) else { return };
        let entry = (self.text(part), value.brief().replace('\n', " / "));
        let is_plain = matches!(part.kind, ExprKind::Literal(_)) || entry.0 == entry.1;
        let is_spread = matches!(value, Value::Region(_) | Value::Grid(_)) || part.as_range().is_some();
        let is_bulky = part.reads.is_empty() && (is_spread || entry.1.len() > MAX_CONSTANT_BYTES);
        if !is_plain && !is_bulky && !self.values.contains(&entry) {
            self.values.push(entry);
        }
    }

    /// For a `within`, the first item that is not.
    fn stray_item(&mut self, condition: &Expr) -> Evaluated<Option<String>> {
        let ExprKind::Apply(Op::Within, sides) = &condition.kind else { return Ok(None) };
        let (part, whole, context) =
            (self.machine.eval(&sides[0])?, self.machine.eval(&sides[1])?, self.machine.context);
        let stray = context.items(&part)?.find(|item| matches!(context.contains(&whole, item), Ok(false)));
        Ok(stray.as_ref().map(Value::brief).map(|item| format!("{item} is not in `{}`", self.text(&sides[1]))))
    }
}

/// The expression without the conversions that the checker put around it, which share its span.
fn as_written(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Cached(_, inner) => as_written(inner),
        ExprKind::Apply(Op::Add | Op::Region | Op::Set | Op::Flatten, operands)
            if operands[0].span == expr.span && !matches!(operands[0].kind, ExprKind::Apply(Op::MakeList, _)) =>
        {
            as_written(&operands[0])
        }
        _ => expr,
    }
}
