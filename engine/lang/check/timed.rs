//! A region that spreads by a step with every move, as a fire does, is a function of time. It can leave the state for a
//! clock, and a grid of the times at which it reaches each cell. So can a counter that every move changes by one.
//!
//! The rules may only require cells to lie outside the region, or the counter not to have passed some number. Then all
//! that can be done from a state can be done from the same state at an earlier time, so a search needs only the first arrival.

use super::code::{Expr, ExprKind, Fold, Op, Slot, Stmt};
use super::edit::are_alike;
use super::spec::{Domain, Spec, Step, Variable};
use super::types::Type;
use crate::lang::Value;
use std::sync::Arc;

const LAST_TICK: i64 = u32::MAX as i64;

/// The same rules with a clock for each such region, or else for each such counter. The clocks are its last variables.
#[derive(Clone, Debug)]
pub struct Timed {
    pub spec: Arc<Spec>,
    pub names: Vec<String>,
    pub are_counters: bool,
}

pub fn timed(spec: &Spec) -> Option<Timed> {
    let is_plain = spec.objective.is_none() && spec.start.after.is_none() && spec.start.rules.is_empty();
    let with_clocks = |are_counters: bool| {
        let (mut timed, mut names) = (None::<Spec>, Vec::new());
        for name in spec.variables.keys() {
            let rules = timed.as_ref().unwrap_or(spec);
            let clock = if are_counters { counter_clock(rules, name) } else { region_clock(rules, name) };
            if let Some(rewritten) = clock.and_then(|clock| with_clock(rules, name, &clock)) {
                timed = Some(rewritten);
                names.push(name.clone());
            }
        }
        timed.map(|spec| Timed { spec: Arc::new(spec), names, are_counters })
    };
    is_plain.then(|| with_clocks(false).or_else(|| with_clocks(true)))?
}

/// What the statement lets the region spread into, as masks to keep to or, with `Op::Sub`, to keep out of.
fn masks_of(stmt: &Stmt, region: Slot) -> Option<Vec<(Op, &Expr)>> {
    let is_region = |expr: &Expr| matches!(expr.kind, ExprKind::Slot(slot) if slot == region);
    let Stmt::Assign(place, Expr { kind: ExprKind::Apply(Op::Or, sides), .. }) = stmt else { return None };
    let (mut growth, mut masks) = (&sides[usize::from(is_region(&sides[0]))], Vec::new());
    (place.slot == region && place.path.is_empty() && sides.iter().any(is_region)).then_some(())?;
    loop {
        let ExprKind::Apply(op, operands) = &growth.kind else { return None };
        let (mask, rest) = match (op, &operands[..]) {
            (Op::Touching, [only]) => return is_region(only).then_some(masks),
            (Op::And | Op::Sub, [rest, mask]) if mask.reads.is_empty() => (mask, rest),
            (Op::And, [mask, rest]) if mask.reads.is_empty() => (mask, rest),
            _ => return None,
        };
        masks.push((*op, mask));
        growth = rest;
    }
}

/// By how much the statement changes the counter, if that is 1 or -1.
fn step_of(stmt: &Stmt, counter: Slot) -> Option<i64> {
    let Stmt::Assign(place, Expr { kind: ExprKind::Apply(op @ (Op::Add | Op::Sub), sides), .. }) = stmt else {
        return None;
    };
    let (&ExprKind::Slot(slot), &ExprKind::Literal(Value::Int(1))) = (&sides[0].kind, &sides[1].kind) else {
        return None;
    };
    (place.slot == counter && slot == counter).then_some(if *op == Op::Add { 1 } else { -1 })
}

/// What `read` finds in just one outermost statement of each move, if there is a move.
fn once_a_move<'s, T>(spec: &'s Spec, read: impl Fn(&'s Stmt) -> Option<T>) -> Option<Vec<T>> {
    let each = spec.moves.values().map(|rule| {
        let own = rule.steps.iter().filter_map(|step| if let Step::Run(stmt) = step { Some(stmt) } else { None });
        let mut found = spec.before.iter().chain(own).chain(&spec.after).filter_map(&read);
        found.next().filter(|_| found.next().is_none())
    });
    each.collect::<Option<Vec<T>>>().filter(|all| !all.is_empty())
}

