//! Operations on terms. Those on lists and sets keep their items unknown, and any other splits until one variable is left.

use super::branch::{Branch, Choice, Exit, Ran, checked};
use super::term::Term;
use super::{Conditions, Var, codes_of};
use crate::lang::{Op, Value, cells_of};
use crate::model::domain::Form;
use crate::sorting::SharedSort;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

type Members = Vec<(Value, Term)>;

fn is_set(term: &Term) -> bool {
    matches!(term, Term::Set(_) | Term::Known(Value::Set(_) | Value::Region(_)))
}

/// The form and the items of a list, a record or a grid.
fn parts(term: &Term) -> Option<(Form, Rc<Vec<Term>>)> {
    let known = |items: &mut dyn Iterator<Item = Value>| Rc::new(items.map(Term::Known).collect());
    match term {
        Term::Items(form, items) => Some((*form, items.clone())),
        Term::Known(Value::List(items)) => Some((Form::List, known(&mut items.iter().cloned()))),
        Term::Known(Value::Record(items)) => Some((Form::Record, known(&mut items.iter().cloned()))),
        Term::Known(Value::Grid(grid)) => Some((Form::Grid(grid.size), known(&mut grid.owned_values()))),
        _ => None,
    }
}

/// A value made of positions, with the item at each in its place.
fn substituted(positions: Value, items: &[Term]) -> Term {
    match positions {
        Value::Int(at) => items[at as usize].clone(),
        Value::List(inner) => Term::list(inner.iter().map(|at| substituted(at.clone(), items)).collect()),
        other => Term::Known(other),
    }
}

