use super::{Answer, Case, Error, Options};
use crate::lang::pddl::{self, Keeping};
use crate::lang::{Reader, Source, check};
use crate::limits::{Budget, Limit, Limits, with_deep_stack};
use crate::solve::{Batch, Solver};
use crate::tools::shipped::shipped_base;
use std::fmt;
use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

pub(super) const INPUT_NAME: &str = "<input>";

/// A checked puzzle. It is cheap to clone.
#[derive(Clone)]
pub struct Spec(pub(super) Arc<check::spec::Spec>);

impl Spec {
    fn checked(check: impl FnOnce() -> check::Report) -> Result<Spec, Error> {
        with_deep_stack(|| check().into_spec().map(|spec| Spec(Arc::new(spec))).map_err(Error::several))
    }

    /// Checks the text of a `.puz` file, which may extend a shipped puzzle. `name` is what messages call it.
    pub fn parse(name: &str, text: &str) -> Result<Spec, Error> {
        Spec::checked(|| check::check(&Source::new(name, text), &shipped_base))
    }

    /// Reads the file at this path, and those that it extends. If there is no such file, it is the name of a shipped puzzle.
    #[cfg(hosted)]
    pub fn load(path: impl AsRef<std::path::Path>) -> Result<Spec, Error> {
        use crate::tools::spec_files::{base, source};
        let source = source(path.as_ref()).map_err(Error::of)?;
        Spec::checked(|| check::check(&source, &base))
    }

    /// A planning task, from the texts of a PDDL domain and problem. It has one case, and reads no input.
    pub fn pddl(domain: &str, problem: &str) -> Result<Spec, Error> {
        let (domain, problem) = (Source::new("<domain>", domain), Source::new("<problem>", problem));
        let made = with_deep_stack(|| pddl::spec(domain, problem, Keeping::All, &Budget::new(&Limits::default())));
        made.map(|spec| Spec(Arc::new(spec))).map_err(Error::of)
    }

    /// The puzzle with a move banned, or only some of its choices, as in `step where d == up`.
    pub fn without(&self, rule: &str) -> Result<Spec, Error> {
        Spec::checked(|| check::amended(&self.0, &[format!("without {rule}")]))
    }

    /// The puzzle with a further condition that every state must meet.
    pub fn always(&self, test: &str) -> Result<Spec, Error> {
        Spec::checked(|| check::amended(&self.0, &[format!("always {test}")]))
    }

    /// The name after `puzzle`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The `///` comment that opens the spec, as one line.
    pub fn about(&self) -> String {
        self.0.about()
    }

    /// Whether its moves `gain` or `roll`.
    pub fn has_values(&self) -> bool {
        self.0.valuation.is_some()
    }

    /// What its `about` block says to players.
    pub fn story(&self) -> &check::Story {
        &self.0.story
    }

    /// Reads the cases of an input one at a time, and ends after the first error. For text, pass `text.as_bytes()`.
    pub fn cases<'r, R: Read + Send + 'r>(
        &self,
        input: R,
        options: &Options,
    ) -> impl Iterator<Item = Result<Case, Error>> + Send + use<'r, R> {
        self.cases_for(Arc::new(Solver::new(&self.0, options.solving.clone())), input, options)
    }

    fn cases_for<'r, R: Read + Send + 'r>(
        &self,
        solver: Arc<Solver>,
        input: R,
        options: &Options,
    ) -> impl Iterator<Item = Result<Case, Error>> + Send + use<'r, R> {
        let settings = options.solving.reading(options.reading.clone());
        let mut reader: Reader<'r> = Reader::new(&self.0, INPUT_NAME, input, &settings, &options.solving.limits);
        std::iter::from_fn(move || {
            let read = with_deep_stack(|| reader.next())?.map_err(Error::of);
            Some(read.map(|case| Case::read(&solver, case, &std::mem::take(&mut reader.notes))))
        })
    }

    /// Solves every case of an input, several at once if there are threads to spare. The error is that of the first bad case.
    pub fn solve(&self, input: impl Read + Send, options: &Options) -> Result<Vec<Answer>, Error> {
        let (solver, is_over) = (Arc::new(Solver::new(&self.0, options.solving.clone())), AtomicBool::new(false));
        let (mut cases, mut answers) = (self.cases_for(solver.clone(), input, options), Vec::new());
        let cases = std::iter::from_fn(|| if is_over.load(Relaxed) { None } else { cases.next() });
        let solve = |case: Result<Case, Error>| {
            let answer = case.and_then(|case| case.solve());
            let is_last = answer.as_ref().map_or(true, |answer| answer.limit() == Some(Limit::Interrupted));
            is_over.fetch_or(is_last, Relaxed);
            answer
        };
        let batch = Batch { solver: &solver, is_parallel: true, most_waiting: usize::MAX };
        with_deep_stack(|| {
            batch.run(cases, |case| case.as_ref().ok().map(Case::input), solve, |own| answers.push(own))
        });
        answers.into_iter().collect()
    }

    /// One C++17 program that answers as the engine does. Of the options it takes the parameters, the trust in hints and
    /// the limit on memory.
    pub fn export(&self, options: &Options) -> Result<String, Error> {
        let (trusts_hints, max_memory) = (options.solving.trusts_hints, options.solving.limits.max_memory);
        with_deep_stack(|| crate::codegen::cpp::export(&self.0, &options.reading, trusts_hints, max_memory))
            .map_err(Error::of)
    }

    /// What the spec prints after the last case, if it has a `summary`. A case that was stopped makes it an error.
    pub fn summary(&self, answers: &[Answer], options: &Options) -> Result<Option<String>, Error> {
        if self.0.summary.is_none() {
            return Ok(None);
        }
        let entries = answers.iter().map(Answer::entry).collect::<Result<_, _>>()?;
        let solver = Solver::new(&self.0, options.solving.clone());
        let summary = with_deep_stack(|| solver.summary(&options.reading, entries)).map_err(Error::of)?;
        Ok(summary.map(|summary| summary.text))
    }
}

impl fmt::Debug for Spec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Spec").field("name", &self.name()).finish_non_exhaustive()
    }
}
