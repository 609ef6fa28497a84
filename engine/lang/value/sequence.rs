//! The items of a list, a record, a set or a table. They read as a slice, and change as cheaply as in a deque or a tree.

use super::Value;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, Range};
use std::sync::OnceLock;

/// A sorted sequence that changes is cut into chunks of about so many items.
const CHUNK: usize = 128;

#[derive(Clone)]
pub struct Sequence<T = Value>(Storage<T>);

#[derive(Clone)]
enum Storage<T> {
    /// The first `skipped` places are room to grow at the front.
    Flat {
        items: Vec<T>,
        skipped: usize,
    },
    Chunked(Box<Chunks<T>>),
}

#[derive(Clone)]
struct Chunks<T> {
    /// None is empty.
    chunks: Vec<Vec<T>>,
    length: usize,
    /// Made for the first reader of all the items since a change.
    joined: OnceLock<Vec<T>>,
}

impl<T> Chunks<T> {
    /// The chunk in which an item is, or belongs.
    fn chunk_of(&self, order: impl Fn(&T) -> Ordering) -> usize {
        self.chunks[..self.chunks.len() - 1].partition_point(|chunk| order(&chunk[chunk.len() - 1]).is_lt())
    }
}

impl<T: Clone + Default> Sequence<T> {
    #[inline]
    pub fn len(&self) -> usize {
        match &self.0 {
            Storage::Flat { items, skipped } => items.len() - skipped,
            Storage::Chunked(chunks) => chunks.length,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn first(&self) -> Option<&T> {
        if let Storage::Chunked(own) = &self.0 { own.chunks[0].first() } else { (**self).first() }
    }

    pub fn last(&self) -> Option<&T> {
        if let Storage::Chunked(own) = &self.0 { own.chunks.last()?.last() } else { (**self).last() }
    }

    pub fn as_mut_slice(&mut self) -> &mut [T] {
        let (items, skipped) = self.flat();
        &mut items[*skipped..]
    }

    fn flat(&mut self) -> (&mut Vec<T>, &mut usize) {
        if let Storage::Chunked(_) = self.0 {
            *self = self.to_vec().into();
        }
        let Storage::Flat { items, skipped } = &mut self.0 else { unreachable!("it was just made flat") };
        (items, skipped)
    }

    /// Replaces a range of a list. At either end, that takes time only for what comes and goes.
    pub fn splice(&mut self, range: Range<usize>, new: &[T]) {
        let (length, (items, skipped)) = (self.len(), self.flat());
        if range.start > 0 || range.end == length || length < CHUNK {
            items.splice(*skipped + range.start..*skipped + range.end, new.iter().cloned());
            return;
        }
        items[*skipped..][range.clone()].fill(T::default());
        *skipped += range.end;
        if *skipped < new.len() || *skipped > 4 * length + new.len() {
            let room = new.len() + length;
            items.splice(..std::mem::replace(skipped, room), std::iter::repeat_n(T::default(), room));
        }
        *skipped -= new.len();
        items[*skipped..][..new.len()].clone_from_slice(new);
    }

    /// In a sorted sequence, the item that `order` says is equal to what is sought.
    pub fn find(&self, order: impl Fn(&T) -> Ordering) -> Option<&T> {
        let items = if let Storage::Chunked(own) = &self.0 { &own.chunks[own.chunk_of(&order)][..] } else { self };
        items.binary_search_by(order).ok().map(|at| &items[at])
    }

    /// `None` for a sequence that is short enough to change as it is.
    fn chunked(&mut self) -> Option<&mut Chunks<T>> {
        if matches!(self.0, Storage::Flat { .. }) && self.len() > 2 * CHUNK {
            let chunks = self.chunks(CHUNK).map(<[T]>::to_vec).collect();
            self.0 = Storage::Chunked(Box::new(Chunks { chunks, length: self.len(), joined: OnceLock::new() }));
        }
        let Storage::Chunked(own) = &mut self.0 else { return None };
        own.joined.take();
        Some(own)
    }

    pub fn find_or_insert(&mut self, order: impl Fn(&T) -> Ordering, make: impl FnOnce() -> T) -> &mut T {
        if let Some(own) = self.chunked() {
            let at = own.chunk_of(&order);
            if own.chunks[at].len() >= 2 * CHUNK {
                let later = own.chunks[at].split_off(CHUNK);
                own.chunks.insert(at + 1, later);
            }
        }
        let (items, length) = match &mut self.0 {
            Storage::Flat { items, .. } => (items, None),
            Storage::Chunked(own) => {
                let at = own.chunk_of(&order);
                (&mut own.chunks[at], Some(&mut own.length))
            }
        };
        let at = items.binary_search_by(order).unwrap_or_else(|at| {
            items.insert(at, make());
            length.into_iter().for_each(|length| *length += 1);
            at
        });
        &mut items[at]
    }

    pub fn remove(&mut self, order: impl Fn(&T) -> Ordering) {
        let remove_from = |items: &mut Vec<T>| items.binary_search_by(&order).map(|at| items.remove(at)).is_ok();
        let Some(own) = self.chunked() else {
            remove_from(self.flat().0);
            return;
        };
        let at = own.chunk_of(&order);
        own.length -= usize::from(remove_from(&mut own.chunks[at]));
        if own.length == 0 {
            *self = Sequence::default();
        } else if own.chunks[at].is_empty() {
            own.chunks.remove(at);
        }
    }
}

impl<T: Clone> Deref for Sequence<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match &self.0 {
            Storage::Flat { items, skipped } => &items[*skipped..],
            Storage::Chunked(own) => own.joined.get_or_init(|| own.chunks.concat()),
        }
    }
}

