//! Problem to space.

mod interpreter;
mod ir;
mod lower;
mod native;
mod rules;
#[cfg(test)]
mod tests;

pub use interpreter::{Interpreter, measured, step_cost};
pub use native::CodeCache;
pub use rules::Rules;
