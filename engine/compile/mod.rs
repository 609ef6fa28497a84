//! Spec and case to a program: the layout of a state, the starts, and optimised IR for native code.

mod domain;
mod group;
pub mod ir;
mod layout;
mod lower;
mod program;
mod resolve;
mod task;

pub use domain::Domain;
pub use layout::Layout;
pub use lower::lower;
pub use program::Program;
pub use task::{DEAD, Measure, Task};
