//! Byte offsets to and from the protocol's positions, whose columns count UTF-16 units.

use crate::lang::source::Span;
use lsp_types::{Position, Range};

pub struct Lines {
    starts: Vec<usize>,
    /// 1 if the editor's text begins with a byte order mark, which ours lacks.
    mark: u32,
}

impl Lines {
    pub fn new(text: &str, has_mark: bool) -> Lines {
        let starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Lines { starts, mark: u32::from(has_mark) }
    }

    fn margin(&self, line: usize) -> u32 {
        if line == 0 { self.mark } else { 0 }
    }

    fn position(&self, text: &str, offset: u32) -> Position {
        let offset = text.floor_char_boundary(offset as usize);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        Position::new(line as u32, self.margin(line) + text[self.starts[line]..offset].encode_utf16().count() as u32)
    }

    pub fn range(&self, text: &str, span: Span) -> Range {
        Range::new(self.position(text, span.start), self.position(text, span.end))
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub fn offset(&self, text: &str, position: Position) -> usize {
        let Some(&start) = self.starts.get(position.line as usize) else { return text.len() };
        let mut column = self.margin(position.line as usize);
        let is_there = |c: char| {
            column += c.len_utf16() as u32;
            c == '\n' || column > position.character
        };
        text[start..].find(is_there).map_or(text.len(), |length| start + length)
    }
}
