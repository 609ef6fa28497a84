//! Chooses bounds by sampling, and builds larger ones as a search earns them.

use super::breakpoints::Breakpoints;
use super::factor::{Factor, Factored, views};
use super::lookup::{Lookup, Probe, Sum, index_terms};
use super::partition::{Order, Scheme, Synergy, schemes};
use super::projection::Projection;
use super::table::{NO_WAY, Table};
use super::tour::Tour;
use crate::lang::counted;
use crate::limits::{Budget, Effort, Halt, in_parallel, locked};
use crate::model::derived::{Atom, Derived};
use crate::search::Heuristic;
use std::sync::{Arc, Mutex};

/// The most tables that are looked up for one state.
const MAX_PROBES: usize = 16;
/// A further sum must add this share to the mean bound, to be worth looking up.
const LEAST_GAIN: f64 = 0.002;
/// One part in so many of the effort goes to comparing schemes.
const TRIAL_SHARE: u64 = 4;
/// Schemes are compared with tables of up to this many states in all. The best is then kept for larger ones.
const MAX_TRIAL_STATES: f64 = 2e6;
const TELLING_STATES: f64 = 10_000.0;
const JUDGING_SPACING: usize = 5;
/// Past so many states, each takes ever longer to build and to look up, so the tables grow more slowly.
const CACHED_STATES: f64 = 2e7;
const MAX_PAIR_STATES: f64 = 40_000.0;
/// The steps that a state of a table takes, until that has been measured.
const FIRST_PRICE: f64 = 8.0;

/// The groups of values that a hint asks to have kept, by the name of their variable and their codes.
pub struct Request {
    pub owner: String,
    pub groups: Vec<Vec<u64>>,
    pub is_additive: bool,
}

/// The greatest of the bounds that have proved their worth.
#[derive(Default)]
pub struct DerivedBound {
    breakpoints: Option<Arc<Breakpoints>>,
    tour: Option<Arc<Tour>>,
    lookup: Option<Lookup>,
    words: usize,
    /// What it is made of, in words.
    pub parts: Vec<String>,
}

