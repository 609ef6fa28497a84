use super::Error;
use crate::checkpoint::Lock;
use crate::lang::{Settings, listed};
use crate::limits::{Host, Observer, Progress};
use crate::solve::{self, Algorithm, Backend, Shortcut};
use std::path::PathBuf;
use std::str::FromStr;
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
    /// On the checkpoint's folder. Cases and answers do not keep it.
    _lock: Option<Lock>,
}

impl Default for Options {
    fn default() -> Options {
        // A library writes no files unasked, so a search that fills memory stops and does not go on to disk.
        Options {
            reading: Settings::default(),
            solving: solve::Options { max_disk: Some(0), ..Default::default() },
            _lock: None,
        }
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

    /// Whether to use a spec's hints where they are proved, and the bound of a [`Space`](crate::Space). Both are by default.
    pub fn hints(mut self, are_used: bool) -> Options {
        self.solving.ignores_hints = !are_used;
        self
    }

    /// Whether a spec's hints may decide the answer though they are not proved. A false one can then change it.
    pub fn trust_hints(mut self, are_trusted: bool) -> Options {
        self.solving.trusts_hints = are_trusted;
        self
    }

    /// Whether to use what the engine proves by itself, as it does by default.
    pub fn derive(mut self, derives: bool) -> Options {
        self.solving.derives_nothing = !derives;
        self
    }

    /// Searches without this store or shortcut.
    pub fn disable(mut self, shortcut: Shortcut) -> Options {
        self.solving.disabled.push(shortcut);
        self
    }

    /// Takes any solution that is proved to cost at most so many times the least. Less than 1 counts as 1.
    pub fn within(mut self, factor: f64) -> Options {
        self.solving.within = Some(if factor >= 1.0 { factor.min(f64::MAX) } else { 1.0 });
        self
    }

    /// Whether to find a solution soon and improve it, so that a limit gives the best so far.
    pub fn anytime(mut self, is_anytime: bool) -> Options {
        self.solving.is_anytime = is_anytime;
        self
    }

    /// Keeps finished layers, thresholds and tables in this folder, and goes on from those that are there.
    ///
    /// The folder is locked while these options live, and during each search of a case that was read with them. What goes
    /// wrong there is in [`Case::warnings`](crate::Case::warnings).
    #[cfg(hosted)]
    pub fn checkpoint(mut self, folder: impl AsRef<std::path::Path>) -> Result<Options, Error> {
        let checkpoint = crate::checkpoint::Checkpoint::new(folder.as_ref(), None);
        self._lock = Some(checkpoint.lock().map_err(Error::of)?);
        self.solving.checkpoint = Some(checkpoint);
        Ok(self)
    }

    /// Lets a breadth-first search go on in this folder once memory is full.
    pub fn spill(mut self, folder: impl Into<PathBuf>) -> Options {
        (self.solving.spill_folder, self.solving.max_disk) = (Some(folder.into()), None);
        self
    }

    /// Calls this about ten times a second while a case is worked on, from any of the threads that do so.
    pub fn progress(mut self, observer: impl Fn(Progress) + Send + Sync + 'static) -> Options {
        self.solving.limits.observer = Some(Observer(Arc::new(observer)));
        self
    }

    /// Takes the time and the use of memory from here.
    pub fn host(mut self, host: &'static dyn Host) -> Options {
        self.solving.limits.host = host;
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

fn by_name<T: Copy>(name: &str, what: &str, named: &[(&str, T)]) -> Result<T, Error> {
    named.iter().find(|(known, _)| *known == name).map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<String> = named.iter().map(|(known, _)| format!("`{known}`")).collect();
        Error::of(error!("there is no {what} `{name}`").hint(format!("choose {}", listed(&names, "or"))))
    })
}

/// From a name that `--algo` takes.
impl FromStr for Algorithm {
    type Err = Error;

    fn from_str(name: &str) -> Result<Algorithm, Error> {
        by_name(name, "algorithm", &Algorithm::named())
    }
}

/// From a name that `--backend` takes.
impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Backend, Error> {
        by_name(name, "back end", &Backend::NAMED)
    }
}

/// From a name that `--disable` takes.
impl FromStr for Shortcut {
    type Err = Error;

    fn from_str(name: &str) -> Result<Shortcut, Error> {
        by_name(name, "shortcut", &Shortcut::NAMED)
    }
}
