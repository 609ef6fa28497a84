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
    runs: Vec<[i32; 4]>,
    symbol: String,
    color: Option<&'static str>,
    rigid: bool,
}

#[derive(Default)]
pub struct Pictures {
    shapes: IndexSet<Shape, FxBuildHasher>,
    texts: IndexSet<String, FxBuildHasher>,
    /// The shapes of the first drawing. Others mostly begin with the same ones.
    first: Option<Vec<usize>>,
    /// The least and the greatest corner of any drawing.
    corners: Option<[[i64; 3]; 2]>,
    /// Layer, row, column and side of each thin wall.
    walls: Vec<[i32; 4]>,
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
        let mut shapes: Vec<usize> = drawing.shapes.into_iter().map(|painted| self.shape(painted)).collect();
        let shared = self.first.iter().flatten().zip(&shapes).take_while(|(first, own)| first == own).count();
        self.first.get_or_insert_with(|| shapes.clone());
        self.size += shapes.len() - shared;
        (shared, shapes.split_off(shared), drawing.lines.iter().map(|line| self.text(line)).collect())
    }

    fn shape(&mut self, Painted { mut cells, symbol, color, rigid, .. }: Painted) -> usize {
        self.work += SHAPE_WORK + cells.len();
        cells.sort_unstable();
        cells.dedup();
        let run = |run: &[Point]| [run[0].layer, run[0].row, run[0].column, run.len() as i32];
        let runs: Vec<_> = cells.chunk_by(|&left, &right| left + Point::RIGHT == right).map(run).collect();
        let color = Color::NAMED.iter().find(|(_, named)| Some(*named) == color).map(|(name, _)| *name);
        let size = 12 + 4 * runs.len();
        let (number, is_new) =
            self.shapes.insert_full(Shape { runs, symbol: printable(&symbol).into_owned(), color, rigid });
        self.size += if is_new { size } else { 0 };
        number
    }

    fn frame(&mut self, drawing: &Drawing) {
        let Some((size, corner)) = drawing.frame else { return };
        if let (None, Some(exits)) = (self.corners, &drawing.exits) {
            for (open, side) in exits.iter().zip(0..) {
                let closed = (0..size.cells()).filter(|&index| !open.has(index)).map(|index| size.cell(index));
                self.walls.extend(closed.map(|cell| [cell.layer, cell.row, cell.column, side]));
            }
        }
        let own = [corner.axes(), (corner + size.cell(size.cells() - 1)).axes()];
        let [low, high] = self.corners.get_or_insert(own);
        for axis in 0..3 {
            (low[axis], high[axis]) = (low[axis].min(own[0][axis]), high[axis].max(own[1][axis]));
        }
    }

    pub fn into_json(self) -> Json {
        let shape = |Shape { runs, symbol, color, rigid }| json!({ "runs": runs, "symbol": symbol, "color": color, "rigid": rigid });
        let shapes: Vec<Json> = self.shapes.into_iter().map(shape).collect();
        let texts: Vec<String> = self.texts.into_iter().collect();
        json!({ "shapes": shapes, "texts": texts, "corners": self.corners, "walls": self.walls })
    }
}
