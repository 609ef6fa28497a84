//! Depth-first search from each start, bounded by the best tour so far.
//!
//! A roll is refused if it cuts the unvisited cells in two, or leaves dead ends that the tour cannot finish in. The
//! tour alternates between the colours of a chessboard, so the start and the number of cells fix its last colour.

use super::islands::{Islands, index, strides};
use super::lines::{COLUMNS, Lines, ROWS, dead_ends, run};
use crate::lang::Point;
use crate::limits::{Budget, Limit};
use crate::solve::kernels::meter::Meter;

const EVEN_PLACES: u64 = 0x5555_5555_5555_5555;

pub struct Tour {
    pub start: Point,
    pub rolls: Vec<Point>,
}

/// The cells of a line that have a colour, which is the parity of a cell's row plus its column.
#[inline(always)]
fn colored(line: usize, color: usize) -> u64 {
    EVEN_PLACES << ((line ^ color) & 1)
}

pub fn search(open: Lines, budget: &Budget) -> Result<Option<Tour>, Limit> {
    let (mut by_color, mut ends_by_color) = ([0; 2], [0; 2]);
    for (row, [_, above, cells, below, _]) in open.each_row() {
        for color in 0..2 {
            by_color[color] += (cells & colored(row, color)).count_ones();
            ends_by_color[color] += (dead_ends(above, cells, below) & colored(row, color)).count_ones();
        }
    }
    let cells = by_color[0] + by_color[1];
    if by_color[0].abs_diff(by_color[1]) > 1 || ends_by_color[0] + ends_by_color[1] > 2 {
        return Ok(None);
    }
    let islands = Islands::among(&open);
    if !islands.leave_one_piece(&open) {
        return Ok(None);
    }
    let starts = open.cells_up_to_symmetry();
    // No roll is longer than the board.
    let least = u64::from(cells - 1).div_ceil(open.rows.max(open.columns).max(2) as u64 - 1);
    let mut search = Search {
        unvisited: open,
        islands,
        start: Point::default(),
        last_color: 0,
        rolls: Vec::new(),
        best: None,
        most: usize::MAX,
        least,
        meter: Meter::new(budget),
    };
    for start in starts {
        if search.most as u64 == least {
            break;
        }
        let (row, column) = (start.row as usize, start.column as usize);
        let color = (row + column) % 2;
        let last_color = color ^ ((cells as usize - 1) % 2);
        let ([_, above, line, below, _], mut ends) = (search.unvisited.around(ROWS, row), ends_by_color);
        ends[color] -= (dead_ends(above, line, below) >> column & 1) as u32;
        let is_possible = by_color[color] >= by_color[color ^ 1] && ends[last_color] <= 1 && ends[last_color ^ 1] == 0;
        if is_possible && search.islands.start_at(index(ROWS, row, column)) {
            (search.start, search.last_color) = (start, last_color);
            search.run(Progress { left: cells - 1, dead_ends: ends[last_color] })?;
        }
    }
    search.meter.report(least)?;
    Ok(search.best)
}

#[derive(Clone, Copy)]
struct Progress {
    left: u32,
    /// The unvisited cells that have at most one neighbour among the others and the ball.
    dead_ends: u32,
}

struct Search<'b> {
    unvisited: Lines,
    islands: Islands,
    start: Point,
    last_color: usize,
    rolls: Vec<Point>,
    best: Option<Tour>,
    /// The rolls of the best tour.
    most: usize,
    /// No tour has fewer rolls.
    least: u64,
    meter: Meter<'b>,
}

