//! `engine stress`.

use super::Ended;
use crate::source::Diagnostic;

#[derive(clap::Args)]
pub struct Stress {}

impl Stress {
    pub(super) fn execute(self) -> Ended {
        Err(Diagnostic::error("`stress` is not built yet").into())
    }
}
