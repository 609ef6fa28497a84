//! The actions and rules with objects for their variables, as far as they can be reached.

use super::formula::{Binding, Change, Formula, Parameter, empty_binding};
use super::label;
use super::reachable::Reachable;
use super::task::{Fact, Schema, Task};
use crate::lang::Span;
use crate::limits::{Budget, Halt};
use indexmap::IndexMap;

const MAX_ACTIONS: usize = 1 << 20;

/// A condition on facts, by their numbers.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Test {
    Is(usize, bool),
    /// Of all the parts, or else of any. With none, it is a constant.
    Joined(bool, Vec<Test>),
}

pub struct Action {
    pub label: String,
    pub span: Span,
    pub condition: Test,
    /// Each with its condition: a fact and the truth that it gets, and an amount to pay.
    pub changes: Vec<(Test, usize, bool)>,
    pub costs: Vec<(Test, i64)>,
}

pub struct Ground {
    /// Those of the start come first.
    pub facts: Vec<Fact>,
    pub initial: usize,
    pub actions: Vec<Action>,
    /// The condition of each derived fact.
    pub derived: IndexMap<usize, Test>,
    pub goal: Test,
}

impl Test {
    pub const TRUE: Test = Test::Joined(true, Vec::new());
    pub const FALSE: Test = Test::Joined(false, Vec::new());

    fn constant(truth: bool) -> Test {
        Test::Joined(truth, Vec::new())
    }

    pub fn joined(needs_all: bool, parts: impl IntoIterator<Item = Test>) -> Test {
        let mut kept = Vec::new();
        for part in parts {
            match part {
                Test::Joined(own, inner) if own == needs_all => kept.extend(inner),
                Test::Joined(_, ref inner) if inner.is_empty() => return part,
                other => kept.push(other),
            }
        }
        if kept.len() == 1 { kept.remove(0) } else { Test::Joined(needs_all, kept) }
    }

    pub fn conjuncts(&self) -> &[Test] {
        if let Test::Joined(true, parts) = self { parts } else { std::slice::from_ref(self) }
    }

    /// The facts that must hold for it to.
    pub fn required(&self) -> impl Iterator<Item = usize> + Clone {
        self.conjuncts().iter().filter_map(|part| if let Test::Is(fact, true) = part { Some(*fact) } else { None })
    }

    pub fn each_literal(&self, visit: &mut dyn FnMut(usize, bool)) {
        match self {
            Test::Is(fact, truth) => visit(*fact, *truth),
            Test::Joined(_, parts) => parts.iter().for_each(|part| part.each_literal(visit)),
        }
    }
}

struct Grounder<'g> {
    task: &'g Task,
    reachable: Reachable<'g>,
    /// By predicate: whether an action or a rule sets it.
    is_fluent: Vec<bool>,
}

pub fn ground(task: &Task, budget: &Budget) -> Result<Ground, Halt> {
    let mut grounder = Grounder { task, reachable: Reachable::new(budget), is_fluent: fluents(task)? };
    task.initial.iter().for_each(|fact| grounder.reachable.add(fact.clone()));
    let initial = grounder.reachable.facts.len();
    loop {
        let (known, mut added) = (grounder.reachable.facts.len(), Vec::new());
        let (actions, axioms) =
            (grounder.instances(&task.actions, &mut added)?, grounder.instances(&task.axioms, &mut added)?);
        added.into_iter().for_each(|fact| grounder.reachable.add(fact));
        if grounder.reachable.facts.len() > known {
            continue;
        }
        let mut bodies = IndexMap::<usize, Vec<Test>>::new();
        axioms.into_iter().for_each(|axiom| bodies.entry(axiom.changes[0].1).or_default().push(axiom.condition));
        let derived = bodies.into_iter().map(|(fact, bodies)| (fact, Test::joined(false, bodies))).collect();
        let goal = grounder.test(&task.goal.0, &mut empty_binding())?;
        return Ok(Ground { facts: grounder.reachable.facts.into_iter().collect(), initial, actions, derived, goal });
    }
}

fn fluents(task: &Task) -> Result<Vec<bool>, Halt> {
    let set_by = |schemas: &[Schema]| -> Vec<(usize, Span)> {
        let effects = schemas.iter().flat_map(|schema| &schema.effects);
        effects
            .filter_map(|effect| {
                if let Change::Set(atom, _) = &effect.change { Some((atom.predicate, effect.span)) } else { None }
            })
            .collect()
    };
    let (changed, derived, mut is_fluent) =
        (set_by(&task.actions), set_by(&task.axioms), vec![false; task.names.predicates.len()]);
    changed.iter().for_each(|&(predicate, _)| is_fluent[predicate] = true);
    let is_stated = |predicate: usize| is_fluent[predicate] || task.initial.iter().any(|fact| fact.0 == predicate);
    if let Some(&(_, span)) = derived.iter().find(|(predicate, _)| is_stated(*predicate)) {
        return Err(error!("this predicate is derived, so neither an effect nor `:init` may set it").at(span).into());
    }
    derived.iter().for_each(|&(predicate, _)| is_fluent[predicate] = true);
    Ok(is_fluent)
}

