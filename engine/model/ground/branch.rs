//! One branch of a run on unknown values: the codes that each variable may still have, and what that settles.

use super::term::{Tabulation, Term};
use super::{Cause, Codes, Conditions, Hazard, Rule, Var, Variable, codes_of};
use crate::lang::{Evaluated, Jump, Machine, Op, Span, Value, are_same};
use crate::limits::{Effort, Halt};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::sync::Arc;

/// Why a run did not go on.
pub enum Exit {
    /// No state of this branch makes the move.
    Refused,
    /// In every state of this branch, the interpreter would report an error.
    Failed,
    /// What the move does in this branch is not known.
    NotFollowed,
    /// It must be run again for each of these sets of the variable's codes.
    Split(Var, Vec<Codes>),
    /// It must be run again for each of these.
    Choose(Vec<Choice>),
    Jump(Jump),
    /// The effort is spent.
    Spent,
}

/// An item that a loop or a move may range over, and whether it is there.
pub type Choice = (Term, Term);

pub type Ran<T = Term> = Result<T, Exit>;

/// An operand, as the memo tells it from others.
#[derive(PartialEq, Eq, Hash)]
enum Operand {
    Small(Value),
    /// The address of a table or a collection.
    Shared(usize),
}

/// A table with its operands, which are kept alive so that their addresses are not used again.
type Tabulated = (Arc<Tabulation>, Vec<Term>);

pub struct Branch<'a> {
    pub variables: &'a [Variable],
    pub effort: &'a Effort<'a>,
    pub machine: Machine<'a>,
    pub slots: Vec<Term>,
    pub allowed: Vec<Codes>,
    /// The part of the spec that is being run.
    pub at: Span,
    /// The states that runs have left behind because they fail there, or are not followed.
    pub hazards: Vec<Hazard>,
    /// While a goal is only narrowed, and not yet split: the classes of variables whose values all differ.
    pub narrowing: Option<&'a [Vec<Var>]>,
    /// The earlier sets of `allowed`, to go back to.
    trail: Conditions,
    memo: FxHashMap<(Op, Vec<Operand>), Tabulated>,
}

/// An error of the rules ends only this branch.
pub fn checked<T>(result: Evaluated<T>) -> Ran<T> {
    result.map_err(|halt| if matches!(halt, Halt::Fault(_)) { Exit::Failed } else { Exit::Spent })
}

