//! A ground task as a typed spec: a variable for each chosen group of facts, and a move for each action.

use super::grounding::{Action, Ground, Test};
use super::label;
use super::task::Task;
use crate::lang::{
    Diagnostic, Domain, Expr, ExprKind, Move, Op, Place, Slot, Span, Spec, Step, Stmt, Type, Value, Variable,
};
use indexmap::IndexMap;
use petgraph::graph::DiGraph;
use std::collections::BinaryHeap;

/// How the truth of a fact is found.
#[derive(Clone, Copy)]
enum Held {
    Always(bool),
    /// A variable has this value. It has 0 where none of its facts holds.
    As(Slot, i64),
}

struct Builder<'b> {
    task: &'b Task,
    ground: &'b Ground,
    spec: Spec,
    /// By fact.
    held: Vec<Held>,
    /// Locals for the conditions of an action's effects.
    spare: Vec<Slot>,
    span: Span,
}

pub fn spec(task: &Task, ground: &Ground, groups: Vec<Vec<usize>>, is_kept: &[bool]) -> Result<Spec, Diagnostic> {
    let spec = Spec { name: task.name.clone(), is_pddl: true, draw: Some(Vec::new()), ..Spec::empty() };
    let held = (0..ground.facts.len()).map(|fact| Held::Always(fact < ground.initial)).collect();
    let mut builder = Builder { task, ground, spec, held, spare: Vec::new(), span: task.goal.1 };
    let mut changes = vec![false; ground.facts.len()];
    for &(_, fact, truth) in ground.actions.iter().flat_map(|action| &action.changes) {
        changes[fact] |= truth != (fact < ground.initial);
    }
    cover(groups, changes).iter().for_each(|facts| builder.add_variable(facts));
    builder.add_derived(is_kept)?;
    builder.spec.goal = Some(builder.test(&ground.goal));
    for action in &ground.actions {
        builder.span = action.span;
        let rule = builder.action(action);
        // Two actions of a domain may have one name.
        let copy = builder
            .spec
            .moves
            .contains_key(&action.label)
            .then(|| format!("{} {}", action.label, builder.spec.moves.len()));
        builder.spec.moves.extend(rule.map(|rule| (copy.unwrap_or_else(|| action.label.clone()), rule)));
    }
    builder.spec.moves.sort_keys();
    builder.narrow_domains();
    builder.spec.note_writes();
    Ok(Spec { slots: builder.spec.slot_types.len(), ..builder.spec })
}

/// Deals the facts that are wanted out to variables, from the largest groups first.
fn cover(groups: Vec<Vec<usize>>, mut is_wanted: Vec<bool>) -> Vec<Vec<usize>> {
    let all = groups.into_iter().chain((0..is_wanted.len()).map(|fact| vec![fact]));
    let (mut waiting, mut chosen) = (BinaryHeap::from_iter(all.map(|group| (group.len(), group))), Vec::new());
    while let Some((size, mut group)) = waiting.pop() {
        group.retain(|&fact| is_wanted[fact]);
        if group.len() == size {
            group.iter().for_each(|&fact| is_wanted[fact] = false);
            chosen.push(group);
        } else if !group.is_empty() {
            waiting.push((group.len(), group));
        }
    }
    chosen.sort();
    chosen
}

/// As a tree that is no deeper than it must be.
fn all_of(mut tests: Vec<Expr>, span: Span) -> Expr {
    match tests.len() {
        0 | 1 => tests.pop().unwrap_or(Expr::truth(true, span)),
        count => {
            let later = all_of(tests.split_off(count / 2), span);
            all_of(tests, span).and(later)
        }
    }
}

