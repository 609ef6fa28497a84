//! Variables of which more, or less, is never worse; and variables that move only one way.
//!
//! The proof is a simulation. Make one variable a step better: then for each rule that applied, some rule still applies
//! that costs no more, gains no less, and leads to a state that is no worse.

use super::{Conserved, Reachable};
use crate::lang::{Type, Value};
use crate::limits::Effort;
use crate::model::ground::{Code, Codes, Ground, Rule, RuleIndex, Var, Write, allowed_by, codes_of};
use crate::model::{Domain, Problem};

/// A number or a set of the spec.
#[derive(Debug)]
pub struct Resource {
    /// The index of the spec's variable, and its ground variables.
    pub variable: usize,
    pub parts: Vec<Var>,
    pub is_set: bool,
    pub is_more_better: bool,
    /// Whether a goal stays one too. If not, the resource still gives bounds, towards the goals and all that are better.
    pub holds_at_goal: bool,
}

struct Simulation<'s> {
    ground: &'s Ground,
    rules: &'s [Rule],
    valid: &'s [Codes],
    index: &'s RuleIndex,
    resource: &'s Resource,
    /// 1 if a greater total is better, and -1 if a smaller one is.
    sign: i128,
}

pub fn resources(problem: &Problem, ground: &Ground, rules: &[Rule], effort: &Effort) -> Vec<Resource> {
    let valid: Vec<Codes> = ground.variables.iter().map(|variable| variable.valid().clone()).collect();
    let (index, objective, mut found) = (&RuleIndex::new(rules, &valid), &problem.spec.objective, Vec::new());
    let sign = if objective.as_ref().is_some_and(|objective| objective.maximize) { 1 } else { -1 };
    for (variable, ((name, declared), stored)) in
        problem.spec.variables.iter().zip(&problem.layout.variables).enumerate()
    {
        let is_set = matches!(stored.domain, Domain::Subset(_) | Domain::Area(_));
        let parts: Vec<Var> = (0..valid.len()).filter(|&var| *ground.variables[var].owner == **name).collect();
        let is_number = declared.ty == Type::Int
            && parts.iter().all(|&var| !ground.variables[var].table.values.contains(&Value::None));
        let is_scored = objective.as_ref().is_some_and(|objective| objective.value.reads.contains(&stored.slot));
        if !(is_set || is_number) || is_scored || !ground.swaps.is_empty() {
            continue;
        }
        let proved = [false, true].into_iter().filter_map(|is_more_better| {
            let resource = Resource { variable, parts: parts.clone(), is_set, is_more_better, holds_at_goal: false };
            let simulation = Simulation { ground, rules, valid: &valid, index, resource: &resource, sign };
            let holds_at_goal = simulation.holds_for_moves(effort).map(|()| simulation.holds_for_goals(effort))?;
            Some(Resource { holds_at_goal, ..resource })
        });
        found.extend(proved.min_by_key(|resource| !resource.holds_at_goal));
    }
    found
}

impl Resource {
    /// Whether it is a set of a size that is kept, from which members can be taken without forbidding any way.
    pub fn is_member_set(&self, conserved: &Conserved) -> bool {
        self.is_set && !self.is_more_better && conserved.kinds.iter().any(|kind| self.parts.contains(&kind.places[0].0))
    }
}

