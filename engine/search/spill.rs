//! Breadth-first search with its states on disk.
//!
//! States are parted by hash. Each part has a file of all its visited states, in order of depth, and a file of
//! candidates for the next layer. As many candidates as fit are loaded, the visited file is streamed past them, and
//! those that are left are appended to it. The files have no names, so they go however the process ends.

use super::Query;
use super::layer::{Findings, Layered, Ledger, Scout, batch_length, in_parallel};
use super::store::{Interner, hash, part_of};
use crate::lang::source::Diagnostic;
use crate::limits::{Budget, Halt, Limit, resident_bytes};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

const PARTS: usize = 64;
/// The words that are read or written at a time.
const BLOCK: usize = 1 << 12;

struct Disk<'d> {
    folder: &'d Path,
    used: AtomicU64,
    most: u64,
}

impl Disk<'_> {
    fn failure(&self, error: io::Error) -> Halt {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
                Limit::Disk.into()
            }
            _ => Diagnostic::error(format!("cannot keep states in {}: {error}", self.folder.display())).into(),
        }
    }
}

struct Tape {
    file: File,
    /// In words.
    length: usize,
    longest: usize,
}

impl Tape {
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

    fn read(
        &mut self,
        range: Range<usize>,
        words: usize,
        disk: &Disk,
        visit: &mut dyn FnMut(&[u64]) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let mut block = vec![0u64; ((4 * BLOCK).div_ceil(words) * words).min(range.len())];
        self.file.seek(SeekFrom::Start(8 * range.start as u64)).map_err(|error| disk.failure(error))?;
        for first in range.clone().step_by(block.len().max(1)) {
            block.truncate(range.end - first);
            self.file.read_exact(bytemuck::cast_slice_mut(&mut block)).map_err(|error| disk.failure(error))?;
            visit(&block)?;
        }
        Ok(())
    }
}

struct Part {
    /// With the offset at which each layer ends.
    visited: Mutex<(Tape, Vec<usize>)>,
    candidates: Mutex<Tape>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Spill<'q> {
    query: &'q Query<'q>,
    disk: Disk<'q>,
    parts: Vec<Part>,
    threads: usize,
    /// The candidates that one thread may hold at once.
    capacity: usize,
}

pub fn search(query: &Query, max_depth: Option<u64>, folder: &Path, max_disk: u64) -> Result<Layered, Halt> {
    let (words, disk) = (query.space.words(), Disk { folder, used: AtomicU64::new(0), most: max_disk });
    let tape = || {
        tempfile::tempfile_in(folder)
            .map(|file| Tape { file, length: 0, longest: 0 })
            .map_err(|error| disk.failure(error))
    };
    let part = |_| Ok(Part { visited: Mutex::new((tape()?, vec![0])), candidates: Mutex::new(tape()?) });
    let parts = (0..PARTS).map(part).collect::<Result<_, Halt>>()?;
    let free = (query.budget.limits.memory_cap().saturating_sub(resident_bytes()) / 2) as usize;
    let threads = (query.threads)().min(free / (PARTS * BLOCK * 32)).max(1);
    // A candidate takes its own words twice over, and up to six slots while the table grows.
    let spill = Spill { query, disk, parts, threads, capacity: (free / threads / (16 * words + 56)).max(BLOCK) };
    for start in query.starts.chunks(words) {
        locked(&spill.parts[part_of(start, PARTS)].candidates).append(start, &spill.disk)?;
    }
    let (mut ledger, mut findings) = (Ledger::default(), Findings::default());
    for depth in 0.. {
        findings.merge(spill.each_part(|part, scout| spill.settle(part, scout))?);
        let size: usize = spill.parts.iter().map(|part| layer_of(&locked(&part.visited).1, depth).len()).sum();
        if !ledger.close(query, size / words, findings, max_depth)? {
            break;
        }
        findings = spill.each_part(|part, scout| spill.scatter(part, depth, scout))?;
    }
    ledger.finish(query, |depth, visit| spill.parts.iter().try_for_each(|part| spill.read_layer(part, depth, visit)))
}

fn layer_of(ends: &[usize], depth: usize) -> Range<usize> {
    ends[depth]..ends[depth + 1]
}

