//! `engine analyze`.

mod json;
mod sheet;
mod table;

use super::cases::{Cases, Taken};
use super::flags::{CaseName, Flags, Level};
use super::{Ended, Status, report, terminal};
use crate::api::Analysis;
use std::time::Duration;

/// For a case, unless some limit is given.
const DEFAULT_TIME: Duration = Duration::from_secs(8);

/// Count a level's best solutions and dead ends, and find its hardest position and idle pieces
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  echo 3 3 | engine analyze hanoi",
    mut_arg("timeout", |arg| arg.help("Report what is known after this long, such as 30s or 2m [default: 8s, or none with another limit]"))
)]
pub struct Analyze {
    #[command(flatten)]
    level: Level,
    /// Report on this case alone, by its number from 1 or its title [default: all, as a table if there are several]
    #[arg(long, value_name = "CASE")]
    case: Option<CaseName>,
    /// Print one JSON object for each case
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: Flags,
}

impl Analyze {
    pub(super) fn execute(mut self) -> Ended {
        let has_limit = self.flags.max_states.is_some() || self.flags.max_memory.is_some();
        self.flags.timeout = self.flags.timeout.or((!has_limit).then_some(DEFAULT_TIME));
        // The best solutions must fit in memory to be counted.
        self.flags.max_disk = self.flags.max_disk.or(Some(0));
        let mut cases = Cases::for_graphs(&self.level, &self.flags)?;
        let first = if self.case.is_some() { Some(cases.pick(self.case.as_ref())?) } else { cases.next() };
        // Only a second case shows that this is a collection.
        let is_game = cases.solver.spec.game.is_some();
        let looks_ahead =
            !self.json && !is_game && self.case.is_none() && first.as_ref().is_some_and(|first| first.case.is_ok());
        let mut second = if looks_ahead { cases.next() } else { None };
        let (is_table, mut status, mut next) = (second.is_some(), Status::Answered, first);
        if is_table {
            terminal::print(&table::heading());
        }
        while let Some(taken) = next {
            status = status.max(self.report(&cases, &taken, is_table)?);
            let goes_on = self.case.is_none() && status != Status::Interrupted;
            next = if goes_on { second.take().or_else(|| cases.next()) } else { None };
        }
        Ok(status)
    }

    fn report(&self, cases: &Cases, taken: &Taken, as_row: bool) -> Ended {
        if let Some(title) = taken.title().filter(|_| !self.json && !as_row) {
            terminal::print(&sheet::facts_as_text(vec![("title", title.to_owned())]));
        }
        let studied = cases.study(taken, |solver, walker, budget| {
            Ok((Analysis::within_limits(solver, walker, budget)?, budget.elapsed()))
        })?;
        let (analysis, time) = match studied {
            Ok(studied) => studied,
            Err(stop) => {
                let nothing = Analysis { limit: Some(stop.limit), is_partial: true, ..Analysis::default() };
                return Ok(stop.report(&self.results(cases, taken, &nothing, as_row)));
            }
        };
        terminal::print(&self.results(cases, taken, &analysis, as_row));
        let Some(limit) = analysis.limit else { return Ok(Status::Answered) };
        let (options, states) = (&cases.solver.options, analysis.states as u64);
        let progress = "the report has what was known by then, and marks each bound";
        terminal::tell(&report::stopped(taken.number, limit, options, states, time.as_secs_f64(), progress));
        Ok(report::status_of(limit))
    }

    fn results(&self, cases: &Cases, taken: &Taken, analysis: &Analysis, as_row: bool) -> String {
        let spec = &cases.solver.spec;
        if self.json {
            format!("{}\n", terminal::guarded(&json::object(taken, analysis, spec).to_string()))
        } else if as_row {
            table::row(taken, analysis)
        } else {
            sheet::sheet(analysis, spec, terminal::wants_color(&std::io::stdout()))
        }
    }
}
