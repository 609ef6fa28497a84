//! Rows of symbols: plain, spaced out, run-length encoded, or picked out from among titles.

use super::Reader;
use super::cursor::{Read, forms, is_blank, is_punctuation, plain};
use super::field::described;
use super::grid::{Draft, RowOrigin};
use crate::check::model::{Alphabet, GridCells, GridFormat};
use crate::value::Size;

pub struct Symbols<'a> {
    alphabet: &'a Alphabet,
    /// The runs of ASCII symbols, each as its first byte and the number after it.
    runs: Vec<(u8, u8)>,
}

impl<'a> Symbols<'a> {
    pub fn new(alphabet: &'a Alphabet) -> Symbols<'a> {
        let mut ascii: Vec<u8> =
            alphabet.symbols.iter().filter(|symbol| symbol.is_ascii()).map(|&symbol| symbol as u8).collect();
        ascii.sort_unstable();
        Symbols {
            alphabet,
            runs: ascii.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run.len() as u8 - 1)).collect(),
        }
    }

    /// Whether every byte is a symbol as it stands. Counting, with no early exit, lets the compiler use vectors.
    fn spell(&self, bytes: &[u8]) -> bool {
        bytes.chunks(224).all(|chunk| {
            let in_run = |&(first, more): &(u8, u8)| {
                chunk.iter().fold(0u8, |count, byte| count + u8::from(byte.wrapping_sub(first) <= more))
            };
            self.runs.iter().map(in_run).sum::<u8>() == chunk.len() as u8
        })
    }

    fn has(&self, symbol: char) -> bool {
        self.alphabet.code(symbol).is_some()
    }
}

