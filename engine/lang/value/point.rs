/// A cell, or the step from one cell to another. Points are ordered as text is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point {
    pub layer: i32,
    pub row: i32,
    pub column: i32,
}

impl Point {
    pub const UP: Point = Point::flat(-1, 0);
    pub const DOWN: Point = Point::flat(1, 0);
    pub const LEFT: Point = Point::flat(0, -1);
    pub const RIGHT: Point = Point::flat(0, 1);
    pub const ABOVE: Point = Point { layer: 1, row: 0, column: 0 };
    pub const BELOW: Point = Point { layer: -1, row: 0, column: 0 };
    pub const ORTHOGONAL: [Point; 4] = [Point::UP, Point::DOWN, Point::LEFT, Point::RIGHT];
    pub const DIAGONAL: [Point; 4] = [Point::flat(-1, -1), Point::flat(-1, 1), Point::flat(1, -1), Point::flat(1, 1)];

    /// No coordinate is farther from zero, so a few points can be added without overflow.
    pub const REACH: i64 = 1 << 28;

    pub const fn flat(row: i32, column: i32) -> Point {
        Point { layer: 0, row, column }
    }

    pub fn axes(self) -> [i64; 3] {
        [self.layer.into(), self.row.into(), self.column.into()]
    }

    pub fn from_axes(axes: [i64; 3]) -> Option<Point> {
        let [layer, row, column] = axes.map(|axis| axis as i32);
        axes.iter().all(|axis| (-Point::REACH..=Point::REACH).contains(axis)).then_some(Point { layer, row, column })
    }

    /// The point itself, if it is within reach.
    pub fn checked(self) -> Option<Point> {
        Point::from_axes(self.axes())
    }

    pub fn clockwise(self) -> Point {
        Point { layer: self.layer, row: self.column, column: -self.row }
    }
}

impl std::ops::Add for Point {
    type Output = Point;

    fn add(self, other: Point) -> Point {
        Point { layer: self.layer + other.layer, row: self.row + other.row, column: self.column + other.column }
    }
}

impl std::ops::Neg for Point {
    type Output = Point;

    fn neg(self) -> Point {
        Point { layer: -self.layer, row: -self.row, column: -self.column }
    }
}

impl std::ops::Sub for Point {
    type Output = Point;

    fn sub(self, other: Point) -> Point {
        self + -other
    }
}
