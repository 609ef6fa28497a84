//! Proves a hint rule by rule: it is at most 0 at every goal, and no move lowers it by more than its cost.
//!
//! A test for dead states is such a bound too, which is 0 where the test fails and has no end where it holds.

use super::Derived;
use crate::lang::Expr;
use crate::limits::Effort;
use crate::model::Problem;
use crate::model::ground::{Addend, Conditions, Piece, Rule, Var, Write, codes_of};
use std::collections::BTreeMap;

/// A search reads the greatest int as "no way".
fn may_pass_for_dead(piece: &Piece) -> bool {
    let greatest = |addend: &Addend| match addend {
        Addend::Constant(number) => i128::from(*number),
        Addend::Of(_, numbers) => numbers.iter().copied().max().unwrap_or(0).into(),
    };
    piece.sum.as_ref().is_some_and(|sum| sum.iter().map(greatest).sum::<i128>() >= i64::MAX.into())
}

impl Derived {
    /// Whether the estimate is proved never to be too high. `None` if more effort may tell.
    pub fn proves_admissible(&self, problem: &Problem, estimate: &Expr, effort: &Effort) -> Option<bool> {
        let (pieces, hazards) = self.ground.pieces(problem, estimate, effort)?;
        if hazards.iter().any(|hazard| self.possible(&hazard.conditions).is_some())
            || pieces.iter().any(may_pass_for_dead)
        {
            return Some(false);
        }
        let at_goal = [Piece { conditions: Conditions::new(), sum: Some(Vec::new()) }];
        let goals: Vec<Rule> = self.ground.goals.iter().cloned().map(Rule::testing).collect();
        let moves = self.ground.rules.iter().chain(&self.ground.swaps).map(|rule| (rule, &pieces[..]));
        for (rule, ends) in goals.iter().map(|goal| (goal, &at_goal[..])).chain(moves) {
            for before in &pieces {
                effort.spend(self.reachable.price(rule))?;
                let Some(rule) = self.under(rule, &before.conditions) else { continue };
                if !self.never_falls_too_far(&rule, before, ends, effort)? {
                    return Some(false);
                }
            }
        }
        Some(true)
    }

    fn never_falls_too_far(&self, rule: &Rule, before: &Piece, ends: &[Piece], effort: &Effort) -> Option<bool> {
        for (conditions, after) in ends.iter().filter_map(|end| Some((&end.conditions, end.sum.as_ref()?))) {
            effort.spend(4 + 4 * conditions.len())?;
            let Some(rule) = self.needed_before(rule, conditions).and_then(|needed| self.under(rule, &needed)) else {
                continue;
            };
            let Some(before) = &before.sum else { return Some(false) };
            if self.greatest_fall(&rule, before, after, effort)? > i128::from(rule.cost) {
                return Some(false);
            }
        }
        Some(true)
    }

    /// The rule where these conditions hold too, unless it cannot apply there.
    fn under(&self, rule: &Rule, conditions: &Conditions) -> Option<Rule> {
        let mut both = rule.clone();
        for (var, codes) in conditions {
            let codes = Some(codes & self.reachable.allowed(&both, *var)).filter(|codes| !codes.is_clear())?;
            both = both.with_condition(*var, codes);
        }
        self.reachable.narrowed(&both)
    }

    /// What must hold before the rule for these conditions to hold after it, unless they never do.
    fn needed_before(&self, rule: &Rule, conditions: &Conditions) -> Option<Conditions> {
        let mut needed = Conditions::new();
        for (var, codes) in conditions {
            match rule.effect(*var) {
                None => needed.push((*var, codes.clone())),
                Some(Write::Constant(code)) => codes.contains((*code).into()).then_some(())?,
                Some(Write::Mapped(source, map)) => needed
                    .push((*source, codes_of(map.len(), (0..map.len()).filter(|&at| codes.contains(map[at].into()))))),
            }
        }
        Some(needed)
    }

    /// Each addend depends on one variable as it was before the rule, so the worst value of each can be found alone.
    fn greatest_fall(&self, rule: &Rule, before: &[Addend], after: &[Addend], effort: &Effort) -> Option<i128> {
        let (mut constant, mut falls) = (0, BTreeMap::<Var, Vec<i128>>::new());
        let signed = before.iter().map(|addend| (addend, 1)).chain(after.iter().map(|addend| (addend, -1)));
        for (addend, sign) in signed {
            let (var, numbers) = match addend {
                Addend::Of(var, numbers) => (*var, numbers),
                Addend::Constant(number) => {
                    constant += sign * i128::from(*number);
                    continue;
                }
            };
            let write = rule.effect(var).filter(|_| sign < 0);
            let source = write.and_then(Write::source).unwrap_or(var);
            let allowed = self.reachable.allowed(rule, source);
            effort.spend(1 + allowed.len() / 4)?;
            let fall = falls.entry(source).or_insert_with(|| vec![0; allowed.count_ones(..)]);
            for (fall, code) in fall.iter_mut().zip(allowed.ones()) {
                *fall += sign * i128::from(numbers[write.map_or(code, |write| write.of(code).into())]);
            }
        }
        Some(constant + falls.values().filter_map(|fall| fall.iter().max()).sum::<i128>())
    }
}
