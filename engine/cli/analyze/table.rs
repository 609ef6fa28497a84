//! A collection of levels, a row for each. The widths are fixed, so that a row is printed as soon as it is known.

use crate::api::Analysis;
use crate::cli::cases::Taken;
use crate::cli::report::grouped;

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

/// A lower bound ends in `+`, and a figure that is not known is `?`.
pub fn row(taken: &Taken, analysis: &Analysis) -> String {
    let unknown = || "?".to_owned();
    let count = |count: usize| grouped(count as u64) + if analysis.is_partial { "+" } else { "" };
    let is_unsolvable = analysis.solutions.as_deref() == Some("0");
    let cost = |cost: Option<u64>| cost.map(grouped).or(is_unsolvable.then(|| "-".to_owned()));
    let row = line(&[
        taken.number.to_string(),
        count(analysis.states),
        count(analysis.edges),
        count(analysis.goals),
        analysis.dead_ends.map_or_else(unknown, count),
        cost(analysis.hardest).unwrap_or_else(unknown),
        cost(analysis.cost).or(analysis.lower_bound.map(|bound| grouped(bound) + "+")).unwrap_or_else(unknown),
        analysis.solutions.clone().unwrap_or_else(unknown),
    ]);
    taken.title().map_or(row.clone(), |title| format!("{}  {title}\n", row.trim_end()))
}
