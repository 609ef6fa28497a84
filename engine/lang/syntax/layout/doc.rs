//! Text with places where it may break, and the printer that chooses among them.

use unicode_width::UnicodeWidthStr;

const WIDTH: usize = 120;
const INDENT: usize = 2;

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
    /// On one line if that fits. The flag says that it holds a line end, and so never does.
    Group(Box<Doc>, bool),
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

/// A part that is still to be printed, with its indentation and whether its group is broken.
type Pending<'a> = (&'a Doc, usize, bool);

impl Doc {
    pub fn indented(self) -> Doc {
        Doc::Indent(Box::new(self))
    }

    pub fn grouped(self) -> Doc {
        let must_break = self.must_break();
        Doc::Group(Box::new(self), must_break)
    }

    fn must_break(&self) -> bool {
        match self {
            Doc::Comment(_) | Doc::Newline | Doc::Group(_, true) => true,
            Doc::Indent(inner) => inner.must_break(),
            Doc::Sequence(parts) => parts.iter().any(Doc::must_break),
            _ => false,
        }
    }

    pub fn print(&self) -> String {
        // Indentation is owed until text follows, so that no line ends in spaces of ours.
        let (mut out, mut column, mut owed) = (String::new(), 0, 0);
        let mut pending: Vec<Pending> = vec![(self, 0, true)];
        while let Some((doc, indent, is_broken)) = pending.pop() {
            let room = WIDTH.saturating_sub(column);
            let text = match doc {
                Doc::Text(text) | Doc::Comment(text) => Some(text.as_str()),
                Doc::Break(flat) => (!is_broken).then_some(*flat),
                Doc::Wrap => (!is_broken || fits(&docs![" "], &pending, room)).then_some(" "),
                Doc::Newline => None,
                Doc::IfBroken(text) => Some(if is_broken { *text } else { "" }),
                Doc::Indent(inner) => {
                    pending.push((inner, indent + INDENT, is_broken));
                    continue;
                }
                Doc::Group(inner, must_break) => {
                    pending.push((inner, indent, *must_break || is_broken && !fits(inner, &pending, room)));
                    continue;
                }
                Doc::Sequence(parts) => {
                    pending.extend(parts.iter().rev().map(|part| (part, indent, is_broken)));
                    continue;
                }
            };
            match text {
                Some("") => {}
                Some(text) => {
                    out.extend(std::iter::repeat_n(' ', std::mem::take(&mut owed)));
                    out.push_str(text);
                    column += text.width();
                }
                None => {
                    out.push('\n');
                    (column, owed) = (indent, indent);
                }
            }
        }
        out
    }
}

/// Whether `flat` on one line, and then the rest up to the first place where it can break, take at most `room`.
fn fits(flat: &Doc, rest: &[Pending], mut room: usize) -> bool {
    let mut rest = rest.iter().rev().map(|&(doc, _, is_broken)| (doc, is_broken));
    let mut pending = vec![(flat, false)];
    while let Some((doc, is_broken)) = pending.pop().or_else(|| rest.next()) {
        let width = match doc {
            Doc::Newline | Doc::Comment(_) => return true,
            Doc::Break(_) | Doc::Wrap if is_broken => return true,
            Doc::Text(text) => text.width(),
            Doc::Break(text) => text.len(),
            Doc::Wrap => 1,
            Doc::IfBroken(text) => text.len() * usize::from(is_broken),
            Doc::Indent(inner) | Doc::Group(inner, _) => {
                pending.push((inner, is_broken));
                0
            }
            Doc::Sequence(parts) => {
                pending.extend(parts.iter().rev().map(|part| (part, is_broken)));
                0
            }
        };
        let Some(left) = room.checked_sub(width) else { return false };
        room = left;
    }
    true
}
