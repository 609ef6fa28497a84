//! Finds the rules that may apply to a state, without trying them all.

use super::{Code, Codes, Rule, Var};
use std::collections::BTreeMap;

/// Each rule is listed under the codes that its strictest condition allows.
#[derive(Debug, Default)]
pub struct RuleIndex {
    unconditional: Vec<usize>,
    by_code: BTreeMap<Var, Vec<Vec<usize>>>,
}

impl RuleIndex {
    /// `all` has the codes that each variable can have.
    pub fn new(rules: &[Rule], all: &[Codes]) -> RuleIndex {
        let mut index = RuleIndex::default();
        for (at, rule) in rules.iter().enumerate() {
            let share = |(var, codes): &&(Var, Codes)| (codes.count_ones(..) << 16) / all[*var].count_ones(..).max(1);
            let Some((var, codes)) = rule.conditions.iter().min_by_key(share) else {
                index.unconditional.push(at);
                continue;
            };
            let lists = index.by_code.entry(*var).or_insert_with(|| vec![Vec::new(); codes.len()]);
            codes.ones().for_each(|code| lists[code].push(at));
        }
        index
    }

    /// Every rule that applies where the variables have these codes, and some others.
    pub fn candidates<'i>(&'i self, code: impl Fn(Var) -> Code + 'i) -> impl Iterator<Item = usize> + 'i {
        let listed = self.by_code.iter().flat_map(move |(&var, lists)| &lists[usize::from(code(var))]);
        self.unconditional.iter().chain(listed).copied()
    }
}
