//! Where breadth-first search keeps its layers. Each store finds the new states of a layer in its own way.

#[cfg(hosted)]
mod disk;
mod expander;
mod logged;
mod masks;
mod memory;
mod planes;
mod ranked;
mod share;
mod shared;
mod snapshots;
#[cfg(hosted)]
mod spilling;
mod tile;
mod tiled;

#[cfg(hosted)]
pub use disk::DiskLayers;
pub use expander::{Expander, Findings, batch_length};
pub use logged::LoggedLayers;
pub use memory::MemoryLayers;
pub use ranked::{RankedLayers, Ranking};
pub use share::{Peers, Share};
pub use shared::SharedLayers;
pub use snapshots::SnapshotLayers;
#[cfg(hosted)]
pub use spilling::SpillingLayers;
pub use tiled::TiledLayers;

use super::Query;
use super::nodes::Stop;
use super::store::same;
use crate::limits::Halt;

pub struct Layer {
    pub states: usize,
    pub findings: Findings,
}

pub type Visit<'v> = &'v mut dyn FnMut(&[u64]) -> Result<(), Halt>;

pub trait Layers {
    /// Makes the next layer: first the starts, and then the successors of the last layer that are in no layer yet.
    fn advance(&mut self) -> Result<Layer, Stop>;

    /// Whether `advance` tells the budget how many states it has expanded and generated.
    fn counts_work(&self) -> bool {
        false
    }

    /// Frees what only `advance` needs.
    fn finish(&mut self) {}

    /// Passes those states of a layer before the last that may lead to `child` to a visitor, in as many pieces as it
    /// likes. It is asked only if the query wants a path.
    fn read_parents(&self, depth: usize, child: &[u64], visit: Visit) -> Result<(), Halt>;

    /// Taking the least makes the path the same whatever the order within a layer, which depends on threads and the store.
    fn least_parent(&self, query: &Query, depth: usize, child: &[u64]) -> Result<Option<Vec<u64>>, Halt> {
        let (words, mut least, mut expander) = (child.len(), None::<Vec<u64>>, Expander::default());
        let mut leads_on = |states: &[u64]| {
            expander.expand(query, states)?;
            Ok::<_, Halt>(expander.successors.states.chunks_exact(words).any(|next| same(next, child)))
        };
        self.read_parents(depth, child, &mut |states| {
            for batch in states.chunks(batch_length(words)) {
                query.budget.poll_clock()?;
                for state in batch.chunks(words).take(if leads_on(batch)? { usize::MAX } else { 0 }) {
                    if leads_on(state)? && least.as_ref().is_none_or(|least| *state < **least) {
                        least = Some(state.to_vec());
                    }
                }
            }
            Ok(())
        })?;
        Ok(least)
    }
}

/// Gives states to a visitor, in as many pieces as it likes.
pub type Source<'s> = &'s mut dyn FnMut(Visit) -> Result<(), Halt>;

/// A store that holds each layer as a list of its states.
pub trait ListedLayers: Layers {
    fn read_last(&self, visit: Visit) -> Result<(), Halt>;

    /// As `advance`, given the very states of the next layer.
    fn adopt(&mut self, layer: Source) -> Result<Layer, Stop>;
}
