//! Tries saturated cost partitioning beside the large tables, for as long as it keeps up with them.

use super::{Learner, mean};
use crate::heuristic::saturated::SaturatedTables;
use crate::limits::{Budget, Effort};
use crate::search::Heuristic;
use std::sync::Arc;

pub const FIRST_EFFORT: u64 = 200_000;
const EFFORT_GROWTH: u64 = 4;
/// It is slow to look up, so it must add this share to the mean bound.
pub const LEAST_GAIN: f64 = 0.03;
/// It is not tried again if by itself it gives less than this share of that.
const HOPELESS: f64 = 0.75;

impl Learner {
    pub(super) fn saturate(&mut self, allowed: u64, budget: &Budget) -> Option<()> {
        (allowed >= self.next_saturation).then_some(())?;
        // One that gains nothing waits for longer.
        self.next_saturation = allowed.saturating_mul(EFFORT_GROWTH * EFFORT_GROWTH);
        let tables = SaturatedTables::new(
            self.views.last()?,
            &self.derived,
            &self.atoms,
            self.words,
            &Effort::new(allowed, budget),
        )?;
        let (mut own, mut known) = (vec![0; self.atoms.len()], vec![0; self.atoms.len()]);
        tables.raise(&self.judged, &mut own);
        self.bound.iter().try_for_each(|bound| bound.bounds(&self.judged, &mut known)).ok()?;
        let score = mean(own.iter().zip(known).map(|(own, known)| known.max(*own)));
        if mean(own.iter().copied()) < HOPELESS * self.score {
            self.next_saturation = u64::MAX;
        }
        (score > self.score * (1.0 + LEAST_GAIN)).then_some(())?;
        self.next_saturation = allowed.saturating_mul(EFFORT_GROWTH);
        self.direct.saturated = Some(Arc::new(tables));
        self.take(self.direct.with_tables(self.bound.as_ref().and_then(|bound| bound.tables.clone())));
        Some(())
    }
}
