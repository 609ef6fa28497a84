//! Zeroed memory for large tables, on huge pages where the system gives them.
#![allow(unsafe_code)]

use crate::limits::{Budget, Limit};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::atomic::AtomicU64;

const HUGE_PAGE: usize = 2 << 20;

pub struct Pages {
    /// The owner's memory, so that reaching it takes no test of which kind it is.
    words: NonNull<[u64]>,
    owner: Owner,
}

enum Owner {
    Heap(#[expect(dead_code, reason = "held only to be dropped")] Vec<u64>),
    #[cfg(hosted)]
    Mapped(
        #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "held only to be dropped"))] memmap2::MmapMut,
    ),
}

// SAFETY: it owns its words alone, as a `Vec<u64>` would, and writes them only through `&mut self`.
unsafe impl Send for Pages {}
// SAFETY: as above.
unsafe impl Sync for Pages {}

impl Pages {
    pub fn small(words: usize) -> Pages {
        let mut heap = vec![0; words];
        let start = NonNull::new(heap.as_mut_ptr()).expect("a vector's pointer is not null");
        Pages { words: NonNull::slice_from_raw_parts(start, words), owner: Owner::Heap(heap) }
    }

    /// For a table that will be written all over.
    pub fn zeroed(words: usize, budget: &Budget) -> Result<Pages, Limit> {
        budget.room_for(words.saturating_mul(8))?;
        Pages::reserved(words)
    }

    /// For memory that the caller holds against the cap itself, such as a list that counts only as it grows.
    pub fn reserved(words: usize) -> Result<Pages, Limit> {
        let bytes = words.checked_mul(8).ok_or(Limit::Memory)?;
        if bytes < HUGE_PAGE { Ok(Pages::small(words)) } else { Pages::mapped(bytes) }
    }

    #[cfg(not(hosted))]
    fn mapped(bytes: usize) -> Result<Pages, Limit> {
        Ok(Pages::small(bytes / 8))
    }

    #[cfg(hosted)]
    fn mapped(bytes: usize) -> Result<Pages, Limit> {
        let mut map = memmap2::MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE)).or(Err(Limit::Memory))?;
        // Without huge pages it is only slower.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Pages { words: NonNull::from(bytemuck::cast_slice_mut(&mut map[..bytes])), owner: Owner::Mapped(map) })
    }

    /// Makes every page resident, so that the memory counts against the cap from now on.
    pub fn touched(mut self) -> Pages {
        self.iter_mut().step_by(512).for_each(|word| *word = std::hint::black_box(0));
        self
    }

    /// Passes the words to `take` a stretch at a time, and gives each stretch back to the system where it can.
    pub fn drain(self, mut take: impl FnMut(&[u64]) -> Result<(), Limit>) -> Result<(), Limit> {
        for first in (0..self.len()).step_by(HUGE_PAGE / 8) {
            let stretch = first..self.len().min(first + HUGE_PAGE / 8);
            take(&self[stretch.clone()])?;
            #[cfg(all(hosted, target_os = "linux"))]
            if let Owner::Mapped(map) = &self.owner {
                // SAFETY: the stretch is no longer borrowed and is not read again, so it does not matter that it turns to zeros.
                let _ = unsafe {
                    map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, 8 * first, 8 * stretch.len())
                };
            }
        }
        Ok(())
    }

    /// The most words that `drain` holds of those that it has passed.
    pub fn kept_while_moving(&self) -> usize {
        if cfg!(target_os = "linux") && !matches!(self.owner, Owner::Heap(_)) { HUGE_PAGE / 4 } else { self.len() }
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
        // SAFETY: the owner keeps the words alive and in place, and is never used to reach them.
        unsafe { self.words.as_ref() }
    }
}

impl DerefMut for Pages {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u64] {
        // SAFETY: as in `deref`, and the borrow is exclusive.
        unsafe { self.words.as_mut() }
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
    // WebAssembly has no such instruction, but the processor does not wait for a load whose value is not used.
    #[cfg(target_arch = "wasm32")]
    if let Some(item) = items.get(at).filter(|_| size_of::<T>() > 0) {
        // SAFETY: the item is borrowed, and a `MaybeUninit` may hold any byte of it.
        unsafe { std::ptr::from_ref(item).cast::<std::mem::MaybeUninit<[u8; 1]>>().read_volatile() };
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "wasm32")))]
    let _ = (items, at);
}

/// As `prefetch`, and takes the line from the other cores, so that a locked write need not wait for them.
#[inline]
pub fn prefetch_to_write<T>(items: &[T], at: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault, and an x86-64 processor that lacks this one skips it.
    unsafe {
        std::arch::asm!("prefetchw [{}]", in(reg) items.as_ptr().wrapping_add(at), options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (items, at);
}
