//! Works through the cases of an input on several threads, and prints the results in order as they become known.

use super::flags::{CaseName, Flags, Level};
use super::signals::{self, AtWork};
use super::terminal;
use super::{Ended, Failure, Status, cases, conclude, files, progress};
use crate::lang::{Case, Cases, Diagnostic, Reader, Spec};
use crate::limits::{Budget, Halt, in_parallel, locked};
use crate::solve::Solver;
use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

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

type Titled = (Option<String>, Printed);

struct Queue {
    next: usize,
    waiting: BTreeMap<usize, Result<Titled, Diagnostic>>,
    status: Status,
}

impl Queue {
    fn due(&mut self) -> Option<Result<Titled, Diagnostic>> {
        self.waiting.remove(&self.next)
    }
}

struct Batch<'w> {
    solver: Solver,
    work: Work<'w>,
    manner: Manner<'w>,
    /// With the number of cases taken from it.
    reader: Mutex<(Reader<'static>, usize)>,
    queue: Mutex<Queue>,
    has_room: Condvar,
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

pub fn each_case_from(solver: Solver, reader: Reader<'static>, manner: Manner, work: Work) -> Ended {
    let has_several = manner.only.is_none() && solver.spec.cases != Cases::One;
    let threads = if manner.is_parallel && has_several { solver.options.threads() } else { 1 };
    let queue = Mutex::new(Queue { next: 0, waiting: BTreeMap::new(), status: Status::Answered });
    let batch = Batch { solver, work, manner, reader: Mutex::new((reader, 0)), queue, has_room: Condvar::new() };
    in_parallel(0..threads, |_| batch.serve());
    batch.leave();
    Ok(batch.queue.into_inner().unwrap_or_else(PoisonError::into_inner).status)
}

impl Batch<'_> {
    fn serve(&self) {
        // The other threads would wait for ever for the case of one that has panicked.
        if std::panic::catch_unwind(AssertUnwindSafe(|| self.take_cases())).is_err() {
            std::process::exit(PANICKED);
        }
    }

    /// The other processes of a cluster may still be waiting for what this one sent last.
    fn leave(&self) {
        self.solver.options.peers.iter().for_each(|peers| peers.leave());
    }

    fn exit(&self, status: Status) -> ! {
        self.leave();
        signals::exit(status)
    }

    fn take_cases(&self) {
        loop {
            let mut guard = locked(&self.reader);
            let (reader, taken) = &mut *guard;
            let read = match self.manner.only {
                Some(name) => (*taken == 0).then(|| cases::named(reader, name)),
                None => reader.next(),
            };
            let Some(read) = read else { return };
            reader.notes.drain(..).for_each(|note| terminal::diagnose(&note));
            let index = std::mem::replace(taken, *taken + 1);
            let is_cut_short = matches!(read, Err(Halt::Limit(_)));
            let read = read.or_else(|halt| match halt {
                Halt::Limit(limit) => Ok(reader.unread_case(limit)),
                Halt::Fault(fault) => Err(fault),
            });
            let place = read.as_ref().ok().and_then(|case| self.solver.take_place(case));
            drop(guard);
            let (at_work, mut title) = (AtWork::begin(), None);
            let mut result = read.and_then(|case| {
                let budget = Arc::new(self.solver.budget(&case));
                let _shown = progress::watch(case.number, &budget);
                title =
                    case.title.as_ref().filter(|_| self.manner.tells_titles).map(|_| format!("case {}", case.name()));
                let printed = (self.work)(&self.solver, &case, &budget);
                // The process is about to end, and freeing a large input item by item would take as long as reading it.
                if case.spec.cases == Cases::One {
                    std::mem::forget(case);
                }
                printed
            });
            drop(place);
            if let (true, Ok(printed)) = (is_cut_short, &mut result) {
                printed
                    .notes
                    .push("  note: it was still being read, so the rest of the input is left unread".to_owned());
            }
            self.deliver(index, result.map(|printed| (title, printed)));
            drop(at_work);
            // Ctrl-C came too late to stop this case, and another thread may be waiting for input.
            if self.solver.options.limits.interrupt.load(Relaxed) {
                signals::exit_if_idle();
            }
        }
    }

    /// After an error or Ctrl-C the process ends here, since another thread may be waiting for input.
    fn deliver(&self, index: usize, result: Result<Titled, Diagnostic>) {
        let mut queue = locked(&self.queue);
        queue.waiting.insert(index, result);
        let was_full = queue.waiting.len() >= MAX_WAITING;
        while let Some(result) = queue.due() {
            let (title, printed) = result.unwrap_or_else(|error| self.exit(conclude(Err(Failure::from(error)))));
            title.iter().for_each(|title| terminal::tell(title));
            terminal::print(&printed.results);
            printed.notes.iter().for_each(|note| terminal::tell(note));
            (queue.next, queue.status) = (queue.next + 1, queue.status.max(printed.status));
            if printed.status == Status::Interrupted {
                self.exit(Status::Interrupted);
            }
        }
        if was_full {
            self.has_room.notify_all();
        }
        drop(self.has_room.wait_while(queue, |queue| queue.waiting.len() >= MAX_WAITING));
    }
}
