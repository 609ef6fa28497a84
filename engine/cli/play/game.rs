//! A game in progress. A thread works out whether it can still be won, so that no key waits for a search.

use crate::cli::steering::steered;
use crate::lang::Evaluated;
use crate::limits::{Budget, Halt, Limit, Limits, STACK_BYTES};
use crate::model::Problem;
use crate::solve::Solver;
use crate::solve::replay::{Drawing, Position, Walker};
use crate::tools::analysis::{Advice, Adviser};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{Builder, Scope, ScopedJoinHandle};

/// A move, or one of several starts.
#[derive(Clone)]
pub struct Choice {
    pub label: String,
    pub cost: u64,
    to: Position,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outlook {
    Thinking,
    /// The search gave up.
    Unknown(Limit),
    /// With the moves that a best way on takes.
    Winnable(usize),
    Won,
    Lost,
}

struct Search<'scope> {
    thread: ScopedJoinHandle<'scope, Evaluated<Advice>>,
    cancel: Arc<AtomicBool>,
}

pub struct Game<'scope, 'p> {
    solver: &'p Solver,
    problem: &'p Problem<'p>,
    adviser: &'p Adviser<'p>,
    scope: &'scope Scope<'scope, 'p>,
    /// The start that was taken, and each move since.
    history: Vec<Choice>,
    /// The length of the history at which the game was first known to be lost.
    lost_at: Option<usize>,
    /// The states of a best way on, the last one first.
    way: Vec<Vec<u64>>,
    search: Option<Search<'scope>>,
    pub cap: Option<u64>,
    pub outlook: Outlook,
    pub choices: Vec<Choice>,
    /// The choices for up, down, left and right.
    pub arrows: [Option<usize>; 4],
    pub drawing: Drawing,
}

impl<'scope, 'p> Game<'scope, 'p> {
    pub fn new(
        solver: &'p Solver,
        problem: &'p Problem<'p>,
        adviser: &'p Adviser<'p>,
        scope: &'scope Scope<'scope, 'p>,
    ) -> Evaluated<Self> {
        let mut game = Game {
            solver,
            problem,
            adviser,
            scope,
            history: Vec::new(),
            lost_at: None,
            way: Vec::new(),
            search: None,
            cap: problem.move_cap(&solver.budget(problem.case))?,
            outlook: Outlook::Thinking,
            choices: Vec::new(),
            arrows: [None; 4],
            drawing: Drawing::default(),
        };
        game.restart()?;
        Ok(game)
    }

    pub fn name(&self) -> &str {
        &self.solver.spec.name
    }

    fn chooses_start(&self) -> bool {
        self.solver.spec.start.label.is_some()
    }

    pub fn has_begun(&self) -> bool {
        !self.history.is_empty()
    }

    pub fn moves_made(&self) -> u64 {
        self.history.len().saturating_sub(1) as u64
    }

    pub fn cost(&self) -> u64 {
        self.history.iter().fold(0, |cost, choice| cost.saturating_add(choice.cost))
    }

    /// As `engine verify` reads them.
    pub fn labels(&self) -> Vec<&str> {
        self.history.iter().skip(usize::from(!self.chooses_start())).map(|choice| choice.label.as_str()).collect()
    }

    /// The choice that begins a best way on.
    pub fn hint(&self) -> Option<usize> {
        let next = self.way.last()?;
        (0..self.choices.len()).filter(|&at| self.choices[at].to.state == *next).min_by_key(|&at| self.choices[at].cost)
    }

    pub fn choose(&mut self, at: usize) -> Evaluated<()> {
        let follows_way = self.hint() == Some(at);
        self.history.push(self.choices[at].clone());
        self.way.pop();
        self.arrive(follows_way)
    }

    pub fn undo(&mut self) -> Evaluated<()> {
        self.go_back(self.history.len().saturating_sub(1))
    }

    pub fn restart(&mut self) -> Evaluated<()> {
        self.go_back(0)
    }

    fn go_back(&mut self, length: usize) -> Evaluated<()> {
        self.history.truncate(length);
        if self.history.is_empty() && !self.chooses_start() {
            self.history = self.starts(&mut Walker::new(self.problem, &Budget::new(&self.solver.options.limits)))?;
        }
        self.lost_at = self.lost_at.filter(|&at| at <= self.history.len());
        self.arrive(false)
    }

