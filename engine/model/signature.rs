//! All that one task takes from a case. Cases with equal signatures can share its code and its tables.

use super::layout::Stored;
use super::{Domain, Problem, Task};
use crate::lang::{Board, Value, are_same};
use std::hash::{Hash, Hasher};

/// The board, and how a state is stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StateForm {
    board: Option<Board>,
    variables: Vec<(Domain, Vec<bool>)>,
    /// The members that are kept in order.
    sorted: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Signature {
    form: StateForm,
    constants: Vec<Value>,
}

impl StateForm {
    /// It leaves out where each range of numbers ends. See `Problem::widened_range`.
    pub fn new(problem: &Problem) -> StateForm {
        let domain = |(at, stored): (usize, &Stored)| {
            problem.widened_range(at).map_or_else(|| stored.domain.clone(), |(wider, _)| wider)
        };
        let domains = problem.layout.variables.iter().enumerate().map(domain);
        StateForm {
            board: problem.case.constants.board,
            sorted: problem
                .layout
                .variables
                .iter()
                .flat_map(|stored| &stored.groups)
                .flat_map(|group| &group.members)
                .copied()
                .collect(),
            variables: domains.zip(problem.alike.iter().cloned()).collect(),
        }
    }
}

/// A long list of values stands for itself by a few of them, since each case of a batch is looked up by this.
impl Hash for StateForm {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.board.hash(hasher);
        for (domain, _) in &self.variables {
            match domain {
                Domain::OneOf(values) => {
                    values.iter().step_by(values.len() / 8 + 1).for_each(|value| value.hash(hasher))
                }
                other => other.hash(hasher),
            }
        }
    }
}

impl Signature {
    pub fn new(problem: &Problem, task: Task) -> Signature {
        let read = &problem.rule_facts.constants_read[task as usize];
        let constants = read.iter().map(|&at| problem.case.constants.values[at].clone()).collect();
        Signature { form: StateForm::new(problem), constants }
    }
}

impl PartialEq for Signature {
    fn eq(&self, other: &Signature) -> bool {
        self.form == other.form && self.constants.iter().zip(&other.constants).all(|(a, b)| are_same(a, b))
    }
}
