//! Builds the tables of a scheme, and picks the sums of them that are worth looking up.

use super::{LEAST_GAIN, Learner, cost, mean};
use crate::checkpoint::Checkpoint;
use crate::heuristic::lookup::{Probe, Sum, index_terms};
use crate::heuristic::partition::Scheme;
use crate::heuristic::pattern_database::PatternDatabase;
use crate::heuristic::projection::Projection;
use crate::limits::{Budget, Effort, in_parallel, locked};
use crate::model::derived::Atom;
use std::sync::{Arc, Mutex};

/// The most tables that are looked up for one state.
const MAX_PROBES: usize = 16;

/// The tables of one scheme at one size.
pub struct Built {
    pub patterns: Vec<Vec<usize>>,
    pub sums: Vec<Sum>,
    pub states: f64,
    pub price: u64,
    /// The mean bound with the direct bounds, and that of the best table or sum by itself.
    pub score: f64,
    pub alone: f64,
}

/// What tables are built with.
#[derive(Clone, Copy)]
pub struct Means<'m> {
    /// The steps for each table.
    pub allowed: u64,
    pub threads: usize,
    pub checkpoint: Option<&'m Arc<Checkpoint>>,
    pub budget: &'m Budget,
}

impl Learner {
    pub(super) fn build(&self, scheme: &Scheme, patterns: Vec<Vec<usize>>, means: Means) -> Option<Built> {
        let (view, effort) = (&self.views[scheme.view], &Effort::new(means.allowed, means.budget));
        let project = |(number, pattern): (usize, &Vec<usize>)| {
            Projection::new(view, pattern, scheme.share(number), |label| label.cost, effort)
        };
        let projections: Vec<Projection> = patterns.iter().enumerate().map(project).collect::<Option<_>>()?;
        let tables = tables(&projections, means)?;
        let states = self.states(scheme, &patterns);
        let price = tables.iter().map(|table| table.price).sum::<u64>();
        let probe = |(table, pattern): (Arc<PatternDatabase>, &Vec<usize>)| Probe {
            table,
            terms: index_terms(view, pattern, &self.derived),
        };
        let probes: Vec<Probe> = tables.iter().cloned().zip(&patterns).map(probe).collect();
        let plain: Vec<Sum> =
            if scheme.is_additive { vec![probes] } else { probes.into_iter().map(|probe| vec![probe]).collect() };
        let own = |sum: &Sum| mean(self.atoms.iter().map(|atoms| cost(sum, atoms)));
        let alone = plain.iter().map(own).fold(0.0, f64::max);
        let images = |map: &Vec<Atom>| {
            plain.iter().map(|sum| sum.iter().map(|probe| probe.mirrored(map)).collect()).collect::<Vec<Sum>>()
        };
        let (sums, score) =
            self.strongest(plain.iter().cloned().chain(self.derived.symmetries.maps.iter().flat_map(images)).collect());
        let is_used = |(_, table): &(Vec<usize>, Arc<PatternDatabase>)| {
            sums.iter().flatten().any(|probe| Arc::ptr_eq(&probe.table, table))
        };
        let patterns = patterns.into_iter().zip(tables).filter(is_used).map(|(pattern, _)| pattern).collect();
        Some(Built { patterns, sums, states, price, score, alone })
    }

    /// Takes sums one by one, each time the one that adds most to the mean bound, and gives that mean.
    fn strongest(&self, candidates: Vec<Sum>) -> (Vec<Sum>, f64) {
        let mut candidates: Vec<(Vec<i64>, Sum)> = candidates
            .into_iter()
            .map(|sum| (self.atoms.iter().map(|atoms| cost(&sum, atoms)).collect(), sum))
            .collect();
        let (mut chosen, mut best) = (Vec::<Sum>::new(), self.floor.clone());
        loop {
            let raised = |costs: &[i64]| mean(costs.iter().zip(&best).map(|(a, b)| *a.max(b)));
            let next = (0..candidates.len())
                .rev()
                .max_by(|&a, &b| raised(&candidates[a].0).total_cmp(&raised(&candidates[b].0)));
            let has_room = chosen.iter().map(Vec::len).sum::<usize>() < MAX_PROBES;
            let Some(next) =
                next.filter(|&at| has_room && raised(&candidates[at].0) > raised(&best) * (1.0 + LEAST_GAIN))
            else {
                return (chosen, raised(&best));
            };
            let (costs, sum) = candidates.remove(next);
            best.iter_mut().zip(costs).for_each(|(best, cost)| *best = cost.max(*best));
            chosen.push(sum);
        }
    }
}

/// A table for each projection, on several threads. Equal projections share one.
fn tables(projections: &[Projection], means: Means) -> Option<Vec<Arc<PatternDatabase>>> {
    let Means { allowed, threads, checkpoint, budget } = means;
    let first_like = |at: usize| projections.iter().position(|other| *other == projections[at]).unwrap_or(at);
    let pending = Mutex::new((0..projections.len()).filter(|&at| first_like(at) == at));
    let work = |_| {
        let taken = std::iter::from_fn(|| locked(&pending).next());
        taken
            .map(|at| {
                Some((
                    at,
                    Arc::new(PatternDatabase::kept(&projections[at], &Effort::new(allowed, budget), checkpoint)?),
                ))
            })
            .collect::<Option<Vec<_>>>()
    };
    let built: Vec<(usize, Arc<PatternDatabase>)> =
        in_parallel(0..threads.min(projections.len()), work).into_iter().collect::<Option<Vec<_>>>()?.concat();
    (0..projections.len())
        .map(|at| built.iter().find(|(own, _)| *own == first_like(at)).map(|(_, table)| table.clone()))
        .collect()
}