    fn starts(&self, walker: &mut Walker) -> Evaluated<Vec<Choice>> {
        let starts = walker.starts()?.into_iter();
        starts.map(|(at, to)| Ok(Choice { label: walker.start_label(at)?.unwrap_or_default(), cost: 0, to })).collect()
    }

    fn arrive(&mut self, follows_way: bool) -> Evaluated<()> {
        self.cancel();
        let budget = Budget::new(&self.solver.options.limits);
        let is_won = self.look(&mut Walker::new(self.problem, &budget))?;
        match self.lost_at {
            Some(_) => self.learn(Advice::Lost),
            None if is_won => self.learn(Advice::Way(Vec::new())),
            None if follows_way => {
                let way = std::mem::take(&mut self.way);
                self.learn(Advice::Way(way));
            }
            None => self.think()?,
        }
        Ok(())
    }

    /// Draws the position and lists its choices. Returns whether it is plainly won.
    fn look(&mut self, walker: &mut Walker) -> Evaluated<bool> {
        let Some(Choice { to: position, .. }) = self.history.last() else {
            (self.choices, self.arrows) = (self.starts(walker)?, [None; 4]);
            self.drawing = Drawing::default();
            return Ok(false);
        };
        let turns = if self.cap == Some(self.moves_made()) { Vec::new() } else { walker.turns(position)? };
        self.arrows = steered(&turns);
        self.choices =
            turns.into_iter().map(|turn| Choice { label: turn.label, cost: turn.cost, to: turn.to }).collect();
        self.drawing = walker.draw(position)?;
        Ok(self.solver.spec.objective.is_none() && walker.is_goal(&position.state)?)
    }

    /// The board as a choice would leave it.
    pub fn preview(&self, at: usize) -> Evaluated<Drawing> {
        Walker::new(self.problem, &Budget::new(&self.solver.options.limits)).draw(&self.choices[at].to)
    }

    fn think(&mut self) -> Evaluated<()> {
        (self.outlook, self.way) = (Outlook::Thinking, Vec::new());
        let limits = Limits { interrupt: Arc::default(), ..self.solver.options.limits.clone() };
        let (adviser, made, cancel) = (self.adviser, self.moves_made(), limits.interrupt.clone());
        let (state, is_outset) = (self.history.last().map(|choice| choice.to.state.clone()), self.labels().is_empty());
        let advise = move || match (state, Budget::new(&limits)) {
            (Some(state), budget) if !is_outset => adviser.after(made, &state, &budget),
            (state, budget) => adviser.at_outset(&budget).map(|mut advice| {
                // The only start is taken already.
                if let (Advice::Way(way), Some(_)) = (&mut advice, state) {
                    way.pop();
                }
                advice
            }),
        };
        let thread = Builder::new().stack_size(STACK_BYTES).spawn_scoped(self.scope, advise);
        let thread = thread.map_err(|error| error!("cannot start a thread: {error}"))?;
        self.search = Some(Search { thread, cancel });
        Ok(())
    }

    /// Takes in what the search found, if it has ended or `waits`. Returns whether there was news.
    pub fn listen(&mut self, waits: bool) -> Evaluated<bool> {
        let Some(search) = self.search.take_if(|search| waits || search.thread.is_finished()) else { return Ok(false) };
        match search.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
            Ok(advice) => self.learn(advice),
            Err(Halt::Limit(limit)) => self.outlook = Outlook::Unknown(limit),
            Err(fault) => return Err(fault),
        }
        Ok(true)
    }

    fn learn(&mut self, advice: Advice) {
        (self.outlook, self.way) = match advice {
            Advice::Way(way) if way.is_empty() => {
                (self.choices, self.arrows) = (Vec::new(), [None; 4]);
                (Outlook::Won, way)
            }
            Advice::Way(way) => (Outlook::Winnable(way.len() - usize::from(!self.has_begun())), way),
            Advice::Lost => {
                self.lost_at.get_or_insert(self.history.len());
                (Outlook::Lost, Vec::new())
            }
        };
    }

    fn cancel(&mut self) {
        if let Some(search) = self.search.take() {
            search.cancel.store(true, Relaxed);
        }
    }
}

/// The scope waits for its threads, so none may search on.
impl Drop for Game<'_, '_> {
    fn drop(&mut self) {
        self.cancel();
    }
}
