//! Saturated cost partitioning (Seipp, Keller and Helmert, 2020). Small tables take turns. Each keeps only so much of each
//! move's cost as it needs, and leaves the rest to the next, so they can be added even where every move touches them all.

mod abstraction;
mod patterns;

use super::factor::Factored;
use super::lookup::{additive, index_terms};
use crate::limits::Effort;
use crate::model::derived::{Atom, Derived};
use crate::model::ground::{Additive, Code, LANES, Lanes};
use crate::search::{DEAD, at_full_speed};
use crate::sorting::SharedSort;
use abstraction::{Labels, UNREACHED};
use patterns::{Candidate, candidates};

/// The bound is the greatest of so many orders of the tables. Twice as many are tried.
const ORDERS: usize = 8;
const NO_WAY: u32 = u32::MAX;
const FARTHEST: u32 = u32::MAX / 2;
const BATCH: usize = 128;

/// By candidate: its distances under what it was left, if they add anything.
type Partitioning = Vec<Option<Vec<u64>>>;

/// For each state of a pattern, its distance in each order.
type Distances = Vec<[u32; ORDERS]>;

pub struct SaturatedTables {
    words: usize,
    /// The tables whose indices are worked out together.
    groups: Vec<(Additive, Vec<Distances>)>,
}

impl SaturatedTables {
    pub fn new(
        view: &Factored,
        derived: &Derived,
        samples: &[Vec<Atom>],
        words: usize,
        effort: &Effort,
    ) -> Option<SaturatedTables> {
        let (labels, samples) = (Labels::new(view, effort)?, factor_values(view, derived, samples));
        let (costs, half) = (Vec::from_iter(view.labels.iter().map(|label| label.cost)), effort.left() / 2);
        let all =
            candidates(&labels, &costs, &samples, half as usize / (2 * ORDERS), &Effort::new(half, effort.budget));
        let kept = diverse_partitionings(&all, &costs, samples.len(), effort);
        let mut used = Vec::from_iter((0..all.len()).filter(|&at| kept.iter().any(|own| own[at].is_some())));
        // Like patterns read the same bytes of a state.
        used.sort_on(|&at| &all[at].abstraction.pattern);
        let group = |own: &[usize]| {
            let terms = Vec::from_iter(own.iter().map(|&at| index_terms(view, &all[at].abstraction.pattern, derived)));
            let indices = additive(&Vec::from_iter(terms.iter().map(Vec::as_slice)), derived, words);
            (indices, own.iter().map(|&at| distances_of(&all[at], at, &kept)).collect())
        };
        (!used.is_empty()).then(|| SaturatedTables { words, groups: used.chunks(LANES).map(group).collect() })
    }

    pub fn count(&self) -> usize {
        self.groups.iter().map(|(_, tables)| tables.len()).sum()
    }

    /// Raises the bound of each state.
    pub fn raise(&self, states: &[u64], bounds: &mut [i64]) {
        let mut indices = Vec::new();
        for (states, bounds) in states.chunks(BATCH * self.words).zip(bounds.chunks_mut(BATCH)) {
            let sums = &mut [[0; ORDERS]; BATCH][..bounds.len()];
            at_full_speed(
                #[inline(always)]
                || self.add_up(states, &mut indices, sums),
            );
            for (bound, sums) in bounds.iter_mut().zip(sums) {
                let greatest = sums.iter().fold(0, |greatest, &sum| sum.max(greatest));
                *bound = if greatest == NO_WAY { DEAD } else { i64::from(greatest).max(*bound) };
            }
        }
    }

    #[inline(always)]
    fn add_up(&self, states: &[u64], indices: &mut Vec<Lanes>, sums: &mut [[u32; ORDERS]]) {
        for (additive, tables) in &self.groups {
            additive.sums(states, indices);
            for (sums, indices) in sums.iter_mut().zip(&*indices) {
                let mut own = *sums;
                for (table, &index) in tables.iter().zip(indices) {
                    // A state that the facts do not admit may have no entry.
                    let entry = table.get(index as usize).unwrap_or(&[0; ORDERS]);
                    (0..ORDERS).for_each(|order| own[order] = plus(own[order], entry[order]));
                }
                *sums = own;
            }
        }
    }
}

