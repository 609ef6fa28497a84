//! A guess at a solution whose cost equals the bound, which would need no proof.
//!
//! Where a bound is exact, as when every solution has the same length, it cannot tell one state from another. A beam
//! keeps, at each depth, only the states with the most moves, since those are the least likely to be stuck.

use super::store::Interner;
use super::{Query, Searched, Solution, reversed};
use crate::search::{Measure, Successors};

/// `Ok(None)` proves nothing. It gives up after about `most` states.
pub fn search(query: &Query, cost: u64, most: usize) -> Searched {
    let (space, words) = (query.space, query.space.words());
    let Some(step_cost) = space.shape().step_cost else { return Ok(None) };
    let width = most / 8 / (cost / step_cost).max(1) as usize;
    let (mut states, mut parents) = (Interner::new(words), Vec::new());
    let (mut successors, mut numbers) = (Successors::default(), Vec::new());
    for start in query.starts.chunks(words) {
        parents.extend(states.intern(start, query.budget)?.1.then_some(None));
    }
    let mut first = 0;
    for left in (0..=cost / step_cost).rev().map(|moves| moves * step_cost) {
        let mut layer: Vec<u32> = (first as u32..states.len() as u32).collect();
        let listed =
            |layer: &[u32]| layer.iter().flat_map(|&number| states.state(number)).copied().collect::<Vec<u64>>();
        query.bounds(&listed(&layer), &mut numbers)?;
        layer.retain(|&number| numbers[number as usize - first] as u64 <= left);
        space.measure(Measure::Goal, &listed(&layer), &mut numbers)?;
        if let Some(goal) = numbers.iter().position(|&goal| goal != 0) {
            let backwards: Vec<u32> =
                std::iter::successors(Some(layer[goal]), |&child| parents[child as usize]).collect();
            return Ok(Some(Solution { cost: cost - left, states: reversed(&listed(&backwards), words), best: None }));
        } else if layer.is_empty() || states.len() > 2 * most {
            break;
        }
        space.expand(&listed(&layer), &mut successors)?;
        let mut order: Vec<usize> = (0..layer.len()).collect();
        order.sort_by_key(|&at| std::cmp::Reverse(successors.of(at).len()));
        first = states.len();
        for &at in order.iter().take(width) {
            for next in successors.of(at) {
                parents
                    .extend(states.intern(successors.state(next, words), query.budget)?.1.then_some(Some(layer[at])));
            }
        }
        query.budget.count((states.len() - first) as u64).and_then(|()| query.budget.poll())?;
    }
    Ok(None)
}
