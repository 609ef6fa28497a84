//! An order of the states: by one field, ascending or descending, and among equals by the next.

use super::{Edge, Failure};
use crate::search::{Field, at_full_speed, low_mask};

pub const MAX_KEY_BITS: u32 = 56;

/// A state's key is its fields side by side, the first highest, with those that descend inverted.
pub struct Order {
    /// Each field with its shift in a key.
    places: Vec<(Field, u32)>,
    pub inverted: u64,
    /// The low bits of fields that are set in every state, as a first member of a set may be. Keys leave them out.
    fixed: Vec<Field>,
    pub bits: u32,
    /// The most by which a move of the sample raises a key.
    pub longest_step: u64,
}

impl Order {
    /// Takes each time the field that the most moves lead on in, of those in which none that is still undecided leads back.
    pub fn fitting(fields: &[Field], edges: &[Edge]) -> Option<Order> {
        let (fixed, fields): (Vec<Field>, Vec<Field>) =
            fields.iter().map(|field| without_fixed_bits(*field, edges)).unzip();
        let bits = Some(fields.iter().map(|field| field.bits).sum()).filter(|&bits| bits <= MAX_KEY_BITS)?;
        let (mut left, mut undecided) =
            (Vec::from_iter(fields.iter().filter(|field| field.bits > 0)), Vec::from_iter(edges));
        let mut order = Order {
            places: Vec::new(),
            inverted: 0,
            fixed: fixed.into_iter().filter(|own| own.bits > 0).collect(),
            bits,
            longest_step: 0,
        };
        while !left.is_empty() {
            let merit = |at: usize| {
                let count = |sides: [usize; 2]| {
                    undecided
                        .iter()
                        .filter(|edge| left[at].read(&edge[sides[0]]) < left[at].read(&edge[sides[1]]))
                        .count()
                };
                let (rising, falling) = (count([0, 1]), count([1, 0]));
                (rising == 0 || falling == 0).then_some((rising + falling, at, falling > 0))
            };
            let (_, at, descends) = (0..left.len()).filter_map(merit).max()?;
            let field = left.remove(at);
            undecided.retain(|[from, to]| field.read(from) == field.read(to));
            let shift = order.places.last().map_or(bits, |&(_, shift)| shift) - field.bits;
            order.inverted |= if descends { low_mask(field.bits) << shift } else { 0 };
            order.places.push((*field, shift));
        }
        let mut keys = Vec::new();
        order.keys(&edges.concat().concat(), edges.first()?[0].len(), &mut keys).ok()?;
        Some(Order { longest_step: keys.chunks(2).map(|two| two[1].saturating_sub(two[0])).max()?, ..order })
    }

    /// How many of a field's low bits are fixed, and the shift of the others in a key.
    pub fn place_of(&self, field: Field) -> Option<(u32, u32)> {
        let is_part =
            |own: &Field| own.word == field.word && (field.shift..field.shift + field.bits).contains(&own.shift);
        self.places.iter().find(|(own, _)| is_part(own)).map(|&(own, shift)| (field.bits - own.bits, shift))
    }

    /// The position of a state that lacks a fixed bit.
    fn stranger(&self, states: &[u64], words: usize) -> Option<usize> {
        self.fixed.iter().find_map(|field| {
            let (own, mask) = (|| states.iter().skip(field.word).step_by(words), low_mask(field.bits) << field.shift);
            let common = if words == 1 { states.iter().fold(mask, |all, word| all & word) } else { 0 };
            (common != mask).then(|| own().position(|word| word & mask != mask))?
        })
    }

    /// Replaces `keys` with those of the states.
    pub fn keys(&self, states: &[u64], words: usize, keys: &mut Vec<u64>) -> Result<(), Failure> {
        if let Some(at) = self.stranger(states, words) {
            return Err(Failure::Unforeseen(states[at * words..][..words].to_vec()));
        }
        keys.clear();
        keys.resize(states.len() / words, self.inverted);
        at_full_speed(
            #[inline(always)]
            || {
                for &(field, shift) in &self.places {
                    let mask = low_mask(field.bits);
                    let add = |(key, word): (&mut u64, &u64)| *key ^= (word >> field.shift & mask) << shift;
                    match words {
                        1 => keys.iter_mut().zip(states).for_each(add),
                        _ => keys.iter_mut().zip(states.iter().skip(field.word).step_by(words)).for_each(add),
                    }
                }
            },
        );
        Ok(())
    }

    /// Replaces `states` with those of the keys. Any other field is 0.
    pub fn states(&self, keys: &[u64], words: usize, states: &mut Vec<u64>) {
        states.clear();
        states.resize(keys.len() * words, 0);
        for field in &self.fixed {
            states.chunks_exact_mut(words).for_each(|state| field.write(state, low_mask(field.bits)));
        }
        for &(field, shift) in &self.places {
            let mask = low_mask(field.bits);
            let add = |(word, key): (&mut u64, &u64)| *word |= ((key ^ self.inverted) >> shift & mask) << field.shift;
            match words {
                1 => states.iter_mut().zip(keys).for_each(add),
                _ => states.iter_mut().skip(field.word).step_by(words).zip(keys).for_each(add),
            }
        }
    }
}

fn without_fixed_bits(field: Field, edges: &[Edge]) -> (Field, Field) {
    let common = edges.iter().flatten().fold(low_mask(field.bits), |all, state| all & field.read(state));
    let bits = if common.trailing_ones() < field.bits { common.trailing_ones() } else { 0 };
    (Field { bits, ..field }, Field { shift: field.shift + bits, bits: field.bits - bits, ..field })
}
