//! A region that spreads by a step with every move, as a fire does, is a function of time. It can leave the state for a
//! clock, and a grid of the times at which it reaches each cell.
//!
//! The rules may only require cells to lie outside it. Then all that can be done from a state can be done from the same
//! state at an earlier time, so a search needs only the first arrival.

use super::code::{Expr, ExprKind, Fold, Op, Slot, Stmt};
use super::edit::are_alike;
use super::spec::{Domain, Hints, Spec, Step};
use super::types::Type;
use crate::lang::Value;
use std::sync::Arc;

const LAST_TICK: i64 = u32::MAX as i64;

/// The same rules with a clock for each such region. The clocks are its last variables.
#[derive(Clone, Debug)]
pub struct Timed {
    pub spec: Arc<Spec>,
    pub names: Vec<String>,
}

pub fn timed(spec: &Spec) -> Option<Timed> {
    let is_plain = spec.objective.is_none() && spec.start.after.is_none() && spec.start.rules.is_empty();
    let (mut timed, mut names) = (None::<Spec>, Vec::new());
    for (name, variable) in spec.variables.iter().filter(|(_, own)| is_plain && matches!(own.domain, Domain::Set(None)))
    {
        if let Some(rewritten) = with_clock(timed.as_ref().unwrap_or(spec), name, variable.slot) {
            timed = Some(rewritten);
            names.push(name.clone());
        }
    }
    timed.map(|spec| Timed { spec: Arc::new(spec), names })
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

/// The masks, if every move spreads the region once, and all alike.
fn common_masks(spec: &Spec, region: Slot) -> Option<Vec<(Op, &Expr)>> {
    let mut common = None::<Vec<(Op, &Expr)>>;
    for rule in spec.moves.values() {
        let own = rule.steps.iter().filter_map(|step| if let Step::Run(stmt) = step { Some(stmt) } else { None });
        let mut spreads = spec.before.iter().chain(own).chain(&spec.after).filter_map(|stmt| masks_of(stmt, region));
        let (Some(masks), None) = (spreads.next(), spreads.next()) else { return None };
        let first = common.get_or_insert_with(|| masks.clone());
        let is_alike = |(a, b): (&(Op, &Expr), &(Op, &Expr))| {
            a.0 == b.0 && are_alike(std::slice::from_ref(a.1), std::slice::from_ref(b.1))
        };
        (first.len() == masks.len() && first.iter().zip(&masks).all(is_alike)).then_some(())?;
    }
    common
}

fn with_clock(spec: &Spec, name: &str, region: Slot) -> Option<Spec> {
    let (masks, first) = (common_masks(spec, region)?, &spec.variables[name].initial);
    let (span, mut timed) = (first.span, spec.clone());
    (first.reads.is_empty() && spec.variables.values().all(|own| !own.initial.reads.contains(&region))).then_some(())?;
    let blank = Expr::apply(
        Op::MakeGrid,
        [Expr::literal(Value::list([]), Type::list(Type::Unknown), span)],
        Type::grid(Type::Int),
        span,
    );
    let cached = |number, value: Expr| {
        Expr::new(ExprKind::Cached(spec.cached + number, Box::new(value.clone())), value.ty, span)
    };
    let board = cached(0, Expr::apply(Op::CellsOf, [blank], Type::region(), span));
    let open = masks
        .into_iter()
        .fold(board.clone(), |open, (op, mask)| Expr::apply(op, [open, mask.clone()], Type::region(), span));
    let times = cached(1, Expr::apply(Op::Distances, [first.clone(), open], Type::grid(Type::Int), span));
    let clock = Clock { region, board, times, now: Expr::new(ExprKind::Slot(region), Type::Int, span) };
    for rule in timed.moves.values_mut() {
        rule.label = Expr::text("move", span);
        rule.steps.iter_mut().try_for_each(|step| clock.step(step))?;
    }
    timed.before.iter_mut().chain(&mut timed.after).try_for_each(|stmt| clock.outer_statement(stmt))?;
    timed.always.iter_mut().chain(&mut timed.goal).try_for_each(|test| clock.rewrite(test))?;
    let mut variable = timed.variables.shift_remove(name)?;
    let ticks = Expr::apply(Op::Range, [0, LAST_TICK].map(|end| Expr::int(end, span)), Type::list(Type::Int), span);
    (variable.ty, variable.domain, variable.initial) = (Type::Int, Domain::Among(ticks), Expr::int(0, span));
    timed.variables.insert(name.to_owned(), variable);
    (timed.slot_types[region], timed.cached) = (Type::Int, timed.cached + 2);
    Some(Spec { output: None, summary: None, draw: None, asked: Vec::new(), hints: Hints::default(), ..timed })
}

/// It has the region's slot. Each method gives `None` at a use of the region that it cannot rewrite.
struct Clock {
    region: Slot,
    board: Expr,
    times: Expr,
    now: Expr,
}

impl Clock {
    fn is_free(&self, expr: &Expr) -> bool {
        !expr.reads.contains(&self.region)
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
        let spreads = masks_of(stmt, self.region).is_some();
        match stmt {
            Stmt::Assign(_, value) if spreads => *value = self.now.clone().plus(1),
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
                    is_free &= !matches!(own, Stmt::Assign(place, _) if place.slot == self.region)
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
            (ExprKind::Slot(_), false) => {
                let time = Expr::apply(Op::Index, [self.times.clone(), cell.clone()], Type::Int, span);
                let time = Expr::new(ExprKind::Else(Box::new([time, Expr::int(LAST_TICK + 1, span)])), Type::Int, span);
                let is_off = Expr::apply(Op::In, [cell.clone(), self.board.clone()], Type::Bool, span).negated();
                Some(Expr::any_of(vec![is_off, Expr::apply(Op::Lt, [self.now.clone(), time], Type::Bool, span)], span))
            }
            _ => None,
        }
    }
}
