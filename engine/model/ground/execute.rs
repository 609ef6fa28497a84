//! Expressions and statements on terms. It follows `lang/eval`, and hands it whatever reads only known values.

use super::branch::{Branch, Choice, Exit, Ran, checked};
use super::term::{Tabulation, Term};
use super::{Codes, Var};
use crate::lang::eval::MAX_ROUNDS;
use crate::lang::{Binder, COST, Expr, ExprKind, Fold, Jump, Op, Stmt, Type, Value};

/// A loop over a longer range is not followed.
const MAX_RANGE: i64 = 1 << 20;

type Path<'p> = &'p [(Op, Vec<Term>)];
/// The body of a loop. It is told whether the round happens at all, which may be unknown, and says whether to go on.
type Round<'r, 'a> = &'r mut dyn FnMut(&mut Branch<'a>, &Term) -> Ran<bool>;

impl<'a> Branch<'a> {
    fn is_concrete(&self, expr: &Expr) -> bool {
        expr.reads.iter().all(|&slot| self.slots[slot].known().is_some())
    }

    /// The interpreter's value, with all that the expression reads decided.
    fn concrete(&mut self, expr: &Expr) -> Ran<Value> {
        for &slot in &expr.reads {
            self.machine.slots[slot] = match &self.slots[slot] {
                Term::Known(value) => value.clone(),
                // The slot keeps its term, since the value holds only on this branch.
                unknown => self.force(&unknown.clone())?,
            };
        }
        let before = self.machine.steps;
        self.at = expr.span;
        let value = checked(self.machine.eval(expr));
        self.spend(2 + 4 * self.machine.steps.wrapping_sub(before) as usize).and(value)
    }

    pub fn eval(&mut self, expr: &Expr) -> Ran {
        match &expr.kind {
            ExprKind::Slot(slot) => Ok(self.slots[*slot].clone()),
            _ if self.is_concrete(expr) => self.concrete(expr).map(Term::Known),
            ExprKind::Apply(Op::In, sides) if let Some((first, last)) = sides[1].as_range() => {
                let [item, first, last] = [self.eval(&sides[0])?, self.eval(first)?, self.eval(last)?];
                self.at = expr.span;
                self.fail_if_none(&first).and_then(|()| self.fail_if_none(&last))?;
                if self.is_none(&item)? {
                    return Ok(Term::truth(false));
                }
                let tests = [self.apply(Op::Le, &[first, item.clone()])?, self.apply(Op::Le, &[item, last])?];
                self.joined(&tests, true)
            }
            ExprKind::Apply(op, operands) => {
                let operands = operands.iter().map(|operand| self.eval(operand)).collect::<Ran<Vec<_>>>()?;
                self.at = expr.span;
                self.apply(*op, &operands)
            }
            ExprKind::If(parts) => self.conditional(parts),
            ExprKind::Else(parts) => {
                let first = self.eval(&parts[0])?;
                if self.is_none(&first)? { self.eval(&parts[1]) } else { Ok(first) }
            }
            ExprKind::Fold(fold @ (Fold::All | Fold::Any), binders, body) => {
                self.quantified(*fold == Fold::All, binders, body)
            }
            ExprKind::Fold(Fold::Sum, binders, body) => self.sum(binders, body),
            ExprKind::Fold(fold, binders, body) if *fold != Fold::Closure => self.fold(*fold, binders, body),
            ExprKind::Block(body, value) => match self.run(body) {
                Ok(()) | Err(Exit::Jump(_)) => self.eval(value),
                Err(exit) => Err(exit),
            },
            _ => self.concrete(expr).map(Term::Known),
        }
    }

    /// The value of an expression that stands where `none` is an error.
    pub fn present(&mut self, expr: &Expr) -> Ran {
        let term = self.eval(expr)?;
        self.at = expr.span;
        self.fail_if_none(&term).map(|()| term)
    }

    pub fn test(&mut self, expr: &Expr) -> Ran<bool> {
        self.present(expr).and_then(|test| self.decide(&test))
    }

    pub fn number(&mut self, expr: &Expr) -> Ran<i64> {
        self.present(expr).and_then(|number| self.int(&number))
    }

    fn conditional(&mut self, [condition, then, otherwise]: &[Expr; 3]) -> Ran {
        let test = self.present(condition).map(|test| self.settled(test))?;
        if let (Term::Of(var, table), false) = (&test, then.ty == Type::Bool)
            && let Some(both) =
                self.of_one_variable(*var, [(then, table.giving(true)), (otherwise, table.giving(false))])
        {
            return self.restrict(*var, &both.defined).map(|()| Term::Of(*var, both.into()));
        }
        self.decide(&test).and_then(|holds| self.eval(if holds { then } else { otherwise }))
    }