fn region_clock(spec: &Spec, name: &str) -> Option<Clock> {
    let Variable { slot, domain: Domain::Set(None), initial, .. } = &spec.variables[name] else { return None };
    let (all, span) = (once_a_move(spec, |stmt| masks_of(stmt, *slot))?, initial.span);
    let is_alike = |(a, b): (&(Op, &Expr), &(Op, &Expr))| {
        a.0 == b.0 && are_alike(std::slice::from_ref(a.1), std::slice::from_ref(b.1))
    };
    all.iter().all(|masks| masks.len() == all[0].len() && masks.iter().zip(&all[0]).all(is_alike)).then_some(())?;
    let no_values = Expr::literal(Value::list([]), Type::list(Type::Unknown), span);
    let blank = Expr::apply(Op::MakeGrid, [no_values], Type::grid(Type::Int), span);
    let cached = |number, value: Expr| {
        Expr::new(ExprKind::Cached(spec.cached + number, Box::new(value.clone())), value.ty, span)
    };
    let board = cached(0, Expr::apply(Op::CellsOf, [blank], Type::region(), span));
    let open = all[0]
        .iter()
        .fold(board.clone(), |open, &(op, mask)| Expr::apply(op, [open, mask.clone()], Type::region(), span));
    let times = cached(1, Expr::apply(Op::Distances, [initial.clone(), open], Type::grid(Type::Int), span));
    let (now, last) = (Expr::new(ExprKind::Slot(*slot), Type::Int, span), Expr::int(LAST_TICK, span));
    Some(Clock { slot: *slot, now, last, replaced: Replaced::Region { board, times } })
}

/// Its last tick is where the counter's range ends, so that to go on from there is still an error.
fn counter_clock(spec: &Spec, name: &str) -> Option<Clock> {
    let Variable { slot, domain: Domain::Among(values), initial, .. } = &spec.variables[name] else { return None };
    let (steps, (least, most), span) =
        (once_a_move(spec, |stmt| step_of(stmt, *slot))?, values.as_range()?, initial.span);
    steps.iter().all(|&step| step == steps[0]).then_some(())?;
    let (now, rises) = (Expr::new(ExprKind::Slot(*slot), Type::Int, span), steps[0] > 0);
    let value = Expr::apply(if rises { Op::Add } else { Op::Sub }, [initial.clone(), now.clone()], Type::Int, span);
    let last =
        Expr::apply(Op::Sub, if rises { [most, initial] } else { [initial, least] }.map(Expr::clone), Type::Int, span);
    Some(Clock { slot: *slot, now, last, replaced: Replaced::Counter { value, rises } })
}

fn with_clock(spec: &Spec, name: &str, clock: &Clock) -> Option<Spec> {
    let first = &spec.variables[name].initial;
    (first.reads.is_empty() && spec.variables.values().all(|own| clock.is_free(&own.initial))).then_some(())?;
    let mut timed = spec.bare_rules();
    timed.moves.values_mut().flat_map(|rule| &mut rule.steps).try_for_each(|step| clock.step(step))?;
    timed.before.iter_mut().chain(&mut timed.after).try_for_each(|stmt| clock.outer_statement(stmt))?;
    timed.always.iter_mut().chain(&mut timed.goal).try_for_each(|test| clock.rewrite(test))?;
    let replaced = timed.variables.shift_remove(name)?;
    timed.add_clock(name.to_owned(), replaced, clock.last.clone());
    timed.cached += 2;
    Some(timed)
}

/// It has the variable's slot. Each method gives `None` at a use of the variable that it cannot rewrite.
struct Clock {
    slot: Slot,
    now: Expr,
    last: Expr,
    replaced: Replaced,
}

enum Replaced {
    Region { board: Expr, times: Expr },
    Counter { value: Expr, rises: bool },
}

impl Clock {
    fn is_free(&self, expr: &Expr) -> bool {
        !expr.reads.contains(&self.slot)
    }

    fn step(&self, step: &mut Step) -> Option<()> {
        match step {
            Step::Run(stmt) => self.outer_statement(stmt),
            Step::Choose(binder) => {
                self.is_free(&binder.source).then_some(())?;
                binder.filter.iter_mut().try_for_each(|filter| self.rewrite(filter))
            }
            Step::Repeat { least, most, body, .. } => {
                (self.is_free(least) && self.is_free(most)).then_some(())?;
                self.statements(body)
            }
        }
    }

    fn outer_statement(&self, stmt: &mut Stmt) -> Option<()> {
        let ticks = match self.replaced {
            Replaced::Region { .. } => masks_of(stmt, self.slot).is_some(),
            Replaced::Counter { .. } => step_of(stmt, self.slot).is_some(),
        };
        match stmt {
            Stmt::Assign(_, value) if ticks => *value = self.now.clone().plus(1),
            other => self.statements(std::slice::from_mut(other))?,
        }
        Some(())
    }

    fn statements(&self, body: &mut [Stmt]) -> Option<()> {
        body.iter_mut().try_for_each(|stmt| match stmt {
            Stmt::Require(test) => self.rewrite(test),
            Stmt::If(test, then, otherwise) if self.is_free(test) => {
                self.statements(then).and(self.statements(otherwise))
            }
            Stmt::Body(inner) => self.statements(inner),
            other => {
                let mut is_free = true;
                other.for_each_child(&mut |expr| is_free &= self.is_free(expr));
                Stmt::walk(std::slice::from_ref(other), &mut |own| {
                    is_free &= !matches!(own, Stmt::Assign(place, _) if place.slot == self.slot)
                });
                is_free.then_some(())
            }
        })
    }

