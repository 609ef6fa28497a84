//! How good a level is, and whether it would be better begun from another of its positions.

use super::likeness::Outline;
use super::restart::Restart;
use super::{Mechanic, Wish};
use crate::lang::{Case, Evaluated};
use crate::limits::{Budget, Halt, Limit, Limits};
use crate::solve::replay::Walker;
use crate::solve::{Backend, Outcome, Solver};
use crate::tools::analysis::{Best, Count, Distances, Node, Reach, StateGraph};
use crate::tools::inputs::{Generator, Level, cost_of, room_to_edit, solved};
use std::cmp::Reverse;

/// How many of the hardest positions are tried as a start, since one may be impossible to write down.
const STARTS: usize = 4;

#[derive(Clone)]
pub struct Rated {
    pub level: Level,
    pub cost: Option<u64>,
    /// Whether it is known to have just one best solution.
    pub(super) is_unique: bool,
    /// Whether it needs each rule that it is to need.
    pub(super) has_mechanics: bool,
    /// Of a best solution, if several levels are wished for.
    pub(super) outline: Outline,
    /// How many it took to rate.
    pub(super) states: u64,
}

pub struct Rater<'s> {
    pub generator: &'s Generator,
    pub solver: &'s Solver,
    pub wish: &'s Wish,
    pub limits: Limits,
}

/// Whether the best way on from `node` never forks. A cycle of free moves has a fork where it is left.
fn never_forks(best: &Best, node: Node) -> bool {
    std::iter::successors(Some(node), |&node| best.next(node).next()).all(|node| best.next(node).nth(1).is_none())
}

impl Rater<'_> {
    /// The level, or the same one from a better start if that scores at least `bar`.
    pub fn rate(&self, level: Level, case: &Case, bar: Option<u64>) -> Evaluated<Rated> {
        match self.by_graph(&level, case, bar) {
            Ok(Some(rated)) => Ok(rated),
            Ok(None) | Err(Halt::Limit(Limit::States)) => self.as_it_is(level, case),
            Err(halt) => Err(halt),
        }
    }

    pub fn as_it_is(&self, level: Level, case: &Case) -> Evaluated<Rated> {
        let answer = solved(self.solver, case, &self.limits, self.wish.count > 1)?;
        let (cost, outline) = (cost_of(&answer), answer.path.as_ref().map(Outline::of).unwrap_or_default());
        let has_mechanics = self.has_mechanics(&level, cost)?;
        let mut rated = Rated { level, cost, is_unique: false, has_mechanics, outline, states: answer.stats.states };
        if let (true, Outcome::Solved(verdict)) = (self.wish.is_unique, answer.outcome) {
            let budget = Budget::new(&self.limits);
            let problem = self.solver.problem(case, &budget)?;
            let graph = StateGraph::tight(self.solver, &mut Walker::new(&problem, &budget), verdict.cost, &budget)?;
            let count = Best::new(&graph, &Distances::to_goal(&graph, &budget)?).count(&budget)?;
            rated.is_unique = count == Count::Finite(1u8.into());
            rated.states = rated.states.max(budget.states());
        }
        Ok(rated)
    }

    fn has_mechanics(&self, level: &Level, cost: Option<u64>) -> Evaluated<bool> {
        let Some(cost) = cost else { return Ok(false) };
        let is_needed = |rule: &Mechanic| rule.is_needed(&self.generator.input(&[level]), cost, &self.limits);
        self.wish.needs.iter().try_fold(true, |all, rule| Ok(all && is_needed(rule)?))
    }

    /// `None` if the start cannot be moved, which leaves no use for the whole graph.
    fn by_graph(&self, level: &Level, case: &Case, bar: Option<u64>) -> Evaluated<Option<Rated>> {
        let budget = Budget::new(&self.limits);
        let problem = self.solver.problem(case, &budget)?;
        let mut walker = Walker::new(&problem, &budget);
        let has_graph = self.solver.options.backend != Backend::Kernel && !problem.choices.is_empty();
        drop(room_to_edit(&case.spec, &level.values, &budget)?);
        let Some(restart) = has_graph.then(|| Restart::new(self.generator, level, &mut walker)).flatten() else {
            return Ok(None);
        };
        let farthest = match (walker.move_cap()?, problem.rule_facts.step_cost) {
            (None, _) => u64::MAX,
            (Some(moves), Some(step @ 1..)) => moves.saturating_mul(step),
            _ => return Ok(None),
        };
        let graph = StateGraph::of(self.solver, &mut walker, Reach::default(), &budget)?;
        let to_goal = Distances::to_goal(&graph, &budget)?;
        let best = Best::new(&graph, &to_goal);
        let cost = |node: Node| to_goal.of(node).filter(|&cost| cost <= farthest);
        let is_unique = |node: Node| self.wish.is_unique && never_forks(&best, node);
        // The graph may list another best solution first, and a level would then differ from itself.
        let answer = (self.wish.count > 1).then(|| solved(self.solver, case, &self.limits, true)).transpose()?;
        let outline = answer.and_then(|answer| answer.path).as_ref().map(Outline::of).unwrap_or_default();
        let has_mechanics = self.has_mechanics(level, cost(0))?;
        let own = Rated {
            level: level.clone(),
            cost: cost(0),
            is_unique: is_unique(0),
            has_mechanics,
            outline,
            states: budget.states(),
        };
        let beats = |score: Option<u64>| score > self.wish.score(&own) && score >= bar;
        let mut starts = Vec::new();
        for node in graph.nodes().filter(|&node| beats(self.wish.score_of(cost(node), true))) {
            budget.poll_clock()?;
            let score = self.wish.score_of(cost(node), is_unique(node));
            if beats(score) && restart.can_begin_at(graph.state(node), &walker) {
                starts.push((Reverse(score), node));
            }
        }
        starts.sort_unstable();
        let moved = starts.iter().take(STARTS).find_map(|&(_, node)| restart.level_at(graph.state(node), &mut walker));
        let moved = moved.and_then(|(level, case)| self.as_it_is(level, &case).ok());
        let moved = moved.filter(|moved| beats(self.wish.score(moved)));
        Ok(Some(moved.map_or(own, |moved| Rated { states: moved.states.max(budget.states()), ..moved })))
    }
}
