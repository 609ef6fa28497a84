//! Spec and case to a problem: the layout of a state, the starts, and optimised IR for native code.

pub mod domain;
mod goal;
pub mod group;

pub mod layout;

mod problem;
mod resolve;
mod signature;
mod task;
mod track;

pub use domain::{Domain, per_field};
pub use goal::Fixed;
pub use layout::{Field, Layout};

pub use problem::Problem;
pub use signature::{Signature, code_of, constants_read};
pub use task::{DEAD, Measure, Task};
