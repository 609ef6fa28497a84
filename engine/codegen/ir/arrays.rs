//! A choice among many nodes by one index, as a load from an array of them.
//!
//! The array depends on its items alone, so the schedule fills it outside any loop over the index.

use super::{ANY, Binary, Builder, Node, V};
use indexmap::IndexMap;

/// A shorter chain of selects is as quick as it stands.
const MIN_CHAIN: usize = 6;

/// The arrays made so far, by their items.
pub type Arrays = IndexMap<Vec<V>, V>;

impl Builder {
    /// Rewrites the node if it heads a chain of selects that each compare one index with a constant.
    pub(super) fn replace_chain(&mut self, head: V, arrays: &mut Arrays) {
        let (mut index, mut cases, mut otherwise) = (None, Vec::new(), head);
        while let Node::Select(test, item, rest) = self.node(otherwise)
            && let Some((compared, at)) = self.with_constant(test, Binary::Eq)
            && *index.get_or_insert(compared) == compared
        {
            cases.push((at, item));
            otherwise = rest;
        }
        let places = || cases.iter().map(|&(at, _)| at);
        let (Some(index), Some(low), Some(high)) = (index, places().min(), places().max()) else { return };
        if cases.len() < MIN_CHAIN || high.abs_diff(low) >= 2 * cases.len() as u64 {
            return;
        }
        let mut items = vec![otherwise; (high - low) as usize + 2];
        cases.iter().rev().for_each(|&(at, item)| items[(at - low) as usize] = item);
        let empty = Node::Array { number: arrays.len() as u32, length: items.len() as u32 };
        let array = *arrays.entry(items).or_insert_with_key(|items| {
            let empty = self.intern(empty, ANY);
            (0..).zip(items).fold(empty, |array, (at, &item)| self.intern(Node::With { array, at, item }, ANY))
        });
        let lowest = self.int(low);
        let index = if low == 0 { index } else { self.intern(Node::Binary(Binary::Sub, index, lowest), ANY) };
        self.nodes[head.0 as usize] = Node::Item { array, index };
    }
}
