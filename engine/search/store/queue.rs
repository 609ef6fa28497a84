//! A radix heap: a priority queue for keys that never fall below the last one taken. Those that differ from that key
//! only in their lowest byte have a bucket each, and the rest one for each highest bit that differs. Among equal keys
//! the last in is the first out.

const NEAR: usize = 256;

pub struct Queue<T = u32> {
    key: u64,
    near: Box<[Vec<T>; NEAR]>,
    /// A bit for each of those that may not be empty.
    near_in_use: [u64; NEAR / 64],
    far: Box<[Vec<(u64, T)>; 64]>,
    /// A bit for each of those that is not empty.
    far_in_use: u64,
}

impl<T> Queue<T> {
    pub fn new() -> Queue<T> {
        let (near, far) =
            (Box::new(std::array::from_fn(|_| Vec::new())), Box::new(std::array::from_fn(|_| Vec::new())));
        Queue { key: 0, near, near_in_use: [0; NEAR / 64], far, far_in_use: 0 }
    }

    /// A key below the current one is raised to it.
    #[inline(always)]
    pub fn push(&mut self, key: u64, item: T) {
        let key = key.max(self.key);
        if key ^ self.key < NEAR as u64 {
            self.near[key as usize % NEAR].push(item);
            self.near_in_use[key as usize % NEAR / 64] |= 1 << (key % 64);
        } else {
            let bit = (key ^ self.key).ilog2();
            self.far[bit as usize].push((key, item));
            self.far_in_use |= 1 << bit;
        }
    }

    /// The least key, and how many items have it.
    pub fn least(&mut self) -> Option<(u64, usize)> {
        loop {
            let Some(word) = self.near_in_use.iter().position(|&word| word != 0) else {
                self.spread_nearest()?;
                continue;
            };
            let at = 64 * word + self.near_in_use[word].trailing_zeros() as usize;
            match &mut self.near[at] {
                bucket if !bucket.is_empty() => {
                    self.key = self.key & !(NEAR as u64 - 1) | at as u64;
                    return Some((self.key, bucket.len()));
                }
                bucket if bucket.capacity() > 1 << 16 => *bucket = Vec::new(),
                _ => {}
            }
            self.near_in_use[word] &= self.near_in_use[word] - 1;
        }
    }

    /// Goes on to the least of the far keys, and so moves each item of its bucket to a nearer one.
    fn spread_nearest(&mut self) -> Option<()> {
        let bit = self.far_in_use.trailing_zeros() as usize;
        let mut bucket = std::mem::take(self.far.get_mut(bit)?);
        self.far_in_use &= self.far_in_use - 1;
        self.key = bucket.iter().map(|(key, _)| *key).min()?;
        bucket.drain(..).for_each(|(key, item)| self.push(key, item));
        if bucket.capacity() <= 1 << 16 {
            self.far[bit] = bucket;
        }
        Some(())
    }

    /// Up to `most` items of the key that `least` gave.
    pub fn take(&mut self, most: usize) -> impl Iterator<Item = T> {
        let bucket = &mut self.near[self.key as usize % NEAR];
        let count = most.min(bucket.len());

        bucket.drain(bucket.len() - count..).rev()
    }
}
