//! Keyword arguments, as the engine's options.

use crate::convert::{self, data};
use crate::work::Brake;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict};
use std::path::PathBuf;
use std::time::Duration;

type Keywords<'a, 'py> = Option<&'a Bound<'py, PyDict>>;

#[derive(Clone)]
pub struct Options {
    engine: puz::Options,
    /// Its folder is locked only while a call runs.
    checkpoint: Option<PathBuf>,
    pub brake: Brake,
}

impl Options {
    /// For reading an input. It also gives the spec as `without` and `always` leave it.
    pub fn for_reading(spec: &puz::Spec, keywords: Keywords) -> PyResult<(puz::Spec, Options)> {
        let (mut spec, brake) = (spec.clone(), Brake::default());
        let (mut engine, mut checkpoint) = (puz::Options::new().interrupt(brake.flag.clone()), None);
        for (name, value) in given(keywords)? {
            let raised = |error| convert::error(value.py(), &error);
            match name.as_str() {
                "without" => {
                    spec = texts(&value)?.iter().try_fold(spec, |spec, rule| spec.without(rule)).map_err(raised)?
                }
                "always" => {
                    spec = texts(&value)?.iter().try_fold(spec, |spec, test| spec.always(test)).map_err(raised)?
                }
                "checkpoint" => checkpoint = Some(value.extract()?),
                "strict" => engine = engine.strict(value.extract()?),
                "set" => engine = value.cast::<PyDict>()?.iter().try_fold(engine, with_parameter)?,
                _ => engine = for_search(engine, &brake, &name, &value)?,
            }
        }
        Ok((spec, Options { engine, checkpoint, brake }))
    }

    /// For one search of a case that has been read.
    pub fn amended(&self, keywords: Keywords) -> PyResult<Options> {
        let mut options = self.clone();
        for (name, value) in given(keywords)? {
            match name.as_str() {
                "checkpoint" => options.checkpoint = Some(value.extract()?),
                _ => options.engine = for_search(options.engine, &self.brake, &name, &value)?,
            }
        }
        Ok(options)
    }

    /// For one call.
    pub fn engine(&self) -> Result<puz::Options, puz::Error> {
        self.checkpoint.iter().try_fold(self.engine.clone(), puz::Options::checkpoint)
    }
}

/// `None` stands for the default.
fn given<'py>(keywords: Keywords<'_, 'py>) -> PyResult<Vec<(String, Bound<'py, PyAny>)>> {
    let pairs = keywords.into_iter().flatten().filter(|(_, value)| !value.is_none());
    pairs.map(|(name, value)| Ok((name.extract()?, value))).collect()
}

/// One text, or several.
fn texts(value: &Bound<PyAny>) -> PyResult<Vec<String>> {
    value.extract().map(|one| vec![one]).or_else(|_| value.extract())
}

fn with_parameter(engine: puz::Options, (name, value): (Bound<PyAny>, Bound<PyAny>)) -> PyResult<puz::Options> {
    let text = value.str()?.to_string();
    Ok(engine
        .set(&name.extract::<String>()?, if value.is_instance_of::<PyBool>() { text.to_lowercase() } else { text }))
}

fn for_search(engine: puz::Options, brake: &Brake, name: &str, value: &Bound<PyAny>) -> PyResult<puz::Options> {
    let raised = |error| convert::error(value.py(), &error);
    let out_of_range = |wanted: &str| PyValueError::new_err(format!("{name} must be {wanted}, not {value}"));
    Ok(match name {
        "algorithm" => engine.algorithm(value.extract::<String>()?.parse().map_err(raised)?),
        "backend" => engine.backend(value.extract::<String>()?.parse().map_err(raised)?),
        "disable" => texts(value)?
            .iter()
            .try_fold(engine, |engine, name| name.parse().map(|shortcut| engine.disable(shortcut)))
            .map_err(raised)?,
        "threads" => engine.threads(
            Some(value.extract()?)
                .filter(|threads| (1..=1024).contains(threads))
                .ok_or_else(|| out_of_range("from 1 to 1024"))?,
        ),
        "hints" => engine.hints(value.extract()?),
        "trust_hints" => engine.trust_hints(value.extract()?),
        "derive" => engine.derive(value.extract()?),
        "within" => engine.within(
            Some(value.extract::<f64>()?).filter(|factor| *factor >= 1.0).ok_or_else(|| out_of_range("at least 1"))?,
        ),
        "anytime" => engine.anytime(value.extract()?),
        "timeout" => engine
            .timeout(Duration::try_from_secs_f64(value.extract()?).map_err(|_| out_of_range("a number of seconds"))?),
        "max_states" => engine.max_states(value.extract()?),
        "max_memory" => engine.max_memory(value.extract()?),
        "spill_dir" => engine.spill(value.extract::<PathBuf>()?),
        "progress" => engine.progress(observer(value.clone().unbind(), brake.clone())),
        "set" | "strict" | "without" | "always" => {
            return Err(PyTypeError::new_err(format!("`{name}` bears on how a case is read, so give it to `cases`")));
        }
        _ => return Err(PyTypeError::new_err(format!("there is no option `{name}`: see help(puz.Options)"))),
    })
}

/// If the callback raises an exception, that ends the search.
fn observer(callback: Py<PyAny>, brake: Brake) -> impl Fn(puz::Progress) + Send + Sync {
    move |progress| {
        let fields = (progress.states, progress.bound, progress.elapsed.as_secs_f64());
        let told = Python::attach(|py| callback.call1(py, (data(py, "Progress")?.call1(fields)?,)).map(drop));
        told.unwrap_or_else(|raised| brake.apply(raised));
    }
}
