//! Chooses bounds by sampling, and builds larger ones as a search earns them.

mod adoption;
mod bound;
mod building;
mod request;
mod saturating;

pub use bound::DerivedBound;
pub use request::requests;

use super::breakpoints::Breakpoints;
use super::factor::{Factored, views};
use super::lookup::{Lookup, Probe, Sum, index_terms};
use super::partition::{Order, Scheme, Synergy, schemes};
use super::pattern_database::{NO_WAY, PatternDatabase};
use super::projection::Projection;
use super::stacks::Stacks;
use super::tour::Tour;
use crate::checkpoint::CaseCheckpoint;
use crate::lang::counted;
use crate::limits::{Budget, Effort};
use crate::model::derived::{Atom, Derived};
use crate::search::Heuristic;
use crate::sorting::SharedSort;
use building::{Built, Means};
use request::{Request, requested};
use std::sync::Arc;

/// A further sum must add this share to the mean bound, to be worth looking up.
const LEAST_GAIN: f64 = 0.002;
/// One part in so many of the effort goes to comparing schemes.
const TRIAL_SHARE: u64 = 4;
/// Schemes are compared with tables of up to this many states in all. The best is then kept for larger ones.
const MAX_TRIAL_STATES: f64 = 2e6;
/// Tables that give under half of the bound, and add nothing, get only one part in so many of their effort.
const OUTCLASSED_PART: u64 = 16;
const TELLING_STATES: f64 = 10_000.0;
const JUDGING_SPACING: usize = 5;
/// Past so many states, each takes ever longer to build and to look up, so the tables grow more slowly.
const CACHED_STATES: f64 = 2e7;
const MAX_PAIR_STATES: f64 = 40_000.0;
/// The steps that a state of a table takes, until that has been measured.
const FIRST_PRICE: f64 = 8.0;
/// A table is given up once it has taken so many times what was allowed for all.
const OVERRUN: f64 = 4.0;

pub struct Learner {
    derived: Arc<Derived>,
    words: usize,
    views: Vec<Factored>,
    /// The best first, once they have been compared with tables of `compared_at` states.
    schemes: Vec<Scheme>,
    compared_at: f64,
    /// By view, and by whether patterns are added.
    synergies: Vec<((usize, bool), Synergy)>,
    /// The atoms of each sample, and of the few that whole bounds are judged by.
    samples: Vec<Vec<Atom>>,
    atoms: Vec<Vec<Atom>>,
    /// Those few, as states.
    judged: Vec<u64>,
    /// The bounds that need no large table, and what they give each sample.
    direct: DerivedBound,
    floor: Vec<i64>,
    /// The states of the tables that were built last, and the steps that each took.
    built_states: f64,
    price: f64,
    score: f64,
    pub bound: Option<Arc<DerivedBound>>,
    /// How many bounds there have been.
    pub versions: usize,
    /// Whether the last tables added to the bound.
    pub are_tables_useful: bool,
    /// Whether they gave far less than the bounds that need none.
    is_outclassed: bool,
    has_tried_adoption: bool,
    /// The effort at which costs are next partitioned.
    next_saturation: u64,
}

impl Learner {
    /// `samples` are states of the kind that the search will meet.
    pub fn new(
        derived: &Arc<Derived>,
        samples: Vec<u64>,
        words: usize,
        requests: &[Request],
        effort: &Effort,
    ) -> Option<Learner> {
        let views = views(derived, effort)?;
        let direct = DerivedBound {
            breakpoints: views.iter().find_map(|view| Breakpoints::new(view, derived, words)).map(Arc::new),
            stacks: Stacks::new(derived).map(Arc::new),
            tour: views.iter().find_map(|view| Tour::new(view, derived, words, effort)).map(Arc::new),
            words,
            ..DerivedBound::default()
        };
        let mut floor = Vec::new();
        let few: Vec<u64> = samples.chunks(words).step_by(JUDGING_SPACING).flatten().copied().collect();
        direct.bounds(&few, &mut floor).ok().filter(|()| !effort.is_spent())?;
        let atoms = |state: &[u64]| {
            derived
                .ground
                .codes(state)
                .iter()
                .enumerate()
                .map(|(var, &code)| derived.reachable.atom(var, code.into()))
                .collect()
        };
        let mut all: Vec<Scheme> = requests.iter().filter_map(|request| requested(request, &views, derived)).collect();
        all.extend(views.iter().enumerate().flat_map(|(at, view)| schemes(at, view)));
        let mut learner = Learner {
            derived: derived.clone(),
            words,
            views,
            schemes: all,
            compared_at: 0.0,
            synergies: Vec::new(),
            samples: samples.chunks(words).map(atoms).collect(),
            atoms: few.chunks(words).map(atoms).collect(),
            judged: few,
            score: mean(floor.iter().copied()),
            direct,
            floor,
            built_states: 0.0,
            price: FIRST_PRICE,
            bound: None,
            versions: 0,
            are_tables_useful: true,
            is_outclassed: false,
            has_tried_adoption: false,
            next_saturation: saturating::FIRST_EFFORT,
        };
        learner.bound = (learner.score > 0.0).then(|| Arc::new(learner.direct.clone()));
        learner.versions = learner.bound.iter().len();
        Some(learner)
    }

