//! The way of one case: to the method that suits its question, and from what that finds to the output.

use super::kernels::Reply;
use super::replay::{self, Findings, Printout, Verdict, Walker};
use super::{Room, Solver, Stats};
use crate::lang::{Case, Evaluated, Value};
use crate::limits::Budget;
use crate::search::{Aim, Query, Space};

/// A case that is being solved.
pub struct Solving<'s> {
    pub solver: &'s Solver,
    pub walker: Walker<'s>,
    pub budget: &'s Budget,
    pub wants_path: bool,
    pub room: Room,
    pub stats: &'s mut Stats,
}

impl Solver {
    pub(super) fn answer(
        &self,
        case: &Case,
        budget: &Budget,
        wants_path: bool,
        room: Room,
        stats: &mut Stats,
    ) -> Evaluated<(Findings, (Printout, Value))> {
        case.stopped.map_or(Ok(()), Err)?;
        self.check_question()?;
        let reply = self.ask_kernel(case, budget, wants_path, stats)?;
        // Laying out the states of a large case may take longer than its kernel does.
        let findings = match &reply {
            Some(Reply::Unsolvable) => Findings::default(),
            Some(Reply::Solved(solution)) if !wants_path => Findings::of(solution.cost, None, None),
            _ => {
                let problem = self.problem(case, budget)?;
                stats.widest = problem.widest();
                let walker = Walker::new(&problem, budget);
                let mut solving = Solving { solver: self, walker, budget, wants_path, room, stats };
                let findings = solving.findings(reply)?;
                let output = replay::output(case, &findings, Some(&mut solving.walker), budget)?;
                return Ok((findings, output));
            }
        };
        replay::output(case, &findings, None, budget).map(|output| (findings, output))
    }
}

impl Solving<'_> {
    fn findings(&mut self, by_kernel: Option<Reply>) -> Evaluated<Findings> {
        let spec = &self.solver.spec;
        let mut findings = match by_kernel {
            Some(Reply::Solved(found)) => {
                Findings::of(found.cost, None, Some(self.walker.follow_choices(&found.start, &found.moves)?))
            }
            _ if spec.valuation.is_some() => return self.valuate(),
            _ if spec.game.is_some() => self.play_out()?,
            _ if spec.counts() => self.count()?,
            _ if let Some(found) = self.search_rewritten()? => found,
            _ => self.search(self.wants_path)?,
        };
        if let (Some(Verdict { cost, .. }), Some(path), None) = (findings.verdict, &findings.path, &spec.game)
            && (path.cost() != cost || spec.goal.is_some() && !self.walker.is_goal(&path.end().state)?)
        {
            return Err(self.walker.lost().into());
        }
        self.survey(&mut findings)?;
        Ok(findings)
    }

    /// For a search from the starts that has no plan.
    pub fn query<T>(
        &mut self,
        space: &dyn Space,
        run: impl FnOnce(&Query, &mut Stats) -> Evaluated<T>,
    ) -> Evaluated<T> {
        let Solving { solver, budget, wants_path, .. } = *self;
        let (starts, threads) = (&self.walker.start_states()?, &|| solver.free_threads());
        budget.recount();
        let query = Query { space, heuristic: None, starts, budget, aim: Aim::Goal, wants_path, threads, share: None };
        run(&query, self.stats)
    }
}
