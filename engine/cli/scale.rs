//! What `run` and `explore` have for a search that is too large for one go: a checkpoint, and other processes.

use super::answers::Answers;
use super::batch::{self, Manner, Printed};
use super::flags::{Flags, Level};
use super::{Ended, Failure, Status, files, signals, terminal};
use crate::checkpoint::{BUILD, Checkpoint, Fingerprint};
use crate::cluster::{self, Cluster, Credentials, Hosts, JoinError, Terms};
use crate::lang::{Case, Diagnostic, Reader, Spec, Value, reads_input};
use crate::limits::Budget;
use crate::solve::{Algorithm, Options, Solver};
use std::io::Read;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

const SECRET: &str = "PUZ_SECRET";
const SECRET_DIGITS: usize = 64;

#[derive(clap::Args)]
#[command(next_help_heading = "Large searches")]
pub struct Scale {
    /// Keep finished work in this folder, and go on from what is there
    #[arg(long, value_name = "FOLDER")]
    checkpoint: Option<PathBuf>,
    /// Share a breadth-first search among the processes that this file lists, one address:port a line
    #[arg(long, value_name = "FILE", requires = "rank")]
    hosts: Option<PathBuf>,
    /// Run as this process of those, from 0. Process 0 prints. All need one secret of 64 hex digits in PUZ_SECRET
    #[arg(long, value_name = "N", requires = "hosts")]
    rank: Option<usize>,
    /// Listen here and not at the listed address, such as 0.0.0.0 or 10.0.0.2:7000
    #[arg(long, value_name = "ADDRESS", requires = "hosts")]
    listen: Option<String>,
}

/// One command's work on an input.
pub struct Task<'t> {
    pub spec: &'t Arc<Spec>,
    pub level: &'t Level,
    pub flags: &'t Flags,
    pub options: Options,
    pub manner: Manner<'t>,
    /// The command, and its flags that decide what is printed.
    pub form: String,
    /// Processes may differ in this, since it adds only notes.
    pub has_stats: bool,
}

/// Gives what a case prints, and what the summary keeps of it.
pub type Work<'w> = &'w (dyn Fn(&Solver, &Case, &Budget) -> Result<(Printed, Value), Diagnostic> + Sync);

/// A command with those of its flags that are given.
pub fn spelled(command: &str, flags: &[(&str, bool)]) -> String {
    flags
        .iter()
        .filter(|(_, is_given)| *is_given)
        .fold(command.to_owned(), |text, (flag, _)| format!("{text} --{flag}"))
}

impl Scale {
    pub fn prints(&self) -> bool {
        self.rank.is_none_or(|rank| rank == 0)
    }

    /// `keep` gets each case's number and its entry for the summary.
    pub fn each_case(&self, mut task: Task, work: Work, keep: &(dyn Fn(usize, Value) + Sync)) -> Ended {
        let own_folder =
            |folder: &PathBuf| self.rank.map_or(folder.clone(), |rank| folder.join(format!("process-{rank}")));
        task.options.checkpoint =
            self.checkpoint.as_ref().map(|folder| Checkpoint::new(&own_folder(folder), Some(terminal::diagnose)));
        let _lock = task.options.checkpoint.as_ref().map(|checkpoint| checkpoint.lock()).transpose()?;
        let (name, mut input) = files::open(task.level.input.as_deref(), reads_input(task.spec))?;
        if let Some((hosts, rank)) = self.hosts.as_deref().zip(self.rank) {
            let (hosts, secret) = (read_hosts(hosts, rank, &mut task)?, secret()?);
            let listen = hosts.listening_address(self.listen.as_deref())?;
            // The processes compare the whole input before they begin.
            let mut bytes = Vec::new();
            let whole = input.take(if reads_input(task.spec) { u64::MAX } else { 0 }).read_to_end(&mut bytes);
            whole.map_err(|error| files::unreadable(Path::new(&name), error))?;
            let credentials = Credentials::new(&secret, rank, self.terms(&task, &bytes, hosts.len()));
            task.options.peers = Some(Arc::new(join(hosts, listen, credentials, task.options.limits.timeout)?));
            input = Box::new(std::io::Cursor::new(bytes));
        }
        let reader = Reader::new(task.spec, &name, input, &task.flags.settings(), &task.options.limits);
        let solver = Solver::new(task.spec, task.options);
        let (answers, prints) =
            (Answers::open(&solver, &spelled(&task.form, &[("stats", task.has_stats)])), self.prints());
        let manner = Manner {
            is_parallel: task.manner.is_parallel && self.hosts.is_none(),
            tells_titles: task.manner.tells_titles && prints,
            ..task.manner
        };
        batch::each_case_from(solver, reader, manner, &|solver, case, budget| {
            let (mut printed, entry) = match &answers {
                Some(answers) => answers.recalled_or(solver, case, || work(solver, case, budget))?,
                None => work(solver, case, budget)?,
            };
            keep(case.number, entry);
            if !prints {
                printed.results.clear();
                printed.notes.retain(|_| printed.status != Status::Answered);
            }
            Ok(printed)
        })
    }

    fn terms(&self, Task { spec, flags, options, manner, form, .. }: &Task, input: &[u8], hosts: usize) -> Terms {
        let means = (self.checkpoint.is_some(), options.disk_cap() > 0, options.backend.name());
        let rules = Solver::new(spec, options.clone()).spec_fingerprint();
        let command = (form, options.choices(), means, manner.only, &flags.set, flags.strict);
        [Fingerprint::of(BUILD), rules, Fingerprint::of(input), Fingerprint::of(command), Fingerprint::of(hosts)]
    }
}

fn read_hosts(path: &Path, rank: usize, task: &mut Task) -> Result<Hosts, Diagnostic> {
    if !matches!(task.options.algorithm, Algorithm::Auto | Algorithm::Bfs) {
        return Err(error!("processes share only a breadth-first search").hint("leave the algorithm to `auto`"));
    }
    task.options.algorithm = Algorithm::Bfs;
    Hosts::new(&files::read_text(path, &task.options.limits)?, rank)
}

/// Whoever answers a call can test guesses at the secret, so it must be beyond guessing.
fn secret() -> Result<Vec<u8>, Diagnostic> {
    let secret = std::env::var(SECRET).unwrap_or_default().trim().to_ascii_lowercase();
    if secret.len() < SECRET_DIGITS || !secret.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        let error = error!("--hosts needs a secret of 256 bits in {SECRET}, as {SECRET_DIGITS} hexadecimal digits");
        return Err(error.hint("make one with `openssl rand -hex 32`, and give every process the same"));
    }
    Ok(secret.into_bytes())
}

fn join(
    hosts: Hosts,
    listen: SocketAddr,
    credentials: Credentials,
    timeout: Option<Duration>,
) -> Result<Cluster, Failure> {
    let peers =
        cluster::connect(&hosts, listen, credentials, timeout, terminal::diagnose).map_err(|error| match error {
            JoinError::Refused(error) => error,
            JoinError::Missing(error) => end(error),
        })?;
    Ok(Cluster::start(hosts, peers, end).map_err(|error| error!("cannot start the cluster: {error}"))?)
}

/// A process that is missing or lost stops the run, as a limit does.
fn end(error: Diagnostic) -> ! {
    terminal::diagnose(&error);
    signals::exit(Status::Stopped)
}
