//! `engine stress`.

#[cfg(unix)]
mod process;
mod verdict;

use super::flags::Flags;
use super::progress::Ticker;
use super::report::grouped;
use super::sample::{self, Opened, Sample};
use super::{Ended, Status, terminal};
use crate::lang::counted;
use crate::limits::{Halt, Limit, Limits};
use crate::tools::stress::Bench;
use std::ffi::OsString;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use verdict::Verdict;

/// How many of the sample's cases are used.
const SAMPLE_CASES: usize = 20;
const DEFAULT_TIME: Duration = Duration::from_secs(2);

/// Find a small input on which a program disagrees with the spec
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  engine stress log puzzles/log/forest.in -- python3 solution.py",
    mut_arg("timeout", |arg| arg.help("How long the command may take on one input, such as 500ms [default: 2s]")),
    mut_arg("max_states", |arg| arg.help("Leave out a case that takes more states [default: 20000, or 4 times the sample's]"))
)]
pub struct Stress {
    #[command(flatten)]
    sample: Sample,
    /// The program and its arguments. It reads each input from standard input
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
    /// How many inputs to try
    #[arg(long, value_name = "N", default_value = "1000", value_parser = clap::value_parser!(u64).range(1..))]
    tries: u64,
    /// The most cells and items in a case [default: 100, or twice the sample's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_size: Option<u32>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: Flags,
}

#[cfg(not(unix))]
mod process {
    pub fn run(
        _: &[super::OsString],
        _: &str,
        _: usize,
        _: &super::Limits,
    ) -> Result<crate::tools::stress::Reply, super::Halt> {
        Err(error!("`stress` needs process groups, which this system lacks").into())
    }
}

impl Stress {
    pub(super) fn execute(self) -> Ended {
        // The time limit is the program's. It may be far less than the spec needs.
        let flags = Flags { timeout: None, ..self.flags.clone() };
        self.sample.open(&flags, SAMPLE_CASES, |opened| self.test(opened))
    }

    fn test(&self, Opened { solver, threads, generator, cases, seed, .. }: Opened) -> Result<Status, Halt> {
        let time = self.flags.timeout.unwrap_or(DEFAULT_TIME);
        let (limits, ticker) = (Limits { timeout: Some(time), ..solver.options.limits.clone() }, Ticker::start());
        let program = |input: &str, expected_bytes| process::run(&self.command, input, expected_bytes, &limits);
        let bench = Bench::new(generator, &solver, &program, &cases, self.max_size.map(|size| size as usize))?;
        let (tally, end) = bench.search(self.tries, seed, threads, &|tally| {
            ticker.tick(|| format!("{} of {} inputs tried", grouped(tally.inputs), grouped(self.tries)))
        });
        let failure = match end {
            Err(Halt::Limit(Limit::Interrupted)) => None,
            end => end?,
        };
        let failure = failure.map(|failure| {
            bench.shrunk(failure, seed, &|failure| {
                ticker.tick(|| format!("shrinking a failure: {}", counted(failure.input.len(), "byte")))
            })
        });
        let answers = failure.as_ref().and_then(|failure| bench.answers(&failure.input, true).ok()).unwrap_or_default();
        let verdict = Verdict { tally: &tally, failure: failure.as_ref(), answers: &answers, time, seed };
        sample::report_fault(&tally.first_fault, &solver);
        terminal::print(&if self.json { format!("{}\n", verdict.json()) } else { verdict.text() });
        if limits.interrupt.load(Relaxed) {
            terminal::tell("stopped by an interrupt");
            return Ok(Status::Interrupted);
        }
        if failure.is_none() && tally.inputs < self.tries {
            terminal::tell("note: no further input turned up that is new, valid and within the limits");
        }
        if failure.is_some() && solver.spec.needs_path() {
            terminal::tell("note: the output shows a solution, so another that is just as good also counts as wrong");
        }
        Ok(if failure.is_some() { Status::Differs } else { Status::Answered })
    }
}
