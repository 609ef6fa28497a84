//! Works through the cases of an input on several threads, and prints the results in order as they become known.

use super::flags::{Flags, Level};
use super::terminal::{self, AtWork};
use super::{Ended, Failure, Status, conclude, files, progress, report};
use crate::check::model::Cases;
use crate::input::{Case, Reader};
use crate::limits::{Budget, Halt, STACK_BYTES};
use crate::solve::Solver;
use crate::source::Diagnostic;
use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

/// How many finished cases may wait behind a slow one.
const MAX_WAITING: usize = 4096;

/// What one case has to say.
pub struct Printed {
    /// For standard output, with its line ends.
    pub results: String,
    /// For standard error, a line each.
    pub notes: Vec<String>,
    pub status: Status,
}

pub type Work<'w> = &'w (dyn Fn(&Solver, &Case, &Budget) -> Result<Printed, Diagnostic> + Sync);

struct Queue {
    next: usize,
    waiting: BTreeMap<usize, Result<Printed, Diagnostic>>,
    status: Status,
}

impl Queue {
    fn due(&mut self) -> Option<Result<Printed, Diagnostic>> {
        self.waiting.remove(&self.next)
    }
}

struct Batch<'w> {
    solver: Solver,
    work: Work<'w>,
    /// With the number of cases taken from it.
    reader: Mutex<(Reader<'static>, usize)>,
    queue: Mutex<Queue>,
    has_room: Condvar,
}

/// With `in_parallel`, several cases run at once.
pub fn each_case(level: &Level, flags: &Flags, in_parallel: bool, work: Work) -> Ended {
    let (model, options) = (files::model(&level.spec)?, flags.options());
    let reader = files::reader(&model, level.input.as_deref(), &flags.settings(), &options.limits)?;
    let helpers = if in_parallel && model.cases != Cases::One { options.threads() - 1 } else { 0 };
    let queue = Mutex::new(Queue { next: 0, waiting: BTreeMap::new(), status: Status::Answered });
    let batch = Batch {
        solver: Solver::new(&model, options),
        work,
        reader: Mutex::new((reader, 0)),
        queue,
        has_room: Condvar::new(),
    };
    std::thread::scope(|scope| {
        // A thread that cannot be started leaves its share to the others.
        (0..helpers).for_each(|_| {
            drop(std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || batch.serve()))
        });
        batch.serve();
    });
    Ok(batch.queue.into_inner().unwrap_or_else(PoisonError::into_inner).status)
}

impl Batch<'_> {
    fn serve(&self) {
        loop {
            let mut guard = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
            let (reader, taken) = &mut *guard;
            let Some(read) = reader.next() else { return };
            reader.notes.drain(..).for_each(|note| terminal::diagnose(&note));
            let index = std::mem::replace(taken, *taken + 1);
            drop(guard);
            let _at_work = AtWork::begin();
            let result = match read {
                Ok(case) => {
                    let budget = Arc::new(self.solver.budget(&case));
                    let _shown = progress::watch(case.number, &budget);
                    (self.work)(&self.solver, &case, &budget)
                }
                Err(Halt::Fault(fault)) => Err(fault),
                Err(Halt::Limit(limit)) => Ok(Printed {
                    results: "stopped\n".to_owned(),
                    notes: vec![report::stopped_reading(index + 1, limit, &self.solver.options)],
                    status: report::status_of(limit),
                }),
            };
            self.deliver(index, result);
        }
    }

    /// After an error or Ctrl-C the process ends here, since another thread may be waiting for input.
    fn deliver(&self, index: usize, result: Result<Printed, Diagnostic>) {
        let mut queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        queue.waiting.insert(index, result);
        let was_full = queue.waiting.len() >= MAX_WAITING;
        while let Some(result) = queue.due() {
            let printed = result.unwrap_or_else(|error| terminal::exit(conclude(Err(Failure::from(error)))));
            terminal::print(&printed.results);
            printed.notes.iter().for_each(|note| terminal::tell(note));
            (queue.next, queue.status) = (queue.next + 1, queue.status.max(printed.status));
            if printed.status == Status::Interrupted {
                terminal::exit(Status::Interrupted);
            }
        }
        if was_full {
            self.has_room.notify_all();
        }
        drop(self.has_room.wait_while(queue, |queue| queue.waiting.len() >= MAX_WAITING));
    }
}
