//! Values to and from the codes of a state's fields, as `model/domain.rs` defines them. The host packs the codes.

use super::{Lowerer, Val};
use crate::codegen::middle::Int;
use crate::codegen::middle::heap::LENGTH;
use crate::lang::{Op, Piece, Point, Sequence, Shape, Size, Slot, Type, Value};
use crate::model::Problem;
use crate::model::domain::{Domain, Form, axis_bits, per_field};
use std::sync::Arc;

/// A list as long as a word and all the codes of a state.
pub fn room_for_codes(problem: &Problem) -> Value {
    Value::list(vec![
        Value::Int(0);
        1 + problem.layout.variables.iter().map(|stored| stored.fields.len()).sum::<usize>()
    ])
}

impl<'b> Lowerer<'b> {
    pub fn codes_buffer(&self, problem: &Problem) -> Int<'b> {
        self.give_once("codes".to_owned(), || room_for_codes(problem), &Type::list(Type::Int)).word()
    }

    pub fn decode_state(&self, problem: &Problem, mut codes: Int<'b>) {
        for stored in &problem.layout.variables {
            let value = self.decoded(&stored.domain, &self.spec.slot_types[stored.slot], codes);
            self.assign(&self.new_owner(stored.slot), value);
            codes = codes + self.give_int(stored.fields.len());
        }
    }

    /// The address of the codes of those variables that have been written, end to end.
    pub fn encode_state(&self, problem: &Problem, written: &[Slot]) -> Int<'b> {
        let first = self.codes_buffer(problem);
        problem.layout.variables.iter().filter(|stored| written.contains(&stored.slot)).fold(first, |codes, stored| {
            self.encode(&stored.domain, &self.slot(stored.slot), codes);
            codes + self.give_int(stored.fields.len())
        });
        first
    }

    fn listing(&self, values: &Arc<Sequence>, item: &Type) -> Val<'b> {
        let name = format!("listing {:p} {item}", Arc::as_ptr(values));
        self.give_once(name, || Value::List(values.clone()), &Type::list(item.clone()))
    }

    fn placed_at_zero(&self, shapes: &[Arc<Shape>]) -> Val<'b> {
        let piece = |shape: &Arc<Shape>| Value::Piece(Piece { shape: shape.clone(), at: Point::default() });
        self.give(Value::list(shapes.iter().map(piece)), &Type::list(Type::Piece))
    }

    fn by_axes<T: TryInto<i64> + Copy>(&self, numbers: [T; 3]) -> Vec<Int<'b>> {
        numbers[3 - self.shapes.axes..].iter().map(|&number| self.give_int(number)).collect()
    }

    fn coded_cell(&self, size: Size, mut code: Int<'b>) -> Val<'b> {
        let mut axes = Vec::new();
        for bits in self.by_axes(axis_bits(size)).into_iter().rev() {
            axes.insert(0, code & ((self.int(1) << bits) - 1));
            code = code >> bits;
        }
        Val::new(Type::Cell, axes)
    }

    fn cell_code(&self, size: Size, cell: &Val<'b>) -> Int<'b> {
        self.code.ensure(self.is_inside(cell, &self.by_axes(size.axes())));
        cell.words
            .iter()
            .zip(self.by_axes(axis_bits(size)))
            .fold(self.int(0), |code, (&axis, bits)| code << bits | axis)
    }

    fn scalar(&self, domain: &Domain, ty: &Type, code: Int<'b>) -> Val<'b> {
        match domain {
            Domain::Range { low, .. } => Val::int(code + self.give_int(*low)),
            Domain::OneOf(values) => self.index(&self.listing(values, ty), &Val::int(code)),
            Domain::Cells { size, .. } => self.coded_cell(*size, code),
            _ => Val::bool(code),
        }
    }

    fn scalar_code(&self, domain: &Domain, value: &Val<'b>) -> Int<'b> {
        match domain {
            Domain::Range { low, high } => {
                let low = self.give_int(*low);
                self.code.ensure(low.le(value.word()) & value.word().le(self.give_int(*high)));
                value.word() - low
            }
            Domain::OneOf(values) => self.rank(&self.listing(values, &value.ty), value),
            Domain::Cells { size, allowed } => {
                let allowed = allowed.clone().map(|region| self.give(Value::Region(region), &Type::region()));
                allowed.iter().for_each(|region| self.code.ensure(self.has_cell(region, value)));
                self.cell_code(*size, value)
            }
            _ => self.present(value).word(),
        }
    }

    /// The address of the field that holds an item of an array, and the item's shift within it.
    fn packed(&self, bits: u32, codes: Int<'b>, index: Int<'b>) -> (Int<'b>, Int<'b>) {
        let share = per_field(bits) as i64;
        (codes + index / share, index % share * i64::from(bits))
    }

    fn formed(&self, form: Form, ty: &Type, list: Val<'b>) -> Val<'b> {
        let Form::Grid(size) = form else { return list };
        Val { ty: ty.clone(), words: [self.by_axes(size.axes()), list.words].concat(), ..list }
    }

    fn decoded(&self, domain: &Domain, ty: &Type, codes: Int<'b>) -> Val<'b> {
        let item = &ty.item().unwrap_or(Type::Unknown);
        let repeated = |part: &Domain, first: Int<'b>, count| {
            self.filled(item, count, |at| self.decoded(part, item, first + at * self.give_int(part.fields())))
        };
        match domain {
            Domain::Optional(inner) => {
                let value = self.kept(self.none(ty));
                self.code.when(codes.load(0), || self.assign(&value, self.decoded(inner, ty, codes + 1)));
                value
            }
            Domain::Placed { shapes, size, .. } => {
                let mut parts = self.parts(&self.index(&self.placed_at_zero(shapes), &Val::int(codes.load(1))));
                parts[2] = self.coded_cell(*size, codes.load(0));
                self.joined(ty, &parts)
            }
            Domain::Area(_) => {
                let words =
                    self.filled(&Type::Int, self.give_int(domain.fields()), |at| Val::int((codes + at).load(0)));
                Val { ty: Type::region(), ..words }
            }
            Domain::Subset(all) => {
                let (all, members) = (self.listing(all, item), self.empty_list(item));
                self.each_bit(codes, self.give_int(domain.fields()), |at| {
                    self.push(&members, self.item_at(all.word(), item, at))
                });
                if self.shapes.is_region(ty) { self.region_of(&members) } else { self.chunked(ty, &members) }
            }
            Domain::Array { item: part, length, form } => {
                let bits = part.scalar_bits().unwrap_or(0);
                let list = self.filled(item, self.give_int(*length), |at| {
                    let (field, shift) = self.packed(bits, codes, at);
                    self.scalar(part, item, (field.load(0) >> shift) & crate::search::low_mask(bits) as i64)
                });
                self.formed(*form, ty, list)
            }
            Domain::Tuple { parts, form } if *form != Form::Record && is_uniform(parts) => {
                self.formed(*form, ty, repeated(&parts[0], codes, self.give_int(parts.len())))
            }
            Domain::Tuple { parts, form } => {
                let types = if *form == Form::Record { self.shapes.parts(ty) } else { None };
                let types = types.unwrap_or_else(|| vec![item.clone(); parts.len()]);
                let each =
                    self.placed(parts, codes).zip(&types).map(|((part, codes), ty)| self.decoded(part, ty, codes));
                let values: Vec<Val> = each.collect();
                if *form == Form::Record {
                    self.joined(ty, &values)
                } else {
                    self.formed(*form, ty, self.list_of(item, &values))
                }
            }
            Domain::List { item: part, .. } => repeated(part, codes + 1, codes.load(0)),
            scalar => self.scalar(scalar, ty, codes.load(0)),
        }
    }

    /// Each part with the address of its codes.
    fn placed<'d>(&self, parts: &'d [Domain], codes: Int<'b>) -> impl Iterator<Item = (&'d Domain, Int<'b>)> {
        parts.iter().scan(0, move |first, part| {
            Some((part, codes + self.give_int(std::mem::replace(first, *first + part.fields()))))
        })
    }

    fn zero(&self, domain: &Domain, codes: Int<'b>) {
        self.code.count(0, self.give_int(domain.fields()), |at| (codes + at).store(0, 0));
    }

    /// The items of a list or a grid that must have this form and length.
    fn items_of(&self, value: &Val<'b>, form: Form, length: usize) -> Val<'b> {
        if let Form::Grid(size) = form {
            value
                .words
                .iter()
                .zip(self.by_axes(size.axes()))
                .for_each(|(own, extent)| self.code.ensure(own.is(extent)));
        }
        let list = self.listed(value);
        self.code.ensure(list.word().load(LENGTH).is(self.give_int(length)));
        list
    }

    fn encode(&self, domain: &Domain, value: &Val<'b>, codes: Int<'b>) {
        let (code, item) = (self.code, &value.item());
        let each_item = |list: &Val<'b>, encode: &dyn Fn(Int<'b>, &Val<'b>)| {
            code.count(0, list.word().load(LENGTH), |at| encode(at, &self.item_at(list.word(), item, at)));
        };
        let repeated = |part: &Domain, list: &Val<'b>, first: Int<'b>| {
            each_item(list, &|at, own| self.encode(part, own, first + at * self.give_int(part.fields())));
        };
        match domain {
            Domain::Optional(inner) => {
                let is_none = self.is_none(value);
                codes.store(0, !is_none);
                code.either(is_none, || self.zero(inner, codes + 1), || self.encode(inner, value, codes + 1));
            }
            Domain::Placed { shapes, size, .. } => {
                self.each(value, |cell| code.ensure(self.is_inside(&cell, &self.extents())));
                let mut parts = self.parts(value);
                let at = std::mem::replace(&mut parts[2], self.point(Point::default(), &Type::Cell));
                codes.store(0, self.cell_code(*size, &at));
                codes.store(1, self.rank(&self.placed_at_zero(shapes), &self.joined(&Type::Piece, &parts)));
            }
            Domain::Area(allowed) => {
                let allowed = self.give(Value::region(allowed.clone()), &Type::region());
                code.ensure(self.is_empty(&self.combined_regions(Op::Sub, &self.present(value), &allowed)));
                code.count(0, value.word().load(LENGTH), |at| (codes + at).store(0, (value.word() + at).load(0)));
            }
            Domain::Subset(all) => {
                self.zero(domain, codes);
                self.each(value, |member| self.put_bit(codes, self.rank(&self.listing(all, item), &member), true));
            }
            Domain::Array { item: part, length, form } => {
                self.zero(domain, codes);
                each_item(&self.items_of(value, *form, *length), &|at, own| {
                    let (field, shift) = self.packed(part.scalar_bits().unwrap_or(0), codes, at);
                    field.store(0, field.load(0) | self.scalar_code(part, own) << shift);
                });
            }
            Domain::Tuple { parts, form: Form::Record } => {
                let fields = self.parts(&self.present(value));
                self.placed(parts, codes)
                    .zip(&fields)
                    .for_each(|((part, codes), field)| self.encode(part, field, codes));
            }
            Domain::Tuple { parts, form } => match self.items_of(value, *form, parts.len()) {
                list if is_uniform(parts) => repeated(&parts[0], &list, codes),
                list => self.placed(parts, codes).zip(0..).for_each(|((part, codes), at)| {
                    self.encode(part, &self.item_at(list.word(), item, self.int(at)), codes);
                }),
            },
            Domain::List { item: part, most } => {
                let length = self.count_of(value);
                code.ensure(length.le(self.give_int(*most)));
                self.zero(domain, codes);
                codes.store(0, length);
                repeated(part, value, codes + 1);
            }
            scalar => codes.store(0, self.scalar_code(scalar, value)),
        }
    }
}

fn is_uniform(parts: &[Domain]) -> bool {
    !parts.is_empty() && parts.iter().all(|part| *part == parts[0])
}
