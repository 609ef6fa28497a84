//! Runs the candidates for a count or a game, one after the other.

use crate::codegen::Rules;
use crate::lang::Evaluated;
use crate::limits::{Budget, Limit};
use crate::model::Facts;
use crate::search::nodes::Stop;
use crate::search::{Aim, Space};
use crate::solve::algorithms::Method;
use crate::solve::candidates::{Role, rows};
use crate::solve::plan::Choice;
use crate::solve::{Question, Room, Solver, Stats, Wants};

impl Solver {
    pub(in crate::solve) fn methods(
        &self,
        role: Role,
        rules: &Rules,
        wants: Wants,
        cap: Option<u64>,
    ) -> Vec<Choice<Method>> {
        let question = Question { shape: rules.shape(), aim: Aim::Goal, wants, cap, room: Room::Memory };
        rows(role, &Facts::default(), &question, &self.options).map(|plan| plan.method).collect()
    }
}

/// The result of the first method that the space does not outgrow.
pub fn in_turn<T>(
    methods: Vec<Choice<Method>>,
    rules: &Rules,
    budget: &Budget,
    stats: &mut Stats,
    mut run: impl FnMut(Method, &mut Stats) -> Result<T, Stop>,
) -> Evaluated<T> {
    stats.end_phase("setup", budget.elapsed());
    stats.can_spill = false;
    let ended = methods.into_iter().find_map(|Choice { value: method, why }| {
        budget.recount();
        stats.algorithm = method.name();
        let result = match run(method, stats) {
            Err(Stop::Outgrown) => return None,
            Err(Stop::Halt(halt)) => Err(halt),
            Ok(found) => Ok(found),
        };
        stats.remarks.push(format!("{}, because {why}", method.name()));
        Some(result)
    });
    stats.note_rules(rules, budget);
    ended.unwrap_or(Err(Limit::States.into()))
}
