//! Makes a failing input smaller, with the edits that made it.

use super::{Bench, Ending, Failure, Trial};
use crate::sorting::SharedSort;
use crate::tools::inputs::{Level, below};
use fastrand::Rng;
use std::collections::HashSet;
use std::mem::discriminant;

/// The most runs of the program, where one that runs out of time counts for `TIME_OUT`.
const RUNS: usize = 3000;
const TIME_OUT: usize = 300;
/// How many inputs are drawn in a round, and how many rounds in a row may gain nothing.
const DRAWN: usize = 12;
const PATIENCE: usize = 30;

pub fn shrunk(bench: &Bench, mut failure: Failure, rng: &mut Rng, progress: &dyn Fn(&Failure)) -> Failure {
    let (mut seen, mut runs, mut idle) = (HashSet::from([failure.input.clone()]), 0, 0);
    while idle < PATIENCE {
        idle += 1;
        progress(&failure);
        for (gains, levels) in candidates(bench, &failure, rng) {
            if !seen.insert(bench.input(&levels)) {
                continue;
            }
            let found = match bench.trial(&levels) {
                Ok(Trial::Run(_, found)) => found,
                Ok(Trial::LeftOut(..)) => None,
                Err(_) => return failure,
            };
            runs +=
                if found.as_ref().is_some_and(|found| found.reply.ending == Ending::TimedOut) { TIME_OUT } else { 1 };
            let alike = found.filter(|found| discriminant(&found.reply.ending) == discriminant(&failure.reply.ending));
            match alike {
                Some(smaller) if runs >= RUNS => return smaller,
                None if runs >= RUNS => return failure,
                None => {}
                Some(smaller) => {
                    (failure, idle) = (smaller, if gains { 0 } else { idle });
                    break;
                }
            }
        }
    }
    failure
}

/// The boldest first, each with whether it is smaller. Some are only as small: a piece that moves may free a row.
fn candidates(bench: &Bench, failure: &Failure, rng: &mut Rng) -> Vec<(bool, Vec<Level>)> {
    let levels = &failure.levels;
    let places = || (0..levels.len()).filter(|_| levels.len() > 1);
    let alone = places().map(|at| vec![levels[at].clone()]);
    let without = places().map(|at| [&levels[..at], &levels[at + 1..]].concat());
    let at = below(rng, levels.len());
    let (weight, budget) = (levels[at].weight, bench.drawing_budget());
    let mut draw =
        |is_wanted: &dyn Fn(&Level) -> bool| Some(bench.generator.varied(&levels[at], rng, &budget, is_wanted)?.0);
    let mut edited: Vec<Level> = (0..DRAWN / 2).filter_map(|_| draw(&|new| new.weight.size < weight.size)).collect();
    edited.extend((0..DRAWN / 2).filter_map(|_| draw(&|new| new.weight < weight)));
    edited.sort_on(|level| level.weight);
    let sidesteps = if failure.reply.ending == Ending::TimedOut { 0 } else { DRAWN };
    edited.extend((0..sidesteps).filter_map(|_| draw(&|new| new.weight == weight)));
    let replaced = |new: Level| (new.weight < weight, [&levels[..at], &[new], &levels[at + 1..]].concat());
    alone.chain(without).map(|fewer| (true, fewer)).chain(edited.into_iter().map(replaced)).collect()
}
