//! Expressions.

use super::picks::{common_index, entry};
use super::symbolic::Sym;
use super::{Lowered, Lowerer, Stop, unsupported};
use crate::check::code::{Expr, ExprKind, Op};
use crate::compile::ir::V;
use crate::eval::Machine;

impl Lowerer<'_> {
    pub fn expr(&mut self, expr: &Expr) -> Lowered {
        let result = match expr.kind {
            ExprKind::Slot(slot) => Ok(self.slots[slot].clone()),
            _ => self.evaluated(expr).unwrap_or_else(|| self.by_parts(expr)),
        };
        result.map_err(|stop| match stop {
            Stop::Unsupported(why, None) => Stop::Unsupported(why, Some(expr.span)),
            other => other,
        })
    }

    pub fn test(&mut self, expr: &Expr) -> Lowered<V> {
        self.expr(expr).and_then(|value| self.scalar(&value))
    }

    pub fn number(&mut self, expr: &Expr) -> Lowered<V> {
        self.expr(expr).and_then(|value| self.int(&value))
    }

    /// The whole expression by the evaluator, if all that it reads is known or picked by one index.
    fn evaluated(&mut self, expr: &Expr) -> Option<Lowered> {
        let index = common_index(expr.reads.iter().map(|&slot| &self.slots[slot]))?;
        let read: Vec<Sym> = expr.reads.iter().map(|&slot| self.slots[slot].clone()).collect();
        let work = |machine: &mut Machine, at: usize| {
            for (&slot, value) in expr.reads.iter().zip(&read) {
                machine.slots[slot] = entry(value, at)?.clone();
            }
            Some(machine.step().and_then(|()| machine.eval(expr)))
        };
        Some(match index {
            Some(index) => self.tabulate(index, work),
            None => work(&mut self.machine, 0)?.map(Sym::Known).or_else(|halt| self.halted(halt)),
        })
    }

    fn by_parts(&mut self, expr: &Expr) -> Lowered {
        match &expr.kind {
            ExprKind::Apply(Op::In, operands) if let Some((first, last)) = operands[1].as_range() => {
                let (item, first, last) = (self.expr(&operands[0])?, self.number(first)?, self.number(last)?);
                let (is_some, Some(item)) = self.optional(&item)? else { return Ok(self.bool_sym(V::ZERO)) };
                let item = self.int(&item)?;
                let tests = [is_some, self.ir.le(first, item), self.ir.le(item, last)];
                let inside = self.ir.all(&tests);
                Ok(self.bool_sym(inside))
            }
            ExprKind::Apply(op, operands) => {
                let operands = operands.iter().map(|operand| self.expr(operand)).collect::<Lowered<Vec<_>>>()?;
                self.apply(*op, &operands)
            }
            ExprKind::If(parts) => {
                let test = self.test(&parts[0])?;
                self.either(test, |this| this.expr(&parts[1]), |this| this.expr(&parts[2]))
            }
            ExprKind::Else(parts) => {
                let (is_some, value) = self.expr(&parts[0]).and_then(|value| self.optional(&value))?;
                self.either(is_some, |_| value.ok_or(Stop::Unreachable), |this| this.expr(&parts[1]))
            }
            ExprKind::Fold(fold, binders, body) => self.fold(*fold, binders, body),
            ExprKind::Block(body, value) => self.run(body).and_then(|()| self.expr(value)),
            _ => unsupported("this expression cannot be compiled"),
        }
    }
}
