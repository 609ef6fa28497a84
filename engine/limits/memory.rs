//! The cap on memory, held against what the system says that the process has resident.

use super::{Limit, Limits};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Allocations under this size are left to the periodic check.
pub const SMALL_ALLOCATION: usize = 256 << 10;
/// Below this the default cap is not even looked up, which keeps small runs quick.
const SURELY_FREE: u64 = 24 << 20;

/// The time between two looks at memory. The default cap leaves so much to spare that it needs fewer.
pub fn check_microseconds(limits: &Limits) -> u64 {
    if limits.max_memory.is_some() { 500 } else { 4000 }
}

static CLAIMED: AtomicU64 = AtomicU64::new(0);

/// Memory that a thread is about to fill. While this lives, no other thread can claim the same room.
pub struct Claim(u64);

impl Claim {
    #[inline]
    pub(super) fn new(bytes: usize, limits: &Limits) -> Result<Claim, Limit> {
        if bytes < SMALL_ALLOCATION {
            return Ok(Claim(0));
        }
        let (others, claim) = (CLAIMED.fetch_add(bytes as u64, Relaxed), Claim(bytes as u64));
        fits(others + claim.0, limits).map(|()| claim)
    }
}

impl Drop for Claim {
    #[inline]
    fn drop(&mut self) {
        if self.0 > 0 {
            CLAIMED.fetch_sub(self.0, Relaxed);
        }
    }
}

pub fn resident_bytes() -> u64 {
    memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem as u64)
}

pub fn fits(more: u64, limits: &Limits) -> Result<(), Limit> {
    let wanted = resident_bytes().saturating_add(more);
    if limits.max_memory.is_none() && wanted < SURELY_FREE {
        return Ok(());
    }
    // The margin is for what is touched between two checks.
    let cap = limits.memory_cap();
    let margin = (cap / 8).clamp(2 << 20, 24 << 20);
    if wanted.saturating_add(margin) <= cap { Ok(()) } else { Err(Limit::Memory) }
}

/// What is left under `ulimit -v`, where Linux says that there is such a limit.
fn free_address_space() -> Option<u64> {
    let limits = std::fs::read_to_string("/proc/self/limits").ok()?;
    let most: u64 = limits.split_once("Max address space")?.1.split_whitespace().next()?.parse().ok()?;
    Some(most.saturating_sub(memory_stats::memory_stats()?.virtual_mem as u64))
}

/// Four fifths of the memory that is available to this process, within its container if it has one.
pub fn default_cap() -> u64 {
    static CAP: OnceLock<u64> = OnceLock::new();
    *CAP.get_or_init(|| {
        let Ok(mut system) = sysinfo::System::new() else { return u64::MAX };
        system.refresh_memory();
        let own_group = sysinfo::get_current_pid().ok().and_then(|pid| {
            let refresh = sysinfo::ProcessRefreshKind::nothing();
            system.refresh_processes_specifics(sysinfo::ProcessesToUpdate::Some(&[pid]), false, refresh);
            system.process(pid)?.cgroup_limits()
        });
        let groups = own_group.into_iter().chain(system.cgroup_limits());
        let available =
            groups.map(|group| group.total_memory.saturating_sub(group.rss)).chain([system.available_memory()]);
        // A growing table maps up to twice what it touches.
        let available = available.chain(free_address_space().map(|bytes| bytes / 2));
        available.filter(|&bytes| bytes > 0).min().map_or(u64::MAX, |bytes| resident_bytes() + bytes / 5 * 4)
    })
}
