//! The errors and warnings found so far. Checking goes on after a mistake, so that several are reported together.

use crate::lang::Diagnostic;

/// Checking stops after this many errors.
pub const MAX_ERRORS: usize = 50;

/// `Err(None)` follows from a mistake that has been reported already.
pub type Checked<T> = Result<T, Option<Diagnostic>>;

pub fn fail<T>(error: Diagnostic) -> Checked<T> {
    Err(Some(error))
}

#[derive(Default)]
pub struct Mistakes {
    pub errors: Vec<Diagnostic>,
    /// Those that only `check` and the editor show, and those that every command does.
    pub warnings: Vec<Diagnostic>,
    pub cautions: Vec<Diagnostic>,
}

impl Mistakes {
    pub fn is_full(&self) -> bool {
        self.errors.len() >= MAX_ERRORS
    }

    /// A `def` is checked at each of its uses, so the same error may come many times.
    pub fn add(&mut self, error: Diagnostic) {
        if !self.is_full()
            && !self.errors.iter().any(|known| known.span == error.span && known.message == error.message)
        {
            self.errors.push(error);
        }
    }

    pub fn caution(&mut self, warning: Diagnostic) {
        if self.cautions.len() < MAX_ERRORS && self.cautions.iter().all(|known| known.span != warning.span) {
            self.cautions.push(warning);
        }
    }

    /// The value, or nothing once the mistake is recorded.
    pub fn report<T>(&mut self, result: Checked<T>) -> Option<T> {
        result.map_err(|error| error.map(|error| self.add(error))).ok()
    }
}
