//! The choices that a caller has. Only `within`, `is_anytime` and `trusts_hints` can change a cost.

use super::Algorithm;
use crate::checkpoint::Checkpoint;
use crate::lang::Settings;
use crate::limits::{Limits, cores};
use crate::search::layers::Peers;
use std::path::PathBuf;
use std::sync::Arc;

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

/// A way to the same cost in less time or memory, which the planner takes where it applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shortcut {
    /// A bit for each state, in place of a hash table.
    Bitmap,
    /// Moves on a board, made for many cells at once.
    Tiles,
    /// A cost for each state, in place of a hash table.
    Table,
    /// Such a table, in blocks that are made as they are needed.
    Blocks,
    /// A beam search, for a first solution to beat.
    Beam,
    /// States numbered without gaps, by what is proved of them.
    Ranks,
    /// Counting with a stack, where states cannot repeat.
    DepthFirst,
    /// Retrograde analysis, for a game of few positions.
    Retrograde,
    /// Alpha-beta search, for a game of many.
    AlphaBeta,
    /// An index for a loop that picks the records with one value of a field.
    Index,
    /// An array that is swept once, where the moves only lead on.
    Sweep,
    /// Machine code that has the case's own constants in it.
    Specialize,
    /// A clock in place of variables that change whatever the move.
    Clock,
    /// LM-cut and relaxed plans, where tables give little.
    Relaxation,
}

impl Shortcut {
    pub(crate) const NAMED: [(&str, Shortcut); 14] = [
        ("bitmap", Shortcut::Bitmap),
        ("tiles", Shortcut::Tiles),
        ("table", Shortcut::Table),
        ("blocks", Shortcut::Blocks),
        ("beam", Shortcut::Beam),
        ("ranks", Shortcut::Ranks),
        ("depth-first", Shortcut::DepthFirst),
        ("retrograde", Shortcut::Retrograde),
        ("alpha-beta", Shortcut::AlphaBeta),
        ("index", Shortcut::Index),
        ("sweep", Shortcut::Sweep),
        ("specialize", Shortcut::Specialize),
        ("clock", Shortcut::Clock),
        ("relaxation", Shortcut::Relaxation),
    ];
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub algorithm: Algorithm,
    pub backend: Backend,
    /// `None` for every core.
    pub threads: Option<usize>,
    pub ignores_hints: bool,
    /// Whether hints that are not proved may decide the answer.
    pub trusts_hints: bool,
    /// Whether to use nothing that is proved from the ground rules.
    pub derives_nothing: bool,
    pub disabled: Vec<Shortcut>,
    pub limits: Limits,
    /// Where a breadth-first search goes on once memory is full. `None` for a temporary folder that is on a disk.
    pub spill_folder: Option<PathBuf>,
    /// `None` for sixteen times the cap on memory, and at most 32 GiB. Zero forbids spilling.
    pub max_disk: Option<u64>,
    /// A solution will do that is proved to cost at most so many times the least.
    pub within: Option<f64>,
    /// Whether a limit is answered with the best solution so far.
    pub is_anytime: bool,
    /// Whether the limit on states is meant for other work, so that a plain search that meets it may give way to a guided one.
    pub outlasts_plain_search: bool,
    pub checkpoint: Option<Arc<Checkpoint>>,
    /// The processes that share each breadth-first search.
    pub peers: Option<Arc<dyn Peers>>,
}

impl Options {
    pub fn approximates(&self) -> bool {
        self.is_anytime || self.within.is_some()
    }

    /// Those that bear on which solution is found, as flags. Limits, threads and the back end do not.
    ///
    /// A checkpoint's answers go by this text, so a choice that is left at its default must add nothing to it.
    pub fn choices(&self) -> String {
        let switches = [
            ("--no-hints", self.ignores_hints),
            ("--trust-hints", self.trusts_hints),
            ("--no-derive", self.derives_nothing),
            ("--anytime", self.is_anytime),
        ];
        let mut flags: Vec<String> =
            switches.iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.to_string()).collect();
        let disabled = Shortcut::NAMED.iter().filter(|(_, shortcut)| !self.allows(*shortcut));
        flags.extend(disabled.map(|(name, _)| format!("--disable={name}")));
        flags.extend((self.algorithm != Algorithm::Auto).then(|| format!("--algo={}", self.algorithm.name())));
        flags.extend(self.within.map(|factor| format!("--within={factor}")));
        flags.sort();
        flags.join(" ")
    }

    /// Reading a case runs the spec's code too, so some of these bear on it.
    pub fn reading(&self, settings: Settings) -> Settings {
        #[cfg(hosted)]
        let evaluator = (self.backend != Backend::Interpreter).then_some(crate::codegen::baseline::evaluate as _);
        #[cfg(not(hosted))]
        let evaluator = None;
        Settings { ignores_indexes: !self.allows(Shortcut::Index), evaluator, ..settings }
    }

    pub fn threads(&self) -> usize {
        self.threads.unwrap_or_else(cores).max(1)
    }

    pub fn allows(&self, shortcut: Shortcut) -> bool {
        !self.disabled.contains(&shortcut)
    }

    /// Where to spill, if anywhere.
    #[cfg(hosted)]
    pub fn disk(&self) -> Option<PathBuf> {
        self.spill_folder.clone().or_else(crate::limits::temporary_disk)
    }

    pub fn disk_cap(&self) -> u64 {
        self.max_disk.unwrap_or_else(|| self.limits.memory_cap().saturating_mul(16).min(32 << 30))
    }
}
