//! The proved facts, in the spec's own names.

use super::{Derived, redundant_pairs};
use crate::lang::{counted, listed};
use crate::model::ground::Var;
use indexmap::{IndexMap, IndexSet};

/// A fact for a person to read.
#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: &'static str,
    pub is_proved: bool,
    pub text: String,
}

impl Statement {
    pub fn proved(kind: &'static str, text: String) -> Statement {
        Statement { kind, is_proved: true, text }
    }
}

impl Derived {
    pub fn statements(&self) -> Vec<Statement> {
        let sizes = [counted(self.ground.rules.len(), "ground rule"), counted(self.ground.variables.len(), "variable")];
        let kinds = [
            ("rules", vec![format!("the moves come to {} on {}", sizes[0], sizes[1])]),
            ("invariant", [self.of_values(), self.of_counts(), self.of_sums()].concat()),
            (
                "reversible",
                Vec::from_iter(self.is_reversible.then(|| "every move can be undone at the same cost".to_owned())),
            ),
            ("symmetry", self.of_symmetries()),
            ("commutation", Vec::from_iter(self.of_order())),
            ("dominance", self.of_resources()),
            ("monotone", self.of_directions()),
        ];
        kinds
            .into_iter()
            .flat_map(|(kind, texts)| texts.into_iter().map(move |text| Statement::proved(kind, text)))
            .collect()
    }

    fn names(&self, variables: impl IntoIterator<Item = Var>) -> String {
        listed(&self.ground.owners(variables), "and")
    }

    fn of_values(&self) -> Vec<String> {
        let (reachable, variables) = (&self.reachable, &self.ground.variables);
        let unreached = |&var: &Var| variables[var].valid().difference_count(&reachable.values[var]);
        let narrower: Vec<Var> = (0..variables.len()).filter(|var| unreached(var) > 0).collect();
        let values = counted(narrower.iter().map(unreached).sum::<usize>(), "value");
        let mut texts = Vec::from_iter(
            (!narrower.is_empty()).then(|| format!("no moves lead to {values} of {}", self.names(narrower))),
        );
        let atoms = || {
            reachable
                .varying()
                .filter(|_| !reachable.pairs.is_empty())
                .flat_map(|var| reachable.atoms_of(var).map(move |atom| (var, atom)))
        };
        let mut excluded = atoms().flat_map(|a| {
            atoms().filter(move |b| a.0 < b.0 && !reachable.pairs[a.1].contains(b.1)).map(move |b| [a.1, b.1])
        });
        if let Some(example) = excluded.next() {
            let [a, b] = example.map(|atom| reachable.parts(atom)).map(|(var, code)| {
                format!("`{}` is {}", variables[var].name, variables[var].table.values[code].brief())
            });
            texts.push(format!(
                "values exclude each other in {}: it never happens that {a} and {b}",
                counted(1 + excluded.count(), "pair")
            ));
        }
        texts
    }

    fn of_counts(&self) -> Vec<String> {
        let permutations = &self.conserved.permutations;
        let rearranged = |class: &Vec<Var>| {
            format!("moves only rearrange the {} different items of {}", class.len(), self.names(class.iter().copied()))
        };
        let others = self
            .conserved
            .kinds
            .iter()
            .filter(|kind| permutations.iter().all(|class| !class.contains(&kind.places[0].0)));
        let kept = others.map(|kind| {
            format!("moves keep how often each value stands in {}", self.names(kind.places.iter().map(|place| place.0)))
        });
        permutations.iter().map(rearranged).chain(kept.collect::<IndexSet<_>>()).collect()
    }

    /// Where things are carried about, most sums only count them, which has been said already.
    fn of_sums(&self) -> Vec<String> {
        let mut texts = IndexSet::new();
        for invariant in &self.invariants {
            let has_parity = |weights: &&Vec<u32>| weights[self.reachable.atoms()..].iter().any(|&weight| weight != 0);
            let is_uneven = |weights: &&Vec<u32>| {
                self.reachable.varying().any(|var| {
                    let mut plain = self.reachable.atoms_of(var).filter(|&atom| self.conserved.kind_of[atom].is_none());
                    plain.any(|atom| weights[atom] != 0)
                })
            };
            let telling = invariant.basis.iter().filter(|weights| has_parity(weights) || is_uneven(weights));
            texts.extend(telling.filter_map(|weights| invariant.describe(weights, self)));
        }
        texts.into_iter().collect()
    }

    fn of_symmetries(&self) -> Vec<String> {
        let (symmetries, reachable) = (&self.symmetries, &self.reachable);
        let alike = |class: &Vec<Var>| {
            format!(
                "{} of {} can stand for each other",
                counted(class.len(), "item"),
                self.names(class.iter().copied())
            )
        };
        let is_moved =
            |&var: &Var| symmetries.maps.iter().any(|map| reachable.atoms_of(var).any(|atom| map[atom] != atom));
        let mapped = (!symmetries.maps.is_empty()).then(|| {
            let names = self.names(reachable.varying().filter(is_moved));
            format!(
                "moves and goals look the same under {} of {names}",
                counted(symmetries.maps.len(), "other arrangement")
            )
        });
        symmetries.alike.iter().map(alike).chain(mapped).collect()
    }

    fn of_order(&self) -> Option<String> {
        if let Some(counters) = &self.counters {
            return Some(format!("all moves commute: each adds to counters modulo {}", counters.modulus));
        }
        let pairs: u32 = redundant_pairs(&self.ground, &self.reachable)?.iter().map(|banned| banned.count_ones()).sum();
        (pairs > 0).then(|| format!("in {} the moves commute, cancel or make one", counted(pairs, "pair")))
    }

    fn of_resources(&self) -> Vec<String> {
        let described = |resource: &super::Resource| {
            let name = self.names(resource.parts.iter().copied());
            let amount = match (resource.is_set, resource.is_more_better) {
                (true, true) => format!("having more members in {name}"),
                (true, false) => format!("having fewer members in {name}"),
                (false, true) => format!("a greater {name}"),
                (false, false) => format!("a smaller {name}"),
            };
            format!("{amount} {}", if resource.holds_at_goal { "is never worse" } else { "never forbids a move" })
        };
        self.resources.iter().map(described).collect()
    }

    /// Only of a spec's variable whose parts all go the same way.
    fn of_directions(&self) -> Vec<String> {
        let mut owners: IndexMap<String, IndexSet<Option<bool>>> = IndexMap::new();
        for var in self.reachable.varying() {
            let direction = self.one_way.iter().find(|(own, _)| *own == var).map(|(_, rises)| *rises);
            owners.entry(self.names([var])).or_default().insert(direction);
        }
        let described = |(name, directions): (String, IndexSet<Option<bool>>)| {
            let rises = directions[0].filter(|_| directions.len() == 1)?;
            Some(format!("{name} never {}", if rises { "decreases" } else { "increases" }))
        };
        owners.into_iter().filter_map(described).collect()
    }
}
