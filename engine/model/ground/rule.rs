//! One ground rule.

use super::{Code, Codes, Var, Variable, codes_of, only};
use crate::sorting::SharedSort;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::sync::Arc;

/// What a map gives for a code that its rule does not allow.
pub const NO_CODE: Code = Code::MAX;

/// The codes that some variables must have, in the order of the variables.
pub type Conditions = Vec<(Var, Codes)>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Write {
    Constant(Code),
    /// A function of one variable as it was before the rule, which may be the variable that is written.
    Mapped(Var, Arc<[Code]>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rule {
    pub conditions: Conditions,
    /// In the order of the variables.
    pub effects: Vec<(Var, Write)>,
    pub cost: u64,
    /// What it adds to the running total.
    pub gain: i64,
}

fn entry<T>(sorted: &[(Var, T)], var: Var) -> Option<&T> {
    sorted.binary_search_by_key(&var, |(own, _)| *own).ok().map(|at| &sorted[at].1)
}

/// The codes that the conditions allow a variable, which are those of `otherwise` if they do not name it.
pub fn allowed_by<'c>(conditions: &'c Conditions, var: Var, otherwise: &'c [Codes]) -> &'c Codes {
    entry(conditions, var).unwrap_or(&otherwise[var])
}

pub fn conditions_hold(conditions: &Conditions, codes: &[Code]) -> bool {
    conditions.iter().all(|(var, allowed)| allowed.contains(codes[*var].into()))
}

impl Write {
    pub fn source(&self) -> Option<Var> {
        if let Write::Mapped(source, _) = self { Some(*source) } else { None }
    }

    /// What is written when the source has this code.
    pub fn of(&self, code: usize) -> Code {
        match self {
            Write::Constant(constant) => *constant,
            Write::Mapped(_, map) => map[code],
        }
    }
}

impl Rule {
    /// The rule that does nothing where these hold, which is how a goal is reasoned about.
    pub fn testing(conditions: Conditions) -> Rule {
        Rule { conditions, ..Rule::default() }
    }

    pub(super) fn swap(pairs: &[(Var, Var)], variables: &[Variable]) -> Rule {
        let copy = |from: Var| Write::Mapped(from, (0..variables[from].size() as Code).collect());
        let mut effects: Vec<_> = pairs.iter().flat_map(|&(a, b)| [(a, copy(b)), (b, copy(a))]).collect();
        effects.sort_on(|(target, _)| *target);
        Rule { effects, ..Rule::default() }
    }

    pub fn effect(&self, var: Var) -> Option<&Write> {
        entry(&self.effects, var)
    }

    pub fn applies(&self, codes: &[Code]) -> bool {
        conditions_hold(&self.conditions, codes)
    }

    /// The variables that it writes, and their new codes.
    pub fn written<'r>(&'r self, codes: &'r [Code]) -> impl Iterator<Item = (Var, Code)> + 'r {
        self.effects
            .iter()
            .map(|(target, write)| (*target, write.of(write.source().map_or(0, |var| codes[var].into()))))
    }

    pub fn applied(&self, codes: &[Code]) -> Vec<Code> {
        let mut next = codes.to_vec();
        self.written(codes).for_each(|(target, code)| next[target] = code);
        next
    }

    /// The same rule with one condition replaced.
    pub fn with_condition(&self, var: Var, codes: Codes) -> Rule {
        let mut rule = self.clone();
        match rule.conditions.binary_search_by_key(&var, |(own, _)| *own) {
            Ok(at) => rule.conditions[at].1 = codes,
            Err(at) => rule.conditions.insert(at, (var, codes)),
        }
        rule
    }

    /// A rule for each code that it allows this variable.
    pub fn split<'r>(&'r self, var: Var, all: &'r [Codes]) -> impl Iterator<Item = Rule> + 'r {
        let fixed = move |code| self.with_condition(var, codes_of(all[var].len(), [code])).normalized(all);
        allowed_by(&self.conditions, var, all).ones().map(fixed)
    }

    /// The one way to write this rule, where each variable can have the codes of `all`. It has no condition that always
    /// holds, no effect that changes nothing, and no map that has one result.
    pub fn normalized(mut self, all: &[Codes]) -> Rule {
        self.conditions.retain(|(var, codes)| *codes != all[*var]);
        let allowed = |var: Var| allowed_by(&self.conditions, var, all);
        self.effects.retain_mut(|(target, write)| {
            if let Write::Mapped(source, map) = write {
                let from = allowed(*source);
                let first = from.minimum().map_or(0, |code| map[code]);
                if source == target && from.ones().all(|code| usize::from(map[code]) == code) {
                    return false;
                } else if from.ones().all(|code| map[code] == first) {
                    *write = Write::Constant(first);
                } else if from.zeroes().any(|code| map[code] != NO_CODE) {
                    *map = (0..map.len()).map(|code| if from.contains(code) { map[code] } else { NO_CODE }).collect();
                }
            }
            !matches!(write, Write::Constant(code) if only(allowed(*target)) == Some(*code))
        });
        self
    }

    /// Joins the rules that differ only in what they ask of one variable and do to it.
    pub(super) fn merged(rules: Vec<Rule>, var: Var, all: &[Codes]) -> Vec<Rule> {
        let mut alike: IndexMap<Rule, Vec<(Codes, Option<Write>)>, FxBuildHasher> = IndexMap::default();
        for mut rule in rules {
            let allowed = rule.conditions.extract_if(.., |(own, _)| *own == var).next();
            let is_own = |(target, write): &mut (Var, Write)| *target == var && write.source().unwrap_or(var) == var;
            let write = rule.effects.extract_if(.., is_own).next().map(|(_, write)| write);
            alike.entry(rule).or_default().push((allowed.map_or_else(|| all[var].clone(), |(_, codes)| codes), write));
        }
        let mut merged = Vec::new();
        for (rest, cases) in alike {
            for map in partial_maps(&cases) {
                let mut rule =
                    rest.with_condition(var, codes_of(map.len(), (0..map.len()).filter(|&at| map[at] != NO_CODE)));
                if let Err(at) = rule.effects.binary_search_by_key(&var, |(own, _)| *own) {
                    rule.effects.insert(at, (var, Write::Mapped(var, map.into())));
                }
                merged.push(rule.normalized(all));
            }
        }
        merged
    }
}

/// Puts together what some rules do to one variable, in as few maps as give each code one result.
fn partial_maps(cases: &[(Codes, Option<Write>)]) -> Vec<Vec<Code>> {
    let mut maps: Vec<Vec<Code>> = Vec::new();
    for (allowed, write) in cases {
        let free = maps.iter().position(|map| allowed.ones().all(|code| map[code] == NO_CODE)).unwrap_or(maps.len());
        maps.resize(maps.len().max(free + 1), vec![NO_CODE; allowed.len()]);
        allowed.ones().for_each(|code| maps[free][code] = write.as_ref().map_or(code as Code, |write| write.of(code)));
    }
    maps
}
