//! Searches with the members of a list kept in order, where no rule can tell them apart, and replays the path on the
//! states as the spec has them.

use super::replay::{Findings, Path, Walker};
use super::{Room, Solver, Stats};
use crate::lang::{Case, Evaluated, listed};
use crate::limits::{Budget, Halt};
use crate::model::Problem;

fn groups(problem: &Problem) -> usize {
    problem.layout.variables.iter().map(|stored| stored.groups.len()).sum()
}

impl Solver {
    /// `None` if the case has no such list. An error is left to the spec's own states, in none of which it may be met.
    pub(super) fn with_merged<T>(
        &self,
        real: &Problem,
        budget: &Budget,
        work: impl FnOnce(&Solver, &Case, &Problem) -> Evaluated<T>,
    ) -> Evaluated<Option<T>> {
        let is_free = self.may_rewrite() && !self.options.derives_nothing;
        let Some(spec) = self.spec.unordered.as_ref().filter(|_| is_free) else { return Ok(None) };
        let (solver, case) = (self.merged.get_or_init(|| self.for_rules(spec)), real.case.for_rules(spec));
        let result = solver.problem(&case, budget).and_then(|mut problem| {
            problem.cautions.clone_from(&real.cautions);
            (groups(&problem) > groups(real)).then(|| work(solver, &case, &problem)).transpose()
        });
        if let Err(Halt::Fault(_)) = result {
            budget.recount();
            return Ok(None);
        }
        result
    }

    pub(super) fn search_merged(
        &self,
        real: &mut Walker,
        budget: &Budget,
        wants_path: bool,
        room: Room,
        stats: &mut Stats,
    ) -> Evaluated<Option<Findings>> {
        let remarks = stats.remarks.len();
        let searched = self.with_merged(real.problem, budget, |solver, _, problem| {
            let walker = &mut Walker::new(problem, budget);
            let found = solver.search(walker, budget, wants_path, room, stats);
            let sorted =
                self.spec.variables.keys().zip(&problem.layout.variables).filter(|own| !own.1.groups.is_empty());
            let names = listed(&Vec::from_iter(sorted.map(|(name, _)| format!("`{name}`"))), "and");
            stats.remarks.push(format!("states that differ only in the order of {names} are merged"));
            let found = found?;
            Ok(Findings { path: found.path.map(|path| in_given_order(&path, walker, real)).transpose()?, ..found })
        })?;
        stats.remarks.truncate(if searched.is_some() { usize::MAX } else { remarks });
        Ok(searched)
    }
}

fn in_given_order(path: &Path, merged: &mut Walker, real: &mut Walker) -> Evaluated<Path> {
    let (layout, mut states) = (&real.problem.layout, Vec::new());
    for position in std::iter::once(&path.start).chain(path.turns.iter().map(|turn| &turn.to)) {
        let mut state = vec![0; layout.words];
        merged.present(position);
        for at in 0..layout.variables.len() {
            real.problem.store(at, &merged.machine.slots, &mut state, &mut Vec::new(), None)?;
        }
        states.extend(state);
    }
    real.follow_states(&states, |a, b| Ok(a == b))
}
