//! A priority queue for keys that never fall below the last one taken: a ring of buckets for the near ones, and a tree
//! for the rest. Within a bucket the last in is the first out.

use std::collections::BTreeMap;

const RING: usize = 256;

pub struct Queue<T = u32> {
    key: u64,
    ring: Box<[Vec<T>; RING]>,
    far: BTreeMap<u64, Vec<T>>,
    in_ring: usize,
}

impl<T> Queue<T> {
    pub fn new() -> Queue<T> {
        Queue { key: 0, ring: Box::new(std::array::from_fn(|_| Vec::new())), far: BTreeMap::new(), in_ring: 0 }
    }

    /// A key below the current one is raised to it.
    #[inline(always)]
    pub fn push(&mut self, key: u64, item: T) {
        let key = key.max(self.key);
        if key - self.key < RING as u64 {
            self.ring[key as usize % RING].push(item);
            self.in_ring += 1;
        } else {
            self.push_far(key, item);
        }
    }

    #[inline(never)]
    fn push_far(&mut self, key: u64, item: T) {
        self.far.entry(key).or_default().push(item);
    }

    /// The least key, and how many items have it.
    pub fn least(&mut self) -> Option<(u64, usize)> {
        if self.in_ring == 0 {
            self.key = *self.far.first_key_value()?.0;
        }
        loop {
            while let Some(near) = self.far.first_entry().filter(|entry| entry.key() - self.key < RING as u64) {
                self.in_ring += near.get().len();
                self.ring[*near.key() as usize % RING].append(&mut near.remove());
            }
            match &mut self.ring[self.key as usize % RING] {
                bucket if !bucket.is_empty() => return Some((self.key, bucket.len())),
                bucket if bucket.capacity() > 1 << 16 => *bucket = Vec::new(),
                _ => {}
            }
            self.key += 1;
        }
    }

    /// Up to `most` items of the key that `least` gave.
    pub fn take(&mut self, most: usize) -> impl Iterator<Item = T> {
        let bucket = &mut self.ring[self.key as usize % RING];
        let count = most.min(bucket.len());
        self.in_ring -= count;
        bucket.drain(bucket.len() - count..).rev()
    }
}
