//! Layers that move from memory to disk when memory is full, and go on from there.

use super::{DiskLayers, Layer, Layers, MemoryLayers, Visit};
use crate::limits::{Halt, Limit};
use crate::search::nodes::Stop;

pub enum SpillingLayers<'q> {
    /// With what opens the disk.
    Memory(MemoryLayers<'q>, &'q dyn Fn() -> Result<DiskLayers<'q>, Halt>),
    Disk(DiskLayers<'q>),
}

impl SpillingLayers<'_> {
    fn store(&self) -> &dyn Layers {
        match self {
            SpillingLayers::Memory(memory, _) => memory,
            SpillingLayers::Disk(disk) => disk,
        }
    }
}

impl Layers for SpillingLayers<'_> {
    fn advance(&mut self) -> Result<Layer, Stop> {
        let (memory, open_disk) = match self {
            SpillingLayers::Memory(memory, open_disk) => (memory, open_disk),
            SpillingLayers::Disk(disk) => return disk.advance(),
        };
        match memory.advance() {
            Err(Stop::Halt(Halt::Limit(Limit::Memory))) if memory.depth().is_some() => {
                let mut disk = open_disk()?;
                memory.hand_over(&mut disk)?;
                *self = SpillingLayers::Disk(disk);
                self.advance()
            }
            ended => ended,
        }
    }

    fn counts_work(&self) -> bool {
        self.store().counts_work()
    }

    fn finish(&mut self) {
        if let SpillingLayers::Memory(memory, _) = self {
            memory.finish();
        }
    }

    fn read_parents(&self, depth: usize, child: &[u64], visit: Visit) -> Result<(), Halt> {
        self.store().read_parents(depth, child, visit)
    }
}
