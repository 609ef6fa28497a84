//! Lets a case begin with the largest tables that a checkpoint has for its rules, without earning them again.

use super::Learner;
use super::building::Means;
use crate::checkpoint::{CaseCheckpoint, Fingerprint, Log};
use crate::heuristic::partition::{Order, Scheme};
use crate::limits::Budget;

/// Ends each list of factors in an entry.
const END: u64 = u64::MAX;
/// Tables of fewer states in all are soon earned.
const LEAST_STATES: f64 = 5e5;

impl Learner {
    /// Patterns are lists of factors, and so mean the same only in the very same views.
    fn choices(&self, kept: &CaseCheckpoint) -> Log {
        Log::open(&kept.checkpoint, "patterns", Fingerprint::of(&self.views))
    }

    pub(super) fn offer_for_adoption(&self, kept: &CaseCheckpoint, scheme: &Scheme, patterns: &[Vec<usize>]) {
        let states = self.states(scheme, patterns);
        if states < LEAST_STATES {
            return;
        }
        let mut head = vec![states as u64, kept.fingerprint.words()[0], scheme.view as u64, scheme.is_additive.into()];
        for factors in std::iter::once(&scheme.shared).chain(patterns) {
            head.extend(factors.iter().map(|&factor| factor as u64).chain([END]));
        }
        let mut log = self.choices(kept);
        if log.entries.iter().all(|entry| entry.head != head) {
            log.write(&head, &[]);
        }
    }

    /// Those that this very case has left count only if it `takes_own`.
    pub fn adopt(&mut self, kept: &CaseCheckpoint, takes_own: bool, threads: usize, budget: &Budget) {
        if std::mem::replace(&mut self.has_tried_adoption, true) {
            return;
        }
        let (log, room) = (self.choices(kept), budget.limits.free_memory() / 2);
        let heads = log.entries.iter().map(|entry| &entry.head[..]);
        let usable = heads.filter(|head| (takes_own || head[1] != kept.fingerprint.words()[0]) && head[0] <= room);
        let Some([states, _, view, is_additive, lists @ .., END]) = usable.max() else { return };
        let mut lists = lists.split(|&word| word == END).map(|list| list.iter().map(|&at| at as usize).collect());
        let scheme = Scheme {
            view: *view as usize,
            shared: lists.next().unwrap_or_default(),
            dealt: Vec::new(),
            is_additive: *is_additive != 0,
            order: Order::Declared,
        };
        let means = Means { allowed: u64::MAX / 2, threads, checkpoint: Some(&kept.checkpoint), budget };
        let is_larger = *states as f64 > self.built_states;
        if is_larger && let Some(built) = budget.off_the_clock(|| self.build(&scheme, lists.collect(), means)) {
            self.built_states = built.states;
            self.take_if_better(&scheme, built);
        }
    }
}
