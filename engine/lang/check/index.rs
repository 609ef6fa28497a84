//! Gives a loop such as `f in flights where f.a == at` an index, so that it meets only the items that can pass.
//!
//! The test stays where it is. So an index is right if every item that it leaves out would fail the test with no error.

use super::code::{Binder, Expr, ExprKind, Fold, Op, Slot, Stmt};
use super::edit::{are_alike, only_compares};
use super::narrowing::narrowed;
use super::spec::{Setup, Spec, Step};
use super::types::Type;
use crate::lang::{Span, Value};
use std::sync::Arc;

struct Indexer {
    /// By constant: whether it is a list of records, none of which is `none`.
    has_records: Vec<bool>,
    cached: usize,
    slot_types: Vec<Type>,
    /// The sources that have got an index.
    indexed: Vec<Span>,
}

/// An item can pass only if one of its keys equals the probe.
struct Lookup<'e> {
    keys: Vec<&'e Expr>,
    probe: &'e Expr,
}

pub fn add_indexes(spec: &mut Spec) {
    let has_records = vec![false; spec.constants.len()];
    let mut indexer = Indexer {
        has_records,
        cached: spec.cached,
        slot_types: std::mem::take(&mut spec.slot_types),
        indexed: Vec::new(),
    };
    for step in &mut spec.setup {
        match step {
            Setup::Read { constant, .. } => indexer.has_records[*constant] = true,
            Setup::Let { constant, value } => {
                indexer.has_records[*constant] = indexer.lists_records(value);
                indexer.expr(value, false);
            }
            _ => {}
        }
    }
    spec.moves.values_mut().for_each(|rule| indexer.steps(&mut rule.steps));
    [&mut spec.before, &mut spec.after].into_iter().for_each(|body| indexer.statements(body, true));
    let objective = spec.objective.iter_mut().map(|objective| &mut objective.value);
    spec.always.iter_mut().chain(&mut spec.goal).chain(objective).for_each(|expr| indexer.expr(expr, true));
    spec.output.iter_mut().for_each(|output| indexer.expr(&mut output.solved, false));
    (spec.slots, spec.slot_types) = (indexer.slot_types.len(), indexer.slot_types);
    (spec.cached, spec.indexed) = (indexer.cached, indexer.indexed);
}

impl Indexer {
    fn lists_records(&self, list: &Expr) -> bool {
        match &list.kind {
            ExprKind::Constant(at) => self.has_records[*at],
            ExprKind::Cached(_, inner) => self.lists_records(inner),
            ExprKind::Apply(Op::Add | Op::Sorted | Op::List | Op::Reversed | Op::MakeList, parts) => {
                parts.iter().all(|part| self.lists_records(part))
            }
            ExprKind::Fold(Fold::List, _, item) => matches!(item.kind, ExprKind::Apply(Op::MakeRecord, _)),
            _ => false,
        }
    }

    fn steps(&mut self, steps: &mut [Step]) {
        for at in 0..steps.len() {
            let (step, later) = steps[at..].split_first_mut().expect("it is within the steps");
            match step {
                Step::Run(stmt) => self.statements(std::slice::from_mut(stmt), true),
                Step::Repeat { body, .. } => self.statements(body, true),
                Step::Choose(binder) => {
                    let tests = first_tests(later);
                    let all = binder.filter.iter().chain(tests.iter().copied()).flat_map(Expr::conjuncts);
                    binder.indexed = narrowed(binder, all).map(Box::new);
                    self.narrow(binder, &tests, &[]);
                }
            }
        }
    }

    /// `repeats` is whether this code may run more than once. An index that serves one loop would not pay.
    fn statements(&mut self, body: &mut [Stmt], repeats: bool) {
        for stmt in body {
            match stmt {
                Stmt::For(binders, inner) => {
                    let mut assigned = Vec::new();
                    Stmt::walk(inner, &mut |own| {
                        assigned.extend(if let Stmt::Assign(place, _) = own { Some(place.slot) } else { None })
                    });
                    self.binders(binders, &assigned, repeats);
                    self.statements(inner, true);
                }
                Stmt::While(test, inner) => {
                    self.expr(test, true);
                    self.statements(inner, true);
                }
                Stmt::If(test, then, otherwise) => {
                    self.expr(test, repeats);
                    [then, otherwise].into_iter().for_each(|arm| self.statements(arm, repeats));
                }
                Stmt::Body(inner) => self.statements(inner, repeats),
                other => other.for_each_child_mut(&mut |expr| self.expr(expr, repeats)),
            }
        }
    }

    fn expr(&mut self, expr: &mut Expr, repeats: bool) {
        match &mut expr.kind {
            ExprKind::Cached(_, inner) => self.expr(inner, false),
            ExprKind::Fold(_, binders, body) => {
                self.binders(binders, &[], repeats);
                self.expr(body, true);
            }
            ExprKind::Block(body, value) => {
                self.statements(body, repeats);
                self.expr(value, repeats);
            }
            _ => expr.for_each_child_mut(&mut |child| self.expr(child, repeats)),
        }
    }

