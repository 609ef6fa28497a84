//! Tells when the ball's trail cuts the unvisited cells in two, with no flood fill.
//!
//! Obstacles that touch, even at a corner, form an island, and all that is off the board is one too. The trail joins
//! each island that it touches. If it touches again what it has joined, with unvisited cells on both sides of the
//! contact, it closes a loop that has one of those sides inside and the other outside. The ball cannot visit both.

use super::lines::{Lines, ROWS, SIDE};

/// The board and a ring of cells around it.
const WIDTH: usize = SIDE + 2;
/// The island of each open cell: one that is in the ball's way has been visited.
const TRAIL: u16 = 0;
const OUTSIDE: u16 = 1;
const UNNAMED: u16 = u16::MAX;

pub struct Islands {
    of_cell: Vec<u16>,
    is_joined: Vec<bool>,
    /// The islands joined to the trail, in order.
    joined: Vec<u16>,
}

/// The index of a cell of the board. `place` is along the line.
#[inline(always)]
pub fn index(axis: usize, line: usize, place: usize) -> usize {
    let (row, column) = if axis == ROWS { (line, place) } else { (place, line) };
    (row + 1) * WIDTH + column + 1
}

/// How far an index moves from one line to the next, and from one place to the next.
#[inline(always)]
pub fn strides(axis: usize) -> (usize, usize) {
    if axis == ROWS { (WIDTH, 1) } else { (1, WIDTH) }
}

fn ring(cell: usize) -> [usize; 8] {
    let (above, below) = (cell - WIDTH, cell + WIDTH);
    [above, above + 1, cell + 1, below + 1, below, below - 1, cell - 1, above - 1]
}

impl Islands {
    pub fn among(open: &Lines) -> Islands {
        let mut of_cell = vec![OUTSIDE; (open.rows + 2) * WIDTH];
        for (row, [_, _, cells, ..]) in open.each_row() {
            let labels = of_cell[index(ROWS, row, 0)..][..open.columns].iter_mut().enumerate();
            labels.for_each(|(column, label)| *label = if cells >> column & 1 == 1 { TRAIL } else { UNNAMED });
        }
        let cells = (0..open.rows).flat_map(|row| (0..open.columns).map(move |column| (row, column)));
        let is_edge =
            |&(row, column): &(usize, usize)| row * column == 0 || row + 1 == open.rows || column + 1 == open.columns;
        let (mut count, mut pending) = (OUTSIDE + 1, Vec::new());
        let mut name = |(row, column), island: u16| {
            let first = index(ROWS, row, column);
            if of_cell[first] != UNNAMED {
                return false;
            }
            of_cell[first] = island;
            pending.push(first);
            while let Some(cell) = pending.pop() {
                for next in ring(cell) {
                    if of_cell[next] == UNNAMED {
                        of_cell[next] = island;
                        pending.push(next);
                    }
                }
            }
            true
        };
        cells.clone().filter(is_edge).for_each(|cell| _ = name(cell, OUTSIDE));
        cells.for_each(|cell| count += u16::from(name(cell, count)));
        let mut is_joined = vec![false; count.into()];
        is_joined[usize::from(TRAIL)] = true;
        Islands { of_cell, is_joined, joined: Vec::new() }
    }

    /// Whether the open cells are all of a piece. By Euler's formula, the pieces less their holes are the cells, less
    /// the pairs of neighbours, plus the 2x2 squares.
    pub fn leave_one_piece(&self, open: &Lines) -> bool {
        let mut pieces = self.is_joined.len() as i32 - 2;
        for (_, [_, above, row, ..]) in open.each_row() {
            let [cells, beside, stacked, squares] =
                [row, row & row >> 1, row & above, row & above & (row & above) >> 1].map(|set| set.count_ones() as i32);
            pieces += cells - beside - stacked + squares;
        }
        pieces == 1
    }

    /// Begins a new trail, and says whether the other cells are still all of a piece.
    pub fn start_at(&mut self, cell: usize) -> bool {
        self.undo(0);
        let around = ring(cell).map(|next| self.of_cell[next]);
        around.iter().for_each(|&island| _ = self.join_island(island));
        let is_open = |at: usize| around[at % 8] == TRAIL;
        let ways = (0..8).step_by(2).filter(|&side| is_open(side) && !(is_open(side + 1) && is_open(side + 2)));
        ways.count() <= self.joined.len()
    }

    /// Joins a blocked cell to the trail, and says whether it was apart.
    #[inline(always)]
    pub fn join(&mut self, cell: usize) -> bool {
        self.join_island(self.of_cell[cell])
    }

    #[inline(always)]
    fn join_island(&mut self, island: u16) -> bool {
        let was_apart = !std::mem::replace(&mut self.is_joined[usize::from(island)], true);
        if was_apart {
            self.joined.push(island);
        }
        was_apart
    }

    /// How many islands are joined, for `undo` to go back to.
    #[inline(always)]
    pub fn mark(&self) -> usize {
        self.joined.len()
    }

    #[inline(always)]
    pub fn undo(&mut self, mark: usize) {
        while self.joined.len() > mark {
            self.is_joined[usize::from(self.joined.pop().unwrap_or_default())] = false;
        }
    }
}
