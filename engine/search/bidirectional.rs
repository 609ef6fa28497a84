//! Dijkstra's algorithm from both ends. Where every move can be undone at the same cost, both ends use one space.
//!
//! The first meeting need not be the best. The search ends only when the two least keys, and one move between them,
//! add up to no less than the best meeting so far.

use super::nodes::{HashedNodes, Nodes, Stop};
use super::{MAX_COST, Query, Solution, Space, Successors, Tally, cost_overflow, reversed};

/// A state that both sides have reached: its node on each, and the cost of the path through it.
#[derive(Clone, Copy)]
struct Meeting {
    cost: u64,
    nodes: [u32; 2],
}

/// `backward` leads from each state to those before it.
pub async fn search(query: &Query<'_>, backward: &dyn Space, goals: &[u64]) -> Result<Option<Solution>, Stop> {
    let (space, budget) = (query.space, query.budget);
    let mut sides =
        [query.starts, goals].map(|starts| HashedNodes::new(&Query { starts, heuristic: None, ..*query }, None));
    for side in &mut sides {
        budget.count(side.open_starts()?)?;
    }
    let (mut batch, mut successors) = (Vec::new(), Successors::default());
    let (mut side, mut side_key) = (0, None);
    let (mut best, mut tally, spaces) = (None, Tally::new(query), [space, backward]);
    loop {
        meet(&sides, side, &mut best);
        let [Some(forward), Some(backward)] = sides.each_mut().map(|side| side.queue.least()) else { break };
        let bound = forward.0.saturating_add(backward.0).saturating_add(space.shape().step_cost.unwrap_or(0));
        if best.is_some_and(|best| best.cost <= bound) {
            break;
        }
        budget.prove(bound);
        // A side finishes its bucket, and then the one with the smaller next bucket goes on.
        if side_key != Some([forward, backward][side].0) {
            side = usize::from(backward.1 < forward.1);
            side_key = Some([forward, backward][side].0);
        }
        sides[side].close_batch(&mut batch);
        spaces[side].expand(&batch, &mut successors)?;
        let is_due = tally.add(&successors);
        budget.count(sides[side].open(&batch, &mut successors)?)?;
        if is_due {
            tally.report(bound).await?;
        }
    }
    let Some(Meeting { cost, nodes }) = best else {
        sides.iter().try_for_each(HashedNodes::check_exhausted)?;
        return Ok(None);
    };
    if cost > MAX_COST {
        return Err(cost_overflow().into());
    }
    let [mut states, from_goal] = [0, 1].map(|side| sides[side].solution(nodes[side]).states);
    states.extend(&reversed(&from_goal, space.words())[space.words()..]);
    Ok(Some(Solution { cost, states, best: None }))
}

/// Looks for the nodes that one side has just opened on the other side.
fn meet(sides: &[HashedNodes; 2], side: usize, best: &mut Option<Meeting>) {
    let (own, other) = (&sides[side], &sides[1 - side]);
    own.opened.iter().for_each(|&node| other.states.prefetch(own.states.state(node)));
    for &node in &own.opened {
        let Some(twin) = other.states.find(own.states.state(node)) else { continue };
        let cost = own.cost(node) + other.cost(twin);
        if best.is_none_or(|best| cost < best.cost) {
            *best = Some(Meeting { cost, nodes: if side == 0 { [node, twin] } else { [twin, node] } });
        }
    }
}
