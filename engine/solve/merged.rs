//! Searches with the members of a list kept in order, where no rule can tell them apart, and replays the path on the
//! states as the spec has them.

use super::replay::{Findings, Path, Walker};
use super::{Room, Solver, Stats};
use crate::lang::{Evaluated, listed};
use crate::limits::{Budget, Halt};
use crate::model::Problem;

impl Solver {
    /// `None` if the case has no such list.
    pub(super) fn merged<'c>(&self, problem: &Problem<'c>, budget: &Budget) -> Evaluated<Option<Problem<'c>>> {
        if self.may_rewrite() && !self.options.derives_nothing { problem.merged(budget) } else { Ok(None) }
    }

    /// An error is left to the search of the spec's own states, in one of which it may not be met.
    pub(super) fn search_merged(
        &self,
        real: &mut Walker,
        budget: &Budget,
        wants_path: bool,
        room: Room,
        stats: &mut Stats,
    ) -> Evaluated<Option<Findings>> {
        let Some(problem) = self.merged(real.problem, budget)? else { return Ok(None) };
        let (walker, remarks) = (&mut Walker::new(&problem, budget), stats.remarks.len());
        let searched = self.search(walker, budget, wants_path, room, stats).and_then(|found| {
            Ok(Findings { path: found.path.map(|path| in_given_order(&path, walker, real)).transpose()?, ..found })
        });
        if let Err(Halt::Fault(_)) = searched {
            budget.recount();
            stats.remarks.truncate(remarks);
            return Ok(None);
        }
        let names = self.spec.variables.keys().zip(&problem.layout.variables).filter(|(_, own)| !own.groups.is_empty());
        let names = listed(&Vec::from_iter(names.map(|(name, _)| format!("`{name}`"))), "and");
        stats.remarks.push(format!("states that differ only in the order of {names} are merged"));
        searched.map(Some)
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
