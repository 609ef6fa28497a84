//! The choices that a caller has. None of them changes a cost.

use crate::limits::Limits;
use std::path::PathBuf;

/// How to search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Algorithm {
    /// Chosen from the spec and the case.
    #[default]
    Auto,
    /// Breadth-first search, for moves that all cost the same.
    Bfs,
    /// Iterative deepening with a memo table.
    Iddfs,
    /// Dijkstra's algorithm.
    Dijkstra,
    /// A*, guided by the spec's hints.
    Astar,
    /// Iterative-deepening A*, guided by the spec's hints.
    Idastar,
    /// From both ends at once, for reversible moves and a goal that is one state.
    Bidirectional,
}

/// What runs the rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// A kernel if one fits, and otherwise the interpreter until the search is large enough to repay native code.
    #[default]
    Auto,
    /// A hand-tuned solver for these very rules.
    Kernel,
    /// Machine code, compiled for the case.
    Native,
    /// The reference interpreter.
    Interpreter,
}

impl Algorithm {
    pub(crate) const NAMED: [(&str, Algorithm); 7] = [
        ("auto", Algorithm::Auto),
        ("bfs", Algorithm::Bfs),
        ("iddfs", Algorithm::Iddfs),
        ("dijkstra", Algorithm::Dijkstra),
        ("astar", Algorithm::Astar),
        ("idastar", Algorithm::Idastar),
        ("bidirectional", Algorithm::Bidirectional),
    ];

    pub(crate) fn name(self) -> &'static str {
        Algorithm::NAMED[self as usize].0
    }
}

impl Backend {
    pub(crate) const NAMED: [(&str, Backend); 4] = [
        ("auto", Backend::Auto),
        ("kernel", Backend::Kernel),
        ("native", Backend::Native),
        ("interpreter", Backend::Interpreter),
    ];

    pub(crate) fn name(self) -> &'static str {
        Backend::NAMED[self as usize].0
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub algorithm: Algorithm,
    pub backend: Backend,
    /// `None` for every core.
    pub threads: Option<usize>,
    pub ignores_hints: bool,
    pub limits: Limits,
    /// Where a breadth-first search goes on once memory is full. `None` for the system's temporary folder.
    pub spill_folder: Option<PathBuf>,
    /// `None` for sixteen times the cap on memory, and at most 32 GiB. Zero forbids spilling.
    pub max_disk: Option<u64>,
}

impl Options {
    pub fn threads(&self) -> usize {
        self.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from)).max(1)
    }

    pub fn disk_cap(&self) -> u64 {
        self.max_disk.unwrap_or_else(|| self.limits.memory_cap().saturating_mul(16).min(32 << 30))
    }
}
