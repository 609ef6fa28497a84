//! What the work on a case depends on, so that a checkpoint is used for nothing else.
//!
//! Answers and solutions are found again by these fingerprints after an upgrade. So they are made of the texts that the
//! user gave and of the values that were read, never of how a build holds those, and what goes into them must not change.

use super::Solver;
use crate::checkpoint::{CaseCheckpoint, Fingerprint};
use crate::lang::{Case, Diagnostic, Point, Setup, Value};

/// Appends a letter for the value's kind, and its parts.
fn encode(value: &Value, out: &mut Vec<u8>) {
    let numbers = |out: &mut Vec<u8>, kind: u8, numbers: &[i64]| {
        out.push(kind);
        out.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
    };
    let each = |out: &mut Vec<u8>, kind: u8, items: &mut dyn Iterator<Item = Value>| {
        out.push(kind);
        items.for_each(|item| encode(&item, out));
        out.push(b'.');
    };
    let cells =
        |out: &mut Vec<u8>, cells: &mut dyn Iterator<Item = Point>| each(out, b'S', &mut cells.map(Value::Cell));
    match value {
        Value::None => out.push(b'N'),
        Value::Bool(truth) => out.push(if *truth { b'T' } else { b'F' }),
        Value::Int(number) => numbers(out, b'I', &[*number]),
        Value::Cell(cell) => numbers(out, b'C', &cell.axes()),
        Value::Dir(step) => numbers(out, b'D', &step.axes()),
        // No byte of UTF-8 is 0xff.
        Value::Text(_) | Value::Variant(_) => {
            out.extend([b"W", value.word().unwrap_or("").as_bytes(), b"\xff"].concat())
        }
        Value::List(items) | Value::Record(items) => each(out, b'L', &mut items.iter().cloned()),
        Value::Set(members) => each(out, b'S', &mut members.iter().cloned()),
        Value::Table(entries) => each(out, b'M', &mut entries.iter().flat_map(|(key, value)| [key, value]).cloned()),
        Value::Region(region) => cells(out, &mut region.cells()),
        Value::Piece(piece) => {
            encode(&Value::text(&piece.shape.name), out);
            cells(out, &mut piece.cells(None));
        }
        Value::Grid(grid) => {
            numbers(out, b'G', &grid.size.axes());
            each(out, b'L', &mut grid.owned_values());
            grid.exits.iter().flatten().for_each(|open| cells(out, &mut open.cells()));
        }
    }
}

impl Solver {
    /// Of the spec, those that it extends, and what flags have added.
    pub fn spec_fingerprint(&self) -> Fingerprint {
        *self
            .fingerprint
            .get_or_init(|| Fingerprint::lasting(self.spec.sources.files.iter().map(|file| file.text.as_bytes())))
    }

    pub fn checkpoint(&self, case: &Case) -> Result<Option<CaseCheckpoint>, Diagnostic> {
        let Some(checkpoint) = self.options.checkpoint.as_ref().filter(|_| cfg!(hosted)) else { return Ok(None) };
        let field = |step: &Setup| if let Setup::Read { constant, .. } = step { Some(*constant) } else { None };
        let given =
            self.spec.params.values().map(|param| param.constant).chain(self.spec.setup.iter().filter_map(field));
        let mut input = Vec::new();
        given.for_each(|constant| encode(&case.constants.values[constant], &mut input));
        let (spec, choices, name) = (self.spec_fingerprint(), self.options.choices(), case.name());
        checkpoint
            .of_case(case.number, Fingerprint::lasting([&spec.0, choices.as_bytes(), name.as_bytes(), &input]))
            .map(Some)
    }
}