impl Spill<'_> {
    fn each_part(&self, work: impl Fn(&Part, &mut Scout) -> Result<(), Halt> + Sync) -> Result<Findings, Halt> {
        let next = AtomicUsize::new(0);
        let results = in_parallel(0..self.threads, |_| {
            let mut scout = Scout::default();
            while let Some(part) = self.parts.get(next.fetch_add(1, Relaxed)) {
                work(part, &mut scout).inspect_err(|_| next.store(PARTS, Relaxed))?;
            }
            Ok::<_, Halt>(scout.findings)
        });
        let mut all = Findings::default();
        results.into_iter().try_for_each(|findings| findings.map(|findings| all.merge(findings)))?;
        Ok(all)
    }

    fn read_layer(
        &self,
        part: &Part,
        depth: usize,
        visit: &mut dyn FnMut(&[u64]) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let (tape, ends) = &mut *locked(&part.visited);
        tape.read(layer_of(ends, depth), self.query.space.words(), &self.disk, visit)
    }

    /// Expands a part's last layer, and sends each successor to the candidates of its own part.
    fn scatter(&self, part: &Part, depth: usize, scout: &mut Scout) -> Result<(), Halt> {
        let (words, mut parcels) = (self.query.space.words(), vec![Vec::new(); PARTS]);
        let send = |parcels: &mut [Vec<u64>], least: usize| {
            self.parts.iter().zip(parcels).filter(|(_, parcel)| parcel.len() >= least).try_for_each(|(part, parcel)| {
                locked(&part.candidates).append(parcel, &self.disk).map(|()| parcel.clear())
            })
        };
        self.read_layer(part, depth, &mut |states| {
            states.chunks(batch_length(words)).try_for_each(|batch| {
                self.query.budget.poll()?;
                scout.expand(self.query, batch)?;
                scout
                    .successors
                    .states
                    .chunks_exact(words)
                    .for_each(|next| parcels[part_of(next, PARTS)].extend(next.iter().copied()));
                send(&mut parcels, BLOCK)
            })
        })?;
        send(&mut parcels, 1)
    }

    /// Makes a part's next layer of those candidates that it has not visited.
    fn settle(&self, part: &Part, scout: &mut Scout) -> Result<(), Halt> {
        let (words, budget) = (self.query.space.words(), self.query.budget);
        let (candidates, (visited, ends)) = (&mut *locked(&part.candidates), &mut *locked(&part.visited));
        let length = std::mem::take(&mut candidates.length);
        for first in (0..length).step_by(self.capacity * words) {
            let mut loaded = Interner::new(words);
            candidates.read(first..length.min(first + self.capacity * words), words, &self.disk, &mut |states| {
                states.chunks(64 * words).try_for_each(|batch| {
                    loaded.prefetch(batch);
                    batch.chunks_exact(words).try_for_each(|state| loaded.intern(state, budget).map(drop))
                })?;
                Ok(budget.poll()?)
            })?;
            let fresh = self.unvisited(&loaded, visited, budget)?;
            fresh.chunks(BLOCK * words).try_for_each(|batch| scout.judge(self.query, batch))?;
            budget.count((fresh.len() / words) as u64)?;
            visited.append(&fresh, &self.disk)?;
        }
        ends.push(visited.length);
        Ok(())
    }

    fn unvisited(&self, loaded: &Interner, visited: &mut Tape, budget: &Budget) -> Result<Vec<u64>, Halt> {
        // Most visited states are no candidate, and a filter that fits in the cache says so without a probe.
        let (words, filter_bits) = (self.query.space.words(), (loaded.len() * 16).next_power_of_two().max(64));
        let bit = |state: &[u64]| (hash(state) >> (64 - filter_bits.ilog2())) as usize;
        let (mut filter, mut known, mut suspects) =
            (vec![0u64; filter_bits / 64], vec![false; loaded.len()], vec![0; 4 * BLOCK + 1]);
        loaded.states().chunks_exact(words).map(bit).for_each(|bit| filter[bit / 64] |= 1 << (bit % 64));
        visited.read(0..visited.length, words, &self.disk, &mut |states| {
            let mut count = 0;
            let mut sift = |at: usize, bit: usize| {
                suspects[count] = at;
                count += (filter[bit / 64] >> (bit % 64) & 1) as usize;
            };
            match words {
                1 => states.iter().enumerate().for_each(|(at, &state)| sift(at, bit(&[state]))),
                _ => states.chunks_exact(words).enumerate().for_each(|(at, state)| sift(at, bit(state))),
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
