//! `engine explain`.

use super::batch::{self, Manner, Printed};
use super::flags::{CaseName, Flags, Level};
use super::{Ended, Status, report, terminal};
use crate::lang::{Case, printable};
use crate::limits::Halt;
use crate::solve::Explanation;
use serde_json::json;

/// Say what is proved of each case, what is only claimed, and what will run
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo 12 4 | engine explain hanoi")]
pub struct Explain {
    #[command(flatten)]
    level: Level,
    /// Print one JSON object for each case
    #[arg(long)]
    json: bool,
    /// Take this case alone, by its number from 1 or its title
    #[arg(long, value_name = "CASE")]
    case: Option<CaseName>,
    #[command(flatten)]
    flags: Flags,
}

impl Explain {
    pub(super) fn execute(self) -> Ended {
        let manner = Manner { only: self.case.as_ref(), is_parallel: false, tells_titles: !self.json };
        let spec = super::files::spec_of(&self.level, &self.flags, crate::lang::pddl::Keeping::Relevant)?;
        batch::each_case(&self.level, &spec, &self.flags, manner, &|solver, case, budget| match solver
            .explain(case, budget)
        {
            Ok(explanation) => Ok(Printed {
                notes: explanation
                    .warnings
                    .iter()
                    .map(|own| terminal::rendered(&solver.explained(own.clone(), case)))
                    .collect(),
                results: if self.json { as_json(case, &explanation) } else { as_text(case.number, &explanation) },
                status: Status::Answered,
            }),
            Err(Halt::Fault(fault)) => Err(solver.explained(fault, case)),
            Err(Halt::Limit(limit)) => {
                let note = report::stopped(
                    case.number,
                    limit,
                    &solver.options,
                    budget.states(),
                    budget.elapsed().as_secs_f64(),
                    "nothing is explained",
                );
                let results = if self.json {
                    json!({ "case": case.number, "limit": limit.name() }).to_string()
                } else {
                    "stopped".to_owned()
                };
                Ok(Printed { results: results + "\n", notes: vec![note], status: report::status_of(limit) })
            }
        })
    }
}

fn as_text(case: usize, explanation: &Explanation) -> String {
    let facts = |is_proved: bool| {
        explanation
            .facts
            .iter()
            .filter(move |fact| fact.is_proved == is_proved)
            .map(|fact| format!("{}: {}", fact.kind, fact.text))
    };
    let plan = explanation.remarks.iter().cloned().chain(report::assumptions(&explanation.assumes));
    let mut text = format!("case {case}\n");
    for (heading, lines) in
        [("proved", facts(true).collect::<Vec<_>>()), ("claimed", facts(false).collect()), ("plan", plan.collect())]
    {
        match (heading, &lines[..]) {
            ("claimed", []) => {}
            (_, []) => text += &format!("{heading}: nothing\n"),
            _ => {
                text += &lines.iter().fold(format!("{heading}:\n"), |all, line| format!("{all}  {}\n", printable(line)))
            }
        }
    }
    text
}

fn as_json(case: &Case, explanation: &Explanation) -> String {
    let facts: Vec<_> = explanation
        .facts
        .iter()
        .map(|fact| json!({ "kind": fact.kind, "proved": fact.is_proved, "text": fact.text }))
        .collect();
    let plan =
        json!({ "algorithm": explanation.algorithm, "remarks": explanation.remarks, "assumes": explanation.assumes });
    format!("{}\n", json!({ "case": case.number, "title": case.title, "facts": facts, "plan": plan }))
}
