//! The services that a running program asks for.

use super::memory::Memory;
use crate::codegen::middle::Service;
use crate::codegen::middle::lower::{Operand, Request};
use crate::lang::{Evaluated, Machine, Mark, Value};
use crate::limits::Halt;
use crate::model::{Layout, Stored};
use crate::search::Successors;

pub struct Host<'h, 'm> {
    pub memory: Memory<'m>,
    pub machine: Machine<'h>,
    pub requests: &'h [Request],
    /// The states that can be reached, with their costs.
    pub reached: Option<(&'h Layout, &'h [u64], &'h [u64])>,
    pub expansion: Expansion<'h>,
}

/// Where successors go.
#[derive(Default)]
pub struct Expansion<'e> {
    /// By rule, the variables that it may change.
    pub written: &'e [Vec<&'e Stored>],
    pub from: Vec<u64>,
    pub gives_costs: bool,
    pub out: Successors,
}

impl Host<'_, '_> {
    /// `None` makes the program fail.
    #[inline]
    pub fn serve(&mut self, service: Service, [first, second, third]: [i64; 3]) -> Option<i64> {
        let memory = &mut self.memory;
        match service {
            Service::Grow => memory.grow(first)?,
            Service::Move => memory.words.copy_within(second as usize..(second + third) as usize, first as usize),
            Service::Poll => memory.within_limits(self.machine.context.budget.poll())?,
            Service::Request => self.answer(&self.requests[first as usize])?,
            Service::Print => self.machine.marks.push(Mark::Line(memory.read_letters(first))),
            Service::Emit => self.emit(first as usize, second as usize, third as u64),
            Service::Reached => {
                let (layout, states, costs) = self.reached?;
                let Some(&cost) = costs.get(second as usize) else { return Some(0) };
                let state = &states[second as usize * layout.words..];
                memory.put(first, &[cost as i64]);
                unpack(layout, state, &mut memory.words[first as usize + 1..]);
                return Some(1);
            }
        }
        Some(0)
    }

    fn unless_halted(&mut self, result: Evaluated) -> Option<Value> {
        match result {
            Err(Halt::Limit(limit)) => self.memory.within_limits(Err(limit)),
            result => result.ok(),
        }
    }

    fn answer(&mut self, Request { op, operands, result }: &Request) -> Option<()> {
        let mut values = Vec::with_capacity(operands.len());
        for operand in operands {
            values.push(match operand {
                Operand::At(place) => self.memory.read_at(place)?,
                Operand::Fixed(expr) => Some(self.machine.eval(expr)).and_then(|value| self.unless_halted(value))?,
            });
        }
        let value = match op {
            Some(op) => self.unless_halted(self.machine.context.apply(*op, &Vec::from_iter(&values)))?,
            None => values.pop()?,
        };
        self.memory.write_at(result, &value)
    }

    fn emit(&mut self, rule: usize, codes: usize, cost: u64) {
        let (Expansion { written, from, gives_costs, out }, mut codes) =
            (&mut self.expansion, &mut self.memory.words[codes..]);
        let first = out.states.len();
        crate::search::store::append(&mut out.states, from);
        out.costs.extend(gives_costs.then_some(cost));
        for stored in &written[rule] {
            let own = codes.split_off_mut(..stored.fields.len()).unwrap_or_default();
            stored.groups.iter().for_each(|group| group.sort(own, None));
            stored.fields.iter().zip(own).for_each(|(field, code)| field.write(&mut out.states[first..], *code));
        }
    }
}

/// The code of each field, in order.
pub fn unpack(layout: &Layout, state: &[u64], codes: &mut [u64]) {
    let fields = layout.variables.iter().flat_map(|stored| &stored.fields);
    fields.zip(codes).for_each(|(field, code)| *code = field.read(state));
}
