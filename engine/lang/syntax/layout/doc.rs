//! Text with places where it may break, for the `pretty` crate to lay out.

use pretty::{Arena, DocAllocator, DocBuilder};

const WIDTH: usize = 120;
const INDENT: isize = 2;
/// Stands before each line end that the layout makes. No spec holds it.
const OWN_LINE_END: &str = "\0";

pub enum Doc {
    Text(String),
    /// Takes no room, so that it never pushes code to another line. A line end must follow it.
    Comment(String),
    /// This text if its group is on one line, and otherwise a line end.
    Break(&'static str),
    /// A space, or a line end if what follows would not fit.
    Wrap,
    Newline,
    /// Only where its group is on several lines.
    IfBroken(&'static str),
    Indent(Box<Doc>),
    /// On one line if that fits.
    Group(Box<Doc>),
    Sequence(Vec<Doc>),
}

macro_rules! docs {
    ($($part:expr),* $(,)?) => { Doc::Sequence(vec![$(Doc::from($part)),*]) };
}
pub(super) use docs;

impl From<&str> for Doc {
    fn from(text: &str) -> Doc {
        Doc::Text(text.to_owned())
    }
}

impl From<Option<Doc>> for Doc {
    fn from(doc: Option<Doc>) -> Doc {
        doc.unwrap_or(docs![])
    }
}

pub fn joined(parts: impl IntoIterator<Item = Doc>, between: impl Fn() -> Doc) -> Doc {
    Doc::Sequence(parts.into_iter().enumerate().map(|(at, part)| docs![(at > 0).then(&between), part]).collect())
}

impl Doc {
    pub fn indented(self) -> Doc {
        Doc::Indent(Box::new(self))
    }

    pub fn grouped(self) -> Doc {
        Doc::Group(Box::new(self))
    }

    fn built<'a>(&'a self, arena: &'a Arena<'a>) -> DocBuilder<'a, Arena<'a>> {
        match self {
            Doc::Text(text) => arena.text(text),
            Doc::Comment(text) => unmeasured(text, arena).flat_alt(arena.fail()),
            Doc::Break(flat) => line_end(arena).flat_alt(*flat),
            Doc::Wrap => line_end(arena).flat_alt(" ").group(),
            Doc::Newline => line_end(arena),
            Doc::IfBroken(text) => arena.text(*text).flat_alt(arena.nil()),
            Doc::Indent(inner) => inner.built(arena).nest(INDENT),
            Doc::Group(inner) => inner.built(arena).group(),
            Doc::Sequence(parts) => arena.concat(parts.iter().map(|part| part.built(arena))),
        }
    }

    pub fn print(&self) -> String {
        let text = self.built(&Arena::new()).pretty(WIDTH).to_string();
        // An empty line is left with no indentation, but one inside a quoted text keeps its spaces.
        let lines: Vec<&str> = text
            .split(OWN_LINE_END)
            .map(|line| if line.trim_start_matches(['\n', ' ']).is_empty() { &line[..line.len().min(1)] } else { line })
            .collect();
        lines.concat()
    }
}

fn line_end<'a>(arena: &'a Arena<'a>) -> DocBuilder<'a, Arena<'a>> {
    unmeasured(OWN_LINE_END, arena).append(arena.hardline())
}

fn unmeasured<'a>(text: &'a str, arena: &'a Arena<'a>) -> DocBuilder<'a, Arena<'a>> {
    DocBuilder(arena, pretty::Doc::RenderLen(0, arena.alloc(pretty::Doc::BorrowedText(text))).into())
}
