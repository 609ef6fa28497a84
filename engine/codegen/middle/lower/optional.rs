//! Which slots are assigned, and which may hold `none`. The others need no owner, or no test.

use crate::lang::{Binder, COST, Domain, Expr, ExprKind, Fold, Op, Setup, Slot, Spec, Stmt, Type, Value};

pub struct SlotFacts {
    pub is_assigned: Vec<bool>,
    pub may_be_none: Vec<bool>,
    /// By constant.
    pub may_be_missing: Vec<bool>,
}

impl SlotFacts {
    /// Nothing is known of the values of the `given` slots.
    pub fn new(spec: &Spec, body: &[Stmt], given: &[Slot]) -> SlotFacts {
        let (is_assigned, may_be_none) = (vec![false; spec.slots], vec![false; spec.slots]);
        let mut facts = SlotFacts { is_assigned, may_be_none, may_be_missing: vec![false; spec.constants.len()] };
        for step in &spec.setup {
            if let Setup::Let { constant, value } = step {
                facts.may_be_missing[*constant] = !value.reads.is_empty() || facts.is_optional(value, true);
            }
        }
        spec.params
            .values()
            .for_each(|param| facts.may_be_missing[param.constant] = facts.is_optional(&param.default, true));
        given.iter().for_each(|&slot| facts.may_be_none[slot] = true);
        for variable in spec.variables.values() {
            facts.may_be_none[variable.slot] |= matches!(variable.domain, Domain::Optional(_));
        }
        facts.is_assigned[COST] = true;
        loop {
            let before = facts.may_be_none.clone();
            facts.note_statements(body);
            if before == facts.may_be_none {
                return facts;
            }
        }
    }

    fn note_statements(&mut self, body: &[Stmt]) {
        self.note_own(body);
        let mut note = |part: &Expr| match &part.kind {
            ExprKind::Block(inner, _) => self.note_own(inner),
            ExprKind::Fold(fold, binders, _) => {
                self.note_binders(binders);
                binders.iter().for_each(|binder| self.may_be_none[binder.slot] |= *fold == Fold::Closure);
            }
            _ => {}
        };
        body.iter().for_each(|stmt| stmt.for_each_child(&mut |expr| expr.descend(&mut note)));
    }

    fn note_own(&mut self, body: &[Stmt]) {
        Stmt::walk(body, &mut |stmt| match stmt {
            Stmt::Let(slot, value) => self.may_be_none[*slot] |= self.is_optional(value, false),
            Stmt::Assign(place, value) => {
                self.is_assigned[place.slot] = true;
                self.may_be_none[place.slot] |= place.path.is_empty() && self.is_optional(value, false);
            }
            Stmt::For(binders, _) => self.note_binders(binders),
            _ => {}
        });
    }

    fn note_binders(&mut self, binders: &[Binder]) {
        for Binder { slot, source, .. } in binders {
            let has_no_none = source.as_range().is_some()
                || matches!(source.ty, Type::Set(_) | Type::Text | Type::Piece)
                || matches!(&source.kind, ExprKind::Literal(Value::List(items)) if items.iter().all(Value::is_some));
            self.may_be_none[*slot] |= !has_no_none;
        }
    }

    /// With `doubts_slots`, it takes every slot to be optional.
    fn is_optional(&self, expr: &Expr, doubts_slots: bool) -> bool {
        let is_optional = |part| self.is_optional(part, doubts_slots);
        match &expr.kind {
            ExprKind::Literal(value) => *value == Value::None,
            ExprKind::Constant(at) => self.may_be_missing[*at],
            ExprKind::Slot(slot) => doubts_slots || self.may_be_none[*slot],
            ExprKind::Cached(_, value) | ExprKind::Block(_, value) => is_optional(value),
            ExprKind::If(parts) => parts[1..].iter().any(is_optional),
            ExprKind::Else(parts) => is_optional(&parts[1]),
            ExprKind::Apply(op, _) => may_give_none(*op),
            ExprKind::Fold(fold, ..) => matches!(fold, Fold::Min | Fold::Max | Fold::First | Fold::Last),
            ExprKind::Number(..) => false,
        }
    }

    pub fn may_give_none(&self, expr: &Expr) -> bool {
        self.is_optional(expr, true)
    }
}

pub fn may_give_none(op: Op) -> bool {
    use Op::*;
    matches!(op, Index | Field(_) | First | Last | One | Find | Matching | CountOrder)
}