impl Grounder<'_> {
    fn each(
        &self,
        parameters: &[Parameter],
        conditions: &[Formula],
        binding: &mut Binding,
        visit: &mut dyn FnMut(&mut Binding) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let mut atoms = Vec::new();
        conditions.iter().for_each(|condition| condition.required(&mut atoms));
        // A slot may still hold the object of an effect's parameter, which a condition around that effect does not see.
        let outer = Vec::from_iter(parameters.iter().map(|own| binding[own.slot].take()));
        self.reachable.join(parameters, &atoms, binding, visit)?;
        parameters.iter().zip(outer).for_each(|(own, object)| binding[own.slot] = object);
        Ok(())
    }

    /// A fact that has not been reached is false.
    fn test(&self, formula: &Formula, binding: &mut Binding) -> Result<Test, Halt> {
        let mut parts = Vec::new();
        Ok(match formula {
            Formula::Holds(atom, wanted) => match self.reachable.facts.get_index_of(&atom.under(binding)) {
                Some(fact) if self.is_fluent[atom.predicate] => Test::Is(fact, *wanted),
                found => Test::constant(found.is_some() == *wanted),
            },
            Formula::Equal([left, right], wanted) => {
                Test::constant((left.under(binding) == right.under(binding)) == *wanted)
            }
            Formula::All(own) => self.joined(true, own, binding)?,
            Formula::Any(own) => self.joined(false, own, binding)?,
            Formula::ForAll(parameters, body) | Formula::Exists(parameters, body) => {
                let needs_all = matches!(formula, Formula::ForAll(..));
                let narrowing = if needs_all { &[] } else { std::slice::from_ref(&**body) };
                self.each(parameters, narrowing, binding, &mut |binding| {
                    self.test(body, binding).map(|part| parts.push(part))
                })?;
                Test::joined(needs_all, parts)
            }
        })
    }

    fn joined(&self, needs_all: bool, formulas: &[Formula], binding: &mut Binding) -> Result<Test, Halt> {
        let mut parts = Vec::new();
        for formula in formulas {
            match self.test(formula, binding)? {
                decisive if decisive == Test::constant(!needs_all) => return Ok(decisive),
                part => parts.push(part),
            }
        }
        Ok(Test::joined(needs_all, parts))
    }

    /// `added` takes the facts that they add and that are not known yet. They are whole only if there is none.
    fn instances(&self, schemas: &[Schema], added: &mut Vec<Fact>) -> Result<Vec<Action>, Halt> {
        let mut all = Vec::new();
        for schema in schemas {
            self.each(
                &schema.parameters,
                std::slice::from_ref(&schema.condition),
                &mut empty_binding(),
                &mut |binding| {
                    all.extend(self.instance(schema, binding, added)?);
                    let too_many = || {
                        error!("this task has more than {MAX_ACTIONS} ground actions or rules").at(schema.span).into()
                    };
                    (all.len() <= MAX_ACTIONS).then_some(()).ok_or_else(too_many)
                },
            )?;
        }
        Ok(all)
    }

    /// `None` if it can never apply, as when its cost has no value.
    fn instance(&self, schema: &Schema, binding: &mut Binding, added: &mut Vec<Fact>) -> Result<Option<Action>, Halt> {
        let (mut conditions, mut changes, mut costs) =
            (vec![self.test(&schema.condition, binding)?], Vec::new(), Vec::new());
        for effect in schema.effects.iter().take(if conditions[0] == Test::FALSE { 0 } else { usize::MAX }) {
            self.each(&effect.parameters, &effect.conditions, binding, &mut |binding| {
                match (self.joined(true, &effect.conditions, binding)?, &effect.change) {
                    (condition, _) if condition == Test::FALSE => {}
                    (condition, Change::Set(atom, truth)) => {
                        match self.reachable.facts.get_index_of(&atom.under(binding)) {
                            Some(fact) => changes.push((condition, fact, *truth)),
                            None => added.extend(truth.then(|| atom.under(binding))),
                        }
                    }
                    (condition, Change::Pay(amount)) => costs.push((condition, *amount)),
                    (condition, Change::PayBy(function)) => match self.task.amounts.get(&function.under(binding)) {
                        Some(amount) => costs.push((condition, *amount)),
                        None => conditions.extend(self.task.has_metric.then(|| negated(condition))),
                    },
                }
                Ok(())
            })?;
        }
        let condition = Test::joined(true, conditions);
        let objects = schema.parameters.iter().filter_map(|own| self.task.names.objects.get_index(binding[own.slot]?));
        let label = || label(&schema.name, &Vec::from_iter(objects.map(|(name, _)| name.as_str())));
        let costs = if self.task.has_metric { costs } else { vec![(Test::TRUE, 1)] };
        Ok((condition != Test::FALSE).then(|| Action { label: label(), span: schema.span, condition, changes, costs }))
    }
}

fn negated(test: Test) -> Test {
    match test {
        Test::Is(fact, truth) => Test::Is(fact, !truth),
        Test::Joined(needs_all, parts) => Test::Joined(!needs_all, parts.into_iter().map(negated).collect()),
    }
}
