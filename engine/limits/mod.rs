//! Caps on time, states and memory, and the counters that every long-running part shares.

#[cfg(hosted)]
mod cgroup;
mod effort;
mod host;
mod memory;
mod progress;
#[cfg(hosted)]
mod system;
mod threads;

pub use effort::Effort;
pub use host::Host;
pub use memory::Claim;
pub use progress::{Observer, Progress};
#[cfg(hosted)]
pub use system::temporary_disk;
pub use threads::{STACK_BYTES, cores, in_parallel, locked, on_deep_stack, with_deep_stack};

use crate::lang::source::Diagnostic;
use crate::lang::source::Span;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

/// The reason that work stopped before it had an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// The time allowed ran out.
    Time,
    /// The search met as many states as it was allowed.
    States,
    /// Going on would have passed the cap on memory.
    Memory,
    /// Going on would have passed the cap on disk use, or the disk is full.
    Disk,
    /// The caller asked for the work to stop.
    Interrupted,
}

impl Limit {
    /// The flag that it belongs to, as `--json` names it.
    pub fn name(self) -> &'static str {
        match self {
            Limit::Time => "timeout",
            Limit::States => "max-states",
            Limit::Memory => "max-memory",
            Limit::Disk => "max-disk",
            Limit::Interrupted => "interrupt",
        }
    }
}

/// Why a computation gave no value.
#[derive(Clone, Debug, derive_more::From)]
pub enum Halt {
    /// A mistake in the spec or the input.
    Fault(Diagnostic),
    Limit(Limit),
}

impl Halt {
    pub fn at(self, span: Span) -> Halt {
        self.map_fault(|fault| fault.at(span))
    }

    pub fn map_fault(self, amend: impl FnOnce(Diagnostic) -> Diagnostic) -> Halt {
        match self {
            Halt::Fault(fault) => Halt::Fault(amend(fault)),
            limit => limit,
        }
    }
}

/// The caps that apply to each case.
#[derive(Clone, Debug)]
pub struct Limits {
    pub timeout: Option<Duration>,
    pub max_states: Option<u64>,
    /// For the whole process. `None` stands for most of what the machine has free.
    pub max_memory: Option<u64>,
    pub interrupt: Arc<AtomicBool>,
    pub host: &'static dyn Host,
    pub observer: Option<Observer>,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            timeout: None,
            max_states: None,
            max_memory: None,
            interrupt: Arc::default(),
            host: &host::DefaultHost,
            observer: None,
        }
    }
}

impl Limits {
    pub fn memory_cap(&self) -> u64 {
        self.max_memory.unwrap_or_else(|| self.host.default_memory_cap())
    }

    pub fn free_memory(&self) -> u64 {
        self.memory_cap().saturating_sub(self.host.resident_bytes())
    }
}

/// The states met, expanded and generated, and whether the last is only a part.
pub const WORK_WORDS: usize = 4;

/// What one case has used of its limits. Other threads may read it to show progress.
#[derive(Debug)]
pub struct Budget {
    pub limits: Limits,
    began: Duration,
    spent_before: Duration,
    /// Microseconds after `began` at which to look at memory again.
    next_memory_check: AtomicU64,
    /// How many times the observer has been told.
    reports: AtomicU64,
    states: AtomicU64,
    expanded: AtomicU64,
    generated: AtomicU64,
    /// Whether a store has made successors in bulk, without counting them.
    is_uncounted: AtomicBool,
    bound: AtomicU64,
    /// A greater bound than this is not taken as proved.
    credible_bound: AtomicU64,
    warnings: Mutex<Vec<Diagnostic>>,
    slowness: OnceLock<String>,
    /// The microseconds that do not count against the time limit.
    excused: AtomicU64,
    /// The microseconds that are kept for later stages of the work.
    reserved: AtomicU64,
    is_lifted: AtomicBool,
    /// The rounds of loops that the interpreter has made for a search.
    pub interpreted_steps: AtomicU64,
    /// For work that is measured by how often it polls: the polls that it has left.
    polls_left: Option<AtomicI64>,
}

impl Budget {
    pub fn new(limits: &Limits) -> Budget {
        Budget::resumed(limits, Duration::ZERO)
    }

