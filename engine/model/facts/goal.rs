//! What a goal says outright: the variables that it sets equal to a value of the case.

use crate::lang::{Evaluated, Expr, ExprKind, Machine, Op};
use crate::limits::Budget;
use crate::model::Problem;
use crate::model::domain::low_mask;

/// Every goal has the bits of `state` wherever `mask` has a one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PartialState {
    pub state: Vec<u64>,
    pub mask: Vec<u64>,
    /// For each variable, whether it is one of these.
    pub variables: Vec<bool>,
}

impl PartialState {
    pub fn of_goal(problem: &Problem, budget: &Budget) -> PartialState {
        let (mut machine, words) = (problem.machine(budget), problem.layout.words);
        let conjuncts = problem.spec.goal.as_ref().map_or(Vec::new(), Expr::conjuncts);
        let mut fixed = PartialState { state: vec![0; words], mask: vec![0; words], variables: Vec::new() };
        for stored in &problem.layout.variables {
            let value = conjuncts.iter().find_map(|test| required_value(test, stored.slot));
            let value = value.filter(|_| stored.groups.is_empty()).and_then(|value| machine.eval(value).ok());
            let is_fixed =
                value.is_some_and(|value| stored.pack(&value, &mut fixed.state, &mut Vec::new(), None).is_ok());
            for field in stored.fields.iter().filter(|_| is_fixed) {
                field.write(&mut fixed.mask, low_mask(field.bits));
            }
            fixed.variables.push(is_fixed);
        }
        fixed
    }

    /// The goal's states, if it gives every variable a value: that one state, or none if the rest of the goal or an
    /// `always` rules it out.
    pub fn states(&self, problem: &Problem, machine: &mut Machine) -> Evaluated<Option<Vec<u64>>> {
        let Some(state) = self.whole().filter(|_| problem.spec.goal.is_some()) else { return Ok(None) };
        problem.layout.unpack(state, &mut machine.slots, machine.context.board, &mut Vec::new());
        for condition in problem.spec.always.iter().chain(&problem.spec.goal) {
            if !machine.test(condition)? {
                return Ok(Some(Vec::new()));
            }
        }
        Ok(Some(state.to_vec()))
    }

    /// The one state that can be a goal, if there are no others.
    pub fn whole(&self) -> Option<&[u64]> {
        (!self.variables.contains(&false)).then_some(&self.state)
    }
}

fn required_value(test: &Expr, variable: usize) -> Option<&Expr> {
    let ExprKind::Apply(Op::Eq, sides) = &test.kind else { return None };
    let names_it = |side: &Expr| matches!(side.kind, ExprKind::Slot(slot) if slot == variable);
    [(&sides[0], &sides[1]), (&sides[1], &sides[0])]
        .into_iter()
        .find(|(name, value)| names_it(name) && value.reads.is_empty())
        .map(|(_, value)| value)
}
