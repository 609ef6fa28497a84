//! The rules with a clock in place of each spreading region or counter.

use crate::search::nodes::Stop;
use crate::search::{MAX_COST, cost_overflow, earliest};
use crate::solve::replay::Findings;
use crate::solve::solving::Solving;
use crate::solve::{Algorithm, Solver};

impl Solving<'_> {
    pub(super) fn first_arrival(&mut self, solver: &Solver) -> Result<Findings, Stop> {
        let rewriting = self.solver.spec.timed.as_ref().ok_or(Stop::Outgrown)?;
        // The rules with clocks would not see a counter that begins outside its range.
        rewriting.are_counters.then(|| self.walker.start_states()).transpose()?;
        self.stats.algorithm = Algorithm::Bfs.name();
        self.by_rules(solver, &self.walker.problem.case.for_rules(&solver.spec), |timed, real| {
            let (problem, budget, cap) = (timed.walker.problem, timed.budget, timed.walker.move_cap()?);
            let (rules, stored) = (solver.rules(problem, budget)?, &problem.layout.variables);
            let clocks = &stored[stored.len().saturating_sub(rewriting.names.len())..];
            let clocks = Vec::from_iter(clocks.iter().map(|clock| clock.fields[0]));
            timed.stats.end_phase("setup", budget.elapsed());
            let found = timed.query(&rules, |query, _| earliest::search(query, &clocks, cap));
            timed.stats.note_rules(&rules, budget);
            let Some((moves, states)) = found? else { return Ok(Findings::default()) };
            let cost = moves.checked_mul(solver.rule_facts.step_cost.unwrap_or(1)).filter(|&cost| cost <= MAX_COST);
            let path =
                timed.wants_path.then(|| real.follow_path(timed.walker.follow_states(&states)?, &mut timed.walker));
            Ok(Findings::of(cost.ok_or_else(cost_overflow)?, None, path.transpose()?))
        })
    }
}
