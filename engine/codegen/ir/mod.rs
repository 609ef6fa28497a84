//! The IR: a graph of pure operations on 64-bit words, and a small tree of statements that use them.
//!
//! Every operation is total, so it may be moved anywhere that its operands are. Anything unusual, a run-time error
//! included, is a `Bail`: the state goes to the interpreter, which decides.

mod arrays;
mod builder;
mod fields;
mod lanes;
mod masks;
mod range;
mod routine;
mod schedule;
mod simplify;
mod table;
#[cfg(test)]
pub mod tests;

pub use builder::{Builder, Specialization};
pub use fields::Part;
pub use range::{ANY, Range};
pub use routine::{Routine, TablePlace};
pub use schedule::{Placed, Schedule};
pub use table::{Numbers, entry_of};

use crate::lang::Span;

/// A node of the graph. Its operands have lower numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct V(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Const(i64),
    /// A word of the state.
    State(u32),
    /// The word of the state at a computed index, or its last.
    StateAt(V),
    /// The word at an index, or the last, of what the case is given as. See `lower::inputs`.
    Input(V),
    /// An array with a number of its own, and its length. It stands for the array in a finished routine.
    Array {
        number: u32,
        length: u32,
    },
    /// The same array, with one item set. Each item is set by one node.
    With {
        array: V,
        at: u32,
        item: V,
    },
    /// The item at an index, or the last.
    Item {
        array: V,
        index: V,
    },
    /// An entry of a table, whose length is a power of two. The index is taken modulo that.
    Load {
        table: u32,
        index: V,
    },
    /// A variable of a loop, inside it or after it, or what a `Fetch` gives.
    Carried(u32),
    /// Another node, known to lie in a range. It is gone from a finished routine.
    Bounded(V, i64, i64),
    Unary(Unary, V),
    Binary(Binary, V, V),
    /// The first operand is 0 or 1.
    Select(V, V, V),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    TrailingZeros,
    LeadingZeros,
    Ones,
}

/// Arithmetic wraps, shifts count modulo 64, and comparisons give 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    /// The high word of the signed product.
    MulHigh,
    /// Unsigned, with a divisor of 0 taken as 1.
    Quotient,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Sar,
    Min,
    Max,
    Eq,
    Ne,
    Lt,
    Le,
    /// Unsigned `<`, and its opposite.
    Below,
    NotBelow,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Stmt {
    Block(Vec<Stmt>),
    /// Leaves the innermost block unless this is 1.
    Require(V),
    /// As `Require`, for a test that nearly always holds, and so is cheapest as a branch.
    Expect(V),
    /// Hands the state to the interpreter if this is 1, on account of this part of the spec.
    Bail(V, Span),
    Loop(Vec<Carry>, Vec<Stmt>),
    /// Leaves the innermost loop if this is 1.
    Until(V),
    /// A successor's words, and its cost if costs differ.
    Emit(Vec<V>, Option<V>),
    /// The number that a measure gives the state.
    Yield(V),
    /// A word of an array that the caller lends, whose length is a power of two. The index is taken modulo that.
    Fetch {
        array: usize,
        index: V,
        into: V,
    },
    Store {
        array: usize,
        index: V,
        value: V,
    },
    /// Counts a successor that is not written.
    Count,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Carry {
    pub inside: V,
    /// What `inside` was in the round that left the loop.
    pub after: V,
    pub initial: V,
    pub next: V,
}

impl Node {
    pub fn map(self, mut visit: impl FnMut(V) -> V) -> Node {
        match self {
            Node::Const(_) | Node::State(_) | Node::Carried(_) | Node::Array { .. } => self,
            Node::Input(index) => Node::Input(visit(index)),
            Node::With { array, at, item } => Node::With { array: visit(array), at, item: visit(item) },
            Node::Item { array, index } => Node::Item { array: visit(array), index: visit(index) },
            Node::StateAt(index) => Node::StateAt(visit(index)),
            Node::Load { table, index } => Node::Load { table, index: visit(index) },
            Node::Bounded(a, low, high) => Node::Bounded(visit(a), low, high),
            Node::Unary(op, a) => Node::Unary(op, visit(a)),
            Node::Binary(op, a, b) => Node::Binary(op, visit(a), visit(b)),
            Node::Select(c, a, b) => Node::Select(visit(c), visit(a), visit(b)),
        }
    }

    pub fn for_each_operand(self, mut visit: impl FnMut(V)) {
        self.map(|operand| {
            visit(operand);
            operand
        });
    }
}

impl Unary {
    pub fn fold(self, a: i64) -> i64 {
        i64::from(match self {
            Unary::TrailingZeros => a.trailing_zeros(),
            Unary::LeadingZeros => a.leading_zeros(),
            Unary::Ones => a.count_ones(),
        })
    }
}

impl Binary {
    #[inline]
    pub fn fold(self, a: i64, b: i64) -> i64 {
        match self {
            Binary::Add => a.wrapping_add(b),
            Binary::Sub => a.wrapping_sub(b),
            Binary::Mul => a.wrapping_mul(b),
            Binary::MulHigh => ((i128::from(a) * i128::from(b)) >> 64) as i64,
            Binary::Quotient => (a as u64 / (b as u64).max(1)) as i64,
            Binary::And => a & b,
            Binary::Or => a | b,
            Binary::Xor => a ^ b,
            Binary::Shl => a.wrapping_shl(b as u32),
            Binary::Shr => (a as u64).wrapping_shr(b as u32) as i64,
            Binary::Sar => a.wrapping_shr(b as u32),
            Binary::Min => a.min(b),
            Binary::Max => a.max(b),
            Binary::Eq => i64::from(a == b),
            Binary::Ne => i64::from(a != b),
            Binary::Lt => i64::from(a < b),
            Binary::Le => i64::from(a <= b),
            Binary::Below => i64::from((a as u64) < b as u64),
            Binary::NotBelow => i64::from(a as u64 >= b as u64),
        }
    }
}