impl Branch<'_> {
    pub fn apply(&mut self, op: Op, operands: &[Term]) -> Ran {
        self.spend(3)?;
        if let (
            Op::Eq,
            [Term::Prefix(length, items), Term::Known(Value::List(wanted))]
            | [Term::Known(Value::List(wanted)), Term::Prefix(length, items)],
        ) = (op, operands)
        {
            return self.is_list(*length, items, wanted);
        }
        let ready = |term: &Term| self.with_length(self.settled(term.clone()));
        let operands = operands.iter().map(ready).collect::<Ran<Vec<Term>>>()?;
        let is_known = operands.iter().all(|term| term.known().is_some());
        match if is_known { None } else { self.by_structure(op, &operands)? } {
            Some(term) => Ok(term),
            None => self.by_value(op, operands),
        }
    }

    /// Whether a list of unknown length is this one, with no split for each other length.
    fn is_list(&mut self, length: Var, items: &[Term], wanted: &[Value]) -> Ran {
        let lengths = [Term::Of(length, self.variables[length].table.clone()), Term::int(wanted.len() as i64)];
        let pairs = items.iter().zip(wanted).map(|(item, value)| [item.clone(), Term::Known(value.clone())]);
        let tests =
            [lengths].into_iter().chain(pairs).map(|pair| self.apply(Op::Eq, &pair)).collect::<Ran<Vec<_>>>()?;
        self.joined(&tests, true)
    }

    /// Leaves unknown the variable that has the most codes, and decides all else.
    fn by_value(&mut self, op: Op, mut operands: Vec<Term>) -> Ran {
        let unknown = operands.iter().filter_map(|term| if let Term::Of(var, _) = term { Some(*var) } else { None });
        let kept = unknown.max_by_key(|&var| self.allowed[var].count_ones(..));
        for term in &mut operands {
            if !matches!(term, Term::Of(var, _) if Some(*var) == kept) && term.known().is_none() {
                *term = Term::Known(self.force(term)?);
            }
        }
        match kept {
            Some(var) => self.tabulate(op, operands, var),
            None => {
                let values: Vec<&Value> = operands.iter().filter_map(Term::known).collect();
                checked(self.machine.context.apply(op, &values)).map(Term::Known)
            }
        }
    }

    fn by_structure(&mut self, op: Op, operands: &[Term]) -> Ran<Option<Term>> {
        Ok(Some(match (op, operands) {
            (Op::MakeList, _) => Term::list(operands.to_vec()),
            (Op::MakeRecord, _) => Term::Items(Form::Record, operands.to_vec().into()),
            (Op::Not, [Term::All(truth, conditions)]) => Term::All(!truth, conditions.clone()),
            (Op::Eq, [a, b]) => return self.equal(a, b),
            (Op::Lt | Op::Le, [Term::Sum(..), Term::Known(_)] | [Term::Known(_), Term::Sum(..)]) => {
                return Ok(self.compared(op, &operands[0], &operands[1]));
            }
            (Op::Add | Op::Sub, [sum @ Term::Sum(first, terms), more @ Term::Known(Value::Int(amount))])
                if self.cannot_overflow(&[sum.clone(), more.clone()]) =>
            {
                Term::Sum(if op == Op::Add { first + amount } else { first - amount }, terms.clone())
            }
            (Op::In, [item, collection @ (Term::Items(..) | Term::Set(_))]) => self.contains(collection, item)?,
            (Op::Within, [part, whole]) if !matches!((part, whole), (Term::Of(..), Term::Known(_))) => {
                self.is_within(part, whole)?
            }
            _ if operands.iter().any(|term| matches!(term, Term::Set(_))) => return self.on_sets(op, operands),
            (Op::Add, [a, b]) if let (Some((_, a)), Some((_, b))) = (parts(a), parts(b)) => {
                Term::list([&a[..], &b[..]].concat())
            }
            (_, [Term::Items(form, items), rest @ ..]) => return self.on_items(op, *form, items, rest),
            _ => return Ok(None),
        }))
    }

    /// The term as a known value or a function of one variable.
    pub fn on_one_variable(&mut self, term: &Term) -> Ran {
        match self.settled(term.clone()) {
            Term::Items(Form::Record, fields) => {
                let fields = fields.iter().map(|field| self.on_one_variable(field)).collect::<Ran<_>>()?;
                self.by_value(Op::MakeRecord, fields)
            }
            function @ Term::Of(..) => Ok(function),
            other => self.force(&other).map(Term::Known),
        }
    }

    pub fn not(&mut self, test: &Term) -> Ran {
        self.apply(Op::Not, std::slice::from_ref(test))
    }

    /// Whether all the tests hold, if `truth`; and otherwise whether any does.
    pub fn joined(&mut self, tests: &[Term], truth: bool) -> Ran {
        let (mut all, mut others) = (Conditions::new(), Vec::new());
        for test in tests {
            match (self.settled(test.clone()), test.conditions(truth)) {
                (Term::Known(Value::Bool(own)), _) if own != truth => return Ok(Term::truth(own)),
                (Term::Known(_), _) => {}
                (_, Some(conditions)) => all.extend(conditions),
                (other, None) => others.push(other),
            }
        }
        self.spend(tests.len())?;
        if let ([], [only]) = (&all[..], &others[..]) {
            return Ok(only.clone());
        }
        for test in &others {
            if self.decide(test)? != truth {
                return Ok(Term::truth(!truth));
            }
        }
        Ok(if all.is_empty() { Term::truth(truth) } else { Term::All(truth, all.into()) })
    }

    fn equal(&mut self, a: &Term, b: &Term) -> Ran<Option<Term>> {
        let pairs: Vec<[Term; 2]> = match (a, b, parts(a), parts(b)) {
            (.., Some((own, a)), Some((form, b))) if own == form && a.len() == b.len() => {
                a.iter().zip(b.iter()).map(|(a, b)| [a.clone(), b.clone()]).collect()
            }
            (.., Some(_), Some(_)) => return Ok(Some(Term::truth(false))),
            (Term::Items(..) | Term::Set(_), Term::Known(Value::None), ..) => return Ok(Some(Term::truth(false))),
            _ if is_set(a) && is_set(b) => self.side_by_side(a, b)?.into_values().collect(),
            (Term::Known(Value::Bool(truth)), test @ Term::All(..), ..)
            | (test @ Term::All(..), Term::Known(Value::Bool(truth)), ..) => {
                return if *truth { Ok(Some(test.clone())) } else { self.not(test).map(Some) };
            }
            (Term::Sum(..), Term::Known(_), ..) | (Term::Known(_), Term::Sum(..), ..) => {
                return Ok(self.compared(Op::Eq, a, b));
            }
            _ => return Ok(None),
        };
        let tests = pairs.iter().map(|pair| self.apply(Op::Eq, pair)).collect::<Ran<Vec<_>>>()?;
        self.joined(&tests, true).map(Some)
    }

    /// A comparison that the ranges of the two numbers decide.
    fn compared(&self, op: Op, a: &Term, b: &Term) -> Option<Term> {
        let ((a_least, a_most), (b_least, b_most)) = (self.range(a)?, self.range(b)?);
        let (surely, never) = match op {
            Op::Eq => (false, a_most < b_least || b_most < a_least),
            Op::Lt => (a_most < b_least, a_least >= b_most),
            _ => (a_most <= b_least, a_least > b_most),
        };
        (surely || never).then(|| Term::truth(surely))
    }

    /// The sum of some numbers. It stays unknown only if no order of adding them overflows.
    pub fn summed(&mut self, terms: Vec<Term>) -> Ran {
        if self.cannot_overflow(&terms) {
            return Ok(Term::Sum(0, terms.into()));
        }
        terms.into_iter().try_fold(Term::int(0), |sum, term| self.by_value(Op::Add, vec![sum, term]))
    }

    fn cannot_overflow(&self, terms: &[Term]) -> bool {
        self.magnitude(terms).is_some()
    }

    /// The most that any of these numbers can come to together, without their signs.
    fn magnitude(&self, terms: &[Term]) -> Option<i64> {
        terms.iter().try_fold(0, |total: i64, term| {
            total.checked_add(match term {
                Term::Sum(first, inner) => first.checked_abs()?.checked_add(self.magnitude(inner)?)?,
                other => self.range(other).and_then(|(least, most)| Some(least.checked_abs()?.max(most)))?,
            })
        })
    }

    fn range(&self, term: &Term) -> Option<(i64, i64)> {
        self.effort.spend(1)?;
        match term {
            Term::Of(var, table) => self.allowed[*var].ones().try_fold((i64::MAX, i64::MIN), |(least, most), code| {
                table.values[code].as_int().map(|own| (least.min(own), most.max(own)))
            }),
            Term::Sum(first, terms) => terms.iter().try_fold((*first, *first), |(least, most), term| {
                self.range(term).and_then(|own| least.checked_add(own.0).zip(most.checked_add(own.1)))
            }),
            other => other.known()?.as_int().map(|number| (number, number)),
        }
    }

    fn contains(&mut self, collection: &Term, item: &Term) -> Ran {
        let item = self.force(item)?;
        if let Term::Set(members) = collection {
            let found = members.binary_search_by(|(member, _)| member.cmp(&item));
            return Ok(found.map_or(Term::truth(false), |at| members[at].1.clone()));
        }
        let items = self.items(collection)?;
        let tests = items.into_iter().map(|(own, _)| self.apply(Op::Eq, &[own, Term::Known(item.clone())]));
        tests.collect::<Ran<Vec<_>>>().and_then(|tests| self.joined(&tests, false))
    }

    fn is_within(&mut self, part: &Term, whole: &Term) -> Ran {
        let mut tests = Vec::new();
        self.fail_if_none(whole)?;
        for (item, is_in) in self.items(part)? {
            let either = [self.not(&is_in)?, self.apply(Op::In, &[item, whole.clone()])?];
            tests.push(self.joined(&either, false)?);
        }
        self.joined(&tests, true)
    }

    /// What a loop over the term may meet, and whether it meets each.
    pub fn items(&mut self, term: &Term) -> Ran<Vec<Choice>> {
        let surely = |item: Term| (item, Term::truth(true));
        let items: Vec<_> = match self.with_length(term.clone())? {
            Term::Items(_, items) => items.iter().cloned().map(surely).collect(),
            Term::Set(members) => {
                members.iter().map(|(item, is_in)| (Term::Known(item.clone()), is_in.clone())).collect()
            }
            other => {
                let value = self.force(&other)?;
                checked(self.machine.context.listed(&value))?.into_iter().map(Term::Known).map(surely).collect()
            }
        };
        self.spend(items.len())?;
        Ok(items)
    }

    /// The form and the items of a list, a record or a grid, however little is known of it.
    pub fn taken_apart(&mut self, term: &Term) -> Ran<(Form, Rc<Vec<Term>>)> {
        let term = self.with_length(self.settled(term.clone()))?;
        if let Term::Of(var, table) = &term
            && let Some(Value::Record(fields)) = self.allowed[*var].minimum().map(|code| &table.values[code])
        {
            let fields = (0..fields.len()).map(|at| self.apply(Op::Field(at), std::slice::from_ref(&term)));
            return Ok((Form::Record, fields.collect::<Ran<Vec<_>>>()?.into()));
        }
        parts(&term).map_or_else(|| parts(&Term::Known(self.force(&term)?)).ok_or(Exit::Failed), Ok)
    }

    /// The result of an operation on the positions of the items.
    pub fn on_positions(&mut self, op: Op, form: Form, length: usize, rest: &[Term]) -> Ran<Value> {
        self.spend(length / 4)?;
        let mut values = vec![form.build((0..length as i64).map(Value::Int).collect())];
        for term in rest {
            values.push(self.force(term)?);
        }
        checked(self.machine.context.apply(op, &values.iter().collect::<Vec<_>>()))
    }

    fn on_items(&mut self, op: Op, form: Form, items: &[Term], rest: &[Term]) -> Ran<Option<Term>> {
        use Op::*;
        let board = self.machine.context.board;
        Ok(Some(match (op, rest) {
            (Index | Field(_) | Gather | Slice | First | Last | List | Reversed | Rotated | Chunks, _) => {
                substituted(self.on_positions(op, form, items.len(), rest)?, items)
            }
            (Count | IsEmpty | CellsOf | Extent(_), _) => {
                Term::Known(self.on_positions(op, form, items.len(), rest)?)
            }
            (Find, [wanted]) => {
                let (wanted, mut found) = (Term::Known(self.force(wanted)?), -1);
                for (at, item) in items.iter().enumerate() {
                    if self.apply(Eq, &[item.clone(), wanted.clone()]).and_then(|test| self.decide(&test))? {
                        found = at as i64;
                        break;
                    }
                }
                Term::Known(self.on_positions(op, form, items.len(), &[Term::int(found)])?)
            }
            (Flatten, []) if items.iter().all(|group| matches!(group, Term::Items(..))) => {
                Term::list(items.iter().filter_map(parts).flat_map(|(_, group)| group.to_vec()).collect())
            }
            (Class, [symbols])
                if let Form::Grid(size) = form
                    && board.is_some_and(|board| board.size == size) =>
            {
                let cell = |(at, item): (usize, &Term)| {
                    Ok((Value::Cell(size.cell(at)), self.apply(In, &[item.clone(), symbols.clone()])?))
                };
                Term::Set(items.iter().enumerate().map(cell).collect::<Ran<Members>>()?.into())
            }
            (Region | Set, []) if op == Set || board.is_some() => return self.gathered(op, items),
            _ => return Ok(None),
        }))
    }

    /// The set of some items, or the region that they cover.
    fn gathered(&mut self, op: Op, items: &[Term]) -> Ran<Option<Term>> {
        let mut sources: BTreeMap<Value, Vec<Term>> = BTreeMap::new();
        for item in items {
            match self.settled(item.clone()) {
                Term::Known(value) => {
                    self.members_for(op, &value)
                        .into_iter()
                        .for_each(|own| sources.entry(own).or_default().push(Term::truth(true)));
                }
                Term::Of(var, table) => {
                    let mut codes: BTreeMap<Value, Vec<usize>> = BTreeMap::new();
                    for code in self.allowed[var].ones() {
                        self.spend(8)?;
                        self.members_for(op, &table.values[code])
                            .into_iter()
                            .for_each(|own| codes.entry(own).or_default().push(code));
                    }
                    for (member, codes) in codes {
                        let condition = (var, codes_of(table.values.len(), codes));
                        sources.entry(member).or_default().push(Term::All(true, Rc::new(vec![condition])));
                    }
                }
                _ => return Ok(None),
            }
        }
        let members = sources.into_iter().map(|(member, tests)| Ok((member, self.joined(&tests, false)?)));
        Ok(Some(Term::Set(members.collect::<Ran<Members>>()?.into())))
    }

    /// What a value adds to a region or a set. Neither holds `none`, or a cell that is off the board.
    fn members_for(&self, op: Op, value: &Value) -> Vec<Value> {
        let (board, mut members) = (self.machine.context.board, Vec::new());
        match op {
            Op::Region => cells_of(value, board, &mut |cell| members.push(Value::Cell(cell))),
            _ => members.extend(value.is_some().then(|| value.clone())),
        }
        members
            .retain(|member| member.as_cell().zip(board).is_none_or(|(cell, board)| board.size.index(cell).is_some()));
        members
    }

    /// For each value that either set may hold, whether each does.
    fn side_by_side(&mut self, a: &Term, b: &Term) -> Ran<BTreeMap<Value, [Term; 2]>> {
        let mut both = BTreeMap::new();
        for (side, set) in [a, b].into_iter().enumerate() {
            for (member, is_in) in self.items(set)? {
                both.entry(self.force(&member)?).or_insert([Term::truth(false), Term::truth(false)])[side] = is_in;
            }
        }
        Ok(both)
    }

    /// The least or the greatest member of a set, or `none`.
    pub fn end_of(&mut self, set: &Term, is_greatest: bool) -> Ran {
        let mut members = self.items(set)?;
        if is_greatest {
            members.reverse();
        }
        for (member, is_in) in members {
            if self.decide(&is_in)? {
                return Ok(member);
            }
        }
        Ok(Term::Known(Value::None))
    }

    /// Goes on only where one term is below another, or not above it. While narrowing, two variables are not split: each
    /// only loses the values that no value of the other goes with.
    pub fn require_order(&mut self, low: Term, high: Term, is_strict: bool) -> Ran<()> {
        self.limit_terms(&low, &high, is_strict).unwrap_or(Ok(()))?;
        let (Term::Of(a, lows), Term::Of(b, highs), Some(distinct)) = (&low, &high, self.narrowing) else {
            return self
                .apply(if is_strict { Op::Lt } else { Op::Le }, &[low, high])
                .and_then(|test| self.assume(&test, true));
        };
        let is_plain = |var: usize, table| Arc::ptr_eq(table, &self.variables[var].table);
        let differ = a != b
            && is_plain(*a, lows)
            && Arc::ptr_eq(lows, highs)
            && distinct.iter().any(|class| class.contains(a) && class.contains(b));
        let holds = |low: &Value, high: &Value| low < high || low == high && !is_strict && !differ;
        let least = self.allowed[*a].ones().map(|code| &lows.values[code]).min().ok_or(Exit::Refused)?;
        let greatest = self.allowed[*b].ones().map(|code| &highs.values[code]).max().ok_or(Exit::Refused)?;
        self.spend(lows.values.len() + highs.values.len())?;
        self.restrict(
            *a,
            &codes_of(lows.values.len(), lows.defined.ones().filter(|&code| holds(&lows.values[code], greatest))),
        )?;
        self.restrict(
            *b,
            &codes_of(highs.values.len(), highs.defined.ones().filter(|&code| holds(least, &highs.values[code]))),
        )
    }

    /// Where a sum is held against a number, takes from each term the values that the others cannot make up for.
    fn limit_terms(&mut self, low: &Term, high: &Term, is_strict: bool) -> Option<Ran<()>> {
        let (terms, is_low) = match (low, high) {
            (Term::Sum(_, terms), Term::Known(_)) => (terms, true),
            (Term::Known(_), Term::Sum(_, terms)) => (terms, false),
            _ => return None,
        };
        let slack = self.range(high)?.1.checked_sub(self.range(low)?.0)?.checked_sub(is_strict.into())?;
        let mut limits = Conditions::new();
        for term in terms.iter() {
            let (Term::Of(var, table), (least, most)) = (term, self.range(term)?) else { continue };
            let excess = |own: i64| if is_low { own.abs_diff(least) } else { own.abs_diff(most) };
            let fits =
                |&code: &usize| table.values[code].as_int().is_some_and(|own| i128::from(excess(own)) <= slack.into());
            limits.push((*var, codes_of(table.values.len(), self.allowed[*var].ones().filter(fits))));
        }
        Some(limits.iter().try_for_each(|(var, codes)| self.restrict(*var, codes)))
    }

    fn on_sets(&mut self, op: Op, operands: &[Term]) -> Ran<Option<Term>> {
        let has_board = self.machine.context.board.is_some();
        let members: Members = match (op, operands) {
            (Op::Insert | Op::Remove, [Term::Set(members), member]) => {
                let (member, mut members) = (self.force(member)?, members.to_vec());
                self.spend(members.len() / 4)?;
                for member in self.members_for(Op::Set, &member) {
                    match members.binary_search_by(|(own, _)| own.cmp(&member)) {
                        Ok(at) => members[at].1 = Term::truth(op == Op::Insert),
                        Err(at) => members.insert(at, (member, Term::truth(op == Op::Insert))),
                    }
                }
                members
            }
            (Op::And | Op::Or | Op::Xor | Op::Sub, [a, b]) => {
                let both = self.side_by_side(a, b)?.into_iter();
                both.map(|(member, is_in)| Ok((member, self.combined(op, is_in)?))).collect::<Ran<_>>()?
            }
            (Op::Shifted, [Term::Set(members), step]) if has_board && !self.may_be_none(step) => {
                let (step, mut moved) = (self.force(step)?, Members::new());
                for (cell, is_in) in members.iter() {
                    // A step too long for one cell is no error for a region.
                    let Ok(cell) = self.machine.context.apply(Op::Add, &[cell, &step]) else { return Ok(None) };
                    moved.extend(self.members_for(Op::Set, &cell).pop().map(|cell| (cell, is_in.clone())));
                }
                self.spend(4 * members.len())?;
                moved.sort_with(|a, b| a.0.cmp(&b.0));
                moved
            }
            (Op::First | Op::Last, [set @ Term::Set(_)]) => return self.end_of(set, op == Op::Last).map(Some),
            (Op::Set, [Term::Set(members)]) => members.to_vec(),
            (Op::Region, [Term::Set(members)])
                if has_board && members.iter().all(|(own, _)| own.as_cell().is_some()) =>
            {
                members.to_vec()
            }
            (Op::IsEmpty, [Term::Set(_)]) => {
                return self.equal(&operands[0], &Term::Known(Value::Set(Default::default())));
            }
            (Op::Count, [Term::Set(members)]) => {
                let ones = members.iter().map(|(_, is_in)| self.apply(Op::Int, std::slice::from_ref(is_in)));
                return Ok(Some(Term::Sum(0, ones.collect::<Ran<Vec<_>>>()?.into())));
            }
            _ => return Ok(None),
        };
        Ok(Some(Term::Set(members.into())))
    }

    /// Whether a value is in the result of an operation on two sets, given whether it is in each.
    fn combined(&mut self, op: Op, [a, b]: [Term; 2]) -> Ran {
        match op {
            Op::And | Op::Or => self.joined(&[a, b], op == Op::And),
            Op::Sub => self.not(&b).and_then(|is_out| self.joined(&[a, is_out], true)),
            _ => {
                let (decided, other) = if a.known().is_some() { (a, b) } else { (b, a) };
                if self.decide(&decided)? { self.not(&other) } else { Ok(other) }
            }
        }
    }
}
