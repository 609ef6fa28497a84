//! Exact expectations modulo a prime, where there is no choice to make. The expectation must be finite.

use super::elimination::{Numbers, eliminate, has_exit};
use super::{Arithmetic, Graph, Outcome, Position};
use crate::limits::Halt;
use crate::search::graph::Node;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;
use std::cell::RefCell;

const MAX_KEPT_INVERSES: usize = 1 << 20;

pub struct Modular {
    modulus: u64,
    inverses: RefCell<FxHashMap<u64, u64>>,
}

impl Modular {
    pub fn new(modulus: u64) -> Modular {
        Modular { modulus, inverses: RefCell::default() }
    }
}

fn has_choice() -> Halt {
    error!("a value modulo a prime cannot say which choice is best, and this spec has a choice to make").into()
}

impl Numbers for Modular {
    type Number = u64;

    fn of(&self, number: i64) -> u64 {
        number.rem_euclid(self.modulus as i64) as u64
    }

    fn add(&self, a: u64, b: u64) -> u64 {
        (a + b).min((a + b).wrapping_sub(self.modulus))
    }

    fn multiply(&self, a: u64, b: u64) -> u64 {
        a.checked_mul(b).map_or_else(
            || (u128::from(a) * u128::from(b) % u128::from(self.modulus)) as u64,
            |product| product % self.modulus,
        )
    }

    fn inverse(&self, number: u64) -> Result<u64, Halt> {
        let known = &mut *self.inverses.borrow_mut();
        if let Some(&inverse) = known.get(&number) {
            return Ok(inverse);
        }
        let inverse =
            BigUint::from(number).modinv(&self.modulus.into()).and_then(|inverse| u64::try_from(inverse).ok());
        let inverse = inverse
            .ok_or_else(|| error!("this takes a division by a number that has no inverse modulo {}", self.modulus))?;
        known.extend((known.len() < MAX_KEPT_INVERSES).then_some((number, inverse)));
        Ok(inverse)
    }
}

impl Arithmetic for Modular {
    type Value = u64;

    fn value(
        &self,
        position: Position,
        outcomes: impl Iterator<Item = (Outcome, Option<u64>)>,
    ) -> Result<Option<u64>, Halt> {
        let (mut sum, mut leaving, mut stays, mut choices) = (0, None, false, 0);
        for (outcome, next) in outcomes {
            let chance = self.chance(outcome)?;
            sum = self.add(sum, self.multiply(chance, self.add(self.of(outcome.reward), next.unwrap_or(0))));
            leaving = next.map(|_| self.add(leaving.unwrap_or(0), chance)).or(leaving);
            (stays, choices) = (stays || next.is_none(), choices + usize::from(outcome.is_last));
        }
        match (choices, leaving) {
            (0, _) => Ok(Some(self.of(position.ending.unwrap_or(0)))),
            (1, Some(leaving)) if stays => Ok(Some(self.multiply(sum, self.inverse(leaving)?))),
            (1, leaving) => Ok(leaving.map(|_| sum)),
            _ => Err(has_choice()),
        }
    }

    fn solve_cycles(&self, graph: &Graph, component: &[Node], values: &mut [u64]) -> Result<(), Halt> {
        let policy = graph.only_policy(component).ok_or_else(has_choice)?;
        // Play that never ends is worth 0, which the values are already.
        if has_exit(graph, component) {
            eliminate(self, graph, component, &policy, values, usize::MAX).map(drop)
        } else {
            Ok(())
        }
    }
}
