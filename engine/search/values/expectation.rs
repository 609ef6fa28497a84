//! Expected values under the best choices, as intervals that hold the exact ones.

use super::elimination::{Numbers, eliminate, has_exit};
use super::graph::{Edge, place_in};
use super::interval::Intervals;
use super::iteration::{Fixpoint, iterate};
use super::{Arithmetic, Graph, Interval, Outcome, Position, Reward};
use crate::limits::Halt;
use crate::search::graph::Node;

const INFINITE: Interval = [f64::INFINITY; 2];
/// Past so many steps of elimination, iteration is likely to be quicker.
const ELIMINATION_STEPS: usize = 1 << 23;

pub struct Expectation {
    pub reward: Reward,
    pub is_game: bool,
}

/// The sums for one choice.
#[derive(Clone, Copy)]
struct Mean {
    sums: Interval,
    /// Of the terms' magnitudes, which bounds the error of rounding.
    magnitude: f64,
    terms: f64,
    /// The chance that the state changes. A choice that may stay is made again until it does.
    leaving: f64,
    /// The least and the greatest value that it leads to, while it has no reward.
    hull: Interval,
}

impl Mean {
    const EMPTY: Mean =
        Mean { sums: [0.0; 2], magnitude: 0.0, terms: 0.0, leaving: 0.0, hull: [f64::INFINITY, f64::NEG_INFINITY] };

    #[inline]
    fn add(&mut self, outcome: Outcome, next: Option<Interval>) {
        let (chance, reward) = (outcome.share as i64 as f64 / outcome.whole as i64 as f64, outcome.reward as f64);
        let [low, high] = next.unwrap_or([0.0; 2]);
        self.sums = [self.sums[0] + chance * (reward + low), self.sums[1] + chance * (reward + high)];
        (self.magnitude, self.terms) =
            (self.magnitude + chance * (reward.abs() + low.abs() + high.abs()), self.terms + 1.0);
        if outcome.reward != 0 {
            self.hull = [f64::NEG_INFINITY, f64::INFINITY];
        }
        if next.is_some() {
            (self.leaving, self.hull) = (
                self.leaving + chance,
                [
                    if low < self.hull[0] { low } else { self.hull[0] },
                    if high > self.hull[1] { high } else { self.hull[1] },
                ],
            );
        }
    }

    /// `None` if it always stays.
    #[inline]
    fn value(self) -> Option<Interval> {
        let error = (self.terms + 8.0) * f64::EPSILON * self.magnitude
            + if self.hull == [0.0; 2] { 0.0 } else { f64::MIN_POSITIVE };
        let value = [
            ((self.sums[0] - error) / self.leaving).max(self.hull[0]),
            ((self.sums[1] + error) / self.leaving).min(self.hull[1]),
        ];
        (self.leaving > 0.0).then_some(if self.magnitude == f64::INFINITY { INFINITE } else { value })
    }
}

impl Arithmetic for Expectation {
    type Value = Interval;

    #[inline]
    fn value(
        &self,
        position: Position,
        outcomes: impl Iterator<Item = (Outcome, Option<Interval>)>,
    ) -> Result<Option<Interval>, Halt> {
        let (mut best, mut mean) = (position.ending.map(|value| Intervals.of(value)), Mean::EMPTY);
        let better = |a: f64, b: f64| if (a < b) == position.maximizes { b } else { a };
        for (outcome, next) in outcomes {
            mean.add(outcome, next);
            if outcome.is_last {
                let Some(own) = std::mem::replace(&mut mean, Mean::EMPTY).value() else { return Ok(None) };
                best = Some(best.map_or(own, |best| [better(best[0], own[0]), better(best[1], own[1])]));
            }
        }
        Ok(Some(best.unwrap_or(INFINITE)))
    }

    fn solve_cycles(&self, graph: &Graph, component: &[Node], values: &mut [Interval]) -> Result<(), Halt> {
        let (finite, fixpoint) = self.classify(graph, component, values)?;
        component.iter().for_each(|&node| values[node as usize] = INFINITE);
        finite.iter().for_each(|&node| values[node as usize] = [0.0; 2]);
        if let Some(policy) = graph.only_policy(&finite)
            && (!has_exit(graph, &finite) || eliminate(&Intervals, graph, &finite, &policy, values, ELIMINATION_STEPS)?)
        {
            return Ok(());
        }
        // Where a chance is made least, staying for ever may be better than any policy that leaves.
        let minimizes = self.reward == Reward::Success && finite.iter().any(|&node| !graph.position(node).maximizes);
        let takes_policies = || Ok(!minimizes || endless(graph, &finite, &|_| true)?.is_empty());
        iterate(self, graph, &finite, values, fixpoint, &takes_policies)
    }
}

