//! Stable sorts for code that is not hot. The standard ones are compiled anew for each closure, at about 12 kB a time,
//! which the build and the playground's download pay for. These share one.

use std::cmp::Ordering;

pub trait SharedSort<T> {
    fn sort_with(&mut self, order: impl FnMut(&T, &T) -> Ordering);

    fn sort_on<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.sort_with(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> SharedSort<T> for Vec<T> {
    fn sort_with(&mut self, mut order: impl FnMut(&T, &T) -> Ordering) {
        let positions = sorted_positions(self.len(), &mut |a, b| order(&self[a], &self[b]));
        let mut items = Vec::from_iter(self.drain(..).map(Some));
        self.extend(positions.into_iter().filter_map(|at| items[at].take()));
    }
}

#[inline(never)]
fn sorted_positions(count: usize, order: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions = Vec::from_iter(0..count);
    positions.sort_by(|&a, &b| order(a, b));
    positions
}
