//! Draws a position: by the spec's `draw`, or else from its input's grid and its variables.

use super::{Drawing, Painted, Position, Walker};
use crate::lang::{Color, Evaluated, Grid, Mark, Point, Size, Type, Value, cells_of};
use crate::model::Domain;
use std::collections::{BTreeMap, BTreeSet};

/// The symbols that are usual for an empty cell.
const GROUND: &str = ". -_";

impl<'p> Walker<'p> {
    pub fn draw(&mut self, position: &Position) -> Evaluated<Drawing> {
        self.present(position);
        let mut drawing = Drawing { has_board: self.machine.context.board.is_some(), ..Drawing::default() };
        match &self.problem.spec.draw {
            Some(body) => {
                self.machine.marks.clear();
                self.machine
                    .run_all(body)
                    .map_err(|halt| self.problem.in_context(halt, "in the drawing", &position.state))?;
                for mark in self.machine.marks.drain(..) {
                    match mark {
                        Mark::Paint(painted) => drawing.shapes.push(painted),
                        Mark::Overlay(painted) => drawing.overlays.push(painted),
                        Mark::Button(button) => drawing.buttons.push(button),
                        Mark::Line(line) => drawing.lines.push(line),
                    }
                }
            }
            None => self.draw_by_default(&mut drawing),
        }
        let is_pictured = !drawing.shapes.is_empty() || drawing.lines.is_empty();
        drawing.frame = match self.machine.context.board {
            Some(board) => is_pictured.then_some((board.size, Point::default())).filter(|_| board.size.cells() > 0),
            None if drawing.shapes.is_empty() => None,
            None => Some(bounding_box(&drawing.shapes).ok_or_else(|| {
                let error = error!("this picture would have more than {} cells", Size::MAX_CELLS);
                self.problem.in_context(error.into(), "in the drawing", &position.state)
            })?),
        };
        drawing.exits = self.input_grid().and_then(|grid| grid.exits.clone());
        Ok(drawing)
    }

