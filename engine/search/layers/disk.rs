//! Layers on disk, with delayed duplicate detection.
//!
//! States are parted by hash. Each part has a file of all its visited states, in order of depth, and a file of
//! candidates for the next layer. As many candidates as fit are loaded, the visited file is streamed past them, and
//! those that are left are appended to it. The files have no names, so they go however the process ends.

use super::{Expander, Findings, Layer, Layers, ListedLayers, Source, Visit, batch_length};
use crate::limits::{Budget, Halt, Limit, in_parallel, locked};
use crate::search::Query;
use crate::search::nodes::Stop;
use crate::search::store::{Interner, hash, part_of};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Mutex, OnceLock};

const PARTS: usize = 64;
/// The words that are read or written at a time.
const BLOCK: usize = 1 << 12;
/// The same while memory is still full.
const SMALL_BLOCK: usize = 1 << 9;

struct Disk {
    folder: PathBuf,
    used: AtomicU64,
    most: u64,
}

impl Disk {
    fn failure(&self, error: io::Error) -> Halt {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
                Limit::Disk.into()
            }
            _ => error!("cannot keep states in {}: {error}", self.folder.display()).into(),
        }
    }
}

struct StateFile {
    file: File,
    /// In words.
    length: usize,
    longest: usize,
}

impl StateFile {
    fn append(&mut self, words: &[u64], disk: &Disk) -> Result<(), Halt> {
        let growth = 8 * (self.length + words.len()).saturating_sub(self.longest) as u64;
        if disk.used.fetch_add(growth, Relaxed) + growth > disk.most {
            return Err(Limit::Disk.into());
        }
        let placed = self.file.seek(SeekFrom::Start(8 * self.length as u64));
        placed.and_then(|_| self.file.write_all(bytemuck::cast_slice(words))).map_err(|error| disk.failure(error))?;
        self.length += words.len();
        self.longest = self.longest.max(self.length);
        Ok(())
    }

    fn read(&mut self, range: Range<usize>, words: usize, disk: &Disk, visit: Visit) -> Result<(), Halt> {
        if range.is_empty() {
            return Ok(());
        }
        let mut block = vec![0u64; ((4 * BLOCK).div_ceil(words) * words).min(range.len())];
        self.file.seek(SeekFrom::Start(8 * range.start as u64)).map_err(|error| disk.failure(error))?;
        for first in range.clone().step_by(block.len()) {
            block.truncate(range.end - first);
            self.file.read_exact(bytemuck::cast_slice_mut(&mut block)).map_err(|error| disk.failure(error))?;
            visit(&block)?;
        }
        Ok(())
    }
}

struct Part {
    /// With the offset at which each layer ends.
    visited: Mutex<(StateFile, Vec<usize>)>,
    candidates: Mutex<StateFile>,
}

pub struct DiskLayers<'q> {
    query: &'q Query<'q>,
    disk: Disk,
    parts: Vec<Part>,
    /// The threads, and the candidates that each may hold at once. They go by the memory that is free at the first use.
    allowance: OnceLock<(usize, usize)>,
    /// Of the states that the next layer has already.
    begun: Expander,
    /// How many layers there are.
    layers: usize,
    last_words: usize,
}

impl<'q> DiskLayers<'q> {
    pub fn new(query: &'q Query<'q>, folder: PathBuf, max_disk: u64) -> Result<DiskLayers<'q>, Halt> {
        let disk = Disk { folder, used: AtomicU64::new(0), most: max_disk };
        let file = || {
            tempfile::tempfile_in(&disk.folder)
                .map(|file| StateFile { file, length: 0, longest: 0 })
                .map_err(|error| disk.failure(error))
        };
        let part = |_| Ok(Part { visited: Mutex::new((file()?, vec![0])), candidates: Mutex::new(file()?) });
        let parts = (0..PARTS).map(part).collect::<Result<_, Halt>>()?;
        let (allowance, begun) = Default::default();
        Ok(DiskLayers { query, disk, parts, allowance, begun, layers: 0, last_words: 0 })
    }

    /// Adds a layer that another store has made, counted and examined.
    pub(super) fn take_layer(&mut self, layer: Source) -> Result<(), Halt> {
        let budget = self.query.budget;
        let mut polled = |take: Visit| layer(&mut |states| take(states).and_then(|()| Ok(budget.poll_clock()?)));
        self.add_visited(&mut polled, SMALL_BLOCK)?;
        self.end_layer(Findings::default());
        Ok(())
    }

    /// Puts states in the next layer, which `advance` will complete.
    pub(super) fn begin_layer(&mut self, states: &[u64]) -> Result<(), Halt> {
        let mut batches = states.chunks(batch_length(self.query.space.words()));
        batches.try_for_each(|batch| self.begun.examine(self.query, batch))?;
        self.add_visited(&mut |take| take(states), SMALL_BLOCK)
    }
}

