//! Lists the states of a small space whose moves all cost the same, with a bitmap and the list itself for a queue.

use super::Survey;
use crate::limits::Halt;
use crate::search::{MAX_COST, Measure, Query, Shape, Successors, cost_overflow};

const BATCH: usize = 256;
const MAX_BITS: usize = 28;

/// The cost of a move, if the space suits this search.
pub fn step_cost(shape: Shape) -> Option<u64> {
    shape.step_cost.filter(|_| shape.words == 1 && shape.bits <= MAX_BITS)
}

pub fn survey(query: &Query, step_cost: u64) -> Result<Survey, Halt> {
    let (Query { space, budget, .. }, mut survey) = (*query, Survey::default());
    let (mut seen, mut successors, mut goals) =
        (vec![0u64; (1usize << space.shape().bits).div_ceil(64)], Successors::default(), Vec::new());
    add_unseen(query.starts, &mut seen, &mut survey.states);
    let mut cost = 0;
    while survey.costs.len() < survey.states.len() {
        let layer = survey.costs.len()..survey.states.len();
        (cost <= MAX_COST).then_some(()).ok_or_else(cost_overflow)?;
        budget.prove(cost);
        survey.costs.resize(layer.end, cost);
        for first in layer.clone().step_by(BATCH) {
            let batch = first..layer.end.min(first + BATCH);
            budget.count(batch.len() as u64).and_then(|()| budget.poll())?;
            space.measure(Measure::Goal, &survey.states[batch.clone()], &mut goals)?;
            survey.goals += goals.iter().sum::<i64>() as u64;
            space.expand(&survey.states[batch.clone()], &mut successors)?;
            budget.tally(batch.len() as u64, successors.states.len() as u64);
            add_unseen(&successors.states, &mut seen, &mut survey.states);
        }
        cost += step_cost;
    }
    Ok(survey)
}

fn add_unseen(states: &[u64], seen: &mut [u64], out: &mut Vec<u64>) {
    for &state in states {
        let (word, bit) = (&mut seen[state as usize / 64], 1 << (state % 64));
        out.extend((*word & bit == 0).then_some(state));
        *word |= bit;
    }
}