    fn binders(&mut self, binders: &mut [Binder], assigned: &[Slot], repeats: bool) {
        for (at, binder) in binders.iter_mut().enumerate() {
            self.expr(&mut binder.source, repeats || at > 0);
            binder.filter.iter_mut().for_each(|filter| self.expr(filter, true));
            if repeats || at > 0 {
                self.narrow(binder, &[], assigned);
            }
        }
    }

    /// `tests` are what an item must pass after the binder's own filter.
    fn narrow(&mut self, binder: &mut Binder, tests: &[&Expr], assigned: &[Slot]) -> Option<()> {
        let all = binder.filter.iter().chain(tests.iter().copied()).flat_map(Expr::conjuncts);
        let (Type::List(item), true) = (&binder.source.ty, self.lists_records(&binder.source)) else { return None };
        (matches!(**item, Type::Record(_)) && binder.source.reads.is_empty()).then_some(())?;
        let Lookup { keys, probe } =
            all.take_while(|test| cannot_fail(test, binder.slot)).find_map(|test| lookup(test, binder.slot))?;
        probe.reads.iter().all(|slot| !assigned.contains(slot)).then_some(())?;
        let (span, list) = (binder.source.span, &binder.source.ty);
        let table = Expr::new(
            ExprKind::Cached(self.cached, Box::new(grouped(binder, item, &keys, &mut self.slot_types))),
            table_of(keys[0], list),
            span,
        );
        let found = Expr::apply(Op::Index, [table, probe.clone()], list.clone(), span);
        let or_none = [found, Expr::literal(Value::list([]), list.clone(), span)];
        binder.indexed = Some(Box::new(Expr::new(ExprKind::Else(Box::new(or_none)), list.clone(), span)));
        self.cached += 1;
        self.indexed.push(span);
        Some(())
    }
}

/// What the steps require before they do anything else.
fn first_tests(steps: &[Step]) -> Vec<&Expr> {
    steps.iter().map_while(|step| if let Step::Run(Stmt::Require(test)) = step { Some(test) } else { None }).collect()
}

fn table_of(key: &Expr, list: &Type) -> Type {
    Type::Table(Arc::new(key.ty.clone()), Arc::new(list.clone()))
}

/// The table of the items under each of their one or two keys, in their order.
fn grouped(binder: &Binder, item: &Type, keys: &[&Expr], slot_types: &mut Vec<Type>) -> Expr {
    let (span, list) = (binder.source.span, &binder.source.ty);
    let pair_type = Type::Record(Arc::new(vec![(None, keys[0].ty.clone()), (None, item.clone())]));
    let item = Expr::new(ExprKind::Slot(binder.slot), item.clone(), span);
    let pair = |key: &Expr| Expr::apply(Op::MakeRecord, [key.clone(), item.clone()], pair_type.clone(), span);
    let mut each = vec![Binder::new(binder.slot, binder.source.clone(), None)];
    let pairs = match *keys {
        [first, second] => {
            let are_equal = Expr::apply(Op::Eq, [first.clone(), second.clone()], Type::Bool, span);
            let ty = Type::list(first.ty.clone());
            let both = Expr::apply(Op::MakeList, [first.clone(), second.clone()], ty.clone(), span);
            each.push(Binder::new(
                slot_types.len(),
                Expr::choice(are_equal, first.clone().alone(span), both, ty, span),
                None,
            ));
            slot_types.push(first.ty.clone());
            pair(&Expr::new(ExprKind::Slot(each[1].slot), first.ty.clone(), span)).for_each(each, span)
        }
        _ => pair(keys[0]).for_each(each, span),
    };
    Expr::apply(Op::Group, [pairs], table_of(keys[0], list), span)
}

fn lookup(test: &Expr, item: Slot) -> Option<Lookup<'_>> {
    match &test.kind {
        ExprKind::Apply(Op::Eq, sides) => [(0, 1), (1, 0)].into_iter().find_map(|(key, probe)| {
            let (key, probe) = (&sides[key], &sides[probe]);
            let is_lookup = key.reads == [item] && !probe.reads.is_empty() && !probe.reads.contains(&item);
            is_lookup.then(|| Lookup { keys: vec![key], probe })
        }),
        ExprKind::If(parts) if matches!(parts[1].kind, ExprKind::Literal(Value::Bool(true))) => {
            let (first, second) = lookup(&parts[0], item).zip(lookup(&parts[2], item))?;
            let are_two = first.keys.len() + second.keys.len() == 2;
            (are_two && are_alike(std::slice::from_ref(first.probe), std::slice::from_ref(second.probe)))
                .then(|| Lookup { keys: [first.keys, second.keys].concat(), probe: first.probe })
        }
        _ => None,
    }
}

/// Whether a test gives `true` or `false` in every state.
fn cannot_fail(test: &Expr, item: Slot) -> bool {
    let has_value = |expr: &Expr| match &expr.kind {
        ExprKind::Literal(_) | ExprKind::Constant(_) | ExprKind::Slot(_) => true,
        ExprKind::Apply(Op::Field(_), of) => matches!(of[0].kind, ExprKind::Slot(slot) if slot == item),
        _ => false,
    };
    only_compares(test, &has_value)
}
