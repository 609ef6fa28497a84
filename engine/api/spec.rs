use super::{Error, Options, on_deep_stack};
use crate::lang::input::{self};
use crate::lang::{Evaluated, Reader, Source, check};
use crate::limits::Budget;
use crate::solve::Solver;
use crate::solve::replay::Walker;
use std::fmt;
use std::io::Read;
use std::sync::Arc;

/// A checked puzzle. It is cheap to clone.
#[derive(Clone)]
pub struct Spec(Arc<check::spec::Spec>);

impl Spec {
    /// Checks the text of a `.puz` file. `name` is what messages call it.
    pub fn parse(name: &str, text: &str) -> Result<Spec, Error> {
        on_deep_stack(|| check::load(&Source::new(name, text)).map(|spec| Spec(Arc::new(spec))).map_err(Error::several))
    }

    /// The name after `puzzle`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Reads the cases of an input one at a time, and ends after the first error. For text, pass `text.as_bytes()`.
    pub fn cases<'r, R: Read + Send + 'r>(
        &self,
        input: R,
        options: &Options,
    ) -> impl Iterator<Item = Result<Case, Error>> + Send + use<'r, R> {
        let solver = Arc::new(Solver::new(&self.0, options.solving.clone()));
        let mut reader: Reader<'r> = Reader::new(&self.0, "<input>", input, &options.reading, &options.solving.limits);
        std::iter::from_fn(move || {
            let read = on_deep_stack(|| reader.next().transpose().map_err(Error::of));
            Some(read.transpose()?.map(|case| Case { solver: solver.clone(), inner: Arc::new(case) }))
        })
    }
}

/// One case of an input, with the options that it was read under. It is cheap to clone, and any thread may solve it.
#[derive(Clone)]
pub struct Case {
    pub(super) solver: Arc<Solver>,
    pub(super) inner: Arc<input::Case>,
}

impl Case {
    /// Its position in the input, from 1.
    pub fn number(&self) -> usize {
        self.inner.number
    }

    pub(super) fn walk<T: Send>(
        &self,
        work: impl FnOnce(&mut Walker, &Budget) -> Evaluated<T> + Send,
    ) -> Result<T, Error> {
        on_deep_stack(|| {
            let budget = self.solver.budget(&self.inner);
            let done = self
                .solver
                .problem(&self.inner, &budget)
                .and_then(|problem| work(&mut Walker::new(&problem, &budget), &budget));
            done.map_err(|halt| Error::of(halt.map_fault(|fault| self.solver.explained(fault, &self.inner))))
        })
    }
}

impl fmt::Debug for Spec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Spec").field("name", &self.name()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Case").field("number", &self.number()).finish_non_exhaustive()
    }
}
