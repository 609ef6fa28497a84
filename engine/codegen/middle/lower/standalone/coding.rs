//! Values to and from the bits of a state. A domain's sizes are data, which each case works out from its starts.

use super::globals::Fixed;
use super::universe::Universe;
use super::{Lowerer, Place, Val};
use crate::codegen::middle::heap::LENGTH;
use crate::codegen::middle::{Binary, Int, Word};
use crate::lang::{Domain, Expr, ExprKind, Point, Type, Value};

/// A set of up to so many members fits a word.
pub const NARROW_SET: i64 = 62;

#[derive(Clone)]
pub struct Coding {
    pub ty: Type,
    pub bits: Fixed,
    pub kind: Kind,
}

#[derive(Clone)]
pub enum Kind {
    /// An int, a bool or a variant, less the least.
    Range {
        low: Fixed,
        high: Fixed,
    },
    OneOf(Universe),
    /// By the bits of each coordinate.
    Cell {
        axes: Vec<Fixed>,
        allowed: Option<Place>,
    },
    /// Its first cell, and which it is of the shapes that its position in a list may have.
    Piece {
        cell: Box<Coding>,
        shapes: Place,
    },
    Optional(Box<Coding>),
    /// A bit for each member.
    Subset(Universe),
    /// A bit for each cell of the board.
    Area {
        allowed: Option<Place>,
    },
    /// The first for cells that are few, and otherwise the second.
    Either {
        is_first: Fixed,
        codings: Box<[Coding; 2]>,
    },
    /// A list of one length, or a grid of these extents.
    Array {
        item: Box<Coding>,
        length: Fixed,
        extents: Vec<Fixed>,
    },
    List {
        item: Box<Coding>,
        most: Fixed,
        length_bits: Fixed,
    },
    Record(Vec<Coding>),
}

/// Writes its argument for each value that a part has in the starts, with the part's position in the list round it.
pub type Samples<'s, 'b> = &'s dyn Fn(&dyn Fn(Int<'b>, &Val<'b>));

/// Where a value lies in a state.
#[derive(Clone, Copy)]
pub struct Bits<'b> {
    /// A variable, if the state is written.
    pub state: Int<'b>,
    pub at: Int<'b>,
    pub position: Int<'b>,
}

