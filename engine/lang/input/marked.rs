//! Boards that stand among titles and comments, and are told from them by a symbol that most rows have.

use super::Reader;
use super::cursor::Read;
use super::doubt::Doubt;
use super::forms::{forms, is_blank, is_separator, plain};
use super::grid::Draft;
use super::rows::Symbols;
use super::run_length::is_run_syntax;
use super::titles::Prose;
use crate::lang::{Cases, GridCells, GridFormat};
use crate::limits::Halt;

/// A shorter line of symbols is more often a title than a row.
const SHORT: usize = 3;
/// So many lines of symbols with no marker may be a diagram in a comment. More are a board.
const MAX_DIAGRAM_ROWS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Line {
    /// Sound or damaged. A damaged row must fail when it is read: taken for a title, it would cut its board in two.
    Row,
    /// Symbols alone, with no marker. It is a row of any board that it touches.
    Unmarked,
    /// The same, but it may be a rule between two boards, such as `-----`, or a title that only resembles a row, such as `1.`.
    Doubtful,
    Prose,
}

fn classify(line: &str, format: &GridFormat, follows_row: bool) -> Line {
    let (Some(marker), GridCells::Symbols(_, alphabet)) = (format.marker, &format.cells) else { return Line::Prose };
    let text = line.trim_matches(is_blank);
    let is_known = |c: char| forms(c).any(|form| alphabet.code(form).is_some());
    let is_encoded = |c: char| is_known(c) || is_separator(c) || format.run_length && is_run_syntax(c);
    if text.starts_with("::") && !is_known(':') {
        Line::Prose
    } else if text.contains(|c| plain(c) == marker) {
        let is_row = text.chars().all(is_known) || looks_like_row(text, marker, &is_known, format, follows_row);
        if is_row { Line::Row } else { Line::Prose }
    } else if !text.contains(|c| is_known(c) && !is_blank(c))
        || !text.chars().all(is_encoded)
        || text.starts_with(';') && !is_known(';')
    {
        Line::Prose
    } else if is_rule(text) || !text.chars().all(|c| alphabet.code(plain(c)).is_some()) {
        Line::Doubtful
    } else {
        Line::Unmarked
    }
}

fn is_rule(text: &str) -> bool {
    "-=_~*+".chars().any(|stroke| text.chars().all(|c| c == stroke || c == ' '))
}

/// Whether a line with no marker is as wide as the row beside it, and mostly symbols; or is such a row with more after it.
fn is_damaged_row(line: &str, beside: &str, format: &GridFormat) -> bool {
    let GridCells::Symbols(_, alphabet) = &format.cells else { return false };
    let is_known = |c: char| forms(c).any(|form| alphabet.code(form).is_some());
    let (line, width) = (line.trim_end(), beside.trim_end().chars().count());
    let is_mostly_symbols = |text: &str| {
        text.chars().count() == width && 2 * text.chars().filter(|&c| is_known(c)).count() > width && !is_wordy(text)
    };
    // Where a space is a cell, a title such as `-- 5 --` is mostly symbols too.
    let is_spaced_title = is_known(' ') && line.trim_start().contains(' ');
    let head = line.split(' ').next().filter(|head| head.len() < line.len() && head.chars().all(is_known));
    let is_prose = line.starts_with(';') || is_spaced_title || format.run_length && line.contains(is_run_syntax);
    width >= SHORT && !is_prose && (is_mostly_symbols(line) || head.is_some_and(is_mostly_symbols))
}

/// Whether a line reads as words or a number, even if a legend has all its letters.
fn is_wordy(line: &str) -> bool {
    let is_word = |word: &str| {
        word.chars().count() >= SHORT
            && word.chars().all(char::is_alphabetic)
            && word.to_lowercase().contains(['a', 'e', 'i', 'o', 'u', 'y'])
            && word.chars().skip(1).all(char::is_lowercase)
            && word.chars().any(|c| !word.ends_with(c))
    };
    line.split_whitespace().any(|word| is_word(word.trim_end_matches(['.', ':'])))
        || line.trim().chars().all(|c| c.is_ascii_digit())
}

