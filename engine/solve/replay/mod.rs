//! States as people see them: labels, drawings and output, with the input's own identities.

mod choice;
mod drawing;
mod output;
mod path;
mod scene;
mod steering;
mod walker;

pub use crate::lang::Painted;
pub use choice::Choice;
pub use drawing::Drawing;
pub use output::{Findings, Printout, Verdict, outcome, output, summary, winner};
pub use path::Path;
pub use steering::{cells_chosen, direction_of, steered};
pub use walker::{Played, Position, Refusal, Turn, Walker};
