//! Dijkstra's algorithm and A* with one bit for each state, where states are few bits and only the cost is wanted.
//!
//! No distance is stored, so the table stays in the cache. A state is queued once for each way to it, and settled the
//! first time that it comes out. That is right only if no move lowers the estimate, which is checked on every move.

use super::queue::Queue;
use super::store::{Pages, prefetch};
use super::{Aim, Attempt, MAX_COST, Plan, Query};
use crate::limits::Halt;
use crate::search::space::{DEAD, Measure, Successors};

const MAX_BITS: usize = 28;
const BATCH: usize = 256;
/// With more moves than this from a state, on average, a queue of all the ways would outgrow a table of the best.
const MAX_BRANCHING: u64 = 16;

pub fn search(query: &Query, is_informed: bool) -> Result<Attempt, Halt> {
    let (space, budget) = (query.space, query.budget);
    let fits = space.words() == 1 && space.bits() <= MAX_BITS && query.aim == Aim::Goal && !query.wants_path;
    let suits = fits && (!is_informed || !space.bound_may_grow());
    let Some(Ok(mut pages)) = suits.then(|| Pages::zeroed((1usize << space.bits()).div_ceil(64), budget)) else {
        return Ok(Attempt::Declined);
    };
    // The queue holds states with their bounds. The starts are the successors, at no cost, of nothing.
    let (settled, mut queue) = (&mut *pages, Queue::<(u32, u32)>::new());
    let (mut taken, mut states, mut numbers, mut offers) = (vec![(0, 0)], Vec::new(), Vec::new(), Vec::new());
    let starts = query.starts.len();
    let mut successors =
        Successors { states: query.starts.to_vec(), costs: vec![0; starts], ends: vec![starts as u32] };
    let (mut key, mut credit) = (0, starts as u64 + (1 << 16));
    loop {
        successors.states.iter().for_each(|&next| prefetch(settled, (next >> 6) as usize));
        match is_informed {
            true => space.measure(Measure::Bound, &successors.states, &mut numbers)?,
            false => numbers.resize(successors.states.len(), 0),
        }
        offers.resize(offers.len().max(successors.states.len()), (0, 0, 0));
        let (mut count, mut first, mut is_unfit) = (0, 0, false);
        for (&(_, own), &end) in taken.iter().zip(&successors.ends) {
            let range = std::mem::replace(&mut first, end as usize)..end as usize;
            let each =
                successors.states[range.clone()].iter().zip(&successors.costs[range.clone()]).zip(&numbers[range]);
            for ((&next, &cost), &bound) in each.filter(|(_, bound)| **bound != DEAD) {
                // A fall in the estimate wraps to a large rise.
                let rise = (cost + bound as u64).wrapping_sub(own.into());
                is_unfit |= (rise | bound as u64) >> 32 != 0;
                offers[count] = (next as u32, bound as u32, rise as u32);
                count += (!settled[(next >> 6) as usize] >> (next & 63) & 1) as usize;
            }
        }
        if is_unfit || key > MAX_COST / 2 || credit < count as u64 {
            return Ok(Attempt::Declined);
        }
        offers[..count].iter().for_each(|&(next, bound, rise)| queue.push(key + u64::from(rise), (next, bound)));

        let Some((least, _)) = queue.least() else { return Ok(Attempt::Ended(None)) };
        taken.clear();
        taken.extend(queue.take(BATCH));
        taken.iter().for_each(|&(state, _)| prefetch(settled, (state >> 6) as usize));
        let mut fresh = 0;
        for at in 0..taken.len() {
            let (word, bit) = (&mut settled[(taken[at].0 >> 6) as usize], 1 << (taken[at].0 & 63));
            taken[fresh] = taken[at];
            fresh += usize::from(std::mem::replace(word, *word | bit) & bit == 0);
        }
        taken.truncate(fresh);
        (key, credit) = (least, credit - count as u64 + MAX_BRANCHING * fresh as u64);
        states.clear();
        states.extend(taken.iter().map(|&(state, _)| u64::from(state)));
        space.measure(Measure::Goal, &states, &mut numbers)?;
        if let Some(goal) = numbers.iter().position(|&goal| goal != 0) {
            return Ok(Attempt::Ended(Some(Plan {
                cost: key - u64::from(taken[goal].1),
                states: Vec::new(),
                best: None,
            })));
        }
        budget.prove(key);
        budget.count(fresh as u64).and_then(|()| budget.poll())?;
        space.expand(&states, &mut successors)?;
        if let Some(cost) = space.step_cost() {
            successors.costs.resize(successors.states.len(), cost);
        }
    }
}
