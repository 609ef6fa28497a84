//! Proves that a piece keeps to a row or a column, so that its other placements need no bits and no table entries.
//!
//! If every rule only shifts the pieces of a variable, their shapes never change. So whatever depends on shapes alone
//! has the value that it has at the start, and if that includes each step, the steps can be listed.

use crate::lang::{Binder, Expr, ExprKind, Machine, Op, Place, Slot, Step, Stmt, Value};
use crate::model::{Domain, Problem};
use std::sync::Arc;

/// A loop over more values than this is followed once, with its name unknown.
const MAX_VALUES: usize = 64;
const MAX_STATEMENTS: usize = 1 << 14;

#[derive(Clone, Copy, PartialEq)]
enum Known {
    /// It has this very value whenever a move gets here.
    Value,
    /// Pieces, which have these shapes but may stand anywhere.
    Shapes,
    Nothing,
}

struct Tracker<'t, 'a> {
    machine: &'t mut Machine<'a>,
    variable: Slot,
    assigned: &'t [Slot],
    known: Vec<Known>,
    /// For each piece, the axes along which it moves.
    axes: Vec<[bool; 3]>,
    statements: usize,
}

/// Drops the placements that no move reaches. The variable's slot holds its value at the only start.
pub fn keep_to_tracks(domain: &mut Domain, variable: Slot, problem: &Problem, machine: &mut Machine) {
    let (spec, assigned) = (problem.spec, &problem.rule_facts.assigned);
    let initial = machine.slots[variable].clone();
    let (parts, pieces) = match (domain, &initial) {
        (Domain::Tuple { parts, .. }, Value::List(pieces)) => (&mut parts[..], &pieces[..]),
        (domain, piece) => (std::slice::from_mut(domain), std::slice::from_ref(piece)),
    };
    let is_listed = |(part, piece)| matches!((part, piece), (&Domain::OneOf(_), &Value::Piece(_)));
    if parts.len() != pieces.len() || !parts.iter().zip(pieces).all(is_listed) || !spec.hints.symmetries.is_empty() {
        return;
    }
    let mut known = vec![Known::Nothing; spec.slots];
    known[variable] = Known::Shapes;
    let mut tracker =
        Tracker { machine, variable, assigned, known, axes: vec![[false; 3]; parts.len()], statements: 0 };
    let rules = [&spec.before, &spec.after].into_iter().try_for_each(|body| tracker.run(body).map(drop));
    if rules.and_then(|()| spec.moves.values().try_for_each(|rule| tracker.steps(&rule.steps))).is_none() {
        return;
    }
    for ((part, piece), moves) in parts.iter_mut().zip(pieces).zip(tracker.axes) {
        let (Domain::OneOf(placements), Value::Piece(home)) = (part, piece) else { continue };
        let is_reached = |placement: &Value| {
            let Value::Piece(placed) = placement else { return true };
            placed.shape == home.shape
                && (0..3).all(|axis| moves[axis] || placed.at.axes()[axis] == home.at.axes()[axis])
        };
        *placements = Arc::new(placements.iter().filter(|placed| is_reached(placed)).cloned().collect());
    }
}

/// Each method gives `None` if the proof fails.
impl Tracker<'_, '_> {
    fn steps(&mut self, steps: &[Step]) -> Option<()> {
        for (at, step) in steps.iter().enumerate() {
            match step {
                Step::Run(stmt) if !self.run(std::slice::from_ref(stmt))? => break,
                Step::Run(_) => {}
                Step::Choose(binder) => return self.each(binder, &mut |this| this.steps(&steps[at + 1..])),
                Step::Repeat { slot, body, .. } => {
                    self.known[*slot] = Known::Nothing;
                    self.run(body)?;
                }
            }
        }
        Some(())
    }

    /// Whether a move may get past these statements.
    fn run(&mut self, body: &[Stmt]) -> Option<bool> {
        for stmt in body {
            self.statements = Some(self.statements + 1).filter(|&count| count < MAX_STATEMENTS)?;
            match stmt {
                Stmt::Let(slot, value) => self.bind(*slot, value),
                Stmt::Assign(place, value) if place.slot == self.variable => self.shift(place, value)?,
                Stmt::Require(test) if self.fails(test) => return Some(false),
                Stmt::If(test, then, otherwise) => match self.value(test) {
                    Some(holds) if !self.run(if holds == Value::Bool(true) { then } else { otherwise })? => {
                        return Some(false);
                    }
                    Some(_) => {}
                    None => self.run(then).and(self.run(otherwise)).map(drop)?,
                },
                Stmt::While(_, inner) | Stmt::Body(inner) => self.run(inner).map(drop)?,
                Stmt::For(binders, inner) => self.nest(binders, inner)?,
                _ => {}
            }
        }
        Some(true)
    }

