//! A*, which is Dijkstra's algorithm when it has no heuristic.
//!
//! A goal counts when it is taken from the open list, not when it is first reached. What is kept of each state, and
//! whether it can be opened again, is up to the store of nodes.

use super::nodes::{Nodes, Stop};
use super::{Aim, Measure, Query, Solution, Successors, Tally, beam};

/// How many states a search meets at its first estimate before it tries a beam. Each later one is four times as large.
const FIRST_BEAM: u64 = 1 << 14;

/// With `tries_beams`, a search that stays at its first estimate also looks for a solution of just that cost.
pub async fn search(query: &Query<'_>, nodes: &mut impl Nodes, tries_beams: bool) -> Result<Option<Solution>, Stop> {
    let (space, budget) = (query.space, query.budget);
    let (mut batch, mut goals) = (Vec::new(), Vec::new());
    let mut successors = Successors::default();
    let mut best = Best::default();
    let mut met = nodes.open_starts()?;
    budget.count(met)?;
    let first_estimate = nodes.least_estimate().filter(|_| tries_beams);
    let (mut next_beam, mut tally) = (FIRST_BEAM, Tally::new(query));

    while let Some(estimate) = nodes.least_estimate() {
        if Some(estimate) == first_estimate && met >= next_beam {
            if let Some(solution) = beam::search(query, estimate, next_beam as usize)? {
                return Ok(Some(solution));
            }
            next_beam *= 4;
        }
        nodes.close_batch(&mut batch);
        space.measure(Measure::Goal, &batch, &mut goals)?;
        match query.aim {
            Aim::Goal => match goals.iter().position(|&goal| goal != 0) {
                Some(at) => return Ok(Some(nodes.solution(nodes.node(at)))),
                None => budget.prove(estimate),
            },
            Aim::Best { .. } => best.consider(query, nodes, &batch, &goals)?,
            Aim::Census => {}
        }
        space.expand(&batch, &mut successors)?;
        let is_due = tally.add(&successors);
        let fresh = nodes.open(&batch, &mut successors)?;
        met += fresh;
        budget.count(fresh)?;
        if is_due {
            tally.report(if query.aim == Aim::Goal { estimate } else { 0 }).await?;
        }
    }
    nodes.check_exhausted()?;
    Ok(best.found.map(|(score, node)| Solution { best: Some(query.aim.score(score)), ..nodes.solution(node) }))
}

/// The node with the best objective so far. Nodes come in order of cost, so the first with a score is the cheapest.
#[derive(Default)]
struct Best {
    found: Option<(i64, u32)>,
    objective: Vec<i64>,
}

impl Best {
    fn consider(&mut self, query: &Query, nodes: &impl Nodes, batch: &[u64], goals: &[i64]) -> Result<(), Stop> {
        let states = batch.chunks_exact(query.space.words()).enumerate();
        for (at, state) in states.filter(|&(at, _)| goals[at] != 0 || !query.aim.needs_goal()) {
            query.space.measure(Measure::Objective, state, &mut self.objective)?;
            let score = query.aim.score(self.objective[0]);
            if self.found.is_none_or(|(best, _)| score > best) {
                self.found = Some((score, nodes.node(at)));
            }
        }
        Ok(())
    }
}
