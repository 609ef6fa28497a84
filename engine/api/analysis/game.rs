//! The analysis of a game of two players: from its whole graph, or else from searches.

use super::{Analyst, FirstMove, Opening};
use crate::lang::Evaluated;
use crate::solve::replay::outcome;
use crate::solve::{Prospect, Stats};
use crate::tools::analysis::{GameGraph, StateGraph};

/// The share of the time left that the line of best play may take, since the openings say more.
const LINE_SHARE: f64 = 0.3;

impl Analyst<'_, '_> {
    pub(super) fn study_game(&mut self, graph: StateGraph) -> Evaluated<()> {
        let game = GameGraph::on(graph, self.solver, self.walker, self.budget)?;
        self.found.favouring = Some(game.census());
        let opening = |first: FirstMove| {
            let worth = game.worth(&first.state)?;
            Some(Opening { label: first.label, cost: worth.moves, best: Some(worth.result), is_stopped: false })
        };
        self.found.openings = Some(self.first_moves()?.into_iter().filter_map(opening).collect());
        drop(game);
        self.budget.recount();
        if self.found.moves.is_none() { self.find_best_line() } else { Ok(()) }
    }

    /// Who wins is known far sooner than how soon.
    pub(super) fn solve_game(&mut self) -> Evaluated<()> {
        let start = self.walker.start_states()?;
        let result = self.prospect(&start, false)?.result;
        self.note_result(result);
        let unknown = |first: FirstMove| Opening { label: first.label, is_stopped: true, ..Opening::default() };
        self.found.openings = Some(self.first_moves()?.into_iter().map(unknown).collect());
        self.stage(LINE_SHARE, Self::find_best_line).map(drop)
    }

    pub(super) fn search_game_openings(&mut self) -> Evaluated<()> {
        let moves = self.first_moves()?;
        let is_scored = self.solver.spec.game.as_ref().is_some_and(|game| game.is_scored);
        self.for_open_openings(|this, at| {
            let result = this.prospect(&moves[at].state, false)?.result;
            let opening = this.opening(at);
            (opening.best, opening.is_stopped) = (Some(result), result != 0 && !is_scored);
            Ok(())
        })?;
        self.for_open_openings(|this, at| {
            let Prospect { result, line } = this.prospect(&moves[at].state, true)?;
            let length = line.map(|line| (line.states.len() / moves[at].state.len() - 1) as u64);
            let opening = this.opening(at);
            (opening.best, opening.is_stopped) = (Some(result), false);
            opening.cost = length.filter(|_| result != 0 && !is_scored);
            Ok(())
        })
    }

    fn find_best_line(&mut self) -> Evaluated<()> {
        let answer = self.solver.run(self.walker.problem.case, self.budget, true)?;
        let (result, line) = answer.best_line()?;
        self.note_result(result);
        (self.found.cost, self.found.moves) = (answer.cost(), Some(line.labels().map(str::to_owned).collect()));
        Ok(())
    }

    fn note_result(&mut self, result: i64) {
        (self.found.best, self.found.result) = (Some(result), Some(outcome(&self.solver.spec, result)));
    }

    fn prospect(&self, state: &[u64], wants_line: bool) -> Evaluated<Prospect> {
        self.solver.prospect(self.walker.problem, state, wants_line, self.budget, &mut Stats::default())
    }
}
