//! Solves a strong component under one choice for each state, by eliminating one state after another.
//!
//! The chance of leaving a state is summed, and never found by subtracting from 1, so no digits cancel (Grassmann, Taksar
//! and Heyman).

use super::graph::{Edge, Graph, place_in};
use crate::limits::Halt;
use crate::search::graph::{Node, pace};
use std::collections::{BTreeMap, BTreeSet};

pub trait Numbers {
    type Number: Copy;

    fn of(&self, number: i64) -> Self::Number;
    fn add(&self, a: Self::Number, b: Self::Number) -> Self::Number;
    fn multiply(&self, a: Self::Number, b: Self::Number) -> Self::Number;
    fn inverse(&self, number: Self::Number) -> Result<Self::Number, Halt>;

    fn chance(&self, outcome: super::Outcome) -> Result<Self::Number, Halt> {
        Ok(self.multiply(self.of(outcome.share as i64), self.inverse(self.of(outcome.whole as i64))?))
    }
}

/// A state's value is a constant, plus those of other states of the component by their chances.
struct Row<T> {
    constant: T,
    chances: BTreeMap<usize, T>,
    /// The chance of leaving the component.
    exit: T,
}

fn row<N: Numbers>(
    numbers: &N,
    graph: &Graph,
    component: &[Node],
    choice: &[Edge],
    values: &[N::Number],
) -> Result<Row<N::Number>, Halt> {
    let mut row = Row { constant: numbers.of(0), chances: BTreeMap::new(), exit: numbers.of(0) };
    for &edge in choice {
        let (chance, mut worth) = (numbers.chance(graph.outcome(edge))?, numbers.of(graph.outcome(edge).reward));
        let total = match place_in(component, edge.target) {
            Some(place) => row.chances.entry(place).or_insert(numbers.of(0)),
            None => {
                worth = numbers.add(worth, values[edge.target as usize]);
                &mut row.exit
            }
        };
        (*total, row.constant) =
            (numbers.add(*total, chance), numbers.add(row.constant, numbers.multiply(chance, worth)));
    }
    Ok(row)
}

/// `policy` has a choice for each node, and must lead out. Says whether it has done it in so many steps.
pub fn eliminate<N: Numbers>(
    numbers: &N,
    graph: &Graph,
    component: &[Node],
    policy: &[&[Edge]],
    values: &mut [N::Number],
    most_steps: usize,
) -> Result<bool, Halt> {
    let mut rows =
        policy.iter().map(|choice| row(numbers, graph, component, choice, values)).collect::<Result<Vec<_>, _>>()?;
    let (mut users, mut steps) = (vec![BTreeSet::new(); rows.len()], 0);
    rows.iter().enumerate().for_each(|(user, row)| row.chances.keys().for_each(|&used| _ = users[used].insert(user)));
    for pivot in 0..rows.len() {
        let (own, later) = rows[pivot..].split_first_mut().expect("it is within the rows");
        own.chances.remove(&pivot);
        let scale = numbers.inverse(own.chances.values().fold(own.exit, |sum, &chance| numbers.add(sum, chance)))?;
        own.chances
            .values_mut()
            .chain([&mut own.constant, &mut own.exit])
            .for_each(|term| *term = numbers.multiply(*term, scale));
        for user in std::mem::take(&mut users[pivot]).split_off(&(pivot + 1)) {
            let row = &mut later[user - pivot - 1];
            let Some(factor) = row.chances.remove(&pivot) else { continue };
            let add_to = |term: &mut N::Number, more| *term = numbers.add(*term, numbers.multiply(factor, more));
            add_to(&mut row.constant, own.constant);
            add_to(&mut row.exit, own.exit);
            for (&used, &chance) in &own.chances {
                add_to(row.chances.entry(used).or_insert(numbers.of(0)), chance);
                users[used].insert(user);
                steps += 1;
                pace(steps, graph.budget)?;
            }
            if steps > most_steps {
                return Ok(false);
            }
        }
    }
    for (row, &node) in rows.iter().zip(component).rev() {
        let term = |(&place, &chance): (&usize, _)| numbers.multiply(chance, values[component[place] as usize]);
        values[node as usize] = row.chances.iter().map(term).fold(row.constant, |sum, term| numbers.add(sum, term));
    }
    Ok(true)
}

pub fn has_exit(graph: &Graph, component: &[Node]) -> bool {
    component.iter().flat_map(|&node| graph.edges(node)).any(|edge| place_in(component, edge.target).is_none())
}
