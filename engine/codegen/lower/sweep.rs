//! The moves fused with a sweep: a state is read from its key, and a successor goes straight into its cell.
//!
//! `search/sweep/cell.rs` says what a cell is. Whatever does not fit bails, and is left to the sweep itself.

use super::values::Code;
use super::{Lowered, Lowerer};
use crate::codegen::ir::{ANY, Part, Stmt, V};
use crate::lang::COST;
use crate::search::sweep::{BLOCK, Carried, Format, Pass, Sum, mark};
use crate::search::{Aim, Field, low_mask};

const CELLS: usize = 0;
const FLAGS: usize = 1;
/// The inputs.
pub const END: usize = 0;
pub const FLOOR: usize = 1;

/// The state at hand.
#[derive(Clone, Copy)]
pub struct Swept<'p> {
    pass: Pass<'p>,
    word: V,
    key: V,
    cell: [V; 2],
}

impl<'a> Lowerer<'a> {
    pub fn sweep(&mut self, pass: Pass<'a>) -> Lowered<()> {
        let code = &mut self.values.code;
        let word = code.state(0, pass.order.bits);
        let (key, floor) = (code.xor(word, pass.order.inverted as i64), self.sweep_input(FLOOR));
        let (_, cell) = self.fetch_cell(pass.format, key);
        let is_live = self.values.code.le(floor, cell[0]);
        self.values.code.emit(Stmt::Require(is_live));
        self.swept = Some(Swept { pass, word, key, cell });
        self.load()?;
        let goal = self.problem.spec.goal.as_ref().filter(|_| pass.aim.needs_goal());
        let is_ending =
            goal.map_or(Ok(if pass.aim.needs_goal() { V::ZERO } else { V::ONE }), |goal| self.test(goal))?;
        let own = self.values.code.add(is_ending, mark::STATE);
        self.values.code.emit(Stmt::Yield(own));
        let goes_on = if pass.aim == Aim::Goal { self.values.code.not(is_ending) } else { V::ONE };
        self.values.code.require(goes_on)?;
        self.problem.spec.moves.values().try_for_each(|rule| self.rule(rule, true, false))
    }

    fn sweep_input(&mut self, number: usize) -> V {
        let index = self.values.code.int(number as i64);
        self.values.code.input(index, ANY)
    }

    /// The code of a field in the state at hand.
    pub fn swept_code(&mut self, Swept { pass, word, cell, .. }: Swept, field: Field) -> V {
        let (code, format) = (&mut self.values.code, pass.format);
        match (pass.order.place_of(field), format.carried) {
            (Some((fixed, shift)), _) => {
                let rest = code.extract(word, shift, field.bits - fixed);
                let raised = code.shl(rest, i64::from(fixed));
                code.or(raised, low_mask(fixed) as i64)
            }
            (None, Carried::Sum(sum)) if sum.field == field => {
                let Some(greatest) = sum.greatest else { return code.int(format.origin as i64) };
                let [minuend, subtrahend] = sum.oriented([cell[0], code.int(format.middle())]);
                let added = code.sub(minuend, subtrahend);
                let own = code.add(added, format.origin as i64);
                code.bounded(own, i64::try_from(greatest).map_or(ANY, |greatest| (0, greatest)))
            }
            _ => V::ZERO,
        }
    }

    /// For a successor whose fields have these codes.
    pub fn pass_on(&mut self, swept: Swept, codes: &[(Field, Code)]) -> Lowered<()> {
        let (next, format) = (self.next_key(swept.pass, codes)?, swept.pass.format);
        let change = if let Carried::Sum(sum) = format.carried { self.change_of(swept, sum, codes)? } else { V::ZERO };
        self.require_onward(swept.key, next, change)?;
        let offered = self.cell_after(swept, change)?;
        let merged = self.merged(format, next, offered)?;
        let code = &mut self.values.code;
        code.emit(Stmt::Count);
        for (at, value) in (0..).zip(merged) {
            let place = code.mul(next, format.words() as i64);
            let index = code.add(place, at);
            code.emit(Stmt::Store { array: CELLS, index, value });
        }
        let index = code.shr(next, i64::from(BLOCK.ilog2()));
        code.emit(Stmt::Store { array: FLAGS, index, value: V::ONE });
        Ok(())
    }

