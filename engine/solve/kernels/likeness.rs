//! Whether a spec has a kernel's rules: the same checked code, up to the numbers of slots and the order of declarations.
//!
//! Only the constructs that some kernel's rules use are compared. Any other counts as a difference, so a mistake here
//! loses a kernel and never an answer.

use crate::lang::{Binder, Domain, Expr, ExprKind, Move, Slot, Spec, Start, Step, Stmt, Variable};

/// Counts that specs with the same rules share.
#[derive(Debug, PartialEq)]
pub struct Outline {
    pub start_parameters: usize,
    pub variables: usize,
    pub moves: usize,
    pub steps: usize,
}

impl Outline {
    pub fn of(spec: &Spec) -> Outline {
        Outline {
            start_parameters: spec.start.binders.len(),
            variables: spec.variables.len(),
            moves: spec.moves.len(),
            steps: spec.moves.values().map(|rule| rule.steps.len()).sum(),
        }
    }
}

/// How a spec's rules line up with a kernel's.
pub struct Likeness {
    /// For each use of a constant in the kernel's rules, its name and what the spec has there, which reads no state.
    pub holes: Vec<(String, Expr)>,
    /// For each of the kernel's moves, the index of the spec's.
    pub moves: Vec<usize>,
}

impl Likeness {
    pub fn between(kernel: &Spec, spec: &Spec) -> Option<Likeness> {
        // Every field is named, so that a new kind of rule cannot be overlooked.
        #[rustfmt::skip]
        let Spec {
            wraps, variables, start: Start { binders, rules, after: opening, label: _ }, before, moves, after, always, goal,
            objective, move_limit, asked, game: _, valuation: _, stops_at_ties: _, summary: _,
            sources: _, name: _, params: _, cases: _, setup: _, constants: _, output: _, draw: _, hints: _, examples: _, cautions: _,
            indexed: _, settling: _, timed: _, autonomous: _, unordered: _, is_pddl: _, story: _, slots: _,
            slot_types: _, cached: _,
        } = spec;
        let has_more = !(rules.is_empty() && before.is_empty() && after.is_empty() && always.is_empty())
            || opening.is_some()
            || !asked.is_empty()
            || objective.is_some()
            || move_limit.is_some();
        let mut pairing = Pairing::default();
        if has_more || *wraps != kernel.wraps || !pairing.in_order(&kernel.start.binders, binders, Pairing::binder) {
            return None;
        }
        pairing.in_any_order(kernel.variables.values(), variables.values(), Pairing::variable)?;
        let moves = pairing.in_any_order(kernel.moves.values(), moves.values(), Pairing::rule)?;
        pairing.expr(kernel.goal.as_ref()?, goal.as_ref()?).then(|| {
            let named = |&(constant, filling): &(usize, &Expr)| (kernel.constants[constant].0.clone(), filling.clone());
            Likeness { holes: pairing.holes.iter().map(named).collect(), moves }
        })
    }
}

/// What has been paired so far. Each method takes a part of the kernel's rules, then the same part of the spec's.
#[derive(Clone, Default)]
struct Pairing<'m> {
    slots: Vec<(Slot, Slot)>,
    holes: Vec<(usize, &'m Expr)>,
}

type Compare<'m, T> = fn(&mut Pairing<'m>, &'m T, &'m T) -> bool;

impl<'m> Pairing<'m> {
    fn in_order<T>(&mut self, ours: &'m [T], theirs: &'m [T], same: Compare<'m, T>) -> bool {
        ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(ours, theirs)| same(self, ours, theirs))
    }

    /// The index among theirs of each of ours.
    fn in_any_order<T>(
        &mut self,
        ours: impl Iterator<Item = &'m T>,
        theirs: impl Iterator<Item = &'m T>,
        same: Compare<'m, T>,
    ) -> Option<Vec<usize>> {
        let (mut unpaired, mut order): (Vec<_>, _) = (theirs.enumerate().collect(), Vec::new());
        for ours in ours {
            let (at, pairing) = unpaired.iter().enumerate().find_map(|(at, (_, theirs))| {
                let mut trial = self.clone();
                same(&mut trial, ours, theirs).then_some((at, trial))
            })?;
            *self = pairing;
            order.push(unpaired.remove(at).0);
        }
        unpaired.is_empty().then_some(order)
    }

    fn variable(&mut self, ours: &'m Variable, theirs: &'m Variable) -> bool {
        let same_domain = match (&ours.domain, &theirs.domain) {
            (Domain::Cell, Domain::Cell) | (Domain::Piece, Domain::Piece) => true,
            (Domain::Set(Some(ours)), Domain::Set(Some(theirs))) => self.expr(ours, theirs),
            _ => false,
        };
        self.slots.push((ours.slot, theirs.slot));
        same_domain && ours.ty == theirs.ty && self.expr(&ours.initial, &theirs.initial)
    }

    fn rule(&mut self, ours: &'m Move, theirs: &'m Move) -> bool {
        ours.base_cost == theirs.base_cost && self.in_order(&ours.steps, &theirs.steps, Pairing::step)
    }

    fn step(&mut self, ours: &'m Step, theirs: &'m Step) -> bool {
        match (ours, theirs) {
            (Step::Run(ours), Step::Run(theirs)) => self.stmt(ours, theirs),
            (Step::Choose(ours), Step::Choose(theirs)) => self.binder(ours, theirs),
            _ => false,
        }
    }

    fn binder(&mut self, ours: &'m Binder, theirs: &'m Binder) -> bool {
        self.slots.push((ours.slot, theirs.slot));
        ours.filter.is_none() && theirs.filter.is_none() && self.expr(&ours.source, &theirs.source)
    }

    fn stmt(&mut self, ours: &'m Stmt, theirs: &'m Stmt) -> bool {
        match (ours, theirs) {
            (Stmt::Require(ours), Stmt::Require(theirs)) => self.expr(ours, theirs),
            (Stmt::Assign(our_place, ours), Stmt::Assign(their_place, theirs)) => {
                let is_whole = our_place.path.is_empty() && their_place.path.is_empty();
                is_whole && self.slots.contains(&(our_place.slot, their_place.slot)) && self.expr(ours, theirs)
            }
            (Stmt::While(our_test, ours), Stmt::While(their_test, theirs)) => {
                self.expr(our_test, their_test) && self.in_order(ours, theirs, Pairing::stmt)
            }
            _ => false,
        }
    }

    fn expr(&mut self, ours: &'m Expr, theirs: &'m Expr) -> bool {
        match (&ours.kind, &theirs.kind) {
            (ExprKind::Constant(hole), _) => {
                self.holes.push((*hole, theirs));
                theirs.reads.is_empty()
            }
            (ExprKind::Literal(ours), ExprKind::Literal(theirs)) => ours == theirs,
            (ExprKind::Slot(ours), ExprKind::Slot(theirs)) => self.slots.contains(&(*ours, *theirs)),
            (ExprKind::Apply(our_op, ours), ExprKind::Apply(their_op, theirs)) => {
                our_op == their_op && self.in_order(ours, theirs, Pairing::expr)
            }
            _ => false,
        }
    }
}
