//! What is known of a level for its page: everything if its graph can be built, and otherwise a solution.

use crate::cli::report::grouped;
use crate::lang::{Evaluated, Spec, counted};
use crate::limits::{Budget, Halt, Limit};
use crate::model::Task;
use crate::solve::replay::{Path, Position, Turn, Walker, outcome, winner};
use crate::solve::{Answer, Solver};
use crate::tools::analysis::{Analysis, Best, Count, GameGraph, Reach, StateGraph, ToGoal};
use rustc_hash::FxHashMap;

/// The largest graph that is built for a page, in edges and words of states: a few seconds' work.
const MOST_SIZE: usize = 8_000_000;

pub struct Overview {
    pub solution: Option<Path>,
    best_value: Option<i64>,
    pub cap: Option<u64>,
    extent: Extent,
}

enum Extent {
    Whole {
        graph: Box<StateGraph>,
        analysis: Box<Analysis>,
        depths: Vec<u32>,
    },
    Game(Box<GameGraph>),
    /// For each state of the solution, the moves before it and the cost after it.
    Solution(FxHashMap<Vec<u64>, (usize, u64)>),
}

impl Extent {
    /// `None` if the spec's limit on moves, which the graph ignores, changes the answer.
    fn whole(solver: &Solver, walker: &mut Walker, answer: &Answer, budget: &Budget) -> Evaluated<Option<Extent>> {
        let reach = Reach { size: Some(MOST_SIZE), ..Reach::default() };
        if solver.spec.game.is_some() {
            return Ok(Some(Extent::Game(Box::new(GameGraph::of(solver, walker, reach, budget)?))));
        }
        let graph = Box::new(StateGraph::of(solver, walker, reach, budget)?);
        let (analysis, depths) = (Box::new(Analysis::of(&graph, budget)?), graph.depths().collect());
        let agrees = answer
            .verdict()
            .is_none_or(|verdict| (Some(verdict.cost), verdict.best) == (analysis.cost, graph.best_value));
        Ok(agrees.then_some(Extent::Whole { graph, analysis, depths }))
    }

    fn of_solution(path: Option<&Path>) -> Extent {
        let mut steps = FxHashMap::default();
        if let Some(path) = path {
            let mut rest = path.cost();
            steps.insert(path.start.state.clone(), (0, rest));
            for (turn, made) in path.turns.iter().zip(1..) {
                rest -= turn.cost;
                steps.insert(turn.to.state.clone(), (made, rest));
            }
        }
        Extent::Solution(steps)
    }
}

/// What is known of one state.
pub struct Standing {
    pub is_goal: bool,
    pub to_goal: ToGoal,
    pub depth: Option<u32>,
    /// In a game, what best play leads to.
    pub verdict: Option<String>,
}

impl Overview {
    pub fn of(solver: &Solver, walker: &mut Walker, budget: &Budget) -> Evaluated<Overview> {
        // As `run` does, so that the page plays the same solution.
        let answer = solver.run(walker.problem.case, budget, true)?;
        answer.limit().map_or(Ok(()), Err)?;
        let best_value = answer.verdict().and_then(|verdict| verdict.best);
        budget.recount();
        let extent = match Extent::whole(solver, walker, &answer, budget) {
            Ok(Some(whole)) => whole,
            Ok(None) | Err(Halt::Limit(Limit::States | Limit::Memory)) => Extent::of_solution(answer.path.as_ref()),
            Err(halt) => return Err(halt),
        };
        Ok(Overview { solution: answer.path, best_value, cap: walker.move_cap()?, extent })
    }

    pub fn standing(&self, position: &Position, walker: &mut Walker) -> Evaluated<Standing> {
        let (state, spec) = (&position.state, walker.problem.spec);
        let steps = match &self.extent {
            Extent::Solution(steps) if spec.game.is_none() => steps,
            Extent::Solution(_) | Extent::Game(_) => return self.standing_in_game(position, walker),
            Extent::Whole { graph, analysis, depths } => {
                let node = graph.find(state).ok_or_else(|| walker.lost())?;
                let (is_goal, depth) = (graph.is_goal[node as usize], Some(depths[node as usize]));
                return Ok(Standing { is_goal, to_goal: ToGoal::of(node, &analysis.to_goal), depth, verdict: None });
            }
        };
        let is_goal = (spec.goal.is_none() || walker.is_goal(state)?)
            && (spec.objective.is_none() || Some(walker.number(Task::Objective, state)?) == self.best_value);
        let to_goal = match steps.get(state) {
            _ if is_goal => ToGoal::Cost(0),
            Some(&(_, rest)) => ToGoal::Cost(rest),
            None if self.solution.is_none() => ToGoal::DeadEnd,
            None => ToGoal::Unknown,
        };
        Ok(Standing { is_goal, to_goal, depth: None, verdict: None })
    }

