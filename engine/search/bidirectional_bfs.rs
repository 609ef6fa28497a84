//! Breadth-first search from both ends, for moves that all cost the same.
//!
//! The side with the smaller last layer grows by a whole layer. So a new state that the other side has met is in that
//! side's last layer, and the first meeting is a best one. No parents are stored: a path is found again through the layers.

use super::layers::batch_length;
use super::store::Visited;
use super::{MAX_COST, Query, Searched, Solution, Space, Successors, Tally, cost_overflow, reversed};
use crate::limits::Halt;

struct Side<'s> {
    space: &'s dyn Space,
    visited: Visited,
    /// Those before the last are empty unless a path is wanted.
    layers: Vec<Vec<u64>>,
}

/// `backward` leads from each state to those before it.
pub async fn search(query: &Query<'_>, backward: &dyn Space, goals: &[u64], step_cost: u64) -> Searched {
    let (shape, budget, mut tally) = (query.space.shape(), query.budget, Tally::new(query));
    let mut sides = [Side::new(query, query.space, query.starts)?, Side::new(query, backward, goals)?];
    let (mut meeting, mut successors) =
        (sides[1].visited.first_known(sides[0].last()).map(<[u64]>::to_vec), Successors::default());
    while meeting.is_none() {
        let bound = ((sides[0].layers.len() + sides[1].layers.len() - 1) as u64).saturating_mul(step_cost);
        let [forward, backward] = &mut sides;
        let (own, other) =
            if backward.last().len() < forward.last().len() { (backward, forward) } else { (forward, backward) };
        if own.last().is_empty() {
            return Ok(None);
        }
        budget.prove(bound);
        own.visited.tune(budget)?;
        let (mut fresh, last) = (Vec::new(), own.layers.len() - 1);
        for batch in own.layers[last].chunks(batch_length(shape.words)) {
            let before = fresh.len();
            own.space.expand(batch, &mut successors)?;
            own.visited.inserter().insert(&successors.states, &mut fresh, budget)?;
            budget.count(((fresh.len() - before) / shape.words) as u64)?;
            meeting = other.visited.first_known(&fresh[before..]).map(<[u64]>::to_vec);
            if tally.add(&successors) && meeting.is_none() {
                tally.report(bound).await?;
            } else if meeting.is_some() {
                break;
            }
        }
        if !query.wants_path {
            own.layers[last] = Vec::new();
        }
        own.layers.push(fresh);
    }
    let moves = (sides[0].layers.len() + sides[1].layers.len() - 2) as u64;
    let cost = moves.checked_mul(step_cost).filter(|&cost| cost <= MAX_COST).ok_or_else(cost_overflow)?;
    let mut states = Vec::new();
    if let Some(middle) = meeting.filter(|_| query.wants_path) {
        states = reversed(&sides[0].way_back(&middle, sides[1].space, query)?, shape.words);
        states.extend(&sides[1].way_back(&middle, sides[0].space, query)?[shape.words..]);
    }
    Ok(Some(Solution { cost, states, best: None }))
}

impl<'s> Side<'s> {
    fn new(query: &Query, space: &'s dyn Space, first: &[u64]) -> Result<Side<'s>, Halt> {
        let (shape, mut layer) = (space.shape(), Vec::new());
        let mut visited = Visited::new(shape.words, Visited::may_be_bitmap(shape).then_some(shape.bits));
        visited.inserter().insert(first, &mut layer, query.budget)?;
        query.budget.count((layer.len() / shape.words) as u64)?;
        Ok(Side { space, visited, layers: vec![layer] })
    }

    fn last(&self) -> &[u64] {
        self.layers.last().map_or(&[], Vec::as_slice)
    }

    /// The states from one of the last layer to one of the first. `opposite` leads against this side's moves.
    fn way_back(&self, state: &[u64], opposite: &dyn Space, query: &Query) -> Result<Vec<u64>, Halt> {
        let (words, mut way, mut earlier) = (state.len(), state.to_vec(), Successors::default());
        for layer in self.layers.iter().rev().skip(1) {
            query.budget.poll_clock()?;
            opposite.expand(&way[way.len() - words..], &mut earlier)?;
            let mut neighbours = Visited::new(words, None);
            neighbours.inserter().insert(&earlier.states, &mut Vec::new(), query.budget)?;
            let error = || {
                error!("a move that the search made cannot be undone")
                    .hint("if there is a `hint reversible`, it is false")
            };
            way.extend(neighbours.first_known(layer).ok_or_else(error)?);
        }
        Ok(way)
    }
}