impl Reader<'_> {
    /// The code of the symbol at this offset of the line.
    pub(super) fn symbol(&self, alphabet: &Alphabet, at: usize, symbol: char, name: &str) -> Read<u8> {
        let here = at..at + symbol.len_utf8();
        match (alphabet.code(symbol), forms(symbol).find_map(|form| alphabet.code(form))) {
            (Some(code), _) => Ok(code),
            (None, Some(code)) => self.cursor.tolerate(here, "a symbol in another form").map(|()| code),
            _ => Err(self.cursor.unexpected(here, &format!("{} in `{name}`", described(&alphabet.symbols))).into()),
        }
    }

    pub(super) fn row(&mut self, symbols: &Symbols, width: Option<usize>, name: &str, draft: &mut Draft) -> Read<()> {
        let (line, before) = (&self.cursor.line, draft.codes.len());
        let mut origin = RowOrigin { line: self.cursor.number, column: 0, stride: Some(1) };
        if symbols.spell(line.as_bytes()) && !line.ends_with(' ') {
            draft.codes.extend_from_slice(line.as_bytes());
        } else {
            let is_gap = |c: char| {
                !symbols.has(c) && (is_blank(c) && !symbols.has(' ') || is_punctuation(c) && !symbols.has(plain(c)))
            };
            let visible = line.trim_end_matches(|c| is_blank(c) || is_gap(c));
            // Spaces that are cells count up to the row's width.
            let stated = width
                .filter(|_| symbols.has(' '))
                .map_or(0, |width| line.char_indices().nth(width).map_or(line.len(), |(at, _)| at));
            let text = &line[..visible.len().max(stated)];
            let cells: Vec<(usize, (usize, char))> =
                text.char_indices().enumerate().filter(|&(_, (_, c))| !is_gap(c)).collect();
            for &(_, (at, symbol)) in &cells {
                draft.codes.push(self.symbol(symbols.alphabet, at, symbol, name)?);
            }
            let apart = |two: &[(usize, (usize, char))]| two[1].0 - two[0].0 > 1;
            if let Some(odd) = cells.windows(2).find(|two| apart(two) != apart(&cells)) {
                let error = self.cursor.error(
                    odd[0].1.0..odd[1].1.0,
                    format!("some cells of this row of `{name}` are set apart, and some are not"),
                );
                return Err(error
                    .hint("each cell is one character: put a space between all of them, or between none")
                    .into());
            }
            if cells.len() < line.chars().count() {
                self.cursor.tolerate(0..line.len(), "blanks in or around a row")?;
            }
            origin.column = cells.first().map_or(0, |first| first.0);
            origin.stride = Some(cells.get(1).map_or(1, |second| second.0 - origin.column));
        }
        draft.widths.push(draft.codes.len() - before);
        draft.origins.push(origin);
        Ok(())
    }

    /// A line in which `3#` stands for `###`, and `|` ends a row.
    pub(super) fn run_length_rows(&mut self, symbols: &Symbols, name: &str, draft: &mut Draft) -> Read<()> {
        let is_syntax = |c: char| (c.is_ascii_digit() || c == '|') && !symbols.has(c);
        if !self.cursor.line.contains(is_syntax) {
            return self.row(symbols, None, name, draft);
        }
        let text = self.cursor.line.trim_end_matches(|c| is_blank(c) || c == '|');
        let (mut count, mut row_start, mut column) = (None::<usize>, draft.codes.len(), 0);
        for (at, symbol) in text.char_indices().chain([(text.len(), '|')]) {
            match symbol.to_digit(10) {
                Some(digit) if is_syntax(symbol) => {
                    count = Some((count.unwrap_or(0) * 10 + digit as usize).min(Size::MAX_CELLS + 1))
                }
                _ if count == Some(0) || count.is_some() && is_syntax(symbol) => {
                    return Err(self
                        .cursor
                        .error(at - 1..at, "expected a count of at least 1, and a symbol after it")
                        .into());
                }
                _ if is_syntax(symbol) || at == text.len() => {
                    draft.widths.push(draft.codes.len() - std::mem::replace(&mut row_start, draft.codes.len()));
                    draft.origins.push(RowOrigin { line: self.cursor.number, column, stride: Some(0) });
                    column = at + 1;
                }
                _ if draft.codes.len() + count.unwrap_or(1) > Size::MAX_CELLS => {
                    return Err(self.too_many_cells().into());
                }
                _ => draft.codes.extend(std::iter::repeat_n(
                    self.symbol(symbols.alphabet, at, symbol, name)?,
                    count.take().unwrap_or(1),
                )),
            }
        }
        Ok(())
    }

    /// Whether the current line is a row, sound or damaged, and not a title or a comment. A damaged row must fail when
    /// it is read: taken for a title, it would cut its board in two.
    fn is_marked_row(&self, format: &GridFormat, follows_row: bool) -> bool {
        let (Some(marker), GridCells::Symbols(_, alphabet)) = (format.marker, &format.cells) else { return false };
        let text = self.cursor.line.trim_matches(is_blank);
        let known = |c: &char| forms(*c).any(|form| alphabet.code(form).is_some());
        let counts = format.run_length && text.contains('|')
            || !text.ends_with(|c: char| c.is_ascii_digit()) && format.run_length;
        let visible = || text.chars().filter(|&c| !is_blank(c) && !(counts && (c.is_ascii_digit() || c == '|')));
        let (symbols, others) = (visible().filter(known).count(), visible().filter(|c| !known(c)).count());
        let opens_with_marker = text.trim_start_matches(|c| c != marker && known(&c)).starts_with(marker);
        let is_comment = text.starts_with(';') && !known(&';');
        text.chars().any(|c| plain(c) == marker)
            && !is_comment
            && (symbols > others || follows_row && opens_with_marker)
    }

    pub(super) fn find_marked_row(&mut self, format: &GridFormat) -> Read<bool> {
        while self.cursor.load()? {
            if self.is_marked_row(format, false) {
                return Ok(true);
            }
            self.cursor.drop_line();
        }
        Ok(false)
    }

    pub(super) fn marked_rows(
        &mut self,
        format: &GridFormat,
        alphabet: &Alphabet,
        name: &str,
        draft: &mut Draft,
    ) -> Read<()> {
        if !self.find_marked_row(format)? {
            return Err(self.cursor.cut_off(&format!("the grid `{name}`")).into());
        }
        let symbols = Symbols::new(alphabet);
        while self.cursor.load()? && self.is_marked_row(format, true) {
            match format.run_length {
                true => self.run_length_rows(&symbols, name, draft)?,
                false => self.row(&symbols, None, name, draft)?,
            }
            if draft.codes.len() > Size::MAX_CELLS {
                return Err(self.too_many_cells().into());
            }
            self.cursor.drop_line();
        }
        if self.finished {
            self.find_marked_row(format)?;
        }
        Ok(())
    }
}
