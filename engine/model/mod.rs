//! A spec and a case to a problem: the layout of a state, the starts, and what is known of the rules.
//!
//! Interchangeable members are stored nameless and sorted.

pub mod derived;
pub mod domain;
mod facts;
pub mod ground;
pub mod group;
pub mod layout;
mod problem;
mod resolve;
mod signature;
mod task;

pub use crate::search::Field;
pub use domain::{Domain, per_field};
pub use facts::{Basis, Facts, HintKind, RuleFacts};
pub use layout::{Layout, Stored};
pub use problem::Problem;
pub use signature::{Signature, StateForm};
pub use task::Task;
