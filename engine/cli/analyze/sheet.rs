//! The full report on one level, as text.

use crate::api::{Analysis, Drawing, Opening};
use crate::cli::report::grouped;
use crate::cli::terminal;
use crate::lang::{Spec, counted, printable};
use crate::solve::replay::winner;
use crate::sorting::SharedSort;
use crate::tools::analysis::Worth;

type Facts = Vec<(&'static str, String)>;

const MOST_ITEMS: usize = 24;
const MOST_GROUPS: usize = 5;
const MOST_WORTHS: usize = 8;
const MOST_BARS: usize = 24;
const BAR_WIDTH: u64 = 40;
const MOST_CELLS: usize = 128 * 128;

pub fn sheet(analysis: &Analysis, spec: &Spec, in_color: bool) -> String {
    let mut facts = vec![("states", tally(analysis, analysis.states)), ("edges", tally(analysis, analysis.edges))];
    facts.extend(if spec.game.is_some() { of_game(analysis, spec) } else { of_puzzle(analysis) });
    let mut parts = vec![facts_as_text(facts)];
    if let (Some(cost), Some(Drawing(drawing))) = (analysis.hardest, &analysis.hardest_board) {
        let picture = match drawing.frame {
            Some((size, _)) if size.cells() > MOST_CELLS => "(too large to draw here: --json has it)".to_owned(),
            _ => terminal::picture(drawing, in_color),
        };
        let indented: String = picture.lines().map(|line| format!("{}\n", format!("  {line}").trim_end())).collect();
        parts.push(format!("the hardest position, at a cost of {} from a goal\n{indented}", grouped(cost)));
    }
    parts.extend((!analysis.by_depth.is_empty()).then(|| histogram(&analysis.by_depth)));
    parts.join("\n") + if analysis.limit.is_some() { "stopped\n" } else { "" }
}

pub fn facts_as_text(facts: Facts) -> String {
    facts.into_iter().map(|(name, value)| format!("{name:<15} {}\n", printable(&value))).collect()
}

fn count(count: usize) -> String {
    grouped(count as u64)
}

/// Something that is counted on the graph.
fn tally(analysis: &Analysis, number: usize) -> String {
    format!("{}{}", if analysis.is_partial { "at least " } else { "" }, count(number))
}

fn of_puzzle(analysis: &Analysis) -> Facts {
    let components = |(all, largest)| format!("{}, the largest of {}", count(all), counted(count(largest), "state"));
    let mut facts = Facts::from_iter(analysis.components.map(|sizes| ("components", components(sizes))));
    facts.extend(analysis.best.map(|value| ("best value", value.to_string())));
    facts.extend((!analysis.is_partial || analysis.goals > 0).then(|| ("goals", tally(analysis, analysis.goals))));
    facts.extend(analysis.move_cap.map(|cap| ("limit", format!("{}, ignored here", counted(cap, "move")))));
    facts.extend(of_best_solutions(analysis));
    let share = |dead: usize| match dead {
        _ if dead == analysis.states && dead > 0 => " (every state)".to_owned(),
        _ if dead == 0 || analysis.is_partial => String::new(),
        _ => format!(" ({:.1}%)", (dead as f64 * 100.0 / analysis.states as f64).clamp(0.1, 99.9)),
    };
    let dead_ends = analysis.dead_ends.filter(|&dead| dead > 0 || !analysis.is_partial);
    facts.extend(dead_ends.map(|dead| ("dead ends", tally(analysis, dead) + &share(dead))));
    let name = if analysis.is_partial { "a ruin" } else { "shortest ruin" };
    facts.extend(analysis.ruin.as_ref().map(|ruin| (name, abridged(ruin, " ", "no moves"))));
    facts
}

fn of_best_solutions(analysis: &Analysis) -> Facts {
    let cost = match (analysis.cost, &analysis.solutions, analysis.lower_bound) {
        (Some(cost), ..) => grouped(cost),
        (_, Some(_), _) => "none: there is no solution".to_owned(),
        (.., Some(bound)) => format!("at least {}", grouped(bound)),
        _ => "not known".to_owned(),
    };
    let mut facts = vec![("least cost", cost)];
    facts.extend(analysis.solutions.clone().map(|solutions| ("best solutions", solutions)));
    facts.extend(analysis.moves.as_ref().map(|moves| ("solution", abridged(moves, " ", "no moves"))));
    facts.extend(analysis.openings.as_deref().map(first_moves).unwrap_or_default());
    facts.extend(analysis.bottlenecks.as_ref().map(|steps| ("bottlenecks", bottlenecks(steps))));
    if let Some(groups) = analysis.groups.as_ref().filter(|_| analysis.solutions.as_deref() != Some("1")) {
        facts.push(("reorderings", format!("{} of the same moves", counted(count(groups.len()), "group"))));
        let shown = groups.iter().take(if groups.len() > 1 { MOST_GROUPS } else { 0 });
        facts.extend(shown.map(|(solutions, labels)| ("", format!("{solutions} like {}", abridged(labels, " ", "")))));
    }
    facts.extend(analysis.unused_moves.as_ref().map(|moves| ("unused moves", abridged(moves, ", ", "none"))));
    facts.extend(analysis.unused_pieces.as_ref().map(|pieces| ("unused pieces", abridged(pieces, ", ", "none"))));
    facts
}

/// A line for the moves of each worth, the best first.
fn first_moves(openings: &[Opening]) -> Facts {
    let worth = |opening: &&Opening| (opening.cost.is_none(), opening.cost, opening.is_stopped);
    let mut sorted = Vec::from_iter(openings);
    sorted.sort_on(worth);
    let line = |alike: &[&Opening]| {
        let labels = abridged(&Vec::from_iter(alike.iter().map(|opening| opening.label.clone())), " ", "");
        let bound = if alike[0].is_stopped { "at least " } else { "" };
        alike[0].cost.map_or(format!("{labels}: a dead end"), |cost| format!("{labels}: {bound}{}", grouped(cost)))
    };
    let mut lines: Vec<String> = sorted.chunk_by(|a, b| worth(a) == worth(b)).map(line).collect();
    if lines.len() > MOST_WORTHS {
        lines.splice(MOST_WORTHS - 2..lines.len() - 1, ["...".to_owned()]);
    }
    std::iter::once("first moves").chain(std::iter::repeat("")).zip(lines).collect()
}

fn of_game(analysis: &Analysis, spec: &Spec) -> Facts {
    let mut facts = vec![("endings", tally(analysis, analysis.goals))];
    let [ahead, behind] = [1, -1].map(|side| winner(spec, side).unwrap_or_default());
    facts.extend(analysis.favouring.map(|[first, neither, second]| {
        ("favouring", format!("{ahead} {}, {behind} {}, neither {}", count(first), count(second), count(neither)))
    }));
    facts.push(("best play", analysis.result.clone().unwrap_or("not known".to_owned())));
    if let Some(moves) = &analysis.moves {
        facts.push(("length", analysis.cost.map_or("it never ends".to_owned(), grouped)));
        facts.push(("best line", abridged(moves, " ", "no moves")));
    }
    facts.extend(analysis.openings.iter().flatten().map(|opening| {
        let worth = opening.best.map(|result| Worth { result, moves: opening.cost }.described(spec));
        ("opening", format!("{}: {}", opening.label, worth.as_deref().unwrap_or("not known")))
    }));
    facts
}

fn abridged(items: &[String], between: &str, if_empty: &str) -> String {
    match items.len() {
        0 => if_empty.to_owned(),
        1..=MOST_ITEMS => items.join(between),
        all => format!("{} ... ({} in all)", items[..MOST_ITEMS].join(between), grouped(all as u64)),
    }
}

/// `4, after moves 1-3, 7`.
fn bottlenecks(steps: &[usize]) -> String {
    let run = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let runs: Vec<String> = steps.chunk_by(|before, after| before + 1 == *after).map(run).collect();
    match steps {
        [] => "none".to_owned(),
        [only] => format!("1, after move {only}"),
        _ => format!("{}, after moves {}", grouped(steps.len() as u64), abridged(&runs, ", ", "")),
    }
}

fn histogram(by_depth: &[u64]) -> String {
    let span = by_depth.len().div_ceil(MOST_BARS);
    let bar = |(at, counts): (usize, &[u64])| {
        let (first, last) = (at * span, at * span + counts.len() - 1);
        (if first == last { first.to_string() } else { format!("{first}-{last}") }, counts.iter().sum::<u64>())
    };
    let bars: Vec<(String, u64)> = by_depth.chunks(span).enumerate().map(bar).collect();
    let tallest = bars.iter().map(|&(_, count)| count).max().unwrap_or(1);
    let left = bars.iter().map(|(depths, _)| depths.len()).fold("depth".len(), usize::max);
    let right = grouped(tallest).len().max("states".len());
    let row = |(depths, count): &(String, u64)| {
        let bar = "#".repeat((count * BAR_WIDTH.min(tallest)).div_ceil(tallest) as usize);
        format!("{depths:>left$}  {:>right$}  {bar}\n", grouped(*count))
    };
    format!("{:>left$}  {:>right$}\n", "depth", "states") + &bars.iter().map(row).collect::<String>()
}
