//! A*, which is Dijkstra's algorithm when it has no bound.
//!
//! A goal counts when it is taken from the queue, not when it is first reached. A state that is reached again more
//! cheaply is opened again, so the bound need only never overestimate: it need not be consistent.

use super::frontier::Frontier;
use super::{Aim, Plan, Query, Searched, cost_overflow, reversed};
use crate::space::Measure;

const BATCH: usize = 32;

pub fn search(query: &Query, is_informed: bool) -> Searched {
    let (space, mut frontier) = (query.space, Frontier::new(query, query.starts, is_informed)?);
    let (mut goals, mut scores, mut best) = (Vec::new(), Vec::new(), None::<(i64, u32)>);
    let anywhere = matches!(query.aim, Aim::Best { at_goal: false, .. });
    while let Some((key, _)) = frontier.queue.least() {
        frontier.take(BATCH);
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
