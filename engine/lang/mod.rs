//! The language: text to a typed spec, input to cases, and what the rules mean.

pub mod check;
pub mod eval;
pub mod input;
pub mod source;
pub mod syntax;
pub mod value;