    /// A budget of which `spent` is gone already.
    pub fn resumed(limits: &Limits, spent: Duration) -> Budget {
        Budget {
            limits: limits.clone(),
            began: limits.host.now(),
            spent_before: spent,
            next_memory_check: AtomicU64::new(memory::check_microseconds(limits)),
            reports: AtomicU64::new(0),
            states: AtomicU64::new(0),
            expanded: AtomicU64::new(0),
            generated: AtomicU64::new(0),
            is_uncounted: AtomicBool::new(false),
            bound: AtomicU64::new(0),
            credible_bound: AtomicU64::new(u64::MAX),
            warnings: Mutex::default(),
            slowness: OnceLock::new(),
            excused: AtomicU64::new(0),
            reserved: AtomicU64::new(0),
            is_lifted: AtomicBool::new(false),
            interpreted_steps: AtomicU64::new(0),
            polls_left: None,
        }
    }

    /// Runs side work under the same limits, and stops it at so many polls. Gives the polls that it took.
    pub fn rationed<T>(&self, polls: u64, work: impl FnOnce(&Budget) -> T) -> (T, u64) {
        let limits = Limits { observer: None, ..self.limits.clone() };
        let spent = self.elapsed().saturating_sub(Duration::from_micros(self.excused.load(Relaxed)));
        let own = Budget { polls_left: Some(AtomicI64::new(polls as i64)), ..Budget::resumed(&limits, spent) };
        (work(&own), own.polls_left.map_or(0, |left| (polls as i64).abs_diff(left.into_inner())))
    }

    pub fn elapsed(&self) -> Duration {
        self.spent_before + (self.limits.host.now() - self.began)
    }

    /// Call this at least every millisecond or so.
    pub fn poll(&self) -> Result<(), Limit> {
        if self.polls_left.as_ref().is_some_and(|left| left.fetch_sub(1, Relaxed) <= 0) {
            return Err(Limit::Time);
        }
        self.poll_clock()?;
        let now = (self.limits.host.now() - self.began).as_micros() as u64;
        if now >= self.next_memory_check.load(Relaxed) {
            self.next_memory_check.store(now + memory::check_microseconds(&self.limits), Relaxed);
            return memory::fits(0, &self.limits);
        }
        Ok(())
    }

    /// As `poll`, for work that keeps within the memory cap by its own means.
    pub fn poll_clock(&self) -> Result<(), Limit> {
        self.limits.observer.iter().for_each(|observer| observer.tell_if_due(self));
        let limit = match self.limits.interrupt.load(Relaxed) {
            true => Some(Limit::Interrupted),
            false => self.time_left().is_some_and(|left| left.is_zero()).then_some(Limit::Time),
        };
        limit.filter(|_| !self.is_lifted.load(Relaxed)).map_or(Ok(()), Err)
    }

    fn time_left(&self) -> Option<Duration> {
        let allowed = self.limits.timeout?.saturating_add(Duration::from_micros(self.excused.load(Relaxed)));
        Some(allowed.saturating_sub(self.elapsed() + Duration::from_micros(self.reserved.load(Relaxed))))
    }

    /// Runs one stage of the work, which meets the time limit once it has had this share of the time that is left.
    pub fn with_share<T>(&self, share: f64, work: impl FnOnce() -> T) -> T {
        let (before, left) = (self.reserved.load(Relaxed), self.time_left().unwrap_or_default());
        self.reserved.store(before.saturating_add((left.as_micros() as f64 * (1.0 - share)) as u64), Relaxed);
        let result = work();
        self.reserved.store(before, Relaxed);
        result
    }

    /// Lets the answer that a limit has left be replayed and printed. Only the cap on memory still holds.
    pub fn lift_limits(&self) {
        self.is_lifted.store(true, Relaxed);
    }

    /// Reading back a checkpoint does not count against the time limit, or a run could never get past where it was.
    pub fn off_the_clock<T>(&self, work: impl FnOnce() -> T) -> T {
        let (before, began) = (self.excused.swap(u64::MAX, Relaxed), self.elapsed());
        let result = work();
        self.excused.store(before.saturating_add((self.elapsed() - began).as_micros() as u64), Relaxed);
        result
    }

    /// Call this before an allocation that will be filled at once.
    pub fn room_for(&self, bytes: usize) -> Result<(), Limit> {
        if bytes < memory::SMALL_ALLOCATION { Ok(()) } else { memory::fits(bytes as u64, &self.limits) }
    }

