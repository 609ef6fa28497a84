//! Notes on a reading that is likely to be the one meant, and may not be.

use super::Reader;
use super::cursor::Cursor;
use crate::lang::Diagnostic;

/// Each is noted once for an input.
#[derive(Clone, Copy, PartialEq)]
pub enum Doubt {
    LetterCase,
    Figures,
    Row,
    /// Symbols with no marker that touch no board are read as one, or passed over.
    Board,
    Prose,
    TrailingComma,
}

impl Reader<'_> {
    pub(super) fn doubt(&mut self, doubt: Doubt, note: impl FnOnce(&Cursor) -> Diagnostic) {
        if !self.doubts.contains(&doubt) {
            self.doubts.push(doubt);
            self.notes.push(note(&self.cursor));
        }
    }
}