impl<'b> Bits<'b> {
    fn after(self, bits: Int<'b>) -> Bits<'b> {
        Bits { at: self.at + bits, ..self }
    }
}

impl Coding {
    /// The shapes that each of its pieces may have, by position.
    pub fn shapes(&self) -> Vec<&Place> {
        match &self.kind {
            Kind::Piece { shapes, .. } => vec![shapes],
            Kind::Optional(inner) => inner.shapes(),
            Kind::Record(fields) => fields.iter().flat_map(Coding::shapes).collect(),
            _ => Vec::new(),
        }
    }
}

impl<'b> Lowerer<'b> {
    fn bits_for(&self, largest: Int<'b>) -> Int<'b> {
        match largest.word {
            Word::Const(largest) => self.int(i64::from(i64::BITS - largest.leading_zeros())),
            _ => self.ask("bits_for", &[largest]),
        }
    }

    pub(super) fn coding(&self, name: &str, domain: &Domain, ty: &Type, samples: Samples<'_, 'b>) -> Coding {
        let (fix, item) =
            (|part: &str, number| self.fix(&format!("{name} {part}"), number), &ty.item().unwrap_or(Type::Unknown));
        let coded = |bits, kind| Coding { ty: ty.clone(), bits: fix("bits", bits), kind };
        let range = |low: Int<'b>, high: Int<'b>| {
            coded(self.bits_for(high.wrapping_sub(low)), Kind::Range { low: fix("low", low), high: fix("high", high) })
        };
        let one_of = |all: Universe| coded(self.bits_for((self.fixed(all.count) - 1).max(0)), Kind::OneOf(all));
        let of_items = |domain, has_positions: bool| {
            let items: Samples = &|visit| {
                samples(&|_, whole| {
                    let list = self.listed(whole).word();
                    self.code.count(0, list.load(LENGTH), |at| {
                        self.sample(visit, if has_positions { at } else { self.int(0) }, &self.item_at(list, item, at))
                    });
                })
            };
            Box::new(self.coding(&format!("{name} item"), domain, item, items))
        };
        let array = |item: Box<Coding>, length: Int<'b>, extents: &[Int<'b>]| {
            let (bits, extents) = (
                length.checked(Binary::Mul, self.fixed(item.bits)),
                extents.iter().map(|&extent| fix("extent", extent)).collect(),
            );
            coded(bits, Kind::Array { item, length: fix("length", length), extents })
        };
        let length_of = |length: &Expr| {
            let length = self.number(length);
            self.code.ensure(length.gt(-1));
            length
        };
        match domain {
            Domain::Bool => range(self.int(0), self.int(1)),
            Domain::Among(values) if let Some((low, high)) = values.as_range() => {
                range(self.number(low), self.number(high))
            }
            Domain::Among(values)
                if let (Type::Enum(_, all), ExprKind::Literal(own)) = (ty, &values.kind)
                    && all == own =>
            {
                range(self.int(0), self.int(all.as_slice().map_or(0, <[_]>::len) as i64 - 1))
            }
            Domain::Among(values) if *ty == Type::Cell && self.shapes.has_board => self.cell_coding(name, Some(values)),
            Domain::Among(values) => one_of(self.universe(name, values, ty)),
            Domain::Cell => self.cell_coding(name, None),
            Domain::Dir => one_of(self.listed_universe(name, self.directions(samples))),
            Domain::Piece => {
                let (cell, shapes, most) =
                    (self.cell_coding(name, None), self.shapes_by_position(samples).shared(), self.code.variable(1));
                self.each(&shapes, |own| most.set(most.max(own.word().load(LENGTH))));
                let bits = self.fixed(cell.bits) + self.bits_for(most - 1);
                coded(bits, Kind::Piece { cell: Box::new(cell), shapes: self.keep(&format!("{name} shapes"), shapes) })
            }
            Domain::Set(None) => coded(self.volume(&self.extents()), Kind::Area { allowed: None }),
            Domain::Set(Some(members)) => {
                let all = self.universe(name, members, item);
                let (count, subset) =
                    (self.fixed(all.count), Coding { ty: ty.clone(), bits: all.count, kind: Kind::Subset(all) });
                if !self.shapes.is_region(ty) {
                    return subset;
                }
                let (cells, allowed) = (
                    self.volume(&self.extents()),
                    Some(self.keep(&format!("{name} allowed"), self.region_of(&self.expr(members)))),
                );
                let is_first = count.le(NARROW_SET) | (count * 8).lt(cells);
                let codings = Box::new([subset, coded(cells, Kind::Area { allowed })]);
                coded(is_first.select(count, cells), Kind::Either { is_first: fix("is few", is_first), codings })
            }
            Domain::Optional(inner) => {
                let inner = self.coding(name, inner, ty, samples);
                coded(self.fixed(inner.bits) + 1, Kind::Optional(Box::new(inner)))
            }
            Domain::Array(own, length) => {
                let initial =
                    || self.first_sample(samples, &Val::int(self.int(0)), &|list| Val::int(self.count_of(list))).word();
                array(of_items(own, true), length.as_ref().map_or_else(initial, length_of), &[])
            }
            Domain::Grid(own) => {
                let size = |extents| Val::new(Type::Dir, extents);
                let board =
                    size(if self.shapes.has_board { self.extents() } else { vec![self.int(0); self.shapes.axes] });
                let extents = self.first_sample(samples, &board, &|grid| size(self.grid_parts(grid).0)).words;
                array(of_items(own, false), self.volume(&extents), &extents)
            }
            Domain::List(own, most) => {
                let (item, most) = (of_items(own, false), length_of(most));
                let (length_bits, bits) = (self.bits_for(most), most.checked(Binary::Mul, self.fixed(item.bits)));
                coded(
                    bits.checked(Binary::Add, length_bits),
                    Kind::List { item, most: fix("most", most), length_bits: fix("length bits", length_bits) },
                )
            }
            Domain::Record(fields) => {
                let field = |(at, (domain, ty)): (usize, (&Domain, Type))| {
                    self.coding(name, domain, &ty, &|visit| {
                        samples(&|position, whole| self.sample(visit, position, &self.parts(whole)[at]))
                    })
                };
                let fields =
                    Vec::from_iter(fields.iter().zip(self.shapes.parts(ty).unwrap_or_default()).enumerate().map(field));
                coded(
                    fields.iter().fold(self.int(0), |bits, own| bits.checked(Binary::Add, self.fixed(own.bits))),
                    Kind::Record(fields),
                )
            }
        }
    }

