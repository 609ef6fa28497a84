//! A*, which is Dijkstra's algorithm when it has no bound.
//!
//! A goal counts when it is taken from the queue, not when it is first reached. A state that is reached again more
//! cheaply is opened again, so the bound need only never overestimate: it need not be consistent.

use super::frontier::Frontier;
use super::{Aim, Attempt, Plan, Query, Searched, beam, blocks, cost_overflow, flat, reversed};
use crate::search::space::Measure;

/// A batch grows with the search, from what dives quickly to what hides the wait for memory.
const BATCH: std::ops::RangeInclusive<usize> = 32..=256;
/// How many states a search meets at its first estimate before it tries a beam. Each later one is four times as large.
const FIRST_PROBE: usize = 1 << 14;

pub fn search(query: &Query, is_informed: bool) -> Searched {
    for attempt in [blocks::search, flat::search] {
        match attempt(query, is_informed)? {
            Attempt::Ended(plan) => return Ok(plan),
            Attempt::Declined => query.budget.recount(),
        }
    }
    let (space, mut frontier) = (query.space, Frontier::new(query, query.starts, is_informed)?);
    let (mut goals, mut scores, mut best) = (Vec::new(), Vec::new(), None::<(i64, u32)>);
    let anywhere = matches!(query.aim, Aim::Best { at_goal: false, .. });
    let (first_key, mut next_probe) = (frontier.queue.least().map(|(key, _)| key), FIRST_PROBE);
    while let Some((key, _)) = frontier.queue.least() {
        if is_informed && query.aim == Aim::Goal && Some(key) == first_key && frontier.states.len() >= next_probe {
            if let Some(plan) = beam::probe(query, key, next_probe)? {
                return Ok(Some(plan));
            }
            next_probe *= 4;
        }
        frontier.take((frontier.states.len() / 1024).clamp(*BATCH.start(), *BATCH.end()));
        space.measure(Measure::Goal, &frontier.batch, &mut goals)?;
        for (&number, _) in frontier.taken.iter().zip(&goals).filter(|&(_, &goal)| anywhere || goal != 0) {
            if query.aim == Aim::Goal {
                return Ok(Some(plan(query, &frontier, number, None)));
            }
            space.measure(Measure::Objective, frontier.states.state(number), &mut scores)?;
            if best.is_none_or(|(score, _)| query.aim.score(scores[0]) > score) {
                best = Some((query.aim.score(scores[0]), number));
            }
        }
        if query.aim == Aim::Goal {
            query.budget.prove(key);
        }
        frontier.expand()?;
    }
    if frontier.overflowed {
        return Err(cost_overflow());
    }
    Ok(best.map(|(score, number)| plan(query, &frontier, number, Some(query.aim.score(score)))))
}

fn plan(query: &Query, frontier: &Frontier, end: u32, best: Option<i64>) -> Plan {
    Plan { cost: frontier.cost(end), states: reversed(&frontier.trace(end), query.space.words()), best }
}
