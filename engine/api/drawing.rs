use super::Point;
use crate::lang::{self, Color};
use crate::solve::replay::{self, Painted};
use std::fmt;

/// A picture of a state, with any lines of text under it. It prints as `engine run --show` prints it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Drawing(pub(crate) replay::Drawing);

/// What one `paint` has painted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shape {
    /// The first cell and the length of each run of its cells along a row.
    pub runs: Vec<(Point, usize)>,
    /// The text on it.
    pub symbol: String,
    /// As the spec names it.
    pub color: Option<&'static str>,
    /// What a page shows in place of the symbol: text such as an emoji, or if it has several lines a sprite.
    pub look: Option<String>,
    /// Whether it is one cell or one piece, which moves as a whole.
    pub is_rigid: bool,
    /// Whether it is the same in every state.
    pub is_scenery: bool,
}

/// What one `button` says of the move that has its label. That move need not be legal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Button {
    /// The label of the move.
    pub label: String,
    /// What its button says.
    pub text: Option<String>,
    /// A tap on a cell of each of these in turn makes the move.
    pub taps: Vec<Vec<Point>>,
    /// So does typing these characters.
    pub keys: Option<String>,
    /// So does the arrow key of this direction, or a swipe.
    pub direction: Option<Point>,
}

impl Shape {
    fn of(painted: &Painted) -> Shape {
        Shape {
            runs: painted.runs().into_iter().map(|(first, length)| (Point::of(first), length)).collect(),
            symbol: painted.symbol.clone(),
            color: painted.color.map(Color::name),
            look: painted.look.clone(),
            is_rigid: painted.rigid,
            is_scenery: painted.is_scenery,
        }
    }
}

impl Drawing {
    /// Later ones lie on top.
    pub fn shapes(&self) -> Vec<Shape> {
        self.0.shapes.iter().map(Shape::of).collect()
    }

    /// The paint that has no symbol. It lies over the shapes, and may lie outside the corners.
    pub fn overlays(&self) -> Vec<Shape> {
        self.0.overlays.iter().map(Shape::of).collect()
    }

    /// How a player makes moves here.
    pub fn buttons(&self) -> Vec<Button> {
        let button = |own: &lang::Button| Button {
            label: own.label.clone(),
            text: own.text.clone(),
            taps: own.taps.iter().map(|cells| Point::each(cells)).collect(),
            keys: own.keys.clone(),
            direction: own.direction.map(Point::of),
        };
        self.0.buttons.iter().map(button).collect()
    }

    /// The first and the last cell of the picture, if there is one.
    pub fn corners(&self) -> Option<[Point; 2]> {
        self.0.corners().map(|corners| corners.map(Point::of))
    }

    /// Whether the picture shows a board. If not, it is the smallest box that holds all the paint.
    pub fn has_board(&self) -> bool {
        self.0.has_board
    }

    /// Each thin wall, as a cell and the step that it bars.
    pub fn walls(&self) -> Vec<(Point, Point)> {
        self.0.walls().into_iter().map(|(cell, step)| (Point::of(cell), Point::of(step))).collect()
    }

    /// The text under the picture.
    pub fn lines(&self) -> &[String] {
        &self.0.lines
    }
}

impl fmt::Display for Drawing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.text())
    }
}
