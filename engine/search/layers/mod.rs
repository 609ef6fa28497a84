//! Where breadth-first search keeps its layers. Each store finds the new states of a layer in its own way.

#[cfg(hosted)]
mod disk;
mod expander;
mod masks;
mod memory;
mod planes;
mod ranked;
mod tile;
mod tiled;

#[cfg(hosted)]
pub use disk::DiskLayers;
pub use expander::{Expander, Findings, batch_length};
pub use memory::MemoryLayers;
pub use ranked::{RankedLayers, Ranking};
pub use tiled::TiledLayers;

use super::nodes::Stop;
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
}
