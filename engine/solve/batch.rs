//! Works through the cases of an input on several threads, and delivers the results in order as they become known.

use super::Solver;
use crate::lang::{Case, Cases};
use crate::limits::{in_parallel, locked};
use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex};

pub struct Batch<'b> {
    pub solver: &'b Solver,
    pub is_parallel: bool,
    /// How many finished cases may wait behind a slow one.
    pub most_waiting: usize,
}

/// The results that wait for an earlier one.
struct Waiting<T, D> {
    next: usize,
    results: BTreeMap<usize, T>,
    deliver: D,
}

impl Batch<'_> {
    /// `case_of` gives the case of an item that has one.
    pub fn run<I, T: Send>(
        &self,
        items: impl Iterator<Item = I> + Send,
        case_of: fn(&I) -> Option<&Case>,
        work: impl Fn(I) -> T + Sync,
        deliver: impl FnMut(T) + Send,
    ) {
        let (solver, items, has_room) = (self.solver, Mutex::new(items.fuse().enumerate()), Condvar::new());
        let waiting = Mutex::new(Waiting { next: 0, results: BTreeMap::new(), deliver });
        let take = || {
            // The place is taken under the lock, and so in the order of the input.
            let mut items = locked(&items);
            items.next().map(|(index, item)| (case_of(&item).and_then(|case| solver.take_place(case)), index, item))
        };
        let serve = |_| {
            while let Some((place, index, item)) = take() {
                let result = work(item);
                drop(place);
                let mut waiting = locked(&waiting);
                if waiting.add(index, result) >= self.most_waiting {
                    has_room.notify_all();
                }
                drop(has_room.wait_while(waiting, |waiting| waiting.results.len() >= self.most_waiting));
            }
        };
        let has_several = self.is_parallel && solver.spec.cases != Cases::One;
        in_parallel(0..if has_several { solver.options.threads() } else { 1 }, serve);
    }
}

impl<T, D: FnMut(T)> Waiting<T, D> {
    /// Delivers all that are now due, and says how many there were before.
    fn add(&mut self, index: usize, result: T) -> usize {
        self.results.insert(index, result);
        let before = self.results.len();
        while let Some(due) = self.results.remove(&self.next) {
            (self.deliver)(due);
            self.next += 1;
        }
        before
    }
}
