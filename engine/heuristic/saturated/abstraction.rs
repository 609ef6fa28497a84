//! A small projection with all its transitions listed, so that it can be solved again and again under other costs.

use crate::heuristic::factor::{Factored, Map, changed};
use crate::limits::Effort;
use crate::model::ground::NO_CODE;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub const UNREACHED: u64 = u64::MAX;
/// So many transitions take a step of effort, to be listed or followed.
const TRANSITIONS_A_STEP: usize = 3;

/// A view's labels, by the factors that they change.
pub struct Labels<'v> {
    pub view: &'v Factored,
    changing: Vec<Vec<u32>>,
    /// For each label and each of its factors, a number for its map; and by that number, each value with what it becomes.
    numbers: Vec<Vec<(usize, u32)>>,
    pairs: Vec<Vec<(u32, u32)>>,
}

pub struct Abstraction {
    pub pattern: Vec<usize>,
    /// The labels that do the same here.
    pub classes: Vec<Vec<u32>>,
    /// By target: where its transitions begin, and the source and the class of each. None leads to its own source.
    rows: Vec<u32>,
    arrivals: Vec<(u32, u32)>,
    goals: Vec<u32>,
}

impl<'v> Labels<'v> {
    pub fn new(view: &'v Factored, effort: &Effort) -> Option<Labels<'v>> {
        let (mut changing, mut maps) =
            (vec![Vec::new(); view.factors.len()], IndexSet::<&Map, FxBuildHasher>::default());
        let mut numbers = Vec::new();
        for (number, label) in (0..).zip(&view.labels) {
            effort.spend(label.maps.iter().map(|(_, map)| 1 + map.len() / 16).sum())?;
            label
                .maps
                .iter()
                .filter(|(_, map)| changed(map).next().is_some())
                .for_each(|(at, _)| changing[*at].push(number));
            numbers.push(Vec::from_iter(label.maps.iter().map(|(at, map)| (*at, maps.insert_full(map).0 as u32))));
        }
        let pairs = |map: &Map| {
            (0..)
                .zip(map.iter())
                .filter(|(_, next)| **next != NO_CODE)
                .map(|(value, &next)| (value, next.into()))
                .collect()
        };
        Some(Labels { view, changing, numbers, pairs: maps.into_iter().map(pairs).collect() })
    }

    /// The factors that a label tests or changes as it changes this one.
    pub fn neighbours(&self, factor: usize) -> Vec<usize> {
        let all = self.changing[factor].iter().flat_map(|&label| &self.numbers[label as usize]);
        IndexSet::<usize, FxBuildHasher>::from_iter(all.map(|(at, _)| *at)).into_iter().collect()
    }

    /// For each way to treat the pattern's factors, the labels that do so.
    fn classes(
        &self,
        pattern: &[usize],
        effort: &Effort,
    ) -> Option<IndexMap<Vec<Option<u32>>, Vec<u32>, FxBuildHasher>> {
        let mut labels = Vec::from_iter(pattern.iter().flat_map(|&at| &self.changing[at]).copied());
        effort.spend(labels.len() * (1 + pattern.len() / 2))?;
        labels.sort_unstable();
        labels.dedup();
        let mut classes = IndexMap::<_, Vec<u32>, _>::default();
        for label in labels {
            let number = |at: &usize| self.numbers[label as usize].iter().find(|(own, _)| own == at).map(|own| own.1);
            classes.entry(pattern.iter().map(number).collect()).or_default().push(label);
        }
        Some(classes)
    }
}

/// Each choice of one pair for each factor, as two indices. The first factor is the lowest digit.
fn product(sizes: &[usize], pairs: &[&[(u32, u32)]]) -> Vec<(u32, u32)> {
    sizes.iter().zip(pairs).rev().fold(vec![(0, 0)], |higher, (&size, own)| {
        let size = size as u32;
        higher
            .iter()
            .flat_map(|&(from, to)| own.iter().map(move |own| (from * size + own.0, to * size + own.1)))
            .collect()
    })
}

impl Abstraction {
    pub fn new(labels: &Labels, pattern: Vec<usize>, effort: &Effort) -> Option<Abstraction> {
        let sizes = Vec::from_iter(pattern.iter().map(|&at| labels.view.factors[at].size()));
        let same =
            |values: &mut dyn Iterator<Item = usize>| Vec::from_iter(values.map(|value| (value as u32, value as u32)));
        let (identities, classes) =
            (Vec::from_iter(sizes.iter().map(|&size| same(&mut (0..size)))), labels.classes(&pattern, effort)?);
        let mut transitions = Vec::new();
        for (class, maps) in (0..).zip(classes.keys()) {
            let own = maps
                .iter()
                .zip(&identities)
                .map(|(map, identity)| &map.map_or(identity, |map| &labels.pairs[map as usize])[..]);
            let own = Vec::from_iter(own);
            effort.spend(4 + own.iter().map(|pairs| pairs.len()).product::<usize>() / TRANSITIONS_A_STEP)?;
            transitions.extend(
                product(&sizes, &own).into_iter().filter(|(from, to)| from != to).map(|(from, to)| (to, from, class)),
            );
        }
        let (states, mut goals) = (sizes.iter().product::<usize>(), Vec::new());
        for goal in &labels.view.goals {
            effort.spend(1 + states / 8)?;
            let allowed = Vec::from_iter(pattern.iter().map(|&at| same(&mut goal[at].ones())));
            goals.extend(
                product(&sizes, &Vec::from_iter(allowed.iter().map(Vec::as_slice))).into_iter().map(|(state, _)| state),
            );
        }
        goals.sort_unstable();
        goals.dedup();
        let (rows, arrivals) = by_target(states, &transitions);
        Some(Abstraction { pattern, classes: classes.into_values().collect(), rows, arrivals, goals })
    }

