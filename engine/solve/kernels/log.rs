//! The kernel for a log of three cells that shifts and turns.

mod bfs;
mod poses;
mod tiles;

use super::{Design, Outline, Solution, Task, Unsolved};
use crate::lang::{Point, Value};
use poses::{ACROSS, Pose, UPRIGHT};

pub const DESIGN: Design = Design {
    name: "log",
    algorithm: "bfs",
    rules: include_str!("log/rules.puz"),
    outline: Outline { start_parameters: 0, variables: 1, moves: 2, steps: 5 },
    solve,
};

const SHIFT: usize = 0;
const TURN: usize = 1;

fn solve(task: &Task) -> Result<Option<Solution>, Unsolved> {
    let (Value::Piece(origin), Value::Region(clear), Value::Region(exit)) =
        (task.hole("origin"), task.hole("clear"), task.hole("exit"))
    else {
        return Err(Unsolved::Declined("the clear cells and the goal must each be a region that is not empty"));
    };
    let start = pose(origin.cells(None)).ok_or(Unsolved::Declined("the piece is not a line of three cells"))?;
    let goal = pose(exit.cells()).ok_or(Unsolved::Declined("the goal is not a line of three cells"))?;
    if !origin.cells(None).all(|cell| clear.contains(cell)) {
        return Err(Unsolved::Declined("the piece starts on a cell that is not clear"));
    }
    let Some(route) = bfs::search(clear, start, goal, task.wants_path, task.budget)? else { return Ok(None) };
    task.budget.room_for(route.poses.len() * 2 * size_of::<(usize, Vec<Value>)>())?;
    let moves = route.poses.windows(2).map(|two| match two[0].lie == two[1].lie {
        true => (SHIFT, vec![Value::Dir(two[1].middle - two[0].middle)]),
        false => (TURN, Vec::new()),
    });
    Ok(Some(Solution { cost: route.cost, start: Vec::new(), moves: moves.collect() }))
}

/// The pose of a log on just these cells, which come in reading order.
fn pose(cells: impl Iterator<Item = Point>) -> Option<Pose> {
    let [first, middle, last] = cells.take(4).collect::<Vec<_>>()[..] else { return None };
    match (middle - first, last - middle) {
        (Point::RIGHT, Point::RIGHT) => Some(Pose { middle, lie: ACROSS }),
        (Point::DOWN, Point::DOWN) => Some(Pose { middle, lie: UPRIGHT }),
        _ => None,
    }
}