    /// `none` is no sample.
    pub(super) fn sample(&self, visit: &dyn Fn(Int<'b>, &Val<'b>), position: Int<'b>, value: &Val<'b>) {
        self.code.when(!self.is_none(value), || visit(position, &Val { is_some: true, ..value.shared() }));
    }

    fn first_sample(
        &self,
        samples: Samples<'_, 'b>,
        otherwise: &Val<'b>,
        measure: &dyn Fn(&Val<'b>) -> Val<'b>,
    ) -> Val<'b> {
        let result = self.variables(otherwise);
        self.code.block(|found| {
            samples(&|_, value| {
                self.point_at(&result, &measure(value));
                self.code.leave(found);
            })
        });
        result
    }

    fn cell_coding(&self, name: &str, allowed: Option<&Expr>) -> Coding {
        let axes = Vec::from_iter(self.extents().into_iter().map(|extent| self.bits_for((extent - 1).max(0))));
        let bits = self.fix(&format!("{name} bits"), axes[1..].iter().fold(axes[0], |sum, &own| sum + own));
        let axes = axes
            .into_iter()
            .zip(&["layer", "row", "column"][3 - self.shapes.axes..])
            .map(|(own, axis)| self.fix(&format!("{name} {axis} bits"), own))
            .collect();
        let allowed = allowed.map(|cells| self.keep(&format!("{name} allowed"), self.region_of(&self.expr(cells))));
        Coding { ty: Type::Cell, bits, kind: Kind::Cell { axes, allowed } }
    }

    fn different(&self, list: Val<'b>) -> Val<'b> {
        self.outlined("different", &[list], |given| {
            self.without_repeats(self.sorted(given[0].clone(), &given[0].item()), &given[0].item())
        })
    }

    /// The four orthogonal ones, unless a start has another: then the eight around, and its own.
    fn directions(&self, samples: Samples<'_, 'b>) -> Val<'b> {
        let listed = |mut steps: [Point; 4]| {
            steps.sort_unstable();
            self.literal(&Value::list(steps.map(Value::Dir)), &Type::list(Type::Dir))
        };
        let all = self.kept(listed(Point::ORTHOGONAL));
        samples(&|_, step| {
            self.code.when(!self.contains(&all.shared(), step), || {
                self.append(&all, &listed(Point::DIAGONAL));
                self.push(&all, step.clone());
            })
        });
        self.different(all)
    }

    fn at_origin(&self, piece: &Val<'b>) -> Val<'b> {
        let parts = self.parts(piece);
        self.joined(&Type::Piece, &[parts[0].clone(), parts[1].clone(), self.point(Point::default(), &Type::Cell)])
    }

    fn shapes_by_position(&self, samples: Samples<'_, 'b>) -> Val<'b> {
        let (code, facts, all) = (self.code, &self.question().facts, self.empty_list(&Type::list(Type::Piece)));
        samples(&|position, piece| {
            code.count(self.count_of(&all), position + 1, |_| self.push(&all, self.empty_list(&Type::Piece)));
            let own = self.kept(self.item_at(all.word(), &all.item(), position));
            match (1 + i64::from(facts.mirrors_pieces), if facts.turns_pieces { 4 } else { 1 }) {
                (1, 1) => self.push(&own, self.at_origin(piece)),
                (sides, turns) => code.count(0, sides * turns, |kind| {
                    self.push(&own, self.at_origin(&self.transformed(piece, kind / turns, kind % turns)));
                }),
            }
            self.assign_item(&all, &Val::int(position), self.different(Val { is_some: true, ..own }));
        });
        all
    }

    pub(super) fn get(&self, from: Bits<'b>, bits: Int<'b>) -> Int<'b> {
        self.ask("get_bits", &[from.state, from.at, bits])
    }

    pub(super) fn set(&self, to: Bits<'b>, bits: Int<'b>, code: Int<'b>) {
        to.state.set(self.tell("put_bits", &[to.state, to.at, bits, code]));
    }

    fn clear_bits(&self, to: Bits<'b>, bits: Int<'b>) {
        to.state.set(self.tell("clear_bits", &[to.state, to.at, bits]));
    }

