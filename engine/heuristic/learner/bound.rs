//! The bound that a learner has come to.

use crate::heuristic::breakpoints::Breakpoints;
use crate::heuristic::lookup::Lookup;
use crate::heuristic::saturated::SaturatedTables;
use crate::heuristic::stacks::Stacks;
use crate::heuristic::tour::Tour;
use crate::lang::counted;
use crate::limits::Halt;
use crate::search::Heuristic;
use std::sync::Arc;

/// The greatest of the bounds that have proved their worth.
#[derive(Clone, Default)]
pub struct DerivedBound {
    pub(super) breakpoints: Option<Arc<Breakpoints>>,
    pub(super) stacks: Option<Arc<Stacks>>,
    pub(super) tour: Option<Arc<Tour>>,
    pub(super) saturated: Option<Arc<SaturatedTables>>,
    /// With what they are, in words.
    pub(super) tables: Option<Arc<(Lookup, Vec<String>)>>,
    pub(super) words: usize,
}

impl DerivedBound {
    pub(super) fn with_tables(&self, tables: Option<Arc<(Lookup, Vec<String>)>>) -> DerivedBound {
        DerivedBound { tables, ..self.clone() }
    }

    /// What it is made of, in words.
    pub fn parts(&self) -> Vec<String> {
        let direct = [
            self.breakpoints.as_ref().map(|own| {
                let facing = if own.has_sides() { ", facing as in the goal" } else { "" };
                format!("the neighbours that are still to be brought together{facing}")
            }),
            self.stacks.as_ref().map(|_| "the items that are still to be taken off their stacks".to_owned()),
            self.tour.as_ref().map(|_| "a spanning tree of the places that are still to be visited".to_owned()),
            self.saturated.as_ref().map(|own| {
                format!("a sum of {} that share out the costs of the moves", counted(own.count(), "small table"))
            }),
        ];
        direct.into_iter().flatten().chain(self.tables.iter().flat_map(|tables| tables.1.clone())).collect()
    }
}

impl Heuristic for DerivedBound {
    fn bounds(&self, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        self.bounds_up_to(states, None, out)
    }

    fn bounds_up_to(&self, states: &[u64], limits: Option<&[i64]>, out: &mut Vec<i64>) -> Result<(), Halt> {
        out.clear();
        out.resize(states.len() / self.words, 0);
        self.breakpoints.iter().for_each(|breakpoints| breakpoints.raise(states, out));
        self.stacks.iter().for_each(|stacks| stacks.raise(states, self.words, out));
        self.tour.iter().for_each(|tour| tour.raise(states, out));
        self.tables.iter().for_each(|tables| tables.0.raise(states, limits, out));
        self.saturated.iter().for_each(|saturated| saturated.raise(states, out));
        Ok(())
    }
}
