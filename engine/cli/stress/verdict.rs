//! What a stress run prints.

use crate::cli::report::grouped;
use crate::lang::{counted, printable, shortened};
use crate::solve::Answer;
use crate::tools::stress::{Ending, Failure, Tally};
use serde_json::{Value as Json, json};
use std::time::Duration;

/// How much is shown of what the program printed, beyond the length of the right output.
const SHOWN_CHARACTERS: usize = 400;

pub struct Verdict<'v> {
    pub tally: &'v Tally,
    pub failure: Option<&'v Failure>,
    /// The spec's, to each case of the failure.
    pub answers: &'v [Answer],
    pub time: Duration,
    pub seed: u64,
}

fn section(title: &str, text: &str) -> String {
    let text = printable(&text.replace("\r\n", "\n")).trim_end_matches('\n').to_owned();
    if text.is_empty() { format!("{title}: nothing\n\n") } else { format!("{title}:\n{text}\n\n") }
}

fn shown_output(failure: &Failure) -> String {
    shortened(&failure.reply.output, failure.expected.len() + SHOWN_CHARACTERS)
}

impl Verdict<'_> {
    /// The labels of each case's solution, if it has one.
    fn moves(&self) -> Vec<Option<Vec<&str>>> {
        self.answers.iter().map(|answer| answer.path.as_ref().map(|path| path.labels().collect())).collect()
    }

    pub fn text(&self) -> String {
        let Some(failure) = self.failure else { return format!("no difference found\n{}", self.summary()) };
        let headline = match &failure.reply.ending {
            Ending::Finished => "wrong answer".to_owned(),
            Ending::Crashed(how) => format!("crash: {how}"),
            Ending::TimedOut => format!("time-out: the command was ended after {:?}", self.time),
            Ending::Flooded => "too much output: the command was ended".to_owned(),
        };
        let line = |moves: Option<Vec<&str>>| match moves {
            None => "(there is none)\n".to_owned(),
            Some(labels) if labels.is_empty() => "(no moves)\n".to_owned(),
            Some(labels) => labels.join(" ") + "\n",
        };
        let mut text = format!("{headline}\n\n{}", section("input", &failure.input));
        text += &section("the spec prints", &failure.expected);
        text += &section("the command prints", &shown_output(failure));
        if !failure.reply.errors.is_empty() {
            text += &section("and on standard error", failure.reply.errors.trim());
        }
        if !self.answers.is_empty() {
            text += &section("the spec's solution", &self.moves().into_iter().map(line).collect::<String>());
        }
        text + &self.summary()
    }

    fn summary(&self) -> String {
        let tally = self.tally;
        let sizes = tally.sizes.map(|(least, most)| {
            let from = if least < most { format!("{least} to ") } else { String::new() };
            format!("{from}{most} cells and items in a case")
        });
        let solvable = format!("solvable, at costs up to {}", tally.greatest_cost.unwrap_or(0));
        let counts = [
            (tally.solvable, solvable.as_str()),
            (tally.solved_at_start, "of those at no cost"),
            (tally.unsolvable, "unsolvable"),
            (tally.at_edge, "with a number at an end of its range"),
        ];
        let left_out = [(tally.too_hard, "too hard for the spec"), (tally.faulty, "on which the spec's rules fail")];
        let lines =
            (counts.iter().filter(|(count, _)| *count > 0).map(|(count, kind)| format!("{} {kind}", grouped(*count))))
                .chain(sizes)
                .chain(
                    left_out
                        .iter()
                        .filter(|(count, _)| *count > 0)
                        .map(|(count, why)| format!("{} left out, {why}", counted(grouped(*count), "input"))),
                );
        let (inputs, cases) = (counted(grouped(tally.inputs), "input"), tally.solvable + tally.unsolvable);
        let cases = if cases > tally.inputs { format!(" with {} cases", grouped(cases)) } else { String::new() };
        format!("tried {inputs}{cases}, from seed {}\n", self.seed)
            + &lines.map(|line| format!("  {line}\n")).collect::<String>()
    }

    pub fn json(&self) -> Json {
        let (tally, failure) = (self.tally, self.failure);
        let status = failure.map_or("passed", |failure| match failure.reply.ending {
            Ending::Finished => "wrong",
            Ending::Crashed(_) => "crashed",
            Ending::TimedOut => "timeout",
            Ending::Flooded => "flooded",
        });
        json!({
            "status": status,
            "seed": self.seed,
            "inputs": tally.inputs,
            "solvable": tally.solvable,
            "unsolvable": tally.unsolvable,
            "left_out": tally.too_hard + tally.faulty,
            "input": failure.map(|failure| &failure.input),
            "expected": failure.map(|failure| &failure.expected),
            "output": failure.map(shown_output),
            "moves": failure.map(|_| self.moves()),
        })
    }
}
