//! Solves a game.

use super::algorithms::Method;
use super::candidates::{Role, methods};
use super::cross_check::{CrossCheck, horizon};
use super::planner::in_turn;
use super::replay::Findings;
use super::solving::Solving;
use super::value::{process, swept};
use super::{Question, Solver, Stats, Wants};
use crate::codegen::Rules;
use crate::lang::{COST, Evaluated, Value, counted};
use crate::limits::{Budget, Limit, Limits};
use crate::model::derived::{Derived, Orbits};
use crate::model::{Domain, Problem};
use crate::search::game::{AlphaBeta, Game, Judge, Line, Retrograde};
use crate::search::graph::{Reach, StateGraph};
use crate::search::nodes::Stop;
use crate::search::sweep::{GameValues, Sample};
use crate::search::values::{Reward, Totals};
use crate::search::{Space, finish};
use std::time::Duration;

const SMALL_GRAPH: Reach = Reach { depth: None, states: Some(1 << 13), size: Some(1 << 16), is_auxiliary: true };
/// Where there may be more moves than this, alpha-beta search is likely to leave most of them out.
const MAX_SWEPT_MOVES: u64 = 1 << 31;
const LOOKAHEAD_TIME: Duration = Duration::from_secs(1);
const LOOKAHEAD_STATES: u64 = 1_000_000;
const GROUNDING_STEPS: u64 = 1 << 21;

/// What comes of best play.
pub struct Prospect {
    /// The score, or else 1, 0 or -1 for a win of the first player, a draw or a win of the second.
    pub result: i64,
    pub line: Option<Line>,
}

fn prospect(game: &Game, judge: &mut dyn Judge, state: &[u64], value: i64, wants_line: bool) -> Result<Prospect, Stop> {
    Ok(Prospect { result: game.result(value), line: wants_line.then(|| game.line(judge, state, value)).transpose()? })
}

fn by_retrograde(game: &Game, state: &[u64], reach: Reach, wants_line: bool) -> Result<Prospect, Stop> {
    let graph = StateGraph::build(game.space, state, reach, game.budget)?.ok_or(Stop::Outgrown)?;
    game.budget.tally(graph.len() as u64, graph.forward.edges() as u64);
    let mut solved = Retrograde::new(game, &graph)?;
    let value = solved.values[0];
    prospect(game, &mut solved, state, value, wants_line)
}

fn by_sweep(game: &Game, problem: &Problem, state: &[u64], wants_line: bool) -> Result<Prospect, Stop> {
    let sample = Sample::new(game.space, state, game.budget);
    ((sample.branching as u64) << problem.layout.bits <= MAX_SWEPT_MOVES).then_some(()).ok_or(Stop::Outgrown)?;
    let mut solved =
        finish(sample.sweep(&problem.layout.fields(), async |order| GameValues::new(game, state[0], order)))?;
    let value = solved.of(state)?;
    prospect(game, &mut solved, state, value, wants_line)
}

/// Positions that differ only in a running total are played alike.
fn without_score(game: &Game, problem: &Problem, state: &[u64]) -> Result<Prospect, Stop> {
    let score = &problem.layout.variables[problem.rule_facts.total.ok_or(Stop::Outgrown)?];
    let (Domain::Range { low, .. }, bits) = (&score.domain, problem.layout.bits - score.bits()) else {
        return Err(Stop::Outgrown);
    };
    let branching = Sample::new(game.space, state, game.budget).branching as u64;
    (bits < 32 && branching << bits <= MAX_SWEPT_MOVES).then_some(()).ok_or(Stop::Outgrown)?;
    let process = process(problem, game.space, game.budget, state, Reward::Score, Some(score.slot));
    let [gain, _] = swept(&process, &problem.layout.fields(), state, &Totals::new(true))?;
    let result = low.wrapping_add_unsigned(score.fields[0].read(state)).checked_add(gain).ok_or(Stop::Outgrown)?;
    Ok(Prospect { result, line: None })
}

/// The rules as the searches of a game see them. `None` if the spec is no game.
pub fn game_of<'g>(problem: &Problem, space: &'g dyn Space, budget: &'g Budget) -> Option<Game<'g>> {
    let game = problem.spec.game.as_ref()?;
    let (turn, mut state) = (&problem.layout.variables[game.turn], vec![0; problem.layout.words]);
    turn.pack(&game.players[0], &mut state, &mut Vec::new(), None).ok()?;
    Some(Game { space, budget, turn: (turn.fields[0], turn.fields[0].read(&state)), is_scored: game.is_scored })
}

fn as_game<'g>(rules: &'g Rules, budget: &'g Budget) -> Evaluated<Game<'g>> {
    Ok(game_of(rules.runner.problem(), rules, budget).ok_or_else(|| error!("this spec is no game"))?)
}