    /// The first grid of the input, if it is the board.
    fn input_grid(&self) -> Option<&'p Grid> {
        let constants = &self.problem.case.constants;
        let first =
            constants.values.iter().find_map(|value| if let Value::Grid(grid) = value { Some(&**grid) } else { None });
        first.filter(|grid| constants.board.is_some_and(|board| board.size == grid.size))
    }

    /// The input's symbol at a cell, unless it stands for the bare ground, or for two things at once.
    fn own_symbol(&self, cell: Point) -> Option<&'p str> {
        let (symbol, mut types) = (self.input_grid()?.get(cell)?, self.problem.spec.constants.iter());
        let legend = types.find_map(|(_, ty)| if let Type::Grid(_, legend) = ty { Some(legend) } else { None })?;
        let classes = legend.iter().filter(|(_, symbols)| symbols.as_slice().is_some_and(|all| all.contains(symbol)));
        symbol.word().filter(|word| classes.count() == 1 && !GROUND.contains(word))
    }

    fn draw_by_default(&self, drawing: &mut Drawing) {
        let (problem, board, grid) = (self.problem, self.machine.context.board, self.input_grid());
        let cells = |value: &Value| {
            let mut cells = Vec::new();
            cells_of(value, board, &mut |cell| cells.push(cell));
            cells
        };
        // What a variable covered at the start has moved with it, and is not part of the ground.
        let lifted: BTreeSet<Point> = problem.initial.iter().flat_map(cells).collect();
        drawing.shapes.extend(grid.into_iter().flat_map(|grid| by_symbol(grid, &lifted, true)));
        for (at, (name, variable)) in problem.spec.stated_variables().enumerate() {
            let value = &self.machine.slots[variable.slot];
            let (initial, domain) = (cells(&problem.initial[at]), &problem.layout.variables[at].domain);
            let first_symbol = initial.first().and_then(|&cell| grid?.get(cell)).map(Value::to_string);
            let is_mixed = initial.iter().filter_map(|&cell| self.own_symbol(cell)).collect::<BTreeSet<_>>().len() > 1;
            let distinct =
                first_symbol.filter(|symbol| symbol.chars().all(|c| !c.is_ascii_digit() && !GROUND.contains(c)));
            let symbol = distinct.unwrap_or_else(|| name.chars().take(1).flat_map(char::to_uppercase).collect());
            let color = Some([Color::Red, Color::Blue, Color::Green, Color::Orange, Color::Purple][at % 5]);
            let paint = |shape: &Value| {
                let own = if let Value::Piece(piece) = shape {
                    Some(piece.shape.name.to_string()).filter(|name| !name.is_empty())
                } else {
                    None
                };
                let rigid = matches!(shape, Value::Cell(_) | Value::Piece(_));
                Painted {
                    cells: cells(shape),
                    color: color.filter(|_| own.is_none()),
                    symbol: own.unwrap_or(symbol.clone()),
                    rigid,
                    ..Painted::default()
                }
            };
            let as_at = |painted: Painted, start: Option<&Point>| {
                let own = start.and_then(|&cell| self.own_symbol(cell));
                Painted { symbol: own.map_or(painted.symbol.clone(), str::to_owned), ..painted }
            };
            match value {
                Value::List(members) if is_mixed && !matches!(domain, Domain::List { .. }) => {
                    let starts = problem.initial[at].as_slice().unwrap_or_default().iter().map(cells);
                    drawing
                        .shapes
                        .extend(members.iter().zip(starts).map(|(own, start)| as_at(paint(own), start.first())))
                }
                // Its members are only ever taken away or put back.
                Value::Region(region) if is_mixed && members_allowed(domain) == Some(initial.len()) => {
                    drawing.shapes.extend(region.cells().map(|cell| as_at(paint(&Value::Cell(cell)), Some(&cell))))
                }
                Value::Grid(own) if board.is_some_and(|board| board.size == own.size) => {
                    drawing.shapes.extend(by_symbol(own, &BTreeSet::new(), false))
                }
                Value::List(members) if variable.ty.is_cells() => drawing.shapes.extend(members.iter().map(paint)),
                _ if variable.ty.is_cells() && board.is_some() => drawing.shapes.push(paint(value)),
                Value::Record(fields) if let Type::Record(types) = &variable.ty => {
                    let pictured =
                        fields.iter().zip(types.iter()).filter(|(_, (_, ty))| ty.is_cells() && board.is_some());
                    drawing.shapes.extend(pictured.map(|(field, _)| paint(field)));
                    drawing.lines.push(format!("{name}: {value}"));
                }
                _ => drawing.lines.push(format!("{name}: {value}")),
            }
        }
    }
}

fn members_allowed(domain: &Domain) -> Option<usize> {
    match domain {
        Domain::Subset(members) => Some(members.len()),
        Domain::Area(region) => Some(region.cells().count()),
        _ => None,
    }
}

fn by_symbol(grid: &Grid, skipped: &BTreeSet<Point>, is_scenery: bool) -> impl Iterator<Item = Painted> + use<> {
    let mut groups: BTreeMap<Value, Vec<Point>> = BTreeMap::new();
    for (cell, value) in grid.values().enumerate().map(|(index, value)| (grid.size.cell(index), value)) {
        if !skipped.contains(&cell) {
            groups.entry(value.clone()).or_default().push(cell);
        }
    }
    let symbol = |value: Value| if value.is_some() { value.to_string() } else { " ".to_owned() };
    groups.into_iter().map(move |(value, cells)| Painted {
        cells,
        symbol: symbol(value),
        is_scenery,
        ..Painted::default()
    })
}

fn bounding_box(shapes: &[Painted]) -> Option<(Size, Point)> {
    let axis = |axis: usize| shapes.iter().flat_map(|shape| &shape.cells).map(move |cell| cell.axes()[axis]);
    let [low, high] =
        [[axis(0).min()?, axis(1).min()?, axis(2).min()?], [axis(0).max()?, axis(1).max()?, axis(2).max()?]];
    Some((Size::new(&[0, 1, 2].map(|axis| (high[axis] - low[axis] + 1) as usize))?, Point::from_axes(low)?))
}
