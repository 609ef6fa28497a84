//! Code that runs once: a `let`, or the output. It is interpreted until it has shown that compiling will pay.

use super::code::Code;
use super::dense::with_grids;
use super::host::{Expansion, Host};
use super::memory::Memory;
use crate::codegen::middle::lower;
use crate::lang::{Evaluated, Expr, ExprKind, Fold, Machine, Spec, Type, Value};
use crate::limits::Limit;
use crate::model::Problem;

/// The interpreter takes so many steps in about the time that compiling takes.
const PATIENCE: u64 = 8_000;
/// So many items are passed to a program in about the time of a step.
const ITEMS_A_STEP: u64 = 32;

/// A grid takes no more memory than a table does, if it has a state for every so many cells.
const CELLS_A_STATE: usize = 8;

/// About how many items a value has.
fn size(value: &Value) -> u64 {
    let each = |count: usize, first: Option<&Value>| (count as u64).saturating_mul(first.map_or(0, size));
    match value {
        Value::List(items) | Value::Set(items) => each(items.len(), items.first()),
        Value::Table(entries) => each(entries.len(), entries.first().map(|(_, value)| value)),
        Value::Grid(grid) => grid.size.cells() as u64,
        _ => 0,
    }
    .max(1)
}

/// Whether it makes a collection in one loop, with no other inside that.
fn is_one_pass(expr: &Expr) -> bool {
    let mut loops = 0;
    expr.descend(&mut |part| match &part.kind {
        ExprKind::Fold(Fold::List, binders, _) if binders.len() == 1 && binders[0].filter.is_none() => loops += 1,
        ExprKind::Fold(..) | ExprKind::Block(..) => loops += 2,
        _ => {}
    });
    loops < 2 && expr.ty != Type::Text && expr.ty.item().is_some()
}

/// As `Machine::eval`.
pub fn evaluate(spec: &Spec, machine: &mut Machine, expr: &Expr) -> Evaluated {
    let mut read = Vec::new();
    expr.constants_read(&mut read);
    read.sort_unstable();
    read.dedup();
    let values =
        read.iter().map(|&at| &machine.constants.values[at]).chain(expr.reads.iter().map(|&slot| &machine.slots[slot]));
    let patience = PATIENCE + values.map(size).fold(0, u64::saturating_add) / ITEMS_A_STEP;
    // Its value would take as long to pass back as it does to make.
    let patience = if is_one_pass(expr) { u64::MAX } else { patience };
    let interpreted = machine.within_steps(patience, |machine| machine.eval(expr));
    interpreted.or_else(|| compiled(spec, machine, expr, None)).unwrap_or_else(|| machine.eval(expr))
}

/// For an output that goes through these states and their costs. `None` if it must be left to the interpreter.
pub fn evaluate_with_reached(
    problem: &Problem,
    machine: &mut Machine,
    expr: &Expr,
    states: &[u64],
    costs: &[u64],
) -> Option<Evaluated> {
    let has_names = problem.alike.iter().any(|alike| !alike.is_empty());
    (!has_names && costs.len() as u64 > PATIENCE / 2).then_some(())?;
    let fills_board = machine.constants.board.is_some_and(|board| board.size.cells() <= CELLS_A_STATE * costs.len());
    let dense = fills_board.then(|| with_grids(problem.spec, expr)).flatten();
    let (spec, expr) = dense.as_ref().map_or((problem.spec, expr), |(spec, expr)| (spec, expr));
    compiled(spec, machine, expr, Some((problem, states, costs)))
}

/// `None` if the program has failed, so that the interpreter must say why.
pub(super) fn compiled(
    spec: &Spec,
    machine: &mut Machine,
    expr: &Expr,
    reached: Option<(&Problem, &[u64], &[u64])>,
) -> Option<Evaluated> {
    let (constants, budget) = (machine.constants, machine.context.budget);
    let lowered = lower::expression(spec, machine, expr, reached.map(|(problem, ..)| problem));
    let stopped = |limit: Option<Limit>| limit.map(|limit| Err(limit.into()));
    let memory = match Memory::new(&lowered, constants.board.map(|board| board.size), budget) {
        Ok(memory) => memory,
        Err(limit) => return stopped(limit),
    };
    let mut own = Machine::new(spec, constants, budget);
    own.context = machine.context;
    let mut host = Host {
        memory,
        machine: own,
        requests: &lowered.requests,
        reached: reached.map(|(problem, states, costs)| (&problem.layout, states, costs)),
        expansion: Expansion::default(),
    };
    match Code::of(lowered.program, budget).ok()?.run(&mut host).and_then(|_| host.memory.read_at(&lowered.port)) {
        Some(value) => {
            machine.marks.append(&mut host.machine.marks);
            Some(Ok(value))
        }
        None => stopped(host.memory.limit),
    }
}