impl Simulation<'_> {
    /// The rule where a part has each code that can be improved, with its conditions once that is a step better.
    fn improvements<'r>(&'r self, rule: &'r Rule, var: Var) -> impl Iterator<Item = (Rule, Rule)> + 'r {
        let fixed = move |code: usize| rule.with_condition(var, codes_of(self.valid[var].len(), [code]));
        allowed_by(&rule.conditions, var, self.valid).ones().filter_map(move |code| {
            let better = if self.resource.is_more_better { code + 1 } else { code.checked_sub(1)? };
            self.valid[var]
                .contains(better)
                .then(|| (fixed(code), Rule { effects: Vec::new(), cost: 0, gain: 0, ..fixed(better) }))
        })
    }

    fn holds_for_moves(&self, effort: &Effort) -> Option<()> {
        for rule in self.rules {
            let read =
                rule.conditions.iter().map(|(var, _)| *var).chain(rule.effects.iter().filter_map(|own| own.1.source()));
            let read: indexmap::IndexSet<Var> =
                read.filter(|var| self.resource.parts.binary_search(var).is_ok()).collect();
            for (worse, staying) in read.into_iter().flat_map(|var| self.improvements(rule, var)) {
                let least = |var| allowed_by(&staying.conditions, var, self.valid).minimum().unwrap_or(0) as Code;
                let others = self.index.candidates(least).map(|at| &self.rules[at]);
                let mut answers = [rule, &staying]
                    .into_iter()
                    .chain(others)
                    .take_while(|own| effort.spend(4 + own.conditions.len()).is_some());
                answers.find(|answer| self.answers(answer, &staying, &worse))?;
            }
        }
        Some(())
    }

    fn holds_for_goals(&self, effort: &Effort) -> bool {
        let goals: Vec<Rule> = self.ground.goals.iter().map(|goal| Rule::testing(goal.clone())).collect();
        goals.iter().all(|goal| {
            let read = goal.conditions.iter().map(|(var, _)| *var).filter(|var| self.resource.parts.contains(var));
            read.flat_map(|var| self.improvements(goal, var)).all(|(_, better)| {
                effort.spend(goals.len() + goal.conditions.len()).is_some()
                    && goals.iter().any(|other| self.applies_throughout(other, &better))
            })
        })
    }

    fn applies_throughout(&self, rule: &Rule, place: &Rule) -> bool {
        rule.conditions.iter().all(|(var, codes)| allowed_by(&place.conditions, *var, self.valid).is_subset(codes))
    }

    /// Whether a rule, where the conditions of `better` hold, does as well as `worse` does.
    fn answers(&self, rule: &Rule, better: &Rule, worse: &Rule) -> bool {
        let differing = better.conditions.iter().zip(&worse.conditions).filter(|(a, b)| a != b).map(|(a, _)| a.0);
        let mut changed = rule.effects.iter().chain(&worse.effects).map(|(var, _)| *var).chain(differing);
        rule.cost <= worse.cost
            && self.sign * i128::from(rule.gain) >= self.sign * i128::from(worse.gain)
            && self.applies_throughout(rule, better)
            && changed
                .all(|var| self.is_no_worse(var, self.outcomes(rule, better, var), self.outcomes(worse, worse, var)))
    }

    /// The variable that a rule's result for `var` depends on, and that result for each of its codes.
    fn outcomes(&self, rule: &Rule, place: &Rule, var: Var) -> (Var, Vec<Code>) {
        let source = rule.effect(var).and_then(Write::source).unwrap_or(var);
        let codes = allowed_by(&place.conditions, source, self.valid).ones();
        (source, codes.map(|code| rule.effect(var).map_or(code as Code, |write| write.of(code))).collect())
    }

    fn is_no_worse(&self, var: Var, (source, ours): (Var, Vec<Code>), (other, theirs): (Var, Vec<Code>)) -> bool {
        let is_part = self.resource.parts.binary_search(&var).is_ok();
        let holds = |a: &Code, b: &Code| a == b || is_part && (a > b) == self.resource.is_more_better;
        match source == other {
            true => ours.iter().zip(&theirs).all(|(a, b)| holds(a, b)),
            false => ours.iter().all(|a| theirs.iter().all(|b| holds(a, b))),
        }
    }
}

/// The variables that change, but in one direction only, and whether that is up.
pub fn one_way(ground: &Ground, reachable: &Reachable) -> Vec<(Var, bool)> {
    let mut moves = vec![[false; 2]; ground.variables.len()];
    for rule in ground.rules.iter().chain(&ground.swaps) {
        for (target, write) in &rule.effects {
            let is_copied = write.source().is_some_and(|source| source != *target);
            for code in reachable.allowed(rule, *target).ones() {
                moves[*target][0] |= is_copied || usize::from(write.of(code)) < code;
                moves[*target][1] |= is_copied || usize::from(write.of(code)) > code;
            }
        }
    }
    moves
        .iter()
        .enumerate()
        .filter(|(_, [falls, rises])| falls != rises)
        .map(|(var, [_, rises])| (var, *rises))
        .collect()
}
