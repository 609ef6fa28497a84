//! `engine verify`.

use super::batch::{self, Printed};
use super::flags::{Flags, Level};
use super::{Ended, Status, files, report, terminal};
use crate::input::Case;
use crate::limits::{Budget, Halt, Limits};
use crate::solve::{Outcome, Solver};
use crate::source::{Diagnostic, Source, Span, counted, decode_all};
use crate::trial::{self, Complaint, Setback};
use serde_json::json;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Spans are 32 bits, and no real file of moves comes near this.
const MAX_TEXT_BYTES: u64 = 1 << 28;
const CHUNK: u64 = 1 << 20;
/// How many times a text is copied on the way to plain UTF-8 with plain line ends.
const DECODING_COPIES: usize = 4;

/// Check that given moves are legal and end in a goal
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  engine run log puzzles/log/forest.in --path | tail -n 1 | engine verify log puzzles/log/forest.in -"
)]
pub struct Verify {
    /// A .puz file, or the name of a shipped puzzle
    spec: PathBuf,
    /// The input, or `-` for standard input
    input: PathBuf,
    /// A line of labels for each case, or `-` for standard input. A line of `-` skips its case
    moves: PathBuf,
    /// Print one JSON object for each case
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: Flags,
}

/// A whole file, or standard input for `-`, in any encoding that an input may have.
pub(super) fn read_text(path: &Path, limits: &Limits) -> Result<Source, Diagnostic> {
    let ((name, mut file), mut bytes) = (files::open(Some(path), true)?, Vec::new());
    while (&mut file).take(CHUNK).read_to_end(&mut bytes).map_err(|error| files::unreadable(path, error))? > 0 {
        if bytes.len() as u64 > MAX_TEXT_BYTES {
            return Err(Diagnostic::error(format!("{name} is larger than {}", report::bytes(MAX_TEXT_BYTES))));
        } else if Budget::new(limits).room_for(DECODING_COPIES * bytes.len()).is_err() {
            let cap = report::bytes(limits.memory_cap());
            let error = Diagnostic::error(format!("{name} is too large for the memory limit of {cap}"));
            return Err(error.hint("raise --max-memory"));
        }
    }
    decode_all(&name, &bytes)
}

impl Verify {
    pub(super) fn execute(self) -> Ended {
        if self.input == Path::new("-") && self.moves == self.input {
            return Err(Diagnostic::error("the input and the moves cannot both be standard input").into());
        }
        let moves = read_text(&self.moves, &self.flags.options().limits)?;
        let lines: Vec<&str> = moves.text.strip_suffix('\n').unwrap_or(&moves.text).split('\n').collect();
        let (level, cases) = (Level { spec: self.spec.clone(), input: Some(self.input.clone()) }, AtomicUsize::new(0));
        let status = batch::each_case(&level, &self.flags, true, &|solver, case, budget| {
            cases.fetch_max(case.number, Relaxed);
            self.judge(solver, case, budget, lines.get(case.number - 1).copied())
        })?;
        let cases = cases.into_inner();
        match lines.iter().enumerate().skip(cases).find(|(_, line)| !line.trim().is_empty()) {
            Some((at, line)) if status < Status::Stopped => {
                let error =
                    Diagnostic::error(format!("the input has {}, so this line has none", counted(cases, "case")));
                let error = error.quoting(&moves.name, at + 1, line, Span::new(0, line.len()));
                Err(error.hint("give one line of labels for each case, without the answers that `run` prints").into())
            }
            _ => Ok(status),
        }
    }

    fn judge(&self, solver: &Solver, case: &Case, budget: &Budget, line: Option<&str>) -> Result<Printed, Diagnostic> {
        let best = || match solver.run(case, budget, false)?.outcome {
            Outcome::Solved(verdict) => Ok(verdict.best),
            Outcome::Unsolvable => Ok(None),
            Outcome::Stopped(limit) => Err(limit.into()),
        };
        let tried = match line.map(str::trim) {
            Some("-") => Ok(None),
            Some(line) => trial::verify(solver, case, budget, line.split_whitespace(), best).map(Some),
            None => Err(Complaint::new(Diagnostic::error("the moves have no line for this case")).into()),
        };
        let (number, mut cost, mut reason) = (case.number, None, None);
        let mut printed = Printed { results: String::new(), notes: Vec::new(), status: Status::Answered };
        let (word, detail) = match tried {
            Ok(None) => ("skipped", String::new()),
            Ok(Some(verified)) => {
                cost = Some(verified.cost);
                ("valid", format!(", {}, cost {}", counted(verified.moves, "move"), verified.cost))
            }
            Err(Setback::Untrue(mut complaint)) => {
                complaint.reason = solver.explained(complaint.reason, case);
                let shown = complaint.render(
                    &solver.model.source,
                    terminal::wants_color(&std::io::stderr()),
                    terminal::picture,
                );
                printed.notes.push(shown.trim_end().to_owned());
                (printed.status, reason) = (Status::Differs, Some(complaint.reason.message.clone()));
                ("invalid", String::new())
            }
            Err(Setback::Halt(Halt::Limit(limit))) => {
                let (seconds, progress) = (budget.elapsed().as_secs_f64(), "its moves were not judged");
                printed.notes.push(report::stopped(number, limit, &solver.options, budget.states(), seconds, progress));
                printed.status = report::status_of(limit);
                ("stopped", String::new())
            }
            Err(Setback::Halt(Halt::Fault(fault))) => return Err(solver.explained(fault, case)),
        };
        printed.results = match self.json {
            true => format!("{}\n", json!({ "case": number, "status": word, "cost": cost, "reason": reason })),
            false => format!("case {number}: {word}{detail}\n"),
        };
        Ok(printed)
    }
}
