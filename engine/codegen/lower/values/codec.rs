//! Between values and the fields that a domain stores them in: `Domain::encode` and `decode`, as code.

use super::symbolic::{Array, Frame, Kind, Sym};
use super::{Emits, Lowered, Values, unsupported};
use crate::codegen::ir::{Part, V};
use crate::lang::{Op, Piece, Point, Region, Sequence, Shape, Size, Value};
use crate::model::domain::{Domain, Form, axis_bits, bits_for, per_field};
use std::rc::Rc;
use std::sync::Arc;

/// A field, as the parts that it is put together from.
pub type Code = Vec<Part>;

fn whole(value: V, bits: u32) -> Code {
    vec![Part { value, shift: 0, bits }]
}

fn at_zero(shapes: &[Arc<Shape>]) -> Arc<Sequence> {
    Arc::new(shapes.iter().map(|shape| Value::Piece(Piece { shape: shape.clone(), at: Point::default() })).collect())
}

impl Values<'_> {
    pub fn decode(&mut self, domain: &Domain, codes: &[V]) -> Lowered {
        self.code.check_size()?;
        Ok(match domain {
            Domain::Bool => self.bool_sym(codes[0]),
            Domain::Range { low, high } => {
                let code = self.code.valid_code(codes[0], high.abs_diff(*low));
                let number = self.code.add(code, *low);
                self.int_sym(number)
            }
            Domain::OneOf(values) => {
                let code = self.code.valid_code(codes[0], values.len().saturating_sub(1) as u64);
                match values.last() {
                    Some(Value::Int(_) | Value::Record(_) | Value::List(_)) if values.len() > self.most_tabulated => {
                        self.column_of(&Value::Set(values.clone())).and_then(|column| self.fetched(&column, code))?
                    }
                    _ => self.member(code, values),
                }
            }
            Domain::Cells { size, .. } => Sym::Cell(self.coordinates(codes[0], *size)),
            Domain::Placed { shapes, size, .. } => Sym::Piece(
                Rc::new(self.decode(&Domain::OneOf(at_zero(shapes)), &codes[1..])?),
                self.coordinates(codes[0], *size),
            ),
            Domain::Optional(inner) => self.decode(inner, &codes[1..]).and_then(|value| self.maybe(codes[0], value))?,
            Domain::Subset(members) => Sym::Bits(Frame::Ranked(members.clone()), codes.into()),
            Domain::Area(_) => Sym::Bits(Frame::Board, codes.into()),
            Domain::Array { item, length, form } => Sym::Array(Rc::new(Array {
                item: (**item).clone(),
                length: *length,
                form: *form,
                fields: codes.to_vec(),
                writes: Vec::new(),
            })),
            Domain::Tuple { parts, form } => {
                let mut rest = codes;
                Sym::Items(
                    *form,
                    parts
                        .iter()
                        .map(|part| self.decode(part, rest.split_off(..part.fields()).unwrap_or_default()))
                        .collect::<Lowered<_>>()?,
                )
            }
            Domain::List { item, most } => {
                let (length, fields) = (self.code.valid_code(codes[0], *most as u64), item.fields());
                let items = (0..*most)
                    .map(|at| self.decode(item, &codes[1 + at * fields..][..fields]))
                    .collect::<Lowered<Vec<_>>>()?;
                Sym::Sparse(
                    Some(length),
                    (0i64..).zip(items).map(|(at, item)| (self.code.lt(at, length), item)).collect(),
                )
            }
        })
    }

    fn coordinates(&mut self, code: V, size: Size) -> [V; 3] {
        let bits = axis_bits(size);
        [0, 1, 2].map(|axis| {
            let field = self.code.extract(code, bits[axis + 1..].iter().sum(), bits[axis]);
            self.code.valid_code(field, size.axes()[axis].max(1) as u64 - 1)
        })
    }

    pub fn coordinate_parts(axes: [V; 3], size: Size) -> Code {
        let bits = axis_bits(size);
        (0..3).map(|axis| Part { value: axes[axis], shift: bits[axis + 1..].iter().sum(), bits: bits[axis] }).collect()
    }

    /// The one field of a single value, with a bail if it is out of range.
    pub fn encode_scalar(&mut self, domain: &Domain, value: &Sym) -> Lowered<Code> {
        let bits = domain.scalar_bits().unwrap_or(0);
        let code = match (domain, value) {
            (Domain::OneOf(values), Sym::Pick(index, choices))
                if choices.domain.as_ref().is_some_and(|own| Arc::ptr_eq(own, values)) =>
            {
                *index
            }
            (Domain::Range { low, high }, _) if value.kind() == Kind::Int => {
                let number = self.int(value)?;
                self.code.ensure_between(number, *low, *high)?;
                self.code.sub(number, *low)
            }
            (Domain::Bool, Sym::Bool(truth)) => *truth,
            (Domain::Cells { size, allowed }, _) if value.kind() == Kind::Cell => {
                let axes = self.axes(value)?;
                let fits = match (allowed, self.board) {
                    (Some(region), Some(board)) => self.in_region(&Sym::Cell(axes), region, board)?,
                    _ => self.cell_number(&Sym::Cell(axes), *size)?.0,
                };
                return self.code.ensure(fits).map(|()| Self::coordinate_parts(axes, *size));
            }
            (Domain::OneOf(cells), Sym::Cell(_))
                if let Some(board) = self.board.filter(|board| board.size.cells() <= super::picks::MAX_PRODUCT) =>
            {
                let (inside, number) = self.cell_number(value, board.size)?;
                self.code.ensure(inside)?;
                let all = self.universe(&Frame::Board)?;
                let picked = self.member(number, &all);
                return self.encode_scalar(&Domain::OneOf(cells.clone()), &picked);
            }
            (Domain::OneOf(members), _)
                if !self.has_few_values(value)
                    && let Some((is_member, rank)) = self.position_among(value, &Value::Set(members.clone()))? =>
            {
                self.code.ensure(is_member)?;
                self.code.bounded(rank, (0, members.len() as i64 - 1))
            }
            _ => {
                let listed = if let Domain::OneOf(members) = domain {
                    self.listed_against(value, members)?
                } else {
                    self.listed(value)?
                };
                let codes =
                    self.mapped(&listed, |each| Some(Value::Int(domain.code(each).map_or(-1, |code| code as i64))))?;
                if codes.candidates().any(|code| *code == Value::Int(-1)) {
                    let fits = self.looked_up(&codes, |code| Some((*code != Value::Int(-1)).into()))?;
                    self.code.ensure(fits)?;
                }
                self.looked_up(&codes, |code| code.as_int().filter(|&code| code >= 0))?
            }
        };
        Ok(whole(code, bits))
    }

    /// The value's fields, with a bail if it is out of range.
    pub fn encode(&mut self, domain: &Domain, value: &Sym) -> Lowered<Vec<Code>> {
        self.code.check_size()?;
        if domain.scalar_bits().is_some() {
            return Ok(vec![self.encode_scalar(domain, value)?]);
        } else if let Domain::Optional(inner) = domain {
            let (is_some, value) = self.optional(value)?;
            return Ok([vec![whole(is_some, 1)], self.encode_if(is_some, inner, value.as_ref())?].concat());
        }
        let value = self.present(value)?;
        let fields =
            |words: Vec<V>| words.into_iter().zip(domain.widths()).map(|(word, bits)| whole(word, bits)).collect();
        match (domain, &value) {
            (Domain::Placed { shapes, size, .. }, _) => {
                self.ensure_on_board(&value, *size)?;
                let (shape, at) = self.placed(&value)?;
                Ok(vec![
                    Self::coordinate_parts(at, *size),
                    self.encode_scalar(&Domain::OneOf(at_zero(shapes)), &shape)?,
                ])
            }
            (Domain::Subset(members), _) if value.kind() == Kind::Set => {
                let frame = Frame::Ranked(members.clone());
                if !matches!(&value, Sym::Bits(own, _) if *own == frame) {
                    self.ensure_subset(&value, Value::set(members.to_vec(), self.board))?;
                }
                self.bits(&value, &frame).map(fields)
            }
            (Domain::Area(allowed), _) if value.kind() == Kind::Set => {
                if **allowed != Region::full(allowed.size) {
                    self.ensure_subset(&value, Value::region(allowed.clone()))?;
                }
                self.bits(&value, &Frame::Board).map(fields)
            }
            (Domain::Array { .. }, Sym::Array(array))
                if array.domain() == *domain && (array.writes.is_empty() || !self.is_static(array)) =>
            {
                self.flushed(array).map(fields)
            }
            (Domain::Array { item, length, form }, _) => {
                let (items, bits) = (self.exactly(*length, *form, &value)?, item.scalar_bits().unwrap_or(0));
                let mut codes = vec![Code::new(); domain.fields()];
                for (at, each) in items.iter().enumerate() {
                    let shift = (at % per_field(bits)) as u32 * bits;
                    codes[at / per_field(bits)].extend(
                        self.encode_scalar(item, each)?
                            .into_iter()
                            .map(|part| Part { shift: part.shift + shift, ..part }),
                    );
                }
                Ok(codes)
            }
            (Domain::Tuple { parts, form }, _) => {
                let items = self.exactly(parts.len(), *form, &value)?;
                Ok(parts
                    .iter()
                    .zip(&items)
                    .map(|(part, each)| self.encode(part, each))
                    .collect::<Lowered<Vec<_>>>()?
                    .concat())
            }
            (Domain::List { item, most }, _) if value.kind() == Kind::Sequence(Form::List) => {
                let (length, items) = self.dense(&value)?;
                self.code.ensure_between(length, 0, *most as i64)?;
                let mut codes = vec![whole(length, bits_for(*most as u64))];
                for at in 0..*most {
                    let is_there = self.code.lt(at as i64, length);
                    codes.extend(self.encode_if(is_there, item, items.get(at))?);
                }
                Ok(codes)
            }
            _ => unsupported("this value does not have the form of its range"),
        }
    }

    /// The value's fields if the test holds, and otherwise zeros.
    fn encode_if(&mut self, test: V, domain: &Domain, value: Option<&Sym>) -> Lowered<Vec<Code>> {
        let codes = value.map(|value| self.under(test, |this| this.encode(domain, value))).transpose()?.flatten();
        let mut codes = codes.unwrap_or_else(|| vec![Code::new(); domain.fields()]);
        codes.iter_mut().flatten().for_each(|part| part.value = self.code.select(test, part.value, 0));
        Ok(codes)
    }

    fn exactly(&mut self, length: usize, form: Form, value: &Sym) -> Lowered<Vec<Sym>> {
        if value.kind() != Kind::Sequence(form) {
            return self.code.fail();
        }
        let (own, mut items) = self.dense(value)?;
        self.code.ensure_between(own, length as i64, length as i64)?;
        items.truncate(length);
        if items.len() == length { Ok(items) } else { self.code.fail() }
    }

    fn ensure_subset(&mut self, set: &Sym, allowed: Value) -> Lowered<()> {
        let fits = self.apply(Op::Within, &[set.clone(), Sym::Known(allowed)])?;
        self.scalar(&fits).and_then(|fits| self.code.ensure(fits))
    }
}