impl Builder<'_> {
    fn new_slot(&mut self, ty: Type) -> Slot {
        self.spec.slot_types.push(ty);
        self.spec.slot_types.len() - 1
    }

    fn slot(&self, slot: Slot) -> Expr {
        Expr::new(ExprKind::Slot(slot), self.spec.slot_types[slot].clone(), self.span)
    }

    fn set(&self, slot: Slot, value: i64) -> Stmt {
        Stmt::Assign(Place { slot, path: Vec::new(), span: self.span }, Expr::int(value, self.span))
    }

    fn has(&self, slot: Slot, value: i64) -> Expr {
        Expr::apply(Op::Eq, [self.slot(slot), Expr::int(value, self.span)], Type::Bool, self.span)
    }

    fn range(&self, low: i64, high: i64) -> Domain {
        Domain::Among(Expr::apply(
            Op::Range,
            [low, high].map(|end| Expr::int(end, self.span)),
            Type::list(Type::Int),
            self.span,
        ))
    }

    fn name(&self, fact: usize) -> String {
        let ((predicate, objects), names) = (&self.ground.facts[fact], &self.task.names);
        let objects =
            Vec::from_iter(objects.iter().filter_map(|&object| Some(names.objects.get_index(object)?.0.as_str())));
        label(names.predicates.get_index(*predicate).map_or("", |(name, _)| name), &objects)
    }

    fn add_variable(&mut self, facts: &[usize]) {
        let (slot, span, mut initial) = (self.new_slot(Type::Int), self.span, 0);
        for (value, &fact) in (1..).zip(facts) {
            (self.held[fact], initial) =
                (Held::As(slot, value), if fact < self.ground.initial { value } else { initial });
            let shown =
                Stmt::If(self.has(slot, value), vec![Stmt::Print(Expr::text(&self.name(fact), span))], Vec::new());
            self.spec.draw.get_or_insert_default().push(shown);
        }
        let (domain, initial) = (self.range(0, facts.len() as i64), Expr::int(initial, span));
        let name = self.name(facts[0]) + if facts.len() > 1 { "..." } else { "" };
        self.spec
            .variables
            .insert(name, Variable { slot, ty: Type::Int, domain, initial, interchangeable: None, span });
    }

    /// Most groups always have a fact that holds.
    fn narrow_domains(&mut self) {
        let mut may_be_empty = vec![false; self.spec.slot_types.len()];
        let is_zero = |value: &Expr| matches!(value.kind, ExprKind::Literal(Value::Int(0)));
        for rule in self.spec.moves.values() {
            rule.walk(&mut |stmt| {
                if let Stmt::Assign(place, value) = stmt {
                    may_be_empty[place.slot] |= is_zero(value)
                }
            });
        }
        for variable in self.spec.variables.values_mut().filter(|own| !may_be_empty[own.slot] && !is_zero(&own.initial))
        {
            if let Domain::Among(Expr { kind: ExprKind::Apply(_, ends), .. }) = &mut variable.domain {
                ends[0] = Expr::int(1, variable.span);
            }
        }
    }

    fn test(&self, test: &Test) -> Expr {
        match *test {
            Test::Is(fact, wanted) => match self.held[fact] {
                Held::Always(truth) => Expr::truth(truth == wanted, self.span),
                Held::As(slot, value) if wanted => self.has(slot, value),
                Held::As(slot, value) => self.has(slot, value).negated(),
            },
            Test::Joined(needs_all, ref parts) => (if needs_all { all_of } else { Expr::any_of })(
                parts.iter().map(|part| self.test(part)).collect(),
                self.span,
            ),
        }
    }

    /// The derived facts that an action or the goal reads are variables, which are worked out anew after each move.
    fn add_derived(&mut self, is_kept: &[bool]) -> Result<(), Diagnostic> {
        let (ground, mut is_read, mut body) = (self.ground, vec![false; self.held.len()], Vec::new());
        let of_effects = ground
            .actions
            .iter()
            .flat_map(|own| own.changes.iter().map(|own| &own.0).chain(own.costs.iter().map(|own| &own.0)));
        let tests = ground.actions.iter().map(|action| &action.condition).chain(of_effects).chain([&ground.goal]);
        tests.for_each(|test| test.each_literal(&mut |fact, _| is_read[fact] = true));
        let derived = IndexMap::<usize, &Test>::from_iter(
            ground.derived.iter().filter(|(fact, _)| is_kept[**fact]).map(|(&fact, test)| (fact, test)),
        );
        let mut uses = DiGraph::<usize, bool>::new();
        for &fact in derived.keys() {
            uses.add_node(fact);
            if is_read[fact] {
                self.add_variable(&[fact]);
                body.push(self.set(self.spec.slot_types.len() - 1, 0));
            } else {
                self.held[fact] = Held::As(self.new_slot(Type::Int), 1);
                body.push(Stmt::Let(self.spec.slot_types.len() - 1, Expr::int(0, self.span)));
            }
        }
        for (user, test) in (0u32..).zip(derived.values()) {
            test.each_literal(&mut |fact, truth| {
                _ = derived.get_index_of(&fact).map(|used| uses.add_edge(user.into(), (used as u32).into(), truth))
            });
        }
        for component in petgraph::algo::kosaraju_scc(&uses) {
            let facts = IndexMap::from_iter(component.into_iter().map(|node| (uses[node], derived[node.index()])));
            body.extend(self.least_fixpoint(&facts)?);
        }
        (self.spec.start.rules, self.spec.after) = (body.clone(), body);
        Ok(())
    }

    fn least_fixpoint(&mut self, facts: &IndexMap<usize, &Test>) -> Result<Vec<Stmt>, Diagnostic> {
        let mut negated = None;
        facts.values().for_each(|test| {
            test.each_literal(&mut |fact, truth| {
                negated = negated.or((!truth && facts.contains_key(&fact)).then_some(fact))
            })
        });
        if let Some(fact) = negated {
            let own =
                self.task.axioms.iter().find(|axiom| {
                    self.task.names.predicates.get_index_of(&axiom.name) == Some(self.ground.facts[fact].0)
                });
            return Err(error!("`{}` is derived from its own negation", self.name(fact))
                .at(own.map_or(self.span, |axiom| axiom.span)));
        }
        let (again, mut round) = ((facts.len() > 1).then(|| self.new_slot(Type::Int)), Vec::new());
        for (&fact, test) in facts {
            let Held::As(slot, _) = self.held[fact] else { continue };
            let settings = std::iter::once(slot).chain(again).map(|slot| self.set(slot, 1));
            round.push(Stmt::If(self.has(slot, 0).and(self.test(test)), settings.collect(), Vec::new()));
        }
        let Some(again) = again else { return Ok(round) };
        round.insert(0, self.set(again, 0));
        Ok(vec![Stmt::Let(again, Expr::int(1, self.span)), Stmt::While(self.has(again, 1), round)])
    }

    /// `None` if it can never apply.
    fn action(&mut self, action: &Action) -> Option<Move> {
        let (mut required, mut body) = (IndexMap::new(), Vec::new());
        for part in action.condition.conjuncts() {
            match *part {
                Test::Is(fact, wanted) if let Held::Always(truth) = self.held[fact] => {
                    (truth == wanted).then_some(())?
                }
                Test::Is(fact, true) if let Held::As(slot, value) = self.held[fact] => {
                    (*required.entry(slot).or_insert(value) == value).then_some(())?
                }
                _ => body.push(Stmt::Require(self.test(part))),
            }
        }
        body.splice(..0, required.iter().map(|(&slot, &value)| Stmt::Require(self.has(slot, value))));
        let mut base_cost = 0i64;
        for (condition, amount) in &action.costs {
            match base_cost.checked_add(*amount) {
                Some(sum) if *condition == Test::TRUE => base_cost = sum,
                _ => body.push(Stmt::If(
                    self.test(condition),
                    vec![Stmt::Cost(Expr::int(*amount, self.span))],
                    Vec::new(),
                )),
            }
        }
        self.changes(action, &required, &mut body);
        let (steps, label) = (body.into_iter().map(Step::Run).collect(), Expr::text(&action.label, self.span));
        Some(Move { steps, rolls: 0, label, base_cost, writes: Vec::new(), span: action.span })
    }

    /// All conditions are of the state before, and an addition wins over a deletion.
    fn changes(&mut self, action: &Action, required: &IndexMap<Slot, i64>, body: &mut Vec<Stmt>) {
        let mut conditions = IndexMap::<&Test, Slot>::new();
        for (condition, ..) in &action.changes {
            if *condition != Test::TRUE && !conditions.contains_key(condition) {
                let new = (self.spare.len() == conditions.len()).then(|| self.new_slot(Type::Bool));
                self.spare.extend(new);
                body.push(Stmt::Let(self.spare[conditions.len()], self.test(condition)));
                conditions.insert(condition, self.spare[conditions.len()]);
            }
        }
        let place = |fact: usize| if let Held::As(slot, value) = self.held[fact] { Some((slot, value)) } else { None };
        let is_overwritten = |slot| {
            action
                .changes
                .iter()
                .any(|(own, fact, truth)| *truth && *own == Test::TRUE && place(*fact).is_some_and(|own| own.0 == slot))
        };
        let [deletions, additions] =
            [false, true].map(|wanted| action.changes.iter().filter(move |(.., truth)| *truth == wanted));
        for (condition, fact, truth) in deletions.chain(additions) {
            let Some((slot, value)) = place(*fact) else { continue };
            let change = match required.get(&slot) {
                _ if *truth => self.set(slot, value),
                own if is_overwritten(slot) || own.is_some_and(|&own| own != value) => continue,
                Some(_) => self.set(slot, 0),
                None => Stmt::If(self.has(slot, value), vec![self.set(slot, 0)], Vec::new()),
            };
            body.push(match conditions.get(condition) {
                Some(&holds) => Stmt::If(self.slot(holds), vec![change], Vec::new()),
                None => change,
            });
        }
    }
}
