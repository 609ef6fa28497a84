//! Howard's policy iteration, for a component on which value iteration is too slow, as it is where an event is rare.
//!
//! Each policy is solved by elimination. If every other choice is proved worse than the policy's own, its values solve the
//! equations of best play. The caller must know that those have no other solution that counts.

use super::elimination::eliminate;
use super::graph::Edge;
use super::interval::Intervals;
use super::{Expectation, Graph, Interval};
use crate::limits::Halt;
use crate::search::graph::Node;

const MAX_POLICIES: usize = 32;

/// From values that are roughly right. Says whether it has proved the true ones, and otherwise leaves them as they were.
pub fn iterate_policies(
    arithmetic: &Expectation,
    graph: &Graph,
    nodes: &[Node],
    values: &mut [Interval],
    most_steps: usize,
) -> Result<bool, Halt> {
    let rough = Vec::from_iter(nodes.iter().map(|&node| values[node as usize]));
    let mut policy: Vec<&[Edge]> = vec![&[]; nodes.len()];
    for _ in 0..MAX_POLICIES {
        let (mut has_changed, mut is_proved) = (false, true);
        for (&node, own) in nodes.iter().zip(&mut policy) {
            let (best, is_clear) = best_choice(arithmetic, graph, node, own, values)?;
            (has_changed, is_proved) = (has_changed || best != *own, is_proved && is_clear);
            *own = best;
        }
        if !has_changed && is_proved {
            return Ok(true);
        }
        // A policy that never leaves has no values.
        match has_changed.then(|| eliminate(&Intervals, graph, nodes, &policy, values, most_steps)) {
            Some(Ok(true)) => {}
            Some(Err(Halt::Limit(limit))) => return Err(limit.into()),
            _ => break,
        }
    }
    nodes.iter().zip(rough).for_each(|(&node, value)| values[node as usize] = value);
    Ok(false)
}

/// The present choice, unless another is surely better; and whether all the others are surely worse.
fn best_choice<'g>(
    arithmetic: &Expectation,
    graph: &'g Graph,
    node: Node,
    present: &'g [Edge],
    values: &[Interval],
) -> Result<(&'g [Edge], bool), Halt> {
    let merit = |choice: &[Edge]| -> Result<Interval, Halt> {
        let value = if choice.is_empty() { None } else { graph.value_by(arithmetic, node, choice, values)? };
        Ok(value.map_or([f64::NEG_INFINITY; 2], |[low, high]| {
            if graph.position(node).maximizes { [low, high] } else { [-high, -low] }
        }))
    };
    let (mut best, mut own, mut is_clear) = (present, merit(present)?, true);
    for choice in graph.choices(node).filter(|choice| *choice != present) {
        let other = merit(choice)?;
        is_clear &= other[1] < own[0];
        if other[0] > own[1] {
            (best, own) = (choice, other);
        }
    }
    Ok((best, is_clear))
}
