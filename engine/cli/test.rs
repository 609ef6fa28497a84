//! `engine test`.

mod suite;

use super::flags::Flags;
use super::signals::{self, AtWork};
use super::terminal;
use super::{Ended, Status, conclude, files, report};
use crate::lang::{Diagnostic, Reader, Settings, printable};
use crate::limits::Halt;
use crate::solve::Solver;
use crate::tools::testing::{self, Complaint, Snapshot, TestError, Tried};
use indexmap::{IndexMap, IndexSet};
use serde_json::json;
use std::path::PathBuf;
use suite::{Level, Suite};

/// Run the examples of specs, and hold their levels against the snapshots
#[derive(clap::Args)]
#[command(after_help = "Example:\n  engine test puzzles/log.puz --update")]
pub struct Test {
    /// A spec, one of its levels, a folder to search, or the name of a shipped puzzle
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Write the snapshots that are missing or no longer true
    #[arg(long)]
    update: bool,
    /// Print one JSON object for each test
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: Flags,
}

/// How a test that ran to its end came out.
enum Finding {
    Passed,
    Written,
    Failed(Vec<Complaint>),
}

#[derive(Default)]
struct Tally {
    is_json: bool,
    passed: usize,
    written: usize,
    failed: usize,
    stopped: usize,
    worst: Option<Status>,
}

impl Test {
    pub(super) fn execute(self) -> Ended {
        let (mut suites, mut tally) = (Vec::new(), Tally { is_json: self.json, ..Tally::default() });
        for path in &self.paths {
            let found = suite::find(path)?;
            if found.is_empty() {
                let error = error!("there is no .puz file in or below `{}`", path.display());
                return Err(error.hint("`engine new NAME` makes one").into());
            }
            suites.extend(found);
        }
        suites.iter().for_each(|suite| self.run(suite, &mut tally));
        let others =
            [(tally.written, "written"), (tally.stopped, "stopped")].into_iter().filter(|&(count, _)| count > 0);
        let others: String = others.map(|(count, word)| format!(", {count} {word}")).collect();
        if !self.json {
            terminal::print(&format!("{} passed, {} failed{others}\n", tally.passed, tally.failed));
        }
        Ok(tally.worst.unwrap_or(Status::Answered))
    }

    fn run(&self, suite: &Suite, tally: &mut Tally) {
        let spec = match files::spec(&suite.spec, &Flags::default()) {
            Ok(spec) => spec,
            Err(failure) => {
                tally.announce(
                    "FAILED",
                    &suite.spec.to_string_lossy(),
                    failure.0.iter().map(|error| error.render(false)).collect(),
                );
                (tally.failed, tally.worst) = (tally.failed + 1, tally.worst.max(Some(conclude(Err(failure)))));
                return;
            }
        };
        let (solver, _at_work) = (Solver::new(&spec, self.flags.options()), AtWork::begin());
        if spec.examples.is_empty() && suite.levels.is_empty() {
            let remark = Diagnostic::remark(format!("{} has no examples and no levels", spec.sources.main().name));
            let folder = suite.spec.with_extension("");
            terminal::diagnose(
                &remark.hint(format!("add an `example`, or a level such as {}", folder.join("first.in").display())),
            );
        }
        for example in spec.examples.iter().filter(|_| suite.has_examples) {
            let tried = testing::try_example(&solver, example, &self.flags.settings(), &self.flags.amendments())
                .map(|()| Finding::Passed);
            tally.record(&format!("{} \"{}\"", spec.sources.main().name, example.title), tried, &solver);
        }
        for level in &suite.levels {
            tally.record(&level.path.to_string_lossy(), self.try_level(&solver, level), &solver);
        }
    }

