//! The finite set of values that a state variable may take, and the fields of bits that stand for one.

use crate::lang::{Board, Grid, Piece, Point, Region, Sequence, Shape, Size, Value, ones};
pub use crate::search::low_mask;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    Bool,
    Range {
        low: i64,
        high: i64,
    },
    /// In ascending order. A value's code is its position.
    OneOf(Arc<Sequence>),
    /// Cells of a board that is too large to list, coded by their coordinates.
    Cells {
        size: Size,
        allowed: Option<Arc<Region>>,
    },
    /// A piece on such a board: which of these shapes, and its first cell.
    Placed {
        shapes: Vec<Arc<Shape>>,
        size: Size,
        wraps: [bool; 3],
    },
    Optional(Box<Domain>),
    /// A bit for each of these values, which are in ascending order.
    Subset(Arc<Sequence>),
    /// A subset of these cells, with a bit for every cell of the board.
    Area(Arc<Region>),
    /// Items of one field each, side by side in as few fields as hold them.
    Array {
        item: Box<Domain>,
        length: usize,
        form: Form,
    },
    Tuple {
        parts: Vec<Domain>,
        form: Form,
    },
    /// A length, and then each item that there may be, with zeros past the end.
    List {
        item: Box<Domain>,
        most: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    List,
    Record,
    Grid(Size),
}

/// The bits that the numbers from 0 to `largest` take.
pub fn bits_for(largest: u64) -> u32 {
    64 - largest.leading_zeros()
}

/// The bits of a cell's layer, row and column. The column is lowest in a code.
pub fn axis_bits(size: Size) -> [u32; 3] {
    size.axes().map(|extent| bits_for(extent.max(1) as u64 - 1))
}

/// How many items of this width share a field.
pub fn per_field(bits: u32) -> usize {
    64 / bits.max(1) as usize
}

impl Form {
    pub fn build(self, items: Vec<Value>) -> Value {
        match self {
            Form::List => Value::list(items),
            Form::Record => Value::record(items),
            Form::Grid(size) => Value::Grid(Arc::new(Grid::new(size, items))),
        }
    }

    /// Visits the items of a value of this form and length.
    fn each<'v>(
        self,
        value: &'v Value,
        length: usize,
        mut visit: impl FnMut(usize, &'v Value) -> Result<(), &'v Value>,
    ) -> Result<(), &'v Value> {
        match (self, value) {
            (Form::Grid(size), Value::Grid(grid)) if grid.size == size => {
                grid.values().enumerate().try_for_each(|(at, item)| visit(at, item))
            }
            (Form::List, Value::List(items)) | (Form::Record, Value::Record(items)) if items.len() == length => {
                items.iter().enumerate().try_for_each(|(at, item)| visit(at, item))
            }
            _ => Err(value),
        }
    }
}

impl Domain {
    /// The width of its only field, if it is a domain of single values.
    pub fn scalar_bits(&self) -> Option<u32> {
        match self {
            Domain::Bool => Some(1),
            Domain::Range { low, high } => Some(bits_for(high.abs_diff(*low))),
            Domain::OneOf(values) => Some(bits_for(values.len().saturating_sub(1) as u64)),
            Domain::Cells { size, .. } => Some(axis_bits(*size).iter().sum()),
            _ => None,
        }
    }

    /// The width of each of its fields.
    pub fn widths(&self) -> Vec<u32> {
        let mut widths = Vec::new();
        self.append_widths(&mut widths);
        widths
    }

    fn append_widths(&self, out: &mut Vec<u32>) {
        let mut chunked = |count: usize, bits: u32| {
            out.extend(
                (0..count).step_by(per_field(bits)).map(|first| (count - first).min(per_field(bits)) as u32 * bits),
            );
        };
        match self {
            Domain::Subset(members) => chunked(members.len(), 1),
            Domain::Area(allowed) => chunked(allowed.size.cells(), 1),
            Domain::Array { item, length, .. } => chunked(*length, item.scalar_bits().unwrap_or(0)),
            Domain::Placed { shapes, size, .. } => {
                out.extend([axis_bits(*size).iter().sum(), bits_for(shapes.len() as u64 - 1)])
            }
            Domain::Optional(inner) => {
                out.push(1);
                inner.append_widths(out);
            }
            Domain::Tuple { parts, .. } => parts.iter().for_each(|part| part.append_widths(out)),
            Domain::List { item, most } => {
                out.push(bits_for(*most as u64));
                (0..*most).for_each(|_| item.append_widths(out));
            }
            scalar => out.extend(scalar.scalar_bits()),
        }
    }

    pub fn fields(&self) -> usize {
        match self {
            Domain::Subset(members) => members.len().div_ceil(64),
            Domain::Area(allowed) => allowed.words.len(),
            Domain::Array { item, length, .. } => length.div_ceil(per_field(item.scalar_bits().unwrap_or(0))),
            Domain::Placed { .. } => 2,
            Domain::Optional(inner) => 1 + inner.fields(),
            Domain::Tuple { parts, .. } => parts.iter().map(Domain::fields).sum(),
            Domain::List { item, most } => item.fields().saturating_mul(*most).saturating_add(1),
            _ => 1,
        }
    }

