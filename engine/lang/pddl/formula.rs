//! Conditions and effects, with variables.

use super::task::{Fact, Names, Object, position};
use super::tree::{Node, Read, typed};
use crate::lang::{Diagnostic, Span, counted};
use fixedbitset::FixedBitSet;
use indexmap::IndexMap;

/// Each is a level of recursion in grounding.
const MAX_VARIABLES: usize = 256;

#[derive(Clone)]
pub struct Parameter {
    /// Its place in a binding.
    pub slot: usize,
    pub objects: FixedBitSet,
}

#[derive(Clone, Copy)]
pub enum Term {
    Object(Object),
    Variable(usize),
}

#[derive(Clone)]
pub struct Atom {
    pub predicate: usize,
    pub terms: Vec<Term>,
}

/// Negations stand only at the leaves, as the truth that each must have.
#[derive(Clone)]
pub enum Formula {
    Holds(Atom, bool),
    Equal([Term; 2], bool),
    All(Vec<Formula>),
    Any(Vec<Formula>),
    ForAll(Vec<Parameter>, Box<Formula>),
    Exists(Vec<Parameter>, Box<Formula>),
}

pub enum Change {
    Set(Atom, bool),
    Pay(i64),
    /// The value of a function.
    PayBy(Atom),
}

pub struct Effect {
    pub parameters: Vec<Parameter>,
    pub conditions: Vec<Formula>,
    pub change: Change,
    pub span: Span,
}

pub type Binding = Vec<Option<Object>>;

impl Term {
    pub fn under(self, binding: &[Option<Object>]) -> Option<Object> {
        match self {
            Term::Object(object) => Some(object),
            Term::Variable(slot) => binding[slot],
        }
    }
}

impl Atom {
    pub fn of_parameters(predicate: usize, parameters: &[Parameter]) -> Atom {
        Atom { predicate, terms: parameters.iter().map(|parameter| Term::Variable(parameter.slot)).collect() }
    }

    /// The binding must have all its variables.
    pub fn under(&self, binding: &[Option<Object>]) -> Fact {
        (self.predicate, self.terms.iter().filter_map(|term| term.under(binding)).collect())
    }
}

impl Formula {
    /// Adds the atoms that must hold for it to.
    pub fn required<'f>(&'f self, atoms: &mut Vec<&'f Atom>) {
        match self {
            Formula::Holds(atom, true) => atoms.push(atom),
            Formula::All(parts) => parts.iter().for_each(|part| part.required(atoms)),
            _ => {}
        }
    }
}

impl Effect {
    pub fn adding(atom: Atom, span: Span) -> Effect {
        Effect { parameters: Vec::new(), conditions: Vec::new(), change: Change::Set(atom, true), span }
    }
}

pub fn empty_binding() -> Binding {
    vec![None; MAX_VARIABLES]
}

pub fn refused(what: &str, span: Span) -> Diagnostic {
    error!("only classical planning is covered, and not {what}").at(span)
}

/// A cost.
pub fn number(node: &Node) -> Read<i64> {
    let word = node.word()?;
    let whole = word
        .split_once('.')
        .filter(|(_, fraction)| fraction.bytes().all(|digit| digit == b'0'))
        .map_or(word, |(whole, _)| whole);
    whole.parse().ok().filter(|&number| number >= 0).ok_or_else(|| node.expected("a whole number that is not negative"))
}

pub struct Scope<'s> {
    names: &'s Names,
    /// By slot.
    variables: Vec<String>,
}

