//! `engine check`.

use super::flags::Flags;
use super::signals::{self, AtWork};
use super::terminal;
use super::{Ended, Status, conclude, files};
use crate::lang::{Spec, printable};
use crate::limits::{Halt, Limit};
use crate::solve::Solver;
use crate::tools::testing::Coverage;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use unicode_width::UnicodeWidthStr;

/// How many states of each case are visited, where no limit is given.
const USUAL_STATES: u64 = 200_000;

/// Find the mistakes in specs, and try their rules on a level
#[derive(clap::Args)]
#[command(after_help = "Example:\n  engine check puzzles/log.puz --level puzzles/log/forest.in")]
pub struct Check {
    /// .puz files, or names of shipped puzzles
    #[arg(required = true, value_name = "SPEC")]
    specs: Vec<PathBuf>,
    /// Also try the rules on this input (`-` for standard input), and print the bits that each variable takes
    #[arg(long, value_name = "INPUT")]
    level: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

impl Check {
    pub(super) fn execute(self) -> Ended {
        if let Some(input) =
            self.specs[1..].iter().find(|path| path.extension().is_some_and(|own| own == "in" || own == "txt"))
        {
            let error = error!("{} is an input, not a spec", input.display());
            return Err(error.hint("put `--level` before it").into());
        }
        if self.level.is_some() && self.specs.len() > 1 {
            return Err(error!("a level belongs to one spec").hint("check the others without `--level`").into());
        }
        Ok(self.specs.iter().map(|spec| conclude(self.check(spec))).fold(Status::Answered, Status::max))
    }

    fn check(&self, spec: &Path) -> Ended {
        let report = files::checked(&files::source(spec)?, &self.flags);
        report.diagnostics.iter().for_each(terminal::diagnose);
        match (report.spec, &self.level) {
            (None, _) => Ok(Status::Refused),
            (Some(spec), Some(level)) => self.try_level(&Arc::new(spec), level),
            (Some(_), None) => Ok(Status::Answered),
        }
    }

    fn try_level(&self, spec: &Arc<Spec>, level: &Path) -> Ended {
        let mut options = self.flags.options();
        let is_limited = options.limits.max_states.is_some() || options.limits.timeout.is_some();
        if !is_limited {
            options.limits.max_states = Some(USUAL_STATES);
        }
        let mut reader = files::reader(spec, Some(level), &self.flags.settings(), &options.limits)?;
        let (solver, mut coverage, mut stop) = (Solver::new(spec, options), Coverage::new(spec), None);
        while let Some(read) = reader.next() {
            reader.notes.drain(..).for_each(|note| terminal::diagnose(&note));
            let _at_work = AtWork::begin();
            let covered = read.and_then(|case| {
                coverage.add(&solver, &case).map_err(|halt| halt.map_fault(|fault| solver.explained(fault, &case)))
            });
            match covered {
                Ok(()) => {}
                Err(Halt::Fault(fault)) => return Err(fault.into()),
                Err(Halt::Limit(Limit::Interrupted)) => signals::exit_interrupted(),
                Err(Halt::Limit(limit)) => stop = Some(limit),
            }
        }
        terminal::print(&bits_table(spec, &coverage.bits));
        let findings = coverage.findings(stop.map(Limit::name));
        findings.iter().for_each(|finding| terminal::diagnose(&spec.sources.quoted(finding.clone())));
        let is_cut_short = stop.is_some_and(|limit| is_limited || limit != Limit::States);
        Ok(if is_cut_short && !(coverage.is_satisfied() && coverage.bits.len() == spec.variables.len()) {
            Status::Stopped
        } else {
            Status::Answered
        })
    }
}

fn bits_table(spec: &Spec, bits: &[usize]) -> String {
    if bits.is_empty() {
        return String::new();
    }
    let mut rows = vec![("variable".to_owned(), "bits".to_owned(), "holds".to_owned())];
    for ((name, variable), bits) in spec.stated_variables().zip(bits) {
        let rest = spec.sources.of(variable.span).text[variable.span.end as usize..].lines().next().unwrap_or_default();
        let range =
            rest.trim_start().strip_prefix(':').and_then(|rest| rest.split_once(" = ")).map(|(range, _)| range.trim());
        rows.push((
            name.clone(),
            bits.to_string(),
            range.map_or(variable.ty.to_string(), |range| printable(range).into()),
        ));
    }
    rows.push(("total".to_owned(), bits[..rows.len() - 1].iter().sum::<usize>().to_string(), String::new()));
    let width = rows.iter().map(|(name, bits, _)| name.width() + bits.len() + 2).max().unwrap_or(0);
    let line = |(name, bits, range): (String, String, String)| {
        format!("{name}{bits:>0$}  {range}", width - name.width()).trim_end().to_owned() + "\n"
    };
    rows.into_iter().map(line).collect()
}
