//! The positions that go on a page: the solution, and as many of those nearest to it as a browser takes in its stride.
//!
//! A state with interchangeable members has a position for each way to name them, and each has its own drawing and labels.
//! `page/table.js` reads what this writes.

use super::overview::Overview;
use super::pictures::Pictures;
use crate::lang::{Button, Evaluated, Point};
use crate::limits::Budget;
use crate::solve::replay::{Position, Walker, cells_chosen};
use crate::tools::analysis::ToGoal;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde_json::{Value as Json, json};

const MOST_STATES: usize = 30_000;
/// Positions are drawn one by one, which takes far longer than a search of as many states.
const MOST_POSITIONS: usize = 10_000;
/// Where the graph is shown in part, a small part reads better and loses nothing that a player would reach.
const MOST_STATES_OF_A_PART: usize = 5_000;
/// In the units of `Pictures`. The size keeps a page under about 8 MB.
const MOST_WORK: usize = 60_000_000;
const MOST_SIZE: usize = 2_000_000;
/// What a move takes beside its label.
const MOVE_SIZE: usize = 4;

/// How a player makes a move.
#[derive(Default, PartialEq, Eq, Hash)]
struct Gesture {
    direction: Option<Point>,
    cells: Vec<Point>,
    buttons: Vec<Button>,
}

impl Gesture {
    fn size(&self) -> usize {
        self.buttons.iter().map(|button| 16 + 3 * button.taps.iter().map(Vec::len).sum::<usize>()).sum()
    }

    fn to_json(&self) -> Json {
        let axes = |cells: &Vec<Point>| Vec::from_iter(cells.iter().map(|cell| cell.axes()));
        let button = |Button { text, taps, keys, direction, .. }: &Button| json!({ "text": text, "taps": Vec::from_iter(taps.iter().map(axes)), "keys": keys, "direction": direction.map(Point::axes) });
        let buttons = Vec::from_iter(self.buttons.iter().map(button));
        json!({ "direction": self.direction.map(Point::axes), "cells": axes(&self.cells), "buttons": buttons })
    }
}

#[derive(Default)]
pub struct Excerpt {
    pictures: Pictures,
    /// In breadth-first order from the solution, which is also the order of `entries`.
    positions: IndexSet<Position, FxBuildHasher>,
    states: IndexSet<Vec<u64>, FxBuildHasher>,
    gestures: IndexSet<Gesture, FxBuildHasher>,
    /// Once there are this many positions, only those of new states are added.
    most: usize,
    entries: Vec<Json>,
    /// How many states have an entry.
    shown: usize,
    /// Packed as moves are.
    starts: Vec<i64>,
    solution: Vec<usize>,
    /// Whether some state was left out.
    pub is_cut: bool,
}

impl Excerpt {
    pub fn around(overview: &Overview, walker: &mut Walker, budget: &Budget) -> Evaluated<Excerpt> {
        let mut excerpt = Excerpt { most: usize::MAX, ..Excerpt::default() };
        for path in overview.solution.iter() {
            for position in std::iter::once(&path.start).chain(path.turns.iter().map(|turn| &turn.to)) {
                let number = excerpt.admit(position);
                excerpt.solution.push(number as usize);
            }
        }
        let on_solution = excerpt.positions.len();
        for (index, start) in walker.starts()? {
            let (label, cells) =
                (walker.start_label(index)?.unwrap_or_default(), cells_chosen(&walker.problem.choices[index]));
            let packed = excerpt.pack(&label, 0, &start, Gesture { cells, ..Gesture::default() }, false);
            excerpt.starts.extend(packed);
        }
        let fits = overview.by_depth().is_some_and(|counts| counts.iter().sum::<u64>() <= MOST_STATES as u64);
        excerpt.most = on_solution + if fits { MOST_POSITIONS } else { MOST_STATES_OF_A_PART };
        while let Some(position) = excerpt.positions.get_index(excerpt.entries.len()).cloned() {
            budget.poll()?;
            let Pictures { work, size, .. } = excerpt.pictures;
            let is_full = !fits && excerpt.entries.len() >= excerpt.most || work > MOST_WORK || size > MOST_SIZE;
            if is_full && excerpt.entries.len() >= on_solution {
                break;
            }
            excerpt.add(&position, overview, walker)?;
        }
        excerpt.is_cut = excerpt.shown < excerpt.states.len();
        Ok(excerpt)
    }

    /// The position's number. If it is left out, the bitwise complement of its state's number.
    fn admit(&mut self, position: &Position) -> i64 {
        let (state, is_new) = self.states.insert_full(position.state.clone());
        match self.positions.get_index_of(position) {
            Some(number) => number as i64,
            None if is_new || self.positions.len() < self.most => self.positions.insert_full(position.clone()).0 as i64,
            None => !(state as i64),
        }
    }

    fn pack(&mut self, label: &str, cost: u64, to: &Position, gesture: Gesture, is_best: bool) -> [i64; 4] {
        let (size, (number, is_new)) = (gesture.size(), self.gestures.insert_full(gesture));
        self.pictures.size += MOVE_SIZE + if is_new { size } else { 0 };
        let flags = 2 * number + usize::from(is_best);
        // Costs are text, since a script's numbers lose digits past 2^53.
        let (label, cost) = (self.pictures.text(label), self.pictures.text(&cost.to_string()));
        [label as i64, cost as i64, self.admit(to), flags as i64]
    }

    fn add(&mut self, position: &Position, overview: &Overview, walker: &mut Walker) -> Evaluated<()> {
        let (mut drawing, mut by_label) = (walker.draw(position)?, FxHashMap::<String, Vec<Button>>::default());
        for button in std::mem::take(&mut drawing.buttons) {
            self.pictures.work += 1 + button.taps.iter().map(Vec::len).sum::<usize>();
            by_label.entry(button.label.clone()).or_default().push(button);
        }
        let (shared, shapes, lines) = self.pictures.add(drawing);
        let (standing, mut moves) = (overview.standing(position, walker)?, Vec::new());
        for turn in walker.turns(position)? {
            let buttons = by_label.get(&turn.label).cloned().unwrap_or_default();
            let gesture = Gesture { direction: turn.direction, cells: cells_chosen(&turn.chosen), buttons };
            moves.extend(self.pack(&turn.label, turn.cost, &turn.to, gesture, overview.is_best(position, &turn)));
        }
        let to_goal = match standing.to_goal {
            _ if standing.is_goal => "goal".to_owned(),
            ToGoal::Cost(cost) => cost.to_string(),
            ToGoal::DeadEnd => "dead".to_owned(),
            ToGoal::Unknown => String::new(),
        };
        let verdict = standing.verdict.map(|verdict| self.pictures.text(&verdict));
        let state = self.states.insert_full(position.state.clone()).0;
        self.shown = self.shown.max(state + 1);
        self.entries.push(json!([shared, shapes, lines, to_goal, standing.depth, moves, verdict, state]));
        Ok(())
    }

    pub fn states(&self) -> usize {
        self.shown
    }

    pub fn into_json(self) -> Json {
        let mut page = self.pictures.into_json();
        page["gestures"] = self.gestures.iter().map(Gesture::to_json).collect();
        page["starts"] = json!(self.starts);
        page["solution"] = json!(self.solution);
        page["positions"] = Json::Array(self.entries);
        page
    }
}
