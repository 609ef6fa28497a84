//! What the generators for Cranelift and for WebAssembly share: how a routine is called, and where it checks and branches.

use crate::codegen::ir::{Placed, Stmt};

pub type EntryPoint = unsafe extern "C" fn(*mut usize) -> i64;

/// What a routine writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Output {
    Successors {
        with_costs: bool,
    },
    /// Only those successors of one word whose bit in a bitmap is clear, with no costs. It sets their bits.
    Unseen,
    Numbers,
    /// A number for each state, a count of its moves, and whatever it likes in the arrays.
    Swept,
}

impl Output {
    pub fn has_states(self) -> bool {
        matches!(self, Output::Successors { .. } | Output::Unseen)
    }
}

/// The words of the one argument, a pointer to which the function takes.
pub mod frame {
    pub const STATES: usize = 0;
    /// The index of the first state to work on, and on return of the first that is not done.
    pub const NEXT: usize = 1;
    pub const COUNT: usize = 2;
    pub const OUT: usize = 3;
    pub const COSTS: usize = 4;
    pub const ENDS: usize = 5;
    /// The successors in `OUT`, and on return with those of an unfinished state too.
    pub const PRODUCED: usize = 6;
    pub const CAPACITY: usize = 7;
    pub const DATA: usize = 8;
    pub const INPUTS: usize = 9;
    pub const LAST_INPUT: usize = 10;
    /// What the code may change, and the mask of an index into each. The bitmap of `Unseen` is the first.
    pub const ARRAYS: [usize; 2] = [11, 12];
    pub const MASKS: [usize; 2] = [13, 14];
    /// On return from `Swept`: what `PRODUCED` was after the last finished state.
    pub const FINISHED: usize = 15;
    pub const WORDS: usize = 16;
}

/// What the function returns.
pub mod status {
    pub const DONE: i64 = 0;
    pub const FULL: i64 = 1;
    pub const OUT_OF_FUEL: i64 = 2;
    /// Plus the number of the bail.
    pub const BAILED: i64 = 3;
}

/// The rounds of all loops in one call. It is below the language's limit, so only the interpreter ever reports that.
pub const FUEL: i64 = 1 << 22;
/// A guard with at most this much work after it is not branched on: its successor is written, and counted or not.
const MAX_SPECULATION: usize = 28;

pub fn emits_outside_loops(body: &[Stmt]) -> i64 {
    let count = |stmt: &Stmt| match stmt {
        Stmt::Block(inner) => emits_outside_loops(inner),
        other => matches!(other, Stmt::Emit(..)).into(),
    };
    body.iter().map(count).sum()
}

/// Whether what is left of a block is a little straight-line work that ends in a successor.
pub fn is_short(rest: &[Stmt], placed: &[Placed]) -> bool {
    let Some((Stmt::Emit(words, _), guards)) = rest.split_last() else { return false };
    let work = words.len() + 2 * guards.len() + placed.iter().map(Vec::len).sum::<usize>();
    work <= MAX_SPECULATION
        && guards.iter().all(|stmt| matches!(stmt, Stmt::Require(_) | Stmt::Expect(_) | Stmt::Bail(_, _)))
}
