//! What is built on solving: analysis, tests of a spec, made-up inputs, and help in an editor.

pub mod analysis;
pub mod editor;
pub mod generate;
pub mod inputs;
mod pipeline;
pub mod shipped;
#[cfg(hosted)]
pub mod spec_files;
#[cfg(feature = "cli")]
pub mod stress;
pub mod testing;