    fn next_key(&mut self, Pass { order, .. }: Pass, codes: &[(Field, Code)]) -> Lowered<V> {
        let (code, mut parts) = (&mut self.values.code, Vec::new());
        for (field, own) in codes {
            match order.place_of(*field) {
                Some((0, shift)) => parts.extend(own.iter().map(|part| Part { shift: part.shift + shift, ..*part })),
                Some((fixed, shift)) => {
                    let (whole, bits) = (code.assemble(own), field.bits - fixed);
                    let low = code.extract(whole, 0, fixed);
                    let are_set = code.eq(low, low_mask(fixed) as i64);
                    code.ensure(are_set)?;
                    parts.push(Part { value: code.extract(whole, fixed, bits), shift, bits });
                }
                None => {}
            }
        }
        let word = code.assemble(&parts);
        Ok(code.xor(word, order.inverted as i64))
    }

    /// How much better the move makes the sum.
    fn change_of(&mut self, swept: Swept, sum: Sum, codes: &[(Field, Code)]) -> Lowered<V> {
        let Some((_, own)) = codes.iter().find(|(field, _)| *field == sum.field) else { return Ok(V::ZERO) };
        let [better, worse] = sum.oriented([self.values.code.assemble(own), self.swept_code(swept, sum.field)]);
        let code = &mut self.values.code;
        let change = code.sub(better, worse);
        if sum.field.bits == 64 && sum.greatest.is_some() {
            let signs = [code.lt(change, 0), code.below(better, worse)];
            let has_not_wrapped = code.eq(signs[0], signs[1]);
            code.ensure(has_not_wrapped)?;
        }
        Ok(change)
    }

    /// A move that changes nothing is none, and one that does not lead on within the ring bails.
    fn require_onward(&mut self, key: V, next: V, change: V) -> Lowered<()> {
        let (end, code) = (self.sweep_input(END), &mut self.values.code);
        let (step, room) = (code.sub(next, key), code.sub(end, key));
        let any = code.or(step, change);
        let is_move = code.ne(any, 0);
        code.require(is_move)?;
        let (step, room) = (code.sub(step, 1), code.sub(room, 1));
        let fits = code.below(step, room);
        code.ensure(fits)
    }

    fn cell_after(&mut self, Swept { pass, cell: [first, second], .. }: Swept, change: V) -> Lowered<[V; 2]> {
        let cost = match self.problem.rule_facts.step_cost {
            Some(cost) => self.values.code.int(cost as i64),
            None => self.values.int(&self.slots[COST])?,
        };
        let code = &mut self.values.code;
        let cell = match pass.format.carried {
            Carried::Sum(_) => [code.add(first, change), code.sub(second, cost)],
            _ => [code.sub(first, cost), second],
        };
        for at in (0..2).filter(|&at| cell[at] != [first, second][at]) {
            code.ensure_between(cell[at], i64::from(at == 0), pass.format.greatest()[at])?;
        }
        Ok(cell)
    }

    /// Its first word, and its two numbers.
    fn fetch_cell(&mut self, format: Format, key: V) -> (V, [V; 2]) {
        let code = &mut self.values.code;
        let mut fetch = |at: i64| {
            let (place, into) = (code.mul(key, format.words() as i64), code.carried((0, i64::MAX)));
            let index = code.add(place, at);
            code.emit(Stmt::Fetch { array: CELLS, index, into });
            into
        };
        let word = fetch(0);
        match format.low_bits {
            Some(bits) => (word, [code.shr(word, i64::from(bits)), code.and(word, format.greatest()[1])]),
            None => (word, [word, fetch(1)]),
        }
    }

    /// The words of a key's cell, once it has been offered another.
    fn merged(&mut self, format: Format, key: V, offered: [V; 2]) -> Lowered<Vec<V>> {
        let ((word, known), code) = (self.fetch_cell(format, key), &mut self.values.code);
        let is_tied = code.eq(known[0], offered[0]);
        let among_equals = match format.carried {
            Carried::Ways(Some(modulus)) => {
                let sum = code.add(known[1], offered[1]);
                let (is_reduced, less) = (code.below(sum, modulus as i64), code.sub(sum, modulus as i64));
                code.select(is_reduced, sum, less)
            }
            Carried::Ways(None) => {
                let sum = code.add(known[1], offered[1]);
                code.ensure_between(sum, 0, i64::MAX).map(|()| sum)?
            }
            _ if format.words() == 1 => offered[1],
            _ => code.max(known[1], offered[1]),
        };
        let second = code.select(is_tied, among_equals, offered[1]);
        let Some(bits) = format.low_bits else {
            let is_worse = code.lt(offered[0], known[0]);
            return Ok(vec![code.max(known[0], offered[0]), code.select(is_worse, known[1], second)]);
        };
        let raised = code.shl(offered[0], i64::from(bits));
        let packed = code.add(raised, second);
        let is_worse = code.lt(offered[0], known[0]);
        Ok(vec![match format.carried {
            Carried::Ways(_) => code.select(is_worse, word, packed),
            _ => code.max(word, packed),
        }])
    }
}
