//! A list that only grows, on huge pages once it is large, for what a search reads at random.

use super::Pages;
use crate::limits::{Budget, Limit};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

/// `T` must be no more strictly aligned than a word.
pub struct PagedList<T> {
    pages: Pages,
    length: usize,
    capacity: usize,
    items: PhantomData<T>,
}

impl<T: bytemuck::Pod> PagedList<T> {
    pub fn new() -> PagedList<T> {
        PagedList { pages: Pages::small(0), length: 0, capacity: 0, items: PhantomData }
    }

    #[inline(always)]
    pub fn append(&mut self, items: &[T], budget: &Budget) -> Result<(), Limit> {
        if self.capacity - self.length < items.len() {
            self.grow(items.len(), budget)?;
        }
        let first = self.length;
        self.length += items.len();
        match (&mut self[first..], items) {
            ([place], [item]) => *place = *item,
            (places, _) => places.copy_from_slice(items),
        }
        Ok(())
    }

    /// Pages that are never written cost nothing, so it grows in long strides and is seldom copied.
    #[cold]
    fn grow(&mut self, more: usize, budget: &Budget) -> Result<(), Limit> {
        let (used, wanted) = (self.length * size_of::<T>(), self.length + more);
        let _claim = budget.claim(used.min(8 * self.pages.kept_while_moving()) + more * size_of::<T>())?;
        let reserve =
            |capacity: usize| Pages::reserved((capacity * size_of::<T>()).div_ceil(8)).map(|pages| (pages, capacity));
        let (pages, capacity) =
            reserve(wanted * if used < 1 << 20 { 4 } else { 8 }).or_else(|_| reserve(wanted + wanted / 4))?;
        let (old, mut rest) = (std::mem::replace(&mut self.pages, pages), &mut self.pages[..used.div_ceil(8)]);
        self.capacity = capacity;
        old.drain(|words| {
            let own = rest.split_off_mut(..words.len().min(rest.len())).unwrap_or_default();
            own.copy_from_slice(&words[..own.len()]);
            Ok(())
        })
    }
}

impl<T: bytemuck::Pod> Deref for PagedList<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&bytemuck::cast_slice::<u64, u8>(&self.pages)[..self.length * size_of::<T>()])
    }
}

impl<T: bytemuck::Pod> DerefMut for PagedList<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(
            &mut bytemuck::cast_slice_mut::<u64, u8>(&mut self.pages)[..self.length * size_of::<T>()],
        )
    }
}
