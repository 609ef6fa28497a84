//! Searches that can be paused.
//!
//! An algorithm is an `async fn` that is used as a coroutine: it reads like the textbook's loop, and yields wherever it
//! reports its progress. Nothing waits for anything, so there is no executor.

use std::cell::Cell;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

#[derive(Clone, Copy, Default)]
pub struct Progress {
    /// No solution costs less.
    pub bound: u64,
    /// About how much work there will be before the next report, if that is much.
    pub upcoming: u64,
}

/// A search that goes on from where it last stopped. Dropping it ends it.
pub type Pausable<'s, T> = Pin<Box<dyn Future<Output = T> + 's>>;

// A future cannot yield a value, so the report is left here for the caller of `poll`.
thread_local!(static REPORTED: Cell<Progress> = Cell::default());

pub(super) async fn pause(progress: Progress) {
    let mut report = Some(progress);
    std::future::poll_fn(|_| {
        report.take().map(|report| REPORTED.set(report)).map_or(Poll::Ready(()), |()| Poll::Pending)
    })
    .await
}

/// Runs a search until it ends, or until `goes_on` says of a report that it is to pause.
pub fn resume<T>(
    mut search: Pin<&mut (impl Future<Output = T> + ?Sized)>,
    mut goes_on: impl FnMut(Progress) -> bool,
) -> Option<T> {
    loop {
        match search.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => return Some(result),
            Poll::Pending if goes_on(REPORTED.get()) => {}
            Poll::Pending => return None,
        }
    }
}

/// As `resume`, for a search that is given up once it pauses.
pub fn run_while<T>(search: impl Future<Output = T>, goes_on: impl FnMut(Progress) -> bool) -> Option<T> {
    resume(pin!(search), goes_on)
}

pub fn finish<T>(search: impl Future<Output = T>) -> T {
    run_while(search, |_| true).expect("a search that always goes on ends")
}
