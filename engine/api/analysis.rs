mod game;
mod puzzle;

use super::{Case, Drawing, Error};
use crate::lang::Evaluated;
use crate::limits::{Budget, Halt, Limit};
use crate::solve::Solver;
use crate::solve::replay::Walker;
use crate::tools::analysis::{Reach, StateGraph};

/// A graph of this size answers every question sooner than the solver would.
const SMALL_GRAPH: Reach = Reach { depth: None, states: Some(1 << 16), size: Some(1 << 20), is_auxiliary: false };

/// The share of the time left that each stage may take.
const SMALL_GRAPH_SHARE: f64 = 0.1;
const SOLVER_SHARE: f64 = 0.9;
const OPENINGS_SHARE: f64 = 0.6;
const GRAPH_SHARE: f64 = 0.6;

/// What `engine analyze` reports. A game has only the counts of states, edges and endings, and what best play comes to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Analysis {
    /// What cut the work short. A figure that was not reached is then `None`.
    pub limit: Option<Limit>,
    /// Whether only a part of the graph was built. Then `states`, `edges`, `goals` and `dead_ends` are lower bounds,
    /// `by_depth` ends early, and there may be a shorter `ruin`.
    pub is_partial: bool,
    /// The reachable states.
    pub states: usize,
    /// The pairs of states with a move from one to the other.
    pub edges: usize,
    /// The states that are goals, or endings.
    pub goals: usize,
    /// The number of states at each depth.
    pub by_depth: Vec<u64>,
    /// The least cost.
    pub cost: Option<u64>,
    /// The best value, if the spec maximizes or minimizes one.
    pub best: Option<i64>,
    /// What best play leads to in a game, such as `first wins`.
    pub result: Option<String>,
    /// The labels of one best solution.
    pub moves: Option<Vec<String>>,
    /// The number of best solutions, in digits since it may be huge, or `infinite`.
    pub solutions: Option<String>,
    /// The states from which no goal can be reached.
    pub dead_ends: Option<usize>,
    /// The labels of a shortest way into a dead end.
    pub ruin: Option<Vec<String>>,
    /// The greatest cost from a state to its nearest goal.
    pub hardest: Option<u64>,
    /// The moves that no best solution makes.
    pub unused_moves: Option<Vec<String>>,
    /// The pieces that no best solution moves.
    pub unused_pieces: Option<Vec<String>>,
    /// What each first move is worth. With several starts, those are the first moves.
    pub openings: Option<Vec<Opening>>,
    /// Where the solver was stopped, a cost that no solution is below.
    pub(crate) lower_bound: Option<u64>,
    /// How many strongly connected components there are, and the states of the largest.
    pub(crate) components: Option<(usize, usize)>,
    /// After how many of `moves` stands each state that every solution passes through.
    pub(crate) bottlenecks: Option<Vec<usize>>,
    /// The best solutions that make the same moves in another order: how many, and the labels of one.
    pub(crate) groups: Option<Vec<(String, Vec<String>)>>,
    pub(crate) hardest_board: Option<Drawing>,
    /// The spec's limit on moves, which the analysis ignores.
    pub(crate) move_cap: Option<u64>,
    /// The positions of a game that favour the first player, neither, and the second.
    pub(crate) favouring: Option<[usize; 3]>,
}

/// A first move, and what it is worth.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Opening {
    /// The label of the move.
    pub label: String,
    /// The least cost of a solution that begins so, or `None` for a dead end. In a game, the moves from there to a win.
    pub cost: Option<u64>,
    /// In a game, what best play then leads to: the score, or 1, 0 or -1 as the first player wins, draws or loses.
    pub best: Option<i64>,
    /// Whether a limit ended its search. Then `cost` is a lower bound, or in a game unknown.
    pub is_stopped: bool,
}

impl Case {
    /// Builds the whole state graph, and reports on it. It ignores hints and the spec's limit on moves.
    pub fn analyze(&self) -> Result<Analysis, Error> {
        self.walk(|walker, budget| {
            let mut analyst = Analyst::new(self.solver(), walker, budget)?;
            let graph = StateGraph::of(analyst.solver, analyst.walker, Reach::default(), budget)?;
            analyst.study_whole(graph).map(|()| analyst.found)
        })
    }

    /// As [`analyze`](Case::analyze), for a graph that may be out of reach. What needs only the solver comes first, and
    /// a limit is no error.
    pub fn analyze_within_limits(&self) -> Result<Analysis, Error> {
        self.walk(|walker, budget| Analysis::within_limits(self.solver(), walker, budget))
    }
}

