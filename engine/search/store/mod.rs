//! Sets of states. Each compares whole states, never hashes alone.

mod interner;
mod paged_list;
mod pages;
mod queue;
mod table;
#[cfg(test)]
mod tests;
mod visited;

pub use interner::Interner;
pub use paged_list::PagedList;
pub use pages::{Pages, prefetch, prefetch_to_write};
pub use queue::Queue;
pub use visited::{Inserter, Visited};

const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// How many states ahead of its probe a slot is prefetched.
const AHEAD: usize = 32;

/// The high bits are the best mixed.
#[inline]
pub fn hash(state: &[u64]) -> u64 {
    state.iter().fold(0, |hash: u64, &word| {
        let product = u128::from(hash ^ word) * u128::from(GOLDEN);
        (product as u64 ^ (product >> 64) as u64).wrapping_mul(GOLDEN)
    })
}

/// Which of up to 256 parts a state belongs to, by a quicker hash that has no bearing on its slot.
#[inline]
pub fn part_of(state: &[u64], parts: usize) -> usize {
    let mixed =
        state.iter().fold(0, |mixed: u64, &word| (mixed.rotate_left(32) ^ word).wrapping_mul(0xd6e8_feb8_6659_fd93));
    ((mixed >> 56) as usize * parts) >> 8
}

/// Quicker than slice equality, which calls out to the C library, for the few words of most states.
#[inline]
pub fn same(a: &[u64], b: &[u64]) -> bool {
    match (a, b) {
        ([a], [b]) => a == b,
        _ => a.iter().zip(b).all(|(a, b)| a == b),
    }
}

#[inline]
pub fn append(states: &mut Vec<u64>, state: &[u64]) {
    match *state {
        [word] => states.push(word),
        [low, high] => states.extend([low, high]),
        _ => states.extend_from_slice(state),
    }
}
