//! Looks a state up in pattern databases: the greatest of several sums of them.

use super::factor::Factored;
use super::pattern_database::{NO_WAY, PatternDatabase};
use crate::model::derived::{Atom, Derived};
use crate::model::ground::{Additive, LANES, Lanes};
use crate::search::store::{append, prefetch};
use crate::search::{DEAD, at_full_speed};
use std::sync::Arc;

/// The states whose entries are fetched together.
const BATCH: usize = 256;

/// A table, and the term that each atom adds to its index.
#[derive(Clone)]
pub struct Probe {
    pub table: Arc<PatternDatabase>,
    pub terms: Vec<u32>,
}

/// Probes whose costs add up to a bound.
pub type Sum = Vec<Probe>;

pub struct Lookup {
    words: usize,
    stages: Vec<Stage>,
}

/// Sums whose indices are worked out together.
struct Stage {
    indices: Vec<Additive>,
    /// Each table with its lane.
    sums: Vec<Vec<(Arc<PatternDatabase>, usize)>>,
}

#[derive(Default)]
struct Scratch {
    indices: Vec<Vec<Lanes>>,
    /// The states that are still within their limits, and where each stands in the batch.
    states: Vec<u64>,
    places: Vec<usize>,
    /// The positions in `states` of those that the next sum is wanted for.
    open: Vec<usize>,
    totals: Vec<i64>,
}

/// The term of each atom in the index of a pattern's states.
pub fn index_terms(view: &Factored, pattern: &[usize], derived: &Derived) -> Vec<u32> {
    let (mut terms, mut stride) = (vec![0; derived.reachable.atoms()], 1);
    for factor in pattern.iter().map(|&at| &view.factors[at]) {
        for ((var, code), value) in factor.terms() {
            terms[derived.reachable.atom(var, code.into())] += (value * stride) as u32;
        }
        stride *= factor.size();
    }
    terms
}

/// Works out up to eight numbers of a state, given the term of each atom in each.
pub fn additive(lanes: &[&[u32]], derived: &Derived, words: usize) -> Additive {
    Additive::new(&derived.ground.variables, words, |var, code| {
        std::array::from_fn(|lane| lanes.get(lane).map_or(0, |terms| terms[derived.reachable.atom(var, code.into())]))
    })
}

impl Probe {
    /// Looks up the image of a state under a symmetry, which is as far from a goal.
    pub fn mirrored(&self, map: &[Atom]) -> Probe {
        Probe { table: self.table.clone(), terms: map.iter().map(|&image| self.terms[image]).collect() }
    }

    pub fn cost(&self, atoms: &[Atom]) -> i64 {
        self.table.cost(atoms.iter().map(|&atom| self.terms[atom] as usize).sum())
    }
}

impl Lookup {
    /// The strongest sum comes first, since the later ones are spared for a state that it rules out.
    pub fn new(sums: &[Sum], derived: &Derived, words: usize) -> Lookup {
        let (mut stages, mut rest) = (Vec::new(), sums);
        while !rest.is_empty() {
            let fitting =
                (2..=rest.len()).take_while(|&count| rest[..count].iter().map(Vec::len).sum::<usize>() <= LANES);
            let (own, later) = rest.split_at(fitting.last().unwrap_or(1));
            let (terms, mut lanes): (Vec<&[u32]>, _) =
                (own.iter().flatten().map(|probe| &probe.terms[..]).collect(), 0..);
            stages.push(Stage {
                indices: terms.chunks(LANES).map(|lanes| additive(lanes, derived, words)).collect(),
                sums: own
                    .iter()
                    .map(|sum| sum.iter().map(|probe| probe.table.clone()).zip(&mut lanes).collect())
                    .collect(),
            });
            rest = later;
        }
        Lookup { words, stages }
    }

    /// Raises the bound of each state. It may stop at any bound above the state's limit, if limits are given.
    pub fn raise(&self, states: &[u64], limits: Option<&[i64]>, bounds: &mut [i64]) {
        thread_local!(static SCRATCH: std::cell::RefCell<Scratch> = Default::default());
        SCRATCH.with_borrow_mut(|scratch| {
            for (batch, (states, bounds)) in states.chunks(BATCH * self.words).zip(bounds.chunks_mut(BATCH)).enumerate()
            {
                let limits = limits.map_or(&[DEAD - 1; BATCH][..], |limits| &limits[batch * BATCH..]);
                at_full_speed(
                    #[inline(always)]
                    || self.raise_batch(states, limits, bounds, scratch),
                );
            }
        });
    }

    #[inline(always)]
    fn raise_batch(&self, states: &[u64], limits: &[i64], bounds: &mut [i64], scratch: &mut Scratch) {
        let Scratch { indices, states: gathered, places, open, totals } = scratch;
        for stage in &self.stages {
            places.clear();
            places.extend((0..bounds.len()).filter(|&at| bounds[at] <= limits[at]));
            gathered.clear();
            if places.len() < bounds.len() {
                places.iter().for_each(|&at| append(gathered, &states[at * self.words..][..self.words]));
            }
            indices.resize(indices.len().max(stage.indices.len()), Vec::new());
            for (additive, out) in stage.indices.iter().zip(&mut *indices) {
                additive.sums(if places.len() < bounds.len() { gathered } else { states }, out);
            }
            open.clear();
            open.extend(0..places.len());
            for sum in &stage.sums {
                add_up(sum, indices, open, totals);
                let mut kept = 0;
                for at in 0..open.len() {
                    let place = places[open[at]];
                    bounds[place] = bounds[place].max(if totals[at] < NO_WAY { totals[at] } else { DEAD });
                    open[kept] = open[at];
                    kept += usize::from(bounds[place] <= limits[place]);
                }
                open.truncate(kept);
            }
        }
    }
}

#[inline(always)]
fn add_up(sum: &[(Arc<PatternDatabase>, usize)], indices: &[Vec<Lanes>], open: &[usize], totals: &mut Vec<i64>) {
    for (table, lane) in sum {
        let (bytes, indices) = (table.bytes(), &indices[lane / LANES]);
        open.iter().for_each(|&at| prefetch(bytes, indices[at][lane % LANES] as usize));
    }
    totals.clear();
    totals.resize(open.len(), 0);
    for (table, lane) in sum {
        let (bytes, costs, indices) = (table.bytes(), &*table.costs, &indices[lane / LANES][..]);
        for (total, &at) in totals.iter_mut().zip(open) {
            *total += costs[usize::from(bytes[indices[at][lane % LANES] as usize])];
        }
    }
}
