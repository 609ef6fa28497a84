//! Long lists of constants, stored by column: an array for each field, and an array of offsets for inner lists.
//!
//! Reading one takes a load for each field that is used. So compiling takes one pass over the data, whatever the rules.

use super::symbolic::{Choices, Frame, Slice, Sym};
use super::{Emits, Lowered, Values};
use crate::codegen::ir::{ANY, Numbers, Range, V};
use crate::codegen::lower::inputs::InputForm;
use crate::lang::{Grid, Op, Value};
use crate::model::domain::Form;
use rustc_hash::FxBuildHasher;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Debug)]
pub enum Column {
    Ints(Numbers),
    Cells([Numbers; 3]),
    /// Values of any other kind, by their codes.
    Coded(Numbers, Rc<Choices>),
    /// Whether each is not `none`, and what it is then.
    Optional(Numbers, Box<Column>),
    Records(Vec<Column>),
    /// Inner lists end to end. Each begins where the one before it ends.
    Lists {
        starts: Numbers,
        items: Rc<Column>,
        longest: usize,
    },
    /// Values that the code is given when it runs. A position is that of a value's first word.
    Inputs(Arc<InputForm>),
    /// The cells that steps lead to, which are worked out and not stored.
    Ray {
        from: Sym,
        step: Sym,
    },
}

/// Whether they are one object in memory, which takes no time to tell.
pub fn are_identical(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::List(a), Value::List(b)) | (Value::Set(a), Value::Set(b)) => Arc::ptr_eq(a, b),
        (Value::Grid(a), Value::Grid(b)) => Arc::ptr_eq(a, b),
        (Value::Table(a), Value::Table(b)) => Arc::ptr_eq(a, b),
        _ => false,
    }
}

