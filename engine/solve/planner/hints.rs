//! The hints that are not to be trusted. Each is used once it is proved, and until then only to guess a solution.

use super::Planner;
use crate::lang::{Expr, counted, listed};
use crate::limits::Effort;
use crate::model::{Facts, HintKind};
use crate::search::Aim;

/// A search of so many steps takes about a second.
const SLOW_STEPS: f64 = 3e7;

/// What to do about the hints on these lines.
pub fn advice_on_unproved(lines: &[usize]) -> String {
    let numbers: Vec<String> = lines.iter().map(usize::to_string).collect();
    let (place, it) = if lines.len() == 1 { ("line", "it") } else { ("lines", "them") };
    let (hints, numbers) = (counted(lines.len(), "hint"), listed(&numbers, "and"));
    format!("the search does without {hints} that it cannot prove, on {place} {numbers}: --trust-hints uses {it}")
}

impl Planner<'_> {
    pub(super) fn prove_hints(&mut self, allowed: u64) {
        let (search, Some(knowledge)) = (self.search, &self.learned.knowledge) else { return };
        let (hints, effort) = (&search.problem.spec.hints, Effort::new(allowed, search.budget));
        let holds = |hint: &Expr| knowledge.derived.proves_admissible(search.problem, hint, &effort);
        self.to_prove.retain(|&kind| {
            let estimates = match kind {
                _ if search.question.aim != Aim::Goal => return false,
                HintKind::Bound => &hints.bounds,
                HintKind::Dead => &hints.dead,
                HintKind::Unsolvable => &hints.unsolvable,
                _ => return false,
            };
            let is_proved = estimates.iter().try_fold(true, |all, hint| Some(all && holds(hint)?));
            self.learned.proved_hints.extend((is_proved == Some(true)).then_some(kind));
            is_proved.is_none()
        });
    }

    /// Whether all that the hints of this kind say is derived, or a proved fact takes its place.
    pub fn has_proved(&self, kind: HintKind) -> bool {
        let Some(derived) = self.learned.derived() else { return false };
        match kind {
            HintKind::Reversible => derived.is_reversible,
            HintKind::Pattern => {
                let is_covered = |facts| self.search.informed(facts, &self.learned).patterns.is_empty();
                self.search.facts(&[kind]).is_ok_and(is_covered)
            }
            _ => self.learned.proved_hints.contains(&kind),
        }
    }

    pub fn unproved_hints(&self) -> Vec<HintKind> {
        self.untrusted.iter().copied().filter(|&kind| !self.has_proved(kind)).collect()
    }

    pub(super) fn note_unproved_hints_if_slow(&self) {
        let search = self.search;
        if self.spent >= SLOW_STEPS && !self.untrusted.is_empty() && search.budget.slowness().is_none() {
            let lines = HintKind::lines(&self.unproved_hints(), search.problem.spec);
            lines.first().inspect(|_| search.budget.note_slowness(|| advice_on_unproved(&lines)));
        }
    }

    /// The facts with the hints that may guide a search for some solution, if any of those is not proved.
    pub(super) fn guesses(&self) -> Option<Facts> {
        let (search, mut kinds) = (self.search, self.unproved_hints());
        kinds.retain(|kind| !matches!(kind, HintKind::Reversible | HintKind::Symmetry));
        kinds.first()?;
        Some(search.informed(search.facts(&kinds).ok()?, &self.learned))
    }
}
