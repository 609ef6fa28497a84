//! Runs tries on several threads, to the same end as on one.
//!
//! A try is planned from the results of all but the last few before it, and results are taken in order. So what
//! happens depends on that number alone, and not on how many threads there are or which finishes first.

use crate::limits::STACK_BYTES;
use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;

pub trait Campaign {
    type Job: Send;
    type Done: Send;

    /// `None` if there is nothing to try, unless results that are still to come change that.
    fn plan(&mut self) -> Option<Self::Job>;

    fn take(&mut self, done: Self::Done) -> ControlFlow<()>;
}

/// `ahead` is how many tries may be planned and not yet taken.
pub fn run<C: Campaign>(campaign: &mut C, threads: usize, ahead: usize, work: &(dyn Fn(C::Job) -> C::Done + Sync)) {
    let is_over = &AtomicBool::new(false);
    let mut drive = |start: &dyn Fn(C::Job, mpsc::Sender<C::Done>)| {
        let mut results = VecDeque::new();
        loop {
            while results.len() < ahead
                && let Some(job) = campaign.plan()
            {
                let (report, result) = mpsc::channel();
                start(job, report);
                results.push_back(result);
            }
            let Some(Ok(done)) = results.pop_front().map(|result| result.recv()) else { break };
            if campaign.take(done).is_break() {
                break;
            }
        }
        is_over.store(true, Relaxed);
    };
    let serve =
        move |job, report: mpsc::Sender<C::Done>| drop((!is_over.load(Relaxed)).then(|| report.send(work(job))));
    #[cfg(not(feature = "cli"))]
    let _ = (threads, drive(&serve));
    #[cfg(feature = "cli")]
    match rayon::ThreadPoolBuilder::new().num_threads(threads.min(ahead)).stack_size(STACK_BYTES).build() {
        Ok(pool) => {
            pool.in_place_scope_fifo(|scope| drive(&|job, report| scope.spawn_fifo(move |_| serve(job, report))))
        }
        Err(_) => drive(&serve),
    }
}
