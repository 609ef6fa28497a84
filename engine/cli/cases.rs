//! The cases of an input, for the commands that study them one at a time.

use super::flags::{CaseName, Flags, Level};
use super::signals::AtWork;
use super::terminal;
use super::{Failure, Status, files, progress, report};
use crate::lang::pddl::Keeping;
use crate::lang::{Case, Diagnostic, Evaluated, Reader};
use crate::limits::{Budget, Halt, Limit};
use crate::solve::replay::Walker;
use crate::solve::{Algorithm, Solver};
use std::num::NonZeroUsize;
use std::sync::Arc;

pub struct Cases {
    pub solver: Solver,
    reader: Reader<'static>,
    taken: usize,
}

/// A case as it was read, with its number.
pub struct Taken {
    pub number: usize,
    pub case: Evaluated<Case>,
}

/// Work that a limit ended.
pub struct Stop {
    pub limit: Limit,
    note: String,
}

/// A limit leaves the other cases to be studied, where a mistake ends the command.
pub type Studied<T> = Result<T, Stop>;

impl Stop {
    /// Prints `results` in place of the answer, and the reason.
    pub fn report(&self, results: &str) -> Status {
        terminal::print(results);
        terminal::tell(&self.note);
        report::status_of(self.limit)
    }
}

/// Reads on to this case. An earlier one that cannot be read stands in for it.
pub fn named(reader: &mut Reader, name: &CaseName) -> Evaluated<Case> {
    let (mut count, mut titles) = (0, Vec::new());
    for case in reader {
        let case = case?;
        if name.names(&case) {
            return Ok(case);
        }
        count += 1;
        titles.extend(case.title);
    }
    Err(name.missing(count, &titles).into())
}

impl Taken {
    pub fn title(&self) -> Option<&str> {
        self.case.as_ref().ok()?.title.as_deref()
    }
}

impl Iterator for Cases {
    type Item = Taken;

    fn next(&mut self) -> Option<Taken> {
        let case = self.reader.next()?;
        self.reader.notes.drain(..).for_each(|note| terminal::diagnose(&note));
        self.taken += 1;
        Some(Taken { number: self.taken, case })
    }
}

impl Cases {
    pub fn open(level: &Level, flags: &Flags) -> Result<Cases, Failure> {
        let (spec, options) = (files::spec_of(level, flags, Keeping::All)?, flags.options());
        let reader = files::reader(&spec, level.input.as_deref(), &flags.settings(), &options.limits)?;
        Ok(Cases { solver: Solver::new(&spec, options), reader, taken: 0 })
    }

    /// As `open`, for a command that always builds the whole graph, breadth first.
    pub fn for_graphs(level: &Level, flags: &Flags) -> Result<Cases, Failure> {
        if !matches!(flags.algo, Algorithm::Auto | Algorithm::Bfs) {
            let error = error!("the state graph is built by depth, which takes `bfs`");
            return Err(error.hint("leave the algorithm to `auto`").into());
        }
        Cases::open(level, flags)
    }

    /// The case of this name, or else the first.
    pub fn pick(&mut self, name: Option<&CaseName>) -> Result<Taken, Diagnostic> {
        let case = named(&mut self.reader, name.unwrap_or(&CaseName::Number(NonZeroUsize::MIN)));
        self.reader.notes.drain(..).for_each(|note| terminal::diagnose(&note));
        let number = case.as_ref().map_or_else(|_| self.reader.unread_case(Limit::Time).number, |case| case.number);
        let taken = Taken { number, case };
        if name.is_none() && taken.case.is_ok() {
            match self.next().map(|next| next.case) {
                Some(Err(Halt::Fault(fault))) => return Err(fault),
                Some(_) => terminal::tell("this is the first of several cases: choose another with --case"),
                None => {}
            }
        }
        Ok(taken)
    }

    pub fn readable<'t>(&self, taken: &'t Taken) -> Result<Studied<&'t Case>, Diagnostic> {
        match &taken.case {
            Ok(case) => Ok(Ok(case)),
            Err(Halt::Fault(fault)) => Err(fault.clone()),
            &Err(Halt::Limit(limit)) => {
                Ok(Err(Stop { limit, note: report::stopped_reading(taken.number, limit, &self.solver.options) }))
            }
        }
    }

    /// Does `work` on a case, within the limits.
    pub fn study<T>(
        &self,
        taken: &Taken,
        work: impl FnOnce(&Solver, &mut Walker, &Budget) -> Evaluated<T>,
    ) -> Result<Studied<T>, Diagnostic> {
        let solver = &self.solver;
        let case = match self.readable(taken)? {
            Ok(case) => case,
            Err(stop) => return Ok(Err(stop)),
        };
        let budget = Arc::new(solver.budget(case));
        let (_at_work, _shown) = (AtWork::begin(), progress::watch(case.number, &budget));
        let worked = solver
            .problem(case, &budget)
            .and_then(|problem| work(solver, &mut Walker::new(&problem, &budget), &budget));
        match worked {
            Ok(result) => Ok(Ok(result)),
            Err(halt) => self.halted(halt, case, &budget).map(Err),
        }
    }

    pub fn halted(&self, halt: Halt, case: &Case, budget: &Budget) -> Result<Stop, Diagnostic> {
        let limit = match halt {
            Halt::Fault(fault) => return Err(self.solver.explained(fault, case)),
            Halt::Limit(limit) => limit,
        };
        let (progress, seconds) = (format!("it had reached depth {}", budget.bound()), budget.elapsed().as_secs_f64());
        let note = report::stopped(case.number, limit, &self.solver.options, budget.states(), seconds, &progress);
        Ok(Stop { limit, note })
    }
}
