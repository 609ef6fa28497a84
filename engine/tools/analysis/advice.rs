//! Whether a game in progress can still be won, and how. It searches from the position, so it needs no whole graph.

use super::hints;
use crate::lang::eval::Evaluated;
use crate::limits::Budget;
use crate::model::Problem;
use crate::search::space::Space;
use crate::search::{Plan, Query, best_first, bfs};
use crate::solve::replay::{Path, Walker};
use crate::solve::{Outcome, Solver, with_cap};
use std::sync::OnceLock;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Advice {
    /// The states of a best way on, the last one first. There are none if the game is won.
    Way(Vec<Vec<u64>>),
    Lost,
}

pub struct Adviser<'p> {
    solver: &'p Solver,
    problem: &'p Problem<'p>,
    /// Where the spec maximizes or minimizes, the value that wins.
    target: OnceLock<Option<i64>>,
}

impl<'p> Adviser<'p> {
    pub fn new(solver: &'p Solver, problem: &'p Problem<'p>) -> Adviser<'p> {
        Adviser { solver, problem, target: OnceLock::new() }
    }

    /// For a game that has not begun. The way includes the start.
    pub fn at_outset(&self, budget: &Budget) -> Evaluated<Advice> {
        let answer = self.solver.run(self.problem.case, budget, true)?;
        let target = match answer.outcome {
            Outcome::Stopped(limit) => return Err(limit.into()),
            Outcome::Solved(verdict) => verdict.best,
            Outcome::Unsolvable => None,
        };
        self.target.get_or_init(|| target);
        let states = |Path { start, turns, .. }| {
            turns.into_iter().rev().map(|turn| turn.to.state).chain([start.state]).collect()
        };
        Ok(answer.path.map(states).map_or(Advice::Lost, Advice::Way))
    }

    pub fn after(&self, moves_made: u64, state: &[u64], budget: &Budget) -> Evaluated<Advice> {
        if self.solver.spec.objective.is_some() && self.target.get().is_none() {
            self.at_outset(budget)?;
            budget.recount();
        }
        let cap = self.solver.move_cap(&mut Walker::new(self.problem, budget))?;
        let plan = self.search(state, cap.map(|cap| cap.saturating_sub(moves_made)), budget)?;
        let winning = plan.filter(|plan| plan.best == self.target.get().copied().flatten());
        let way = |plan: Plan| plan.states.chunks(state.len()).skip(1).rev().map(<[u64]>::to_vec).collect();
        Ok(winning.map(way).map_or(Advice::Lost, Advice::Way))
    }

    fn search(&self, state: &[u64], cap: Option<u64>, budget: &Budget) -> Evaluated<Option<Plan>> {
        let rules = self.solver.rules(self.problem, budget)?;
        let hinted = hints::without_dead(self.solver, &rules);
        let has_bound = hints::has_bound(self.solver);
        let query =
            Query { space: &hinted, starts: state, budget, aim: self.solver.aim(), wants_path: true, threads: &|| 1 };
        if rules.step_cost().is_some() && !has_bound {
            return Ok(bfs::search(&query, cap)?.plan);
        }
        with_cap(&query, cap, |query| best_first::search(query, has_bound))
    }
}
