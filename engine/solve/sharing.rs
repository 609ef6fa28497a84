//! How the cases of one input share threads, memory and what is derived.

use super::case_order::{CaseOrder, Place, Series};
use super::knowledge::Library;
use super::{Algorithm, Room, Solver, Stats};
use crate::lang::{Case, Cases, Evaluated};
use crate::limits::{Budget, Halt, Limit};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

/// A spec and its rewritings have one of these between them.
#[derive(Default)]
pub struct Shared {
    pub library: Library,
    pub order: CaseOrder,
    threads: OnceLock<usize>,
    /// The cases under way, which share the threads, and how many have been begun in all.
    busy: AtomicUsize,
    begun: AtomicUsize,
    /// Held alone by a case that needs all of the memory.
    memory: RwLock<()>,
}

impl Shared {
    /// Also says whether any other case was under way meanwhile.
    fn while_busy<T>(&self, work: impl FnOnce() -> T) -> (T, bool) {
        let (others, ticket) = (self.busy.fetch_add(1, Relaxed), self.begun.fetch_add(1, Relaxed));
        let result = work();
        self.busy.fetch_sub(1, Relaxed);
        (result, others > 0 || self.begun.load(Relaxed) > ticket + 1)
    }

    /// As `CaseOrder::wait`. A case that waits uses neither its time nor its thread.
    pub fn wait_for_earlier(&self, case: &Case, distance: usize, budget: &Budget) -> Option<Arc<Series>> {
        self.busy.fetch_sub(1, Relaxed);
        let series = budget.off_the_clock(|| self.order.wait(case.number, distance));
        self.busy.fetch_add(1, Relaxed);
        series
    }
}

impl Solver {
    /// Cases take their places in the order of the input, so that their paths repeat.
    pub(super) fn take_place(&self, case: &Case) -> Option<Place<'_>> {
        (self.spec.cases != Cases::One).then(|| self.shared.order.enter(case, &self.rule_facts))?
    }

    /// Tries beside other cases. If memory runs out it tries again alone, and then on disk, so that whether a case is
    /// answered does not depend on its neighbours.
    pub(super) fn with_room<T>(
        &self,
        case: &Case,
        budget: &Budget,
        work: impl Fn(Room, &mut Stats) -> Evaluated<T>,
    ) -> (Evaluated<T>, Stats) {
        let (shared, mut stats) = (&*self.shared, Stats::new(&self.options, case));
        let is_short =
            |result: &Evaluated<T>| matches!(result, Err(Halt::Limit(Limit::Memory))) && case.stopped.is_none();
        let attempt = |room: Room, stats: &mut Stats| {
            budget.recount();
            stats.remarks.clear();
            stats.refutations.clear();
            shared.while_busy(|| work(room, stats))
        };
        let in_company = shared.memory.read().unwrap_or_else(PoisonError::into_inner);
        let (mut result, had_company) = attempt(Room::Memory, &mut stats);
        drop(in_company);
        if is_short(&result) {
            let had_tables = shared.order.give_up();
            let _alone = shared.memory.write().unwrap_or_else(PoisonError::into_inner);
            if (shared.library.clear() || had_tables) && case.number > 1 || had_company {
                result = attempt(Room::Memory, &mut stats).0;
            }
            if is_short(&result) && stats.can_spill && stats.algorithm != Algorithm::Bfs.name() {
                result = attempt(Room::Tight, &mut stats).0;
            }
            if is_short(&result) && cfg!(hosted) && self.options.disk_cap() > 0 && stats.can_spill {
                result = attempt(Room::Disk, &mut stats).0;
            }
        }
        stats.close(&self.options, budget, if result.is_ok() { "replay" } else { "search" });
        (result, stats)
    }

    /// A case that has company may fit in memory once it is alone.
    pub(super) fn may_spill(&self) -> bool {
        self.options.disk_cap() > 0 && self.shared.busy.load(Relaxed) == 1
    }

    pub(super) fn free_threads(&self) -> usize {
        let others = self.shared.busy.load(Relaxed).saturating_sub(1);
        self.shared.threads.get_or_init(|| self.options.threads()).saturating_sub(others).max(1)
    }
}
