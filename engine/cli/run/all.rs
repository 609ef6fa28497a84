//! `engine run --all`: every best solution.

use crate::cli::batch::Printed;
use crate::cli::{report, terminal};
use crate::lang::{Case, Diagnostic, Evaluated, counted};
use crate::limits::{Budget, Halt};
use crate::solve::replay::{Verdict, Walker};
use crate::solve::{Outcome, Solver};
use crate::tools::analysis::{Best, Count, Distances, StateGraph};
use serde_json::{Value as Json, json};

pub struct Listing<'l> {
    pub solver: &'l Solver,
    pub case: &'l Case,
    pub budget: &'l Budget,
    pub most: u64,
}

impl Listing<'_> {
    /// Adds the solutions to `object` if there is one. Otherwise it prints the results so far, and then each solution.
    pub fn add_to(&self, printed: &mut Printed, outcome: Outcome, object: Option<Json>) -> Result<(), Diagnostic> {
        // Kept as JSON text, which takes a small part of the memory that JSON values would.
        let (mut all, mut listed, number) = (String::new(), 0, self.case.number);
        let count = match outcome {
            Outcome::Solved(verdict) => self.list(verdict, &mut |labels| {
                match object {
                    Some(_) => all += &format!("{}{}", if listed == 0 { "" } else { "," }, json!(labels)),
                    None => {
                        let earlier = std::mem::take(&mut printed.results);
                        terminal::print(&format!("{earlier}{}\n", terminal::guarded(&labels.join(" "))));
                    }
                }
                listed += 1;
                listed < self.most
            }),
            Outcome::Unsolvable => Ok(Count::Finite(0u8.into())),
            Outcome::Stopped(limit) => Err(limit.into()),
        };
        let mut cut = None;
        match &count {
            Err(Halt::Fault(fault)) => return Err(self.solver.explained(fault.clone(), self.case)),
            Err(_) if matches!(outcome, Outcome::Stopped(_)) => printed.results += "-\n",
            &Err(Halt::Limit(limit)) => {
                let (options, seconds) = (&self.solver.options, self.budget.elapsed().as_secs_f64());
                let progress = format!("the cost is exact, but the list ends after {}", counted(listed, "solution"));
                printed.notes.push(report::stopped(number, limit, options, self.budget.states(), seconds, &progress));
                printed.results += "stopped\n";
                (printed.status, cut) = (report::status_of(limit), Some(limit));
            }
            Ok(_) if object.is_some() => {}
            Ok(Count::Infinite) => printed.notes.push(format!(
                "case {number} has infinitely many best solutions: those listed pass through no state twice"
            )),
            Ok(Count::Finite(_)) if listed == 0 => printed.results += "-\n",
            Ok(Count::Finite(count)) if *count == listed.into() => {}
            Ok(count) => printed.notes.push(format!("case {number}: listed {listed} of {count} best solutions")),
        }
        if let Some(mut object) = object {
            object["solutions"] = json!(count.ok().map(|count| count.to_string()));
            if let Some(limit) = cut {
                (object["status"], object["limit"]) = (json!("stopped"), json!(limit.name()));
            }
            let head = object.to_string();
            printed.results = format!("{},\"all\":[{all}]}}\n", &head[..head.len() - 1]);
        }
        Ok(())
    }

    /// Passes each solution's labels to `take` until it returns false, and counts them all.
    fn list(&self, verdict: Verdict, take: &mut dyn FnMut(&[&str]) -> bool) -> Evaluated<Count> {
        let (problem, budget) = (self.solver.problem(self.case, self.budget)?, self.budget);
        let mut walker = Walker::new(&problem, budget);
        let graph = StateGraph::tight(self.solver, &mut walker, verdict.cost, budget)?;
        let to_goal = Distances::to_goal(&graph, budget)?;
        let best = Best::new(&graph, &to_goal);
        best.confirm(verdict.cost)?;
        let count = best.count(budget)?;
        best.each(budget, &mut |nodes| {
            budget.poll()?;
            Ok(take(&graph.path(nodes, &mut walker)?.labels().collect::<Vec<_>>()))
        })?;
        Ok(count)
    }
}
