//! All that one task takes from a case. Cases with equal signatures can share its code and its tables.

use super::{Domain, Measure, Problem, Task};
use crate::lang::check::code::{Expr, Stmt};
use crate::lang::check::spec::{Move, Spec, Step};
use crate::lang::value::{Board, Region, Value};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    board: Option<Board>,
    constants: Vec<Value>,
    /// Of each grid in the constants, since grids that differ only in their thin walls are equal.
    exits: Vec<Option<[Arc<Region>; 4]>>,
    variables: Vec<(Domain, Vec<bool>)>,
}

impl Signature {
    /// `read` is what `constants_read` gives for the task.
    pub fn new(problem: &Problem, read: &[usize]) -> Signature {
        let domains = problem.layout.variables.iter().map(|stored| stored.domain.clone());
        let constants: Vec<Value> = read.iter().map(|&at| problem.case.constants.values[at].clone()).collect();
        let mut exits = Vec::new();
        constants.iter().for_each(|constant| gather_exits(constant, &mut exits));
        Signature {
            board: problem.case.constants.board,
            constants,
            exits,
            variables: domains.zip(problem.alike.iter().cloned()).collect(),
        }
    }
}

fn gather_exits(value: &Value, exits: &mut Vec<Option<[Arc<Region>; 4]>>) {
    match value {
        Value::Grid(grid) => exits.push(grid.exits.clone()),
        Value::Table(entries) => entries.iter().for_each(|(_, value)| gather_exits(value, exits)),
        _ => value.as_slice().unwrap_or_default().iter().for_each(|item| gather_exits(item, exits)),
    }
}

/// The statements of a move, with each `choose` as a loop and each `repeat` as a loop's test and body.
fn statements(rule: &Move) -> Vec<Stmt> {
    let flat = |step: &Step| match step {
        Step::Run(stmt) => vec![stmt.clone()],
        Step::Choose(binder) => vec![Stmt::For(vec![binder.clone()], Vec::new())],
        Step::Repeat { least, most, body, .. } => {
            vec![Stmt::Require(least.clone()), Stmt::While(most.clone(), body.clone())]
        }
    };
    rule.steps.iter().flat_map(flat).collect()
}

/// Every statement and condition that a task runs.
pub fn code_of(spec: &Spec, task: Task) -> Vec<Stmt> {
    let tests = |exprs: &mut dyn Iterator<Item = &Expr>| exprs.cloned().map(Stmt::Require).collect::<Vec<_>>();
    match task {
        Task::Moves => {
            let moves = spec.moves.values().flat_map(statements).collect();
            [spec.before.clone(), moves, spec.after.clone(), tests(&mut spec.always.iter())].concat()
        }
        Task::Images => spec.hints.symmetries.iter().flat_map(statements).collect(),
        Task::Measure(Measure::Goal) => tests(&mut spec.goal.iter()),
        Task::Measure(Measure::Dead) => tests(&mut spec.hints.dead.iter()),
        Task::Measure(Measure::Bound) => tests(&mut spec.hints.bounds.iter()),
        Task::Measure(Measure::Objective) => tests(&mut spec.objective.iter().map(|objective| &objective.value)),
    }
}

/// Visits every expression that a task runs, and every part of one.
pub fn for_each_expr_of(spec: &Spec, task: Task, visit: &mut dyn FnMut(&Expr)) {
    Stmt::for_each_expr(&mut code_of(spec, task), &mut |expr| expr.descend(visit));
}

pub fn constants_read(spec: &Spec, task: Task) -> Vec<usize> {
    let mut read = Vec::new();
    Stmt::for_each_expr(&mut code_of(spec, task), &mut |expr| expr.constants_read(&mut read));
    read.sort_unstable();
    read.dedup();
    read
}
