//! The drawings of a page. Each shape and each text is stored once, and a drawing lists their numbers.

use crate::lang::{Color, Point, printable};
use crate::solve::replay::{Drawing, Painted};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde_json::{Value as Json, json};

/// The work of painting one shape, as a number of cells.
const SHAPE_WORK: usize = 20;

#[derive(PartialEq, Eq, Hash)]
struct Shape {
    /// Layer, row, column and length of each run of cells.
    runs: Vec<[i64; 4]>,
    symbol: String,
    color: Option<&'static str>,
    look: Option<String>,
    is_overlay: bool,
    rigid: bool,
    is_scenery: bool,
}

#[derive(Default)]
pub struct Pictures {
    shapes: IndexSet<Shape, FxBuildHasher>,
    texts: IndexSet<String, FxBuildHasher>,
    /// The shapes of the first drawing. Others mostly begin with the same ones.
    first: Option<Vec<usize>>,
    /// The least and the greatest corner of any drawing.
    corners: Option<[[i64; 3]; 2]>,
    /// Each thin wall, as a cell and the step that it bars.
    walls: Vec<[[i64; 3]; 2]>,
    has_board: bool,
    /// About how many cells have been painted, and how many numbers and characters are kept.
    pub work: usize,
    pub size: usize,
}

impl Pictures {
    pub fn text(&mut self, text: &str) -> usize {
        let (number, is_new) = self.texts.insert_full(printable(text).into_owned());
        self.size += if is_new { 1 + text.len() / 4 } else { 1 };
        number
    }

    /// How many shapes it shares with the beginning of the first drawing, its other shapes, and its lines.
    pub fn add(&mut self, drawing: Drawing) -> (usize, Vec<usize>, Vec<usize>) {
        self.frame(&drawing);
        let mut shapes: Vec<usize> = drawing.shapes.into_iter().map(|painted| self.shape(painted, false)).collect();
        shapes.extend(drawing.overlays.into_iter().map(|painted| self.shape(painted, true)));
        let shared = self.first.iter().flatten().zip(&shapes).take_while(|(first, own)| first == own).count();
        self.first.get_or_insert_with(|| shapes.clone());
        self.size += shapes.len() - shared;
        (shared, shapes.split_off(shared), drawing.lines.iter().map(|line| self.text(line)).collect())
    }

    fn shape(&mut self, painted: Painted, is_overlay: bool) -> usize {
        self.work += SHAPE_WORK + painted.cells.len();
        let run = |(first, length): (Point, usize)| {
            [first.layer.into(), first.row.into(), first.column.into(), length as i64]
        };
        let runs: Vec<_> = painted.runs().into_iter().map(run).collect();
        let (size, Painted { symbol, color, look, rigid, is_scenery, .. }) =
            (16 + 4 * runs.len() + painted.look.as_ref().map_or(0, String::len) / 2, painted);
        let (symbol, color) = (printable(&symbol).into_owned(), color.map(Color::name));
        let (number, is_new) =
            self.shapes.insert_full(Shape { runs, symbol, color, look, is_overlay, rigid, is_scenery });
        self.size += if is_new { size } else { 0 };
        number
    }

    fn frame(&mut self, drawing: &Drawing) {
        let Some(own) = drawing.corners().map(|corners| corners.map(Point::axes)) else { return };
        if self.corners.is_none() {
            self.walls = drawing.walls().into_iter().map(|(cell, step)| [cell.axes(), step.axes()]).collect();
            self.has_board = drawing.has_board;
        }
        let [low, high] = self.corners.get_or_insert(own);
        for axis in 0..3 {
            (low[axis], high[axis]) = (low[axis].min(own[0][axis]), high[axis].max(own[1][axis]));
        }
    }

    pub fn into_json(self) -> Json {
        let shape = |Shape { runs, symbol, color, look, is_overlay, rigid, is_scenery }| json!({ "runs": runs, "symbol": symbol, "color": color, "look": look, "isOverlay": is_overlay, "isRigid": rigid, "isScenery": is_scenery });
        let shapes: Vec<Json> = self.shapes.into_iter().map(shape).collect();
        let texts: Vec<String> = self.texts.into_iter().collect();
        json!({ "shapes": shapes, "texts": texts, "corners": self.corners, "walls": self.walls, "hasBoard": self.has_board })
    }
}