    /// The code of a single value.
    pub fn code(&self, value: &Value) -> Option<u64> {
        match (self, value) {
            (Domain::Bool, Value::Bool(truth)) => Some(u64::from(*truth)),
            (Domain::Range { low, high }, Value::Int(number)) => {
                (low..=high).contains(&number).then(|| number.abs_diff(*low))
            }
            (Domain::OneOf(values), _) => values.binary_search(value).ok().map(|at| at as u64),
            (Domain::Cells { size, allowed }, Value::Cell(cell)) => size
                .index(*cell)
                .filter(|&index| allowed.as_ref().is_none_or(|region| region.has(index)))
                .map(|_| cell_code(*size, *cell)),
            _ => None,
        }
    }

    pub fn value(&self, code: u64) -> Value {
        match self {
            Domain::Bool => Value::Bool(code == 1),
            Domain::Range { low, .. } => Value::Int(low.wrapping_add_unsigned(code)),
            Domain::OneOf(values) => values.get(code as usize).cloned().unwrap_or_default(),
            Domain::Cells { size, .. } => Value::Cell(coded_cell(*size, code)),
            _ => Value::None,
        }
    }

    /// Appends the value's fields, or gives the part of it that lies outside the domain.
    pub fn encode<'v>(&self, value: &'v Value, out: &mut Vec<u64>) -> Result<(), &'v Value> {
        let first = out.len();
        let zeros = |out: &mut Vec<u64>| out.resize(first + self.fields(), 0);
        match (self, value) {
            (Domain::Optional(_), Value::None) => zeros(out),
            (Domain::Optional(inner), _) => {
                out.push(1);
                inner.encode(value, out)?;
            }
            (Domain::Placed { shapes, size, wraps }, Value::Piece(piece)) => {
                let shape = shapes.binary_search(&piece.shape).or(Err(value))?;
                if piece.cells(Some(&Board { size: *size, wraps: *wraps })).any(|cell| size.index(cell).is_none()) {
                    return Err(value);
                }
                out.extend([cell_code(*size, piece.at), shape as u64]);
            }
            (Domain::Area(allowed), Value::Region(region)) if region.is_subset(allowed) => out.extend(&region.words),
            (Domain::Area(_), Value::Set(members)) if members.is_empty() => zeros(out),
            (Domain::Subset(all), Value::Set(_) | Value::Region(_)) => {
                zeros(out);
                let mut add =
                    |member: &Value| all.binary_search(member).map(|at| out[first + at / 64] |= 1 << (at % 64));
                match value {
                    Value::Region(region) => {
                        region.cells().try_for_each(|cell| add(&Value::Cell(cell))).or(Err(value))?
                    }
                    _ => value
                        .as_slice()
                        .unwrap_or_default()
                        .iter()
                        .try_for_each(|member| add(member).or(Err(member)))?,
                }
            }
            (Domain::Array { item, length, form }, _) => {
                zeros(out);
                let bits = item.scalar_bits().unwrap_or(0);
                let share = per_field(bits);
                form.each(value, *length, |at, each| {
                    out[first + at / share] |= item.code(each).ok_or(each)? << ((at % share) as u32 * bits);
                    Ok(())
                })?;
            }
            (Domain::Tuple { parts, form }, _) => {
                form.each(value, parts.len(), |at, each| parts[at].encode(each, out))?
            }
            (Domain::List { item, most }, Value::List(items)) if items.len() <= *most => {
                out.push(items.len() as u64);
                items.iter().try_for_each(|each| item.encode(each, out))?;
                zeros(out);
            }
            _ => out.push(self.code(value).ok_or(value)?),
        }
        Ok(())
    }

    /// The value of exactly `self.fields()` codes.
    pub fn decode(&self, codes: &[u64], board: Option<&Board>) -> Value {
        match self {
            Domain::Optional(_) if codes[0] == 0 => Value::None,
            Domain::Optional(inner) => inner.decode(&codes[1..], board),
            Domain::Placed { shapes, size, .. } => {
                Value::Piece(Piece { shape: shapes[codes[1] as usize].clone(), at: coded_cell(*size, codes[0]) })
            }
            Domain::Area(allowed) => Value::region(Region { size: allowed.size, words: codes.to_vec() }),
            Domain::Subset(all) => Value::set(ones(codes).map(|at| all[at].clone()).collect(), board),
            Domain::Array { item, length, form } => {
                let bits = item.scalar_bits().unwrap_or(0);
                let each = codes
                    .iter()
                    .flat_map(|field| (0..per_field(bits) as u32).map(move |at| field >> (at * bits) & low_mask(bits)));
                let mut items = Vec::with_capacity(*length);
                items.extend(each.take(*length).map(|code| item.value(code)));
                form.build(items)
            }
            Domain::Tuple { parts, form } => {
                let mut rest = codes;
                form.build(
                    parts
                        .iter()
                        .map(|part| part.decode(rest.split_off(..part.fields()).unwrap_or_default(), board))
                        .collect(),
                )
            }
            Domain::List { item, .. } => {
                let fields = item.fields();
                Value::list((0..codes[0] as usize).map(|at| item.decode(&codes[1 + at * fields..][..fields], board)))
            }
            scalar => scalar.value(codes[0]),
        }
    }
}

fn cell_code(size: Size, cell: Point) -> u64 {
    cell.axes().into_iter().zip(axis_bits(size)).fold(0, |code, (axis, bits)| code << bits | axis as u64)
}

fn coded_cell(size: Size, code: u64) -> Point {
    let [_, rows, columns] = axis_bits(size);
    Point {
        layer: (code >> (rows + columns)) as i32,
        row: (code >> columns & low_mask(rows)) as i32,
        column: (code & low_mask(columns)) as i32,
    }
}
