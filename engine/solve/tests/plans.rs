//! Every bound at every size must be admissible. Every plan must give the plain search's answer, with a path that
//! replays, or the plain search's error.

use super::facts::{Held, Truth, finished, require};
use super::{EFFORT, Tally, count};
use crate::heuristic::{DeleteRelaxation, LandmarkCut, RelaxedPlans};
use crate::lang::Evaluated;
use crate::limits::Halt;
use crate::model::{HintKind, Task};
use crate::search::preferred::Guide;
use crate::search::{DEAD, Heuristic, Solution, run_while};
use crate::solve::planner::{self, Planner};
use crate::solve::replay::Walker;
use crate::solve::search::{Attempt, Search};

/// A search that remembers nothing may never end where there is no solution.
const MAX_STEPS: f64 = 40_000.0;

#[derive(Debug, PartialEq)]
enum Ending {
    /// The cost and the best value, if there is a solution.
    Answer(Option<(u64, Option<i64>)>),
    Error,
    Unfinished,
}

impl Ending {
    fn of(result: &Evaluated<planner::Ending>) -> Ending {
        match result {
            Ok(planner::Ending::Answer(found)) => Ending::Answer(found.as_ref().map(|own| (own.cost, own.best))),
            Err(Halt::Fault(_)) => Ending::Error,
            Ok(planner::Ending::Unfinished) | Err(Halt::Limit(_)) => Ending::Unfinished,
        }
    }
}

fn plain_ending(search: &Search) -> Ending {
    search.budget.forget();
    let goes_on = |_| (search.budget.work() as f64) < MAX_STEPS;
    let solve = |attempt| run_while(search.with_job(&attempt, async |job| job.solve().await), goes_on).transpose();
    let ended = search.first_attempt(&[]).and_then(solve);
    Ending::of(&ended.map(|found| found.map_or(planner::Ending::Unfinished, planner::Ending::Answer)))
}

/// A planner in which deriving has had so many steps before any search.
fn informed<'s>(
    search: &'s Search,
    steps: &[f64],
    mut inspect: impl FnMut(&Planner),
) -> Result<Planner<'s>, &'static str> {
    search.budget.forget();
    search.budget.cap_proofs(u64::MAX);
    let mut planner = Planner::new(search, finished(search.facts(&[]))?, &HintKind::of(search.problem.spec), MAX_STEPS);
    for &steps in steps {
        planner.learn(steps, EFFORT);
        inspect(&planner);
    }
    Ok(planner)
}

fn hold_bounds(search: &Search, planner: &Planner, truth: &Truth, tally: &mut Tally) -> Held {
    let (states, costs, mut bounds) = (truth.table.states.states(), &truth.table.costs, Vec::new());
    let is_admissible = |bounds: &[i64]| bounds.iter().zip(costs).all(|(bound, cost)| bound <= cost);
    if let Some(bound) = &planner.learned.bound {
        finished(bound.bounds(states, &mut bounds))?;
        require(is_admissible(&bounds), "bound")?;
        let parts = bound.parts().concat();
        ["facing", "stacks", "or else"]
            .iter()
            .filter(|word| parts.contains(**word))
            .for_each(|word| count(tally, word));
        count(tally, if bounds[0] == costs[0] && bounds[0] != DEAD { "exact bound" } else { "lower bound" });
    }
    if let Some(relaxed) =
        &planner.learned.knowledge.as_ref().and_then(|knowledge| DeleteRelaxation::new(&knowledge.derived))
        && planner.horizon.is_none()
        && search.question.aim == crate::search::Aim::Goal
    {
        let (words, mut plans) = (search.question.shape.words, RelaxedPlans::new(relaxed));
        let (cuts, some) =
            (LandmarkCut { relaxed, words, budget: search.budget }, &states[..states.len().min(100 * words)]);
        finished(cuts.bounds(some, &mut bounds))?;
        let guesses = Vec::from_iter(some.chunks(words).map(|state| plans.guess(state)));
        require(
            is_admissible(&bounds) && guesses.iter().zip(costs).all(|(guess, cost)| guess.is_some() || *cost == DEAD),
            "cut",
        )?;
        count(tally, if bounds[0] > 0 { "cut" } else { "no cut" });
    }
    for (kind, task) in [(HintKind::Bound, Task::Bound), (HintKind::Dead, Task::Dead)] {
        if planner.has_proved(kind) {
            finished(search.rules.heuristic(task).bounds(states, &mut bounds))?;
            require(is_admissible(&bounds), "hint")?;
        }
    }
    planner.learned.proved_hints.iter().for_each(|_| count(tally, "proved hint"));
    planner.unproved_hints().iter().for_each(|_| count(tally, "unproved hint"));
    Ok(())
}

/// A label, or a move from the path's states that the search did not need, may have an error of its own.
fn replays(search: &Search, attempt: &Attempt, found: &Solution) -> bool {
    let mut walker = Walker::new(search.problem, search.budget);
    match walker.follow_images(&found.states, |real, own| search.stands_for(attempt, real, own)) {
        Ok(path) => path.cost() == found.cost,
        Err(halt) => !matches!(halt, Halt::Fault(fault) if fault.message == walker.lost().message),
    }
}

pub fn hold_plans(search: &Search, truth: Option<&Truth>, tally: &mut Tally) -> Held {
    let (plain, mut held) = (plain_ending(search), Ok(()));
    let planner = informed(search, &[3e3, 3e4, 1e6], |planner| {
        held = held.and(truth.map_or(Ok(()), |truth| hold_bounds(search, planner, truth, tally)))
    })?;
    held?;
    count(
        tally,
        if plain == Ending::Unfinished {
            "unfinished"
        } else if plain == Ending::Error {
            "error"
        } else {
            "answer"
        },
    );
    for at in 0..planner.candidates().len() {
        let mut planner = informed(search, &[1e6], |_| {})?;
        let (Some(&plan), has_horizon) =
            (planner.candidates().get(at), planner.learned.knowledge.is_some() && planner.horizon.is_some())
        else {
            continue;
        };
        tally.extend(planner.learned.gains.iter().map(|_| ("gains".to_owned(), 1)));
        let result = planner.run_with(plan);
        match (Ending::of(&result), &plain) {
            (Ending::Unfinished, _) | (_, Ending::Unfinished) => continue,
            (own, plain) if own != *plain => {
                println!("{own:?}, where the plain search gives {plain:?}");
                return Err(plan.method.value.name());
            }
            (Ending::Error, _) if has_horizon => count(tally, "error past a horizon"),
            _ if has_horizon && planner.learned.knowledge.is_some() => count(tally, "answer within a horizon"),
            _ => count(tally, plan.method.value.name()),
        }
        if let (Ok(planner::Ending::Answer(Some(found))), Some(attempt)) = (result, &planner.leader) {
            require(replays(search, attempt, &found), "path")?;
        }
    }
    require(search.budget.take_warnings().is_empty(), "cross-check")
}
