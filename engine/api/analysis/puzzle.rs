//! The analysis of a puzzle: from its whole graph, or else from searches and a part of the graph.

use super::{Analyst, Drawing, FirstMove, Opening};
use crate::lang::Evaluated;
use crate::solve::Outcome;
use crate::tools::analysis::{Analysis, Best, Count, DeadEnds, Distances, Idle, Node, StateGraph, groups};

impl Analyst<'_, '_> {
    pub(super) fn study_puzzle(&mut self, graph: &StateGraph) -> Evaluated<()> {
        let summary = Analysis::of(graph, self.budget)?;
        let found = &mut self.found;
        (found.cost, found.best, found.lower_bound) = (summary.cost, graph.best_value, None);
        found.components = Some((summary.components, summary.largest_component));
        found.dead_ends = Some(summary.dead_ends);
        found.hardest = summary.hardest.map(|(_, cost)| cost);
        self.found.ruin = self.labels(graph, summary.ruin.as_deref())?;
        if let Some((node, _)) = summary.hardest {
            let position = graph.position(node, self.walker, self.budget)?;
            self.found.hardest_board = Some(Drawing(self.walker.draw(&position)?));
        }
        self.found.moves = self.labels(graph, summary.solution.as_deref())?;
        self.found.bottlenecks = summary.cost.map(|_| summary.bottleneck_steps());
        self.study_best(&Best::new(graph, &summary.to_goal), &summary.solutions, None)
    }

    /// Solves the case, and studies the graph of its best solutions.
    pub(super) fn solve_puzzle(&mut self) -> Evaluated<()> {
        let (solver, problem, budget) = (self.solver, self.walker.problem, self.budget);
        let seeks_goal = solver.spec.objective.is_none() && solver.spec.goal.is_some();
        // The solver keeps to a limit on moves. That hides no cheaper solution only if all moves cost the same.
        let is_capped = self.found.move_cap.is_some();
        let is_comparable = seeks_goal && problem.rule_facts.step_cost.is_some_and(|cost| cost > 0);
        if is_capped && !is_comparable || !seeks_goal && solver.spec.objective.is_none() {
            return Ok(());
        }
        let answer = solver.run(problem.case, budget, true)?;
        match answer.outcome {
            Outcome::Stopped(_) => self.found.lower_bound = answer.lower_bound().filter(|_| seeks_goal && !is_capped),
            Outcome::Unsolvable => self.found.solutions = (!is_capped).then(|| "0".to_owned()),
            Outcome::Solved(verdict) => {
                (self.found.cost, self.found.best) = (Some(verdict.cost), verdict.best);
                self.found.moves = answer.path.map(|path| path.labels().map(str::to_owned).collect());
                self.list_openings(|_| (Some(verdict.cost), true))?;
                let graph = StateGraph::tight(solver, self.walker, verdict.cost, budget)?;
                let to_goal = Distances::to_goal(&graph, budget)?;
                let best = Best::new(&graph, &to_goal);
                best.confirm(verdict.cost)?;
                self.study_best(&best, &best.count(budget)?, Some(verdict.cost + 1))?;
            }
        }
        Ok(())
    }

    /// With `otherwise`, the graph has only the best solutions, and any other solution costs at least so much.
    fn study_best(&mut self, best: &Best, solutions: &Count, otherwise: Option<u64>) -> Evaluated<()> {
        self.found.solutions = Some(solutions.to_string());
        self.list_openings(|first| {
            let rest = best.graph.find(&first.state).and_then(|node| best.to_goal.of(node));
            rest.map_or((otherwise, otherwise.is_some()), |rest| (Some(first.cost.saturating_add(rest)), false))
        })?;
        let idle = Idle::of(best, self.walker, self.budget)?;
        (self.found.unused_moves, self.found.unused_pieces) = idle.map(|idle| (idle.moves, idle.pieces)).unzip();
        if best.cost.is_some() && *solutions != Count::Infinite {
            let groups = groups(best, self.walker, self.budget)?;
            self.found.groups =
                groups.map(|all| all.into_iter().map(|group| (group.solutions.to_string(), group.labels)).collect());
        }
        Ok(())
    }

    /// `worth` gives the cost of a solution that begins with a move, and whether that is only a lower bound.
    fn list_openings(&mut self, worth: impl Fn(&FirstMove) -> (Option<u64>, bool)) -> Evaluated<()> {
        if self.found.moves.as_ref().is_some_and(|moves| !moves.is_empty()) {
            let opening = |first: FirstMove| {
                let (cost, is_stopped) = worth(&first);
                Opening { label: first.label, cost, best: None, is_stopped }
            };
            self.found.openings = Some(self.first_moves()?.into_iter().map(opening).collect());
        }
        Ok(())
    }

    pub(super) fn search_openings(&mut self) -> Evaluated<()> {
        let (moves, is_capped) = (self.first_moves()?, self.found.move_cap.is_some());
        self.for_open_openings(|this, at| {
            let (first, budget, best) = (&moves[at], this.budget, this.found.best);
            let searched = this.solver.search_from(this.walker.problem, &first.state, 0, budget);
            let (opening, total) = (this.opening(at), |rest: u64| first.cost.saturating_add(rest));
            match &searched {
                Ok(None) | Err(_) if is_capped => {}
                Ok(found) => {
                    opening.cost = found.as_ref().filter(|found| found.best == best).map(|found| total(found.cost));
                    opening.is_stopped = false;
                }
                Err(_) => opening.cost = opening.cost.max(best.is_none().then(|| total(budget.bound()))),
            }
            searched.map(drop)
        })
    }

    /// On a part of the graph.
    pub(super) fn bound_dead_ends(&mut self, mut graph: StateGraph) -> Evaluated<()> {
        if self.found.solutions.as_deref() == Some("0") {
            self.found.dead_ends = Some(graph.len());
        } else if self.solver.spec.objective.is_none() {
            self.budget.poll()?;
            self.budget.room_for(graph.len() * size_of::<usize>())?;
            graph.close_with_goals();
            let to_goal = Distances::to_goal(&graph, self.budget)?;
            let dead_ends = DeadEnds::of(&graph, &to_goal, self.found.cost.is_some(), self.budget)?;
            self.found.dead_ends = Some(dead_ends.count);
            self.found.ruin = self.labels(&graph, dead_ends.ruin.as_deref())?;
        }
        Ok(())
    }

    fn labels(&mut self, graph: &StateGraph, nodes: Option<&[Node]>) -> Evaluated<Option<Vec<String>>> {
        nodes.map(|nodes| Ok(graph.path(nodes, self.walker)?.labels().map(str::to_owned).collect())).transpose()
    }
}
