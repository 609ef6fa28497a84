//! The operating system as the host.

use super::Host;
use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, Instant};

#[derive(Debug)]
pub struct System;

impl Host for System {
    fn now(&self) -> Duration {
        static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
        EPOCH.elapsed()
    }

    fn resident_bytes(&self) -> u64 {
        memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem as u64)
    }

    /// Four fifths of the memory that is available to this process, within its container if it has one.
    fn default_memory_cap(&self) -> u64 {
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
            available.filter(|&bytes| bytes > 0).min().map_or(u64::MAX, |bytes| self.resident_bytes() + bytes / 5 * 4)
        })
    }
}

/// What is left under `ulimit -v`, where Linux says that there is such a limit.
fn free_address_space() -> Option<u64> {
    let limits = std::fs::read_to_string("/proc/self/limits").ok()?;
    let most: u64 = limits.split_once("Max address space")?.1.split_whitespace().next()?.parse().ok()?;
    Some(most.saturating_sub(memory_stats::memory_stats()?.virtual_mem as u64))
}