impl Analysis {
    pub(crate) fn within_limits(solver: &Solver, walker: &mut Walker, budget: &Budget) -> Evaluated<Analysis> {
        let mut analyst = Analyst::new(solver, walker, budget)?;
        analyst.found.is_partial = true;
        match analyst.study_in_stages() {
            Ok(()) => Ok(analyst.found),
            Err(Halt::Limit(limit)) => Ok(Analysis { limit: Some(limit), ..analyst.found }),
            Err(fault) => Err(fault),
        }
    }
}

/// Writes down each figure as soon as it is known, so that a limit loses none.
struct Analyst<'a, 'p> {
    solver: &'a Solver,
    walker: &'a mut Walker<'p>,
    budget: &'a Budget,
    found: Analysis,
}

impl<'a, 'p> Analyst<'a, 'p> {
    fn new(solver: &'a Solver, walker: &'a mut Walker<'p>, budget: &'a Budget) -> Evaluated<Analyst<'a, 'p>> {
        let found = Analysis { move_cap: walker.move_cap()?, ..Analysis::default() };
        Ok(Analyst { solver, walker, budget, found })
    }

    fn is_game(&self) -> bool {
        self.solver.spec.game.is_some()
    }

    /// `None` if a limit has ended it, which leaves the later stages to be tried.
    fn stage<T>(&mut self, share: f64, work: impl FnOnce(&mut Self) -> Evaluated<T>) -> Evaluated<Option<T>> {
        let budget = self.budget;
        budget.forget();
        match budget.with_share(share, || work(self)) {
            Err(Halt::Limit(_)) => Ok(None),
            done => done.map(Some),
        }
    }

    fn study_in_stages(&mut self) -> Evaluated<()> {
        let (solver, budget) = (self.solver, self.budget);
        let small = self.stage(SMALL_GRAPH_SHARE, |this| StateGraph::of(solver, this.walker, SMALL_GRAPH, budget))?;
        if let Some(graph) = small {
            return self.study_whole(graph);
        } else if self.is_game() {
            self.stage(SOLVER_SHARE, Self::solve_game)?;
            self.stage(OPENINGS_SHARE, Self::search_game_openings)?;
        } else {
            self.stage(SOLVER_SHARE, Self::solve_puzzle)?;
            self.stage(OPENINGS_SHARE, Self::search_openings)?;
        }
        budget.forget();
        match budget.with_share(GRAPH_SHARE, || StateGraph::up_to_limit(solver, self.walker, budget))? {
            (graph, None) => self.study_whole(graph),
            (graph, Some(limit)) => {
                self.count(&graph);
                self.stage(1.0, |this| this.bound_dead_ends(graph))?;
                Err(limit.into())
            }
        }
    }

    fn count(&mut self, graph: &StateGraph) {
        let found = &mut self.found;
        (found.states, found.edges, found.is_partial) = (graph.len(), graph.forward.edges(), !graph.is_whole);
        found.goals = graph.is_goal.iter().filter(|&&is_goal| is_goal).count();
        found.by_depth.clone_from(&graph.by_depth);
    }

    fn study_whole(&mut self, graph: StateGraph) -> Evaluated<()> {
        self.count(&graph);
        if self.is_game() { self.study_game(graph) } else { self.study_puzzle(&graph) }
    }

    /// Gives each opening that is not settled an equal share of the time left.
    fn for_open_openings(&mut self, mut settle: impl FnMut(&mut Self, usize) -> Evaluated<()>) -> Evaluated<()> {
        let openings = self.found.openings.iter().flatten().enumerate();
        let open: Vec<usize> = openings.filter(|(_, opening)| opening.is_stopped).map(|(at, _)| at).collect();
        for (done, &at) in open.iter().enumerate() {
            self.budget.poll()?;
            self.stage(1.0 / (open.len() - done) as f64, |this| settle(this, at))?;
        }
        Ok(())
    }

    fn opening(&mut self, at: usize) -> &mut Opening {
        &mut self.found.openings.get_or_insert_default()[at]
    }

    /// In the order of the openings.
    fn first_moves(&mut self) -> Evaluated<Vec<FirstMove>> {
        let mut moves = Vec::new();
        for (index, start) in self.walker.starts()? {
            match self.walker.start_label(index)? {
                Some(label) => moves.push(FirstMove { label, cost: 0, state: start.state }),
                None => moves.extend((self.walker.turns(&start)?.into_iter()).map(|turn| FirstMove {
                    label: turn.label,
                    cost: turn.cost,
                    state: turn.to.state,
                })),
            }
        }
        Ok(moves)
    }
}

struct FirstMove {
    label: String,
    cost: u64,
    state: Vec<u64>,
}
