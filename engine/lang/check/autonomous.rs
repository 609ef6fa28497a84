//! Variables that some statements work out from those variables alone, as storms move whatever the player does, run
//! through one sequence of values. They can leave the state for a clock, and a list of those values.

use super::code::{Expr, ExprKind, Jump, Op, Place, Slot, Stmt};
use super::edit::are_alike;
use super::spec::{Domain, Spec, Step};
use super::types::Type;
use std::sync::Arc;

/// The most statements that make one update.
const MAX_UPDATE: usize = 12;

/// The number of a block, and that of a statement in it.
type Position = (usize, usize);

#[derive(Clone, Debug)]
pub struct Autonomous {
    /// The same rules with the clock for their last variable. Their last constants are the list of each variable's
    /// values, and then the tick that follows each tick.
    pub spec: Arc<Spec>,
    pub slots: Vec<Slot>,
    pub update: Vec<Stmt>,
}

pub fn autonomous(spec: &Spec) -> Option<Autonomous> {
    let is_plain = spec.start.after.is_none() && spec.start.rules.is_empty();
    let has_choice = |step: &Step| !matches!(step, Step::Run(_));
    let branches = spec.moves.len() > 1 || spec.moves.values().any(|rule| rule.steps.iter().any(has_choice));
    (is_plain && branches && spec.variables.values().any(|variable| may_be_wide(&variable.domain))).then_some(())?;
    let mut own = spec.clone();
    blocks(&mut own).into_iter().enumerate().find_map(|(number, block)| {
        let block = Vec::from_iter(block.into_iter().map(|stmt| stmt.clone()));
        let longest_first = (1..=block.len().min(MAX_UPDATE)).rev();
        let mut runs = longest_first.flat_map(|length| block.windows(length).enumerate());
        runs.find_map(|(first, update)| with_clock(spec, update, (number, first)))
    })
}

fn may_be_wide(domain: &Domain) -> bool {
    matches!(domain, Domain::Set(_) | Domain::Array(..) | Domain::List(..) | Domain::Grid(_))
}

/// The outermost statements of the rules, in runs that no choice breaks.
fn blocks(spec: &mut Spec) -> Vec<Vec<&mut Stmt>> {
    let mut blocks = vec![Vec::from_iter(&mut spec.before), Vec::from_iter(&mut spec.after)];
    for steps in spec.moves.values_mut().flat_map(|rule| rule.steps.split_mut(|step| !matches!(step, Step::Run(_)))) {
        blocks.push(
            steps.iter_mut().filter_map(|step| if let Step::Run(stmt) = step { Some(stmt) } else { None }).collect(),
        );
    }
    blocks
}

/// The variables that the statements assign, if they read no other, do nothing else, and leave some variable out.
fn updated(spec: &Spec, update: &[Stmt]) -> Option<Vec<Slot>> {
    let (slots, locals) = (Stmt::carried(update), Stmt::declared(update));
    let mut is_closed = !Stmt::may_jump(update, Jump::Return);
    Stmt::walk(update, &mut |stmt| is_closed &= !matches!(stmt, Stmt::Require(_) | Stmt::Cost(_)));
    for stmt in update {
        stmt.for_each_child(&mut |expr| {
            is_closed &= expr.reads.iter().all(|own| slots.contains(own) || locals.contains(own))
        });
    }
    let own = || spec.variables.values().filter(|variable| slots.contains(&variable.slot));
    let are_fixed = own().all(|variable| variable.initial.reads.is_empty() && variable.interchangeable.is_none());
    let are_read_at_start = spec.variables.values().flat_map(|own| &own.initial.reads).any(|own| slots.contains(own));
    let are_variables = own().count() == slots.len() && slots.len() < spec.variables.len();
    (is_closed && are_fixed && !are_read_at_start && are_variables && own().any(|own| may_be_wide(&own.domain)))
        .then_some(slots)
}

/// Whether they plainly do the same, as where each of several moves shifts a region.
fn is_same(ours: &Stmt, theirs: &Stmt) -> bool {
    let (Stmt::Assign(place, a), Stmt::Assign(other, b)) = (ours, theirs) else { return false };
    (place.slot, place.path.len(), other.path.len()) == (other.slot, 0, 0)
        && are_alike(std::slice::from_ref(a), std::slice::from_ref(b))
}

fn with_clock(spec: &Spec, update: &[Stmt], place: Position) -> Option<Autonomous> {
    let slots = updated(spec, update)?;
    let mut clocked = spec.bare_rules();
    let (name, clock) = clocked.variables.extract_if(.., |_, own| slots.contains(&own.slot)).last()?;
    let span = clock.span;
    let mut constant = |ty: Type| {
        clocked.constants.push((String::new(), Type::list(ty.clone())));
        Expr::new(ExprKind::Constant(clocked.constants.len() - 1), Type::list(ty), span)
    };
    let histories = Vec::from_iter(slots.iter().map(|&slot| constant(spec.slot_types[slot].clone())));
    let (ticks, now) = (constant(Type::Int), Expr::new(ExprKind::Slot(clock.slot), Type::Int, span));
    let at_present = |list: &Expr, ty: &Type| Expr::apply(Op::Index, [list.clone(), now.clone()], ty.clone(), span);

    let markers = take_out(&mut clocked, update, place);
    let around = [&clocked.before, &clocked.after].map(|body| Stmt::carried(body)).concat();
    let is_assigned = |slot: &Slot| {
        around.contains(slot) || clocked.moves.values().flat_map(|rule| &rule.steps).any(|step| step.assigns(*slot))
    };
    let (locals, mut reads_local) = (Stmt::declared(update), false);
    (!slots.iter().chain(&locals).any(is_assigned)).then_some(())?;
    clocked.for_each_rule_mut(&mut |expr| {
        reads_local |= expr.reads.iter().any(|slot| locals.contains(slot));
        expr.rewrite(&|part| {
            let ExprKind::Slot(slot) = part.kind else { return None };
            slots.iter().position(|own| *own == slot).map(|at| at_present(&histories[at], &spec.slot_types[slot]))
        });
    });
    (!reads_local).then_some(())?;
    let tick = Stmt::Assign(Place { slot: clock.slot, path: Vec::new(), span }, at_present(&ticks, &Type::Int));
    let mut blocks = blocks(&mut clocked);
    markers.into_iter().for_each(|(block, at)| *blocks[block][at] = tick.clone());
    clocked.add_clock(name, clock, histories[0].clone().count(span).plus(-1));
    super::index::add_indexes(&mut clocked);
    Some(Autonomous { spec: Arc::new(clocked), slots, update: update.to_vec() })
}

/// Blanks the update, which is at this place, and each run of statements that does the same. It gives the places of all.
fn take_out(spec: &mut Spec, update: &[Stmt], place: Position) -> Vec<Position> {
    let mut found = Vec::new();
    for (number, mut block) in blocks(spec).into_iter().enumerate() {
        for first in 0..(block.len() + 1).saturating_sub(update.len()) {
            let run = &mut block[first..][..update.len()];
            if (number, first) == place || run.iter().zip(update).all(|(ours, theirs)| is_same(ours, theirs)) {
                run.iter_mut().for_each(|stmt| **stmt = Stmt::Body(Vec::new()));
                found.push((number, first));
            }
        }
    }
    found
}
