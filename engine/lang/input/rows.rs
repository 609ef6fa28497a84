//! Rows of symbols, plain or spaced out.

use super::Reader;
use super::cursor::Read;
use super::field::described;
use super::forms::{Letters, forms, is_blank, is_punctuation, other_case, plain};
use super::grid::Draft;
use super::origin::{Place, Spacing};
use crate::lang::{Alphabet, Diagnostic, GridCells, GridFormat, Legend, Severity, Size, Value};
use std::ops::Range;

/// Asks for a symbol to be drawn as an emoji, and is no cell.
const EMOJI_STYLE: char = '\u{fe0f}';

/// What the earlier rows of a grid were like. Where no width is given, only a row that is like them can be trusted.
#[derive(Default)]
pub struct Manner {
    are_cells_apart: Option<bool>,
    /// The indentation up to its last tab.
    margin: Option<String>,
    letters: Letters,
}

pub struct Symbols<'a> {
    pub alphabet: &'a Alphabet,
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

    pub fn has(&self, symbol: char) -> bool {
        self.alphabet.code(symbol).is_some()
    }
}

impl Reader<'_> {
    /// The code of the symbol at this offset of the line.
    pub(super) fn symbol(&self, alphabet: &Alphabet, at: usize, symbol: char, name: &str) -> Read<u8> {
        if let Some(code) = alphabet.code(symbol) {
            return Ok(code);
        }
        let here = at..at + symbol.len_utf8();
        match forms(symbol).find_map(|form| alphabet.code(form)) {
            Some(code) => self.cursor.tolerate(here, "a symbol in another form").map(|()| code),
            _ => Err(self.cursor.unexpected(here, &format!("{} in `{name}`", described(&alphabet.symbols))).into()),
        }
    }

    /// Reads the rows of one line.
    pub(super) fn symbol_line(
        &mut self,
        format: &GridFormat,
        symbols: &Symbols,
        width: Option<usize>,
        name: &str,
        draft: &mut Draft,
    ) -> Read<()> {
        match format.run_length {
            true => self.run_length_rows(symbols, name, draft)?,
            false => self.row(symbols, width, name, draft)?,
        }
        if draft.codes.len() > Size::MAX_CELLS {
            return Err(self.too_many_cells().into());
        }
        if let (true, GridCells::Symbols(legend, _)) = (draft.has_names, &format.cells) {
            self.watch_case(symbols, legend, name, &mut draft.manner.letters)?;
        }
        Ok(())
    }

    pub(super) fn row(&mut self, symbols: &Symbols, width: Option<usize>, name: &str, draft: &mut Draft) -> Read<()> {
        let (line, before) = (&self.cursor.line, draft.codes.len());
        let cells = self.cells_of_line(symbols, width, name, &mut draft.manner)?;
        if cells.len() < line.len() {
            self.cursor.tolerate(0..line.len(), "blanks around a row")?;
        }
        let (text, column) = (&line[cells.clone()], line[..cells.start].chars().count());
        let stride = if symbols.spell(text.as_bytes()) {
            draft.codes.extend_from_slice(text.as_bytes());
            1
        } else {
            self.cursor.budget().room_for(text.len())?;
            self.cells_one_by_one(symbols, cells, name, &mut draft.codes)?
        };
        let found = draft.codes.len() - before;
        if draft.is_unsized && found > 1 && *draft.manner.are_cells_apart.get_or_insert(stride > 1) != (stride > 1) {
            let message = format!("some rows of `{name}` have their cells set apart, and some do not");
            return Err(self
                .cursor
                .error(0..line.len(), message)
                .hint("this grid has no line that gives its size")
                .into());
        }
        draft.widths.push(found);
        draft.origins.push(Place { line: self.cursor.number, spacing: Spacing::Even { column, stride } });
        Ok(())
    }

    /// The part of the line from its first cell to its last.
    fn cells_of_line(
        &self,
        symbols: &Symbols,
        width: Option<usize>,
        name: &str,
        manner: &mut Manner,
    ) -> Read<Range<usize>> {
        let line = &self.cursor.line;
        let is_spare =
            |c: char| c == ' ' || !symbols.has(c) && (is_blank(c) || is_punctuation(c) && !symbols.has(plain(c)));
        let end = line.trim_end_matches(is_spare).len();
        let indent = line[..end].find(|c| !is_blank(c) || c != ' ' && symbols.has(c)).unwrap_or(end);
        if !symbols.has(' ') {
            return Ok(indent..end);
        }
        // Spaces are cells, up to the row's width. Tabs are no number of cells, so they must be the same in every row.
        let start = line[..indent].rfind('\t').map_or(0, |at| at + 1);
        if end > 0 && *manner.margin.get_or_insert_with(|| line[..start].to_owned()) != line[..start] {
            let error =
                self.cursor.error(0..start, format!("the rows of `{name}` are not all indented by the same tabs"));
            return Err(error.hint("a space is a cell here, and a tab could be any number of them: use spaces").into());
        }
        let stated =
            width.map_or(0, |width| line[start..].char_indices().nth(width).map_or(line.len(), |(at, _)| start + at));
        Ok(start..end.max(stated))
    }

    /// Reads cells that are set apart, or not plain ASCII. Returns the characters from the first to the second.
    fn cells_one_by_one(&self, symbols: &Symbols, cells: Range<usize>, name: &str, codes: &mut Vec<u8>) -> Read<usize> {
        let is_gap = |c: char| is_blank(c) && !symbols.has(' ') || is_punctuation(c) && !symbols.has(plain(c));
        let (mut stride, mut gap, mut marks, mut last_cell) = (None, 0, 0, None);
        for (at, c) in self.cursor.line[cells.clone()].char_indices().map(|(at, c)| (cells.start + at, c)) {
            if !symbols.has(c) && (c == EMOJI_STYLE || is_gap(c)) {
                self.cursor.tolerate(at..at + 1, "something between the cells of a row")?;
                (gap, marks) = (gap + usize::from(c != EMOJI_STYLE), marks + usize::from(is_punctuation(c)));
                if marks > usize::from(last_cell.is_some()) {
                    return Err(self
                        .cursor
                        .error(at..at + 1, format!("expected a cell of `{name}`, found an empty field"))
                        .into());
                }
                continue;
            }
            codes.push(self.symbol(symbols.alphabet, at, c, name)?);
            if let Some(last) = last_cell.replace(at).filter(|_| (*stride.get_or_insert(gap + 1) > 1) != (gap > 0)) {
                let message = format!("some cells of this row of `{name}` are set apart, and some are not");
                let hint = "each cell is one character: put a space between all of them, or between none";
                return Err(self.cursor.error(last..at, message).hint(hint).into());
            }
            (gap, marks) = (0, 0);
        }
        Ok(stride.unwrap_or(1))
    }

    /// In a legend where letters name things, another letter case is accepted only as far as it cannot mislead.
    fn watch_case(&mut self, symbols: &Symbols, legend: &Legend, name: &str, letters: &mut Letters) -> Read<()> {
        let has_twin = |c: char| other_case(c).is_some_and(|twin| symbols.has(twin));
        for (at, written) in self.cursor.line.char_indices().filter(|(_, c)| c.is_alphabetic()) {
            let Some(meant) = std::iter::once(written).chain(forms(written)).find(|&c| symbols.has(c)) else {
                continue;
            };
            let is_name = || {
                legend.iter().any(|(_, class)| {
                    names(class) && class.as_slice().is_some_and(|all| all.contains(&Value::symbol(meant)))
                })
            };
            if letters.clash(written, meant) && is_name() {
                return Err(both_cases(self.cursor.error(at..at + 1, ""), meant, name).into());
            }
            if plain(written) != meant && !std::mem::replace(&mut self.has_noted_case, true) {
                let twins: Vec<char> = symbols.alphabet.symbols.iter().copied().filter(|&c| has_twin(c)).collect();
                let mut note = self.cursor.error(at..at + 1, format!("`{written}` was read as `{meant}`"));
                note.severity = Severity::Note;
                let kept = || note.note(format!("{} is always read as it is written", described(&twins)));
                self.notes.extend((!twins.is_empty()).then(kept));
            }
        }
        Ok(())
    }
}

/// Whether a class of a legend has so many letters that each must stand for a thing of its own.
pub fn names(class: &Value) -> bool {
    let is_letter = |symbol: &&Value| matches!(symbol, Value::Text(text) if text.chars().all(char::is_alphabetic));
    class.as_slice().unwrap_or_default().iter().filter(is_letter).nth(2).is_some()
}

pub fn both_cases(mut place: Diagnostic, letter: char, name: &str) -> Diagnostic {
    place.message = format!("`{name}` has `{letter}` in both letter cases, which could be one thing or two");
    place.hint("write one thing in one case, and give another thing another letter")
}
