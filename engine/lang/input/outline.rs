//! What a spec's `input` block says about the look of a whole input, and the title and stray rows that this tells apart.

use super::Reader;
use super::cursor::Read;
use super::forms::{is_number, plain, words};
use crate::lang::{Cases, Format, GridCells, GridFormat, Setup, Severity, Spec, Type, Value};

const MAX_TITLE_LINES: usize = 3;

#[derive(Clone, Copy)]
pub struct Outline {
    /// The places in the setup of the first and last steps that read.
    pub reads: Option<(usize, usize)>,
    /// How many numbers a case opens with, on its first line.
    header: usize,
    /// Whether that line holds nothing else.
    is_header_alone: bool,
    /// Whether a comma or a semicolon can be data.
    pub reads_punctuation: bool,
    /// Whether no case can begin with a semicolon, so that a line that does is a comment.
    pub has_comments: bool,
}

impl Outline {
    pub fn of(spec: &Spec) -> Outline {
        let reads = || spec.setup.iter().filter(|step| step.is_read());
        let opens_line = |step: &Setup| match step {
            Setup::Read { new_line, .. } | Setup::Expect { new_line, .. } => *new_line,
            _ => true,
        };
        let first_line = 1 + reads().skip(1).take_while(|step| !opens_line(step)).count();
        let is_numeric = |step: &&Setup| matches!(step, Setup::Read { constant, format: Format::Among(_), .. } if spec.constants[*constant].1 == Type::Int);
        let numbers = reads().take(first_line).take_while(is_numeric).count();
        // Fixed text may stand right against a number, and then the line does not look like one of numbers.
        let is_joined = matches!(reads().take(first_line).nth(numbers), Some(Setup::Expect { .. }));
        let header = if is_joined { 0 } else { numbers };
        Outline {
            reads: spec.setup.iter().position(Setup::is_read).zip(spec.setup.iter().rposition(Setup::is_read)),
            header,
            is_header_alone: header == first_line,
            has_comments: match reads().next() {
                Some(Setup::Read { format, .. }) => !may_open_with_semicolon(format),
                Some(Setup::Expect { text, .. }) => !text.trim_start().starts_with(';'),
                _ => false,
            },
            reads_punctuation: reads().any(|step| match step {
                Setup::Read { format, .. } => takes_punctuation(format),
                Setup::Expect { text, .. } => text.contains([',', ';']),
                _ => false,
            }),
        }
    }
}

fn may_open_with_semicolon(format: &Format) -> bool {
    match format {
        Format::Among(_) | Format::Grid(GridFormat { cells: GridCells::Words(_), .. }) => false,
        Format::List(item, _) => may_open_with_semicolon(item),
        Format::Record(fields) => fields.first().is_some_and(|(_, _, first)| may_open_with_semicolon(first)),
        _ => takes_punctuation(format),
    }
}

fn takes_punctuation(format: &Format) -> bool {
    let among = |symbols: &[char]| symbols.iter().any(|&symbol| matches!(plain(symbol), ',' | ';'));
    match format {
        Format::Among(values) => values.as_ref().is_some_and(|values| values.as_range().is_none()),
        Format::Word(symbols) | Format::Letters(symbols) => symbols.as_deref().is_none_or(among),
        Format::Digits(_) => false,
        Format::Line => true,
        Format::Literal(text, _) => text.contains([',', ';']),
        Format::Either(choices) => choices.iter().any(takes_punctuation),
        Format::List(item, _) => takes_punctuation(item),
        Format::Framed(before, inner, after) => {
            before.iter().chain(after).any(|text| text.contains([',', ';'])) || takes_punctuation(inner)
        }
        Format::Record(fields) => fields.iter().any(|(_, _, field)| takes_punctuation(field)),
        Format::Grid(grid) => match &grid.cells {
            GridCells::Symbols(_, alphabet) => among(&alphabet.symbols),
            GridCells::Digits(_) => false,
            GridCells::Words(word) => takes_punctuation(word),
        },
    }
}

impl Reader<'_> {
    /// Passes over lines of words above a header of numbers. The header must then be exactly as the spec has it, or a
    /// damaged header could pass for a title, and the line below for the header.
    pub(super) fn skip_title(&mut self, spec: &Spec) -> Read<()> {
        let Outline { header, is_header_alone, .. } = self.outline;
        let (header, is_alone) = if spec.cases == Cases::Counted { (1, true) } else { (header, is_header_alone) };
        let (mut title, mut skipped) = (None, 0);
        self.cursor.expects_prose = header > 0;
        while header > 0
            && skipped < MAX_TITLE_LINES
            && self.find_data()?
            && words(&self.cursor.line).next().is_some_and(|first| !is_number(first))
            && !self.cursor.line.chars().all(|c| matches!(plain(c), '0'..='9' | '.' | ',' | ' '))
        {
            let whole = 0..self.cursor.line.len();
            let error = self.cursor.unexpected(whole.clone(), &self.opening_number(spec));
            title.get_or_insert((error, self.cursor.error(whole, "this line was taken for a title, and skipped")));
            if self.cursor.strict {
                break;
            }
            self.prose.add(&self.cursor.line);
            self.cursor.drop_line();
            skipped += 1;
        }
        self.cursor.expects_prose = false;
        let Some((error, mut note)) = title else { return Ok(()) };
        let found = self.find_data()?;
        let numbers = words(&self.cursor.line).take_while(|word| is_number(word)).count();
        if !found || numbers < header || is_alone && words(&self.cursor.line).count() > header {
            return Err(error.into());
        }
        note.severity = Severity::Note;
        self.notes.push(if skipped > 1 { note.note(format!("the title has {skipped} lines")) } else { note });
        Ok(())
    }

    fn opening_number(&self, spec: &Spec) -> String {
        match self.outline.reads.map(|(first, _)| &spec.setup[first]) {
            Some(Setup::Read { constant, .. }) if spec.cases != Cases::Counted => {
                format!("a number for `{}`", spec.constants[*constant].0)
            }
            _ => "the number of cases".to_owned(),
        }
    }

    /// Refuses a case whose last grid is followed by one more row, so that no answer is given for the board without it.
    /// It looks only at text that has arrived, since an answer must not wait for the next case to be typed.
    pub(super) fn refuse_stray_row(&mut self, last_read: &Setup) -> Read<()> {
        let Setup::Read { constant, format: Format::Grid(format), .. } = last_read else { return Ok(()) };
        let (Value::Grid(grid), Some(next)) = (&self.case.constants.values[*constant], self.cursor.arrived_line())
        else {
            return Ok(());
        };
        let Outline { header, is_header_alone, .. } = self.outline;
        let could_be_header = words(next).count() <= header && words(next).all(is_number);
        let is_row = match &format.cells {
            GridCells::Symbols(_, alphabet) => {
                next.chars().count() == grid.size.columns && next.chars().all(|c| alphabet.code(c).is_some())
            }
            _ => words(next).count() == grid.size.columns && words(next).all(is_number),
        };
        if format.sizes.is_empty() || !is_header_alone || could_be_header || !is_row {
            return Ok(());
        }
        let name = &self.case.spec.constants[*constant].0;
        self.cursor.load()?;
        let message = format!("expected the end of the grid `{name}`, found another row");
        Err(self.cursor.error(0..self.cursor.line.len(), message).hint(super::ROW_TOO_MANY).into())
    }
}
