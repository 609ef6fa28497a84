//! The kernel for a ball that must roll over every open cell.

mod dfs;
mod islands;
mod lines;

use super::{Design, Outline, Solution, Task, Unsolved};
use crate::lang::Value;
use lines::{Lines, SIDE};

pub const DESIGN: Design = Design {
    name: "fullboard",
    algorithm: "dfs",
    rules: include_str!("fullboard/rules.puz"),
    outline: Outline { start_parameters: 1, variables: 2, moves: 1, steps: 3 },
    solve,
};

const ROLL: usize = 0;

fn solve(task: &Task) -> Result<Option<Solution>, Unsolved> {
    let open = match task.hole("open") {
        Value::Region(open) => open,
        Value::Set(cells) if cells.is_empty() => return Ok(None),
        _ => return Err(Unsolved::Declined("the open cells are not a region")),
    };
    if task.size.rows.max(task.size.columns) > SIDE {
        return Err(Unsolved::Declined("the board has more than 64 rows or columns"));
    }
    Ok(dfs::search(Lines::of(open), task.budget)?.map(|tour| Solution {
        cost: tour.rolls.len() as u64,
        start: vec![Value::Cell(tour.start)],
        moves: tour.rolls.iter().filter(|_| task.wants_path).map(|&step| (ROLL, vec![Value::Dir(step)])).collect(),
    }))
}
