//! Playing a spec that has `gain` or `roll`, a word at a time. Each choice is rated, and the dice come from a seed.

use crate::cli::{Status, terminal};
use crate::lang::{Evaluated, Sought, printable, shortened};
use crate::limits::Budget;
use crate::model::Problem;
use crate::search::values::choice_ends;
use crate::solve::replay::{Position, Turn, Walker};
use crate::solve::{Ratings, Solver};
use fastrand::Rng;

/// A move as the player sees it, before the dice are thrown.
struct Choice {
    label: String,
    outcomes: Vec<Turn>,
    /// To the first player, under best play after it.
    worth: f64,
}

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
        let rated = choices.iter().map(|choice| format!("  {}: {}\n", printable(&choice.label), shown(choice.worth)));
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

    fn is_first_to_move(&mut self, at: usize) -> bool {
        let first = self.walker.problem.spec.game.as_ref().map(|game| game.players[0].to_string());
        self.walker.mover(&self.history[at].state) == first
    }

    fn best<'c>(&mut self, choices: impl Iterator<Item = &'c Choice>, at: usize) -> Option<&'c Choice> {
        let maximizes = self.walker.problem.spec.objective.as_ref().is_some_and(|objective| objective.maximize);
        let sign = if maximizes == self.is_first_to_move(at) { -1.0 } else { 1.0 };
        let key = |choice: &Choice| if choice.worth.is_nan() { f64::INFINITY } else { sign * choice.worth };
        choices.min_by(|a, b| key(a).total_cmp(&key(b)))
    }

    fn choices(&mut self, at: usize) -> Evaluated<Vec<Choice>> {
        let (spec, by_first, mut is_last) = (self.walker.problem.spec, self.is_first_to_move(at), choice_ends());
        if spec.has_chance() && self.walker.is_goal(&self.history[at].state)? {
            return Ok(Vec::new());
        }
        let (mut choices, mut outcomes) = (Vec::new(), Vec::new());
        for turn in self.walker.turns(&self.history[at])? {
            let ends = is_last(turn.odds[0], turn.odds[1]);
            outcomes.push(turn);
            if ends {
                let worth = outcomes.iter().map(|turn| chance(turn) * self.ratings.worth(turn, by_first)).sum();
                choices.push(Choice { label: self.label(&outcomes), worth, outcomes: std::mem::take(&mut outcomes) });
            }
        }
        Ok(choices)
    }

    /// The outcomes' own label, unless that shows what was rolled.
    fn label(&self, outcomes: &[Turn]) -> String {
        let first = &outcomes[0];
        match self.walker.problem.spec.moves.get_index(first.rule) {
            Some((name, rule)) if outcomes.iter().any(|turn| turn.label != first.label) => {
                let chosen =
                    Vec::from_iter(first.chosen[..first.chosen.len() - rule.rolls].iter().map(ToString::to_string));
                let label = if chosen.is_empty() { name.clone() } else { format!("{name}({})", chosen.join(",")) };
                label.replace(char::is_whitespace, "+")
            }
            _ => first.label.clone(),
        }
    }

    fn make(&mut self, choice: &Choice) -> Position {
        let mut left = self.dice.f64();
        let thrown = choice.outcomes.iter().find(|turn| {
            left -= chance(turn);
            left < 0.0
        });
        let turn = thrown.unwrap_or(&choice.outcomes[0]);
        let gain = if turn.gain == 0 { String::new() } else { format!(", which gains {}", turn.gain) };
        terminal::print(&format!("{}{gain}\n", printable(&turn.label)));
        turn.to.clone()
    }
}

fn chance(turn: &Turn) -> f64 {
    turn.odds[0] as f64 / turn.odds[1] as f64
}

fn shown(worth: f64) -> String {
    match worth {
        _ if worth.is_nan() => "no goal can be reached".to_owned(),
        _ if worth.is_infinite() => "infinite".to_owned(),
        _ => format!("{worth:.4}").trim_end_matches('0').trim_end_matches('.').to_owned(),
    }
}
