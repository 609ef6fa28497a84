//! What a goal says outright: the variables that it sets equal to a value of the case.

use super::{Problem, domain::low_mask};
use crate::lang::check::code::{Expr, ExprKind, Op};
use crate::limits::Budget;

/// Every goal has the bits of `state` wherever `mask` has a one.
#[derive(Clone, Debug, PartialEq)]
pub struct Fixed {
    pub state: Vec<u64>,
    pub mask: Vec<u64>,
    /// For each variable, whether it is one of these.
    pub variables: Vec<bool>,
}

impl Fixed {
    pub fn new(problem: &Problem, budget: &Budget) -> Fixed {
        let (mut machine, words) = (problem.machine(budget), problem.layout.words);
        let conjuncts = problem.spec.goal.as_ref().map_or(Vec::new(), Expr::conjuncts);
        let mut fixed = Fixed { state: vec![0; words], mask: vec![0; words], variables: Vec::new() };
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