impl Values<'_> {
    /// The column of a list's items, a grid's cells or a table's values.
    pub fn column_of(&mut self, collection: &Value) -> Lowered<Rc<Column>> {
        if let Some((_, column)) = self.memo.columns.iter().find(|(known, _)| are_identical(known, collection)) {
            return Ok(column.clone());
        }
        let column = Rc::new(match collection {
            Value::Grid(grid) => self.grid_column(grid)?,
            Value::Table(entries) => self.column(&entries.iter().map(|(_, value)| value).collect::<Vec<_>>())?,
            list => self.column(&list.as_slice().unwrap_or_default().iter().collect::<Vec<_>>())?,
        });
        self.memo.columns.push((collection.clone(), column.clone()));
        Ok(column)
    }

    fn grid_column(&mut self, grid: &Grid) -> Lowered<Column> {
        self.room_for(grid.size.cells() * if grid.palette().is_some() { 3 } else { 8 })?;
        if let Some(numbers) = grid.numbers() {
            return Ok(Column::Ints(self.code.store(numbers.iter().map(|&number| number.into()))));
        }
        if let Some(distances) = grid.distances() {
            let is_some = self.code.store(distances.iter().map(|&distance| (distance >= 0).into()));
            let numbers = self.code.store(distances.iter().map(|&distance| distance.max(0).into()));
            return Ok(Column::Optional(is_some, Box::new(Column::Ints(numbers))));
        }
        let Some((codes, palette)) = grid.codes() else { return self.column(&grid.values().collect::<Vec<_>>()) };
        let is_used = |code: usize| palette[code].is_some() || codes.contains(&(code as u8));
        if palette.iter().all(|value| matches!(value, Value::Int(_) | Value::None))
            && (palette[0].is_some() || !is_used(0))
        {
            let numbers: [i64; 256] =
                std::array::from_fn(|code| palette.get(code).and_then(Value::as_int).unwrap_or(0));
            return Ok(Column::Ints(self.code.store(codes.iter().map(|&code| numbers[usize::from(code)]))));
        }
        let used = |(code, value): (usize, &Value)| (value.is_some() || code == 0).then(|| value.clone());
        let choices = Choices { values: palette.iter().enumerate().map(used).collect(), domain: None };
        Ok(Column::Coded(self.code.store(codes.iter().map(|&code| code.into())), Rc::new(choices)))
    }

    fn column(&mut self, values: &[&Value]) -> Lowered<Column> {
        self.room_for(3 * 8 * values.len())?;
        let first = values.iter().copied().find(|value| value.is_some()).unwrap_or(&Value::None);
        if first.is_some() && values.iter().any(|value| !value.is_some()) {
            let filled: Vec<&Value> = values.iter().map(|&value| if value.is_some() { value } else { first }).collect();
            let is_some = self.code.store(values.iter().map(|value| value.is_some().into()));
            return Ok(Column::Optional(is_some, Box::new(self.column(&filled)?)));
        }
        let parts = || values.iter().map(|value| value.as_slice().unwrap_or_default());
        Ok(match first {
            Value::Int(_) => {
                let numbers: Vec<i64> = values.iter().filter_map(|value| value.as_int()).collect();
                Column::Ints(self.code.store(numbers.iter().copied()))
            }
            Value::Cell(_) => Column::Cells([0, 1, 2].map(|axis| {
                self.code.store(values.iter().filter_map(|value| value.as_cell()).map(|cell| cell.axes()[axis]))
            })),
            Value::Record(fields) => {
                let records = Vec::from_iter(parts());
                let field = |at: usize| self.column(&records.iter().map(|fields| &fields[at]).collect::<Vec<_>>());
                Column::Records((0..fields.len()).map(field).collect::<Lowered<_>>()?)
            }
            Value::List(_) => {
                let mut starts = vec![0];
                parts().for_each(|list| starts.push(starts[starts.len() - 1] + list.len() as i64));
                self.room_for(8 * starts[values.len()] as usize)?;
                Column::Lists {
                    starts: self.code.store(starts.iter().copied()),
                    items: Rc::new(self.column(&parts().flatten().collect::<Vec<_>>())?),
                    longest: parts().map(<[Value]>::len).max().unwrap_or(0),
                }
            }
            _ => {
                let mut palette = indexmap::IndexSet::with_hasher(FxBuildHasher);
                let codes: Vec<i64> = values.iter().map(|&value| palette.insert_full(value).0 as i64).collect();
                let choices = Choices { values: palette.into_iter().cloned().map(Some).collect(), domain: None };
                Column::Coded(self.code.store(codes.iter().copied()), Rc::new(choices))
            }
        })
    }

    /// The item at a position that the column is known to have.
    pub fn fetched(&mut self, column: &Column, position: V) -> Lowered {
        Ok(match column {
            Column::Ints(numbers) => {
                let number = self.code.fetch(*numbers, position);
                self.int_sym(number)
            }
            Column::Cells(axes) => Sym::Cell(axes.map(|axis| self.code.fetch(axis, position))),
            Column::Coded(codes, choices) => Sym::Pick(self.code.fetch(*codes, position), choices.clone()),
            Column::Optional(is_some, inner) => {
                let (is_some, value) = (self.code.fetch(*is_some, position), self.fetched(inner, position)?);
                let is_some = self.code.ne(is_some, 0);
                self.maybe(is_some, value)?
            }
            Column::Records(fields) => Sym::Items(
                Form::Record,
                fields.iter().map(|field| self.fetched(field, position)).collect::<Lowered<_>>()?,
            ),
            Column::Lists { starts, items, longest } => {
                let next = self.code.add(position, 1);
                let (first, end) = (self.code.fetch(*starts, position), self.code.fetch(*starts, next));
                let length = self.code.sub(end, first);
                let length = self.code.bounded(length, (0, *longest as i64));
                Sym::Slice(Slice { form: Form::List, column: items.clone(), first, length })
            }
            Column::Inputs(form) => self.input(form, position)?,
            Column::Ray { from, step } => {
                let steps = self.code.add(position, 1);
                let offset = self.apply(Op::Mul, &[step.clone(), self.int_sym(steps)])?;
                self.apply(Op::Add, &[from.clone(), offset])?
            }
        })
    }

    pub fn item_of(&mut self, slice: &Slice, index: V) -> Lowered {
        let stride = if let Column::Inputs(form) = &*slice.column { form.width() } else { 1 };
        let offset = self.code.mul(index, stride as i64);
        let position = self.code.add(slice.first, offset);
        self.fetched(&slice.column, position)
    }

    /// The value of this form whose words begin at a position of the inputs.
    pub fn input(&mut self, form: &InputForm, position: V) -> Lowered {
        let word = |this: &mut Self, at: usize, range: Range| {
            let index = this.code.add(position, at as i64);
            this.code.input(index, range)
        };
        let slice = |this: &mut Self, form: Form, item: &Arc<InputForm>, length: V| Slice {
            form,
            column: Rc::new(Column::Inputs(item.clone())),
            first: word(this, 0, ANY),
            length,
        };
        Ok(match form {
            InputForm::Int(range) => Sym::Int(word(self, 0, *range)),
            InputForm::Bool => Sym::Bool(word(self, 0, (0, 1))),
            InputForm::Cell(size) => {
                let number = word(self, 0, (0, size.cells().max(1) as i64 - 1));
                self.member_at(&Frame::Board, number)?
            }
            InputForm::Listed(values) => {
                let code = word(self, 0, (0, values.len().max(1) as i64 - 1));
                self.member(code, values)
            }
            InputForm::Region(_) => {
                Sym::Bits(Frame::Board, (0..self.frame_words(&Frame::Board)?).map(|at| word(self, at, ANY)).collect())
            }
            InputForm::Optional(inner) => {
                let (mark, next) = (word(self, 0, ANY), self.code.add(position, 1));
                let is_some = self.code.ne(mark, 0);
                self.input(inner, next).and_then(|value| self.maybe(is_some, value))?
            }
            InputForm::Record(fields) => {
                let mut next = position;
                let field = |form: &InputForm| {
                    let following = self.code.add(next, form.width() as i64);
                    self.input(form, std::mem::replace(&mut next, following))
                };
                Sym::Items(Form::Record, fields.iter().map(field).collect::<Lowered<_>>()?)
            }
            InputForm::List { item, longest } => {
                let length = word(self, 1, (0, *longest as i64));
                Sym::Slice(slice(self, Form::List, item, length))
            }
            InputForm::Grid(item, size) => {
                let length = self.code.int(size.cells() as i64);
                Sym::Slice(slice(self, Form::Grid(*size), item, length))
            }
            InputForm::Table(list) => Sym::Entries(Rc::new(self.input(list, position)?)),
        })
    }

    /// What a table that is given as a list has for a key.
    pub fn given_entry(&mut self, list: &Sym, key: &Sym) -> Lowered {
        let (Sym::Slice(slice), (is_some, Some(key))) = (list, self.optional(key)?) else { return Ok(Sym::NONE) };
        let key = self.int(&key)?;
        let is_within = self.code.below(key, slice.length);
        let is_there = self.code.and(is_some, is_within);
        self.item_of(slice, key).and_then(|entry| self.maybe(is_there, entry))
    }

    /// Whether a slice has an item, by a loop over it.
    pub fn slice_has(&mut self, slice: &Slice, wanted: &Sym) -> Lowered<V> {
        let range = (0, self.code.range(slice.length).1.max(1));
        let stop = self.repeat(&[(V::ZERO, range)], |this, at| {
            let more = this.code.lt(at[0], slice.length);
            this.code.while_true(more)?;
            let is_it = this.item_of(slice, at[0]).and_then(|item| this.equal(&item, wanted))?;
            let goes_on = this.code.not(is_it);
            this.code.while_true(goes_on).map(|()| vec![this.code.add(at[0], 1)])
        })?;
        Ok(self.code.lt(stop[0], slice.length))
    }

    pub fn room_for(&mut self, bytes: usize) -> Lowered<()> {
        let budget = self.machine.context.budget;
        budget.poll_clock().and_then(|()| budget.room_for(bytes)).or_else(|limit| self.code.halted(limit.into()))
    }
}