/// The tables of one scheme at one size.
struct Built {
    patterns: Vec<Vec<usize>>,
    sums: Vec<Sum>,
    states: f64,
    price: u64,
    score: f64,
}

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
    /// The bounds that need no table, and what they give each sample.
    direct: DerivedBound,
    floor: Vec<i64>,
    /// The states of the tables that were built last, and the steps that each took.
    built_states: f64,
    price: f64,
    score: f64,
    pub bound: Option<Arc<DerivedBound>>,
    /// How many bounds there have been.
    pub versions: usize,
    /// Whether it can follow all the values that hints ask it to keep.
    pub meets_requests: bool,
    /// Whether the last tables added to the bound.
    pub are_tables_useful: bool,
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
        let mut direct = DerivedBound {
            breakpoints: views.iter().find_map(|view| Breakpoints::new(view, derived, words)).map(Arc::new),
            tour: views.iter().find_map(|view| Tour::new(view, derived, words, effort)).map(Arc::new),
            words,
            ..DerivedBound::default()
        };
        direct.parts.extend(
            direct.breakpoints.as_ref().map(|_| "the neighbours that are still to be brought together".to_owned()),
        );
        direct.parts.extend(
            direct.tour.as_ref().map(|_| "a spanning tree of the places that are still to be visited".to_owned()),
        );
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
        let meets_requests = all.len() == requests.len();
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
            score: mean(floor.iter().copied()),
            direct,
            floor,
            built_states: 0.0,
            price: FIRST_PRICE,
            bound: None,
            versions: 0,
            meets_requests,
            are_tables_useful: true,
        };
        learner.bound = (learner.score > 0.0).then(|| Arc::new(learner.direct.with_tables(None, Vec::new())));
        learner.versions = learner.bound.iter().len();
        Some(learner)
    }

    /// Builds the largest tables that so many steps pay for, and takes them if the bound is better for them.
    pub fn improve(&mut self, allowed: u64, threads: usize, budget: &Budget) {
        self.compare_schemes(allowed / TRIAL_SHARE, budget);

        let states = allowed as f64 / self.price;
        let affordable = states.min((states * CACHED_STATES).sqrt()).min(budget.limits.free_memory() as f64 / 32.0);
        let Some(scheme) = self.schemes.first() else { return };
        let Some(patterns) = self.affordable(scheme, affordable) else { return };
        if self.states(scheme, &patterns) < 2.0 * self.built_states {
            return;
        }
        self.built_states = self.states(scheme, &patterns);
        let Some(built) = self.build(scheme, patterns, allowed.saturating_mul(4), threads, budget) else {
            return;
        };

        self.price = built.price as f64 / built.states.max(1.0);
        self.are_tables_useful = built.score > self.score * (1.0 + LEAST_GAIN);
        if self.are_tables_useful {
            let (lookup, parts) = (Lookup::new(&built.sums, &self.derived, self.words), self.described(scheme, &built));
            let alone =
                mean(self.atoms.iter().map(|atoms| built.sums.iter().map(|sum| cost(sum, atoms)).max().unwrap_or(0)));
            let none = DerivedBound { words: self.words, ..DerivedBound::default() };
            let direct = if built.score > alone * (1.0 + LEAST_GAIN) { &self.direct } else { &none };
            (self.score, self.bound) = (built.score, Some(Arc::new(direct.with_tables(Some(lookup), parts))));
            self.versions += 1;
        }
    }

    /// The largest patterns that have no more than so many states in all.
    fn affordable(&self, scheme: &Scheme, states: f64) -> Option<Vec<Vec<usize>>> {
        let sizes = std::iter::successors(Some(states), |most| Some(most / 1.5)).take_while(|&most| most >= 2.0);
        sizes.map(|most| self.patterns(scheme, most)).find(|patterns| self.states(scheme, patterns) <= states)
    }

    fn compare_schemes(&mut self, allowed: u64, budget: &Budget) {
        let each = allowed / self.schemes.len().max(1) as u64;
        let most = (each as f64 / self.price).min(MAX_TRIAL_STATES);
        if most < 3.0 * self.compared_at || self.schemes.len() < 2 {
            return;
        }
        if self.compared_at > 0.0 {
            self.measure_synergy(&Effort::new(2 * allowed, budget));
        }
        let mut scored: Vec<(f64, Scheme)> = Vec::new();
        for scheme in &self.schemes {
            let built =
                self.affordable(scheme, most).and_then(|patterns| self.build(scheme, patterns, 8 * each, 1, budget));
            // An order that happens to suit groups of this size may not suit larger ones, which synergy follows.
            let is_measured =
                scheme.order == Order::BySynergy && self.synergies.iter().any(|(kind, _)| *kind == scheme.kind());
            let favour = if is_measured && scheme.is_additive { 1.02 } else { 1.0 };
            scored.push((built.map_or(0.0, |built| built.score * favour), scheme.clone()));
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        // Once the trials are large enough to tell, those that are clearly worse are not tried again.
        let least = if most >= TELLING_STATES { scored[0].0 * 0.85 } else { 0.0 };
        scored.retain(|(score, _)| *score >= least);

        (self.schemes, self.compared_at) = (scored.into_iter().map(|(_, scheme)| scheme).collect(), most);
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
            let table =
                Table::new(&Projection::new(view, &pattern, scheme.share(1), |label| label.cost, effort)?, effort)?;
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

    fn build(
        &self,
        scheme: &Scheme,
        patterns: Vec<Vec<usize>>,
        allowed: u64,
        threads: usize,
        budget: &Budget,
    ) -> Option<Built> {
        let (view, effort) = (&self.views[scheme.view], &Effort::new(allowed, budget));
        let project = |(number, pattern): (usize, &Vec<usize>)| {
            Projection::new(view, pattern, scheme.share(number), |label| label.cost, effort)
        };
        let projections: Vec<Projection> = patterns.iter().enumerate().map(project).collect::<Option<_>>()?;
        let tables = tables(&projections, allowed, threads, budget)?;
        let states = self.states(scheme, &patterns);
        let price = tables.iter().map(|table| table.price).sum::<u64>();
        let probe = |(table, pattern): (Arc<Table>, &Vec<usize>)| Probe {
            table,
            terms: index_terms(view, pattern, &self.derived),
        };
        let probes: Vec<Probe> = tables.iter().cloned().zip(&patterns).map(probe).collect();
        let plain: Vec<Sum> =
            if scheme.is_additive { vec![probes] } else { probes.into_iter().map(|probe| vec![probe]).collect() };
        let images = |map: &Vec<Atom>| {
            plain.iter().map(|sum| sum.iter().map(|probe| probe.mirrored(map)).collect()).collect::<Vec<Sum>>()
        };
        let (sums, score) =
            self.strongest(plain.iter().cloned().chain(self.derived.symmetries.maps.iter().flat_map(images)).collect());
        let is_used =
            |(_, table): &(Vec<usize>, Arc<Table>)| sums.iter().flatten().any(|probe| Arc::ptr_eq(&probe.table, table));
        let patterns = patterns.into_iter().zip(tables).filter(is_used).map(|(pattern, _)| pattern).collect();
        Some(Built { patterns, sums, states, price, score })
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

/// A table for each projection, on several threads. Equal projections share one.
fn tables(projections: &[Projection], allowed: u64, threads: usize, budget: &Budget) -> Option<Vec<Arc<Table>>> {
    let first_like = |at: usize| projections.iter().position(|other| *other == projections[at]).unwrap_or(at);
    let pending = Mutex::new((0..projections.len()).filter(|&at| first_like(at) == at));
    let work = |_| {
        let taken = std::iter::from_fn(|| locked(&pending).next());
        taken
            .map(|at| Some((at, Arc::new(Table::new(&projections[at], &Effort::new(allowed, budget))?))))
            .collect::<Vec<_>>()
    };
    let built: Vec<(usize, Arc<Table>)> =
        in_parallel(0..threads.min(projections.len()), work).into_iter().flatten().collect::<Option<_>>()?;
    (0..projections.len())
        .map(|at| built.iter().find(|(own, _)| *own == first_like(at)).map(|(_, table)| table.clone()))
        .collect()
}

/// The scheme that a hint asks for, if each value that it names stands once.
fn requested(request: &Request, views: &[Factored], derived: &Derived) -> Option<Scheme> {
    let (at, view) = views.iter().enumerate().next_back()?;
    let is_token_of = |factor: &Factor, code: u64| matches!(factor, Factor::Token(places) if places.iter().any(|&(var, own)| u64::from(own) == code && *derived.ground.variables[var].owner == request.owner));
    let shared = if request.is_additive { view.shared_for_adding(1)? } else { Vec::from_iter(view.hub()) };
    let (mut groups, mut dealt) = (Vec::new(), Vec::new());
    for codes in &request.groups {
        let mut group: Vec<usize> = codes
            .iter()
            .map(|&code| view.factors.iter().position(|factor| is_token_of(factor, code)))
            .collect::<Option<_>>()?;
        group.retain(|own| !shared.contains(own) && !dealt.contains(own));
        dealt.extend(&group);
        groups.push(group);
    }
    Some(Scheme { view: at, shared, dealt, is_additive: request.is_additive, order: Order::Given(groups) })
}

impl DerivedBound {
    fn with_tables(&self, lookup: Option<Lookup>, parts: Vec<String>) -> DerivedBound {
        let (breakpoints, tour) = (self.breakpoints.clone(), self.tour.clone());
        DerivedBound { breakpoints, tour, lookup, words: self.words, parts: [self.parts.clone(), parts].concat() }
    }
}

impl Heuristic for DerivedBound {
    fn bounds(&self, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        self.bounds_up_to(states, None, out)
    }

    fn bounds_up_to(&self, states: &[u64], limits: Option<&[i64]>, out: &mut Vec<i64>) -> Result<(), Halt> {
        out.clear();
        out.resize(states.len() / self.words, 0);
        self.breakpoints.iter().for_each(|breakpoints| breakpoints.raise(states, out));
        self.tour.iter().for_each(|tour| tour.raise(states, out));
        self.lookup.iter().for_each(|lookup| lookup.raise(states, limits, out));
        Ok(())
    }
}
