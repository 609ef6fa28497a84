//! Poses of the log, singly and as bits in a tile of 8x8 cells.

use crate::lang::Point;

pub const ACROSS: usize = 0;
pub const UPRIGHT: usize = 1;

/// Where the log is, and which way it lies.
#[derive(Clone, Copy)]
pub struct Pose {
    pub middle: Point,
    pub lie: usize,
}

/// Some poses in one tile: for each lie, the cells of the log's middle, with a byte for each row.
pub type Poses = [u64; 2];

pub const LEFT_EDGE: u64 = 0x0101_0101_0101_0101;
pub const RIGHT_EDGE: u64 = LEFT_EDGE << 7;

/// Where one move leads, short of leaving the tile.
#[inline(always)]
pub fn moved_within(poses: Poses, turns: u64) -> Poses {
    let shifted = |cells: u64| cells << 8 | cells >> 8 | (cells & !RIGHT_EDGE) << 1 | (cells & !LEFT_EDGE) >> 1;
    [shifted(poses[ACROSS]) | poses[UPRIGHT] & turns, shifted(poses[UPRIGHT]) | poses[ACROSS] & turns]
}

#[inline(always)]
pub fn count(poses: Poses) -> u64 {
    (poses[ACROSS].count_ones() + poses[UPRIGHT].count_ones()).into()
}

#[inline(always)]
pub fn is_empty(poses: Poses) -> bool {
    poses[ACROSS] | poses[UPRIGHT] == 0
}

#[inline(always)]
pub fn common(poses: Poses, others: Poses) -> Poses {
    [poses[ACROSS] & others[ACROSS], poses[UPRIGHT] & others[UPRIGHT]]
}

#[inline(always)]
pub fn add(poses: &mut Poses, more: Poses) {
    *poses = [poses[ACROSS] | more[ACROSS], poses[UPRIGHT] | more[UPRIGHT]];
}
