//! Which moves a direction key stands for.

use crate::lang::{Point, Value};
use crate::solve::replay::Turn;

/// The labels of a move with no parameters that is plainly one of `Point::ORTHOGONAL`.
const NAMES: [[&str; 3]; 4] =
    [["u", "up", "north"], ["d", "down", "south"], ["l", "left", "west"], ["r", "right", "east"]];

/// For up, down, left and right, the one move whose only choice is that direction.
pub fn steered(turns: &[Turn]) -> [Option<usize>; 4] {
    std::array::from_fn(|side| {
        let goes = |turn: &Turn| match turn.chosen[..] {
            [] => NAMES[side].contains(&turn.label.to_lowercase().as_str()),
            [Value::Dir(step)] => step == Point::ORTHOGONAL[side],
            _ => false,
        };
        let mut going = (0..turns.len()).filter(|&at| goes(&turns[at]));
        going.next().filter(|_| going.next().is_none())
    })
}
