//! Spec and case to a program: the layout of a state, the starts, and optimised IR for native code.

mod domain;
mod goal;
mod group;
pub mod ir;
mod layout;
mod lower;
mod program;
mod resolve;
mod signature;
mod task;
mod track;

pub use domain::{Domain, per_field};
pub use goal::Fixed;
pub use layout::{Field, Layout};
pub use lower::lower;
pub use program::Program;
pub use signature::{Signature, code_of, constants_read};
pub use task::{DEAD, Measure, Task};
