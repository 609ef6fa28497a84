//! Where breadth-first search keeps its layers. Each store finds the new states of a layer in its own way.

#[cfg(hosted)]
mod disk;
mod expander;
mod memory;

#[cfg(hosted)]
pub use disk::DiskLayers;
pub use expander::{Expander, Findings, batch_length};
pub use memory::MemoryLayers;

use crate::limits::Halt;

pub struct Layer {
    pub states: usize,
    pub findings: Findings,
}

pub type Visit<'v> = &'v mut dyn FnMut(&[u64]) -> Result<(), Halt>;

pub trait Layers {
    /// Makes the next layer: first the starts, and then the successors of the last layer that are in no layer yet.
    fn advance(&mut self) -> Result<Layer, Halt>;

    /// Frees what only `advance` needs.
    fn finish(&mut self) {}

    /// Passes the states of a layer before the last to a visitor, in as many pieces as it likes. It is asked only if the
    /// query wants a path.
    fn read(&self, depth: usize, visit: Visit) -> Result<(), Halt>;
}
