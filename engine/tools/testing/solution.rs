//! Plays given labels, and says where they stop being a solution.

use super::{Complaint, Tried, refusal};
use crate::lang::{Case, Diagnostic, Runs, Sought, Spec, counted, listed, shortened};
use crate::limits::Budget;
use crate::model::Task;
use crate::solve::Answer;
use crate::solve::Solver;
use crate::solve::replay::{
    Findings, Path, Played, Position, Refusal, Turn, Verdict, Walker, direction_of, outcome, output,
};
use rustc_hash::FxHashSet;

/// A game under way.
pub struct Game<'p> {
    pub walker: Walker<'p>,
    pub position: Position,
    pub moves: usize,
    cost: u64,
    /// Less that of the second player.
    gain: i64,
    /// In a game of two players, the states before this one.
    met: Vec<Vec<u64>>,
    /// Present if moves that the rules refuse are passed over.
    bumps: Option<Bumps>,
}

/// A recorded play holds each key that was pressed, also those that moved nothing.
#[derive(Default)]
struct Bumps {
    count: usize,
    /// The labels that have been played, which are no slips of the hand.
    played: FxHashSet<String>,
}

/// The labels to verify.
pub struct Play<L> {
    pub labels: L,
    pub skips_bumps: bool,
}

/// A solution that holds.
pub struct Verified {
    /// What the spec prints for it, if that speaks of the moves or the final state and was asked for.
    pub output: Option<String>,
    pub moves: usize,
    pub cost: u64,
    pub bumps: Option<usize>,
}

pub fn can_verify(spec: &Spec) -> bool {
    !spec.has_chance() && !spec.seeks(Sought::Ratio)
}

/// Checks that each move is legal, that there are no more than the limit, and that they end in a goal. For a spec that
/// seeks the best value they must reach the one that `best` gives, which is asked only if all else is well. With `asked`,
/// what the output needs beside a solution, it makes the output.
pub fn verify<'l>(
    solver: &Solver,
    case: &Case,
    budget: &Budget,
    Play { labels, skips_bumps }: Play<impl Iterator<Item = &'l str>>,
    best: impl FnOnce() -> Tried<Option<i64>>,
    asked: Option<&Answer>,
) -> Tried<Verified> {
    let (problem, spec) = (solver.problem(case, budget)?, &solver.spec);
    if !can_verify(spec) {
        return Err(error!("moves cannot be verified for a spec that has `roll`, or seeks a ratio").into());
    }
    let mut labels = labels.peekable();
    let start_label = labels.peek().filter(|_| spec.start.label.is_some()).map(|&label| label.to_owned());
    let mut game = Game::begin(Walker::new(&problem, budget), &mut labels)?;
    game.bumps = skips_bumps.then(Bumps::default);
    let mut path = (asked.is_some() && spec.needs_path()).then(|| Path {
        start_label,
        start: game.position.clone(),
        turns: Vec::new(),
    });
    let cap = game.walker.move_cap()?.zip(spec.move_limit.as_ref());
    for word in labels {
        game.play_written(word, &mut |game, label| {
            if game.skips(label)? {
                return Ok(());
            } else if let Some((most, limit)) = cap.filter(|&(most, _)| game.moves as u64 >= most) {
                let message = format!("{} is past the limit of {}", game.next_move(label), counted(most, "move"));
                return game.fail(Diagnostic::error(message).at(limit.span));
            }
            let turn = game.play(label)?;
            path.iter_mut().for_each(|path| path.turns.push(turn.clone()));
            Ok(())
        })?;
    }
    let reached = if spec.game.is_some() { game.result()? } else { game.value_at_goal()? };
    let reached = if spec.valuation.is_some() { game.gain } else { reached };
    if let Some(objective) = &spec.objective
        && let Some(best) = best()?.filter(|&best| best != reached)
    {
        let message = match spec.game {
            Some(_) => format!("in these moves {}, but with best play {}", outcome(spec, reached), outcome(spec, best)),
            None => format!("the moves reach {reached}, but the best is {best}"),
        };
        return game.fail(Diagnostic::error(message).at(objective.value.span));
    }
    let verdict = Some(Verdict { cost: game.cost, best: spec.objective.as_ref().map(|_| reached) });
    let findings = path.zip(asked).map(|(path, Answer { values, reached, .. })| Findings {
        verdict,
        path: Some(path),
        values: values.clone(),
        reached: reached.clone(),
        worded: None,
    });
    let output = findings.map(|findings| output(case, &findings, Some(&mut game.walker), budget)).transpose()?;
    let output = output.map(|(printout, _)| printout.text);
    Ok(Verified { moves: game.moves, cost: game.cost, bumps: game.bumps.map(|bumps| bumps.count), output })
}

impl<'p> Game<'p> {
    /// If the spec labels its starts, this takes the first label.
    pub fn begin<'l>(mut walker: Walker<'p>, labels: &mut impl Iterator<Item = &'l str>) -> Tried<Game<'p>> {
        let stated = walker.problem.spec.start.label.as_ref();
        let wanted = stated.and_then(|_| labels.next());
        let (mut found, mut others) = (None::<Position>, Vec::new());
        for index in 0..walker.problem.choices.len() {
            let label = walker.start_label(index)?;
            let is_wanted = label.as_deref() == wanted;
            let Some(position) = (is_wanted || others.len() < 3).then(|| walker.start(index)).transpose()?.flatten()
            else {
                continue;
            };
            if !is_wanted {
                others.extend(label.map(|label| format!("`{label}`")));
            } else if let (true, Some(stated)) = (*found.get_or_insert(position.clone()) != position, stated) {
                let error = error!("two different starts have the label `{}`", label.unwrap_or_default());
                return Err(error.at(stated.span).hint("put every parameter of `start` in its label").into());
            }
        }
        let reason = match (found, wanted) {
            (Some(position), _) => {
                return Ok(Game { walker, position, moves: 0, cost: 0, gain: 0, met: Vec::new(), bumps: None });
            }
            _ if others.is_empty() => error!("this case has no start that meets the spec's conditions"),
            (_, Some(wanted)) => error!("no start has the label `{}`", shortened(wanted, 40)),
            (_, None) => error!("no start is chosen"),
        };
        let hint =
            (!others.is_empty()).then(|| format!("play the label of a start first, such as {}", listed(&others, "or")));
        Err(Complaint::new(hint.into_iter().fold(reason, Diagnostic::hint)).into())
    }

