//! The operating system as the host.

use super::{Host, cgroup};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, Instant};

#[derive(Debug)]
pub struct System;

impl Host for System {
    fn now(&self) -> Duration {
        static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
        EPOCH.elapsed()
    }

    #[cfg(not(target_os = "macos"))]
    fn resident_bytes(&self) -> u64 {
        memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem as u64)
    }

    /// The resident size leaves out the pages that macOS has compressed, so it would stop growing when memory is short.
    #[cfg(target_os = "macos")]
    #[allow(unsafe_code)]
    fn resident_bytes(&self) -> u64 {
        // SAFETY: zeros are a valid `rusage_info_v0`, which is all that the call writes for this flavour.
        unsafe {
            let mut usage: libc::rusage_info_v0 = std::mem::zeroed();
            libc::proc_pid_rusage(libc::getpid(), libc::RUSAGE_INFO_V0, (&raw mut usage).cast());
            usage.ri_phys_footprint
        }
    }

    /// Four fifths of the memory that is available to this process, within its container if it has one.
    fn default_memory_cap(&self) -> u64 {
        static CAP: OnceLock<u64> = OnceLock::new();
        *CAP.get_or_init(|| {
            let Ok(mut system) = sysinfo::System::new() else { return u64::MAX };
            system.refresh_memory();
            // On macOS, what sysinfo calls available takes in the active pages of other programs.
            let free = match cfg!(target_os = "macos") {
                true => system.total_memory().saturating_sub(system.used_memory()),
                false => system.available_memory(),
            };
            let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
            let available = [Some(free).filter(|&bytes| bytes > 0), cgroup::room(Path::new("/sys/fs/cgroup"), &groups)];
            // These limits are on what is mapped, and a growing table maps up to twice what it touches.
            let unmapped = [("Max address space", "VmSize:"), ("Max data size", "VmData:")].map(|(limit, used)| {
                Some(figure("/proc/self/limits", limit)?.saturating_sub(figure("/proc/self/status", used)? << 10) / 2)
            });
            let least = available.into_iter().chain(unmapped).flatten().min();
            least.map_or(u64::MAX, |bytes| self.resident_bytes() + bytes / 5 * 4)
        })
    }
}

/// The number after a heading in one of Linux's tables.
fn figure(table: &str, heading: &str) -> Option<u64> {
    std::fs::read_to_string(table).ok()?.split_once(heading)?.1.split_whitespace().next()?.parse().ok()
}

/// A folder for temporary files that take no memory. On many systems `/tmp` is memory, and `/var/tmp` is not.
pub fn temporary_disk() -> Option<PathBuf> {
    [std::env::temp_dir(), "/var/tmp".into()].into_iter().find(|folder| !is_in_memory(folder))
}

#[cfg(target_os = "linux")]
fn is_in_memory(folder: &Path) -> bool {
    const TMPFS: u32 = 0x0102_1994;
    const RAMFS: u32 = 0x8584_58f6;
    rustix::fs::statfs(folder).is_ok_and(|system| [TMPFS, RAMFS].contains(&(system.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
fn is_in_memory(_: &Path) -> bool {
    false
}
