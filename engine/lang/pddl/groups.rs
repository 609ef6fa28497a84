//! Groups of facts of which at most one holds, after Helmert's synthesis of invariants (2009).
//!
//! A candidate is some predicates, each with the arguments that name a group. It is an invariant if every ground action that
//! adds a fact to a group deletes one that it requires of that group. Where one does not, its deletions suggest a wider one.

use super::grounding::{Action, Ground, Test};
use super::task::Object;
use crate::limits::{Budget, Halt};
use indexmap::{IndexMap, IndexSet};
use std::collections::BTreeMap;

const MAX_CANDIDATES: usize = 5000;

/// By predicate, the positions of the arguments that name the group.
type Candidate = BTreeMap<usize, Vec<usize>>;

enum Finding<'g> {
    Holds,
    AddsTwo,
    Unbalanced(&'g Action, Vec<Object>),
}

pub fn exclusive_groups(ground: &Ground, budget: &Budget) -> Result<Vec<Vec<usize>>, Halt> {
    let (mut adders, mut candidates, mut groups) =
        (BTreeMap::<usize, IndexSet<usize>>::new(), IndexSet::<Candidate>::new(), Vec::new());
    for (number, action) in ground.actions.iter().enumerate() {
        for &(_, fact, truth) in &action.changes {
            let ((predicate, objects), is_new) = (&ground.facts[fact], !adders.contains_key(&ground.facts[fact].0));
            let without =
                |counted| Candidate::from([(*predicate, (0..objects.len()).filter(|&at| at != counted).collect())]);
            candidates.extend((0..=objects.len()).filter(|_| is_new).map(without));
            adders.entry(*predicate).or_default().extend(truth.then_some(number));
        }
    }
    for at in 0..MAX_CANDIDATES {
        let Some(candidate) = candidates.get_index(at).cloned() else { break };
        budget.poll()?;
        let actions = candidate.keys().flat_map(|predicate| &adders[predicate]);
        let mut findings = actions.map(|&action| examine(ground, &candidate, &ground.actions[action]));
        match findings.find(|finding| !matches!(finding, Finding::Holds)) {
            Some(Finding::Unbalanced(action, key)) => candidates.extend(widened(ground, &candidate, action, &key)),
            Some(_) => {}
            None => groups.extend(instances(ground, &candidate)),
        }
    }
    Ok(groups)
}

fn key_of(ground: &Ground, candidate: &Candidate, fact: usize) -> Option<Vec<Object>> {
    let (predicate, objects) = &ground.facts[fact];
    Some(candidate.get(predicate)?.iter().map(|&at| objects[at]).collect())
}

fn examine<'g>(ground: &Ground, candidate: &Candidate, action: &'g Action) -> Finding<'g> {
    for (condition, added, _) in action.changes.iter().filter(|(.., truth)| *truth) {
        let Some(key) = key_of(ground, candidate, *added) else { continue };
        let is_member = |fact: usize| key_of(ground, candidate, fact).as_ref() == Some(&key);
        let mut required = action.condition.required().chain(condition.required()).filter(|&fact| is_member(fact));
        let held = required.next();
        // What requires two of the group never happens.
        if required.any(|other| Some(other) != held) {
            continue;
        } else if action.changes.iter().any(|&(_, other, truth)| truth && other != *added && is_member(other)) {
            return Finding::AddsTwo;
        }
        let deletes_it = |(own, fact, truth): &(Test, usize, bool)| {
            !truth && Some(*fact) == held && (own == condition || *own == Test::TRUE)
        };
        if held != Some(*added) && !action.changes.iter().any(deletes_it) {
            return Finding::Unbalanced(action, key);
        }
    }
    Finding::Holds
}

fn widened(ground: &Ground, candidate: &Candidate, action: &Action, key: &[Object]) -> Vec<Candidate> {
    let deleted = action.changes.iter().filter(|(.., truth)| !truth).map(|&(_, fact, _)| &ground.facts[fact]);
    let mut wider = Vec::new();
    for (predicate, objects) in
        deleted.filter(|(own, objects)| !candidate.contains_key(own) && objects.len() <= key.len() + 1)
    {
        let extended = |ways: Vec<Vec<usize>>, wanted: &Object| -> Vec<Vec<usize>> {
            let longer = |way: &Vec<usize>| {
                Vec::from_iter(
                    (0..objects.len())
                        .filter(|at| objects[*at] == *wanted && !way.contains(at))
                        .map(|at| [way, &[at][..]].concat()),
                )
            };
            ways.iter().flat_map(longer).take(MAX_CANDIDATES).collect()
        };
        let with = |positions| candidate.clone().into_iter().chain([(*predicate, positions)]).collect();
        wider.extend(key.iter().fold(vec![Vec::new()], extended).into_iter().map(with));
    }
    wider
}

/// Those of which no two facts hold at the start.
fn instances(ground: &Ground, candidate: &Candidate) -> impl Iterator<Item = Vec<usize>> {
    let mut groups = IndexMap::<_, Vec<usize>>::new();
    for fact in 0..ground.facts.len() {
        key_of(ground, candidate, fact).into_iter().for_each(|key| groups.entry(key).or_default().push(fact));
    }
    groups.into_values().filter(|group| group.get(1).is_some_and(|&second| second >= ground.initial))
}