impl<'a> Branch<'a> {
    pub fn new(variables: &'a [Variable], machine: Machine<'a>, effort: &'a Effort<'a>) -> Branch<'a> {
        let allowed = variables.iter().map(|variable| variable.valid().clone()).collect();
        let slots = vec![Term::Known(Value::None); machine.slots.len()];
        Branch {
            variables,
            effort,
            machine,
            slots,
            allowed,
            at: Span::default(),
            hazards: Vec::new(),
            narrowing: None,
            trail: Vec::new(),
            memo: FxHashMap::default(),
        }
    }

    pub fn spend(&self, steps: usize) -> Ran<()> {
        self.effort.spend(steps).ok_or(Exit::Spent)
    }

    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    pub fn go_back(&mut self, mark: usize) {
        self.trail.drain(mark..).rev().for_each(|(var, codes)| self.allowed[var] = codes);
    }

    pub fn has_narrowed_only(&self, var: Var, mark: usize) -> bool {
        self.trail[mark..].iter().all(|(own, _)| *own == var)
    }

    /// All that has been assumed.
    pub fn conditions(&self) -> Conditions {
        let mut narrowed: Vec<Var> = self.trail.iter().map(|(var, _)| *var).collect();
        narrowed.sort_unstable();
        narrowed.dedup();
        narrowed.into_iter().map(|var| (var, self.allowed[var].clone())).collect()
    }

    pub fn restrict(&mut self, var: Var, codes: &Codes) -> Ran<()> {
        if self.allowed[var].is_disjoint(codes) {
            return Err(Exit::Refused);
        } else if !self.allowed[var].is_subset(codes) {
            self.trail.push((var, self.allowed[var].clone()));
            self.allowed[var].intersect_with(codes);
        }
        Ok(())
    }

    /// Notes that the states which meet these conditions have no rule, though the move may not be refused there.
    pub fn note_hazard(&mut self, conditions: Conditions, cause: Cause) -> Ran<()> {
        self.spend(4 + conditions.len())?;
        self.hazards.push(Hazard { conditions, cause, span: self.at });
        Ok(())
    }

    /// Goes on only where the variable has one of these codes. Any other is an error.
    pub fn fail_unless(&mut self, var: Var, codes: &Codes) -> Ran<()> {
        if !self.allowed[var].is_subset(codes) {
            let failing = codes_of(codes.len(), self.allowed[var].difference(codes));
            self.note_hazard(Rule::testing(self.conditions()).with_condition(var, failing).conditions, Cause::Error)?;
        }
        self.restrict(var, codes)
    }

    pub fn fail_if_none(&mut self, term: &Term) -> Ran<()> {
        match term {
            Term::Known(Value::None) => Err(Exit::Failed),
            Term::Of(var, table) => self.fail_unless(*var, &table.present),
            _ => Ok(()),
        }
    }

    pub fn may_be_none(&self, term: &Term) -> bool {
        match term {
            Term::Of(var, table) => !self.allowed[*var].is_subset(&table.present),
            other => other.known() == Some(&Value::None),
        }
    }

    /// The term as a known value, if this branch leaves it only one.
    pub fn settled(&self, term: Term) -> Term {
        match &term {
            Term::Of(var, table) => {
                let mut values = self.allowed[*var].ones().map(|code| &table.values[code]);
                match values.next() {
                    Some(first) if values.all(|other| are_same(other, first)) => Term::Known(first.clone()),
                    _ => term,
                }
            }
            _ => term,
        }
    }

    /// The value of a term, on each of as many branches as it takes.
    pub fn force(&mut self, term: &Term) -> Ran<Value> {
        self.spend(1)?;
        Ok(match self.settled(term.clone()) {
            Term::Known(value) => value,
            Term::Of(var, table) => {
                let mut classes: IndexMap<&Value, Codes, FxBuildHasher> = IndexMap::default();
                for code in self.allowed[var].ones() {
                    classes.entry(&table.values[code]).or_insert_with(|| codes_of(table.values.len(), [])).insert(code);
                }
                // Grids that differ only in their thin walls are equal, and so fall in one class.
                return Err(if classes.len() > 1 {
                    Exit::Split(var, classes.into_values().collect())
                } else {
                    self.split_by_code(var)
                });
            }
            Term::Items(form, items) => form.build(items.iter().map(|item| self.force(item)).collect::<Ran<_>>()?),
            Term::Prefix(..) => self.with_length(term.clone()).and_then(|list| self.force(&list))?,
            Term::Set(members) => {
                let mut present = Vec::new();
                for (member, is_in) in members.iter() {
                    present.extend(self.decide(is_in)?.then(|| member.clone()));
                }
                Value::set(present, self.machine.context.board)
            }
            Term::All(truth, conditions) => Value::Bool(self.all_hold(&conditions)? == truth),
            Term::Sum(first, terms) => terms.iter().try_fold(Value::Int(first), |sum, term| {
                self.force(term).and_then(|more| checked(self.machine.context.apply(Op::Add, &[&sum, &more])))
            })?,
        })
    }

    pub fn split_by_code(&self, var: Var) -> Exit {
        let allowed = &self.allowed[var];
        Exit::Split(var, allowed.ones().map(|code| codes_of(allowed.len(), [code])).collect())
    }

    pub fn int(&mut self, term: &Term) -> Ran<i64> {
        self.force(term)?.as_int().ok_or(Exit::Failed)
    }

    pub fn decide(&mut self, test: &Term) -> Ran<bool> {
        if let Value::Bool(truth) = self.force(test)? { Ok(truth) } else { Err(Exit::Failed) }
    }

    /// Goes on only where the test has this truth. A conjunction needs no split.
    pub fn assume(&mut self, test: &Term, truth: bool) -> Ran<()> {
        self.fail_if_none(test)?;
        match test.conditions(truth) {
            Some(conditions) => conditions.iter().try_for_each(|(var, codes)| self.restrict(*var, codes)),
            None if self.decide(test)? == truth => Ok(()),
            None => Err(Exit::Refused),
        }
    }

    fn all_hold(&self, conditions: &Conditions) -> Ran<bool> {
        self.spend(conditions.len() / 2)?;
        if conditions.iter().any(|(var, codes)| self.allowed[*var].is_disjoint(codes)) {
            return Ok(false);
        }
        let Some((var, codes)) = conditions.iter().find(|(var, codes)| !self.allowed[*var].is_subset(codes)) else {
            return Ok(true);
        };
        let passing = &self.allowed[*var] & codes;
        Err(Exit::Split(*var, vec![&self.allowed[*var] ^ &passing, passing]))
    }

    /// A list whose length is unknown, with its length decided.
    pub fn with_length(&mut self, term: Term) -> Ran {
        let Term::Prefix(length, items) = term else { return Ok(term) };
        let length = self.int(&Term::Of(length, self.variables[length].table.clone()))?;
        Ok(Term::list(items[..length as usize].to_vec()))
    }

    /// Applies an operation to operands that are known, or functions of this one variable.
    pub fn tabulate(&mut self, op: Op, operands: Vec<Term>, var: Var) -> Ran {
        let key = (op, operands.iter().map(operand).collect::<Vec<_>>());
        let table = match self.memo.get(&key) {
            Some((table, _)) => table.clone(),
            None => {
                self.spend(3 * self.variables[var].size())?;
                let values = (0..self.variables[var].size()).map(|code| self.value_at(op, &operands, code));
                let table = Arc::new(Tabulation::new(values.collect::<Ran<_>>()?));
                self.memo.insert(key, (table.clone(), operands));
                table
            }
        };
        self.fail_unless(var, &table.defined)?;
        Ok(Term::Of(var, table))
    }

    fn value_at(&self, op: Op, operands: &[Term], code: usize) -> Ran<Option<Value>> {
        let values = operands.iter().map(|term| match term {
            Term::Of(_, table) => table.defined.contains(code).then(|| &table.values[code]),
            other => other.known(),
        });
        let Some(values) = values.collect::<Option<Vec<&Value>>>() else { return Ok(None) };
        match checked(self.machine.context.apply(op, &values)) {
            Err(Exit::Failed) => Ok(None),
            result => result.map(Some),
        }
    }
}

fn operand(term: &Term) -> Operand {
    match term {
        Term::Of(_, table) => Operand::Shared(Arc::as_ptr(table).addr()),
        Term::Known(Value::List(items) | Value::Record(items) | Value::Set(items))
            if items.len() > 8 || items.iter().any(may_have_walls) =>
        {
            Operand::Shared(Arc::as_ptr(items).addr())
        }
        Term::Known(Value::Grid(grid)) => Operand::Shared(Arc::as_ptr(grid).addr()),
        Term::Known(Value::Table(entries)) => Operand::Shared(Arc::as_ptr(entries).addr()),
        other => Operand::Small(other.known().cloned().unwrap_or_default()),
    }
}

/// Equal values may differ in that, so the memo must not take one for the other.
fn may_have_walls(value: &Value) -> bool {
    matches!(value, Value::Grid(_) | Value::Table(_))
        || value.as_slice().is_some_and(|items| items.iter().any(may_have_walls))
}
