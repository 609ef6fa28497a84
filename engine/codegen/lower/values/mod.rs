//! Operations on values that are known only in part. Each file has the rules for one kind of value.

mod arrays;
mod carry;
mod codec;
mod collections;
mod columns;
mod erosion;
mod groups;
mod hashing;
mod keys;
mod lists;
mod matching;
mod merge;
mod numbers;
mod operation;
mod order;
mod patches;
mod picks;
mod points;
mod reduce;
mod regions;
mod sets;
mod symbolic;
mod tables;
mod words;

pub use carry::Carry;
pub use codec::Code;

pub use lists::weight;
pub use patches::Patched;
pub use picks::{Index, common_index, entry};
pub use symbolic::{Array, Frame, Kind, Sym};
pub use words::is_long_wordlist;

use super::emitter::{Emits, Emitter};
use super::{Lowered, Stop, unsupported};
use crate::codegen::ir::V;
use crate::lang::{Board, Machine, Point, Region, Sequence, Value};
use std::rc::Rc;
use std::sync::Arc;
use symbolic::Choices;

pub struct Values<'a> {
    pub code: Emitter<'a>,
    /// Works out whatever is known.
    pub machine: Machine<'a>,
    pub board: Option<&'a Board>,
    /// A list of constants with more items is stored by column, and not worked on item by item.
    pub most_tabulated: usize,
    memo: Memo,
}

/// What is worth keeping from one operation to the next.
#[derive(Default)]
struct Memo {
    domains: Vec<Rc<Choices>>,
    cells: Option<Arc<Sequence>>,
    entries: usize,
    /// By the constant that each was made from.
    columns: Vec<(Value, Rc<columns::Column>)>,
    spellings: Vec<(Rc<Choices>, Rc<words::Spelling>)>,
    keys: Vec<(Value, Option<Rc<keys::Keys>>)>,
    /// A list of shapes, and the cells that they cover.
    covered: Option<(Rc<[Sym]>, Vec<V>)>,
    /// Tests that, where they hold, show a piece to be on the board.
    on_board: Vec<(Sym, V)>,
    /// The table of where some shapes fit in a region.
    eroded: Vec<(Vec<Vec<Point>>, Arc<Region>, u32)>,
}

impl<'a> Values<'a> {
    pub fn new(code: Emitter<'a>, machine: Machine<'a>, most_tabulated: usize) -> Values<'a> {
        Values { code, most_tabulated, board: machine.context.board, machine, memo: Memo::default() }
    }
}

impl<'a> Emits<'a> for Values<'a> {
    fn code(&mut self) -> &mut Emitter<'a> {
        &mut self.code
    }
}

/// `Values`, or the part of the lowering that holds them.
pub trait Merges<'a>: Emits<'a> {
    fn values(&mut self) -> &mut Values<'a>;

    /// Runs one arm or the other, and gives the value of the one that ran.
    fn either(
        &mut self,
        test: V,
        then: impl FnOnce(&mut Self) -> Lowered,
        otherwise: impl FnOnce(&mut Self) -> Lowered,
    ) -> Lowered {
        let opposite = self.code().not(test);
        match (self.under(test, then)?, self.under(opposite, otherwise)?) {
            (Some(a), Some(b)) => self.values().merge(test, &a, &b),
            (a, b) => a.or(b).ok_or(Stop::Unreachable),
        }
    }
}

impl<'a> Merges<'a> for Values<'a> {
    fn values(&mut self) -> &mut Values<'a> {
        self
    }
}
