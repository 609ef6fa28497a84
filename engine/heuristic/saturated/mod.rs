//! Saturated cost partitioning (Seipp, Keller and Helmert, 2020). Small tables take turns. Each keeps only so much of each
//! move's cost as it needs, and leaves the rest to the next, so they can be added even where every move touches them all.

mod abstraction;
mod patterns;

use super::factor::Factored;
use crate::limits::Effort;
use crate::model::derived::{Atom, Derived};
use crate::search::{DEAD, at_full_speed};
use crate::sorting::SharedSort;
use abstraction::{Labels, UNREACHED};
use patterns::{Candidate, candidates};
use std::sync::Arc;

/// The bound is the greatest of so many orders of the tables. Twice as many are tried.
const ORDERS: usize = 8;
const NO_WAY: u32 = u32::MAX;

/// The value of each factor.
type Values = Vec<usize>;
/// By candidate: its distances under what it was left, if they add anything.
type Partitioning = Vec<Option<Vec<u64>>>;

struct Table {
    /// Each factor with its stride.
    digits: Vec<(usize, usize)>,
    entries: Vec<[u32; ORDERS]>,
}

pub struct SaturatedTables {
    derived: Arc<Derived>,
    /// By atom: what it adds to the value of which factors.
    terms: Vec<Vec<(usize, usize)>>,
    factors: usize,
    tables: Vec<Table>,
}

fn digits_of(view: &Factored, pattern: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    pattern.iter().scan(1, |stride, &at| Some((at, std::mem::replace(stride, *stride * view.factors[at].size()))))
}

fn index_in(view: &Factored, pattern: &[usize], values: &Values) -> usize {
    digits_of(view, pattern).map(|(at, stride)| values[at] * stride).sum()
}

impl SaturatedTables {
    pub fn new(
        view: &Factored,
        derived: &Arc<Derived>,
        samples: &[Vec<Atom>],
        effort: &Effort,
    ) -> Option<SaturatedTables> {
        let mut terms = vec![Vec::new(); derived.reachable.atoms()];
        for (at, factor) in view.factors.iter().enumerate() {
            factor
                .terms()
                .into_iter()
                .for_each(|((var, code), term)| terms[derived.reachable.atom(var, code.into())].push((at, term)));
        }
        let mut bound =
            SaturatedTables { derived: derived.clone(), terms, factors: view.factors.len(), tables: Vec::new() };
        let values = |atoms: &Vec<Atom>| {
            let mut values = Vec::new();
            bound.read(atoms.iter().copied(), &mut values);
            values
        };
        let (samples, labels) = (Vec::from_iter(samples.iter().map(values)), Labels::new(view, effort)?);
        let (costs, half) = (Vec::from_iter(view.labels.iter().map(|label| label.cost)), effort.left() / 2);
        let all =
            candidates(&labels, &costs, &samples, half as usize / (2 * ORDERS), &Effort::new(half, effort.budget));
        let kept = diverse_partitionings(&all, &costs, samples.len(), effort);
        let table = |(at, candidate): (usize, &Candidate)| {
            kept.iter().any(|partitioning| partitioning[at].is_some()).then(|| Table::new(view, candidate, at, &kept))
        };
        bound.tables = all.iter().enumerate().filter_map(table).collect();
        (!bound.tables.is_empty()).then_some(bound)
    }

    pub fn count(&self) -> usize {
        self.tables.len()
    }

    #[inline(always)]
    fn read(&self, atoms: impl Iterator<Item = Atom>, values: &mut Values) {
        values.clear();
        values.resize(self.factors, 0);
        atoms.flat_map(|atom| &self.terms[atom]).for_each(|&(factor, term)| values[factor] += term);
    }

    /// Raises the bound of each state.
    pub fn raise(&self, states: &[u64], words: usize, bounds: &mut [i64]) {
        let (Derived { ground, reachable, .. }, mut values) = (&*self.derived, Vec::new());
        at_full_speed(
            #[inline(always)]
            || {
                for (state, bound) in states.chunks_exact(words).zip(bounds).filter(|(_, bound)| **bound != DEAD) {
                    self.read(
                        ground.each_code(state).enumerate().map(|(var, code)| reachable.atom(var, code.into())),
                        &mut values,
                    );
                    *bound = self.bound_of(&values).max(*bound);
                }
            },
        );
    }

    #[inline(always)]
    fn bound_of(&self, values: &Values) -> i64 {
        let mut sums = [0u32; ORDERS];
        for Table { digits, entries } in &self.tables {
            // A state that the facts do not admit may have no entry.
            let Some(entry) = entries.get(digits.iter().map(|&(at, stride)| values[at] * stride).sum::<usize>()) else {
                return 0;
            };
            if entry[0] == NO_WAY {
                return DEAD;
            }
            sums = std::array::from_fn(|order| sums[order].saturating_add(entry[order]));
        }
        sums.into_iter().max().unwrap_or(0).into()
    }
}

impl Table {
    fn new(view: &Factored, candidate: &Candidate, at: usize, kept: &[Partitioning]) -> Table {
        let mut entries = vec![[0; ORDERS]; candidate.abstraction.states()];
        for (order, partitioning) in kept.iter().enumerate() {
            for (entry, &distance) in entries.iter_mut().zip(partitioning[at].iter().flatten()) {
                match distance {
                    UNREACHED => *entry = [NO_WAY; ORDERS],
                    _ => entry[order] = distance.min(u64::from(NO_WAY) - 1) as u32,
                }
            }
        }
        Table { digits: digits_of(view, &candidate.abstraction.pattern).collect(), entries }
    }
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
