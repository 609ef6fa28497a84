//! Expressions.

use super::{Lowerer, Operand, Val, optional};
use crate::codegen::middle::heap::LENGTH;
use crate::codegen::middle::{Binary, Int, Label};
use crate::lang::{Binder, Expr, ExprKind, Fold, Op, Stmt, Type};

fn has_loop(expr: &Expr) -> bool {
    let mut found = false;
    expr.descend(&mut |part| found |= matches!(part.kind, ExprKind::Fold(..) | ExprKind::Block(..)));
    found
}

/// Whether the interpreter does it best, a word of cells at a time or with no look at the values.
fn is_requested(op: Op) -> bool {
    use Op::*;
    matches!(op, Exits | CellsOf | Touching | Pieces | Symmetries | Rigid | IsLine | CountOrder | Compact | Lines)
}

impl<'b> Lowerer<'b> {
    pub fn expr(&self, expr: &Expr) -> Val<'b> {
        match &expr.kind {
            _ if let Some(value) = self.folded(expr) => self.literal(&value, &expr.ty),
            ExprKind::Literal(value) => self.literal(value, &expr.ty),
            ExprKind::Constant(at) => self.constant(*at),
            ExprKind::Slot(slot) => self.unpacked(*slot).unwrap_or_else(|| self.slot(*slot)),
            ExprKind::Cached(index, inner) => self.cached(*index, expr, inner),
            ExprKind::Apply(op, operands) => self.apply(*op, operands, &expr.ty),
            ExprKind::If(parts) => {
                self.either(self.test(&parts[0]), &expr.ty, || self.expr(&parts[1]), || self.expr(&parts[2]))
            }
            ExprKind::Else(parts) => {
                let value = self.expr(&parts[0]).shared();
                let ty = value.ty.unify(&expr.ty).unwrap_or_else(|| expr.ty.clone());
                self.either(
                    self.is_none(&value),
                    &ty,
                    || self.expr(&parts[1]),
                    || Val { is_some: true, ..value.clone() },
                )
            }
            ExprKind::Fold(fold, binders, body) => self.fold(*fold, binders, body, &expr.ty),
            ExprKind::Block(body, value) => self.block(body, value),
            ExprKind::Number(_, index) => Val::int(self.number(index) + 1),
        }
    }

    fn constant(&self, at: usize) -> Val<'b> {
        let value = match self.constants {
            Some(case) => {
                self.give_once(format!("constant {at}"), || case.values[at].clone(), &self.spec.constants[at].1)
            }
            None => self.own_constant(at),
        };
        Val { is_some: !self.facts.borrow().may_be_missing[at], ..value }
    }

    pub fn typed(&self, expr: &Expr, ty: &Type) -> Val<'b> {
        self.coerced(&self.expr(expr), ty)
    }

    pub fn test(&self, expr: &Expr) -> Int<'b> {
        self.present(&self.typed(expr, &Type::Bool)).word()
    }

    pub fn number(&self, expr: &Expr) -> Int<'b> {
        self.present(&self.typed(expr, &Type::Int)).word()
    }

    pub fn either(
        &self,
        test: Int<'b>,
        ty: &Type,
        then: impl FnOnce() -> Val<'b>,
        otherwise: impl FnOnce() -> Val<'b>,
    ) -> Val<'b> {
        let words = (0..self.shapes.width(ty)).map(|_| self.code.declare()).collect();
        let (result, is_some) = (Val::new(ty.clone(), words), std::cell::Cell::new(true));
        let take = |value: Val<'b>| {
            self.point_at(&result, &value);
            is_some.set(is_some.get() && value.is_some && value.ty != Type::Unknown);
        };
        self.code.either(test, || take(then()), || take(otherwise()));
        Val { is_some: is_some.get(), ..result }
    }

    fn cached(&self, index: usize, whole: &Expr, inner: &Expr) -> Val<'b> {
        let (ty, is_some) = (&whole.ty, !self.facts.borrow().may_give_none(inner));
        let Some(constants) = self.constants else { return Val { is_some, ..self.own_cached(index, inner, ty) } };
        let is_known = self.address_of(format!("has {index}"), || self.reserve(&Type::Bool).address);
        let address = self.address_of(format!("cached {index}"), || self.reserve(ty).address);
        self.code.when(!is_known.load(0), || {
            let is_compiled = self.compiles_fixed_loops && has_loop(inner) && !constants.has_cached(index);
            let value = if is_compiled {
                self.typed(inner, ty)
            } else {
                self.request(None, vec![Operand::Fixed(whole.clone())], ty)
            };
            self.store(address, &self.take(value));
            is_known.store(0, 1);
        });
        Val { is_some, ..self.load(address, ty) }
    }

    /// A local that kept its value would share it with a variable, whose next change would then have to copy it.
    fn block(&self, body: &[Stmt], value: &Expr) -> Val<'b> {
        self.run(body);
        let value = self.kept(self.expr(value));
        for stmt in body {
            if let Stmt::Let(slot, _) = stmt {
                self.clear(&self.slot(*slot));
            }
        }
        value
    }

    fn apply(&self, op: Op, operands: &[Expr], ty: &Type) -> Val<'b> {
        if let (Op::In, [item, range]) = (op, operands)
            && let Some((first, last)) = range.as_range()
        {
            // `none` is below every int.
            let item = self.typed(item, &Type::Int).word();
            return Val::bool(self.number(first).le(item) & item.le(self.number(last)));
        }
        if op == Op::Format {
            return self.text_of(&self.written(|out| operands.iter().for_each(|part| self.write_hole(out, part))));
        } else if self.is_standalone() {
            return self.apply_standalone(op, operands, ty);
        }
        let is_fixed = |operand: &Expr| matches!(operand.kind, ExprKind::Literal(_) | ExprKind::Constant(_));
        let requested =
            |operands| Val { is_some: !optional::may_give_none(op), ..self.request(Some(op), operands, ty) };
        if is_requested(op) || op == Op::Class && is_fixed(&operands[0]) {
            let values: Vec<Option<Val>> =
                operands.iter().map(|own| (!is_fixed(own)).then(|| self.expr(own))).collect();
            let each = values.iter().zip(operands);
            return requested(
                each.map(|(value, own)| {
                    value.as_ref().map_or_else(|| Operand::Fixed(own.clone()), |value| self.passed(value))
                })
                .collect(),
            );
        }
        let values: Vec<Val> = operands.iter().map(|operand| self.expr(operand)).collect();
        self.operation(op, &values, ty)
            .unwrap_or_else(|| requested(values.iter().map(|value| self.passed(value)).collect()))
    }

    /// The arms of an `if` or an `else` in a template may differ in type, so each is written by itself.
    fn write_hole(&self, out: &Val<'b>, hole: &Expr) {
        if hole.ty != Type::Unknown {
            return self.write(out, &self.expr(hole));
        }
        self.code.block(|written| {
            self.write_if_some(out, hole, written);
            self.write(out, &self.none(&Type::Int));
        });
    }

    /// It leaves by the label unless the value is `none`.
    fn write_if_some(&self, out: &Val<'b>, hole: &Expr, written: Label) {
        match (&hole.kind, &hole.ty) {
            (ExprKind::Cached(_, inner), Type::Unknown) => self.write_if_some(out, inner, written),
            (ExprKind::If(parts), Type::Unknown) => {
                let arm = |at: usize| move || self.write_if_some(out, &parts[at], written);
                self.code.either(self.test(&parts[0]), arm(1), arm(2));
            }
            (ExprKind::Else(parts), Type::Unknown) => {
                parts.iter().for_each(|part| self.write_if_some(out, part, written))
            }
            _ => {
                let value = self.expr(hole);
                self.code.when(!self.is_none(&value), || {
                    self.write(out, &Val { is_some: true, ..value.clone() });
                    self.code.leave(written);
                });
            }
        }
    }

    /// `None` if only the interpreter can do it.
    pub fn operation(&self, op: Op, values: &[Val<'b>], ty: &Type) -> Option<Val<'b>> {
        if let Some(result) = self.on_any_values(op, values, ty) {
            return Some(result);
        } else if values.iter().any(|value| value.ty == Type::Unknown) {
            return Some(self.failure(ty));
        }
        let values: &Vec<Val> = &values.iter().map(|value| self.present(value)).collect();
        self.arithmetic(op, values).or_else(|| self.geometry(op, values)).or_else(|| self.on_collections(op, values))
    }

    /// Writes `body` inside a loop for each binder. With `holds`, it may change what the loops go through.
    pub fn each_binding(&self, binders: &[Binder], holds: &dyn Fn(&Expr) -> bool, body: &dyn Fn()) {
        let Some((binder, inner)) = binders.split_first() else { return body() };
        let round = |item: Val<'b>| {
            self.step();
            self.bind(binder.slot, item);
            let passes = binder.filter.as_ref().map_or(self.int(1), |filter| self.test(filter));
            self.code.when(passes, || self.each_binding(inner, holds, body));
        };
        if let Some((first, last)) = binder.source.as_range() {
            let (first, end) = (self.number(first), self.number(last).checked(Binary::Add, 1));
            return self.code.count(first, end, |number| round(Val::int(number)));
        }
        if let ExprKind::Slot(slot) = binder.source.kind
            && self.each_reached(slot, &round).or_else(|| self.each_packed(slot, &round)).is_some()
        {
            return;
        }
        if self.each_of_few(&binder.source, &round).is_some() {
            return;
        }
        let source = binder.candidates(self.constants.is_none_or(|case| case.uses_indexes));
        if holds(source) {
            let held = self.kept(self.expr(source));
            self.each(&held, round);
            self.clear(&held);
        } else {
            self.each(&self.expr(source), round);
        }
    }

    fn fold(&self, fold: Fold, binders: &[Binder], body: &Expr, ty: &Type) -> Val<'b> {
        let (code, each) = (self.code, |round: &dyn Fn()| self.each_binding(binders, &|_| false, round));
        if let Some((end, set)) = fold.as_end_of_set(binders, body) {
            return self.apply(end, std::slice::from_ref(set), ty);
        }
        match fold {
            Fold::All | Fold::Any => {
                let (is_any, result) = (i64::from(fold == Fold::Any), code.declare());
                code.block(|done| {
                    result.set(is_any);
                    each(&|| code.leave_if(self.test(body).is(is_any), done));
                    result.set(1 - is_any);
                });
                Val::bool(result)
            }
            Fold::Sum => {
                let sum = code.variable(0);
                each(&|| sum.set(sum.checked(Binary::Add, self.number(body))));
                Val::int(sum)
            }
            Fold::List => {
                let list = self.empty_list(&body.ty);
                each(&|| self.push(&list, self.expr(body)));
                list
            }
            Fold::Closure => self.closure(&binders[0], body, &ty.item().unwrap_or(Type::Unknown)),
            Fold::First | Fold::Last | Fold::Min | Fold::Max => {
                let result = self.kept(self.none(ty));
                code.block(|done| {
                    each(&|| {
                        let value = self.typed(body, ty);
                        let is_better = match fold {
                            Fold::Min => !self.is_none(&value) & (self.is_none(&result) | self.less(&value, &result)),
                            Fold::Max => self.less(&result, &value),
                            _ => self.int(1),
                        };
                        code.when(is_better, || self.assign(&result, value));
                        code.leave_if(self.int((fold == Fold::First).into()), done);
                    })
                });
                result
            }
        }
    }

    fn closure(&self, binder: &Binder, next: &Expr, member: &Type) -> Val<'b> {
        // A region would drop the cells that are off the board, which may yet lead on.
        let seen = self.empty_set(&Type::Table(member.clone().into(), Type::Bool.into()));
        let pending = self.empty_list(member);
        let add = |value: &Val<'b>| {
            self.member_mut(&seen, value);
            self.push(&pending, value.shared());
        };
        self.each_binding(std::slice::from_ref(binder), &|_| false, &|| add(&self.slot(binder.slot)));
        let expand = || {
            let last = pending.word().load(LENGTH) - 1;
            let value = self.kept(self.item_at(pending.word(), member, last));
            self.make_room(pending.word(), member, last, last + 1, self.int(0));
            self.bind(binder.slot, value.shared());
            self.each(&self.kept(self.expr(next)), |found| {
                self.step();
                self.code.when(!self.contains(&seen, &found), || {
                    self.bind(binder.slot, found.clone());
                    let passes = binder.filter.as_ref().map_or(self.int(1), |filter| self.test(filter));
                    self.code.when(passes, || add(&found));
                });
            });
        };
        self.code.as_long_as(|| pending.word().load(LENGTH), expand);
        self.set_of(&seen)
    }
}
