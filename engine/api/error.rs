use crate::lang::Diagnostic;
use crate::limits::{Halt, Limit};
use std::fmt;

/// A mistake in a spec, an input or the options; or a limit that stopped work other than a search.
///
/// It prints as the `engine` command would print it, with the line at fault.
#[derive(Clone)]
pub struct Error(Cause);

#[derive(Clone)]
enum Cause {
    Mistakes(Vec<Diagnostic>),
    Limit(Limit),
}

impl Error {
    pub(super) fn of(halt: impl Into<Halt>) -> Error {
        match halt.into() {
            Halt::Fault(fault) => Error::several(vec![fault]),
            Halt::Limit(limit) => Error(Cause::Limit(limit)),
        }
    }

    pub(super) fn several(mistakes: Vec<Diagnostic>) -> Error {
        Error(Cause::Mistakes(mistakes))
    }

    /// The limit that was reached, if nothing was at fault.
    pub fn limit(&self) -> Option<Limit> {
        if let Cause::Limit(limit) = self.0 { Some(limit) } else { None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&match &self.0 {
            Cause::Mistakes(all) => all.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"),
            Cause::Limit(Limit::Time) => "stopped by the time limit".to_owned(),
            Cause::Limit(Limit::States) => "stopped by the limit on states".to_owned(),
            Cause::Limit(Limit::Memory | Limit::Disk) => "stopped for lack of room".to_owned(),
            Cause::Limit(Limit::Interrupted) => "interrupted".to_owned(),
        })
    }
}

/// The same as `Display`, so that `unwrap` and `main` show the message.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
