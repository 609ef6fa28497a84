//! Lists, records and grids: taking them apart, indexing them and putting them together.

use super::patches::Patched;
use super::symbolic::{Array, Choices, Kind, Slice, Sym};
use super::{Emits, Lowered, Values, unsupported};
use crate::codegen::ir::{Binary, Part, Unary, V};
use crate::lang::{Board, Op, Value};
use crate::model::domain::Form;
use std::rc::Rc;
use std::sync::Arc;

/// The most items that a collection is taken apart into.
pub const MAX_ITEMS: usize = 4096;
/// Closing the gaps of a list by merging takes the square of its length.
const MAX_MERGED: usize = 8;

/// The list of those items whose test holds.
pub fn guarded_list(items: Vec<(V, Sym)>) -> Sym {
    match items.iter().all(|(is_there, _)| *is_there == V::ONE) {
        true => Sym::Items(Form::List, items.into_iter().map(|(_, item)| item).collect()),
        false => Sym::Sparse(None, items.into()),
    }
}

/// How many values a collection holds, with the items of the lists in it.
pub fn weight(collection: &Value) -> usize {
    let own = |value: &Value| if let Value::List(items) = value { items.len().max(1) } else { 1 };
    match collection {
        Value::Grid(grid) => grid.size.cells(),
        Value::Table(entries) => entries.iter().map(|(_, value)| own(value)).sum(),
        list => list.as_slice().unwrap_or_default().iter().map(own).sum(),
    }
}

fn known_position(items: &[Sym], key: &Sym) -> Option<usize> {
    let Sym::Known(Value::Int(at)) = key else { return None };
    Some(*at as usize).filter(|&at| at < items.len())
}