    /// Writes `body` for each word of so many bits: with its number, where it lies, and its bits.
    fn each_word(&self, first: Bits<'b>, bits: Int<'b>, body: impl FnOnce(Int<'b>, Bits<'b>, Int<'b>)) {
        self.code
            .count(0, (bits + 63) / 64, |number| body(number, first.after(number * 64), (bits - number * 64).min(64)));
    }

    fn item_bits(&self, item: &Coding, first: Bits<'b>, at: Int<'b>, has_positions: bool) -> Bits<'b> {
        Bits { position: if has_positions { at } else { self.int(0) }, ..first.after(at * self.fixed(item.bits)) }
    }

    pub(super) fn read_bits(&self, coding: &Coding, from: Bits<'b>) -> Val<'b> {
        let (ty, bits) = (&coding.ty, self.fixed(coding.bits));
        let items = |item: &Coding, first, length, has_positions| {
            self.filled(&item.ty, length, |at| self.read_bits(item, self.item_bits(item, first, at, has_positions)))
        };
        match &coding.kind {
            Kind::Range { low: Fixed::Known(low @ 0..), .. } => Val::new(ty.clone(), vec![self.get(from, bits) + *low]),
            Kind::Range { low, .. } => Val::new(ty.clone(), vec![self.get(from, bits).wrapping_sub(-self.fixed(*low))]),
            Kind::OneOf(all) => self.member_at(all, self.get(from, bits)),
            Kind::Cell { axes, .. } => {
                let (mut code, mut words) = (self.get(from, bits), Vec::new());
                for bits in axes[1..].iter().rev().map(|&own| self.fixed(own)) {
                    words.insert(0, code & bits.low_mask());
                    code = code >> bits;
                }
                Val::new(Type::Cell, [vec![code], words].concat())
            }
            Kind::Piece { cell, shapes } => {
                let (own, cell_bits) = ((self.global(shapes).word() + from.position).load(0), self.fixed(cell.bits));
                let mut parts = self.parts(&self.item_at(own, ty, self.get(from.after(cell_bits), bits - cell_bits)));
                parts[2] = self.read_bits(cell, from);
                self.joined(ty, &parts)
            }
            Kind::Optional(inner) => {
                let value = self.kept(self.none(ty));
                self.code.when(self.get(from.after(bits - 1), self.int(1)), || {
                    self.assign(&value, self.read_bits(inner, from))
                });
                value
            }
            Kind::Subset(all) => {
                let members = self.empty_list(&ty.item().unwrap_or(Type::Unknown));
                self.each_word(from, bits, |number, own, bits| {
                    self.each_one(self.get(own, bits), |bit| {
                        self.push(&members, self.member_at(all, number * 64 + bit))
                    });
                });
                if self.shapes.is_region(ty) { self.region_of(&members) } else { self.chunked(ty, &members) }
            }
            Kind::Area { .. } => {
                let region = self.unfilled(&Type::Int, (bits + 63) / 64);
                self.each_word(from, bits, |number, own, bits| (region + number).store(0, self.get(own, bits)));
                self.made(ty, region)
            }
            Kind::Either { is_first, codings } => self.either(
                self.fixed(*is_first),
                ty,
                || self.read_bits(&codings[0], from),
                || self.read_bits(&codings[1], from),
            ),
            Kind::Array { item, length, extents } => {
                let list = items(item, from, self.fixed(*length), extents.is_empty());
                Val {
                    ty: ty.clone(),
                    words: extents.iter().map(|&own| self.fixed(own)).chain(list.words).collect(),
                    ..list
                }
            }
            Kind::List { item, length_bits, .. } => {
                let length_bits = self.fixed(*length_bits);
                items(item, from.after(length_bits), self.get(from, length_bits), false)
            }
            Kind::Record(fields) => self
                .joined(ty, &Vec::from_iter(self.fields_in(fields, from).map(|(own, from)| self.read_bits(own, from)))),
        }
    }

    /// The first field has the highest bits, so that codes are in the order of values.
    fn fields_in<'c>(&self, fields: &'c [Coding], first: Bits<'b>) -> impl Iterator<Item = (&'c Coding, Bits<'b>)> {
        let mut places = vec![first];
        fields[1.min(fields.len())..]
            .iter()
            .rev()
            .for_each(|own| places.insert(0, places[0].after(self.fixed(own.bits))));
        fields.iter().zip(places)
    }

