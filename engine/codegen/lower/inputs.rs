//! The values that differ from case to case of a batch, as words that the code is given when it runs.
//!
//! Then a routine serves every case whose values have the same forms, and a case costs only the writing of its words.

use crate::codegen::ir::Range;
use crate::lang::{Board, Expr, Grid, Machine, Sequence, Size, Type, Value, are_same};
use std::sync::Arc;

/// The most words that one list, grid or table may take.
const MAX_WORDS: usize = 1 << 16;

/// How a value lies in words. A collection lies apart, and its own words say where.
#[derive(Debug)]
pub enum InputForm {
    Int(Range),
    Bool,
    /// The number of a cell of the board.
    Cell(Size),
    /// A position in this list, which ascends.
    Listed(Arc<Sequence>),
    Region(Size),
    /// Whether there is a value, and then that.
    Optional(Box<InputForm>),
    Record(Vec<InputForm>),
    /// Where its items begin, and how many there are.
    List {
        item: Arc<InputForm>,
        longest: usize,
    },
    /// Where its cells begin.
    Grid(Arc<InputForm>, Size),
    /// A table with small numbers for keys, as the list of what each number from zero gives.
    Table(Box<InputForm>),
}

/// An expression that reads no state.
pub struct Input {
    pub expr: Expr,
    /// Or the value that the code has built in, if it has no form.
    pub form: Result<Arc<InputForm>, Value>,
}

/// A table as the list that `InputForm::Table` stores.
fn by_number(entries: &[(Value, Value)]) -> Option<Value> {
    let mut all = Vec::new();
    for (key, value) in entries {
        all.resize(usize::try_from(key.as_int()?).ok().filter(|&key| key < MAX_WORDS)?, Value::None);
        all.push(value.clone());
    }
    Some(Value::list(all))
}

impl InputForm {
    /// A form that these values fit, with room for others like them.
    pub fn of(ty: &Type, values: &[Value], board: Option<&Board>) -> Option<InputForm> {
        if values.contains(&Value::None) {
            let present: Vec<Value> = values.iter().filter(|value| value.is_some()).cloned().collect();
            return Some(InputForm::Optional(Box::new(InputForm::of(ty, &present, board)?)));
        }
        let parts = || values.iter().map(|value| value.as_slice().unwrap_or_default());
        Some(match ty {
            Type::Bool => InputForm::Bool,
            Type::Int => {
                let numbers = || values.iter().filter_map(Value::as_int);
                let largest = numbers().map(i64::unsigned_abs).max().unwrap_or(0);
                let high =
                    [8, 16, 30, 46].into_iter().map(|bits| (1 << bits) - 1).find(|&high| largest <= high as u64)?;
                InputForm::Int((if numbers().any(i64::is_negative) { -high } else { 0 }, high))
            }
            Type::Cell => InputForm::Cell(board?.size),
            Type::Set(item) if **item == Type::Cell => InputForm::Region(board?.size),
            Type::Enum(_, variants) => InputForm::listed(variants.as_slice()?),
            Type::Text => InputForm::listed(values),
            Type::Record(fields) => {
                let field = |(at, (_, ty)): (usize, &(_, Type))| {
                    InputForm::of(ty, &parts().map(|all| all.get(at).cloned()).collect::<Option<Vec<_>>>()?, board)
                };
                InputForm::Record(fields.iter().enumerate().map(field).collect::<Option<_>>()?)
            }
            Type::List(item) => InputForm::List {
                item: Arc::new(InputForm::of(item, &parts().flatten().cloned().collect::<Vec<_>>(), board)?),
                longest: parts().map(<[Value]>::len).max().unwrap_or(0).max(8).next_power_of_two(),
            },
            Type::Grid(item, _)
                if let [Value::Grid(grid)] = values
                    && grid.size.cells() <= MAX_WORDS =>
            {
                let cells: Vec<Value> = match grid.palette() {
                    Some(palette) => palette.iter().filter(|value| value.is_some()).cloned().collect(),
                    None => grid.owned_values().collect(),
                };
                InputForm::Grid(Arc::new(InputForm::of(item, &cells, board)?), grid.size)
            }
            Type::Table(_, value) if let [Value::Table(entries)] = values => {
                let with_gaps = [by_number(entries)?, Value::list([Value::None])];
                InputForm::Table(Box::new(InputForm::of(&Type::List(value.clone()), &with_gaps, board)?))
            }
            _ => return None,
        })
    }

