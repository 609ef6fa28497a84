//! Sees that a `while` has come round to where it was, and so would never end. This is Brent's algorithm.

use crate::lang::{Slot, Span, Stmt, Value};
use crate::limits::Halt;

/// A shorter loop is not watched, and so pays nothing.
const FIRST_WATCHED: u64 = 256;
/// So many items may be compared for each round that has run.
const ITEMS_A_ROUND: u64 = 8;

#[derive(Default)]
pub struct CycleWatch {
    saved: Vec<(Slot, Value)>,
    /// Large values are compared only in every so many rounds. A cycle is then seen after as many laps, at most.
    stride: u64,
}

fn items(value: &Value) -> u64 {
    match value {
        Value::Grid(grid) => grid.size.cells() as u64,
        Value::Region(region) => region.words.len() as u64,
        Value::Table(entries) => entries.iter().map(|(_, value)| 1 + items(value)).sum(),
        other => 1 + other.as_slice().map_or(0, |parts| parts.iter().map(items).sum()),
    }
}

impl CycleWatch {
    /// Call this at the head of each round, counting from 1.
    #[inline]
    pub fn has_come_round(&mut self, round: u64, body: &[Stmt], slots: &[Value]) -> bool {
        if round < FIRST_WATCHED {
            return false;
        } else if round.is_power_of_two() {
            self.saved = Stmt::carried(body).into_iter().map(|slot| (slot, slots[slot].clone())).collect();
            self.stride =
                (self.saved.iter().map(|(_, value)| items(value)).sum::<u64>() / ITEMS_A_ROUND).next_power_of_two();
            return false;
        }
        round.is_multiple_of(self.stride) && self.saved.iter().all(|(slot, value)| slots[*slot] == *value)
    }
}

pub fn cyclic(span: Span) -> Halt {
    let error = error!("this loop never ends: its variables have come back to values that they had").at(span);
    error
        .hint("check that its body changes what its condition reads, or write `settle while` to refuse such a move")
        .into()
}
