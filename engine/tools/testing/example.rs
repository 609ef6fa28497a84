//! Runs one `example` of a spec.

use super::hints::Examiner;
use super::solution::Game;
use super::{Complaint, TestError, Tried, amended};
use crate::lang::{Claim, Diagnostic, Example, Reader, Settings, Span};
use crate::limits::Halt;
use crate::solve::Solver;
use crate::solve::replay::{Played, Printout, Walker};

/// An example's own settings go on top of the given ones.
pub fn try_example(solver: &Solver, example: &Example, settings: &Settings, amendments: &[String]) -> Tried {
    let settings = Settings { params: [&settings.params[..], &example.settings].concat(), ..settings.clone() };
    let amended = amended(solver, &[amendments, &example.amendments].concat())?;
    let solver = amended.as_ref().unwrap_or(solver);
    let input = if example.input.ends_with('\n') { example.input.clone() } else { format!("{}\n", example.input) };
    let cases =
        || Reader::new(&solver.spec, "the example's input", input.as_bytes(), &settings, &solver.options.limits);
    let tried = try_answers(solver, example, &settings, cases()).and_then(|()| try_moves(solver, example, cases()));
    tried.map_err(|error| match error.quoted(&solver.spec.sources) {
        // The input is part of what the example claims.
        TestError::Halt(Halt::Fault(fault)) => Complaint::new(fault).into(),
        other => other,
    })
}

fn claims<'e>(example: &'e Example, kinds: &'e [Claim]) -> impl Iterator<Item = (Claim, &'e str, Span)> {
    example.claims.iter().filter(|(kind, ..)| kinds.contains(kind)).map(|(kind, text, span)| (*kind, &**text, *span))
}

fn try_answers(solver: &Solver, example: &Example, settings: &Settings, mut cases: Reader) -> Tried {
    if claims(example, &[Claim::Output, Claim::Error]).next().is_none() {
        return Ok(());
    }
    let (examiner, mut outputs, mut entries) = (Examiner::new(solver), Vec::new(), Vec::new());
    let solved = cases.try_for_each(|case| {
        let answer = examiner.solve(&case?)?;
        outputs.push(answer.output);
        entries.push(answer.entry);
        Tried::Ok(())
    });
    let fault = match solved
        .and_then(|()| Ok(solver.summary(settings, entries)?))
        .map(|summary| outputs.extend(summary))
    {
        Err(TestError::Halt(Halt::Fault(fault))) if claims(example, &[Claim::Error]).next().is_some() => Some(fault),
        other => other.map(|()| None)?,
    };
    let output: String = outputs.iter().map(Printout::lines).collect();
    let output = output.strip_suffix('\n').unwrap_or_default().to_owned();
    for (kind, text, span) in claims(example, &[Claim::Output, Claim::Error]) {
        let (message, actual) = match (kind, &fault) {
            (Claim::Output, _) if text.trim_end_matches('\n') == output.trim_end_matches('\n') => continue,
            (Claim::Output, _) => ("the output differs", &output),
            (_, Some(fault)) if fault.message.contains(text) => continue,
            (_, Some(fault)) => ("the error differs", &fault.message),
            (_, None) => ("there is no error", &output),
        };
        return Err(Complaint::new(Diagnostic::error(message).at(span)).comparing(text, actual).into());
    }
    Ok(())
}

fn try_moves(solver: &Solver, example: &Example, mut cases: Reader) -> Tried {
    let mut steps = claims(example, &[Claim::Play, Claim::Shows, Claim::Illegal]).peekable();
    let Some(&(_, _, opening)) = steps.peek() else { return Ok(()) };
    let case = cases.next().ok_or_else(|| error!("the input has no case to play").at(opening))??;
    let budget = solver.budget(&case);
    let problem = solver.problem(&case, &budget)?;
    let mut labels =
        steps.next_if(|(kind, ..)| *kind == Claim::Play).map_or("", |(_, text, _)| text).split_whitespace();
    let mut game = Game::begin(Walker::new(&problem, &budget), &mut labels)?;
    labels.try_for_each(|label| game.play(label).map(drop))?;
    steps.try_for_each(|(kind, text, span)| match kind {
        Claim::Play => text.split_whitespace().try_for_each(|label| game.play(label).map(drop)),
        Claim::Shows => expect_drawing(&mut game, text, span),
        _ => text.split_whitespace().try_for_each(|label| match game.walker.play(&game.position, label)? {
            Played::Made(_) => game.fail(error!("the move `{label}` is legal").at(span)),
            Played::Refused(_) => Ok(()),
        }),
    })
}

fn expect_drawing(game: &mut Game, picture: &str, span: Span) -> Tried {
    let trimmed = |text: &str| text.trim_end().lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    let (expected, actual) = (trimmed(picture), trimmed(&game.walker.draw(&game.position)?.text()));
    if expected == actual {
        return Ok(());
    }
    Err(Complaint::new(error!("the drawing differs").at(span)).comparing(&expected, &actual).into())
}
