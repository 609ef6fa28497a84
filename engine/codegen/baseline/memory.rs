//! A program's heap, and the passing of values into it and out of it. Each method gives `None` for what has no form there.

use crate::codegen::middle::LAST_NONE;
use crate::codegen::middle::heap::{BLOCK, EMPTY, END, FREE, LEAST_POWER, LENGTH, MOST_ROUNDS, OVERHEAD, OWNERS, TOP};
use crate::codegen::middle::lower::{Lowered, Place};
use crate::codegen::middle::shape::{CHUNK, LETTERS, Shapes, none_of};
use crate::lang::eval::MAX_ROUNDS;
use crate::lang::{Grid, Piece, Point, Region, Shape, Size, Type, Value};
use crate::limits::{Budget, Limit};
use crate::search::store::Pages;
use std::sync::Arc;

/// The heap is held against the cap on memory so many words at a time.
const GROWTH: i64 = 1 << 17;

pub struct Memory<'m> {
    /// A power of two of them.
    pub words: Pages,
    shapes: Shapes,
    board: Option<Size>,
    budget: &'m Budget,
    /// The limit that has made the program fail, if one has.
    pub limit: Option<Limit>,
}

impl<'m> Memory<'m> {
    pub fn new(lowered: &Lowered, board: Option<Size>, budget: &'m Budget) -> Result<Memory<'m>, Option<Limit>> {
        let words = Pages::small((2 * lowered.globals as usize).next_power_of_two());
        let mut memory = Memory { words, shapes: lowered.shapes, board, budget, limit: None };
        memory.put(EMPTY + BLOCK, &[0, i64::MAX / 2]);
        memory.put(MOST_ROUNDS, &[MAX_ROUNDS as i64]);
        memory.put(TOP, &[lowered.globals, lowered.globals]);
        match lowered.given.iter().try_for_each(|(place, value)| memory.write_at(place, value)) {
            Some(()) => Ok(memory),
            None => Err(memory.limit),
        }
    }

    pub fn get(&self, address: i64) -> i64 {
        self.words[address as usize] as i64
    }

    pub fn put(&mut self, address: i64, words: &[i64]) {
        self.words[address as usize..][..words.len()].copy_from_slice(bytemuck::cast_slice(words));
    }

    pub fn within_limits<T>(&mut self, result: Result<T, Limit>) -> Option<T> {
        result.inspect_err(|&limit| self.limit = Some(limit)).ok()
    }

    pub fn grow(&mut self, top: i64) -> Option<()> {
        let (used, end) = (self.get(TOP) as usize, top + GROWTH.min(top));
        let moves = end as usize > self.words.len();
        // Half of a block may never be used.
        self.within_limits(self.budget.room_for(4 * (top as usize - used) + if moves { 8 * used } else { 0 }))?;
        if moves {
            let mut larger = self.within_limits(Pages::reserved((4 * end as usize).next_power_of_two()))?;
            larger[..used].copy_from_slice(&self.words[..used]);
            self.words = larger;
        }
        self.put(END, &[end]);
        Some(())
    }

    /// As `allocate` in the IR does.
    fn list(&mut self, length: usize, width: i64) -> Option<i64> {
        let power = i64::from(((length as i64 * width + OVERHEAD) as u64).next_power_of_two().ilog2()).max(LEAST_POWER);
        let mut block = self.get(FREE + power);
        if block == 0 {
            block = self.get(TOP);
            if block + (1 << power) > self.get(END) {
                self.grow(block + (1 << power))?;
            }
            self.put(TOP, &[block + (1 << power)]);
        } else {
            self.put(FREE + power, &[self.get(block + 1)]);
        }
        self.put(block, &[power, block, 1, length as i64]);
        debug_assert_eq!(self.get(block + OVERHEAD + OWNERS), 1);
        Some(block + OVERHEAD)
    }

    pub fn write_at(&mut self, place: &Place, value: &Value) -> Option<()> {
        self.write(place.address, &place.ty, value).map(drop)
    }

    /// Gives the address after the value.
    fn write(&mut self, at: i64, ty: &Type, value: &Value) -> Option<i64> {
        let word = match (value, ty) {
            (Value::None, _) => {
                return (0..self.shapes.width(ty)).try_fold(at, |at, _| self.write_word(at, none_of(ty)));
            }
            (Value::Bool(truth), Type::Bool) => (*truth).into(),
            (Value::Int(number), Type::Int) if *number > LAST_NONE => *number,
            (Value::Variant(variant), Type::Enum(..)) => variant.rank as i64,
            (Value::Cell(point), Type::Cell) | (Value::Dir(point), Type::Dir) => {
                return self.write_axes(at, point.axes(), 0);
            }
            (Value::Text(text), Type::Text) => match text.chars().count() {
                1 => LETTERS + text.chars().next()? as i64,
                length => self.words_list(length, text.chars().map(|letter| LETTERS + letter as i64))?,
            },
            (Value::Record(fields), Type::Record(_)) if fields.is_empty() => 0,
            (Value::Record(fields), Type::Record(types)) => {
                return fields.iter().zip(types.iter()).try_fold(at, |at, (field, (_, ty))| self.write(at, ty, field));
            }
            (Value::List(items), Type::List(item)) => {
                self.items_list(item, items.iter(), |own, at, value| own.write(at, item, value))?
            }
            (Value::Region(_) | Value::Set(_), _) if self.shapes.is_region(ty) => {
                let words = match value {
                    Value::Region(region) if Some(region.size) == self.board => &region.words,
                    Value::Set(members) if members.is_empty() => &Region::empty(self.board?).words,
                    _ => return None,
                };
                self.words_list(words.len(), words.iter().map(|&word| word as i64))?
            }
            (Value::Set(members), Type::Set(member)) => {
                return self.write_chunks(at, ty, members, |own, at, value| own.write(at, member, value));
            }
            (Value::Table(entries), Type::Table(key, value)) => {
                return self.write_chunks(at, ty, entries, |own, at, entry| {
                    own.write(at, key, &entry.0).and_then(|at| own.write(at, value, &entry.1))
                });
            }
            // Thin walls would be lost.
            (Value::Grid(grid), Type::Grid(item, _)) if grid.exits.is_none() => {
                let list = self.items_list(item, grid.owned_values(), |own, at, value| own.write(at, item, &value))?;
                return self.write_axes(at, grid.size.axes(), 1).and_then(|at| self.write_word(at, list));
            }
            (Value::Piece(Piece { shape, at: cell }), Type::Piece) => {
                let at = self.write(at, &Type::Text, &Value::Text(shape.name.clone()))?;
                let offsets = self.items_list(&Type::Dir, shape.offsets.iter(), |own, at, offset| {
                    own.write_axes(at, offset.axes(), 0)
                })?;
                return self.write_word(at, offsets).and_then(|at| self.write_axes(at, cell.axes(), 0));
            }
            _ => return None,
        };
        self.write_word(at, word)
    }

    fn write_word(&mut self, at: i64, word: i64) -> Option<i64> {
        *self.words.get_mut(at as usize)? = word as u64;
        Some(at + 1)
    }

    /// `flat` is what the layer must be in a program that has none.
    fn write_axes(&mut self, at: i64, axes: [i64; 3], flat: i64) -> Option<i64> {
        (self.shapes.axes == 3 || axes[0] == flat).then_some(())?;
        axes[3 - self.shapes.axes..].iter().try_fold(at, |at, &axis| self.write_word(at, axis))
    }

    fn words_list(&mut self, length: usize, mut words: impl Iterator<Item = i64>) -> Option<i64> {
        let list = self.list(length, 1)?;
        words.try_fold(list, |at, word| self.write_word(at, word)).map(|_| list)
    }

    fn items_list<T>(
        &mut self,
        item: &Type,
        mut items: impl ExactSizeIterator<Item = T>,
        write: impl Fn(&mut Self, i64, T) -> Option<i64>,
    ) -> Option<i64> {
        let list = self.list(items.len(), self.shapes.width(item))?;
        items.try_fold(list, |at, item| write(self, at, item)).map(|_| list)
    }

    fn write_chunks<T>(
        &mut self,
        at: i64,
        ty: &Type,
        members: &[T],
        write: impl Fn(&mut Self, i64, &T) -> Option<i64>,
    ) -> Option<i64> {
        let member = &self.shapes.member(ty)?;
        let chunks = self.items_list(&Type::Int, members.chunks(CHUNK as usize), |own, at, chunk| {
            own.items_list(member, chunk.iter(), &write).and_then(|list| own.write_word(at, list))
        })?;
        self.write_word(at, chunks).and_then(|at| self.write_word(at, members.len() as i64))
    }

    pub fn read_at(&mut self, place: &Place) -> Option<Value> {
        let value = self.read(&mut place.address.clone(), &place.ty);
        self.within_limits(value)
    }

    pub fn read_letters(&self, list: i64) -> String {
        (list..list + self.get(list + LENGTH))
            .filter_map(|at| char::from_u32((self.get(at) - LETTERS) as u32))
            .collect()
    }

    fn next(&self, at: &mut i64) -> i64 {
        *at += 1;
        self.get(*at - 1)
    }

    fn read_axes(&self, at: &mut i64, flat: i64) -> [i64; 3] {
        std::array::from_fn(|axis| if axis + self.shapes.axes < 3 { flat } else { self.next(at) })
    }

    fn read_point(&self, at: &mut i64) -> Point {
        let [layer, row, column] = self.read_axes(at, 0).map(|axis| axis as i32);
        Point { layer, row, column }
    }

    fn read_list<T>(&self, list: i64, read: impl Fn(&mut i64) -> Result<T, Limit>) -> Result<Vec<T>, Limit> {
        let (length, mut at) = (self.get(list + LENGTH) as usize, list);
        self.budget.room_for(length * size_of::<T>())?;
        let polled = |number: usize| if number % 4096 == 63 { self.budget.poll() } else { Ok(()) };
        let mut items = Vec::with_capacity(length);
        (0..length).try_for_each(|number| polled(number).and_then(|()| read(&mut at)).map(|item| items.push(item)))?;
        Ok(items)
    }

    fn read_chunks<T>(&self, at: &mut i64, read: impl Fn(&mut i64) -> Result<T, Limit>) -> Result<Vec<T>, Limit> {
        let (chunks, _count) = (self.next(at), self.next(at));
        Ok(self.read_list(chunks, |at| self.read_list(self.next(at), &read))?.into_iter().flatten().collect())
    }

    /// Moves `at` past the value.
    fn read(&self, at: &mut i64, ty: &Type) -> Result<Value, Limit> {
        if self.get(*at) == none_of(ty) {
            *at += self.shapes.width(ty);
            return Ok(Value::None);
        }
        Ok(match ty {
            Type::Unknown | Type::Int => Value::Int(self.next(at)),
            Type::Bool => Value::Bool(self.next(at) != 0),
            Type::Enum(_, all) => {
                let rank = self.next(at) as usize;
                let is_it = |variant: &&Value| matches!(variant, Value::Variant(own) if own.rank == rank);
                all.as_slice().and_then(|all| all.iter().find(is_it)).cloned().unwrap_or_default()
            }
            Type::Cell => Value::Cell(self.read_point(at)),
            Type::Dir => Value::Dir(self.read_point(at)),
            Type::Text => match self.next(at) {
                letter @ ..0 => Value::symbol(char::from_u32((letter - LETTERS) as u32).unwrap_or_default()),
                list => Value::text(&self.read_letters(list)),
            },
            Type::Record(fields) => {
                *at += i64::from(fields.is_empty());
                Value::record(fields.iter().map(|(_, field)| self.read(at, field)).collect::<Result<Vec<_>, _>>()?)
            }
            Type::List(item) => Value::list(self.read_list(self.next(at), |at| self.read(at, item))?),
            Type::Set(_) if let Some(size) = self.board.filter(|_| self.shapes.is_region(ty)) => {
                Value::region(Region { size, words: self.read_list(self.next(at), |at| Ok(self.next(at) as u64))? })
            }
            Type::Set(member) => Value::Set(Arc::new(self.read_chunks(at, |at| self.read(at, member))?.into())),
            Type::Table(key, value) => Value::Table(Arc::new(
                self.read_chunks(at, |at| Ok((self.read(at, key)?, self.read(at, value)?)))?.into(),
            )),
            Type::Grid(item, _) => {
                let [layers, rows, columns] = self.read_axes(at, 1).map(|extent| extent as usize);
                let values = self.read_list(self.next(at), |at| self.read(at, item))?;
                Value::Grid(Arc::new(Grid::new(Size { layers, rows, columns }, values)))
            }
            Type::Piece => {
                let name = self.read(at, &Type::Text)?.to_string().into();
                let offsets = self.read_list(self.next(at), |at| Ok(self.read_point(at)))?;
                Value::Piece(Piece { shape: Arc::new(Shape { name, offsets }), at: self.read_point(at) })
            }
        })
    }
}
