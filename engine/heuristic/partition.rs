//! Ways to deal the factors into patterns of a given size.

use super::factor::Factored;
use super::projection::{Share, fits};

/// At most so many factors are kept in every pattern for the sake of adding.
const MAX_SHARED: usize = 3;
/// The most tables of one sum, and of one maximum.
const MAX_ADDED: usize = 24;
const MAX_COMPARED: usize = 6;
/// An index may be this many times as large as the number of states that it is for.
const MAX_SPARSENESS: f64 = 24.0;

#[derive(Clone, Debug, PartialEq)]
pub enum Order {
    Declared,
    Reversed,
    /// Factors that cost more together than apart go together.
    BySynergy,
    /// These very groups, which a hint asks for.
    Given(Vec<Vec<usize>>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Scheme {
    pub view: usize,
    /// The factors that every pattern keeps, and those that are dealt out.
    pub shared: Vec<usize>,
    pub dealt: Vec<usize>,
    pub is_additive: bool,
    pub order: Order,
}

/// For each two factors, how much more their pattern gives than each does alone.
pub type Synergy = Vec<Vec<f64>>;

/// The schemes that may suit a view.
pub fn schemes(at: usize, view: &Factored) -> Vec<Scheme> {
    let (needed, hub) = (view.shared_for_adding(MAX_SHARED), Vec::from_iter(view.hub()));
    let is_wanted = |&at: &usize| view.goals.iter().any(|goal| !goal[at].is_full());
    let scheme = |shared: &[usize], dropped: &[usize], is_additive: bool| {
        let others = (0..view.factors.len()).filter(|at| !shared.contains(at) && !dropped.contains(at));
        Scheme {
            view: at,
            shared: shared.to_vec(),
            dealt: others.filter(is_wanted).collect(),
            is_additive,
            order: Order::Declared,
        }
    };
    // What the goal says nothing of, such as where the trucks are, is in no pattern unless it is in all.
    let means = Some(Vec::from_iter((0..view.factors.len()).filter(|at| !is_wanted(at))));
    let means = means.filter(|means| hub.is_empty() && means.len() <= MAX_SHARED).unwrap_or(hub);
    let mut schemes = vec![scheme(&means, &[], false)];
    if let Some(needed) = needed {
        let both = Vec::from_iter(needed.iter().copied().chain(means.into_iter().filter(|at| !needed.contains(at))));
        schemes.extend([scheme(&both, &[], true), scheme(&[], &needed, true)]);
        schemes.dedup();
    }
    let orders = [Order::Declared, Order::Reversed, Order::BySynergy];
    schemes.iter().flat_map(|scheme| orders.clone().map(|order| Scheme { order, ..scheme.clone() })).collect()
}

impl Scheme {
    pub fn kind(&self) -> (usize, bool) {
        (self.view, self.is_additive)
    }

    pub fn pattern(&self, group: &[usize]) -> Vec<usize> {
        [&self.shared[..], group].concat()
    }

    /// Of the pattern with this number.
    pub fn share(&self, number: usize) -> Share {
        if self.is_additive { Share::Own { shared: self.shared.len(), has_rest: number == 0 } } else { Share::All }
    }

    pub fn fits(&self, group: &[usize], view: &Factored, most: f64) -> bool {
        let pattern = self.pattern(group);
        let sizes = pattern.iter().map(|&at| view.factors[at].size());
        view.states(&pattern) <= most
            && sizes.clone().map(|size| size as f64).product::<f64>() <= MAX_SPARSENESS * most
            && fits(sizes)
    }

    /// Groups whose patterns have at most so many states each.
    pub fn groups(&self, view: &Factored, most: f64, synergy: Option<&Synergy>) -> Vec<Vec<usize>> {
        let left: Vec<usize> = self.dealt.iter().copied().filter(|&at| self.fits(&[at], view, most)).collect();
        let backwards: Vec<usize> = left.iter().rev().copied().collect();
        match (&self.order, synergy) {
            (Order::Given(groups), _) if groups.iter().all(|group| self.fits(group, view, most)) => groups.clone(),
            (Order::BySynergy, Some(synergy)) => {
                let mut seeds = [(&left, Some(synergy)), (&left, None), (&backwards, None)]
                    .map(|(left, synergy)| self.dealt_out(left.clone(), view, most, synergy));
                seeds.iter_mut().for_each(|groups| improve(groups, view, synergy));
                let total = |groups: &Vec<Vec<usize>>| {
                    groups.iter().flat_map(|group| group.iter().map(|&at| bond(at, group, synergy))).sum::<f64>()
                };
                seeds.into_iter().max_by(|a, b| total(a).total_cmp(&total(b))).unwrap_or_default()
            }
            (Order::Reversed, _) => self.dealt_out(backwards, view, most, None),
            _ => self.dealt_out(left, view, most, None),
        }
    }

    /// Fills one group after another.
    fn dealt_out(
        &self,
        mut left: Vec<usize>,
        view: &Factored,
        most: f64,
        synergy: Option<&Synergy>,
    ) -> Vec<Vec<usize>> {
        let mut groups = Vec::new();
        while !left.is_empty() && groups.len() < if self.is_additive { MAX_ADDED } else { MAX_COMPARED } {
            let mut group = Vec::new();
            while let Some(next) = self.next_member(&group, &left, view, most, synergy) {
                group.push(left.remove(next));
            }
            groups.push(group);
        }
        groups
    }

    /// The position among those left of the factor to add to a group.
    fn next_member(
        &self,
        group: &[usize],
        left: &[usize],
        view: &Factored,
        most: f64,
        synergy: Option<&Synergy>,
    ) -> Option<usize> {
        let mut fitting = (0..left.len()).filter(|&at| self.fits(&[group, &[left[at]]].concat(), view, most));
        let Some(synergy) = synergy else { return fitting.next() };
        let worth = |&at: &usize| match group {
            [] => left.iter().map(|&other| synergy[left[at]][other]).fold(0.0, f64::max),
            _ => bond(left[at], group, synergy) / (view.factors[left[at]].size() as f64).ln(),
        };
        fitting.rev().max_by(|a, b| worth(a).total_cmp(&worth(b)))
    }
}

fn bond(factor: usize, group: &[usize], synergy: &Synergy) -> f64 {
    group.iter().filter(|&&other| other != factor).map(|&other| synergy[factor][other]).sum()
}

/// Swaps factors of one size between groups, for as long as that adds to the synergy within them.
fn improve(groups: &mut [Vec<usize>], view: &Factored, synergy: &Synergy) {
    let seats: Vec<(usize, usize)> =
        groups.iter().enumerate().flat_map(|(at, group)| (0..group.len()).map(move |seat| (at, seat))).collect();
    let mut has_improved = true;
    while std::mem::take(&mut has_improved) {
        for (&(ours, a_seat), &(theirs, b_seat)) in seats.iter().flat_map(|a| seats.iter().map(move |b| (a, b))) {
            let (a, b) = (groups[ours][a_seat], groups[theirs][b_seat]);
            let gain = |factor, from: usize, to: usize| {
                bond(factor, &groups[to], synergy) - bond(factor, &groups[from], synergy) - synergy[a][b]
            };
            if ours < theirs
                && view.factors[a].size() == view.factors[b].size()
                && gain(a, ours, theirs) + gain(b, theirs, ours) > 1e-6
            {
                (groups[ours][a_seat], groups[theirs][b_seat], has_improved) = (b, a, true);
            }
        }
    }
}
