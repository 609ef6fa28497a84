//! Keeps a ranked store in a checkpoint. Its layers as lists would be many times its own size, so all of it is written
//! now and then, to two files in turn: while one is being written, the other is whole and on the disk.

use super::{Findings, Layer, Layers, RankedLayers, Visit};
use crate::checkpoint::Log;
use crate::limits::{Halt, WORK_WORDS};
use crate::search::Query;
use crate::search::nodes::Stop;
use std::time::Duration;

/// The search goes on for so many times as long as the last snapshot took, before the next.
const SPACING: u32 = 20;
/// For each layer: its states, and the work of making it.
const ROW: usize = 1 + WORK_WORDS;

pub struct SnapshotLayers<'q> {
    query: &'q Query<'q>,
    store: RankedLayers<'q>,
    /// The one to be written next comes first.
    logs: [Log; 2],
    rows: Vec<u64>,
    /// How many layers were read back, and how many have been given in all.
    resumed: usize,
    layers: usize,
    due: Duration,
}

impl<'q> SnapshotLayers<'q> {
    pub fn new(query: &'q Query<'q>, store: RankedLayers<'q>, mut logs: [Log; 2]) -> Result<SnapshotLayers<'q>, Halt> {
        let length = |log: &Log| log.entries.first().map_or(0, |entry| entry.head.len() as u64);
        let own = logs.each_ref().map(length);
        let all = query.share.map_or(vec![own.to_vec()], |share| share.peers.gather(&own));
        let common = own.into_iter().filter(|length| all.iter().all(|theirs| theirs.contains(length))).max();
        if common != Some(own[1]) {
            logs.reverse();
        }
        let mut layers =
            SnapshotLayers { query, store, logs, rows: Vec::new(), resumed: 0, layers: 0, due: Duration::ZERO };
        if let Some(entry) = layers.logs[1].entries.first().filter(|_| common.is_some()) {
            layers.rows.clone_from(&entry.head);
            layers.resumed = entry.head.len() / ROW;
            layers.logs[1].read_into(entry, layers.store.resume_at(layers.resumed))?;
        }
        Ok(layers)
    }

    /// Processes write theirs at the same depth, and only once all have made that layer.
    fn write_if_due(&mut self) {
        let (budget, began) = (self.query.budget, self.query.budget.elapsed());
        let is_due = [u64::from(began >= self.due)];
        if self.query.share.map_or(is_due == [1], |share| share.peers.gather(&is_due).iter().all(|own| own == &[1])) {
            self.logs[0].truncate(0);
            if self.logs[0].write(&self.rows, self.store.image()) && self.logs[0].sync() {
                self.logs.reverse();
            }
            self.due = budget.elapsed() + (budget.elapsed() - began) * SPACING;
        }
    }
}

impl Layers for SnapshotLayers<'_> {
    fn advance(&mut self) -> Result<Layer, Stop> {
        self.layers += 1;
        if let Some(row) = self.rows.chunks(ROW).nth(self.layers - 1) {
            self.query.budget.add_work(&row[1..])?;
            return Ok(Layer { states: row[0] as usize, findings: Findings::default() });
        }
        if self.layers > self.resumed + 1 {
            self.write_if_due();
        }
        let (layer, work) = self.query.budget.measured(|| self.store.advance());
        layer.inspect(|layer| self.rows.extend(std::iter::once(layer.states as u64).chain(work)))
    }

    fn counts_work(&self) -> bool {
        true
    }

    fn read_parents(&self, depth: usize, child: &[u64], visit: Visit) -> Result<(), Halt> {
        self.store.read_parents(depth, child, visit)
    }
}
