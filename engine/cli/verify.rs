//! `engine verify`.

use super::batch::{self, Manner, Printed};
use super::flags::{Flags, Level};
use super::{Ended, Status, files, report, terminal};
use crate::lang::pddl::{self, Keeping};
use crate::lang::{Case, Diagnostic, Span, counted};
use crate::limits::{Budget, Halt};
use crate::solve::{Outcome, Solver};
use crate::tools::testing::{self, Complaint, Play, TestError};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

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
    /// Pass over moves that the rules refuse, such as the bumps into walls that a recorded play holds
    #[arg(long)]
    skip_bumps: bool,
    /// Print one JSON object for each case
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: Flags,
}

impl Verify {
    pub(super) fn execute(self) -> Ended {
        if self.input == Path::new("-") && self.moves == self.input {
            return Err(error!("the input and the moves cannot both be standard input").into());
        }
        let moves = files::read_text(&self.moves, &self.flags.options().limits)?;
        let (level, cases) = (Level { spec: self.spec.clone(), input: Some(self.input.clone()) }, AtomicUsize::new(0));
        let spec = files::spec_of(&level, &self.flags, Keeping::All)?;
        let text = if spec.is_pddl && pddl::is_plan(&moves) { &pddl::labels(&moves)?.join(" ") } else { &moves.text };
        let lines: Vec<&str> = text.strip_suffix('\n').unwrap_or(text).split('\n').collect();
        let manner = Manner { only: None, is_parallel: true, tells_titles: !self.json };
        let status = batch::each_case(&level, &spec, &self.flags, manner, &|solver, case, budget| {
            cases.fetch_max(case.number, Relaxed);
            self.judge(solver, case, budget, lines.get(case.number - 1).copied())
        })?;
        let cases = cases.into_inner();
        match lines.iter().enumerate().skip(cases).find(|(_, line)| !line.trim().is_empty()) {
            Some((at, line)) if status < Status::Stopped => {
                let error = error!("the input has {}, so this line has none", counted(cases, "case"));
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
            Some(line) => {
                let play = Play { labels: line.split_whitespace(), skips_bumps: self.skip_bumps };
                testing::verify(solver, case, budget, play, best, None).map(Some)
            }
            None => Err(Complaint::new(error!("the moves have no line for this case")).into()),
        };
        let (number, mut cost, mut bumps, mut reason, mut stopped_by) = (case.number, None, None, None, None);
        let mut printed = Printed { results: String::new(), notes: Vec::new(), status: Status::Answered };
        let (word, detail) = match tried {
            Ok(None) => ("skipped", String::new()),
            Ok(Some(verified)) => {
                (cost, bumps) = (Some(verified.cost), verified.bumps);
                let skipped = bumps.map_or(String::new(), |bumps| format!(", {} skipped", counted(bumps, "bump")));
                ("valid", format!(", {}, cost {}{skipped}", counted(verified.moves, "move"), verified.cost))
            }
            Err(TestError::Untrue(mut complaint)) => {
                complaint.reason = solver.explained(complaint.reason, case);
                let shown = complaint.render(
                    &solver.spec.sources,
                    terminal::wants_color(&std::io::stderr()),
                    terminal::picture,
                );
                printed.notes.push(shown.trim_end().to_owned());
                (printed.status, reason) = (Status::Differs, Some(complaint.reason.message.clone()));
                ("invalid", String::new())
            }
            Err(TestError::Halt(Halt::Limit(limit))) => {
                let (seconds, progress) = (budget.elapsed().as_secs_f64(), "its moves were not judged");
                printed.notes.push(report::stopped(number, limit, &solver.options, budget.states(), seconds, progress));
                (printed.status, stopped_by) = (report::status_of(limit), Some(limit.name()));
                ("stopped", String::new())
            }
            Err(TestError::Halt(Halt::Fault(fault))) => return Err(solver.explained(fault, case)),
        };
        let mut object = json!({ "case": number, "title": case.title, "status": word, "cost": cost, "reason": reason, "limit": stopped_by });
        if self.skip_bumps {
            object["bumps"] = json!(bumps);
        }
        printed.results = if self.json { format!("{object}\n") } else { format!("case {number}: {word}{detail}\n") };
        Ok(printed)
    }
}