/// A sum stops at `FARTHEST`, unless either part is `NO_WAY`.
#[inline(always)]
fn plus(sum: u32, distance: u32) -> u32 {
    sum.wrapping_add(distance).min(FARTHEST).max(sum).max(distance)
}

/// For each sample, the value of each factor.
fn factor_values(view: &Factored, derived: &Derived, samples: &[Vec<Atom>]) -> Vec<Vec<usize>> {
    let values = |atoms: &Vec<Atom>| {
        let codes = Vec::from_iter(atoms.iter().map(|&atom| derived.reachable.parts(atom).1 as Code));
        view.factors.iter().map(|factor| factor.value(&codes)).collect()
    };
    samples.iter().map(values).collect()
}

fn distances_of(candidate: &Candidate, at: usize, kept: &[Partitioning]) -> Distances {
    let mut entries = vec![[0; ORDERS]; candidate.abstraction.states()];
    for (order, partitioning) in kept.iter().enumerate() {
        for (entry, &distance) in entries.iter_mut().zip(partitioning[at].iter().flatten()) {
            entry[order] = if distance == UNREACHED { NO_WAY } else { distance.min(FARTHEST.into()) as u32 };
        }
    }
    entries
}

/// Each is made for one sample, and kept if it raises the bound of any.
fn diverse_partitionings(all: &[Candidate], costs: &[u64], samples: usize, effort: &Effort) -> Vec<Partitioning> {
    let (contested, mut best, mut kept) = (contested_costs(all, costs), vec![0; samples], Vec::new());
    for sample in (0..samples).step_by(samples.div_ceil(2 * ORDERS).max(1)) {
        let merit = |at: usize| all[at].estimates[sample] as f64 / contested[at].max(1.0);
        let mut order = Vec::from_iter(0..all.len());
        order.sort_with(|&a, &b| merit(b).total_cmp(&merit(a)));
        let Some(partitioning) = saturate(all, &order, costs.to_vec(), effort).filter(|_| kept.len() < ORDERS) else {
            break;
        };
        let mut has_raised = false;
        for (at, best) in best.iter_mut().enumerate() {
            let each =
                all.iter().zip(&partitioning).filter_map(|(own, distances)| Some(distances.as_ref()?[own.indices[at]]));
            let sum = each.fold(0, u64::saturating_add);
            has_raised |= sum > std::mem::replace(best, sum.max(*best));
        }
        kept.extend(has_raised.then_some(partitioning));
    }
    kept
}

/// For each candidate, how much of what it needs the others would miss.
fn contested_costs(all: &[Candidate], costs: &[u64]) -> Vec<f64> {
    let mut shortfalls = Vec::from_iter(costs.iter().map(|&cost| -(cost as f64)));
    let needs = |own: &Candidate| {
        let each = own.abstraction.classes.iter().zip(&own.needs);
        Vec::from_iter(each.flat_map(|(labels, &need)| labels.iter().map(move |&label| (label as usize, need as f64))))
    };
    all.iter().flat_map(needs).for_each(|(label, need)| shortfalls[label] += need);
    all.iter().map(|own| needs(own).into_iter().map(|(label, need)| shortfalls[label].clamp(0.0, need)).sum()).collect()
}

fn saturate(all: &[Candidate], order: &[usize], mut left: Vec<u64>, effort: &Effort) -> Option<Partitioning> {
    let mut partitioning = vec![None; all.len()];
    for (at, Candidate { abstraction, indices, .. }) in order.iter().map(|&at| (at, &all[at])) {
        effort.spend(abstraction.price())?;
        let distances = abstraction.distances(&left);
        if indices.iter().any(|&index| distances[index] > 0) {
            for (labels, need) in abstraction.classes.iter().zip(abstraction.saturated_costs(&distances)) {
                labels.iter().for_each(|&label| left[label as usize] -= need);
            }
            partitioning[at] = Some(distances);
        }
    }
    Some(partitioning)
}