    pub fn states(&self) -> usize {
        self.rows.len() - 1
    }

    /// The steps that it takes to solve it.
    pub fn price(&self) -> usize {
        self.states() + (self.arrivals.len() + self.classes.iter().map(Vec::len).sum::<usize>()) / TRANSITIONS_A_STEP
    }

    fn arriving(&self, state: usize) -> &[(u32, u32)] {
        &self.arrivals[self.rows[state] as usize..self.rows[state + 1] as usize]
    }

    /// The cost from each state to a goal, where the labels have these costs.
    pub fn distances(&self, costs: &[u64]) -> Vec<u64> {
        let least = |labels: &Vec<u32>| labels.iter().map(|&label| costs[label as usize]).min().unwrap_or(0);
        let (prices, mut distances) = (Vec::from_iter(self.classes.iter().map(least)), vec![UNREACHED; self.states()]);
        self.goals.iter().for_each(|&goal| distances[goal as usize] = 0);
        // What a free move reaches needs no place in the heap.
        let (mut free, mut heap) = (Vec::from_iter(self.goals.iter().map(|&goal| (0, goal))), BinaryHeap::new());
        while let Some((distance, state)) = free.pop().or_else(|| heap.pop().map(|Reverse(least)| least)) {
            for &(from, class) in
                if distance == distances[state as usize] { self.arriving(state as usize) } else { &[] }
            {
                let offered = u64::saturating_add(distance, prices[class as usize]).min(UNREACHED - 1);
                if offered < distances[from as usize] {
                    distances[from as usize] = offered;
                    if offered == distance { free.push((offered, from)) } else { heap.push(Reverse((offered, from))) }
                }
            }
        }
        distances
    }

    /// By class: the least cost under which these distances would still hold.
    pub fn saturated_costs(&self, distances: &[u64]) -> Vec<u64> {
        let mut needed = vec![0; self.classes.len()];
        for (state, &distance) in distances.iter().enumerate().filter(|(_, distance)| **distance != UNREACHED) {
            for &(from, class) in self.arriving(state) {
                needed[class as usize] = distances[from as usize].saturating_sub(distance).max(needed[class as usize]);
            }
        }
        needed
    }
}

/// A counting sort.
fn by_target(states: usize, transitions: &[(u32, u32, u32)]) -> (Vec<u32>, Vec<(u32, u32)>) {
    let (mut rows, mut arrivals) = (vec![0; states + 1], vec![(0, 0); transitions.len()]);
    transitions.iter().for_each(|&(to, ..)| rows[to as usize] += 1);
    (0..states).for_each(|state| rows[state + 1] += rows[state]);
    for &(to, from, class) in transitions {
        rows[to as usize] -= 1;
        arrivals[rows[to as usize] as usize] = (from, class);
    }
    (rows, arrivals)
}
