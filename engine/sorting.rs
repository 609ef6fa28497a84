//! Stable sorts for code that is not hot. The standard ones are compiled anew for each closure, at about 12 kB a time,
//! which the build and the playground's download pay for. These share one.

use std::cmp::Ordering;

pub trait SharedSort<T> {
    fn sort_with(&mut self, order: impl FnMut(&T, &T) -> Ordering);

    /// Each key is worked out once.
    fn sort_on<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> SharedSort<T> for Vec<T> {
    fn sort_with(&mut self, mut order: impl FnMut(&T, &T) -> Ordering) {
        let positions = sorted_positions(self.len(), &mut |a, b| order(&self[a], &self[b]));
        rearrange(self, positions);
    }

    fn sort_on<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys = Vec::from_iter(self.iter().map(key));
        rearrange(self, sorted_positions(keys.len(), &mut |a, b| keys[a].cmp(&keys[b])));
    }
}

/// Puts the item from each of these positions next, by swaps.
fn rearrange<T>(items: &mut [T], mut positions: Vec<usize>) {
    for at in 0..items.len() {
        let mut from = positions[at];
        // An item from an earlier place has been swapped on.
        while from < at {
            from = positions[from];
        }
        positions[at] = from;
        items.swap(at, from);
    }
}

#[inline(never)]
fn sorted_positions(count: usize, order: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions = Vec::from_iter(0..count);
    positions.sort_by(|&a, &b| order(a, b));
    positions
}

#[test]
fn they_sort_as_the_standard_stable_sort_does() {
    let random = &mut fastrand::Rng::with_seed(1);
    for length in 0..60 {
        let items = Vec::from_iter((0..length).map(|at| (random.u8(..8), at)));
        let [mut expected, mut by_key, mut by_order] = [(); 3].map(|()| items.clone());
        expected.sort_by_key(|item| item.0);
        by_key.sort_on(|item| item.0);
        by_order.sort_with(|a, b| a.0.cmp(&b.0));
        assert_eq!((&by_key, &by_order), (&expected, &expected));
    }
}
