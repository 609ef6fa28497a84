//! A value as far as it is known while compiling.

use super::columns::Column;
use super::patches::Patched;
use crate::codegen::ir::V;
use crate::lang::{Sequence, Value};
use crate::model::domain::{Domain, Form};
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub enum Sym {
    Known(Value),
    /// The value at a computed index.
    Pick(V, Rc<Choices>),
    Int(V),
    Bool(V),
    Cell([V; 3]),
    Dir([V; 3]),
    /// A known or picked piece whose first cell is at zero, moved to this cell.
    Piece(Rc<Sym>, [V; 3]),
    /// The value if the test holds, and otherwise `none`.
    Maybe(V, Rc<Sym>),
    /// A set, with a bit for each possible member.
    Bits(Frame, Rc<[V]>),
    Items(Form, Rc<[Sym]>),
    /// A list of those items whose test holds. If it has a length, they are the first so many.
    Sparse(Option<V>, Rc<[(V, Sym)]>),
    Array(Rc<Array>),
    Slice(Slice),
    Patched(Rc<Patched>),
    /// A table with small numbers for keys, as a list that has `none` for each number that is no key.
    Entries(Rc<Sym>),
    Table(Rc<super::tables::Entries>),
    /// Text, as a list of its letters.
    Word(Rc<Sym>),
    /// A grid of distances: the cells that have one, and then for each bit of a distance the cells where it is set.
    Distances(Rc<[Sym]>),
}

#[derive(Debug)]
pub struct Choices {
    /// `None` where the index never has that value.
    pub values: Vec<Option<Value>>,
    /// The domain that these are, if they are one, so that the index is already a code.
    pub domain: Option<Arc<Sequence>>,
}

impl PartialEq for Choices {
    fn eq(&self, other: &Choices) -> bool {
        std::ptr::eq(self, other) || self.values == other.values
    }
}

/// A list or a grid of constants that lie side by side in a column.
#[derive(Clone, Debug)]
pub struct Slice {
    pub form: Form,
    pub column: Rc<Column>,
    pub first: V,
    pub length: V,
}

impl PartialEq for Slice {
    fn eq(&self, other: &Slice) -> bool {
        Rc::ptr_eq(&self.column, &other.column) && (self.first, self.length) == (other.first, other.length)
    }
}

/// What the bits of a set stand for.
#[derive(Clone, Debug, PartialEq)]
pub enum Frame {
    Board,
    /// These values, in ascending order.
    Ranked(Arc<Sequence>),
}

/// Items packed as a state holds them, and the assignments made since.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub item: Domain,
    pub length: usize,
    pub form: Form,
    pub fields: Vec<V>,
    pub writes: Vec<(V, Sym)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Always `none`, or never reached.
    Nothing,
    Int,
    Bool,
    Cell,
    Dir,
    Piece,
    Set,
    Sequence(Form),
    /// Text, variants and tables.
    Opaque,
}

impl Sym {
    pub const NONE: Sym = Sym::Known(Value::None);

    pub const FALSE: Sym = Sym::Known(Value::Bool(false));

    pub fn pick(index: V, values: Vec<Option<Value>>) -> Sym {
        Sym::Pick(index, Rc::new(Choices { values, domain: None }))
    }

    pub fn is_listed(&self) -> bool {
        matches!(self, Sym::Known(_) | Sym::Pick(..))
    }

    /// What a known or picked value may be.
    pub fn candidates(&self) -> impl Iterator<Item = &Value> {
        let (known, picked) = match self {
            Sym::Known(value) => (Some(value), &[][..]),
            Sym::Pick(_, choices) => (None, &choices.values[..]),
            _ => (None, &[][..]),
        };
        known.into_iter().chain(picked.iter().flatten())
    }

    pub fn kind(&self) -> Kind {
        match self {
            Sym::Int(_) => Kind::Int,
            Sym::Bool(_) => Kind::Bool,
            Sym::Cell(_) => Kind::Cell,
            Sym::Dir(_) => Kind::Dir,
            Sym::Piece(..) => Kind::Piece,
            Sym::Maybe(_, value) => value.kind(),
            Sym::Bits(..) => Kind::Set,
            Sym::Items(form, _) => Kind::Sequence(*form),
            Sym::Sparse(..) => Kind::Sequence(Form::List),
            Sym::Slice(slice) => Kind::Sequence(slice.form),
            Sym::Patched(patched) => Kind::Sequence(patched.form),
            Sym::Array(array) => Kind::Sequence(array.form),
            Sym::Distances(_) | Sym::Entries(_) | Sym::Table(_) | Sym::Word(_) => Kind::Opaque,
            Sym::Known(_) | Sym::Pick(..) => match self.candidates().find(|value| value.is_some()) {
                None | Some(Value::None) => Kind::Nothing,
                Some(Value::Int(_)) => Kind::Int,
                Some(Value::Bool(_)) => Kind::Bool,
                Some(Value::Cell(_)) => Kind::Cell,
                Some(Value::Dir(_)) => Kind::Dir,
                Some(Value::Piece(_)) => Kind::Piece,
                Some(Value::Set(_) | Value::Region(_)) => Kind::Set,
                Some(Value::List(_)) => Kind::Sequence(Form::List),
                Some(Value::Record(_)) => Kind::Sequence(Form::Record),
                Some(Value::Grid(grid)) => Kind::Sequence(Form::Grid(grid.size)),
                Some(Value::Text(_) | Value::Variant(_) | Value::Table(_)) => Kind::Opaque,
            },
        }
    }

    pub fn may_be_none(&self) -> bool {
        matches!(self, Sym::Maybe(..)) || self.candidates().any(|value| !value.is_some())
    }
}