    fn try_level(&self, solver: &Solver, level: &Level) -> Tried<Finding> {
        let stored = level.snapshot()?;
        if stored.is_none() && !self.update {
            let error = error!("there is no snapshot {}", level.snapshot_path().display());
            return Err(Complaint::new(error.hint("`engine test --update` writes it")).into());
        }
        let (is_new, stored) = (stored.is_none(), stored.unwrap_or_default());
        let params: IndexMap<_, _> = stored.settings.iter().chain(&self.flags.set).cloned().collect();
        let settings = Settings { params: params.into_iter().collect(), ..self.flags.settings() };
        let amendments: IndexSet<String> = stored.amendments.iter().cloned().chain(self.flags.amendments()).collect();
        let (name, amendments) = (level.path.to_string_lossy(), Vec::from_iter(amendments));
        let amended = testing::amended(solver, &amendments)?;
        let solver = amended.as_ref().unwrap_or(solver);
        let cases = Reader::new(&solver.spec, &name, level.open()?, &settings, &solver.options.limits);
        let found = testing::try_level(solver, cases, &settings, &stored)
            .map_err(|error| error.quoted(&solver.spec.sources))?;
        let fresh = Snapshot { settings: settings.params, amendments, records: found.records, summary: found.summary };
        let is_alike = (&fresh.settings, &fresh.amendments, fresh.has_titles())
            == (&stored.settings, &stored.amendments, stored.has_titles());
        if self.update && (is_new || !found.complaints.is_empty() || !is_alike) {
            level.save(&fresh)?;
            return Ok(Finding::Written);
        }
        let complaints: Vec<_> =
            found.complaints.into_iter().map(|complaint| complaint.quoted(&solver.spec.sources)).collect();
        Ok(if complaints.is_empty() { Finding::Passed } else { Finding::Failed(complaints) })
    }
}

impl Tally {
    /// `reasons` are for JSON alone.
    fn announce(&self, word: &str, name: &str, reasons: Vec<String>) {
        terminal::print(&match self.is_json {
            true => {
                let status = if word == "ok" { "passed".to_owned() } else { word.to_lowercase() };
                format!("{}\n", json!({ "test": name, "status": status, "reasons": reasons }))
            }
            false => format!("{word:<8}{}\n", printable(name).replace('\n', " ")),
        });
    }

    fn record(&mut self, name: &str, tried: Tried<Finding>, solver: &Solver) {
        let (count, word, status) = match &tried {
            Ok(Finding::Passed) => (&mut self.passed, "ok", Status::Answered),
            Ok(Finding::Written) => (&mut self.written, "written", Status::Answered),
            Ok(Finding::Failed(_)) | Err(TestError::Untrue(_)) => (&mut self.failed, "FAILED", Status::Differs),
            Err(TestError::Halt(Halt::Fault(_))) => (&mut self.failed, "FAILED", Status::Refused),
            Err(TestError::Halt(Halt::Limit(limit))) => (&mut self.stopped, "stopped", report::status_of(*limit)),
        };
        (*count, self.worst) = (*count + 1, self.worst.max(Some(status)));
        let (spec, in_color) = (&solver.spec.sources, !self.is_json && terminal::wants_color(&std::io::stdout()));
        let render = |complaint: &Complaint| complaint.render(spec, in_color, terminal::picture);
        let reasons: Vec<String> = match &tried {
            Ok(Finding::Failed(complaints)) => complaints.iter().map(render).collect(),
            Err(TestError::Untrue(complaint)) => vec![render(complaint)],
            Err(TestError::Halt(Halt::Fault(fault))) if self.is_json => vec![spec.quoted(fault.clone()).render(false)],
            _ => Vec::new(),
        };
        self.announce(word, name, reasons.clone());
        match tried {
            Ok(_) | Err(TestError::Untrue(_)) => {
                reasons.iter().filter(|_| !self.is_json).for_each(|reason| terminal::print(&format!("{reason}\n")))
            }
            Err(TestError::Halt(Halt::Fault(fault))) => terminal::diagnose(&spec.quoted(fault)),
            Err(_) if status == Status::Interrupted => signals::exit(status),
            Err(TestError::Halt(Halt::Limit(limit))) => terminal::tell(&format!("  hint: raise --{}", limit.name())),
        }
    }
}
