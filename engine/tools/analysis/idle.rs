//! The moves and pieces that no best solution uses.

use super::{Best, Tour};
use crate::lang::{Evaluated, Value};
use crate::limits::Budget;
use crate::model::Problem;
use crate::solve::replay::{Position, Walker};

pub struct Idle {
    /// Names of the spec's `move` rules.
    pub moves: Vec<String>,
    /// The pieces that never leave their place.
    pub pieces: Vec<String>,
}

/// A `piece` variable, or one member of it.
struct Piece {
    name: String,
    slot: usize,
    member: Option<usize>,
}

impl Idle {
    /// `None` if there is no solution.
    ///
    /// One naming of each state is enough: if a piece's first move is made there by its twin, the piece has already
    /// made way for the twin.
    pub fn of(best: &Best, walker: &mut Walker, budget: &Budget) -> Evaluated<Option<Idle>> {
        let (problem, mut tour) = (walker.problem, Tour::new(walker, budget));
        let node = |position: &Position| best.graph.find(&position.state);
        if best.cost.is_none() {
            return Ok(None);
        }
        for (_, start) in walker.starts()? {
            if node(&start).is_some_and(|start| best.begins_at(start)) {
                tour.add(&start)?;
            }
        }
        let (mut rules, mut pieces) = (Vec::from_iter(0..problem.spec.moves.len()), pieces(problem));
        while let Some((_, position)) = tour.visit()?.filter(|_| !rules.is_empty() || !pieces.is_empty()) {
            for turn in walker.turns(&position)? {
                let ends = node(&position).zip(node(&turn.to));
                if !ends.is_some_and(|(from, to)| from != to && best.takes(from, to, turn.cost)) {
                    continue;
                }
                tour.add(&turn.to)?;
                rules.retain(|&rule| rule != turn.rule);
                let (before, after) = (places(&pieces, &position, walker), places(&pieces, &turn.to, walker));
                let mut has_stayed = before.iter().zip(&after).map(|(before, after)| before == after);
                pieces.retain(|_| has_stayed.next() == Some(true));
            }
        }
        let moves = rules.iter().filter_map(|&rule| problem.spec.moves.get_index(rule)).map(|(name, _)| name.clone());
        Ok(Some(Idle { moves: moves.collect(), pieces: pieces.into_iter().map(|piece| piece.name).collect() }))
    }
}

fn pieces(problem: &Problem) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for ((name, variable), initial) in problem.spec.variables.iter().zip(&problem.initial) {
        let slot = variable.slot;
        match initial {
            _ if !variable.is_piece => {}
            Value::List(members) => pieces.extend(members.iter().enumerate().map(|(at, member)| {
                let name = match member {
                    Value::Piece(piece) if !piece.shape.name.is_empty() => piece.shape.name.to_string(),
                    _ => format!("{name}[{at}]"),
                };
                Piece { name, slot, member: Some(at) }
            })),
            _ => pieces.push(Piece { name: name.clone(), slot, member: None }),
        }
    }
    pieces
}

fn places(pieces: &[Piece], position: &Position, walker: &mut Walker) -> Vec<Option<Value>> {
    if !pieces.is_empty() {
        walker.present(position);
    }
    let place = |piece: &Piece| {
        let whole = &walker.machine.slots[piece.slot];
        piece.member.map_or(Some(whole), |at| whole.as_slice()?.get(at)).cloned()
    };
    pieces.iter().map(place).collect()
}
