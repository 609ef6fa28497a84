//! `engine new`.

use super::Ended;
use crate::source::Diagnostic;

#[derive(clap::Args)]
pub struct New {}

impl New {
    pub(super) fn execute(self) -> Ended {
        Err(Diagnostic::error("`new` is not built yet").into())
    }
}
