//! Keeps an operation on a large value within the limits: it has no loop of the spec's in which they would be looked at.

use super::{Context, Evaluated, fault};
use crate::lang::{MAX_ITEMS, Value};
use std::cmp::Ordering;

/// So many items take some tens of microseconds to go through.
const MANY: usize = 1 << 12;
/// So many items take a few milliseconds to sort.
const SORTED_AT_ONCE: usize = 1 << 15;

/// About how many items a walk through the value meets. Nested lists share their memory, so `[[0; n]; n]` is small to
/// make and long to compare. The first item stands for all, which keeps this quick.
fn reach(value: &Value) -> usize {
    match value {
        Value::List(items) | Value::Set(items) => {
            items.first().map_or(1, |first| items.len().saturating_mul(reach(first)))
        }
        Value::Record(fields) => fields.iter().fold(0, |sum, field| sum.saturating_add(reach(field))),
        _ => 1,
    }
}

impl Context<'_> {
    /// Call this before making a collection.
    pub fn room_for(&self, items: usize) -> Evaluated<()> {
        if items > MAX_ITEMS {
            return fault(format!("this would have more than {MAX_ITEMS} items"));
        }
        if items > MANY {
            self.budget.poll()?;
        }
        Ok(self.budget.room_for(items * size_of::<Value>())?)
    }

    /// Call this before a collection grows. It looks at the limits once for each so many items.
    pub(super) fn room_to_grow(&self, length: usize, more: usize) -> Evaluated<()> {
        let grown = length.saturating_add(more);
        if grown > MAX_ITEMS {
            self.room_for(grown)
        } else if grown / MANY == length / MANY {
            Ok(())
        } else {
            self.room_for(more.max(MANY + 1))
        }
    }

    /// The `length` items of an iterator.
    pub(super) fn gathered(&self, length: usize, items: impl Iterator<Item = Evaluated>) -> Evaluated<Vec<Value>> {
        self.room_for(length)?;
        let mut all = Vec::with_capacity(length);
        for item in items {
            self.room_to_grow(all.len(), 1)?;
            all.push(item?);
        }
        Ok(all)
    }

    /// Call this before going through all of a value.
    #[inline]
    pub(super) fn pace(&self, value: &Value) -> Evaluated<()> {
        let length = match value {
            Value::List(items) | Value::Set(items) => items.len(),
            Value::Text(text) => text.len() / 16,
            Value::Region(region) => region.words.len(),
            Value::Grid(grid) => grid.size.cells(),
            _ => 0,
        };
        if length > MANY { Ok(self.budget.poll()?) } else { Ok(()) }
    }

    /// A list, if it is not too long once the lists within it are counted.
    pub(super) fn nested(&self, items: Vec<Value>) -> Evaluated {
        let list = Value::list(items);
        match reach(&list) {
            ..=MAX_ITEMS => Ok(list),
            _ => fault(format!("this would have more than {MAX_ITEMS} items, with those of its inner lists")),
        }
    }

    /// Sorts by halving, so that the clock is looked at on the way. Equal items may change places.
    pub(super) fn sort<T>(&self, items: &mut [T], order: impl Fn(&T, &T) -> Ordering + Copy) -> Evaluated<()> {
        if items.len() <= SORTED_AT_ONCE {
            items.sort_unstable_by(order);
        } else if !items.is_sorted_by(|a, b| order(a, b).is_le()) {
            self.budget.poll()?;
            let (low, _, high) = items.select_nth_unstable_by(items.len() / 2, order);
            self.sort(low, order)?;
            self.sort(high, order)?;
        }
        Ok(())
    }

    pub(super) fn sorted(&self, items: &Value) -> Evaluated<Vec<Value>> {
        let mut items = self.listed(items)?;
        self.sort(&mut items, Value::cmp)?;
        Ok(items)
    }
}
