//! Breadth-first search that moves all of a layer's poses in a tile at once, and visits only tiles that have some.

use super::tiles::{ACROSS, ENTRY, Pose, Poses, TURNS, Tile, Tiling, UPRIGHT};
use crate::kernels::meter::Meter;
use crate::kernels::processor::at_full_speed;
use crate::limits::{Budget, Limit};
use crate::search::store::Pages;
use crate::value::{Point, Region};

const LEFT_EDGE: u64 = 0x0101_0101_0101_0101;
const RIGHT_EDGE: u64 = LEFT_EDGE << 7;

pub struct Route {
    pub cost: u64,
    /// From the start to the goal, if they were asked for.
    pub poses: Vec<Pose>,
}

/// A tile's poses, by their depth modulo 3. Every move can be undone, so a neighbour's depth is within one of a pose's
/// own, and the remainder tells which neighbours are nearer the start.
type Depths = [Poses; 3];

/// The start must fit in `clear`.
pub fn search(
    clear: &Region,
    start: Pose,
    goal: Pose,
    wants_path: bool,
    budget: &Budget,
) -> Result<Option<Route>, Limit> {
    let tiling = Tiling::of(clear);
    let mut tiles = tiling.fill(clear, budget)?;
    let tiles = tiles.as_chunks_mut().0;
    let mut depths =
        Pages::zeroed(if wants_path { tiling.count * size_of::<Depths>() / 8 } else { 0 }, budget)?.touched();
    let depths = depths.as_chunks_mut().0.as_chunks_mut().0;
    let cost = at_full_speed(
        #[inline(always)]
        || spread(tiling, tiles, depths, start, goal, budget),
    )?;
    let Some(cost) = cost else { return Ok(None) };
    let poses = if wants_path { trace(tiling, tiles, depths, goal, cost, budget)? } else { Vec::new() };
    Ok(Some(Route { cost, poses }))
}

/// A tile, and its poses of one layer.
#[derive(Clone, Copy, Default)]
struct Entry {
    poses: Poses,
    tile: usize,
}

/// The layer that is being found.
struct Next<'n> {
    tiles: &'n mut [Tile],
    entries: &'n mut [Entry],
    length: usize,
    /// Entries are numbered from 1 through the whole search, so a tile's `ENTRY` needs no clearing between layers.
    first: u64,
}

impl Next<'_> {
    /// Adds those of the poses that fit and have not been met.
    #[inline(always)]
    fn reach(&mut self, at: usize, poses: Poses) {
        let tile = &mut self.tiles[at];
        let new = [poses[ACROSS] & tile[ACROSS], poses[UPRIGHT] & tile[UPRIGHT]];
        if new[ACROSS] | new[UPRIGHT] == 0 {
            return;
        }
        tile[ACROSS] ^= new[ACROSS];
        tile[UPRIGHT] ^= new[UPRIGHT];
        let known = tile[ENTRY].wrapping_sub(self.first);
        if known < self.length as u64 {
            add(&mut self.entries[known as usize].poses, new);
        } else {
            tile[ENTRY] = self.first + self.length as u64;
            self.entries[self.length] = Entry { poses: new, tile: at };
            self.length += 1;
        }
    }

    #[inline(always)]
    fn expand(&mut self, Entry { poses, tile }: Entry, stride: usize) {
        let turned = (poses[ACROSS] | poses[UPRIGHT]) & self.tiles[tile][TURNS];
        let shifted = |cells: u64| cells << 8 | cells >> 8 | (cells & !RIGHT_EDGE) << 1 | (cells & !LEFT_EDGE) >> 1;
        self.reach(tile, poses.map(|cells| shifted(cells) | turned));
        self.reach(tile - stride, poses.map(|cells| cells << 56));
        self.reach(tile - 1, poses.map(|cells| (cells & LEFT_EDGE) << 7));
        self.reach(tile + 1, poses.map(|cells| (cells & RIGHT_EDGE) >> 7));
        self.reach(tile + stride, poses.map(|cells| cells >> 56));
    }
}

#[inline(always)]
fn add(poses: &mut Poses, more: Poses) {
    *poses = [poses[ACROSS] | more[ACROSS], poses[UPRIGHT] | more[UPRIGHT]];
}

/// The goal's depth. `depths` is filled in, unless it is empty.
#[inline(always)]
fn spread(
    tiling: Tiling,
    tiles: &mut [Tile],
    depths: &mut [Depths],
    start: Pose,
    goal: Pose,
    budget: &Budget,
) -> Result<Option<u64>, Limit> {
    let ((start_tile, start_bit), (goal_tile, goal_bit)) = (tiling.locate(start.middle), tiling.locate(goal.middle));
    let is_unmet = |tiles: &[Tile]| tiles[goal_tile][goal.lie] & goal_bit != 0;
    if !is_unmet(tiles) {
        return Ok(None);
    }
    let (mut layer, mut spare) = (vec![Entry { poses: [0; 2], tile: start_tile }], Vec::new());
    layer[0].poses[start.lie] = start_bit;
    tiles[start_tile][start.lie] ^= start_bit;
    let (mut meter, mut length, mut depth, mut first) = (Meter::new(budget), 1, 0, 1);
    while length > 0 && is_unmet(tiles) {
        // A tile reaches itself and its four neighbours.
        if spare.len() < 5 * length {
            budget.room_for(10 * length * size_of::<Entry>())?;
            spare.resize(10 * length, Entry::default());
        }
        let (mut next, mut states) = (Next { tiles, entries: &mut spare, length: 0, first }, 0);
        for &entry in &layer[..length] {
            states += entry.poses[ACROSS].count_ones() + entry.poses[UPRIGHT].count_ones();
            next.expand(entry, tiling.stride);
        }
        if !depths.is_empty() {
            layer[..length].iter().for_each(|entry| add(&mut depths[entry.tile][(depth % 3) as usize], entry.poses));
        }
        (length, first, depth) = (next.length, first + next.length as u64, depth + 1);
        meter.count(states.into(), depth)?;
        std::mem::swap(&mut layer, &mut spare);
    }
    meter.report(depth)?;
    Ok((length > 0).then_some(depth))
}

fn trace(
    tiling: Tiling,
    tiles: &[Tile],
    depths: &[Depths],
    goal: Pose,
    cost: u64,
    budget: &Budget,
) -> Result<Vec<Pose>, Limit> {
    budget.room_for((cost as usize + 1) * size_of::<Pose>())?;
    let mut poses = vec![goal; cost as usize + 1];
    for depth in (0..cost as usize).rev() {
        let Pose { middle, lie } = poses[depth + 1];
        let (tile, bit) = tiling.locate(middle);
        let turned = (tiles[tile][TURNS] & bit != 0).then_some(Pose { middle, lie: lie ^ 1 });
        let mut neighbors = Point::ORTHOGONAL.into_iter().map(|step| Pose { middle: middle + step, lie }).chain(turned);
        let is_nearer = |pose: &Pose| {
            let (tile, bit) = tiling.locate(pose.middle);
            depths[tile][depth % 3][pose.lie] & bit != 0
        };
        poses[depth] = neighbors.find(is_nearer).expect("a pose was reached from the layer before it");
        if depth % 4096 == 0 {
            budget.poll_clock()?;
        }
    }
    Ok(poses)
}