    fn rewrite(&self, test: &mut Expr) -> Option<()> {
        self.test(test, true).map(|rewritten| *test = rewritten)
    }

    /// A test that the expression is `wanted`. An earlier time must pass it too, and evaluate all that a later one does.
    fn test(&self, expr: &Expr, wanted: bool) -> Option<Expr> {
        let is_literal = |part: &Expr, truth| matches!(part.kind, ExprKind::Literal(Value::Bool(own)) if own == truth);
        let kind = match &expr.kind {
            _ if self.is_free(expr) => return Some(if wanted { expr.clone() } else { expr.clone().negated() }),
            ExprKind::Apply(Op::Not, inner) => return self.test(&inner[0], !wanted),
            ExprKind::Apply(Op::In, sides) if self.is_free(&sides[0]) => return self.has(&sides[1], &sides[0], wanted),
            ExprKind::Apply(op @ (Op::Lt | Op::Le), sides) => {
                let [lesser, greater] =
                    [(&sides[0], wanted), (&sides[1], !wanted)].map(|(side, rises)| self.number(side, rises));
                let comparison = Expr::apply(*op, [lesser?, greater?], Type::Bool, expr.span);
                return Some(if wanted { comparison } else { comparison.negated() });
            }
            ExprKind::If(parts) => match &**parts {
                [test, then, otherwise] if self.is_free(test) => {
                    ExprKind::If(Box::new([test.clone(), self.test(then, wanted)?, self.test(otherwise, wanted)?]))
                }
                [a, b, otherwise] if is_literal(otherwise, !wanted) => {
                    return Some(self.test(a, true)?.and(self.test(b, wanted)?));
                }
                [a, then, b] if is_literal(then, !wanted) => {
                    return Some(self.test(a, false)?.and(self.test(b, wanted)?));
                }
                _ => return None,
            },
            ExprKind::Block(body, value) if self.is_free(&Expr::none(expr.span).after(body.clone(), expr.span)) => {
                ExprKind::Block(body.clone(), Box::new(self.test(value, wanted)?))
            }
            ExprKind::Fold(fold, binders, body) if *fold == if wanted { Fold::All } else { Fold::Any } => {
                self.is_free(&Expr::none(expr.span).for_each(binders.clone(), expr.span)).then_some(())?;
                ExprKind::Fold(Fold::All, binders.clone(), Box::new(self.test(body, wanted)?))
            }
            _ => return None,
        };
        Some(Expr::new(kind, Type::Bool, expr.span))
    }

    /// The same number, if it never falls with time, or where `rises` is false never rises.
    fn number(&self, expr: &Expr, rises: bool) -> Option<Expr> {
        match (&expr.kind, &self.replaced) {
            _ if self.is_free(expr) => Some(expr.clone()),
            (ExprKind::Slot(_), Replaced::Counter { value, rises: own }) => (*own == rises).then(|| value.clone()),
            (ExprKind::Apply(op @ (Op::Add | Op::Sub), sides), _) => {
                let sides = [self.number(&sides[0], rises)?, self.number(&sides[1], rises == (*op == Op::Add))?];
                Some(Expr::apply(*op, sides, Type::Int, expr.span))
            }
            _ => None,
        }
    }

    /// A test that the area has the cell, if that is `wanted`, and otherwise that it lacks it.
    fn has(&self, area: &Expr, cell: &Expr, wanted: bool) -> Option<Expr> {
        let span = area.span;
        match (&area.kind, wanted) {
            _ if self.is_free(area) => {
                self.test(&Expr::apply(Op::In, [cell.clone(), area.clone()], Type::Bool, span), wanted)
            }
            (ExprKind::Apply(Op::And, sides), true) | (ExprKind::Apply(Op::Or, sides), false) => {
                Some(self.has(&sides[0], cell, wanted)?.and(self.has(&sides[1], cell, wanted)?))
            }
            (ExprKind::Apply(Op::Sub, sides), true) => {
                Some(self.has(&sides[0], cell, true)?.and(self.has(&sides[1], cell, false)?))
            }
            (ExprKind::Slot(_), false) if let Replaced::Region { board, times } = &self.replaced => {
                let time = Expr::apply(Op::Index, [times.clone(), cell.clone()], Type::Int, span);
                let time = Expr::new(ExprKind::Else(Box::new([time, Expr::int(LAST_TICK + 1, span)])), Type::Int, span);
                let is_off = Expr::apply(Op::In, [cell.clone(), board.clone()], Type::Bool, span).negated();
                Some(Expr::any_of(vec![is_off, Expr::apply(Op::Lt, [self.now.clone(), time], Type::Bool, span)], span))
            }
            _ => None,
        }
    }
}