    /// The values of some expressions, each on its own codes, if they depend on this variable alone. That spares a split.
    fn of_one_variable(&mut self, var: Var, cases: [(&Expr, Codes); 2]) -> Option<Tabulation> {
        let mut values = vec![None; self.variables[var].size()];
        self.effort.spend(values.len())?;
        for (expr, codes) in cases {
            let mark = self.mark();
            let term = self
                .restrict(var, &codes)
                .and_then(|()| self.eval(expr))
                .ok()
                .filter(|_| self.has_narrowed_only(var, mark));
            let allowed = self.allowed[var].clone();
            self.go_back(mark);
            for code in allowed.ones() {
                values[code] = Some(match term.as_ref()? {
                    Term::Of(own, table) if *own == var => table.values[code].clone(),
                    other => other.known()?.clone(),
                });
            }
        }
        Some(Tabulation::new(values))
    }

    pub fn is_none(&mut self, term: &Term) -> Ran<bool> {
        match term {
            Term::Known(_) | Term::Of(..) => {
                self.apply(Op::Eq, &[term.clone(), Term::Known(Value::None)]).and_then(|test| self.decide(&test))
            }
            _ => Ok(false),
        }
    }

    /// Goes on only where the condition has this truth, without a split for the ways in which it may fail.
    pub fn require(&mut self, condition: &Expr, truth: bool) -> Ran<()> {
        let is_literal = |expr: &Expr, truth| matches!(expr.kind, ExprKind::Literal(Value::Bool(own)) if own == truth);
        match &condition.kind {
            ExprKind::Apply(op @ (Op::Lt | Op::Le), sides) => {
                let [a, b] = [self.present(&sides[0])?, self.present(&sides[1])?];
                if truth { self.require_order(a, b, *op == Op::Lt) } else { self.require_order(b, a, *op == Op::Le) }
            }
            ExprKind::Apply(Op::Eq, sides) if truth && let Some(list) = sorted_list(sides) => {
                let items = self.eval(list).and_then(|list| self.taken_apart(&list))?.1;
                // `none` has a place in a sorted list, but cannot be compared.
                if items.iter().any(|item| self.may_be_none(item)) {
                    return self.eval(condition).and_then(|test| self.assume(&test, true));
                }
                items.windows(2).try_for_each(|two| self.require_order(two[0].clone(), two[1].clone(), false))
            }
            ExprKind::Apply(Op::Not, inner) => self.require(&inner[0], !truth),
            ExprKind::If(parts)
                if let Some(arm) = [1, 2].into_iter().find(|&arm| is_literal(&parts[3 - arm], !truth)) =>
            {
                self.require(&parts[0], arm == 1).and_then(|()| self.require(&parts[arm], truth))
            }
            ExprKind::Fold(fold, binders, body) if *fold == if truth { Fold::All } else { Fold::Any } => {
                let round = |branch: &mut Self, happens: &Term| match branch.outcome(body) {
                    Some(value) if value == Value::Bool(truth) => Ok(()),
                    Some(_) => branch.assume(happens, false),
                    None if branch.decide(happens)? => branch.require(body, truth),
                    None => Ok(()),
                };
                self.each(binders, &mut |branch, happens| round(branch, happens).map(|()| true)).map(drop)
            }
            _ => self.present(condition).and_then(|test| self.assume(&test, truth)),
        }
    }

    /// The value of an expression that needs nothing unknown, has no error and is not `none`, so that it may be had out of turn.
    fn outcome(&mut self, expr: &Expr) -> Option<Value> {
        self.is_concrete(expr).then(|| self.concrete(expr).ok().filter(Value::is_some))?
    }

    pub fn source(&mut self, binder: &Binder) -> Ran<Vec<Choice>> {
        let source = match binder.source.as_range() {
            Some((first, last)) => {
                let (first, last) = (self.number(first)?, self.number(last)?);
                if last.saturating_sub(first) > MAX_RANGE {
                    return Err(Exit::NotFollowed);
                }
                self.spend(last.saturating_sub(first).max(0) as usize / 8)?;
                return Ok((first..=last).map(|number| (Term::int(number), Term::truth(true))).collect());
            }
            None => self.present(&binder.source)?,
        };
        self.items(&source)
    }

