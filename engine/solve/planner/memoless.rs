//! Chooses between A* and the IDA* that remembers no states.
//!
//! With one bound the two differ only in what IDA* repeats, so their trials are compared as they measure, with no forecast.
//! IDA* goes on from the bound that has been proved, so it loses nothing by taking over, or by taking up new tables.

use super::run::Run;
use super::trials::CLEAR_LEAD;

/// What IDA* repeats shows only in a trial of so many steps.
const TELLING_TRIAL: f64 = 50_000.0;
/// It keeps the lead until it takes so many times the steps of A*, which would have to begin again.
const TOLERATED_RATIO: f64 = 2.0;

/// What becomes of IDA*.
pub enum Comparison<'r> {
    /// Nothing, unless a forecast says otherwise.
    Level,
    /// It has taken this share of the steps of a guided leader.
    TakesOver(Run<'r>, f64),
    /// It leads, and goes on with the tables of this trial unless a rival beats those too.
    HasNewTables(Run<'r>),
    /// It leads, and has measured worse than A*.
    GivesWay,
}

/// Takes the worse of the two out of the trials, which have had so many steps each.
pub fn compare<'r>(leader: &Run, trials: &mut Vec<Run<'r>>, steps: f64) -> Comparison<'r> {
    let (leading, ratio) = (leader.attempt.plan, drop_worse(leader, trials, steps));
    let own = trials.iter().position(|trial| trial.attempt.plan.is_memoless());
    match (own, ratio) {
        (None, _) if leading.is_memoless() => Comparison::GivesWay,
        (Some(at), _) if leading.is_memoless() => match trials.remove(at) {
            trial if trial.attempt.plan.is_like(&leading) => Comparison::Level,
            trial => Comparison::HasNewTables(trial),
        },
        (Some(at), Some(ratio)) if leading.heuristic.derived > 0 && ratio < CLEAR_LEAD => {
            Comparison::TakesOver(trials.remove(at), ratio)
        }
        _ => Comparison::Level,
    }
}

/// Gives how many times the steps of A* IDA* takes, if both have run with the same bound.
fn drop_worse(leader: &Run, trials: &mut Vec<Run>, steps: f64) -> Option<f64> {
    let memoless = trials.iter().position(|trial| trial.attempt.plan.is_memoless())?;
    let is_rival = |run: &Run| {
        !run.attempt.plan.is_memoless() && run.attempt.plan.heuristic == trials[memoless].attempt.plan.heuristic
    };
    let rival = trials.iter().position(is_rival);
    let other = rival.map(|at| &trials[at].curve).or(is_rival(leader).then_some(&leader.curve))?;
    let (ratio, is_telling) = (trials[memoless].curve.lag_behind(other), steps >= TELLING_TRIAL);
    // A short trial changes nothing.
    let is_memoless_better = match leader.attempt.plan.is_memoless() {
        true => ratio < TOLERATED_RATIO || !is_telling,
        false => ratio < 1.0 && is_telling,
    };
    if let Some(worse) = if is_memoless_better { rival } else { Some(memoless) } {
        trials.remove(worse);
    }
    Some(ratio)
}
