//! Text to syntax tree. pest's types stay in here.

pub mod ast;
mod parse;
mod scan;

pub use parse::{MAX_DEPTH, parse};
