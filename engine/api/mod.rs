//! The public interface. Its types are opaque, so that everything behind them is free to change.

mod answer;
mod error;
mod graph;
mod options;
mod space;
mod spec;

pub use answer::{Answer, Outcome, Solution, Step};
pub use error::Error;
pub use graph::{Edge, Graph, Node};
pub use options::Options;
pub use space::{Route, Space, search};
pub use spec::{Case, Spec};

use crate::limits;

fn on_deep_stack<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    limits::on_deep_stack(work).map_err(|error| Error::of(error!("cannot start a thread: {error}")))?
}