    fn standing_in_game(&self, position: &Position, walker: &mut Walker) -> Evaluated<Standing> {
        let (spec, is_goal) = (walker.problem.spec, walker.turns(position)?.is_empty());
        let verdict = match &self.extent {
            _ if is_goal => {
                Some(format!("Game over: {}", outcome(spec, walker.number(Task::Objective, &position.state)?)))
            }
            Extent::Game(game) => {
                game.worth(&position.state).map(|worth| format!("With best play {}", worth.described(spec)))
            }
            _ => Some(format!("{} is to move", walker.mover(&position.state).unwrap_or_default())),
        };
        Ok(Standing { is_goal, to_goal: ToGoal::Unknown, depth: None, verdict })
    }

    /// Whether a move is known to begin a best way to a goal.
    pub fn is_best(&self, from: &Position, turn: &Turn) -> bool {
        match &self.extent {
            Extent::Whole { graph, analysis, .. } => {
                let best = Best { graph, to_goal: &analysis.to_goal, cost: analysis.cost };
                let ends = graph.find(&from.state).zip(graph.find(&turn.to.state));
                ends.is_some_and(|(from, to)| from != to && best.takes(from, to, turn.cost))
            }
            Extent::Game(game) => game
                .graph
                .find(&from.state)
                .zip(game.graph.find(&turn.to.state))
                .is_some_and(|(from, to)| game.is_best(from, to)),
            Extent::Solution(steps) => {
                let ends = steps.get(&from.state).zip(steps.get(&turn.to.state));
                ends.is_some_and(|(&from, &(made, rest))| (from.0 + 1, from.1) == (made, rest + turn.cost))
            }
        }
    }

    /// Numbers, each with what it counts.
    pub fn figures(&self, spec: &Spec) -> Vec<(String, &'static str)> {
        if let (Some(game), Some(result)) = (&spec.game, self.best_value) {
            let winner = || (winner(spec, result).unwrap_or("nobody".to_owned()), "wins with best play");
            let states = self.by_depth().map(|counts| (grouped(counts.iter().sum()), "states"));
            return [if game.is_scored { (result.to_string(), "score with best play") } else { winner() }]
                .into_iter()
                .chain(states)
                .collect();
        }
        let mut figures = Vec::from_iter(self.best_value.map(|value| (value.to_string(), "best value")));
        figures.push(match &self.solution {
            Some(path) if path.cost() == path.turns.len() as u64 => (grouped(path.cost()), "fewest moves"),
            Some(path) => (grouped(path.cost()), "least cost"),
            None => ("none".to_owned(), "solution"),
        });
        if let Extent::Whole { graph, analysis, .. } = &self.extent {
            figures.extend(self.solution.as_ref().map(|_| (readable(&analysis.solutions), "best solutions")));
            let counts = [(graph.len(), "states"), (analysis.goals, "goals"), (analysis.dead_ends, "dead ends")];
            figures.extend(counts.map(|(count, name)| (grouped(count as u64), name)));
        }
        figures
    }

    pub fn by_depth(&self) -> Option<&[u64]> {
        self.graph().map(|graph| &graph.by_depth[..])
    }

    fn graph(&self) -> Option<&StateGraph> {
        match &self.extent {
            Extent::Whole { graph, .. } => Some(graph),
            Extent::Game(game) => Some(&game.graph),
            Extent::Solution(_) => None,
        }
    }

    /// Says what the page leaves out, if anything.
    pub fn omission(&self, shown: usize, is_cut: bool) -> Option<String> {
        let middle = if self.solution.is_some() { "the solution" } else { "the start" };
        let part = format!("the {} around {middle}", counted(grouped(shown as u64), "state"));
        match self.graph() {
            Some(graph) => is_cut.then(|| {
                format!(
                    "The graph is too large to show whole. Of its {} states, the page has {part}.",
                    grouped(graph.len() as u64)
                )
            }),
            None => Some(format!(
                "{}The page has {part}, and knows the distance to a goal only on the solution.",
                if self.cap.is_none() { "The graph is too large to build. " } else { "" }
            )),
        }
    }

    /// Says if there is no solution, and if there is a limit on moves.
    pub fn verdict(&self, spec: &Spec) -> Option<String> {
        match (self.solution.is_some() || spec.game.is_some(), self.cap.map(|cap| counted(cap, "move"))) {
            (true, cap) => cap.map(|cap| format!("The puzzle allows at most {cap}.")),
            (false, Some(cap)) => Some(format!("This level cannot be solved in the {cap} that the puzzle allows.")),
            (false, None) => Some("This level cannot be solved: no way leads to a goal.".to_owned()),
        }
    }
}

/// A count in full, or its first three digits and its power of ten.
fn readable(count: &Count) -> String {
    let Count::Finite(number) = count else { return count.to_string() };
    match u64::try_from(number) {
        Ok(small @ ..1_000_000_000_000) => grouped(small),
        _ => {
            let digits = number.to_string();
            let raised = |digit: u8| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(usize::from(digit - b'0'));
            let power: String = (digits.len() - 1).to_string().bytes().filter_map(raised).collect();
            format!("{}.{}… × 10{power}", &digits[..1], &digits[1..3])
        }
    }
}
