//! All that one task takes from a case. Cases with equal signatures can share its code and its tables.

use super::{Domain, Measure, Program, Task};
use crate::check::code::{Expr, Stmt};
use crate::check::model::{Model, Move, Step};
use crate::value::{Board, Region, Value};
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
    pub fn new(program: &Program, read: &[usize]) -> Signature {
        let domains = program.layout.variables.iter().map(|stored| stored.domain.clone());
        let constants: Vec<Value> = read.iter().map(|&at| program.case.constants.values[at].clone()).collect();
        let mut exits = Vec::new();
        constants.iter().for_each(|constant| gather_exits(constant, &mut exits));
        Signature {
            board: program.case.constants.board,
            constants,
            exits,
            variables: domains.zip(program.alike.iter().cloned()).collect(),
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
pub fn code_of(model: &Model, task: Task) -> Vec<Stmt> {
    let tests = |exprs: &mut dyn Iterator<Item = &Expr>| exprs.cloned().map(Stmt::Require).collect::<Vec<_>>();
    match task {
        Task::Moves => {
            let moves = model.moves.values().flat_map(statements).collect();
            [model.before.clone(), moves, model.after.clone(), tests(&mut model.always.iter())].concat()
        }
        Task::Images => model.hints.symmetries.iter().flat_map(statements).collect(),
        Task::Measure(Measure::Goal) => tests(&mut model.goal.iter()),
        Task::Measure(Measure::Dead) => tests(&mut model.hints.dead.iter()),
        Task::Measure(Measure::Bound) => tests(&mut model.hints.bounds.iter()),
        Task::Measure(Measure::Objective) => tests(&mut model.objective.iter().map(|objective| &objective.value)),
    }
}

/// Visits every expression that a task runs, and every part of one.
pub fn for_each_expr_of(model: &Model, task: Task, visit: &mut dyn FnMut(&Expr)) {
    Stmt::for_each_expr(&mut code_of(model, task), &mut |expr| expr.descend(visit));
}

pub fn constants_read(model: &Model, task: Task) -> Vec<usize> {
    let mut read = Vec::new();
    Stmt::for_each_expr(&mut code_of(model, task), &mut |expr| expr.constants_read(&mut read));
    read.sort_unstable();
    read.dedup();
    read
}
