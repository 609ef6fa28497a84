//! Breadth-first search that moves all of a layer's poses in a tile at once, and visits only tiles that have some.

use super::poses::{ACROSS, LEFT_EDGE, Pose, Poses, RIGHT_EDGE, UPRIGHT, add, common, count, is_empty, moved_within};
use super::tiles::{ENTRY, TURNS, Tile, Tiling};
use crate::lang::{Point, Region};
use crate::limits::{Budget, Limit};
use crate::search::at_full_speed;
use crate::search::store::Pages;
use crate::solve::kernels::meter::Meter;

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
struct TilePoses {
    poses: Poses,
    tile: usize,
}

/// The layer that is being found.
struct Next<'n> {
    tiles: &'n mut [Tile],
    entries: &'n mut [TilePoses],
    length: usize,
    /// Entries are numbered from 1 through the whole search, so a tile's `ENTRY` needs no clearing between layers.
    first: u64,
}

impl Next<'_> {
    /// Adds those of the poses that fit and have not been met.
    #[inline(always)]
    fn reach(&mut self, at: usize, poses: Poses) {
        let tile = &mut self.tiles[at];
        let new = common(poses, [tile[ACROSS], tile[UPRIGHT]]);
        if is_empty(new) {
            return;
        }
        mark_met(tile, new);
        let known = tile[ENTRY].wrapping_sub(self.first);
        if known < self.length as u64 {
            add(&mut self.entries[known as usize].poses, new);
        } else {
            tile[ENTRY] = self.first + self.length as u64;
            self.entries[self.length] = TilePoses { poses: new, tile: at };
            self.length += 1;
        }
    }

    #[inline(always)]
    fn expand(&mut self, TilePoses { poses, tile }: TilePoses, stride: usize) {
        self.reach(tile, moved_within(poses, self.tiles[tile][TURNS]));
        self.reach(tile - stride, poses.map(|cells| cells << 56));
        self.reach(tile - 1, poses.map(|cells| (cells & LEFT_EDGE) << 7));
        self.reach(tile + 1, poses.map(|cells| (cells & RIGHT_EDGE) >> 7));
        self.reach(tile + stride, poses.map(|cells| cells >> 56));
    }
}

/// Advances a layer that lies in one tile, in registers, until it is about to leave the tile or has died out. Most
/// layers in a corridor are such. Returns the layers passed and their states.
#[inline(always)]
fn run_on(TilePoses { poses, tile }: &mut TilePoses, tiles: &mut [Tile], stride: usize) -> (u64, u64) {
    let [above, left, right, below] = [*tile - stride, *tile - 1, *tile + 1, *tile + stride].map(|at| &tiles[at]);
    let exits = [ACROSS, UPRIGHT]
        .map(|lie| above[lie] >> 56 | (left[lie] & RIGHT_EDGE) >> 7 | (right[lie] & LEFT_EDGE) << 7 | below[lie] << 56);
    let (tile, mut layer, mut layers, mut passed) = (&mut tiles[*tile], *poses, 0, [0; 2]);
    while !is_empty(layer) && is_empty(common(layer, exits)) {
        add(&mut passed, layer);
        layer = common(
            moved_within(layer, tile[TURNS]),
            [tile[ACROSS] & !passed[ACROSS], tile[UPRIGHT] & !passed[UPRIGHT]],
        );
        layers += 1;
    }
    mark_met(tile, passed);
    mark_met(tile, layer);
    *poses = layer;
    (layers, count(passed))
}

#[inline(always)]
fn mark_met(tile: &mut Tile, poses: Poses) {
    tile[ACROSS] &= !poses[ACROSS];
    tile[UPRIGHT] &= !poses[UPRIGHT];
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
    let (mut layer, mut spare) = (vec![TilePoses { poses: [0; 2], tile: start_tile }], Vec::new());
    layer[0].poses[start.lie] = start_bit;
    tiles[start_tile][start.lie] ^= start_bit;
    let (mut meter, mut length, mut depth, mut first) = (Meter::new(budget), 1, 0, 1);
    while length > 0 && is_unmet(tiles) {
        if length == 1 && depths.is_empty() && layer[0].tile != goal_tile {
            let (layers, states) = run_on(&mut layer[0], tiles, tiling.stride);
            depth += layers;
            meter.count(states, depth)?;
        }
        // A tile reaches itself and its four neighbours.
        if spare.len() < 5 * length {
            budget.room_for(10 * length * size_of::<TilePoses>())?;
            spare.resize(10 * length, TilePoses::default());
        }
        let (mut next, mut states) = (Next { tiles, entries: &mut spare, length: 0, first }, 0);
        for &entry in &layer[..length] {
            states += count(entry.poses);
            next.expand(entry, tiling.stride);
        }
        if !depths.is_empty() {
            layer[..length].iter().for_each(|entry| add(&mut depths[entry.tile][(depth % 3) as usize], entry.poses));
        }
        (length, first, depth) = (next.length, first + next.length as u64, depth + 1);
        meter.count(states, depth)?;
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
