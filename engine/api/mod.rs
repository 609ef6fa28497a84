//! The public interface. Its types are opaque or open-ended, so that everything behind them is free to change.

mod analysis;
mod answer;
mod case;
mod drawing;
mod editing;
mod error;
mod graph;
mod options;
mod playing;
mod space;
mod spec;
mod state;
mod value;

pub use analysis::{Analysis, Opening};
pub use answer::{Answer, Outcome, Solution, Stats, Step};
pub use case::Case;
pub use drawing::{Button, Drawing, Shape};
pub use editing::{Draft, InputGrid, Parameter};
pub use error::{Error, Message, Span};
pub use graph::{Edge, Graph, Node};
pub use options::Options;
pub use playing::Choice;
pub use space::{Route, Space, search};
pub use spec::Spec;
pub use state::{Move, State};
pub use value::{Point, Value};