impl Expectation {
    /// The nodes whose values are finite, and which solution of their equations those are.
    fn classify(&self, graph: &Graph, component: &[Node], values: &[Interval]) -> Result<(Vec<Node>, Fixpoint), Halt> {
        let (is_outside, reward) =
            (|edge: &Edge| place_in(component, edge.target).is_none(), |edge: &Edge| graph.outcome(*edge).reward);
        let edges = || component.iter().flat_map(|&node| graph.edges(node));
        match self.reward {
            Reward::Success => Ok((component.to_vec(), Fixpoint::Least)),
            Reward::Cost => {
                let is_way_out = |edge: &Edge| is_outside(edge) && values[edge.target as usize] != INFINITE;
                let finite = almost_surely(graph, component, &is_way_out, &is_way_out)?;
                if !endless(graph, &finite, &|edge| reward(edge) == 0)?.is_empty() {
                    let error =
                        error!("an expected cost needs every cycle of moves to cost something, and one here is free");
                    return Err(error.hint("give one of its moves a `cost`").into());
                }
                Ok((finite, Fixpoint::Least))
            }
            _ if edges().any(|edge| is_outside(edge) && values[edge.target as usize] == INFINITE) => {
                Ok((Vec::new(), Fixpoint::Only))
            }
            _ if endless(graph, component, &|_| true)?.is_empty() => Ok((component.to_vec(), Fixpoint::Only)),
            Reward::Gain
                if !self.is_game
                    && graph.position(component[0]).maximizes
                    && edges().all(|edge| {
                        reward(edge) >= 0 && (!is_outside(edge) || values[edge.target as usize][0] >= 0.0)
                    }) =>
            {
                let gains_for_ever = !almost_surely(graph, component, &|edge| reward(edge) > 0, &|_| false)?.is_empty();
                Ok((if gains_for_ever { Vec::new() } else { component.to_vec() }, Fixpoint::Least))
            }
            _ => {
                let error = error!("play can go on for ever here, and the spec gives that no value");
                Err(error.hint("count the moves in the state, and end the game at a limit").into())
            }
        }
    }
}

/// Drops nodes until each that is left passes, given those that are left.
fn greatest(
    graph: &Graph,
    nodes: &[Node],
    passing: impl Fn(&[Node]) -> Result<Vec<Node>, Halt>,
) -> Result<Vec<Node>, Halt> {
    let mut left = nodes.to_vec();
    loop {
        graph.budget.poll()?;
        let (before, kept) = (left.len(), passing(&left)?);
        left = kept;
        if left.len() == before {
            return Ok(left);
        }
    }
}

/// The nodes among which some choices can stay for ever, by allowed outcomes alone.
fn endless(graph: &Graph, nodes: &[Node], is_allowed: &dyn Fn(&Edge) -> bool) -> Result<Vec<Node>, Halt> {
    greatest(graph, nodes, |left| {
        let mut is_left = vec![true; left.len()];
        for (at, &node) in left.iter().enumerate() {
            let stays =
                |edge: &Edge| is_allowed(edge) && place_in(left, edge.target).is_some_and(|place| is_left[place]);
            is_left[at] = graph.choices(node).any(|choice| choice.iter().all(stays));
        }
        Ok(left.iter().zip(is_left).filter_map(|(&node, is_left)| is_left.then_some(node)).collect())
    })
}

/// The nodes from which some choices are sure to come to a wanted outcome, and to leave them by no other than allowed.
fn almost_surely(
    graph: &Graph,
    nodes: &[Node],
    is_wanted: &dyn Fn(&Edge) -> bool,
    may_leave: &dyn Fn(&Edge) -> bool,
) -> Result<Vec<Node>, Halt> {
    greatest(graph, nodes, |left| {
        let (mut sources, mut pending) = (vec![Vec::new(); left.len()], Vec::new());
        let is_safe =
            |choice: &&[Edge]| choice.iter().all(|edge| place_in(left, edge.target).is_some() || may_leave(edge));
        for (at, edge) in left
            .iter()
            .enumerate()
            .flat_map(|(at, &node)| graph.choices(node).filter(is_safe).flatten().map(move |edge| (at, edge)))
        {
            pending.extend(is_wanted(edge).then_some(at));
            place_in(left, edge.target).into_iter().for_each(|place| sources[place].push(at));
        }
        let mut arrives = vec![false; left.len()];
        while let Some(at) = pending.pop() {
            arrives[at] = true;
            pending.append(&mut sources[at]);
        }
        Ok(left.iter().zip(arrives).filter_map(|(&node, arrives)| arrives.then_some(node)).collect())
    })
}
