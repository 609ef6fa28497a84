//! What the rules show by themselves, whatever the input. It is worked out once for all cases.

use super::total::running_total;
use crate::lang::Domain;
use crate::lang::{Expr, ExprKind, Move, Op, Slot, Spec, Step, Stmt, Type, Value};
use crate::model::Task;

#[derive(Debug, Default)]
pub struct RuleFacts {
    /// The cost of every move, if all cost the same.
    pub step_cost: Option<u64>,
    /// Whether some rule turns or mirrors a piece, so that a state must record which way it lies.
    pub turns_pieces: bool,
    pub mirrors_pieces: bool,
    /// Whether the moves or the test for dead states move a region of the state over the board.
    pub shifts_regions: bool,
    /// The slots that some move assigns.
    pub assigned: Vec<Slot>,
    /// The variable that is a running total: moves only add to it, and it is the value to make best.
    pub total: Option<usize>,
    /// Whether every state offers the same choices of move, in the same order.
    pub has_fixed_choices: bool,
    /// By task, with those that say where a variable's range ends.
    pub constants_read: [Vec<usize>; Task::ALL.len()],
}

impl RuleFacts {
    pub fn of(spec: &Spec) -> RuleFacts {
        let mut facts = RuleFacts { step_cost: step_cost(spec), ..RuleFacts::default() };
        let code = Task::ALL.map(|task| task.code(spec));
        for (task, body) in Task::ALL.into_iter().zip(&code) {
            for stmt in body {
                stmt.for_each_child(&mut |expr| expr.descend(&mut |part| facts.note(task, part)));
            }
        }
        for variable in spec.variables.values() {
            if let Domain::Among(values) = &variable.domain
                && let Some((_, last)) = values.as_range()
            {
                Task::ALL.into_iter().for_each(|task| last.descend(&mut |part| facts.note(task, part)));
            }
        }
        facts.assigned = spec.moves.values().flat_map(|rule| &rule.writes).copied().collect();
        facts.has_fixed_choices = has_fixed_choices(spec);
        facts.total = running_total(spec, &code);
        facts
    }

    fn note(&mut self, task: Task, expr: &Expr) {
        match expr.kind {
            ExprKind::Constant(at) if !self.constants_read[task as usize].contains(&at) => {
                self.constants_read[task as usize].push(at)
            }
            ExprKind::Apply(Op::Rotated, _) => self.turns_pieces |= expr.ty == Type::Piece,
            ExprKind::Apply(Op::Mirrored, _) => self.mirrors_pieces = true,
            ExprKind::Apply(Op::Shifted | Op::Touching | Op::Flood | Op::Distances, _) => {
                self.shifts_regions |= !expr.reads.is_empty() && matches!(task, Task::Moves | Task::Dead)
            }
            _ => {}
        }
    }
}

/// The cost of every move, where the spec's text alone shows them to be equal.
fn step_cost(spec: &Spec) -> Option<u64> {
    let mut surcharge = false;
    [&spec.before, &spec.after]
        .into_iter()
        .for_each(|body| Stmt::walk(body, &mut |stmt| surcharge |= matches!(stmt, Stmt::Cost(_))));
    let fixed = |rule: &Move| {
        let mut priced = 0;
        rule.walk(&mut |stmt| priced += usize::from(matches!(stmt, Stmt::Cost(_))));
        let literal = |step: &Step| match step {
            Step::Run(Stmt::Cost(amount)) if let ExprKind::Literal(Value::Int(amount)) = amount.kind => Some(amount),
            _ => None,
        };
        if priced == 0 { Some(rule.base_cost) } else { rule.steps.iter().find_map(literal).filter(|_| priced == 1) }
    };
    let first = fixed(spec.moves.first()?.1)?;
    (!surcharge && first > 0 && spec.moves.values().all(|rule| fixed(rule) == Some(first))).then_some(first as u64)
}

fn has_fixed_choices(spec: &Spec) -> bool {
    let is_constant = |expr: &Expr| spec.variables.values().all(|variable| !expr.reads.contains(&variable.slot));
    let is_fixed = |step: &&Step| matches!(step, Step::Choose(binder) if is_constant(&binder.source));
    let chooses_first = |rule: &Move| rule.steps.iter().skip_while(is_fixed).all(|step| matches!(step, Step::Run(_)));
    spec.before.is_empty() && spec.always.is_empty() && spec.moves.values().all(chooses_first)
}
