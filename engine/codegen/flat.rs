//! Moves that only test variables for constants and set them to constants, as a planning task's do, run from a table.
//!
//! There may be too many of them to compile, or to try one after another. Each is filed under one of its tests.

use crate::lang::{Expr, ExprKind, Move, Op, Slot, Step, Stmt, Value};
use crate::model::{Domain, Problem};
use crate::search::{Field, Successors, low_mask};

/// Fewer are quicker as machine code.
const LEAST_MOVES: usize = 64;
const MAX_FILED_BITS: u32 = 16;

/// A field, and a code of it.
type Atom = (Field, u64);

/// Some bits of one word.
struct Bits {
    word: usize,
    mask: u64,
    value: u64,
}

#[derive(Default)]
struct Rule {
    required: Vec<Bits>,
    forbidden: Vec<Atom>,
    /// A field that has the first code gets the second.
    replaced: Vec<(Atom, u64)>,
    written: Vec<Bits>,
    cost: u64,
}

pub struct FlatMoves {
    rules: Vec<Rule>,
    /// For each field and each of its codes, the rules that are filed under that. A field of no bits has the rest.
    files: Vec<(Field, Vec<Vec<u32>>)>,
    gives_costs: bool,
}

fn merge(all: &mut Vec<Bits>, (field, code): Atom) {
    let (mask, value) = (low_mask(field.bits) << field.shift, code << field.shift);
    match all.iter_mut().find(|bits| bits.word == field.word) {
        Some(bits) => (bits.mask, bits.value) = (bits.mask | mask, bits.value & !mask | value),
        None => all.push(Bits { word: field.word, mask, value }),
    }
}

/// By slot: the field of a variable that is a range, and its ends.
struct Ranges(Vec<Option<(Field, i64, i64)>>);

impl Ranges {
    fn atom(&self, slot: Slot, value: &Expr) -> Option<Atom> {
        let ((field, low, high), ExprKind::Literal(Value::Int(value))) = (self.0[slot]?, &value.kind) else {
            return None;
        };
        (low..=high).contains(value).then(|| (field, value.abs_diff(low)))
    }

    fn tested(&self, test: &Expr) -> Option<Atom> {
        match &test.kind {
            ExprKind::Apply(Op::Eq, sides) if let ExprKind::Slot(slot) = sides[0].kind => self.atom(slot, &sides[1]),
            _ => None,
        }
    }

    fn assigned(&self, stmt: &Stmt) -> Option<Atom> {
        if let Stmt::Assign(place, value) = stmt { self.atom(place.slot, value) } else { None }
    }

    /// With the atoms that it requires. No test may follow a change of its variable.
    fn rule(&self, own: &Move) -> Option<(Rule, Vec<Atom>)> {
        let (mut rule, mut required, mut written) =
            (Rule { cost: own.base_cost as u64, ..Rule::default() }, Vec::<Atom>::new(), Vec::<Atom>::new());
        let is_fresh = |atoms: &[Atom], atom: &Atom| atoms.iter().all(|(field, _)| *field != atom.0);
        for step in &own.steps {
            let Step::Run(stmt) = step else { return None };
            match stmt {
                Stmt::Require(_) if !written.is_empty() || !rule.replaced.is_empty() => return None,
                Stmt::Require(Expr { kind: ExprKind::Apply(Op::Not, inner), .. }) => {
                    rule.forbidden.push(self.tested(&inner[0])?)
                }
                Stmt::Require(test) => {
                    required.push(self.tested(test).filter(|atom| atom.0.bits == 0 || is_fresh(&required, atom))?)
                }
                Stmt::If(test, then, otherwise) if then.len() == 1 && otherwise.is_empty() => {
                    let (old, new) = self
                        .tested(test)
                        .zip(self.assigned(&then[0]))
                        .filter(|(old, new)| old.0 == new.0 && is_fresh(&written, old))?;
                    rule.replaced.push((old, new.1));
                }
                other => written.push(self.assigned(other)?),
            }
        }
        required.iter().for_each(|&atom| merge(&mut rule.required, atom));
        written.iter().for_each(|&atom| merge(&mut rule.written, atom));
        Some((rule, required))
    }
}

impl FlatMoves {
    pub fn of(problem: &Problem) -> Option<FlatMoves> {
        let spec = problem.spec;
        (spec.moves.len() >= LEAST_MOVES && spec.before.is_empty() && spec.after.is_empty() && spec.always.is_empty())
            .then_some(())?;
        let mut ranges = Ranges(vec![None; spec.slots]);
        for stored in &problem.layout.variables {
            if let Domain::Range { low, high } = stored.domain {
                ranges.0[stored.slot] = Some((stored.fields[0], low, high));
            }
        }
        let mut flat =
            FlatMoves { rules: Vec::new(), files: Vec::new(), gives_costs: problem.rule_facts.step_cost.is_none() };
        for own in spec.moves.values() {
            let (rule, required) = ranges.rule(own).filter(|(rule, _)| rule.cost <= crate::search::MAX_COST)?;
            let widest = required
                .into_iter()
                .filter(|(field, _)| field.bits <= MAX_FILED_BITS)
                .max_by_key(|(field, _)| field.bits);
            let (field, code) = widest.unwrap_or((Field::NONE, 0));
            let at = flat.files.iter().position(|(own, _)| *own == field).unwrap_or(flat.files.len());
            flat.files.extend((at == flat.files.len()).then(|| (field, vec![Vec::new(); 1 << field.bits])));
            flat.files[at].1[code as usize].push(flat.rules.len() as u32);
            flat.rules.push(rule);
        }
        Some(flat)
    }

    pub fn successors(&self, states: &[u64], words: usize, out: &mut Successors) {
        let mut legal = Vec::new();
        out.clear();
        for state in states.chunks_exact(words) {
            let filed = self.files.iter().flat_map(|(field, by_code)| &by_code[field.read(state) as usize]);
            filed.for_each(|&number| legal.extend(self.rules[number as usize].applies(state).then_some(number)));
            legal.sort_unstable();
            for rule in legal.drain(..).map(|number| &self.rules[number as usize]) {
                let first = out.states.len();
                out.states.extend_from_slice(state);
                rule.apply(&mut out.states[first..]);
                out.costs.extend(self.gives_costs.then_some(rule.cost));
            }
            out.ends.push((out.states.len() / words) as u32);
        }
    }
}

impl Rule {
    #[inline]
    fn applies(&self, state: &[u64]) -> bool {
        self.required.iter().all(|bits| state[bits.word] & bits.mask == bits.value)
            && self.forbidden.iter().all(|(field, code)| field.read(state) != *code)
    }

    #[inline]
    fn apply(&self, state: &mut [u64]) {
        for &((field, old), new) in &self.replaced {
            field.write(state, if field.read(state) == old { new } else { field.read(state) });
        }
        self.written.iter().for_each(|bits| state[bits.word] = state[bits.word] & !bits.mask | bits.value);
    }
}