    /// It fails on a value outside the domain. `before` is what the bits stand for now, if that is known.
    pub(super) fn write_bits(&self, coding: &Coding, value: &Val<'b>, to: Bits<'b>, before: Option<&Val<'b>>) {
        let (code, bits, value) = (self.code, self.fixed(coding.bits), &self.coerced(value, &coding.ty).shared());
        let rank_in = |all: &Universe, value: &Val<'b>| {
            let rank = self.rank_in(all, value);
            code.ensure(rank.below(self.fixed(all.count)));
            rank
        };
        match &coding.kind {
            Kind::Range { low, high } => {
                code.ensure(self.fixed(*low).le(value.word()) & value.word().le(self.fixed(*high)));
                self.set(to, bits, value.word().wrapping_sub(self.fixed(*low)));
            }
            Kind::OneOf(all) => self.set(to, bits, rank_in(all, value)),
            Kind::Cell { axes, allowed } => {
                code.ensure(allowed.as_ref().map_or_else(
                    || self.is_inside(value, &self.extents()),
                    |own| self.has_cell(&self.global(own), value),
                ));
                self.set(
                    to,
                    bits,
                    value
                        .words
                        .iter()
                        .zip(axes)
                        .skip(1)
                        .fold(value.word(), |code, (&axis, &own)| code << self.fixed(own) | axis),
                );
            }
            Kind::Piece { cell, shapes } => {
                self.each(value, |own| code.ensure(self.is_inside(&own, &self.extents())));
                let own = Val { is_some: true, ..self.index(&self.global(shapes), &Val::int(to.position)) };
                let (shape, cell_bits) = (self.searched_rank(&own, &self.at_origin(value)), self.fixed(cell.bits));
                code.ensure(shape.gt(-1));
                self.write_bits(cell, &self.parts(value)[2], to, None);
                self.set(to.after(cell_bits), bits - cell_bits, shape);
            }
            Kind::Optional(inner) => {
                let some = || self.write_bits(inner, &Val { is_some: true, ..value.clone() }, to, None);
                code.either(self.is_none(value), || self.clear_bits(to, bits), some);
                self.set(to.after(bits - 1), self.int(1), !self.is_none(value));
            }
            Kind::Subset(all) => {
                self.clear_bits(to, bits);
                self.each(value, |member| self.set(to.after(rank_in(all, &member)), self.int(1), self.int(1)));
            }
            Kind::Area { allowed } => {
                let region = self.present(value).word();
                self.each_word(to, bits, |number, own, bits| {
                    let word = (region + number).load(0);
                    allowed
                        .iter()
                        .for_each(|cells| code.ensure(!(word & ((self.global(cells).word() + number).load(0) ^ -1))));
                    self.set(own, bits, word);
                });
            }
            Kind::Either { is_first, codings } => {
                code.either(
                    self.fixed(*is_first),
                    || self.write_bits(&codings[0], value, to, None),
                    || self.write_bits(&codings[1], value, to, None),
                );
            }
            Kind::Array { item, length, extents } => {
                value.words.iter().zip(extents).for_each(|(own, &extent)| code.ensure(own.is(self.fixed(extent))));
                let (list, before) = (self.listed(value).word(), before.map(|own| self.listed(own).word()));
                code.ensure(list.load(LENGTH).is(self.fixed(*length)));
                code.count(0, self.fixed(*length), |at| {
                    let own = self.item_at(list, &item.ty, at);
                    // The same words are the same value, since no list changes while it has two owners.
                    let differs = |old| {
                        self.item_at(old, &item.ty, at)
                            .words
                            .iter()
                            .zip(&own.words)
                            .map(|(a, &b)| a.is_not(b))
                            .reduce(|any, one| any | one)
                    };
                    let encode = || self.write_bits(item, &own, self.item_bits(item, to, at, extents.is_empty()), None);
                    code.when(before.and_then(differs).unwrap_or(self.int(1)), encode);
                });
            }
            Kind::List { item, most, length_bits } => {
                let (length, length_bits) = (self.count_of(value), self.fixed(*length_bits));
                code.ensure(length.le(self.fixed(*most)));
                self.clear_bits(to, bits);
                self.set(to, length_bits, length);
                code.count(0, length, |at| {
                    self.write_bits(
                        item,
                        &self.item_at(value.word(), &item.ty, at),
                        self.item_bits(item, to.after(length_bits), at, false),
                        None,
                    );
                });
            }
            Kind::Record(fields) => {
                self.fields_in(fields, to)
                    .zip(self.parts(&self.present(value)))
                    .for_each(|((own, to), field)| self.write_bits(own, &field, to, None));
            }
        }
    }
}
