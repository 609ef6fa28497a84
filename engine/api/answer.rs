use super::{Case, Error, Move, State};
use crate::lang::Value;
use crate::limits::{Limit, with_deep_stack};
use crate::solve;
use crate::solve::replay::{Path, Verdict};
use std::fmt;
use std::time::Duration;

/// How a search ended. Running out of time or room is never taken for "no solution".
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome<T> {
    /// A solution: a best one, unless the options settle for less.
    Solved(T),
    /// There is none.
    Unsolvable,
    /// A limit ended the search before it knew.
    Stopped(Limit),
}

impl<T> Outcome<T> {
    /// The solution if there is one, for a caller to whom a limit is an error.
    pub fn into_result(self) -> Result<Option<T>, Error> {
        match self {
            Outcome::Solved(solution) => Ok(Some(solution)),
            Outcome::Unsolvable => Ok(None),
            Outcome::Stopped(limit) => Err(Error::of(limit)),
        }
    }
}

/// What solving a case gives.
#[derive(Clone, Debug)]
pub struct Answer {
    case: Case,
    output: String,
    outcome: Outcome<Solution>,
    is_optimal: bool,
    limit: Option<Limit>,
    lower_bound: Option<u64>,
    stats: Stats,
    entry: Value,
}

/// What ran, and how much work it took.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// What ran the rules.
    pub backend: &'static str,
    /// The search that ran last.
    pub algorithm: &'static str,
    /// The states met.
    pub states: u64,
    /// The states whose moves were made, each time that they were. A kernel does not count them.
    pub expanded: Option<u64>,
    /// The successors that those had. Some stores make them in bulk, without counting.
    pub generated: Option<u64>,
    /// From reading the case to replaying its solution.
    pub time: Duration,
    /// Why these ran, as short phrases.
    pub remarks: Vec<String>,
    /// The lines of the unproved hints that the answer rests on.
    pub assumes: Vec<usize>,
}

impl Stats {
    fn of(stats: solve::Stats) -> Stats {
        let advice = stats.unproved.first().map(|_| solve::advice_on_unproved(&stats.unproved));
        let (time, (expanded, generated)) = (stats.time(), stats.tallies());
        let solve::Stats { backend, algorithm, states, mut remarks, assumes, .. } = stats;
        remarks.extend(advice);
        Stats { backend, algorithm, states, expanded, generated, time, remarks, assumes }
    }
}

/// A cheapest path to a goal, or to the best value.
#[derive(Clone)]
pub struct Solution {
    case: Case,
    verdict: Verdict,
    path: Path,
}

/// One position of a solution, with the move that led to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    label: String,
    cost: u64,
    drawing: String,
}

impl Case {
    /// Searches for a best solution. A limit gives [`Outcome::Stopped`], and an error is a fault in the rules or the options.
    pub fn solve(&self) -> Result<Answer, Error> {
        let answer = with_deep_stack(|| self.solver().run(self.input(), &self.budget(), true)).map_err(Error::of)?;
        self.keep_warnings(&answer.stats);
        let (is_optimal, limit, lower_bound) = (answer.is_optimal(), answer.limit(), answer.lower_bound());
        let outcome = match answer.outcome {
            solve::Outcome::Solved(verdict) => {
                let path = answer.path.expect("a solved case has its path if that was asked for");
                Outcome::Solved(Solution { case: self.clone(), verdict, path })
            }
            solve::Outcome::Unsolvable => Outcome::Unsolvable,
            solve::Outcome::Stopped(limit) => Outcome::Stopped(limit),
        };
        let (output, stats) = (answer.output.text, Stats::of(answer.stats));
        Ok(Answer { case: self.clone(), output, outcome, is_optimal, limit, lower_bound, stats, entry: answer.entry })
    }
}

impl Answer {
    /// What it answers.
    pub fn case(&self) -> &Case {
        &self.case
    }

    /// What `engine run` prints for the case, without the line end: the spec's output, or `stopped`.
    pub fn output(&self) -> &str {
        &self.output
    }

    /// Solved, unsolvable or stopped.
    pub fn outcome(&self) -> &Outcome<Solution> {
        &self.outcome
    }

    /// The solution, if one was found.
    pub fn solution(&self) -> Option<&Solution> {
        if let Outcome::Solved(solution) = &self.outcome { Some(solution) } else { None }
    }

    /// Whether there is a solution that is proved best, with no hint assumed.
    pub fn is_optimal(&self) -> bool {
        self.is_optimal
    }

    /// What ended the search early. With [`Options::anytime`](crate::Options::anytime) there may be a solution all the same.
    pub fn limit(&self) -> Option<Limit> {
        self.limit
    }

    /// A cost that no solution is below, unless the case is unsolvable.
    pub fn lower_bound(&self) -> Option<u64> {
        self.lower_bound
    }

    /// What `--stats` reports.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// What a summary keeps of the case.
    pub(super) fn entry(&self) -> Result<Value, Error> {
        self.limit.map_or_else(|| Ok(self.entry.clone()), |limit| Err(Error::of(limit)))
    }
}

impl Solution {
    /// The total cost of its moves.
    pub fn cost(&self) -> u64 {
        self.verdict.cost
    }

    /// The value reached, if the spec maximizes or minimizes one.
    pub fn best(&self) -> Option<i64> {
        self.verdict.best
    }

    /// The labels that `engine run --path` prints: the start's if the spec has several, and then each move's.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.path.labels()
    }

    /// The state in which it begins.
    pub fn start(&self) -> State {
        self.case.state(self.path.start.clone(), 0)
    }

    /// Its moves, each with the state that it leads to.
    pub fn moves(&self) -> Vec<Move> {
        let mut state = self.start();
        let moves = self.path.turns.iter().map(|turn| {
            let made = state.by(turn.clone());
            state = made.state.clone();
            made
        });
        moves.collect()
    }

    /// Draws the start, and the position after each move.
    pub fn steps(&self) -> Result<Vec<Step>, Error> {
        let start = (self.path.start_label.as_deref().unwrap_or(""), 0, &self.path.start);
        let moves = self.path.turns.iter().map(|turn| (&*turn.label, turn.cost, &turn.to));
        self.case.walk(|walker, budget| {
            let step = |(label, cost, position): (&str, u64, _)| {
                budget.poll()?;
                Ok(Step { label: label.to_owned(), cost, drawing: walker.draw(position)?.text() })
            };
            std::iter::once(start).chain(moves).map(step).collect()
        })
    }
}

impl fmt::Debug for Solution {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let labels: Vec<&str> = self.labels().collect();
        f.debug_struct("Solution")
            .field("cost", &self.cost())
            .field("best", &self.best())
            .field("labels", &labels)
            .finish()
    }
}

impl Step {
    /// The move's label. For the start it is the start's own, which is empty unless the spec has a `start`.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The cost of this move alone, and 0 for the start.
    pub fn cost(&self) -> u64 {
        self.cost
    }

    /// The position, as the spec draws it.
    pub fn drawing(&self) -> &str {
        &self.drawing
    }
}
