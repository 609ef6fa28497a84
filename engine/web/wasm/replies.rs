//! The engine's values in the forms that the scripts take. Costs are text, since a script's numbers lose digits past 2^53.

use puz::petgraph::visit::EdgeRef;
use puz::{
    Analysis, Button, Choice, Completion, Drawing, Error, Graph, InputGrid, Message, Move, Parameter, Point, Shape,
    Shipped, State, Story,
};
use serde_json::{Value as Json, json};
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

fn axes(Point { layer, row, column }: Point) -> [i32; 3] {
    [layer, row, column]
}

/// Finds a state in a drawn graph. Nothing but that mark rests on it.
fn key(state: &State) -> String {
    format!("{:x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(state))
}

pub fn puzzle(puzzle: &Shipped) -> Json {
    let levels: Vec<Json> = puzzle.levels().map(|(name, text)| json!({ "name": name, "text": text })).collect();
    json!({ "name": puzzle.name(), "spec": puzzle.text(), "levels": levels })
}

pub fn message(message: &Message) -> Json {
    let span = message.span.as_ref().map(
        |span| json!({ "file": span.file, "line": span.line, "column": span.column, "endColumn": span.end_column }),
    );
    let (notes, hints) = (
        message.notes.iter().map(|note| format!("\nnote: {note}")),
        message.hints.iter().map(|hint| format!("\nhint: {hint}")),
    );
    let text: String = [message.text.clone()].into_iter().chain(notes).chain(hints).collect();
    json!({ "severity": message.severity.to_string(), "text": text, "span": span, "rendered": message.to_string() })
}

pub fn completion(completion: &Completion) -> Json {
    json!({ "label": completion.word, "type": completion.kind.to_string(), "detail": completion.signature, "info": completion.documentation })
}

pub fn story(story: &Story) -> Json {
    json!({ "title": story.title, "author": story.author, "help": story.help, "messages": story.messages, "ending": story.ending })
}

pub fn parameter(parameter: &Parameter) -> Json {
    json!({ "name": parameter.name, "values": parameter.values, "default": parameter.default })
}

pub fn grid(grid: &InputGrid) -> Json {
    json!({ "case": grid.case, "name": grid.name, "legend": grid.legend, "rows": grid.rows })
}

fn shape(shape: &Shape) -> Json {
    let runs: Vec<Json> =
        shape.runs.iter().map(|(first, length)| json!([first.layer, first.row, first.column, length])).collect();
    json!({ "runs": runs, "symbol": shape.symbol, "color": shape.color, "look": shape.look, "isRigid": shape.is_rigid, "isScenery": shape.is_scenery })
}

pub fn picture(drawing: &Drawing) -> Json {
    json!({
        "shapes": drawing.shapes().iter().map(shape).collect::<Json>(),
        "overlays": drawing.overlays().iter().map(shape).collect::<Json>(),
        "lines": drawing.lines().iter().flat_map(|text| text.split('\n')).collect::<Json>(),
        "corners": drawing.corners().map(|corners| corners.map(axes)),
        "walls": drawing.walls().into_iter().map(|(cell, step)| [axes(cell), axes(step)]).collect::<Vec<_>>(),
        "hasBoard": drawing.has_board(),
    })
}

fn button(button: &Button) -> Json {
    let taps: Vec<Vec<_>> = button.taps.iter().map(|cells| cells.iter().copied().map(axes).collect()).collect();
    json!({ "text": button.text, "taps": taps, "keys": button.keys, "direction": button.direction.map(axes) })
}

pub fn one_move(made: &Move) -> Json {
    let cells: Vec<_> = made.cells.iter().copied().map(axes).collect();
    json!({ "label": made.label, "cost": made.cost.to_string(), "direction": made.direction.map(axes), "cells": cells })
}

/// Every outcome is a move, so that a path says how the dice fell.
fn moves(choices: &[Choice], buttons: &[Button]) -> Json {
    let mut by_label: HashMap<&str, Vec<Json>> = HashMap::new();
    buttons.iter().for_each(|own| by_label.entry(&own.label).or_default().push(button(own)));
    let mut moves = Vec::new();
    for (index, Choice { label, outcomes, .. }) in choices.iter().enumerate() {
        for (made, chance) in outcomes {
            let mut own = one_move(made);
            own["buttons"] = json!(by_label.get(label.as_str()).map_or(&[][..], Vec::as_slice));
            own["roll"] = json!((outcomes.len() > 1).then(|| json!({ "of": index, "label": label, "chance": chance })));
            moves.push(own);
        }
    }
    moves.into()
}

pub fn scene(state: &State, has_values: bool) -> Result<Json, Error> {
    let (player, is_goal, drawing) = (state.player()?, state.is_goal()?, state.drawing()?);
    // Only a search can tell whether a value is the best.
    let is_open = is_goal && !has_values && player.is_none() && state.value()?.is_some();
    Ok(json!({
        "picture": picture(&drawing),
        "moves": moves(&state.choices()?, &drawing.buttons()),
        "key": key(state),
        "isGoal": (!is_open).then_some(is_goal),
        "isValued": has_values,
        "player": player,
        "verdict": state.result()?.map(|result| format!("Game over: {result}")),
    }))
}

pub fn analysis(analysis: &Analysis) -> Json {
    json!({
        "states": analysis.states,
        "edges": analysis.edges,
        "goals": analysis.goals,
        "byDepth": analysis.by_depth,
        "cost": analysis.cost.map(|cost| cost.to_string()),
        "best": analysis.best.map(|best| best.to_string()),
        "result": analysis.result,
        "solutions": analysis.solutions,
        "deadEnds": analysis.dead_ends,
        "ruin": analysis.ruin,
        "hardest": analysis.hardest.map(|cost| cost.to_string()),
        "unusedMoves": analysis.unused_moves,
        "unusedPieces": analysis.unused_pieces,
    })
}

pub fn graph(graph: &Graph, is_game: bool) -> Json {
    let kind = |node: &puz::Node| match node.distance {
        _ if node.is_goal => "goal",
        None if !is_game => "dead",
        _ => "node",
    };
    let targets = |from| graph.edges(from).map(|edge| edge.target().index()).collect::<Json>();
    json!({
        "keys": graph.node_weights().map(|node| key(&node.state)).collect::<Json>(),
        "kinds": graph.node_weights().map(kind).collect::<Json>(),
        "targets": graph.node_indices().map(targets).collect::<Json>(),
        "starts": graph.node_indices().filter(|&node| graph[node].depth == 0).map(|node| node.index()).collect::<Json>(),
    })
}

/// The keys of the states along a way.
pub fn keys(way: &[Move]) -> Json {
    way.iter().map(|made| key(&made.state)).collect()
}
