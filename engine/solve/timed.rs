//! Searches the rules that have a clock in place of each spreading region, and replays the path on the spec's own.

use super::replay::{Findings, Verdict, Walker};
use super::{Algorithm, Shortcut, Solver, Stats};
use crate::lang::{Evaluated, listed};
use crate::limits::Budget;
use crate::search::earliest;

impl Solver {
    /// Why the clocks will be used, if they will.
    pub(super) fn remark_on_clocks(&self) -> Option<String> {
        let options = &self.options;
        let is_free = options.algorithm == Algorithm::Auto && options.peers.is_none() && options.checkpoint.is_none();
        let applies = is_free && options.allows(Shortcut::Clock) && self.rule_facts.step_cost.is_some();
        let names =
            Vec::from_iter(self.spec.timed.as_ref().filter(|_| applies)?.names.iter().map(|name| format!("`{name}`")));
        Some(format!(
            "bfs, with a clock in place of {}: it spreads whatever the move, so only a first arrival counts",
            listed(&names, "and")
        ))
    }

    /// `None` if there are no clocks. An error is left to the search of the spec's own rules, which can say where it is.
    pub(super) fn search_with_clocks(
        &self,
        walker: &mut Walker,
        budget: &Budget,
        wants_path: bool,
        stats: &mut Stats,
    ) -> Evaluated<Option<Findings>> {
        let (Some(remark), Some(timed)) = (self.remark_on_clocks(), &self.spec.timed) else { return Ok(None) };
        let solver = self.timed.get_or_init(|| self.for_rules(&timed.spec));
        stats.algorithm = Algorithm::Bfs.name();
        match solver.first_arrival(timed.names.len(), walker, budget, wants_path, stats) {
            Err(crate::limits::Halt::Fault(_)) => Ok(None),
            ended => {
                stats.remarks.insert(0, remark);
                ended.map(Some)
            }
        }
    }

    fn first_arrival(
        &self,
        clocks: usize,
        real: &mut Walker,
        budget: &Budget,
        wants_path: bool,
        stats: &mut Stats,
    ) -> Evaluated<Findings> {
        let case = real.problem.case.for_rules(&self.spec);
        let problem = self.problem(&case, budget)?;
        let (mut walker, rules) = (Walker::new(&problem, budget), self.rules(&problem, budget)?);
        let stored = &problem.layout.variables;
        let clocks = Vec::from_iter(stored[stored.len().saturating_sub(clocks)..].iter().map(|clock| clock.fields[0]));
        stats.end_phase("setup", budget.elapsed());
        let cap = walker.move_cap()?;
        let found = self.query(&mut walker, &rules, budget, wants_path, |query| earliest::search(query, &clocks, cap));
        stats.note_rules(&rules, budget);
        let Some((moves, states)) = found? else { return Ok(Findings::default()) };
        let cost =
            moves.checked_mul(self.rule_facts.step_cost.unwrap_or(1)).filter(|&cost| cost <= crate::search::MAX_COST);
        let verdict = Some(Verdict { cost: cost.ok_or_else(crate::search::cost_overflow)?, best: None });
        if !wants_path {
            return Ok(Findings { verdict, ..Findings::default() });
        }
        let path = walker.follow_states(&states, |a, b| Ok(a == b))?;
        Ok(Findings { verdict, path: Some(real.follow_path(path, &mut walker)?), ..Findings::default() })
    }
}