impl<T> From<Vec<T>> for Sequence<T> {
    fn from(items: Vec<T>) -> Self {
        Sequence(Storage::Flat { items, skipped: 0 })
    }
}

impl<T> FromIterator<T> for Sequence<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<T> Default for Sequence<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T: Clone + PartialEq> PartialEq for Sequence<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: Clone + Eq> Eq for Sequence<T> {}

impl<T: Clone + Ord> Ord for Sequence<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        (**self).cmp(other)
    }
}

impl<T: Clone + Ord> PartialOrd for Sequence<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: Clone + Hash> Hash for Sequence<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (**self).hash(hasher);
    }
}

impl<T: Clone + fmt::Debug> fmt::Debug for Sequence<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        (**self).fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn it_changes_as_a_vector_does() {
        let (mut random, mut own, mut plain) = (fastrand::Rng::with_seed(1), Sequence::default(), Vec::new());
        for round in 0..20_000 {
            let length = plain.len();
            let start = [0, 0, length, random.usize(..=length)][random.usize(..4)];
            let (growing, end) = (round / 2000 % 2 == 0, (start + random.usize(..3)).min(length));
            let new = vec![round; random.usize(..if growing { 5 } else { 1 })];
            own.splice(start..end, &new);
            plain.splice(start..end, new);
            assert_eq!(*own, *plain);
        }
    }

    #[test]
    fn it_changes_as_a_tree_does() {
        let (mut random, mut own, mut tree) =
            (fastrand::Rng::with_seed(1), Sequence::<u32>::default(), BTreeSet::new());
        for round in 0..40_000 {
            let (adds, any) = (round / 5000 % 2 == 0, random.u32(..3000));
            let item = tree.range(any..).chain(&tree).next().copied().filter(|_| !adds).unwrap_or(any);
            assert_eq!(own.find(|other| other.cmp(&item)), tree.get(&item));
            if adds {
                assert_eq!(*own.find_or_insert(|other| other.cmp(&item), || item), item);
                tree.insert(item);
            } else {
                own.remove(|other| other.cmp(&item));
                tree.remove(&item);
            }
            assert_eq!((own.len(), own.first(), own.last()), (tree.len(), tree.first(), tree.last()));
            assert!(round % 97 != 0 || own.iter().eq(&tree));
        }
    }
}
