//! Answers requests. Each names all that it is about, so a worker can be ended at any time. The rest is a cache.

use crate::exchange::{Answered, SPEC_NAME};
use crate::{browser, replies};
use puz::{Case, Draft, Error, Move, Options, Outcome, Shipped, Spec, State};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;
use std::time::Duration;

/// A larger graph is analysed, but not drawn.
const MOST_DRAWN_STATES: usize = 30_000;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Question {
    Puzzles,
    Check,
    Complete,
    Format,
    Read,
    Scene,
    Advise,
    Choose,
    Solve,
    Analyze,
    Generate,
}

#[derive(Deserialize)]
pub struct Request {
    question: Question,
    #[serde(flatten)]
    about: Subject,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Subject {
    spec: String,
    /// A byte of the spec.
    offset: usize,
    input: String,
    params: BTreeMap<String, String>,
    /// As `--backend` and `--max-states`, so that tests can hold compiled rules against the interpreter.
    backend: Option<String>,
    states: Option<u64>,
    /// How long to choose a move or to generate, and the seed of the latter.
    seconds: f32,
    seed: u64,
    /// From 0.
    case: usize,
    /// Which of the choices was taken at each turn. The first is a start, if the case has a choice of them.
    path: Vec<usize>,
}

#[derive(Default)]
pub struct Session {
    draft: Option<(String, Draft)>,
    pack: Option<Pack>,
}

/// The cases of an input, up to its first mistake.
struct Pack {
    subject: Subject,
    options: Options,
    spec: Spec,
    cases: Vec<Case>,
    error: Option<Error>,
    /// The case last played, and each choice of that play with the state that it led to.
    played: usize,
    trail: Vec<(usize, State)>,
}

impl Session {
    pub fn answer(&mut self, Request { question, about }: &Request) -> Answered {
        Ok(match question {
            Question::Puzzles => Shipped::all().iter().map(replies::puzzle).collect(),
            Question::Check => self.draft(about).messages().iter().map(replies::message).collect(),
            Question::Complete => self.draft(about).completions(about.offset).iter().map(replies::completion).collect(),
            Question::Format => self.draft(about).formatted()?.into(),
            Question::Read => self.pack(about)?.contents(),
            Question::Scene => match (self.pack(about)?.spec.has_values(), self.pack(about)?.walk(about)?) {
                (has_values, (_, Some(state))) => replies::scene(&state, has_values)?,
                (_, (case, None)) => opening(case)?,
            },
            Question::Advise => match self.pack(about)?.walk(about)? {
                (_, Some(state)) => outlook(Some(&state), state.moves()?, state.solve()?)?,
                (case, None) => solve(case)?["outlook"].take(),
            },
            Question::Choose => {
                let state = self.pack(about)?.walk(about)?.1.ok_or("a start has still to be chosen")?;
                json!(state.best_choice(Duration::try_from_secs_f32(about.seconds)?)?)
            }
            Question::Generate => {
                let Pack { spec, options, .. } = self.pack(about)?;
                let options = options.clone().timeout(Duration::try_from_secs_f32(about.seconds)?);
                let found = spec.generate(&about.input, about.case + 1, about.seed, &options)?;
                json!(found.map(|(text, cost)| json!({ "text": text, "cost": cost.to_string() })))
            }
            Question::Solve => solve(self.pack(about)?.walk(about)?.0)?,
            Question::Analyze => analyze(self.pack(about)?.walk(about)?.0)?,
        })
    }

    fn draft(&mut self, about: &Subject) -> &Draft {
        let current = match self.draft.take() {
            Some(kept) if kept.0 == about.spec => kept,
            earlier => (about.spec.clone(), Draft::new(SPEC_NAME, &about.spec, earlier.map(|(_, draft)| draft))),
        };
        &self.draft.insert(current).1
    }

    fn pack(&mut self, about: &Subject) -> Result<&mut Pack, Error> {
        let kept = self.pack.take().filter(|pack| pack.subject.is_read_like(about));
        Ok(self.pack.insert(kept.map_or_else(|| Pack::read(about), Ok)?))
    }
}

impl Subject {
    fn is_read_like(&self, other: &Subject) -> bool {
        (&self.spec, &self.input, &self.params, &self.backend)
            == (&other.spec, &other.input, &other.params, &other.backend)
    }

    fn options(&self, spec: &Spec) -> Result<Options, Error> {
        let options = browser::options(spec, &self.params).backend(self.backend.as_deref().unwrap_or("auto").parse()?);
        Ok(self.states.into_iter().fold(options, Options::max_states))
    }
}

impl Pack {
    fn read(about: &Subject) -> Result<Pack, Error> {
        let (spec, mut cases) = (Spec::parse(SPEC_NAME, &about.spec)?, Vec::new());
        let options = about.options(&spec)?;
        let read = spec.cases(about.input.as_bytes(), &options).try_for_each(|case| case.map(|case| cases.push(case)));
        Ok(Pack { subject: about.clone(), options, spec, cases, error: read.err(), played: 0, trail: Vec::new() })
    }

