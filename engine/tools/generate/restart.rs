//! Writes a state back into the input, as the start of a new level.
//!
//! This goes by appearances and can be wrong, so a level that it gives is solved afresh.

use crate::lang::{Case, ExprKind, Format, GridCells, Point, Type, Value, cells_of};
use crate::solve::replay::Walker;
use crate::tools::inputs::grid_draft::GridDraft;
use crate::tools::inputs::palette::{Classes, Palette};
use crate::tools::inputs::{Generator, Level};

/// Where the input gives a state variable its first value.
enum Home {
    /// A field that holds the value as it is.
    Field(usize),
    /// Symbols on the board: the class and the symbol of each member.
    Board(Vec<(Classes, Value)>),
    Nowhere,
}

pub struct Restart<'r> {
    generator: &'r Generator,
    level: &'r Level,
    /// The first grid of symbols, with its constant.
    board: Option<(usize, GridDraft, &'r Palette)>,
    start: Vec<u64>,
    /// Each variable's home, and its value at the start.
    homes: Vec<(Home, Value)>,
}

fn cells(value: &Value, walker: &Walker) -> Vec<Point> {
    let mut cells = Vec::new();
    cells_of(value, walker.machine.context.board, &mut |cell| cells.push(cell));
    cells
}

/// The things in a variable that move apart from each other.
fn members(value: &Value) -> &[Value] {
    if let Value::List(members) = value { members } else { std::slice::from_ref(value) }
}

impl<'r> Restart<'r> {
    /// `None` if nothing of the state stands in the input.
    pub fn new(generator: &'r Generator, level: &'r Level, walker: &mut Walker) -> Option<Restart<'r>> {
        let spec = walker.problem.spec;
        if !spec.start.binders.is_empty()
            || !spec.start.rules.is_empty()
            || spec.start.after.is_some()
            || spec.objective.is_some()
        {
            return None;
        }
        let board = generator.fields().find_map(|(constant, format)| match format {
            Format::Grid(grid) if matches!(grid.cells, GridCells::Symbols(..)) => {
                Some((constant, GridDraft::of(&level.values[constant])?, generator.palettes.of(grid)?))
            }
            _ => None,
        });
        let mut restart = Restart { generator, level, board, start: walker.start(0).ok()??.state, homes: Vec::new() };
        walker.load(&restart.start);
        for variable in spec.variables.values() {
            let value = walker.machine.slots[variable.slot].clone();
            let home = match variable.initial.kind {
                ExprKind::Constant(own) if generator.fields().any(|field| field.0 == own) => Home::Field(own),
                _ => restart.on_board(&variable.ty, &value, walker).map_or(Home::Nowhere, Home::Board),
            };
            restart.homes.push((home, value));
        }
        restart.homes.iter().any(|(home, _)| !matches!(home, Home::Nowhere)).then_some(restart)
    }

    /// A member is taken to come from the smallest class that has all of its cells.
    fn on_board(&self, ty: &Type, value: &Value, walker: &Walker) -> Option<Vec<(Classes, Value)>> {
        let (_, draft, palette) = self.board.as_ref().filter(|_| ty.is_cells())?;
        let drawn = |member: &Value| {
            let symbols = cells(member, walker).into_iter().map(|cell| draft.get(cell)).collect::<Option<Vec<_>>>()?;
            let shared = symbols.iter().map(|symbol| palette.classes(symbol)).reduce(|a, b| a & b)?;
            let size = |class: &Classes| draft.cells.iter().filter(|cell| palette.classes(cell) & class != 0).count();
            let classes = || (0..Classes::BITS).map(|at| 1 << at).filter(|class| shared & class != 0);
            let class = if shared.is_power_of_two() { shared } else { classes().min_by_key(size)? };
            Some((class, symbols[0].clone()))
        };
        members(value).iter().map(drawn).collect()
    }

    /// Whether all that the input cannot say is as it is at the start.
    pub fn can_begin_at(&self, state: &[u64], walker: &Walker) -> bool {
        let variables = walker.problem.layout.variables.iter().zip(&self.homes);
        let mut fixed =
            variables.filter(|(_, (home, _))| matches!(home, Home::Nowhere)).flat_map(|(own, _)| &own.fields);
        fixed.all(|field| field.read(state) == field.read(&self.start))
    }

    pub fn level_at(&self, state: &[u64], walker: &mut Walker) -> Option<(Level, Case)> {
        walker.load(state);
        let (mut values, mut moves) = (self.level.values.clone(), Vec::new());
        for (stored, (home, before)) in walker.problem.layout.variables.iter().zip(&self.homes) {
            let after = &walker.machine.slots[stored.slot];
            match home {
                Home::Field(constant) => values[*constant] = after.clone(),
                Home::Board(drawn) => {
                    let places = members(before).iter().zip(members(after));
                    moves.extend(drawn.iter().zip(places.map(|(from, to)| (cells(from, walker), cells(to, walker)))));
                }
                Home::Nowhere => {}
            }
        }
        if let Some((constant, draft, palette)) = self.board.as_ref().filter(|_| !moves.is_empty()) {
            // What pieces stand on now is what they may leave behind.
            let entered = || moves.iter().flat_map(|(_, (_, to))| to).filter_map(|&cell| draft.get(cell));
            let is_plain = |symbol: &&Value| moves.iter().all(|((class, _), _)| palette.classes(symbol) & class == 0);
            let ground = entered().find(|symbol| **symbol == palette.ground).or(entered().find(is_plain));
            let mut draft = draft.clone();
            for ((class, _), (from, _)) in &moves {
                for &cell in from {
                    let cell = draft.get_mut(cell).filter(|cell| palette.classes(cell) & class != 0);
                    cell.into_iter().for_each(|cell| {
                        *cell = palette.without(cell, *class).or(ground).unwrap_or(&palette.ground).clone()
                    });
                }
            }
            for ((class, symbol), (_, to)) in &moves {
                for &cell in to {
                    draft.get_mut(cell).map(|cell| *cell = palette.with(cell, *class, symbol))?;
                }
            }
            values[*constant] = draft.into_value();
        }
        self.generator.with_values(values, walker.machine.context.budget)
    }
}
