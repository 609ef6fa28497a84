//! A value for each cell.

mod planes;

use super::{Point, Region, Size, Value};
use planes::Planes;
pub use planes::mark_code;
use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

#[derive(Clone, Debug)]
pub struct Grid {
    pub size: Size,
    cells: Cells,
    /// If the grid has thin walls: the cells that can be left in each of `Point::ORTHOGONAL`.
    pub exits: Option<[Arc<Region>; 4]>,
}

#[derive(Clone, Debug)]
enum Cells {
    /// A byte for each cell, as an input's symbols are read. It indexes the palette.
    Coded {
        codes: Vec<u8>,
        palette: Arc<Vec<Value>>,
    },
    /// The same codes, for a large grid of few symbols.
    Sliced {
        planes: Planes,
        palette: Arc<Vec<Value>>,
    },
    /// Numbers of too many kinds for a palette. They are made into values only if someone asks to borrow those.
    Numbers {
        numbers: Vec<i32>,
        /// Whether a negative number stands for `none`.
        has_gaps: bool,
        values: OnceLock<Vec<Value>>,
    },
    Plain(Vec<Value>),
}

impl Grid {
    pub fn new(size: Size, values: Vec<Value>) -> Grid {
        Grid { size, cells: Cells::Plain(values), exits: None }
    }

    pub fn coded(size: Size, codes: Vec<u8>, palette: Arc<Vec<Value>>) -> Grid {
        Grid { size, cells: Cells::Coded { codes, palette }, exits: None }
    }

    pub fn of_numbers(size: Size, numbers: Vec<i32>) -> Grid {
        Grid { size, cells: Cells::Numbers { numbers, has_gaps: false, values: OnceLock::new() }, exits: None }
    }

    /// A cell with a negative distance has `none`.
    pub fn of_distances(size: Size, numbers: Vec<i32>) -> Grid {
        Grid { size, cells: Cells::Numbers { numbers, has_gaps: true, values: OnceLock::new() }, exits: None }
    }

    pub fn distances(&self) -> Option<&[i32]> {
        if let Cells::Numbers { numbers, has_gaps: true, .. } = &self.cells { Some(numbers) } else { None }
    }

    /// `none` in every cell, in no memory.
    pub fn blank(size: Size) -> Grid {
        let cells = Cells::Sliced { planes: Planes::of(size, &[]), palette: Arc::new(vec![Value::None]) };
        Grid { size, cells, exits: None }
    }

    /// A grid for `take_codes` to fill, if it is one that is better kept as a region for each symbol.
    pub fn sliced(size: Size, palette: &Arc<Vec<Value>>) -> Option<Grid> {
        let planes = Planes::new(size, &codes_where(palette, |_| true))?;
        Some(Grid { size, cells: Cells::Sliced { planes, palette: palette.clone() }, exits: None })
    }

    /// Moves the next cells out of `codes`. It may leave some for later, unless they are the grid's last.
    pub fn take_codes(&mut self, codes: &mut Vec<u8>) {
        if let Cells::Sliced { planes, .. } = &mut self.cells {
            planes.take(codes);
        }
    }

    /// A byte for each cell, and the value of each byte, if the cells are kept as codes.
    pub fn codes(&self) -> Option<(Cow<'_, [u8]>, &[Value])> {
        match &self.cells {
            Cells::Coded { codes, palette } => Some((codes.into(), palette)),
            Cells::Sliced { planes, palette } => Some((planes.codes().into(), palette)),
            _ => None,
        }
    }

    /// The value of each code, if the cells are kept as codes.
    pub fn palette(&self) -> Option<&[Value]> {
        match &self.cells {
            Cells::Coded { palette, .. } | Cells::Sliced { palette, .. } => Some(palette),
            _ => None,
        }
    }

    pub fn numbers(&self) -> Option<&[i32]> {
        if let Cells::Numbers { numbers, has_gaps: false, .. } = &self.cells { Some(numbers) } else { None }
    }

    /// If it is kept as just two regions: the second of them, and the value in each.
    pub fn two_valued(&self) -> Option<(&Arc<Region>, [&Value; 2])> {
        let Cells::Sliced { planes, palette } = &self.cells else { return None };
        let [(first, _), (second, region)] = &planes.regions[..] else { return None };
        Some((region, [first, second].map(|&code| &palette[usize::from(code)])))
    }

