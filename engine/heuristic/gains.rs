//! The most that a running total can still gain, for branch and bound.
//!
//! Each pattern keeps the factors that most moves change, such as the time, and some of the things that pay. It gets the
//! gains of those things alone, so the patterns add up. An abstraction in which a state can recur gives no bound.

use super::factor::{Label, views};
use super::lookup::{additive, index_terms};
use super::partition::{Order, Scheme};
use super::projection::{Projection, Stepper, index_of};
use crate::limits::{Effort, Halt};
use crate::model::derived::Derived;
use crate::model::ground::{Additive, Code, LANES};
use crate::search::Heuristic;
use crate::sorting::SharedSort;

const MAX_SHARED: usize = 4;
/// The longest line of moves that is followed.
const MAX_DEPTH: usize = 10_000;
/// The steps that an entry takes, at a guess. Many are never reached.
const ENTRY_PRICE: f64 = 1.0;
const UNSEEN: u32 = 0;
const OPEN: u32 = 1;
/// An entry is this much more than its gain.
const SETTLED: u32 = 2;

/// As a heuristic, it gives the most by which the total can still improve.
pub struct Gains {
    indices: Additive,
    tables: Vec<Vec<u32>>,
}

impl Gains {
    /// `sign` is 1 to maximize and -1 to minimize. The tables serve the states that these starts lead to.
    pub fn new(derived: &Derived, sign: i64, starts: &[u64], words: usize, effort: &Effort) -> Option<Gains> {
        let gain = |label: &Label| label.gain.saturating_mul(sign).max(0) as u64;
        if derived.ground.rules.iter().all(|rule| rule.gain.signum() != sign) {
            return Some(Gains { indices: additive(&[], derived, words), tables: Vec::new() });
        }
        let view = views(derived, effort)?.pop().filter(|_| derived.ground.swaps.is_empty())?;
        let mut shared = view.shared_for_adding(MAX_SHARED)?;
        let worth = |at: usize| {
            view.labels.iter().filter(|label| label.changes.iter().flatten().any(|own| *own == at)).map(gain).max()
        };
        let (mut dealt, idle): (Vec<usize>, Vec<usize>) =
            (0..view.factors.len()).filter(|at| !shared.contains(at)).partition(|&at| worth(at) > Some(0));
        shared.extend(idle.into_iter().take(MAX_SHARED));
        dealt.sort_on(|&at| std::cmp::Reverse(worth(at)));
        let scheme = Scheme { view: 0, shared, dealt, is_additive: true, order: Order::Declared };
        let groups = scheme.groups(&view, effort.left() as f64 / ENTRY_PRICE / 2.0, None);
        // A gain that no pattern sees would be lost from the bound.
        let is_seen = |label: &Label| {
            gain(label) == 0
                || !label.changes.is_empty()
                    && label.maps.iter().any(|(at, map)| {
                        let surely_changes = map.iter().enumerate().all(|(value, &next)| usize::from(next) != value);
                        surely_changes
                            && (groups.iter().flatten().any(|own| own == at)
                                || label.changes.iter().flatten().all(|own| scheme.shared.contains(own)))
                    })
        };
        if groups.is_empty() || groups.len() > LANES || !view.labels.iter().all(is_seen) {
            return None;
        }
        let starts: Vec<Vec<Code>> = starts.chunks(words).map(|start| derived.ground.codes(start)).collect();
        let (mut terms, mut tables) = (Vec::new(), Vec::new());
        for (number, pattern) in groups.iter().map(|group| scheme.pattern(group)).enumerate() {
            let projection = Projection::new(&view, &pattern, scheme.share(number), gain, effort)?;
            let stepper = Stepper::new(&projection.sizes, &Vec::from_iter(projection.steps.iter().cloned()));
            let mut table = crate::search::graph::table(UNSEEN, projection.entries(), effort.budget).ok()?;
            for start in &starts {
                most_from(
                    stepper.state(pattern.iter().map(|&at| view.factors[at].value(start))),
                    &stepper,
                    &mut table,
                    0,
                    effort,
                )?;
            }
            terms.push(index_terms(&view, &pattern, derived));
            tables.push(table);
        }
        Some(Gains { indices: additive(&terms.iter().map(Vec::as_slice).collect::<Vec<_>>(), derived, words), tables })
    }

    pub fn entries(&self) -> usize {
        self.tables.iter().map(Vec::len).sum()
    }
}

fn most_from(state: u64, stepper: &Stepper, table: &mut [u32], depth: usize, effort: &Effort) -> Option<u32> {
    match std::mem::replace(&mut table[index_of(state)], OPEN) {
        UNSEEN if depth < MAX_DEPTH => effort.spend(2)?,
        UNSEEN | OPEN => return None,
        known => {
            table[index_of(state)] = known;
            return Some(known - SETTLED);
        }
    }
    let mut most = Some(0);
    stepper.each(state, |next, gain| {
        let onward = |most: u32| {
            Some(most.max(most_from(next, stepper, table, depth + 1, effort)?.checked_add(gain.try_into().ok()?)?))
        };
        most = if next == state && gain == 0 { most } else { most.and_then(onward) };
    });
    table[index_of(state)] = most?.checked_add(SETTLED)?;
    most
}

impl Heuristic for Gains {
    fn bounds(&self, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        let mut indices = Vec::new();
        self.indices.sums(states, &mut indices);
        out.clear();
        let gain = |(table, &index): (&Vec<u32>, &u32)| i64::from(table[index as usize].wrapping_sub(SETTLED));
        out.extend(indices.iter().map(|lanes| self.tables.iter().zip(lanes).map(gain).sum::<i64>()));
        Ok(())
    }
}
