//! Moves as a player sees them, before the dice are thrown.

use super::{Position, Turn, Walker};
use crate::lang::Evaluated;
use crate::search::values::choice_ends;
use crate::solve::Ratings;

pub struct Choice {
    pub label: String,
    pub outcomes: Vec<Turn>,
}

impl Turn {
    pub fn chance(&self) -> f64 {
        self.odds[0] as f64 / self.odds[1] as f64
    }
}

impl Walker<'_> {
    /// Their outcomes, end to end, are the `turns`.
    pub fn choices(&mut self, from: &Position) -> Evaluated<Vec<Choice>> {
        let (mut choices, mut outcomes, mut is_last) = (Vec::new(), Vec::new(), choice_ends());
        for turn in self.turns(from)? {
            let ends = is_last(turn.odds[0], turn.odds[1]);
            outcomes.push(turn);
            if ends {
                choices
                    .push(Choice { label: self.label_before_roll(&outcomes), outcomes: std::mem::take(&mut outcomes) });
            }
        }
        Ok(choices)
    }

    /// The outcomes' own label, unless that shows what was rolled.
    fn label_before_roll(&self, outcomes: &[Turn]) -> String {
        let first = &outcomes[0];
        match self.problem.spec.moves.get_index(first.rule) {
            Some((name, rule)) if outcomes.iter().any(|turn| turn.label != first.label) => {
                let chosen =
                    Vec::from_iter(first.chosen[..first.chosen.len() - rule.rolls].iter().map(ToString::to_string));
                let label = if chosen.is_empty() { name.clone() } else { format!("{name}({})", chosen.join(",")) };
                label.replace(char::is_whitespace, "+")
            }
            _ => first.label.clone(),
        }
    }

    fn is_first_to_move(&mut self, from: &Position) -> bool {
        self.mover(&from.state) == self.problem.spec.game.as_ref().map(|game| game.players[0].to_string())
    }

    /// To the first player, under best play after it.
    pub fn worth(&mut self, from: &Position, choice: &Choice, ratings: &Ratings) -> f64 {
        let by_first = self.is_first_to_move(from);
        choice.outcomes.iter().map(|turn| turn.chance() * ratings.worth(turn, by_first)).sum()
    }

    /// For the player who is to move.
    pub fn best<'c>(
        &mut self,
        from: &Position,
        choices: impl IntoIterator<Item = &'c Choice>,
        ratings: &Ratings,
    ) -> Option<&'c Choice> {
        let maximizes = self.problem.spec.objective.as_ref().is_some_and(|objective| objective.maximize);
        let sign = if maximizes == self.is_first_to_move(from) { -1.0 } else { 1.0 };
        let key = |worth: f64| if worth.is_nan() { f64::INFINITY } else { sign * worth };
        let keyed = choices.into_iter().map(|choice| (key(self.worth(from, choice, ratings)), choice));
        keyed.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, choice)| choice)
    }
}