    fn nest(&mut self, binders: &[Binder], body: &[Stmt]) -> Option<()> {
        let Some((binder, inner)) = binders.split_first() else { return self.run(body).map(drop) };
        self.each(binder, &mut |this| this.nest(inner, body))
    }

    fn each(&mut self, binder: &Binder, body: &mut dyn FnMut(&mut Self) -> Option<()>) -> Option<()> {
        let values: Option<Vec<Value>> = match binder.source.as_range() {
            _ if self.assigned.contains(&binder.slot) => None,
            Some((first, last)) => (self
                .value(first)
                .and_then(|first| first.as_int())
                .zip(self.value(last).and_then(|last| last.as_int())))
            .map(|(first, last)| (first..=last).take(MAX_VALUES + 1).map(Value::Int).collect()),
            None => self
                .value(&binder.source)
                .and_then(|all| Some(self.machine.context.items(&all).ok()?.take(MAX_VALUES + 1).collect())),
        };
        let Some(values) = values.filter(|values| values.len() <= MAX_VALUES) else {
            self.known[binder.slot] = Known::Nothing;
            return body(self);
        };
        values.into_iter().try_for_each(|value| {
            self.statements = Some(self.statements + 1).filter(|&count| count < MAX_STATEMENTS)?;
            (self.machine.slots[binder.slot], self.known[binder.slot]) = (value, Known::Value);
            if binder.filter.as_ref().is_some_and(|filter| self.fails(filter)) { Some(()) } else { body(self) }
        })
    }

    fn shift(&mut self, place: &Place, value: &Expr) -> Option<()> {
        let ExprKind::Apply(Op::Add | Op::Sub, operands) = &value.kind else { return None };
        let is_variable = |expr: &Expr| matches!(expr.kind, ExprKind::Slot(slot) if slot == place.slot);
        let member = match (&place.path[..], &operands[0].kind) {
            ([], _) if is_variable(&operands[0]) => 0,
            ([(Op::Index, keys)], ExprKind::Apply(Op::Index, read)) if is_variable(&read[0]) => {
                self.value(&keys[0]).filter(|key| Some(key) == self.value(&read[1]).as_ref())?.as_int()?
            }
            _ => return None,
        };
        let Value::Dir(step) = self.value(&operands[1])? else { return None };
        self.axes.get_mut(member as usize)?.iter_mut().zip(step.axes()).for_each(|(moves, by)| *moves |= by != 0);
        Some(())
    }

    fn bind(&mut self, slot: Slot, value: &Expr) {
        let known = if self.assigned.contains(&slot) { Known::Nothing } else { self.knowledge(value) };
        let value = (known != Known::Nothing).then(|| self.machine.eval(value).ok()).flatten();
        (self.known[slot], self.machine.slots[slot]) =
            value.map_or((Known::Nothing, Value::None), |value| (known, value));
    }

    fn fails(&mut self, test: &Expr) -> bool {
        test.conjuncts().into_iter().any(|part| self.value(part) == Some(Value::Bool(false)))
    }

    fn value(&mut self, expr: &Expr) -> Option<Value> {
        (self.knowledge(expr) == Known::Value).then(|| self.machine.eval(expr).ok())?
    }

    fn knowledge(&mut self, expr: &Expr) -> Known {
        let mut each = |parts: &[Expr]| parts.iter().map(|part| self.knowledge(part)).collect::<Vec<Known>>();
        let whole = |parts: Vec<Known>| {
            if parts.iter().all(|&part| part == Known::Value) { Known::Value } else { Known::Nothing }
        };
        match &expr.kind {
            _ if expr.reads.is_empty() => Known::Value,
            ExprKind::Slot(slot) => self.known[*slot],
            ExprKind::Apply(op, operands) => match (op, each(operands)) {
                (Op::Index, parts)
                    if parts == [Known::Shapes, Known::Value]
                        && matches!(operands[0].kind, ExprKind::Slot(slot) if slot == self.variable && self.machine.slots[slot].as_slice().is_some()) =>
                {
                    Known::Shapes
                }
                (Op::Count | Op::Extent(_) | Op::Name | Op::Offsets, parts) if parts == [Known::Shapes] => Known::Value,
                (_, parts) => whole(parts),
            },
            ExprKind::If(parts) => whole(each(&parts[..])),
            ExprKind::Else(parts) => whole(each(&parts[..])),
            ExprKind::Block(body, value) if body.iter().all(|stmt| matches!(stmt, Stmt::Let(..))) => {
                self.run(body).map_or(Known::Nothing, |_| self.knowledge(value))
            }
            ExprKind::Number(..) => Known::Nothing,
            _ => whole(expr.reads.iter().map(|&slot| self.known[slot]).collect()),
        }
    }
}
