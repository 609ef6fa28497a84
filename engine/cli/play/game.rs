//! A game in progress. A thread works out whether it can still be won, so that no key waits for a search.

use crate::lang::{Button, Diagnostic, Evaluated, Point};
use crate::limits::{Budget, Halt, Limit, Limits, STACK_BYTES};
use crate::model::Problem;
use crate::solve::Solver;
use crate::solve::replay::{Drawing, Position, Walker, steered};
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
    /// Whether the engine made it, as the other player.
    pub is_reply: bool,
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
    /// In a game of two, the result of best play from here.
    Heading(i64),
}

type Guess = Evaluated<Option<Vec<u64>>>;

struct Search<'scope> {
    /// In a game of two, a search that gives up is followed by a guess at the best next state.
    thread: ScopedJoinHandle<'scope, (Evaluated<Advice>, Guess)>,
    cancel: Arc<AtomicBool>,
}

pub struct Game<'scope, 'p> {
    pub solver: &'p Solver,
    problem: &'p Problem<'p>,
    adviser: &'p Adviser<'p>,
    /// In a game of two, the side that the person plays, and whether it is the engine's turn.
    pub player: Option<String>,
    awaits_reply: bool,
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
        player: Option<String>,
        scope: &'scope Scope<'scope, 'p>,
    ) -> Evaluated<Self> {
        let mut game = Game {
            solver,
            problem,
            adviser,
            player,
            awaits_reply: false,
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

    pub fn name(&self) -> String {
        let name = &self.solver.spec.name;
        self.problem.case.title.as_ref().map_or(name.clone(), |title| format!("{name} \"{title}\""))
    }

    /// The labels of the engine's moves since the person's last.
    pub fn replies(&self) -> Vec<&str> {
        let own = self.history.iter().rposition(|choice| !choice.is_reply).map_or(0, |last| last + 1);
        self.history[own..].iter().map(|choice| choice.label.as_str()).collect()
    }

    /// The move of this label: of several that lead to one position, the cheapest.
    pub fn labelled(&self, label: &str) -> Result<Option<usize>, Diagnostic> {
        let all = || (0..self.choices.len()).filter(|&at| self.choices[at].label == label);
        let cheapest = all().min_by_key(|&at| self.choices[at].cost);
        match cheapest.is_some_and(|cheapest| all().any(|at| self.choices[at].to != self.choices[cheapest].to)) {
            true => Err(error!("two different moves have the label `{label}`")
                .hint("put every parameter of the move in its label")),
            false => Ok(cheapest),
        }
    }

    /// The legal move of the first button that passes the test.
    pub fn pressed(&self, test: impl Fn(&Button) -> bool) -> Option<usize> {
        let mut buttons = self.drawing.buttons.iter().filter(|button| test(button));
        buttons.find_map(|button| self.choices.iter().position(|choice| choice.label == button.label))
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
        if self.awaits_reply {
            return Ok(());
        }
        let follows_way = self.hint() == Some(at) && self.player.is_none();
        self.history.push(self.choices[at].clone());
        self.way.pop();
        self.arrive(follows_way)
    }

    pub fn undo(&mut self) -> Evaluated<()> {
        self.go_back(self.history.len().saturating_sub(1 + self.replies().len()))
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
        starts
            .map(|(at, to)| {
                Ok(Choice { label: walker.start_label(at)?.unwrap_or_default(), cost: 0, to, is_reply: false })
            })
            .collect()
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
        self.choices = turns
            .into_iter()
            .map(|turn| Choice { label: turn.label, cost: turn.cost, to: turn.to, is_reply: false })
            .collect();
        self.drawing = walker.draw(position)?;
        for (side, step) in Point::ORTHOGONAL.into_iter().enumerate() {
            self.arrows[side] = self.pressed(|button| button.direction == Some(step)).or(self.arrows[side]);
        }
        self.awaits_reply = walker.mover(&position.state) != self.player && !self.choices.is_empty();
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
        let is_game = self.player.is_some();
        let (solver, problem) = (self.solver, self.problem);
        let advise = move || {
            let advice = match (&state, Budget::new(&limits)) {
                (Some(state), budget) if is_game => adviser.in_game(state, &budget),
                (Some(state), budget) if !is_outset => adviser.after(made, state, &budget),
                (Some(_), budget) => adviser.at_outset(&budget).map(Advice::past_start),
                (None, budget) => adviser.at_outset(&budget),
            };
            let unsolved = state.filter(|_| is_game && matches!(advice, Err(Halt::Limit(_))));
            (advice, unsolved.map_or(Ok(None), |state| solver.look_ahead(problem, &state, &limits)))
        };
        let thread = Builder::new().stack_size(STACK_BYTES).spawn_scoped(self.scope, advise);
        let thread = thread.map_err(|error| error!("cannot start a thread: {error}"))?;
        self.search = Some(Search { thread, cancel });
        Ok(())
    }

    /// Takes in what the search found, if it has ended or `waits`. Returns whether there was news.
    pub fn listen(&mut self, waits: bool) -> Evaluated<bool> {
        let Some(search) = self.search.take_if(|search| waits || search.thread.is_finished()) else { return Ok(false) };
        let (advice, guess) = search.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        match advice {
            Ok(advice) => self.learn(advice),
            Err(Halt::Limit(limit)) => (self.outlook, self.way) = (Outlook::Unknown(limit), Vec::from_iter(guess?)),
            Err(fault) => return Err(fault),
        }
        if self.awaits_reply {
            self.history.push(Choice { is_reply: true, ..self.choices[self.hint().unwrap_or(0)].clone() });
            self.arrive(false)?;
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
            Advice::Result(result, way) => (Outlook::Heading(result), way),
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
