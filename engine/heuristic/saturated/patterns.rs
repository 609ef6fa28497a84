//! Chooses small patterns: each goal factor, and from there one neighbour at a time for as long as that raises the bound.

use super::abstraction::{Abstraction, Labels, UNREACHED};
use crate::limits::Effort;
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

const MAX_STATES: usize = 1 << 15;
const MAX_STATES_IN_ALL: usize = 1 << 19;
/// A pattern of so few factors is grown even if it gives nothing yet, as a load with one of two vehicles does.
const FREE_FACTORS: usize = 2;

pub struct Candidate {
    pub abstraction: Abstraction,
    /// By sample: its state here, and that state's distance under the whole costs.
    pub indices: Vec<usize>,
    pub estimates: Vec<u64>,
    /// By class: what those distances need of the costs.
    pub needs: Vec<u64>,
}

/// As many as the effort pays for, and as can all be solved in `most_price` steps.
pub fn candidates(
    labels: &Labels,
    costs: &[u64],
    samples: &[Vec<usize>],
    most_price: usize,
    effort: &Effort,
) -> Vec<Candidate> {
    let (view, mut found, mut met) = (labels.view, Vec::new(), FxHashSet::default());
    let neighbours = Vec::from_iter((0..view.factors.len()).map(|at| labels.neighbours(at)));
    let wanted = (0..view.factors.len()).filter(|&at| view.goals.iter().any(|goal| !goal[at].is_full()));
    let (mut pending, mut states, mut price) = (VecDeque::from_iter(wanted.map(|at| (vec![at], 0.0))), 0, 0);
    while let Some((pattern, to_beat)) =
        pending.pop_front().filter(|_| states < MAX_STATES_IN_ALL && price < most_price)
    {
        let Some(abstraction) = Abstraction::new(labels, pattern.clone(), effort) else { break };
        let Some(()) = effort.spend(abstraction.price() + samples.len() / 4) else { break };
        let distances = abstraction.distances(costs);
        let index = |values: &Vec<usize>| {
            pattern.iter().rev().fold(0, |index, &at| index * view.factors[at].size() + values[at])
        };
        let indices = Vec::from_iter(samples.iter().map(index));
        let estimates = Vec::from_iter(indices.iter().map(|&index| distances[index]));
        let total = total_of(&estimates, costs);
        let size = abstraction.states();
        if total > to_beat {
            (states, price) = (states + size, price + abstraction.price());
            found.push(Candidate { needs: abstraction.saturated_costs(&distances), abstraction, indices, estimates });
        } else if pattern.len() > FREE_FACTORS {
            continue;
        }
        let near = pattern.iter().flat_map(|&at| &neighbours[at]).filter(|at| !pattern.contains(at));
        for &added in near.filter(|&&at| size * view.factors[at].size() <= MAX_STATES) {
            let mut larger = [&pattern[..], &[added]].concat();
            larger.sort_unstable();
            if effort.spend(4).is_some() && met.insert(larger.clone()) {
                pending.push_back((larger, total));
            }
        }
    }
    found
}

/// A dead state counts as one that is many moves away.
fn total_of(estimates: &[u64], costs: &[u64]) -> f64 {
    let far = 1000.0 * costs.first().map_or(1, |&cost| cost.max(1)) as f64;
    estimates.iter().map(|&own| if own == UNREACHED { far } else { own as f64 }).sum()
}