    pub fn is_plain(&self) -> bool {
        matches!(self.cells, Cells::Plain(_))
    }

    pub fn value_at(&self, index: usize) -> Value {
        match &self.cells {
            Cells::Numbers { numbers, has_gaps: true, .. } if numbers[index] < 0 => Value::None,
            Cells::Numbers { numbers, .. } => Value::Int(numbers[index].into()),
            _ => self.at(index).clone(),
        }
    }

    pub fn at(&self, index: usize) -> &Value {
        match &self.cells {
            Cells::Coded { codes, palette } => &palette[usize::from(codes[index])],
            Cells::Sliced { planes, palette } => &palette[usize::from(planes.code_at(index))],
            Cells::Numbers { values, .. } => &values.get_or_init(|| self.owned_values().collect())[index],
            Cells::Plain(values) => &values[index],
        }
    }

    pub fn get(&self, cell: Point) -> Option<&Value> {
        self.size.index(cell).map(|index| self.at(index))
    }

    pub fn at_mut(&mut self, index: usize) -> &mut Value {
        if !self.is_plain() {
            self.cells = Cells::Plain(self.owned_values().collect());
        }
        let Cells::Plain(values) = &mut self.cells else { unreachable!("the cells were just made plain") };
        &mut values[index]
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = &Value> {
        (0..self.size.cells()).map(|index| self.at(index))
    }

    pub fn owned_values(&self) -> impl ExactSizeIterator<Item = Value> {
        (0..self.size.cells()).map(|index| self.value_at(index))
    }

    /// The cells that have a value, and one that passes `test`, as a region of the grid's own size.
    pub fn cells_where(&self, test: impl Fn(&Value) -> bool) -> Arc<Region> {
        let marked = |mark: &dyn Fn(&mut [u64])| {
            let mut region = Region::empty(self.size);
            mark(&mut region.words);
            Arc::new(region)
        };
        match &self.cells {
            Cells::Coded { codes, palette } => {
                marked(&|words| codes_where(palette, &test).into_iter().for_each(|code| mark_code(codes, code, words)))
            }
            Cells::Sliced { planes, palette } => planes.union(&codes_where(palette, test)),
            _ => marked(&|words| {
                let passing = self.owned_values().enumerate().filter(|(_, value)| value.is_some() && test(value));
                passing.for_each(|(index, _)| words[index / 64] |= 1 << (index % 64));
            }),
        }
    }
}

fn codes_where(palette: &[Value], test: impl Fn(&Value) -> bool) -> Vec<u8> {
    let passing = palette.iter().enumerate().filter(|(_, value)| value.is_some() && test(value));
    passing.map(|(code, _)| code as u8).collect()
}

impl Ord for Grid {
    fn cmp(&self, other: &Grid) -> Ordering {
        self.size.cmp(&other.size).then_with(|| self.owned_values().cmp(other.owned_values()))
    }
}

impl PartialOrd for Grid {
    fn partial_cmp(&self, other: &Grid) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Grid {
    fn eq(&self, other: &Grid) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Grid {}

impl Hash for Grid {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.owned_values().for_each(|value| value.hash(state));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sliced_grid_holds_the_codes_that_it_took() {
        let (mut rng, size) = (fastrand::Rng::with_seed(1), Size::new(&[301, 403]).unwrap());
        let palette = Arc::new(vec![Value::None, Value::Int(1), Value::Int(2), Value::Int(3)]);
        let codes: Vec<u8> = (0..size.cells()).map(|at| if at % 9999 == 0 { 3 } else { rng.u8(1..3) }).collect();
        let (mut sliced, mut waiting) = (Grid::sliced(size, &palette).unwrap(), Vec::new());
        for row in codes.chunks(size.columns) {
            waiting.extend_from_slice(row);
            sliced.take_codes(&mut waiting);
        }
        assert!(waiting.is_empty());
        let plain = Grid::new(size, codes.iter().map(|&code| Value::Int(code.into())).collect());
        for grid in [sliced, Grid::coded(size, codes, palette)] {
            assert!(grid == plain);
            for wanted in [0..0, 1..2, 3..4, 1..3] {
                let test = |value: &Value| value.as_int().is_some_and(|number| wanted.contains(&number));
                assert!(grid.cells_where(test) == plain.cells_where(test), "{wanted:?}");
            }
        }
    }
}