impl ListedLayers for DiskLayers<'_> {
    fn read_last(&self, visit: Visit) -> Result<(), Halt> {
        self.read_parents(self.layers - 1, &[], visit)
    }

    fn adopt(&mut self, layer: Source) -> Result<Layer, Stop> {
        let (query, mut expander) = (self.query, Expander::default());
        let mut examined = |take: Visit| {
            layer(&mut |states| {
                query.budget.count((states.len() / query.space.words()) as u64).and_then(|()| query.budget.poll())?;
                expander.examine(query, states).and_then(|()| take(states))
            })
        };
        self.add_visited(&mut examined, BLOCK)?;
        Ok(self.end_layer(expander.findings))
    }
}

impl Layers for DiskLayers<'_> {
    fn advance(&mut self) -> Result<Layer, Stop> {
        let query = self.query;
        let mut findings = match self.layers.checked_sub(1) {
            Some(last) => self.each_part(|part, expander| self.scatter(part, last, expander))?,
            None => self.add_candidates(&mut |take| query.route(query.starts, take)).map(|()| Findings::default())?,
        };
        findings.merge(std::mem::take(&mut self.begun.findings));
        self.add_candidates(&mut |take| query.drain(take))?;
        findings.merge(self.each_part(|part, expander| self.settle(part, expander))?);
        Ok(self.finished_layer(findings))
    }

    fn read_parents(&self, depth: usize, _: &[u64], visit: Visit) -> Result<(), Halt> {
        self.parts.iter().try_for_each(|part| self.read_layer(part, depth, visit))
    }
}

fn layer_of(ends: &[usize], depth: usize) -> Range<usize> {
    ends[depth]..ends[depth + 1]
}

