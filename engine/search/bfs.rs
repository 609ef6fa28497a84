//! Breadth-first search, for spaces whose moves all cost the same.
//!
//! It goes a layer at a time, and stores no parents: for a path, it finds each by expanding the layer before.

use super::layers::Layers;
use super::nodes::Stop;
use super::{Aim, MAX_COST, Query, Solution, cost_overflow, reversed};
use crate::limits::Halt;
use std::cmp::Reverse;

/// The states at each depth if they were to be counted, and the solution if one was sought and found.
pub struct Layered {
    pub by_depth: Vec<u64>,
    pub solution: Option<Solution>,
}

struct Best {
    score: i64,
    depth: u64,
    state: Vec<u64>,
}

pub async fn search(query: &Query<'_>, layers: &mut dyn Layers, max_depth: Option<u64>) -> Result<Layered, Stop> {
    let step_cost = query.space.shape().step_cost;
    let (mut by_depth, mut best) = (Vec::new(), None::<Best>);
    let (mut work_before, mut last_states) = (query.budget.work(), 1);
    for depth in 0..=max_depth.unwrap_or(u64::MAX) {
        let layer = layers.advance()?;
        if depth > 0 && !layers.counts_work() {
            query.budget.tally(last_states, 0);
            query.budget.note_uncounted_successors();
        }
        if let Some((score, Reverse(state))) = layer.findings.best
            && best.as_ref().is_none_or(|best| score > best.score)
        {
            best = Some(Best { score, depth, state });
            // A goal outranks a fault that is met beside it.
            if query.aim == Aim::Goal {
                break;
            }
        }
        if let Some((_, fault)) = layer.findings.fault {
            return Err(fault.into());
        }
        let bound = match query.aim {
            Aim::Goal => (depth + 1).saturating_mul(step_cost.unwrap_or(0)),
            Aim::Census => depth,
            Aim::Best { .. } => 0,
        };
        if layer.states == 0 {
            query.budget.prove(bound);
            break;
        }
        let work = query.budget.work();
        let work_each = (work - std::mem::replace(&mut work_before, work))
            / std::mem::replace(&mut last_states, layer.states as u64);
        query.report(bound, work_each * last_states).await;
        by_depth.extend((query.aim == Aim::Census).then_some(layer.states as u64));
    }
    layers.finish();
    Ok(Layered { by_depth, solution: best.map(|best| solution(query, layers, best)).transpose()? })
}

fn solution(query: &Query, layers: &dyn Layers, Best { score, depth, state }: Best) -> Result<Solution, Halt> {
    let cost = depth.checked_mul(query.space.shape().step_cost.unwrap_or(1));
    let cost = cost.filter(|&cost| cost <= MAX_COST).ok_or_else(cost_overflow)?;
    let (words, mut backwards) = (state.len(), Vec::new());
    if query.wants_path {
        backwards = state;
        for earlier in (0..depth as usize).rev() {
            let parent = layers.least_parent(query, earlier, &backwards[backwards.len() - words..])?;
            backwards.extend(parent.ok_or_else(|| error!("the space gave different moves when it was asked again"))?);
        }
    }
    let best = matches!(query.aim, Aim::Best { .. }).then(|| query.aim.score(score));
    Ok(Solution { cost, states: reversed(&backwards, words), best })
}
