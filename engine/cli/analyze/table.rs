//! A collection of levels, a row for each. The widths are fixed, so that a row is printed as soon as it is known.

use crate::cli::report::grouped;
use crate::tools::analysis::{Analysis, StateGraph};

/// The count of solutions comes last, since it has no greatest width.
const COLUMNS: [(&str, usize); 8] = [
    ("case", 4),
    ("states", 10),
    ("edges", 11),
    ("goals", 8),
    ("dead ends", 10),
    ("hardest", 7),
    ("cost", 5),
    ("solutions", 9),
];

fn line(cells: &[impl AsRef<str>]) -> String {
    let padded = cells.iter().zip(COLUMNS).map(|(cell, (_, width))| format!("{:>width$}", cell.as_ref()));
    padded.collect::<Vec<_>>().join("  ") + "\n"
}

pub fn heading() -> String {
    line(&COLUMNS.map(|(name, _)| name))
}

pub fn row(case: usize, graph: &StateGraph, analysis: &Analysis) -> String {
    let count = |count: usize| grouped(count as u64);
    let cost = |cost: Option<u64>| cost.map_or("-".to_owned(), grouped);
    line(&[
        case.to_string(),
        count(graph.len()),
        count(graph.forward.edges()),
        count(analysis.goals),
        count(analysis.dead_ends),
        cost(analysis.hardest.map(|(_, cost)| cost)),
        cost(analysis.cost),
        analysis.solutions.to_string(),
    ])
}

pub fn stopped(case: usize) -> String {
    line(&[&case.to_string(), "stopped"])
}
