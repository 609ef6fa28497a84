//! Searches a rewriting of the rules that has smaller or fewer states, and replays the path on the spec's own.

mod merged;
mod timed;
mod unfolded;

pub use merged::sorts_more;

use super::algorithms::Method;
use super::candidates::{Role, methods};
use super::plan::{Choice, Offers};
use super::replay::{Findings, Walker};
use super::solving::Solving;
use super::{Question, Solver};
use crate::lang::{Case, Evaluated, Spec, listed};
use crate::limits::Halt;
use crate::model::{HintKind, Problem};
use crate::search::nodes::Stop;
use std::sync::{Arc, OnceLock};

/// One for each rewriting that has been searched.
#[derive(Default)]
pub struct Solvers {
    timed: OnceLock<Box<Solver>>,
    unfolded: OnceLock<Box<Solver>>,
    merged: OnceLock<Box<Solver>>,
}

/// A row of the table, with its reason in the names of this case.
pub struct Rewriting<'r> {
    pub method: Method,
    pub solver: &'r Solver,
    pub remark: String,
}

impl Solver {
    /// Those to try, in order.
    pub(super) fn rewritings<'r>(&'r self, problem: &Problem) -> Vec<Rewriting<'r>> {
        let rows = methods(Role::Rewritten, &Question::of_offers(self.offers(problem)), &self.options);
        let solver = |kept: &'r OnceLock<Box<Solver>>, spec: &Arc<Spec>| -> &'r Solver {
            kept.get_or_init(|| {
                Solver { shared: self.shared.clone(), ..Solver::new(spec, self.options.clone()) }.into()
            })
        };
        let rewriting = |Choice { value: method, why }: Choice<Method>| {
            let (spec, kept) = (&self.spec, &self.rewritten);
            let (solver, names) = match method {
                Method::FirstArrival => {
                    spec.timed.as_ref().map(|own| (solver(&kept.timed, &own.spec), own.names.clone()))
                }
                Method::Unfolded => {
                    Some((solver(&kept.unfolded, &spec.autonomous.as_ref()?.spec), unfolded::names(spec)))
                }
                _ => spec.unordered.as_ref().map(|own| (solver(&kept.merged, own), merged::names(own))),
            }?;
            let names = listed(&Vec::from_iter(names.iter().map(|name| format!("`{name}`"))), "and");
            Some(Rewriting { method, solver, remark: why.replace("{}", &names) })
        };
        rows.into_iter().filter_map(rewriting).collect()
    }

    fn offers(&self, problem: &Problem) -> Offers {
        let bits_of = |is_wanted: &dyn Fn(&String) -> bool| {
            let variables = self.spec.variables.keys().zip(&problem.layout.variables);
            variables.filter(|(name, _)| is_wanted(name)).map(|(_, stored)| stored.bits()).sum::<usize>()
        };
        let timed = self.spec.timed.as_ref().filter(|_| self.rule_facts.step_cost.is_some());
        // Hints speak of the spec's own states, and the planner would use them.
        let has_hints = || !HintKind::of(&self.spec).is_empty() || !self.spec.hints.patterns.is_empty();
        let may_plan = self.options.ignores_hints || !has_hints();
        let autonomous = if may_plan && !problem.choices.is_empty() { unfolded::names(&self.spec) } else { Vec::new() };
        Offers {
            has_spreading: timed.is_some_and(|own| !own.are_counters),
            bits_beside_counters: (timed.filter(|own| own.are_counters))
                .map(|own| bits_of(&|name| !own.names.contains(name))),
            autonomous_bits: bits_of(&|name| autonomous.contains(name)),
            has_unordered_lists: may_plan && self.spec.unordered.is_some(),
        }
    }
}

impl Solving<'_> {
    /// `None` if no rewriting suits. An error is left to the spec's own rules, which can say where it is, or may not meet it.
    pub fn search_rewritten(&mut self) -> Evaluated<Option<Findings>> {
        let earlier = self.stats.remarks.len();
        for Rewriting { method, solver, remark } in self.solver.rewritings(self.walker.problem) {
            let searched = match method {
                Method::FirstArrival => self.first_arrival(solver),
                Method::Unfolded => self.search_unfolded(solver),
                _ => self.search_merged(solver),
            };
            let ended = match searched {
                Ok(found) => Ok(Some(found)),
                Err(Stop::Halt(Halt::Limit(limit))) => Err(limit.into()),
                Err(Stop::Outgrown | Stop::Halt(Halt::Fault(_))) => {
                    self.budget.recount();
                    self.stats.remarks.truncate(earlier);
                    continue;
                }
            };
            self.stats.remarks.insert(earlier, remark);
            return ended;
        }
        Ok(None)
    }

    /// `work` gets the case under the rewritten rules, and the walker of the spec's own.
    fn by_rules(
        &mut self,
        solver: &Solver,
        case: &Case,
        work: impl FnOnce(&mut Solving, &mut Walker) -> Result<Findings, Stop>,
    ) -> Result<Findings, Stop> {
        let Solving { budget, wants_path, room, .. } = *self;
        let mut problem = solver.problem(case, budget)?;
        problem.cautions.clone_from(&self.walker.problem.cautions);
        let walker = Walker::new(&problem, budget);
        work(&mut Solving { solver, walker, budget, wants_path, room, stats: self.stats }, &mut self.walker)
    }
}