    /// Runs `body` for each binding, and says whether it ran to the end.
    fn each(&mut self, binders: &[Binder], body: Round<'_, 'a>) -> Ran<bool> {
        let Some((binder, inner)) = binders.split_first() else { return body(self, &Term::truth(true)) };
        for (item, mut happens) in self.source(binder)? {
            self.slots[binder.slot] = item;
            if let Some(filter) = &binder.filter {
                happens = match self.outcome(filter) {
                    Some(Value::Bool(true)) => happens,
                    Some(Value::Bool(false)) => continue,
                    _ if self.decide(&happens)? => self.present(filter)?,
                    _ => continue,
                };
            }
            let goes_on = match inner {
                [] => body(self, &happens)?,
                _ => !self.decide(&happens)? || self.each(inner, body)?,
            };
            if !goes_on {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `all` if `truth`, and otherwise `any`.
    ///
    /// It first goes on past the rounds that may end the loop, which spares a split for each. The interpreter would stop
    /// there, so if a later round fails, the loop is run again with each round decided in its turn.
    fn quantified(&mut self, truth: bool, binders: &[Binder], body: &Expr) -> Ran {
        let (mark, hazards, mut tests) = (self.mark(), self.hazards.len(), Vec::new());
        let ran_through = self.each(binders, &mut |branch, happens| match branch.outcome(body) {
            Some(value) if value == Value::Bool(truth) => Ok(true),
            Some(_) if happens.known().is_none() => {
                tests.push(if truth { branch.not(happens)? } else { happens.clone() });
                Ok(true)
            }
            _ => Ok(!branch.decide(happens)? || branch.test(body)? == truth),
        });
        let has_failed = self.hazards.len() > hazards || matches!(ran_through, Err(Exit::Failed | Exit::NotFollowed));
        if has_failed && !tests.is_empty() {
            self.go_back(mark);
            self.hazards.truncate(hazards);
            let in_turn =
                &mut |branch: &mut Self, happens: &Term| Ok(!branch.decide(happens)? || branch.test(body)? == truth);
            return self.each(binders, in_turn).map(|ran_through| Term::truth(ran_through == truth));
        }
        if ran_through? { self.joined(&tests, truth) } else { Ok(Term::truth(!truth)) }
    }

    fn sum(&mut self, binders: &[Binder], body: &Expr) -> Ran {
        let mut terms = Vec::new();
        self.each(binders, &mut |branch, happens| {
            match branch.outcome(body).filter(|_| matches!(happens, Term::Of(..))) {
                Some(amount) => {
                    let times = branch.apply(Op::Int, std::slice::from_ref(happens))?;
                    terms.push(if amount == Value::Int(1) {
                        times
                    } else {
                        branch.apply(Op::Mul, &[times, Term::Known(amount)])?
                    });
                }
                None if branch.decide(happens)? => terms.push(branch.present(body)?),
                None => {}
            }
            Ok(true)
        })?;
        self.at = body.span;
        self.summed(terms)
    }

    fn fold(&mut self, fold: Fold, binders: &[Binder], body: &Expr) -> Ran {
        // A set's members are in order, so those past the first or the last need not be decided.
        if let (Fold::Min | Fold::Max, [binder @ Binder { filter: None, .. }], ExprKind::Slot(slot)) =
            (fold, binders, &body.kind)
            && *slot == binder.slot
            && matches!(binder.source.ty, Type::Set(_))
        {
            return self.present(&binder.source).and_then(|set| self.end_of(&set, fold == Fold::Max));
        }
        let mut items = Vec::new();
        self.each(binders, &mut |branch, happens| {
            if branch.decide(happens)? {
                items.push(branch.eval(body)?);
            }
            Ok(fold != Fold::First || items.is_empty())
        })?;
        match fold {
            Fold::List => Ok(Term::list(items)),
            Fold::First | Fold::Last => Ok(items.pop().unwrap_or(Term::Known(Value::None))),
            _ => {
                let mut values = items.iter().map(|item| self.force(item)).collect::<Ran<Vec<_>>>()?;
                values.retain(Value::is_some);
                let best = if fold == Fold::Min { values.into_iter().min() } else { values.into_iter().max() };
                Ok(Term::Known(best.unwrap_or_default()))
            }
        }
    }

    pub fn run(&mut self, body: &[Stmt]) -> Ran<()> {
        body.iter().try_for_each(|stmt| self.statement(stmt))
    }

    fn statement(&mut self, stmt: &Stmt) -> Ran<()> {
        self.spend(1)?;
        match stmt {
            Stmt::Let(slot, value) => self.slots[*slot] = self.eval(value)?,
            Stmt::Assign(place, value) => {
                let (value, mut path) = (self.eval(value)?, Vec::new());
                for (op, keys) in &place.path {
                    path.push((*op, keys.iter().map(|key| self.eval(key)).collect::<Ran<_>>()?));
                }
                self.at = place.span;
                self.slots[place.slot] = self.assigned(&self.slots[place.slot].clone(), &path, value)?;
            }
            Stmt::Require(condition) => self.require(condition, true)?,
            Stmt::If(condition, then, otherwise) => {
                self.test(condition).and_then(|holds| self.run(if holds { then } else { otherwise }))?
            }
            Stmt::While(condition, inner) => {
                let mut rounds = 0;
                while self.test(condition)? {
                    rounds += 1;
                    if rounds > MAX_ROUNDS {
                        return Err(Exit::Failed);
                    } else if !self.round(inner)? {
                        break;
                    }
                }
            }
            Stmt::For(binders, inner) => {
                self.each(binders, &mut |branch, happens| Ok(!branch.decide(happens)? || branch.round(inner)?))?;
            }
            Stmt::Body(inner) => match self.run(inner) {
                Err(Exit::Jump(Jump::Return)) => {}
                other => other?,
            },
            Stmt::Jump(jump) => return Err(Exit::Jump(*jump)),
            Stmt::Cost(amount) => {
                let amount = self.number(amount)?;
                let so_far = self.int(&self.slots[COST].clone())?;
                self.slots[COST] = Term::int(so_far.checked_add(amount).filter(|_| amount >= 0).ok_or(Exit::Failed)?);
            }
            Stmt::Paint { .. } | Stmt::Button(_) | Stmt::Print(_) => {}
        }
        Ok(())
    }

    /// Runs the body of a loop once, and says whether the loop goes on.
    fn round(&mut self, body: &[Stmt]) -> Ran<bool> {
        match self.run(body) {
            Ok(()) | Err(Exit::Jump(Jump::Continue)) => Ok(true),
            Err(Exit::Jump(Jump::Break)) => Ok(false),
            Err(exit) => Err(exit),
        }
    }

    /// The whole, with the part at the end of the path replaced.
    fn assigned(&mut self, whole: &Term, path: Path, value: Term) -> Ran {
        let Some(((op, keys), deeper)) = path.split_first() else { return Ok(value) };
        if !self.has_items(whole) {
            return self.assigned_by_value(whole, path, &value);
        }
        let (form, items) = self.taken_apart(whole)?;
        let (positions, mut items) = (self.on_positions(*op, form, items.len(), keys)?, items.to_vec());
        let position = |value: &Value| value.as_int().map(|at| at as usize).ok_or(Exit::Failed);
        match (op, positions.as_slice()) {
            (Op::Slice, Some(replaced)) => {
                let first = self.int(&keys[0])? as usize;
                items.splice(first..first + replaced.len(), self.taken_apart(&value)?.1.iter().cloned());
            }
            (Op::Gather, Some(places)) => {
                let mut values = Vec::new();
                for (item, is_in) in self.items(&value)? {
                    values.extend(self.decide(&is_in)?.then_some(item));
                }
                if values.len() != places.len() {
                    return Err(Exit::Failed);
                }
                places.iter().zip(values).try_for_each(|(place, value)| position(place).map(|at| items[at] = value))?;
            }
            _ => {
                let at = position(&positions)?;
                items[at] = self.assigned(&items[at], deeper, value)?;
            }
        }
        Ok(Term::Items(form, items.into()))
    }

    /// Whether a term of items can stand for it. None can for a table, for text, or for a grid with thin walls.
    fn has_items(&self, whole: &Term) -> bool {
        let has_items = |value: &Value| match value {
            Value::Grid(grid) => grid.exits.is_none(),
            other => matches!(other, Value::List(_) | Value::Record(_)),
        };
        match whole {
            Term::Known(value) => has_items(value),
            Term::Of(var, table) => self.allowed[*var].ones().all(|code| has_items(&table.values[code])),
            other => matches!(other, Term::Items(..) | Term::Prefix(..)),
        }
    }

    fn assigned_by_value(&mut self, whole: &Term, path: Path, value: &Term) -> Ran {
        let (mut whole, value) = (self.force(whole)?, self.force(value)?);
        let keys = path.iter().flat_map(|(_, keys)| keys).map(|key| self.force(key)).collect::<Ran<Vec<_>>>()?;
        let steps = path.iter().map(|(op, keys)| (*op, keys.len()));
        checked(self.machine.context.replace_part(&mut whole, steps, &keys, value)).map(|()| Term::Known(whole))
    }
}

/// The list that two sides of `==` say is in order.
fn sorted_list(sides: &[Expr]) -> Option<&Expr> {
    let is_sorted = |list: &Expr, other: &Expr| match (&list.kind, &other.kind) {
        (ExprKind::Slot(slot), ExprKind::Apply(Op::Sorted, of)) => {
            matches!(of[0].kind, ExprKind::Slot(own) if own == *slot)
        }
        _ => false,
    };
    (0..2).find(|&at| is_sorted(&sides[at], &sides[1 - at])).map(|at| &sides[at])
}