    fn contents(&self) -> Json {
        let messages = self.cases.iter().flat_map(Case::notes).chain(self.error.iter().flat_map(Error::messages));
        json!({
            "name": self.spec.name(),
            "about": self.spec.about(),
            "story": replies::story(self.spec.story()),
            "params": self.spec.parameters().iter().map(replies::parameter).collect::<Json>(),
            "titles": self.cases.iter().map(Case::title).collect::<Vec<_>>(),
            "messages": messages.map(replies::message).collect::<Json>(),
            "grids": self.spec.grids(&self.subject.input, &self.options).iter().map(replies::grid).collect::<Json>(),
        })
    }

    /// The case, and the state at the end of the path. There is none while a start has still to be chosen.
    fn walk(&mut self, about: &Subject) -> Result<(&Case, Option<State>), Box<dyn std::error::Error>> {
        let case = self
            .cases
            .get(about.case)
            .ok_or_else(|| self.error.as_ref().map_or("there is no such case".to_owned(), Error::to_string))?;
        let shared = self.trail.iter().zip(&about.path).take_while(|((taken, _), wanted)| taken == *wanted).count();
        self.trail.truncate(if self.played == about.case { shared } else { 0 });
        self.played = about.case;
        let mut state = match self.trail.last() {
            Some((_, state)) => Some(state.clone()),
            None => only_start(case)?,
        };
        for &choice in &about.path[self.trail.len()..] {
            let choices = state.map_or_else(|| case.starts(), |state| state.moves())?;
            let next = choices.into_iter().nth(choice).ok_or("there is no such move")?.state;
            self.trail.push((choice, next.clone()));
            state = Some(next);
        }
        Ok((case, state))
    }
}

fn only_start(case: &Case) -> Result<Option<State>, Error> {
    Ok(case.starts()?.pop().filter(|start| start.label.is_empty()).map(|start| start.state))
}

/// The choice of a start, with the pictures of two that differ.
fn opening(case: &Case) -> Answered {
    let starts = case.starts()?;
    let (first, last) =
        starts.first().zip(starts.last()).ok_or("No start meets the rules, so there is nothing to play.")?;
    let pictures = [replies::picture(&first.state.drawing()?), replies::picture(&last.state.drawing()?)];
    Ok(json!({ "starts": starts.iter().map(replies::one_move).collect::<Json>(), "pictures": pictures }))
}

/// `choices` are those from which the way takes its first move.
fn outlook(from: Option<&State>, mut choices: Vec<Move>, outcome: Outcome<Vec<Move>>) -> Answered {
    let Some(way) = outcome.into_result()? else { return Ok(Json::Null) };
    let mut steps = Vec::new();
    for made in &way {
        steps
            .push(json!({ "choice": choices.iter().position(|choice| choice == made), "cost": made.cost.to_string() }));
        choices = made.state.moves()?;
    }
    let verdict = match way.last().map(|last| &last.state).or(from) {
        // A game with gains or dice has no line that shows its result.
        Some(end) if end.player()?.is_some() && end.value()?.is_some() && (end.is_goal()? || !way.is_empty()) => {
            Some(format!("With best play {}", end.result()?.as_deref().unwrap_or("it is a draw")))
        }
        _ => None,
    };
    Ok(json!({ "steps": steps, "verdict": verdict, "keys": replies::keys(&way) }))
}

fn solve(case: &Case) -> Answered {
    let (answer, start) = (case.solve()?, only_start(case)?);
    let choices = start.as_ref().map_or_else(|| case.starts(), State::moves)?;
    let outcome = match answer.outcome() {
        Outcome::Solved(solution) => {
            let opening =
                choices.iter().find(|choice| start.is_none() && solution.labels().next() == Some(&choice.label));
            Outcome::Solved(opening.cloned().into_iter().chain(solution.moves()).collect())
        }
        Outcome::Unsolvable => Outcome::Unsolvable,
        Outcome::Stopped(limit) => Outcome::Stopped(*limit),
    };
    Ok(json!({
        "output": answer.output(),
        "labels": answer.solution().map(|solution| solution.labels().collect::<Json>()),
        "algorithm": answer.stats().algorithm,
        "backend": answer.stats().backend,
        "states": answer.stats().states,
        "seconds": answer.stats().time.as_secs_f64(),
        "outlook": outlook(start.as_ref(), choices, outcome)?,
    }))
}

fn analyze(case: &Case) -> Answered {
    let analysis = case.analyze()?;
    let graph = (1..=MOST_DRAWN_STATES).contains(&analysis.states).then(|| case.graph()).transpose()?;
    Ok(
        json!({ "analysis": replies::analysis(&analysis), "graph": graph.map(|graph| replies::graph(&graph, analysis.result.is_some())) }),
    )
}
