//! Breadth-first search, for spaces whose moves all cost the same.
//!
//! It holds the visited set and two layers. For a path it keeps the earlier layers too, and finds each state's parent
//! by expanding them again, so no parent is ever stored.

use super::Query;
pub use super::layer::Layered;
use super::layer::{Findings, Ledger, Scout, batch_length, in_parallel};
use super::store::{Outbox, Visited};
use crate::limits::Halt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// A layer of fewer words is not worth starting threads for.
const PARALLEL_WORDS: usize = 1 << 13;
/// After so many states it pays to compile the moves again, with the test of the bitmap inside them.
const SIFTING_STATES: u64 = 1 << 18;
/// The batches that a thread takes at a time.
const SHARE: usize = 8;

#[derive(Default)]
#[repr(align(128))]
struct Worker {
    scout: Scout,
    /// Its part of the next layer.
    fresh: Vec<u64>,
    /// Work since the limits were last looked at, and the new states in it.
    work: usize,
    uncounted: usize,
}

impl Worker {
    /// Says whether to go on with the layer.
    #[inline]
    fn visit(&mut self, query: &Query, states: &[u64], outbox: &mut Outbox) -> Result<bool, Halt> {
        for batch in states.chunks(batch_length(query.space.words())) {
            let (before, mut rest) = (self.fresh.len(), batch);
            if let Some(bitmap) = outbox.near_bitmap().filter(|_| query.budget.states() >= SIFTING_STATES) {
                rest = &batch[query.space.expand_unseen(batch, bitmap, &mut self.scout.successors)?..];
                self.fresh.extend_from_slice(&self.scout.successors.states);
                self.work += 2 * batch.len();
            }
            if !rest.is_empty() {
                self.scout.expand(query, rest)?;
                outbox.admit(&self.scout.successors.states, &mut self.fresh, query.budget)?;
                self.work += self.scout.successors.states.len() + 16;
            }
            if !self.take_in(query, before)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline]
    fn take_in(&mut self, query: &Query, before: usize) -> Result<bool, Halt> {
        self.scout.judge(query, &self.fresh[before..])?;
        self.uncounted += self.fresh.len() - before;
        if self.scout.has_enough(query) {
            return Ok(false);
        }
        if self.work >= 1 << 13 || query.budget.limits.max_states.is_some() {
            self.work = 0;
            self.count(query).and_then(|()| query.budget.poll())?;
        }
        Ok(true)
    }

    fn count(&mut self, query: &Query) -> Result<(), crate::limits::Limit> {
        query.budget.count((std::mem::take(&mut self.uncounted) / query.space.words()) as u64)
    }

    #[inline]
    fn finish(&mut self, query: &Query, outbox: &mut Outbox) -> Result<(), Halt> {
        let before = self.fresh.len();
        outbox.flush(&mut self.fresh, query.budget)?;
        if self.fresh.len() > before {
            self.take_in(query, before)?;
        }
        Ok(())
    }
}

pub fn search(query: &Query, max_depth: Option<u64>) -> Result<Layered, Halt> {
    let words = query.space.words();
    let (mut visited, mut ledger) = (Visited::new(words, query.space.bits()), Ledger::default());
    let (mut workers, mut layer) = (vec![Worker::default()], vec![Vec::new()]);
    let (mut history, mut ends) = (Vec::new(), vec![0]);
    visited.outbox().admit(query.starts, &mut workers[0].fresh, query.budget)?;
    workers[0].take_in(query, 0)?;
    loop {
        let (mut findings, mut size) = (Findings::default(), 0);
        for (worker, part) in workers.iter_mut().zip(&mut layer) {
            findings.merge(std::mem::take(&mut worker.scout.findings));
            std::mem::swap(part, &mut worker.fresh);
            worker.fresh.clear();
            size += part.len();
        }
        if !ledger.close(query, size / words, findings, max_depth)? {
            break;
        }
        if query.wants_path {
            query.budget.room_for(size * 8)?;
            layer.iter().for_each(|part| history.extend_from_slice(part));
            ends.push(history.len());
        }
        visited.tune(query.budget)?;
        let threads = if size < PARALLEL_WORDS { 1 } else { (query.threads)() };
        if threads > 1 {
            workers.resize_with(threads.max(workers.len()), Worker::default);
            layer.resize_with(workers.len(), Vec::new);
            expand_in_parallel(query, &layer, &mut workers, visited.outboxes(threads, query.budget)?)?;
            continue;
        }
        let mut outbox = visited.outbox();
        for part in &layer {
            if !workers[0].visit(query, part, &mut outbox)? {
                break;
            }
        }
        workers[0].finish(query, &mut outbox)?;
    }
    drop(visited);
    // The search is over, so passing the cap on states no longer matters.
    workers.iter_mut().for_each(|worker| worker.count(query).unwrap_or(()));
    ledger.finish(query, |depth, visit| visit(&history[ends[depth]..ends[depth + 1]]))
}

fn expand_in_parallel(
    query: &Query,
    layer: &[Vec<u64>],
    workers: &mut [Worker],
    outboxes: Vec<Outbox>,
) -> Result<(), Halt> {
    // Each thread begins with the part that it made, which is warm in its cache, and then helps with the others.
    let share = SHARE * batch_length(query.space.words());
    let taken: Vec<AtomicUsize> = layer.iter().map(|_| AtomicUsize::new(0)).collect();
    let results = in_parallel(workers.iter_mut().zip(outboxes).enumerate(), |(own, (worker, mut outbox))| {
        let mut run = || {
            for part in (own..layer.len()).chain(0..own) {
                while let Some(states) = layer[part].chunks(share).nth(taken[part].fetch_add(1, Relaxed)) {
                    if !worker.visit(query, states, &mut outbox)? {
                        return Ok(false);
                    }
                }
            }
            worker.finish(query, &mut outbox).map(|()| true)
        };
        let result = run();
        if !matches!(result, Ok(true)) {
            taken.iter().for_each(|taken| taken.store(usize::MAX / 2, Relaxed));
        }
        result
    });
    results.into_iter().try_for_each(|result| result.map(drop))
}
