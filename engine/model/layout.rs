//! Where each field of each state variable lies in the words of a packed state.

use super::domain::{Domain, Form, axis_bits};
use super::group::Group;
use crate::lang::{Board, Slot, Value};
use crate::search::Field;
use crate::search::plane::Plane;

#[derive(Debug)]
pub struct Stored {
    pub slot: Slot,
    pub domain: Domain,
    pub groups: Vec<Group>,
    pub fields: Vec<Field>,
}

#[derive(Debug)]
pub struct Layout {
    /// In the order of the spec's state variables.
    pub variables: Vec<Stored>,
    pub words: usize,
    pub bits: usize,
}

/// How many words with room left are tried for a field before a new one is begun.
const OPEN_WORDS: usize = 8;

impl Layout {
    /// With `is_even`, the pieces of a list get fields of one width if that takes no more words. Then cases that differ
    /// only in their pieces have the same layout, and can share machine code.
    pub fn new(variables: Vec<(Slot, Domain, Vec<Group>)>, is_even: bool) -> Layout {
        let (mut used, mut open) = (vec![0u32], vec![0usize]);
        let mut place = |bits: u32| {
            let word = open.iter().copied().find(|&word| used[word] + bits <= 64).unwrap_or_else(|| {
                used.push(0);
                open.push(used.len() - 1);
                used.len() - 1
            });
            let shift = if bits == 0 { 0 } else { used[word] };
            used[word] += bits;
            open.retain(|&word| used[word] < 64);
            open.drain(..open.len().saturating_sub(OPEN_WORDS));
            Field { word, shift, bits }
        };
        let stored = variables.into_iter().map(|(slot, domain, groups)| {
            let mut widths = domain.widths();
            let (widest, total) = (widths.iter().copied().max().unwrap_or(0), widths.iter().sum::<u32>());
            let is_listed = matches!(&domain, Domain::Tuple { parts, form: Form::List }
                if parts.iter().all(|part| matches!(part, Domain::OneOf(_))));
            if is_even && is_listed && (widest * widths.len() as u32).div_ceil(64) == total.div_ceil(64) {
                widths.fill(widest);
            }
            Stored {
                slot,
                domain,
                groups,
                fields: widths.into_iter().map(|bits| if bits == 0 { Field::NONE } else { place(bits) }).collect(),
            }
        });
        let variables: Vec<Stored> = stored.collect();
        Layout { bits: variables.iter().map(Stored::bits).sum(), variables, words: used.len() }
    }

    /// Where the state has the cell of its first piece, if it is one word and that is stored by its coordinates.
    pub fn plane(&self) -> Option<Plane> {
        let (size, field) =
            self.variables.iter().filter(|_| self.words == 1).find_map(|stored| match stored.domain {
                Domain::Cells { size, .. } | Domain::Placed { size, .. } => Some((size, stored.fields[0])),
                _ => None,
            })?;
        let [_, row_bits, column_bits] = axis_bits(size);
        let (row, column) =
            (Field { shift: field.shift + column_bits, bits: row_bits, ..field }, Field { bits: column_bits, ..field });
        (row.shift < 64).then_some(Plane { row, column, rows: size.rows, columns: size.columns })
    }

    pub fn fields(&self) -> Vec<Field> {
        self.fields_but(usize::MAX)
    }

    /// The fields of every variable but one.
    pub fn fields_but(&self, variable: usize) -> Vec<Field> {
        let others = self.variables.iter().enumerate().filter(|&(at, _)| at != variable);
        others.flat_map(|(_, stored)| &stored.fields).copied().filter(|field| field.bits > 0).collect()
    }

    /// Puts interchangeable members in the order in which states keep them.
    pub fn sort_members(&self, state: &mut [u64]) {
        for stored in self.variables.iter().filter(|stored| !stored.groups.is_empty()) {
            let mut codes: Vec<u64> = stored.fields.iter().map(|field| field.read(state)).collect();
            stored.groups.iter().for_each(|group| group.sort(&mut codes, None));
            stored.fields.iter().zip(codes).for_each(|(field, code)| field.write(state, code));
        }
    }

    pub fn unpack(&self, state: &[u64], slots: &mut [Value], board: Option<&Board>, codes: &mut Vec<u64>) {
        for variable in &self.variables {
            codes.clear();
            codes.extend(variable.fields.iter().map(|field| field.read(state)));
            slots[variable.slot] = variable.domain.decode(codes, board);
        }
    }
}

impl Stored {
    pub fn bits(&self) -> usize {
        self.fields.iter().map(|field| field.bits as usize).sum()
    }

    /// Writes the value in canonical order, and permutes `order` alike. Gives the part out of range, if there is one.
    pub fn pack<'v>(
        &self,
        value: &'v Value,
        state: &mut [u64],
        codes: &mut Vec<u64>,
        mut order: Option<&mut Vec<usize>>,
    ) -> Result<(), &'v Value> {
        codes.clear();
        self.domain.encode(value, codes)?;
        self.groups.iter().for_each(|group| group.sort(codes, order.as_deref_mut()));
        self.fields.iter().zip(codes).for_each(|(field, code)| field.write(state, *code));
        Ok(())
    }
}
