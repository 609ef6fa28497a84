//! Statements and moves.

use super::binder::Source;
use super::values::{Kind, Sym};
use super::{Emits, Lowered, Lowerer, Merges, Stop, unsupported};
use crate::codegen::ir::{Binary, V};
use crate::lang::{Binder, COST, Expr, Jump, Move, Op, Slot, Step, Stmt, Value};

/// A `repeat` of up to this many rounds is unrolled.
const MAX_UNROLLED_ROUNDS: i64 = 12;
const ALL_JUMPS: [Jump; 3] = [Jump::Break, Jump::Continue, Jump::Return];
const LOOP_EXITS: [Jump; 2] = [Jump::Break, Jump::Return];

impl Lowerer<'_> {
    /// The flag that is raised while a jump of this kind is under way. Predicated code has no other way to skip.
    fn flag(&self, jump: Jump) -> Slot {
        self.problem.spec.slots + jump as usize
    }

    /// The slots that these statements assign and do not declare, with the flags of the jumps that leave them.
    fn changing(&self, body: &[Stmt], jumps: &[Jump]) -> Vec<Slot> {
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
        assigned.extend(self.raised(body, jumps));
        assigned
    }

    fn raised(&self, body: &[Stmt], jumps: &[Jump]) -> Vec<Slot> {
        jumps.iter().filter(|&&jump| Stmt::may_jump(body, jump)).map(|&jump| self.flag(jump)).collect()
    }

    fn are_lowered(&mut self, flags: &[Slot]) -> Lowered<V> {
        let raised = flags.iter().map(|&flag| self.values.scalar(&self.slots[flag])).collect::<Lowered<Vec<V>>>()?;
        let any = self.values.code.joined(Binary::Or, &raised, V::ZERO);
        Ok(self.values.code.not(any))
    }

    /// Lowers what a jump of this kind ends.
    fn catching(&mut self, jump: Jump, lower: impl FnOnce(&mut Self) -> Lowered<()>) -> Lowered<()> {
        let flag = self.flag(jump);
        let outer = std::mem::replace(&mut self.slots[flag], Sym::FALSE);
        let result = lower(self);
        self.slots[flag] = outer;
        result
    }

    pub fn run(&mut self, body: &[Stmt]) -> Lowered<()> {
        let mut flags = Vec::new();
        for stmt in body.chunks(1) {
            if flags.is_empty() {
                self.statement(&stmt[0])?;
            } else {
                let goes_on = self.are_lowered(&flags)?;
                self.branch(goes_on, &self.changing(stmt, &ALL_JUMPS), |this| this.statement(&stmt[0]), |_| Ok(()))?;
            }
            let more: Vec<Slot> =
                self.raised(stmt, &ALL_JUMPS).into_iter().filter(|flag| !flags.contains(flag)).collect();
            flags.extend(more);
        }
        Ok(())
    }

    fn statement(&mut self, stmt: &Stmt) -> Lowered<()> {
        stmt.for_each_child(&mut |expr| self.values.code.place = expr.span);
        match stmt {
            Stmt::Let(slot, value) => self.slots[*slot] = self.expr(value)?,
            Stmt::Assign(place, value) => {
                let (value, whole) = (self.expr(value)?, self.slots[place.slot].clone());
                self.slots[place.slot] = self.replaced(whole, &place.path, value)?;
            }
            Stmt::Require(condition) => self.require_all(condition)?,
            Stmt::If(condition, then, otherwise) => {
                let (test, changing) = (self.test(condition)?, self.changing(std::slice::from_ref(stmt), &ALL_JUMPS));
                self.branch(test, &changing, |this| this.run(then), |this| this.run(otherwise))?;
            }
            Stmt::While(condition, inner) => self.catching(Jump::Break, |this| this.while_loop(condition, inner))?,
            Stmt::For(binders, inner) => self.catching(Jump::Break, |this| this.for_loop(binders, inner))?,
            Stmt::Body(inner) => self.catching(Jump::Return, |this| this.run(inner))?,
            Stmt::Jump(jump) => {
                let flag = self.flag(*jump);
                self.slots[flag] = Sym::Known(Value::Bool(true));
            }
            Stmt::Cost(amount) => {
                let (amount, so_far) = (self.number(amount)?, self.values.int(&self.slots[COST])?);
                self.values.code.ensure_between(amount, 0, i64::MAX)?;
                self.slots[COST] =
                    self.values.code.checked(Binary::Add, so_far, amount).map(|total| self.values.int_sym(total))?;
            }
            Stmt::Paint { .. } | Stmt::Button(_) | Stmt::Print(_) => {
                return unsupported("a drawing cannot be compiled");
            }
        }
        Ok(())
    }

    fn while_loop(&mut self, condition: &Expr, body: &[Stmt]) -> Lowered<()> {
        let exits = self.raised(body, &LOOP_EXITS);
        self.looped_over(body, &self.changing(body, &LOOP_EXITS), None, &mut |this, _| {
            this.are_lowered(&exits).and_then(|goes_on| this.values.code.while_true(goes_on))?;
            for part in condition.conjuncts() {
                this.test(part).and_then(|holds| this.values.code.while_true(holds))?;
            }
            this.catching(Jump::Continue, |this| this.run(body)).map(|()| V::ZERO)
        })
    }

    /// One guard for each side of an `and`, so that each informs the next.
    fn require_all(&mut self, condition: &Expr) -> Lowered<()> {
        condition
            .conjuncts()
            .into_iter()
            .try_for_each(|part| self.test(part).and_then(|holds| self.values.code.require(holds)))
    }

    pub fn branch(
        &mut self,
        test: V,
        changing: &[Slot],
        then: impl FnOnce(&mut Self) -> Lowered<()>,
        otherwise: impl FnOnce(&mut Self) -> Lowered<()>,
    ) -> Lowered<()> {
        let values = |this: &mut Self| changing.iter().map(|&slot| this.slots[slot].clone()).collect::<Vec<Sym>>();
        let (before, opposite) = (values(self), self.values.code.not(test));
        let taken = self.under(test, |this| then(this).map(|()| values(this)))?;
        changing.iter().zip(before).for_each(|(&slot, value)| self.slots[slot] = value);
        let other = self.under(opposite, |this| otherwise(this).map(|()| values(this)))?;
        let merged = match (taken, other) {
            (Some(a), Some(b)) => {
                a.iter().zip(&b).map(|(a, b)| self.values.merge(test, a, b)).collect::<Lowered<_>>()?
            }
            (a, b) => a.or(b).ok_or(Stop::Unreachable)?,
        };
        changing.iter().zip(merged).for_each(|(&slot, value)| self.slots[slot] = value);
        Ok(())
    }

    fn for_loop(&mut self, binders: &[Binder], body: &[Stmt]) -> Lowered<()> {
        let Some((binder, inner)) = binders.split_first() else {
            return self.catching(Jump::Continue, |this| this.run(body));
        };
        let (source, changing, exits) =
            (self.candidates(binder)?, self.changing(body, &LOOP_EXITS), self.raised(body, &LOOP_EXITS));
        self.each(binder.slot, source, &changing, &|this| this.are_lowered(&exits), &mut |this, is_there| {
            let goes_on = this.are_lowered(&exits)?;
            let is_reached = this.values.code.and(is_there, goes_on);
            let counts = this.passes(binder, is_reached)?;
            this.branch(counts, &changing, |this| this.for_loop(inner, body), |_| Ok(()))
        })
    }

    /// `whole` with the part at the end of `path` replaced.
    fn replaced(&mut self, whole: Sym, path: &[(Op, Vec<Expr>)], value: Sym) -> Lowered {
        let Some(((op, operands), rest)) = path.split_first() else { return Ok(value) };
        let keys = operands.iter().map(|operand| self.expr(operand)).collect::<Lowered<Vec<_>>>()?;
        match (op, &keys[..]) {
            (Op::Gather, [indices]) => {
                let ((count, indices), (length, items)) = (self.values.dense(indices)?, self.values.dense(&value)?);
                let agree = self.values.code.eq(count, length);
                self.values.code.ensure(agree)?;
                (0i64..).zip(indices.iter().zip(items)).try_fold(whole, |whole, (at, (index, item))| {
                    let is_there = self.values.code.lt(at, count);
                    self.either(is_there, |this| this.values.with_item(&whole, index, item), |_| Ok(whole.clone()))
                })
            }
            (Op::Slice, [start, end]) if whole.kind() != Kind::Opaque => {
                let (start, end, length) =
                    (self.values.int(start)?, self.values.int(end)?, self.values.dense(&whole)?.0);
                let is_ordered = self.values.code.le(start, end);
                self.values.code.ensure(is_ordered)?;
                let (front, back) =
                    (self.values.sliced(&whole, V::ZERO, start)?, self.values.sliced(&whole, end, length)?);
                self.values.concatenated(&front, &value).and_then(|front| self.values.concatenated(&front, &back))
            }
            (Op::Slice, _) => self.values.code.fail(),
            _ => {
                let key = if let Op::Field(at) = op { Sym::Known(Value::Int(*at as i64)) } else { keys[0].clone() };
                let part = if rest.is_empty() {
                    Sym::NONE
                } else {
                    self.values.apply(*op, &[std::slice::from_ref(&whole), &keys].concat())?
                };
                let part = self.replaced(part, rest, value)?;
                self.values.with_item(&whole, &key, part)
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
                    let source = self.candidates(binder)?;
                    // One that fails by an error bails, so it does no harm where there is nothing to choose.
                    if !matches!(source, Source::Unrolled(_)) {
                        first_tests(binder, &steps[at + 1..]).try_for_each(|test| self.require_all(test))?;
                    }
                    return self.each(binder.slot, source, &[], &|_| Ok(V::ONE), &mut |this, is_there| {
                        this.block(|this| {
                            this.values.code.require(is_there)?;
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
            this.slots[slot] = this.values.int_sym(number);
            this.run(body)?;
            let is_enough = this.values.code.le(least, number);
            this.block(|this| this.values.code.require(is_enough).and_then(|()| rest(this)))
        };
        let is_possible = self.values.code.le(0, most);
        self.values.code.require(is_possible)?;
        round(self, V::ZERO, &[])?;
        let high = self.values.code.bounds(most).1;
        // Each round has tables of its own, which a batch of cases would spend more time making than using.
        if high <= MAX_UNROLLED_ROUNDS && self.may_unroll(high as usize) && !self.values.code.is_shared() {
            return (1..=high).try_for_each(|number| {
                let (is_allowed, number) = (self.values.code.le(number, most), self.values.code.int(number));
                self.values.code.require(is_allowed).and_then(|()| round(self, number, body))
            });
        }
        self.looped_over(
            body,
            &self.changing(body, &[]),
            Some((V::ZERO, (0, high.clamp(0, 1 << 32)))),
            &mut |this, done| {
                let more = this.values.code.lt(done, most);
                this.values.code.while_true(more)?;
                let number = this.values.code.add(done, 1);
                round(this, number, body).map(|()| number)
            },
        )
    }
}

/// What a choice requires first of all, and of no matter which item.
fn first_tests<'e>(binder: &'e Binder, later: &'e [Step]) -> impl Iterator<Item = &'e Expr> {
    let required =
        later.iter().map_while(|step| if let Step::Run(Stmt::Require(test)) = step { Some(test) } else { None });
    binder.filter.iter().chain(required).flat_map(Expr::conjuncts).take_while(|test| !test.reads.contains(&binder.slot))
}
