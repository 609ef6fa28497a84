//! Searches the rules that have a clock in place of each spreading region or counter, and replays the path on the spec's own.

use super::replay::{Findings, Verdict, Walker};
use super::{Algorithm, Shortcut, Solver, Stats};
use crate::lang::{Evaluated, listed};
use crate::limits::Budget;
use crate::model::Problem;
use crate::search::earliest;

/// A counter gives way only where the rest of a state is so small that no bound would do better than a first arrival.
const MAX_BITS_BESIDE_COUNTERS: usize = 26;

impl Solver {
    /// Why the clocks will be used, if they will.
    pub(super) fn remark_on_clocks(&self, problem: &Problem) -> Option<String> {
        let options = &self.options;
        let is_free = options.algorithm == Algorithm::Auto && options.peers.is_none() && options.checkpoint.is_none();
        let applies = is_free && options.allows(Shortcut::Clock) && self.rule_facts.step_cost.is_some();
        let timed = self.spec.timed.as_ref().filter(|_| applies)?;
        let others =
            self.spec.variables.keys().zip(&problem.layout.variables).filter(|(name, _)| !timed.names.contains(name));
        let is_small = others.map(|(_, stored)| stored.bits()).sum::<usize>() <= MAX_BITS_BESIDE_COUNTERS;
        (is_small || !timed.are_counters).then_some(())?;
        let names = listed(&Vec::from_iter(timed.names.iter().map(|name| format!("`{name}`"))), "and");
        let verb = if timed.are_counters { "counts" } else { "spreads" };
        Some(format!(
            "bfs, with a clock in place of {names}: it {verb} whatever the move, so only a first arrival counts"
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
        let (Some(remark), Some(timed)) = (self.remark_on_clocks(walker.problem), &self.spec.timed) else {
            return Ok(None);
        };
        let solver = self.timed.get_or_init(|| self.for_rules(&timed.spec));
        // The rules with clocks would not see a counter that begins outside its range.
        timed.are_counters.then(|| walker.start_states()).transpose()?;
        stats.algorithm = Algorithm::Bfs.name();
        match solver.first_arrival(timed.names.len(), walker, budget, wants_path, stats) {
            Err(crate::limits::Halt::Fault(_)) => {
                budget.recount();
                Ok(None)
            }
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
