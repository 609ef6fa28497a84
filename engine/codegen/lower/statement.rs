//! Statements and moves.

use super::symbolic::{Kind, Sym};
use super::{Lowered, Lowerer, Stop, unsupported};
use crate::codegen::ir::{Binary, V};
use crate::lang::check::code::{Binder, Expr, Op, Slot, Stmt};
use crate::lang::check::spec::{COST, Move, Step};
use crate::lang::value::Value;

/// A `repeat` of up to this many rounds is unrolled.
const MAX_UNROLLED_ROUNDS: i64 = 12;

/// The slots that these statements assign and do not declare.
fn changing(body: &[Stmt]) -> Vec<Slot> {
    let (mut assigned, mut declared) = (Vec::new(), Vec::new());
    Stmt::walk(body, &mut |stmt| match stmt {
        Stmt::Assign(place, _) => assigned.push(place.slot),
        Stmt::Cost(_) => assigned.push(COST),
        Stmt::Let(slot, _) => declared.push(*slot),
        _ => {}
    });
    assigned.sort_unstable();
    assigned.dedup();
    assigned.retain(|slot| !declared.contains(slot));
    assigned
}

impl Lowerer<'_> {
    pub fn run(&mut self, body: &[Stmt]) -> Lowered<()> {
        for stmt in body {
            match stmt {
                Stmt::Let(slot, value) => self.slots[*slot] = self.expr(value)?,
                Stmt::Assign(place, value) => {
                    let (value, whole) = (self.expr(value)?, self.slots[place.slot].clone());
                    self.slots[place.slot] = self.replaced(whole, &place.path, value)?;
                }
                Stmt::Require(condition) => self.require_all(condition)?,
                Stmt::If(condition, then, otherwise) => {
                    let test = self.test(condition)?;
                    self.branch(
                        test,
                        &changing(std::slice::from_ref(stmt)),
                        |this| this.run(then),
                        |this| this.run(otherwise),
                    )?;
                }
                Stmt::While(condition, inner) => self.looped_over(inner, &changing(inner), None, &mut |this, _| {
                    for part in condition.conjuncts() {
                        this.test(part).and_then(|holds| this.while_true(holds))?;
                    }
                    this.run(inner).map(|()| V::ZERO)
                })?,
                Stmt::For(binders, inner) => self.for_loop(binders, inner, &changing(inner))?,
                Stmt::Cost(amount) => {
                    let (amount, so_far) = (self.number(amount)?, self.int(&self.slots[COST].clone())?);
                    self.ensure_between(amount, 0, i64::MAX)?;
                    self.slots[COST] = self.checked(Binary::Add, so_far, amount).map(|total| self.int_sym(total))?;
                }
                Stmt::Paint { .. } | Stmt::Print(_) => return unsupported("a drawing cannot be compiled"),
            }
        }
        Ok(())
    }

    /// One guard for each side of an `and`, so that each informs the next.
    fn require_all(&mut self, condition: &Expr) -> Lowered<()> {
        condition.conjuncts().into_iter().try_for_each(|part| self.test(part).and_then(|holds| self.require(holds)))
    }

    pub fn branch(
        &mut self,
        test: V,
        changing: &[Slot],
        then: impl FnOnce(&mut Self) -> Lowered<()>,
        otherwise: impl FnOnce(&mut Self) -> Lowered<()>,
    ) -> Lowered<()> {
        let values = |this: &mut Self| changing.iter().map(|&slot| this.slots[slot].clone()).collect::<Vec<Sym>>();
        let (before, opposite) = (values(self), self.ir.not(test));
        let taken = self.under(test, |this| then(this).map(|()| values(this)))?;
        changing.iter().zip(before).for_each(|(&slot, value)| self.slots[slot] = value);
        let other = self.under(opposite, |this| otherwise(this).map(|()| values(this)))?;
        let merged = match (taken, other) {
            (Some(a), Some(b)) => a.iter().zip(&b).map(|(a, b)| self.merge(test, a, b)).collect::<Lowered<_>>()?,
            (a, b) => a.or(b).ok_or(Stop::Unreachable)?,
        };
        changing.iter().zip(merged).for_each(|(&slot, value)| self.slots[slot] = value);
        Ok(())
    }

    fn for_loop(&mut self, binders: &[Binder], body: &[Stmt], changing: &[Slot]) -> Lowered<()> {
        let Some((binder, inner)) = binders.split_first() else { return self.run(body) };
        let source = self.source(binder)?;
        let is_open = Binder::exit_flag(binders).map(|flag| Expr::slot(flag, binder.source.span).negated());
        let goes_on = |this: &mut Self| is_open.as_ref().map_or(Ok(V::ONE), |test| this.test(test));
        self.each(binder.slot, source, changing, &goes_on, &mut |this, is_there| {
            let counts = this.passes(binder, is_there)?;
            this.branch(counts, changing, |this| this.for_loop(inner, body, changing), |_| Ok(()))
        })
    }

    /// `whole` with the part at the end of `path` replaced.
    fn replaced(&mut self, whole: Sym, path: &[(Op, Vec<Expr>)], value: Sym) -> Lowered {
        let Some(((op, operands), rest)) = path.split_first() else { return Ok(value) };
        let keys = operands.iter().map(|operand| self.expr(operand)).collect::<Lowered<Vec<_>>>()?;
        match (op, &keys[..]) {
            (Op::Gather, [indices]) => {
                let ((count, indices), (length, items)) = (self.dense(indices)?, self.dense(&value)?);
                let agree = self.ir.eq(count, length);
                self.ensure(agree)?;
                (0i64..).zip(indices.iter().zip(items)).try_fold(whole, |whole, (at, (index, item))| {
                    let is_there = self.ir.lt(at, count);
                    self.either(is_there, |this| this.with_item(&whole, index, item), |_| Ok(whole.clone()))
                })
            }
            (Op::Slice, [start, end]) if whole.kind() != Kind::Opaque => {
                let (start, end, length) = (self.int(start)?, self.int(end)?, self.dense(&whole)?.0);
                let is_ordered = self.ir.le(start, end);
                self.ensure(is_ordered)?;
                let (front, back) = (self.sliced(&whole, V::ZERO, start)?, self.sliced(&whole, end, length)?);
                self.concatenated(&front, &value).and_then(|front| self.concatenated(&front, &back))
            }
            (Op::Slice, _) => self.fail(),
            _ => {
                let key = if let Op::Field(at) = op { Sym::Known(Value::Int(*at as i64)) } else { keys[0].clone() };
                let part = if rest.is_empty() {
                    Sym::NONE
                } else {
                    self.apply(*op, &[std::slice::from_ref(&whole), &keys].concat())?
                };
                let part = self.replaced(part, rest, value)?;
                self.with_item(&whole, &key, part)
            }
        }
    }

    /// A move, with the rules that go around it unless it is a symmetry.
    pub fn rule(&mut self, rule: &Move, is_move: bool, with_costs: bool) -> Lowered<()> {
        let spec = self.problem.spec;
        self.block(|this| {
            this.slots[COST] = Sym::Known(Value::Int(rule.base_cost));
            this.run(if is_move { &spec.before } else { &[] })?;
            this.steps(&rule.steps, &|this| {
                if is_move {
                    this.run(&spec.after)?;
                    spec.always.iter().try_for_each(|condition| this.require_all(condition))?;
                }
                this.commit(with_costs)
            })
        })
    }

    fn steps(&mut self, steps: &[Step], finish: &dyn Fn(&mut Self) -> Lowered<()>) -> Lowered<()> {
        for (at, step) in steps.iter().enumerate() {
            let rest = |this: &mut Self| this.steps(&steps[at + 1..], finish);
            match step {
                Step::Run(stmt) => self.run(std::slice::from_ref(stmt))?,
                Step::Choose(binder) => {
                    let source = self.source(binder)?;
                    return self.each(binder.slot, source, &[], &|_| Ok(V::ONE), &mut |this, is_there| {
                        this.block(|this| {
                            this.require(is_there)?;
                            binder.filter.iter().try_for_each(|filter| this.require_all(filter))?;
                            rest(this)
                        })
                    });
                }
                Step::Repeat { slot, least, most, body } => {
                    let (least, most) = (self.number(least)?, self.number(most)?);
                    return self.repeat(*slot, (least, most), body, &rest);
                }
            }
        }
        finish(self)
    }

    fn repeat(
        &mut self,
        slot: Slot,
        (least, most): (V, V),
        body: &[Stmt],
        rest: &dyn Fn(&mut Self) -> Lowered<()>,
    ) -> Lowered<()> {
        let round = |this: &mut Self, number: V, body: &[Stmt]| {
            this.slots[slot] = this.int_sym(number);
            this.run(body)?;
            let is_enough = this.ir.le(least, number);
            this.block(|this| this.require(is_enough).and_then(|()| rest(this)))
        };
        let is_possible = self.ir.le(0, most);
        self.require(is_possible)?;
        round(self, V::ZERO, &[])?;
        let high = self.bounds(most).1;
        // Each round has tables of its own, which a batch of cases would spend more time making than using.
        if high <= MAX_UNROLLED_ROUNDS && self.may_unroll(high as usize) && !self.ir.is_shared {
            return (1..=high).try_for_each(|number| {
                let (is_allowed, number) = (self.ir.le(number, most), self.ir.int(number));
                self.require(is_allowed).and_then(|()| round(self, number, body))
            });
        }
        self.looped_over(body, &changing(body), Some((V::ZERO, (0, high.clamp(0, 1 << 32)))), &mut |this, done| {
            let more = this.ir.lt(done, most);
            this.while_true(more)?;
            let number = this.ir.add(done, 1);
            round(this, number, body).map(|()| number)
        })
    }
}
