//! All that one task takes from a case. Cases with equal signatures can share its code and its tables.

use super::{Domain, Problem, Task};
use crate::lang::{Board, Region, Value};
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
    pub fn new(problem: &Problem, task: Task) -> Signature {
        let read = &problem.rule_facts.constants_read[task as usize];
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
