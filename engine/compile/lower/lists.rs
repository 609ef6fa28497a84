//! Lists, records and grids: item by item, or packed where an index is computed.

use super::symbolic::{Array, Choices, Kind, Sym};
use super::{Lowered, Lowerer, Stop, unsupported};
use crate::check::code::Op;
use crate::compile::domain::{Domain, Form, low_mask, per_field};
use crate::compile::ir::{Binary, Part, Unary, V};
use crate::value::Value;
use std::rc::Rc;
use std::sync::Arc;

/// The most items that a collection is taken apart into.
const MAX_ITEMS: usize = 4096;
/// Closing the gaps of a list by merging takes the square of its length.
const MAX_MERGED: usize = 8;

impl Array {
    pub fn domain(&self) -> Domain {
        Domain::Array { item: Box::new(self.item.clone()), length: self.length, form: self.form }
    }

    fn bits(&self) -> u32 {
        self.item.scalar_bits().unwrap_or(0)
    }
}

/// The list of those items whose test holds.
pub fn guarded_list(items: Vec<(V, Sym)>) -> Sym {
    match items.iter().all(|(is_there, _)| *is_there == V::ONE) {
        true => Sym::Items(Form::List, items.into_iter().map(|(_, item)| item).collect()),
        false => Sym::Sparse(None, items.into()),
    }
}

fn known_position(items: &[Sym], key: &Sym) -> Option<usize> {
    let Sym::Known(Value::Int(at)) = key else { return None };
    Some(*at as usize).filter(|&at| at < items.len())
}

