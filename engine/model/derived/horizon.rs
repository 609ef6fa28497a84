//! How far from the starts the ground rules tell the whole truth.
//!
//! Every other proof takes a move that fails for one that is refused. That is right only for as long as no state of a
//! hazard has been reached. So each hazard is either ruled out, or the cost of reaching it is bounded from below.

use super::Derived;
use crate::lang::Span;
use crate::limits::Effort;
use crate::model::ground::{Cause, Code, Codes, Conditions, Hazard, Rule, codes_of};
use indexmap::IndexMap;

/// What is derived holds of the solutions that cost no more than this.
#[derive(Clone, Copy, Debug)]
pub struct Horizon {
    pub cost: u64,
    /// Those of the nearest hazard.
    pub cause: Cause,
    pub span: Span,
}

impl Derived {
    /// The conditions with all that the facts add to them, unless no admitted state meets them.
    pub(super) fn possible(&self, conditions: &Conditions) -> Option<Conditions> {
        let test = self.reachable.narrowed(&Rule::testing(conditions.clone()))?;
        self.conserved.may_hold(|var| self.reachable.allowed(&test, var)).then_some(test.conditions)
    }

    /// Leaves the hazards that an admitted state may meet, each once.
    pub(super) fn narrow_hazards(&mut self, effort: &Effort) -> Option<()> {
        let mut left = IndexMap::new();
        for hazard in std::mem::take(&mut self.ground.hazards) {
            effort.spend(8 + 3 * hazard.conditions.len() + self.reachable.atoms() / 16)?;
            if let Some(conditions) = self.possible(&hazard.conditions) {
                left.entry((conditions.clone(), hazard.cause)).or_insert(Hazard { conditions, ..hazard });
            }
        }
        self.ground.hazards = left.into_values().collect();
        Some(())
    }

    /// `None` if no hazard can be reached from these starts.
    pub fn horizon(&self, starts: &[Vec<Code>], effort: &Effort) -> Option<Horizon> {
        let mut hazards: Vec<&Hazard> = self.ground.hazards.iter().collect();
        self.retain_within_sums(&mut hazards, starts, effort);
        let at = |cost, hazard: &Hazard| Horizon { cost, cause: hazard.cause, span: hazard.span };
        let first = hazards.first()?;
        // Such a move leads to states of which nothing is known.
        if let Some(hazard) = hazards.iter().find(|hazard| hazard.cause == Cause::NotFollowed) {
            return Some(at(0, hazard));
        }
        let (free, priced): (Vec<&Rule>, Vec<&Rule>) =
            self.ground.rules.iter().chain(&self.ground.swaps).partition(|rule| rule.cost == 0);
        let step = priced.iter().map(|rule| rule.cost).min().unwrap_or(0);
        let at_start = |(var, all): (usize, &Codes)| codes_of(all.len(), starts.iter().map(|start| start[var].into()));
        let (mut values, mut cost): (Vec<Codes>, u64) =
            (self.reachable.values.iter().enumerate().map(at_start).collect(), 0);
        loop {
            while self.spread(&free, &mut values, effort) {}
            let met = hazards.iter().find(|hazard| may_hold(&hazard.conditions, &values));
            if met.is_some() || effort.spend(hazards.len()).is_none() {
                return Some(at(cost, met.unwrap_or(first)));
            } else if !self.spread(&priced, &mut values, effort) {
                return effort.is_spent().then(|| at(cost, first));
            }
            cost = cost.saturating_add(step);
        }
    }

    /// Adds the values that one more of these rules can give, and says whether there were any, and effort for them.
    fn spread(&self, rules: &[&Rule], values: &mut [Codes], effort: &Effort) -> bool {
        let (before, mut steps) = (values.to_vec(), rules.len() + values.len());
        for rule in rules.iter().filter(|rule| may_hold(&rule.conditions, &before)) {
            for (target, write) in &rule.effects {
                let source = write.source().unwrap_or(*target);
                for code in self.reachable.allowed(rule, source).intersection(&before[source]) {
                    values[*target].insert(write.of(code).into());
                    steps += 1;
                }
            }
        }
        effort.spend(steps / 4).is_some() && values != before
    }
}

fn may_hold(conditions: &Conditions, values: &[Codes]) -> bool {
    conditions.iter().all(|(var, codes)| !codes.is_disjoint(&values[*var]))
}
