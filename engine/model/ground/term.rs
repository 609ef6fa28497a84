//! A value that depends on the unknown state.

use super::variable::Structure;
use super::{Addend, Codes, Conditions, Var, Variable, codes_of};
use crate::lang::Value;
use crate::model::domain::Form;
use std::rc::Rc;
use std::sync::Arc;

/// A value for each code of a variable.
#[derive(Debug)]
pub struct Tabulation {
    pub values: Vec<Value>,
    /// The codes that give a value and not an error, those of them that do not give `none`, and those that give `true`.
    pub defined: Codes,
    pub present: Codes,
    pub truths: Codes,
}

#[derive(Clone)]
pub enum Term {
    Known(Value),
    /// A function of one variable.
    Of(Var, Arc<Tabulation>),
    Items(Form, Rc<Vec<Term>>),
    /// The first so many items, where a variable says how many.
    Prefix(Var, Rc<Vec<Term>>),
    /// The values that may be in it, ascending, and whether each is.
    Set(Rc<Vec<(Value, Term)>>),
    /// The given truth if all the conditions hold, and otherwise its opposite. A variable may have several.
    All(bool, Rc<Conditions>),
    /// A number, plus terms that are each a number or a function of one variable. No part of it can overflow.
    Sum(i64, Rc<Vec<Term>>),
}

impl Tabulation {
    pub fn new(values: Vec<Option<Value>>) -> Tabulation {
        let having = |test: fn(&Option<Value>) -> bool| {
            codes_of(values.len(), (0..values.len()).filter(|&code| test(&values[code])))
        };
        let (defined, truths) = (having(Option::is_some), having(|value| *value == Some(Value::Bool(true))));
        let present = having(|value| value.as_ref().is_some_and(Value::is_some));
        Tabulation { values: values.into_iter().map(Option::unwrap_or_default).collect(), defined, present, truths }
    }

    /// The codes that give this truth.
    pub fn giving(&self, truth: bool) -> Codes {
        let mut codes = self.truths.clone();
        if !truth {
            codes.symmetric_difference_with(&self.present);
        }
        codes
    }
}

impl Term {
    pub fn truth(holds: bool) -> Term {
        Term::Known(Value::Bool(holds))
    }

    pub fn int(number: i64) -> Term {
        Term::Known(Value::Int(number))
    }

    pub fn list(items: Vec<Term>) -> Term {
        Term::Items(Form::List, items.into())
    }

    /// A variable of the spec, before any move.
    pub fn of_state(structure: &Structure, variables: &[Variable]) -> Term {
        let one = |var: Var| Term::Of(var, variables[var].table.clone());
        let each = |parts: &[Structure]| Rc::new(parts.iter().map(|part| Term::of_state(part, variables)).collect());
        match structure {
            Structure::One(var) => one(*var),
            Structure::Parts(form, parts) => Term::Items(*form, each(parts)),
            Structure::Members(members) => {
                Term::Set(Rc::new(members.iter().map(|(value, var)| (value.clone(), one(*var))).collect()))
            }
            Structure::Prefix(length, items) => Term::Prefix(*length, each(items)),
            Structure::Total => Term::int(0),
        }
    }

    pub fn known(&self) -> Option<&Value> {
        if let Term::Known(value) = self { Some(value) } else { None }
    }

    /// Of a number.
    pub fn addends(&self) -> Vec<Addend> {
        let number = |value: &Value| value.as_int().unwrap_or(0);
        match self {
            Term::Of(var, table) => vec![Addend::Of(*var, table.values.iter().map(number).collect())],
            Term::Sum(first, terms) => terms.iter().flat_map(Term::addends).chain([Addend::Constant(*first)]).collect(),
            other => Vec::from_iter(other.known().map(number).map(Addend::Constant)),
        }
    }

    /// Whether it is the very same term, and not just an equal one.
    pub fn is(&self, other: &Term) -> bool {
        match (self, other) {
            (Term::Of(a, own), Term::Of(b, table)) => a == b && Arc::ptr_eq(own, table),
            (Term::Items(_, a), Term::Items(_, b)) | (Term::Prefix(_, a), Term::Prefix(_, b)) => Rc::ptr_eq(a, b),
            (Term::Set(a), Term::Set(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// The conditions under which a test has this truth, if they are a conjunction.
    pub fn conditions(&self, truth: bool) -> Option<Conditions> {
        match self {
            Term::Of(var, table) => Some(vec![(*var, table.giving(truth))]),
            Term::All(own, conditions) if *own == truth => Some(conditions.to_vec()),
            Term::All(_, conditions) if let [(var, codes)] = &conditions[..] => {
                Some(vec![(*var, codes_of(codes.len(), codes.zeroes()))])
            }
            _ => None,
        }
    }
}
