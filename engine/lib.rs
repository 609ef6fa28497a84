//! A puzzle language and a state-space search engine.
//!
//! Load a [`Spec`], read the [`Case`]s of an input, and [solve](Case::solve) each, take its [graph](Case::graph),
//! or step through its [`State`]s.
//! To search a state type of your own, with no spec, implement [`Space`] and call [`search()`].
//!
//! ```
//! use puz::{Options, Spec};
//!
//! let text = r#"
//!     puzzle count
//!     input { target: 1..=1000 }
//!     state n: 1..=target = 1
//!     move add as "+1" { n += 1 }
//!     move double as "*2" { n *= 2 }
//!     always n <= target
//!     goal n == target
//! "#;
//! let spec = Spec::parse("count.puz", text)?;
//! for case in spec.cases("12".as_bytes(), &Options::new()) {
//!     let answer = case?.solve()?;
//!     assert_eq!(answer.output(), "4");
//!
//!     // A snapshot of the whole solution, with the insta crate.
//!     let steps = answer.solution().expect("12 can be reached").steps()?;
//!     let lines: Vec<String> = steps.iter().map(|step| format!("[{}] {}", step.label(), step.drawing())).collect();
//!     insta::assert_snapshot!(lines.join("\n"), @r"
//!     [] n: 1
//!     [+1] n: 2
//!     [+1] n: 3
//!     [*2] n: 6
//!     [*2] n: 12
//!     ");
//! }
//! # Ok::<(), puz::Error>(())
//! ```
//!
//! The default feature, `cli`, builds the `engine` binary. A library user can turn it off.
#![deny(unsafe_code, clippy::undocumented_unsafe_blocks)]
#![warn(missing_docs)]
#![allow(clippy::mutable_key_type, reason = "a grid caches its values, which changes neither its order nor its hash")]
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

/// A `Diagnostic` of an error, with a message as `format!` makes one.
macro_rules! error {
    ($($message:tt)*) => { $crate::lang::Diagnostic::error(format!($($message)*)) };
}

mod api;
mod checkpoint;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod cluster;
mod codegen;
mod heuristic;
mod lang;
mod limits;
mod model;
mod search;
mod solve;
mod sorting;
mod tools;

pub use api::{
    Analysis, Answer, Button, Case, Choice, Draft, Drawing, Edge, Error, Graph, InputGrid, Message, Move, Node,
    Opening, Options, Outcome, Parameter, Point, Route, Shape, Solution, Space, Span, Spec, State, Stats, Step, Value,
    search,
};
#[cfg(not(hosted))]
pub use codegen::wasm::Linker;
pub use lang::{ErrorKind, Severity, check::Story};
pub use limits::{Host, Limit, Progress};
/// The version of petgraph that a [`Graph`] belongs to.
pub use petgraph;
pub use solve::{Algorithm, Backend, Shortcut};
pub use tools::editor::{Completion, CompletionKind};
pub use tools::shipped::Shipped;

/// Runs the examples of the manual's page as doc tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/api.md")]
struct Manual;
