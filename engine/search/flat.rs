//! Dijkstra's algorithm and A* on a flat array of distances, where states are few bits and only the cost is wanted.

use super::queue::Queue;
use super::store::{Pages, prefetch};
use super::{Aim, Plan, Query};
use crate::limits::Halt;
use crate::space::{DEAD, Measure, Successors};

const MAX_BITS: usize = 26;
const BATCH: usize = 256;

pub enum Flat {
    Ended(Option<Plan>),
    /// The space does not suit it, or a cost has outgrown 32 bits.
    Declined,
}

struct Search<'q> {
    query: &'q Query<'q>,
    is_informed: bool,
    /// The complement of each state's distance, so that a fresh zero stands for the farthest.
    nearness: &'q mut [u32],
    /// States, each with its nearness when it was put in.
    queue: Queue<(u32, u32)>,
    states: Vec<u64>,
    numbers: Vec<i64>,
}

pub fn search(query: &Query, is_informed: bool) -> Result<Flat, Halt> {
    let space = query.space;
    let fits = space.words() == 1 && space.bits() <= MAX_BITS && query.aim == Aim::Goal && !query.wants_path;
    let Some(Ok(mut pages)) = fits.then(|| Pages::zeroed((1usize << space.bits()).div_ceil(2), query.budget)) else {
        return Ok(Flat::Declined);
    };
    let nearness = bytemuck::cast_slice_mut(&mut pages);
    let mut search =
        Search { query, is_informed, nearness, queue: Queue::new(), states: Vec::new(), numbers: Vec::new() };
    search.offer(&query.starts.iter().map(|&start| (start as u32, !0)).collect::<Vec<_>>())?;
    search.run()
}

impl Search<'_> {
    fn run(&mut self) -> Result<Flat, Halt> {
        let (space, budget) = (self.query.space, self.query.budget);
        let (mut taken, mut successors, mut better) = (Vec::new(), Successors::default(), Vec::new());
        while let Some((key, _)) = self.queue.least() {
            taken.clear();
            taken.extend(self.queue.take(BATCH));
            let mut current = 0;
            for at in 0..taken.len() {
                taken[current] = taken[at];
                current += usize::from(self.nearness[taken[at].0 as usize] == taken[at].1);
            }
            self.states.clear();
            self.states.extend(taken[..current].iter().map(|&(state, _)| u64::from(state)));
            space.measure(Measure::Goal, &self.states, &mut self.numbers)?;
            if let Some(goal) = self.numbers.iter().position(|&goal| goal != 0) {
                return Ok(Flat::Ended(Some(Plan { cost: (!taken[goal].1).into(), states: Vec::new(), best: None })));
            }
            budget.prove(key);
            budget.count(current as u64).and_then(|()| budget.poll())?;
            space.expand(&self.states, &mut successors)?;
            if let Some(cost) = space.step_cost() {
                successors.costs.resize(successors.states.len(), cost);
            }
            if successors.costs.iter().fold(0, |all, cost| all | cost).saturating_add(key) >= u64::from(u32::MAX) {
                return Ok(Flat::Declined);
            }
            successors.states.iter().for_each(|&next| prefetch(self.nearness, next as usize));
            // Costs are added to the key, which with a bound lies beyond each parent's own distance.
            for (parent, &(_, near)) in taken[..current].iter().enumerate().filter(|_| self.is_informed) {
                let further = u64::from(!near).wrapping_sub(key);
                successors.of(parent).for_each(|at| successors.costs[at] = successors.costs[at].wrapping_add(further));
            }
            better.resize(better.len().max(successors.states.len()), (0, 0));
            let mut count = 0;
            for (&next, &cost) in successors.states.iter().zip(&successors.costs) {
                better[count] = (next as u32, !(key.wrapping_add(cost) as u32));
                count += usize::from(better[count].1 > self.nearness[next as usize]);
            }
            self.offer(&better[..count])?;
        }
        Ok(Flat::Ended(None))
    }

    fn offer(&mut self, offers: &[(u32, u32)]) -> Result<(), Halt> {
        if self.is_informed {
            self.states.clear();
            self.states.extend(offers.iter().map(|&(state, _)| u64::from(state)));
            self.query.space.measure(Measure::Bound, &self.states, &mut self.numbers)?;
        }
        for (at, &(state, near)) in offers.iter().enumerate() {
            let (known, bound) =
                (&mut self.nearness[state as usize], if self.is_informed { self.numbers[at] } else { 0 });
            if near > *known && bound != DEAD {
                *known = near;
                self.queue.push(u64::from(!near) + bound as u64, (state, near));
            }
        }
        Ok(())
    }
}
