//! Searches for the level with the longest best solution, by annealing along several lines of descent.

mod likeness;
mod mechanic;
mod rating;
mod restart;

use super::pipeline::{self, Campaign};
use crate::lang::{Case, Diagnostic, Evaluated, Point, cells_of};
use crate::limits::{Budget, Halt, Limit, Limits};
use crate::solve::Solver;
use crate::tools::inputs::{Freedom, Generator, pick};
use fastrand::Rng;
use rating::Rater;
use std::ops::{ControlFlow, RangeInclusive};
use std::time::Duration;

pub use mechanic::Mechanic;
pub use rating::Rated;

const AHEAD: usize = 16;
const LINES: usize = 4;
/// A line that has gained nothing for so many tries starts again from the best level.
const STALE: u32 = 600;
/// A try may take three times the states of the level that it came from, within these bounds. So tries stay cheap,
/// and levels can still grow.
const STATES: RangeInclusive<u64> = 4000..=200_000;
/// This ends a try whose time goes on something other than states.
const PATIENCE: Duration = Duration::from_secs(20);

/// The levels that are asked for.
pub struct Wish {
    pub costs: RangeInclusive<u64>,
    /// With just one best solution.
    pub is_unique: bool,
    pub needs: Vec<Mechanic>,
    pub count: usize,
    pub freedom: Freedom,
}

impl Wish {
    fn is_met_by(&self, rated: &Rated) -> bool {
        rated.cost.is_some_and(|cost| self.costs.contains(&cost))
            && (rated.is_unique || !self.is_unique)
            && rated.has_mechanics
    }

    pub(super) fn score(&self, rated: &Rated) -> Option<u64> {
        self.score_of(rated.cost, rated.is_unique).map(|score| if rated.has_mechanics { score } else { score / 2 })
    }

    /// More is better. A level that misses the wish still scores, since it may lead to one that meets it.
    pub(super) fn score_of(&self, cost: Option<u64>, is_unique: bool) -> Option<u64> {
        let most = *self.costs.end();
        let score = cost.map(|cost| cost.min(most).saturating_sub(cost.saturating_sub(most)))?;
        Some(if is_unique || !self.is_unique { score } else { score / 2 })
    }
}

/// How a search stands.
pub struct Harvest {
    pub sample_cost: Option<u64>,
    pub tries: u64,
    /// Tries that were given up at a limit.
    pub too_hard: u64,
    /// The first level on which the spec's rules failed.
    pub first_fault: Option<(String, Diagnostic)>,
    /// Those that meet the wish, the best first.
    pub levels: Vec<Rated>,
    pub is_interrupted: bool,
}

struct Line {
    level: Rated,
    peak: Option<u64>,
    stale: u32,
}

struct Job {
    line: usize,
    parent: Rated,
    /// The least score at which the line moves on to the new level.
    bar: Option<u64>,
    rng: Rng,
}

struct Search<'s> {
    wish: &'s Wish,
    budget: &'s Budget,
    rng: Rng,
    tries: Option<u64>,
    planned: u64,
    lines: Vec<Line>,
    sample: Rated,
    champion: Rated,
    harvest: Harvest,
    progress: &'s dyn Fn(&Harvest),
}

pub struct Effort {
    pub seed: u64,
    pub tries: Option<u64>,
    pub threads: usize,
}

/// `budget` is that of the whole search.
pub fn search(
    generator: &mut Generator,
    solver: &Solver,
    sample: &Case,
    wish: &Wish,
    effort: &Effort,
    budget: &Budget,
    progress: &dyn Fn(&Harvest),
) -> Evaluated<Harvest> {
    if solver.spec.game.is_some() {
        return Err(error!("`generate` rates the levels of a puzzle, and this is a game").into());
    } else if solver.spec.valuation.is_some() {
        return Err(error!("`generate` rates the levels of a puzzle, and this spec has `gain` or `roll`").into());
    }
    let (given, level) = (&solver.options.limits, generator.level(sample, budget)?);
    generator.keep_size_of(&level);
    generator.constrain(&level, &moving_cells(solver, sample, budget)?, &wish.freedom)?;
    let (generator, left) = (&*generator, || given.timeout.map(|timeout| timeout.saturating_sub(budget.elapsed())));
    let first = Rater { generator, solver, wish, limits: Limits { timeout: left(), ..given.clone() } }
        .as_it_is(level, sample)?;
    let most_states = given.max_states.unwrap_or((first.states * 4).max(*STATES.end()));
    let patience = PATIENCE.max(budget.elapsed() * 20);
    let mut search = Search {
        wish,
        budget,
        rng: Rng::with_seed(effort.seed),
        tries: effort.tries,
        planned: 0,
        lines: (0..LINES).map(|_| Line { level: first.clone(), peak: wish.score(&first), stale: 0 }).collect(),
        sample: first.clone(),
        champion: first.clone(),
        harvest: Harvest {
            sample_cost: first.cost,
            tries: 0,
            too_hard: 0,
            first_fault: None,
            levels: Vec::new(),
            is_interrupted: false,
        },
        progress,
    };
    search.gather(&first);
    // A run that ends by the clock cannot be repeated anyway, so it may plan as far ahead as its threads need.
    let ahead = if effort.tries.is_some() { AHEAD } else { AHEAD.max(effort.threads * 4) };
    pipeline::run(&mut search, effort.threads, ahead, &|Job { line, parent, bar, mut rng }| {
        let steps = *pick(&mut rng, &[1, 1, 1, 2, 2, 3])?;
        let (level, case) = generator.wandered(&parent.level, steps, generator.room, &mut rng, budget)?;
        let left = left().map_or(patience, |left| left.min(patience));
        let max_states = Some((parent.states * 3).max(*STATES.start()).min(most_states));
        let limits = Limits { max_states, timeout: Some(left), ..given.clone() };
        let input = generator.input(&[&level]);
        let rated = Rater { generator, solver, wish, limits }.rate(level, &case, bar);
        Some((line, bar, rated.map_err(|halt| (input, halt))))
    });
    search.harvest.is_interrupted = budget.poll_clock() == Err(Limit::Interrupted);
    Ok(search.harvest)
}

