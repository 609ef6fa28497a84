//! The cap on memory, held against what the system says that the process has resident.

use super::{Limit, Limits};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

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

pub fn fits(more: u64, limits: &Limits) -> Result<(), Limit> {
    let wanted = limits.host.resident_bytes().saturating_add(more);
    if limits.max_memory.is_none() && wanted < SURELY_FREE {
        return Ok(());
    }
    // The margin is for what is touched between two checks.
    let cap = limits.memory_cap();
    let margin = (cap / 8).clamp(2 << 20, 24 << 20);
    if wanted.saturating_add(margin) <= cap { Ok(()) } else { Err(Limit::Memory) }
}
