//! What `generate` and `stress` both begin with: a spec, a sample of its input, and a seed.

use super::flags::Flags;
use super::signals;
use super::{Ended, Failure, Status, files, terminal};
use crate::lang::{Case, Diagnostic, Reader, printable};
use crate::limits::{Budget, Halt, Limit, locked};
use crate::solve::{Options, Solver};
use crate::tools::inputs::Generator;
use std::io::Read;
use std::path::PathBuf;
use std::sync::Mutex;

#[derive(clap::Args)]
pub struct Sample {
    /// A .puz file, or the name of a shipped puzzle
    spec: PathBuf,
    /// An input to start from; `-` for standard input
    sample: PathBuf,
    /// Repeat the run that printed this seed [default: a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

pub struct Opened {
    /// It gives each case one thread, since the tries run side by side.
    pub solver: Solver,
    pub threads: usize,
    pub generator: Generator,
    /// Never empty.
    pub cases: Vec<Case>,
    pub seed: u64,
    /// What is left of the limits once the sample is read.
    pub budget: Budget,
}

/// Passes bytes on, and keeps a copy.
struct Copying<'c>(Box<dyn Read + Send>, &'c Mutex<Vec<u8>>);

impl Read for Copying<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let count = self.0.read(buffer)?;
        locked(self.1).extend_from_slice(&buffer[..count]);
        Ok(count)
    }
}

impl Sample {
    /// Reads the first `most` cases, and hands them to `work`. A limit that stops the sample is reported here.
    pub(super) fn open(&self, flags: &Flags, most: usize, work: impl FnOnce(Opened) -> Result<Status, Halt>) -> Ended {
        let (spec, given, settings) = (files::spec(&self.spec, flags)?, flags.options(), flags.settings());
        let (name, bytes) = files::open(Some(&self.sample), true)?;
        let options = Options { threads: Some(1), max_disk: given.max_disk.or(Some(0)), ..given.clone() };
        let begin = || {
            let text = Mutex::new(Vec::new());
            let mut reader = Reader::new(&spec, &name, Copying(bytes, &text), &settings, &given.limits);
            let cases = reader.by_ref().take(most).collect::<Result<Vec<Case>, Halt>>()?;
            reader.notes.iter().for_each(terminal::diagnose);
            let first = cases.first().ok_or_else(|| error!("{name} has no case to start from"))?;
            let text = String::from_utf8_lossy(&locked(&text)).into_owned();
            let budget = Budget::resumed(&given.limits, first.spent);
            first.stopped.map_or(Ok(()), Err)?;
            let generator = Generator::new(first, &text, &settings, &budget)?;
            let (seed, _at_work) = (self.seed.unwrap_or_else(|| fastrand::u64(..1_000_000)), signals::AtWork::begin());
            work(Opened {
                solver: Solver::new(&spec, options),
                threads: given.threads(),
                generator,
                cases,
                seed,
                budget,
            })
        };
        begin().or_else(|halt| match halt {
            Halt::Fault(fault) => Err(Failure::from(spec.sources.quoted(fault))),
            Halt::Limit(Limit::Interrupted) => signals::exit_interrupted(),
            Halt::Limit(limit) => {
                let flag = limit.name();
                terminal::tell(&format!(
                    "the sample itself was stopped by --{flag}\n  hint: raise that, or give a smaller or easier sample"
                ));
                Ok(Status::Stopped)
            }
        })
    }
}

/// A level that passes the checks and breaks the rules shows a gap in the spec.
pub fn report_fault(first: &Option<(String, Diagnostic)>, solver: &Solver) {
    if let Some((input, fault)) = first {
        let mut fault = solver.spec.sources.quoted(fault.clone()).hint("if such an input is not valid, add a `check`");
        fault.severity = crate::lang::source::Severity::Warning;
        terminal::diagnose(&fault);
        terminal::tell(&format!("inputs on which the rules fail were left out; the first was:\n{}", printable(input)));
    }
}
