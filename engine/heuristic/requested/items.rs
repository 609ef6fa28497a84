//! An array as it lies in a state, and the values of it that one pattern keeps.

use crate::model::{Domain, Field, Layout, per_field};

#[derive(Clone)]
pub struct Items {
    /// The field of each item.
    pub places: Vec<Field>,
    /// The fields of all the other variables.
    pub rest: Vec<Field>,
    pub domain: Domain,
}

/// By their codes.
#[derive(Clone, Debug, PartialEq)]
pub struct Kept {
    /// The values that every pattern of the hint keeps.
    pub common: Vec<u64>,
    pub own: Vec<u64>,
    /// Whether a move is paid for only if it displaces one of `own`, so that patterns can be added.
    pub is_additive: bool,
}

impl Items {
    /// `None` unless the variable is an array of single values.
    pub fn new(layout: &Layout, variable: usize) -> Option<Items> {
        let stored = &layout.variables[variable];
        let Domain::Array { item, length, .. } = &stored.domain else { return None };
        let (bits, domain) = (item.scalar_bits()?, (**item).clone());
        let place = |at: usize| {
            let field = stored.fields[at / per_field(bits)];
            Field { bits, shift: field.shift + (at % per_field(bits)) as u32 * bits, ..field }
        };
        Some(Items { places: (0..*length).map(place).collect(), rest: layout.fields_but(variable), domain })
    }

    pub fn rest_bits(&self) -> u32 {
        self.rest.iter().map(|field| field.bits).sum()
    }

    pub fn codes<'s>(&'s self, state: &'s [u64]) -> impl Iterator<Item = u64> + 's {
        self.places.iter().map(|place| place.read(state))
    }

    /// At most how many states a pattern has, if the moves only rearrange the items of this state.
    pub fn arrangements(&self, kept: &Kept, state: &[u64]) -> f64 {
        let (mut ways, mut free) = (f64::from(self.rest_bits()).exp2(), self.places.len() as f64);
        for code in kept.all() {
            for copy in 1..=self.codes(state).filter(|&own| own == code).count() {
                (ways, free) = (ways * free / copy as f64, free - 1.0);
            }
        }
        ways
    }
}

impl Kept {
    pub fn all(&self) -> impl Iterator<Item = u64> {
        self.common.iter().chain(&self.own).copied()
    }
}
