//! Runs tries on several threads, to the same end as on one.
//!
//! A try is planned from the results of all but the last few before it, and results are taken in order. So what
//! happens depends on that number alone, and not on how many threads there are or which finishes first.

use crate::limits::STACK_BYTES;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError, mpsc};

pub trait Campaign {
    type Job: Send;
    type Done: Send;

    /// `None` if there is nothing to try, unless results that are still to come change that.
    fn plan(&mut self) -> Option<Self::Job>;

    fn take(&mut self, done: Self::Done) -> ControlFlow<()>;
}

/// `ahead` is how many tries may be planned and not yet taken.
pub fn run<C: Campaign>(campaign: &mut C, threads: usize, ahead: usize, work: &(dyn Fn(C::Job) -> C::Done + Sync)) {
    let ((jobs, queue), (report, results)) = (mpsc::channel::<(usize, C::Job)>(), mpsc::channel());
    let (queue, is_over) = (Mutex::new(queue), AtomicBool::new(false));
    let serve_one = || {
        let (number, job) = queue.lock().unwrap_or_else(PoisonError::into_inner).recv().ok()?;
        (!is_over.load(Relaxed)).then(|| report.send((number, catch_unwind(AssertUnwindSafe(|| work(job))))).ok())?
    };
    std::thread::scope(|scope| {
        // Dropping this on the way out, even in a panic, ends the workers.
        let jobs = jobs;
        let start = |_: &usize| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            thread.spawn_scoped(scope, || while serve_one().is_some() {}).is_ok()
        };
        let is_alone = (0..threads.min(ahead)).filter(start).count() == 0;
        let (mut planned, mut early) = (0, BTreeMap::new());
        for due in 0.. {
            while planned < due + ahead
                && let Some(job) = campaign.plan()
                && jobs.send((planned, job)).is_ok()
            {
                planned += 1;
            }
            while due < planned && !early.contains_key(&due) {
                if is_alone {
                    serve_one();
                }
                early.extend(results.recv().ok());
            }
            let Some(done) = early.remove(&due) else { break };
            if campaign.take(done.unwrap_or_else(|panic| resume_unwind(panic))).is_break() {
                break;
            }
        }
        is_over.store(true, Relaxed);
    });
}
