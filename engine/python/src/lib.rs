//! The native part of the Python package. `package/puz/_puz.pyi` has its types.

mod answer;
mod case;
mod convert;
mod options;
mod spec;
mod state;
mod work;

#[pyo3::pymodule]
mod _puz {
    #[pymodule_export]
    use crate::answer::Answer;
    #[pymodule_export]
    use crate::case::Case;
    #[pymodule_export]
    use crate::spec::{Spec, load, shipped};
    #[pymodule_export]
    use crate::state::{Move, State};

    #[pyo3::pyfunction]
    fn run_command(words: Vec<std::ffi::OsString>) {
        puz::cli::main(&words)
    }
}
