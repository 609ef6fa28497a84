//! States as people see them: labels, drawings and output, with the input's own identities.

mod drawing;
mod output;
mod path;
mod scene;
mod walker;

pub use drawing::{Drawing, Painted};
pub use output::{Verdict, needs_path, output};
pub use path::Path;
pub use walker::{Played, Position, Refusal, Turn, Walker};
