use super::{Error, Move, State};
use crate::lang::Evaluated;
use crate::limits::{Budget, Halt, Limit, Limits};
use crate::solve::replay::{Turn, Walker};
use std::time::Duration;

/// A move as a player chooses it, before any dice are thrown.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Choice {
    /// It does not show what is rolled.
    pub label: String,
    /// Each way that it may turn out, with its chance. Without `roll` there is one.
    pub outcomes: Vec<(Move, f64)>,
}

impl State {
    /// The legal moves, with those that differ only in their dice taken together.
    pub fn choices(&self) -> Result<Vec<Choice>, Error> {
        self.case.walk(|walker, _| {
            let own = if self.is_at_limit(walker)? { Vec::new() } else { walker.choices(&self.position)? };
            let outcome = |turn: &Turn| (self.by(turn.clone()), turn.chance());
            Ok(own
                .iter()
                .map(|own| Choice { label: own.label.clone(), outcomes: own.outcomes.iter().map(outcome).collect() })
                .collect())
        })
    }

    /// In a game, or with `gain` or `roll`: the index among the [choices](State::choices) of a best one, if there is any.
    ///
    /// A game without `gain` or `roll` that is not solved in this time is searched ever deeper for up to a second more, and
    /// the move that looks best then is given.
    pub fn best_choice(&self, time: Duration) -> Result<Option<usize>, Error> {
        self.case.walk(|walker, budget| {
            let (solver, choices) = (self.case.solver(), walker.choices(&self.position)?);
            if solver.spec.valuation.is_some() {
                return solver.with_ratings(walker.problem, &self.position.state, budget, |ratings| {
                    let best = walker.best(&self.position, &choices, ratings);
                    Ok(best.and_then(|best| choices.element_offset(best)))
                });
            }
            let next = self.best_next(walker, &Limits { timeout: Some(time), ..budget.limits.clone() })?;
            Ok(choices.iter().position(|choice| Some(&choice.outcomes[0].to.state) == next.as_ref()))
        })
    }

    fn best_next(&self, walker: &Walker, limits: &Limits) -> Evaluated<Option<Vec<u64>>> {
        let (solver, state) = (self.case.solver(), &self.position.state);
        match solver.prospect(walker.problem, state, true, &Budget::new(limits), &mut Default::default()) {
            Err(Halt::Limit(limit)) if limit != Limit::Interrupted => solver.look_ahead(walker.problem, state, limits),
            solved => Ok(solved?.line.and_then(|line| line.states.chunks(state.len()).nth(1).map(<[u64]>::to_vec))),
        }
    }
}
