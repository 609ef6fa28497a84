//! Works out a variable's domain for one case.

use super::RuleFacts;
use super::domain::{Domain, Form};
use crate::lang::check::spec;
use crate::lang::{Board, Diagnostic, Evaluated, Expr, Machine, Op, Piece, Point, Region, Sequence, Size, Value};
use crate::limits::locked;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

/// Up to this many cells or placements are listed, so that rules on them can become tables.
const MAX_LISTED: usize = 1024;
/// Up to this many cells of a region get a bit each, with none wasted on the others.
const MAX_RANKED: usize = 256;
pub const MAX_STATE_BITS: usize = 1 << 20;

pub fn too_wide() -> Diagnostic {
    error!("a state would take more than {MAX_STATE_BITS} bits").hint("keep what no move changes in a `let`")
}

pub struct Resolver<'r, 'a> {
    pub machine: &'r mut Machine<'a>,
    pub facts: &'r RuleFacts,
}

/// Whether the domain takes something from the initial value.
pub fn follows_initial(domain: &spec::Domain) -> bool {
    use spec::Domain::*;
    match domain {
        Dir | Piece | Array(_, None) | Grid(_) => true,
        Optional(inner) | Array(inner, _) | List(inner, _) => follows_initial(inner),
        Record(fields) => fields.iter().any(follows_initial),
        Bool | Cell | Among(_) | Set(_) => false,
    }
}

impl<'a> Resolver<'_, 'a> {
    fn board(&self) -> Evaluated<&'a Board> {
        self.machine.context.board()
    }

    /// `samples` are the values that it has in the starts. With `apart`, a list's members keep fields of their own.
    pub fn domain(&mut self, declared: &spec::Domain, samples: &[&Value], apart: bool) -> Evaluated<Domain> {
        use spec::Domain as Declared;
        let domain = match declared {
            Declared::Bool => Domain::Bool,
            Declared::Cell => cells(Arc::new(Region::full(self.board()?.size))),
            Declared::Dir => directions(samples),
            Declared::Piece => self.placements(samples)?,
            Declared::Among(values) => self.among(values)?,
            Declared::Set(None) => Domain::Area(Arc::new(Region::full(self.board()?.size))),
            Declared::Set(Some(members)) => match self.set(members)? {
                Value::Region(region) if self.takes_whole_board(&region) => Domain::Area(region),
                members => Domain::Subset(Arc::new(self.machine.context.listed(&members)?.into())),
            },
            Declared::Optional(inner) => match self.domain(inner, samples, false)? {
                Domain::OneOf(values) => Domain::OneOf(Arc::new(
                    [Value::None].into_iter().chain(values.iter().filter(|v| v.is_some()).cloned()).collect(),
                )),
                inner => Domain::Optional(Box::new(inner)),
            },
            Declared::List(item, most) => {
                let members: Vec<&Value> =
                    samples.iter().flat_map(|list| list.as_slice().unwrap_or_default()).collect();
                Domain::List { item: Box::new(self.domain(item, &members, false)?), most: self.length(most)? }
            }
            Declared::Array(item, length) => {
                let initial = samples.first().and_then(|list| list.as_slice()).map_or(0, <[Value]>::len);
                let length = length.as_ref().map_or(Ok(initial), |length| self.length(length))?;
                match **item {
                    // Each piece keeps its own shape, so each place in the list has a domain of its own.
                    _ if item.has_piece() => Domain::Tuple {
                        parts: self.parts(std::iter::repeat_n(&**item, length), samples)?,
                        form: Form::List,
                    },
                    _ => {
                        let members: Vec<&Value> =
                            samples.iter().flat_map(|list| list.as_slice().unwrap_or_default()).collect();
                        repeated(self.domain(item, &members, false)?, length, Form::List, apart)?
                    }
                }
            }
            Declared::Grid(item) => {
                let grids =
                    || samples.iter().filter_map(|value| if let Value::Grid(grid) = value { Some(grid) } else { None });
                let size = grids().next().map_or_else(|| self.board().map(|board| board.size), |grid| Ok(grid.size))?;
                let members: Vec<&Value> =
                    grids().filter(|_| follows_initial(item)).flat_map(|grid| grid.values()).collect();
                repeated(self.domain(item, &members, false)?, size.cells(), Form::Grid(size), false)?
            }
            Declared::Record(fields) => {
                Domain::Tuple { parts: self.parts(fields.iter(), samples)?, form: Form::Record }
            }
        };
        if domain.fields() > MAX_STATE_BITS { Err(too_wide().into()) } else { Ok(domain) }
    }

    /// Whether a set of these cells has a bit for every cell of the board. Rules that shift regions need it in that form,
    /// which is worth more than the bits saved, unless those bring it down to one word.
    fn takes_whole_board(&self, region: &Region) -> bool {
        let (count, cells) = (region.count(), region.size.cells());
        count > MAX_RANKED || count == cells || count > 64 && cells <= 8 * count && self.facts.shifts_regions
    }

    fn parts<'d>(
        &mut self,
        parts: impl Iterator<Item = &'d spec::Domain>,
        samples: &[&Value],
    ) -> Evaluated<Vec<Domain>> {
        let part = |(at, declared)| {
            self.machine.step()?;
            let own: Vec<&Value> = samples.iter().filter_map(|whole| whole.as_slice()?.get(at)).collect();
            self.domain(declared, &own, false)
        };
        parts.enumerate().map(part).collect()
    }

    fn length(&mut self, length: &Expr) -> Evaluated<usize> {
        match self.machine.int(length)? {
            negative @ ..0 => Err(error!("a list cannot have {negative} items").at(length.span).into()),
            long if long as usize > MAX_STATE_BITS => Err(too_wide().at(length.span).into()),
            length => Ok(length as usize),
        }
    }

    fn set(&mut self, values: &Expr) -> Evaluated {
        let values = self.machine.eval(values)?;
        self.machine.context.apply(Op::Set, &[&values])
    }

    fn among(&mut self, values: &Expr) -> Evaluated<Domain> {
        if let Some((low, high)) = values.as_range() {
            let (low, high) = (self.machine.int(low)?, self.machine.int(high)?);
            return Ok(if low <= high { Domain::Range { low, high } } else { Domain::OneOf(Arc::default()) });
        }
        Ok(match self.set(values)? {
            Value::Region(region) => cells(region),
            Value::Set(values) => match values[..] {
                [Value::Int(low), .., Value::Int(high)] if high.abs_diff(low) == values.len() as u64 - 1 => {
                    Domain::Range { low, high }
                }
                _ => Domain::OneOf(values),
            },
            _ => Domain::OneOf(Arc::default()),
        })
    }

    fn placements(&mut self, samples: &[&Value]) -> Evaluated<Domain> {
        let board = self.board()?;
        let mut pieces: Vec<Piece> = samples
            .iter()
            .filter_map(
                |value| if let Value::Piece(piece) = value { Some(piece.moved_to(Point::default())) } else { None },
            )
            .collect();
        pieces.sort_unstable();
        pieces.dedup();
        if self.facts.mirrors_pieces {
            pieces.extend(pieces.iter().map(Piece::mirrored).collect::<Vec<_>>());
        }
        if self.facts.turns_pieces {
            let turns = |piece: Piece| {
                std::iter::successors(Some(piece), |piece| Some(piece.transformed(Point::clockwise))).take(4)
            };
            pieces = pieces.into_iter().flat_map(turns).collect();
        }
        let mut shapes: Vec<_> = pieces.into_iter().map(|piece| piece.shape).collect();
        shapes.sort_unstable();
        shapes.dedup();
        if shapes.len() * board.size.cells() > MAX_LISTED {
            return Ok(Domain::Placed { shapes, size: board.size, wraps: board.wraps });
        }
        let cells: Vec<Point> = (0..board.size.cells()).map(|index| board.size.cell(index)).collect();
        let mut placements = Vec::with_capacity(shapes.len() * cells.len());
        for shape in &shapes {
            let fits =
                |at: &&Point| shape.offsets.iter().all(|&offset| board.size.index(board.wrap(**at + offset)).is_some());
            placements.extend(cells.iter().filter(fits).map(|&at| Value::Piece(Piece { shape: shape.clone(), at })));
        }
        Ok(Domain::OneOf(Arc::new(placements.into())))
    }
}