impl Solving<'_> {
    pub fn play_out(&mut self) -> Evaluated<Findings> {
        let start = self.walker.start_states()?;
        if start.is_empty() {
            return Err(error!("the game cannot begin: its start fails an `always` condition").into());
        }
        let Prospect { result, line } =
            self.solver.prospect(self.walker.problem, &start, self.wants_path, self.budget, self.stats)?;
        let path = line.as_ref().map(|line| self.walker.follow_states(&line.states)).transpose()?;
        let values = Vec::from_iter(line.is_none_or(|line| line.is_endless).then_some((COST, Value::None)));
        Ok(Findings { values, ..Findings::of(path.as_ref().map_or(0, |path| path.cost()), Some(result), path) })
    }

    /// The result of best play from each of these states, which the first leads to.
    pub fn results(&self, states: &[u64]) -> Evaluated<Vec<Value>> {
        let rules = self.solver.rules(self.walker.problem, self.budget)?;
        let (game, words) = (as_game(&rules, self.budget)?, rules.words());
        let graph = StateGraph::build(&rules, &states[..words], Reach::default(), self.budget)?.ok_or(Limit::States)?;
        let values = Retrograde::new(&game, &graph)?.values;
        let result =
            |state| graph.find(state).map_or(Value::None, |node| Value::Int(game.result(values[node as usize])));
        Ok(states.chunks(words).map(result).collect())
    }
}

impl Solver {
    pub fn prospect(
        &self,
        problem: &Problem,
        state: &[u64],
        wants_line: bool,
        budget: &Budget,
        stats: &mut Stats,
    ) -> Evaluated<Prospect> {
        self.check_algorithm()?;
        let rules = self.rules(problem, budget)?;
        let question = Question::new(rules.shape(), if wants_line { Wants::Path } else { Wants::Cost }, None);
        let (game, methods) = (as_game(&rules, budget)?, methods(Role::Game, &question, &self.options));
        in_turn(methods, &rules, budget, stats, |method, stats| match method {
            Method::AlphaBeta => self.by_alpha_beta(&game, &rules, state, wants_line, stats),
            Method::Sweep => by_sweep(&game, problem, state, wants_line),
            Method::SweepWithoutScore => without_score(&game, problem, state),
            Method::SmallRetrograde => by_retrograde(&game, state, SMALL_GRAPH, wants_line),
            _ => by_retrograde(&game, state, Reach { is_auxiliary: true, ..Reach::default() }, wants_line),
        })
    }

    /// For when `prospect` has met a limit: the position after the best move that a short search finds. It has limits
    /// of its own, since a move must be made.
    pub fn look_ahead(&self, problem: &Problem, state: &[u64], limits: &Limits) -> Evaluated<Option<Vec<u64>>> {
        let timeout = Some(limits.timeout.map_or(LOOKAHEAD_TIME, |own| own.clamp(LOOKAHEAD_TIME / 10, LOOKAHEAD_TIME)));
        let budget = &Budget::new(&Limits { timeout, max_states: Some(LOOKAHEAD_STATES), ..limits.clone() });
        as_game(&self.rules(problem, budget)?, budget)?.look_ahead(state)
    }

    fn by_alpha_beta(
        &self,
        game: &Game,
        rules: &Rules,
        state: &[u64],
        wants_line: bool,
        stats: &mut Stats,
    ) -> Result<Prospect, Stop> {
        let derived = self.game_symmetries(rules, state, game.budget);
        stats.remarks.extend(derived.iter().map(|derived| {
            let (maps, alike) = (derived.symmetries.maps.len(), derived.symmetries.alike.len());
            format!("positions are merged under {} and {} of like things", counted(maps, "map"), counted(alike, "set"))
        }));
        let orbits = derived.map(|derived| Orbits::new(&derived, state.len()));
        let mut search = AlphaBeta::new(game, orbits.as_ref().map(|orbits| orbits as _));
        let value = search.value(state, wants_line)?;
        prospect(game, &mut search, state, value, wants_line)
    }

    /// No proof says that a symmetry keeps a score.
    pub(super) fn game_symmetries(&self, rules: &Rules, state: &[u64], budget: &Budget) -> Option<Derived> {
        let may_derive = !self.options.derives_nothing && !self.spec.game.as_ref()?.is_scored;
        let derived =
            may_derive.then(|| Derived::new(rules.runner.problem(), state, GROUNDING_STEPS, budget).ok())??;
        CrossCheck::new(&derived, rules, budget).on_walks(state, GROUNDING_STEPS / 8).ok()?;
        // Play stops at no cost, so the facts must have no horizon.
        let holds = horizon(&derived, state, rules.words(), budget).is_none();
        (holds && derived.symmetries.are_far_reaching(&derived.reachable)).then_some(derived)
    }
}