    fn value_at_goal(&mut self) -> Tried<i64> {
        let spec = self.walker.problem.spec;
        if let (Some(goal), false) = (&spec.goal, self.walker.is_goal(&self.position.state)?) {
            let error = error!("the moves do not end in a goal");
            let reason = refusal::explain(error, goal, &mut self.walker.machine, &spec.sources)?;
            return self.fail(reason);
        }
        Ok(self.walker.number(Task::Objective, &self.position.state)?)
    }

    /// Of a game of two players, which must be over or have come back to an earlier position.
    fn result(&mut self) -> Tried<i64> {
        if self.met.contains(&self.position.state) {
            return Ok(0);
        } else if !self.walker.turns(&self.position)?.is_empty() {
            return self.fail(error!("the game is not over after these moves"));
        }
        Ok(self.walker.number(Task::Objective, &self.position.state)?)
    }

    /// Hands `play` each label of a word. Where labels are single letters, players write `r r R` as `rrR` or `2rR`.
    pub fn play_written(&mut self, word: &str, play: &mut dyn FnMut(&mut Self, &str) -> Tried) -> Tried {
        if word.chars().nth(1).is_none() || !self.has_letters_in_place_of(word)? {
            return play(self, word);
        }
        for run in Runs::new(word, |_| false) {
            let run = run.or_else(|malformed| {
                let message = format!("expected {} in `{}`", malformed.expected, shortened(word, 40));
                self.fail(Diagnostic::error(message).note(format!("at byte {}", malformed.at + 1)))
            })?;
            (0..run.count.unwrap_or(1)).try_for_each(|_| play(self, run.symbol.encode_utf8(&mut [0; 4])))?;
        }
        Ok(())
    }

    /// Whether no move here has this label, legal or not, and the legal ones are single letters.
    fn has_letters_in_place_of(&mut self, word: &str) -> Tried<bool> {
        let is_letter = |label: &String| label.parse::<char>().is_ok_and(|c| !c.is_ascii_digit() && !"()".contains(c));
        Ok(match self.walker.play(&self.position, word)? {
            Played::Refused(Refusal { failed: None, is_idle: false, legal }) => {
                !legal.is_empty() && legal.iter().all(is_letter)
            }
            _ => false,
        })
    }

    /// Whether this is a bump, which is then counted: a move that is known to exist, and is not legal here.
    fn skips(&mut self, label: &str) -> Tried<bool> {
        let Some(bumps) = &mut self.bumps else { return Ok(false) };
        let Played::Refused(refusal) = self.walker.play(&self.position, label)? else {
            bumps.played.insert(label.to_owned());
            return Ok(false);
        };
        let is_direction = direction_of(label, &[], std::iter::empty()).is_some();
        let is_known = refusal.failed.is_some() || refusal.is_idle || is_direction || bumps.played.contains(label);
        // A push that is written as a step did move something.
        let is_bump = is_known && !refusal.legal.iter().any(|legal| legal.eq_ignore_ascii_case(label));
        bumps.count += usize::from(is_bump);
        Ok(is_bump)
    }

    pub fn play(&mut self, label: &str) -> Tried<Turn> {
        self.walker.machine.step()?;
        match self.walker.play(&self.position, label)? {
            Played::Made(turn) => {
                let first = self.walker.problem.spec.game.as_ref().map(|game| game.players[0].to_string());
                let by_first = self.walker.mover(&self.position.state) == first;
                self.gain = self.gain.saturating_add(if by_first { turn.gain } else { -turn.gain });
                self.met.extend(self.walker.problem.spec.game.as_ref().map(|_| self.position.state.clone()));
                (self.position, self.moves, self.cost) =
                    (turn.to.clone(), self.moves + 1, self.cost.saturating_add(turn.cost));
                Ok(turn)
            }
            Played::Refused(refusal) => self.refuse(label, refusal),
        }
    }

    fn refuse(&mut self, label: &str, refusal: Refusal) -> Tried<Turn> {
        let (error, alternatives) = (error!("{} is not legal", self.next_move(label)), refusal.alternatives());
        let reason = match refusal.failed {
            Some((condition, _)) if self.walker.problem.spec.settling.contains(&condition.span) => {
                error.at(condition.span).label("this loop would never end")
            }
            Some((condition, slots)) => {
                self.walker.machine.slots = slots;
                refusal::explain(error, condition, &mut self.walker.machine, &self.walker.problem.spec.sources)?
            }
            None if refusal.is_idle => error.note("it would change nothing"),
            None => error.note("no move from this state has that label"),
        };
        self.fail(reason.hint(alternatives))
    }

    fn next_move(&self, label: &str) -> String {
        let bumps = self.bumps.as_ref().map_or(0, |bumps| bumps.count);
        format!("move {}, `{}`,", self.moves + bumps + 1, shortened(label, 40))
    }

    /// Ends the game with this reason, and the board as it stands.
    pub fn fail<T>(&mut self, reason: Diagnostic) -> Tried<T> {
        Err(Complaint::new(reason).showing(&mut self.walker, &self.position, self.moves)?.into())
    }
}
