//! The middle IR: functions on 64-bit words, with variables, loops and a heap. Sizes are data, so one program serves every case.
//!
//! `lower` writes the language over it, once for any back end. A program reports no error. It only fails: the interpreter
//! then runs the same code to say why, and a standalone program names the line.

mod builder;
pub mod heap;
pub mod lower;
pub mod shape;

pub use builder::{Builder, Int, Label};

/// The words up to this one stand for `none`. Arithmetic that would give one of them fails.
pub const LAST_NONE: i64 = i64::MIN + 64;
/// What a function or a service gives in place of a result, when it fails.
pub const FAILED: i64 = i64::MIN;

/// A function comes after those that it calls. In the engine, the last is the entry, which has no parameters.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Program {
    pub functions: Vec<Function>,
}

/// The first variables are the parameters, and the others begin as 0.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Function {
    pub name: String,
    pub parameters: u32,
    pub variables: u32,
    /// What the spec calls some of the variables. Only a standalone program has these.
    pub names: Vec<(u32, String)>,
    pub body: Vec<Stmt>,
    pub result: Word,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Word {
    Const(i64),
    Variable(u32),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Stmt {
    Set(u32, Operation),
    /// An address, an offset from it, and the value. Addresses count words.
    Store(Word, i32, Word),
    If(Word, Vec<Stmt>, Vec<Stmt>),
    Block(Label, Vec<Stmt>),
    /// Goes round until it is left.
    Loop(Vec<Stmt>),
    Leave(Label),
    Fail,
    /// In a standalone program: the number and the text of the line that what follows comes from.
    Source(usize, String),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Copy(Word),
    Unary(Unary, Word),
    Binary(Binary, Word, Word),
    /// `Add`, `Sub` or `Mul`, which fails unless the exact result is a word above `LAST_NONE`.
    Checked(Binary, Word, Word),
    Select(Word, Word, Word),
    Load(Word, i32),
    Call(usize, Vec<Word>),
    Service(Service, [Word; 3]),
    /// A function of a standalone program's runtime. A pure one changes nothing.
    Runtime {
        name: &'static str,
        arguments: Vec<Word>,
        is_pure: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Ones,
    TrailingZeros,
}

/// Only `WrappingSub` may overflow. Shifts count modulo 64, and comparisons give 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    WrappingSub,
    Mul,
    /// These two round toward zero. They fail on a divisor of 0, or on the least word.
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Sar,
    Eq,
    Ne,
    Lt,
    Le,
    /// Unsigned `<`.
    Below,
}

/// What a program asks of whoever runs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Service {
    /// Makes the heap reach this address, and sets `heap::END`.
    Grow,
    /// To, from, and how many words. The two may overlap.
    Move,
    /// Looks at the limits.
    Poll,
    /// Does the `lower::Request` of this number.
    Request,
    /// A line of output, as a list of letters.
    Print,
    /// A successor: the rule that made it, the address of its codes, and its cost.
    Emit,
    /// Puts at an address the cost and the codes of the reached state of some number. It gives 0 if there is none.
    Reached,
}

impl Binary {
    /// `None` if it would overflow, or fail.
    pub fn fold(self, a: i64, b: i64) -> Option<i64> {
        Some(match self {
            Binary::Add => a.checked_add(b)?,
            Binary::Sub => a.checked_sub(b)?,
            Binary::WrappingSub => a.wrapping_sub(b),
            Binary::Mul => a.checked_mul(b)?,
            Binary::Div => a.checked_div(b)?,
            Binary::Rem => a.checked_rem(b)?,
            Binary::And => a & b,
            Binary::Or => a | b,
            Binary::Xor => a ^ b,
            Binary::Shl => a.wrapping_shl(b as u32),
            Binary::Sar => a.wrapping_shr(b as u32),
            Binary::Eq => (a == b).into(),
            Binary::Ne => (a != b).into(),
            Binary::Lt => (a < b).into(),
            Binary::Le => (a <= b).into(),
            Binary::Below => ((a as u64) < b as u64).into(),
        })
    }
}
