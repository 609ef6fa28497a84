use crate::lang::Settings;
use crate::solve::{self, Algorithm, Backend};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// How to read and how to search. Limits apply to each case.
///
/// ```
/// let options = puz::Options::new().set("max_run", 10).threads(1).max_states(1_000_000);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(super) reading: Settings,
    pub(super) solving: solve::Options,
}

impl Default for Options {
    fn default() -> Options {
        // A library writes no files, so a search that fills memory stops and does not go on to disk.
        Options { reading: Settings::default(), solving: solve::Options { max_disk: Some(0), ..Default::default() } }
    }
}

impl Options {
    /// Automatic choices, every core, and no limit but most of the free memory.
    pub fn new() -> Options {
        Options::default()
    }

    /// Sets a `param` of the spec.
    pub fn set(mut self, name: &str, value: impl ToString) -> Options {
        self.reading.params.push((name.to_owned(), value.to_string()));
        self
    }

    /// Whether to refuse input that is not laid out exactly as the spec says.
    pub fn strict(mut self, strict: bool) -> Options {
        self.reading.strict = strict;
        self
    }

    /// How to search. One that cannot give the exact answer is an error.
    pub fn algorithm(mut self, algorithm: Algorithm) -> Options {
        self.solving.algorithm = algorithm;
        self
    }

    /// What runs the rules of a spec.
    pub fn backend(mut self, backend: Backend) -> Options {
        self.solving.backend = backend;
        self
    }

    /// The most threads to use.
    pub fn threads(mut self, threads: usize) -> Options {
        self.solving.threads = Some(threads);
        self
    }

    /// Whether to trust a spec's hints, or the bound of a [`Space`](crate::Space). They are trusted by default.
    pub fn hints(mut self, trusted: bool) -> Options {
        self.solving.ignores_hints = !trusted;
        self
    }

    /// Stops after this long.
    pub fn timeout(mut self, time: Duration) -> Options {
        self.solving.limits.timeout = Some(time);
        self
    }

    /// Stops after this many states.
    pub fn max_states(mut self, states: u64) -> Options {
        self.solving.limits.max_states = Some(states);
        self
    }

    /// Stops before the whole process, your own data included, would pass this size.
    pub fn max_memory(mut self, bytes: u64) -> Options {
        self.solving.limits.max_memory = Some(bytes);
        self
    }

    /// Stops soon after another thread sets this flag.
    pub fn interrupt(mut self, flag: Arc<AtomicBool>) -> Options {
        self.solving.limits.interrupt = flag;
        self
    }
}