    /// Builds the largest tables that so many steps pay for, and takes them if the bound is better for them.
    pub fn improve(&mut self, allowed: u64, threads: usize, kept: Option<&CaseCheckpoint>, budget: &Budget) {
        let allowed = if self.is_outclassed { allowed / OUTCLASSED_PART } else { allowed };
        let means = Means {
            allowed: (allowed as f64 * OVERRUN) as u64,
            threads,
            checkpoint: kept.map(|case| &case.checkpoint),
            budget,
        };
        match self.compare_schemes(allowed / TRIAL_SHARE, means) {
            Some(()) => self.enlarge_tables(allowed, kept, means),
            None => self.note_overrun(),
        }
        self.saturate(allowed / 2, budget);
    }

    fn enlarge_tables(&mut self, allowed: u64, kept: Option<&CaseCheckpoint>, means: Means) {
        let states = allowed as f64 / self.price;
        let affordable =
            states.min((states * CACHED_STATES).sqrt()).min(means.budget.limits.free_memory() as f64 / 32.0);
        let Some(scheme) = &self.schemes.first().cloned() else { return };
        let Some(patterns) = self.affordable(scheme, affordable) else { return };
        if self.states(scheme, &patterns) < 2.0 * self.built_states {
            return;
        }
        self.built_states = self.states(scheme, &patterns);
        let Some(built) = self.build(scheme, patterns.clone(), means) else { return self.note_overrun() };
        self.take_if_better(scheme, built);
        if let Some(kept) = kept.filter(|_| self.are_tables_useful) {
            self.offer_for_adoption(kept, scheme, &patterns);
        }
    }

    /// Tables have taken several times their price, and have not been finished.
    fn note_overrun(&mut self) {
        (self.price, self.built_states, self.are_tables_useful) = (self.price * OVERRUN, 0.0, false);
    }

    fn take_if_better(&mut self, scheme: &Scheme, built: Built) {
        self.price = built.price as f64 / built.states.max(1.0);
        self.is_outclassed = 2.0 * built.alone < self.score && built.sums.is_empty();
        self.are_tables_useful = built.score > self.score * (1.0 + LEAST_GAIN);
        if self.are_tables_useful {
            let (lookup, parts) = (Lookup::new(&built.sums, &self.derived, self.words), self.described(scheme, &built));
            let alone =
                mean(self.atoms.iter().map(|atoms| built.sums.iter().map(|sum| cost(sum, atoms)).max().unwrap_or(0)));
            self.direct.saturated.take_if(|_| built.score < alone * (1.0 + saturating::LEAST_GAIN));
            let none = DerivedBound { words: self.words, ..DerivedBound::default() };
            let direct = if built.score > alone * (1.0 + LEAST_GAIN) { &self.direct } else { &none };
            self.take(direct.with_tables(Some(Arc::new((lookup, parts)))));
        }
    }

    /// Makes it the bound, and notes what it gives the samples.
    fn take(&mut self, bound: DerivedBound) {
        let mut bounds = Vec::new();
        if self.direct.bounds(&self.judged, &mut self.floor).and(bound.bounds(&self.judged, &mut bounds)).is_ok() {
            (self.score, self.bound, self.versions) =
                (mean(bounds.into_iter()), Some(Arc::new(bound)), self.versions + 1);
        }
    }

    /// The largest patterns that have no more than so many states in all.
    fn affordable(&self, scheme: &Scheme, states: f64) -> Option<Vec<Vec<usize>>> {
        let sizes = std::iter::successors(Some(states), |most| Some(most / 1.5)).take_while(|&most| most >= 2.0);
        sizes.map(|most| self.patterns(scheme, most)).find(|patterns| self.states(scheme, patterns) <= states)
    }

    /// `None` if tables were begun, and none could be finished.
    fn compare_schemes(&mut self, allowed: u64, means: Means) -> Option<()> {
        let each = allowed / self.schemes.len().max(1) as u64;
        let most = (each as f64 / self.price).min(MAX_TRIAL_STATES);
        if most < 3.0 * self.compared_at || self.schemes.len() < 2 {
            return Some(());
        }
        if self.compared_at > 0.0 {
            self.measure_synergy(&Effort::new(2 * allowed, means.budget));
        }
        let (mut scored, mut begun, mut finished) = (Vec::<(f64, Scheme)>::new(), 0, 0);
        for scheme in &self.schemes {
            let patterns = self.affordable(scheme, most);
            begun += patterns.iter().len();
            let built = patterns
                .and_then(|patterns| self.build(scheme, patterns, Means { allowed: 8 * each, threads: 1, ..means }));
            finished += built.iter().len();
            // An order that happens to suit groups of this size may not suit larger ones, which synergy follows.
            let is_measured =
                scheme.order == Order::BySynergy && self.synergies.iter().any(|(kind, _)| *kind == scheme.kind());
            let favour = if is_measured && scheme.is_additive { 1.02 } else { 1.0 };
            scored.push((built.map_or(0.0, |built| built.score * favour), scheme.clone()));
        }
        (begun == 0 || finished > 0).then_some(())?;
        scored.sort_with(|a, b| b.0.total_cmp(&a.0));
        // Once the trials are large enough to tell, those that are clearly worse are not tried again.
        let least = if most >= TELLING_STATES { scored[0].0 * 0.85 } else { 0.0 };
        scored.retain(|(score, _)| *score >= least);

        (self.schemes, self.compared_at) = (scored.into_iter().map(|(_, scheme)| scheme).collect(), most);
        Some(())
    }

