//! The exact cost to a goal from every state of a small space: its graph is listed, and then searched backwards.

use crate::lang::eval::Evaluated;
use crate::limits::{Budget, Limit};
use crate::search::queue::Queue;
use crate::search::space::{DEAD, Measure, Space, Successors};
use crate::search::store::{Interner, prefetch};

const BATCH: usize = 128;
const NO_EDGE: u32 = u32::MAX;

pub struct Survey {
    pub states: Interner,
    /// By a state's number. `DEAD` where no goal can be reached.
    pub costs: Vec<i64>,
}

/// One of the edges into a state, which form a chain.
struct Edge {
    from: u32,
    next: u32,
}

impl Survey {
    /// `None` if more than `most` states can be reached.
    pub fn new(space: &dyn Space, starts: &[u64], most: usize, budget: &Budget) -> Evaluated<Option<Survey>> {
        let (words, step_cost) = (space.words(), space.step_cost());
        let (mut states, mut successors, mut goals) = (Interner::new(words), Successors::default(), Vec::new());
        let (mut edges, mut prices, mut first_edges, mut costs) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut hashes = Vec::new();
        for start in starts.chunks(words) {
            states.intern(start, budget)?;
        }
        while costs.len() < states.len() {
            let (done, count) = (costs.len(), BATCH.min(states.len() - costs.len()));
            let batch = &states.states()[done * words..][..count * words];
            space.measure(Measure::Goal, batch, &mut goals)?;
            space.expand(batch, &mut successors)?;
            costs.extend(goals.iter().map(|&goal| if goal != 0 { 0 } else { DEAD }));
            states.prepare(&successors.states, &mut hashes, |number| prefetch(&first_edges, number as usize));
            first_edges.resize(states.len() + successors.states.len() / words, NO_EDGE);
            for parent in 0..count {
                for at in successors.of(parent) {
                    let to = states.intern_hashed(successors.state(at, words), hashes[at], budget)?.0 as usize;
                    let next = std::mem::replace(&mut first_edges[to], edges.len() as u32);
                    edges.push(Edge { from: (done + parent) as u32, next });
                }
            }
            prices.extend_from_slice(&successors.costs);
            budget.count(count as u64).and_then(|()| budget.poll())?;
            if states.len() > most || edges.len() > NO_EDGE as usize / 2 {
                return Ok(None);
            }
        }
        let price = |edge: usize| step_cost.unwrap_or_else(|| prices[edge]);
        settle(&mut costs, &first_edges, &edges, price, budget)?;
        Ok(Some(Survey { states, costs }))
    }

    pub fn cost(&self, state: &[u64]) -> Option<i64> {
        self.states.find(state).map(|number| self.costs[number as usize])
    }
}

/// Dijkstra's algorithm from all the goals. A cost too large to hold is cut down, which keeps it a lower bound.
fn settle(
    costs: &mut [i64],
    first_edges: &[u32],
    edges: &[Edge],
    price: impl Fn(usize) -> u64,
    budget: &Budget,
) -> Result<(), Limit> {
    let (mut queue, mut taken) = (Queue::new(), Vec::new());
    (0..).zip(&*costs).filter(|(_, cost)| **cost == 0).for_each(|(goal, _)| queue.push(0, goal));
    while let Some((cost, _)) = queue.least() {
        budget.poll()?;
        taken.clear();
        taken.extend(queue.take(4096).filter(|&state| costs[state as usize] == cost as i64));
        for &state in &taken {
            let mut at = first_edges[state as usize] as usize;
            while let Some(edge) = edges.get(at) {
                let offered = cost.saturating_add(price(at)).min(DEAD as u64 - 1);
                if (offered as i64) < costs[edge.from as usize] {
                    costs[edge.from as usize] = offered as i64;
                    queue.push(offered, edge.from);
                }
                at = edge.next as usize;
            }
        }
    }
    Ok(())
}
