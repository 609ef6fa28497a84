//! The parts of a spec that a search runs on states.

use crate::lang::{Expr, Move, Spec, Step, Stmt};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    Moves,
    /// The states that the symmetries give.
    Images,
    /// 1 for a goal, and otherwise 0.
    Goal,
    /// `DEAD` if a hint says that no goal can be reached, and otherwise 0.
    Dead,
    /// The hints' lower bound: at least 0, and `DEAD` if there is no way.
    Bound,
    /// The value to maximize or minimize.
    Objective,
    /// The best that a hint says the objective can become.
    Best,
}

impl Task {
    pub const ALL: [Task; 7] =
        [Task::Moves, Task::Images, Task::Goal, Task::Dead, Task::Bound, Task::Objective, Task::Best];

    /// Whether it gives states, and not a number.
    pub fn gives_states(self) -> bool {
        matches!(self, Task::Moves | Task::Images)
    }

    /// Every statement and condition that it runs, for analyses that need no order among them.
    pub fn code(self, spec: &Spec) -> Vec<Stmt> {
        let tests = |exprs: &mut dyn Iterator<Item = &Expr>| exprs.cloned().map(Stmt::Require).collect::<Vec<_>>();
        match self {
            Task::Moves => {
                let moves = spec.moves.values().flat_map(statements).collect();
                [spec.before.clone(), moves, spec.after.clone(), tests(&mut spec.always.iter())].concat()
            }
            Task::Images => spec.hints.symmetries.iter().flat_map(statements).collect(),
            Task::Goal => tests(&mut spec.goal.iter()),
            Task::Best => tests(&mut spec.hints.best.iter()),
            Task::Dead => tests(&mut spec.hints.dead.iter()),
            Task::Bound => tests(&mut spec.hints.bounds.iter()),
            Task::Objective => tests(&mut spec.objective.iter().map(|objective| &objective.value)),
        }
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
