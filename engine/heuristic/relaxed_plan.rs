//! The number of operators in a relaxed plan (Hoffmann and Nebel's FF). It is no bound.

use super::relaxed::{DeleteRelaxation, Exploration, UNREACHED};
use crate::search::preferred::Guide;

pub struct RelaxedPlans<'r> {
    relaxed: &'r DeleteRelaxation,
    own: Exploration,
    /// What the last plan needs, and gets by its first steps.
    first_aims: Vec<u32>,
}

impl<'r> RelaxedPlans<'r> {
    pub fn new(relaxed: &'r DeleteRelaxation) -> RelaxedPlans<'r> {
        RelaxedPlans { relaxed, own: relaxed.exploration(), first_aims: Vec::new() }
    }
}

impl Guide for RelaxedPlans<'_> {
    fn guess(&mut self, state: &[u64]) -> Option<i64> {
        const MOST: u64 = 1 << 40;
        let RelaxedPlans { relaxed, own, first_aims } = self;
        own.steps = 0;
        relaxed.explore(state, own, |operator, _, costs| {
            operator.needs.iter().fold(1, |sum, &atom| MOST.min(sum + costs[atom as usize]))
        });
        relaxed.charge(own);
        first_aims.clear();
        (own.costs[relaxed.goal as usize] != UNREACHED).then_some(())?;
        let (mut pending, mut length) = (vec![relaxed.goal], -1);
        while let Some(atom) = pending.pop() {
            let (cost, cause) = (own.costs[atom as usize], own.causes[atom as usize] as usize);
            first_aims.extend((cost == 1).then_some(atom));
            if cost > 0 && std::mem::replace(&mut own.missing[cause], 1) == 0 {
                pending.extend(&relaxed.operators[cause].needs);
                length += 1;
            }
        }
        first_aims.sort_unstable();
        Some(length)
    }

    fn prefers(&self, next: &[u64]) -> bool {
        self.relaxed
            .atoms_of(next)
            .any(|atom| self.own.costs[atom as usize] == 1 && self.first_aims.binary_search(&atom).is_ok())
    }
}