impl<'s> Scope<'s> {
    pub fn new(names: &'s Names) -> Scope<'s> {
        Scope { names, variables: Vec::new() }
    }

    pub fn declare(&mut self, items: &[Node]) -> Read<Vec<Parameter>> {
        let declare = |(name, ty): (&Node, _)| {
            name.word()?.starts_with('?').then_some(()).ok_or_else(|| name.expected("a variable such as `?x`"))?;
            if self.variables.len() == MAX_VARIABLES {
                return Err(error!("more than {MAX_VARIABLES} variables are in use here").at(name.span));
            }
            self.variables.push(name.word()?.to_owned());
            Ok(Parameter { slot: self.variables.len() - 1, objects: self.names.objects_of(ty)? })
        };
        typed(items)?.into_iter().map(declare).collect()
    }

    fn quantified<T>(
        &mut self,
        node: &Node,
        read: impl FnOnce(&mut Self, &Node) -> Read<T>,
    ) -> Read<(Vec<Parameter>, T)> {
        let ([variables, body], outer) = (node.operands()?, self.variables.len());
        let read = (self.declare(variables.list()?)?, read(self, body)?);
        self.variables.truncate(outer);
        Ok(read)
    }

    fn term(&self, node: &Node) -> Read<Term> {
        match node.word().map_err(|_| refused("numbers in the state", node.span))? {
            name if name.starts_with('?') => {
                let slot = self.variables.iter().rposition(|own| own == name);
                slot.map(Term::Variable).ok_or_else(|| error!("`{name}` is no parameter here").at(node.span))
            }
            _ => position(&self.names.objects, node, "object").map(Term::Object),
        }
    }

    fn applied(&self, node: &Node, known: &IndexMap<String, usize>, kind: &str) -> Read<Atom> {
        let ((name, terms), predicate) = (node.form()?, position(known, node.list()?.first().unwrap_or(node), kind)?);
        if terms.len() != known[predicate] {
            return Err(error!(
                "`{name}` takes {}, but is given {}",
                counted(known[predicate], "argument"),
                terms.len()
            )
            .at(node.span));
        }
        Ok(Atom { predicate, terms: terms.iter().map(|term| self.term(term)).collect::<Read<_>>()? })
    }

    pub fn atom(&self, node: &Node) -> Read<Atom> {
        self.applied(node, &self.names.predicates, "predicate")
    }

    pub fn function(&self, node: &Node) -> Read<Atom> {
        self.applied(node, &self.names.functions, "function")
    }

    /// That the condition is `wanted`.
    pub fn formula(&mut self, node: &Node, wanted: bool) -> Read<Formula> {
        let joined =
            |needs_all: bool, parts| if needs_all == wanted { Formula::All(parts) } else { Formula::Any(parts) };
        Ok(match node.form()? {
            (word @ ("and" | "or"), parts) => {
                joined(word == "and", parts.iter().map(|part| self.formula(part, wanted)).collect::<Read<_>>()?)
            }
            ("not", _) => self.formula(&node.operands::<1>()?[0], !wanted)?,
            ("imply", _) => {
                let [premise, conclusion] = node.operands()?;
                joined(false, vec![self.formula(premise, !wanted)?, self.formula(conclusion, wanted)?])
            }
            (word @ ("forall" | "exists"), _) => {
                let (parameters, body) = self.quantified(node, |scope, body| scope.formula(body, wanted))?;
                (if (word == "forall") == wanted { Formula::ForAll } else { Formula::Exists })(
                    parameters,
                    Box::new(body),
                )
            }
            ("=", _) => {
                let [left, right] = node.operands()?;
                Formula::Equal([self.term(left)?, self.term(right)?], wanted)
            }
            ("<" | "<=" | ">" | ">=", _) => return Err(refused("numbers in the state", node.span)),
            ("preference", _) if !self.names.predicates.contains_key("preference") => {
                return Err(refused("preferences", node.span));
            }
            _ => Formula::Holds(self.atom(node)?, wanted),
        })
    }

    pub fn effects(&mut self, node: &Node) -> Read<Vec<Effect>> {
        let change = match node.form()? {
            ("and", parts) => {
                return Ok(parts
                    .iter()
                    .map(|part| self.effects(part))
                    .collect::<Read<Vec<_>>>()?
                    .into_iter()
                    .flatten()
                    .collect());
            }
            ("forall", _) => {
                let (parameters, mut effects) = self.quantified(node, Scope::effects)?;
                effects.iter_mut().for_each(|effect| effect.parameters.extend(parameters.iter().cloned()));
                return Ok(effects);
            }
            ("when", _) => {
                let [condition, body] = node.operands()?;
                let (condition, mut effects) = (self.formula(condition, true)?, self.effects(body)?);
                effects.iter_mut().for_each(|effect| effect.conditions.push(condition.clone()));
                return Ok(effects);
            }
            ("not", _) => Change::Set(self.atom(&node.operands::<1>()?[0])?, false),
            ("increase", [total, amount]) if matches!(total.form(), Ok(("total-cost", []))) => match amount.form() {
                Ok(("+" | "-" | "*" | "/" | "total-cost", _)) => {
                    return Err(refused("arithmetic in a cost", amount.span));
                }
                Ok(_) => Change::PayBy(self.function(amount)?),
                Err(_) => Change::Pay(number(amount)?),
            },
            ("increase" | "decrease" | "assign" | "scale-up" | "scale-down", [function, _])
                if function.list().is_ok() =>
            {
                return Err(refused("numbers in the state", node.span));
            }
            (word @ ("oneof" | "probabilistic"), _) if !self.names.predicates.contains_key(word) => {
                return Err(refused("chance", node.span));
            }
            _ => Change::Set(self.atom(node)?, true),
        };
        Ok(vec![Effect { parameters: Vec::new(), conditions: Vec::new(), change, span: node.span }])
    }
}
