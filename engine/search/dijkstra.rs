//! Dijkstra's algorithm on a flat array of distances, where states are few bits and only the cost is wanted.
//! Anything else goes to the general best-first search.

use super::queue::Queue;
use super::store::{Pages, prefetch};
use super::{Aim, Plan, Query, Searched, best_first};
use crate::space::{Measure, Successors};

const MAX_BITS: usize = 26;
const BATCH: usize = 256;

pub fn search(query: &Query) -> Searched {
    let fits =
        query.space.words() == 1 && query.space.bits() <= MAX_BITS && query.aim == Aim::Goal && !query.wants_path;
    if fits && let Ok(pages) = Pages::zeroed((1usize << query.space.bits()).div_ceil(2), query.budget) {
        match flat(query, pages) {
            Some(searched) => return searched,
            None => query.budget.recount(),
        }
    }
    best_first::search(query, false)
}

/// `None` if a cost outgrows 32 bits.
fn flat(query: &Query, mut pages: Pages) -> Option<Searched> {
    // Each entry is the complement of a distance, so that a fresh zero stands for the farthest.
    let nearness: &mut [u32] = bytemuck::cast_slice_mut(&mut pages);
    let (space, mut queue) = (query.space, Queue::new());
    for &start in query.starts {
        if std::mem::replace(&mut nearness[start as usize], !0) == 0 {
            queue.push(0, start as u32);
        }
    }
    let (mut batch, mut goals, mut successors, mut better) =
        (Vec::new(), Vec::new(), Successors::default(), Vec::new());
    while let Some((distance, _)) = queue.least() {
        batch.clear();
        batch.extend(queue.take(BATCH).map(u64::from));
        let mut current = 0;
        for at in 0..batch.len() {
            batch[current] = batch[at];
            current += usize::from(nearness[batch[at] as usize] == !(distance as u32));
        }
        let mut advance = || {
            space.measure(Measure::Goal, &batch[..current], &mut goals)?;
            if goals.iter().fold(0, |any, goal| any | goal) != 0 {
                return Ok(Some(Plan { cost: distance, states: Vec::new(), best: None }));
            }
            query.budget.prove(distance);
            query.budget.count(current as u64).and_then(|()| query.budget.poll())?;
            space.expand(&batch[..current], &mut successors).map(|()| None)
        };
        match advance() {
            Ok(None) => {}
            ended => return Some(ended),
        }
        if let Some(cost) = space.step_cost() {
            successors.costs.resize(successors.states.len(), cost);
        }
        if successors.costs.iter().fold(0, |all, cost| all | cost) + distance >= u64::from(u32::MAX) {
            return None;
        }
        successors.states.iter().for_each(|&next| prefetch(nearness, next as usize));
        better.resize(better.len().max(successors.states.len()), (0, 0));
        let mut count = 0;
        for (&next, &cost) in successors.states.iter().zip(&successors.costs) {
            let (known, offered) = (nearness[next as usize], !((distance + cost) as u32));
            nearness[next as usize] = known.max(offered);
            better[count] = (next as u32, !offered);
            count += usize::from(offered > known);
        }
        better[..count].iter().for_each(|&(next, distance)| queue.push(distance.into(), next));
    }
    Some(Ok(None))
}
