//! How a value of each type is made of words. Comparing them in order, and lists by their items, compares the values.
//!
//! | Type | Words |
//! | --- | --- |
//! | int, bool, enum | The number, 0 or 1, the rank |
//! | cell, dir | The layer if the program has layers, the row and the column |
//! | text | One letter is a negative word. Any other text is a list of letters |
//! | record | Those of its fields |
//! | list | A list |
//! | region | A list of words, with a bit for each cell of the board |
//! | set, table | A list of sorted chunks, and the number of members. A member of a table is a key and its value |
//! | grid | Its extents, and a list |
//! | piece | Its name, the list of its offsets, and its first cell |

use super::LAST_NONE;
use crate::lang::Type;
use std::sync::Arc;

/// A letter is its code point plus this.
pub const LETTERS: i64 = -(1 << 22);
/// A chunk is split once it has twice so many members.
pub const CHUNK: i64 = 128;

#[derive(Clone, Copy)]
pub struct Shapes {
    /// 2, or 3 with layers.
    pub axes: usize,
    /// Without one, a set of cells is like any other.
    pub has_board: bool,
}

pub fn record(fields: impl IntoIterator<Item = Type>) -> Type {
    Type::Record(Arc::new(fields.into_iter().map(|field| (None, field)).collect()))
}

/// The word that all of a `none` is made of. A record's is below that of its first field, which may be `none` itself.
pub fn none_of(ty: &Type) -> i64 {
    match ty {
        Type::Record(fields) => fields.first().map_or(LAST_NONE, |(_, first)| none_of(first)) - 1,
        _ => LAST_NONE,
    }
}

impl Shapes {
    pub fn is_region(self, ty: &Type) -> bool {
        self.has_board && matches!(ty, Type::Set(member) if **member == Type::Cell)
    }

    /// What the chunks of a set or a table hold.
    pub fn member(self, ty: &Type) -> Option<Type> {
        match ty {
            Type::Set(member) if !self.is_region(ty) => Some((**member).clone()),
            Type::Table(key, value) => Some(record([(**key).clone(), (**value).clone()])),
            _ => None,
        }
    }

    /// The types whose words make up this one. `None` if it is one word.
    pub fn parts(self, ty: &Type) -> Option<Vec<Type>> {
        let axes = || vec![Type::Int; self.axes];
        Some(match ty {
            Type::Cell | Type::Dir => axes(),
            Type::Record(fields) if !fields.is_empty() => fields.iter().map(|(_, field)| field.clone()).collect(),
            Type::Grid(item, _) => [axes(), vec![Type::List(item.clone())]].concat(),
            Type::Piece => vec![Type::Text, Type::list(Type::Dir), Type::Cell],
            _ => vec![Type::list(Type::list(self.member(ty)?)), Type::Int],
        })
    }

    /// For each word, the type of its items if it may be a list.
    pub fn words(self, ty: &Type) -> Vec<Option<Type>> {
        match (self.parts(ty), ty) {
            (Some(parts), _) => parts.iter().flat_map(|part| self.words(part)).collect(),
            (_, Type::List(item)) => vec![Some((**item).clone())],
            (_, Type::Text | Type::Set(_)) => vec![Some(Type::Int)],
            _ => vec![None],
        }
    }

    pub fn width(self, ty: &Type) -> i64 {
        self.parts(ty).map_or(1, |parts| parts.iter().map(|part| self.width(part)).sum())
    }

    /// Whether it has no list.
    pub fn is_plain(self, ty: &Type) -> bool {
        self.words(ty).iter().all(Option::is_none)
    }

    /// Whether every value of the first type is the same words in the second, which is the same or says more.
    pub fn is_alike(self, from: &Type, to: &Type) -> bool {
        match (from, to) {
            (Type::Unknown, _) => self.width(to) == 1 && none_of(to) == LAST_NONE,
            (Type::List(a), Type::List(b)) => self.is_alike(a, b),
            _ if self.is_region(from) != self.is_region(to) => false,
            _ => match self.parts(from).zip(self.parts(to)) {
                Some((ours, theirs)) => ours.iter().zip(&theirs).all(|(a, b)| self.is_alike(a, b)),
                None => true,
            },
        }
    }
}
