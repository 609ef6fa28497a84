//! The facts that can hold if nothing is ever deleted, and the bindings under which some atoms are among them.

use super::formula::{Atom, Binding, Parameter, Term};
use super::task::{Fact, Object};
use crate::limits::{Budget, Halt};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::cell::Cell;

/// A position, and the object there.
type Argument = (usize, Object);

pub struct Reachable<'r> {
    pub facts: IndexSet<Fact, FxBuildHasher>,
    /// By predicate: all its facts, and those with an object at a position.
    index: FxHashMap<(usize, Option<Argument>), Vec<usize>>,
    budget: &'r Budget,
    steps: Cell<usize>,
}

type Visit<'v> = &'v mut dyn FnMut(&mut Binding) -> Result<(), Halt>;

impl<'r> Reachable<'r> {
    pub fn new(budget: &'r Budget) -> Reachable<'r> {
        Reachable { facts: IndexSet::default(), index: FxHashMap::default(), budget, steps: Cell::new(0) }
    }

    pub fn add(&mut self, fact: Fact) {
        if let (number, true) = self.facts.insert_full(fact) {
            let (predicate, objects) = &self.facts[number];
            let keys = objects.iter().copied().enumerate().map(Some).chain([None]);
            keys.for_each(|key| self.index.entry((*predicate, key)).or_default().push(number));
        }
    }

    /// The shortest list that has every fact which the atom could be.
    fn candidates(&self, atom: &Atom, binding: &Binding) -> &[usize] {
        let keys =
            atom.terms.iter().enumerate().filter_map(|(at, term)| term.under(binding).map(|object| Some((at, object))));
        let lists = keys.chain([None]).map(|key| self.index.get(&(atom.predicate, key)).map_or(&[][..], Vec::as_slice));
        lists.min_by_key(|list| list.len()).unwrap_or_default()
    }

    /// Visits each way to bind the parameters under which the atoms can hold.
    pub fn join(
        &self,
        parameters: &[Parameter],
        atoms: &[&Atom],
        binding: &mut Binding,
        visit: Visit,
    ) -> Result<(), Halt> {
        if self.steps.replace(self.steps.get() + 1).is_multiple_of(1 << 12) {
            self.budget.poll()?;
        }
        let is_open = |atom: &&&Atom| atom.terms.iter().any(|term| term.under(binding).is_none());
        if !atoms.iter().all(|atom| is_open(&atom) || self.facts.contains(&atom.under(binding))) {
            return Ok(());
        }
        let (open, unbound) = (
            Vec::from_iter(atoms.iter().filter(is_open).copied()),
            Vec::from_iter(parameters.iter().filter(|own| binding[own.slot].is_none())),
        );
        if let Some(atom) = open.iter().min_by_key(|atom| self.candidates(atom, binding).len()) {
            for &fact in self.candidates(atom, binding) {
                if atom
                    .terms
                    .iter()
                    .zip(&self.facts[fact].1)
                    .all(|(&term, &object)| unify(term, object, parameters, binding))
                {
                    self.join(parameters, &open, binding, visit)?;
                }
                unbound.iter().for_each(|own| binding[own.slot] = None);
            }
        } else if let Some(parameter) = unbound.first() {
            for object in parameter.objects.ones() {
                binding[parameter.slot] = Some(object);
                self.join(parameters, &[], binding, visit)?;
            }
            binding[parameter.slot] = None;
        } else {
            visit(binding)?;
        }
        Ok(())
    }
}

fn unify(term: Term, object: Object, parameters: &[Parameter], binding: &mut Binding) -> bool {
    match term {
        Term::Variable(slot) if binding[slot].is_none() => {
            binding[slot] = Some(object);
            parameters.iter().any(|own| own.slot == slot && own.objects.contains(object))
        }
        _ => term.under(binding) == Some(object),
    }
}