/// The cells that the state covers at the start.
fn moving_cells(solver: &Solver, case: &Case, budget: &Budget) -> Evaluated<Vec<Point>> {
    let mut cells = Vec::new();
    for value in &solver.problem(case, budget)?.initial {
        cells_of(value, case.constants.board.as_ref(), &mut |cell| cells.push(cell));
    }
    Ok(cells)
}

impl Search<'_> {
    fn gather(&mut self, rated: &Rated) {
        let levels = &mut self.harvest.levels;
        // Of two levels that cost the same, the plainer is the better.
        let rank = |rated: &Rated| (std::cmp::Reverse(rated.cost), rated.level.weight);
        let is_alike = |known: &Rated| known.outline.is_like(&rated.outline);
        if self.wish.is_met_by(rated) && levels.iter().all(|known| !is_alike(known) || rank(rated) < rank(known)) {
            levels.retain(|known| !is_alike(known));
            levels.insert(levels.partition_point(|known| rank(known) <= rank(rated)), rated.clone());
            levels.truncate(self.wish.count);
        }
        if self.wish.score(rated) >= self.wish.score(&self.champion) {
            self.champion = rated.clone();
        }
    }

    fn advance(&mut self, line: usize, bar: Option<u64>, rated: Rated) {
        self.gather(&rated);
        let (line, score) = (&mut self.lines[line], self.wish.score(&rated));
        line.stale = if score > line.peak { 0 } else { line.stale + 1 };
        // The line may have climbed since this try was planned.
        let bar = bar.max(self.wish.score(&line.level).map(|now| now - now / 8));
        if line.stale > STALE {
            // Lines that all went on from the best level would give one level many times.
            let fresh = if self.wish.count > 1 { &self.sample } else { &self.champion };
            *line = Line { level: fresh.clone(), peak: self.wish.score(fresh), stale: 0 };
        } else if score >= bar {
            (line.level, line.peak) = (rated, line.peak.max(score));
        }
    }
}

impl Campaign for Search<'_> {
    type Job = Job;
    /// `None` if no valid variation turned up.
    type Done = Option<(usize, Option<u64>, Result<Rated, (String, Halt)>)>;

    fn plan(&mut self) -> Option<Job> {
        if Some(self.planned) == self.tries {
            return None;
        }
        let line = (self.planned % LINES as u64) as usize;
        self.planned += 1;
        let parent = self.lines[line].level.clone();
        // Each further step down is half as likely.
        let steps = u64::from(self.rng.u64(..).trailing_zeros());
        let bar = self.wish.score(&parent).map(|score| score.saturating_sub(score.saturating_mul(steps) / 32));
        Some(Job { line, parent, bar, rng: self.rng.fork() })
    }

    fn take(&mut self, done: Self::Done) -> ControlFlow<()> {
        let is_over = self.budget.poll_clock().is_err();
        self.harvest.tries += u64::from(!is_over);
        match done {
            Some((line, bar, Ok(rated))) => self.advance(line, bar, rated),
            Some((_, _, Err((_, Halt::Limit(_))))) => self.harvest.too_hard += u64::from(!is_over),
            Some((_, _, Err((input, Halt::Fault(fault))))) => {
                self.harvest.first_fault.get_or_insert((input, fault));
            }
            None => {}
        }
        (self.progress)(&self.harvest);
        let last = self.harvest.levels.get(self.wish.count - 1);
        let is_perfect = last.is_some_and(|last| last.cost == Some(*self.wish.costs.end()));
        if is_over || is_perfect { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
