//! Finds the variables that say one thing between them, as a parcel's town does with the flags for the trucks that it
//! may be in. Each has one value for "elsewhere", and at most one of them has any other.

use crate::model::derived::{Derived, Reachable};
use crate::model::ground::{Code, Codes, Var};
use crate::sorting::SharedSort;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// Each variable with its value for "elsewhere".
pub type Group = Vec<(Var, Code)>;

/// Rules that write more are passed over.
const MAX_EFFECTS: usize = 8;

/// Whether no other value of the one can hold with another value of the other.
fn exclude(reachable: &Reachable, two: [(Var, Code); 2]) -> bool {
    let others = |(var, code): (Var, Code)| {
        reachable.atoms_of(var).filter(move |&atom| atom != reachable.atom(var, code.into()))
    };
    others(two[0]).all(|ours| others(two[1]).all(|theirs| !reachable.pairs[ours].contains(theirs)))
}

/// The value that goes with the most values of another variable.
fn elsewhere(reachable: &Reachable, var: Var, other: Var) -> Option<(Var, Code)> {
    let partners = |&code: &usize| {
        reachable.atoms_of(other).filter(|&atom| reachable.pairs[reachable.atom(var, code)].contains(atom)).count()
    };
    reachable.values[var].ones().rev().max_by_key(partners).map(|code| (var, code as Code))
}

/// Groups of several of the `free` variables, which moves write together. Those with the most values choose first.
pub fn groups(Derived { ground, reachable, .. }: &Derived, mut free: Codes) -> Vec<Group> {
    let mut partners = vec![IndexSet::<Var, FxBuildHasher>::default(); free.len()];
    for rule in ground.rules.iter().filter(|rule| rule.effects.len() <= MAX_EFFECTS && !reachable.pairs.is_empty()) {
        let written = || rule.effects.iter().map(|(var, _)| *var);
        written().for_each(|var| partners[var].extend(written()));
    }
    let (mut seeds, mut groups) = (Vec::from_iter(free.ones()), Vec::new());
    seeds.sort_on(|&var| std::cmp::Reverse(reachable.values[var].count_ones(..)));
    for seed in seeds {
        if free.contains(seed) {
            let group = grown(seed, &partners, &free, reachable);
            group.iter().for_each(|&(var, _)| free.remove(var));
            groups.extend((!group.is_empty()).then_some(group));
        }
    }
    groups
}

/// It is empty if no variable can join the seed.
fn grown(seed: Var, partners: &[IndexSet<Var, FxBuildHasher>], free: &Codes, reachable: &Reachable) -> Group {
    let (mut group, mut met, mut next) = (Group::new(), IndexSet::<Var, FxBuildHasher>::from_iter([seed]), 1);
    met.extend(&partners[seed]);
    while let Some(&var) = met.get_index(next) {
        next += 1;
        let Some((first, own)) = elsewhere(reachable, seed, var).zip(elsewhere(reachable, var, seed)) else { continue };
        let members = if group.is_empty() { std::slice::from_ref(&first) } else { &group[..] };
        if free.contains(var) && members.iter().all(|&member| exclude(reachable, [member, own])) {
            group.extend(group.is_empty().then_some(first).into_iter().chain([own]));
            met.extend(&partners[var]);
        }
    }
    group.sort_unstable();
    group
}
