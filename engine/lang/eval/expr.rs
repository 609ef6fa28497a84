//! Expressions.

use super::{Evaluated, Machine, items, unfit};
use crate::lang::{Binder, Expr, ExprKind, Fold, Op, Slot, Stmt, Value};
use crate::limits::Halt;
use rustc_hash::FxHashSet;

/// What a loop's body tells the loop: whether to go on.
pub type Round<E> = Result<bool, E>;

impl Machine<'_> {
    /// The value, if it is there to be read without any work.
    #[inline(always)]
    pub(super) fn ready<'s>(&'s self, expr: &'s Expr) -> Option<&'s Value> {
        match &expr.kind {
            ExprKind::Slot(slot) => Some(&self.slots[*slot]),
            ExprKind::Literal(value) => Some(value),
            ExprKind::Constant(index) => Some(&self.constants.values[*index]),
            ExprKind::Cached(index, _) => self.constants.cache[*index].get(),
            _ => None,
        }
    }

    pub fn eval(&mut self, expr: &Expr) -> Evaluated {
        let value = match self.ready(expr) {
            Some(value) => value.clone(),
            None => self.work_out(expr).map_err(|halt| halt.at(expr.span))?,
        };
        debug_assert!(expr.ty.admits(&value), "the checker took {value:?} for {}", expr.ty);
        Ok(value)
    }

    pub fn test(&mut self, expr: &Expr) -> Evaluated<bool> {
        if let Some(holds) = self.plain_test(expr) {
            return Ok(holds);
        }
        match self.eval(expr)? {
            Value::Bool(truth) => Ok(truth),
            other => misfit(&other, expr),
        }
    }

    pub fn int(&mut self, expr: &Expr) -> Evaluated<i64> {
        match self.eval(expr)? {
            Value::Int(number) => Ok(number),
            other => misfit(&other, expr),
        }
    }

    fn work_out(&mut self, expr: &Expr) -> Evaluated {
        match &expr.kind {
            ExprKind::Apply(..) if let Some(number) = self.plain_int(expr) => Ok(Value::Int(number)),
            ExprKind::Apply(op, operands) => self.apply(*op, operands),
            ExprKind::If(parts) => self.test(&parts[0]).and_then(|holds| self.eval(&parts[if holds { 1 } else { 2 }])),
            ExprKind::Else(parts) => {
                self.eval(&parts[0]).and_then(|value| if value.is_some() { Ok(value) } else { self.eval(&parts[1]) })
            }
            ExprKind::Fold(fold, binders, body) => self.fold(*fold, binders, body),
            ExprKind::Block(body, value) => self.block(body, value),
            ExprKind::Cached(index, inner) => {
                let value = self.eval(inner)?;
                Ok(self.constants.cache[*index].get_or_init(|| value).clone())
            }
            ExprKind::Number(list, index) => {
                let index = self.int(index)?;
                let numbers = self.numbers.iter().find(|(slot, _)| slot == list);
                Ok(Value::Int(
                    numbers.and_then(|(_, order)| order.get(index as usize)).map_or(index, |&at| at as i64) + 1,
                ))
            }
            ExprKind::Literal(_) | ExprKind::Constant(_) | ExprKind::Slot(_) => self.eval(expr),
        }
    }

    /// A local that kept its value would share it with a variable, whose next change would then have to copy it.
    fn block(&mut self, body: &[Stmt], value: &Expr) -> Evaluated {
        let value = self.run_all(body).and_then(|()| self.eval(value))?;
        for stmt in body {
            if let Stmt::Let(slot, _) = stmt {
                self.slots[*slot] = Value::None;
            }
        }
        Ok(value)
    }

    fn apply(&mut self, op: Op, operands: &[Expr]) -> Evaluated {
        if let (Op::In, [item, range]) = (op, operands)
            && let Some((first, last)) = range.as_range()
        {
            let (item, range) = (self.eval(item)?, self.int(first)?..=self.int(last)?);
            return Ok(Value::Bool(item.as_int().is_some_and(|number| range.contains(&number))));
        }
        if let (Op::Group | Op::SortByKey, [Expr { kind: ExprKind::Fold(Fold::List, binders, pair), .. }]) =
            (op, operands)
            && let ExprKind::Apply(Op::MakeRecord, fields) = &pair.kind
        {
            return self.pairs(binders, &fields[0], &fields[1]).and_then(|pairs| self.context.by_key(op, pairs));
        }
        // Operands that are ready are borrowed where they lie, which saves counting references.
        let mut made =
            |operand: &Expr| if self.ready(operand).is_some() { Ok(Value::None) } else { self.eval(operand) };
        match operands {
            [a] => {
                let first = made(a)?;
                self.context.apply(op, &[self.ready(a).unwrap_or(&first)])
            }
            [a, b] => {
                let (first, second) = (made(a)?, made(b)?);
                self.context.apply(op, &[self.ready(a).unwrap_or(&first), self.ready(b).unwrap_or(&second)])
            }
            _ => {
                let values = operands.iter().map(|operand| self.eval(operand)).collect::<Evaluated<Vec<_>>>()?;
                self.context.apply(op, &values.iter().collect::<Vec<_>>())
            }
        }
    }

    /// A key and an item for each binding, with no record made of the two.
    fn pairs(&mut self, binders: &[Binder], key: &Expr, item: &Expr) -> Evaluated<Vec<(Value, Value)>> {
        let mut pairs = Vec::new();
        self.each::<Halt>(binders, &mut |machine| {
            machine.context.room_to_grow(pairs.len(), 1)?;
            pairs.push((machine.eval(key)?, machine.eval(item)?));
            Ok(true)
        })?;
        Ok(pairs)
    }

    /// Runs `body` for each binding that passes the filters, and says whether it ran to the end.
    pub fn each<E: From<Halt>>(&mut self, binders: &[Binder], body: &mut dyn FnMut(&mut Self) -> Round<E>) -> Round<E> {
        let Some((binder, inner)) = binders.split_first() else { return body(self) };
        let mut round = |machine: &mut Self, item: Value| {
            machine.step()?;
            machine.slots[binder.slot] = item;
            match &binder.filter {
                Some(filter) if !machine.test(filter)? => Ok(true),
                _ => machine.each(inner, body),
            }
        };
        if let Some((first, last)) = binder.source.as_range() {
            for number in self.int(first)?..=self.int(last)? {
                if !round(self, Value::Int(number))? {
                    return Ok(false);
                }
            }
            return Ok(true);
        }
        let source = self.eval(binder.candidates(self.uses_indexes))?;
        for item in items(&source, self.context.board).map_err(|halt| halt.at(binder.source.span))? {
            if !round(self, item)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn fold(&mut self, fold: Fold, binders: &[Binder], body: &Expr) -> Evaluated {
        if let (Fold::All | Fold::Any, [Binder { slot, source, filter: None, .. }]) = (fold, binders)
            && let Some((first, last)) = source.as_range()
        {
            return self.quantified(fold == Fold::Any, *slot, first, last, body).map(Value::Bool);
        }
        if let Some((end, set)) = fold.as_end_of_set(binders, body) {
            let members = self.eval(set)?;
            return self.context.apply(end, &[&members]).map_err(|halt| halt.at(set.span));
        }
        let (mut result, mut all) = (if fold == Fold::Sum { Value::Int(0) } else { Value::None }, Vec::new());
        let finished = self.each::<Halt>(binders, &mut |machine| {
            match fold {
                Fold::All => return machine.test(body),
                Fold::Any => return machine.test(body).map(|holds| !holds),
                Fold::Sum => {
                    result = machine.eval(body).and_then(|term| machine.context.apply(Op::Add, &[&result, &term]))?
                }
                Fold::First | Fold::Last => result = machine.eval(body)?,
                Fold::Min | Fold::Max => {
                    let value = machine.eval(body)?;
                    if value.is_some() && (!result.is_some() || (value < result) == (fold == Fold::Min)) {
                        result = value;
                    }
                }
                Fold::List => {
                    machine.context.room_to_grow(all.len(), 1)?;
                    all.push(machine.eval(body)?);
                }
                Fold::Closure => all.push(machine.slots[binders[0].slot].clone()),
            }
            Ok(fold != Fold::First)
        })?;
        Ok(match fold {
            Fold::All | Fold::Any => Value::Bool(finished == (fold == Fold::All)),
            Fold::List => self.context.nested(all)?,
            Fold::Closure => self.closure(all, &binders[0], body)?,
            _ => result,
        })
    }

    /// `any` or `all` over one range, which is the inner loop of most heavy arithmetic.
    fn quantified(&mut self, is_any: bool, slot: Slot, first: &Expr, last: &Expr, body: &Expr) -> Evaluated<bool> {
        for number in self.int(first)?..=self.int(last)? {
            self.step()?;
            match &mut self.slots[slot] {
                Value::Int(own) => *own = number,
                other => *other = Value::Int(number),
            }
            if self.test(body)? == is_any {
                return Ok(is_any);
            }
        }
        Ok(!is_any)
    }

    fn closure(&mut self, mut pending: Vec<Value>, binder: &Binder, next: &Expr) -> Evaluated {
        self.context.budget.room_for(3 * pending.len() * size_of::<Value>())?;
        let mut seen: FxHashSet<Value> = pending.iter().cloned().collect();
        while let Some(value) = pending.pop() {
            self.step()?;
            self.slots[binder.slot] = value;
            let reached = self.eval(next)?;
            for found in items(&reached, self.context.board)? {
                self.step()?;
                self.slots[binder.slot] = found.clone();
                if !seen.contains(&found) && binder.filter.as_ref().map_or(Ok(true), |filter| self.test(filter))? {
                    if seen.len() == seen.capacity() {
                        self.context.budget.room_for(3 * seen.len() * size_of::<Value>())?;
                    }
                    self.context.room_to_grow(seen.len(), 1)?;
                    seen.insert(found.clone());
                    pending.push(found);
                }
            }
        }
        let mut members = self.context.gathered(seen.len(), seen.into_iter().map(Ok))?;
        self.context.sort(&mut members, Value::cmp)?;
        Ok(Value::set(members, self.context.board))
    }
}

fn misfit<T>(value: &Value, expr: &Expr) -> Evaluated<T> {
    unfit(&[value]).map_err(|halt| halt.at(expr.span))
}