impl Values<'_> {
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
            Sym::Word(letters) => self.guarded_items(letters),
            Sym::Table(entries) => self.guarded_items(&Self::table_keys(entries)),
            Sym::Patched(patched) => Ok(self.with_patches(patched)?.into_iter().map(|item| (V::ONE, item)).collect()),
            Sym::Array(array) if array.length > MAX_ITEMS => too_many(),
            Sym::Array(array) => (0..array.length as i64).map(|at| Ok((V::ONE, self.read_at(array, at)?))).collect(),
            Sym::Slice(slice) if self.code.bounds(slice.length).1 > MAX_ITEMS as i64 => too_many(),
            Sym::Slice(slice) => {
                let longest = self.code.bounds(slice.length).1;
                let item = |at: i64| {
                    let (index, is_there) = (self.code.int(at), self.code.lt(at, slice.length));
                    self.code.check_size()?;
                    Ok((is_there, self.item_of(slice, index)?))
                };
                (0..longest).map(item).collect()
            }
            Sym::Piece(shape, at) => self.piece_cells(shape, *at),
            Sym::Bits(frame, words) => {
                let members = self.universe(frame)?;
                let member = |(at, member): (usize, &Value)| {
                    (self.code.extract(words[at / 64], at as u32 % 64, 1), Sym::Known(member.clone()))
                };
                Ok(members.iter().enumerate().map(member).filter(|(is_there, _)| *is_there != V::ZERO).collect())
            }
            Sym::Known(value) => match listed(value) {
                Some(items) if items.len() > MAX_ITEMS => too_many(),
                Some(items) => Ok(items.into_iter().map(|item| (V::ONE, Sym::Known(item))).collect()),
                None => self.code.fail(),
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
        let index = self.code.int(at);
        self.read(array, index)
    }

    /// A collection's length, and items of which the first so many are its own.
    pub fn dense(&mut self, collection: &Sym) -> Lowered<(V, Vec<Sym>)> {
        if let Sym::Items(_, items) = collection {
            return Ok((self.code.int(items.len() as i64), items.to_vec()));
        }
        let (tests, items): (Vec<V>, Vec<Sym>) = self.guarded_items(collection)?.into_iter().unzip();
        match collection {
            Sym::Sparse(Some(length), _) | Sym::Slice(Slice { length, .. }) => return Ok((*length, items)),
            _ if collection.is_listed() || tests.iter().all(|&test| test == V::ONE) => {
                return Ok((self.code.count(&tests), items));
            }
            _ if items.len() > MAX_MERGED && items.iter().all(|item| matches!(item, Sym::Known(_))) => {
                return Ok((self.code.count(&tests), self.by_lowest_bits(&tests, &items)?));
            }
            _ => {}
        }
        let (mut length, mut packed) = (V::ZERO, Vec::<Sym>::new());
        for (is_there, item) in tests.into_iter().zip(items) {
            // An absent item lands on the first free place too, where the next one that is there overwrites it.
            for (place, at) in packed.iter_mut().zip(0i64..) {
                let is_free = self.code.eq(length, at);
                *place = self.merge(is_free, &item, place)?;
            }
            packed.push(item);
            length = self.code.add(length, is_there);
            self.code.check_size()?;
        }
        Ok((length, packed))
    }

    /// The known items whose tests hold, in order: each is picked by the lowest bit that is left of the tests.
    fn by_lowest_bits(&mut self, tests: &[V], items: &[Sym]) -> Lowered<Vec<Sym>> {
        let values: Vec<Value> = items.iter().flat_map(Sym::candidates).cloned().collect();
        let domain = values.is_sorted_by(|a, b| a < b).then(|| Arc::new(values.clone().into()));
        let choices = Rc::new(Choices { values: values.into_iter().map(Some).collect(), domain });
        let parts =
            |tests: &[V]| (0..).zip(tests).map(|(shift, &value)| Part { value, shift, bits: 1 }).collect::<Vec<_>>();
        let mut words: Vec<V> = tests.chunks(64).map(|tests| self.code.assemble(&parts(tests))).collect();
        let next = |_| {
            let (mut position, mut is_wanted) = (V::ZERO, V::ONE);
            for (at, word) in (0i64..).zip(&mut words) {
                let (zeros, is_empty) = (self.code.unary(Unary::TrailingZeros, *word), self.code.eq(*word, 0));
                let (own, lowered) = (self.code.add(zeros, 64 * at), self.code.sub(*word, is_wanted));
                position = self.code.select(is_wanted, own, position);
                (*word, is_wanted) = (self.code.and(*word, lowered), self.code.and(is_wanted, is_empty));
            }
            self.code.check_size().map(|()| Sym::Pick(position, choices.clone()))
        };
        items.iter().map(next).collect()
    }

    pub fn sequence(&mut self, form: Form, length: V, mut items: Vec<Sym>) -> Sym {
        let (least, most) = self.code.bounds(length);
        items.truncate(most.max(0) as usize);
        if least == most && items.len() as i64 == most {
            return Sym::Items(form, items.into());
        }
        let length = self.code.bounded(length, (least.max(0), items.len() as i64));
        Sym::Sparse(Some(length), (0i64..).zip(items).map(|(at, item)| (self.code.lt(at, length), item)).collect())
    }

    /// The item at a computed index, or any if that is out of range.
    pub fn nth(&mut self, items: &[Sym], index: V) -> Lowered {
        let (low, high) = self.code.bounds(index);
        let reachable = low.max(0) as usize..items.len().min(high.max(-1).saturating_add(1) as usize);
        if items.iter().all(|item| matches!(item, Sym::Known(_))) && reachable.len() > 1 {
            return Ok(Sym::pick(index, items.iter().map(|item| item.candidates().next().cloned()).collect()));
        }
        let mut result = items.get(reachable.start).or(items.first()).cloned().unwrap_or(Sym::NONE);
        for at in reachable.skip(1) {
            let is_here = self.code.eq(index, at as i64);
            result = self.merge(is_here, &items[at], &result)?;
        }
        self.code.check_size().map(|()| result)
    }

    /// The position that an index or a cell stands for, with a bail if there is none.
    fn checked_position(&mut self, form: Form, length: V, key: &Sym) -> Lowered<V> {
        let key = self.present(key)?;
        let (is_valid, position) = match (form, self.code.constant(length)) {
            (Form::Grid(size), _) => self.cell_number(&key, size)?,
            (_, Some(length)) => self.int(&key).map(|index| (self.code.between(index, 0, length - 1), index))?,
            _ => self.int(&key).map(|index| (self.code.below(index, length), index))?,
        };
        self.code.ensure(is_valid).map(|()| position)
    }

    pub fn index(&mut self, collection: &Sym, key: &Sym) -> Lowered {
        let Kind::Sequence(form) = collection.kind() else {
            return match collection {
                Sym::Distances(planes) => self.distance_at(planes, key),
                Sym::Entries(list) => self.given_entry(list, key),
                Sym::Table(entries) => self.table_entry(entries, key),
                Sym::Word(letters) => self.index(letters, key),
                Sym::Known(table @ Value::Table(_)) if let Some(entry) = self.entry_of(table, key)? => Ok(entry),
                _ => self.apply_jointly(Op::Index, &[collection.clone(), key.clone()]),
            };
        };
        match collection {
            Sym::Items(_, items) if let Some(at) = known_position(items, key) => Ok(items[at].clone()),
            Sym::Array(array) => {
                let length = self.code.int(array.length as i64);
                self.checked_position(form, length, key).and_then(|position| self.read(array, position))
            }
            Sym::Patched(patched) => {
                let length = self.code.int(patched.items.len() as i64);
                self.checked_position(form, length, key).and_then(|position| self.patched_item(patched, position))
            }
            Sym::Slice(slice) => {
                self.checked_position(form, slice.length, key).and_then(|index| self.item_of(slice, index))
            }
            Sym::Known(whole @ Value::Grid(grid)) => {
                let position = self.checked_position(form, V::ZERO, key)?;
                match (grid.two_valued(), key) {
                    (Some((second, values)), Sym::Cell(_)) => {
                        let is_second = self.in_region(key, second, &Board { size: grid.size, wraps: [false; 3] })?;
                        Ok(Sym::pick(is_second, values.map(|value| Some(value.clone())).into()))
                    }
                    _ if grid.is_plain() => self.tabled(whole, position, grid.values()),
                    _ => self.column_of(whole).and_then(|column| self.fetched(&column, position)),
                }
            }
            Sym::Known(whole @ Value::List(items)) => {
                let length = self.code.int(items.len() as i64);
                self.checked_position(form, length, key).and_then(|position| self.tabled(whole, position, items.iter()))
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

    /// The one of a constant's values that is at this position.
    fn tabled<'v>(&mut self, whole: &Value, position: V, values: impl ExactSizeIterator<Item = &'v Value>) -> Lowered {
        if weight(whole) > self.most_tabulated {
            return self.column_of(whole).and_then(|column| self.fetched(&column, position));
        }
        self.room_for(2 * size_of::<Value>() * values.len())?;
        Ok(Sym::pick(position, values.cloned().map(Some).collect()))
    }

    /// `None` if the key is better listed, or has no digits.
    pub fn entry_of(&mut self, table: &Value, key: &Sym) -> Lowered<Option<Sym>> {
        let (Value::Table(entries), (is_some, Some(key))) = (table, self.optional(key)?) else { return Ok(None) };
        if self.has_few_values(&key) && weight(table) <= self.most_tabulated {
            return Ok(None);
        }
        let (is_key, position) = if key.is_listed() {
            let position =
                |key: &Value| entries.binary_search_by(|(own, _)| own.cmp(key)).map_or(0, |at| at as i64 + 1);
            let found = self.looked_up(&key, |key| Some(position(key)))?;
            (self.code.ne(found, 0), self.code.sub(found, 1))
        } else {
            let Some(found) = self.position_among(&key, table)? else { return Ok(None) };
            found
        };
        let is_found = self.code.and(is_some, is_key);
        let value = self.tabled(table, position, entries.iter().map(|(_, value)| value))?;
        let value = self.under(is_found, |this| this.optional(&value))?;
        let Some((has_value, Some(value))) = value else { return Ok(Some(Sym::NONE)) };
        let is_some = self.code.and(is_found, has_value);
        self.maybe(is_some, value).map(Some)
    }

    pub fn with_item(&mut self, collection: &Sym, key: &Sym, item: Sym) -> Lowered {
        let collection = self.present(collection)?;
        let Kind::Sequence(form) = collection.kind() else {
            return self.with_entry(&collection, key, &item);
        };
        if let Sym::Array(array) = &collection {
            let (length, mut array) = (self.code.int(array.length as i64), (**array).clone());
            let position = self.checked_position(form, length, key)?;
            array.writes.retain(|(earlier, _)| *earlier != position);
            array.writes.push((position, item));
            return Ok(Sym::Array(Rc::new(array)));
        }
        if let Some(patched) = Patched::of(&collection).filter(|patched| patched.takes_patch_at(key)) {
            let length = self.code.int(patched.items.len() as i64);
            return self.checked_position(form, length, key).and_then(|position| self.patch(patched, position, item));
        }
        let (length, mut items) = self.dense(&collection)?;
        if let (Sym::Items(..), Some(at)) = (&collection, known_position(&items, key)) {
            items[at] = item;
            return Ok(Sym::Items(form, items.into()));
        }
        let position = self.checked_position(form, length, key)?;
        for (place, at) in items.iter_mut().zip(0i64..) {
            let is_here = self.code.eq(position, at);
            *place = self.merge(is_here, &item, place)?;
        }
        Ok(self.sequence(form, length, items))
    }

    pub fn sliced(&mut self, list: &Sym, start: V, end: V) -> Lowered {
        let (length, items) = self.dense(list)?;
        for (a, b) in [(V::ZERO, start), (start, end), (end, length)] {
            let (room, is_exact) = (self.code.sub(b, a), !self.code.may_wrap(Binary::Sub, b, a));
            let is_ordered = if is_exact { self.code.between(room, 0, i64::MAX) } else { self.code.le(a, b) };
            self.code.ensure(is_ordered)?;
        }
        let most = items.len().saturating_sub(self.code.range(start).0.max(0) as usize);
        let item = |at: usize| {
            let index = self.code.add(start, at as i64);
            self.nth(&items, index)
        };
        let (items, length) = ((0..most).map(item).collect::<Lowered<_>>()?, self.code.sub(end, start));
        Ok(self.sequence(Form::List, length, items))
    }

    pub fn concatenated(&mut self, a: &Sym, b: &Sym) -> Lowered {
        let ((length_a, a), (length_b, b)) = (self.dense(a)?, self.dense(b)?);
        let (mut items, count) = (Vec::new(), self.code.bounds(length_a).1.clamp(0, a.len() as i64) as usize + b.len());
        for at in 0..count {
            let (is_first, index) = (self.code.lt(at as i64, length_a), self.code.sub(at as i64, length_a));
            items.push(match a.get(at) {
                Some(own) if is_first == V::ONE || b.is_empty() => own.clone(),
                Some(own) => self.nth(&b, index).and_then(|other| self.merge(is_first, own, &other))?,
                None => self.nth(&b, index)?,
            });
        }
        let length = self.code.add(length_a, length_b);
        Ok(self.sequence(Form::List, length, items))
    }

    /// For each item that the collection may have, whether it is there and equals `wanted`.
    pub fn matches(&mut self, items: Vec<(V, Sym)>, wanted: &Sym) -> Lowered<Vec<V>> {
        let test = |(is_there, item): (V, Sym)| {
            let alike = self.under(is_there, |this| this.equal(&item, wanted))?.unwrap_or(V::ZERO);
            self.code.check_size().map(|()| self.code.and(is_there, alike))
        };
        items.into_iter().map(test).collect()
    }
}
