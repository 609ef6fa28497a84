//! `engine explore`.

use super::batch::{Manner, Printed};
use super::flags::{CaseName, Flags, Level};
use super::scale::{Scale, Task, spelled};
use super::{Ended, Status, files, report};
use crate::lang::pddl::Keeping;
use crate::lang::{Case, Diagnostic, Value};
use crate::limits::Budget;
use crate::solve::{Census, Solver};
use serde_json::json;

/// Count every reachable state, by depth
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo 3 3 | engine explore hanoi")]
pub struct Explore {
    #[command(flatten)]
    level: Level,
    /// Print one JSON object for each case
    #[arg(long)]
    json: bool,
    /// Say what ran, and how long each phase took
    #[arg(long)]
    stats: bool,
    /// Take this case alone, by its number from 1 or its title
    #[arg(long, value_name = "CASE")]
    case: Option<CaseName>,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    scale: Scale,
}

impl Explore {
    pub(super) fn execute(self) -> Ended {
        let manner = Manner { only: self.case.as_ref(), is_parallel: true, tells_titles: !self.json };
        let (spec, form) =
            (&files::spec_of(&self.level, &self.flags, Keeping::All)?, spelled("explore", &[("json", self.json)]));
        let task = Task {
            spec,
            level: &self.level,
            flags: &self.flags,
            options: self.flags.options(),
            manner,
            form,
            has_stats: self.stats,
        };
        self.scale.each_case(
            task,
            &|solver, case, budget| Ok((self.printed(solver, case, budget)?, Value::None)),
            &|_, _| {},
        )
    }

    fn printed(&self, solver: &Solver, case: &Case, budget: &Budget) -> Result<Printed, Diagnostic> {
        let mut census = solver.explore(case, budget)?;
        census.by_depth =
            census.by_depth.and_then(|counts| budget.room_for(counts.len() * report::ITEM_BYTES).map(|()| counts));
        let mut printed = Printed { results: self.results(case, &census), notes: Vec::new(), status: Status::Answered };
        printed
            .notes
            .extend(census.stats.warnings().map(|own| super::terminal::rendered(&solver.explained(own.clone(), case))));
        if let Census { by_depth: Err(limit), stats } = &census {
            let progress = format!("every state to depth {} was counted", stats.bound);
            printed.notes.push(report::stopped(
                case.number,
                *limit,
                &solver.options,
                stats.states,
                stats.time().as_secs_f64(),
                &progress,
            ));
            printed.status = report::status_of(*limit);
        }
        if self.stats {
            printed.notes.extend(report::stats_lines(case.number, &census.stats));
        }
        Ok(printed)
    }

    fn results(&self, case: &Case, census: &Census) -> String {
        let by_depth = census.by_depth.as_ref().ok();
        let (states, depth) = (
            by_depth.map(|counts| counts.iter().sum::<u64>()),
            by_depth.and_then(|counts| counts.len().checked_sub(1)),
        );
        if self.json {
            let (status, limit) = (
                if by_depth.is_some() { "complete" } else { "stopped" },
                census.by_depth.as_ref().err().map(|limit| limit.name()),
            );
            let stats = report::stats_json(&census.stats);
            return format!(
                "{}\n",
                json!({ "case": case.number, "title": case.title, "status": status, "states": states, "depth": depth, "by_depth": by_depth, "limit": limit, "stats": stats })
            );
        }
        let (Some(by_depth), Some(states)) = (by_depth, states) else { return "stopped\n".to_owned() };
        let rows: String = by_depth.iter().enumerate().map(|(depth, count)| format!("{depth} {count}\n")).collect();
        format!("states: {states}\ndepth: {}\n{rows}", depth.unwrap_or(0))
    }
}
