//! Prints what each case of an input has to say, in order.

use super::flags::{CaseName, Flags, Level};
use super::signals::{self, AtWork};
use super::terminal;
use super::{Ended, Failure, Status, cases, conclude, files, progress};
use crate::lang::{Case, Cases, Diagnostic, Reader, Spec};
use crate::limits::{Budget, Halt};
use crate::solve::{Batch, Solver};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// How many finished cases may wait behind a slow one.
const MAX_WAITING: usize = 4096;

/// The exit status of any Rust program that panics.
const PANICKED: i32 = 101;

/// What one case has to say.
pub struct Printed {
    /// For standard output, with its line ends.
    pub results: String,
    /// For standard error, a line each.
    pub notes: Vec<String>,
    pub status: Status,
}

pub type Work<'w> = &'w (dyn Fn(&Solver, &Case, &Budget) -> Result<Printed, Diagnostic> + Sync);

/// A case as it was read, and whether a limit has cut that short.
type Read = Result<(Case, bool), Diagnostic>;

/// A case counts as at work until it is printed, so that Ctrl-C loses no answer.
struct Finished {
    title: Option<String>,
    printed: Result<Printed, Diagnostic>,
    at_work: AtWork,
}

/// Which cases to take, and how.
#[derive(Clone, Copy)]
pub struct Manner<'m> {
    pub only: Option<&'m CaseName>,
    pub is_parallel: bool,
    /// Whether the title of each goes to standard error, before its results.
    pub tells_titles: bool,
}

pub fn each_case(level: &Level, spec: &Arc<Spec>, flags: &Flags, manner: Manner, work: Work) -> Ended {
    let options = flags.options();
    let reader = files::reader(spec, level.input.as_deref(), &flags.settings(), &options.limits)?;
    each_case_from(Solver::new(spec, options), reader, manner, work)
}

pub fn each_case_from(solver: Solver, mut reader: Reader<'static>, manner: Manner, work: Work) -> Ended {
    let most = if manner.only.is_some() { 1 } else { usize::MAX };
    let cases = std::iter::from_fn(|| or_exit(|| read(&mut reader, manner.only))).take(most);
    let (is_parallel, mut status) = (manner.is_parallel && manner.only.is_none(), Status::Answered);
    Batch { solver: &solver, is_parallel, most_waiting: MAX_WAITING }.run(
        cases,
        |read| read.as_ref().ok().map(|(case, _)| case),
        |read| or_exit(|| finish(read, &solver, manner.tells_titles, work)),
        |finished| status = status.max(or_exit(|| print(finished, &solver))),
    );
    leave(&solver);
    Ok(status)
}

/// The other threads would wait for ever for the case of one that has panicked.
fn or_exit<T>(work: impl FnOnce() -> T) -> T {
    std::panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| std::process::exit(PANICKED))
}

fn read(reader: &mut Reader, only: Option<&CaseName>) -> Option<Read> {
    let case = match only {
        Some(name) => cases::named(reader, name),
        None => reader.next()?,
    };
    reader.notes.drain(..).for_each(|note| terminal::diagnose(&note));
    Some(match case {
        Ok(case) => Ok((case, false)),
        Err(Halt::Limit(limit)) => Ok((reader.unread_case(limit), true)),
        Err(Halt::Fault(fault)) => Err(fault),
    })
}

fn finish(read: Read, solver: &Solver, tells_title: bool, work: Work) -> Finished {
    let (at_work, mut title) = (AtWork::begin(), None);
    let printed = read.and_then(|(case, is_cut_short)| {
        let budget = Arc::new(solver.budget(&case));
        let _shown = progress::watch(case.number, &budget);
        title = (tells_title && case.title.is_some()).then(|| format!("case {}", case.name()));
        let mut printed = work(solver, &case, &budget)?;
        if is_cut_short {
            printed.notes.push("  note: it was still being read, so the rest of the input is left unread".to_owned());
        }
        // The process is about to end, and freeing a large input item by item would take as long as reading it.
        if case.spec.cases == Cases::One {
            std::mem::forget(case);
        }
        Ok(printed)
    });
    Finished { title, printed, at_work }
}

/// After an error or Ctrl-C the process ends here, since another thread may be waiting for input.
fn print(Finished { title, printed, at_work }: Finished, solver: &Solver) -> Status {
    let exit = |status| -> ! {
        leave(solver);
        signals::exit(status)
    };
    let printed = printed.unwrap_or_else(|error| exit(conclude(Err(Failure::from(error)))));
    title.iter().for_each(|title| terminal::tell(title));
    terminal::print(&printed.results);
    printed.notes.iter().for_each(|note| terminal::tell(note));
    if printed.status == Status::Interrupted {
        exit(Status::Interrupted);
    }
    drop(at_work);
    // Ctrl-C came too late to stop this case.
    if solver.options.limits.interrupt.load(Relaxed) {
        signals::exit_if_idle();
    }
    printed.status
}

/// The other processes of a cluster may still be waiting for what this one sent last.
fn leave(solver: &Solver) {
    solver.options.peers.iter().for_each(|peers| peers.leave());
}
