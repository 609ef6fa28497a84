//! Answers requests. Each names all that it is about, so a worker can be ended at any time. The rest is a cache.

use crate::{browser, replies};
use puz::{Case, Draft, Error, Move, Outcome, Shipped, Spec, State};
use serde::Deserialize;
use serde_json::{Value as Json, json};

const SPEC_NAME: &str = "spec.puz";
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
    Solve,
    Analyze,
}

#[derive(Deserialize)]
pub struct Request {
    question: Question,
    #[serde(flatten)]
    about: Subject,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Subject {
    spec: String,
    /// A byte of the spec.
    offset: usize,
    input: String,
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
    texts: (String, String),
    spec: Spec,
    cases: Vec<Case>,
    error: Option<Error>,
    /// The case last played, and each choice of that play with the state that it led to.
    played: usize,
    trail: Vec<(usize, State)>,
}

type Answered = Result<Json, Box<dyn std::error::Error>>;

impl Session {
    pub fn answer(&mut self, Request { question, about }: &Request) -> Answered {
        Ok(match question {
            Question::Puzzles => Shipped::all().iter().map(replies::puzzle).collect(),
            Question::Check => self.draft(about).messages().iter().map(replies::message).collect(),
            Question::Complete => self.draft(about).completions(about.offset).iter().map(replies::completion).collect(),
            Question::Format => self.draft(about).formatted()?.into(),
            Question::Read => self.pack(about)?.contents(),
            Question::Scene => match self.pack(about)?.walk(about)? {
                (_, Some(state)) => replies::scene(&state)?,
                (case, None) => opening(case)?,
            },
            Question::Advise => match self.pack(about)?.walk(about)? {
                (_, Some(state)) => outlook(Some(&state), state.moves()?, state.solve()?)?,
                (case, None) => solve(case)?["outlook"].take(),
            },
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
        let kept = self.pack.take().filter(|pack| pack.texts.0 == about.spec && pack.texts.1 == about.input);
        Ok(self.pack.insert(kept.map_or_else(|| Pack::read(about), Ok)?))
    }
}

impl Pack {
    fn read(about: &Subject) -> Result<Pack, Error> {
        let (spec, mut cases) = (Spec::parse(SPEC_NAME, &about.spec)?, Vec::new());
        let read = spec
            .cases(about.input.as_bytes(), &browser::options())
            .try_for_each(|case| case.map(|case| cases.push(case)));
        Ok(Pack {
            texts: (about.spec.clone(), about.input.clone()),
            spec,
            cases,
            error: read.err(),
            played: 0,
            trail: Vec::new(),
        })
    }

    fn contents(&self) -> Json {
        let messages = self.cases.iter().flat_map(Case::notes).chain(self.error.iter().flat_map(Error::messages));
        json!({
            "name": self.spec.name(),
            "about": self.spec.about(),
            "titles": self.cases.iter().map(Case::title).collect::<Vec<_>>(),
            "messages": messages.map(replies::message).collect::<Json>(),
            "grids": self.spec.grids(&self.texts.1, &browser::options()).iter().map(replies::grid).collect::<Json>(),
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
    let pictures = [replies::scene(&first.state)?["picture"].take(), replies::scene(&last.state)?["picture"].take()];
    Ok(json!({ "starts": replies::moves(&starts), "pictures": pictures }))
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