    /// As `room_for`, where other threads may be growing too. Keep the claim until the memory is filled.
    pub fn claim(&self, bytes: usize) -> Result<Claim, Limit> {
        Claim::new(bytes, &self.limits)
    }

    /// Whether there is room and time for work that cannot be stopped once it has begun.
    pub fn affords(&self, bytes: usize, time: Duration) -> bool {
        self.room_for(bytes).is_ok() && self.limits.timeout.is_none_or(|timeout| self.elapsed() + time < timeout)
    }

    /// Counts newly met states.
    pub fn count(&self, states: u64) -> Result<(), Limit> {
        let total = self.states.fetch_add(states, Relaxed) + states;
        if self.limits.max_states.is_some_and(|most| total > most) { Err(Limit::States) } else { Ok(()) }
    }

    pub fn states(&self) -> u64 {
        self.states.load(Relaxed)
    }

    /// Counts the states whose moves a search has made, and the successors that it got.
    pub fn tally(&self, expanded: u64, generated: u64) {
        self.expanded.fetch_add(expanded, Relaxed);
        self.generated.fetch_add(generated, Relaxed);
    }

    pub fn note_uncounted_successors(&self) {
        self.is_uncounted.store(true, Relaxed);
    }

    /// The states expanded, and the successors generated if all were counted.
    pub fn tallies(&self) -> (u64, Option<u64>) {
        (self.expanded.load(Relaxed), Some(self.generated.load(Relaxed)).filter(|_| !self.is_uncounted.load(Relaxed)))
    }

    /// A measure of the searching so far.
    pub fn work(&self) -> u64 {
        self.expanded.load(Relaxed) + self.generated.load(Relaxed)
    }

    /// Gives a function that says what has been added to the counts since, as `add_work` takes it.
    pub fn meter(&self) -> impl Fn() -> [u64; WORK_WORDS] {
        let counts = || [&self.states, &self.expanded, &self.generated].map(|count| count.load(Relaxed));
        let before = counts();
        move || {
            let added = |at: usize| counts()[at].saturating_sub(before[at]);
            [added(0), added(1), added(2), self.is_uncounted.load(Relaxed).into()]
        }
    }

    pub fn measured<T>(&self, work: impl FnOnce() -> T) -> (T, [u64; WORK_WORDS]) {
        let added = self.meter();
        (work(), added())
    }

    /// Counts work that an earlier run or another process has done.
    pub fn add_work(&self, work: &[u64]) -> Result<(), Limit> {
        self.tally(work[1], work[2]);
        self.is_uncounted.fetch_or(work[3] != 0, Relaxed);
        self.count(work[0])
    }

    /// Forgets all that a search has counted and proved, because it only served to check another.
    pub fn forget(&self) {
        [&self.states, &self.expanded, &self.generated, &self.bound]
            .into_iter()
            .for_each(|count| count.store(0, Relaxed));
    }

    /// Forgets the bound, because it may rest on a claim that is no longer made.
    pub fn withdraw_bound(&self) {
        self.bound.store(0, Relaxed);
    }

    /// Forgets the states counted, for a search that begins again by other means.
    pub fn recount(&self) {
        self.states.store(0, Relaxed);
    }

    /// Records that no solution costs less than `bound`. When exploring, it is the depth reached.
    pub fn prove(&self, bound: u64) {
        self.bound.store(bound.min(self.credible_bound.load(Relaxed)).max(self.bound()), Relaxed);
    }

    /// From now on a search proves no more than this, since it leans on what holds no further. Gives the cap before.
    pub fn cap_proofs(&self, most: u64) -> u64 {
        self.credible_bound.swap(most, Relaxed)
    }

    /// Keeps a warning for whoever gets the case's answer.
    pub fn warn(&self, warning: Diagnostic) {
        const MAX_WARNINGS: usize = 8;
        let mut warnings = locked(&self.warnings);
        let has_room = warnings.len() < MAX_WARNINGS;
        warnings.extend(has_room.then_some(warning));
    }

    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut locked(&self.warnings))
    }

    /// Records why the work is far slower than it could be, for whoever shows its progress.
    pub fn note_slowness(&self, why: impl FnOnce() -> String) {
        self.slowness.get_or_init(why);
    }

    pub fn slowness(&self) -> Option<&str> {
        self.slowness.get().map(String::as_str)
    }

    pub fn bound(&self) -> u64 {
        self.bound.load(Relaxed)
    }
}
