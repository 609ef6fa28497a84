//! Dijkstra's algorithm from both ends, for a space in which every move can be undone at the same cost.
//!
//! The first meeting need not be the best. The search ends only when the two least keys, and one move between them,
//! add up to no less than the best meeting so far.

use super::frontier::Frontier;
use super::{MAX_COST, Plan, Query, Searched, cost_overflow, reversed};

const BATCH: usize = 64;

pub fn search(query: &Query, goals: &[u64]) -> Searched {
    let mut sides = [Frontier::new(query, query.starts, false)?, Frontier::new(query, goals, false)?];
    let (words, least_move) = (query.space.words(), query.space.step_cost().unwrap_or(0));
    let (mut best, mut side, mut side_key) = (None::<(u64, [u32; 2])>, 0, None);
    loop {
        for &own in &sides[side].improved {
            sides[1 - side].states.prefetch(sides[side].states.state(own));
        }
        for &own in &sides[side].improved {
            if let Some(other) = sides[1 - side].states.find(sides[side].states.state(own)) {
                let cost = sides[side].cost(own) + sides[1 - side].cost(other);
                if best.is_none_or(|(known, _)| cost < known) {
                    best = Some((cost, if side == 0 { [own, other] } else { [other, own] }));
                }
            }
        }
        let [Some(forward), Some(backward)] = sides.each_mut().map(|side| side.queue.least()) else { break };
        let bound = forward.0.saturating_add(backward.0).saturating_add(least_move);
        if best.is_some_and(|(cost, _)| cost <= bound) {
            break;
        }
        query.budget.prove(bound);
        // A side finishes its bucket, and then the one with the smaller next bucket goes on.
        if side_key != Some([forward, backward][side].0) {
            side = usize::from(backward.1 < forward.1);
            side_key = Some([forward, backward][side].0);
        }
        sides[side].take(BATCH);
        sides[side].expand()?;
    }
    match best {
        Some((cost, [forward, backward])) if cost <= MAX_COST => {
            let mut states = reversed(&sides[0].trace(forward), words);
            states.extend(&sides[1].trace(backward)[words..]);
            Ok(Some(Plan { cost, states, best: None }))
        }
        None if !sides[0].overflowed && !sides[1].overflowed => Ok(None),
        _ => Err(cost_overflow()),
    }
}
