//! Zeroed memory for large tables, on huge pages where the system gives them.
#![allow(unsafe_code)]

use crate::limits::{Budget, Limit};
use memmap2::MmapMut;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicU64;

const HUGE_PAGE: usize = 2 << 20;

pub enum Pages {
    Heap(Vec<u64>),
    Mapped(MmapMut),
}

impl Pages {
    pub fn zeroed(words: usize, budget: &Budget) -> Result<Pages, Limit> {
        let bytes = words.checked_mul(8).ok_or(Limit::Memory)?;
        budget.room_for(bytes)?;
        if bytes < HUGE_PAGE {
            return Ok(Pages::Heap(vec![0; words]));
        }
        let map = MmapMut::map_anon(bytes).or(Err(Limit::Memory))?;
        // Without huge pages it is only slower.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Pages::Mapped(map))
    }

    /// Makes every page resident, so that the memory counts against the cap from now on.
    pub fn touched(mut self) -> Pages {
        self.iter_mut().step_by(512).for_each(|word| *word = std::hint::black_box(0));
        self
    }

    pub fn shared(&mut self) -> &[AtomicU64] {
        let words: &mut [u64] = self;
        assert!(words.as_ptr().cast::<AtomicU64>().is_aligned());
        // SAFETY: an `AtomicU64` has the size and bit validity of a `u64`, the alignment was just checked, and the
        // exclusive borrow keeps every other access away for as long as the result lives.
        unsafe { std::slice::from_raw_parts(words.as_mut_ptr().cast(), words.len()) }
    }
}

impl Deref for Pages {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        match self {
            Pages::Heap(words) => words,
            Pages::Mapped(map) => bytemuck::cast_slice(map),
        }
    }
}

impl DerefMut for Pages {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u64] {
        match self {
            Pages::Heap(words) => words,
            Pages::Mapped(map) => bytemuck::cast_slice_mut(map),
        }
    }
}

/// Asks for an item's cache line to be fetched.
#[inline]
pub fn prefetch<T>(items: &[T], at: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault, whatever the address, and every x86-64 processor has SSE.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(items.as_ptr().wrapping_add(at).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (items, at);
}
