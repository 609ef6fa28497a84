use crate::answer::Answer;
use crate::convert::{self, Object};
use crate::options::Options;
use crate::state::{Move, State};
use puz::petgraph::visit::EdgeRef;
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// One case of an input.
#[pyclass(frozen, module = "puz")]
pub struct Case {
    pub inner: puz::Case,
    pub options: Options,
}

impl Case {
    fn run<T: Send>(
        &self,
        py: Python,
        keywords: Option<&Bound<PyDict>>,
        work: fn(&puz::Case) -> Result<T, puz::Error>,
    ) -> PyResult<T> {
        let amended = keywords.map(|_| self.options.amended(keywords)).transpose()?;
        let engine = amended.map(|options| options.engine()).transpose().map_err(|error| convert::error(py, &error))?;
        let case = engine.as_ref().map_or_else(|| self.inner.clone(), |engine| self.inner.with_options(engine));
        let known = case.warnings().len();
        let done = self.options.brake.run(py, || work(&case));
        convert::warn(py, &case.warnings()[known..]).and(done)
    }
}

#[pymethods]
impl Case {
    /// Its position in the input, from 1.
    #[getter]
    fn number(&self) -> usize {
        self.inner.number()
    }

    /// What its pack calls it.
    #[getter]
    fn title(&self) -> Option<&str> {
        self.inner.title()
    }

    /// The state in which it begins. It is an error if there are several.
    #[getter]
    fn start(&self, py: Python) -> PyResult<State> {
        Ok(State::new(self.run(py, None, puz::Case::start)?, &self.options.brake))
    }

    /// Each way to begin.
    #[getter]
    fn starts(&self, py: Python) -> PyResult<Vec<Move>> {
        Ok(Move::each(self.run(py, None, puz::Case::starts)?, &self.options.brake))
    }

    /// Searches for a best solution.
    #[pyo3(signature = (**options))]
    fn solve(&self, py: Python, options: Option<&Bound<PyDict>>) -> PyResult<Answer> {
        Ok(Answer { inner: self.run(py, options, puz::Case::solve)?, brake: self.options.brake.clone() })
    }

    /// The number of reachable states at each depth.
    #[pyo3(signature = (**options))]
    fn explore(&self, py: Python, options: Option<&Bound<PyDict>>) -> PyResult<Vec<u64>> {
        self.run(py, options, puz::Case::explore)
    }

    /// Counts the best solutions and the dead ends, as `engine analyze` does.
    #[pyo3(signature = (**options))]
    fn analyze<'py>(&self, py: Python<'py>, options: Option<&Bound<PyDict>>) -> Object<'py> {
        convert::analysis(py, &self.run(py, options, puz::Case::analyze)?)
    }

    /// The state graph, as a `networkx.DiGraph` whose nodes are numbers, with the starts first.
    ///
    /// A node has `state`, `drawing`, `depth`, `is_goal` and `distance`. An edge has `label` and `cost`.
    #[pyo3(signature = (**options))]
    fn graph<'py>(&self, py: Python<'py>, options: Option<&Bound<PyDict>>) -> Object<'py> {
        let (whole, graph) =
            (self.run(py, options, puz::Case::graph)?, py.import("networkx")?.call_method0("DiGraph")?);
        for (number, node) in whole.node_weights().enumerate() {
            py.check_signals()?;
            let attributes = PyDict::new(py);
            attributes.set_item("state", State::new(node.state.clone(), &self.options.brake))?;
            attributes.set_item("drawing", &node.drawing)?;
            attributes.set_item("depth", node.depth)?;
            attributes.set_item("is_goal", node.is_goal)?;
            attributes.set_item("distance", node.distance)?;
            graph.call_method("add_node", (number,), Some(&attributes))?;
        }
        for edge in whole.edge_references() {
            let attributes = PyDict::new(py);
            attributes.set_item("label", &edge.weight().label)?;
            attributes.set_item("cost", edge.weight().cost)?;
            graph.call_method("add_edge", (edge.source().index(), edge.target().index()), Some(&attributes))?;
        }
        Ok(graph)
    }

    fn __repr__(&self) -> String {
        format!("<puz.Case {}{}>", self.number(), self.title().map_or(String::new(), |title| format!(" {title:?}")))
    }
}
