//! Runs the candidates for a count, a game or a value, one after the other.

use crate::codegen::Rules;
use crate::lang::Evaluated;
use crate::limits::{Budget, Limit};
use crate::search::nodes::Stop;
use crate::solve::Stats;
use crate::solve::algorithms::Method;
use crate::solve::plan::Choice;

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
