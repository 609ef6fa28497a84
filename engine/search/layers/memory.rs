//! Layers in memory: the visited set and two layers, and for a path the earlier layers too.

use super::{Expander, Findings, Layer, Layers, ListedLayers, Source, Visit, batch_length};
use crate::limits::{Halt, Limit, in_parallel};
use crate::search::Query;
use crate::search::nodes::Stop;
use crate::search::store::{Inserter, Visited};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// A layer of fewer words is not worth starting threads for.
const PARALLEL_WORDS: usize = 1 << 13;
/// After so many states it pays to compile the moves again, with the test of the bitmap inside them.
const FUSING_STATES: u64 = 1 << 18;
/// What the buffers have room for at first. The allocator keeps blocks of this size at hand.
const FIRST_WORDS: usize = 128;
/// The batches that a thread takes at a time.
const SHARE: usize = 8;

#[derive(Default)]
#[repr(align(128))]
struct Worker {
    expander: Expander,
    /// Its part of the next layer.
    fresh: Vec<u64>,
    /// Work since the limits were last looked at, and the new states in it.
    work: usize,
    uncounted: usize,
    /// The words of the states expanded in this layer, and of their successors.
    tallies: [usize; 2],
}

impl Worker {
    /// Says whether to go on with the layer.
    #[inline]
    fn visit(&mut self, query: &Query, states: &[u64], inserter: &mut Inserter) -> Result<bool, Halt> {
        for batch in states.chunks(batch_length(query.space.words())) {
            let (before, mut rest) = (self.fresh.len(), batch);
            let may_fuse = || query.budget.states() >= FUSING_STATES && query.share.is_none();
            if let Some(bitmap) = inserter.near_bitmap().filter(|_| may_fuse()) {
                let expanded = query.space.expand_unseen(batch, bitmap, &mut self.expander.successors);
                // What is marked in the bitmap must be in the layer, even if a limit was met.
                self.fresh.extend_from_slice(&self.expander.successors.states);
                rest = &batch[expanded?..];
                self.work += 2 * batch.len();
                // These successors are tested inside native code, so only the new ones are seen.
                self.tallies[1] += 2 * self.expander.successors.states.len();
                query.budget.note_uncounted_successors();
            }
            if !rest.is_empty() {
                self.expander.expand(query, rest)?;
                let insert = |own: &[u64]| Ok(inserter.insert(own, &mut self.fresh, query.budget)?);
                query.route(&self.expander.successors.states, insert)?;
                self.work += self.expander.successors.states.len() + 16;
                self.tallies[1] += self.expander.successors.states.len();
            }
            self.tallies[0] += batch.len();
            if !self.take_in(query, before)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline]
    fn take_in(&mut self, query: &Query, before: usize) -> Result<bool, Halt> {
        self.expander.examine(query, &self.fresh[before..])?;
        self.uncounted += self.fresh.len() - before;
        if self.expander.has_enough(query) {
            return Ok(false);
        }
        if self.work >= 1 << 13 || query.budget.limits.max_states.is_some() {
            self.work = 0;
            self.count(query).and_then(|()| query.budget.poll())?;
        }
        Ok(true)
    }

    fn count(&mut self, query: &Query) -> Result<(), Limit> {
        query.budget.count((std::mem::take(&mut self.uncounted) / query.space.words()) as u64)
    }

    #[inline]
    fn finish(&mut self, query: &Query, inserter: &mut Inserter) -> Result<(), Halt> {
        let before = self.fresh.len();
        inserter.flush(&mut self.fresh, query.budget)?;
        if self.fresh.len() > before {
            self.take_in(query, before)?;
        }
        Ok(())
    }
}

pub struct MemoryLayers<'q> {
    query: &'q Query<'q>,
    visited: Visited,
    workers: Vec<Worker>,
    /// The last layer, in the parts that the workers made. It is empty before the first.
    last: Vec<Vec<u64>>,
    /// The layers before the last, end to end, and where each ends.
    history: Vec<u64>,
    ends: Vec<usize>,
    /// How many layers are whole.
    layers: usize,
}

