//! Lets the cases of an input share their tables where a path is wanted.
//!
//! Which best path is found depends on the tables, so a case must get the same ones however the threads run. Cases with
//! the same rules therefore use their tables one after the other. Until one of them has needed any, they run side by side.

use super::knowledge::{Knowledge, Learning};
use crate::lang::{Case, Value, are_same};
use crate::limits::locked;
use crate::model::{RuleFacts, Task};
use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};

/// A case may begin while so many before it are under way, and so cannot know at once whether those need tables.
pub const LOOKAHEAD: usize = 32;

/// Consecutive cases whose moves and goal read the same constants.
#[derive(Default)]
pub struct Series {
    constants: Vec<Value>,
    /// The first case to need tables, and the facts that they are built from.
    pub founder: OnceLock<(usize, Arc<Knowledge>)>,
    pub learning: Arc<Learning>,
}

#[derive(Default)]
struct Queue {
    under_way: BTreeMap<usize, Arc<Series>>,
    latest: Option<Arc<Series>>,
    is_given_up: bool,
}

#[derive(Default)]
pub struct CaseOrder {
    queue: Mutex<Queue>,
    has_changed: Condvar,
}

/// Later cases wait for a case until it leaves, or this is dropped.
pub struct Place<'o> {
    order: &'o CaseOrder,
    number: usize,
}

impl CaseOrder {
    /// `None` if the case has its place already.
    pub fn enter(&self, case: &Case, facts: &RuleFacts) -> Option<Place<'_>> {
        let read = [Task::Moves, Task::Goal].into_iter().flat_map(|task| &facts.constants_read[task as usize]);
        let constants = || read.clone().map(|&at| &case.constants.values[at]);
        let queue = &mut *locked(&self.queue);
        if queue.is_given_up || queue.under_way.contains_key(&case.number) {
            return None;
        }
        queue.latest.take_if(|series| !series.constants.iter().zip(constants()).all(|(a, b)| are_same(a, b)));
        let new_series = || Arc::new(Series { constants: constants().cloned().collect(), ..Series::default() });
        queue.under_way.insert(case.number, queue.latest.get_or_insert_with(new_series).clone());
        Some(Place { order: self, number: case.number })
    }

    /// A case's series, once those of its cases that are at least `distance` earlier have ended.
    pub fn wait(&self, number: usize, distance: usize) -> Option<Arc<Series>> {
        let must_wait = |queue: &mut Queue| {
            let mut earlier = queue.under_way.range(..(number + 1).saturating_sub(distance));
            queue.under_way.get(&number).is_some_and(|own| earlier.any(|(_, other)| Arc::ptr_eq(own, other)))
        };
        let queue = self.has_changed.wait_while(locked(&self.queue), must_wait);
        queue.unwrap_or_else(PoisonError::into_inner).under_way.get(&number).cloned()
    }

    /// For a case that has no more use for the tables.
    pub fn leave(&self, number: usize) {
        let mut queue = locked(&self.queue);
        if queue.under_way.remove(&number).is_some() && !queue.under_way.is_empty() {
            self.has_changed.notify_all();
        }
    }

    /// Frees the tables and ends all waiting, for a case that needs the memory to itself. Says whether there were any.
    pub fn give_up(&self) -> bool {
        let queue = std::mem::replace(&mut *locked(&self.queue), Queue { is_given_up: true, ..Queue::default() });
        self.has_changed.notify_all();
        queue.latest.is_some_and(|series| series.founder.get().is_some())
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.order.leave(self.number);
    }
}