/// For a line that has the marker, and something besides symbols.
fn looks_like_row(
    text: &str,
    marker: char,
    is_known: &dyn Fn(char) -> bool,
    format: &GridFormat,
    follows_row: bool,
) -> bool {
    let is_marker = |c| plain(c) == marker;
    let is_framed = text.trim_start_matches(|c| !is_marker(c) && is_known(c)).starts_with(is_marker);
    let is_word = |word: &str| word.chars().count() >= 3 && word.chars().filter(|&c| !is_known(c)).count() >= 2;
    // A whole level on one line has no row above it to go by, and would be passed over in silence.
    let parts_with_marker = || text.split('|').filter(|part| part.contains(is_marker)).count();
    if format.run_length && !text.starts_with(';') && parts_with_marker() >= 3 {
        return true;
    } else if text.split(|c: char| !c.is_alphabetic()).any(is_word) {
        // A row with words before, in or after it still has one of its ends.
        let opens_as_row = is_framed && text.matches(is_marker).count() > 1;
        let closes_as_row = text.strip_suffix(is_marker).is_some_and(|rest| rest.ends_with(is_known));
        return follows_row && (opens_as_row || closes_as_row && !text.starts_with(';'));
    } else if text.starts_with(';') && !is_known(';') {
        return follows_row && text[1..].chars().all(is_known);
    }
    let has_counts = format.run_length && (text.contains('|') || !text.ends_with(|c: char| c.is_ascii_digit()));
    let visible = || text.chars().filter(|&c| !(is_blank(c) || has_counts && is_run_syntax(c)));
    2 * visible().filter(|&c| is_known(c)).count() > visible().count()
        || follows_row && (is_framed || text.ends_with(is_marker))
}

