//! The language: text to a typed spec, input to cases, and what the rules mean.
//!
//! `syntax` parses with pest. `check` resolves names into indexmaps, writes each `def` out where it is used, and types the tree.
//! Variants, `--without`, `match`, games, `gain` and `roll` become plain rules there, so no back end knows of them: a move leaves
//! its gain and its chance in hidden variables, which `search/values` reads and clears.

pub mod check;
pub mod eval;
pub mod input;
pub mod pddl;
pub mod source;
pub mod syntax;
pub mod value;

pub use check::builtins::{BUILTINS, Builtin, builtin};
pub use check::code::{Binder, Color, Expr, ExprKind, Fold, Jump, Op, Place, Slot, Stmt};
pub use check::edit::{Cut, Edit};
pub use check::member::members;
pub use check::spec::{
    Alphabet, Asked, BEST, CASE, COST, Cases, Claim, Column, CountView, Domain, Example, Format, GridCells, GridFormat,
    Hints, Keeps, Length, MOVES, Move, Setup, Sought, Spec, Start, Step, Variable,
};
pub use check::types::{Legend, Type};
pub use eval::{
    Attempt, Button, Constants, Evaluated, Evaluator, Machine, Mark, Painted, cells_of, counts, decimals, items,
};
pub use input::{Case, GridPlaces, Reader, Runs, Settings, reads_input};
pub use source::{
    Diagnostic, ErrorKind, FileId, Kind, Severity, Source, Sources, Span, counted, decode_all, listed, nearest,
    printable, shortened,
};
pub use syntax::ast::Sanction;
pub use value::{
    Board, Grid, MAX_ITEMS, Piece, Point, Region, Sequence, Shape, Size, Value, are_same, mark_code, ones,
};
