//! Boards that stand among titles and comments, and are told from them by a symbol that every row has.

use super::Reader;
use super::cursor::Read;
use super::forms::{forms, is_blank, plain};
use super::grid::Draft;
use super::rows::Symbols;
use crate::lang::{GridCells, GridFormat};

impl Reader<'_> {
    /// Whether the current line is a row, sound or damaged, and not a title or a comment. A damaged row must fail when
    /// it is read: taken for a title, it would cut its board in two.
    fn is_marked_row(&self, format: &GridFormat, follows_row: bool) -> bool {
        let (Some(marker), GridCells::Symbols(_, alphabet)) = (format.marker, &format.cells) else { return false };
        let text = self.cursor.line.trim_matches(is_blank);
        let (is_known, is_marker) =
            (|c: char| forms(c).any(|form| alphabet.code(form).is_some()), |c| plain(c) == marker);
        if !text.contains(is_marker) {
            return false;
        } else if text.chars().all(is_known) {
            return true;
        }
        let is_framed = text.trim_start_matches(|c| !is_marker(c) && is_known(c)).starts_with(is_marker);
        let has_word = text.split(|c: char| !c.is_alphabetic() || is_known(c)).any(|word| word.chars().count() >= 3);
        // A whole level on one line has no row above it to go by, and would be passed over in silence.
        let parts_with_marker = || text.split('|').filter(|part| part.contains(is_marker)).count();
        if format.run_length && !text.starts_with(';') && parts_with_marker() >= 3 {
            return true;
        } else if has_word {
            // A row with words before, in or after it still has one of its ends.
            let opens_as_row = is_framed && text.matches(is_marker).count() > 1;
            let closes_as_row = text.strip_suffix(is_marker).is_some_and(|rest| rest.ends_with(is_known));
            return follows_row && (opens_as_row || closes_as_row && !text.starts_with(';'));
        } else if text.starts_with(';') && !is_known(';') {
            return follows_row && text[1..].chars().all(is_known);
        }
        let has_counts = format.run_length && (text.contains('|') || !text.ends_with(|c: char| c.is_ascii_digit()));
        let visible = || text.chars().filter(|&c| !is_blank(c) && !(has_counts && (c.is_ascii_digit() || c == '|')));
        2 * visible().filter(|&c| is_known(c)).count() > visible().count()
            || follows_row && (is_framed || text.ends_with(is_marker))
    }

    pub(super) fn find_marked_row(&mut self, format: &GridFormat) -> Read<bool> {
        self.cursor.expects_prose = true;
        while self.cursor.load()? && !self.is_marked_row(format, false) {
            self.cursor.drop_line();
        }
        self.cursor.expects_prose = false;
        self.cursor.load()
    }

    pub(super) fn marked_rows(
        &mut self,
        format: &GridFormat,
        symbols: &Symbols,
        name: &str,
        draft: &mut Draft,
    ) -> Read<()> {
        if !self.find_marked_row(format)? {
            return Err(self.cursor.cut_off(&format!("the grid `{name}`")).into());
        }
        self.cursor.expects_prose = true;
        while self.cursor.load()? && (draft.widths.is_empty() || self.is_marked_row(format, true)) {
            self.symbol_line(format, symbols, None, name, draft)?;
            self.cursor.drop_line();
        }
        self.cursor.expects_prose = false;
        if self.finished {
            self.find_marked_row(format)?;
        }
        Ok(())
    }
}