impl Reader<'_> {
    /// `above` is the text of the board so far.
    fn is_at_row(&mut self, format: &GridFormat, above: &str) -> Read<bool> {
        let line = self.cursor.line.clone();
        let is_row = match classify(&line, format, !above.is_empty()) {
            Line::Row => return Ok(true),
            Line::Prose if line.trim_matches(is_blank).is_empty() => false,
            Line::Prose => self.is_damaged_beside_row(format, above, &line)?,
            _ if self.is_trial => return Ok(true),
            Line::Unmarked if self.holds_one_grid() && self.is_stroke_between_walls(format, above, &line)? => {
                self.is_better_as_row(format, above, &line)?
            }
            Line::Unmarked => !above.is_empty() || self.opens_board(format, &line)?,
            Line::Doubtful if self.holds_one_grid() => {
                self.is_better_as_row(format, above, &line)?
                    || !is_rule(line.trim()) && self.is_damaged_beside_row(format, above, &line)?
            }
            Line::Doubtful => {
                !is_rule(line.trim()) && self.row_beside(format, above)?.is_some_and(|row| row.len() == line.len())
            }
        };
        if is_row
            && (is_rule(line.trim())
                || line.trim_end().chars().count() < SHORT
                || is_wordy(&line) && line.contains(char::is_alphabetic))
        {
            self.doubt(Doubt::Row, |cursor| {
                let note =
                    cursor.remark(0..line.len(), "this line is read as a row, since it has only the grid's symbols");
                note.hint("if it is none, put `;` before it, or part it from the board by a blank line")
            });
        }
        Ok(is_row)
    }

    /// For a line of symbols with no marker. If none of the lines that follow it has one either, they may be prose.
    fn opens_board(&mut self, format: &GridFormat, line: &str) -> Read<bool> {
        let mut rows = vec![line.to_owned()];
        while let Some(next) = self.cursor.line_ahead(rows.len() - 1)? {
            match classify(&next, format, true) {
                Line::Prose if is_damaged_row(&next, line, format) => return Ok(true),
                Line::Prose => break,
                kind if kind == Line::Row || rows.len() == MAX_DIAGRAM_ROWS => return Ok(true),
                _ => rows.push(next),
            }
        }
        let is_title = rows.len() == 1 && (line.trim().chars().count() == 1 || is_wordy(line));
        if is_title || rows.iter().all(|row| is_wordy(row) && row.contains(char::is_alphabetic)) {
            return Ok(false);
        }
        let is_board = !self.holds_one_grid() || self.is_case(&(rows.join("\n") + "\n"))?;
        let (doubt, remark) = match is_board {
            true => (Doubt::Board, "a board begins here, though none of its rows has the marker"),
            false => (Doubt::Prose, "this is passed over, since it has no marker and is no valid board"),
        };
        if is_board || rows.len() > 1 {
            self.doubt(doubt, |cursor| {
                cursor.remark(0..line.len(), remark).hint("if it is a comment, put `;` before it")
            });
        }
        Ok(is_board)
    }

    fn is_damaged_beside_row(&mut self, format: &GridFormat, above: &str, line: &str) -> Read<bool> {
        Ok(self.row_beside(format, above)?.is_some_and(|row| is_damaged_row(line, &row, format)))
    }

    /// The row above this line or, if it would be the first, the one below.
    fn row_beside(&mut self, format: &GridFormat, above: &str) -> Read<Option<String>> {
        match above.lines().next_back() {
            Some(row) => Ok(Some(row.to_owned())),
            None => Ok(self.cursor.line_ahead(0)?.filter(|next| classify(next, format, false) != Line::Prose)),
        }
    }

    /// Whether the line repeats one sign, such as `......`, and the rows above and below it have only the marker.
    fn is_stroke_between_walls(&mut self, format: &GridFormat, above: &str, line: &str) -> Read<bool> {
        let is_wall = |row: &str| row.trim().chars().all(|c| is_blank(c) || Some(plain(c)) == format.marker);
        let is_stroke = line.trim().chars().all(|c| line.trim().starts_with(c) && c.is_ascii_punctuation());
        Ok(is_stroke
            && above.lines().next_back().is_some_and(is_wall)
            && self.cursor.line_ahead(0)?.is_some_and(|below| is_wall(&below)))
    }

    fn holds_one_grid(&self) -> bool {
        self.outline.reads.is_some_and(|(first, last)| first == last)
            && matches!(self.case.spec.cases, Cases::One | Cases::Each { until: None })
    }

    /// A doubtful line is no row only if the board is no case with it, and what stands on each side is one by itself.
    fn is_better_as_row(&mut self, format: &GridFormat, above: &str, line: &str) -> Read<bool> {
        if !above.is_empty() && !self.is_case(above)? {
            return Ok(true);
        }
        let (mut between, mut below) = (String::new(), String::new());
        for index in 0.. {
            let Some(next) = self.cursor.line_ahead(index)? else { break };
            match classify(&next, format, !below.is_empty()) {
                Line::Prose => break,
                Line::Doubtful if below.is_empty() => between.extend([&next, "\n"]),
                Line::Doubtful if self.is_case(&below)? => break,
                _ => below.extend([&next, "\n"]),
            }
        }
        if above.is_empty() && below.is_empty() {
            return Ok(false);
        }
        // A title such as `12b` could be read as a run, but not beside rows that have none.
        let has_runs = |text: &str| format.run_length && text.contains(|c: char| c.is_ascii_digit());
        let fits = !has_runs(line) || has_runs(above) || has_runs(&below);
        Ok(!below.is_empty() && !self.is_case(&below)?
            || fits && self.is_case(&format!("{above}{line}\n{between}{below}"))?)
    }

    fn is_case(&self, rows: &str) -> Read<bool> {
        let mut trial = Reader::new(&self.case.spec, "", rows.as_bytes(), &self.settings, &self.cursor.limits);
        trial.is_trial = true;
        match trial.next() {
            Some(Err(Halt::Limit(limit))) => Err(limit.into()),
            read => Ok(matches!(read, Some(Ok(_)))),
        }
    }

    pub(super) fn find_marked_row(&mut self, format: &GridFormat) -> Read<bool> {
        self.cursor.expects_prose = true;
        while self.cursor.load()? && !self.is_at_row(format, "")? {
            self.note_opening_line();
            self.prose.add(&self.cursor.line);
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
        self.take_title();
        let mut above = String::new();
        self.cursor.expects_prose = true;
        while self.cursor.load()? && (above.is_empty() || self.is_at_row(format, &above)?) {
            self.note_opening_line();
            self.symbol_line(format, symbols, None, name, draft)?;
            above.extend([&self.cursor.line, "\n"]);
            self.cursor.drop_line();
        }
        self.read_notes_below(format)?;
        self.cursor.expects_prose = false;
        if self.finished {
            self.find_marked_row(format)?;
        }
        Ok(())
    }

    /// Lines such as `Title: Yard` and `Author: Ann` that stand right below a board are about that board.
    fn read_notes_below(&mut self, format: &GridFormat) -> Read<()> {
        let mut notes = Prose::default();
        while self.cursor.load()?
            && Prose::is_keyed(&self.cursor.line)
            && classify(&self.cursor.line, format, false) == Line::Prose
        {
            notes.add(&self.cursor.line);
            self.cursor.drop_line();
        }
        match self.has_stated_title {
            // In this pack such lines stand above their boards.
            true => self.prose = notes,
            false => self.case.title = notes.stated.or(self.case.title.take()),
        }
        Ok(())
    }
}