impl Search<'_> {
    fn run(&mut self, progress: Progress) -> Result<(), Limit> {
        let (row, column) = (self.start.row as usize, self.start.column as usize);
        if progress.left == 0 {
            self.record();
        }
        self.unvisited.flip(ROWS, row, column, 1);
        self.branch::<ROWS>(row, column, progress)?;
        self.branch::<COLUMNS>(column, row, progress)?;
        self.unvisited.flip(ROWS, row, column, 1);
        Ok(())
    }

    #[cold]
    fn record(&mut self) {
        self.most = self.rolls.len();
        self.best = Some(Tour { start: self.start, rolls: self.rolls.clone() });
    }

    /// Tries both rolls along a line. Each visits a cell, so the calls nest no deeper than the board has cells.
    fn branch<const AXIS: usize>(&mut self, line: usize, place: usize, progress: Progress) -> Result<(), Limit> {
        self.meter.count(1, self.least)?;
        let cells = self.unvisited.around(AXIS, line)[2];
        let (back, forth) = ((cells << 1 << (63 - place)).leading_ones(), (cells >> 1 >> place).trailing_ones());
        if forth > 0 {
            self.roll::<AXIS, true>(line, place, forth as usize, progress)?;
        }
        if back > 0 {
            self.roll::<AXIS, false>(line, place, back as usize, progress)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn roll<const AXIS: usize, const FORTH: bool>(
        &mut self,
        line: usize,
        from: usize,
        length: usize,
        progress: Progress,
    ) -> Result<(), Limit> {
        let step = [[Point::LEFT, Point::RIGHT], [Point::UP, Point::DOWN]][AXIS][usize::from(FORTH)];
        let left = progress.left - length as u32;
        if self.rolls.len() + 1 + usize::from(left > 0) >= self.most {
            return Ok(());
        }
        if left == 0 {
            self.rolls.push(step);
            self.record();
            self.rolls.pop();
            return Ok(());
        }
        let (to, low) = if FORTH { (from + length, from + 1) } else { (from - length, from - length) };
        let entered = run(low, length);
        let (vacated, behind) = if FORTH { (entered >> 1, 1 << from >> 1) } else { (entered << 1, 2 << from) };
        let [far_before, before, own, after, far_after] = self.unvisited.around(AXIS, line);
        if (before | after) >> to & 1 == 0 {
            return Ok(());
        }
        // Each cell beside a vacated one has lost a neighbour. If it was a dead end already it is now cut off, and
        // counting it twice refuses the roll, as it should.
        let beside = [dead_ends(far_before, before, 0) & vacated, dead_ends(0, after, far_after) & vacated];
        let behind = dead_ends(before, own, after) & behind;
        let last = colored(line, self.last_color);
        let mut dead_ends = progress.dead_ends;
        if beside[0] | beside[1] | behind != 0 {
            dead_ends += (beside[0] | behind).count_ones() + beside[1].count_ones();
            if dead_ends > 1 || (beside[0] | beside[1]) & last | behind & !last != 0 {
                return Ok(());
            }
        }
        let mark = self.islands.mark();
        if self.stays_whole::<AXIS, FORTH>(line, to, [before & entered, after & entered]) {
            self.unvisited.flip(AXIS, line, low, length);
            self.rolls.push(step);
            let progress = Progress { left, dead_ends };
            if AXIS == ROWS {
                self.branch::<COLUMNS>(to, line, progress)?
            } else {
                self.branch::<ROWS>(to, line, progress)?
            }
            self.rolls.pop();
            self.unvisited.flip(AXIS, line, low, length);
        }
        self.islands.undo(mark);
        Ok(())
    }

    /// Joins to the trail what a roll touches, and says whether all of that was apart from it. `sides` are the unvisited
    /// cells beside the roll: a contact lies between each two runs of them.
    #[inline(always)]
    fn stays_whole<const AXIS: usize, const FORTH: bool>(&mut self, line: usize, to: usize, sides: [u64; 2]) -> bool {
        let (next_line, next_place) = strides(AXIS);
        let (first, stop) = (index(AXIS, line, 0), index(AXIS, line, to));
        if sides[0] != 0
            && sides[1] != 0
            && !self.islands.join(if FORTH { stop + next_place } else { stop - next_place })
        {
            return false;
        }
        for (cells, first) in [(sides[0], first - next_line), (sides[1], first + next_line)] {
            let runs = cells & !(cells << 1);
            let mut gaps = (runs & runs.wrapping_sub(1)) >> 1;
            while gaps != 0 {
                if !self.islands.join(first + gaps.trailing_zeros() as usize * next_place) {
                    return false;
                }
                gaps &= gaps - 1;
            }
        }
        true
    }
}
