//! `engine check`.

use super::Ended;
use crate::source::Diagnostic;

#[derive(clap::Args)]
pub struct Check {}

impl Check {
    pub(super) fn execute(self) -> Ended {
        Err(Diagnostic::error("`check` is not built yet").into())
    }
}
