//! The baseline tier: programs of the middle IR as machine code. It takes any rules at any size, and `let`s and output too.

mod code;
mod codegen;
mod dense;
mod host;
mod lifetimes;
mod memory;
mod once;
mod tasks;
#[cfg(test)]
pub mod tests;

pub use once::{evaluate, evaluate_with_reached};
pub use tasks::CompiledTask;
