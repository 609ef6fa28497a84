//! Spec and case to a program: the layout of a state, the starts, and optimised IR for native code.

mod domain;
mod group;
mod layout;
mod program;
mod resolve;

pub use domain::Domain;
pub use layout::Layout;
pub use program::Program;
