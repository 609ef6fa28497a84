//! The text that a case prints.

use super::{Path, Walker};
use crate::lang::{BEST, COST, Case, Evaluated, MOVES, Machine, Spec, Value};
use crate::limits::Budget;

/// What is known of a solution without its path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub cost: u64,
    /// The value reached, if the spec maximizes or minimizes one.
    pub best: Option<i64>,
}

/// Whether the output speaks of the moves or the final state.
pub fn needs_path(spec: &Spec) -> bool {
    spec.output.as_ref().is_some_and(|output| output.solved.reads.iter().any(|&slot| slot != COST && slot != BEST))
}

/// `verdict` is `None` for a case with no solution. A solved one needs its path if `needs_path` says so.
pub fn output(
    case: &Case,
    verdict: Option<Verdict>,
    path: Option<(&mut Walker, &Path)>,
    budget: &Budget,
) -> Evaluated<String> {
    let Some(output) = &case.spec.output else {
        return Ok(verdict.map_or(-1, |verdict| verdict.best.unwrap_or(verdict.cost as i64)).to_string());
    };
    let mut machine = Machine::new(&case.spec, &case.constants, budget);
    if let Some((walker, path)) = path.filter(|_| needs_path(&case.spec)) {
        walker.present(path.end());
        machine.slots.clone_from(&walker.machine.slots);
        machine.slots[MOVES] = Value::list(path.labels().map(Value::text));
    }
    machine.slots[COST] = verdict.map_or(Value::None, |verdict| Value::Int(verdict.cost as i64));
    machine.slots[BEST] = verdict.and_then(|verdict| verdict.best).map_or(Value::None, Value::Int);
    machine.context.refuses_none = verdict.is_none();
    let template = output.unsolvable.as_ref().filter(|_| verdict.is_none()).unwrap_or(&output.solved);
    let unsolved = |fault: crate::lang::source::Diagnostic| {
        if verdict.is_none() { fault.note("the case has no solution") } else { fault }
    };
    machine.text(template).map_err(|halt| halt.map_fault(unsolved))
}