    fn listed(values: &[Value]) -> InputForm {
        let mut values = values.to_vec();
        values.sort_unstable();
        values.dedup();
        InputForm::Listed(Arc::new(values.into()))
    }

    /// The words of one value, without those that lie apart.
    pub fn width(&self) -> usize {
        match self {
            InputForm::Region(size) => size.cells().div_ceil(64),
            InputForm::Optional(inner) => 1 + inner.width(),
            InputForm::Record(fields) => fields.iter().map(InputForm::width).sum(),
            InputForm::List { .. } | InputForm::Table(_) => 2,
            _ => 1,
        }
    }

    /// Fills the zeros from `at` on, and adds what lies apart at the end. `None` if the value does not have this form.
    pub fn write(&self, value: &Value, at: usize, words: &mut Vec<u64>) -> Option<()> {
        match (self, value) {
            (InputForm::Int((low, high)), Value::Int(number)) if (low..=high).contains(&number) => {
                words[at] = *number as u64
            }
            (InputForm::Bool, Value::Bool(truth)) => words[at] = u64::from(*truth),
            (InputForm::Cell(size), Value::Cell(cell)) => words[at] = size.index(*cell)? as u64,
            (InputForm::Listed(values), _) => words[at] = values.binary_search(value).ok()? as u64,
            (InputForm::Region(size), Value::Region(region)) if region.size == *size => {
                words[at..][..region.words.len()].copy_from_slice(&region.words)
            }
            (InputForm::Region(_), Value::Set(members)) if members.is_empty() => {}
            (InputForm::Optional(_), Value::None) => {}
            (InputForm::Optional(inner), _) => {
                words[at] = 1;
                inner.write(value, at + 1, words)?;
            }
            (InputForm::Record(forms), Value::Record(fields)) if forms.len() == fields.len() => {
                let write = |at: usize, (form, field): (&InputForm, _)| {
                    form.write(field, at, words).map(|()| at + form.width())
                };
                forms.iter().zip(fields.iter()).try_fold(at, write)?;
            }
            (InputForm::List { item, longest }, Value::List(items)) if items.len() <= *longest => {
                let first = item.make_room(items.len(), at, words)?;
                words[at + 1] = items.len() as u64;
                items
                    .iter()
                    .enumerate()
                    .try_for_each(|(rank, each)| item.write(each, first + rank * item.width(), words))?;
            }
            (InputForm::Grid(item, size), Value::Grid(grid)) if grid.size == *size && grid.exits.is_none() => {
                item.write_cells(grid, item.make_room(size.cells(), at, words)?, words)?
            }
            (InputForm::Table(list), Value::Table(entries)) => list.write(&by_number(entries)?, at, words)?,
            _ => return None,
        }
        Some(())
    }

    /// Adds zeros for so many values, and says at `at` where they begin.
    fn make_room(&self, count: usize, at: usize, words: &mut Vec<u64>) -> Option<usize> {
        let first = words.len();
        words.resize(first + Some(count * self.width()).filter(|&more| more <= MAX_WORDS)?, 0);
        words[at] = first as u64;
        Some(first)
    }

    fn write_cells(&self, grid: &Grid, first: usize, words: &mut Vec<u64>) -> Option<()> {
        let (Some((codes, palette)), 1) = (grid.codes(), self.width()) else {
            let mut cells = grid.owned_values().enumerate();
            return cells.try_for_each(|(at, value)| self.write(&value, first + at * self.width(), words));
        };
        // Each code is worked out at its first cell, and copied from there.
        let mut firsts = [None; 256];
        for (at, &code) in (first..).zip(codes.iter()) {
            match firsts[usize::from(code)] {
                Some(earlier) => words[at] = words[earlier as usize],
                None => {
                    self.write(&palette[usize::from(code)], at, words)?;
                    firsts[usize::from(code)] = Some(at as u32);
                }
            }
        }
        Some(())
    }
}

pub fn width_of(inputs: &[Input]) -> usize {
    inputs.iter().filter_map(|input| input.form.as_ref().ok()).map(|form| form.width()).sum()
}

/// The words of the machine's case. `None` if it does not have these forms.
pub fn words_of(inputs: &[Input], machine: &mut Machine) -> Option<Vec<u64>> {
    let (mut words, mut at) = (vec![0; width_of(inputs)], 0);
    for Input { expr, form } in inputs {
        match (form, machine.eval(expr).ok()?) {
            (Ok(form), value) => at += form.write(&value, at, &mut words).map(|()| form.width())?,
            (Err(built_in), value) => are_same(built_in, &value).then_some(())?,
        }
    }
    Some(words)
}
