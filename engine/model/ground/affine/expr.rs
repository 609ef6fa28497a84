//! Expressions on numbers that are not known. A comparison that could go either way forks the path.

use super::{Affine, Flow, Paths, Term, position, truth};
use crate::lang::{Binder, Expr, ExprKind, Fold, Jump, Op, Value};

impl Paths<'_> {
    pub(super) fn number(&self, term: &Term) -> Option<Affine> {
        match term {
            Term::Known(value) => Some(Affine::constant(value.as_int()?, self.unknowns.len())),
            Term::Number(number) => Some(number.clone()),
            Term::List(_) => None,
        }
    }

    /// What a loop over it meets.
    pub(super) fn items(&self, term: &Term) -> Option<Vec<Term>> {
        let items = match term {
            Term::Known(value) => self.machine.context.listed(value).ok()?.into_iter().map(Term::Known).collect(),
            Term::List(items) => items.clone(),
            Term::Number(_) => return None,
        };
        self.effort.spend(items.len()).map(|()| items)
    }

    pub(super) fn list(&self, term: &Term) -> Option<Vec<Term>> {
        matches!(term, Term::List(_) | Term::Known(Value::List(_))).then(|| self.items(term))?
    }

    pub(super) fn test(&mut self, test: &Expr) -> Option<bool> {
        if let Term::Known(Value::Bool(holds)) = self.eval(test)? { Some(holds) } else { None }
    }

    pub(super) fn eval(&mut self, expr: &Expr) -> Option<Term> {
        self.effort.spend(1)?;
        if expr.reads.iter().all(|&slot| matches!(self.slots[slot], Term::Known(_))) {
            return self.interpret(expr);
        }
        match &expr.kind {
            ExprKind::Slot(slot) => Some(self.slots[*slot].clone()),
            ExprKind::If(parts) => self.test(&parts[0]).and_then(|holds| self.eval(&parts[if holds { 1 } else { 2 }])),
            ExprKind::Block(body, value) => (self.run(body)? == Flow::Next).then(|| self.eval(value))?,
            ExprKind::Fold(fold, binders, body) => self.fold(*fold, binders, body),
            ExprKind::Apply(Op::In, operands) if let Some((first, last)) = operands[1].as_range() => {
                let (item, first, last) = (self.eval(&operands[0])?, self.eval(first)?, self.eval(last)?);
                Some(truth(self.is_ordered(&first, &item, 0)? && self.is_ordered(&item, &last, 0)?))
            }
            ExprKind::Apply(op, operands) => {
                let operands = operands.iter().map(|operand| self.eval(operand)).collect::<Option<Vec<_>>>()?;
                self.apply(*op, &operands)
            }
            _ => None,
        }
    }

    fn interpret(&mut self, expr: &Expr) -> Option<Term> {
        for &slot in &expr.reads {
            let Term::Known(value) = &self.slots[slot] else { return None };
            self.machine.slots[slot] = value.clone();
        }
        let before = self.machine.steps;
        let value = self.machine.eval(expr).ok()?;
        self.effort.spend((self.machine.steps - before) as usize).map(|()| Term::Known(value))
    }

    fn fold(&mut self, fold: Fold, binders: &[Binder], body: &Expr) -> Option<Term> {
        let mut values = Vec::new();
        let flow = self.each(binders, &mut |this| {
            let is_settled = match fold {
                Fold::All | Fold::Any => this.test(body)? == (fold == Fold::Any),
                _ => this.eval(body).map(|value| values.push(value)).map(|()| false)?,
            };
            Some(if is_settled { Flow::Jump(Jump::Break) } else { Flow::Next })
        })?;
        let (first, op) = match fold {
            Fold::All | Fold::Any => return Some(truth((flow == Flow::Next) == (fold == Fold::All))),
            Fold::List => return Some(Term::List(values)),
            _ if values.iter().any(|value| self.number(value).is_none()) => return None,
            Fold::Sum => (Term::Known(Value::Int(0)), Op::Add),
            Fold::Min => (values.pop()?, Op::Min),
            Fold::Max => (values.pop()?, Op::Max),
            _ => return None,
        };
        values.into_iter().try_fold(first, |result, value| self.apply(op, &[result, value]))
    }

    fn apply(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        let known = operands.iter().map(|term| if let Term::Known(value) = term { Some(value) } else { None });
        if let Some(values) = known.collect::<Option<Vec<_>>>() {
            return self.machine.context.apply(op, &values).ok().map(Term::Known);
        }
        let number = match (op, operands) {
            (Op::MakeList, _) => return Some(Term::List(operands.to_vec())),
            (Op::Index, [list, index]) => return self.list(list)?.into_iter().nth(position(index)?),
            (Op::Count, [list]) => return Some(Term::Known(Value::Int(self.list(list)?.len() as i64))),
            (Op::Lt | Op::Le, [a, b]) => return self.is_ordered(a, b, i64::from(op == Op::Lt)).map(truth),
            (Op::Eq, [a, b]) => return self.are_equal(a, b).map(truth),
            (Op::In, [item, all]) if self.number(item).is_some() => {
                let mut all = self.items(all)?.into_iter();
                return all.try_fold(false, |any, other| Some(any || self.are_equal(item, &other)?)).map(truth);
            }
            (Op::Min | Op::Max, [a, b]) => {
                return Some(if self.is_ordered(a, b, 0)? == (op == Op::Min) { a.clone() } else { b.clone() });
            }
            (Op::Add, [a, b]) => self.number(a)?.plus(1, &self.number(b)?),
            (Op::Sub, [a, b]) => self.number(a)?.plus(-1, &self.number(b)?),
            (Op::Neg, [a]) => self.number(a)?.times(-1),
            (Op::Mul, [Term::Known(by), a] | [a, Term::Known(by)]) => self.number(a)?.times(by.as_int()?),
            (Op::Abs, [a]) => self.number(a)?.times(if self.is_nonnegative(self.number(a)?)? { 1 } else { -1 }),
            _ => None,
        }?;
        // It has an interval only if it cannot overflow.
        self.guards.interval(&number).map(|_| Term::Number(number))
    }

    /// Whether `b` is above `a` by at least the gap.
    fn is_ordered(&mut self, a: &Term, b: &Term, gap: i64) -> Option<bool> {
        self.is_nonnegative(self.number(b)?.plus(-1, &self.number(a)?)?.shifted(-gap)?)
    }

    fn is_nonnegative(&mut self, number: Affine) -> Option<bool> {
        self.effort.spend(self.guards.size() / 4)?;
        let [least, most] = self.guards.interval(&number)?;
        if least >= 0 || most < 0 {
            return Some(least >= 0);
        }
        let holds = self.fork(2) == 0;
        self.guards.assume(if holds { number } else { number.times(-1)?.shifted(-1)? }).map(|()| holds)
    }

    fn are_equal(&mut self, a: &Term, b: &Term) -> Option<bool> {
        if let (Term::Known(a), Term::Known(b)) = (a, b) {
            return Some(a == b);
        } else if let (Some(a), Some(b)) = (self.list(a), self.list(b)) {
            let mut pairs = a.iter().zip(&b);
            return pairs.try_fold(a.len() == b.len(), |all, (a, b)| Some(all && self.are_equal(a, b)?));
        }
        let difference = self.number(a)?.plus(-1, &self.number(b)?)?;
        let [least, most] = self.guards.interval(&difference)?;
        // Where zero lies inside the interval, to differ from it tells nothing, and so takes one path and not two.
        if least < 0 && most > 0 && self.fork(2) == 1 {
            return Some(false);
        } else if least < 0 && most > 0 {
            self.guards.assume(difference.clone())?;
            self.guards.assume(difference.times(-1)?)?;
        } else if !self.is_nonnegative(difference.clone())? || !self.is_nonnegative(difference.times(-1)?)? {
            return Some(false);
        }
        self.guards.equations.push(difference);
        Some(true)
    }
}
