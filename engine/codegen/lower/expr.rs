//! Expressions.

use super::inputs::{Input, InputForm, width_of};
use super::values::{Index, Sym, common_index, entry, is_long_wordlist, weight};
use super::{Lowered, Lowerer, Merges, Stop, unsupported};
use crate::codegen::ir::V;
use crate::lang::{Expr, ExprKind, Machine, Op, Value};
use crate::model::domain::Form;
use std::sync::Arc;

/// Whether it is a table of the state.
fn is_keyed(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Apply(Op::Keyed, _))
}

impl Lowerer<'_> {
    pub fn expr(&mut self, expr: &Expr) -> Lowered {
        let outer = std::mem::replace(&mut self.values.code.place, expr.span);
        let result = match expr.kind {
            ExprKind::Slot(slot) => Ok(self.slots[slot].clone()),
            _ if self.varies(expr) && expr.reads.is_empty() => self.input(expr),
            _ if self.varies(expr) => self.by_parts(expr),
            _ => self.evaluated(expr).unwrap_or_else(|| self.by_parts(expr)),
        };
        self.values.code.place = outer;
        result.map_err(|stop| match stop {
            Stop::Unsupported(why, None) => Stop::Unsupported(why, Some(expr.span)),
            other => other,
        })
    }

    pub fn test(&mut self, expr: &Expr) -> Lowered<V> {
        self.expr(expr).and_then(|value| self.values.scalar(&value))
    }

    pub fn number(&mut self, expr: &Expr) -> Lowered<V> {
        self.expr(expr).and_then(|value| self.values.int(&value))
    }

    /// Whether it reads a constant that the code must not have built in.
    pub fn varies(&self, expr: &Expr) -> bool {
        let mut read = Vec::new();
        if !self.varying.is_empty() {
            expr.constants_read(&mut read);
        }
        read.iter().any(|constant| self.varying.contains(constant))
    }

    fn input(&mut self, expr: &Expr) -> Lowered {
        let address = std::ptr::from_ref(expr);
        if let Some((_, known)) = self.given.iter().find(|(own, _)| *own == address) {
            return Ok(known.clone());
        }
        let Ok(value) = self.values.machine.eval(expr) else { return unsupported("this case has no value for it") };
        let form = InputForm::of(&expr.ty, std::slice::from_ref(&value), self.values.board);
        let form = form.filter(|form| form.write(&value, 0, &mut vec![0; form.width()]).is_some());
        let position = self.values.code.int(width_of(&self.inputs) as i64);
        let given = form.as_ref().map_or(Ok(Sym::Known(value.clone())), |form| self.values.input(form, position))?;
        self.inputs.push(Input { expr: expr.clone(), form: form.map(Arc::new).ok_or(value) });
        self.given.push((address, given.clone()));
        Ok(given)
    }

    /// The whole expression by the evaluator, if all that it reads is known or picked by one index.
    fn evaluated(&mut self, expr: &Expr) -> Option<Lowered> {
        let index = common_index(expr.reads.iter().map(|&slot| &self.slots[slot]))?;
        if expr.reads.iter().any(|&slot| is_long_wordlist(&self.slots[slot]))
            || matches!(index, Index::Shared(..)) && self.reads_long_table(expr)
        {
            return None;
        }
        let read: Vec<Sym> = expr.reads.iter().map(|&slot| self.slots[slot].clone()).collect();
        let work = |machine: &mut Machine, at: usize| {
            for (&slot, value) in expr.reads.iter().zip(&read) {
                machine.slots[slot] = entry(value, at)?.clone();
            }
            Some(machine.step().and_then(|()| machine.eval(expr)))
        };
        Some(self.values.worked_out(index, work))
    }

    /// Whether the expression looks into a table that is better stored by column.
    fn reads_long_table(&self, expr: &Expr) -> bool {
        let mut read = Vec::new();
        expr.constants_read(&mut read);
        let is_long = |value: &Value| matches!(value, Value::Table(_)) && weight(value) > self.values.most_tabulated;
        read.into_iter().any(|constant| is_long(&self.problem.case.constants.values[constant]))
    }

    /// A table's values and its keys, as two lists.
    fn columns(&mut self, table: &Expr) -> Lowered<[Sym; 2]> {
        if let ExprKind::Apply(Op::Keyed, columns) = &table.kind {
            return Ok([self.expr(&columns[0])?, self.expr(&columns[1])?]);
        }
        let table = self.expr(table)?;
        let keys = self.values.apply(Op::List, std::slice::from_ref(&table))?;
        Ok([self.values.apply(Op::Gather, &[table, keys.clone()])?, keys])
    }

    fn by_parts(&mut self, expr: &Expr) -> Lowered {
        match &expr.kind {
            ExprKind::Apply(Op::In, operands) if let Some((first, last)) = operands[1].as_range() => {
                let (item, first, last) = (self.expr(&operands[0])?, self.number(first)?, self.number(last)?);
                let (is_some, Some(item)) = self.values.optional(&item)? else {
                    return Ok(self.values.bool_sym(V::ZERO));
                };
                let item = self.values.int(&item)?;
                let tests = [is_some, self.values.code.le(first, item), self.values.code.le(item, last)];
                let inside = self.values.code.all(&tests);
                Ok(self.values.bool_sym(inside))
            }

            ExprKind::Apply(op @ (Op::Count | Op::IsEmpty), operands) if is_keyed(&operands[0]) => {
                self.columns(&operands[0]).and_then(|[_, keys]| self.values.apply(*op, &[keys]))
            }
            ExprKind::Apply(Op::Eq, operands) if operands.iter().any(is_keyed) => {
                let mut record = |table| self.columns(table).map(|columns| Sym::Items(Form::Record, columns.into()));
                let records = [record(&operands[0])?, record(&operands[1])?];
                self.values.apply(Op::Eq, &records)
            }
            ExprKind::Apply(op, operands) => {
                let operands = operands.iter().map(|operand| self.expr(operand)).collect::<Lowered<Vec<_>>>()?;
                self.values.apply(*op, &operands)
            }
            ExprKind::If(parts) => {
                let test = self.test(&parts[0])?;
                self.either(test, |this| this.expr(&parts[1]), |this| this.expr(&parts[2]))
            }
            ExprKind::Else(parts) => {
                let (is_some, value) = self.expr(&parts[0]).and_then(|value| self.values.optional(&value))?;
                self.either(is_some, |_| value.ok_or(Stop::Unreachable), |this| this.expr(&parts[1]))
            }
            ExprKind::Fold(fold, binders, body) => self.fold(*fold, binders, body),
            ExprKind::Block(body, value) => self.run(body).and_then(|()| self.expr(value)),
            _ => unsupported("this expression cannot be compiled"),
        }
    }
}
