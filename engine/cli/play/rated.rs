//! Playing a spec that has `gain` or `roll`, a word at a time. Each choice is rated, and the dice come from a seed.

use crate::cli::{Status, terminal};
use crate::lang::{Evaluated, Sought, printable, shortened};
use crate::limits::Budget;
use crate::model::Problem;
use crate::solve::replay::{Choice, Position, Walker};
use crate::solve::{Ratings, Solver};
use fastrand::Rng;

struct Game<'g> {
    walker: Walker<'g>,
    ratings: &'g Ratings<'g>,
    /// In a game of two, the side that the person plays.
    player: Option<String>,
    dice: Rng,
    /// Each position in which the person was to move.
    history: Vec<Position>,
}

pub fn play(
    solver: &Solver,
    problem: &Problem,
    budget: &Budget,
    player: Option<String>,
    seed: u64,
) -> Evaluated<Status> {
    let starts = Walker::new(problem, budget).starts()?;
    let ([(_, start)], false) = (&starts[..], solver.spec.seeks(Sought::Ratio)) else {
        return Err(error!("with `gain` or `roll`, `play` takes a spec that has one start and seeks no ratio").into());
    };
    solver.with_ratings(problem, &start.state, budget, |ratings| {
        // The limits are for the search, and not for the time that a person takes.
        budget.lift_limits();
        let (walker, dice) = (Walker::new(problem, budget), Rng::with_seed(seed));
        Game { walker, ratings, player, dice, history: Vec::new() }.run(start.clone())
    })
}

impl Game<'_> {
    fn run(&mut self, start: Position) -> Evaluated<Status> {
        let (mut status, mut choices) = (Status::Answered, self.arrive(start)?);
        for line in std::io::stdin().lines() {
            for word in line.map_err(|error| error!("cannot read the moves: {error}"))?.split_whitespace() {
                let labelled = choices.iter().filter(|choice| choice.label == word);
                let next = match (self.best(labelled, self.history.len() - 1), word) {
                    (Some(choice), _) => self.make(choice),
                    (None, "undo" | "restart") => {
                        let kept = if word == "undo" { self.history.len().saturating_sub(2) } else { 0 };
                        self.history.split_off(kept).swap_remove(0)
                    }
                    (None, "quit") => return Ok(status),
                    (None, _) => {
                        let error = error!("`{}` is not a legal move here", shortened(word, 40));
                        terminal::diagnose(&error.hint("give one of the moves listed, or undo, restart or quit"));
                        status = Status::Refused;
                        continue;
                    }
                };
                choices = self.arrive(next)?;
            }
        }
        Ok(status)
    }

    /// Lets the engine take its turns, and shows what the person can do then.
    fn arrive(&mut self, position: Position) -> Evaluated<Vec<Choice>> {
        self.history.push(position);
        let now = self.history.len() - 1;
        let mut choices = self.choices(now)?;
        while self.walker.mover(&self.history[now].state) != self.player
            && let Some(choice) = self.best(choices.iter(), now)
        {
            terminal::print("the engine plays ");
            self.history[now] = self.make(choice);
            choices = self.choices(now)?;
        }
        let (drawing, in_color) = (self.walker.draw(&self.history[now])?, terminal::wants_color(&std::io::stdout()));
        let rated = choices.iter().map(|choice| {
            let worth = self.walker.worth(&self.history[now], choice, self.ratings);
            format!("  {}: {}\n", printable(&choice.label), shown(worth))
        });
        let heading = match shown(self.ratings.of(&self.history[now].state)) {
            _ if choices.is_empty() => "play has ended".to_owned(),
            worth => format!("best play from here gives {worth}, and each move:"),
        };
        terminal::print(&format!(
            "{}\n{heading}\n{}",
            terminal::picture(&drawing, in_color),
            rated.collect::<String>()
        ));
        Ok(choices)
    }

    fn best<'c>(&mut self, choices: impl Iterator<Item = &'c Choice>, at: usize) -> Option<&'c Choice> {
        self.walker.best(&self.history[at], choices, self.ratings)
    }

    fn choices(&mut self, at: usize) -> Evaluated<Vec<Choice>> {
        let has_ended = self.walker.problem.spec.has_chance() && self.walker.is_goal(&self.history[at].state)?;
        if has_ended { Ok(Vec::new()) } else { self.walker.choices(&self.history[at]) }
    }

    fn make(&mut self, choice: &Choice) -> Position {
        let mut left = self.dice.f64();
        let thrown = choice.outcomes.iter().find(|turn| {
            left -= turn.chance();
            left < 0.0
        });
        let turn = thrown.unwrap_or(&choice.outcomes[0]);
        let gain = if turn.gain == 0 { String::new() } else { format!(", which gains {}", turn.gain) };
        terminal::print(&format!("{}{gain}\n", printable(&turn.label)));
        turn.to.clone()
    }
}

fn shown(worth: f64) -> String {
    match worth {
        _ if worth.is_nan() => "no goal can be reached".to_owned(),
        _ if worth.is_infinite() => "infinite".to_owned(),
        _ => format!("{worth:.4}").trim_end_matches('0').trim_end_matches('.').to_owned(),
    }
}
