//! The rules with the members of a list kept in order, where no rule can tell them apart.

use crate::lang::{Evaluated, Spec};
use crate::model::Problem;
use crate::search::nodes::Stop;
use crate::solve::Solver;
use crate::solve::replay::{Findings, Path, Walker};
use crate::solve::solving::Solving;

/// Those of the lists that the rewritten spec sorts.
pub fn names(merged: &Spec) -> Vec<String> {
    merged.variables.iter().filter(|(_, own)| own.interchangeable.is_some()).map(|(name, _)| name.clone()).collect()
}

/// Whether this case has members that only the rewritten rules sort.
pub fn sorts_more(merged: &Problem, real: &Problem) -> bool {
    let groups = |problem: &Problem| problem.layout.variables.iter().map(|stored| stored.groups.len()).sum::<usize>();
    groups(merged) > groups(real)
}

impl Solving<'_> {
    pub(super) fn search_merged(&mut self, solver: &Solver) -> Result<Findings, Stop> {
        self.by_rules(solver, &self.walker.problem.case.for_rules(&solver.spec), |merged, real| {
            sorts_more(merged.walker.problem, real.problem).then_some(()).ok_or(Stop::Outgrown)?;
            let found = merged.search(merged.wants_path)?;
            let path = found.path.map(|path| in_given_order(&path, &mut merged.walker, real));
            Ok(Findings { path: path.transpose()?, ..found })
        })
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
    real.follow_states(&states)
}
