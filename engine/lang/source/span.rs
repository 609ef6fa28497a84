use std::ops::Range;

/// One of the files that a spec is made of. The default is the file that was asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u16);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// In the default file.
    pub fn new(start: usize, end: usize) -> Span {
        Span { file: FileId::default(), start: start as u32, end: end as u32 }
    }

    pub fn in_file(self, file: FileId) -> Span {
        Span { file, ..self }
    }

    /// The least span that holds both, or this one if the other is in another file.
    pub fn to(self, other: Span) -> Span {
        let other = if other.file == self.file { other } else { self };
        Span { start: self.start.min(other.start), end: self.end.max(other.end), ..self }
    }

    pub fn contains(self, other: Span) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}
