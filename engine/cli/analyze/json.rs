//! The report as a JSON object. A key holds an exact figure or `null`, and lower bounds stand apart.

use crate::api::{Analysis, Opening};
use crate::cli::cases::Taken;
use crate::lang::Spec;
use crate::solve::replay::winner;
use serde_json::{Value as Json, json};

pub fn object(taken: &Taken, analysis: &Analysis, spec: &Spec) -> Json {
    let exact = Some(analysis).filter(|analysis| !analysis.is_partial);
    let common = json!({
        "case": taken.number,
        "title": taken.title(),
        "status": if analysis.limit.is_none() { "complete" } else { "stopped" },
        "states": exact.map(|exact| exact.states),
        "edges": exact.map(|exact| exact.edges),
        "goals": exact.map(|exact| exact.goals),
        "cost": analysis.cost,
        "best": analysis.best,
    });
    let own = if spec.game.is_some() { of_game(analysis, spec) } else { of_puzzle(analysis) };
    let ending = json!({
        "by_depth": exact.map(|exact| &exact.by_depth),
        "at_least": analysis.is_partial.then(|| bounds(analysis)),
        "limit": analysis.limit.map(|limit| limit.name()),
    });
    [common, own, ending].iter().filter_map(Json::as_object).flat_map(Clone::clone).collect()
}

fn bounds(analysis: &Analysis) -> Json {
    json!({
        "states": analysis.states,
        "edges": analysis.edges,
        "goals": analysis.goals,
        "cost": analysis.lower_bound,
        "dead_ends": analysis.dead_ends,
        "by_depth": analysis.by_depth,
    })
}

fn of_puzzle(analysis: &Analysis) -> Json {
    let exact = Some(analysis).filter(|analysis| !analysis.is_partial);
    let group = |(solutions, moves): &(String, Vec<String>)| json!({ "solutions": solutions, "moves": moves });
    let opening = |opening: &Opening| {
        let (cost, at_least) = if opening.is_stopped { (None, opening.cost) } else { (opening.cost, None) };
        json!({ "move": opening.label, "cost": cost, "at_least": at_least })
    };
    json!({
        "solutions": analysis.solutions,
        "moves": analysis.moves,
        "openings": analysis.openings.as_ref().map(|all| Json::from_iter(all.iter().map(opening))),
        "groups": analysis.groups.as_ref().map(|all| Json::from_iter(all.iter().map(group))),
        "bottlenecks": analysis.bottlenecks,
        "dead_ends": exact.and_then(|exact| exact.dead_ends),
        "ruin": exact.and_then(|exact| exact.ruin.as_ref()),
        "components": analysis.components.map(|(count, _)| count),
        "hardest": analysis.hardest,
        "hardest_board": analysis.hardest_board.as_ref().map(ToString::to_string),
        "unused_moves": analysis.unused_moves,
        "unused_pieces": analysis.unused_pieces,
    })
}

fn of_game(analysis: &Analysis, spec: &Spec) -> Json {
    let winner = |best: Option<i64>| winner(spec, best?);
    let opening =
        |own: &Opening| json!({ "move": own.label, "best": own.best, "winner": winner(own.best), "cost": own.cost });
    json!({
        "winner": winner(analysis.best),
        "moves": analysis.moves,
        "favouring": analysis.favouring,
        "openings": analysis.openings.as_ref().map(|all| Json::from_iter(all.iter().map(opening))),
    })
}