impl<'q> MemoryLayers<'q> {
    /// With `may_use_bitmap`, the visited set becomes a bitmap once that is not much larger than a hash table.
    pub fn new(query: &'q Query<'q>, may_use_bitmap: bool) -> MemoryLayers<'q> {
        let shape = query.space.shape();
        let visited =
            Visited::new(shape.words, (may_use_bitmap && Visited::may_be_bitmap(shape)).then_some(shape.bits));
        MemoryLayers {
            query,
            visited,
            workers: vec![Worker {
                expander: Expander::with_room(FIRST_WORDS),
                fresh: Vec::with_capacity(FIRST_WORDS),
                ..Worker::default()
            }],
            last: Vec::new(),
            history: Vec::new(),
            ends: vec![0],
            layers: 0,
        }
    }

    /// The last layer is about to give way to the next.
    fn retire_last(&mut self) -> Result<usize, Halt> {
        let (query, words) = (self.query, self.last.iter().map(Vec::len).sum::<usize>());
        if query.wants_path {
            query.budget.room_for(words * 8)?;
            self.last.iter().for_each(|part| self.history.extend_from_slice(part));
            self.ends.push(self.history.len());
        }
        self.visited.tune(query.budget)?;
        Ok(words)
    }

    /// Adds candidates that need no expanding, on one thread.
    fn insert_from(&mut self, source: Source) -> Result<(), Halt> {
        let (query, worker, mut inserter) = (self.query, &mut self.workers[0], self.visited.inserter());
        source(&mut |candidates| {
            let before = worker.fresh.len();
            inserter.insert(candidates, &mut worker.fresh, query.budget)?;
            worker.work += candidates.len();
            worker.take_in(query, before).map(drop)
        })?;
        worker.finish(query, &mut inserter)
    }

    /// Makes a layer of what the workers have found.
    fn collect(&mut self) -> Layer {
        let (mut findings, mut words) = (Findings::default(), 0);
        for (worker, part) in self.workers.iter_mut().zip(&mut self.last) {
            findings.merge(std::mem::take(&mut worker.expander.findings));
            let [expanded, generated] =
                std::mem::take(&mut worker.tallies).map(|words| (words / self.query.space.words()) as u64);
            self.query.budget.tally(expanded, generated);
            // Under a cap on states, only those beside a goal are still uncounted, and then the search is over.
            worker.count(self.query).unwrap_or(());
            std::mem::swap(part, &mut worker.fresh);
            worker.fresh.clear();
            words += part.len();
        }
        self.layers += 1;
        Layer { states: words / self.query.space.words(), findings }
    }

    fn expand_last(&mut self) -> Result<(), Halt> {
        let (query, words) = (self.query, self.retire_last()?);
        let threads = if words < PARALLEL_WORDS { 1 } else { (query.threads)() };
        if threads > 1 {
            self.workers.resize_with(threads.max(self.workers.len()), Worker::default);
            self.last.resize_with(self.workers.len(), Vec::new);
            return expand_in_parallel(
                query,
                &self.last,
                &mut self.workers,
                self.visited.inserters(threads, query.budget)?,
            );
        }
        let mut inserter = self.visited.inserter();
        for part in &self.last {
            if !self.workers[0].visit(query, part, &mut inserter)? {
                break;
            }
        }
        self.workers[0].finish(query, &mut inserter)
    }
}

#[cfg(hosted)]
impl MemoryLayers<'_> {
    /// That of the last whole layer.
    pub(super) fn depth(&self) -> Option<usize> {
        self.layers.checked_sub(1)
    }

    /// After `advance` has filled memory. Every visited state is in a whole layer, or in the part of the next that was made.
    pub(super) fn hand_over(&mut self, disk: &mut super::DiskLayers) -> Result<(), Halt> {
        if self.query.wants_path {
            let mut earlier = 0..self.depth().unwrap_or(0);
            earlier.try_for_each(|depth| disk.take_layer(&mut |visit| self.read_parents(depth, &[], visit)))?;
        } else {
            disk.take_layer(&mut |visit| self.visited.read(visit))?;
        }
        disk.take_layer(&mut |visit| self.read_last(visit))?;
        self.workers.iter_mut().try_for_each(|worker| {
            worker.count(self.query)?;
            disk.begin_layer(&worker.fresh)
        })
    }
}

impl ListedLayers for MemoryLayers<'_> {
    fn read_last(&self, visit: Visit) -> Result<(), Halt> {
        self.last.iter().try_for_each(|part| visit(part))
    }

    fn adopt(&mut self, layer: Source) -> Result<Layer, Stop> {
        self.retire_last().and_then(|_| self.insert_from(layer))?;
        Ok(self.collect())
    }
}

impl Layers for MemoryLayers<'_> {
    fn advance(&mut self) -> Result<Layer, Stop> {
        let query = self.query;
        if self.last.is_empty() {
            self.insert_from(&mut |insert| query.route(query.starts, insert))?;
            self.last.push(Vec::with_capacity(FIRST_WORDS));
        } else {
            self.expand_last()?;
        }
        if query.share.is_some() {
            self.insert_from(&mut |insert| query.drain(insert))?;
        }
        Ok(self.collect())
    }

    fn counts_work(&self) -> bool {
        true
    }

    fn finish(&mut self) {
        self.visited = Visited::new(1, Some(0));
    }

    fn read_parents(&self, depth: usize, _: &[u64], visit: Visit) -> Result<(), Halt> {
        visit(&self.history[self.ends[depth]..self.ends[depth + 1]])
    }
}

fn expand_in_parallel(
    query: &Query,
    layer: &[Vec<u64>],
    workers: &mut [Worker],
    inserters: Vec<Inserter>,
) -> Result<(), Halt> {
    // Each thread begins with the part that it made, which is warm in its cache, and then helps with the others.
    let share = SHARE * batch_length(query.space.words());
    let taken: Vec<AtomicUsize> = layer.iter().map(|_| AtomicUsize::new(0)).collect();
    let results = in_parallel(workers.iter_mut().zip(inserters).enumerate(), |(own, (worker, mut inserter))| {
        let mut run = || {
            for part in (own..layer.len()).chain(0..own) {
                while let Some(states) = layer[part].chunks(share).nth(taken[part].fetch_add(1, Relaxed)) {
                    if !worker.visit(query, states, &mut inserter)? {
                        return Ok(false);
                    }
                }
            }
            worker.finish(query, &mut inserter).map(|()| true)
        };
        let result = run();
        if !matches!(result, Ok(true)) {
            taken.iter().for_each(|taken| taken.store(usize::MAX / 2, Relaxed));
        }
        result
    });
    results.into_iter().try_for_each(|result| result.map(drop))
}
