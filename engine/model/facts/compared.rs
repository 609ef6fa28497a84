//! Proves that the moves only carry the items of an array about, and compare them with nothing but a few fixed values.
//!
//! Then a pattern that keeps those values is exact whatever else it keeps, and its table depends only on where the kept
//! values belong, not on what they are. So one table serves every goal that is a relabelling of another.

use crate::lang::{Binder, Expr, ExprKind, Fold, Op, Slot, Stmt};
use rustc_hash::FxHashMap;

/// What a value holds of the array.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Holds {
    Nothing,
    Item,
    Items,
}

struct Tracer {
    slots: FxHashMap<Slot, Holds>,
    named: Vec<Expr>,
}

/// The values that the moves name. `None` if they may tell any others apart.
pub fn compared_values(moves: &[Stmt], array: Slot) -> Option<Vec<Expr>> {
    let mut tracer = Tracer { slots: FxHashMap::from_iter([(array, Holds::Items)]), named: Vec::new() };
    tracer.run(moves)?;
    Some(tracer.named)
}

impl Tracer {
    fn holds(&self, slot: Slot) -> Holds {
        self.slots.get(&slot).copied().unwrap_or(Holds::Nothing)
    }

    fn plain(&mut self, expr: &Expr) -> Option<()> {
        (self.expr(expr)? == Holds::Nothing).then_some(())
    }

    fn name(&mut self, value: &Expr) -> Option<()> {
        value.reads.is_empty().then(|| self.named.push(value.clone()))
    }

    fn run(&mut self, body: &[Stmt]) -> Option<()> {
        body.iter().try_for_each(|stmt| match stmt {
            Stmt::Let(slot, value) => self.expr(value).map(|holds| self.slots.extend([(*slot, holds)])),
            Stmt::Assign(place, value) => {
                let mut part = self.holds(place.slot);
                for (op, keys) in &place.path {
                    keys.iter().try_for_each(|key| self.plain(key))?;
                    part = part_of(*op, part)?;
                }
                match (part, self.expr(value)?) {
                    (Holds::Item, Holds::Nothing) => self.name(value),
                    (part, own) => (part == own).then_some(()),
                }
            }
            Stmt::Require(value) | Stmt::Cost(value) => self.plain(value),
            Stmt::If(test, then, otherwise) => self.plain(test).and(self.run(then)).and(self.run(otherwise)),
            Stmt::While(test, inner) => self.plain(test).and(self.run(inner)),
            Stmt::For(binders, inner) => self.bind(binders).and(self.run(inner)),
            Stmt::Body(inner) => self.run(inner),
            Stmt::Jump(_) => Some(()),
            Stmt::Paint { .. } | Stmt::Print(_) => None,
        })
    }

    fn bind(&mut self, binders: &[Binder]) -> Option<()> {
        binders.iter().try_for_each(|binder| {
            let item = part_of(Op::Index, self.expr(&binder.source)?)?;
            self.slots.insert(binder.slot, item);
            binder.filter.iter().try_for_each(|filter| self.plain(filter))
        })
    }

    fn expr(&mut self, expr: &Expr) -> Option<Holds> {
        use Holds::*;
        match &expr.kind {
            _ if expr.reads.iter().all(|&slot| self.holds(slot) == Nothing) => Some(Nothing),
            ExprKind::Slot(slot) => Some(self.holds(*slot)),
            ExprKind::If(parts) => {
                let (then, otherwise) = self.plain(&parts[0]).and(self.expr(&parts[1]).zip(self.expr(&parts[2])))?;
                (then == otherwise).then_some(then)
            }
            ExprKind::Else(parts) => self.plain(&parts[0]).and(self.plain(&parts[1])).map(|()| Nothing),
            ExprKind::Block(body, value) => self.run(body).and_then(|()| self.expr(value)),
            ExprKind::Fold(fold, binders, body) => match (fold, self.bind(binders).and_then(|()| self.expr(body))?) {
                (_, Nothing) => Some(Nothing),
                (Fold::List, Item) => Some(Items),
                _ => None,
            },
            ExprKind::Apply(op, operands) => {
                let held = operands.iter().map(|operand| self.expr(operand)).collect::<Option<Vec<Holds>>>()?;
                let all = |kind: Holds, from: usize| held[from..].iter().all(|&holds| holds == kind);
                match (op, &held[..]) {
                    _ if all(Nothing, 0) => Some(Nothing),
                    (Op::Index | Op::Gather | Op::Slice, [Items, ..]) if all(Nothing, 1) => part_of(*op, Items),
                    (Op::Reversed | Op::Rotated | Op::List, [Items, ..]) if all(Nothing, 1) => Some(Items),
                    (Op::Add, [Items, Items]) => Some(Items),
                    (Op::MakeList, _) if all(Item, 0) => Some(Items),
                    (Op::Count | Op::IsEmpty | Op::CellsOf | Op::Extent(_), [Items]) => Some(Nothing),
                    (Op::Find, [Items, Nothing]) | (Op::Eq, [Item, Nothing]) => {
                        self.name(&operands[1]).map(|()| Nothing)
                    }
                    (Op::In, [Nothing, Items]) | (Op::Eq, [Nothing, Item]) => self.name(&operands[0]).map(|()| Nothing),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

fn part_of(op: Op, whole: Holds) -> Option<Holds> {
    match (op, whole) {
        (_, Holds::Nothing) => Some(Holds::Nothing),
        (Op::Index, Holds::Items) => Some(Holds::Item),
        (Op::Gather | Op::Slice, Holds::Items) => Some(Holds::Items),
        _ => None,
    }
}
