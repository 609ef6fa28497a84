//! Threads, where the host has them.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// The stack of each thread that runs a spec: room for the deepest expression that the checker accepts.
pub const STACK_BYTES: usize = 64 << 20;

/// A thread that panics ends the process anyway, so a poisoned lock needs no care.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub use implementation::{cores, in_parallel, on_deep_stack, with_deep_stack};

#[cfg(hosted)]
mod implementation {
    use std::thread::{self, Builder, ScopedJoinHandle};

    fn joined<T>(thread: ScopedJoinHandle<T>) -> T {
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    pub fn cores() -> usize {
        thread::available_parallelism().map_or(1, usize::from)
    }

    /// Runs code of a spec on a stack that holds the deepest one, which the caller's own may not.
    pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
        thread::scope(|scope| Builder::new().stack_size(super::STACK_BYTES).spawn_scoped(scope, work).map(joined))
    }

    /// As `on_deep_stack`, on this thread: a short step takes less time than starting one would.
    pub fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
        stacker::maybe_grow(super::STACK_BYTES - (1 << 20), super::STACK_BYTES, work)
    }

    /// Runs `work` for each worker at once. One whose thread cannot be started is left out, so they must share the work.
    pub fn in_parallel<T: Send, R: Send>(workers: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
        thread::scope(|scope| {
            let (mut workers, work) = (workers.into_iter(), &work);
            let own = workers.next();
            let spawn =
                |worker| Builder::new().stack_size(super::STACK_BYTES).spawn_scoped(scope, move || work(worker)).ok();
            let others: Vec<_> = workers.filter_map(spawn).collect();
            own.map(work).into_iter().chain(others.into_iter().map(joined)).collect()
        })
    }
}

#[cfg(not(hosted))]
mod implementation {
    pub fn cores() -> usize {
        1
    }

    pub fn on_deep_stack<T>(work: impl FnOnce() -> T) -> std::io::Result<T> {
        Ok(work())
    }

    pub fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    pub fn in_parallel<T, R>(workers: impl IntoIterator<Item = T>, work: impl Fn(T) -> R) -> Vec<R> {
        workers.into_iter().map(work).collect()
    }
}
