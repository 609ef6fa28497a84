//! A solution as labels and positions, from the states or the choices that a solver found.

use super::{Position, Turn, Walker};
use crate::lang::{Diagnostic, Evaluated, Value};

#[derive(Clone, Debug)]
pub struct Path {
    /// Present if the spec may have several starts.
    pub start_label: Option<String>,
    pub start: Position,
    pub turns: Vec<Turn>,
}

/// A move, by the index of its rule and the values of its parameters.
pub type Choice = (usize, Vec<Value>);

impl Path {
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.start_label.iter().chain(self.turns.iter().map(|turn| &turn.label)).map(String::as_str)
    }

    pub fn end(&self) -> &Position {
        self.turns.last().map_or(&self.start, |turn| &turn.to)
    }

    pub fn cost(&self) -> u64 {
        self.turns.iter().fold(0, |cost, turn| cost.saturating_add(turn.cost))
    }
}

impl Walker<'_> {
    pub fn follow_states(&mut self, states: &[u64]) -> Evaluated<Path> {
        self.follow_images(states, |real, own| Ok(real == own))
    }

    /// Follows packed states. `stands_for` says whether a real state is as good as one of them.
    pub fn follow_images(
        &mut self,
        states: &[u64],
        stands_for: impl Fn(&[u64], &[u64]) -> Evaluated<bool>,
    ) -> Evaluated<Path> {
        let (mut states, mut start) = (states.chunks(self.problem.layout.words), None);
        let first = states.next().unwrap_or_default();
        for (index, position) in self.starts()? {
            if start.is_none() && stands_for(&position.state, first)? {
                start = Some((index, position));
            }
        }
        self.follow(start, states, |turn, wanted| stands_for(&turn.to.state, wanted))
    }

    /// Follows moves from the start whose parameters have these values.
    pub fn follow_choices(&mut self, start: &[Value], moves: &[Choice]) -> Evaluated<Path> {
        let start = match self.problem.choices.iter().position(|choice| choice == start) {
            Some(index) => self.start(index)?.map(|position| (index, position)),
            None => None,
        };
        self.follow(start, moves.iter(), |turn, (rule, chosen)| Ok(turn.rule == *rule && turn.chosen == *chosen))
    }

    /// Makes the choices of a path that another walker has taken, by rules that differ only in what a state holds.
    pub fn follow_path(&mut self, path: Path, other: &mut Walker) -> Evaluated<Path> {
        let start = other.starts()?.into_iter().find(|(_, start)| *start == path.start).ok_or_else(|| self.lost())?;
        let choices = Vec::from_iter(path.turns.into_iter().map(|turn| (turn.rule, turn.chosen)));
        self.follow_choices(&other.problem.choices[start.0], &choices)
    }

    pub fn follow<T>(
        &mut self,
        start: Option<(usize, Position)>,
        steps: impl Iterator<Item = T>,
        fits: impl Fn(&Turn, &T) -> Evaluated<bool>,
    ) -> Evaluated<Path> {
        let (index, start) = start.ok_or_else(|| self.lost())?;
        Ok(Path { start_label: self.start_label(index)?, turns: self.follow_from(&start, steps, fits)?, start })
    }

    /// At each step, takes the first of the cheapest moves that fit.
    pub fn follow_from<T>(
        &mut self,
        start: &Position,
        steps: impl Iterator<Item = T>,
        fits: impl Fn(&Turn, &T) -> Evaluated<bool>,
    ) -> Evaluated<Vec<Turn>> {
        let mut turns: Vec<Turn> = Vec::new();
        for step in steps {
            self.machine.step()?;
            let mut best: Option<Turn> = None;
            for turn in self.turns(turns.last().map_or(start, |last| &last.to))? {
                if best.as_ref().is_none_or(|best| turn.cost < best.cost) && fits(&turn, &step)? {
                    best = Some(turn);
                }
            }
            turns.push(best.ok_or_else(|| self.lost())?);
        }
        Ok(turns)
    }

    /// The error for a solution that the rules do not allow.
    pub fn lost(&self) -> Diagnostic {
        let (error, hints) = (error!("the solution that was found does not replay"), &self.problem.spec.hints);
        match hints.symmetries.first().map(|rule| rule.span).or(hints.reversible) {
            Some(span) => error
                .at(span)
                .label("this hint may be false")
                .hint("run with `--no-hints`, or check the hints with `engine test`"),
            None => error.note("this is a bug in the engine"),
        }
    }
}
