//! The state graph of a case, and its nodes as positions.

use super::{Node, Reach, StateGraph};
use crate::lang::Evaluated;
use crate::limits::{Budget, Halt, Limit};
use crate::search::Space;
use crate::search::nodes::Stop;
use crate::solve::Solver;
use crate::solve::replay::{Path, Position, Walker};

impl StateGraph {
    /// The graph of a case's rules, on through goals, with no hint and no cap on moves applied.
    pub fn of(solver: &Solver, walker: &mut Walker, reach: Reach, budget: &Budget) -> Evaluated<StateGraph> {
        let starts = walker.start_states()?;
        let rules = solver.rules(walker.problem, budget)?;
        StateGraph::aimed(solver, &rules, &starts, reach, budget)
    }

    /// A graph whose goals are what the spec seeks. One that is too large stops as if at the limit on states.
    pub(super) fn aimed(
        solver: &Solver,
        space: &dyn Space,
        starts: &[u64],
        reach: Reach,
        budget: &Budget,
    ) -> Evaluated<StateGraph> {
        let mut graph = StateGraph::build(space, starts, reach, budget)?.ok_or(Limit::States)?;
        graph.aim(solver, space, budget).map(|()| graph)
    }

    fn aim(&mut self, solver: &Solver, space: &dyn Space, budget: &Budget) -> Evaluated<()> {
        if solver.spec.game.is_some() && self.is_whole {
            self.is_goal = self.nodes().map(|node| self.forward.targets(node).is_empty()).collect();
        } else if let (Some(objective), None) = (&solver.spec.objective, &solver.spec.game) {
            self.aim_at_best(space, objective.maximize, solver.spec.goal.is_some(), budget)?;
        }
        Ok(())
    }

    /// As `of`, but a limit leaves the part that was built, which has no goals if only the whole would tell them.
    pub fn up_to_limit(
        solver: &Solver,
        walker: &mut Walker,
        budget: &Budget,
    ) -> Evaluated<(StateGraph, Option<Limit>)> {
        let (starts, rules) = (walker.start_states()?, solver.rules(walker.problem, budget)?);
        let (mut graph, stop) = StateGraph::grow(&rules, &starts, Reach::default(), budget)?;
        let limit = match stop {
            None => return graph.aim(solver, &rules, budget).map(|()| (graph, None)),
            Some(Stop::Halt(Halt::Limit(limit))) => limit,
            Some(Stop::Halt(fault)) => return Err(fault),
            Some(Stop::Outgrown) => Limit::States,
        };
        let is_ending = |node: usize| solver.spec.game.is_some() && graph.forward.targets(node as Node).is_empty();
        if solver.spec.objective.is_some() {
            graph.is_goal = (0..graph.forward.nodes()).map(is_ending).collect();
        }
        Ok((graph, Some(limit)))
    }

    /// Takes each state whose moves were not made for a goal, so that a dead end here is one in the whole graph.
    pub fn close_with_goals(&mut self) {
        (self.forward.nodes()..self.len()).for_each(|_| self.forward.push(&mut Vec::new()));
        self.is_goal.resize(self.len(), true);
    }

    /// Nodes from a start onwards, as moves.
    pub fn path(&self, nodes: &[Node], walker: &mut Walker) -> Evaluated<Path> {
        // A cap on moves may have added a word to each state.
        let words = walker.problem.layout.words;
        let states: Vec<u64> = nodes.iter().flat_map(|&node| &self.state(node)[..words]).copied().collect();
        walker.follow_states(&states)
    }

    /// A node with its pieces named as some way to it leaves them.
    pub fn position(&self, node: Node, walker: &mut Walker, budget: &Budget) -> Evaluated<Position> {
        if walker.problem.alike.iter().all(Vec::is_empty) {
            return Ok(walker.position(self.state(node).to_vec()));
        }
        let route = self.route(&|_| true, &|other| other == node, budget)?.ok_or_else(|| walker.lost())?;
        Ok(self.path(&route, walker)?.end().clone())
    }
}
