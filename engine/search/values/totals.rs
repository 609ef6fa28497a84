//! Exact totals, where there is no chance: longest paths, games with a score, and the best ratio of gain to cost.

use super::graph::Graph;
use super::{Arithmetic, Outcome, Position};
use crate::limits::Halt;
use crate::search::graph::Node;
use crate::search::{MAX_COST, cost_overflow};
use indexmap::IndexMap;
use std::cmp::Reverse;

/// The gain of the best way on, and the least cost of such a way.
pub type Total = [i64; 2];

#[derive(Clone, Copy, Default)]
pub struct Totals {
    /// A way is judged by its gain less this fraction of its cost.
    ratio: Option<(i64, i64)>,
    pub is_game: bool,
}

impl Totals {
    /// Costs are never negative, so these two are no totals.
    pub const NO_WAY: Total = [0, -1];
    pub const UNBOUNDED: Total = [0, -2];

    pub fn new(is_game: bool) -> Totals {
        Totals { ratio: None, is_game }
    }

    /// More is better, for the player who maximizes or not.
    #[inline]
    pub fn merit(&self, total @ [gain, cost]: Total, maximizes: bool) -> (i128, Reverse<i64>) {
        let score = self.ratio.map_or(gain.into(), |(above, below)| {
            i128::from(gain) * i128::from(below) - i128::from(cost) * i128::from(above)
        });
        match total {
            Totals::NO_WAY => (i128::MIN, Reverse(0)),
            Totals::UNBOUNDED => (i128::MAX, Reverse(0)),
            _ => (if maximizes { score } else { -score }, Reverse(cost)),
        }
    }

    /// The start with the best value.
    pub fn best_start(&self, graph: &Graph, values: &[Total]) -> Option<Node> {
        graph
            .starts
            .clone()
            .rev()
            .max_by_key(|&start| self.merit(values[start as usize], graph.position(start).maximizes))
    }

    /// A best way on with the fewest moves, from this node to where it ends.
    pub fn line(graph: &Graph, values: &[Total], from: Node) -> Result<Vec<Node>, Halt> {
        let (mut parents, mut next) = (IndexMap::from([(from, from)]), 0);
        while let Some((&node, _)) = parents.get_index(next) {
            if graph.position(node).ending.is_some_and(|gain| values[node as usize] == [gain, 0]) {
                let back = std::iter::successors(Some(node), |node| Some(parents[node]).filter(|_| *node != from));
                return Ok(back.collect::<Vec<_>>().into_iter().rev().collect());
            }
            for &edge in graph.edges(node) {
                if before(graph.outcome(edge), values[edge.target as usize])? == values[node as usize] {
                    parents.entry(edge.target).or_insert(node);
                }
            }
            next += 1;
        }
        Err(error!("the best way does not end").note("this is a bug in the engine").into())
    }
}

#[inline]
fn before(outcome: Outcome, total @ [gain, cost]: Total) -> Result<Total, Halt> {
    if cost < 0 {
        return Ok(total);
    }
    let gain = gain.checked_add(outcome.reward).ok_or_else(|| error!("the total gain overflows a 64-bit integer"))?;
    Ok([gain, Some(cost as u64 + outcome.cost).filter(|&cost| cost <= MAX_COST).ok_or_else(cost_overflow)? as i64])
}

impl Arithmetic for Totals {
    type Value = Total;

    #[inline]
    fn value(
        &self,
        position: Position,
        outcomes: impl Iterator<Item = (Outcome, Option<Total>)>,
    ) -> Result<Option<Total>, Halt> {
        let mut best = position.ending.map_or(Totals::NO_WAY, |gain| [gain, 0]);
        let mut merit = self.merit(best, position.maximizes);
        for (outcome, next) in outcomes {
            let Some(next) = next else { return Ok(None) };
            let total = before(outcome, next)?;
            let own = self.merit(total, position.maximizes);
            (best, merit) = std::hint::select_unpredictable(own > merit, (total, own), (best, merit));
        }
        Ok(Some(best))
    }

    /// By the method of Bellman and Ford. What still improves after as many rounds as there are nodes is on a cycle that gains.
    fn solve_cycles(&self, graph: &Graph, component: &[Node], values: &mut [Total]) -> Result<(), Halt> {
        if self.is_game || self.ratio.is_some() {
            let what = if self.is_game { "a game with `gain`" } else { "the best ratio" };
            let error = error!("{what} needs moves that never lead back to a state, and these can");
            return Err(error.hint("count the moves in the state, and `require` that they stay below a limit").into());
        }
        component.iter().for_each(|&node| values[node as usize] = Totals::NO_WAY);
        for _ in 0..=component.len() {
            let mut has_improved = false;
            graph.budget.poll()?;
            for &node in component {
                let outcomes =
                    graph.edges(node).iter().map(|&edge| (graph.outcome(edge), Some(values[edge.target as usize])));
                let best = self.value(graph.position(node), outcomes)?.unwrap_or(Totals::NO_WAY);
                has_improved |= std::mem::replace(&mut values[node as usize], best) != best;
            }
            if !has_improved {
                return Ok(());
            }
        }
        component.iter().for_each(|&node| values[node as usize] = Totals::UNBOUNDED);
        Ok(())
    }
}

/// By Dinkelbach's method: each round finds the way that most exceeds the ratio of the last. It gives the values of the
/// round that found the best way, and its start.
pub fn best_ratio(graph: &Graph, maximizes: bool) -> Result<Option<(Vec<Total>, Node)>, Halt> {
    let (mut totals, mut best) =
        (Totals { ratio: Some((if maximizes { -i64::MAX } else { i64::MAX }, 1)), is_game: false }, None);
    loop {
        let values = graph.values(&totals)?;
        let Some(start) = totals.best_start(graph, &values).filter(|&start| values[start as usize] != Totals::NO_WAY)
        else {
            return Ok(None);
        };
        let total @ [gain, cost] = values[start as usize];
        if best.is_some() && totals.merit(total, maximizes).0 <= 0 {
            return Ok(best);
        } else if cost == 0 {
            return Err(error!("the best way costs nothing, so it has no ratio of gain to cost").into());
        }
        (totals.ratio, best) = (Some((gain, cost)), Some((values, start)));
    }
}
