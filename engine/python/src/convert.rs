//! The engine's plain data, as Python values.

use puz::Value;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFrozenSet, PyList, PyTuple};

pub type Object<'py> = PyResult<Bound<'py, PyAny>>;

/// A class of `_data.py`.
pub fn data<'py>(py: Python<'py>, name: &str) -> Object<'py> {
    py.import("puz._data")?.getattr(name)
}

pub fn error(py: Python, error: &puz::Error) -> PyErr {
    let made = || {
        let (first, limit) = (error.messages().first(), error.limit().map(puz::Limit::name));
        let (text, span) = (
            first.map_or_else(|| error.to_string(), |first| first.text.clone()),
            first.and_then(|first| first.span.as_ref()),
        );
        let place = span.map(|span| (&span.file, span.line, span.column, span.end_column));
        data(py, "Error")?.call1((error.to_string(), text, error.kind().to_string(), place, limit))
    };
    made().map_or_else(|failure| failure, PyErr::from_value)
}

pub fn warn(py: Python, messages: &[puz::Message]) -> PyResult<()> {
    messages
        .iter()
        .try_for_each(|message| py.import("warnings")?.call_method1("warn", (message.to_string(),)).map(drop))
}

/// What goes in a set, or is a key, `is_frozen`: its lists and records become tuples.
pub fn value<'py>(py: Python<'py>, held: &Value, is_frozen: bool) -> Object<'py> {
    let each =
        |items: &[Value], is_frozen| items.iter().map(|item| value(py, item, is_frozen)).collect::<PyResult<Vec<_>>>();
    match held {
        Value::Bool(truth) => truth.into_bound_py_any(py),
        Value::Int(number) => number.into_bound_py_any(py),
        Value::Text(text) => text.into_bound_py_any(py),
        Value::Cell(axes) | Value::Direction(axes) => Ok(PyTuple::new(py, axes)?.into_any()),
        Value::Piece { name, cells } => data(py, "Piece")?.call1((name, PyFrozenSet::new(py, each(cells, true)?)?)),
        Value::List(items) if is_frozen => Ok(PyTuple::new(py, each(items, true)?)?.into_any()),
        Value::List(items) => Ok(PyList::new(py, each(items, false)?)?.into_any()),
        Value::Set(items) => Ok(PyFrozenSet::new(py, each(items, true)?)?.into_any()),
        Value::Record(fields) if is_frozen || fields.iter().any(|(name, _)| name.is_none()) => {
            let fields = fields.iter().map(|(_, field)| value(py, field, is_frozen));
            Ok(PyTuple::new(py, fields.collect::<PyResult<Vec<_>>>()?)?.into_any())
        }
        Value::Record(fields) => dictionary(py, fields.iter().map(|(name, field)| (name.into_bound_py_any(py), field))),
        Value::Table(entries) => dictionary(py, entries.iter().map(|(key, held)| (value(py, key, true), held))),
        _ => Ok(py.None().into_bound(py)),
    }
}

pub fn dictionary<'py, 'v>(py: Python<'py>, entries: impl Iterator<Item = (Object<'py>, &'v Value)>) -> Object<'py> {
    let dictionary = PyDict::new(py);
    for (key, held) in entries {
        dictionary.set_item(key?, value(py, held, false)?)?;
    }
    Ok(dictionary.into_any())
}

/// An instance of a class of `_data.py`, from those fields of a struct that have the same names.
macro_rules! record {
    ($py:expr, $class:literal, $source:expr, $($field:ident),* $(; $extra:ident = $value:expr)?) => {{
        let fields = pyo3::types::PyDict::new($py);
        $(fields.set_item(stringify!($field), &$source.$field)?;)*
        $(fields.set_item(stringify!($extra), $value)?;)?
        data($py, $class)?.call((), Some(&fields))
    }};
}

pub fn stats<'py>(py: Python<'py>, stats: &puz::Stats) -> Object<'py> {
    record!(py, "Stats", stats, backend, algorithm, states, expanded, generated, remarks, assumes; seconds = stats.time.as_secs_f64())
}

pub fn analysis<'py>(py: Python<'py>, analysis: &puz::Analysis) -> Object<'py> {
    let number = |digits: &String| match digits.as_str() {
        "infinite" => f64::INFINITY.into_bound_py_any(py),
        // `int` refuses a text of more than 4,300 digits.
        digits => py.import("decimal")?.getattr("Decimal")?.call1((digits,))?.call_method0("__int__"),
    };
    let solutions = analysis.solutions.as_ref().map(number).transpose()?;
    record!(
        py, "Analysis", analysis, states, edges, goals, by_depth, cost, best, result, moves, dead_ends, ruin, hardest, unused_moves,
        unused_pieces; solutions = solutions
    )
}

/// For `_display.py`.
pub fn picture<'py>(py: Python<'py>, drawing: &puz::Drawing) -> Object<'py> {
    let axes = |point: puz::Point| (point.layer, point.row, point.column);
    let shape = |shape: puz::Shape| {
        let runs: Vec<_> = shape.runs.iter().map(|&(first, length)| (axes(first), length)).collect();
        (runs, shape.symbol, shape.color, shape.is_rigid, shape.is_scenery)
    };
    let shapes: Vec<_> = drawing.shapes().into_iter().map(shape).collect();
    let walls: Vec<_> = drawing.walls().into_iter().map(|(cell, step)| (axes(cell), axes(step))).collect();
    let corners = drawing.corners().map(|[first, last]| (axes(first), axes(last)));
    py.import("puz._display")?.getattr("Picture")?.call1((corners, shapes, walls, drawing.lines()))
}
