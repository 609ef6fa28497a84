//! Layers of a `Plane`, in tiles of cells. A move is made from all of a layer's cells in a tile at once.
//!
//! That pays only while tiles have several states each. The work is counted, and if it passes what a search state by
//! state would have taken, the store reports that it is outgrown.

use super::masks::{Masks, Rules};
use super::planes::Planes;
use super::tile::{Part, Tiling};
use super::{Findings, Layer, Layers, Visit};
use crate::limits::{Halt, Limit};
use crate::search::nodes::Stop;
use crate::search::plane::{Plane, Shifts};
use crate::search::store::compact;
use crate::search::{Aim, Query, at_full_speed};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use std::cmp::Reverse;
use std::hint::select_unpredictable;

/// In operations on a word: what a state takes by itself, and what one pass over one tile does.
const EFFORT_A_STATE: i64 = 48;
const EFFORT_A_PASS: i64 = 6;
/// How far the passes alone may run ahead of what their states are worth. A frontier that is thin seldom thickens.
const THIN_EFFORT: i64 = 1 << 23;
/// The effort that may be spent before any state repays it: so much for each cell, within these bounds.
const ADVANCE_A_CELL: i64 = 192;
const ADVANCE: (i64, i64) = (1 << 22, 1 << 27);
const EFFORT_BETWEEN_POLLS: i64 = 1 << 18;
/// The target of a move that has not been made yet.
const UNNUMBERED: usize = usize::MAX;

/// A tile, and its cells of one layer.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct TileCells {
    cells: u64,
    tile: u32,
}

/// The tiles that have new cells of one mode in the layer that is being found. Between layers it is empty, and may pass to another mode.
#[derive(Default)]
struct Arrivals {
    /// The first `count` are in use.
    tiles: Vec<u32>,
    count: usize,
}

#[derive(Default)]
struct Mode {
    /// Which of the `Arrivals` are its own, while it has some.
    arrivals: Option<usize>,
    /// With the number of the mode that each move leads to.
    rules: Option<(Rules, Vec<usize>)>,
}

pub struct TiledLayers<'q> {
    query: &'q Query<'q>,
    tiling: Tiling,
    masks: Masks<'q>,
    /// Modes are numbered as they are met.
    numbers: IndexSet<u64, FxBuildHasher>,
    modes: Vec<Mode>,
    /// By mode.
    visited: Planes,
    arrivals: Vec<Arrivals>,
    /// The cells of each of those.
    arrived: Planes,
    /// The modes that have those, in order.
    reached: Vec<usize>,
    /// The last layer, after the earlier ones if a path is wanted.
    entries: Vec<TileCells>,
    /// Those in runs of one mode, each with where it ends; and the first run of each layer.
    runs: Vec<(usize, usize)>,
    layers: Vec<usize>,
    /// The cells of a run that one move can be made from.
    moving: Vec<TileCells>,
    /// The most that any move has changed the number of a tile by.
    longest_step: usize,
    /// The effort that may still be spent, and what is left of it until the limits are looked at.
    credit: i64,
    until_poll: i64,
    /// What the passes have saved, with the masks left out.
    lead: i64,
}

impl Arrivals {
    /// Makes a move from the entries. Whether it leads anywhere new cannot be predicted, so nothing branches on that.
    #[inline(always)]
    fn add<const PARTS: usize>(
        &mut self,
        entries: &[TileCells],
        parts: [Part; PARTS],
        visited: &[u64],
        arrived: &mut [u64],
    ) {
        if self.tiles.len() <= self.count + PARTS * entries.len() {
            self.tiles.resize(2 * (self.count + PARTS * entries.len()) + 1, 0);
        }
        let Some(last) = visited.len().checked_sub(1) else { return };
        let arrived = &mut arrived[..=last];
        let slots = self.tiles[self.count..].as_chunks_mut::<PARTS>().0;
        for (entry, slots) in entries.iter().zip(slots) {
            for (part, slot) in parts.iter().zip(slots) {
                // A tile off the board gets no cells, so any other will do.
                let tile = part.landing(entry.tile as usize).min(last);
                let (new, earlier) =
                    ((entry.cells & part.cells).rotate_left(part.rotation) & !visited[tile], arrived[tile]);
                arrived[tile] = earlier | new;
                *slot = select_unpredictable((earlier == 0) & (new != 0), tile as u32, u32::MAX);
            }
        }
        self.count += compact(&mut self.tiles[self.count..][..PARTS * entries.len()], |tile| tile != u32::MAX);
    }
}

