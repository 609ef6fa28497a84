//! The rules read backwards, and the proof that those are moves too.

use super::Reachable;
use crate::limits::Effort;
use crate::model::ground::{Code, NO_CODE, Rule, RuleIndex, Var, Write, codes_of, only};
use crate::sorting::SharedSort;

const MAX_PREDECESSORS: usize = 1 << 17;

/// Rules that lead from each reachable state to those before it.
pub fn predecessors(rules: &[Rule], reachable: &Reachable, effort: &Effort) -> Option<Vec<Rule>> {
    let (mut pending, mut reversed) = (rules.iter().rev().cloned().collect::<Vec<Rule>>(), Vec::new());
    while let Some(rule) = pending.pop() {
        effort.spend(2 * reachable.price(&rule)).filter(|()| reversed.len() < MAX_PREDECESSORS)?;
        match forgotten(&rule, reachable) {
            Some(var) => pending.extend(reachable.split(&rule, var)),
            None => {
                reversed.extend(reachable.narrowed(&inverse(&rule, reachable)).filter(|own| !own.effects.is_empty()))
            }
        }
    }
    Some(reversed)
}

/// A variable whose old value cannot be read off one new one.
fn forgotten(rule: &Rule, reachable: &Reachable) -> Option<Var> {
    let is_remembered = |var: Var| {
        let (allowed, mut readers) =
            (reachable.allowed(rule, var), rule.effects.iter().filter(|(_, write)| write.source() == Some(var)));
        match (readers.next(), readers.next()) {
            (Some((target, write)), None) if rule.effect(var).is_some() => {
                let written =
                    codes_of(reachable.values[*target].len(), allowed.ones().map(|code| write.of(code).into()));
                written.count_ones(..) == allowed.count_ones(..)
            }
            _ => only(allowed).is_some(),
        }
    };
    let mut involved = rule.effects.iter().flat_map(|(target, write)| [*target, write.source().unwrap_or(*target)]);
    involved.find(|&var| !is_remembered(var))
}

/// Of a rule that forgets nothing.
fn inverse(rule: &Rule, reachable: &Reachable) -> Rule {
    let mut back = Rule { cost: rule.cost, ..Rule::default() };
    back.conditions.extend(rule.conditions.iter().filter(|(var, _)| rule.effect(*var).is_none()).cloned());
    for (target, write) in &rule.effects {
        let size = reachable.values[*target].len();
        let sources: Vec<usize> =
            write.source().map_or(vec![0], |source| reachable.allowed(rule, source).ones().collect());
        back.conditions.push((*target, codes_of(size, sources.iter().map(|&code| write.of(code).into()))));
        back.effects.extend(only(reachable.allowed(rule, *target)).map(|old| (*target, Write::Constant(old))));
        if let Some(source) = write.source() {
            let mut map = vec![NO_CODE; size];
            sources.iter().for_each(|&code| map[usize::from(write.of(code))] = code as Code);
            back.effects.push((source, Write::Mapped(*target, map.into())));
        }
    }
    back.conditions.sort_on(|(var, _)| *var);
    back.effects.sort_on(|(var, _)| *var);
    back
}

/// Some rules, ready to be asked what they do between them.
pub struct Cover<'c> {
    rules: &'c [Rule],
    index: RuleIndex,
    reachable: &'c Reachable,
}

impl<'c> Cover<'c> {
    pub fn new(rules: &'c [Rule], reachable: &'c Reachable) -> Cover<'c> {
        Cover { rules, index: RuleIndex::new(rules, &reachable.values), reachable }
    }

    /// Whether they do all that the wanted rule does, at no greater cost.
    pub fn has(&self, wanted: Rule, effort: &Effort) -> bool {
        let (Cover { rules, index, reachable }, mut pending) = (self, vec![wanted]);
        while let Some(wanted) = pending.pop() {
            let (witness, mut tried) = (reachable.witness(&wanted), 0);
            let (next, candidates) =
                (wanted.applied(&witness), index.candidates(|var| witness[var]).map(|at| &rules[at]));
            let does_the_same = |rule: &&Rule| {
                rule.cost <= wanted.cost
                    && rule.written(&witness).all(|(var, code)| next[var] == code)
                    && rule.applies(&witness)
                    && agree(rule, &wanted, reachable)
            };
            let found = candidates.inspect(|_| tried += 1).find(does_the_same);
            let unknown = || wanted.effects.iter().find_map(|(_, write)| write.source());
            match (found, unknown()) {
                _ if effort.spend(tried / 4 + 2 * reachable.price(&wanted)).is_none() => return false,
                _ if wanted.effects.is_empty() => {}
                (Some(rule), _) => pending.extend(remainder(wanted, rule, reachable)),
                (None, Some(var)) => pending.extend(reachable.split(&wanted, var)),
                (None, None) => return false,
            }
        }
        true
    }
}

/// Whether two rules have the same effects wherever both apply.
fn agree(a: &Rule, b: &Rule, reachable: &Reachable) -> bool {
    let mut both = Rule::testing(b.conditions.clone());
    for (var, codes) in a.conditions.iter().filter(|(var, codes)| !reachable.allowed(b, *var).is_subset(codes)) {
        both = both.with_condition(*var, codes & reachable.allowed(b, *var));
    }
    let [a, b] = [a, b].map(|own| Rule { effects: own.effects.clone(), ..both.clone() }.normalized(&reachable.values));
    a.effects == b.effects
}

/// The parts of a rule where another does not apply.
fn remainder(mut rule: Rule, other: &Rule, reachable: &Reachable) -> Vec<Rule> {
    let mut parts = Vec::new();
    for (var, codes) in &other.conditions {
        let own = reachable.allowed(&rule, *var);
        if !own.is_subset(codes) {
            let inside = own & codes;
            parts.extend(reachable.narrowed(&rule.with_condition(*var, own ^ &inside)));
            rule = rule.with_condition(*var, inside);
        }
    }
    parts
}