impl Lowerer<'_> {
    /// Whether every assignment to it was at a known index.
    pub fn is_static(&self, array: &Array) -> bool {
        array.length <= MAX_ITEMS / 16 && array.writes.iter().all(|(index, _)| self.ir.constant(*index).is_some())
    }

    /// The field that holds an item, and the item's shift in it.
    fn locate(&mut self, array: &Array, index: V) -> (V, V) {
        let share = per_field(array.bits()) as i64;
        let (field, rank) = match array.fields.len() {
            1 => (V::ZERO, index),
            _ => {
                let index = self.ir.bounded(index, (0, array.length as i64 - 1));
                let field = self.ir.apply(Binary::Quotient, index, share);
                let before = self.ir.mul(field, share);
                (field, self.ir.sub(index, before))
            }
        };
        (field, self.ir.mul(rank, i64::from(array.bits())))
    }

    fn read(&mut self, array: &Array, index: V) -> Lowered {
        let (field, shift) = self.locate(array, index);
        let word = self.ir.nth(&array.fields, field);
        let code = match self.ir.constant(shift) {
            Some(shift) => self.ir.extract(word, shift as u32 % 64, array.bits()),
            None => {
                let shifted = self.ir.shr(word, shift);
                self.ir.and(shifted, low_mask(array.bits()) as i64)
            }
        };
        let mut value = self.decode(&array.item, &[code])?;
        for (written, item) in &array.writes {
            let is_same = self.ir.eq(index, *written);
            value = self.merge(is_same, item, &value)?;
        }
        Ok(value)
    }

    /// The fields with every assignment made. It bails if one is out of range.
    pub fn flushed(&mut self, array: &Array) -> Lowered<Vec<V>> {
        let mut fields = array.fields.clone();
        for (index, item) in &array.writes {
            let (parts, (field, shift)) = (self.encode_scalar(&array.item, item)?, self.locate(array, *index));
            let code = self.ir.assemble(&parts);
            let (mask, placed) = (self.ir.shl(low_mask(array.bits()) as i64, shift), self.ir.shl(code, shift));
            for (word, at) in fields.iter_mut().zip(0i64..) {
                let (cleared, is_here) = (self.ir.without(*word, mask), self.ir.eq(field, at));
                let changed = self.ir.or(cleared, placed);
                *word = self.ir.select(is_here, changed, *word);
            }
            self.check_size()?;
        }
        Ok(fields)
    }

    /// Each item that a collection may have, in order, with whether it has it.
    pub fn guarded_items(&mut self, collection: &Sym) -> Lowered<Vec<(V, Sym)>> {
        let (collection, context) = (self.present(collection)?, self.machine.context);
        let too_many = || unsupported("this collection has too many items to take apart");
        let listed = |value: &Value| match value.as_slice() {
            Some(items) => Some(items.to_vec()),
            None => Some(context.items(value).ok()?.take(MAX_ITEMS + 1).collect()),
        };
        match &collection {
            Sym::Items(_, items) => Ok(items.iter().map(|item| (V::ONE, item.clone())).collect()),
            Sym::Sparse(_, items) => Ok(items.to_vec()),
            Sym::Array(array) if array.length > MAX_ITEMS => too_many(),
            Sym::Array(array) => (0..array.length as i64).map(|at| Ok((V::ONE, self.read_at(array, at)?))).collect(),
            Sym::Piece(shape, at) => self.piece_cells(shape, *at),
            Sym::Bits(frame, words) => {
                let members = self.universe(frame)?;
                let member = |(at, member): (usize, &Value)| {
                    (self.ir.extract(words[at / 64], at as u32 % 64, 1), Sym::Known(member.clone()))
                };
                Ok(members.iter().enumerate().map(member).filter(|(is_there, _)| *is_there != V::ZERO).collect())
            }
            Sym::Known(value) => match listed(value) {
                Some(items) if items.len() > MAX_ITEMS => too_many(),
                Some(items) => Ok(items.into_iter().map(|item| (V::ONE, Sym::Known(item))).collect()),
                None => self.fail(),
            },
            Sym::Pick(..) => {
                let lists = self.mapped(&collection, |each| listed(each).map(Value::list))?;
                let length = |each: &Value| each.as_slice().map_or(0, <[Value]>::len);
                let (longest, mut items) = (lists.candidates().map(length).max().unwrap_or(0), Vec::new());
                if longest > MAX_ITEMS {
                    return too_many();
                }
                for at in 0..longest {
                    let is_there = self.looked_up(&lists, |each| Some((at < length(each)).into()))?;
                    items.push((is_there, self.mapped(&lists, |each| each.as_slice()?.get(at).cloned())?));
                }
                Ok(items)
            }
            _ => unsupported("a collection was expected"),
        }
    }

    fn read_at(&mut self, array: &Array, at: i64) -> Lowered {
        let index = self.ir.int(at);
        self.read(array, index)
    }

    /// A collection's length, and items of which the first so many are its own.
    pub fn dense(&mut self, collection: &Sym) -> Lowered<(V, Vec<Sym>)> {
        if let Sym::Items(_, items) = collection {
            return Ok((self.ir.int(items.len() as i64), items.to_vec()));
        }
        let (tests, items): (Vec<V>, Vec<Sym>) = self.guarded_items(collection)?.into_iter().unzip();
        match collection {
            Sym::Sparse(Some(length), _) => return Ok((*length, items)),
            _ if collection.is_listed() || tests.iter().all(|&test| test == V::ONE) => {
                return Ok((self.ir.count(&tests), items));
            }
            _ if items.len() > MAX_MERGED && items.iter().all(|item| matches!(item, Sym::Known(_))) => {
                return Ok((self.ir.count(&tests), self.by_lowest_bits(&tests, &items)?));
            }
            _ => {}
        }
        let (mut length, mut packed) = (V::ZERO, Vec::<Sym>::new());
        for (is_there, item) in tests.into_iter().zip(items) {
            // An absent item lands on the first free place too, where the next one that is there overwrites it.
            for (place, at) in packed.iter_mut().zip(0i64..) {
                let is_free = self.ir.eq(length, at);
                *place = self.merge(is_free, &item, place)?;
            }
            packed.push(item);
            length = self.ir.add(length, is_there);
            self.check_size()?;
        }
        Ok((length, packed))
    }

    /// The known items whose tests hold, in order: each is picked by the lowest bit that is left of the tests.
    fn by_lowest_bits(&mut self, tests: &[V], items: &[Sym]) -> Lowered<Vec<Sym>> {
        let values: Vec<Value> = items.iter().flat_map(Sym::candidates).cloned().collect();
        let domain = values.is_sorted_by(|a, b| a < b).then(|| Arc::new(values.clone()));
        let choices = Rc::new(Choices { values: values.into_iter().map(Some).collect(), domain });
        let parts =
            |tests: &[V]| (0..).zip(tests).map(|(shift, &value)| Part { value, shift, bits: 1 }).collect::<Vec<_>>();
        let mut words: Vec<V> = tests.chunks(64).map(|tests| self.ir.assemble(&parts(tests))).collect();
        let next = |_| {
            let (mut position, mut is_wanted) = (V::ZERO, V::ONE);
            for (at, word) in (0i64..).zip(&mut words) {
                let (zeros, is_empty) = (self.ir.unary(Unary::TrailingZeros, *word), self.ir.eq(*word, 0));
                let (own, lowered) = (self.ir.add(zeros, 64 * at), self.ir.sub(*word, is_wanted));
                position = self.ir.select(is_wanted, own, position);
                (*word, is_wanted) = (self.ir.and(*word, lowered), self.ir.and(is_wanted, is_empty));
            }
            self.check_size().map(|()| Sym::Pick(position, choices.clone()))
        };
        items.iter().map(next).collect()
    }

    pub fn sequence(&mut self, form: Form, length: V, mut items: Vec<Sym>) -> Sym {
        let (least, most) = self.bounds(length);
        items.truncate(most.max(0) as usize);
        if least == most && items.len() as i64 == most {
            return Sym::Items(form, items.into());
        }
        let length = self.ir.bounded(length, (least.max(0), items.len() as i64));
        Sym::Sparse(Some(length), (0i64..).zip(items).map(|(at, item)| (self.ir.lt(at, length), item)).collect())
    }

    /// The item at a computed index, or any if that is out of range.
    fn nth(&mut self, items: &[Sym], index: V) -> Lowered {
        let (low, high) = self.bounds(index);
        let reachable = low.max(0) as usize..items.len().min(high.max(-1).saturating_add(1) as usize);
        if items.iter().all(|item| matches!(item, Sym::Known(_))) && reachable.len() > 1 {
            return Ok(Sym::pick(index, items.iter().map(|item| item.candidates().next().cloned()).collect()));
        }
        let mut result = items.get(reachable.start).or(items.first()).cloned().unwrap_or(Sym::NONE);
        for at in reachable.skip(1) {
            let is_here = self.ir.eq(index, at as i64);
            result = self.merge(is_here, &items[at], &result)?;
        }
        self.check_size().map(|()| result)
    }

    /// The position that an index or a cell stands for, with a bail if there is none.
    fn checked_position(&mut self, form: Form, length: V, key: &Sym) -> Lowered<V> {
        let key = self.present(key)?;
        let (is_valid, position) = match (form, self.ir.constant(length)) {
            (Form::Grid(size), _) => self.cell_number(&key, size)?,
            (_, Some(length)) => self.int(&key).map(|index| (self.between(index, 0, length - 1), index))?,
            _ => self.int(&key).map(|index| (self.ir.below(index, length), index))?,
        };
        self.ensure(is_valid).map(|()| position)
    }

    pub fn index(&mut self, collection: &Sym, key: &Sym) -> Lowered {
        let Kind::Sequence(form) = collection.kind() else {
            let key = match collection {
                Sym::Distances(planes) => return self.distance_at(planes, key),
                Sym::Known(Value::Table(pairs)) => self.listed_against(key, pairs.iter().map(|(key, _)| key))?,
                _ => key.clone(),
            };
            return self.apply_jointly(Op::Index, &[collection.clone(), key]);
        };
        match collection {
            Sym::Items(_, items) if let Some(at) = known_position(items, key) => Ok(items[at].clone()),
            Sym::Array(array) => {
                let length = self.ir.int(array.length as i64);
                self.checked_position(form, length, key).and_then(|position| self.read(array, position))
            }
            Sym::Known(Value::Grid(grid)) => {
                let position = self.checked_position(form, V::ZERO, key)?;
                let Some((codes, palette)) = grid.codes() else { return self.tabled(position, grid.values()) };
                let small = |value: &Value| if value.is_some() { u8::try_from(value.as_int()?).ok() } else { Some(0) };
                match palette.iter().map(small).collect::<Option<Vec<u8>>>() {
                    Some(digits) => Ok(Sym::Int(
                        self.ir.byte_at(position, codes.iter().map(|&code| digits[usize::from(code)]).collect()),
                    )),
                    None => {
                        let used =
                            |(code, value): (usize, &Value)| (value.is_some() || code == 0).then(|| value.clone());
                        Ok(Sym::pick(
                            self.ir.byte_at(position, codes.to_vec()),
                            palette.iter().enumerate().map(used).collect(),
                        ))
                    }
                }
            }
            Sym::Known(Value::List(items)) => {
                let length = self.ir.int(items.len() as i64);
                self.checked_position(form, length, key).and_then(|position| self.tabled(position, items.iter()))
            }
            Sym::Pick(..) if let Ok(joint) = self.jointly(&[collection.clone(), key.clone()]) => {
                self.apply_jointly(Op::Index, &joint)
            }
            _ => {
                let (length, items) = self.dense(collection)?;
                self.checked_position(form, length, key).and_then(|position| self.nth(&items, position))
            }
        }
    }

    /// One of many known values. A long list of numbers goes straight into a table.
    fn tabled<'v>(&mut self, position: V, values: impl ExactSizeIterator<Item = &'v Value>) -> Lowered {
        self.machine.context.room_for(2 * values.len()).or_else(|halt| self.halted(halt))?;
        let picked = Sym::pick(position, values.cloned().map(Some).collect());
        match (&picked, picked.kind()) {
            (Sym::Pick(_, choices), Kind::Int) if choices.values.len() > MAX_ITEMS => {
                let (is_some, number) = (
                    self.looked_up(&picked, |each| Some(each.is_some().into()))?,
                    self.looked_up(&picked, Value::as_int)?,
                );
                self.maybe(is_some, Sym::Int(number))
            }
            _ => Ok(picked),
        }
    }

    pub fn with_item(&mut self, collection: &Sym, key: &Sym, item: Sym) -> Lowered {
        let collection = self.present(collection)?;
        let Kind::Sequence(form) = collection.kind() else {
            return unsupported("a table that changes cannot be compiled");
        };
        if let Sym::Array(array) = &collection {
            let (length, mut array) = (self.ir.int(array.length as i64), (**array).clone());
            let position = self.checked_position(form, length, key)?;
            array.writes.retain(|(earlier, _)| *earlier != position);
            array.writes.push((position, item));
            return Ok(Sym::Array(Rc::new(array)));
        }
        let (length, mut items) = self.dense(&collection)?;
        if let (Sym::Items(..), Some(at)) = (&collection, known_position(&items, key)) {
            items[at] = item;
            return Ok(Sym::Items(form, items.into()));
        }
        let position = self.checked_position(form, length, key)?;
        for (place, at) in items.iter_mut().zip(0i64..) {
            let is_here = self.ir.eq(position, at);
            *place = self.merge(is_here, &item, place)?;
        }
        Ok(self.sequence(form, length, items))
    }

    pub fn sliced(&mut self, list: &Sym, start: V, end: V) -> Lowered {
        let (length, items) = self.dense(list)?;
        for (a, b) in [(V::ZERO, start), (start, end), (end, length)] {
            let (room, is_exact) = (self.ir.sub(b, a), !self.ir.may_wrap(Binary::Sub, b, a));
            let is_ordered = if is_exact { self.between(room, 0, i64::MAX) } else { self.ir.le(a, b) };
            self.ensure(is_ordered)?;
        }
        let most = items.len().saturating_sub(self.ir.range(start).0.max(0) as usize);
        let item = |at: usize| {
            let index = self.ir.add(start, at as i64);
            self.nth(&items, index)
        };
        let (items, length) = ((0..most).map(item).collect::<Lowered<_>>()?, self.ir.sub(end, start));
        Ok(self.sequence(Form::List, length, items))
    }

    pub fn concatenated(&mut self, a: &Sym, b: &Sym) -> Lowered {
        let ((length_a, a), (length_b, b)) = (self.dense(a)?, self.dense(b)?);
        let (mut items, count) = (Vec::new(), self.bounds(length_a).1.clamp(0, a.len() as i64) as usize + b.len());
        for at in 0..count {
            let (is_first, index) = (self.ir.lt(at as i64, length_a), self.ir.sub(at as i64, length_a));
            items.push(match a.get(at) {
                Some(own) if is_first == V::ONE || b.is_empty() => own.clone(),
                Some(own) => self.nth(&b, index).and_then(|other| self.merge(is_first, own, &other))?,
                None => self.nth(&b, index)?,
            });
        }
        let length = self.ir.add(length_a, length_b);
        Ok(self.sequence(Form::List, length, items))
    }

    /// For each item that the collection may have, whether it is there and equals `wanted`.
    pub fn matches(&mut self, items: Vec<(V, Sym)>, wanted: &Sym) -> Lowered<Vec<V>> {
        let test = |(is_there, item): (V, Sym)| {
            let alike = self.under(is_there, |this| this.equal(&item, wanted))?.unwrap_or(V::ZERO);
            self.check_size().map(|()| self.ir.and(is_there, alike))
        };
        items.into_iter().map(test).collect()
    }

    /// `None` if there is no rule for this operation on a collection.
    pub fn on_lists(&mut self, op: Op, operands: &[Sym]) -> Lowered<Option<Sym>> {
        let list = guarded_list;
        Ok(Some(match (op, operands) {
            (Op::Field(at), [Sym::Items(_, fields)]) => fields.get(at).cloned().ok_or(Stop::Unreachable)?,
            (Op::Count, [Sym::Array(array)]) => Sym::Known(Value::Int(array.length as i64)),
            (Op::Count, [Sym::Sparse(Some(length), _)]) => Sym::Int(*length),
            (Op::Count, [items]) => {
                let tests: Vec<V> = self.guarded_items(items)?.into_iter().map(|(is_there, _)| is_there).collect();
                let count = self.ir.count(&tests);
                self.int_sym(count)
            }
            (Op::IsEmpty, [items]) => {
                let count = self.apply(Op::Count, std::slice::from_ref(items))?;
                self.apply(Op::Eq, &[count, Sym::Known(Value::Int(0))])?
            }
            (Op::Extent(_) | Op::CellsOf, [grid]) if let Kind::Sequence(form @ Form::Grid(size)) = grid.kind() => {
                self.apply(op, &[Sym::Known(form.build(vec![Value::None; size.cells()]))])?
            }
            (Op::Class, [grid, symbols])
                if let Some(size) = self
                    .board
                    .map(|board| board.size)
                    .filter(|&size| grid.kind() == Kind::Sequence(Form::Grid(size))) =>
            {
                let items = self.guarded_items(grid)?.into_iter().enumerate();
                let cells = items.map(|(at, (_, item))| {
                    Ok((self.contains(symbols, &item)?, Sym::Known(Value::Cell(size.cell(at)))))
                });
                let cells = list(cells.collect::<Lowered<_>>()?);
                self.set_of(&cells)?
            }
            (Op::List, [items @ Sym::Sparse(..)]) => items.clone(),
            (Op::List, [items]) => list(self.guarded_items(items)?),
            (Op::Reversed, [items]) if items.kind() != Kind::Opaque => {
                list(self.guarded_items(items)?.into_iter().rev().collect())
            }
            (Op::Gather, [items, keys]) => {
                let mut gathered = Vec::new();
                for (is_there, key) in self.guarded_items(keys)? {
                    gathered.extend(
                        self.under(is_there, |this| this.apply(Op::Index, &[items.clone(), key]))?
                            .map(|item| (is_there, item)),
                    );
                }
                list(gathered)
            }
            (Op::Flatten, [groups]) => {
                let mut all = Vec::new();
                for (is_there, group) in self.guarded_items(groups)? {
                    let (is_some, Some(group)) = self.optional(&group)? else { continue };
                    let counts = self.ir.and(is_there, is_some);
                    let items = self.under(counts, |this| this.guarded_items(&group))?.unwrap_or_default();
                    all.extend(items.into_iter().map(|(test, item)| (self.ir.and(counts, test), item)));
                }
                list(all)
            }
            (Op::Slice, [items, start, end]) if items.kind() != Kind::Opaque => {
                let (start, end) = (self.int(start)?, self.int(end)?);
                self.sliced(items, start, end)?
            }
            (Op::Add, [a, b]) if a.kind() != Kind::Opaque => self.concatenated(a, b)?,
            (Op::Rotated, [items, by]) if items.kind() != Kind::Opaque => {
                let ((length, items), by) = (self.dense(items)?, self.int(by)?);
                let divisor = self.ir.max(length, 1);
                let (places, mut turned) = (self.divided(by, divisor)?.1, Vec::new());
                for at in 0..items.len() as i64 {
                    let back = self.ir.sub(at, places);
                    let (wraps, wrapped) = (self.ir.lt(back, 0), self.ir.add(back, length));
                    let index = self.ir.select(wraps, wrapped, back);
                    turned.push(self.nth(&items, index)?);
                }
                self.sequence(Form::List, length, turned)
            }
            (Op::Last, [items @ Sym::Sparse(Some(_), _)]) => {
                let (length, items) = self.dense(items)?;
                let (index, is_some) = (self.ir.sub(length, 1), self.ir.lt(0, length));
                self.nth(&items, index).and_then(|last| self.maybe(is_some, last))?
            }
            (Op::First | Op::Last, [items]) => {
                let mut items = self.guarded_items(items)?;
                if op == Op::Last {
                    items.reverse();
                }
                self.first_of(items)?
            }
            (Op::Find, [items, wanted]) if let Kind::Sequence(form) = items.kind() => {
                let (length, dense) = self.dense(items)?;
                let dense = (0i64..).zip(dense).map(|(at, item)| (self.ir.lt(at, length), item)).collect();
                let key = |at: usize| {
                    if let Form::Grid(size) = form { Value::Cell(size.cell(at)) } else { Value::Int(at as i64) }
                };
                let tests = self.matches(dense, wanted)?;
                self.first_of(tests.into_iter().enumerate().map(|(at, test)| (test, Sym::Known(key(at)))).collect())?
            }
            (Op::IsDistinct, [items]) => {
                let (items, mut clashes) = (self.guarded_items(items)?, Vec::new());
                for (at, (is_there, item)) in items.iter().enumerate() {
                    let tests = self.matches(items[..at].to_vec(), item)?;
                    let clash = self.ir.any(&tests);
                    clashes.push(self.ir.and(*is_there, clash));
                }
                let clash = self.ir.any(&clashes);
                let is_distinct = self.ir.not(clash);
                self.bool_sym(is_distinct)
            }
            (Op::Sorted, [items]) => {
                let (length, mut items) = self.dense(items)?;
                if items.iter().any(Sym::may_be_none) {
                    return Ok(None);
                }
                for (next, at) in (1..items.len()).flat_map(|next| (1..=next).rev().map(move |at| (next, at))) {
                    let (pair, is_there) =
                        ([items[at - 1].clone(), items[at].clone()], self.ir.lt(next as i64, length));
                    for (place, op) in [Op::Min, Op::Max].into_iter().enumerate() {
                        items[at - 1 + place] =
                            self.either(is_there, |this| this.apply(op, &pair), |_| Ok(pair[place].clone()))?;
                    }
                }
                self.sequence(Form::List, length, items)
            }
            _ => return self.regrouped(op, operands),
        }))
    }
}