impl<'q> TiledLayers<'q> {
    pub fn new(query: &'q Query<'q>, plane: Plane, shifts: Box<dyn Shifts + 'q>) -> TiledLayers<'q> {
        let (numbers, modes, arrivals, reached, entries, runs, layers, moving, longest_step, until_poll, lead) =
            Default::default();
        let (tiling, credit) = (Tiling::of(plane), (ADVANCE_A_CELL * plane.cells() as i64).clamp(ADVANCE.0, ADVANCE.1));
        let masks = Masks::new(shifts, tiling, query.budget);
        let (visited, arrived) = (Planes::new(tiling), Planes::new(tiling));
        TiledLayers {
            query,
            tiling,
            masks,
            numbers,
            modes,
            visited,
            arrivals,
            arrived,
            reached,
            entries,
            runs,
            layers,
            moving,
            longest_step,
            credit,
            until_poll,
            lead,
        }
    }

    #[cold]
    fn number_of(&mut self, mode: u64) -> Result<usize, Stop> {
        let (number, is_new) = self.numbers.insert_full(mode);
        if is_new {
            self.credit -= 2 * self.tiling.tiles() as i64;
            self.visited.add(self.query.budget)?;
            self.modes.push(Mode::default());
        }
        if self.credit < 0 { Err(Stop::Outgrown) } else { Ok(number) }
    }

    #[inline(always)]
    fn arrivals_of(&mut self, mode: usize) -> Result<usize, Stop> {
        if let Some(own) = self.modes[mode].arrivals {
            return Ok(own);
        } else if self.reached.len() == self.arrivals.len() {
            self.arrived.add(self.query.budget)?;
            self.arrivals.push(Arrivals::default());
        }
        self.reached.push(mode);
        Ok(*self.modes[mode].arrivals.insert(self.reached.len() - 1))
    }

    fn add_starts(&mut self) -> Result<(), Stop> {
        for &start in self.query.starts {
            let (mode, tile, cell) = self.tiling.locate(start);
            let own = self.number_of(mode).and_then(|mode| self.arrivals_of(mode))?;
            let (Arrivals { tiles, count }, cells) = (&mut self.arrivals[own], self.arrived.get_mut(own));
            tiles.extend((cells[tile] == 0).then_some(tile as u32));
            (cells[tile], *count) = (cells[tile] | cell, tiles.len());
        }
        Ok(())
    }

    #[inline(always)]
    fn entries_of(&self, run: usize) -> std::ops::Range<usize> {
        run.checked_sub(1).map_or(0, |before| self.runs[before].1)..self.runs[run].1
    }

    /// Makes every move from a run of the last layer. Gives how many passes over a tile that took.
    #[inline(always)]
    fn expand(&mut self, run: usize) -> Result<usize, Stop> {
        let (mode, range, mut passes) = (self.runs[run].0, self.entries_of(run), 0);
        let (rules, mut targets) = self.modes[mode].rules.take().expect("a mode gets its rules when it is reached");
        for (step, target) in rules.moves.iter().zip(&mut targets) {
            if self.masks.tiles(step.from).is_empty() {
                continue;
            } else if *target == UNNUMBERED {
                *target = self.number_of(step.mode)?;
                self.longest_step = step.parts.iter().fold(self.longest_step, |most, part| most.max(part.reach()));
            }
            let own = self.arrivals_of(*target)?;
            let (from, entries) = (self.masks.tiles(step.from), &self.entries[range.clone()]);
            // The mask is read in a short loop of its own, so that many of its loads are under way at once.
            self.moving.resize(self.moving.len().max(entries.len()), TileCells { cells: 0, tile: 0 });
            for (moving, entry) in self.moving.iter_mut().zip(entries) {
                *moving = TileCells { cells: entry.cells & from[entry.tile as usize], tile: entry.tile };
            }
            let count = compact(&mut self.moving[..entries.len()], |entry| entry.cells != 0);
            let (arrivals, moving) = (&mut self.arrivals[own], &self.moving[..count]);
            let (visited, arrived) = (self.visited.get(*target), self.arrived.get_mut(own));
            match step.parts[..] {
                [only] => arrivals.add(moving, [only], visited, arrived),
                _ => {
                    for &two in step.parts.as_chunks().0 {
                        arrivals.add::<2>(moving, two, visited, arrived);
                    }
                }
            }
            passes += step.parts.len() * (count + 1) + entries.len();
        }
        self.modes[mode].rules = Some((rules, targets));
        Ok(passes)
    }

    /// Makes a run of the new layer from a mode's arrivals. Gives how many states those are.
    #[inline(always)]
    fn settle(&mut self, number: usize, own: usize) -> Result<u64, Stop> {
        let (mode, Arrivals { tiles, count }) = (&mut self.modes[number], &mut self.arrivals[own]);
        let (cells, visited) = (self.arrived.get_mut(own), self.visited.get_mut(number));
        let (tiles, mut states) = (&tiles[..std::mem::take(count)], 0);
        mode.arrivals = None;
        if tiles.is_empty() {
            return Ok(0);
        } else if mode.rules.is_none() {
            let rules = self.masks.rules(self.numbers[number]).ok_or(Stop::Outgrown)?;
            let targets = vec![UNNUMBERED; rules.moves.len()];
            mode.rules = Some((rules, targets));
        }
        let Some((rules, _)) = &mut mode.rules else { return Ok(0) };
        if self.entries.capacity() < self.entries.len() + tiles.len() {
            self.query.budget.room_for(self.entries.len() * size_of::<TileCells>()).or(Err(Stop::Outgrown))?;
            self.entries.reserve(tiles.len());
        }
        for &tile in tiles {
            let cells = std::mem::take(&mut cells[tile as usize]);
            visited[tile as usize] |= cells;
            states += u64::from(cells.count_ones());
            self.entries.push(TileCells { cells, tile });
            self.masks.fill(rules, (tile / self.tiling.tiles_a_strip() as u32) as usize)?;
        }
        self.runs.push((number, self.entries.len()));
        Ok(states)
    }

    /// The least goal of a run.
    #[inline(always)]
    fn least_goal(&self, run: usize) -> Result<Option<u64>, Stop> {
        let (mode, entries) = (self.runs[run].0, &self.entries[self.entries_of(run)]);
        let Some((rules, _)) = &self.modes[mode].rules else { return Ok(None) };
        let (goals, unknown) = (self.masks.tiles(rules.goals), self.masks.tiles(rules.unknown));
        let among = |mask: &[u64], entry: &TileCells| entry.cells & mask[entry.tile as usize];
        let meets = |mask: &[u64]| !mask.is_empty() && entries.iter().any(|entry| among(mask, entry) != 0);
        if meets(unknown) {
            return Err(Stop::Outgrown);
        } else if self.query.aim != Aim::Goal || !meets(goals) {
            return Ok(None);
        }
        Ok(entries
            .iter()
            .flat_map(|entry| self.tiling.states(self.numbers[mode], entry.tile as usize, among(goals, entry)))
            .min())
    }

    #[inline(always)]
    fn account(&mut self, passes: usize, states: u64) -> Result<(), Stop> {
        self.lead += EFFORT_A_STATE * states as i64 - EFFORT_A_PASS * passes as i64;
        let effort = EFFORT_A_PASS * passes as i64 + std::mem::take(&mut self.masks.effort);
        self.credit += EFFORT_A_STATE * states as i64 - effort;
        self.until_poll -= effort;
        if self.credit < 0 || self.lead < -THIN_EFFORT {
            return Err(Stop::Outgrown);
        } else if self.until_poll < 0 {
            self.until_poll = EFFORT_BETWEEN_POLLS;
            // Another store may need less memory.
            self.query
                .budget
                .poll()
                .map_err(|limit| if limit == Limit::Memory { Stop::Outgrown } else { limit.into() })?;
        }
        Ok(self.query.budget.count(states)?)
    }

    #[inline(always)]
    fn next_layer(&mut self) -> Result<Layer, Stop> {
        let mut passes = 0;
        match self.layers.last() {
            Some(&first) => {
                for run in first..self.runs.len() {
                    passes += self.expand(run)?;
                }
            }
            None => self.add_starts()?,
        }
        if !self.query.wants_path {
            self.entries.clear();
            self.runs.clear();
            self.layers.clear();
        }
        if self.masks.make_room() {
            self.modes.iter_mut().for_each(|mode| mode.rules = None);
        }
        let (first, mut states, mut goal) = (self.runs.len(), 0, None::<u64>);
        self.layers.push(first);
        for own in 0..self.reached.len() {
            states += self.settle(self.reached[own], own)?;
        }
        self.reached.clear();
        for run in first..self.runs.len() {
            goal = goal.into_iter().chain(self.least_goal(run)?).min();
        }

        match self.account(passes, states) {
            // With a goal the search is over, so no limit matters any more.
            Err(stop) if goal.is_none() => Err(stop),
            _ => {
                let best = goal.map(|state| (0, Reverse(vec![state])));
                Ok(Layer { states: states as usize, findings: Findings { best, fault: None } })
            }
        }
    }
}

impl Layers for TiledLayers<'_> {
    fn advance(&mut self) -> Result<Layer, Stop> {
        at_full_speed(
            #[inline(always)]
            || self.next_layer(),
        )
    }

    fn read_parents(&self, depth: usize, child: &[u64], visit: Visit) -> Result<(), Halt> {
        let (tile, mut states) = (self.tiling.locate(child[0]).1, Vec::new());
        for run in self.layers[depth]..self.layers[depth + 1] {
            let near = self.entries[self.entries_of(run)]
                .iter()
                .filter(|entry| tile.abs_diff(entry.tile as usize) <= self.longest_step);
            states.extend(near.flat_map(|entry| {
                self.tiling.states(self.numbers[self.runs[run].0], entry.tile as usize, entry.cells)
            }));
        }
        visit(&states)
    }
}
