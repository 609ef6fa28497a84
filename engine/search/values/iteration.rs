//! Value iteration that proves its result (after Hartmanns and Kaminski's optimistic value iteration).
//!
//! It iterates until the values hardly change, and then guesses bounds round them. If one more sweep raises no upper
//! bound, the least solution is below those. A lower bound holds if it has risen from 0, or, where there is only one
//! solution, if the sweep lowers none.

use super::policy::iterate_policies;
use super::{Expectation, Graph, Interval};
use crate::limits::Halt;
use crate::search::graph::Node;

/// The first guess is this wide, as a share of the greatest value. Each failure widens it.
const FIRST_MARGIN: f64 = 1e-13;
const MARGIN_GROWTH: f64 = 8.0;
const LAST_MARGIN: f64 = 1e-3;
const LEAST_CHECKS: usize = 16;
/// After so many sweeps, and each time that they have doubled, policy iteration gets about as much work.
const PATIENCE: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Fixpoint {
    /// No reward and no value is negative.
    Least,
    Only,
}

/// What one sweep has done.
#[derive(Default)]
struct Swept {
    change: f64,
    greatest: f64,
    has_raised_upper: bool,
    has_lowered_lower: bool,
}

fn sweep(arithmetic: &Expectation, graph: &Graph, nodes: &[Node], values: &mut [Interval]) -> Result<Swept, Halt> {
    let mut swept = Swept::default();
    graph.budget.poll()?;
    for &node in nodes {
        let old = values[node as usize];
        let new = graph.value_by(arithmetic, node, graph.edges(node), values)?;
        let new = new.ok_or_else(|| error!("a move can be made for ever here, and the spec gives that no value"))?;
        swept.change = swept.change.max((new[0] - old[0]).abs()).max((new[1] - old[1]).abs());
        swept.greatest = swept.greatest.max(new[0].abs()).max(new[1].abs());
        swept.has_raised_upper |= new[1] > old[1];
        swept.has_lowered_lower |= new[0] < old[0];
        values[node as usize] = new;
    }
    Ok(swept)
}

/// The nodes' values must be 0 at first.
pub fn iterate(
    arithmetic: &Expectation,
    graph: &Graph,
    nodes: &[Node],
    values: &mut [Interval],
    fixpoint: Fixpoint,
    takes_policies: &dyn Fn() -> Result<bool, Halt>,
) -> Result<(), Halt> {
    let (mut margin, mut sweeps) = (FIRST_MARGIN, LEAST_CHECKS);
    let scale = loop {
        let Swept { change, greatest, .. } = sweep(arithmetic, graph, nodes, values)?;
        sweeps += 1;
        if change <= greatest * FIRST_MARGIN / LEAST_CHECKS as f64 {
            break greatest;
        } else if sweeps >= PATIENCE
            && sweeps.is_power_of_two()
            && takes_policies()?
            && iterate_policies(arithmetic, graph, nodes, values, sweeps * nodes.len())?
        {
            return Ok(());
        }
    };
    while margin < LAST_MARGIN {
        let below = if fixpoint == Fixpoint::Only { margin * scale } else { 0.0 };
        for &node in nodes {
            let [low, high] = values[node as usize];
            values[node as usize] = [low - below, high + margin * scale];
        }
        for _ in 0..sweeps / 4 {
            let Swept { has_raised_upper, has_lowered_lower, .. } = sweep(arithmetic, graph, nodes, values)?;
            if !has_raised_upper && (fixpoint == Fixpoint::Least || !has_lowered_lower) {
                return Ok(());
            }
        }
        margin *= MARGIN_GROWTH;
    }
    Err(error!("the values on a cycle of moves do not settle, so no digit of them can be proved").into())
}