fn cells(allowed: Arc<Region>) -> Domain {
    match allowed.count() {
        count @ ..=MAX_LISTED if count == allowed.size.cells() => Domain::OneOf(every_cell(allowed.size)),
        ..=MAX_LISTED => Domain::OneOf(Arc::new(allowed.cells().map(Value::Cell).collect())),
        count => Domain::Cells { size: allowed.size, allowed: (count < allowed.size.cells()).then_some(allowed) },
    }
}

/// The cases of a batch share one list for each size of board, which makes it free to build and to compare.
fn every_cell(size: Size) -> Arc<Sequence> {
    const KEPT_SIZES: usize = 512;
    static LISTS: Mutex<BTreeMap<Size, Arc<Sequence>>> = Mutex::new(BTreeMap::new());
    let mut lists = locked(&LISTS);
    if lists.len() > KEPT_SIZES {
        lists.clear();
    }
    lists
        .entry(size)
        .or_insert_with(|| Arc::new((0..size.cells()).map(|at| Value::Cell(size.cell(at))).collect()))
        .clone()
}

fn repeated(item: Domain, length: usize, form: Form, apart: bool) -> Evaluated<Domain> {
    if item.fields().max(1).saturating_mul(length) > MAX_STATE_BITS {
        return Err(too_wide().into());
    }
    Ok(match item.scalar_bits() {
        Some(_) if !apart => Domain::Array { item: Box::new(item), length, form },
        _ => Domain::Tuple { parts: vec![item; length], form },
    })
}

/// The four orthogonal directions, unless a start has another: then the eight around, and its own.
fn directions(samples: &[&Value]) -> Domain {
    let mut all: Vec<Value> = Point::ORTHOGONAL.map(Value::Dir).to_vec();
    if samples.iter().any(|sample| sample.is_some() && !all.contains(sample)) {
        all.extend(
            Point::DIAGONAL
                .map(Value::Dir)
                .into_iter()
                .chain(samples.iter().copied().filter(|sample| sample.is_some()).cloned()),
        );
    }
    all.sort_unstable();
    all.dedup();
    Domain::OneOf(Arc::new(all.into()))
}
