//! How values are written in labels, drawings, output and messages.

use super::{Point, Value};
use std::fmt::{self, Display, Formatter, Write};

impl Value {
    /// The value as text, or as much as fits and `Err` if it would pass `most` bytes.
    pub fn written(&self, most: usize) -> Result<String, String> {
        struct Capped(String, usize);
        impl Write for Capped {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                let fitting = text.floor_char_boundary(self.1 - self.0.len());
                self.0.push_str(&text[..fitting]);
                if fitting == text.len() { Ok(()) } else { Err(fmt::Error) }
            }
        }
        let mut out = Capped(String::new(), most);
        if write!(out, "{self}").is_ok() { Ok(out.0) } else { Err(out.0) }
    }

    /// The value as a message shows it: short, and with its brackets or quotes.
    pub fn brief(&self) -> String {
        let inner = self.written(100).unwrap_or_else(|start| start + "...");
        match self {
            Value::Text(_) | Value::Variant(_) => format!("'{inner}'"),
            Value::List(_) | Value::Grid(_) => format!("[{inner}]"),
            Value::Set(_) | Value::Region(_) | Value::Table(_) => format!("{{{inner}}}"),
            Value::Cell(_) => format!("({inner})"),
            Value::Piece(piece) => format!("the piece on {}", Value::list(piece.cells(None).map(Value::Cell)).brief()),
            _ => inner,
        }
    }
}

fn joined<T: Display>(f: &mut Formatter, items: impl Iterator<Item = T>, between: &str) -> fmt::Result {
    items.enumerate().try_for_each(|(at, item)| write!(f, "{}{item}", if at == 0 { "" } else { between }))
}

/// A value inside another, in brackets if it has spaces of its own.
struct Nested<'a>(&'a Value);

impl Display for Nested<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.0 {
            Value::List(_) | Value::Grid(_) => write!(f, "[{}]", self.0),
            Value::Set(_) | Value::Region(_) | Value::Table(_) => write!(f, "{{{}}}", self.0),
            plain => plain.fmt(f),
        }
    }
}

fn direction(f: &mut Formatter, step: Point) -> fmt::Result {
    if step == Point::default() {
        return f.write_str("0");
    }
    for (distance, [back, forth]) in step.axes().into_iter().zip([['B', 'A'], ['U', 'D'], ['L', 'R']]) {
        let letter = if distance < 0 { back } else { forth };
        match distance.abs() {
            0 => {}
            1 => f.write_char(letter)?,
            far => write!(f, "{letter}{far}")?,
        }
    }
    Ok(())
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Value::None => f.write_str("none"),
            Value::Bool(truth) => truth.fmt(f),
            Value::Int(number) => number.fmt(f),
            Value::Cell(Point { layer: 0, row, column }) => write!(f, "{row},{column}"),
            Value::Cell(Point { layer, row, column }) => write!(f, "{layer},{row},{column}"),
            Value::Dir(step) => direction(f, *step),
            Value::Text(text) => f.write_str(text),
            Value::Variant(variant) => f.write_str(&variant.name),
            Value::Piece(piece) if piece.shape.name.is_empty() => Value::Cell(piece.at).fmt(f),
            Value::Piece(piece) => f.write_str(&piece.shape.name),
            Value::List(items) | Value::Set(items) => joined(f, items.iter().map(Nested), " "),
            Value::Record(fields) => {
                f.write_char('(')?;
                joined(f, fields.iter().map(Nested), ",")?;
                f.write_char(')')
            }
            Value::Region(region) => joined(f, region.cells().map(Value::Cell), " "),
            Value::Grid(grid) => {
                let is_symbol = |value: &Value| value.word().is_some_and(|word| word.chars().count() == 1);
                let gap = if grid.values().all(is_symbol) { "" } else { " " };
                grid.values().enumerate().try_for_each(|(at, value)| {
                    let between = if at % grid.size.columns == 0 { "\n" } else { gap };
                    write!(f, "{}{}", if at == 0 { "" } else { between }, Nested(value))
                })
            }
            Value::Table(entries) => entries.iter().enumerate().try_for_each(|(at, (key, value))| {
                write!(f, "{}{}:{}", if at == 0 { "" } else { " " }, Nested(key), Nested(value))
            }),
        }
    }
}
