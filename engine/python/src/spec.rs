use crate::answer::Answer;
use crate::case::Case;
use crate::convert;
use crate::options::Options;
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::types::PyDict;
use std::path::PathBuf;

/// A checked puzzle, from the text of a `.puz` file. `name` is what messages call it.
#[pyclass(frozen, module = "puz")]
pub struct Spec(puz::Spec);

#[derive(FromPyObject)]
enum Input {
    #[pyo3(annotation = "str")]
    Text(PyBackedStr),
    #[pyo3(annotation = "bytes")]
    Bytes(PyBackedBytes),
}

impl Input {
    fn bytes(&self) -> &[u8] {
        match self {
            Input::Text(text) => text.as_bytes(),
            Input::Bytes(bytes) => bytes,
        }
    }
}

/// The spec in this file or, if there is no such file, the shipped puzzle of this name.
#[pyfunction]
pub fn load(py: Python, spec: PathBuf) -> PyResult<Spec> {
    py.detach(|| puz::Spec::load(spec)).map(Spec).map_err(|error| convert::error(py, &error))
}

/// The name of each shipped puzzle, with the names and texts of its sample inputs.
#[pyfunction]
pub fn shipped(py: Python) -> PyResult<Bound<PyDict>> {
    let puzzles = PyDict::new(py);
    for puzzle in puz::Shipped::all() {
        puzzles.set_item(puzzle.name(), puzzle.levels().collect::<std::collections::BTreeMap<_, _>>())?;
    }
    Ok(puzzles)
}

/// A remark on how an input was read must not pass in silence, nor must a warning.
fn warn_of_notes(py: Python, case: &puz::Case) -> PyResult<()> {
    convert::warn(py, case.notes()).and_then(|()| convert::warn(py, &case.warnings()))
}

#[pymethods]
impl Spec {
    #[new]
    #[pyo3(signature = (source, name = "<spec>"))]
    fn new(py: Python, source: &str, name: &str) -> PyResult<Spec> {
        py.detach(|| puz::Spec::parse(name, source)).map(Spec).map_err(|error| convert::error(py, &error))
    }

    /// A planning task, from the texts of a PDDL domain and problem. It has one case, and reads no input.
    #[staticmethod]
    fn pddl(py: Python, domain: &str, problem: &str) -> PyResult<Spec> {
        py.detach(|| puz::Spec::pddl(domain, problem)).map(Spec).map_err(|error| convert::error(py, &error))
    }

    /// The name after `puzzle`.
    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    /// The `///` comment that opens the spec.
    #[getter]
    fn about(&self) -> String {
        self.0.about()
    }

    /// Reads the cases of an input. Their searches keep to these options.
    #[pyo3(signature = (text = None, **options))]
    fn cases(&self, py: Python, text: Option<Input>, options: Option<&Bound<PyDict>>) -> PyResult<Vec<Case>> {
        let ((spec, options), bytes) =
            (Options::for_reading(&self.0, options)?, text.as_ref().map_or(&[][..], Input::bytes));
        let cases: Vec<puz::Case> = options.brake.run(py, || spec.cases(bytes, &options.engine()?).collect())?;
        cases
            .into_iter()
            .map(|inner| warn_of_notes(py, &inner).map(|()| Case { inner, options: options.clone() }))
            .collect()
    }

    /// Solves each case of an input.
    #[pyo3(signature = (text = None, **options))]
    fn solve(&self, py: Python, text: Option<Input>, options: Option<&Bound<PyDict>>) -> PyResult<Vec<Answer>> {
        let ((spec, options), bytes) =
            (Options::for_reading(&self.0, options)?, text.as_ref().map_or(&[][..], Input::bytes));
        let answers = options.brake.run(py, || spec.solve(bytes, &options.engine()?))?.into_iter();
        answers
            .map(|inner| warn_of_notes(py, inner.case()).map(|()| Answer { inner, brake: options.brake.clone() }))
            .collect()
    }

    /// What the spec prints after the last case, if it has a `summary`. Give it the same `set` as `solve`.
    #[pyo3(signature = (answers, **options))]
    fn summary(
        &self,
        py: Python,
        answers: Vec<PyRef<Answer>>,
        options: Option<&Bound<PyDict>>,
    ) -> PyResult<Option<String>> {
        let (spec, options) = Options::for_reading(&self.0, options)?;
        let answers: Vec<puz::Answer> = answers.iter().map(|answer| answer.inner.clone()).collect();
        options.brake.run(py, || spec.summary(&answers, &options.engine()?))
    }

    fn __repr__(&self) -> String {
        format!("<puz.Spec {}>", self.name())
    }
}