impl DiskLayers<'_> {
    fn each_part(&self, work: impl Fn(&Part, &mut Expander) -> Result<(), Halt> + Sync) -> Result<Findings, Halt> {
        let next = AtomicUsize::new(0);
        let results = in_parallel(0..if self.last_words < BLOCK { 1 } else { self.allowance().0 }, |_| {
            let mut expander = Expander::default();
            while let Some(part) = self.parts.get(next.fetch_add(1, Relaxed)) {
                work(part, &mut expander).inspect_err(|_| next.store(PARTS, Relaxed))?;
            }
            Ok::<_, Halt>(expander.findings)
        });
        let mut all = Findings::default();
        results.into_iter().try_for_each(|findings| findings.map(|findings| all.merge(findings)))?;
        Ok(all)
    }

    fn read_layer(&self, part: &Part, depth: usize, visit: Visit) -> Result<(), Halt> {
        let (file, ends) = &mut *locked(&part.visited);
        file.read(layer_of(ends, depth), self.query.space.words(), &self.disk, visit)
    }

    fn allowance(&self) -> (usize, usize) {
        *self.allowance.get_or_init(|| {
            let free = (self.query.budget.limits.free_memory() / 2) as usize;
            let threads = (self.query.threads)().min(free / (PARTS * BLOCK * 32)).max(1);
            // A candidate takes its own words twice over, and up to six slots while the table grows.
            (threads, (free / threads / (16 * self.query.space.words() + 56)).max(BLOCK))
        })
    }

    fn add_visited(&self, source: Source, block: usize) -> Result<(), Halt> {
        self.deal(source, block, |part, states| locked(&part.visited).0.append(states, &self.disk))
    }

    /// Makes a layer of the states that were added as visited.
    fn end_layer(&mut self, findings: Findings) -> Layer {
        for part in &self.parts {
            let (visited, ends) = &mut *locked(&part.visited);
            ends.push(visited.length);
        }
        self.finished_layer(findings)
    }

    fn finished_layer(&mut self, findings: Findings) -> Layer {
        let words: usize = self.parts.iter().map(|part| layer_of(&locked(&part.visited).1, self.layers).len()).sum();
        (self.layers, self.last_words) = (self.layers + 1, words);
        Layer { states: words / self.query.space.words(), findings }
    }

    /// Has `append` write each state to its own part, a block at a time.
    fn deal(
        &self,
        source: Source,
        block: usize,
        append: impl Fn(&Part, &[u64]) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let (words, mut buffers) = (self.query.space.words(), vec![Vec::new(); PARTS]);
        let write = |buffers: &mut [Vec<u64>], least: usize| {
            let mut full = self.parts.iter().zip(buffers).filter(|(_, buffer)| buffer.len() >= least);
            full.try_for_each(|(part, buffer)| append(part, buffer).map(|()| buffer.clear()))
        };
        source(&mut |states| {
            states.chunks(block.div_ceil(words) * words * 4).try_for_each(|batch| {
                batch.chunks_exact(words).for_each(|next| buffers[part_of(next, PARTS)].extend(next.iter().copied()));
                write(&mut buffers, block)
            })
        })?;
        write(&mut buffers, 1)
    }

    fn add_candidates(&self, source: Source) -> Result<(), Halt> {
        self.deal(source, BLOCK, |part, states| locked(&part.candidates).append(states, &self.disk))
    }

    /// Expands a part's last layer, and sends each successor to the candidates of its own part.
    fn scatter(&self, part: &Part, depth: usize, expander: &mut Expander) -> Result<(), Halt> {
        let query = self.query;
        if layer_of(&locked(&part.visited).1, depth).is_empty() {
            return Ok(());
        }
        self.add_candidates(&mut |take| {
            self.read_layer(part, depth, &mut |states| {
                states.chunks(batch_length(query.space.words())).try_for_each(|batch| {
                    query.budget.poll()?;
                    expander.expand(query, batch)?;
                    query.route(&expander.successors.states, &mut *take)
                })
            })
        })
    }

    /// Makes a part's next layer of those candidates that it has not visited.
    fn settle(&self, part: &Part, expander: &mut Expander) -> Result<(), Halt> {
        let (words, budget) = (self.query.space.words(), self.query.budget);
        let (candidates, (visited, ends)) = (&mut *locked(&part.candidates), &mut *locked(&part.visited));
        let length = std::mem::take(&mut candidates.length);
        let capacity = self.allowance().1;
        for first in (0..length).step_by(capacity * words) {
            let mut loaded = Interner::new(words);
            candidates.read(first..length.min(first + capacity * words), words, &self.disk, &mut |states| {
                states.chunks(64 * words).try_for_each(|batch| {
                    loaded.prefetch(batch);
                    batch.chunks_exact(words).try_for_each(|state| loaded.intern(state, budget).map(drop))
                })?;
                Ok(budget.poll()?)
            })?;
            let fresh = self.unvisited(&loaded, visited, budget)?;
            fresh.chunks(BLOCK * words).try_for_each(|batch| expander.examine(self.query, batch))?;
            budget.count((fresh.len() / words) as u64)?;
            visited.append(&fresh, &self.disk)?;
        }
        ends.push(visited.length);
        Ok(())
    }

    fn unvisited(&self, loaded: &Interner, visited: &mut StateFile, budget: &Budget) -> Result<Vec<u64>, Halt> {
        // Most visited states are no candidate, and a filter that fits in the cache says so without a probe.
        let (words, filter_bits) = (self.query.space.words(), (loaded.len() * 16).next_power_of_two().max(64));
        let bit = |state: &[u64]| (hash(state) >> (64 - filter_bits.ilog2())) as usize;
        let (mut filter, mut known, mut suspects) =
            (vec![0u64; filter_bits / 64], vec![false; loaded.len()], vec![0; visited.length.min(4 * BLOCK) + 1]);
        loaded.states().chunks_exact(words).map(bit).for_each(|bit| filter[bit / 64] |= 1 << (bit % 64));
        visited.read(0..visited.length, words, &self.disk, &mut |states| {
            let mut count = 0;
            let mut filter_in = |at: usize, bit: usize| {
                suspects[count] = at;
                count += (filter[bit / 64] >> (bit % 64) & 1) as usize;
            };
            match words {
                1 => states.iter().enumerate().for_each(|(at, &state)| filter_in(at, bit(&[state]))),
                _ => states.chunks_exact(words).enumerate().for_each(|(at, state)| filter_in(at, bit(state))),
            }
            for batch in suspects[..count].chunks(32) {
                let states = || batch.iter().map(|at| &states[at * words..][..words]);
                states().for_each(|state| loaded.prefetch(state));
                states().filter_map(|state| loaded.find(state)).for_each(|number| known[number as usize] = true);
            }
            Ok(budget.poll()?)
        })?;
        Ok(loaded
            .states()
            .chunks_exact(words)
            .zip(known)
            .filter(|(_, known)| !known)
            .flat_map(|(state, _)| state)
            .copied()
            .collect())
    }
}
