//! A folder of finished work, which a later run reads back. All of it can be computed again, so whatever is in doubt
//! is named and passed over, and a write that fails does not stop the search.
#![allow(clippy::disallowed_types, reason = "only a hosted build can open a checkpoint")]

mod fingerprint;
mod log;
mod passes;

pub use fingerprint::{BUILD, Fingerprint};
pub use log::Log;
pub use passes::Passes;

use crate::lang::source::{Diagnostic, ErrorKind};
use crate::limits::locked;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

const LOCK: &str = "checkpoint.lock";
const EXTENSION: &str = ".ckpt";
const SOLUTION: &str = "solution";

#[derive(Debug)]
pub struct Checkpoint {
    folder: PathBuf,
    lock: Mutex<Weak<File>>,
    /// Those of the folder's files that have our extension.
    names: Mutex<BTreeSet<String>>,
    /// With none, warnings wait to be taken.
    warn: Option<fn(&Diagnostic)>,
    warnings: Mutex<Vec<Diagnostic>>,
    /// What has been warned of, so that it is said once.
    warned: Mutex<BTreeSet<String>>,
}

/// While one lives, no other run can use the folder. The system frees it however the process ends.
pub type Lock = Arc<File>;

/// The part of a checkpoint that one case has to itself.
#[derive(Clone)]
pub struct CaseCheckpoint {
    pub checkpoint: Arc<Checkpoint>,
    _lock: Lock,
    number: usize,
    /// It is the same for every build.
    pub fingerprint: Fingerprint,
}

impl Checkpoint {
    pub fn new(folder: &Path, warn: Option<fn(&Diagnostic)>) -> Arc<Checkpoint> {
        let (lock, names, warnings, warned) = Default::default();
        Arc::new(Checkpoint { folder: folder.to_owned(), lock, names, warn, warnings, warned })
    }

    /// Makes the folder if there is none. Another run may have changed it since it was last locked.
    #[cfg(hosted)]
    pub fn lock(&self) -> Result<Lock, Diagnostic> {
        let (folder, mut held) = (&self.folder, locked(&self.lock));
        if let Some(lock) = held.upgrade() {
            return Ok(lock);
        }
        let failure = |error: std::io::Error| {
            error!("cannot keep a checkpoint in {}: {error}", folder.display()).blaming(ErrorKind::File)
        };
        fs::create_dir_all(folder).map_err(failure)?;
        // NFS locks only a file that is open for writing.
        let (path, reopen) = (folder.join(LOCK), |path| File::options().read(true).write(true).open(path));
        let lock =
            Arc::new(File::create_new(&path).or_else(|error| reopen(&path).map_err(|_| error)).map_err(failure)?);
        lock.try_lock().map_err(|error| match error {
            fs::TryLockError::WouldBlock => error!("another run is using the checkpoint {}", folder.display())
                .hint("wait for it to end, or give another folder"),
            fs::TryLockError::Error(error) => failure(error),
        })?;
        let names = fs::read_dir(folder).map_err(failure)?.flatten().flat_map(|entry| entry.file_name().into_string());
        *locked(&self.names) = names.filter(|name| name.ends_with(EXTENSION)).collect();
        *held = Arc::downgrade(&lock);
        Ok(lock)
    }

    #[cfg(not(hosted))]
    pub fn lock(&self) -> Result<Lock, Diagnostic> {
        Err(error!("there is no disk to keep a checkpoint on"))
    }

    pub fn of_case(self: &Arc<Self>, number: usize, fingerprint: Fingerprint) -> Result<CaseCheckpoint, Diagnostic> {
        Ok(CaseCheckpoint { checkpoint: self.clone(), _lock: self.lock()?, number, fingerprint })
    }

    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut locked(&self.warnings))
    }

    /// Names a file that begins with `kind`, if there are some and none of them begins with `own`.
    pub fn note_strangers(&self, kind: &str, own: &str) {
        if let (Some(other), None) = (self.names_from(kind).first(), self.names_from(own).first()) {
            self.note_stranger(&self.folder.join(other));
        }
    }

    pub fn note_stranger(&self, path: &Path) {
        let what = "was made for another spec, input, options or version, so it is not used here";
        self.warn_once("stranger", format!("the checkpoint {} {what}", path.display()));
    }

    fn names_from(&self, prefix: &str) -> Vec<String> {
        locked(&self.names).range(prefix.to_owned()..).take_while(|name| name.starts_with(prefix)).cloned().collect()
    }

    pub fn warn_once(&self, topic: &str, message: String) {
        if locked(&self.warned).insert(topic.to_owned()) {
            let warning = Diagnostic::warning(message).blaming(ErrorKind::File);
            match self.warn {
                Some(warn) => warn(&warning),
                None => locked(&self.warnings).push(warning),
            }
        }
    }
}

impl CaseCheckpoint {
    fn prefix(&self) -> String {
        format!("case-{}-{}-", self.number, self.fingerprint.short())
    }

    /// The names of the files that only this build can read begin so.
    fn build_prefix(&self) -> String {
        format!("{}{}-", self.prefix(), Fingerprint::of(()).short())
    }

    /// `key` is all else that the work depends on.
    pub fn log(&self, kind: &str, key: impl Hash) -> Log {
        let name = format!("{}{kind}", self.build_prefix());
        Log::open(&self.checkpoint, &name, Fingerprint::of((self.fingerprint, kind, key)))
    }

    /// The best solution so far, which any build can read.
    pub fn solution_log(&self) -> Log {
        Log::open(&self.checkpoint, &format!("{}{SOLUTION}", self.prefix()), self.fingerprint)
    }

    /// Names some work on a case of this number that cannot be used, unless there is work that can.
    pub fn note_strangers(&self) {
        let (checkpoint, solution) = (&self.checkpoint, format!("{}{SOLUTION}", self.prefix()));
        let mut all = checkpoint.names_from(&format!("case-{}-", self.number)).into_iter();
        if let (Some(other), []) =
            (all.find(|name| !name.starts_with(&solution)), &checkpoint.names_from(&self.build_prefix())[..])
        {
            checkpoint.note_stranger(&checkpoint.folder.join(other));
        }
    }

    pub fn has_work(&self) -> bool {
        !self.checkpoint.names_from(&self.prefix()).is_empty()
    }

    /// Frees the disk, once the answer itself is safely there.
    pub fn discard(&self) {
        for name in self.checkpoint.names_from(&self.prefix()) {
            let path = self.checkpoint.folder.join(&name);
            if log::is_ours(&path) && fs::remove_file(path).is_ok() {
                locked(&self.checkpoint.names).remove(&name);
            }
        }
    }
}