    /// For the kind of the best scheme. It is measured with all the factors that any of that kind shares, which shows most.
    fn measure_synergy(&mut self, effort: &Effort) -> Option<()> {
        let kind = self
            .schemes
            .first()
            .map(Scheme::kind)
            .filter(|kind| self.synergies.iter().all(|(known, _)| known != kind))?;
        let scheme = self.schemes.iter().filter(|own| own.kind() == kind).max_by_key(|own| own.shared.len())?.clone();
        let view = &self.views[scheme.view];
        let worth = |group: &[usize]| {
            let pattern = scheme.pattern(group);
            let table = PatternDatabase::new(
                &Projection::new(view, &pattern, scheme.share(1), |label| label.cost, effort)?,
                effort,
            )?;
            let probe = Probe { table: Arc::new(table), terms: index_terms(view, &pattern, &self.derived) };
            effort.spend(self.samples.len()).map(|()| mean(self.samples.iter().map(|atoms| probe.cost(atoms))))
        };
        let (mut alone, mut synergy) =
            (vec![0.0; view.factors.len()], vec![vec![0.0; view.factors.len()]; view.factors.len()]);
        for (rank, &a) in scheme.dealt.iter().enumerate().filter(|&(_, &a)| scheme.fits(&[a], view, MAX_PAIR_STATES)) {
            alone[a] = if scheme.is_additive { worth(&[a])? } else { 0.0 };
            for &b in scheme.dealt[..rank].iter().filter(|&&b| scheme.fits(&[a, b], view, MAX_PAIR_STATES)) {
                synergy[a][b] = worth(&[a, b])? - alone[a] - alone[b];
                synergy[b][a] = synergy[a][b];
            }
        }
        self.synergies.push((kind, synergy));
        Some(())
    }

    /// Where the greatest is taken, a pattern that is the image of another needs no table of its own.
    fn patterns(&self, scheme: &Scheme, most: f64) -> Vec<Vec<usize>> {
        let (view, reachable) = (&self.views[scheme.view], &self.derived.reachable);
        let synergy = self.synergies.iter().find(|(known, _)| *known == scheme.kind()).map(|(_, synergy)| synergy);
        let atoms = |group: &[usize], map: Option<&Vec<Atom>>| {
            let own = group
                .iter()
                .flat_map(|&at| view.factors[at].terms())
                .map(|((var, code), _)| reachable.atom(var, code.into()));
            crate::model::ground::codes_of(reachable.atoms(), own.map(|atom| map.map_or(atom, |map| map[atom])))
        };
        let mut kept: Vec<Vec<usize>> = Vec::new();
        for group in scheme.groups(view, most, synergy) {
            let is_covered = |map| kept.iter().any(|other| atoms(&group, Some(map)).is_subset(&atoms(other, None)));
            if scheme.is_additive || !self.derived.symmetries.maps.iter().any(is_covered) {
                kept.push(group);
            }
        }
        kept.iter().map(|group| scheme.pattern(group)).collect()
    }

    fn states(&self, scheme: &Scheme, patterns: &[Vec<usize>]) -> f64 {
        patterns.iter().map(|pattern| self.views[scheme.view].states(pattern)).sum()
    }

    fn described(&self, scheme: &Scheme, built: &Built) -> Vec<String> {
        let view = &self.views[scheme.view];
        let table = |pattern: &Vec<usize>| {
            let kept = view.describe(pattern, &self.derived);
            format!("a table of {} that keeps {kept}", counted(view.states(pattern) as u64, "state"))
        };
        let (how, lookups) =
            (if scheme.is_additive { "sum" } else { "greatest" }, built.sums.iter().map(Vec::len).sum::<usize>());
        let summary = format!(
            "the {how} of {}, with {} for a state",
            counted(built.patterns.len(), "table"),
            counted(lookups, "lookup")
        );
        std::iter::once(summary).chain(built.patterns.iter().map(table)).collect()
    }
}

fn cost(sum: &Sum, atoms: &[Atom]) -> i64 {
    sum.iter().map(|probe| probe.cost(atoms)).fold(0, i64::saturating_add)
}

/// A dead state counts as one that is far.
fn mean(bounds: impl Iterator<Item = i64>) -> f64 {
    let bounds: Vec<i64> = bounds.collect();
    let far = bounds.iter().copied().filter(|&bound| bound < NO_WAY >> 8).max().unwrap_or(0).saturating_mul(2).max(1);
    bounds.iter().map(|&bound| bound.min(far) as f64).sum::<f64>() / bounds.len().max(1) as f64
}
